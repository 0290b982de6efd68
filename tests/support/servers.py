"""Real servers on loopback: one in a thread, whose clock tests can move, and ones in processes, which they can kill."""

import asyncio
import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from concurrent.futures import Future
from contextlib import contextmanager, suppress
from datetime import UTC, datetime

import falkordb_bin
import psutil
import redis
import uvloop
from redis.backoff import NoBackoff
from redis.retry import Retry

from mycelium.app.host import open_host
from mycelium.app.worker_processes import serving
from mycelium.common.settings import Settings
from mycelium.eval import process
from mycelium.org.drafts import REGISTRY
from mycelium.upkeep import janitor
from mycelium.upkeep.jobs import attempt

OPERATOR_KEY = "operator-key-for-tests"


class ThreadedServer:
    def __init__(self, host, worker, loop):
        self.url = host.url
        self.settings = host.settings
        self.registry = worker.registry
        self.services = worker.registry.services
        self._loop = loop

    async def run(self, coroutine):
        """Await something on the server's own event loop."""
        return await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(coroutine, self._loop))

    async def later(self, by, slug):
        """Move the clock, and let the janitor do a round of one org."""
        self.services.clock.advance(by)
        await self.sweep(slug)

    async def sweep(self, slug):
        await self.run(janitor.sweep(await self.run(self.registry.janitor(slug))))
        await self.run(attempt("deferred writes", lambda: self.registry.make_deferred_writes(slug)))

    def now(self):
        return self.services.clock.now()

    def _database(self):
        return redis.Redis.from_url(self.settings.database_url.get_secret_value(), decode_responses=True)

    def keep_log(self, kept):
        """Turn the database's log file on or off. Each new org rewrites it, which is much of a short test's cost."""
        with self._database() as database:
            database.config_set("appendfsync", "no", "appendonly", "yes" if kept else "no")
            while any(map(database.info("persistence").get, ("aof_rewrite_in_progress", "aof_rewrite_scheduled"))):
                time.sleep(0.01)

    def on_disk(self, text):
        """The names of the data folder's files that hold `text`."""
        with self._database() as database:
            assert database.info("persistence")["aof_enabled"], "Nothing is written without the fixture `database_log`."
        files = [file for file in self.settings.data_dir.rglob("*") if file.is_file()]
        return [file.name for file in files if text.encode() in file.read_bytes()]

    def reset(self):
        """Remove every org, draft and receipt, and put the clock back."""
        with self._database() as database:
            database.execute_command("GRAPH.QUERY", REGISTRY, "MATCH (n) WHERE NOT n:Registry DETACH DELETE n")
            for graph in database.keys(f"*{REGISTRY}:*"):
                database.execute_command("GRAPH.DELETE", graph)
        self.services.clock.advance(-(self.now() - datetime.now(UTC)))


@contextmanager
def threaded_server(data_dir, **settings):
    """Its janitor rests unless `janitor_interval` is given."""
    defaults = {"port": 0, "operator_key": OPERATOR_KEY, "database_url": None, "janitor_interval": 3600}
    defaults["rate_limit"] = 0
    started, stop = Future(), Future()

    async def run(host):
        try:
            async with serving(host) as worker:
                started.set_result(ThreadedServer(host, worker, asyncio.get_running_loop()))
                await asyncio.wrap_future(stop)
        except Exception as error:
            started.set_exception(error)

    with open_host(Settings(data_dir=data_dir, **defaults | settings)) as host:
        thread = threading.Thread(target=uvloop.run, args=[run(host)])
        thread.start()
        try:
            yield started.result()
        finally:
            stop.set_result(None)
            thread.join()


def environment(**settings):
    """This process's, with only the given Mycelium settings."""
    plain = {name: value for name, value in os.environ.items() if not name.startswith("MYCELIUM_")}
    settings = {"operator_key": OPERATOR_KEY, "model_dir": Settings().model_dir} | settings
    return plain | {f"MYCELIUM_{name.upper()}": str(value) for name, value in settings.items()}


def mycelium(*arguments, cwd=None, **settings):
    """Run the command to its end."""
    command = [sys.executable, "-P", "-m", "mycelium", *map(str, arguments)]
    return subprocess.run(command, env=environment(**settings), cwd=cwd, capture_output=True, text=True, timeout=240)


class ServerProcess(process.ServerProcess):
    def __init__(self, data_dir, *flags, **settings):
        super().__init__(data_dir, *flags, **{"operator_key": OPERATOR_KEY} | settings)

    def workers(self):
        """The worker processes of a server that has several, including those that are still loading."""
        found = []
        for each in self.descendants():
            with suppress(psutil.NoSuchProcess):
                if "spawn_main" in " ".join(each.cmdline()):
                    found.append(each)
        return found

    async def wait_for_workers(self, count):
        """`start` returns as soon as one worker serves."""

        async def enough():
            return self.workers_started() >= count

        await eventually(enough)


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return probe.getsockname()[1]


class OutsideDatabase:
    """A durable FalkorDB on loopback, with the module's default settings, as someone else might run it."""

    def __init__(self, folder, *options, password=None, snapshot=None):
        self.folder, self.port, self._password = folder, free_port(), password
        folder.mkdir()
        if snapshot:
            shutil.copy(snapshot, folder / "appendonly.aof")
        self.url = f"redis://127.0.0.1:{self.port}"
        self.role = ["--appendonly", "yes", "--appendfsync", "always", "--hz", 50, *options]
        self.role += ["--loadmodule", falkordb_bin.get_falkordb_module()]

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.kill()

    def start(self):
        options = [*self.role, "--bind", "127.0.0.1", "--port", self.port, "--requirepass", self._password or ""]
        with (self.folder / "log").open("a") as log:
            command = [falkordb_bin.get_redis_server(), *map(str, options)]
            self.process = subprocess.Popen(command, cwd=self.folder, env=os.environ | {"LC_ALL": "C"}, stdout=log)
        while True:
            assert self.process.poll() is None, (self.folder / "log").read_text()
            with suppress(redis.ConnectionError):
                return self.command("PING")
            time.sleep(0.02)

    def kill(self):
        self.process.kill()
        self.process.wait()

    def command(self, *words):
        options = {"password": self._password, "decode_responses": True, "protocol": 2, "retry": Retry(NoBackoff(), 0)}
        with redis.Redis("127.0.0.1", self.port, **options) as database:
            return database.execute_command(*words)

    def on_disk(self, text):
        """Files come and go while a log is rewritten."""
        while True:
            with suppress(FileNotFoundError):
                return any(text.encode() in file.read_bytes() for file in self.folder.rglob("*") if file.is_file())


def survivors(processes, patience=30):
    """Those that are still running, once all have ended or patience has run out."""

    def running(each):
        with suppress(psutil.NoSuchProcess):
            return each.is_running() and each.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + patience
    while (left := list(filter(running, processes))) and time.monotonic() < deadline:
        time.sleep(0.05)
    return left


async def eventually(check):
    """Wait until an async check gives something true, and return that. It asks less often as the wait goes on."""
    pause = 0.02
    async with asyncio.timeout(60):
        while not (result := await check()):
            await asyncio.sleep(pause)
            pause = min(1.3 * pause, 0.25)
    return result
