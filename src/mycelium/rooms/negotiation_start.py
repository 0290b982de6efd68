"""Opening a negotiation: in a room, over an overlap, or from a mission in prose."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator

from mycelium.common import limits
from mycelium.common.errors import Forbidden, InputError, Rejected
from mycelium.common.ids import new_id
from mycelium.coordination import overlaps
from mycelium.coordination.overlaps import Overlap
from mycelium.core import session
from mycelium.core.caller import Caller
from mycelium.core.directory import unknown_name
from mycelium.core.session import Session, SessionState
from mycelium.core.visibility import ORG
from mycelium.gate import Change, Command, Raw, Result, mutation, optional, optional_list, required
from mycelium.gate.command import problem
from mycelium.gate.fields import Distinct, InSession, Items, LongText, OpaqueId, OpenSession, Remark
from mycelium.graph import Guard, Step, Unscoped
from mycelium.memory.records import title_of
from mycelium.negotiation import Respond
from mycelium.negotiation.mediated import Mediated
from mycelium.negotiation.registry import protocols
from mycelium.negotiation.table import MAX_SEATS, MIN_SEATS
from mycelium.rooms import agenda, agenda_phase, chat, drafting, rooms, topics, turns
from mycelium.rooms.agenda import IssueInput, Item
from mycelium.rooms.negotiations import Negotiation, Seat
from mycelium.rooms.plan_adoption import absent_parties
from mycelium.rooms.plans import KnownPlan, Plan
from mycelium.rooms.rooms import KnownRoom, Room, SilenceRule

_UNFINISHED = "MATCH (:Overlap {id: $overlap})<-[:SETTLES]-(n:Negotiation) WHERE n.deadline IS NOT NULL"
_UNDER_WAY = Unscoped("negotiation.under_way", f"{_UNFINISHED} RETURN n.id AS id")
_ANY_UNDER_WAY = Guard("negotiation.any_under_way", _UNFINISHED)
_SET_MISSION = Step("room.set_mission", "MATCH (r:Room {id: $room}) SET r.mission = $mission")


def _installed(name: str) -> str:
    if name not in protocols():
        known = ", ".join(protocols())
        raise problem("UNKNOWN_NAME", f"{unknown_name('protocol', name, protocols())} Installed: {known}.")
    return name


ProtocolName = Annotated[str, AfterValidator(_installed)]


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
    _require_seat_count(len(parties), "participants")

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
    negotiation = _new(change, room, topic, command.protocol, seats).model_copy(
        update={
            "overlap_id": overlap.id if overlap else None,
            "renegotiates_id": plan.id if plan else None,
            "topic_is_generated": not command.topic,
            "component_ids": tuple(dict.fromkeys(id for party in parties for id in party.component_ids)),
            "turn_seconds": command.turn_seconds or room.turn_seconds,
        }
    )
    if plan:
        _require_parties_seated(caller, plan, negotiation, "participants")
    negotiation = await _start(change, room, negotiation, issues, gather=command.gather_issues or not issues)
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


def _require_in_force(plan: Plan, room: Room | None) -> None:
    if plan.successor_id:
        message = f"This plan was already replaced by {plan.successor_id}."
        raise Rejected.at("renegotiatesPlanId", code="SUPERSEDED", message=message)
    if room and room.id != plan.room_id:
        raise Rejected.at("renegotiatesPlanId", message="This plan belongs to another room.")


def _require_parties_seated(caller: Caller, plan: Plan, negotiation: Negotiation, field: str) -> None:
    if absent := absent_parties(caller.directory, plan, negotiation):
        names = ", ".join(person.name for person in absent)
        raise Rejected.at(field, message=f"The plan has open tasks, so it cannot be replaced without {names}.")


async def _with_plans_room_and_topic(caller: Caller, command: OpenNegotiation, plan: Plan) -> OpenNegotiation:
    _require_in_force(plan, command.room)
    room = (await rooms.by_id(caller, [plan.room_id]))[plan.room_id]
    return command.model_copy(update={"room": room, "topic": command.topic or plan.topic})


class StartMission(Command):
    """A mission in prose. Everyone whom it @mentions gets a seat, and is asked for issues."""

    room: KnownRoom = required("The room's name.")
    text: LongText = required("The mission, which becomes the room's.")
    renegotiates: KnownPlan | None = optional(
        "A plan of the room that the agreement is to replace. The room then keeps its mission.",
        alias="renegotiates_plan_id",
    )
    protocol: ProtocolName = optional("The rules to follow: one of `negotiationProtocols`.", default="mediated")


@mutation()
async def start_mission(change: Change, command: StartMission) -> Result:
    room, plan = command.room, command.renegotiates
    chat.require_known_mentions(change.caller.directory, command.text, "text")
    if plan:
        _require_in_force(plan, room)
    else:
        change.do(_SET_MISSION, room=room.id, mission=command.text)
    return {"negotiation": await begin_mission(change, room, command.text, command.protocol, "text", plan)}


async def begin_mission(
    change: Change, room: Room, text: str, protocol: str, field: str, renegotiates: Plan | None = None
) -> str:
    """Open a negotiation for the people whom `text` mentions. Their seats get a session when one first moves."""
    caller = change.caller
    people = chat.mentioned(caller.directory, text)
    if errors := rooms.access_errors(room, people, field, inviting=True):
        raise Rejected(*errors)
    _require_seat_count(len(people), field, " Name each with an @mention.")
    if all(person.id != caller.person.id for person in people):
        rooms.add_caller(change, room)
    chat.add_message(change, room, text, people)
    seats = [Seat(name=person.name, person_id=person.id) for person in people]
    components = tuple(component.id for component in caller.directory.components.mentioned_in(text))
    negotiation = _new(change, room, topics.of_mission(text, [seat.name for seat in seats]), protocol, seats)
    if renegotiates:
        _require_parties_seated(caller, renegotiates, negotiation, field)
        negotiation = negotiation.model_copy(update={"renegotiates_id": renegotiates.id})
    negotiation = negotiation.model_copy(update={"component_ids": components})
    await turns.save(change, None, await _start(change, room, negotiation, [], gather=True))
    return negotiation.id


def _new(change: Change, room: Room, topic: str, protocol: str, seats: Sequence[Seat]) -> Negotiation:
    return Negotiation(
        id=new_id("negotiation"),
        created_at=change.now,
        room_id=room.id,
        scope=room.scope,
        person_id=change.caller.person.id,
        topic=topic,
        protocol=protocol,
        component_ids=(),
        turn_seconds=room.turn_seconds,
        go_on=room.on_silence is SilenceRule.GO_ON,
        issues=(),
        seats=tuple(seats),
        gathering=True,
        standing=agenda_phase.waiting_for([seat.name for seat in seats if not seat.position]),
    )


async def _start(
    change: Change, room: Room, negotiation: Negotiation, issues: Sequence[Item], *, gather: bool
) -> Negotiation:
    for person_id in dict.fromkeys(seat.person_id for seat in negotiation.seats):
        rooms.add_member(change, room, person_id)
    turns.create(change, negotiation)
    negotiation = agenda_phase.with_issues(negotiation, issues)
    if raised := [item for seat in negotiation.seats for item in agenda.raised_by(seat.position)]:
        try:
            negotiation = agenda_phase.with_issues(negotiation, agenda.merged(issues, raised))
        except Rejected as refusal:
            hint = " The participants' positions count too; joining the room again without one withdraws it."
            raise Rejected(*(replace(error, message=error.message + hint) for error in refusal.errors)) from refusal
    if not (gather and negotiation.standing.awaiting):
        negotiation = await agenda_phase.close(change, negotiation)
    return negotiation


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


def _require_seat_count(count: int, field: str, hint: str = "") -> None:
    if not MIN_SEATS <= count <= MAX_SEATS:
        message = f"A negotiation takes {MIN_SEATS} to {MAX_SEATS} participants, and this has {count}.{hint}"
        raise Rejected.at(field, code="LIMIT_EXCEEDED" if count > MAX_SEATS else "INVALID", message=message)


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
