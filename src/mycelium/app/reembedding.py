"""Moving an org to another embedding model. It may be interrupted at any point, and run again."""

from collections.abc import Callable

from mycelium.caller import Caller
from mycelium.graph import Read, Step, Transaction
from mycelium.graph.format import create_vector_index, drop_vector_index
from mycelium.memory.gist import gist

_BATCH = 100

_BEGIN = Step("reembed.begin", "MATCH (o:Org) SET o.reembedding_to = $model")
_FINISH = Step(
    "reembed.finish",
    """
    MATCH (o:Org)
    SET o.embedding_model = $model, o.embedding_dimension = $dimension, o.dead_vectors = 0
    WITH o SET o.reembedding_to = null
    """,
)


class _Embedded:
    """A kind of node with a vector. Each one is marked as it is done, which is what lets the job resume."""

    def __init__(self, label: str, text: str, condition: str = "true") -> None:
        left = f"MATCH (n:{label}) WHERE {condition} AND coalesce(n.embedded_with, '') <> $mark"
        self.text_is_whole = not label.endswith("Phrasing")
        self.count = Read(f"reembed.count_{label}", f"{left} RETURN count(n) AS count")
        self.next = Read(f"reembed.next_{label}", f"{left} RETURN n.id AS id, {text} AS text LIMIT $limit")
        self.write = Step(
            f"reembed.write_{label}",
            f"MATCH (n:{label}) WHERE n.id IN $ids SET n.vector = vecf32($vectors[n.id]), n.embedded_with = $mark",
        )


_KINDS = [
    _Embedded("Phrasing", "n.text"),
    _Embedded("ScopedPhrasing", "n.text"),
    _Embedded("Question", "n.text", "n.vector IS NOT NULL"),
    _Embedded("Attempt", "n.task"),
    _Embedded("Session", "coalesce(n.cue, n.task)", "n.state <> 'ENDED'"),
]


async def reembed(janitor: Caller, report: Callable[..., None]) -> bool:
    """Whether there was anything to do. `report` gets the numbers of vectors `completed` and in `total`.

    The org is not served meanwhile. Its index is dropped first, so that no vector is replaced while indexed.
    """
    org, graph, embedder = janitor.org, janitor.graph, janitor.services.embedder
    if (org.embedding_model, org.embedding_dimension, org.reembedding_to) == (embedder.name, embedder.dimension, None):
        return False

    async def commit(step: Step, **parameters: object) -> None:
        transaction = Transaction(step.name)
        transaction.do(step, **parameters)
        await graph.commit(transaction)

    mark = f"{embedder.name} {embedder.dimension}"
    await commit(_BEGIN, model=embedder.name)
    await drop_vector_index(graph)
    done, total = 0, sum([(await graph.read(kind.count, mark=mark))[0]["count"] for kind in _KINDS])
    for kind in _KINDS:
        while rows := await graph.read(kind.next, mark=mark, limit=_BATCH):
            ids = [row["id"] for row in rows]
            vectors = await embedder.many([gist(row["text"]) if kind.text_is_whole else row["text"] for row in rows])
            await commit(kind.write, ids=ids, vectors=dict(zip(ids, vectors, strict=True)), mark=mark)
            done += len(rows)
            report(completed=done, total=total)
    await create_vector_index(graph, embedder.dimension)
    await commit(_FINISH, model=embedder.name, dimension=embedder.dimension)
    return True
