"""Recall: find what matches, walk past whatever has been superseded, and rank what is left."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from mycelium import limits
from mycelium.caller import Caller
from mycelium.memory import ranking, reading
from mycelium.memory.records import Memory
from mycelium.memory.search import Match, search
from mycelium.scrub import scrub

MIN_RELEVANCE = 0.40
"""Drops what is off topic. It does not claim that what passes is the same problem."""


class RecallMethod(StrEnum):
    FUSED = "FUSED"
    VECTOR_ONLY = "VECTOR_ONLY"


@dataclass(frozen=True)
class Skipped:
    memory: Memory
    reason: str


@dataclass(frozen=True)
class Hit:
    memory: Memory
    relevance: float
    score: float
    skipped: Sequence[Skipped] = ()


@dataclass(frozen=True)
class Recall:
    hits: Sequence[Hit]


async def recall(
    caller: Caller,
    text: str,
    first: int = 5,
    component_ids: Collection[str] = (),
    min_relevance: float | None = None,
    method: RecallMethod = RecallMethod.FUSED,
) -> Recall:
    cut = MIN_RELEVANCE if min_relevance is None else min_relevance
    limits.short_enough("text", text)
    limits.within("first", first, 0, limits.RECALL_HITS)
    limits.within("minRelevance", cut, 0, 1)
    matches = await search(caller, scrub(text), nearest=2 * first) if first else []
    if method is RecallMethod.VECTOR_ONLY:
        return await _nearest(caller, matches, first)
    return Recall(await rank(caller, [match for match in matches if match.relevance >= cut], first, component_ids))


async def rank(caller: Caller, matches: Sequence[Match], first: int, component_ids: Collection[str]) -> list[Hit]:
    """The best current memories that these matches, most relevant first, lead to."""
    known: dict[str, Memory] = {}
    hits: list[Hit] = []
    taken = 0
    # Memories are loaded only while one of those left could still earn a place.
    while taken < len(matches):
        if len(hits) == first and matches[taken].relevance * ranking.MOST_GAIN < hits[-1].score:
            break
        taken += max(2 * first, taken, 10)
        await _load_with_successors(caller, [match.memory_id for match in matches[:taken]], known)
        hits = _ranked(matches[:taken], known, component_ids)[:first]
    return hits


async def _nearest(caller: Caller, matches: list[Match], first: int) -> Recall:
    nearest = sorted(matches, key=lambda match: -match.semantic)[:first]
    found = await reading.by_id(caller, [match.memory_id for match in nearest])
    return Recall([Hit(found[m.memory_id], m.semantic, m.semantic) for m in nearest if m.memory_id in found])


async def _load_with_successors(caller: Caller, ids: list[str], known: dict[str, Memory]) -> None:
    while found := await reading.by_id(caller, [id for id in ids if id not in known]):
        known |= found
        ids = [succession.successor_id for memory in found.values() for succession in memory.successions]


def _ranked(matches: Sequence[Match], known: dict[str, Memory], component_ids: Collection[str]) -> list[Hit]:
    relevance: dict[str, float] = {}
    skipped: dict[str, dict[str, Skipped]] = {}
    for match in matches:
        for current, passed in _to_the_end(match.memory_id, known):
            relevance.setdefault(current, match.relevance)  # Matches come best first.
            for step in passed:
                skipped.setdefault(current, {}).setdefault(step.memory.id, step)
    hits = [
        Hit(
            known[id],
            value,
            ranking.score(known[id], value, component_ids),
            list(skipped.get(id, {}).values()),
        )
        for id, value in relevance.items()
    ]
    return sorted(hits, key=lambda hit: (hit.score, hit.memory.created_at), reverse=True)


def _to_the_end(start: str, known: dict[str, Memory]) -> Iterator[tuple[str, list[Skipped]]]:
    """Each current memory that stands for this one, and the shortest way there."""
    ways: dict[str, list[Skipped]] = {start: []}
    pending = [start] if start in known else []
    for id in pending:
        successions = [s for s in known[id].successions if s.successor_id in known]
        if not successions:
            yield id, ways[id]
        for succession in successions:
            if succession.successor_id not in ways:
                reason = f"Superseded by “{known[succession.successor_id].title}”"
                reason += f": {succession.reason}" if succession.reason else "."
                ways[succession.successor_id] = [*ways[id], Skipped(known[id], reason)]
                pending.append(succession.successor_id)
