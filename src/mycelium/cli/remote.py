"""Connects a command to the server, prints its messages, and maps failures to one line and an exit code."""

import json
import os
import sys
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import TYPE_CHECKING, NoReturn, TypeVar

import typer

from mycelium.adapters import ci_logs
from mycelium.common.scrubbing import scrub_query

if TYPE_CHECKING:
    from mycelium.adapters.client import Client, ClientError

Result = TypeVar("Result")

NEGATIVE = 1
BAD_INPUT = 2
NO_REPLY = 3
SERVICE_FAILED = 4
NOT_ALLOWED = 5
INTERRUPTED = 130

EXIT_CODES = {
    0: "Done.",
    NEGATIVE: "The answer is no: a lease was refused, you declined, a handler or a test failed, or nobody knew.",
    BAD_INPUT: "Bad input: a wrong flag, a rejected write, an unknown id or name, or no login. Nothing changed.",
    NO_REPLY: "No result: a wait ran out, or a test run proved nothing.",
    SERVICE_FAILED: "The server could not be reached, or it failed. Trying again may help.",
    NOT_ALLOWED: "The server refused the key, or its role.",
    INTERRUPTED: "Interrupted.",
}

_BY_ERROR_CODE = {
    **dict.fromkeys(["BAD_ARGUMENT", "BAD_QUERY", "CURSOR_EXPIRED", "LIMIT_EXCEEDED", "NOT_FOUND"], BAD_INPUT),
    **dict.fromkeys(["UNAUTHENTICATED", "FORBIDDEN"], NOT_ALLOWED),
}

as_json: ContextVar[bool] = ContextVar("as_json", default=False)
"""Whether the running command was given --json."""


def run(job: Callable[["Client"], Awaitable[Result]], *, url: str | None = None, key: str | None = None) -> Result:
    """Run `job` with a connected client. Ctrl-C, SIGTERM and SIGHUP cancel it, so that it can clean up."""
    import asyncio
    import signal

    from mycelium.adapters.client import Client, ClientError, removals

    async def connected() -> Result:
        try:
            client = Client(url, key)
        except ClientError as error:
            fail(str(error))
        async with client:
            if not client.key:
                fail("No key: run `mycelium login`, or set MYCELIUM_KEY and MYCELIUM_URL.")
            work = asyncio.ensure_future(job(client))
            for number in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) != signal.SIG_IGN:  # nohup ignores SIGHUP; keep it so.
                    asyncio.get_running_loop().add_signal_handler(number, work.cancel)
            return await work

    try:
        with removals.collecting() as removed:
            result = asyncio.run(connected())
        for message in removed:  # Not `warn`, which --json silences: scripts too must see what was scrubbed.
            print(f"mycelium: {message}", file=sys.stderr)
        return result
    except ClientError as error:
        _fail_with(error, logged_in=key is None)
    except (asyncio.CancelledError, KeyboardInterrupt):
        fail("Interrupted.", INTERRUPTED)


def _fail_with(error: "ClientError", *, logged_in: bool) -> NoReturn:
    from mycelium.adapters.client import ApiError, Rejected

    match error:
        case Rejected():
            fail(str(error), receiptId=error.receipt_id, errors=[each.model_dump() for each in error.errors])
        case ApiError(code="UNAUTHENTICATED") if logged_in:
            fail(f"{error} Run `mycelium login`, or check MYCELIUM_KEY.", NOT_ALLOWED, code=error.code)
        case ApiError():
            fail(str(error), _BY_ERROR_CODE.get(error.code, SERVICE_FAILED), code=error.code)
    fail(str(error), SERVICE_FAILED)


@contextmanager
def progress(label: str, total: int | None = None) -> Iterator[Callable[[int], None]]:
    """Show a progress bar if standard error is a terminal. Yields the function that advances it."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress

    hidden = as_json.get() or not sys.stderr.isatty()
    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False, disable=hidden) as bar:
        task = bar.add_task(escape(scrub_query(label)), total=total)
        yield lambda done: bar.advance(task, done)


def say(text: str) -> None:
    """Print text, scrubbed of secrets, unless --json was given."""
    if not as_json.get():
        show(scrub_query(text))


def show(text: str) -> None:
    """Print text as it is. If the pipe is closed, as by `| head`, the command carries on without output."""
    try:
        print(text, flush=True)
    except BrokenPipeError:
        discard_output()


def discard_output() -> None:
    """For a closed pipe, on which Python's flush at exit would fail and change the exit code."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def warn(message: str) -> None:
    if not as_json.get():
        print(ci_logs.inert(f"mycelium: {' '.join(scrub_query(message).split())}"), file=sys.stderr)


def fail(message: str, exit_code: int = BAD_INPUT, **details: object) -> NoReturn:
    """Print `message` to standard error and exit. `details` appear only with --json."""
    if as_json.get():
        error = {"message": scrub_query(message), "exitCode": exit_code, **details}
        print(ci_logs.inert_json(json.dumps({"error": error})), file=sys.stderr)
    warn(message)
    raise typer.Exit(exit_code)
