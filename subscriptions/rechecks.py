"""Finds the waiting subscribers whose wake-up was lost or whose key has lapsed, with a few queries for a whole org.

It only wakes them. Each then checks its own key and reads its own data, as after any wake-up.
"""

import asyncio
import contextvars
import logging
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass

from mycelium.common.errors import Unavailable
from mycelium.core.caller import Caller
from mycelium.graph import Graph, Unscoped
from mycelium.org.registry import Registry

log = logging.getLogger(__name__)

_BATCH = 500

_OPEN_INBOXES = Unscoped(
    "recheck.inboxes",
    """
    UNWIND $ids AS id MATCH (s:Session {id: id}) WHERE s.state <> 'ENDED'
    RETURN s.id AS id, s.last_event AS last
    """,
)
_ROOMS = Unscoped(
    "recheck.rooms",
    """
    MATCH (a:Activity) WHERE a.number > $after AND a.number <= $until AND a.room_id IS NOT NULL
    RETURN a.room_id AS id, max(a.number) AS last
    """,
)


@dataclass
class Feed:
    """What a subscriber follows, and how far it has read."""

    id: str
    """The id of a session, a room or the org."""
    position: int = 0
    """The number of the last event or activity that it needs no more."""


@dataclass(frozen=True, eq=False)
class Waiter:
    caller: Caller
    feed: Feed
    woken: asyncio.Event


@dataclass
class _Group:
    """One worker's subscribers in one org."""

    rechecking: asyncio.Task[None]
    waiters: set[Waiter]
    subscribers: int = 0


_groups: dict[Graph, _Group] = {}


@contextmanager
def rechecked(registry: Registry, caller: Caller) -> Iterator[set[Waiter]]:
    """Keep the rechecks of the caller's org going. Yields the set that a subscriber is in while it waits."""
    graph = caller.graph
    if graph not in _groups:
        waiters: set[Waiter] = set()
        # The task outlives the request that starts it, so it must not add to that request's trace.
        task = asyncio.create_task(_recheck_for_ever(registry, graph, waiters), context=contextvars.Context())
        _groups[graph] = _Group(task, waiters)
    group = _groups[graph]
    group.subscribers += 1
    try:
        yield group.waiters
    finally:
        group.subscribers -= 1
        if not group.subscribers:
            _groups.pop(graph).rechecking.cancel()


async def _recheck_for_ever(registry: Registry, graph: Graph, waiters: set[Waiter]) -> None:
    while graph in _groups and _groups[graph].waiters is waiters:  # The driver can swallow a cancellation.
        await asyncio.sleep(registry.services.settings.inbox_recheck)
        waiting = list(waiters)
        for start in range(0, len(waiting), _BATCH):
            batch = waiting[start : start + _BATCH]
            try:
                behind = await _behind(registry, batch)
            except Exception as error:  # Without the shared check, each makes its own.
                behind = batch
                if not isinstance(error, Unavailable):
                    log.exception("Could not recheck subscriptions.")
            for waiter in behind:
                waiter.woken.set()


async def _behind(registry: Registry, waiters: Sequence[Waiter]) -> list[Waiter]:
    """Those whose key no longer works, whose scopes have changed, or whose feed has moved on."""
    callers = await registry.callers(waiters[0].caller.org.slug, {waiter.caller.credential for waiter in waiters})
    latest = await _latest_positions(next(iter(callers.values())), [each.feed for each in waiters]) if callers else {}

    def is_current(waiter: Waiter) -> bool:
        caller = callers.get(waiter.caller.credential)
        same_access = caller and (caller.person is waiter.caller.person or caller.scopes == waiter.caller.scopes)
        return bool(same_access) and latest.get(waiter.feed.id) == waiter.feed.position

    return [waiter for waiter in waiters if not is_current(waiter)]


async def _latest_positions(caller: Caller, feeds: Sequence[Feed]) -> dict[str, int]:
    """The position of a subscriber that has read everything, for each feed that can still grow."""
    last_activity = caller.org.last_activity
    latest = {caller.org.id: last_activity}
    if sessions := {feed.id for feed in feeds if feed.id.startswith("session_")}:
        latest |= {row["id"]: row["last"] for row in await caller.read(_OPEN_INBOXES, ids=list(sessions))}
    if rooms := [feed for feed in feeds if feed.id.startswith("room_")]:
        await _skip_activity_elsewhere(caller, rooms)
        latest |= {feed.id: last_activity for feed in rooms}
    return latest


async def _skip_activity_elsewhere(caller: Caller, rooms: Sequence[Feed]) -> None:
    """A room's position is one in the org's activity. Move it to the end if nothing since was in that room."""
    after, until = min(feed.position for feed in rooms), caller.org.last_activity
    if after < until:
        last = {row["id"]: row["last"] for row in await caller.read(_ROOMS, after=after, until=until)}
        for feed in rooms:
            if last.get(feed.id, 0) <= feed.position < until:
                feed.position = until
