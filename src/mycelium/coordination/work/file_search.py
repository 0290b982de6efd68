"""Finds a repository's files by a part of their path, among those that have anchors or unmerged changes."""

from dataclasses import replace
from functools import partial
from unicodedata import normalize

from mycelium.common import limits
from mycelium.common.scrubbing import scrub_query
from mycelium.core.caller import Caller
from mycelium.core.paging import Listing, Page
from mycelium.core.spans import Span, SpanSearch
from mycelium.graph import AnyOf, Read, Record
from mycelium.memory.code import anchors, file_filter
from mycelium.memory.code.file_filter import FileFilter


class KnownFile(Record):
    """No node: it sums up what the caller may see in one file. `created_at` is that of the newest of those."""

    project: str
    path: str
    key: str
    memories: int = 0
    works: int


_ANCHORS_PER_FILE = 2
_BY_DATE = SpanSearch(
    "file.anchors",
    "Anchor",
    "owner_created_at",
    {"project": "n.project_digest = $project"},
    "MATCH (n)-[:ANCHORS]->(owner) WHERE NOT owner:Override",
)
# An override is left out because it is visible only together with its subject, which is anchored there too.
_LIST = Listing(
    KnownFile,
    "file.list",
    """
    MATCH (any a:Anchor) WHERE a.project_digest IN $projects AND a.owner_created_at >= $floor
      AND toLower(a.path) CONTAINS toLower($search)
    WITH a MATCH (a)-[:ANCHORS]->(owner) WHERE NOT owner:Override
    WITH a.path_key AS key, a.path AS path, max(owner.created_at) AS at
    WITH collect([key, path, at, 0]) AS anchored
    OPTIONAL MATCH (w:Work)<-[:CHANGED_IN]-(f:WorkFile)
    WHERE w.project = $project AND NOT f.merged AND toLower(f.path) CONTAINS toLower($search)
    WITH anchored, collect([f.path_key, f.path, f.created_at, 1]) AS changed
    UNWIND anchored + [row IN changed WHERE row[0] IS NOT NULL] AS row
    WITH row[0] AS key, row[1] AS path, max(row[2]) AS at, sum(row[3]) AS works WHERE at >= $floor
    WITH {id: 'path_' + left(key, 20), created_at: at, project: $project, key: key, path: path, works: works} AS n
    """,
    "RETURN n AS node",
)
# Apart from the list, because counting for every file of the repository doubles the cost of a page.
_MEMORIES = Read(
    "file.memories",
    f"""
    MATCH (any a:Anchor) WHERE {anchors.IN_FILES}
    WITH a MATCH (a)-[:ANCHORS]->(m:Memory)
    RETURN a.path_key AS key, count(DISTINCT m) AS count
    """,
)


async def _page(caller: Caller, first: int, after: str | None, place: FileFilter, search: str) -> Page[KnownFile]:
    """The latest anchors usually fill a page. No index finds a part of a path, so a search reads them all."""
    limits.check_range("first", first, 0, limits.PAGE_SIZE)
    given = {"project": place.project, "projects": place.project_digests, "search": search}
    if search:
        return await _LIST.page(caller, first, after, floor=0, **given)
    in_project = {"project": AnyOf(place.project_digests)}
    async for floor in _BY_DATE.floors(caller, Span(), in_project, _ANCHORS_PER_FILE * (first + 1)):
        if (page := await _LIST.page(caller, first, after, floor=floor, **given)).has_next_page:
            break
    return replace(page, count=partial(_LIST.count, caller, floor=0, **given))


async def files(caller: Caller, first: int, after: str | None, project: str, search: str | None) -> Page[KnownFile]:
    limits.check_length("pathContains", search or "")
    place = await file_filter.whole(caller, project)
    part = normalize("NFC", scrub_query(search or "")).strip().replace("\\", "/").removeprefix("./")
    page = await _page(caller, first, after, place, part)
    rows = await caller.read(_MEMORIES, paths=[file.key for file in page.nodes], projects=place.project_digests)
    counts = {row["key"]: row["count"] for row in rows}
    return replace(page, nodes=[file.model_copy(update={"memories": counts.get(file.key, 0)}) for file in page.nodes])
