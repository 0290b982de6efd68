"""Which direct messages are due. They follow from the waiting events, so no write has to queue or cancel one."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime, timedelta

from mycelium.common.ids import digest
from mycelium.coordination import notices, questions
from mycelium.coordination.notices import Notice, Severity
from mycelium.coordination.questions import Question
from mycelium.core import notification
from mycelium.core.caller import Caller
from mycelium.core.directory import Person
from mycelium.core.inbox import Event, Kind
from mycelium.core.visibility import scopes_of
from mycelium.graph import Unscoped
from mycelium.rooms import negotiations
from mycelium.rooms.negotiations import Negotiation
from mycelium.slack import messages, recipients
from mycelium.slack.connection import Connection
from mycelium.slack.messages import Message
from mycelium.slack.recipients import Recipient

Subject = Question | Negotiation | Notice

_TURNS = (Kind.TURN_REQUESTED, Kind.ISSUES_REQUESTED)
_KINDS = (*_TURNS, Kind.QUESTION_ROUTED, Kind.CHANGE_ANNOUNCED)
# A record outlasts its event, because a later event can be about the same question for the same recipient.
_KEPT_AFTER_EVENT = timedelta(days=30)

_WAITING = Unscoped(
    "slack.waiting",
    """
    MATCH (p:Person)-[:AWAITED_BY]->(e:WaitingEvent)
    WHERE e.kind IN $kinds AND e.created_at >= $since AND e.expires_at > $now AND ($event IS NULL OR e.id = $event)
    RETURN p.id AS person, properties(e) AS node
    """,
)
_CLEARED = Unscoped(
    "slack.cleared", "MATCH (n:Notification) WHERE n.id IN $ids AND n.waits_for IS NULL RETURN n.id AS id"
)
_WITH_AGENTS = Unscoped(
    "slack.people_with_agents",
    "MATCH (s:Session {state: 'LIVE'}) WHERE s.receives_for_person RETURN DISTINCT s.person_id AS id",
)
_SUSPENDED = Unscoped("slack.suspended", "MATCH (i:Identity) WHERE i.access_until <= $now RETURN i.person_id AS id")
_SIMULATED = Unscoped("slack.simulated", "MATCH (s:Session) WHERE s.id IN $ids AND s.simulated RETURN s.id AS id")


@dataclass(frozen=True)
class Wait:
    event: Event
    addressee: Person
    recipient: Person
    """The addressee or, for a named agent, its owner."""

    @property
    def message_id(self) -> str:
        """One message for each question and each notice. A negotiation has one for each turn."""
        about = self.event.origin if self.event.kind in _TURNS else self.event.subject_id
        return f"slackmessage_{digest(self.recipient.id, about)[:20]}"

    @property
    def notification_id(self) -> str:
        return notification.id_for(self.addressee.id, self.event.origin or self.event.id)

    def setup(self, connection: Connection) -> str:
        return digest(connection.id, recipients.addresses(self.recipient))


@dataclass(frozen=True)
class Due:
    wait: Wait
    subject: Subject
    message: Message


async def due(janitor: Caller, connection: Connection) -> list[Due]:
    """The messages to try now. Those that have failed less often come first, then turns, which have a deadline."""
    if not (waits := await _waits(janitor, connection, None)):
        return []
    now, stored = janitor.services.clock.now(), await messages.by_id(janitor, [wait.message_id for wait in waits])

    def message(wait: Wait) -> Message:
        until = (wait.event.expires_at or now) + _KEPT_AFTER_EVENT
        return stored.get(wait.message_id) or Message(id=wait.message_id, created_at=now, expires_at=until)

    waits = [wait for wait in waits if message(wait).is_due(now, wait.setup(connection))]
    found = [Due(wait, subject, message(wait)) for wait, subject in await _open(janitor, connection, waits)]
    return sorted(found, key=lambda d: (d.message.attempts, d.wait.event.kind not in _TURNS, d.wait.event.created_at))


async def current_subject(janitor: Caller, connection: Connection, wait: Wait) -> Subject | None:
    """The subject as it is now, or None if it no longer waits for the same person at the same addresses."""
    waits = await _waits(janitor, connection, wait.event.id)
    unchanged = [each for each in waits if each.setup(connection) == wait.setup(connection)]
    return next((subject for _, subject in await _open(janitor, connection, unchanged)), None)


async def _waits(janitor: Caller, connection: Connection, event_id: str | None) -> list[Wait]:
    """The events that no live agent can take, and that their recipient may see and has not cleared."""
    if not (rows := await janitor.read(_WAITING, kinds=_KINDS, since=connection.since, event=event_id)):
        return []
    people = (await janitor.refreshed()).directory.people
    with_agents = {row["id"] for row in await janitor.read(_WITH_AGENTS)}
    suspended = {row["id"] for row in await janitor.read(_SUSPENDED)}
    waits = []
    for row in rows:
        event, addressee = Event(**row["node"]), people[row["person"]]
        recipient = people[addressee.owner_id or addressee.id]
        is_allowed = all(person.active and event.scope in scopes_of(person) for person in (addressee, recipient))
        # An event for a closed session's work never passes to an agent that is on other work.
        is_unattended = event.for_work or addressee.id not in with_agents
        if is_allowed and is_unattended and recipient.id not in suspended:
            waits.append(Wait(event, addressee, recipient))
    cleared = {row["id"] for row in await janitor.read(_CLEARED, ids=[wait.notification_id for wait in waits])}
    return [wait for wait in waits if wait.notification_id not in cleared]


async def _open(janitor: Caller, connection: Connection, waits: Sequence[Wait]) -> list[tuple[Wait, Subject]]:
    """Keep the waits whose subject is real, is new enough, still needs its addressee, and is wanted."""
    if not waits:
        return []
    reader = replace(janitor, extra_scopes=tuple({wait.event.scope for wait in waits}))
    ids = [wait.event.subject_id for wait in waits]
    subjects: dict[str, Subject] = {
        **await questions.by_id(reader, ids),
        **await negotiations.by_id(reader, ids),
        **await notices.by_id(reader, ids),
    }
    session_ids = [id for subject in subjects.values() for id in _session_ids(subject) if id]
    simulated = {row["id"] for row in await janitor.read(_SIMULATED, ids=session_ids)}
    choices, now = await recipients.every(janitor), janitor.services.clock.now()

    def is_open(wait: Wait, subject: Subject) -> bool:
        # A notice gets a new event whenever a session takes it, so the event's time would make an old one look new.
        began = subject.created_at if isinstance(subject, Notice) else wait.event.created_at
        choice = choices.get(wait.recipient.id) or Recipient(person_id=wait.recipient.id)
        is_wanted = began >= connection.since and choice.wants(began)
        return is_wanted and _needs(subject, wait.addressee, now) and not _is_simulated(subject, simulated)

    pairs = ((wait, subjects.get(wait.event.subject_id)) for wait in waits)
    return [(wait, subject) for wait, subject in pairs if subject and is_open(wait, subject)]


def _needs(subject: Subject, person: Person, now: datetime) -> bool:
    match subject:
        case Question():
            return person.id in subject.awaited_ids and not subject.erased
        case Negotiation():
            return (subject.deadline or now) > now and any(seat.person_id == person.id for seat in subject.awaited)
        case Notice():
            return subject.severity is Severity.BREAKING and subject.expires_at > now


def _session_ids(subject: Subject) -> Sequence[str | None]:
    """None stands for a person who acted without a session."""
    match subject:
        case Question():
            return [asker.session_id for asker in subject.askers]
        case Negotiation():
            return negotiations.session_ids(subject.seats)
        case Notice():
            return [subject.session_id]


def _is_simulated(subject: Subject, simulated: set[str]) -> bool:
    """One real asker makes a question real, but one simulated seat makes a negotiation a rehearsal."""
    flags = [id in simulated for id in _session_ids(subject)]
    return all(flags) if isinstance(subject, Question) else any(flags)
