"""Asks a checkout's scanner to report its work, and waits for it. The scanner is a process of its own (`scanner.py`).

A request is an empty file, named after the checkout and the session. The scanner holds the checkout's lock meanwhile.
"""

import fcntl
import os
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from zlib import crc32

from mycelium.adapters.hooks import background
from mycelium.adapters.local import folders

WANTED, TAKEN = "wanted", "taken"
"""The suffixes of a request before the scanner has started on it, and after."""

_POLL_SECONDS = 0.01


def can_scan(common_dir: Path) -> bool:
    return (common_dir / "objects").is_dir()


def prefix(root: str) -> str:
    return f"scan-{crc32(os.fsencode(root)):x}-{crc32(os.fsencode(root)[::-1]):x}"


def requests(root: str, *suffixes: str) -> list[Path]:
    return [path for suffix in suffixes for path in folders.runs_dir().glob(f"{prefix(root)}.*.{suffix}")]


def request(root: str, session_id: str) -> None:
    (folders.runs_dir() / f"{prefix(root)}.{session_id}.{WANTED}").touch(0o600)
    with lock(root) as is_free:
        if not is_free:
            return  # The running scanner looks for new requests before it exits.
    background.start("mycelium.adapters.hooks.scanner", root)


def has_work(root: str) -> bool:
    """Whether the last scan found work, which may be older than the run."""
    return _work_marker(root).exists()


def note_work(root: str, *, found: bool) -> None:
    if found:
        _work_marker(root).touch(0o600)
    else:
        _work_marker(root).unlink(missing_ok=True)


def _work_marker(root: str) -> Path:
    return folders.runs_dir() / f"{prefix(root)}.work"


def wait(roots: Sequence[str], seconds: float) -> bool:
    """Returns whether the scans of these checkouts finished in time."""
    deadline = time.monotonic() + seconds
    while any(requests(root, WANTED, TAKEN) for root in roots):
        if time.monotonic() > deadline:
            return False
        time.sleep(_POLL_SECONDS)
    return True


@contextmanager
def lock(root: str, *, wait: bool = False) -> Iterator[bool]:
    with (folders.runs_dir() / f"{prefix(root)}.lock").open("w") as file:
        try:
            fcntl.flock(file, fcntl.LOCK_EX | (0 if wait else fcntl.LOCK_NB))
        except BlockingIOError:
            yield False
        else:
            yield True
