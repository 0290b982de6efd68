"""The records of a memory, its lessons and successor links, as read for one viewer."""

from collections.abc import Callable, Iterable, Sequence
from enum import StrEnum
from functools import wraps
from typing import Annotated, TypeVar

from pydantic import AfterValidator, BaseModel, Field, PlainValidator

from mycelium.common.code.freshness import Freshness, overall
from mycelium.graph import Record, Time
from mycelium.graph.records import EPOCH, Packed
from mycelium.memory.evidence import Verdict
from mycelium.memory.reports import Outcome, Reports

T = TypeVar("T")
FromEdges = Annotated[tuple[T, ...], Field(exclude=True, default=())]

FORGOTTEN = "forgotten"
"""The scope of a forgotten memory's tombstone. No viewer has this scope."""

_TITLE_LENGTH = 200


class MemoryKind(StrEnum):
    FIX = "FIX"
    ANSWER = "ANSWER"
    PLAN = "PLAN"
    NOTE = "NOTE"


class MemoryFreshness(StrEnum):
    INTACT = "INTACT"
    CHANGED = "CHANGED"
    GONE = "GONE"
    NOT_LANDED = "NOT_LANDED"
    NO_ANCHORS = "NO_ANCHORS"


class LessonKind(StrEnum):
    PITFALL = "PITFALL"
    TIP = "TIP"
    DEAD_END = "DEAD_END"


class SourceKind(StrEnum):
    COMMIT = "COMMIT"
    TRANSCRIPT = "TRANSCRIPT"
    DOCUMENT = "DOCUMENT"
    OTHER = "OTHER"
    REJECTED_PULL_REQUEST = "REJECTED_PULL_REQUEST"


class Source(BaseModel, frozen=True):
    kind: SourceKind
    name: str
    url: str | None = None
    issue: str | None = None
    quotes_outsider: bool = False

    @property
    def labels(self) -> dict[str, str]:
        """For a quoted block, whose labels are never cut short."""
        return {"source": self.name} | ({"quotes": "an outsider"} if self.quotes_outsider else {})


class Lesson(Record):
    memory_id: str
    position: int
    kind: LessonKind
    text: str


class Succession(BaseModel, frozen=True):
    """A SUPERSEDES link."""

    predecessor_id: str
    successor_id: str
    created_at: Time
    reason: str | None = None
    person_id: str | None = None
    """Who made the link and wrote `reason`."""
    accepted: bool = False
    """Accepted by the old memory's author, a member of its room or an admin, so that it needs no evidence."""
    is_revision: bool = False
    """Both memories are versions of one note, plan or document, so the older one never becomes current again."""
    forgotten: bool = False
    """Whether the successor is a tombstone."""


def from_reports(derive: Callable[["Memory"], T]) -> Callable[["Memory"], T]:
    """Keep a function's result with the memory's reports. It may read only those, and the fields in the key below."""

    @wraps(derive)
    def derived(memory: "Memory") -> T:
        key = derive, memory.author_id, memory.amended_at, memory.environment, memory.ci_only
        return memory.outcomes.derive(key, lambda: derive(memory))

    return derived


class Memory(Record):
    kind: MemoryKind
    scope: str
    author_id: str
    team_id: str | None = None
    session_id: str | None = None
    room_id: str | None = None
    """Set for a room's note or plan, which changes only through the room."""
    project: str | None = None
    component_ids: tuple[str, ...] = ()
    category: str | None = None
    environment: tuple[str, ...] = ()
    problem: str
    solution: str
    effort_minutes: int | None = None
    attempts: int | None = None
    tokens: int | None = None
    external_id: str | None = None
    external_digest: str | None = None
    edition: int | None = None
    """Counts from 0 among the memories that were imported under the same external id."""
    source: Packed[Source] | None = None
    source_version: str | None = None
    fingerprint: str | None = None
    """A digest of the author and the input, by which `remember` detects an exact repeat."""
    amended_at: Time | None = None
    dismissed_ids: tuple[str, ...] = ()
    """Successors that were turned down with `dismissSuccessor`."""
    expires_at: Time | None = None
    version: int = 1

    lessons: Annotated[FromEdges[Lesson], AfterValidator(lambda all: sorted(all, key=lambda one: one.position))]
    outcomes: Annotated[Reports, PlainValidator(Reports.oldest_first)] = Field(default_factory=Reports, exclude=True)
    successions: FromEdges[Succession]
    """The links that supersede this memory. Until `succession.classify` runs, also the proposals and lapsed links."""
    proposals: FromEdges[Succession]
    """Links from successors that have too little evidence to supersede this memory."""
    lapsed: FromEdges[Succession]
    """Links from successors that have since failed or expired."""
    supersedes_ids: FromEdges[str]
    builds_on_ids: FromEdges[str]
    breaking_changes: FromEdges[Time]
    code_states: FromEdges[str]
    """The state on the default branch of each main file of its own change. Empty text for one that has not landed."""
    amendments: int = Field(0, exclude=True)
    has_predecessors: bool = Field(False, exclude=True)
    """Unlike `supersedes_ids`, this counts forgotten ones, which may have predecessors of their own."""
    ci_only: bool = Field(False, exclude=True)
    """Whether the org counts only evidence from CI keys."""
    read_at: Time = Field(EPOCH, exclude=True)

    @property
    def title(self) -> str:
        return title_of(self.problem)

    @property
    def expired(self) -> bool:
        """A rejection also ends once most of its files have its lines on the default branch."""
        if self.is_rejection and 2 * sum(map(bool, self.code_states)) > len(self.code_states):
            return True
        return self.expires_at is not None and self.expires_at <= self.read_at

    @property
    def is_rejection(self) -> bool:
        return self.source is not None and self.source.kind is SourceKind.REJECTED_PULL_REQUEST

    @property
    def is_commit(self) -> bool:
        return self.source is not None and self.source.kind is SourceKind.COMMIT

    @property
    def advice(self) -> str:
        """What to do. A commit's message is its problem and its remedy in one, and its solution only names the code."""
        explained = not self.is_commit or (self.source and self.source.issue) or self.title in self.solution
        return self.solution if explained else f"{self.problem}\n\n{self.solution}"

    @property
    def has_landed(self) -> bool:
        return any(self.code_states)

    @property
    def freshness(self) -> MemoryFreshness:
        if not self.code_states:
            return MemoryFreshness.NO_ANCHORS
        state = overall(Freshness(each) if each else None for each in self.code_states)
        return MemoryFreshness(state) if state else MemoryFreshness.NOT_LANDED

    @property
    def text_version(self) -> int:
        """The API's `version`. Unlike the stored `version` it ignores reports and links, which make no edit stale."""
        return self.amendments + 1

    @property
    def successor_links(self) -> tuple[Succession, ...]:
        return (*self.successions, *self.proposals, *self.lapsed)

    @property
    def dead_ends(self) -> list[Lesson]:
        return [lesson for lesson in self.lessons if lesson.kind is LessonKind.DEAD_END]

    def proves(self, outcome: Outcome) -> bool:
        """Whether the outcome counts as proof: a conclusive test run, from CI if the org requires that."""
        return outcome.verdict in (Verdict.PASSED, Verdict.FAILED) and (outcome.by_ci or not self.ci_only)

    @property
    @from_reports
    def effective_reports(self) -> Sequence[Outcome]:
        return self.outcomes.effective(self.proves)

    def is_about_current_text(self, report: Outcome) -> bool:
        return self.amended_at is None or report.created_at > self.amended_at

    @property
    @from_reports
    def reuses(self) -> Sequence[Outcome]:
        """One success for each person other than the author, since the last amendment. CI reports do not count."""
        return self._credits(filter(self.is_about_current_text, self.effective_reports))

    @property
    def reuses_of_any_text(self) -> list[Outcome]:
        """Like `reuses`, but including reports from before an amendment, whose savings still count."""
        return self._credits(self.effective_reports)

    def _credits(self, reports: Iterable[Outcome]) -> list[Outcome]:
        credits = [r for r in reports if r.worked and r.person_id != self.author_id and not r.by_ci]
        return list({report.person_id: report for report in reversed(credits)}.values())


def title_of(text: str) -> str:
    title = text.strip().partition("\n")[0].strip()
    return title if len(title) <= _TITLE_LENGTH else title[: _TITLE_LENGTH - 1] + "…"
