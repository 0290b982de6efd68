"""The checks and first steps of every new negotiation. `session_negotiations.py` or `missions.py` picks its seats."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Annotated

from pydantic import AfterValidator

from mycelium.common.errors import Rejected
from mycelium.common.ids import new_id
from mycelium.core.caller import Caller
from mycelium.core.directory import unknown_name
from mycelium.gate import Change
from mycelium.gate.command import problem
from mycelium.negotiation.registry import protocols
from mycelium.negotiation.table import MAX_SEATS, MIN_SEATS
from mycelium.rooms import agenda, agenda_phase, rooms, turns
from mycelium.rooms.agenda import Item
from mycelium.rooms.negotiations import Negotiation, Seat
from mycelium.rooms.plan_adoption import absent_parties
from mycelium.rooms.plans import Plan
from mycelium.rooms.rooms import Room, SilenceRule


def _installed(name: str) -> str:
    if name not in protocols():
        known = ", ".join(protocols())
        raise problem("UNKNOWN_NAME", f"{unknown_name('protocol', name, protocols())} Installed: {known}.")
    return name


ProtocolName = Annotated[str, AfterValidator(_installed)]


def new(change: Change, room: Room, topic: str, protocol: str, seats: Sequence[Seat]) -> Negotiation:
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


async def start(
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


def require_seat_count(count: int, field: str, hint: str = "") -> None:
    if not MIN_SEATS <= count <= MAX_SEATS:
        message = f"A negotiation takes {MIN_SEATS} to {MAX_SEATS} participants, and this has {count}.{hint}"
        raise Rejected.at(field, code="LIMIT_EXCEEDED" if count > MAX_SEATS else "INVALID", message=message)


def require_in_force(plan: Plan, room: Room | None) -> None:
    if plan.successor_id:
        message = f"This plan was already replaced by {plan.successor_id}."
        raise Rejected.at("renegotiatesPlanId", code="SUPERSEDED", message=message)
    if room and room.id != plan.room_id:
        raise Rejected.at("renegotiatesPlanId", message="This plan belongs to another room.")


def require_parties_seated(caller: Caller, plan: Plan, negotiation: Negotiation, field: str) -> None:
    if absent := absent_parties(caller.directory, plan, negotiation):
        names = ", ".join(person.name for person in absent)
        raise Rejected.at(field, message=f"The plan has open tasks, so it cannot be replaced without {names}.")
