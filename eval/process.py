"""Runs `mycelium serve` as a subprocess on loopback, for benchmarks and tests to measure, kill and restart."""

import os
import re
import secrets
import signal
import subprocess
import sys
import time
from pathlib import Path
from typing import Self

import httpx
import psutil

from mycelium.common.errors import StartupError
from mycelium.common.settings import Settings

_SERVING = re.compile(r"Serving .*?http://\S+?:(\d+)")


def environment_with(**settings: object) -> dict[str, str]:
    """This process's environment, with these settings in place of the user's."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("MYCELIUM_")}
    return inherited | {f"MYCELIUM_{name.upper()}": str(value) for name, value in settings.items()}


class ServerProcess:
    """A scratch server. It inherits only the user's embedding settings, so it never touches their database."""

    python = sys.executable
    """Set it to another installation's, before the start, to run that release."""

    def __init__(self, data_dir: Path, *flags: str, **settings: object) -> None:
        self.data_dir, self._flags = data_dir, flags
        self.log = data_dir.with_name(f"{data_dir.name}.log")
        self.port = 0
        model = Settings().model_dump(include={"model_dir", "embedding_model", "embedding_tokens"})
        self._settings = {"operator_key": secrets.token_hex(24), "rate_limit": 0} | model | settings
        self.operator_key = str(self._settings["operator_key"])
        self.more_environment: dict[str, str] = {}

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        if self.process.poll() is None:
            self.stop()

    @property
    def url(self) -> str:
        return f"http://127.0.0.1:{self.port}"

    @property
    def engine_pid(self) -> int:
        return int((self.data_dir / "database/engine.lock").read_text())

    @property
    def engine_socket(self) -> str:
        """Read from the process, because the socket is outside `data_dir` if that path is too long for a socket."""
        return next(str(each.laddr) for each in psutil.Process(self.engine_pid).net_connections("unix") if each.laddr)

    def workers_started(self) -> int:
        """The number of workers that have started serving, including those that have since died."""
        return len(_SERVING.findall(self.log.read_text()))

    def workers(self) -> list[psutil.Process]:
        """The worker processes of a server that has several."""
        return [one for one in psutil.Process(self.process.pid).children() if "spawn_main" in "".join(one.cmdline())]

    def descendants(self) -> list[psutil.Process]:
        return psutil.Process(self.process.pid).children(recursive=True)

    def start(self) -> None:
        command = [self.python, "-P", "-m", "mycelium", "serve", "--data-dir", str(self.data_dir)]
        environment = environment_with(**self._settings) | self.more_environment
        with self.log.open("w") as log:
            command += ["--port", str(self.port), *self._flags]
            self.process = subprocess.Popen(command, env=environment, stdout=log, stderr=log)
        while not (serving_at := _SERVING.search(self.log.read_text())):
            if self.process.poll() is not None:
                raise StartupError(self.log.read_text())
            time.sleep(0.05)
        self.port = int(serving_at[1])

    def wait_for_health(self, status: int = 200) -> None:
        with httpx.Client(timeout=30, trust_env=False) as http:  # Each new client would load the root certificates.
            while http.get(f"{self.url}/health").status_code != status:
                time.sleep(0.05)

    def stop(self, how: signal.Signals = signal.SIGTERM) -> int:
        self.process.send_signal(how)
        return self.process.wait(60)
