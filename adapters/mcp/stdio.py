"""Serves the tools over stdio, as a child process of a coding client on the developer's machine."""

import asyncio
import os
import secrets
from collections.abc import Mapping
from contextlib import AsyncExitStack, suppress
from pathlib import Path
from typing import Any

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from mycelium.adapters.client import Client, ClientError, removals
from mycelium.adapters.client.connection import Response, Variables
from mycelium.adapters.errors import Refused
from mycelium.adapters.hooks import current_run
from mycelium.adapters.local import login, repo
from mycelium.adapters.mcp.arguments import MAX_WAIT_SECONDS
from mycelium.adapters.mcp.call import Call, codex_run_id, program_of
from mycelium.adapters.mcp.server import build
from mycelium.common.scrubbing import UNCLOSED_PRIVATE, describe_removed, scrub_with_report

_SHUTDOWN_SECONDS = 1.5


class _ScrubbingClient(Client):
    """Scrubs the variables of every request, so that no tool can send a secret off this machine."""

    async def request(self, document: str, variables: Variables = None, *, trace: bool = False) -> Response:
        scrubbed = _scrubbed(variables, "", is_write=document.lstrip().startswith("mutation"))
        return await super().request(document, scrubbed, trace=trace)


def _scrubbed(value: Any, field: str, *, is_write: bool) -> Any:
    """Scrub every string in `value`. Removals are reported here, because the server will have none left to report."""
    if isinstance(value, Mapping):
        return {name: _scrubbed(item, name, is_write=is_write) for name, item in value.items()}
    if isinstance(value, list | tuple):
        return [_scrubbed(item, field, is_write=is_write) for item in value]
    if not isinstance(value, str):
        return value
    result = scrub_with_report(value, keep_unclosed=not is_write)
    if is_write and field != "prompt":  # `prompt` is a copy of another argument, which is reported already.
        if result.unclosed:
            raise ToolError(f"Nothing was changed. {UNCLOSED_PRIVATE}")
        if removed := describe_removed(result.secrets, result.private_spans):
            removals.report(f"`{field}`: {removed}")
    return result.text


class _Process:
    def __init__(self, folder: Path, stack: AsyncExitStack) -> None:
        self._folder, self._stack = folder.resolve(), stack
        self._clients: dict[login.Login, Client] = {}
        self._connection = secrets.token_hex(16)
        self._to_end: dict[str, Client] = {}
        """Sessions to end at exit: this process started their runs, and no hook will end them."""

    async def connect(self, context: Context[Any, Any]) -> Call:
        """Reads the login and the repository on every call, so that a new login or branch needs no restart."""
        try:
            saved = login.load()
        except Refused as refusal:
            raise ToolError(f"{refusal} Tell your user, and go on without Mycelium.") from None
        if saved is None:
            raise ToolError("Not logged in. Tell your user to run `mycelium login`, and go on without Mycelium.")
        if saved not in self._clients:
            self._clients[saved] = _ScrubbingClient(saved.url, saved.key, timeout=MAX_WAIT_SECONDS + 5)
            self._stack.push_async_callback(self._clients[saved].aclose)
        found = repo.find(self._folder)
        run_id = codex_run_id(context) or current_run.read_for_parent() or os.environ.get("CLAUDE_CODE_SESSION_ID")
        return Call(
            self._clients[saved],
            "STDIO_TOOLS",
            run_id,
            None if run_id else self._connection,
            project=found.project if found else None,
            folder=self._folder,
            repo=found,
            program=program_of(context),
        )

    def track_session(self, call: Call) -> None:
        for joined in call.joined[:1]:
            if joined.hooked:
                for session in joined.run:
                    self._to_end.pop(session.id, None)
            elif call.wants_new_run or (call.connection and not call.handle) or call.handle in self._to_end:
                self._to_end[joined.session.id] = call.client

    async def end_sessions(self) -> None:
        with suppress(ClientError, TimeoutError):
            async with asyncio.timeout(_SHUTDOWN_SECONDS):
                for id, client in self._to_end.items():
                    await client.end_session(id, whole_run=True)


async def serve(folder: Path) -> None:
    async with AsyncExitStack() as stack:
        process = _Process(folder, stack)
        await build(process.connect, process.track_session).run_stdio_async()
        await process.end_sessions()
