"""Running tasks together, and stopping them."""

import asyncio
from collections.abc import Awaitable, Iterable
from typing import TypeVar

T = TypeVar("T")


async def together(reads: Iterable[Awaitable[T]]) -> list[T]:
    """Run independent reads at once, so that they take one round trip. A single one costs no task."""
    waiting = list(reads)
    return await asyncio.gather(*waiting) if len(waiting) > 1 else [await each for each in waiting]


async def stop(task: asyncio.Task[object]) -> None:
    """Cancel `task` repeatedly until it ends.

    Once is not enough: on Python 3.11 the Redis driver swallows a cancellation that arrives together with a reply.
    """
    while not task.done():
        task.cancel()
        await asyncio.wait([task], timeout=0.1)
