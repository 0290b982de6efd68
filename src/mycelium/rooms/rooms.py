"""Rooms and who has joined them."""

from collections.abc import Iterable, Sequence
from typing import Annotated

from pydantic import Field

from mycelium import limits
from mycelium.caller import Caller
from mycelium.directory import unknown_name
from mycelium.errors import InputError
from mycelium.gate import Change, Command, Lookup, Raw, Result, mutation
from mycelium.gate.fields import InSession, KnownTeam, LongRemark, Name, chosen_scope
from mycelium.graph import Guard, Read, Record, Step
from mycelium.ids import digest, fold, is_id, new_id
from mycelium.visibility import Visibility

_RETURN = """
    RETURN properties(r) AS node, [(r)<-[:JOINED]-(s:Session) WHERE s.scope IN $scopes | s.id] AS session_ids
    """
_BY_ID = Read("room.by_id", f"\n    MATCH (r:Room) WHERE r.id IN $ids AND r.scope IN $scopes{_RETURN}")
_BY_NAME = Read("room.by_name", f"\n    MATCH (r:Room {{name_digest: $digest}}) WHERE r.scope IN $scopes{_RETURN}")
_NAMES = Read(
    "room.names",
    "MATCH (r:Room) WHERE r.scope IN $scopes RETURN r.name AS name ORDER BY r.created_at DESC LIMIT 500",
)
# Names are unique in the whole org, so this one query looks past visibility.
_NAMED = "MATCH (r:Room {name_digest: $digest})"
_IS_TAKEN = Read("room.name_is_taken", f"{_NAMED} RETURN true AS taken")
_TAKEN = Guard("room.name_taken", _NAMED)
_ADD = Step("room.add", "CREATE (r:Room) SET r = $room")
_JOIN = Step(
    "room.join",
    """
    MATCH (r:Room {id: $room})
    UNWIND $rows AS session
    MATCH (s:Session {id: session})
    MERGE (s)-[:JOINED]->(r)
    """,
)


class Room(Record):
    name: str
    name_digest: str
    scope: str
    person_id: str
    mission: str | None = None
    plan_id: str | None = None
    session_ids: tuple[str, ...] = Field((), exclude=True)


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Room]:
    return await caller.by_id(Room, _BY_ID, ids)


async def named(caller: Caller, name: str) -> Room | None:
    return next(iter(await caller.records(Room, _BY_NAME, digest=_name_digest(name))), None)


async def _by_name(caller: Caller, names: Sequence[str]) -> dict[str, Room]:
    return {name: room for name in names if (room := await named(caller, name))}


async def _suggest(caller: Caller, name: str) -> str:
    return unknown_name("room", name, [row["name"] for row in await caller.read(_NAMES)])


KnownRoom = Annotated[Room, Lookup("room", _by_name, _suggest)]


def _name_digest(name: str) -> str:
    return digest(fold(name[: limits.IDENTIFIER]))


def add(change: Change, name: str, scope: str, mission: str | None) -> Room:
    room = Room(
        id=new_id("room"),
        created_at=change.now,
        name=name,
        name_digest=_name_digest(name),
        scope=scope,
        person_id=change.caller.person.id,
        mission=mission,
    )
    change.forbid(_TAKEN, digest=room.name_digest)
    change.do(_ADD, room=room)
    return room


def join(change: Change, room: Room, session_ids: Iterable[str]) -> None:
    change.do_each(_JOIN, list(session_ids), room=room.id)


class CreateRoom(Command):
    name: Name
    mission: LongRemark = None
    visibility: Visibility
    team: KnownTeam | None = None

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        if is_id(fold(raw["name"][: limits.NAME])):
            return [InputError.at("name", message="Names that look like ids are kept for the rooms of overlaps.")]
        if await caller.read(_IS_TAKEN, digest=_name_digest(raw["name"])):
            return [InputError.at("name", code="DUPLICATE", message="A room with this name exists already.")]
        return []


@mutation("createRoom", CreateRoom)
async def create_room(change: Change, command: CreateRoom) -> Result:
    scope = chosen_scope(change.caller, command.visibility, command.team)
    return {"room": add(change, command.name, scope, command.mission).id}


class JoinRoom(InSession):
    room: KnownRoom


@mutation("joinRoom", JoinRoom)
async def join_room(change: Change, command: JoinRoom) -> Result:
    join(change, command.room, [command.session.id])
    return {"room": command.room.id}
