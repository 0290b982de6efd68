"""Each worker keeps the reports of much-used memories, so that reading one costs the same however many it has.

A query is told which reports the worker has, and returns those that have changed. So nothing stale is ever used.
"""

from collections.abc import Iterable
from typing import NamedTuple
from weakref import WeakKeyDictionary

from cachetools import LRUCache

from mycelium.common.ids import only_ids
from mycelium.core.caller import Caller
from mycelium.graph import Graph, Read
from mycelium.memory.records import Memory
from mycelium.memory.reports import Reports

_FEWEST = 4
_CAPACITY = 20_000  # Reports, for each org.

# Adding or rewording a report raises its memory's version, and deleting one changes the count.
UNLESS_CACHED = """[n.id, n.version, indegree(n, 'OF')] IN $cached AS is_cached,
      [(n)<-[:OF]-(o:Outcome) WHERE NOT [n.id, n.version, indegree(n, 'OF')] IN $cached | properties(o)] AS outcomes"""
"""Columns of a query that returns the memories `n`."""


class _Entry(NamedTuple):
    version: int
    forgotten: int
    """The org's count of deletions. Erasing a person removes their notes, and leaves the memories' versions alone."""
    reports: Reports


_caches: WeakKeyDictionary[Graph, LRUCache[str, _Entry]] = WeakKeyDictionary()


async def read_memories(caller: Caller, query: Read, ids: Iterable[str]) -> dict[str, Memory]:
    """Like `Caller.by_id`, for a query that has the columns `UNLESS_CACHED`."""
    if not (wanted := only_ids(ids)):
        return {}
    if (cache := _caches.get(caller.graph)) is None:
        cache = _caches[caller.graph] = LRUCache(_CAPACITY, lambda entry: len(entry.reports))
    known = {id: cache[id] for id in wanted if id in cache and cache[id].forgotten == caller.org.forgotten}
    cached = [(id, entry.version, len(entry.reports)) for id, entry in known.items()]
    found = {}
    for row in await caller.read(query, ids=wanted, cached=cached):
        if row["is_cached"]:
            row["outcomes"] = known[row["node"]["id"]].reports
        memory = Memory.model_validate(row.pop("node") | row)
        if not row["is_cached"] and _FEWEST <= len(memory.outcomes) <= _CAPACITY:
            cache[memory.id] = _Entry(memory.version, caller.org.forgotten, memory.outcomes)
        found[memory.id] = memory
    return found
