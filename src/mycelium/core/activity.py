"""The org's activity feed: one `Activity` node for each thing that happens, numbered in commit order."""

from collections.abc import Sequence
from enum import StrEnum

from mycelium.common.errors import CursorExpired
from mycelium.core import paging
from mycelium.core.caller import Caller
from mycelium.core.paging import Listing, Page
from mycelium.graph import Read, Record, Step

APPEND = Step(
    "activity.append",
    """
    MATCH (o:Org) SET o.last_activity = o.last_activity + size($rows)
    WITH o UNWIND range(0, size($rows) - 1) AS i
    CREATE (a:Activity)
    SET a = $rows[i], a.number = o.last_activity - size($rows) + i + 1
    """,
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

    @property
    def cursor(self) -> str:
        """Built from time and id. Gaps in `number` would reveal how many items are hidden from the viewer."""
        return _LIST.cursor_at(self)

    def subject(self, kind: str) -> str | None:
        return self.subject_id if self.subject_id.startswith(f"{kind}_") else None


_LIST = Listing(Activity, "activity.list", "MATCH (n:Activity)")


async def recent(caller: Caller, first: int, after: str | None) -> Page[Activity]:
    return await _LIST.page(caller, first, after)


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
