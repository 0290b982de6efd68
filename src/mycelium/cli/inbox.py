"""`mycelium inbox`, `acknowledge`, `waiting` and `activity`."""

from collections.abc import AsyncGenerator, Sequence
from contextlib import aclosing, suppress
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated

import typer

from mycelium.cli import remote, render
from mycelium.cli.declaration import command
from mycelium.cli.options import After, First, Follow, Mine, OfPerson, Order, Session, Since, Until, arg, opt

if TYPE_CHECKING:
    from mycelium.adapters.client import Client, Event

top = typer.Typer()

_PANEL = "Coordinate"
_HEARTBEAT_SECONDS = 30


def _event(event: "Event") -> str:
    return f"{render.line(event.at)}  {event.type}  {event.cursor}\n{event.brief}\n"


@command(top, show=_event, panel=_PANEL)
async def inbox(
    client: "Client",
    follow: Follow = False,
    ack: Annotated[bool, opt("Acknowledge each event once it is printed.", "--acknowledge")] = False,
    handler: Annotated[
        str | None,
        opt("Run this for each event, with its JSON on standard input. No shell reads it.", "--exec", metavar="CMD"),
    ] = None,
    session: Session = "",
) -> None:
    """Show the events that you have not acknowledged.

    With --exec, an event is acknowledged when the command exits 0. If it does not, this stops and exits 1,
    and the next run starts with that event.
    """
    import asyncio

    words = None if handler is None else _parse_handler(handler)
    heartbeats = asyncio.create_task(_send_heartbeats(client, session))
    empty = True
    try:
        async with aclosing(client.follow_inbox(session) if follow else _backlog(client, session)) as events:
            async for event in events:
                empty = False
                if words:
                    await _run_handler(event, words, session)
                else:
                    render.emit(event, _event)
                if words or ack:
                    await _acknowledge(client, session, event.cursor, retry=follow)
    finally:
        heartbeats.cancel()
    if follow:
        remote.warn("The session has ended.")
    elif empty:
        remote.warn("The inbox is empty.")


def _parse_handler(handler: str) -> list[str]:
    import shlex
    import shutil

    try:
        words = shlex.split(handler)
    except ValueError as error:
        remote.fail(f"--exec cannot be read: {error}.")
    if not words or not shutil.which(words[0]):
        remote.fail(f"--exec names no program that can be run: {handler!r}.")
    return words


async def _backlog(client: "Client", session: str) -> "AsyncGenerator[Event, None]":
    after, more = None, True
    while more:
        page = await client.inbox(session, after=after)
        for event in page.nodes:
            yield event
        after, more = page.page_info.end_cursor, page.page_info.has_next_page


async def _send_heartbeats(client: "Client", session: str) -> None:
    """Keep the session live, since a timed-out one gets no events. Errors are ignored: the stream reports them."""
    import asyncio

    from mycelium.adapters.client import ClientError

    while True:
        await asyncio.sleep(_HEARTBEAT_SECONDS)
        with suppress(ClientError):
            await client.heartbeat(session)


async def _acknowledge(client: "Client", session: str, cursor: str, *, retry: bool) -> None:
    """With `retry` (for --follow), wait out an outage, as the subscription itself does."""
    import asyncio

    from mycelium.adapters.client import Unavailable

    while True:
        try:
            await client.acknowledge(session, cursor)
            return
        except Unavailable:
            if not retry:
                raise
        await asyncio.sleep(1)


async def _run_handler(event: "Event", words: Sequence[str], session: str) -> None:
    import asyncio
    import os

    try:
        process = await asyncio.create_subprocess_exec(
            *words, stdin=asyncio.subprocess.PIPE, env=os.environ | {"MYCELIUM_SESSION": session}
        )
    except OSError as error:
        remote.fail(f"Cannot run {words[0]}: {error.strerror}.")
    try:
        await process.communicate(f"{render.as_json(event)}\n".encode())
    finally:
        if process.returncode is None:
            process.terminate()
            await process.wait()
    if process.returncode:
        remote.fail(f"{words[0]} exited {process.returncode}, so the event stays in the inbox.", remote.NEGATIVE)


@command(top, show="Acknowledged.", panel=_PANEL)
async def acknowledge(
    client: "Client", cursor: Annotated[str, arg("An event's cursor.")], session: Session = ""
) -> object:
    """Acknowledge an event, and all before it."""
    return await client.acknowledge(session, cursor)


@command(top, show=_event, panel=_PANEL)
async def waiting(client: "Client", first: First = 50) -> object:
    """Show the events that are queued for your next session, without consuming them."""
    return await client.waiting(first=first)


@dataclass
class ActivityFilters:
    kinds: Annotated[list[str] | None, opt("Only items of this kind, as in MEMORY_SAVED. Repeatable.", "--kind")] = None
    person: OfPerson = None
    mine: Mine = False
    room: Annotated[str | None, opt("Only what happened in this room.")] = None
    subject_id: Annotated[str | None, opt("Only items about the object with this id.", "--subject")] = None
    since: Since = None
    until: Until = None
    order: Order = "NEWEST_FIRST"


@command(top, panel=_PANEL)
async def activity(
    client: "Client", follow: Follow = False, first: First = 50, after: After = None, *, filters: ActivityFilters
) -> object:
    """Show what has happened in the org, newest first."""
    if not follow:
        filters.kinds = filters.kinds and [kind.upper() for kind in filters.kinds]
        return await client.activity(first=first, after=after, **vars(filters))
    if filters != ActivityFilters():
        remote.fail("--follow shows all activity as it happens, so it takes no filter or order.")
    async with aclosing(client.follow_activity(after)) as stream:
        async for each in stream:
            render.emit(each, render.line)
    return None
