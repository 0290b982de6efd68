"""Turning search matches into hits: follow supersession, separate the failed memories, and rank the rest."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass

from mycelium.core.caller import Caller
from mycelium.memory import queries, ranking
from mycelium.memory.environments import Environment
from mycelium.memory.ranking import ScoreParts
from mycelium.memory.records import Memory
from mycelium.memory.trust import MemoryStatus, status
from mycelium.search.relevance import Match, MatchKind


@dataclass(frozen=True)
class Skipped:
    memory: Memory
    reason: str
    linked_by: str | None


@dataclass(frozen=True)
class Hit:
    memory: Memory
    relevance: float
    parts: ScoreParts
    skipped: Sequence[Skipped] = ()
    environment: Environment = ()  # The caller's, to compare the memory's with.

    @property
    def score(self) -> float:
        return self.relevance + self.parts.adjustment

    @property
    def match(self) -> MatchKind:
        return self.parts.match.kind

    @property
    def with_skipped(self) -> list[Memory]:
        return [self.memory, *(step.memory for step in self.skipped)]


@dataclass(frozen=True)
class Ranking:
    hits: Sequence[Hit] = ()
    failed: Sequence[Hit] = ()
    """FAILED memories that would otherwise be hits, and the FAILED successors of hits. These become warnings."""


async def rank(caller: Caller, matches: Sequence[Match], first: int, component_ids: Collection[str] = ()) -> Ranking:
    """The best `first` current memories that the matches lead to. `matches` must be sorted by relevance."""
    if not (first and matches):
        return Ranking()
    known: dict[str, Memory] = {}
    best, depth = Ranking(), first
    # Among the closest matches, a superseded one is shown as skipped even if it could not be a hit itself.
    taken = {match.memory_id for match in matches[: max(2 * first, 10)] if not match.is_plain}
    considered: list[Match] = []
    # Load only the memories that could outscore the last hit. While hits are missing, look twice as deep each time.
    while len(considered) < len(matches):
        is_full = len(best.hits) == first
        bar = best.hits[-1].score if is_full else matches[:depth][-1].relevance
        taken |= {match.memory_id for match in matches if ranking.highest_score(match, component_ids) >= bar}
        before, considered = len(considered), [match for match in matches if match.memory_id in taken]
        if is_full and len(considered) == before:
            break
        new = [match.memory_id for match in considered if match.memory_id not in known]
        known |= await queries.with_all_successors(caller, new)
        best, depth = _best(considered, known, first, component_ids), 2 * len(considered)
    return Ranking(best.hits, _with_failed_successors(best, known))


def _best(matches: Sequence[Match], known: dict[str, Memory], first: int, component_ids: Collection[str]) -> Ranking:
    sound: list[Hit] = []
    failed: list[Hit] = []
    for hit in _ranked(matches, known, component_ids):
        if len(sound) < first and not hit.memory.expired:
            (failed if status(hit.memory) is MemoryStatus.FAILED else sound).append(hit)
    return Ranking(sound, failed[:first])


def _with_failed_successors(ranked: Ranking, known: dict[str, Memory]) -> list[Hit]:
    """Add each hit's failed successors, even if they did not match: an agent should know what failed in its place."""
    failed = {hit.memory.id: hit for hit in ranked.failed}
    for hit in (*ranked.hits, *ranked.failed):
        for link in (*hit.memory.lapsed, *hit.memory.proposals):
            if not (rival := known[link.successor_id]).expired and status(rival) is MemoryStatus.FAILED:
                failed.setdefault(rival.id, Hit(rival, hit.relevance, hit.parts))
    return list(failed.values())


def _ranked(matches: Sequence[Match], known: dict[str, Memory], component_ids: Collection[str]) -> list[Hit]:
    best: dict[str, Match] = {}
    skipped: dict[str, dict[str, Skipped]] = {}
    for match in matches:
        for current, passed in _current_successors(match.memory_id, known):
            best.setdefault(current, match)
            for step in passed:
                skipped.setdefault(current, {}).setdefault(step.memory.id, step)
    hits = [
        Hit(known[id], match.relevance, ranking.parts(known[id], match, component_ids), [*skipped.get(id, {}).values()])
        for id, match in best.items()
    ]
    return sorted(hits, key=lambda hit: (hit.score, hit.memory.created_at), reverse=True)


def _current_successors(start: str, known: dict[str, Memory]) -> Iterator[tuple[str, list[Skipped]]]:
    """Yield each current memory that replaces `start`, or `start` itself, with the memories skipped on the way."""
    paths: dict[str, list[Skipped]] = {start: []}
    pending = [start] if start in known else []
    for id in pending:
        successions = [s for s in known[id].successions if s.successor_id in known]
        if not successions:
            yield id, paths[id]
        for succession in successions:
            if succession.successor_id not in paths:
                reason = f"Superseded by “{known[succession.successor_id].title}”"
                reason += f": {succession.reason}" if succession.reason else "."
                paths[succession.successor_id] = [*paths[id], Skipped(known[id], reason, succession.person_id)]
                pending.append(succession.successor_id)
