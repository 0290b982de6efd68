"""The subscriptions."""

import asyncio
from collections.abc import AsyncGenerator, Callable
from contextlib import aclosing, suppress
from typing import Annotated, Any

import strawberry

from mycelium.coordination import delivery
from mycelium.errors import Unavailable
from mycelium.inbox import Event
from mycelium.schema.context import Context, Info
from mycelium.schema.events import InboxEvent
from mycelium.schema.fields import argument

_BATCH = 100


def stream(description: str, graphql_type: Any) -> Callable[[Callable[..., Any]], Any]:
    return lambda method: strawberry.subscription(method, description=description, graphql_type=graphql_type)


async def looks(context: Context, id: str) -> AsyncGenerator[None, None]:
    """Yields whenever there may be news of `id`: at once, at each wake-up, and now and then in case one was lost.

    The watch starts before the first look, so nothing falls between them. The key is checked before every look.
    """
    caller = context.caller
    async with context.connection.watch([id, caller.key_id or ""]) as woken:
        while True:
            yield
            with suppress(TimeoutError):
                async with asyncio.timeout(caller.services.settings.inbox_recheck):
                    await woken.wait()
            woken.clear()
            await context.authenticate()


async def events(context: Context, session_id: str, after: str | None) -> AsyncGenerator[Event, None]:
    async with aclosing(looks(context, session_id)) as chances:
        async for _ in chances:
            with suppress(Unavailable):  # The database's return wakes everyone.
                while True:
                    page = await delivery.inbox_page(context.caller, session_id, _BATCH, after)
                    after = page.end_cursor
                    for event in page.nodes:
                        yield event
                    if not page.has_next_page:
                        break


@strawberry.type(description="Over websockets (graphql-transport-ws), at /graphql.")
class Subscription:
    @stream(
        "Events after the cursor (with none: after the last acknowledged), then live ones, in order and without gaps.",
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
