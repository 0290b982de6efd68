"""The records of a question, its routes and its answers, and the queries that read them."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from mycelium.common.errors import Rejected
from mycelium.core.caller import Caller
from mycelium.core.paging import IndexedListing, Page
from mycelium.gate import Lookup
from mycelium.graph import Packed, Read, Record, Time, Unchanged
from mycelium.memory.hits import Hit, rank
from mycelium.search.relevance import Match
from mycelium.search.same_wording import is_personal, same_wording

RETURN_QUESTION = """
    RETURN n {.id, .created_at, .person_id, .scope, .asked_scope, .text, .component_ids, .project_key, .state,
              session_component_ids: coalesce(n.session_component_ids, []),
              .version, .matches, .routes, .askers, .reply_seconds, .deadline} AS node,
           [(n)<-[:ANSWERS]-(a:Answer) | properties(a)] AS answers
    """
_BY_ID = Read("question.by_id", f"\n    MATCH (n:Question) WHERE n.id IN $ids{RETURN_QUESTION}")
_ANSWERS_BY_ID = Read(
    "answer.by_id",
    "MATCH (any a:Answer) WHERE a.id IN $ids WITH a MATCH (a)-[:ANSWERS]->(q:Question) RETURN properties(a) AS node",
)


class QuestionState(StrEnum):
    ANSWERED_FROM_MEMORY = "ANSWERED_FROM_MEMORY"
    ROUTED = "ROUTED"
    ANSWERED = "ANSWERED"
    UNANSWERED = "UNANSWERED"


class RouteState(StrEnum):
    ASKED = "ASKED"
    REPLIED = "REPLIED"
    SILENT = "SILENT"
    GONE = "GONE"


class Route(BaseModel, frozen=True):
    person_id: str
    session_id: str | None = None
    state: RouteState = RouteState.ASKED
    reason: str
    steps: tuple[str, ...]
    """The steps from the question to the person, for `Route.path` in the API."""
    memory_id: str | None = None
    """The past work that makes this person a candidate."""


class Asker(BaseModel, frozen=True):
    person_id: str
    session_id: str | None = None


class Answer(Record):
    """A reply. Its text is stored only in its ANSWER memory, so that forgetting the memory erases it."""

    question_id: str
    person_id: str
    session_id: str | None = None
    known: bool
    memory_id: str | None = None
    remark: str | None = None
    """The text of an "I don't know" reply, which has no memory."""


class Question(Record):
    person_id: str
    scope: str
    asked_scope: str
    """The asking session's scope. `scope` is narrower while a hidden memory is the answer, so as not to reveal it."""
    text: str
    component_ids: tuple[str, ...]
    project_key: str = ""
    session_component_ids: tuple[str, ...] = ()
    """`project_key` and these come from the asking session. `is_same_as` compares them."""
    state: QuestionState
    version: int = 1
    matches: Packed[tuple[Match, ...]] = ()
    """The recall matches from when the question was asked."""
    routes: Packed[tuple[Route, ...]] = ()
    askers: Packed[tuple[Asker, ...]]
    reply_seconds: int
    deadline: Time | None = None
    answers: Annotated[tuple[Answer, ...], AfterValidator(lambda all: sorted(all, key=lambda a: a.created_at))] = Field(
        (), exclude=True
    )

    def is_same_as(self, other: "Question") -> bool:
        """Whether one answer serves both. Without components, "How do I restart it?" depends on the asker's work."""
        if not same_wording(self.text, other.text) or set(self.component_ids) != set(other.component_ids):
            return False
        if is_personal(self.text) and self.person_id != other.person_id:
            return False
        places = [
            ({self.project_key} - {""}, {other.project_key} - {""}),
            (set(self.session_component_ids), set(other.session_component_ids)),
        ]
        return bool(self.component_ids) or not any(
            ours and theirs and ours.isdisjoint(theirs) for ours, theirs in places
        )

    @property
    def erased(self) -> bool:
        return self.text == "[forgotten]"

    def require_text(self) -> None:
        if self.erased:
            message = "This question was erased when its answer was forgotten. It has to be asked again."
            raise Rejected.at("questionId", code="FORGOTTEN", message=message)

    @property
    def asker_ids(self) -> list[str]:
        return list(dict.fromkeys(asker.person_id for asker in self.askers))

    @property
    def awaited_ids(self) -> list[str]:
        """The people who were asked and have not replied, even past their deadline: a late answer is accepted."""
        answered = self.state is QuestionState.ANSWERED
        return [] if answered else [route.person_id for route in self.routes if route.state is not RouteState.REPLIED]


_LIST = IndexedListing(
    "question.list",
    "Question",
    {
        "state": "n.state = $state",
        "asker": "$asker IN n.asker_ids",
        "awaited": "$awaited IN n.awaited_ids AND n.text <> '[forgotten]'",
        "component": "$component IN n.component_ids",
    },
)


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Question]:
    return await caller.by_id(Question, _BY_ID, ids)


async def answers_by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Answer]:
    return await caller.by_id(Answer, _ANSWERS_BY_ID, ids)


async def questions(
    caller: Caller,
    first: int,
    after: str | None,
    *,
    state: QuestionState | None,
    for_me: bool,
    asker_id: str | None,
    component: str | None,
) -> Page[Question]:
    awaited = caller.person.id if for_me else None
    given = {"state": state, "asker": asker_id, "awaited": awaited, "component": caller.component_id(component)}
    return await _LIST.page_by_id(caller, by_id, first, after, given)


async def hits(caller: Caller, question: Question) -> Sequence[Hit]:
    """Rank the stored matches again for this viewer, to drop hidden and forgotten memories and follow successors."""
    return (await rank(caller, question.matches, len(question.matches), question.component_ids)).hits


AS_READ = Unchanged("question.as_read", "Question", "version")
KnownQuestion = Annotated[Question, Lookup("question", by_id, AS_READ)]
