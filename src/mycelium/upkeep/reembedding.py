"""Moves an org to another embedding model. Safe to interrupt and run again."""

from collections.abc import Callable

from mycelium.core.caller import Caller
from mycelium.graph import Step
from mycelium.search import sketches, vectors

_BEGIN = Step("reembed.begin", "MATCH (o:Org) SET o.reembedding_to = $model")
_FINISH = Step(
    "reembed.finish",
    """
    MATCH (o:Org)
    SET o.embedding_model = $model, o.embedding_dimension = $dimension
    WITH o SET o.reembedding_to = null
    """,
)


async def reembed(janitor: Caller, report: Callable[..., None]) -> bool:
    """Re-embed the org, or return False if it already uses this model. `report` is as in `vectors.replace_all`.

    The org is not served meanwhile.
    """
    org, graph, embedder = janitor.org, janitor.graph, janitor.services.embedder
    if (org.embedding_model, org.embedding_dimension, org.reembedding_to) == (embedder.name, embedder.dimension, None):
        return False

    await graph.do(_BEGIN, model=embedder.name)
    await vectors.replace_all(graph, embedder, report)
    await sketches.rebuild(graph, sketches.stored_centre(embedder.calibration.centre))
    await graph.do(_FINISH, model=embedder.name, dimension=embedder.dimension)
    return True
