"""Hybrid search: fetches candidate memories from the vector and full-text indexes, and scores each against a text."""

import asyncio
from collections import Counter
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import TypeVar

from mycelium.core.caller import Caller
from mycelium.core.visibility import ORG
from mycelium.embedding import Vector
from mycelium.embedding.calibration import Calibration
from mycelium.graph import Read, Row
from mycelium.graph.records import from_ticks
from mycelium.search import vector_index, vocabulary
from mycelium.search.log_summary import summarise
from mycelium.search.query import Query
from mycelium.search.relevance import CodeEvidence, Match

T = TypeVar("T")

_NEAREST = 50
_PROPOSED = 3  # The vector index proposes this many times as many, and the database picks by exact cosine.
_LONG_TEXT = 2_000  # Characters. A longer text is tokenised in a thread, to keep the event loop free.
_FEW = 3  # A phrase that occurs in more memories than this is weaker evidence for each.

_BY_WORDS = Read(
    "memory.search_words",
    "UNION".join(
        f"""
    CALL db.idx.fulltext.queryNodes('{label}', {query}) YIELD node AS p, score
    WITH p ORDER BY score DESC LIMIT 25
    RETURN id(p) AS node
    """
        for query in ("$words", "$phrases")
        for label in ("Phrasing", "ScopedPhrasing")
    ),
)
_CANDIDATE = """
    MATCH (p)-[:DESCRIBES]->(m:Memory) WHERE p.outdated IS NULL
    RETURN m.id AS id, m.author_id AS author, m.created_at AS created_at, p.terms AS terms, p.counts AS counts,
           p.learned AS learned, 1 - vec.cosineDistance(p.vector, vecf32($vector)) AS cosine,
           coalesce(m.effort_minutes, m.attempts) IS NULL AND indegree(m, 'OF', 'SUPERSEDES') = 0 AS is_plain
    """
_SEARCH = Read(
    "memory.search",
    f"""
    UNWIND $near AS node MATCH (p) WHERE id(p) = node
    WITH p ORDER BY vec.cosineDistance(p.vector, vecf32($vector)) LIMIT $nearest{_CANDIDATE}UNION
    UNWIND $by_words AS node MATCH (p) WHERE id(p) = node
    WITH p{_CANDIDATE}""",
)
_OF_MEMORIES = Read(
    "memory.search_among", f"MATCH (known:Memory)<-[:DESCRIBES]-(p) WHERE known.id IN $ids\nWITH p{_CANDIDATE}"
)


async def search(
    caller: Caller,
    text: str,
    *,
    nearest: int = _NEAREST,
    scope: str | None = None,
    by_code: Awaitable[Mapping[str, CodeEvidence]] | None = None,
) -> list[Match]:
    """Return the best match for each candidate memory, most relevant first. `scope` narrows it to that and the org.

    The memories in `by_code` are candidates too, whatever their words. Embedding takes longest, so the other lookups
    run beside it.
    """
    scopes = caller.scopes if scope is None else [ORG, scope]
    nearest = max(nearest, _NEAREST)
    summary = await _off_the_loop_if_long(summarise, text)
    finding = asyncio.ensure_future(by_code or _no_evidence())
    if not (text.strip() or await finding):
        return []
    (vector, near), (query, by_words), evidence = await asyncio.gather(
        _by_meaning(caller, summary, scopes, nearest * _PROPOSED),
        _by_words(caller, text, summary, scopes),
        finding,
    )
    rows = await caller.read(_SEARCH, vector=vector, near=near, nearest=nearest, by_words=by_words, scopes=scopes)
    if missing := evidence.keys() - {row["id"] for row in rows}:
        rows += await caller.read(_OF_MEMORIES, ids=sorted(missing), vector=vector)
    if not text.strip():
        rows = [row | {"cosine": 0} for row in rows if row["id"] in evidence]
    return _best_matches(query, rows, caller.services.embedder.calibration, evidence)


async def _by_meaning(caller: Caller, summary: str, scopes: Sequence[str], count: int) -> tuple[Vector, list[int]]:
    vector = await caller.services.embedder.one(summary)
    return vector, await (await vector_index.current(caller)).nearest(vector, scopes, count)


async def _by_words(caller: Caller, text: str, summary: str, scopes: Sequence[str]) -> tuple[Query, list[int]]:
    query = await _off_the_loop_if_long(Query, text, summary, await vocabulary.current(caller))
    rows = await caller.read(_BY_WORDS, words=query.rare_word_query(), phrases=query.phrase_query(), scopes=scopes)
    return query, [row["node"] for row in rows]


async def _no_evidence() -> Mapping[str, CodeEvidence]:
    return {}


async def _off_the_loop_if_long(function: Callable[..., T], text: str, *rest: object) -> T:
    return await asyncio.to_thread(function, text, *rest) if len(text) > _LONG_TEXT else function(text, *rest)


def _best_matches(
    query: Query, rows: list[Row], calibration: Calibration, by_code: Mapping[str, CodeEvidence]
) -> list[Match]:
    stored = query.weigh([row["terms"] for row in rows], [row["counts"] for row in rows])
    similarities = calibration.similarities_of([row["cosine"] for row in rows])
    contained = [[phrase for phrase in query.phrases if weights.by_word.keys() >= phrase] for weights in stored]
    by_memory = {(row["id"], phrase) for row, phrases in zip(rows, contained, strict=True) for phrase in phrases}
    holders = Counter(phrase for _, phrase in by_memory)
    strengths = {phrase: query.phrases[phrase] * min(1, _FEW / count) for phrase, count in holders.items()}
    matches = [
        Match(
            row["id"],
            row["author"],
            from_ticks(row["created_at"]),
            semantic=max(similarity, 0),
            lexical=query.lexical_score(weights),
            exact=max(map(strengths.__getitem__, phrases)) if phrases else 0,
            learned=bool(row["learned"]),
            shares=query.match_kind([each for each in phrases if holders[each] <= _FEW], weights.by_word)
            if phrases
            else None,
            code=by_code.get(row["id"]) or CodeEvidence(),
            is_plain=row["is_plain"],
        )
        for row, similarity, weights, phrases in zip(rows, similarities, stored, contained, strict=True)
    ]
    best: dict[str, Match] = {}
    for match in sorted(matches, key=lambda match: (-match.relevance, match.memory_id)):
        best.setdefault(match.memory_id, match)
    return list(best.values())
