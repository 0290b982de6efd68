"""The client of one database server."""

import asyncio
from typing import Any

import hiredis
from redis import exceptions
from redis.asyncio import BlockingConnectionPool, Redis

_OF_EVERY_REQUEST = frozenset(["GRAPH.RO_QUERY", "GRAPH.QUERY", "PUBLISH"])


class Server(Redis):
    """Sends queries and wake-ups straight to a connection, and all other commands through redis-py's pool.

    That pool takes three locks, three timers and a task for each command, which cost more than most queries do.
    """

    def __init__(self, pool: BlockingConnectionPool) -> None:
        super().__init__(connection_pool=pool)
        self._seconds_to_wait, self._seconds_to_answer = pool.timeout, pool.connection_kwargs["socket_timeout"]
        self._places = asyncio.Semaphore(pool.max_connections)
        self._all: list[Any] = []
        self._idle: list[Any] = []

    async def execute_command(self, *words: Any, **options: Any) -> Any:
        if words[0] not in _OF_EVERY_REQUEST:
            return await super().execute_command(*words, **options)  # type: ignore[no-untyped-call]
        command = hiredis.pack_command(words)
        connection = await self._take_connection()
        try:
            async with asyncio.timeout(self._seconds_to_answer):
                if not await _is_ready(connection):
                    await connection.disconnect(nowait=True)
                    await connection.connect()
                # If either call is interrupted it disconnects, so no later command can get this one's reply.
                await connection.send_packed_command(command, check_health=False)
                return await connection.read_response()
        except TimeoutError:
            raise exceptions.TimeoutError("The database did not answer in time.") from None
        finally:
            self._idle.append(connection)
            self._places.release()

    async def _take_connection(self) -> Any:
        if self._places.locked():
            try:
                async with asyncio.timeout(self._seconds_to_wait):
                    await self._places.acquire()
            except TimeoutError:
                raise exceptions.ConnectionError("No connection to the database is free.") from None
        else:
            await self._places.acquire()
        if self._idle:
            return self._idle.pop()
        pool: Any = self.connection_pool
        self._all.append(pool.connection_class(**pool.connection_kwargs | {"socket_timeout": None}))
        return self._all[-1]

    async def disconnect(self) -> None:
        """Close every connection, which fails the commands in flight. Later commands connect again."""
        closing = [self.connection_pool.disconnect(), *(each.disconnect(nowait=True) for each in self._all)]
        await asyncio.gather(*closing)


async def _is_ready(connection: Any) -> bool:
    """Whether it is connected, and the server has not closed it since its last use."""
    try:
        return connection.is_connected and not await connection.can_read()
    except exceptions.ConnectionError:
        return False
