"""The inbox and its events."""

from datetime import datetime
from typing import Any

import strawberry

from mycelium.coordination import delivery, handoffs, notices, notifications, overlaps, questions
from mycelium.coordination.work import collisions
from mycelium.coordination.work.collisions import CollisionEnd
from mycelium.core import session
from mycelium.core.inbox import Event
from mycelium.core.notification import NotificationKind
from mycelium.memory import queries
from mycelium.memory.notifications import MemoryChange
from mycelium.negotiation import MoveKind
from mycelium.org import keys
from mycelium.rooms import chat, drafting, negotiations, plans, rooms
from mycelium.schema import briefs, plan_briefs
from mycelium.schema.context import Fetch, Info
from mycelium.schema.fields import derived, enum, field, one, resolver
from mycelium.schema.handoffs import Handoff
from mycelium.schema.memory import Memory
from mycelium.schema.negotiations import Negotiation, Proposal, Suggestion
from mycelium.schema.node import Node
from mycelium.schema.notices import Notice, chain_field
from mycelium.schema.org import Key
from mycelium.schema.paging import Connection
from mycelium.schema.plans import Plan, PlanTask
from mycelium.schema.questions import Answer, Question
from mycelium.schema.rooms import Message, Room
from mycelium.schema.sessions import Overlap, Session
from mycelium.schema.work import Collision

enum(
    NotificationKind,
    "What a notification asks of you.",
    TURN="A move in a negotiation: `TurnRequested` or `IssuesRequested`. It waits until the move is made or too late.",
    QUESTION="`QuestionRouted`. It waits until you reply, or someone answers.",
    HANDOFF="`HandoffOffered`. It waits until a session takes the work, or the offer is withdrawn.",
    NOTICE="`ChangeAnnounced`. It waits until you or an agent of yours acknowledges it, or it ends.",
    MENTION="`Mentioned`. It waits until you reply to the message.",
    UPDATE="Any other event, such as an answer. One for a session waits until that session acknowledges it.",
)


def _subject(fetch: Fetch, description: str) -> Any:
    return one(fetch, "subject_id", description)


def _suggestion() -> Any:
    return one(drafting.suggestions, plan_briefs.overlap_id_of, "The plan that the facts suggest now, if they decide.")


@strawberry.interface(description="Something that a session should know. More types will come: keep a default branch.")
class InboxEvent(Node, prefix="event", fetch=delivery.events_by_id):
    id: strawberry.ID = field("A stable id.")
    cursor: str = field("Its place in the inbox, for `after` and `acknowledge`, or else in `notifications`.")
    at: datetime = derived("created_at", "When it happened.")

    @resolver("The event as short prose for a model: other people's text quoted as data, and what to do next.")
    @staticmethod
    async def brief(event: strawberry.Parent[Event], info: Info) -> str:
        return await briefs.render(info.context, event)

    @classmethod
    def type_name(cls, event: Event) -> str:
        return event.kind.value

    @classmethod
    def is_type_of(cls, event: Event, _: object) -> bool:
        return event.kind == cls.__name__


InboxEvent.add_source("notification", notifications.by_id)


@strawberry.type(description="A change reaches what this session works on.")
class ChangeAnnounced(InboxEvent):
    notice: Notice = _subject(notices.by_id, "The notice.")
    chain: list[str] = chain_field(lambda event: event.detail["chain"])


@strawberry.type(description="Someone asks this session a question.")
class QuestionRouted(InboxEvent):
    question: Question = _subject(questions.by_id, "The question.")


@strawberry.type(description="Someone replied to this session's question, perhaps that they don't know.")
class QuestionAnswered(InboxEvent):
    question: Question = _subject(questions.by_id, "The question.")

    @resolver("The reply.", Answer)
    @staticmethod
    async def answer(event: strawberry.Parent[Event], info: Info) -> object:
        question = await info.context.load(questions.by_id, event.subject_id)
        return next(answer for answer in question.answers if answer.id == event.detail["answer"])


@strawberry.type(description="Nobody is left to ask. A late answer will still reach you.")
class QuestionUnanswered(InboxEvent):
    question: Question = _subject(questions.by_id, "The question.")


@strawberry.type(description="Someone offers you their unfinished work.")
class HandoffOffered(InboxEvent):
    handoff: Handoff = _subject(handoffs.by_id, "The handoff as it is now.")


@strawberry.type(description="Someone took over the work that you offered.")
class HandoffAccepted(InboxEvent):
    handoff: Handoff = _subject(handoffs.by_id, "The handoff.")


@strawberry.type(
    description="Another live session has a similar task or a lease in the way, or shares a file and reports no work."
)
class OverlapFound(InboxEvent):
    overlap: Overlap = _subject(overlaps.by_id, "The overlap.")
    suggestion: Suggestion | None = _suggestion()


@strawberry.type(description="This session's work conflicts with or breaks other work, or does so in a new way.")
class CollisionFound(InboxEvent):
    collision: Collision | None = _subject(collisions.by_id, "The collision as it is now; null if it is long over.")
    work_id: strawberry.ID = derived(lambda event: event.detail["work"], "Which of its two works is this session's.")
    live_overlap: Overlap | None = one(
        overlaps.by_id, lambda event: event.detail["overlap"], "What to negotiate over, if the other side is live."
    )
    suggestion: Suggestion | None = _suggestion()


@strawberry.type(description="A collision that this session was told of is over.")
class CollisionEnded(InboxEvent):
    collision: Collision | None = _subject(collisions.by_id, "The collision as it is now; null if it is long over.")
    end: CollisionEnd = derived(lambda event: CollisionEnd(event.detail["end"]), "Why it is over.")


@strawberry.type(description="Another agent is in this session's checkout, and shares its work.")
class CheckoutShared(InboxEvent):
    session: Session | None = _subject(session.by_id, "That agent's session.")


@strawberry.type(description="This session is hidden from some people, so its work is not compared with theirs.")
class WorkIsHidden(InboxEvent):
    pass


@strawberry.type(description="Someone added you to a room. Read its `catchUp` for a summary.")
class AddedToRoom(InboxEvent):
    room: Room = _subject(rooms.by_id, "The room.")


@strawberry.type(description="Someone mentioned you in a room, or replied to you. Answer with `postMessage`.")
class Mentioned(InboxEvent):
    message: Message = _subject(chat.by_id, "What they said.")

    @resolver("Whether it @mentions you. If not, it is only a reply: answering every reply can loop for ever.")
    @staticmethod
    async def named(event: strawberry.Parent[Event], info: Info) -> bool:
        message = await info.context.load(chat.by_id, event.subject_id)
        return info.context.caller.person.id in message.mention_ids


@strawberry.type(description="A negotiation wants your issues and options. Answer with `raiseIssues`.")
class IssuesRequested(InboxEvent):
    negotiation: Negotiation = _subject(negotiations.by_id, "The negotiation, with the issues so far.")


@strawberry.type(description="A task of yours is no longer blocked: the tasks before it are done.")
class TaskUnblocked(InboxEvent):
    task: PlanTask | None = _subject(plans.tasks_by_id, "The task; null if its plan was forgotten.")
    plan: Plan | None = one(plans.by_id, lambda event: event.detail["plan"], "Its plan.")


@strawberry.type(description="A task that you were waiting for was left unfinished. It no longer holds up yours.")
class TaskFreed(InboxEvent):
    task: PlanTask | None = _subject(plans.tasks_by_id, "The task, which anyone may claim; null if it was forgotten.")
    plan: Plan | None = one(plans.by_id, lambda event: event.detail["plan"], "Its plan.")


@strawberry.type(description="A session edited files that a lease or a plan reserves for another. Both are told.")
class ReservedFileEdited(InboxEvent):
    paths: list[str] = derived(lambda event: event.detail["paths"], "The first ten of the files.")
    editor: Session | None = _subject(session.by_id, "The session that edited them.")
    holder: Session | None = one(session.by_id, lambda event: event.detail["holder"], "For whom they are reserved.")
    plan: Plan | None = one(plans.by_id, lambda event: event.detail["plan"], "The plan; null for a plain lease.")


@strawberry.type(description="There is an agreed plan for this session's files, or for a task like its own.")
class PlanInForce(InboxEvent):
    plan: Plan | None = _subject(plans.by_id, "The plan; null if it was forgotten.")


@strawberry.type(description="This session has to move in a negotiation.")
class TurnRequested(InboxEvent):
    negotiation: Negotiation = _subject(negotiations.by_id, "The negotiation as it is now: agenda, moves, deadline.")
    seat: str = derived(lambda event: event.detail["seat"], "The name of your seat.")
    expects: list[MoveKind] = derived(lambda event: map(MoveKind, event.detail["expects"]), "What you may do.")

    @resolver("The proposal of this turn. Null if preferences or an opening offer are due.", Proposal | None)
    @staticmethod
    async def proposal(event: strawberry.Parent[Event], info: Info) -> object:
        negotiation = await info.context.load(negotiations.by_id, event.subject_id)
        return negotiation.proposal_numbered(event.detail["proposal"])


@strawberry.type(description="A negotiation that this session took part in is over.")
class NegotiationEnded(InboxEvent):
    negotiation: Negotiation = _subject(negotiations.by_id, "The negotiation.")


enum(
    MemoryChange,
    "What happened to a memory.",
    DISPUTED="It failed for someone, and its status became DISPUTED.",
    FAILED="Its status became FAILED: do not rely on it.",
    SUPERSEDED="`successor` replaces it in recall.",
    SUCCESSOR_PROPOSED="Someone claims to replace it. Answer with `supersede` or `dismissSuccessor`.",
    AMENDED="Its text was corrected. Its `history` has what it said before.",
    FORGOTTEN="It was deleted, and only its id is left.",
)


@strawberry.type(description="A memory that you wrote or reused has changed.")
class MemoryChanged(InboxEvent):
    change: MemoryChange = derived(lambda event: MemoryChange(event.detail["change"]), "What happened.")
    memory_id: strawberry.ID = derived("subject_id", "Which memory.")
    memory: Memory | None = _subject(queries.by_id, "The memory; null once it is forgotten.")
    successor: Memory | None = one(queries.by_id, lambda event: event.detail["successor"], "What replaces it.")


@strawberry.type(description="A key was made in your name. If you did not expect that, revoke it.")
class KeyCreated(InboxEvent):
    key: Key = _subject(keys.by_id, "The key, without its secret.")


@strawberry.type(description="An event about something that you may no longer see.")
class Withheld(InboxEvent, prefix="withheld", fetch=delivery.withheld_by_id):
    id: strawberry.ID = derived(delivery.withheld_id, "Not that of the event itself, since an id keeps its type.")


@strawberry.type(description="One page of an inbox, oldest first.")
class InboxConnection(Connection[InboxEvent]):
    pass
