"""`openNegotiation`: a negotiation among sessions, in a room or over an overlap."""

from collections.abc import Sequence

from mycelium.common import limits
from mycelium.common.errors import Forbidden, InputError, Rejected
from mycelium.common.ids import new_id
from mycelium.coordination import overlaps
from mycelium.coordination.overlaps import Overlap
from mycelium.core import session
from mycelium.core.caller import Caller
from mycelium.core.session import Session, SessionState
from mycelium.core.visibility import ORG
from mycelium.gate import Change, Raw, Result, mutation, optional, optional_list
from mycelium.gate.fields import Distinct, InSession, Items, OpaqueId, OpenSession, Remark
from mycelium.graph import Guard, Unscoped
from mycelium.memory.records import title_of
from mycelium.negotiation import Respond
from mycelium.negotiation.mediated import Mediated
from mycelium.rooms import agenda_phase, drafting, negotiation_start, rooms, turns
from mycelium.rooms.agenda import IssueInput, Item
from mycelium.rooms.negotiation_start import ProtocolName
from mycelium.rooms.negotiations import Negotiation, Seat
from mycelium.rooms.plans import KnownPlan, Plan
from mycelium.rooms.rooms import KnownRoom, Room

_UNFINISHED = "MATCH (:Overlap {id: $overlap})<-[:SETTLES]-(n:Negotiation) WHERE n.deadline IS NOT NULL"
_UNDER_WAY = Unscoped("negotiation.under_way", f"{_UNFINISHED} RETURN n.id AS id")
_ANY_UNDER_WAY = Guard("negotiation.any_under_way", _UNFINISHED)


class OpenNegotiation(InSession):
    """Give an overlap, a plan to renegotiate, or a room and a topic."""

    overlap: overlaps.KnownOverlap | None = optional(
        "An overlap of your session. It supplies the default room, topic, participants and agenda.", alias="overlap_id"
    )
    renegotiates: KnownPlan | None = optional(
        "A plan that the agreement is to replace. It supplies the room and the topic. By default it replaces only"
        " a plan with the same topic, or one whose issues it decides again for the same overlap.",
        alias="renegotiates_plan_id",
    )
    room: KnownRoom | None = optional("The room's name.")
    topic: Remark = optional("What it is about. Recall finds the plan by this.")
    participants: Distinct[OpenSession] = optional_list(
        "Session ids, yours included; by default, the live ones of the room's members."
    )
    issues: Items[IssueInput] = optional_list("The agenda. With none, it is gathered from the participants.")
    gather_issues: bool = optional("Let the participants add to the agenda first.", default=False)
    protocol: ProtocolName = optional("The rules to follow: one of `negotiationProtocols`.", default="mediated")
    turn_seconds: int | None = optional(
        "How long each turn may take; by default, the room's.", gt=0, le=limits.WAIT_SECONDS
    )
    accept_suggestion_id: OpaqueId | None = optional(
        "The overlap's `suggestion`, to accept it in the same call. If the other side has opened the negotiation "
        "already, you accept it there."
    )

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        if "overlap_id" in raw:
            return []
        if raw.get("accept_suggestion_id"):
            return [InputError.at("overlapId", code="EMPTY", message="Give the `overlapId` of the suggestion.")]
        needed = () if "renegotiates_plan_id" in raw else ("room", "topic")
        errors = [
            InputError.at(field, code="EMPTY", message=f"Give `{field}`, or an `overlapId`.")
            for field in needed
            if not raw.get(field, "").strip()
        ]
        if raw.get("participants") and raw["session_id"] not in raw["participants"]:
            errors.append(InputError.at("participants", message="Your own session must be among the participants."))
        return errors


@mutation()
async def open_negotiation(change: Change, command: OpenNegotiation) -> Result:
    caller, overlap = change.caller, command.overlap
    if overlap and command.accept_suggestion_id and (opened := await _accept_in_latest(change, command, overlap)):
        return {"negotiation": opened.id}
    if plan := command.renegotiates:
        command = await _with_plans_room_and_topic(caller, command, plan)
    parties = await _parties(change, command)
    room = command.room or await _room_for(change, overlap)
    _require_room_access(caller, room, parties)
    negotiation_start.require_seat_count(len(parties), "participants")

    positions = await agenda_phase.take_positions(change, room, [party.id for party in parties])
    situation = await drafting.situation_of(caller, overlap, parties)
    seats = [
        Seat(
            name=named.seat,
            person_id=party.person_id,
            session_id=party.id,
            is_at_work=bool(overlap) or party.reports_work or party.cue != "",
            position=positions.get(party.id, ()),
        )
        for party, named in zip(parties, situation.parties, strict=True)
    ]
    issues: Sequence[Item] = [issue.item() for issue in command.issues]
    if overlap and not issues:
        issues = [drafting.issue_for(situation, may_suggest=command.protocol == Mediated.name)]
    tasks = " / ".join(dict.fromkeys(title_of(party.task) for party in parties))
    topic = command.topic or (f"Changes to {situation.subject}"[: limits.SHORT_TEXT] if situation.findings else tasks)

    rooms.add_sessions(change, room, [party.id for party in parties])
    negotiation = negotiation_start.new(change, room, topic, command.protocol, seats).model_copy(
        update={
            "overlap_id": overlap.id if overlap else None,
            "renegotiates_id": plan.id if plan else None,
            "topic_is_generated": not command.topic,
            "component_ids": tuple(dict.fromkeys(id for party in parties for id in party.component_ids)),
            "turn_seconds": command.turn_seconds or room.turn_seconds,
        }
    )
    if plan:
        negotiation_start.require_parties_seated(caller, plan, negotiation, "participants")
    gather = command.gather_issues or not issues
    negotiation = await negotiation_start.start(change, room, negotiation, issues, gather=gather)
    if command.accept_suggestion_id:
        negotiation = await _accept_suggestion(change, command, negotiation)
    await turns.save(change, None, negotiation)
    return {"negotiation": negotiation.id}


async def _accept_in_latest(change: Change, command: OpenNegotiation, overlap: Overlap) -> Negotiation | None:
    """Both sides hear of a collision at once, so either may find that the other has opened the negotiation."""
    before = await drafting.latest_negotiation(change.caller, overlap.id)
    if before and not before.ended:
        await turns.save(change, before, await _accept_suggestion(change, command, before))
        return before
    if before and await drafting.is_planned(change.caller, before):
        message = f"This overlap has a plan already, from {before.id}. To replace it, open a negotiation."
        raise Rejected.at("acceptSuggestionId", code="ENDED", message=message)
    return None


async def _accept_suggestion(change: Change, command: OpenNegotiation, negotiation: Negotiation) -> Negotiation:
    suggestion = negotiation.suggestion if negotiation.is_on_suggestion else None
    if (
        not suggestion
        or drafting.suggestion_id(negotiation.overlap_id or "", suggestion) != command.accept_suggestion_id
    ):
        remedy = f"Read {negotiation.id}" if negotiation.version else "Open the negotiation without it"
        message = f"That plan is not the one that is suggested now. {remedy}, to see the choices."
        raise Rejected.at("acceptSuggestionId", code="STALE_PROPOSAL", message=message)
    negotiation, seat = await turns.seat_of(change, negotiation, command.session)
    accepted, _ = await turns.play(change, negotiation, [Respond(seat=seat.name, proposal=1, accept=True)])
    return accepted


async def _with_plans_room_and_topic(caller: Caller, command: OpenNegotiation, plan: Plan) -> OpenNegotiation:
    negotiation_start.require_in_force(plan, command.room)
    room = (await rooms.by_id(caller, [plan.room_id]))[plan.room_id]
    return command.model_copy(update={"room": room, "topic": command.topic or plan.topic})


async def _parties(change: Change, command: OpenNegotiation) -> list[Session]:
    """The overlap's two sessions plus any `participants`. With neither, the members' live sessions in the room."""
    caller, overlap = change.caller, command.overlap
    found: list[Session] = []
    if overlap:
        if command.session.id not in overlap.session_ids:
            raise Forbidden("Only one of the two overlapping sessions may open a negotiation about it.")
        # An acceptance is not refused: the guard fails it, and its retry joins the negotiation that was just opened.
        for row in [] if command.accept_suggestion_id else await caller.read(_UNDER_WAY, overlap=overlap.id):
            message = f"The negotiation {row['id']} about this overlap is under way. Take part in that one."
            raise Rejected.at("overlapId", code="DUPLICATE", message=message)
        change.forbid(_ANY_UNDER_WAY, overlap=overlap.id)
        pair = await session.by_id(caller, overlap.session_ids)
        found = [pair[id] for id in overlap.session_ids if id in pair and pair[id].state is not SessionState.ENDED]
        if len(found) < 2:
            raise Rejected.at("overlapId", code="SESSION_ENDED", message="The other session has ended.")
    elif command.room and not command.participants:
        room = command.room
        joined = await rooms.session_ids(caller, [room.id], live_only=True)
        present = [one for one in (await session.by_id(caller, joined[room.id])).values() if room.has(one.person_id)]
        open_to_room = [one for one in present if one.live and one.scope in (ORG, room.scope)]
        found = [command.session, *sorted(open_to_room, key=lambda one: one.created_at)]
    return list({party.id: party for party in (*found, *command.participants)}.values())


async def _room_for(change: Change, overlap: Overlap | None) -> Room:
    assert overlap is not None
    if room := await rooms.named(change.caller, overlap.id):
        return room
    room = Room(
        id=new_id("room"),
        created_at=change.now,
        name=overlap.id,
        name_digest=rooms.name_digest(overlap.id),
        scope=overlap.scope,
        person_id=change.caller.person.id,
        mission=f"Settle an overlap. {overlap.reason}",
    )
    rooms.add(change, room)
    return room


def _require_room_access(caller: Caller, room: Room, parties: Sequence[Session]) -> None:
    """Reject parties who cannot see the room, or whose session is more hidden than it: the room will see their work."""
    errors = []
    for n, party in enumerate(parties):
        person = caller.directory.people[party.person_id]
        for error in rooms.access_errors(room, [person], "participants"):
            errors.append(InputError.at("participants", n, message=error.message))
        if party.scope not in (ORG, room.scope) and room.scope != person.id:
            message = f"The room {room.name!r} is open to people who may not see {person.name}'s session."
            errors.append(InputError.at("participants", n, message=message))
    if errors:
        raise Rejected(*errors)
