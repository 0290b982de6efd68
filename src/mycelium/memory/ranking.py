"""From relevance to score.

The adjustments are small on purpose: on real data, a boost of up to 2x that is unrelated to relevance cuts the
share of right first hits by a third.
"""

from collections.abc import Collection

from mycelium.memory.records import Memory
from mycelium.memory.trust import MemoryStatus, status

_TRUST = {
    MemoryStatus.VERIFIED: 0.04,
    MemoryStatus.CLAIMED: 0.0,
    MemoryStatus.DISPUTED: -0.04,
    MemoryStatus.FAILED: -0.10,
}
_EFFORT, _REUSE, _COMPONENT = 0.02, 0.02, 0.02


def score(memory: Memory, relevance: float, component_ids: Collection[str]) -> float:
    effort = max((memory.effort_minutes or 0) / 240, (memory.attempts or 0) / 8)
    adjustment = (
        _TRUST[status(memory)]
        + _EFFORT * min(effort, 1)
        + _REUSE * (1 - 0.5 ** len(memory.reuses))
        + _COMPONENT * any(id in component_ids for id in memory.component_ids)
    )
    return relevance * (1 + adjustment)


MOST_GAIN = 1 + max(_TRUST.values()) + _EFFORT + _REUSE + _COMPONENT
