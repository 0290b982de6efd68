"""`forget`: a memory's text and vectors go. A tombstone keeps its lineage and its external id."""

from pydantic import Field

from mycelium.caller import Role
from mycelium.errors import Forbidden
from mycelium.gate import Change, Command, Result, mutation
from mycelium.graph import Read, Step
from mycelium.memory import vocabulary
from mycelium.memory.reading import STILL_THERE, KnownMemory
from mycelium.memory.records import FORGOTTEN

_INDEXED_TERMS = Read(
    "phrasing.indexed_terms",
    "MATCH (:Memory {id: $memory})<-[:DESCRIBES]-(p:Phrasing) RETURN p.terms AS terms",
)
_COUNT_DEAD_VECTORS = Step("vectors.count_dead", "MATCH (o:Org) SET o.dead_vectors = o.dead_vectors + $count")
_DELETE_PARTS = Step(
    "memory.delete_parts",
    """
    MATCH (:Memory {id: $memory})-[:DESCRIBES|TAUGHT|OF]-(part)
    DETACH DELETE part
    """,
)
_DELETE_REASONS = Step(
    "memory.delete_reasons",
    "MATCH (:Memory {id: $memory})-[e:SUPERSEDES]->() SET e = {created_at: e.created_at}",
)
_ENTOMB = Step("memory.entomb", "MATCH (m:Memory {id: $tombstone.id}) SET m = $tombstone")


class Forget(Command):
    memory: KnownMemory = Field(alias="memory_id")


@mutation("forget", Forget)
async def forget(change: Change, command: Forget) -> Result:
    caller, memory = change.caller, command.memory
    if memory.author_id != caller.person.id and caller.role is not Role.ADMIN:
        raise Forbidden("Only its author or an admin may forget a memory.")
    change.require(STILL_THERE, ids=[memory.id])
    for phrasing in await caller.read(_INDEXED_TERMS, memory=memory.id):
        vocabulary.remove(change, phrasing["terms"].split())
        change.do(_COUNT_DEAD_VECTORS, count=1)
    change.do(_DELETE_PARTS, memory=memory.id)
    change.do(_DELETE_REASONS, memory=memory.id)
    kept = memory.model_dump(include={"id", "created_at", "external_id", "external_digest"})
    change.do(
        _ENTOMB,
        tombstone={**kept, "scope": FORGOTTEN, "former_scope": memory.scope, "forgotten_at": change.now},
    )
    return {}
