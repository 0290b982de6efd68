"""A lock between processes that share a database.

Its holder is a channel's only subscriber. So it ends with its connection, even after `kill -9`, and never expires.
"""

import asyncio
import random
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from itertools import count
from typing import Any

from redis import RedisError

from mycelium.common import tasks
from mycelium.common.errors import Unavailable
from mycelium.graph import engine
from mycelium.graph.database import Database, translate_errors


@asynccontextmanager
async def exclusively(database: Database, name: str, on_wait: Callable[[], object]) -> AsyncIterator[None]:
    """Calls `on_wait` once if another process has the lock. If the lock is lost, the block ends with `Unavailable`."""
    channel = f"mycelium:{name}"
    with translate_errors("taking a lock"):
        server = await database.topology.primary(channel)
    for attempt in count():
        async with engine.connection_without_timeout(server) as connection:
            with translate_errors("taking a lock"):
                await connection.send_command("SUBSCRIBE", channel)
                await connection.read_response()
                [(_, subscribers)] = await server.pubsub_numsub(channel)
            if subscribers == 1:
                async with _while_connected(connection):
                    yield
                return
        if attempt == 0:
            on_wait()
        await asyncio.sleep(random.uniform(0.1, 0.5))  # Random, so that two that came at once do not meet again.


@asynccontextmanager
async def _while_connected(connection: Any) -> AsyncIterator[None]:
    holder: Any = asyncio.current_task()
    lost = asyncio.Event()

    async def watch() -> None:
        with suppress(RedisError, OSError):
            while True:
                await connection.read_response()
        lost.set()
        await tasks.stop(holder)

    watching = asyncio.create_task(watch())
    try:
        yield
    except asyncio.CancelledError:
        if not lost.is_set():
            raise
        while holder.uncancel():
            pass
        raise Unavailable("The database is not reachable. Try again shortly.") from None
    finally:
        await tasks.stop(watching)
