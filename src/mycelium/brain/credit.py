"""Who credits whom, and the standing that PageRank gives each person for it."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from weakref import WeakKeyDictionary

import numpy as np

from mycelium.caller import Caller
from mycelium.graph import Graph, Read
from mycelium.memory.records import Memory
from mycelium.memory.trust import MemoryStatus, status

Credits = Counter[tuple[str, str]]
"""How many memories of the second person the first has reused."""

_DAMPING = 0.85
_ROUNDS = 60  # Leaves an error of 0.85 ** 60, under a ten-thousandth.
_LATEST = 1_000

# Status and reuse do not depend on the texts, which are most of a memory's size.
_WITHOUT_TEXTS = """
    RETURN m {.id, .created_at, .kind, .scope, .author_id, .solution_amended_at} AS node, '' AS problem, '' AS solution,
           $ci_only AS ci_only, [(m)<-[:OF]-(report:Outcome) | properties(report)] AS outcomes
    """
_BY_ID = Read(
    "credit.reported_by_id",
    f"""
    MATCH (m:Memory) WHERE m.id IN $ids AND m.scope IN $scopes
    WITH m WHERE indegree(m, 'OF') > 0{_WITHOUT_TEXTS}""",
)
_IN_SCOPE = Read(
    "credit.reported_in_scope",
    f"""
    MATCH (o:Outcome)-[:OF]->(m:Memory) WHERE m.scope IN $scopes AND o.person_id <> m.author_id
    WITH m, max(o.created_at) AS reported_at ORDER BY reported_at DESC, m.id LIMIT $latest{_WITHOUT_TEXTS}""",
)
_STAMPS = Read(
    "credit.stamps",
    """
    MATCH (o:Outcome)-[:OF]->(m:Memory) WHERE m.scope IN $scopes
    RETURN m.scope AS scope, [count(o), sum(m.version), max(o.created_at), $ci_only] AS stamp
    """,
)

_copies: WeakKeyDictionary[Graph, dict[str, tuple[object, Credits]]] = WeakKeyDictionary()


async def reported(caller: Caller, ids: Iterable[str]) -> dict[str, Memory]:
    """Those of these memories that have reports. They come with the reports, and without texts or lineage."""
    return await caller.by_id(Memory, _BY_ID, ids)


async def standings(caller: Caller, scopes: Sequence[str]) -> dict[str, float]:
    """From 0, for someone whom nobody credits, towards 1. Only memories in these scopes count."""
    copies = _copies.setdefault(caller.graph, {})
    credits = Credits()
    for row in await caller.read(_STAMPS, scopes=scopes):
        scope, stamp = row["scope"], row["stamp"]
        if scope not in copies or copies[scope][0] != stamp:
            copies[scope] = stamp, _credits(await caller.records(Memory, _IN_SCOPE, scopes=[scope], latest=_LATEST))
        credits += copies[scope][1]
    return {person_id: 1 - 1 / rank for person_id, rank in page_rank(credits).items()}


def _credits(memories: Iterable[Memory]) -> Credits:
    sound = (memory for memory in memories if status(memory) is not MemoryStatus.FAILED)
    return Credits((reuse.person_id, memory.author_id) for memory in sound for reuse in memory.reuses)


def page_rank(edges: Mapping[tuple[str, str], int]) -> dict[str, float]:
    """Weighted PageRank, scaled so that a node with no edge into it has 1, however large the graph is."""
    if not edges:
        return {}
    nodes, ends = np.unique(sorted(edges), return_inverse=True)
    sources, targets = ends.reshape(-1, 2).T
    weights = np.array([edges[edge] for edge in sorted(edges)])
    shares = weights / np.bincount(sources, weights)[sources]
    ranks = np.ones(len(nodes))
    for _ in range(_ROUNDS):
        ranks[:] = 1 + _DAMPING * np.bincount(targets, shares * ranks[sources], len(nodes))
    return dict(zip(nodes.tolist(), ranks.tolist(), strict=True))
