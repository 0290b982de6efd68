"""Wake-ups between workers, through broadcaster. They carry only ids; a woken subscriber reads from the graph."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterable, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, suppress
from typing import Any

from broadcaster import Broadcast, BroadcastBackend, Event
from redis.exceptions import RedisError

from mycelium.common import tasks
from mycelium.graph import Database

log = logging.getLogger(__name__)

_CHANNEL = "mycelium:wake"


class DatabaseBackend(BroadcastBackend):
    """A broadcaster backend that keeps one Redis pub/sub channel open, and routes its messages within the process.

    broadcaster's own Redis backend does not resubscribe after a server restart, and loses messages that are published
    just after a subscribe.
    """

    def __init__(self, database: Database) -> None:
        self._topology = database.topology
        self._watched: set[str] = set()
        self._woken: asyncio.Queue[Event] = asyncio.Queue()

    async def connect(self) -> None:
        self._listener = asyncio.create_task(self._listen())

    async def disconnect(self) -> None:
        await tasks.stop(self._listener)

    async def subscribe(self, group: str) -> None:
        self._watched.add(group)  # Do not await here: `Broadcast.subscribe` is not safe against interleaving.

    async def unsubscribe(self, group: str) -> None:
        self._watched.discard(group)

    async def publish(self, channel: str, message: Any) -> None:
        """Publish a wake-up. `channel` may be several ids, separated by spaces."""
        await self._topology.client.execute_command("PUBLISH", _CHANNEL, channel)

    async def next_published(self) -> Event:
        return await self._woken.get()

    async def _listen(self) -> None:
        while True:
            with suppress(RedisError, OSError):
                server = await self._topology.primary(_CHANNEL)
                receiving = asyncio.create_task(self._receive(server))
                try:
                    # Resubscribe after a failover, or the driver would keep waiting on the stalled primary.
                    while not receiving.done() and server is await self._topology.primary(_CHANNEL):
                        await asyncio.wait([receiving], timeout=0.5 if self._topology.can_fail_over else None)
                finally:
                    await tasks.stop(receiving)
            await asyncio.sleep(0.2)

    async def _receive(self, server: Any) -> None:
        with suppress(RedisError, OSError):
            async with server.pubsub() as channel:
                await channel.subscribe(_CHANNEL)
                while True:
                    match await channel.get_message(timeout=30):
                        case {"type": "message", "data": ids}:
                            self._wake(ids.split())
                        case {"type": "subscribe"}:  # Just (re)connected: wake everyone, as messages may be lost.
                            self._wake(self._watched)
                        case None:  # Nothing for 30 seconds: check that the connection is alive.
                            await channel.ping()

    def _wake(self, ids: Iterable[str]) -> None:
        for id in self._watched.intersection(ids):
            self._woken.put_nowait(Event(id, ""))


class Wakeups:
    def __init__(self, database: Database) -> None:
        self.broadcast = Broadcast(backend=DatabaseBackend(database))

    async def wake(self, ids: Sequence[str]) -> None:
        try:
            await self.broadcast.publish(" ".join(ids), "")
        except (RedisError, OSError):
            log.warning("A wake-up was lost. Subscribers will find their events at their next check.")

    @asynccontextmanager
    async def watch(self, ids: Sequence[str]) -> AsyncIterator[asyncio.Event]:
        """Yield a flag that is set at any wake-up for `ids`. With a flag, a slow subscriber builds up no queue."""
        woken = asyncio.Event()

        async def set_on_message(subscriber: Any) -> None:
            async for _ in subscriber:
                woken.set()

        async with AsyncExitStack() as stack:
            for id in ids:
                subscriber = await stack.enter_async_context(self.broadcast.subscribe(id))
                stack.callback(asyncio.create_task(set_on_message(subscriber)).cancel)
            yield woken
