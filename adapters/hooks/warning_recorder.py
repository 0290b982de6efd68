"""Tells the server which warnings a hook has shown. It is a process of its own, so that the hook never waits for it."""

import json
import sys
from collections.abc import Mapping
from contextlib import suppress
from tempfile import TemporaryFile

from mycelium.adapters.hooks import background
from mycelium.adapters.hooks.api import Api
from mycelium.adapters.hooks.watchdog import Watchdog
from mycelium.adapters.local import folders, login

_SECONDS = 60


def start(shown: Mapping[str, object]) -> None:
    """`shown` is the input of `recordWarnings`. It goes in a file with no name, as a pipe could fill up and block."""
    with suppress(OSError), TemporaryFile(dir=folders.runs_dir()) as file:
        file.write(json.dumps(shown).encode())
        file.seek(0)
        background.start(__name__, stdin=file.fileno())


def main() -> None:
    watchdog = Watchdog()
    watchdog.set_timeout(_SECONDS)
    if account := login.load():
        Api(account, watchdog).mutate("recordWarnings", **json.load(sys.stdin))


if __name__ == "__main__":
    main()
