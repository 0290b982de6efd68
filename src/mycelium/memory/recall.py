"""`recall`: search for the memories that match a text, rank them, and add warnings."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from mycelium.common import limits
from mycelium.common.scrubbing import scrub, scrub_query
from mycelium.core import session
from mycelium.core.caller import Caller
from mycelium.gate import Raw
from mycelium.memory import learned_wordings, queries
from mycelium.memory.code import error_hashes, similarity
from mycelium.memory.code.inputs import FootprintInput, values
from mycelium.memory.hits import Hit, rank
from mycelium.memory.ranking import ScoreParts
from mycelium.memory.recall_warnings import RecallWarning, warnings_for
from mycelium.memory.records import Memory
from mycelium.memory.restraint import CANDIDATES, HeldBack, restrain
from mycelium.search.candidates import search
from mycelium.search.relevance import CLOSE, CodeEvidence, Match, plausible
from mycelium.search.terms import terms
from mycelium.search.weak_matches import rerank_if_weak

NEAR_DUPLICATE = 0.6


class RecallMethod(StrEnum):
    FUSED = "FUSED"
    VECTOR_ONLY = "VECTOR_ONLY"


@dataclass(frozen=True)
class Recall:
    text: str
    hits: Sequence[Hit]
    warnings: Sequence[RecallWarning] = ()
    unasked: bool = False
    held_back: Sequence[HeldBack] = ()


async def recall(
    caller: Caller,
    text: str,
    first: int,
    *,
    components: Sequence[str] | None,
    session_id: str | None,
    min_relevance: float | None,
    method: RecallMethod,
    approach: str | None,
    environment: Sequence[str],
    footprint: Raw | None = None,
    unasked: bool = False,
) -> Recall:
    limits.check_length("text", text)
    limits.check_length("approach", approach or "")
    limits.check_range("first", first, 0, limits.RECALL_HITS)
    limits.check_range("minRelevance", min_relevance or 0, 0, 1)
    limits.check_range("environment", len(environment), 0, limits.LIST_ITEMS)
    own = None if session_id is None else await session.own(caller, session_id)
    hints = {component.id for component in caller.components_named(components)} | set(own.component_ids if own else ())

    text = scrub_query(text)
    by_code = _code_evidence(caller, text, footprint) if method is RecallMethod.FUSED else None
    matches = await search(caller, text, nearest=2 * first, by_code=by_code)
    if method is RecallMethod.VECTOR_ONLY:
        return Recall(text, await _nearest(caller, matches, first))
    held_back: list[HeldBack] = []
    if unasked:
        close = await filter_matches(caller, text, matches, max(min_relevance or 0, CLOSE))
        ranking, held_back = restrain(await rank(caller, close, CANDIDATES, hints))
        ranking = replace(ranking, hits=ranking.hits[:first])
    else:
        ranking = await rank(caller, await filter_matches(caller, text, matches, min_relevance), first, hints)
    if own:
        await learned_wordings.save_search(caller, own, scrub(text), ranking.hits)
    here = [part[: limits.NAME] for part in environment]
    hits = [replace(hit, environment=here) for hit in ranking.hits]
    warnings = await warnings_for(caller, text, approach and scrub_query(approach), ranking)
    return Recall(text, hits, warnings, unasked, held_back)


async def _code_evidence(caller: Caller, text: str, footprint: Raw | None) -> dict[str, CodeEvidence]:
    evidence = {}
    if footprint is not None:
        given = await FootprintInput.of_argument(caller, "footprint", footprint)
        evidence = await similarity.evidence_for(caller, given.project, values(given.files))
    for id in await error_hashes.memories_with(caller, text):
        evidence[id] = replace(evidence.get(id, CodeEvidence()), same_error=True)
    return evidence


async def filter_matches(
    caller: Caller, text: str, matches: Sequence[Match], min_relevance: float | None = None
) -> list[Match]:
    """Keep the matches that reach `min_relevance` or, if that is None, the plausible ones."""
    if min_relevance is None and not terms(text[: limits.SHORT_TEXT]):  # Only punctuation and stop words.
        return [match for match in matches if match.relevance >= CLOSE or match.code.strength]
    if (min_relevance or 0) < CLOSE:
        matches = await rerank_if_weak(caller, text, matches)
    return plausible(matches) if min_relevance is None else [m for m in matches if m.relevance >= min_relevance]


async def _nearest(caller: Caller, matches: list[Match], first: int) -> list[Hit]:
    nearest = sorted(matches, key=lambda match: -match.semantic)[:first]
    found = await queries.by_id(caller, [match.memory_id for match in nearest])
    return [Hit(found[m.memory_id], m.semantic, ScoreParts(m)) for m in nearest if m.memory_id in found]


async def near_duplicates(caller: Caller, memory: Memory) -> list[Hit]:
    """Current memories, including failed ones, that have nearly the same problem and are not yet linked to `memory`."""
    linked = {memory.id, *memory.supersedes_ids, *memory.builds_on_ids}
    close = [match for match in await search(caller, memory.problem) if match.relevance >= NEAR_DUPLICATE]
    ranking = await rank(caller, [match for match in close if match.memory_id not in linked], 5)
    found = [hit for hit in (*ranking.hits, *ranking.failed) if hit.memory.id not in linked]
    return sorted(found, key=lambda hit: -hit.relevance)[:5]
