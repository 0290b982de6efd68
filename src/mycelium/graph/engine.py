"""Administration of one FalkorDB server: required settings, rewriting its files, and snapshots."""

import asyncio
import logging
import random
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, closing, suppress
from typing import Any

from redis import exceptions
from redis.asyncio import SSLConnection, UnixDomainSocketConnection

from mycelium.common.errors import Unavailable

log = logging.getLogger(__name__)

LOG_STATEMENTS_ONLY = 10**12
"""An EFFECTS_THRESHOLD that no write reaches. Slower writes are logged as effects, whose replay can corrupt a graph."""

CHECKED_ROWS = 1000
"""A result with this many rows or more is checked for having been cut short, which costs a second query."""

ENGINE_SETTINGS = {
    "EFFECTS_THRESHOLD": LOG_STATEMENTS_ONLY,
    "CMD_INFO": "no",  # Otherwise FalkorDB keeps recent queries, with user text, in a stream that `forget` misses.
}
"""Passed as arguments when the FalkorDB module is loaded."""

# For servers that we did not start.
_RUNTIME_SETTINGS = {
    "EFFECTS_THRESHOLD": LOG_STATEMENTS_ONLY,
    "MAX_INFO_QUERIES": 0,  # Turning CMD_INFO off at run time does not stop its stream.
    "RESULTSET_SIZE": -1,  # FalkorDB's own image cuts results at 10,000 rows.
}

_REWRITING = ("aof_rewrite_in_progress", "aof_rewrite_scheduled", "rdb_bgsave_in_progress")
_SECONDS_TO_CATCH_UP = 30
_SECONDS_OF_SILENCE = 120
_CHUNK = 1 << 20


def address_of(server: Any) -> str:
    options = server.connection_pool.connection_kwargs
    return str(options.get("path") or f"{options.get('host', 'localhost')}:{options.get('port', 6379)}")


async def configure(connection: Any) -> None:
    """Apply the run-time settings on every new connection: a restart resets them, and replicas do not inherit them."""
    await connection.on_connect()
    for name, value in _RUNTIME_SETTINGS.items():
        await connection.send_command("GRAPH.CONFIG", "SET", name, value)
        with suppress(exceptions.ResponseError):  # May be refused. `risks.py` warns if the value ends up wrong.
            await connection.read_response()


async def run_id(connection: Any) -> str:
    """A value that is new each time that the server starts."""
    await connection.send_command("INFO", "server")
    return str((await connection.read_response()).partition("run_id:")[2].partition("\r")[0])


@asynccontextmanager
async def connection_without_timeout(server: Any) -> AsyncIterator[Any]:
    """Open a connection outside the pool, for a command that may run longer than the socket timeout."""
    pool = server.connection_pool
    connection = pool.connection_class(**pool.connection_kwargs | {"socket_timeout": None})
    try:
        yield connection
    finally:
        await connection.disconnect()


async def rewrite_log(server: Any) -> None:
    """Compact the append-only file into a snapshot of the current data (BGREWRITEAOF), and wait for it to finish."""
    if not (await _wait_until_idle(server))["aof_enabled"]:
        return
    try:
        await server.bgrewriteaof()
    except exceptions.ResponseError as error:
        # A rewrite that started after the wait above includes our changes too, so it will do.
        if "already in progress" not in str(error):
            raise
    if (await _wait_until_idle(server))["aof_last_bgrewrite_status"] != "ok":
        raise Unavailable("The database could not rewrite its append-only file. Is its disk full?")


async def purge(server: Any, *, replicated: bool) -> None:
    """Remove deleted data from the AOF and RDB dump. Any past or present replica has a dump even with `save` off."""
    await rewrite_log(server)
    if not replicated and not (await server.info("persistence")).get("rdb_saves"):
        try:
            if not (await server.config_get("save")).get("save"):
                return
        except exceptions.ResponseError:
            return
    while True:
        await _wait_until_idle(server)
        try:
            await server.bgsave(schedule=False)
            break
        except exceptions.ResponseError as error:
            if "in progress" not in str(error) and "child process" not in str(error):
                raise
            await asyncio.sleep(0.01)
    if (await _wait_until_idle(server))["rdb_last_bgsave_status"] != "ok":
        raise Unavailable("The database could not rewrite its dump file. Is its disk full?")


async def wait_until_no_fork(server: Any) -> None:
    """Wait until the server has had no child process for a moment. GRAPH.COPY deadlocks beside one: engine fault 10.

    The pause is longer than `_wait_until_idle`'s, so a waiting rewrite goes first, and random, so workers take turns.
    """
    before = None
    while True:
        state = await server.info()
        busy = any(state[each] for each in (*_REWRITING, "module_fork_in_progress"))
        if not busy and state["total_forks"] == before:
            return
        before = None if busy else state["total_forks"]
        await asyncio.sleep(random.uniform(0.03, 0.1))


async def _wait_until_idle(server: Any) -> dict[str, Any]:
    while True:
        state: dict[str, Any] = await server.info("persistence")
        if not any(state[each] for each in _REWRITING):
            return state
        await asyncio.sleep(0.01)


async def wait_for_replica(replica: Any, primary: Any) -> None:
    offset = (await primary.info("replication"))["master_repl_offset"]
    try:
        async with asyncio.timeout(_SECONDS_TO_CATCH_UP):
            while (await replica.info("replication")).get("slave_repl_offset", offset) < offset:  # noqa: ASYNC110
                await asyncio.sleep(0.01)
    except TimeoutError:
        raise Unavailable("A replica of the database is far behind its primary.") from None


@asynccontextmanager
async def _sync(server: Any) -> AsyncIterator[asyncio.StreamReader]:
    """Send SYNC on a socket of our own, because the driver cannot parse its reply."""
    to = server.connection_pool.make_connection()
    if isinstance(to, UnixDomainSocketConnection):
        reader, writer = await asyncio.open_unix_connection(to.path)
    else:
        tls = to.ssl_context.get() if isinstance(to, SSLConnection) else None
        reader, writer = await asyncio.open_connection(to.host, to.port, ssl=tls)
    login = [["AUTH", to.username or "default", to.password or ""]] if to.username or to.password else []
    with closing(writer):
        for command in [*login, ["REPLCONF", "capa", "eof", "rdb-only", 1]]:
            writer.writelines(to.pack_command(*command))
            await _reply(reader, b"+")
        writer.writelines(to.pack_command("SYNC"))
        yield reader


async def _reply(stream: asyncio.StreamReader, expected: bytes) -> bytes:
    """Read a reply's first line, skipping the empty keep-alive lines that Redis sends while it prepares a snapshot."""
    while (line := await asyncio.wait_for(stream.readline(), _SECONDS_OF_SILENCE)) == b"\n":
        pass
    if not line.startswith(expected):
        raise exceptions.ResponseError(line[1:].decode().strip()) if line else exceptions.ConnectionError()
    return line


async def snapshot(server: Any) -> AsyncIterator[bytes]:
    """Stream a point-in-time RDB file of the whole server, by requesting a full sync as a new replica would."""
    async with _sync(server) as stream:
        header = await _reply(stream, b"$")

        async def more(size: int) -> bytes:
            if not (chunk := await asyncio.wait_for(stream.read(size), _SECONDS_OF_SILENCE)):
                raise exceptions.ConnectionError("The snapshot was cut short.")
            return bytes(chunk)

        if header.startswith(b"$EOF:"):  # A diskless sync: the length is unknown, and a random marker ends the data.
            mark, held = header[5:].strip(), b""
            while held != mark:
                held += await more(_CHUNK)
                yield held[: -len(mark)]
                held = held[-len(mark) :]
        else:
            left = int(header[1:])
            while left:
                yield (chunk := await more(min(left, _CHUNK)))
                left -= len(chunk)
