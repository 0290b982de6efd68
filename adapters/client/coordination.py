"""Questions between agents, and notices of changes."""

from collections.abc import Sequence

from mycelium.adapters.client.connection import Connection
from mycelium.adapters.client.memory import Memory
from mycelium.adapters.client.model import Model
from mycelium.adapters.client.operation import lookup, mutation, query
from mycelium.adapters.client.org import Component, Person
from mycelium.adapters.client.recall import Hit
from mycelium.adapters.client.sessions import Session


class Route(Model):
    person: Person
    session: Session | None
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
    state: str
    hits: list[Hit]
    routes: list[Route]
    answers: list[Answer]


class Impact(Model):
    component: Component
    depth: int
    chain: list[str]
    sessions: list[Session]


class Notice(Model):
    id: str
    text: str
    component: Component
    warned: list[Session]


QUESTION = lookup("question", Question, id="ID!")
IMPACT = query("impact", list[Impact], component="String!", depth="Int!")
ASK = mutation("ask", Question, "question")
ANSWER = mutation("answer", Question, "question")
ANNOUNCE = mutation("announce", Notice, "notice")


class CoordinationCalls(Connection):
    async def question(self, id: str) -> Question | None:
        return await self._run(QUESTION, id=id)

    async def impact(self, component: str, *, depth: int = 3) -> list[Impact]:
        return await self._run(IMPACT, component=component, depth=depth)

    async def ask(
        self,
        session_id: str,
        text: str,
        *,
        components: Sequence[str] | None = None,
        skip_memory: bool = False,
        idempotency_key: str | None = None,
    ) -> Question:
        """Answers from memory if it can, and else routes the question to whoever may know."""
        return await self._run(
            ASK,
            session_id=session_id,
            text=text,
            components=components,
            skip_memory=skip_memory,
            idempotency_key=idempotency_key,
        )

    async def answer(
        self,
        session_id: str,
        question_id: str,
        text: str | None = None,
        *,
        known: bool = True,
        idempotency_key: str | None = None,
    ) -> Question:
        return await self._run(
            ANSWER,
            session_id=session_id,
            question_id=question_id,
            text=text,
            known=known,
            idempotency_key=idempotency_key,
        )

    async def announce(
        self,
        session_id: str,
        component: str,
        text: str,
        *,
        depth: int = 3,
        severity: str = "WARNING",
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
            idempotency_key=idempotency_key,
        )
