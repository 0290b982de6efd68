"""The `inbox`, `activity` and `room` subscriptions, and the inbox's long poll."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from typing import Annotated, Any

import strawberry

from mycelium.common import limits
from mycelium.common.errors import NotFound, Unavailable, quoted
from mycelium.coordination import delivery
from mycelium.core import activity, paging, session
from mycelium.core.inbox import Event
from mycelium.core.paging import Page
from mycelium.rooms import rooms
from mycelium.schema.activity import Activity
from mycelium.schema.context import Context, Info
from mycelium.schema.events import InboxEvent
from mycelium.schema.fields import argument
from mycelium.subscriptions.rechecks import Feed, Subscriber, rechecked

_BATCH = 100
_UNREAD = -1


def stream(description: str, graphql_type: Any) -> Callable[[Callable[..., Any]], Any]:
    return lambda method: strawberry.subscription(method, description=description, graphql_type=graphql_type)


async def watch_for_changes(context: Context, feed: Feed, seconds: float | None = None) -> AsyncGenerator[None, None]:
    """Yield whenever the feed may have new data: at once, at each wake-up, and when a recheck finds one was lost.

    The watch starts before the first yield, so no wake-up is missed. The key is rechecked before every yield.
    """
    end = None if seconds is None else asyncio.get_running_loop().time() + seconds
    async with context.connection.watch([feed.id, context.caller.key_id or ""]) as woken:
        with rechecked(subscriber := Subscriber(context, feed, woken)):
            while True:
                await context.authenticate()
                yield
                subscriber.is_waiting = True
                try:
                    async with asyncio.timeout_at(end):
                        await woken.wait()
                except TimeoutError:
                    return
                subscriber.is_waiting = False
                woken.clear()


async def events(context: Context, session_id: str, after: str | None) -> AsyncGenerator[Event, None]:
    feed = Feed(session_id, _UNREAD)
    async with aclosing(watch_for_changes(context, feed)) as changes:
        async for _ in changes:
            with suppress(Unavailable):  # Wait out the outage: reconnecting wakes every subscriber.
                while True:
                    page = await delivery.inbox_page(context.caller, session_id, _BATCH, after)
                    after, feed.position = page.end_cursor, _position_after(page)
                    for event in page.nodes:
                        yield event
                    if not page.has_next_page:
                        own = await session.own(context.caller, session_id)
                        if own.state is not session.SessionState.ENDED:
                            break
                        if feed.position == own.last_event:
                            return
                    await context.authenticate()


async def long_poll(context: Context, session_id: str, first: int, after: str | None, seconds: float) -> Page[Event]:
    limits.check_range("waitSeconds", seconds, 0, limits.LONG_POLL_SECONDS)
    page = await delivery.inbox_page(context.caller, session_id, first, after)
    if seconds and first and not page.nodes:
        async with aclosing(watch_for_changes(context, Feed(session_id, _position_after(page)), seconds)) as changes:
            async for _ in changes:
                if (page := await delivery.inbox_page(context.caller, session_id, first, page.end_cursor)).nodes:
                    break
    return page


def _position_after(page: Page[Event]) -> int:
    assert page.end_cursor  # An inbox's page has one even if it is empty.
    return paging.read_cursor(page.end_cursor)[0]


async def activities(
    context: Context, position: int, room: rooms.Room | None = None
) -> AsyncGenerator[activity.Activity, None]:
    feed = Feed(room.id if room else context.caller.org.id, position)
    async with aclosing(watch_for_changes(context, feed)) as changes:
        async for _ in changes:
            with suppress(Unavailable):
                while feed.position < (last := context.caller.org.last_activity):
                    until = min(last, feed.position + _BATCH)
                    for one in await activity.between(context.caller, feed.position, until, room.id if room else None):
                        yield one
                    feed.position = until
                    if until < last:
                        await context.authenticate()
            if room and room.scope not in context.caller.scopes:
                raise NotFound(f"You may no longer see the room {quoted(room.name)}.")


@strawberry.type(description="At /graphql, over websockets (graphql-transport-ws) or server-sent events.")
class Subscription:
    @stream(
        "Events after the cursor (with none: after the last acknowledged), then live ones, in order and without gaps. "
        "It completes after the last event of a session that has ended.",
        InboxEvent,
    )
    async def inbox(
        self,
        info: Info,
        session_id: Annotated[strawberry.ID, argument("A session of your own.")],
        after: Annotated[str | None, argument("The cursor of the last event that you have.")] = None,
    ) -> AsyncGenerator[Event, None]:
        await delivery.inbox_page(info.context.caller, session_id, 0, after)  # Refuse bad arguments at once.
        return events(info.context, session_id, after)

    @stream("What happens in the org, as far as you may see it: after the cursor or, with none, from now on.", Activity)
    async def activity(
        self, info: Info, after: Annotated[str | None, argument("The cursor of the last item that you have.")] = None
    ) -> AsyncGenerator[object, None]:
        return activities(info.context, await activity.position(info.context.caller, after))

    @stream(
        "What happens in a room: its chat, members, notes, negotiations and tasks. It ends with `NOT_FOUND` once you "
        "may no longer see the room.",
        Activity,
    )
    async def room(
        self,
        info: Info,
        name: Annotated[str, argument("The room's name.")],
        after: Annotated[str | None, argument("The cursor of the last item that you have.")] = None,
    ) -> AsyncGenerator[object, None]:
        caller = info.context.caller
        room = await rooms.require(caller, name)
        return activities(info.context, await activity.position(caller, after), room)
