"""`openNegotiation`: seat the participants at an agenda, in a room or over an overlap."""

import asyncio
from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator, Field

from mycelium import session
from mycelium.caller import Caller
from mycelium.coordination import overlaps
from mycelium.coordination.overlaps import Overlap
from mycelium.directory import unknown_name
from mycelium.errors import Forbidden, InputError, Rejected
from mycelium.gate import Change, Command, Lookup, Raw, Result, mutation
from mycelium.gate.command import problem
from mycelium.gate.fields import Distinct, Identifier, InSession, Items, OpenSession, Remark
from mycelium.graph import Guard, Read, Step
from mycelium.ids import new_id
from mycelium.memory.records import title_of
from mycelium.negotiation import MAX_OPTIONS, Issue, Protocol, Table, opening, protocols
from mycelium.rooms import rooms
from mycelium.rooms.agenda import draft_agenda
from mycelium.rooms.negotiations import Negotiation, Seat, call_to_table, refereed
from mycelium.rooms.rooms import KnownRoom, Room
from mycelium.session import Session
from mycelium.visibility import ORG, scopes_of

_UNFINISHED = "MATCH (:Overlap {id: $overlap})<-[:SETTLES]-(n:Negotiation) WHERE NOT n.ended"
_UNDER_WAY = Read("negotiation.under_way", f"{_UNFINISHED} RETURN n.id AS id")
_ANY_UNDER_WAY = Guard("negotiation.any_under_way", _UNFINISHED)
_ADD = Step(
    "negotiation.add",
    """
    MATCH (r:Room {id: $negotiation.room_id})
    CREATE (r)-[:HELD]->(n:Negotiation)
    SET n = $negotiation
    WITH n MATCH (o:Overlap {id: coalesce(n.overlap_id, 'none')})
    CREATE (n)-[:SETTLES]->(o)
    """,
)


def _installed(name: str) -> str:
    if name not in protocols():
        known = ", ".join(protocols())
        raise problem("UNKNOWN_NAME", f"{unknown_name('protocol', name, protocols())} Installed: {known}.")
    return name


class IssueContent(Command):
    name: Identifier
    options: Annotated[list[Identifier], Field(max_length=MAX_OPTIONS)]


class OpenNegotiation(InSession):
    overlap: Annotated[Overlap, Lookup("overlap", overlaps.by_id)] | None = Field(None, alias="overlap_id")
    room: KnownRoom | None = None
    topic: Remark = None
    participants: Distinct[OpenSession]
    issues: Items[IssueContent]
    protocol: Annotated[str, AfterValidator(_installed)]

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        if "overlap_id" in raw:
            return []
        errors = [
            InputError.at(field, code="EMPTY", message=f"Give `{field}`, or an `overlapId`.")
            for field in ("room", "topic", "participants", "issues")
            if not raw.get(field) or not str(raw[field]).strip()
        ]
        if raw.get("participants") and raw["session_id"] not in raw["participants"]:
            errors.append(InputError.at("participants", message="Your own session must be among the participants."))
        return errors


@mutation("openNegotiation", OpenNegotiation)
async def open_negotiation(change: Change, command: OpenNegotiation) -> Result:
    caller, overlap = change.caller, command.overlap
    parties = await _parties(change, command, overlap) if overlap else command.participants
    topic = command.topic or " / ".join(dict.fromkeys(title_of(party.task) for party in parties))
    room = command.room or await _room_for(change, overlap, topic)
    _require_admitted(caller, room, parties)

    issues = tuple(Issue(name=issue.name, options=tuple(issue.options)) for issue in command.issues)
    if overlap and not issues:
        issues = draft_agenda(caller.directory, overlap, parties)
    seats = tuple(Seat(id=party.id, person_id=party.person_id, session_id=party.id) for party in parties)
    protocol: Protocol = protocols()[command.protocol]
    with refereed():
        standing = await asyncio.to_thread(opening, protocol, Table(issues=issues, seats=tuple(s.id for s in seats)))
    negotiation = Negotiation(
        id=new_id("negotiation"),
        created_at=change.now,
        room_id=room.id,
        scope=room.scope,
        person_id=caller.person.id,
        overlap_id=overlap.id if overlap else None,
        topic=topic,
        protocol=command.protocol,
        component_ids=tuple(dict.fromkeys(id for party in parties for id in party.component_ids)),
        issues=issues,
        seats=seats,
        standing=standing,
    )
    rooms.join(change, room, negotiation.participant_ids)
    change.do(_ADD, negotiation=negotiation)
    call_to_table(change, negotiation, None)
    return {"negotiation": negotiation.id}


async def _parties(change: Change, command: OpenNegotiation, overlap: Overlap) -> list[Session]:
    """The overlap's two sessions, and any others that the opener adds."""
    if command.session.id not in overlap.session_ids:
        raise Forbidden("Only one of the two overlapping sessions may open a negotiation about it.")
    for row in await change.caller.read(_UNDER_WAY, overlap=overlap.id):
        message = f"The negotiation {row['id']} about this overlap is under way. Take part in that one."
        raise Rejected.at("overlapId", code="DUPLICATE", message=message)
    change.forbid(_ANY_UNDER_WAY, overlap=overlap.id)
    pair = await session.by_id(change.caller, overlap.session_ids)
    if len(pair) < 2 or any(party.state is session.SessionState.ENDED for party in pair.values()):
        raise Rejected.at("overlapId", code="SESSION_ENDED", message="The other session has ended.")
    return list(({id: pair[id] for id in overlap.session_ids} | {s.id: s for s in command.participants}).values())


async def _room_for(change: Change, overlap: Overlap | None, topic: str) -> Room:
    assert overlap is not None
    name = overlap.id
    return await rooms.named(change.caller, name) or rooms.add(change, name, overlap.scope, topic)


def _require_admitted(caller: Caller, room: Room, parties: Sequence[Session]) -> None:
    """What is negotiated shows the parties' work to the whole room, so none may be more hidden than the room."""
    errors = []
    for n, party in enumerate(parties):
        person = caller.directory.people[party.person_id]
        if room.scope not in scopes_of(person):
            errors.append(InputError.at("participants", n, message=f"{person.name} cannot see the room {room.name!r}."))
        elif party.scope not in (ORG, room.scope) and room.scope != person.id:
            message = f"The room {room.name!r} is open to people who may not see {person.name}'s session."
            errors.append(InputError.at("participants", n, message=message))
    if errors:
        raise Rejected(*errors)
