"""The `memories` query: every memory that the caller may see, narrowed by any of the filters."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from mycelium.common.code.footprint import path_key
from mycelium.core.caller import Caller
from mycelium.core.paging import IndexedListing, Order, Page, Period
from mycelium.core.spans import Place
from mycelium.graph import AnyOf, FilteredRead
from mycelium.graph.memory_facets import TrackRecord, file_mark, project_mark
from mycelium.memory import queries, trust
from mycelium.memory.code import file_filter
from mycelium.memory.records import Memory, MemoryFreshness, MemoryKind
from mycelium.memory.trust import MemoryStatus

_FILTERS = {
    "track_records": "n.track_record IN $track_records",
    "kind": "n.kind = $kind",
    "author": "n.author_id = $author",
    "component": "$component IN n.component_ids",
    "project": "(n.project_mark = $project OR $project IN n.code_marks)",
    "file": "$file IN n.code_marks",
    "freshness": "n.code_state = $freshness",
}
_LIST = IndexedListing("memory.list", "Memory", _FILTERS)
# Returns only what `trust.status` reads.
_WITH_REPORTS = FilteredRead(
    "memory.list.with_reports",
    f"""{_LIST.search.match}
WITH n MATCH (n)<-[:OF]-(o:Outcome)
WITH n, collect(properties(o)) AS outcomes
RETURN n {{.id, .created_at, .kind, .scope, .author_id, .amended_at, .environment, problem: '', solution: ''}} AS node,
  outcomes, $ci_only AS ci_only""",
    _FILTERS,
)


@dataclass(frozen=True)
class Filter:
    """The arguments of the `memories` query."""

    status: MemoryStatus | None = None
    kind: MemoryKind | None = None
    author_id: str | None = None
    component: str | None = None
    project: str | None = None
    file: str | None = None
    freshness: MemoryFreshness | None = None


async def memories(
    caller: Caller, wanted: Filter, period: Period, order: Order, first: int, after: str | None
) -> Page[Memory]:
    given, status = await _parameters(caller, wanted), wanted.status

    async def load(places: Sequence[Place]) -> dict[str, Memory]:
        found = await queries.by_id(caller, [place.id for place in places])
        return {id: memory for id, memory in found.items() if status in (None, trust.status(memory))}

    if status is None:
        return await _LIST.page(caller, load, first, after, given, period.span, order)

    certain = _track_records_that_mean(status, caller.org.require_ci_evidence)
    possible = [TrackRecord.CONTESTED, *([] if status is MemoryStatus.FAILED else [TrackRecord.DOUBTED])]

    async def count() -> int:
        """The database counts those that never failed. The few others are decided here, by the one rule."""
        query, parameters = _WITH_REPORTS.given(given | {"track_records": possible})
        undecided = await caller.records(Memory, query, **parameters, **period.span._asdict())
        rest = await _LIST.search.count(caller, period.span, given | {"track_records": certain}) if certain else 0
        return rest + sum(trust.status(memory) is status for memory in undecided)

    candidates = given | {"track_records": certain + possible}
    return replace(await _LIST.page(caller, load, first, after, candidates, period.span, order), count=count)


def _track_records_that_mean(status: MemoryStatus, ci_only: bool) -> list[TrackRecord]:
    meanings = {
        TrackRecord.UNTESTED: MemoryStatus.CLAIMED,
        TrackRecord.TESTED: MemoryStatus.CLAIMED if ci_only else MemoryStatus.VERIFIED,
        TrackRecord.TESTED_BY_CI: MemoryStatus.VERIFIED,
    }
    return [record for record, meaning in meanings.items() if meaning is status]


async def _parameters(caller: Caller, wanted: Filter) -> dict[str, Any]:
    given = {
        "kind": wanted.kind,
        "author": wanted.author_id,
        "component": caller.component_id(wanted.component),
        "freshness": wanted.freshness,
    }
    projects = await file_filter.addresses(caller, wanted.project) if file_filter.is_given(wanted.project) else []
    if wanted.file is not None:
        file = path_key(await file_filter.path(caller, wanted.file))
        return given | {"file": AnyOf(file_mark(file, project) for project in projects or [""])}
    return given | {"project": AnyOf(map(project_mark, projects)) if projects else None}
