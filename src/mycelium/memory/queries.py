"""Reading memories by id."""

from collections.abc import Sequence
from typing import Annotated

from mycelium.core.caller import Caller
from mycelium.gate import Change, Lookup
from mycelium.graph import Guard, Read, Step, Unchanged
from mycelium.memory import chains, plan_progress, report_cache, succession
from mycelium.memory.records import Lesson, Memory, Succession

# Includes forgotten successors that the viewer could see before, so that `_past_tombstones` can follow the chain.
_SUCCESSIONS = f"""[(n)<-[e:SUPERSEDES]-(any s:Memory) WHERE {chains.is_known("s")}
        | {chains.succession("n", "s")}
      ] AS successions"""
RETURN_MEMORY = f"""
    RETURN properties(n) AS node, $now AS read_at, $ci_only AS ci_only, outdegree(n, 'WAS') AS amendments,
      outdegree(n, 'SUPERSEDES') > 0 AS has_predecessors,
      [(n)-[:TAUGHT]->(l:Lesson) | properties(l)] AS lessons,
      {report_cache.UNLESS_CACHED},
      [(n)-[:SUPERSEDES]->(m:Memory) | m.id] AS supersedes_ids,
      [(n)-[:BUILDS_ON]->(b:Memory) | b.id] AS builds_on_ids,
      [(n)-[:ABOUT]->(:Component)<-[:BREAKS]-(x:Notice) WHERE x.effective_at <= $now
       | x.effective_at] AS breaking_changes,
      [(n)<-[:ANCHORS]-(a:Anchor) WHERE a.main | coalesce(a.state, '')] AS code_states,
      {_SUCCESSIONS}
    """

_BY_ID = Read("memory.by_id", f"\n    MATCH (n:Memory) WHERE n.id IN $ids{RETURN_MEMORY}")
_LESSONS = Read(
    "lesson.by_id", "MATCH (m:Memory)-[:TAUGHT]->(l:Lesson) WHERE l.id IN $ids RETURN properties(l) AS node"
)

_TRANSITIVE = ("accepted", "is_revision")
"""The flags that are true for a chain through tombstones only if they are true for each link in it."""
STILL_THERE = Guard("memory.still_there", "MATCH (m:Memory) WHERE m.id IN $ids AND m.former_scope IS NULL")
AS_READ = Unchanged("memory.as_read", "Memory", "version", "scope")
SET_FIELDS = Step("memory.set_fields", "MATCH (m:Memory {id: $memory}) SET m += $changes")
_MARK_CHANGED = Step("memory.mark_changed", "MATCH (m:Memory {id: $memory}) SET m.version = m.version + 1")


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Memory]:
    found = await report_cache.read_memories(caller, _BY_ID, ids)
    return {memory.id: memory for memory in await _with_classified_links(caller, list(found.values()))}


async def with_all_successors(caller: Caller, ids: Sequence[str]) -> dict[str, Memory]:
    """These memories, and every one that follows from them along SUPERSEDES."""
    stored = await report_cache.read_memories(caller, _BY_ID, ids)
    return await _classified(caller, stored, [link.successor_id for one in stored.values() for link in one.successions])


async def lessons_by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Lesson]:
    return await caller.by_id(Lesson, _LESSONS, ids)


def mark_changed(change: Change, memory: Memory) -> None:
    """Guard that the memory is unchanged since it was read, and raise its version so that concurrent changes retry."""
    change.assume(AS_READ, memory)
    change.do(_MARK_CHANGED, memory=memory.id)


async def _with_classified_links(caller: Caller, memories: Sequence[Memory]) -> list[Memory]:
    """Classify the memories' successor links. A usable successor settles its link, so its own chain is not loaded."""
    stored = {memory.id: memory for memory in memories}
    links = [link for memory in memories for link in memory.successions]
    rival_ids = [link.successor_id for link in links if not (link.is_revision or link.forgotten)]
    stored |= await report_cache.read_memories(caller, _BY_ID, [id for id in rival_ids if id not in stored])
    rivals = [stored[id] for id in rival_ids if id in stored]
    unsettled = [rival.id for rival in rivals if rival.successions and not succession.is_usable(rival)]
    classified = await _classified(caller, stored, unsettled + [link.successor_id for link in links if link.forgotten])
    return [classified[memory.id] for memory in memories]


async def _classified(caller: Caller, stored: dict[str, Memory], chain_starts: Sequence[str]) -> dict[str, Memory]:
    """The memories in `stored`, and those of the chains that start at these ids, as the viewer sees them."""
    links = await chains.SUCCESSORS.links(caller, chain_starts)
    stored = stored | await report_cache.read_memories(caller, _BY_ID, [id for id in links if id not in stored])
    shown = {id: _without_hidden_notes(caller, _past_tombstones(memory, links)) for id, memory in stored.items()}
    return succession.classify(await plan_progress.with_progress(caller, shown))


def _without_hidden_notes(caller: Caller, memory: Memory) -> Memory:
    shown = memory.outcomes and memory.outcomes.as_seen_in(caller.scopes)
    return memory if shown is memory.outcomes else memory.model_copy(update={"outcomes": shown})


def _past_tombstones(memory: Memory, links: chains.Links) -> Memory:
    """Replace each forgotten successor with its own successors. If there are none, the memory is current again."""
    if not any(link.forgotten for link in memory.successions):
        return memory
    seen: dict[str, Succession] = {}
    pending = sorted(memory.successions, key=lambda link: link.forgotten)
    for link in pending:
        if seen.setdefault(link.successor_id, link) is link and link.forgotten:
            for onward in links.get(link.successor_id, ()):
                flags = {flag: getattr(link, flag) and getattr(onward, flag) for flag in _TRANSITIVE}
                pending.append(onward.model_copy(update={"predecessor_id": memory.id, **flags}))
    living = (s for s in seen.values() if not s.forgotten and s.successor_id not in memory.dismissed_ids)
    return memory.model_copy(update={"successions": tuple(living)})


KnownMemory = Annotated[Memory, Lookup("memory", by_id, AS_READ)]
