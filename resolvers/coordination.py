"""Sessions, inboxes, questions and notices."""

from typing import Annotated

import strawberry

from mycelium import session
from mycelium.coordination import asking, delivery, impact, notices, presence, questions
from mycelium.resolvers.declare import by_id, write
from mycelium.schema.context import Info
from mycelium.schema.events import AcknowledgeInput, InboxConnection
from mycelium.schema.fields import After, First, argument, resolver
from mycelium.schema.notices import AnnounceInput, Impact, NoticePayload
from mycelium.schema.questions import AnswerInput, AskInput, Question, QuestionPayload
from mycelium.schema.receipts import ReceiptPayload
from mycelium.schema.sessions import (
    EndSessionInput,
    HeartbeatInput,
    Session,
    SessionPayload,
    StartSessionInput,
    StartSessionPayload,
)


@strawberry.type
class Queries:
    session: Session | None = by_id(session.by_id, "session")
    question: Question | None = by_id(questions.by_id, "question")

    @resolver(
        "Events after the cursor; with none, after the last acknowledged. Reading consumes nothing.",
        InboxConnection,
    )
    async def inbox(
        self,
        info: Info,
        session_id: Annotated[strawberry.ID, argument("A session of your own.")],
        first: First = 50,
        after: After = None,
    ) -> object:
        return await delivery.inbox_page(info.context.caller, session_id, first, after)

    @resolver("The dependents that a change would reach, nearest first.", list[Impact])
    async def impact(
        self,
        info: Info,
        component: Annotated[str, argument("The component that would change.")],
        depth: Annotated[int, argument("How many steps of dependents to follow.")] = 3,
    ) -> object:
        return await impact.impact(info.context.caller, component, depth)


@strawberry.type
class Mutations:
    start_session: StartSessionPayload = write(
        presence.start_session, StartSessionInput, "Say what an agent is starting on."
    )
    heartbeat: SessionPayload = write(
        presence.heartbeat, HeartbeatInput, "Keep a session live, or resume one that timed out."
    )
    end_session: SessionPayload = write(presence.end_session, EndSessionInput, "End a session for good.")
    acknowledge: ReceiptPayload = write(delivery.acknowledge, AcknowledgeInput, "Mark events as dealt with.")
    ask: QuestionPayload = write(asking.ask, AskInput, "Ask memory, then whoever knows.")
    answer: QuestionPayload = write(asking.answer, AnswerInput, "Reply to a question.")
    announce: NoticePayload = write(
        notices.announce,
        AnnounceInput,
        "Warn the live sessions on a component and on its dependents.",
    )
