"""The memories that a memory replaced. It inherits their dead ends and failed attempts, which are still valid."""

from collections.abc import Sequence

from mycelium.core.caller import Caller
from mycelium.memory import attempts, chains, queries
from mycelium.memory.attempts import Attempt
from mycelium.memory.records import Lesson, Memory

_MAX_PREDECESSORS = 50
"""For each memory, nearest first."""

_NEAREST = chains.Walk("memory.nearest_predecessors", to_newer=False, depth=_MAX_PREDECESSORS)


async def _ids_by_memory(caller: Caller, memory_ids: Sequence[str]) -> dict[str, list[str]]:
    """For each memory, the ids of all that it replaced, directly or not, except earlier revisions of itself."""
    links = await _NEAREST.links(caller, memory_ids)

    def walk(start: str) -> list[str]:
        is_revision: dict[str, bool] = {}
        for generation in _NEAREST.generations([start], links):
            for link in (link for id in generation for link in links[id]):
                is_revision.setdefault(link.predecessor_id, link.is_revision)
        return [id for id, flag in is_revision.items() if not flag][:_MAX_PREDECESSORS]

    return {id: walk(id) for id in memory_ids}


async def by_memory_id(caller: Caller, memory_ids: Sequence[str]) -> dict[str, list[Memory]]:
    ids = await _ids_by_memory(caller, memory_ids)
    found = await queries.by_id(caller, [id for older in ids.values() for id in older])
    return {id: [found[old] for old in older if old in found] for id, older in ids.items()}


async def of_memories(caller: Caller, memories: Sequence[Memory]) -> list[Memory]:
    """The predecessors of all these memories, in one list. Runs no query if none has any, which is usual."""
    found = await by_memory_id(caller, [memory.id for memory in memories if memory.has_predecessors])
    return list({old.id: old for older in found.values() for old in older}.values())


def dead_ends_of(memories: Sequence[Memory]) -> list[Lesson]:
    """The memories' dead ends, without duplicates: a successor often repeats its predecessor's."""
    first: dict[str, Lesson] = {}
    for lesson in (lesson for memory in memories for lesson in memory.dead_ends):
        first.setdefault(lesson.text, lesson)
    return list(first.values())


async def failed_attempts(caller: Caller, memory_ids: Sequence[str]) -> dict[str, list[Attempt]]:
    """For each memory, the failed attempts that led to it or to a predecessor, oldest first."""
    lines = {id: [id, *older] for id, older in (await _ids_by_memory(caller, memory_ids)).items()}
    failed = await attempts.failed_before(caller, [id for line in lines.values() for id in line])
    return {
        id: sorted((attempt for member in line for attempt in failed[member]), key=lambda one: one.created_at)
        for id, line in lines.items()
    }
