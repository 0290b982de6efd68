"""Inbox events. Each session's are numbered without gaps. `outbox.py` writes them, and this module reads them."""

from collections.abc import Sequence
from datetime import datetime
from enum import StrEnum
from typing import Any

from mycelium.common import limits
from mycelium.common.errors import BadArgument, CursorExpired
from mycelium.common.ids import new_id
from mycelium.core import paging
from mycelium.core.caller import Caller
from mycelium.core.session import Session
from mycelium.core.visibility import ORG
from mycelium.graph import Packed, Read, Record, Time

_RETURN = """RETURN CASE WHEN e.scope IN $scopes THEN properties(e)
           ELSE e {.id, .created_at, .session_id, .number, kind: 'Withheld', subject_id: ''} END AS node"""
_READ = Read(
    "inbox.read",
    f"""
    MATCH (any :Session {{id: $session}})-[:RECEIVED]->(any e:Event)
    WHERE e.number > $after AND e.number <= $after + $limit
    {_RETURN}
    ORDER BY e.number
    """,
)
_BY_ID = Read(
    "inbox.by_id",
    f"""
    MATCH (any e:Event) WHERE e.id IN $ids WITH e
    MATCH (e)<-[:RECEIVED]-(s:Session) WHERE s.person_id = $viewer
    {_RETURN}
    """,
)


class Kind(StrEnum):
    """Each value is the name of the event's GraphQL type."""

    CHANGE_ANNOUNCED = "ChangeAnnounced"
    QUESTION_ROUTED = "QuestionRouted"
    QUESTION_ANSWERED = "QuestionAnswered"
    QUESTION_UNANSWERED = "QuestionUnanswered"
    OVERLAP_FOUND = "OverlapFound"
    COLLISION_FOUND = "CollisionFound"
    COLLISION_ENDED = "CollisionEnded"
    CHECKOUT_SHARED = "CheckoutShared"
    WORK_IS_HIDDEN = "WorkIsHidden"
    HANDOFF_OFFERED = "HandoffOffered"
    HANDOFF_ACCEPTED = "HandoffAccepted"
    ADDED_TO_ROOM = "AddedToRoom"
    MENTIONED = "Mentioned"
    ISSUES_REQUESTED = "IssuesRequested"
    TASK_UNBLOCKED = "TaskUnblocked"
    TASK_FREED = "TaskFreed"
    RESERVED_FILE_EDITED = "ReservedFileEdited"
    PLAN_IN_FORCE = "PlanInForce"
    TURN_REQUESTED = "TurnRequested"
    NEGOTIATION_ENDED = "NegotiationEnded"
    MEMORY_CHANGED = "MemoryChanged"
    KEY_CREATED = "KeyCreated"
    WITHHELD = "Withheld"


_NEEDS_ACTION = {Kind.HANDOFF_OFFERED, Kind.ISSUES_REQUESTED, Kind.TURN_REQUESTED}
"""Kinds of event that stay pending after they are acknowledged, until `Outbox.settle` says the action is done."""


class Event(Record):
    """An inbox event. It stores its subject's id and none of its text, so forgetting the subject leaves no copy."""

    kind: Kind
    subject_id: str
    scope: str = ORG
    detail: Packed[dict[str, Any]] = {}  # noqa: RUF012
    awaits: str | None = None
    """Set while the event is pending (see `outbox.py`): the token that `Outbox.settle` clears it by."""
    for_key_id: str | None = None  # If set, only a session started with this key may receive the event.
    for_work: str | None = None
    """If set, the session whose work it is about. It passes only to one that carries that on (see `concerns.py`)."""
    origin: str = ""  # The id of the original event, which all its copies share.
    held_by: tuple[str, ...] = ()  # The sessions whose inboxes already have a copy.
    expires_at: Time | None = None  # When the event is dropped, if it is still waiting for a session.
    session_id: str = ""
    number: int = 0

    @property
    def cursor(self) -> str:
        return paging.cursor(self.number, self.session_id or self.id)

    def awaiting(self, token: str) -> "Event":
        return self.model_copy(update={"awaits": token})

    def about_work_of(self, session_id: str | None) -> "Event":
        return self.model_copy(update={"for_work": session_id})

    def is_handled_by(self, session: Session) -> bool:
        return self.number <= session.acknowledged and self.kind not in _NEEDS_ACTION


def event(kind: Kind, subject_id: str, at: datetime, scope: str = ORG, **detail: Any) -> Event:
    id = new_id("event")
    return Event(id=id, origin=id, created_at=at, kind=kind, subject_id=subject_id, scope=scope, detail=detail)


def position(session: Session, cursor: str) -> int:
    number, owner = paging.read_cursor(cursor)
    if owner != session.id or number > session.last_event:
        raise BadArgument("This cursor is not from this session's inbox.")
    return number


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Event]:
    """Events in the inboxes of the caller's own sessions."""
    return await caller.by_id(Event, _BY_ID, ids)


async def read(caller: Caller, session: Session, after: int, first: int) -> list[Event]:
    """Return up to `first` events after number `after`, without consuming them. Does not check who owns `session`."""
    limits.check_range("first", first, 0, limits.PAGE_SIZE)
    has_events = first and after < session.last_event
    events = await caller.records(Event, _READ, session=session.id, after=after, limit=first) if has_events else []
    if after < session.pruned or (events and events[0].number != after + 1):
        raise CursorExpired(caller.services.settings.retention_days)
    return events
