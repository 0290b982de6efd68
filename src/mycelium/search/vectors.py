"""Re-embeds every vector in a graph, after a change of embedding model."""

from collections.abc import Callable

from mycelium.embedding import Embedder
from mycelium.graph import Graph, Step, Unscoped
from mycelium.search.log_summary import summarise

_BATCH = 100


class _VectorLabel:
    """The queries that re-embed one label. A finished node gets `embedded_with`, so an interrupted job can resume."""

    def __init__(self, label: str, text: str, condition: str = "true") -> None:
        left = f"MATCH (n:{label}) WHERE {condition} AND coalesce(n.embedded_with, '') <> $mark"
        self.needs_summary = not label.endswith("Phrasing")
        self.count = Unscoped(f"reembed.count_{label}", f"{left} RETURN count(n) AS count")
        self.next = Unscoped(f"reembed.next_{label}", f"{left} RETURN n.id AS id, {text} AS text LIMIT $limit")
        self.write = Step(
            f"reembed.write_{label}",
            f"MATCH (n:{label}) WHERE n.id IN $ids SET n.vector = vecf32($vectors[n.id]), n.embedded_with = $mark",
        )


_KINDS = [
    _VectorLabel("Phrasing", "n.text"),
    _VectorLabel("ScopedPhrasing", "n.text"),
    _VectorLabel("Question", "n.text", "n.vector IS NOT NULL"),
    _VectorLabel("Attempt", "n.task"),
    _VectorLabel("Session", "coalesce(n.cue, n.task)", "n.state <> 'ENDED'"),
]


async def replace_all(graph: Graph, embedder: Embedder, report: Callable[..., None] = lambda **_: None) -> None:
    """Re-embed every node, calling `report(completed=, total=)` after each batch. Rebuild the sketches after."""
    mark = f"{embedder.name} {embedder.dimension}"
    done, total = 0, sum([(await graph.read(kind.count, mark=mark))[0]["count"] for kind in _KINDS])
    for kind in _KINDS:
        while rows := await graph.read(kind.next, mark=mark, limit=_BATCH):
            ids = [row["id"] for row in rows]
            vectors = await embedder.many(
                [summarise(row["text"]) if kind.needs_summary else row["text"] for row in rows]
            )
            await graph.do(kind.write, ids=ids, vectors=dict(zip(ids, vectors, strict=True)), mark=mark)
            done += len(rows)
            report(completed=done, total=total)
