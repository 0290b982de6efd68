"""Fault injection. Each fault affects only the benchmark's own server, and returns once its cause is removed."""

import asyncio
import resource
from collections.abc import Awaitable, Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from random import Random
from typing import Any

import psutil
from redis.exceptions import RedisError

from mycelium.eval.faults import contents
from mycelium.eval.faults.proxy import Direction, Proxy
from mycelium.eval.process import ServerProcess

KILL_SERVER = "kill -9 of the whole server"
_REWRITING = ("aof_rewrite_in_progress", "aof_rewrite_scheduled")


class Injector:
    def __init__(self, server: ServerProcess, workers: int, proxy: Proxy, random: Random) -> None:
        self._server, self._workers, self._proxy, self._random = server, workers, proxy, random
        self._log_folder = server.data_dir / "database/appendonlydir"
        self._note_start()

    def _note_start(self) -> None:
        self._parent, self._socket = psutil.Process(self._server.process.pid), self._server.engine_socket
        self._workers_expected, self._needs_start = self._workers, False

    async def inject(self, fault: str) -> None:
        await FAULTS[fault](self)

    async def all_workers_serving(self) -> None:
        if self._needs_start:
            await asyncio.to_thread(self._server.start)
            self._note_start()
        while self._server.workers_started() < self._workers_expected:  # noqa: ASYNC110
            await asyncio.sleep(0.05)

    async def kill_engine(self) -> None:
        engine = self._engine()
        engine.kill()
        await wait_for_exit(engine)

    def _engine(self) -> psutil.Process:
        return next(child for child in self._parent.children() if child.pid == self._server.engine_pid)

    async def _command(self, *words: str) -> Any:
        async with contents.connect(self._socket) as engine:
            return await engine.execute_command(*words)

    async def _rewrite_log(self) -> None:
        with suppress(RedisError):  # A rewrite is already running, or the full disk has stopped the database.
            await self._command("BGREWRITEAOF")

    async def _finish_rewrite(self) -> None:
        with suppress(RedisError):
            while any(map((await self._command("INFO")).get, _REWRITING)):  # noqa: ASYNC110
                await asyncio.sleep(0.01)

    async def _sleep_up_to(self, longest: float) -> None:
        await asyncio.sleep(self._random.uniform(longest / 3, longest))

    async def _kill_worker(self) -> None:
        worker = self._random.choice(self._server.workers())
        worker.kill()
        self._workers_expected += 1
        await wait_for_exit(worker)

    async def _kill_server(self) -> None:
        """Kill every process. All workers then start at once, while clients wait for them."""
        processes = [self._parent, *self._server.descendants()]
        for process in processes:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        await asyncio.gather(*map(wait_for_exit, processes))
        self._server.process.wait()
        self._server.log.rename(self._server.log.with_suffix(f".{self._parent.pid}.log"))
        self._needs_start = True

    async def _kill_rewriting_engine(self) -> None:
        await self._rewrite_log()
        await asyncio.sleep(self._random.uniform(0, 0.03))
        await self.kill_engine()

    async def _stall(self) -> None:
        engine = self._engine()
        engine.suspend()
        try:
            await self._sleep_up_to(1)
        finally:
            engine.resume()

    async def _cut_database_connections(self) -> None:
        for kind in ("normal", "pubsub", "normal", "normal"):
            await self._command("CLIENT", "KILL", "TYPE", kind)
            await self._sleep_up_to(0.05)

    async def _cut(self, direction: Direction) -> None:
        self._proxy.cutting = direction
        await self._sleep_up_to(0.5)
        self._proxy.cutting = None

    async def _cut_all(self) -> None:
        self._proxy.cut_all()

    async def _fill_disk(self) -> None:
        """Simulate a full disk that leaves the append-only log room for only part of the next write."""
        engine, longer = self._engine(), self._random.uniform(0, 0.3)
        with self._files_limited_to(self._size_of_newest("incr.aof") + self._random.randint(100, 2000)):
            with suppress(TimeoutError):  # Nothing was written, or a rewrite began a new log.
                await asyncio.wait_for(wait_for_exit(engine), 0.7)
            await asyncio.sleep(longer)  # Often long enough for the next database to meet the full disk too.

    async def _fill_disk_in_rewrite(self) -> None:
        """Simulate a full disk that leaves a log rewrite room for only part of its snapshot."""
        await self._rewrite_log()  # Shorten the log first: the limit is per file, and the log must not reach it.
        await self._finish_rewrite()
        with self._files_limited_to(int(self._size_of_newest("base.rdb") * self._random.uniform(0.3, 0.9))):
            await self._rewrite_log()
            await self._finish_rewrite()

    def _size_of_newest(self, ending: str) -> int:
        while True:
            files = self._log_folder.glob(f"appendonly.aof.*.{ending}")
            with suppress(FileNotFoundError):  # A log rewrite has just replaced the file.
                return max(files, key=lambda file: int(file.name.split(".")[2])).stat().st_size

    @contextmanager
    def _files_limited_to(self, size: int) -> Iterator[None]:
        """Limit file sizes. The server's process is limited too, so that a restarted database inherits the limit."""
        usual = self._parent.rlimit(resource.RLIMIT_FSIZE)
        try:
            for process in (self._parent, self._engine()):
                process.rlimit(resource.RLIMIT_FSIZE, (size, usual[1]))
            yield
        finally:
            self._parent.rlimit(resource.RLIMIT_FSIZE, usual)
            for process in self._server.descendants():
                with suppress(psutil.NoSuchProcess):
                    process.rlimit(resource.RLIMIT_FSIZE, usual)


FAULTS: dict[str, Callable[[Injector], Awaitable[None]]] = {
    "kill -9 of a worker": Injector._kill_worker,
    "kill -9 of the database": Injector.kill_engine,
    "kill -9 in a log rewrite": Injector._kill_rewriting_engine,
    KILL_SERVER: Injector._kill_server,
    "database stalled": Injector._stall,
    "database connections cut": Injector._cut_database_connections,
    "requests cut": partial(Injector._cut, direction="request"),
    "answers cut": partial(Injector._cut, direction="answer"),
    "all client connections cut": Injector._cut_all,
    "disk full": Injector._fill_disk,
    "disk full in a log rewrite": Injector._fill_disk_in_rewrite,
}


async def wait_for_exit(process: psutil.Process) -> None:
    with suppress(psutil.NoSuchProcess):
        while process.status() != psutil.STATUS_ZOMBIE:  # noqa: ASYNC110 (not our child, so we cannot wait())
            await asyncio.sleep(0.005)
