"""Hybrid search: fetches candidate memories from the vector and full-text indexes, and scores each against a text."""

import asyncio
import math
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import TypeVar

from mycelium.core.caller import Caller
from mycelium.core.visibility import ORG
from mycelium.embedding import Vector
from mycelium.embedding.calibration import Calibration
from mycelium.graph import Read, Row
from mycelium.graph.records import from_ticks
from mycelium.search import vector_index, vocabulary
from mycelium.search.log_summary import error_lines, is_error_line, status_numbers, summarise
from mycelium.search.relevance import CodeEvidence, Match, MatchKind
from mycelium.search.terms import identifier_term, identifiers, is_error_code, terms, title_weighted_terms
from mycelium.search.vocabulary import Vocabulary

T = TypeVar("T")

_NEAREST = 50
_PROPOSED = 3  # The vector index proposes this many times as many, and the database picks by exact cosine.
_SEARCH_WORDS = 12
_ERROR_LINES = 12
_LONG_TEXT = 2_000  # Characters. A longer text is tokenised in a thread, to keep the event loop free.

_COVERAGE_WEIGHT = 0.5
_MENTIONED, _ERROR_CODE = 0.5, 0.7  # Strengths of an exact match. An identifier scores more among common words.
_FEW = 3  # A phrase that occurs in more memories than this is weaker evidence for each.
_SENTENCE = 15  # Terms. An identifier counts fully with this many others around it, and not at all with twice as many.
_SHORTEST_LINE = 4  # Terms. A shorter line could match a memory by chance.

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
           p.learned AS learned, 1 - vec.cosineDistance(p.vector, vecf32($vector)) AS cosine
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
    by_code: Mapping[str, CodeEvidence] | None = None,
) -> list[Match]:
    """Return the best match for each candidate memory, most relevant first. `scope` narrows it to that and the org.

    The memories in `by_code` are candidates too, whatever their words.
    """
    if not (text.strip() or by_code):
        return []
    by_code = by_code or {}
    scopes = caller.scopes if scope is None else [ORG, scope]
    nearest = max(nearest, _NEAREST)
    summary = await _off_the_loop_if_long(summarise, text)
    (vector, near), (query, by_words) = await asyncio.gather(
        _by_meaning(caller, summary, scopes, nearest * _PROPOSED), _by_words(caller, text, summary, scopes)
    )
    rows = await caller.read(_SEARCH, vector=vector, near=near, nearest=nearest, by_words=by_words, scopes=scopes)
    if missing := by_code.keys() - {row["id"] for row in rows}:
        rows += await caller.read(_OF_MEMORIES, ids=sorted(missing), vector=vector)
    if not text.strip():
        rows = [row | {"cosine": 0} for row in rows if row["id"] in by_code]
    return _best_matches(query, rows, caller.services.embedder.calibration, by_code)


async def _by_meaning(caller: Caller, summary: str, scopes: Sequence[str], count: int) -> tuple[Vector, list[int]]:
    vector = await caller.services.embedder.one(summary)
    return vector, await (await vector_index.current(caller)).nearest(vector, scopes, count)


async def _by_words(caller: Caller, text: str, summary: str, scopes: Sequence[str]) -> tuple["_Query", list[int]]:
    query = await _off_the_loop_if_long(_Query, text, summary, await vocabulary.current(caller))
    rows = await caller.read(_BY_WORDS, words=query.rare_word_query(), phrases=query.phrase_query(), scopes=scopes)
    return query, [row["node"] for row in rows]


async def _off_the_loop_if_long(function: Callable[..., T], text: str, *rest: object) -> T:
    return await asyncio.to_thread(function, text, *rest) if len(text) > _LONG_TEXT else function(text, *rest)


def _best_matches(
    query: "_Query", rows: list[Row], calibration: Calibration, by_code: Mapping[str, CodeEvidence]
) -> list[Match]:
    stored = [query.weigh(row["terms"].split(), row["counts"].split()) for row in rows]
    contained = [[phrase for phrase in query.phrases if weights.keys() >= phrase] for weights in stored]
    by_memory = {(row["id"], phrase) for row, phrases in zip(rows, contained, strict=True) for phrase in phrases}
    holders = Counter(phrase for _, phrase in by_memory)
    strengths = {phrase: query.phrases[phrase] * min(1, _FEW / count) for phrase, count in holders.items()}
    matches = [
        Match(
            row["id"],
            row["author"],
            from_ticks(row["created_at"]),
            semantic=max(calibration.similarity(row["cosine"]), 0),
            lexical=query.lexical_score(weights),
            exact=max(map(strengths.__getitem__, phrases)) if phrases else 0,
            learned=bool(row["learned"]),
            shares=query.match_kind([each for each in phrases if holders[each] <= _FEW], weights) if phrases else None,
            code=by_code.get(row["id"]) or CodeEvidence(),
        )
        for row, weights, phrases in zip(rows, stored, contained, strict=True)
    ]
    best: dict[str, Match] = {}
    for match in sorted(matches, key=lambda match: (-match.relevance, match.memory_id)):
        best.setdefault(match.memory_id, match)
    return list(best.values())


class _Query:
    """A search text, scored both as a whole and by each error line, so that one error among several still matches."""

    def __init__(self, text: str, summary: str, known: Vocabulary) -> None:
        self._vocabulary = known
        self.phrases: dict[frozenset[str], float] = {}
        """The terms of each identifier or line to look for exactly, mapped to the strength (up to 1) of a match."""
        self._errors: dict[frozenset[str], set[str]] = {}
        """The phrases that identify an error, each with the numbers that must match too, such as an HTTP status."""
        self._term_vectors: list[dict[str, float]] = []
        self._add_text(summary, title_weighted_terms(text), is_error=is_error_line(summary))
        for line in error_lines(text)[:_ERROR_LINES]:
            if len(counts := terms(line)) >= _SHORTEST_LINE:
                self._add_text(line, counts, is_error=True)

    def _add_text(self, text: str, counts: Counter[str], *, is_error: bool) -> None:
        weights = self.weigh(counts.keys(), counts.values())
        length = math.hypot(*weights.values())
        self._term_vectors.append({word: weight / length for word, weight in weights.items()})

        line = frozenset(word for word in counts if not word.isdecimal())
        if "\n" not in text.strip() and _SHORTEST_LINE <= len(line) <= 2 * _SENTENCE:
            self._add_phrase(line, _MENTIONED)
            if is_error:
                self._errors[line] = status_numbers(text) & counts.keys()
        for name in identifiers(text)[:_SEARCH_WORDS]:
            if (term := identifier_term(name)) in counts:
                around = counts.keys() - (parts := set(terms(name)))
                share = self._mass(parts) / self._mass(parts | around)
                strength = max(_ERROR_CODE if name.isupper() else _MENTIONED, share**2)
                self._add_phrase(frozenset([term]), strength * min(1, 2 - len(around) / _SENTENCE))
                if is_error_code(name):
                    self._errors[frozenset([term])] = set()

    def match_kind(self, phrases: list[frozenset[str]], held: Collection[str]) -> MatchKind | None:
        """Classify a memory with the terms `held` that contains these rare phrases: SAME_ERROR, SAME_CODE or None."""
        strong = [phrase for phrase in phrases if self.phrases[phrase] >= _MENTIONED]
        if any(phrase in self._errors and all(number in held for number in self._errors[phrase]) for phrase in strong):
            return MatchKind.SAME_ERROR
        names = (phrase for phrase in strong if len(phrase) == 1)
        return MatchKind.SAME_CODE if any(self.phrases[name] >= _ERROR_CODE for name in names) else None

    def _add_phrase(self, words: frozenset[str], strength: float) -> None:
        if strength > self.phrases.get(words, 0):
            self.phrases[words] = strength

    def _mass(self, words: set[str]) -> float:
        return sum(self._vocabulary.rarity(word) ** 2 for word in words)

    def weigh(self, words: Collection[str], counts: Iterable[int | str]) -> dict[str, float]:
        return dict(zip(words, self._vocabulary.weights(words, counts), strict=True))

    def rare_word_query(self) -> str:
        """A full-text query for the rarest words. Common words would slow the search and find nothing new."""
        counts, common = self._vocabulary.document_counts, max(50, self._vocabulary.documents // 50)
        words = dict.fromkeys(word for vector in self._term_vectors for word in vector)
        rare = sorted((word for word in words if 0 < counts.get(word, 0) <= common), key=counts.__getitem__)
        unseen = [word for word in words if word not in counts]  # The vocabulary omits team and private memories.
        return "|".join(rare[:_SEARCH_WORDS] + unseen[:_SEARCH_WORDS])

    def phrase_query(self) -> str:
        """A full-text query that needs all of a phrase's terms, so partial matches cannot crowd out exact ones."""
        strongest = sorted(self.phrases, key=lambda phrase: -self.phrases[phrase])[: 2 * _SEARCH_WORDS]
        return "|".join(f"({' '.join(sorted(phrase))})" for phrase in strongest)

    def lexical_score(self, weights: dict[str, float]) -> float:
        """Score a memory's terms: their TF-IDF cosine with the query or, if higher, a score for covering the query.

        Coverage lets a short query match a long memory, or words that occur only in the memory's solution.
        """
        length = math.hypot(*weights.values()) or 1
        best = 0.0
        for asked in self._term_vectors:
            product = covered = 0.0
            for word in filter(weights.__contains__, asked):
                product += asked[word] * weights[word]
                covered += asked[word] ** 2
            best = max(best, product / length, _COVERAGE_WEIGHT * covered**2)
        return min(best, 1)
