"""Finds a repository's files by a part of their path, among those that have anchors or unmerged changes."""

from dataclasses import replace
from unicodedata import normalize

from mycelium.common import limits
from mycelium.common.scrubbing import scrub_query
from mycelium.core.caller import Caller
from mycelium.core.paging import Listing, Page
from mycelium.graph import Read, Record
from mycelium.memory.code import anchors, file_filter


class KnownFile(Record):
    """No node: it sums up what the caller may see in one file. `created_at` is that of the newest of those."""

    project: str
    path: str
    key: str
    memories: int = 0
    works: int


# An override is left out because it is visible only together with its subject, which is anchored there too.
_LIST = Listing(
    KnownFile,
    "file.list",
    """
    MATCH (any a:Anchor) WHERE a.project_digest IN $projects AND toLower(a.path) CONTAINS toLower($search)
    WITH a MATCH (a)-[:ANCHORS]->(owner) WHERE NOT owner:Override
    WITH a.path_key AS key, a.path AS path, max(owner.created_at) AS at
    WITH collect([key, path, at, 0]) AS anchored
    OPTIONAL MATCH (w:Work)<-[:CHANGED_IN]-(f:WorkFile)
    WHERE w.project = $project AND NOT f.merged AND toLower(f.path) CONTAINS toLower($search)
    WITH anchored, collect([f.path_key, f.path, f.created_at, 1]) AS changed
    UNWIND anchored + [row IN changed WHERE row[0] IS NOT NULL] AS row
    WITH row[0] AS key, row[1] AS path, max(row[2]) AS at, sum(row[3]) AS works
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


async def files(caller: Caller, first: int, after: str | None, project: str, search: str | None) -> Page[KnownFile]:
    limits.check_length("pathContains", search or "")
    place = await file_filter.whole(caller, project)
    part = normalize("NFC", scrub_query(search or "")).strip().replace("\\", "/").removeprefix("./")
    page = await _LIST.page(caller, first, after, project=place.project, projects=place.project_digests, search=part)
    rows = await caller.read(_MEMORIES, paths=[file.key for file in page.nodes], projects=place.project_digests)
    counts = {row["key"]: row["count"] for row in rows}
    return replace(page, nodes=[file.model_copy(update={"memories": counts.get(file.key, 0)}) for file in page.nodes])
