"""Candidates from the vector and full-text indexes, and how relevant each is to a text."""

import asyncio
import math
from collections import Counter
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from pydantic import TypeAdapter

from mycelium.caller import Caller
from mycelium.graph import DatabaseError, Read, Row, Time
from mycelium.memory import vocabulary
from mycelium.memory.terms import titled_terms
from mycelium.memory.vocabulary import Vocabulary
from mycelium.visibility import ORG

_NEAREST = 50
_SEARCH_WORDS = 12
_COVERAGE_WEIGHT = 0.6

_CANDIDATE = """
    MATCH (p)-[:DESCRIBES]->(m:Memory) WHERE m.scope IN $scopes
    RETURN m.id AS id, m.author_id AS author, m.created_at AS created_at, p.terms AS terms, p.counts AS counts,
           1 - vec.cosineDistance(p.vector, vecf32($vector)) AS cosine
    """
_BY_INDEX = """
    CALL db.idx.vector.queryNodes('Phrasing', 'vector', $fetch, vecf32($vector)) YIELD node AS p, score
    WITH p ORDER BY score LIMIT $nearest"""
_BY_SCAN = """
    MATCH (p:Phrasing)
    WITH p ORDER BY vec.cosineDistance(p.vector, vecf32($vector)) LIMIT $nearest"""
_BY_OTHER_MEANS = [
    """
    MATCH (p:ScopedPhrasing) WHERE p.scope IN $scopes
    WITH p ORDER BY vec.cosineDistance(p.vector, vecf32($vector)) LIMIT $nearest""",
    """
    CALL db.idx.fulltext.queryNodes('Phrasing', $words) YIELD node AS p, score
    WITH p ORDER BY score DESC LIMIT 25""",
    """
    CALL db.idx.fulltext.queryNodes('ScopedPhrasing', $words) YIELD node AS p, score
    WITH p, score WHERE p.scope IN $scopes
    WITH p ORDER BY score DESC LIMIT 25""",
]
_SEARCH, _SEARCH_WITHOUT_INDEX = (
    Read(name, "UNION".join(source + _CANDIDATE for source in [nearest, *_BY_OTHER_MEANS]))
    for name, nearest in [("memory.search", _BY_INDEX), ("memory.search_without_index", _BY_SCAN)]
)

_time = TypeAdapter[datetime](Time)


@dataclass(frozen=True)
class Match:
    memory_id: str
    author_id: str
    created_at: datetime
    semantic: float
    lexical: float

    @property
    def relevance(self) -> float:
        return (self.semantic + self.lexical) / 2


async def search(caller: Caller, text: str, *, nearest: int = _NEAREST, scope: str | None = None) -> list[Match]:
    """The best match of each candidate, most relevant first.

    With a `scope`, only what everyone who holds that scope may see.
    """
    if not text.strip():
        return []
    vector, known = await asyncio.gather(caller.services.embedder.one(text), vocabulary.of(caller))
    query = _Query(titled_terms(text), known)
    nearest = max(nearest, _NEAREST)
    rows = await _candidates(
        caller,
        vector=vector,
        words="|".join(query.telling_words()),
        nearest=nearest,
        fetch=nearest + min(caller.org.dead_vectors, 2000),
        scopes=caller.scopes if scope is None else [ORG, scope],
    )
    matches = [
        Match(
            row["id"],
            row["author"],
            _time.validate_python(row["created_at"]),
            semantic=min(max(row["cosine"], 0), 1),
            lexical=query.likeness(row["terms"], row["counts"]),
        )
        for row in rows
    ]
    best: dict[str, Match] = {}
    for match in sorted(matches, key=lambda match: (-match.relevance, match.memory_id)):
        best.setdefault(match.memory_id, match)
    return list(best.values())


async def _candidates(caller: Caller, **parameters: Any) -> list[Row]:
    if caller.org.reindexing_since is None:
        try:
            return await caller.read(_SEARCH, **parameters)
        except DatabaseError as error:  # A rebuild may have dropped the index since the key was checked.
            if "queryNodes" not in str(error):
                raise
    return await caller.read(_SEARCH_WITHOUT_INDEX, **parameters)


class _Query:
    """A text's terms, weighed by TF-IDF."""

    def __init__(self, counts: Counter[str], known: Vocabulary) -> None:
        self._known = known
        self._weights = {word: self._weigh(word, count) for word, count in counts.items()}
        self._square = sum(weight**2 for weight in self._weights.values())

    def _weigh(self, word: str, count: int) -> float:
        return (1 + math.log(count)) * self._known.rarity(word)

    def telling_words(self) -> list[str]:
        """The rarest words. Common ones would make the full-text search slow, and find nothing new."""
        holding, common = self._known.holding, max(50, self._known.documents // 50)
        rare = sorted((word for word in self._weights if 0 < holding.get(word, 0) <= common), key=holding.__getitem__)
        unseen = [word for word in self._weights if word not in holding]  # A hidden memory may hold these.
        return rare[:_SEARCH_WORDS] + unseen[:_SEARCH_WORDS]

    def likeness(self, terms: str, counts: str) -> float:
        """The cosine with the problem or, if a memory holds nearly all of the text's terms, that share.

        The second finds a short query, such as an identifier, in a long memory.
        """
        product = square = covered = 0.0
        for word, count in zip(terms.split(), map(int, counts.split()), strict=True):
            asked = self._weights.get(word, 0.0)
            covered += asked**2
            if count:
                weight = self._weigh(word, count)
                product += asked * weight
                square += weight**2
        if not covered:
            return 0.0
        cosine = product / math.sqrt(square * self._square) if product else 0.0
        return min(1.0, max(cosine, _COVERAGE_WEIGHT * (covered / self._square) ** 2))
