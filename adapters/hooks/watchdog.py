"""Ends the process on time. Timeouts on sockets cannot: they miss name lookups, dripping replies, locks and stdin."""

import _thread
import os
import time
from collections.abc import Callable

SECONDS = 1.2
"""What is left of 1.5 s after Python's start and the last words. MYCELIUM_HOOK_SECONDS replaces it."""

_GRACE = 0.05


class Watchdog:
    def __init__(self) -> None:
        self.exit_code = 0
        self.last_words: Callable[[], None] | None = None
        self.shield = _thread.allocate_lock()
        """Held over a short step that should not be cut in two."""
        self.allow(_seconds())
        _thread.start_new_thread(self._watch, ())

    def allow(self, seconds: float) -> None:
        self._deadline = time.monotonic() + seconds

    def exit(self) -> None:
        os._exit(self.exit_code)

    def _watch(self) -> None:
        while (left := self._deadline - time.monotonic()) > 0:
            time.sleep(min(left, 1))
        try:
            self.shield.acquire(timeout=_GRACE)
            if self.last_words:  # In a thread of their own, since a disk can stall too.
                _thread.start_new_thread(self.last_words, ())
                time.sleep(_GRACE)
        finally:
            self.exit()


def _seconds() -> float:
    try:
        seconds = float(os.environ.get("MYCELIUM_HOOK_SECONDS", SECONDS))
    except ValueError:
        return SECONDS
    return seconds if 0 < seconds <= 600 else SECONDS
