"""A hit's score: its relevance, adjusted for trust, effort, reuse and component.

The adjustments are small on purpose: on real data, a boost of up to 2x that is unrelated to relevance cuts the
share of right first hits by a third.
"""

from collections.abc import Collection
from dataclasses import dataclass

from mycelium.memory.records import Memory
from mycelium.memory.trust import MemoryStatus, is_gone, status
from mycelium.search.relevance import Match

_TRUST = {MemoryStatus.VERIFIED: 0.04, MemoryStatus.DISPUTED: -0.04}
_EFFORT, _REUSE, _COMPONENT = 0.02, 0.02, 0.02


@dataclass(frozen=True)
class ScoreParts:
    """The amount that each adjustment adds to the match's relevance."""

    match: Match
    trust: float = 0
    effort: float = 0
    reuse: float = 0
    component: float = 0
    gone: float = 0
    """-1 if the fix's code is gone, which puts it after every other hit."""

    @property
    def adjustment(self) -> float:
        return self.trust + self.effort + self.reuse + self.component + self.gone


def highest_score(match: Match, component_ids: Collection[str]) -> float:
    """A bound on the score of any hit that the match leads to, known before its memory is loaded."""
    earned = 0 if match.is_plain else max(_TRUST.values()) + _EFFORT + _REUSE
    return match.relevance * (1 + earned + _COMPONENT * bool(component_ids))


def parts(memory: Memory, match: Match, component_ids: Collection[str]) -> ScoreParts:
    effort = max((memory.effort_minutes or 0) / 240, (memory.attempts or 0) / 8)
    reuses = sum(1 if memory.proves(reuse) else 0.5 for reuse in memory.reuses)
    return ScoreParts(
        match,
        trust=match.relevance * _TRUST.get(status(memory), 0),
        effort=match.relevance * _EFFORT * min(effort, 1),
        reuse=match.relevance * _REUSE * (1 - 0.5**reuses),
        component=match.relevance * _COMPONENT * any(id in component_ids for id in memory.component_ids),
        gone=-1 if is_gone(memory) else 0,
    )
