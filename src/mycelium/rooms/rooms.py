"""Rooms and their members."""

from collections.abc import Iterable, Sequence
from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, BaseModel, Field

from mycelium.common import limits
from mycelium.common.errors import InputError, NotFound
from mycelium.common.ids import digest, fold
from mycelium.common.scrubbing import clean
from mycelium.core.activity import ActivityKind
from mycelium.core.caller import Caller
from mycelium.core.directory import SET_ROOM_ACCESS, Person, unknown_name
from mycelium.core.paging import Listing, NestedListing, Page
from mycelium.core.visibility import scopes_of
from mycelium.gate import Change, Lookup
from mycelium.graph import Guard, Read, Record, Step, Time, Unchanged, Unscoped

TURN_SECONDS = 1800

_RETURN = """
    RETURN properties(n) AS node,
           [(n)<-[m:IN_ROOM]-(p:Person) | {person_id: p.id, role: m.role, since: m.since}] AS members
    """
_BY_ID = Read("room.by_id", f"\n    MATCH (n:Room) WHERE n.id IN $ids{_RETURN}")
_BY_NAME = Read("room.by_name", f"\n    MATCH (n:Room {{name_digest: $digest}}){_RETURN}")
_SESSION_IDS = Read(
    "room.session_ids",
    """
    MATCH (r:Room) WHERE r.id IN $ids WITH r
    MATCH (r)<-[:JOINED]-(s:Session) WHERE NOT $live_only OR s.state = 'LIVE'
    RETURN r.id AS id, collect(s.id) AS session_ids
    """,
)
_NAMES = Read("room.names", "MATCH (r:Room) RETURN r.name AS name ORDER BY r.created_at DESC LIMIT 500")
# Room names are unique in the whole org, so this check must include hidden rooms.
_NAMED = "MATCH (r:Room {name_digest: $digest})"
_IS_TAKEN = Unscoped("room.name_is_taken", f"{_NAMED} RETURN true AS taken")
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
_ADD_MEMBER = Step(
    "room.add_member",
    """
    MATCH (p:Person {id: $person}) MATCH (r:Room {id: $room})
    MERGE (p)-[m:IN_ROOM]->(r)
    WITH m SET m += $details, m.since = coalesce(m.since, $now)
    """,
)
_REMOVE_MEMBER = Step("room.remove_member", "MATCH (:Person {id: $person})-[m:IN_ROOM]->(:Room {id: $room}) DELETE m")


class SilenceRule(StrEnum):
    NO_DEAL = "NO_DEAL"
    GO_ON = "GO_ON"


class Member(BaseModel, frozen=True):
    person_id: str
    role: str | None = None
    since: Time


class Room(Record):
    name: str
    name_digest: str
    scope: str
    person_id: str
    mission: str | None = None
    recallable: bool = True
    turn_seconds: int = TURN_SECONDS
    on_silence: SilenceRule = SilenceRule.NO_DEAL
    plan_id: str | None = None
    members: Annotated[tuple[Member, ...], AfterValidator(lambda all: sorted(all, key=lambda m: m.since))] = Field(
        (), exclude=True
    )

    @property
    def members_only(self) -> bool:
        """Whether the room is PRIVATE. Its id is then a scope, which only its members have."""
        return self.scope == self.id

    def has(self, person_id: str) -> bool:
        return any(member.person_id == person_id for member in self.members)


_NAME_HAS_PART = "WHERE toLower(n.name) CONTAINS toLower($part)"
_LIST = Listing(Room, "room.list", f"MATCH (n:Room) {_NAME_HAS_PART}", _RETURN)
_JOINED = Listing(
    Room,
    "room.joined",
    f"MATCH (me:Person {{id: $viewer}}) WITH me\nMATCH (me)-[:IN_ROOM]->(n:Room) {_NAME_HAS_PART}",
    _RETURN,
)
SESSIONS = NestedListing(
    "room.sessions",
    """
    MATCH (r:Room {id: owner}) WITH owner, r
    MATCH (r)<-[:JOINED]-(n:Session) WHERE NOT $live_only OR n.state = 'LIVE'
    """,
)


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Room]:
    return await caller.by_id(Room, _BY_ID, ids)


async def session_ids(caller: Caller, ids: Sequence[str], *, live_only: bool = False) -> dict[str, list[str]]:
    """The sessions that have joined each of these rooms."""
    rows = await caller.read(_SESSION_IDS, ids=list(ids), live_only=live_only)
    return {id: [] for id in ids} | {row["id"]: row["session_ids"] for row in rows}


async def rooms(caller: Caller, first: int, after: str | None, name_contains: str, mine: bool) -> Page[Room]:
    limits.check_length("nameContains", name_contains)
    return await (_JOINED if mine else _LIST).page(caller, first, after, part=clean(name_contains).strip())


async def named(caller: Caller, name: str) -> Room | None:
    return next(iter(await caller.records(Room, _BY_NAME, digest=name_digest(name))), None)


async def is_taken(caller: Caller, name: str) -> bool:
    return bool(await caller.read(_IS_TAKEN, digest=name_digest(name)))


async def _by_name(caller: Caller, names: Sequence[str]) -> dict[str, Room]:
    return {name: room for name in names if (room := await named(caller, name))}


async def unknown(caller: Caller, name: str) -> str:
    return unknown_name("room", name, [row["name"] for row in await caller.read(_NAMES)])


async def require(caller: Caller, name: str) -> Room:
    """Resolve a query's argument. An unknown room and a hidden one raise the same `NotFound`."""
    if (room := await named(caller, name)) is None:
        raise NotFound(await unknown(caller, name))
    return room


KnownRoom = Annotated[Room, Lookup("room", _by_name, Unchanged("room.as_read", "Room", "scope"), unknown)]


def name_digest(name: str) -> str:
    return digest(fold(name[: limits.IDENTIFIER]))


def add(change: Change, room: Room) -> None:
    change.forbid(_TAKEN, digest=room.name_digest)
    change.do(_ADD, room=room)


def add_sessions(change: Change, room: Room, session_ids: Iterable[str]) -> None:
    change.do_each(_JOIN, list(session_ids), room=room.id)


def access_errors(room: Room, people: Iterable[Person], field: str, *, inviting: bool = False) -> list[InputError]:
    """An error for each person who is inactive or cannot see the room. `inviting` lets outsiders into a PRIVATE one."""
    remedy = "Add them to it first." if room.members_only else "An admin can put them on its team."
    return [
        InputError.at(field, message=f"{person.name} cannot see the room {room.name!r}, or is not active. {remedy}")
        for person in people
        if not person.active or not (room.scope in scopes_of(person) or (inviting and room.members_only))
    ]


def add_member(change: Change, room: Room, person_id: str, role: str | None = None) -> None:
    if role or not room.has(person_id):
        change.do(_ADD_MEMBER, person=person_id, room=room.id, details={"role": role})
    if not room.has(person_id):
        change.log(ActivityKind.MEMBER_JOINED, room.id, room.scope, person_id, room_id=room.id)
        _set_access(change, room, person_id, granted=[room.id])


def add_caller(change: Change, room: Room) -> None:
    """Make the caller a member. Anyone who writes in a room becomes one."""
    add_member(change, room, change.caller.person.id)


def remove_member(change: Change, room: Room, person_id: str) -> None:
    change.do(_REMOVE_MEMBER, person=person_id, room=room.id)
    change.log(ActivityKind.MEMBER_LEFT, room.id, room.scope, person_id, room_id=room.id)
    _set_access(change, room, person_id, granted=[])


def _set_access(change: Change, room: Room, person_id: str, granted: list[str]) -> None:
    if room.members_only:
        change.assume_directory()
        change.alters_own_scopes |= person_id == change.caller.person.id
        version = change.caller.directory.version
        change.do(SET_ROOM_ACCESS, person=person_id, room=room.id, granted=granted, version=version)
        change.log_access("room.joined" if granted else "room.left", person=person_id, room=room.id)
