"""Stopping background tasks."""

import asyncio


async def stop(task: asyncio.Task[object]) -> None:
    """Cancel `task` repeatedly until it ends.

    Once is not enough: on Python 3.11 the Redis driver swallows a cancellation that arrives together with a reply.
    """
    while not task.done():
        task.cancel()
        await asyncio.wait([task], timeout=0.1)
