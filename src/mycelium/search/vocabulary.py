"""Document frequencies for TF-IDF. Only org-visible phrasings are counted, so hidden text cannot affect scores."""

import asyncio
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import repeat
from weakref import WeakKeyDictionary

import numpy as np

from mycelium.core.caller import Caller
from mycelium.graph import Graph, Read, Step, Transaction

_COUNT = Step(
    "vocabulary.count",
    """
    MATCH (o:Org)
    SET o.vocabulary_version = o.vocabulary_version + 1, o.documents = o.documents + $documents
    WITH o.vocabulary_version AS version
    UNWIND $rows AS row
    MERGE (t:Term {word: row[0]})
    WITH t, version, coalesce(t.documents, 0) + row[1] AS documents
    SET t.documents = documents, t.version = version, t.unused = CASE WHEN documents <= 0 THEN true END
    """,
)
_DROP_UNUSED = Step(
    "vocabulary.drop_unused",
    """
    MATCH (t:Term) WHERE t.unused = true
    DELETE t
    WITH count(*) AS dropped WHERE dropped > 0
    MATCH (o:Org) SET o.vocabulary_resets = o.vocabulary_resets + 1
    """,
)
_CHANGES = Read(
    "vocabulary.changes",
    """
    MATCH (o:Org)
    WITH o, CASE WHEN o.vocabulary_resets = $resets THEN $version ELSE 0 END AS since
    OPTIONAL MATCH (t:Term) WHERE t.version > since
    RETURN o.vocabulary_version AS version, o.vocabulary_resets AS resets, o.documents AS documents,
           string.join(collect(t.word + ' ' + toString(t.documents)), ' ') AS counts
    """,
)


def add(transaction: Transaction, documents: Sequence[Iterable[str]]) -> None:
    if documents:
        counts = Counter(word for words in documents for word in words)
        transaction.do(_COUNT, documents=len(documents), rows=list(counts.items()))


def remove(transaction: Transaction, documents: Sequence[Iterable[str]]) -> None:
    """Subtract the documents' terms. An unused term stays, with a count of 0, so that workers learn of the change."""
    if documents:
        counts = Counter(word for words in documents for word in words)
        transaction.do(_COUNT, documents=-len(documents), rows=[(word, -count) for word, count in counts.items()])


def drop_unused(transaction: Transaction) -> None:
    """Delete the unused terms. If there are any, each worker loads its whole vocabulary again."""
    transaction.do(_DROP_UNUSED)


class Vocabulary:
    """One worker's cache of an org's document frequencies. `catch_up` fetches only the terms that changed."""

    def __init__(self) -> None:
        self.documents = 0
        self.document_counts: dict[str, int] = {}
        self._version = self._resets = 0
        self._updating = asyncio.Lock()

    def rarity(self, word: str) -> float:
        return float(self._rarity_of(self.document_counts.get(word, 0)))

    def _rarity_of(self, holders: int | np.ndarray) -> np.ndarray:
        """Smoothed inverse document frequency."""
        return np.asarray(np.log((1 + self.documents) / (1 + holders)) + 1)

    def weights(self, words: Sequence[str], counts: np.ndarray) -> np.ndarray:
        """TF-IDF weights, using the square root of IDF because the rarest words are often incidental paths or names."""
        holders = np.fromiter(map(self.document_counts.get, words, repeat(0)), int, len(words))
        return np.asarray((counts > 0) * (1 + np.log(counts.clip(1))) * np.sqrt(self._rarity_of(holders)))

    async def catch_up(self, caller: Caller) -> None:
        async with self._updating:
            if caller.org.vocabulary_version <= self._version:
                return
            [row] = await caller.read(_CHANGES, version=self._version, resets=self._resets)
            if row["resets"] != self._resets:
                self.document_counts = {}
            words = row["counts"].split()
            for word, count in zip(words[::2], map(int, words[1::2]), strict=True):
                if count > 0:
                    self.document_counts[word] = count
                else:
                    self.document_counts.pop(word, None)
            self._version, self._resets, self.documents = row["version"], row["resets"], row["documents"]


_copies: WeakKeyDictionary[Graph, Vocabulary] = WeakKeyDictionary()


async def current(caller: Caller) -> Vocabulary:
    if (vocabulary := _copies.get(caller.graph)) is None:
        vocabulary = _copies[caller.graph] = Vocabulary()
    await vocabulary.catch_up(caller)
    return vocabulary
