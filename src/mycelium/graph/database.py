"""The connection to FalkorDB. Runs all Cypher, and translates the driver's errors into Mycelium's."""

import asyncio
import re
from collections import defaultdict
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from falkordb.asyncio.graph import AsyncGraph
from redis import exceptions

from mycelium.common import tasks
from mycelium.common.errors import Unavailable
from mycelium.graph import engine, wire
from mycelium.graph.address import url_error
from mycelium.graph.cypher import Read, Step, Transaction, Unscoped
from mycelium.graph.monitor import Monitor
from mycelium.graph.topology import topology_of

Row = dict[str, Any]

_TRANSIENT = re.compile(
    r"timed out|Max pending queries|MISCONF|OOM|out of memory|read only replica|NOREPLICAS|UNBLOCKED", re.I
)
_CLUSTER_CHANGING = (exceptions.AskError, exceptions.TryAgainError, exceptions.ClusterDownError)

_ROWS = Unscoped("engine.rows", "UNWIND range(1, $count) AS row RETURN row")


class DatabaseError(Exception):
    """FalkorDB rejected a query. This always means a bug in Mycelium, never bad input."""


class NoGraph(Unavailable):
    """The graph being read does not exist, usually because its org or export was just deleted."""


@contextmanager
def translate_errors(doing: str) -> Iterator[None]:
    try:
        yield
    except (exceptions.ConnectionError, exceptions.TimeoutError, OSError) as error:
        raise Unavailable("The database is not reachable. Try again shortly.") from error
    except _CLUSTER_CHANGING as error:
        raise Unavailable("The database's cluster is changing. Try again shortly.") from error
    except exceptions.RedisError as error:
        reason = str(error).partition("errCtx")[0]  # The part after errCtx quotes the query, including user text.
        if "on empty key" in reason:
            raise NoGraph("What this request was reading has been deleted.") from None
        if _TRANSIENT.search(reason):
            raise Unavailable(f"The database cannot serve this now: {reason}") from None
        raise DatabaseError(f"{doing}: {reason}") from None


class Database:
    def __init__(self, url: str) -> None:
        self.topology = topology_of(url)
        self.redis: Any = self.topology.client
        self.copying: dict[str, asyncio.Lock] = defaultdict(asyncio.Lock)
        """Held, for a server's address, while a graph is copied there. Copies fork, and so must not overlap."""
        self._monitoring: asyncio.Task[None] | None = None

    def graph(self, name: str) -> "Graph":
        return Graph(self, name)

    async def check_url_scheme(self) -> None:
        with translate_errors("connecting"):
            [server, *_] = await self.topology.primaries()
            mode = (await server.info("server")).get("redis_mode")
        if mode in ("cluster", "sentinel") and not self.topology.can_fail_over:
            raise url_error(f"that server runs in {mode} mode, which takes the scheme redis+{mode}://")

    async def start_monitor(self) -> None:
        """Log any server settings that put data at risk and, for a cluster or Sentinels, start following failovers."""
        monitor = Monitor(self.topology)
        await monitor.check_servers()
        if self.topology.can_fail_over:
            self._monitoring = asyncio.create_task(monitor.run())

    async def close(self) -> None:
        if self._monitoring:
            await tasks.stop(self._monitoring)
        await self.topology.close()

    async def rewrite_log(self, graph: "Graph") -> None:
        """Compact the append-only file (AOF) on each server that stores `graph`, and wait until that is done.

        Call this after creating an index: replaying CREATE INDEX from the AOF at a restart would make the server
        accept queries before the index was complete.
        """
        await self._on_primary_and_replicas(graph, engine.rewrite_log)

    async def purge(self, graph: "Graph") -> None:
        """Rewrite the AOF and dump files of the graph's primary and replicas, to erase deleted data from disk."""
        await self._on_primary_and_replicas(graph, partial(engine.purge, replicated=self.topology.can_fail_over))

    async def _on_primary_and_replicas(self, graph: "Graph", rewrite: Callable[[Any], Awaitable[None]]) -> None:
        with translate_errors("rewriting the log"):
            primary = await self.topology.primary(graph.name)
            await rewrite(primary)
            for replica in await self.topology.replicas(primary):
                await engine.wait_for_replica(replica, primary)
                await rewrite(replica)

    async def snapshots(self) -> list[tuple[list[tuple[int, int]], AsyncIterator[bytes]]]:
        """Return each primary's hash slots and a stream of its RDB snapshot, which is taken when reading begins."""

        async def chunks(server: Any) -> AsyncIterator[bytes]:
            with translate_errors("taking a snapshot"):
                async for chunk in engine.snapshot(server):
                    yield chunk

        with translate_errors("taking a snapshot"):
            return [(self.topology.slots(each), chunks(each)) for each in await self.topology.primaries()]


class Graph:
    def __init__(self, database: Database, name: str) -> None:
        self.database = database
        self.name = name
        self._driver = AsyncGraph(database.redis, name)

    async def read(self, query: Read | Unscoped, /, **parameters: Any) -> list[Row]:
        wanted = {name: parameters[name] for name in query.parameters}
        return await self._run(query.name, query.text, wanted, write=False)

    async def commit(self, transaction: Transaction) -> bool:
        """Run the transaction. Returns False if a guard failed, in which case nothing was written."""
        return bool(await self._run(transaction.name, *transaction.compile(), write=True))

    async def do(self, step: Step, /, **parameters: Any) -> None:
        """Commit a transaction of one step."""
        transaction = Transaction(step.name)
        transaction.do(step, **parameters)
        await self.commit(transaction)

    async def alter_schema(self, step: Step, /, **parameters: Any) -> None:
        """Run a step as a query of its own. Creating or dropping an index cannot be part of a transaction."""
        await self._run(step.name, step.text, parameters, write=True)

    async def exists(self) -> bool:
        with translate_errors("looking for a graph"):
            return bool(await self.database.redis.execute_command("EXISTS", self.name))

    async def copy_to(self, other: "Graph") -> None:
        """Copy this graph atomically, with its indexes. Uses no socket timeout, as building them can take longer."""
        with translate_errors("copying a graph"):
            primary = await self.database.topology.primary(self.name)
            one_at_a_time = self.database.copying[engine.address_of(primary)]
            async with one_at_a_time, engine.connection_without_timeout(primary) as connection:
                await connection.connect()
                await engine.wait_until_no_fork(primary)
                await connection.send_command("GRAPH.COPY", self.name, other.name)
                await connection.read_response()

    async def drop_index(self, kind: str, label: str, property: str) -> None:
        """Drop an index as `db.indexes()` lists it. There is no `Step` for it if an earlier release created it."""
        with translate_errors("dropping an index"):
            await getattr(self._driver, f"drop_node_{kind.lower()}_index")(label, property)

    async def delete(self) -> None:
        with suppress(NoGraph), translate_errors("deleting a graph"):
            await self._driver.delete()

    async def _run(self, name: str, text: str, parameters: Mapping[str, Any], *, write: bool) -> list[Row]:
        with translate_errors(name):
            rows = await wire.run(self._driver, name, text, parameters, write=write)
            if len(rows) >= engine.CHECKED_ROWS:
                await self._require_room_for(len(rows) + 1)
            return rows

    async def _require_room_for(self, count: int) -> None:
        """FalkorDB cuts a result at RESULTSET_SIZE without an error, so check that it can return a longer one."""
        if len(await wire.run(self._driver, _ROWS.name, _ROWS.text, {"count": count}, write=False)) < count:
            raise Unavailable(f"The database cuts results at {count - 1:,} rows. Set its RESULTSET_SIZE to -1.")
