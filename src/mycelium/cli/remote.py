"""Runs a command's work against the server that the environment names, and turns failures into one line."""

import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from typing import TYPE_CHECKING, NoReturn, TypeVar

import typer

from mycelium.scrub import scrub

if TYPE_CHECKING:
    from mycelium.adapters.client import Client

Result = TypeVar("Result")

BAD_INPUT = 2
SERVICE_FAILED = 4
INTERRUPTED = 130


def run(job: Callable[["Client"], Awaitable[Result]]) -> Result:
    """The job's result. Ctrl-C, SIGTERM and SIGHUP cancel the job, so that it can clean up."""
    import asyncio
    import signal

    from mycelium.adapters.client import ApiError, Client, ClientError

    async def connected() -> Result:
        async with Client() as client:
            if not client.key:
                fail("No key: set MYCELIUM_KEY, and MYCELIUM_URL unless the server is local.")
            work = asyncio.ensure_future(job(client))
            for number in (signal.SIGTERM, signal.SIGHUP):
                if signal.getsignal(number) != signal.SIG_IGN:  # As under nohup.
                    asyncio.get_running_loop().add_signal_handler(number, work.cancel)
            return await work

    try:
        return asyncio.run(connected())
    except ClientError as error:
        bad_key = isinstance(error, ApiError) and error.code == "UNAUTHENTICATED"
        fail(f"{error} Check MYCELIUM_KEY." if bad_key else str(error), SERVICE_FAILED)
    except (asyncio.CancelledError, KeyboardInterrupt):
        fail("Interrupted.", INTERRUPTED)


def say(text: str) -> None:
    """Print text that others may have written. A reader that has gone away does not stop the work."""
    with suppress(BrokenPipeError):
        print(scrub(text), flush=True)


def warn(message: str) -> None:
    print(f"mycelium: {' '.join(scrub(message).split())}", file=sys.stderr)


def fail(message: str, code: int = BAD_INPUT) -> NoReturn:
    warn(message)
    raise typer.Exit(code)
