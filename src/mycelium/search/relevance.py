"""The relevance score of a search match, and the `MatchKind` that is shown with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum

CLOSE = 0.33
"""The relevance at which a match counts as being on the same topic, though not necessarily the same problem."""
_PLAUSIBLE = 0.2
"""The semantic similarity below which a weak match is not shown."""
_OUTCLASSED = 0.5
"""A weak match is left out if it has less than this share of the best match's relevance."""

_NEARLY_CLOSE = CLOSE - 0.01
_EXACT_LIFT = 0.9
_SAME_ERROR = 0.7
_LEARNED_DISCOUNT = 0.05
_CHANCE, _NO_CHANCE, _LEAST_WORD_WEIGHT = 0.25, 0.4, 0.1


class MatchKind(StrEnum):
    SAME_ERROR = "SAME_ERROR"
    SAME_CODE = "SAME_CODE"
    CLOSE = "CLOSE"
    WEAK = "WEAK"


@dataclass(frozen=True)
class CodeEvidence:
    """What a memory has in common with the asker's code and error, apart from words."""

    strength: float = 0.0
    """From 0 to 1."""
    same_lines: bool = False
    """Whether the asker changes a line that the memory's change made."""
    only_files: bool = False
    """Whether it shares nothing but files: no line and no symbol."""
    same_error: bool = False


@dataclass(slots=True)
class Match:
    memory_id: str
    author_id: str
    created_at: datetime
    semantic: float
    lexical: float
    exact: float = 0.0
    """From 0 to 1: the strength of an exact match on a rare identifier, or on all the terms of one query line."""
    learned: bool = False
    """Whether the match is on a phrasing learned from a confirmed search, instead of the memory's own text."""
    shares: MatchKind | None = None
    """SAME_ERROR or SAME_CODE, if the exact match is strong enough to claim that."""
    crowding: float = 0.0
    """The penalty that `weak_matches.py` gives a match for resembling many other candidates."""
    code: CodeEvidence = field(default_factory=CodeEvidence)
    is_plain: bool = False
    """Whether the memory has no outcome, successor or recorded effort, so that ranking may not need to load it."""
    by_words: float = field(init=False)
    """The relevance without the lift from shared code."""
    relevance: float = field(init=False)

    def __post_init__(self) -> None:
        # Discount `lexical` when overall similarity is low, or a word shared by chance would outrank a paraphrase.
        beyond_chance = ((self.semantic + self.lexical) / 2 - _CHANCE) / (_NO_CHANCE - _CHANCE)
        likeness = (self.semantic + self.lexical * min(max(beyond_chance, _LEAST_WORD_WEIGHT), 1)) / 2
        lifted = likeness + (1 - likeness) * _EXACT_LIFT * max(self.exact, _SAME_ERROR * self.code.same_error)
        self.by_words = by_words = max(0.0, lifted - _LEARNED_DISCOUNT * self.learned - self.crowding)
        # Many problems share a file, so that reorders the weak matches, but makes none of them close.
        ceiling = _NEARLY_CLOSE if self.code.only_files and by_words < CLOSE else 1
        self.relevance = by_words + max(ceiling - by_words, 0) * self.code.strength

    @property
    def kind(self) -> MatchKind:
        if self.relevance < CLOSE:
            return MatchKind.WEAK
        if self.code.same_error or self.shares is MatchKind.SAME_ERROR:
            return MatchKind.SAME_ERROR
        return MatchKind.SAME_CODE if self.code.same_lines else self.shares or MatchKind.CLOSE

    @property
    def is_plausible(self) -> bool:
        return self.relevance >= CLOSE or self.semantic >= _PLAUSIBLE or self.code.strength > 0


def plausible(matches: Sequence[Match]) -> list[Match]:
    """Drop the matches that are too weak to show, alone or beside the best. `matches` must be sorted best first."""
    least = min(CLOSE, matches[0].relevance * _OUTCLASSED) if matches else 0
    return [match for match in matches if match.is_plausible and match.relevance >= least]
