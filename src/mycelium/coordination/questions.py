"""A question as one viewer sees it."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from mycelium.caller import Caller
from mycelium.gate import Lookup
from mycelium.graph import Packed, Read, Record
from mycelium.memory.hits import Hit, rank
from mycelium.memory.search import Match

_BY_ID = Read(
    "question.by_id",
    """
    MATCH (q:Question) WHERE q.id IN $ids AND q.scope IN $scopes
    RETURN properties(q) AS node, [(q)<-[:ANSWERS]-(a:Answer) | properties(a)] AS answers
    """,
)


class QuestionState(StrEnum):
    ANSWERED_FROM_MEMORY = "ANSWERED_FROM_MEMORY"
    ROUTED = "ROUTED"
    ANSWERED = "ANSWERED"
    UNANSWERED = "UNANSWERED"


class Route(BaseModel, frozen=True):
    person_id: str
    session_id: str | None = None
    reason: str
    steps: tuple[str, ...]
    """The path, after the question itself."""
    memory_id: str | None = None
    """The past work that makes this person a candidate."""


class Answer(Record):
    """Its text lives in its memory only, so forgetting that is enough."""

    question_id: str
    person_id: str
    session_id: str | None = None
    known: bool
    memory_id: str | None = None
    remark: str | None = None
    """What came with an "I don't know"."""


class Question(Record):
    person_id: str
    session_id: str
    scope: str
    text: str
    component_ids: tuple[str, ...]
    state: QuestionState
    version: int = 1
    matches: Packed[tuple[Match, ...]] = ()
    """What memory offered when it was asked."""
    routes: Packed[tuple[Route, ...]] = ()
    answers: Annotated[tuple[Answer, ...], AfterValidator(lambda all: sorted(all, key=lambda a: a.created_at))] = Field(
        (), exclude=True
    )


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Question]:
    return await caller.by_id(Question, _BY_ID, ids)


async def hits(caller: Caller, question: Question) -> Sequence[Hit]:
    """Ranked anew for this viewer, so that nothing hidden, forgotten or since superseded shows."""
    return (await rank(caller, question.matches, len(question.matches), question.component_ids)).hits


KnownQuestion = Annotated[Question, Lookup("question", by_id)]
