"""The org's activity."""

from datetime import datetime
from typing import Any

import strawberry

from mycelium.coordination import handoffs, notices, overlaps, questions
from mycelium.coordination.work import collisions
from mycelium.core import activity, session
from mycelium.core.activity import ActivityKind
from mycelium.memory import queries
from mycelium.rooms import chat, negotiations, notes, plans, rooms
from mycelium.schema.context import PEOPLE, Fetch
from mycelium.schema.directory import Person
from mycelium.schema.fields import derived, enum, field, one
from mycelium.schema.handoffs import Handoff
from mycelium.schema.memory import Memory
from mycelium.schema.negotiations import Negotiation
from mycelium.schema.node import Node
from mycelium.schema.notes import Note
from mycelium.schema.notices import Notice
from mycelium.schema.plans import PlanTask
from mycelium.schema.questions import Question
from mycelium.schema.rooms import Message, Room
from mycelium.schema.sessions import Overlap, Session
from mycelium.schema.work import Collision

enum(
    ActivityKind,
    "What happened.",
    SESSION_STARTED="A session started, or resumed after timing out.",
    SESSION_MOVED="A session came to another component, or stated a new task.",
    SESSION_ENDED="A session ended or timed out.",
    OVERLAP_FOUND="Two live sessions turned out to do similar or colliding work.",
    COLLISION_FOUND="Two pieces of work turned out to conflict, or one to break the other.",
    COLLISION_ENDED="A collision is over.",
    MEMORY_SAVED="Someone saved a memory with `remember`.",
    OUTCOME_REPORTED="Someone said whether a memory worked.",
    MEMORY_CHANGED="A memory was amended, superseded, disputed, failed or forgotten.",
    QUESTION_ASKED="A session asked a question, or joined the same one that was open.",
    QUESTION_ANSWERED="Someone who knew answered a question.",
    QUESTION_DECLINED="Someone said that they do not know the answer to a question.",
    QUESTION_UNANSWERED="Nobody is left to ask. `person` is whoever asked first.",
    CHANGE_ANNOUNCED="Someone announced a change, which `notice` holds.",
    NOTICE_ENDED="Someone ended a notice before it expired.",
    HANDOFF_OFFERED="Someone offered their unfinished work to others.",
    HANDOFF_ACCEPTED="Someone took over offered work.",
    HANDOFF_CANCELLED="Someone withdrew their offer of work.",
    NEGOTIATION_OPENED="A negotiation began in a room.",
    NEGOTIATION_MOVED="A negotiation changed, and is still open.",
    MEMBER_JOINED="`person` joined a room, or was added to it.",
    MEMBER_LEFT="`person` left a room, or was removed from it.",
    MESSAGE_POSTED="Something was said in a room's chat.",
    NOTE_WRITTEN="A room's note was written or deleted.",
    TASK_CHANGED="A plan's task was claimed, released, ticked off or reopened.",
    NEGOTIATION_ENDED="A negotiation ended, with a plan or with no deal.",
)


def _subject(fetch: Fetch, noun: str) -> Any:
    return one(fetch, lambda item: item.subject(noun), f"The {noun} that it is about, if any.")


@strawberry.type(description="One thing that happened in the org.")
class Activity(Node, prefix="activity", fetch=activity.by_id):
    id: strawberry.ID = field("A stable id.")
    cursor: str = field("Pass it as `after`: the subscription continues with newer items, the query with older ones.")
    at: datetime = derived("created_at", "When it happened.")
    kind: ActivityKind = field("What happened.")
    person: Person = one(PEOPLE, "person_id", "Who did it.")
    subject_id: strawberry.ID = field("The id of what it is about. For a forgotten memory, only this is left.")
    room: Room | None = one(rooms.by_id, "room_id", "The room that it happened in, if any.")
    message: Message | None = _subject(chat.by_id, "message")
    note: Note | None = _subject(notes.by_id, "note")
    task: PlanTask | None = _subject(plans.tasks_by_id, "task")
    session: Session | None = _subject(session.by_id, "session")
    overlap: Overlap | None = _subject(overlaps.by_id, "overlap")
    collision: Collision | None = _subject(collisions.by_id, "collision")
    memory: Memory | None = _subject(queries.by_id, "memory")
    question: Question | None = _subject(questions.by_id, "question")
    notice: Notice | None = _subject(notices.by_id, "notice")
    handoff: Handoff | None = _subject(handoffs.by_id, "handoff")
    negotiation: Negotiation | None = _subject(negotiations.by_id, "negotiation")
