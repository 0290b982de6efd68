"""Who reused whose memories, and each person's `standing`: their PageRank in that graph."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from weakref import WeakKeyDictionary

import numpy as np

from mycelium.brain.latest import Latest
from mycelium.core.caller import Caller
from mycelium.graph import Graph, Read, Row
from mycelium.memory.records import Memory
from mycelium.memory.trust import MemoryStatus, status

_DAMPING = 0.85
_ROUNDS = 60  # Leaves an error of 0.85 ** 60, under a ten-thousandth.
_LATEST = Latest(1_000)

_REPORTED_AMONG = Read(
    "credit.reported_among",
    """
    MATCH (m:Memory) WHERE m.id IN $ids
    WITH m WHERE indegree(m, 'OF') > 0
    RETURN m.id AS id, m.version AS version
    """,
)
_LATEST_REPORTED = Read(
    "credit.latest_reported",
    """
    MATCH (any o:Outcome) WHERE o.created_at >= $since
    WITH o MATCH (o)-[:OF]->(m:Memory) WHERE o.person_id <> m.author_id
    WITH m, max(o.created_at) AS at ORDER BY at DESC, m.id LIMIT $latest
    RETURN m.id AS id, m.version AS version, at
    """,
)
# Leaves out the texts: they are most of a memory's size, and status and reuse do not depend on them.
_REPORTS = Read(
    "credit.reports",
    """
    MATCH (m:Memory) WHERE m.id IN $ids
    RETURN m {.id, .version, .created_at, .kind, .scope, .author_id, .environment, .amended_at} AS node,
           '' AS problem, '' AS solution, $ci_only AS ci_only,
           [(m)<-[:OF]-(report:Outcome) | properties(report)] AS outcomes
    """,
)


@dataclass(frozen=True)
class ReportSummary:
    """What the reports say about one version of a memory. It is the same for every viewer, so it can be cached."""

    version: int
    author_id: str
    failed: bool
    reuser_ids: Sequence[str]


# Cached because every `ask` needs the summaries and few change. Keyed by `require_ci_evidence`, then by memory id.
_cache: WeakKeyDictionary[Graph, dict[bool, dict[str, ReportSummary]]] = WeakKeyDictionary()


async def report_summaries(caller: Caller, ids: Iterable[str]) -> dict[str, ReportSummary]:
    """Summaries by memory id. Memories without reports are left out."""
    return await _cached_summaries(caller, await caller.read(_REPORTED_AMONG, ids=list(ids)))


async def standings(caller: Caller, scopes: Sequence[str]) -> dict[str, float]:
    """Each person's standing: 0 if nobody reused their work, and always below 1. Only memories in `scopes` count."""
    latest = await _cached_summaries(caller, await _latest_reported(caller, scopes))
    credits = Counter((id, one.author_id) for one in latest.values() if not one.failed for id in one.reuser_ids)
    return {person_id: 1 - 1 / rank for person_id, rank in page_rank(credits).items()}


async def _latest_reported(caller: Caller, scopes: Sequence[str]) -> list[Row]:
    async def read(since: int) -> list[Row]:
        return await caller.read(_LATEST_REPORTED, scopes=scopes, since=since, latest=_LATEST.count)

    return await _LATEST.rows(caller.graph, tuple(scopes), read)


async def _cached_summaries(caller: Caller, rows: Iterable[Row]) -> dict[str, ReportSummary]:
    known = _cache.setdefault(caller.graph, {}).setdefault(caller.org.require_ci_evidence, {})
    versions = {row["id"]: row["version"] for row in rows}
    stale = [id for id, version in versions.items() if id not in known or known[id].version != version]
    for id, memory in (await caller.by_id(Memory, _REPORTS, stale)).items():
        failed = status(memory) is MemoryStatus.FAILED
        known[id] = ReportSummary(memory.version, memory.author_id, failed, [one.person_id for one in memory.reuses])
    return {id: known[id] for id in versions if id in known}


def page_rank(edges: Mapping[tuple[str, str], int]) -> dict[str, float]:
    """Weighted PageRank, scaled so that a node with no edge into it has 1, however large the graph is."""
    if not edges:
        return {}
    ordered = sorted(edges)
    nodes = {node: n for n, node in enumerate(sorted({node for edge in ordered for node in edge}))}
    sources, targets = (np.array([nodes[edge[end]] for edge in ordered]) for end in (0, 1))
    weights = np.array([edges[edge] for edge in ordered])
    shares = weights / np.bincount(sources, weights)[sources]
    ranks = np.ones(len(nodes))
    for _ in range(_ROUNDS):
        ranks[:] = 1 + _DAMPING * np.bincount(targets, shares * ranks[sources], len(nodes))
    return dict(zip(nodes, ranks.tolist(), strict=True))
