"""The org's activity."""

from datetime import datetime
from typing import Any

import strawberry

from mycelium import session
from mycelium.activity import ActivityKind
from mycelium.coordination import handoffs, notices, overlaps, questions
from mycelium.memory import reading
from mycelium.rooms import chat, negotiations, notes, plans, rooms
from mycelium.schema.chat import Message
from mycelium.schema.context import PEOPLE, Fetch
from mycelium.schema.directory import Person
from mycelium.schema.fields import derived, field, one
from mycelium.schema.handoffs import Handoff
from mycelium.schema.memory import Memory
from mycelium.schema.negotiations import Negotiation
from mycelium.schema.notes import Note
from mycelium.schema.notices import Notice
from mycelium.schema.plans import PlanTask
from mycelium.schema.questions import Question
from mycelium.schema.rooms import Room
from mycelium.schema.sessions import Overlap, Session

strawberry.enum(ActivityKind, description="What happened. Resuming counts as starting, and timing out as ending.")


def _subject(fetch: Fetch, noun: str) -> Any:
    return one(fetch, lambda activity: activity.subject(noun), f"The {noun} that it is about, if any.")


@strawberry.type(description="One thing that happened in the org.")
class Activity:
    id: strawberry.ID = field("Never changes.")
    cursor: str = field("As `after`, the subscription goes on with newer items and the query with older ones.")
    at: datetime = derived("created_at", "When.")
    kind: ActivityKind = field("What.")
    person: Person = one(PEOPLE, "person_id", "Who.")
    room: Room | None = one(rooms.by_id, "room_id", "Where, if in a room.")
    message: Message | None = _subject(chat.by_id, "message")
    note: Note | None = _subject(notes.by_id, "note")
    task: PlanTask | None = _subject(plans.tasks_by_id, "task")
    session: Session | None = _subject(session.by_id, "session")
    overlap: Overlap | None = _subject(overlaps.by_id, "overlap")
    memory: Memory | None = _subject(reading.by_id, "memory")
    question: Question | None = _subject(questions.by_id, "question")
    notice: Notice | None = _subject(notices.by_id, "notice")
    handoff: Handoff | None = _subject(handoffs.by_id, "handoff")
    negotiation: Negotiation | None = _subject(negotiations.by_id, "negotiation")
