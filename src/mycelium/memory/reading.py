"""Reading memories by id and in lists."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from mycelium.caller import Caller
from mycelium.gate import Change, Lookup
from mycelium.graph import Guard, Read, Step
from mycelium.memory.records import Lesson, Memory, Succession
from mycelium.memory.trust import is_protected, is_proven
from mycelium.paging import Listing, Page

# A tombstone still passes succession on, to those who could see the memory that it was.
_SUCCESSIONS = """[(n)<-[e:SUPERSEDES]-(s:Memory) WHERE s.scope IN $scopes OR s.former_scope IN $scopes
        | {successor_id: s.id, reason: e.reason, person_id: e.person_id, accepted: e.accepted,
           forgotten: s.former_scope IS NOT NULL}
      ] AS successions"""

RETURN_MEMORY = f"""
    RETURN properties(n) AS node, $now AS read_at, $ci_only AS ci_only,
      [(n)-[:TAUGHT]->(l:Lesson) | properties(l)] AS lessons,
      [(n)<-[:OF]-(o:Outcome) | properties(o)] AS outcomes,
      [(n)-[:SUPERSEDES]->(m:Memory) WHERE m.scope IN $scopes | m.id] AS supersedes_ids,
      [(n)-[:BUILDS_ON]->(b:Memory) WHERE b.scope IN $scopes | b.id] AS builds_on_ids,
      [(n)-[:ABOUT]->()<-[:BREAKS]-(x:Notice) WHERE x.effective_at <= $now | x.effective_at] AS breaking_changes,
      {_SUCCESSIONS}
    """

_BY_ID = Read("memory.by_id", f"\n    MATCH (n:Memory) WHERE n.id IN $ids AND n.scope IN $scopes{RETURN_MEMORY}")
_BEYOND_TOMBSTONE = Read("memory.beyond_tombstone", f"MATCH (n:Memory {{id: $id}})\nRETURN {_SUCCESSIONS}")
_LIST = Listing(Memory, "memory.list", "MATCH (n:Memory) WHERE n.scope IN $scopes", RETURN_MEMORY)
_LESSONS = Read(
    "lesson.by_id",
    "MATCH (m:Memory)-[:TAUGHT]->(l:Lesson) WHERE l.id IN $ids AND m.scope IN $scopes RETURN properties(l) AS node",
)

STILL_THERE = Guard("memory.still_there", "MATCH (m:Memory) WHERE m.id IN $ids AND m.former_scope IS NULL")
_AS_READ = Guard("memory.as_read", "MATCH (m:Memory {id: $memory}) WHERE m.version = $version")
_MARK_CHANGED = Step("memory.mark_changed", "MATCH (m:Memory {id: $memory}) SET m.version = m.version + 1")


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Memory]:
    found = await caller.by_id(Memory, _BY_ID, ids)
    return {memory.id: memory for memory in await settled(caller, list(found.values()))}


async def memories(caller: Caller, first: int, after: str | None) -> Page[Memory]:
    page = await _LIST.page(caller, first, after)
    return replace(page, nodes=await settled(caller, page.nodes))


async def lessons_by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Lesson]:
    return await caller.by_id(Lesson, _LESSONS, ids)


def alter(change: Change, memory: Memory) -> None:
    """Declare that the change rests on the memory as it was read, and alters it."""
    change.require(_AS_READ, memory=memory.id, version=memory.version)
    change.do(_MARK_CHANGED, memory=memory.id)


async def settled(caller: Caller, memories: Sequence[Memory]) -> list[Memory]:
    """Work out which successors count.

    Someone else's bare claim cannot bury a proven memory. It stays a proposal until it is proven itself, the old
    one has failed, or the author or an admin accepts it.
    """
    memories = [await _past_tombstones(caller, memory) for memory in memories]
    contested = {
        m.id: [s for s in m.successions if not s.accepted] for m in memories if m.successions and is_protected(m)
    }
    rivals = await caller.by_id(Memory, _BY_ID, [s.successor_id for each in contested.values() for s in each])
    proven = {id for id, rival in rivals.items() if is_proven(rival)}

    def settle(memory: Memory) -> Memory:
        if not (proposals := [s for s in contested.get(memory.id, ()) if s.successor_id not in proven]):
            return memory
        counting = tuple(s for s in memory.successions if s not in proposals)
        return memory.model_copy(update={"successions": counting, "proposals": tuple(proposals)})

    return list(map(settle, memories))


async def _past_tombstones(caller: Caller, memory: Memory) -> Memory:
    """Replace forgotten successors with theirs. If they have none, the memory is current again."""
    if not any(succession.forgotten for succession in memory.successions):
        return memory
    seen: dict[str, Succession] = {}
    pending = sorted(memory.successions, key=lambda link: link.forgotten)
    for link in pending:
        if seen.setdefault(link.successor_id, link) is link and link.forgotten:
            for row in await caller.read(_BEYOND_TOMBSTONE, id=link.successor_id):
                pending += [
                    Succession(**onward | {"accepted": link.accepted and onward["accepted"]})
                    for onward in row["successions"]
                ]
    living = (s for s in seen.values() if not s.forgotten and s.successor_id not in memory.dismissed_ids)
    return memory.model_copy(update={"successions": tuple(living)})


KnownMemory = Annotated[Memory, Lookup("memory", by_id)]
