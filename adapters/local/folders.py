"""The user's folders: the same as platformdirs gives, without the cost of importing it."""

import os
import sys
from pathlib import Path


def config_dir() -> Path:
    return _folder("XDG_CONFIG_HOME", ".config")


def state_dir() -> Path:
    return _folder("XDG_STATE_HOME", ".local/state")


def write_private(path: Path, text: str) -> None:
    """Replace a file in one step, with one that only its owner can read."""
    path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    draft = path.with_name(f".{path.name}.{os.urandom(6).hex()}")
    try:
        with os.fdopen(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, 0o600), "w", encoding="utf-8") as file:
            file.write(text)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def _folder(variable: str, default: str) -> Path:
    chosen = Path(os.environ.get(variable, "").strip())
    if chosen.is_absolute():
        return chosen / "mycelium"
    return Path.home() / ("Library/Application Support" if sys.platform == "darwin" else default) / "mycelium"
