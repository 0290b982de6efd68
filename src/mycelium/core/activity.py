"""The org's activity feed: one `Activity` node for each thing that happens, numbered in commit order."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from pydantic import Field

from mycelium.common.errors import CursorExpired
from mycelium.core import filters, paging
from mycelium.core.caller import Caller
from mycelium.core.paging import IndexedListing, Order, Page, Period
from mycelium.core.spans import Place
from mycelium.graph import Read, Record, Step

# The feed is listed by `position`: an item's time, put off where needed to follow all that was committed before it.
# By time alone, a slow write would appear behind the cursor of someone who polls, and they would never see it.
APPEND = Step(
    "activity.append",
    """
    MATCH (o:Org) WITH o, coalesce(o.last_activity_position, 0) + 1 - $rows[0].created_at AS behind
    WITH o, CASE WHEN behind > 0 THEN behind ELSE 0 END AS delay
    SET o.last_activity = o.last_activity + size($rows), o.last_activity_position = $rows[-1].created_at + delay
    WITH o, delay UNWIND range(0, size($rows) - 1) AS i
    CREATE (a:Activity)
    SET a = $rows[i], a.number = o.last_activity - size($rows) + i + 1, a.position = $rows[i].created_at + delay
    """,
)
_LIST = IndexedListing(
    "activity.list",
    "Activity",
    {
        "kinds": "n.kind IN $kinds",
        "person": "n.person_id = $person",
        "room": "n.room_id = $room",
        "subject": "n.subject_id = $subject",
        "since": "n.created_at >= $since",
        "until": "n.created_at < $until",
    },
    position="position",
)
_BY_ID = Read("activity.by_id", "MATCH (a:Activity) WHERE a.id IN $ids RETURN properties(a) AS node")
_NUMBER = Read("activity.number", "MATCH (a:Activity {id: $id}) RETURN a.number AS number")
_AFTER = Read(
    "activity.after",
    """
    MATCH (a:Activity) WHERE a.number > $after AND a.number <= $until
      AND ($room IS NULL OR a.room_id = $room)
    RETURN properties(a) AS node ORDER BY a.number
    """,
)


class ActivityKind(StrEnum):
    SESSION_STARTED = "SESSION_STARTED"
    SESSION_MOVED = "SESSION_MOVED"
    SESSION_ENDED = "SESSION_ENDED"
    OVERLAP_FOUND = "OVERLAP_FOUND"
    COLLISION_FOUND = "COLLISION_FOUND"
    COLLISION_ENDED = "COLLISION_ENDED"
    MEMORY_SAVED = "MEMORY_SAVED"
    OUTCOME_REPORTED = "OUTCOME_REPORTED"
    MEMORY_CHANGED = "MEMORY_CHANGED"
    QUESTION_ASKED = "QUESTION_ASKED"
    QUESTION_ANSWERED = "QUESTION_ANSWERED"
    QUESTION_DECLINED = "QUESTION_DECLINED"
    QUESTION_UNANSWERED = "QUESTION_UNANSWERED"
    CHANGE_ANNOUNCED = "CHANGE_ANNOUNCED"
    NOTICE_ENDED = "NOTICE_ENDED"
    HANDOFF_OFFERED = "HANDOFF_OFFERED"
    HANDOFF_ACCEPTED = "HANDOFF_ACCEPTED"
    HANDOFF_CANCELLED = "HANDOFF_CANCELLED"
    NEGOTIATION_OPENED = "NEGOTIATION_OPENED"
    NEGOTIATION_MOVED = "NEGOTIATION_MOVED"
    MEMBER_JOINED = "MEMBER_JOINED"
    MEMBER_LEFT = "MEMBER_LEFT"
    MESSAGE_POSTED = "MESSAGE_POSTED"
    NOTE_WRITTEN = "NOTE_WRITTEN"
    TASK_CHANGED = "TASK_CHANGED"
    NEGOTIATION_ENDED = "NEGOTIATION_ENDED"


class Activity(Record):
    kind: ActivityKind
    subject_id: str
    person_id: str
    scope: str
    room_id: str | None = None
    position: int = Field(0, exclude=True)

    @property
    def cursor(self) -> str:
        """Built from position and id. Gaps in `number` would reveal how many items are hidden from the viewer."""
        return paging.cursor(self.position, self.id, _LIST.name)

    def subject(self, kind: str) -> str | None:
        return self.subject_id if self.subject_id.startswith(f"{kind}_") else None


@dataclass(frozen=True)
class Filter:
    kinds: Sequence[ActivityKind] | None = None
    person_id: str | None = None
    room_id: str | None = None
    subject_id: str | None = None


async def recent(
    caller: Caller, wanted: Filter, period: Period, order: Order, first: int, after: str | None
) -> Page[Activity]:
    async def load(places: Sequence[Place]) -> dict[str, Activity]:
        return await by_id(caller, [place.id for place in places])

    given = {
        "kinds": filters.any_of("kinds", wanted.kinds),
        "person": wanted.person_id,
        "room": wanted.room_id,
        "subject": filters.an_id("subjectId", wanted.subject_id),
        "since": period.since and period.span.start,
        "until": period.until and period.span.stop,
    }
    return await _LIST.page(caller, load, first, after, given, order=order)


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Activity]:
    return await caller.by_id(Activity, _BY_ID, ids)


async def position(caller: Caller, cursor: str | None) -> int:
    """The number of the activity at `cursor`, or of the latest one if there is no cursor."""
    if cursor is None:
        return caller.org.last_activity
    for row in await caller.read(_NUMBER, id=paging.read_cursor(cursor, _LIST.name)[1]):
        return int(row["number"])
    raise CursorExpired(caller.services.settings.retention_days)


async def between(caller: Caller, after: int, until: int, room_id: str | None) -> list[Activity]:
    return await caller.records(Activity, _AFTER, after=after, until=until, room=room_id)
