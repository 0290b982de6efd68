"""The durable inbox: each session's events, numbered without gaps, and those that wait for a person."""

from collections import defaultdict
from datetime import datetime
from enum import StrEnum
from typing import Any

from mycelium import limits, paging
from mycelium.caller import Caller
from mycelium.errors import BadArgument
from mycelium.graph import Guard, Packed, Read, Record, Step, Transaction
from mycelium.ids import new_id
from mycelium.visibility import ORG

_APPEND = Step(
    "inbox.append",
    """
    UNWIND $rows AS row
    MATCH (s:Session {id: row.session})
    SET s.last_event = s.last_event + size(row.events)
    WITH s, row.events AS events
    UNWIND range(0, size(events) - 1) AS i
    CREATE (s)-[:RECEIVED]->(e:Event)
    SET e = events[i], e.session_id = s.id, e.number = s.last_event - size(events) + i + 1
    """,
)
_LEAVE_WAITING = Step(
    "inbox.leave_waiting",
    """
    UNWIND $rows AS row
    MATCH (p:Person {id: row.person})
    CREATE (p)-[:AWAITED_BY]->(e:WaitingEvent)
    SET e = row.event
    """,
)
_READ = Read(
    "inbox.read",
    """
    MATCH (:Session {id: $session})-[:RECEIVED]->(e:Event)
    WHERE e.number > $after AND e.number <= $after + $limit
    RETURN CASE WHEN e.scope IN $scopes THEN properties(e)
           ELSE e {.id, .created_at, .session_id, .number, kind: 'Withheld', subject_id: ''} END AS node
    ORDER BY e.number
    """,
)
_WAITING = Read(
    "inbox.waiting",
    """
    MATCH (:Person {id: $viewer})-[:AWAITED_BY]->(e:WaitingEvent)
    RETURN properties(e) AS node ORDER BY e.created_at
    """,
)
_STILL_WAITING = Guard(
    "inbox.still_waiting",
    "MATCH (:Person {id: $person})-[:AWAITED_BY]->(e:WaitingEvent) WHERE (e.id IN $ids) = $among",
)
_STOP_WAITING = Step(
    "inbox.stop_waiting",
    "MATCH (:Person {id: $person})-[:AWAITED_BY]->(e:WaitingEvent) WHERE e.id IN $ids DELETE e",
)
WITHDRAW = Step(
    "inbox.withdraw",
    """
    UNWIND $rows AS person
    MATCH (:Person {id: person})-[:AWAITED_BY]->(e:WaitingEvent)
    WHERE e.subject_id = $subject
    DELETE e
    """,
)
_LIVE_SESSIONS = Read(
    "inbox.live_sessions",
    """
    MATCH (s:Session {state: 'LIVE'}) WHERE s.person_id IN $people
    RETURN s.person_id AS person, s.id AS session, s.key_id AS key ORDER BY s.seen_at DESC
    """,
)
_LIVE = "MATCH (s:Session {state: 'LIVE'}) WHERE s.person_id IN $people"
_STILL_LIVE = Guard("inbox.still_live", f"{_LIVE} AND s.id IN $ids")
_NEWLY_LIVE = Guard("inbox.newly_live", f"{_LIVE} AND NOT s.id IN $ids")


class Kind(StrEnum):
    """Each value is the name of the event's GraphQL type."""

    CHANGE_ANNOUNCED = "ChangeAnnounced"
    QUESTION_ROUTED = "QuestionRouted"
    QUESTION_ANSWERED = "QuestionAnswered"
    OVERLAP_FOUND = "OverlapFound"
    TURN_REQUESTED = "TurnRequested"
    NEGOTIATION_ENDED = "NegotiationEnded"
    MEMORY_CHANGED = "MemoryChanged"
    KEY_CREATED = "KeyCreated"
    WITHHELD = "Withheld"


class Event(Record):
    """It refers to its subject and copies no text from it, so forgetting the subject is enough."""

    kind: Kind
    subject_id: str
    scope: str = ORG
    detail: Packed[dict[str, Any]] = {}  # noqa: RUF012
    for_key_id: str | None = None
    session_id: str = ""
    number: int = 0

    @property
    def cursor(self) -> str:
        return paging.cursor(self.number, self.session_id)


def event(kind: Kind, subject_id: str, at: datetime, scope: str = ORG, **detail: Any) -> Event:
    return Event(id=new_id("event"), created_at=at, kind=kind, subject_id=subject_id, scope=scope, detail=detail)


class Outbox:
    """The events that one transaction causes."""

    def __init__(self) -> None:
        self._for_sessions: dict[str, list[Event]] = defaultdict(list)
        self._for_people: list[tuple[str, Event]] = []
        self.leaving: set[str] = set()
        """Sessions that this transaction closes."""

    def to_session(self, session_id: str, event: Event) -> None:
        self._for_sessions[session_id].append(event.model_copy(update={"id": new_id("event")}))

    def to_person(self, person_id: str, event: Event, key_id: str | None = None) -> None:
        """For the person's most recently active session or, with none live, their next one.

        With a key, only a session that was started with it will do.
        """
        self._for_people.append((person_id, event.model_copy(update={"id": new_id("event"), "for_key_id": key_id})))

    def to_session_or_person(self, session_id: str | None, person_id: str, event: Event) -> None:
        """For the session if it is live; what matters beyond one run must not end in a dead one's inbox."""
        self._for_people.append(
            (person_id, event.model_copy(update={"id": new_id("event"), "session_id": session_id or ""}))
        )

    async def seal(self, caller: Caller, transaction: Transaction) -> list[str]:
        """Add the events to the transaction. Returns the sessions to wake once it commits."""
        if self._for_people:
            await self._address(caller, transaction)
        # A session must take one row only, or its events would share a number.
        rows = [{"session": session, "events": events} for session, events in self._for_sessions.items()]
        transaction.do_each(_APPEND, rows)
        return list(self._for_sessions)

    async def _address(self, caller: Caller, transaction: Transaction) -> None:
        people = sorted({person for person, _ in self._for_people})
        live = [row for row in await caller.read(_LIVE_SESSIONS, people=people) if row["session"] not in self.leaving]
        ids = [row["session"] for row in live]
        transaction.require(_STILL_LIVE, len(ids), people=people, ids=ids)
        transaction.forbid(_NEWLY_LIVE, people=people, ids=ids + sorted(self.leaving))
        waiting = []
        for person, event in self._for_people:
            fitting = [
                row["session"] for row in live if row["person"] == person and event.for_key_id in (None, row["key"])
            ]
            if fitting:
                self.to_session(event.session_id if event.session_id in fitting else fitting[0], event)
            else:
                waiting.append({"person": person, "event": event})
        transaction.do_each(_LEAVE_WAITING, waiting)

    async def collect_waiting(self, caller: Caller, transaction: Transaction, session_id: str) -> list[Event]:
        """Move what waits for the caller into a session of theirs that is becoming live."""
        waiting = await caller.records(Event, _WAITING)
        ids = [event.id for event in waiting]
        transaction.require(_STILL_WAITING, len(ids), person=caller.person.id, ids=ids, among=True)
        transaction.forbid(_STILL_WAITING, person=caller.person.id, ids=ids, among=False)
        taken = [event for event in waiting if event.for_key_id in (None, caller.key_id)]
        if taken:
            transaction.do(_STOP_WAITING, person=caller.person.id, ids=[event.id for event in taken])
        for event in taken:
            self.to_session(session_id, event)
        return taken


def position(session_id: str, last_event: int, cursor: str) -> int:
    number, owner = paging.read_cursor(cursor)
    if owner != session_id or number > last_event:
        raise BadArgument("This cursor is not from this session's inbox.")
    return number


async def read(caller: Caller, session_id: str, after: int, first: int) -> list[Event]:
    """Reading consumes nothing. The caller must be known to own the session."""
    limits.within("first", first, 0, limits.PAGE_SIZE)
    return await caller.records(Event, _READ, session=session_id, after=after, limit=first)
