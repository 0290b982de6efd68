"""The words of a search: what to look up in the full-text index, and how well a phrasing's terms answer them."""

from collections import Counter
from collections.abc import Collection, Sequence
from itertools import accumulate, chain, compress
from typing import NamedTuple

import numpy as np

from mycelium.search.log_summary import error_lines, is_error_line, status_numbers
from mycelium.search.relevance import MatchKind
from mycelium.search.terms import identifier_term, identifiers, is_error_code, terms, title_weighted_terms
from mycelium.search.vocabulary import Vocabulary

_SEARCH_WORDS = 12
_MOST_HOLDERS = 5_000
"""The phrasings that a search for words may visit. The index scores each, at about a microsecond."""
_ERROR_LINES = 12

_COVERAGE_WEIGHT = 0.5
_MENTIONED, _ERROR_CODE = 0.5, 0.7  # Strengths of an exact match. An identifier scores more among common words.
_SENTENCE = 15  # Terms. An identifier counts fully with this many others around it, and not at all with twice as many.
_SHORTEST_LINE = 4  # Terms. A shorter line could match a memory by chance.


class Weights(NamedTuple):
    """A phrasing's TF-IDF vector, as far as one query needs it."""

    by_word: dict[str, float]
    """The weights of the query's words that it has."""
    length: float


class Query:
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
        weights = self._vocabulary.weights(list(counts), np.array(list(counts.values())))
        self._term_vectors.append(dict(zip(counts, (weights / np.linalg.norm(weights)).tolist(), strict=True)))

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

    def weigh(self, stored_terms: Sequence[str], stored_counts: Sequence[str]) -> list[Weights]:
        """Weigh the phrasings with these stored properties. They have some 10,000 terms, so NumPy does the loops."""
        split = [each.split() for each in stored_terms]
        words, owners = list(chain.from_iterable(split)), np.repeat(np.arange(len(split)), list(map(len, split)))
        weights = self._vocabulary.weights(words, np.fromstring(" ".join(stored_counts).strip(), int, sep=" "))
        lengths = np.sqrt(np.bincount(owners, weights**2, len(split)))
        weighed = [Weights({}, length or 1) for length in lengths.tolist()]
        asked = set().union(*self._term_vectors)
        places = list(compress(range(len(words)), map(asked.__contains__, words)))
        for place, owner, weight in zip(places, owners[places].tolist(), weights[places].tolist(), strict=True):
            weighed[owner].by_word[words[place]] = weight
        return weighed

    def rare_word_query(self) -> str:
        """A full-text query for the rarest words. Common words would slow the search and find nothing new."""
        counts, common = self._vocabulary.document_counts, max(50, self._vocabulary.documents // 50)
        words = dict.fromkeys(word for vector in self._term_vectors for word in vector)
        rare = sorted((word for word in words if 0 < counts.get(word, 0) <= common), key=counts.__getitem__)
        affordable = compress(rare, (holders <= _MOST_HOLDERS for holders in accumulate(map(counts.__getitem__, rare))))
        unseen = [word for word in words if word not in counts]  # The vocabulary omits team and private memories.
        return "|".join(list(affordable)[:_SEARCH_WORDS] + unseen[:_SEARCH_WORDS])

    def phrase_query(self) -> str:
        """A full-text query that needs all of a phrase's terms, so partial matches cannot crowd out exact ones."""
        counts = self._vocabulary.document_counts
        telling = [each for each in self.phrases if len(each) > 1 or counts.get(min(each), 0) <= _MOST_HOLDERS]
        strongest = sorted(telling, key=lambda phrase: -self.phrases[phrase])[: 2 * _SEARCH_WORDS]
        return "|".join(f"({' '.join(sorted(phrase))})" for phrase in strongest)

    def lexical_score(self, weights: Weights) -> float:
        """Score a memory's terms: their TF-IDF cosine with the query or, if higher, a score for covering the query.

        Coverage lets a short query match a long memory, or words that occur only in the memory's solution.
        """
        best = 0.0
        for asked in self._term_vectors:
            product = covered = 0.0
            for word in filter(asked.__contains__, weights.by_word):
                product += asked[word] * weights.by_word[word]
                covered += asked[word] ** 2
            best = max(best, product / weights.length, _COVERAGE_WEIGHT * covered**2)
        return min(best, 1)
