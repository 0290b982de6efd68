"""Sketches: what the database stores so that each worker can keep a vector index in its memory.

A phrasing's `sketch` has one bit for each dimension of its vector. Its `number` comes from a counter on the org, which
also numbers the log of removals, so a worker asks only for what is past the last number that it has seen.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mycelium.graph import Graph, Step, Transaction, Unscoped

LOG_LENGTH = 100_000
"""Removals are kept for this many numbers. A worker that is further behind loads its index anew."""

DERIVED = {
    "Org": ("last_phrasing", "sketch_centre"),
    "Phrasing": ("number", "sketch"),
    "ScopedPhrasing": ("number", "sketch"),
}
"""The properties that `rebuild` sets, by label. An export leaves them out."""

_NODES_AT_ONCE = 2_000
_SAMPLE = 1_000
_FEW = 20

NUMBER_ROWS = """
    MATCH (o:Org) SET o.last_phrasing = o.last_phrasing + size($rows)
    WITH o.last_phrasing AS last UNWIND $rows AS row
    WITH row, last - row.from_last AS number"""
"""The start of a step that gives each of its `$rows`, which come from `numbered`, a `number`."""

LOG_REMOVAL = f"""
    WITH collect(p.number) AS numbers WHERE size(numbers) > 0
    MATCH (o:Org) SET o.last_phrasing = o.last_phrasing + 1
    CREATE (:PhrasingRemoval {{number: o.last_phrasing, numbers: numbers}})
    WITH o.last_phrasing - {LOG_LENGTH} AS oldest
    MATCH (old:PhrasingRemoval) WHERE old.number <= oldest
    DELETE old"""
"""The end of a step that has matched the phrasings `p`, which a later step deletes."""

DELETE_LOG = Step("sketches.delete_log", "MATCH (n:PhrasingRemoval) DELETE n")

_RESTART = Step(
    "sketches.restart",
    f"MATCH (o:Org) SET o.sketch_centre = $centre, o.last_phrasing = coalesce(o.last_phrasing, 0) + {LOG_LENGTH}",
)
_LAST_NODE = Unscoped("sketches.last_node", "MATCH (n) RETURN max(id(n)) AS last")
_VECTORS = Unscoped(
    "sketches.vectors",
    """
    MATCH (p) WHERE id(p) >= $start AND id(p) < $stop
    WITH p MATCH (p)-[:DESCRIBES]->(m:Memory)
    RETURN p.id AS id, m.id AS memory, p.vector AS vector
    """,
)
_SET = Step(
    "sketches.set",
    f"""{NUMBER_ROWS}
    MATCH (m:Memory {{id: row.memory}}) WITH m, row, number MATCH (m)<-[:DESCRIBES]-(p) WHERE p.id = row.id
    SET p.number = number, p.sketch = row.sketch
    """,
)
_SOME_VECTORS = Unscoped("sketches.sample", f"MATCH (p:Phrasing) RETURN p.vector AS vector LIMIT {_SAMPLE}")


def centred(vector: ArrayLike, centre: str) -> np.ndarray:
    """The vector at length 1, less the org's `sketch_centre`.

    Some models put all texts in one narrow cone. Without centring, their vectors would have nearly the same signs.
    """
    unit = np.asarray(vector, dtype=np.float32)
    unit = unit / np.linalg.norm(unit)
    return np.asarray(unit - np.frombuffer(bytes.fromhex(centre), "<f2") if centre else unit)


def sketch_of(vector: ArrayLike, centre: str) -> str:
    return np.packbits(centred(vector, centre) > 0).tobytes().hex()


def stored_centre(mean: ArrayLike) -> str:
    return np.asarray(mean, dtype="<f2").tobytes().hex()


async def measured_centre(graph: Graph) -> str:
    """Estimate the centre from stored vectors, when the model is not loaded. A few vectors move it only a little."""
    units = [centred(row["vector"], "") for row in await graph.read(_SOME_VECTORS)]
    return stored_centre(np.sum(units, axis=0) / (len(units) + _FEW)) if units else ""


def numbered(rows: Sequence[dict[str, Any]]) -> list[dict[str, Any]]:
    return [row | {"from_last": len(rows) - 1 - position} for position, row in enumerate(rows)]


async def rebuild(graph: Graph, centre: str) -> None:
    """Derive every sketch from its vector. The graph needs its indexes, and must not be served meanwhile."""
    restart = Transaction("restart the sketches")
    restart.do(_RESTART, centre=centre)
    restart.do(DELETE_LOG)
    await graph.commit(restart)
    [nodes] = await graph.read(_LAST_NODE)
    for start in range(0, nodes["last"] + 1, _NODES_AT_ONCE):
        if rows := await graph.read(_VECTORS, start=start, stop=start + _NODES_AT_ONCE):
            for row in rows:
                row["sketch"] = sketch_of(row.pop("vector"), centre)
            await graph.do(_SET, rows=numbered(rows))
    await graph.database.rewrite_log(graph)  # Or each restart would replay all of this.
