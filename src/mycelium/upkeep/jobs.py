"""The janitor's background tasks. Each org has its own, so that one that is slow or failing delays no other."""

import asyncio
import logging
from collections.abc import Awaitable, Callable

from mycelium.common import tasks
from mycelium.common.errors import Unavailable

log = logging.getLogger(__name__)


async def attempt(doing: str, work: Callable[[], Awaitable[object]]) -> bool:
    """Run `work`, and log a failure instead of raising it. Returns whether it succeeded."""
    try:
        await work()
    except Unavailable:
        log.debug("The janitor will try %s again.", doing)
    except Exception:
        log.exception("The janitor failed at %s.", doing)
    else:
        return True
    return False


class Jobs:
    """Tasks of one kind, at most one for each org."""

    def __init__(self, doing: str) -> None:
        self._doing = doing
        self._running: dict[str, asyncio.Task[bool]] = {}

    def start(self, slug: str, work: Callable[[], Awaitable[object]]) -> asyncio.Task[bool] | None:
        """Start an `attempt` at `work`. Returns None, and does nothing, if the org's last job is still going."""
        if slug in self._running:
            return None
        task = self._running[slug] = asyncio.create_task(attempt(f"{self._doing} in {slug}", work))
        task.add_done_callback(lambda _: self._running.pop(slug))
        return task

    async def stop(self, grace_seconds: float = 0) -> None:
        if self._running:
            await asyncio.wait(self._running.values(), timeout=grace_seconds)
        for task in list(self._running.values()):
            await tasks.stop(task)
