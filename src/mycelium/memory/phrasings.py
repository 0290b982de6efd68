"""Phrasings: the write-once nodes by which a memory is found.

Any SET on a node in the vector index leaves a dead vector that takes a place among the nearest. So nothing
that can change lives on a phrasing. Org-visible ones are in the index (`Phrasing`); the rest (`ScopedPhrasing`)
are scanned exactly, because the index cannot filter and they would crowd out what a viewer may see.
"""

from collections.abc import Sequence
from typing import Any

from mycelium.embedding import Vector
from mycelium.graph import Step, Transaction
from mycelium.memory.records import Memory
from mycelium.memory.terms import terms, titled_terms
from mycelium.visibility import ORG

_ADD = {
    indexed: Step(
        f"phrasing.add_{'indexed' if indexed else 'scoped'}",
        f"""
        UNWIND $rows AS row
        MATCH (m:Memory {{id: row.memory}})
        CREATE (:{"Phrasing" if indexed else "ScopedPhrasing"} {{
          scope: row.scope, terms: row.terms, counts: row.counts, vector: vecf32(row.vector)
        }})-[:DESCRIBES]->(m)
        """,
    )
    for indexed in (True, False)
}


def describe(memory: Memory, vector: Vector) -> dict[str, Any]:
    """`counts` says how often each of `terms` stands in the problem; 0 means only in the rest of the memory."""
    rest = terms("\n".join([memory.solution, *(lesson.text for lesson in memory.lessons)]))
    counts = dict.fromkeys(rest, 0) | titled_terms(memory.problem)
    return {
        "memory": memory.id,
        "scope": memory.scope,
        "terms": " ".join(counts),
        "counts": " ".join(map(str, counts.values())),
        "vector": vector,
    }


def add(transaction: Transaction, phrasings: Sequence[dict[str, Any]]) -> None:
    for indexed, step in _ADD.items():
        transaction.do_each(step, [row for row in phrasings if (row["scope"] == ORG) is indexed])
