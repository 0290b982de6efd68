"""A memory as one viewer sees it."""

from enum import StrEnum
from functools import cached_property
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, Field

from mycelium.graph import Record

T = TypeVar("T")
FromEdges = Annotated[tuple[T, ...], Field(exclude=True, default=())]

FORGOTTEN = "forgotten"
"""The scope of a tombstone. Nobody holds it."""

_TITLE_LENGTH = 200


class MemoryKind(StrEnum):
    FIX = "FIX"
    ANSWER = "ANSWER"
    PLAN = "PLAN"
    NOTE = "NOTE"


class LessonKind(StrEnum):
    PITFALL = "PITFALL"
    TIP = "TIP"
    DEAD_END = "DEAD_END"


class Lesson(Record):
    memory_id: str
    position: int
    kind: LessonKind
    text: str


class Outcome(Record):
    """One person's report of what happened when they used a memory."""

    memory_id: str
    person_id: str
    team_id: str | None = None
    session_id: str | None = None
    worked: bool
    note: str | None = None


class Succession(BaseModel, frozen=True):
    successor_id: str
    reason: str | None = None
    forgotten: bool = False


class Memory(Record):
    kind: MemoryKind
    scope: str
    author_id: str
    team_id: str | None = None
    session_id: str | None = None
    project: str | None = None
    component_ids: tuple[str, ...] = ()
    problem: str
    solution: str
    effort_minutes: int | None = None
    attempts: int | None = None
    tokens: int | None = None
    external_id: str | None = None
    external_digest: str | None = None
    fingerprint: str | None = None
    """Equal for an exact repeat by the same author."""

    lessons: Annotated[FromEdges[Lesson], AfterValidator(lambda all: sorted(all, key=lambda one: one.position))]
    outcomes: Annotated[FromEdges[Outcome], AfterValidator(lambda all: sorted(all, key=lambda one: one.created_at))]
    successions: FromEdges[Succession]
    supersedes_ids: FromEdges[str]
    builds_on_ids: FromEdges[str]

    @property
    def title(self) -> str:
        return title_of(self.problem)

    @cached_property
    def verdicts(self) -> dict[str, Outcome]:
        """Each person's latest report: repeating one adds no weight, and a person may change their mind."""
        return {outcome.person_id: outcome for outcome in self.outcomes}

    @property
    def reuses(self) -> list[Outcome]:
        """The reports that credit the author."""
        return [v for v in self.verdicts.values() if v.worked and v.person_id != self.author_id]


def title_of(text: str) -> str:
    title = text.strip().partition("\n")[0].strip()
    return title if len(title) <= _TITLE_LENGTH else title[: _TITLE_LENGTH - 1] + "…"
