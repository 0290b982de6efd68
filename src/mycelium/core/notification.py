"""A notification: a person's own record of an event that was meant for them, whichever session it was delivered to.

It is kept apart from the sessions' inboxes, so that an agent cannot hide it from its person, and clearing it takes
nothing from an agent. A cleared one is kept until it expires, so that a redelivered event does not bring it back.
"""

from datetime import datetime
from enum import StrEnum

from mycelium.common.ids import digest
from mycelium.core import paging
from mycelium.core.inbox import Event, Kind
from mycelium.graph import Step
from mycelium.graph.records import ticks

LIST_NAME = "notification.list"
ADD = Step("notification.add", "UNWIND $rows AS row MERGE (n:Notification {id: row.id}) ON CREATE SET n = row")
SETTLE = Step("notification.settle", "MATCH (n:Notification) WHERE n.awaits IN $tokens DELETE n")


class NotificationKind(StrEnum):
    TURN = "TURN"
    QUESTION = "QUESTION"
    HANDOFF = "HANDOFF"
    NOTICE = "NOTICE"
    MENTION = "MENTION"
    UPDATE = "UPDATE"


_GROUPS = {
    Kind.TURN_REQUESTED: NotificationKind.TURN,
    Kind.ISSUES_REQUESTED: NotificationKind.TURN,
    Kind.QUESTION_ROUTED: NotificationKind.QUESTION,
    Kind.HANDOFF_OFFERED: NotificationKind.HANDOFF,
    Kind.CHANGE_ANNOUNCED: NotificationKind.NOTICE,
    Kind.MENTIONED: NotificationKind.MENTION,
}


class Notification(Event):
    person_id: str
    group: NotificationKind
    waits_for: str | None = None
    """The person's id, until it is cleared. The index on it then holds only what still waits."""
    cleared_by_session: str | None = None
    """For an update on a session's own doings: that session. Once its agent has the news, the person needs none."""

    @property
    def cursor(self) -> str:
        """Its place in `notifications`, since it is in no inbox."""
        return paging.cursor(ticks(self.created_at), self.id, LIST_NAME)


def id_for(person_id: str, origin: str) -> str:
    """All the copies of an event have one `origin`, and so give one notification."""
    return f"notification_{digest(person_id, origin)[:20]}"


def of_event(person_id: str, event: Event, until: datetime, session_id: str | None = None) -> Notification:
    """`session_id` is the session that the event is addressed to, if any."""
    group, origin = _GROUPS.get(event.kind, NotificationKind.UPDATE), event.origin or event.id
    return Notification(
        **event.model_dump(include={"created_at", "kind", "subject_id", "scope", "detail", "awaits", "for_key_id"}),
        id=id_for(person_id, origin),
        origin=origin,
        expires_at=event.expires_at or until,
        person_id=person_id,
        waits_for=person_id,
        group=group,
        cleared_by_session=session_id if group is NotificationKind.UPDATE else None,
    )
