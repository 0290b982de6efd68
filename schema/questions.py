"""Questions, their routes and their answers."""

from datetime import datetime

import strawberry

from mycelium.coordination import questions
from mycelium.coordination.questions import QuestionState, RouteState
from mycelium.core import session
from mycelium.memory import queries
from mycelium.schema.context import COMPONENTS, PEOPLE, Info
from mycelium.schema.directory import Component, Person
from mycelium.schema.fields import derived, enum, field, many, one, resolver
from mycelium.schema.memory import Memory
from mycelium.schema.node import Node
from mycelium.schema.recall import Hit
from mycelium.schema.receipts import ReceiptPayload, result
from mycelium.schema.sessions import Session

enum(
    QuestionState,
    "The state of a question.",
    ANSWERED_FROM_MEMORY="`hits` answers this very question, so nobody was asked. `escalate` asks people.",
    ROUTED="It is with the people in `routes`, until its `deadline`.",
    ANSWERED="Someone who knew has replied. See `answers`.",
    UNANSWERED="Nobody is left to ask. A late answer is still delivered.",
)
enum(
    RouteState,
    "What came of asking one person.",
    ASKED="Their reply is awaited.",
    REPLIED="They answered, or do not know.",
    SILENT="The deadline passed without a reply.",
    GONE="Their session ended without a reply.",
)


@strawberry.type(description="Someone whom a question was sent to.")
class Route:
    person: Person = one(PEOPLE, "person_id", "Who was asked.")
    session: Session | None = one(
        session.by_id, "session_id", "Their live session. With none, the question waits for their next one."
    )
    state: RouteState = field("What came of asking them.")
    reason: str = field("Why they were chosen.")

    @resolver("The path through the graph, from the question to the person.")
    @staticmethod
    async def path(route: strawberry.Parent[questions.Route], info: Info) -> list[str]:
        person = await info.context.load(PEOPLE, route.person_id)
        memory = await info.context.load(queries.by_id, route.memory_id)
        return ["question", *route.steps, *([memory.title] if memory else []), person.name]


@strawberry.type(description="A reply to a question.")
class Answer(Node, prefix="answer", fetch=questions.answers_by_id):
    id: strawberry.ID = field("A stable id.")
    author: Person = one(PEOPLE, "person_id", "Who replied.")
    known: bool = field('False for "I don\'t know", which is delivered and does not become a memory.')
    memory: Memory | None = one(
        queries.by_id, "memory_id", "The ANSWER memory. `reportOutcome` on it credits the author."
    )
    at: datetime = derived("created_at", "When it was given.")

    @resolver("What they said; null once its memory is forgotten.")
    @staticmethod
    async def text(answer: strawberry.Parent[questions.Answer], info: Info) -> str | None:
        memory = await info.context.load(queries.by_id, answer.memory_id)
        return memory.solution if memory else answer.remark


@strawberry.type(description="A question from one agent to whoever knows.")
class Question(Node, prefix="question", fetch=questions.by_id):
    id: strawberry.ID = field("Pass it to `answer`.")
    text: str = field("What was asked.")
    asker: Person = one(PEOPLE, "person_id", "Who asked first.")
    askers: list[Person] = many(PEOPLE, "asker_ids", "Everyone who asked it while it was open.")
    components: list[Component] = many(COMPONENTS, "component_ids", "The components that it names or mentions.")
    state: QuestionState = field("Whether it has been answered.")
    routes: list[Route] = field(
        "Who has been asked, best first: live sessions on its components or on a similar task, then owners, "
        "then past solvers. Up to three are asked at a time."
    )
    answers: list[Answer] = field("The replies, oldest first.")
    deadline: datetime | None = derived(
        lambda question: question.deadline if question.state is QuestionState.ROUTED else None,
        "When it moves on to the next candidates, unless someone answers.",
    )
    asked_at: datetime = derived("created_at", "When it was asked.")

    @resolver(
        "What memory offered: the answer if it is ANSWERED_FROM_MEMORY, and otherwise what is merely related.",
        list[Hit],
    )
    @staticmethod
    async def hits(question: strawberry.Parent[questions.Question], info: Info) -> object:
        return await questions.hits(info.context.caller, question)


@strawberry.type(description="The result of a mutation on a question.")
class QuestionPayload(ReceiptPayload):
    question: Question | None = one(questions.by_id, result("question"), "The question as it is now.")
