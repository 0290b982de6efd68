"""The connection to FalkorDB. All Cypher passes through here, and so do the driver's errors."""

import asyncio
import logging
import re
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from typing import Any

from falkordb.asyncio.graph import AsyncGraph
from redis import exceptions
from redis.asyncio import BlockingConnectionPool, Redis

from mycelium.errors import StartupError, Unavailable
from mycelium.graph import querying
from mycelium.graph.cypher import Read, Step, Transaction

log = logging.getLogger(__name__)

Row = dict[str, Any]

LOG_STATEMENTS_ONLY = 10**12
"""EFFECTS_THRESHOLD. Slower writes are logged as binary effects, whose replay can corrupt the graph."""

ENGINE_SETTINGS = {
    "EFFECTS_THRESHOLD": LOG_STATEMENTS_ONLY,
    "CMD_INFO": "no",  # Otherwise it keeps recent queries, users' text included, in a stream that `forget` misses.
}

_PASSING = re.compile(r"timed out|Max pending queries|MISCONF|OOM|out of memory|read only replica", re.I)


class DatabaseError(Exception):
    """The engine refused a query. That is a bug here, never the caller's mistake."""


class NoGraph(Unavailable):
    """A read met a graph that has been deleted."""


@contextmanager
def translated(doing: str) -> Iterator[None]:
    try:
        yield
    except (exceptions.ConnectionError, exceptions.TimeoutError, OSError) as error:
        raise Unavailable("The database is not reachable. Try again shortly.") from error
    except exceptions.RedisError as error:
        reason = str(error).partition("errCtx")[0]  # What follows quotes the query, users' text included.
        if "on empty key" in reason:
            raise NoGraph("What this request was reading has been deleted.") from None
        if _PASSING.search(reason):
            raise Unavailable(f"The database cannot serve this now: {reason}") from None
        raise DatabaseError(f"{doing}: {reason}") from None


class Database:
    def __init__(self, url: str) -> None:
        try:
            pool = BlockingConnectionPool.from_url(
                re.sub(r"^falkor", "redis", url),
                max_connections=32,
                timeout=20,
                socket_timeout=45,
                socket_connect_timeout=3,
                decode_responses=True,
                protocol=2,
                redis_connect_func=_on_connect,
            )
        except ValueError as error:
            raise StartupError(f"MYCELIUM_DATABASE_URL cannot be used: {error}") from error
        self.redis: Any = Redis.from_pool(pool)

    def graph(self, name: str) -> "Graph":
        return Graph(self, name)

    async def close(self) -> None:
        await self.redis.aclose()

    async def rewrite_log(self) -> None:
        """Replace the append-only file with a snapshot of the present, and wait for that.

        Replaying CREATE INDEX from the log would index every vector twice, and answer before it was done.
        """
        with translated("rewriting the log"):
            if not (await self._when_not_rewriting())["aof_enabled"]:
                return
            try:
                await self.redis.bgrewriteaof()
            except exceptions.ResponseError as error:
                # One that began since the check above holds our changes too.
                if "already in progress" not in str(error):
                    raise
            if (await self._when_not_rewriting())["aof_last_bgrewrite_status"] != "ok":
                raise Unavailable("The database could not rewrite its append-only file. Is its disk full?")

    async def _when_not_rewriting(self) -> Row:
        while True:
            state: Row = await self.redis.info("persistence")
            if not state["aof_rewrite_in_progress"] and not state["aof_rewrite_scheduled"]:
                return state
            await asyncio.sleep(0.01)


async def _on_connect(connection: Any) -> None:
    """An outside server forgets its settings when it restarts, so every new connection sets them."""
    await connection.on_connect()
    for name, value in ENGINE_SETTINGS.items():
        await connection.send_command("GRAPH.CONFIG", "SET", name, value)
        try:
            await connection.read_response()
        except exceptions.ResponseError as error:
            log.warning("Could not set %s (%s); see docs/database.md for the risk.", name, error)


class Graph:
    def __init__(self, database: Database, name: str) -> None:
        self.database = database
        self.name = name
        self._driver = AsyncGraph(database.redis, name)

    async def read(self, query: Read, /, **parameters: Any) -> list[Row]:
        wanted = {name: parameters[name] for name in query.parameters}
        return await self._run(query.name, query.text, wanted, write=False)

    async def commit(self, transaction: Transaction) -> bool:
        """False means that a guard failed and nothing was written."""
        return bool(await self._run(transaction.name, *transaction.compile(), write=True))

    async def do(self, step: Step, /, **parameters: Any) -> None:
        """Commit a transaction of one step."""
        transaction = Transaction(step.name)
        transaction.do(step, **parameters)
        await self.commit(transaction)

    async def alter(self, step: Step, /, **parameters: Any) -> None:
        """Create or drop an index, which cannot be part of a transaction."""
        await self._run(step.name, step.text, parameters, write=True)

    async def exists(self) -> bool:
        with translated("looking for a graph"):
            return bool(await self.database.redis.exists(self.name))

    async def copy_to(self, other: "Graph") -> None:
        """One moment of this graph, with its indexes. Building those can outlast the socket's timeout."""
        pool = self.database.redis.connection_pool
        connection = pool.connection_class(**pool.connection_kwargs | {"socket_timeout": None})
        with translated("copying a graph"):
            try:
                await connection.send_command("GRAPH.COPY", self.name, other.name)
                await connection.read_response()
            finally:
                await connection.disconnect()

    async def delete(self) -> None:
        with suppress(NoGraph), translated("deleting a graph"):
            await self._driver.delete()

    async def _run(self, name: str, text: str, parameters: Mapping[str, Any], *, write: bool) -> list[Row]:
        with translated(name):
            return await querying.run(self._driver, name, text, parameters, write=write)
