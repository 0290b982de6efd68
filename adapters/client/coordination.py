"""Questions between agents, and notices of changes."""

from collections.abc import Sequence
from datetime import datetime

from mycelium.adapters.client.connection import Connection
from mycelium.adapters.client.enums import QuestionState, Severity
from mycelium.adapters.client.memory import Memory
from mycelium.adapters.client.model import CountedPage, Model
from mycelium.adapters.client.operation import lookup, mutation, query
from mycelium.adapters.client.org import Component, Person
from mycelium.adapters.client.recall import Hit
from mycelium.adapters.client.sessions import Session


class Route(Model):
    person: Person
    session: Session | None
    state: str
    reason: str
    path: list[str]


class Answer(Model):
    author: Person
    known: bool
    text: str | None
    memory: Memory | None


class Question(Model):
    id: str
    text: str
    asker: Person
    components: list[Component]
    state: str
    hits: list[Hit]
    routes: list[Route]
    answers: list[Answer]


class Impact(Model):
    component: Component
    depth: int
    chain: list[str]
    sessions: list[Session]
    owners: list[Person]


class Notice(Model):
    id: str
    text: str
    component: Component
    severity: str
    effective_at: datetime
    expires_at: datetime
    warned: list[Session]
    acknowledged: list[Session]
    owners: list[Person]


QUESTION = lookup("question", Question, id="ID!")
IMPACT = query("impact", list[Impact], component="String!", depth="Int!", include_self="Boolean!")
QUESTIONS = query(
    "questions", CountedPage[Question], first="Int!", after="String", state="QuestionState", for_me="Boolean!"
)
NOTICE = lookup("notice", Notice, id="ID!")
NOTICES = query(
    "notices", CountedPage[Notice], first="Int!", after="String", component="String", in_force_only="Boolean!"
)
ESCALATE = mutation("escalate", Question, "question")
END_NOTICE = mutation("endNotice", Notice, "notice")
ASK = mutation("ask", Question, "question")
ANSWER = mutation("answer", Question, "question")
ANNOUNCE = mutation("announce", Notice, "notice")


class CoordinationCalls(Connection):
    async def question(self, id: str) -> Question | None:
        return await self._run(QUESTION, id=id)

    async def impact(self, component: str, *, depth: int = 3, include_self: bool = False) -> list[Impact]:
        return await self._run(IMPACT, component=component, depth=depth, include_self=include_self)

    async def questions(
        self, *, first: int = 50, after: str | None = None, state: QuestionState | None = None, for_me: bool = False
    ) -> CountedPage[Question]:
        return await self._run(QUESTIONS, first=first, after=after, state=state, for_me=for_me)

    async def escalate(self, question_id: str) -> Question:
        """Says that what you have did not help, which sends the question to people."""
        return await self._run(ESCALATE, question_id=question_id)

    async def notice(self, id: str) -> Notice | None:
        return await self._run(NOTICE, id=id)

    async def notices(
        self, *, first: int = 50, after: str | None = None, component: str | None = None, in_force_only: bool = True
    ) -> CountedPage[Notice]:
        return await self._run(NOTICES, first=first, after=after, component=component, in_force_only=in_force_only)

    async def end_notice(self, notice_id: str) -> Notice:
        return await self._run(END_NOTICE, notice_id=notice_id)

    async def ask(
        self,
        session_id: str,
        text: str,
        *,
        components: Sequence[str] | None = None,
        skip_memory: bool = False,
        reply_seconds: int | None = None,
        idempotency_key: str | None = None,
    ) -> Question:
        """Answers from memory if it can, and else routes the question to whoever may know."""
        return await self._run(
            ASK,
            session_id=session_id,
            text=text,
            components=components,
            skip_memory=skip_memory,
            reply_seconds=reply_seconds,
            idempotency_key=idempotency_key,
        )

    async def answer(
        self,
        session_id: str | None,
        question_id: str,
        text: str | None = None,
        *,
        known: bool = True,
        expires_at: datetime | None = None,
        idempotency_key: str | None = None,
    ) -> Question:
        return await self._run(
            ANSWER,
            session_id=session_id,
            question_id=question_id,
            text=text,
            known=known,
            expires_at=expires_at,
            idempotency_key=idempotency_key,
        )

    async def announce(
        self,
        session_id: str,
        component: str,
        text: str,
        *,
        depth: int = 3,
        severity: Severity = "WARNING",
        effective_at: datetime | None = None,
        expires_at: datetime | None = None,
        idempotency_key: str | None = None,
    ) -> Notice:
        """Warns the live sessions on the component, and on its dependents up to `depth`."""
        return await self._run(
            ANNOUNCE,
            session_id=session_id,
            component=component,
            text=text,
            depth=depth,
            severity=severity,
            effective_at=effective_at,
            expires_at=expires_at,
            idempotency_key=idempotency_key,
        )
