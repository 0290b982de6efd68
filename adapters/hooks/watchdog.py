"""Ends the process on time. Timeouts on sockets cannot: they miss name lookups, dripping replies, locks and stdin."""

import _thread
import os
import signal
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

SECONDS = 1.2
"""What is left of 1.5 s after Python's start and the last words. MYCELIUM_HOOK_SECONDS replaces it."""

_GRACE = 0.05
_TIME_TO_PRINT = 0.08


class OutOfTime(Exception):
    """Not an OSError, which the socket library would take as a reason to try the next address."""

    def __init__(self) -> None:
        super().__init__("It ran out of time.")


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

    @contextmanager
    def waiting(self) -> Iterator[None]:
        """Breaks off a wait just before the deadline, so that what is in hand can still be printed."""
        if (left := self._deadline - _TIME_TO_PRINT - time.monotonic()) <= 0:
            raise OutOfTime
        signal.signal(signal.SIGALRM, _break_off)
        signal.setitimer(signal.ITIMER_REAL, left)
        try:
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)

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


def _break_off(*_: object) -> None:
    raise OutOfTime


def _seconds() -> float:
    try:
        seconds = float(os.environ.get("MYCELIUM_HOOK_SECONDS", SECONDS))
    except ValueError:
        return SECONDS
    return seconds if 0 < seconds <= 600 else SECONDS
