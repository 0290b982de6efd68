"""Links between memories: one supersedes another, or builds on it."""

from collections.abc import Collection, Sequence

from mycelium.common.errors import Forbidden, Rejected
from mycelium.core.caller import Caller, Role
from mycelium.core.paging import NestedListing
from mycelium.gate import Change, Command, Result, mutation, optional, required
from mycelium.gate.fields import Remark
from mycelium.graph import Guard, Read, Step, Unscoped
from mycelium.memory import queries, sources, succession
from mycelium.memory.notifications import MemoryChange, notify_of_change
from mycelium.memory.queries import KnownMemory
from mycelium.memory.records import Memory, Succession

_SUPERSEDE = Step(
    "memory.supersede",
    """
    UNWIND $rows AS row
    MATCH (new:Memory {id: row.new}) MATCH (old:Memory {id: row.old})
    CREATE (new)-[e:SUPERSEDES]->(old)
    SET e = row.edge
    """,
)
_UNLINK = Step("memory.unlink", "MATCH (:Memory {id: $new})-[e:SUPERSEDES]->(:Memory {id: $old}) DELETE e")
BUILD_ON = Step(
    "memory.build_on",
    """
    UNWIND $rows AS row
    MATCH (new:Memory {id: row[0]}) MATCH (old:Memory {id: row[1]})
    MERGE (new)-[:BUILDS_ON]->(old)
    """,
)
BUILT_ON_BY = NestedListing(
    "memory.built_on_by", "MATCH (m:Memory {id: owner}) WITH owner, m MATCH (m)<-[:BUILDS_ON]-(n:Memory)"
)
_SET_DISMISSED = Step("memory.set_dismissed", "MATCH (m:Memory {id: $memory}) SET m.dismissed_ids = $ids")
_IS_MEMBER = Read(
    "memory.is_room_member", "MATCH (:Person {id: $viewer})-[:IN_ROOM]->(:Room {id: $room}) RETURN true AS member"
)
_LINKS = Read("memory.links", "MATCH (o:Org) RETURN o.links AS links")
_NO_NEW_LINKS = Guard("memory.no_new_links", "MATCH (o:Org) WHERE o.links = $links")
_COUNT_LINK = Step("memory.count_link", "MATCH (o:Org) SET o.links = o.links + 1")


class _CycleCheck:
    """Detects cycles in one kind of link. It ignores visibility, because a cycle may pass through hidden memories.

    It reads one generation at a time, as FalkorDB's path search is exponential. Only a link between two stored memories
    can close a cycle, so a guard on the org's count of such links catches two that race.
    """

    def __init__(self, relationship: str) -> None:
        self._parents = Unscoped(
            f"memory.{relationship.lower()}_parents",
            f"MATCH (m:Memory)-[:{relationship}]->(p:Memory) WHERE m.id IN $ids RETURN DISTINCT p.id AS id",
        )

    async def refuse_cycle(self, change: Change, new: Memory, old: Memory, field: str) -> None:
        [row] = await change.caller.read(_LINKS)
        change.require(_NO_NEW_LINKS, links=row["links"])
        change.do(_COUNT_LINK)
        seen, generation = {old.id}, {old.id}
        while generation and new.id not in seen:
            generation = {row["id"] for row in await change.caller.read(self._parents, ids=list(generation))} - seen
            seen |= generation
        if new.id in seen:
            raise Rejected.at(field, code="CYCLE", message="This link would lead from a memory back to itself.")


SUCCESSION, _EXTENSION = _CycleCheck("SUPERSEDES"), _CycleCheck("BUILDS_ON")


def _is_ci_linking_imports(caller: Caller, *pair: Memory) -> bool:
    """A CI key may link two of the org's imports, whoever wrote them, to mirror links in their sources."""
    return caller.role is Role.CI and all(map(sources.is_org_import, pair))


async def _may_accept(caller: Caller, old: Memory) -> bool:
    """Whether the caller may replace `old` without evidence: its author, a member of its room, or an admin."""
    if caller.is_self_or_admin(old.author_id):
        return True
    return bool(old.room_id and await caller.read(_IS_MEMBER, room=old.room_id))


async def _require_may_link(caller: Caller, old: Memory, new: Memory, verb: str) -> None:
    may_propose = caller.is_self_or_admin(new.author_id) or _is_ci_linking_imports(caller, old, new)
    if not (may_propose or await _may_accept(caller, old)):
        raise Forbidden(f"Only the author of one of the two memories, or an admin, may {verb} them.")
    if old.room_id and old.room_id == new.room_id:
        message = "Both memories belong to the same room. Use `writeNote`, or renegotiate the plan."
        raise Rejected.at("successorId", message=message)


async def link_successors(
    change: Change, links: Sequence[tuple[Memory, Memory, str | None]], merged: Collection[str] = ()
) -> None:
    """Add a SUPERSEDES edge for each (new memory, old memory, reason), and notify the old memory's users."""
    caller, rows = change.caller, []
    for new, old, reason in links:
        is_revision = old.room_id is not None and old.room_id == new.room_id
        accepted = is_revision or new.id in merged or _is_ci_linking_imports(caller, old, new)
        accepted = accepted or await _may_accept(caller, old)
        person_id = new.author_id if new.id in merged else caller.person.id
        edge = {"created_at": change.now, "reason": reason, "accepted": accepted, "person_id": person_id}
        rows.append({"new": new.id, "old": old.id, "edge": edge})
        if all(link.successor_id != new.id for link in old.successions):
            added = Succession(predecessor_id=old.id, successor_id=new.id, created_at=change.now, accepted=accepted)
            in_effect = succession.takes_effect(old, added, new)
            what = MemoryChange.SUPERSEDED if in_effect else MemoryChange.SUCCESSOR_PROPOSED
            notify_of_change(change, old, what, new)
    change.do_each(_SUPERSEDE, rows)


class MemoryPair(Command):
    """A memory, and a newer one that supersedes it or is proposed to."""

    memory: KnownMemory = required("The older memory.", alias="memory_id")
    successor: KnownMemory = required("The newer memory.", alias="successor_id")


class Supersede(MemoryPair):
    """Two stored memories, of which one replaces the other. You wrote one, or are an admin."""

    reason: Remark = optional("Why the older one no longer holds.")


@mutation()
async def supersede(change: Change, command: Supersede) -> Result:
    """Link two stored memories. From the old one's author or an admin, this also accepts a proposal."""
    old, new = command.memory, command.successor
    await _require_may_link(change.caller, old, new, "link")
    may_accept = await _may_accept(change.caller, old)
    if new.id in old.dismissed_ids and not may_accept:
        raise Rejected.at("successorId", message="The older memory's author or an admin has dismissed this successor.")
    existing = next((s for s in old.successor_links if s.successor_id == new.id), None)
    if existing is None or (not existing.accepted and may_accept):
        await SUCCESSION.refuse_cycle(change, new, old, "successorId")
        queries.mark_changed(change, old)
        change.do(_SET_DISMISSED, memory=old.id, ids=[id for id in old.dismissed_ids if id != new.id])
        change.do(_UNLINK, new=new.id, old=old.id)
        await link_successors(change, [(new, old, command.reason or (existing.reason if existing else None))])
    return {"memory": old.id}


@mutation()
async def dismiss_successor(change: Change, command: MemoryPair) -> Result:
    old, new = command.memory, command.successor
    await _require_may_link(change.caller, old, new, "unlink")
    if all(link.successor_id != new.id for link in old.successor_links):
        raise Rejected.at("successorId", code="NOT_FOUND", message="That memory does not supersede this one.")
    queries.mark_changed(change, old)
    change.do(_SET_DISMISSED, memory=old.id, ids=[*old.dismissed_ids, new.id])
    change.do(_UNLINK, new=new.id, old=old.id)
    return {"memory": old.id}


class BuildOn(Command):
    """Two stored memories, of which one extends the other."""

    memory: KnownMemory = required("One of your own memories.", alias="memory_id")
    base: KnownMemory = required("The memory that it extends.", alias="base_id")


@mutation()
async def build_on(change: Change, command: BuildOn) -> Result:
    if not change.caller.is_self_or_admin(command.memory.author_id):
        raise Forbidden("Only its author or an admin may say what a memory builds on.")
    await extend(change, command.memory, command.base)
    return {"memory": command.memory.id}


async def extend(change: Change, memory: Memory, base: Memory) -> None:
    if base.id not in memory.builds_on_ids:
        await _EXTENSION.refuse_cycle(change, memory, base, "baseId")
        change.do_each(BUILD_ON, [(memory.id, base.id)])
