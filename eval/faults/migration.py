"""Migrates copies of a release's data with `mycelium database migrate`, and strikes at seeded writes.

The command reaches the database through a proxy, which counts its writes and holds back the chosen one.
"""

import asyncio
import json
import logging
import re
import shutil
import sys
import tarfile
from collections import Counter, deque
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Sequence
from contextlib import asynccontextmanager, contextmanager, suppress
from pathlib import Path
from random import Random
from urllib.parse import unquote, urlsplit

import psutil

from mycelium.common.errors import StartupError
from mycelium.eval.faults import contents
from mycelium.eval.faults.history import Migration
from mycelium.eval.faults.injection import wait_for_exit
from mycelium.eval.faults.proxy import Proxy
from mycelium.eval.process import ServerProcess, environment_with
from mycelium.graph import embedded

_WRITE = re.compile(rb"\r\n(GRAPH\.QUERY|BGREWRITEAOF|SYNC)\r\n")
_LONGEST_RUN = 240


class _Copy:
    """A copy of the old data in a running database."""

    def __init__(self, data_dir: Path, url: str, workers: int, random: Random) -> None:
        self._data_dir, self._url, self._workers, self._random = data_dir, url, workers, random
        self.socket = unquote(urlsplit(url).path)
        self.proxy = Proxy(lambda: asyncio.open_unix_connection(self.socket), data_dir / "proxy.sock")
        self.proxy.before_request = self._count
        self.writes = self._hold_at = 0
        self._asked, self._held, self._released = asyncio.Event(), asyncio.Event(), asyncio.Event()
        self._commands: list[asyncio.subprocess.Process] = []
        self.record = Migration(Counter())

    async def _count(self, request: bytes) -> None:
        self._asked.set()
        if _WRITE.search(request):
            self.writes += 1
            if self.writes == self._hold_at:
                self._held.set()
                await self._released.wait()

    async def migrate(self, fault: str | None = None, at_write: int = 0) -> bool:
        """Run the command, with `fault` at that write of its own. Returns whether the migration has finished."""
        self.writes, self._hold_at, self._commands = 0, at_write, []
        self._held.clear()
        self._released.clear()
        try:
            async with asyncio.timeout(_LONGEST_RUN):
                first = await self._start_command()
                waits = [asyncio.create_task(self._held.wait()), asyncio.create_task(first.wait())]
                await asyncio.wait(waits, return_when=asyncio.FIRST_COMPLETED)
                waits[0].cancel()
                may_fail = self._held.is_set() and fault in _KILLS
                if fault and self._held.is_set():
                    self.record.faults.append((fault, at_write))
                    await FAULTS[fault](self)
                self._released.set()
                for command in self._commands:
                    output = (await command.communicate())[0].decode()
                    if "Traceback" in output or (command.returncode and not may_fail):
                        self.record.errors.append(output)
                return not (first.returncode and may_fail)
        finally:
            for command in self._commands:
                with suppress(ProcessLookupError):
                    command.kill()

    async def _start_command(self) -> asyncio.subprocess.Process:
        command = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", "mycelium", "database", "migrate", "--yes"),
            env=environment_with(
                data_dir=self._data_dir, database_url=f"{self.proxy.url}?socket_timeout={_LONGEST_RUN}"
            ),
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.STDOUT,
        )
        self._commands.append(command)
        return command

    async def _let_write_begin(self) -> None:
        self._released.set()
        await asyncio.sleep(self._random.uniform(0, 0.004))

    async def _kill_command(self) -> None:
        await self._let_write_begin()
        with suppress(ProcessLookupError):  # That was its last write.
            self._commands[0].kill()

    async def kill_engine(self) -> None:
        await self._let_write_begin()
        engine = psutil.Process(int((self._data_dir / "database/engine.lock").read_text()))
        engine.kill()
        await wait_for_exit(engine)
        await contents.wait_until_loaded(self.socket)

    async def _start_second_command(self) -> None:
        """Let both go on once the second has reached the database, as when every server migrates as it starts."""
        self._asked.clear()
        await self._start_command()
        await self._asked.wait()
        await asyncio.sleep(self._random.uniform(0, 0.2))

    async def _start_server(self) -> None:
        server = ServerProcess(self._data_dir / "server", "--workers", str(self._workers), database_url=self._url)
        with suppress(StartupError):
            await asyncio.to_thread(server.start)
            server.stop()
        self.record.servers.append(server.log.read_text())


FAULTS: dict[str, Callable[[_Copy], Awaitable[None]]] = {
    "migration: kill -9 of the command": _Copy._kill_command,
    "migration: kill -9 of the database": _Copy.kill_engine,
    "migration: a second one at once": _Copy._start_second_command,
    "migration: workers start at once": _Copy._start_server,
}
_KILLS = [fault for fault in FAULTS if "kill" in fault]


async def migrate_through(
    faults: Sequence[str], release: Path, data_dir: Path, workers: int, random: Random, advance: Callable[[], None]
) -> list[Migration]:
    """Migrate as many copies as it takes for every fault to strike. The last one is left in `data_dir`."""
    async with _copy(release, data_dir, workers, random) as copy:
        original = await contents.read(copy.socket)
        await copy.migrate()
        expected, writes = contents.without_new_values(await contents.read(copy.socket), original), copy.writes
        if copy.record.errors:
            raise StartupError(f"The data in {release} cannot be migrated: {copy.record.errors[0]}")
    old_format, left, records = contents.format_of(original), deque(faults), []
    while left:
        async with _copy(release, data_dir, workers, random) as copy:
            record, is_finished = copy.record, False
            while not is_finished:
                struck = len(record.faults)
                is_finished = await (copy.migrate(left[0], random.randint(1, writes)) if left else copy.migrate())
                if len(record.faults) > struck:
                    left.popleft()
                    advance()
            await copy.kill_engine()  # So that what is compared comes from the disk.
            record.expected = expected
            record.found = contents.without_new_values(await contents.read(copy.socket), original)
        record.backups = [format == old_format for format in _formats_of_backups(data_dir)]
        records.append(record)
    return records


def _formats_of_backups(data_dir: Path) -> list[int]:
    return [json.loads(file.read_text())["format"] for file in data_dir.glob("backups/format-*/backup.json")]


@asynccontextmanager
async def _copy(release: Path, data_dir: Path, workers: int, random: Random) -> AsyncIterator[_Copy]:
    shutil.rmtree(data_dir, ignore_errors=True)
    with tarfile.open(release / "data.tar.gz") as archive:
        archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python before 3.11.4 has none.
        archive.extractall(data_dir)
    with _restarts_unlogged(), embedded.embedded_database(data_dir) as url:
        copy = _Copy(data_dir, url, workers, random)
        async with copy.proxy:
            yield copy


@contextmanager
def _restarts_unlogged() -> Iterator[None]:
    embedded.log.addHandler(handler := logging.NullHandler())
    try:
        yield
    finally:
        embedded.log.removeHandler(handler)
