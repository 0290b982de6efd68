"""The janitor: timeouts, deadlines and clean-up. Every worker runs one, so chores must tolerate races.

Each round visits the orgs that `org/schedule.py` says are due. A chore with nothing to do must write nothing, or its
org would never rest.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from datetime import datetime, timedelta
from functools import partial

from mycelium.common import tasks
from mycelium.coordination.escalation import pass_on_overdue_questions
from mycelium.coordination.session_lifecycle import time_out_silent_sessions
from mycelium.coordination.work.reporting import delete_idle_work
from mycelium.core.caller import Caller
from mycelium.graph.records import EPOCH
from mycelium.memory.deletion import purge_if_due
from mycelium.memory.import_audiences import move_imports
from mycelium.org import drafts, schedule
from mycelium.org.archive.export import discard_outdated_snapshots
from mycelium.org.registry import Registry, unusable_reason
from mycelium.org.schedule import DueOrg
from mycelium.org.sso import renewal
from mycelium.org.sso.identities import Identity
from mycelium.org.sso.network import REQUEST_SECONDS
from mycelium.rooms.follow_up import free_tasks_of_leavers
from mycelium.rooms.moves import enforce_deadlines
from mycelium.slack.delivery import send_due
from mycelium.upkeep import outages
from mycelium.upkeep.deadlines import next_deadline
from mycelium.upkeep.erasure import continue_erasures
from mycelium.upkeep.jobs import Jobs, attempt
from mycelium.upkeep.pruning import prune, prune_receipts

LONGEST_REST = timedelta(hours=1)
_RESTS_ENDED_AT_ONCE = 20
"""After a restart every org is swept again, but only so many in each round, so that deadlines do not wait for them."""
_HEAD_START_SECONDS = 0.1
"""The next org's visit starts when the last one's ends, or after this long. All at once, they would starve requests."""
_RENEWALS_AT_ONCE = 8


@asynccontextmanager
async def running(registry: Registry) -> AsyncIterator[None]:
    janitor = Janitor(registry)
    loops = [asyncio.create_task(janitor.run()), asyncio.create_task(outages.write_heartbeats(registry.services))]
    try:
        yield
    finally:
        for loop in loops:
            await tasks.stop(loop)
        await janitor.stop()


class Janitor:
    def __init__(self, registry: Registry) -> None:
        self._registry, self._services = registry, registry.services
        self._visits, self._deferred, self._tidying = Jobs("the chores"), Jobs("deferred writes"), Jobs("tidying")
        # These two wait for other servers, so they run beside their org's chores.
        self._slack, self._renewals = Jobs("sending Slack messages"), Jobs("the renewals")
        self._failovers, self._failed_over_at = self._services.database.topology.failovers, EPOCH
        self._stopping = False

    async def run(self) -> None:
        while True:
            await asyncio.sleep(self._services.settings.janitor_interval)
            await attempt("a round", self.start_round)

    async def stop(self) -> None:
        """Renewals that have begun may finish: one that is cut short could lose its new refresh token."""
        self._stopping = True
        for jobs in (self._visits, self._deferred, self._tidying, self._slack):
            await jobs.stop()
        await self._renewals.stop(REQUEST_SECONDS)

    async def start_round(self) -> dict[str, asyncio.Task[bool]]:
        """Start a visit to each org that is due and has none under way. Returns the visits by slug."""
        self._tidying.start("the registry", self._tidy_registry)
        for slug in self._registry.slugs_with_deferred_writes():
            self._deferred.start(slug, partial(self._registry.make_deferred_writes, slug))
        await schedule.end_rests(self._services, await self._rests_valid_since(), _RESTS_ENDED_AT_ONCE)
        visits = {}
        for org in await schedule.due(self._services):
            if visit := self._visits.start(org.slug, partial(self._visit, org)):
                visits[org.slug] = visit
                await asyncio.wait([visit], timeout=_HEAD_START_SECONDS)
        return visits

    async def _tidy_registry(self) -> None:
        await drafts.discard_abandoned(self._services)
        await prune_receipts(self._services, drafts.registry_graph(self._services))

    async def _rests_valid_since(self) -> datetime:
        """An outage moves deadlines. A worker's start counts as one, and may bring new settings too."""
        now, failovers = self._services.clock.now(), self._services.database.topology.failovers
        if failovers != self._failovers:  # It may have lost announcements, or the janitor's own writes.
            self._failovers, self._failed_over_at = failovers, now
        ends = [outage.end for outage in await outages.record_uptime(self._services)]
        return max(now - LONGEST_REST, self._failed_over_at, *ends)

    async def _visit(self, org: DueOrg) -> None:
        """Sweep the org, and let it rest if it is not being written to and nothing is left to do."""
        began = self._services.clock.now()
        janitor = await self._registry.janitor(org.slug)
        if unusable_reason(janitor.org, self._services):
            return
        self._renewals.start(org.slug, partial(self._renew_due, janitor))
        swept = await sweep(janitor)
        sending = self._slack.start(org.slug, partial(send_due, janitor)) if janitor.org.uses_slack else None
        if not swept or began <= org.active_until or (janitor.org.uses_slack and not await _succeeds_soon(sending)):
            return
        if (deadline := await next_deadline(janitor, began)) > began:
            await schedule.rest(self._services, org, began, deadline)

    async def _renew_due(self, janitor: Caller) -> None:
        slots = asyncio.Semaphore(_RENEWALS_AT_ONCE)

        async def renew(identity: Identity) -> None:
            async with slots:
                if not self._stopping:
                    await attempt(f"a renewal in {janitor.org.slug}", partial(renewal.renew, janitor, identity))

        await asyncio.gather(*map(renew, await renewal.due(janitor)))


async def _succeeds_soon(job: asyncio.Task[bool] | None) -> bool:
    """Whether the job started, and ends well in the time that it takes to find nothing to do."""
    if job:
        await asyncio.wait([job], timeout=1)
    return bool(job and job.done() and job.result())


async def sweep(janitor: Caller) -> bool:
    """Do an org's chores. Returns whether they all succeeded."""
    # Read the time before postponing deadlines. If the server stalls after this, the stall cannot expire anything.
    now = janitor.services.clock.now()
    await outages.postpone_deadlines(janitor)
    chores: list[Callable[[Caller], Awaitable[None]]] = [
        partial(time_out_silent_sessions, until=now),
        partial(pass_on_overdue_questions, until=now),
        partial(enforce_deadlines, until=now),
        free_tasks_of_leavers,
        delete_idle_work,
        prune,
        discard_outdated_snapshots,
        purge_if_due,
        move_imports,
        continue_erasures,
    ]
    return all([await attempt(f"a chore in {janitor.org.slug}", partial(chore, janitor)) for chore in chores])
