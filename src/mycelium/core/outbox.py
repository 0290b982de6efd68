"""Delivers events to inboxes, in the same transaction as the write that causes them.

An event for a person is *pending* (`Event.awaits` is set) until a session handles it. If that session closes first, the
event moves to another of theirs. While they have no live session, it is stored as a `WaitingEvent`.
The person also gets a notification of it, once (see `notification.py`).
"""

from collections import defaultdict
from datetime import datetime, timedelta
from typing import Any

from mycelium.common.ids import new_id
from mycelium.core import notification
from mycelium.core.caller import Caller
from mycelium.core.inbox import Event, Kind
from mycelium.core.notification import Notification
from mycelium.core.session import Session
from mycelium.graph import Guard, Step, Transaction, Unscoped

_APPEND = Step(
    "inbox.append",
    """
    UNWIND $rows AS row
    MATCH (s:Session {id: row.session})
    SET s.last_event = s.last_event + size(row.events)
    WITH s, row.events AS events
    UNWIND range(0, size(events) - 1) AS i
    CREATE (s)-[:RECEIVED]->(e:Event)
    SET e = events[i], e.session_id = s.id, e.number = s.last_event - size(events) + i + 1, e.stored_at = $now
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
_WAITING_FOR = "MATCH (:Person {id: $person})-[:AWAITED_BY]->(e:WaitingEvent)"
_WAITING = Unscoped("inbox.waiting", f"{_WAITING_FOR} RETURN properties(e) AS node ORDER BY e.created_at")
_STILL_WAITING = Guard("inbox.still_waiting", f"{_WAITING_FOR} WHERE (e.id IN $ids) = $among")
_STOP_WAITING = Step("inbox.stop_waiting", f"{_WAITING_FOR} WHERE e.id IN $ids DELETE e")

_PENDING_IN = "MATCH (:Session {id: $session})-[:RECEIVED]->(e:Event) WHERE e.awaits IS NOT NULL"
_PENDING = Unscoped("inbox.pending", f"{_PENDING_IN} RETURN properties(e) AS node ORDER BY e.number")
_STILL_PENDING = Guard("inbox.still_pending", f"{_PENDING_IN} AND (e.id IN $ids) = $among")
_CLEAR_PENDING = Step("inbox.clear_pending", f"{_PENDING_IN} SET e.awaits = null")
_MARK_PENDING = Step(
    "inbox.mark_pending",
    "MATCH (:Session {id: $session})-[:RECEIVED]->(e:Event) WHERE e.origin = $event.origin SET e += $event",
)
_SETTLE = Step("inbox.settle", "MATCH (e:Event) WHERE e.awaits IN $tokens SET e.awaits = null")
_WITHDRAW = Step("inbox.withdraw", "MATCH (e:WaitingEvent) WHERE e.awaits IN $tokens DELETE e")

_LIVE = "MATCH (s:Session {state: 'LIVE'}) WHERE s.person_id IN $people"
_LIVE_SESSIONS = Unscoped(
    "inbox.live_sessions",
    f"{_LIVE}\nRETURN s.person_id AS person, s.id AS session, s.key_id AS key, s.receives_for_person AS receives\n"
    "ORDER BY s.seen_at DESC",
)
_STILL_LIVE = Guard("inbox.still_live", f"{_LIVE} AND s.id IN $ids")
_NEWLY_LIVE = Guard("inbox.newly_live", f"{_LIVE} AND NOT s.id IN $ids")


def _copy(event: Event, **changes: Any) -> Event:
    return event.model_copy(update={"id": new_id("event"), **changes})


def _as_pending(event: Event) -> Event:
    """Mark an event as pending, using its origin as the token unless it has a token already."""
    return event if event.awaits else event.awaiting(event.origin or event.id)


async def waiting(caller: Caller) -> list[Event]:
    return await caller.records(Event, _WAITING, person=caller.person.id)


class Outbox:
    def __init__(self, caller: Caller, transaction: Transaction) -> None:
        self._caller, self._transaction = caller, transaction
        self._for_sessions: dict[str, list[Event]] = defaultdict(list)
        self._for_people: list[tuple[str, str | None, Event]] = []
        self._waiting: list[dict[str, Any]] = []
        self._notifications: dict[str, Notification] = {}
        self._closing: set[str] = set()
        self._collected = False

    def to_session(self, session_id: str, event: Event) -> None:
        """Add the event to a session's inbox. If that inbox has a copy already, mark the copy as pending again."""
        if session_id not in event.held_by:
            self._for_sessions[session_id].append(_copy(event))
        elif event.awaits:
            properties = event.model_dump(include={"origin", "awaits", "held_by", "expires_at"})
            self._transaction.do(_MARK_PENDING, session=session_id, event=properties)

    def to_person(self, person_id: str, event: Event, key_id: str | None = None) -> None:
        """Send to the person's most recently active live session, or else their next. `key_id` limits it to a key."""
        self.to_session_or_person(None, person_id, _copy(_as_pending(event), for_key_id=key_id))

    def to_session_or_person(self, session_id: str | None, person_id: str, event: Event) -> None:
        """Send to the session and, if that is not live, also to its person, so that the event is not missed."""
        self._for_people.append((person_id, session_id, _as_pending(event)))
        self.notify(person_id, event, session_id)

    def to_next_session(self, person_id: str, event: Event) -> None:
        """Hold the event for the person's next session, without interrupting those that are live."""
        self._leave_waiting(person_id, event)
        self.notify(person_id, event)

    def notify(self, person_id: str, event: Event, session_id: str | None = None) -> None:
        """Give the person a notification of the event, unless they have had one. No session gets anything."""
        made = notification.of_event(person_id, event, self._end_of_retention(), session_id)
        self._notifications.setdefault(made.id, made)

    def _end_of_retention(self) -> datetime:
        services = self._caller.services
        return services.clock.now() + timedelta(days=services.settings.retention_days)

    def _leave_waiting(self, person_id: str, event: Event) -> None:
        until = event.expires_at or self._end_of_retention()
        self._waiting.append({"person": person_id, "event": _copy(_as_pending(event), expires_at=until)})

    def settle(self, *tokens: str) -> None:
        """Stop redelivering the events whose `awaits` is one of `tokens`: their action is done or no longer needed."""
        for events in self._for_sessions.values():
            events[:] = [event for event in events if event.awaits not in tokens]
        self._notifications = {id: each for id, each in self._notifications.items() if each.awaits not in tokens}
        for step in (_SETTLE, _WITHDRAW, notification.SETTLE):
            self._transaction.do(step, tokens=tokens)

    async def close_session(self, session: Session) -> list[Event]:
        """Redirect a closing session's unhandled events to its person. Returns all the events that were pending in it.

        Its own copies stop being pending. Otherwise pending copies would multiply as sessions come and go.
        """
        self._closing.add(session.id)
        pending = await self._caller.records(Event, _PENDING, session=session.id)
        self._guard_unchanged(_STILL_PENDING, pending, session=session.id)
        if pending:
            self._transaction.do(_CLEAR_PENDING, session=session.id)
        for event in pending:
            if event.is_handled_by(session):
                continue
            left = event.model_copy(update={"held_by": tuple(dict.fromkeys((*event.held_by, session.id)))})
            if event.kind is Kind.CHANGE_ANNOUNCED:  # Must not interrupt a session that is working on other components.
                self._leave_waiting(session.person_id, left)
            else:
                self._for_people.append((session.person_id, None, left))
        return pending

    def collect_waiting(self, events: list[Event]) -> list[Event]:
        """Take the caller's `waiting` events, for a session that is becoming live. Later calls get none."""
        if self._collected:
            return []
        self._collected, caller = True, self._caller
        self._guard_unchanged(_STILL_WAITING, events, person=caller.person.id)
        taken = [event for event in events if event.for_key_id in (None, caller.key_id) and not event.for_work]
        if taken:
            self._transaction.do(_STOP_WAITING, person=caller.person.id, ids=[event.id for event in taken])
        return [event for event in taken if not event.expires_at or event.expires_at > caller.services.clock.now()]

    def _guard_unchanged(self, guard: Guard, events: list[Event], **parameters: str) -> None:
        """Guard that the pattern still matches exactly these events: all of them, and no others."""
        ids = [event.id for event in events]
        if ids:
            self._transaction.require(guard, len(ids), ids=ids, among=True, **parameters)
        self._transaction.forbid(guard, ids=ids, among=False, **parameters)

    async def flush(self) -> list[str]:
        """Add the events to the transaction. Returns the sessions to wake once it commits."""
        if self._for_people:
            await self._route_to_sessions()
        self._transaction.do_each(_LEAVE_WAITING, self._waiting)
        self._transaction.do_each(notification.ADD, list(self._notifications.values()))
        # One row per session: with several rows, its events would get the same number.
        rows = [{"session": session, "events": events} for session, events in self._for_sessions.items() if events]
        self._transaction.do_each(_APPEND, rows, now=self._caller.services.clock.now())
        return list(self._for_sessions)

    async def _route_to_sessions(self) -> None:
        people = sorted({person for person, _, _ in self._for_people})
        live = await self._caller.read(_LIVE_SESSIONS, people=people)
        ids = [row["session"] for row in live]
        self._transaction.require(_STILL_LIVE, len(ids), people=people, ids=ids)
        self._transaction.forbid(_NEWLY_LIVE, people=people, ids=ids)
        for person, session_id, event in self._for_people:
            theirs = [row for row in live if row["person"] == person and event.for_key_id in (None, row["key"])]
            theirs = [row for row in theirs if not event.for_work or row["session"] == session_id]
            willing = [row["session"] for row in theirs if row["receives"] or row["session"] == session_id]
            open_now = [id for id in willing if id not in self._closing]
            if session_id and session_id not in open_now:  # It gets a copy too, in case it resumes.
                self.to_session(session_id, _copy(event, awaits=None))
                event = _copy(event, held_by=(session_id,))
            if open_now:
                self.to_session(session_id if session_id and session_id in open_now else open_now[0], event)
            else:
                self._leave_waiting(person, event)
