"""One worker: its HTTP server, from start-up to shutdown."""

import asyncio
import gc
import logging
import multiprocessing
import signal
import socket
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from ctypes import c_bool

import uvicorn

from mycelium.app import websocket
from mycelium.app.application import Worker, application, open_worker
from mycelium.app.host import Host
from mycelium.app.protocols import Http, WebSocket
from mycelium.app.traffic import Traffic
from mycelium.negotiation.registry import protocols

log = logging.getLogger(__name__)

_GRACE_SECONDS = 10


class _Server(uvicorn.Server):
    def __init__(self, traffic: Traffic, config: uvicorn.Config) -> None:
        super().__init__(config)
        self._traffic = traffic

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        for listener in self.servers:
            listener.close()
        await self._traffic.stop(_GRACE_SECONDS)
        await super().shutdown(sockets)

    @contextmanager
    def capture_signals(self) -> Iterator[None]:
        """Disable uvicorn's signal handling, which re-raises the signal on exit, before the database is shut down."""
        yield


@asynccontextmanager
async def serving(host: Host) -> AsyncIterator[Worker]:
    """Serve requests in the background of the running event loop."""
    async with open_worker(host.settings) as worker:
        await worker.registry.require_usable()
        protocols()  # Load the negotiation plugins now, so that a broken one is reported at start-up.
        traffic = Traffic(worker.wakeups.watch, log_requests=host.settings.log_requests)
        server = _Server(
            traffic,
            uvicorn.Config(
                application(worker, traffic),
                log_config=None,
                access_log=False,  # The URL of a GET request contains user text.
                http=Http,
                ws=WebSocket,
                ws_max_size=websocket.LONGEST_READ,
                ws_per_message_deflate=False,  # Compression would double the memory used per subscriber.
                timeout_keep_alive=75,
                timeout_graceful_shutdown=_GRACE_SECONDS,
            ),
        )
        task = asyncio.create_task(server.serve([host.socket]))
        while not server.started and not task.done():  # noqa: ASYNC110 (uvicorn offers no event)
            await asyncio.sleep(0.01)
        try:
            yield worker
        finally:
            server.should_exit = True
            await task


async def until_stopped() -> None:
    """Return on Ctrl-C or SIGTERM, or when a worker's parent has died."""
    loop, stop = asyncio.get_running_loop(), asyncio.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        loop.add_signal_handler(number, stop.set)
    if parent := multiprocessing.parent_process():
        loop.add_reader(parent.sentinel, stop.set)
    await stop.wait()
    if parent:
        loop.remove_reader(parent.sentinel)


async def work(host: Host, has_served: c_bool) -> None:
    async with serving(host):
        has_served.value = True
        # Exclude modules and the schema from garbage collection: scanning them pauses every request for some 150 ms.
        gc.freeze()
        gc.set_threshold(10_000)  # Collect less often, so that most of a request's objects are already freed.
        log.info("Serving the console at %s and GraphQL at %s/graphql", host.url, host.url)
        await until_stopped()
        log.info("Shutting down")
