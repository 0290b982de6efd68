"""A local proxy that can hold a request back, or cut connections halfway through a request or a response."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import suppress
from pathlib import Path
from typing import Literal, Self
from urllib.parse import quote

Direction = Literal["request", "answer"]
Connect = Callable[[], Awaitable[tuple[asyncio.StreamReader, asyncio.StreamWriter]]]


class Proxy:
    def __init__(self, connect: Connect, socket: Path | None = None) -> None:
        """It listens on the unix `socket` or, if that is None, on a free port of loopback."""
        self._open_upstream, self._socket = connect, socket
        self._open: set[asyncio.StreamWriter] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self.cutting: Direction | None = None
        self.before_request: Callable[[bytes], Awaitable[None]] | None = None

    async def __aenter__(self) -> Self:
        if self._socket:
            self._server = await asyncio.start_unix_server(self._accept, self._socket)
            self.url = f"unix://{quote(str(self._socket))}"
        else:
            self._server = await asyncio.start_server(self._accept, "127.0.0.1", 0)
            self.url = f"http://127.0.0.1:{self._server.sockets[0].getsockname()[1]}"
        return self

    async def __aexit__(self, *_: object) -> None:
        self._server.close()
        self.cut_all()
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def cut_all(self) -> None:
        for writer in self._open:
            writer.transport.abort()

    def _accept(self, requests: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        task = asyncio.create_task(self._connect(requests, client))
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    async def _connect(self, requests: asyncio.StreamReader, client: asyncio.StreamWriter) -> None:
        try:
            answers, server = await self._open_upstream()
        except OSError:
            client.close()
            return
        self._open |= {client, server}
        await asyncio.gather(self._forward("request", requests, server), self._forward("answer", answers, client))
        self._open -= {client, server}

    async def _forward(self, direction: Direction, source: asyncio.StreamReader, sink: asyncio.StreamWriter) -> None:
        with suppress(OSError):
            while data := await source.read(2**16):
                if direction == "request" and self.before_request:
                    await self.before_request(data)
                if sink.is_closing():
                    break
                if self.cutting == direction:
                    sink.write(data[: len(data) // 2])
                    break
                sink.write(data)
        sink.close()
