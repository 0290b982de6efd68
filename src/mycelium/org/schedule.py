"""Which orgs the janitor visits. The registry holds this, so that one query finds them and an idle org costs nothing.

An org is due in every round while it is being written to. After that it rests until its next deadline.
"""

import asyncio
import contextvars
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime, timedelta

from mycelium.common.errors import Unavailable
from mycelium.core.caller import Services
from mycelium.graph import Graph, Step, Transaction, Unscoped
from mycelium.graph.records import EPOCH, from_ticks
from mycelium.org.drafts import registry_graph

NEVER = EPOCH.replace(year=2200)

_ACTIVE_ROUNDS = 6
"""For how many of the janitor's rounds one announcement keeps an org due."""
_MARGIN_ROUNDS = 2
"""An announcement covers only writes that start this long before it lapses, to allow for slow writes and clocks."""
_PATIENCE_SECONDS = 1

_DUE = Unscoped(
    "registry.due",
    """
    MATCH (e:Entry) WHERE e.ready AND coalesce(e.due_at, 0) <= $now
    RETURN e.slug AS slug, e.graph AS graph, coalesce(e.active_until, 0) AS active_until
    ORDER BY active_until DESC
    """,
)
_RESTING_SINCE = Unscoped(
    "registry.resting_since",
    """
    MATCH (e:Entry) WHERE e.ready AND e.due_at > $now AND e.swept_at < $since
    RETURN e.graph AS graph ORDER BY e.due_at, e.swept_at LIMIT $limit
    """,
)
# `active_until` always rises, so that a sweep that began before this write cannot put the org to rest.
_MAKE_DUE = Step(
    "registry.make_due",
    """
    MATCH (e:Entry) WHERE e.graph IN $graphs
    WITH e, coalesce(e.active_until, 0) + 1 AS least
    SET e.due_at = 0, e.active_until = CASE WHEN least > $until THEN least ELSE $until END
    """,
)
_REST = Step(
    "registry.rest",
    """
    MATCH (e:Entry {graph: $graph}) WHERE coalesce(e.active_until, 0) = $active_until
    SET e.due_at = $until, e.swept_at = $swept_at
    """,
)


@dataclass(frozen=True)
class DueOrg:
    slug: str
    graph: str
    active_until: datetime


async def due(services: Services) -> list[DueOrg]:
    rows = await registry_graph(services).read(_DUE, now=services.clock.now())
    return [DueOrg(row["slug"], row["graph"], from_ticks(row["active_until"])) for row in rows]


async def rest(services: Services, org: DueOrg, swept_at: datetime, until: datetime) -> None:
    """Leave the org alone until `until`, unless a write has been announced since `org` was read."""
    times = {"active_until": org.active_until, "swept_at": swept_at, "until": until}
    await registry_graph(services).do(_REST, graph=org.graph, **times)


async def end_rests(services: Services, begun_before: datetime, limit: int) -> None:
    """Make some of the orgs due that were last swept before this time. Those with the nearest deadlines go first."""
    rows = await registry_graph(services).read(
        _RESTING_SINCE, now=services.clock.now(), since=begun_before, limit=limit
    )
    if rows:
        await _make_due(services, [row["graph"] for row in rows], EPOCH)


async def _make_due(services: Services, graphs: Sequence[str], until: datetime) -> None:
    await registry_graph(services).do(_MAKE_DUE, graphs=graphs, until=until)


def unannounced(graph: Graph) -> Graph:
    """The same graph, for a routine write that gives the janitor nothing new to do and should not end a rest."""
    return graph.database.graph(graph.name)


class AnnouncingGraph(Graph):
    """An org's graph that makes the org due before it is written to, since any write may set a deadline.

    The announcement comes first so that the other workers keep the deadline if this one dies. One announcement covers
    the writes of several rounds.
    """

    def __init__(self, services: Services, name: str) -> None:
        super().__init__(services.database, name)
        self._services = services
        self._round = timedelta(seconds=services.settings.janitor_interval)
        self._covered_until = EPOCH
        self._announcing: asyncio.Task[None] | None = None
        self._patient_until = 0.0
        self._unconfirmed = False

    async def commit(self, transaction: Transaction) -> bool:
        if not self._is_covered():
            await self._wait_for_announcement()
        try:
            return await super().commit(transaction)
        finally:
            self._unconfirmed = True

    @property
    def needs_confirmation(self) -> bool:
        return self._unconfirmed and not self._is_covered()

    async def confirm_writes(self) -> None:
        """Ask for one more sweep once the announcement no longer covers writes, in case it failed or one was late."""
        if self.needs_confirmation:
            self._unconfirmed = False
            try:
                await _make_due(self._services, [self.name], EPOCH)
            except Unavailable:
                self._unconfirmed = True
                raise

    def _is_covered(self) -> bool:
        return self._services.clock.now() < self._covered_until

    async def _wait_for_announcement(self) -> None:
        """Wait only briefly: the registry may be on a shard that is down, and the org's writes must go on."""
        if not self._announcing or self._announcing.done():
            # Concurrent writes share the task, so it belongs to no request's trace.
            self._announcing = asyncio.create_task(self._announce(), context=contextvars.Context())
            self._patient_until = time.monotonic() + _PATIENCE_SECONDS
        await asyncio.wait([self._announcing], timeout=self._patient_until - time.monotonic())

    async def _announce(self) -> None:
        until = self._services.clock.now() + _ACTIVE_ROUNDS * self._round
        with suppress(Unavailable):  # `confirm_writes` makes up for it.
            await _make_due(self._services, [self.name], until)
            self._covered_until = until - _MARGIN_ROUNDS * self._round
