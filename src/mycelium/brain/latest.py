"""Reads the latest rows of a query that is run all the time, without sorting the older ones again."""

from collections.abc import Awaitable, Callable, Hashable
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from mycelium.graph import Graph, Row

_EVER = -(2**62)
_KEYS = 2_000


class Latest:
    """Each worker notes how far back the latest `count` rows went, and next time looks only that far.

    That is a hint, and never changes a result: if it gives too few rows, everything is read.
    """

    def __init__(self, count: int) -> None:
        self.count = count
        self._horizons: WeakKeyDictionary[Graph, LRUCache[Hashable, int]] = WeakKeyDictionary()

    async def rows(self, graph: Graph, key: Hashable, read: Callable[[int], Awaitable[list[Row]]]) -> list[Row]:
        """`read` returns the latest `count` rows since a time, each with its time as `at`. `key` names its filters."""
        horizons = self._horizons.setdefault(graph, LRUCache(_KEYS))
        for since in dict.fromkeys([horizons.get(key, _EVER), _EVER]):
            if len(rows := await read(since)) == self.count:
                horizons[key] = min(row["at"] for row in rows)
                return rows
        horizons.pop(key, None)
        return rows
