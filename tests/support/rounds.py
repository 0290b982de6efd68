"""Rounds of the janitor, run by hand."""

import asyncio

from mycelium.org.registry import Registry
from mycelium.upkeep.janitor import Janitor


class OtherWorker:
    """A worker that has served no request, and so knows only what is in the database."""

    def __init__(self, server):
        self.server, self.janitor = server, Janitor(Registry(server.services))

    async def __aenter__(self):
        return self

    async def __aexit__(self, *_):
        await self.server.run(self.janitor.stop())

    async def round(self, at=None, but=()):
        """Move the clock to `at`, and wait for the visits, except to the slugs in `but`. Returns the slugs visited."""
        if at:
            self.server.services.clock.advance(at - self.server.now())

        async def visit():
            visits = await self.janitor.start_round()
            await asyncio.gather(*(each for slug, each in visits.items() if slug not in but))
            return set(visits)

        return await self.server.run(visit())

    async def until_all_rest(self):
        for _ in range(20):
            if not (visited := await self.round()):
                return
        raise AssertionError(f"{visited} never rested.")
