"""Finds the first or the last nodes of a range of time, at a cost that does not grow with the number in the range.

FalkorDB's index finds a range but does not sort it. So the range is cut into spans, and one query reads them in order
until it has a fixed number of nodes. The spans that it finished can be sorted. If they hold too few, the span in which
it stopped is cut up in the same way. That takes a few queries, whether the nodes are spread over years or seconds.

Each span costs a pass over the filters' indexes, even if nothing matches. So a filtered search first asks for its
matches at any time, which takes one pass, and cuts spans only if there are too many to sort.
"""

from collections.abc import AsyncIterator, Mapping
from itertools import pairwise
from textwrap import dedent
from typing import Any, NamedTuple

from mycelium.core.caller import Caller
from mycelium.graph import FilteredRead
from mycelium.graph.labels import LABELS, Access
from mycelium.graph.records import ticks

END_OF_TIME = 2**52 - 1
"""In 2112. The index holds floating-point numbers, which are exact up to here."""

_SPANS = 32
_READ_AHEAD = 4  # Nodes that a query may read, for each one that is wanted.
_WIDENINGS = (1, 8)  # After these, reading everything is cheaper than searching again.
_ORDERS = {True: ("oldest", ">", "at, id"), False: ("newest", "<", "at DESC, id DESC")}


class Place(NamedTuple):
    """Where a node is in a list. The id orders the nodes of one instant."""

    position: int
    id: str


class Span(NamedTuple):
    """The positions from `start` up to, and without, `stop`."""

    start: int = 0
    stop: int = END_OF_TIME


class SpanSearch:
    """Searches the nodes `n` of one label by `position`, an indexed time. For `filters`, see `FilteredRead`.

    `linked` is a MATCH from `n` that a node must pass too. It must give at most one row for each. For a label
    that has no visibility of its own, it must lead to the parent.
    """

    def __init__(self, name: str, label: str, position: str, filters: Mapping[str, str], linked: str = "") -> None:
        at, linked = f"n.{position}", linked and f"\nWITH n {dedent(linked).strip()}"
        node = f"(any n:{label})" if LABELS[label] is Access.WITH_PARENT else f"(n:{label})"
        self._filters = list(filters)
        self.match = f"MATCH {node} WHERE {at} >= $start AND {at} < $stop{{filters}}{linked}"
        """Cypher for all the nodes of a span, as the text of a `FilteredRead`."""
        self._count = FilteredRead(f"{name}.count", f"{self.match}\nRETURN count(n) AS count", filters)
        self._few = FilteredRead(
            f"{name}.few",
            f"MATCH {node} WHERE n.id IS NOT NULL{{filters}}{linked}\n"
            "WITH n LIMIT $most\n"
            f"WITH collect([{at}, n.id]) AS places WHERE size(places) < $most\n"
            "RETURN places",
            filters,
        )
        self._read = {
            oldest_first: FilteredRead(
                f"{name}.{word}",
                "UNWIND $spans AS span WITH span[0] AS start, span[1] AS stop\n"
                f"MATCH {node} WHERE {at} >= start AND {at} < stop{{filters}}\n"
                f"  AND ({at} <> $at OR n.id {past} $id)"  # No index serves `<>`, which avoids engine fault 9.
                f"{linked}\nWITH n LIMIT $most\n"
                f"WITH {at} AS at, n.id AS id ORDER BY {order}\n"
                "WITH collect([at, id]) AS places\n"
                "RETURN places[..$limit] AS places, size(places) AS read, places[-1][0] AS reached",
                filters,
            )
            for oldest_first, (word, past, order) in _ORDERS.items()
        }

    async def count(self, caller: Caller, span: Span, given: Mapping[str, Any]) -> int:
        query, parameters = self._count.given(given)
        [row] = await caller.read(query, **parameters, **span._asdict())
        return int(row["count"])

    async def places(
        self, caller: Caller, span: Span, given: Mapping[str, Any], after: Place | None, limit: int, oldest_first: bool
    ) -> list[Place]:
        """The first `limit` places in `span` that follow `after`."""
        if any(given.get(name) is not None for name in self._filters):
            query, parameters = self._few.given(given)
            for row in await caller.read(query, **parameters, most=limit * _READ_AHEAD):
                places = sorted((Place(*each) for each in row["places"]), reverse=not oldest_first)
                rest = (each for each in places if after is None or (each > after if oldest_first else each < after))
                return [each for each in rest if span.start <= each.position < span.stop][:limit]
        return await self._by_spans(caller, span, given, after, limit, oldest_first)

    async def floors(self, caller: Caller, span: Span, given: Mapping[str, Any], wanted: int) -> AsyncIterator[int]:
        """Ever lower positions, down to the span's start. At least `wanted` nodes are at or above the first.

        For a query that groups, filters or sorts in its own way: run it above each floor, until it finds enough.
        """
        for limit in (max(wanted, 1) * factor for factor in _WIDENINGS):
            if len(places := await self.places(caller, span, given, None, limit, False)) < limit:
                break
            yield places[-1].position
        yield span.start

    async def _by_spans(
        self, caller: Caller, span: Span, given: Mapping[str, Any], after: Place | None, limit: int, oldest_first: bool
    ) -> list[Place]:
        query, parameters = self._read[oldest_first].given(given)
        at, id = after or (-1, "")
        if after:
            span = Span(max(span.start, at), span.stop) if oldest_first else Span(span.start, min(span.stop, at + 1))
        found: list[Place] = []
        now = ticks(caller.services.clock.now())
        while len(found) < limit and span.start < span.stop:
            spans = _cut(span, now) if oldest_first else _cut_from_newest(span, now)
            # One instant cannot be cut, so it is read whole.
            most = limit * _READ_AHEAD if len(spans) > 1 else END_OF_TIME
            [row] = await caller.read(query, **parameters, spans=spans, at=at, id=id, most=most, limit=limit)
            places = [Place(*each) for each in row["places"]]
            if row["read"] < most:
                return (found + places)[:limit]
            span = next(each for each in spans if each.start <= row["reached"] < each.stop)
            found += [place for place in places if not span.start <= place.position < span.stop]
        return found[:limit]


def _cut_from_newest(span: Span, now: int) -> list[Span]:
    """Back from the present, each span is twice as long as the last, so that a busy minute is found in one query."""
    if not span.start < now < span.stop:
        return _cut(span, now)[::-1]
    cuts = {*span, *(now - ((now - span.start) >> n) for n in range(_SPANS))}
    return [Span(*pair) for pair in pairwise(sorted(cuts))][::-1]


def _cut(span: Span, now: int) -> list[Span]:
    """Cut the past part of `span` evenly. The future has few nodes or none, so it is left in one piece."""
    start, stop = span
    end = now if start < now < stop else stop
    cuts = {start + (end - start) * n // _SPANS for n in range(_SPANS + 1)} | {stop}
    return [Span(*pair) for pair in pairwise(sorted(cuts))]
