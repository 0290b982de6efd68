"""Reranks the candidates when none is a close match, as when a query describes a problem in different words."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from mycelium.common import tasks
from mycelium.core.caller import Caller
from mycelium.graph import Read
from mycelium.search.log_summary import summarise
from mycelium.search.relevance import CLOSE, Match

_LONG_TEXT = 400
"""Characters. A longer query shares words with any relevant memory, so its first ranking is kept."""
_CANDIDATES = 50
_SHORT_PROBLEM = 200
"""Characters. A shorter problem says little, so the query is also compared with the memory's solution."""
_SOLUTIONS_READ = 10
_SOLUTION_WEIGHT = 0.5
_CROWDING_WEIGHT = 0.25
_MILLIONTHS = 1_000_000

# The database compares the candidates with each other, because reading all their vectors takes five times as long.
_COMPARED = Read(
    "memory.weak_candidates",
    f"""
    UNWIND range(0, size($ids) - 1) AS place
    MATCH (m:Memory {{id: $ids[place]}})
    WITH place, m MATCH (m)<-[:DESCRIBES]-(p) WHERE NOT p.learned AND p.outdated IS NULL
    WITH place, m, last(collect(p)) AS own ORDER BY place
    WITH collect(place) AS places, collect(own) AS each,
         collect(CASE WHEN size(m.problem) <= $short AND m.solution <> ''
                 THEN [place, m.solution, own.vector] END) AS short
    RETURN places, short[0..{_SOLUTIONS_READ}] AS short,
           [n IN range(0, size(each) - 1) | [earlier IN each[0..n] |
             toInteger({_MILLIONTHS} * vec.cosineDistance(each[n].vector, earlier.vector))]] AS distances
    """,
)


async def rerank_if_weak(caller: Caller, text: str, matches: Sequence[Match]) -> Sequence[Match]:
    """Rerank `matches`, best first. Skipped if one is already close, as it costs a query and up to ten embeddings."""
    if not matches or matches[0].relevance >= CLOSE or len(text) > _LONG_TEXT:
        return matches
    embedder = caller.services.embedder
    ids = [match.memory_id for match in matches[:_CANDIDATES]]
    [compared] = await caller.read(_COMPARED, ids=ids, short=_SHORT_PROBLEM)
    if not (found := [matches[place] for place in compared["places"]]):
        return matches
    asked = _unit(np.array(await embedder.one(summarise(text))))

    semantic = {place: matches[place].semantic for place in compared["places"]}
    solutions = await tasks.together(embedder.one(summarise(solution)) for _, solution, _ in compared["short"])
    for (place, _, problem), solution in zip(compared["short"], solutions, strict=True):
        whole = _unit(_unit(np.array(problem)) + _SOLUTION_WEIGHT * _unit(np.array(solution)))
        semantic[place] = max(semantic[place], embedder.calibration.similarity(whole @ asked))

    # Penalise candidates that resemble many others: a large, uniform group of memories weakly matches any query.
    distances = np.zeros((len(found), len(found)))
    for n, to_earlier in enumerate(compared["distances"]):
        distances[n, :n] = to_earlier
    cosines = 1 - (distances + distances.T) / _MILLIONTHS
    among_them = np.interp(cosines, embedder.calibration.cosines, embedder.calibration.similarities)
    crowding = _CROWDING_WEIGHT * (among_them.clip(0).sum(axis=1) - 1) / _CANDIDATES
    again = [
        replace(m, semantic=s, crowding=max(float(c), 0))
        for m, s, c in zip(found, semantic.values(), crowding, strict=True)
    ]
    return sorted(again, key=lambda match: (-match.relevance, match.memory_id))


def _unit(vectors: np.ndarray) -> np.ndarray:
    return np.asarray(vectors / np.linalg.norm(vectors, axis=-1, keepdims=True))
