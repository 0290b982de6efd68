"""Flags: anyone may ask an admin to look at a memory."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from mycelium.common.errors import Rejected
from mycelium.common.ids import new_id, only_ids
from mycelium.core.caller import Caller, Role
from mycelium.core.paging import Listing, NestedListing, Page
from mycelium.gate import Change, Command, Lookup, Result, mutation, optional, required
from mycelium.gate.fields import Remark, ShortText
from mycelium.graph import Guard, Read, Record, Step, Time, Unchanged, Unscoped
from mycelium.memory import queries
from mycelium.memory.queries import KnownMemory
from mycelium.memory.records import Memory

_ADD = Step("flag.add", "MATCH (m:Memory {id: $flag.memory_id}) CREATE (f:Flag)-[:FLAGS]->(m) SET f = $flag")
_OPEN_ALREADY = """
    MATCH (:Memory {id: $memory})<-[:FLAGS]-(f:Flag)
    WHERE f.person_id = $viewer AND f.reason = $reason AND f.resolved_at IS NULL
    """
_REPEAT_OF = Unscoped("flag.repeat_of", f"{_OPEN_ALREADY}RETURN f.id AS id")
_REPEATED = Guard("flag.repeated", _OPEN_ALREADY)
_AS_READ = Unchanged("flag.as_read", "Flag", "resolved_by")
_RESOLVE = Step("flag.resolve", "MATCH (f:Flag {id: $flag}) SET f += $resolution")
_BY_ID = Read("flag.by_id", "MATCH (f:Flag) WHERE f.id IN $ids RETURN properties(f) AS node")
_UNDER_REVIEW = Unscoped(
    "flag.under_review",
    """
    MATCH (m:Memory)<-[:FLAGS]-(f:Flag) WHERE m.id IN $ids AND f.resolved_at IS NULL
    RETURN DISTINCT m.id AS id, m.scope AS scope
    """,
)


class Flag(Record):
    memory_id: str
    person_id: str
    reason: str
    resolved_at: Time | None = None
    resolved_by: str | None = None
    resolution: str | None = None


_LIST = Listing(Flag, "flag.list", "MATCH (n:Flag) WHERE (n.resolved_at IS NOT NULL) = $resolved")
OF_MEMORY = NestedListing("flag.of_memory", "MATCH (m:Memory {id: owner}) WITH owner, m MATCH (m)<-[:FLAGS]-(n:Flag)")


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Flag]:
    return await caller.by_id(Flag, _BY_ID, ids)


async def flags(caller: Caller, first: int, after: str | None, resolved: bool) -> Page[Flag]:
    return await _LIST.page(caller, first, after, resolved=resolved)


async def reviewable(caller: Caller, ids: Sequence[str]) -> dict[str, Memory]:
    """Like `queries.by_id`, but an admin also gets hidden memories that have an open flag."""
    found = await queries.by_id(caller, ids)
    if caller.role is Role.ADMIN and (hidden := only_ids(id for id in ids if id not in found)):
        for row in await caller.read(_UNDER_REVIEW, ids=hidden):
            found |= await queries.by_id(replace(caller, extra_scopes=(row["scope"],)), [row["id"]])
    return found


class FlagMemory(Command):
    """A memory that an admin should look at. This shows it to admins, whatever its visibility."""

    memory: KnownMemory = required("The memory.", alias="memory_id")
    reason: ShortText = required("What is wrong with it.")


@mutation(roles=set(Role))
async def flag_memory(change: Change, command: FlagMemory) -> Result:
    same = {"memory": command.memory.id, "reason": command.reason}
    for repeat in await change.caller.read(_REPEAT_OF, **same):
        return {"flag": repeat["id"]}
    flag = Flag(
        id=new_id("flag"),
        created_at=change.now,
        memory_id=command.memory.id,
        person_id=change.caller.person.id,
        reason=command.reason,
    )
    change.forbid(_REPEATED, **same)
    change.do(_ADD, flag=flag)
    return {"flag": flag.id}


class ResolveFlag(Command):
    """An open flag to close. Forgetting the memory removes its flags too."""

    flag: Annotated[Flag, Lookup("flag", by_id, _AS_READ)] = required("The flag.", alias="flag_id")
    resolution: Remark = optional("What was decided.")


@mutation(roles={Role.ADMIN})
async def resolve_flag(change: Change, command: ResolveFlag) -> Result:
    flag = command.flag
    if flag.resolved_by:
        if (flag.resolved_by, flag.resolution) == (change.caller.person.id, command.resolution):
            return {"flag": flag.id}
        name = (await change.caller.directory_with([flag.resolved_by])).people[flag.resolved_by].name
        raise Rejected.at("flagId", code="ENDED", message=f"{name} has already closed this flag. Read its resolution.")
    resolution = {"resolved_at": change.now, "resolved_by": change.caller.person.id, "resolution": command.resolution}
    change.do(_RESOLVE, flag=flag.id, resolution=resolution)
    return {"flag": flag.id}
