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
from mycelium.graph import Unscoped
from mycelium.org.registry import Registry
from mycelium.schema.context import Context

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


@dataclass(eq=False)
class Subscriber:
    context: Context
    feed: Feed
    woken: asyncio.Event
    is_waiting: bool = False

    @property
    def key(self) -> str:
        return self.context.connection.key or ""


@dataclass
class _Group:
    """One worker's subscribers in one org."""

    subscribers: set[Subscriber]
    rechecking: asyncio.Task[None]


_groups: dict[tuple[Registry, str], _Group] = {}


@contextmanager
def rechecked(subscriber: Subscriber) -> Iterator[None]:
    """Include the subscriber in its org's rechecks, which go on for as long as the org has any."""
    org = subscriber.context.connection.registry, subscriber.context.caller.org.slug
    if org not in _groups:
        subscribers: set[Subscriber] = set()
        # The task outlives the request that starts it, so it must not add to that request's trace.
        task = asyncio.create_task(_keep_rechecking(*org, subscribers), context=contextvars.Context())
        _groups[org] = _Group(subscribers, task)
    _groups[org].subscribers.add(subscriber)
    try:
        yield
    finally:
        _groups[org].subscribers.remove(subscriber)
        if not _groups[org].subscribers:
            _groups.pop(org).rechecking.cancel()


async def _keep_rechecking(registry: Registry, slug: str, subscribers: set[Subscriber]) -> None:
    while subscribers:
        await asyncio.sleep(registry.services.settings.inbox_recheck)
        waiting = [each for each in subscribers if each.is_waiting]
        for start in range(0, len(waiting), _BATCH):
            await _recheck(registry, slug, waiting[start : start + _BATCH])


async def _recheck(registry: Registry, slug: str, subscribers: Sequence[Subscriber]) -> None:
    """Wake those whose key no longer works, whose scopes have changed, or whose feed has moved on."""
    try:
        callers = await registry.callers(slug, {each.key for each in subscribers})
        feeds = [each.feed for each in subscribers]
        latest = await _latest_positions(next(iter(callers.values())), feeds) if callers else {}
    except Exception as error:  # Wake them all, so that each makes its own check and reports its own error.
        callers, latest = {}, {}
        if not isinstance(error, Unavailable):
            log.exception("Could not recheck the subscriptions in %s.", slug)
    for each in subscribers:
        caller = callers.get(each.key)
        if not (caller and latest.get(each.feed.id) == each.feed.position and each.context.renew(caller)):
            each.woken.set()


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
