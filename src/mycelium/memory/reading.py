"""Reading memories by id and in lists."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from mycelium.caller import Caller
from mycelium.gate import Lookup
from mycelium.graph import Guard, Read
from mycelium.memory.records import Memory, Succession
from mycelium.paging import Listing, Page

# A tombstone still passes succession on, to those who could see the memory that it was.
_SUCCESSIONS = """[(n)<-[e:SUPERSEDES]-(s:Memory) WHERE s.scope IN $scopes OR s.former_scope IN $scopes
        | {successor_id: s.id, reason: e.reason, forgotten: s.former_scope IS NOT NULL}] AS successions"""

RETURN_MEMORY = f"""
    RETURN properties(n) AS node,
      [(n)-[:TAUGHT]->(l:Lesson) | properties(l)] AS lessons,
      [(n)<-[:OF]-(o:Outcome) | properties(o)] AS outcomes,
      [(n)-[:SUPERSEDES]->(m:Memory) WHERE m.scope IN $scopes | m.id] AS supersedes_ids,
      [(n)-[:BUILDS_ON]->(b:Memory) WHERE b.scope IN $scopes | b.id] AS builds_on_ids,
      {_SUCCESSIONS}
    """

_BY_ID = Read("memory.by_id", f"\n    MATCH (n:Memory) WHERE n.id IN $ids AND n.scope IN $scopes{RETURN_MEMORY}")
_BEYOND_TOMBSTONE = Read("memory.beyond_tombstone", f"MATCH (n:Memory {{id: $id}})\nRETURN {_SUCCESSIONS}")
_LIST = Listing(Memory, "memory.list", "MATCH (n:Memory) WHERE n.scope IN $scopes", RETURN_MEMORY)

STILL_THERE = Guard("memory.still_there", "MATCH (m:Memory) WHERE m.id IN $ids AND m.former_scope IS NULL")


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Memory]:
    found = await caller.by_id(Memory, _BY_ID, ids)
    return {id: await past_tombstones(caller, memory) for id, memory in found.items()}


async def memories(caller: Caller, first: int, after: str | None) -> Page[Memory]:
    page = await _LIST.page(caller, first, after)
    return replace(page, nodes=[await past_tombstones(caller, memory) for memory in page.nodes])


async def past_tombstones(caller: Caller, memory: Memory) -> Memory:
    """Replace forgotten successors with theirs. If they have none, the memory is current again."""
    if not any(succession.forgotten for succession in memory.successions):
        return memory
    seen: dict[str, Succession] = {}
    pending = list(memory.successions)
    for succession in pending:
        if seen.setdefault(succession.successor_id, succession) is succession and succession.forgotten:
            for row in await caller.read(_BEYOND_TOMBSTONE, id=succession.successor_id):
                pending += map(Succession.model_validate, row["successions"])
    return memory.model_copy(update={"successions": tuple(s for s in seen.values() if not s.forgotten)})


KnownMemory = Annotated[Memory, Lookup("memory", by_id)]
