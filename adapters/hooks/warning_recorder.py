"""Tells the server which warnings a hook has shown. It is a process of its own, so that the hook never waits for it."""

import json
import os
import sys
from collections.abc import Mapping
from contextlib import suppress
from tempfile import TemporaryFile

from mycelium.adapters.hooks import run_state
from mycelium.adapters.hooks.api import Api
from mycelium.adapters.hooks.watchdog import Watchdog
from mycelium.adapters.local import login

_SECONDS = 60


def start(shown: Mapping[str, object]) -> None:
    """`shown` is the input of `recordWarnings`. It goes in a file with no name, as a pipe could fill up and block."""
    with suppress(OSError), TemporaryFile(dir=run_state.folder()) as file:
        file.write(json.dumps(shown).encode())
        file.seek(0)
        # It must not inherit the hook's output: the coding client waits until that is closed.
        silence = [(os.POSIX_SPAWN_OPEN, descriptor, os.devnull, os.O_WRONLY, 0) for descriptor in (1, 2)]
        actions = [(os.POSIX_SPAWN_DUP2, file.fileno(), 0), *silence]
        command = [sys.executable, "-P", "-m", __name__]
        os.posix_spawn(sys.executable, command, os.environ, file_actions=actions, setsid=True)


def main() -> None:
    watchdog = Watchdog()
    watchdog.set_timeout(_SECONDS)
    if account := login.load():
        Api(account, watchdog).mutate("recordWarnings", **json.load(sys.stdin))


if __name__ == "__main__":
    main()
