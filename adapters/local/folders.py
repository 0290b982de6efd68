"""The user's config and state folders, as platformdirs defines them. Importing that would slow hooks down."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from io import BufferedWriter
from pathlib import Path


def config_dir() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config")


def state_dir() -> Path:
    return _folder("XDG_STATE_HOME", ".local/state")


def runs_dir() -> Path:
    """Holds what hooks keep between calls. Whatever lies there unused for two weeks is deleted."""
    return state_dir() / "runs"


@contextmanager
def replacing(path: Path, *, durable: bool = True) -> Iterator[BufferedWriter]:
    """Write a temporary file that only its owner can read, and rename it to `path` if the block succeeds."""
    draft = path.with_name(f".mycelium-{os.urandom(6).hex()}.part")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "wb") as file:
            yield file
            if durable:
                file.flush()
                os.fsync(file.fileno())
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_private(path: Path, text: str) -> None:
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with replacing(path, durable=False) as file:  # No fsync: it is too slow for hooks.
        file.write(text.encode())


def _folder(variable: str, default: str) -> Path:
    chosen = Path(os.environ.get(variable, "").strip())
    if chosen.is_absolute():
        return chosen / "mycelium"
    return Path.home() / ("Library/Application Support" if sys.platform == "darwin" else default) / "mycelium"
