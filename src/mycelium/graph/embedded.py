"""The embedded FalkorDB: a supervised child process on a private unix socket."""

import fcntl
import logging
import os
import platform
import signal
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import IO
from urllib.parse import quote

import falkordb_bin
import psutil
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

from mycelium.common.errors import StartupError
from mycelium.graph.engine import ENGINE_SETTINGS

log = logging.getLogger(__name__)

_LONGEST_SOCKET_PATH = 100
_OLDEST_GLIBC = (2, 35)  # What falkordb.so needs. Its wheel claims 2.17, and so installs where it cannot load.
_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.1, 5.0
DEADLOCK_SECONDS = 20.0
"""An engine that neither answers nor computes for this long is deadlocked. One that loads or indexes is only busy."""


@contextmanager
def embedded_database(data_dir: Path) -> Iterator[str]:
    """Lock `data_dir` against other servers, run FalkorDB on it, and yield the database's URL."""
    _require_glibc()
    folder = data_dir.resolve() / "database"
    with ExitStack() as stack:
        try:
            data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
            folder.mkdir(mode=0o700, exist_ok=True)
            server_lock = stack.enter_context((data_dir / "server.lock").open("a+"))
            engine_lock = stack.enter_context((folder / "engine.lock").open("a+"))
        except OSError as error:
            raise StartupError(f"Cannot use {data_dir} ({error.strerror}). Choose another --data-dir.") from error
        if not _try_lock(server_lock):
            raise StartupError(
                f"The data folder {data_dir} is in use by another Mycelium server "
                f"(process {_read_pid(server_lock)}). Stop it, or choose another --data-dir."
            )
        _write_pid(server_lock, os.getpid())
        _stop_orphaned_engine(engine_lock)

        socket = folder / "engine.sock"
        if len(bytes(socket)) > _LONGEST_SOCKET_PATH:
            socket = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mycelium-"))) / socket.name
            link = folder / socket.name  # `running_database` looks for the socket here.
            with suppress(OSError):
                link.unlink(missing_ok=True)
                link.symlink_to(socket)
                stack.callback(link.unlink, missing_ok=True)
        supervisor = _Supervisor(folder, socket, engine_lock)
        supervisor.start()
        stack.callback(supervisor.stop)
        supervisor.wait_until_ready()
        yield f"unix://{quote(str(socket))}"


def running_database(data_dir: Path) -> str | None:
    """Return the URL of the FalkorDB that a running server has started on `data_dir`, or None if none responds."""
    socket = str((data_dir / "database/engine.sock").resolve())
    with suppress(redis.ConnectionError), redis.Redis(unix_socket_path=socket, retry=Retry(NoBackoff(), 0)) as client:
        client.ping()
        return f"unix://{quote(socket)}"
    return None


def _require_glibc() -> None:
    library, version = platform.libc_ver()
    if library == "glibc" and tuple(map(int, version.split(".")[:2])) < _OLDEST_GLIBC:
        raise StartupError(
            f"The embedded FalkorDB needs glibc {'.'.join(map(str, _OLDEST_GLIBC))} or later, as in Debian 12 or "
            f"Ubuntu 22.04, and this system has {version}. To use an outside FalkorDB, set MYCELIUM_DATABASE_URL."
        )


def _try_lock(lock: IO[str]) -> bool:
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except BlockingIOError:
        return False
    return True


def _write_pid(lock: IO[str], process_id: int) -> None:
    with suppress(OSError):  # On a full disk the pid cannot be written, but the lock still works.
        os.ftruncate(lock.fileno(), 0)
        os.write(lock.fileno(), str(process_id).encode())


def _read_pid(lock: IO[str]) -> str:
    return os.pread(lock.fileno(), 32, 0).decode()


def _stop_orphaned_engine(engine_lock: IO[str]) -> None:
    """Stop the FalkorDB that a killed server left running. It inherited `engine_lock`, so a held lock reveals it."""
    if _try_lock(engine_lock):
        return
    with suppress(ProcessLookupError, ValueError):
        os.kill(int(_read_pid(engine_lock)), signal.SIGTERM)
    for _ in range(600):
        if _try_lock(engine_lock):
            return
        time.sleep(0.1)
    raise StartupError(f"An earlier database engine (process {_read_pid(engine_lock)}) will not stop. Kill it.")


class _Watchdog:
    def __init__(self, process_id: int, responds: Callable[[], bool]) -> None:
        self._process, self._responds = psutil.Process(process_id), responds
        self._checked_at = time.monotonic()
        self._cpu_when_silent: float | None = None

    def finds_deadlock(self) -> bool:
        """Whether the engine was silent at two checks in a row, and did no work in between."""
        if time.monotonic() < self._checked_at + DEADLOCK_SECONDS:
            return False
        before, now = self._cpu_when_silent, None
        with suppress(psutil.Error):  # It has just died.
            now = None if self._responds() else sum(self._process.cpu_times()[:2])
        self._checked_at, self._cpu_when_silent = time.monotonic(), now
        return before is not None and now is not None and now - before < 0.1


class _Supervisor(threading.Thread):
    """Runs FalkorDB and restarts it whenever it dies or hangs. A failure of the very first start is not retried."""

    def __init__(self, folder: Path, socket: Path, lock: IO[str]) -> None:
        super().__init__(name="database-supervisor", daemon=True)
        self._folder, self._socket, self._lock = folder, socket, lock
        self._log_file = folder / "engine.log"
        self._served = self._loaded = False
        self._stopping = threading.Event()

    def run(self) -> None:
        pause = _SHORTEST_PAUSE
        while not self._stopping.is_set():
            self._loaded = False
            try:
                ending = f"ended (status {self._run_engine()})"
            except OSError as error:
                log.error("Could not start the database engine: %s", error)
                ending = "did not start"
            if not self._served or self._stopping.is_set():
                return
            # Back off only if FalkorDB failed to load. If a full disk killed it, it can serve reads between restarts.
            pause = _SHORTEST_PAUSE if self._loaded else min(pause * 2, _LONGEST_PAUSE)
            log.error("The database engine %s. Starting another in %g s; see %s.", ending, pause, self._log_file)
            self._stopping.wait(pause)

    def _run_engine(self) -> int:
        # An interrupted AOF rewrite or graph copy leaves temporary files, which may contain forgotten memories.
        for draft in (*self._folder.glob("temp-*"), *self._folder.glob("*.dump")):
            draft.unlink(missing_ok=True)
        with self._log_file.open("ab") as output:
            engine = subprocess.Popen(
                self._command(),
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                env={**os.environ, "LC_ALL": "C"},  # Redis refuses to start in a locale that is not installed.
                pass_fds=[self._lock.fileno()],
                start_new_session=True,  # Keeps Ctrl-C from reaching it, so the API can shut down first.
            )
        _write_pid(self._lock, engine.pid)
        watchdog = _Watchdog(engine.pid, self._responds)
        while engine.poll() is None:
            self._loaded = self._loaded or self._responds()
            if self._loaded and watchdog.finds_deadlock():
                log.error("The database engine has deadlocked, and is being killed.")
                engine.kill()
            if self._stopping.wait(0.1):
                engine.terminate()
                try:
                    engine.wait(20)
                except subprocess.TimeoutExpired:
                    engine.kill()  # Safe, as every acknowledged write is on disk already.
                break
        status = engine.wait()
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(engine.pid, signal.SIGKILL)  # Its forked children would keep writing and keep the lock.
        return status

    def _responds(self) -> bool:
        once = Retry(NoBackoff(), 0)
        with (
            suppress(redis.RedisError),
            redis.Redis(unix_socket_path=str(self._socket), socket_timeout=1, retry=once) as client,
        ):
            return bool(client.ping())
        return False

    def _command(self) -> list[str]:
        options = {
            "port": "0",
            "unixsocket": str(self._socket),
            "unixsocketperm": "700",
            "dir": str(self._folder),
            "save": "",
            "appendonly": "yes",
            "appendfsync": "always",
            "auto-aof-rewrite-percentage": "10",  # A start replays the log, far more slowly than it loads a snapshot.
            "auto-aof-rewrite-min-size": "32mb",
            "rdbcompression": "no",  # Lets an operator check with grep that forgotten text is gone.
            "repl-diskless-sync-delay": "0",  # Start a backup's SYNC at once, without waiting for other replicas.
            "hz": "50",  # Makes Redis notice a finished AOF rewrite sooner.
            "crash-log-enabled": "no",  # A crash report quotes running queries, with users' text.
        }
        module = {
            **ENGINE_SETTINGS,
            "CACHE_SIZE": 256,
            "MAX_QUEUED_QUERIES": 1000,
            "NODE_CREATION_BUFFER": 1024,
            "TEMP_FOLDER": self._folder,  # GRAPH.COPY writes user data to a file here. The default is /tmp.
        }
        return [
            *(sys.executable, "-I", "-S", str(Path(__file__).with_name("launch.py")), str(os.getpid())),
            falkordb_bin.get_redis_server(),
            *(word for name, value in options.items() for word in (f"--{name}", value)),
            *("--loadmodule", falkordb_bin.get_falkordb_module()),
            *(word for name, value in module.items() for word in (name, str(value))),
        ]

    def wait_until_ready(self) -> None:
        """Block until FalkorDB responds or has exited. There is no timeout, as a large graph takes minutes to load."""
        while self.is_alive():
            if self._responds():
                self._served = self._loaded = True
                return
            time.sleep(0.03)
        log_tail = self._log_file.read_text(errors="replace").splitlines()[-6:]
        raise StartupError(
            f"The embedded FalkorDB could not start. The end of {self._log_file}:\n  "
            + "\n  ".join(log_tail)
            + "\nIt needs the system libraries libgomp, libssl 3 and libstdc++ (Debian and Ubuntu: "
            "apt-get install libgomp1 libssl3 libstdc++6), free disk space and an undamaged data folder. "
            "To use an outside FalkorDB instead, set MYCELIUM_DATABASE_URL."
        )

    def stop(self) -> None:
        self._stopping.set()
        self.join()
