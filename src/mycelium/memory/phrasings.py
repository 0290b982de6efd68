"""Phrasings: the write-once nodes that hold a memory's vector and search terms.

Org-visible ones are `Phrasing` and the rest `ScopedPhrasing`. Each label has its own full-text index, so hidden text
cannot affect which of the org's memories a search finds.

The migration to format 2 marks phrasings of a text from before an amendment as `outdated`. Searches skip them.
"""

from collections.abc import Callable, Sequence
from typing import Any

from mycelium.common.ids import new_id
from mycelium.core.caller import Caller
from mycelium.core.visibility import ORG
from mycelium.embedding import Vector
from mycelium.gate import Change
from mycelium.graph import Read, Row, Step, Unscoped
from mycelium.memory.records import Memory
from mycelium.search import sketches, vocabulary
from mycelium.search.log_summary import summarise
from mycelium.search.terms import stored_terms

Phrasing = dict[str, Any]

_LABELS = {True: "Phrasing", False: "ScopedPhrasing"}
_ADD = {
    is_org_wide: Step(
        f"phrasing.add_{label}",
        f"""{sketches.NUMBER_ROWS}
    MATCH (m:Memory {{id: row.memory}})
    CREATE (:{label} {{
      id: row.id, number: number, scope: row.scope, learned: row.learned, text: row.text,
      terms: row.terms, counts: row.counts, vector: vecf32(row.vector), sketch: row.sketch
    }})-[:DESCRIBES]->(m)
    """,
    )
    for is_org_wide, label in _LABELS.items()
}
_COPY = {
    is_org_wide: Step(
        f"phrasing.copy_as_{label}",
        f"""{sketches.NUMBER_ROWS}
    MATCH (m:Memory {{id: row.memory}}) WITH m, row, number MATCH (m)<-[:DESCRIBES]-(p) WHERE p.id = row.id
    CREATE (:{label} {{
      id: row.new_id, number: number, scope: $scope, learned: p.learned, text: p.text, outdated: p.outdated,
      terms: p.terms, counts: p.counts, vector: p.vector, sketch: p.sketch
    }})-[:DESCRIBES]->(m)
    """,
    )
    for is_org_wide, label in _LABELS.items()
}
_TEXTS = Read("phrasing.texts", "MATCH (:Memory {id: $memory})<-[:DESCRIBES]-(p) RETURN p.text AS text")
_OF_MEMORIES = "MATCH (m:Memory) WHERE m.id IN $memories WITH m MATCH (m)<-[:DESCRIBES]-(p)"
_STORED = Unscoped(
    "phrasing.of_memories",
    f"{_OF_MEMORIES}\nRETURN p.id AS id, m.id AS memory, p.scope AS scope, p.learned AS learned, p.terms AS terms",
)
# Matches all but those to keep, so a wording that is learned between the read and the write goes too.
_DOOMED = f"\n    {_OF_MEMORIES} WHERE NOT p.id IN $kept"
_LOG_REMOVAL = Step("phrasing.log_removal", _DOOMED + sketches.LOG_REMOVAL)
_DELETE = Step("phrasing.delete", f"{_DOOMED} DETACH DELETE p")
LOG_SCOPED_REMOVAL = Step(
    "phrasing.log_scoped_removal", f"\n    MATCH (p:ScopedPhrasing) WHERE p.id IN $ids{sketches.LOG_REMOVAL}"
)
"""Must come before any other deletion of hidden phrasings, or they would stay in each worker's vector index."""


def for_memory(memory: Memory, vector: Vector, scope: str | None = None) -> Phrasing:
    """A memory's main phrasing, made from its problem, solution and lessons."""
    rest = "\n".join([memory.solution, *(lesson.text for lesson in memory.lessons)])
    return _phrasing(memory, memory.problem, rest, vector) | {"scope": scope or memory.scope, "learned": False}


def for_passage(memory: Memory, text: str, scope: str, vector: Vector) -> Phrasing:
    """A phrasing for a later part of a long text, which the embedding model would otherwise cut off."""
    return _phrasing(memory, text, "", vector) | {"scope": scope, "learned": False}


def for_wording(memory: Memory, wording: str, scope: str, vector: Vector) -> Phrasing:
    return _phrasing(memory, wording, "", vector) | {"scope": scope, "learned": True}


def _phrasing(memory: Memory, problem: str, rest: str, vector: Vector) -> Phrasing:
    """`counts` gives each term's frequency in the problem. 0 means that the term is only in `rest`."""
    counts = stored_terms(problem, rest)
    return {
        "id": new_id("phrasing"),
        "memory": memory.id,
        "text": summarise(problem),
        "terms": " ".join(counts),
        "counts": " ".join(map(str, counts.values())),
        "vector": vector,
    }


def add(change: Change, phrasings: Sequence[Phrasing]) -> None:
    centre = change.caller.org.sketch_centre
    rows = [row | {"sketch": sketches.sketch_of(row["vector"], centre)} for row in phrasings]
    for is_org_wide, step in _ADD.items():
        change.do_each(step, sketches.numbered([row for row in rows if (row["scope"] == ORG) is is_org_wide]))
    vocabulary.add(change, _org_wide_terms(phrasings))


async def delete(change: Change, memory_ids: Sequence[str], keep: Callable[[Row], bool] = lambda _: False) -> None:
    """Delete the memories' phrasings, so that no search finds them. The memories can still be read by id."""
    _delete(change, memory_ids, await change.caller.read(_STORED, memories=memory_ids), keep)


async def erase(change: Change, memory_ids: Sequence[str]) -> None:
    """Delete the memories' phrasings, and every term that is now unused: it may be the secret being forgotten."""
    await delete(change, memory_ids)
    vocabulary.drop_unused(change)


async def change_scope(change: Change, memory_ids: Sequence[str], scope: str) -> None:
    """Recreate the memories' phrasings in `scope`. A wording learned for less than the whole org keeps its scope."""

    def stays(row: Row) -> bool:
        return bool(row["scope"] == scope or (row["scope"] != ORG and row["learned"]))

    rows = await change.caller.read(_STORED, memories=memory_ids)
    if moved := [row | {"scope": scope, "new_id": new_id("phrasing")} for row in rows if not stays(row)]:
        copies = [{name: row[name] for name in ("id", "memory", "new_id")} for row in moved]
        change.do(_COPY[scope == ORG], rows=sketches.numbered(copies), scope=scope)
        vocabulary.add(change, _org_wide_terms(moved))
        _delete(change, memory_ids, rows, stays, [row["new_id"] for row in moved])


def _delete(
    change: Change, memory_ids: Sequence[str], rows: Sequence[Row], keep: Callable[[Row], bool], new: Sequence[str] = ()
) -> None:
    vocabulary.remove(change, _org_wide_terms([row for row in rows if not keep(row)]))
    for step in (_LOG_REMOVAL, _DELETE):
        change.do(step, memories=memory_ids, kept=[*new, *(row["id"] for row in rows if keep(row))])


def _org_wide_terms(phrasings: Sequence[Phrasing]) -> list[list[str]]:
    return [row["terms"].split() for row in phrasings if row["scope"] == ORG]


async def texts(caller: Caller, memory_id: str) -> list[str]:
    return [row["text"] for row in await caller.read(_TEXTS, memory=memory_id)]
