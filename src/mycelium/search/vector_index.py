"""One worker's vector index of an org: the phrasings' sketches, by scope. It proposes, and the database decides.

FalkorDB's own vector index is rebuilt at every start, which takes a second for each thousand memories, and it cannot
filter by scope. This one loads as fast as it can be read, and a search never looks at a scope that its caller lacks.
"""

import asyncio
import os
from collections import defaultdict
from collections.abc import Collection
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from mycelium.core.caller import Caller, Org
from mycelium.embedding import Vector
from mycelium.graph import Graph, Row, Unscoped
from mycelium.search.sketches import LOG_LENGTH, centred

_SHORTLIST = 1_000
_NUMBERS_AT_ONCE = 20_000
_MANY = 200_000  # Sketches. A larger scope is split among threads.
_THREADS = min(os.cpu_count() or 1, 4)

_IN_RANGE = "WHERE n.number > $after AND n.number <= $until"
_CHANGES = Unscoped(
    "vector_index.changes",
    "".join(
        f"""
        MATCH (n:{label}) {_IN_RANGE} AND n.outdated IS NULL
        RETURN n.scope AS scope, collect(n.number) AS numbers, collect(id(n)) AS nodes,
               string.join(collect(n.sketch), '') AS sketches
        UNION ALL"""
        for label in ("Phrasing", "ScopedPhrasing")
    )
    + f"""
        MATCH (n:PhrasingRemoval) {_IN_RANGE} UNWIND n.numbers AS number
        RETURN null AS scope, collect(number) AS numbers, null AS nodes, null AS sketches""",
)
_REMOVED = -1


class _View(NamedTuple):
    """A scope as one search sees it. A thread may read this while the scope grows or is compacted."""

    nodes: np.ndarray
    sketches: np.ndarray
    removed: int

    def parts(self, count: int) -> list["_View"]:
        split = zip(np.array_split(self.nodes, count), np.array_split(self.sketches, count), strict=True)
        return [_View(nodes, sketches, self.removed) for nodes, sketches in split]

    def shortlist(self, sketch: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The nodes and sketches that differ from `sketch` in the fewest bits. Removed ones take nobody's place."""
        size, count = len(self.nodes), _SHORTLIST + self.removed
        places = np.arange(size) if size <= count else _by_hamming(sketch, self.sketches, count)
        places = places[self.nodes[places] != _REMOVED]
        return self.nodes[places], self.sketches[places]


class _Scope:
    """The sketches of one scope, in the order of their numbers. The arrays have room to grow, so adding is cheap."""

    def __init__(self) -> None:
        self.size = self.removed = 0
        self.numbers = self.nodes = np.empty(0, np.int64)
        self.sketches = np.empty((0, 0), np.uint8)

    def add(self, row: Row) -> None:
        order = np.argsort(row["numbers"])
        sketches = np.frombuffer(bytes.fromhex(row["sketches"]), np.uint8).reshape(len(order), -1)
        end = self.size + len(order)
        if end > len(self.numbers):
            room = end + end // 4
            self.numbers, self.nodes = np.resize(self.numbers, room), np.resize(self.nodes, room)
            self.sketches = np.resize(self.sketches, (room, sketches.shape[1]))
        self.numbers[self.size : end] = np.take(row["numbers"], order)
        self.nodes[self.size : end] = np.take(row["nodes"], order)
        self.sketches[self.size : end] = sketches[order]
        self.size = end

    def remove(self, numbers: np.ndarray) -> None:
        """Blank these entries. Dropping them copies the arrays, so that waits until there are many."""
        places = np.searchsorted(self.numbers[: self.size], numbers)
        inside = places < self.size
        places = places[inside][self.numbers[places[inside]] == numbers[inside]]
        self.nodes[places], self.sketches[places] = _REMOVED, 0
        self.removed += len(places)
        if self.removed > _SHORTLIST:
            kept = np.flatnonzero(self.nodes[: self.size] != _REMOVED)
            self.numbers, self.nodes, self.sketches = self.numbers[kept], self.nodes[kept], self.sketches[kept]
            self.size, self.removed = len(kept), 0

    def view(self) -> _View:
        return _View(self.nodes[: self.size], self.sketches[: self.size], self.removed)


def _by_hamming(sketch: np.ndarray, sketches: np.ndarray, count: int) -> np.ndarray:
    import faiss  # Only a large org needs it, so others are spared its memory and its time to load.

    faiss.omp_set_num_threads(1)  # One query has no work for a second thread, which would only spin.
    _, [places] = faiss.knn_hamming(sketch[np.newaxis], sketches, count, variant="mc")
    return np.asarray(places)


class VectorIndex:
    def __init__(self, org: Org) -> None:
        self._scopes: dict[str, _Scope] = defaultdict(_Scope)
        self._centre = org.sketch_centre
        self._last = 0
        self._removals_known_to = org.last_phrasing  # What was removed before that is never loaded.
        self._updating = asyncio.Lock()

    async def nearest(self, vector: Vector, scopes: Collection[str], count: int) -> list[int]:
        """The database's ids of about the `count` nearest phrasings in these scopes."""
        asked = centred(vector, self._centre)
        searched = [self._scopes[scope].view() for scope in sorted(self._scopes.keys() & set(scopes))]
        sketch = np.packbits(asked > 0)
        large = (part for scope in searched if len(scope.nodes) > _MANY for part in scope.parts(_THREADS))
        shortlists = [scope.shortlist(sketch) for scope in searched if len(scope.nodes) <= _MANY]
        shortlists += await asyncio.gather(*(asyncio.to_thread(part.shortlist, sketch) for part in large))
        return _best_of(shortlists, asked, count) if shortlists else []

    def has_missed_removals(self, org: Org) -> bool:
        return org.last_phrasing - max(self._last, self._removals_known_to) >= LOG_LENGTH

    async def catch_up(self, caller: Caller) -> None:
        last = caller.org.last_phrasing
        async with self._updating:
            while self._last < last:
                until = min(self._last + _NUMBERS_AT_ONCE, last)
                for row in await caller.read(_CHANGES, after=self._last, until=until):
                    self._apply(row)
                self._last = until

    def _apply(self, row: Row) -> None:
        if row["scope"]:
            self._scopes[row["scope"]].add(row)
        elif row["numbers"]:
            numbers = np.array(row["numbers"])
            for scope in self._scopes.values():
                scope.remove(numbers)


def _best_of(shortlists: list[tuple[np.ndarray, np.ndarray]], asked: np.ndarray, count: int) -> list[int]:
    """Rank by the whole values of `asked`, which is slower but finer than by its signs."""
    nodes, sketches = map(np.concatenate, zip(*shortlists, strict=True))
    likeness = np.einsum("ij,j->i", np.unpackbits(sketches, axis=1, count=len(asked)).astype(np.float32), asked)
    return [*map(int, nodes[np.argsort(-likeness, kind="stable")[:count]])]


_copies: WeakKeyDictionary[Graph, VectorIndex] = WeakKeyDictionary()


async def current(caller: Caller) -> VectorIndex:
    index = _copies.get(caller.graph)
    if index is None or index.has_missed_removals(caller.org):
        index = _copies[caller.graph] = VectorIndex(caller.org)
    await index.catch_up(caller)
    return index
