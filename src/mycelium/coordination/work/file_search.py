"""Finds a repository's files by a part of their path, among those that have anchors or unmerged changes."""

from unicodedata import normalize

from mycelium.common import limits
from mycelium.common.scrubbing import scrub_query
from mycelium.core.caller import Caller
from mycelium.core.paging import Listing, Page
from mycelium.graph import Record
from mycelium.memory.code import file_filter


class KnownFile(Record):
    """No node: it sums up what the caller may see in one file. `created_at` is that of the newest of those."""

    project: str
    path: str
    memories: int
    works: int


# An override is left out because it is visible only together with its subject, which is anchored there too.
_LIST = Listing(
    KnownFile,
    "file.list",
    """
    MATCH (any a:Anchor) WHERE a.project_digest IN $projects AND toLower(a.path) CONTAINS toLower($search)
    WITH a MATCH (a)-[:ANCHORS]->(owner) WHERE NOT owner:Override
    WITH DISTINCT a.path_key AS key, a.path AS path, owner
    WITH key, path, max(owner.created_at) AS at, sum(CASE WHEN owner:Memory THEN 1 ELSE 0 END) AS memories
    WITH collect([key, path, at, memories, 0]) AS anchored
    OPTIONAL MATCH (w:Work)<-[:CHANGED_IN]-(f:WorkFile)
    WHERE w.project = $project AND NOT f.merged AND toLower(f.path) CONTAINS toLower($search)
    WITH anchored, collect([f.path_key, f.path, f.created_at, 0, 1]) AS changed
    UNWIND anchored + [row IN changed WHERE row[0] IS NOT NULL] AS row
    WITH row[0] AS key, row[1] AS path, max(row[2]) AS at, sum(row[3]) AS memories, sum(row[4]) AS works
    WITH {id: 'path_' + left(key, 20), created_at: at, project: $project, path: path, memories: memories,
          works: works} AS n
    """,
    "RETURN n AS node",
)


async def files(caller: Caller, first: int, after: str | None, project: str, search: str | None) -> Page[KnownFile]:
    limits.check_length("search", search or "")
    place = await file_filter.whole(caller, project)
    part = normalize("NFC", scrub_query(search or "")).strip().replace("\\", "/").removeprefix("./")
    return await _LIST.page(caller, first, after, project=place.project, projects=place.project_digests, search=part)
