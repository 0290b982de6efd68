"""The agenda phase: each participant raises issues or gives a position once, and then the protocol starts."""

from collections.abc import Sequence
from dataclasses import replace

from pydantic import TypeAdapter

from mycelium.common.errors import InputError, Rejected
from mycelium.common.ids import fold
from mycelium.core.session import Session
from mycelium.core.visibility import ORG
from mycelium.gate import Change, Result, mutation, optional, optional_list
from mycelium.gate.fields import Items
from mycelium.graph import Step, Unscoped
from mycelium.negotiation import Choice, Standing, State, StatePreferences
from mycelium.negotiation.table import MAX_SEATS, check_table
from mycelium.rooms import agenda, drafting, negotiations, referee_calls, turns
from mycelium.rooms.agenda import IssueInput, Item, Position
from mycelium.rooms.negotiations import Negotiation, Seat
from mycelium.rooms.rooms import Room

_KEEP = Step(
    "room.keep_position", "MATCH (:Session {id: $session})-[j:JOINED]->(:Room {id: $room}) SET j.position = $position"
)
_KEPT = Unscoped(
    "room.positions",
    """
    MATCH (s:Session)-[j:JOINED]->(:Room {id: $room}) WHERE s.id IN $sessions AND j.position IS NOT NULL
    RETURN s.id AS session, j.position AS position
    """,
)
_CLEAR = Step(
    "room.use_positions",
    """
    MATCH (s:Session)-[j:JOINED]->(:Room {id: $room}) WHERE s.id IN $sessions AND j.position IS NOT NULL
    SET j.position = null
    """,
)

_positions = TypeAdapter(tuple[Choice, ...])


def waiting_for(seats: Sequence[str]) -> Standing:
    return Standing(state=State.WAITING, awaiting=tuple(seats))


async def take_positions(change: Change, room: Room, session_ids: Sequence[str]) -> dict[str, tuple[Choice, ...]]:
    """Read and clear the positions that these sessions joined the room with. Each is used for one negotiation only."""
    rows = await change.caller.read(_KEPT, room=room.id, sessions=list(session_ids))
    if rows:
        change.do(_CLEAR, room=room.id, sessions=list(session_ids))
    return {row["session"]: _positions.validate_json(row["position"]) for row in rows}


def drop_position(change: Change, room: Room, session: Session) -> None:
    change.do(_CLEAR, room=room.id, sessions=[session.id])


async def bring_position(change: Change, room: Room, session: Session, position: tuple[Choice, ...]) -> None:
    """Add a position to the room's open agenda, seating the caller if needed. With none open, store it for the next."""
    caller = change.caller
    under_way = (await negotiations.in_room(caller, room.id, 20, open_only=True)).nodes
    before = next((negotiation for negotiation in under_way if negotiation.gathering), None)
    if before is None:
        change.do(_KEEP, session=session.id, room=room.id, position=_positions.dump_json(position).decode())
        return
    shown = session.id if session.scope in (ORG, room.scope) else None
    theirs = [seat for seat in before.seats if seat.person_id == caller.person.id]
    seat = next((seat for seat in theirs if seat.session_id == session.id), theirs[0] if theirs else None)
    after = before
    if seat is None:
        if len(before.seats) >= MAX_SEATS:
            raise Rejected.at("position", code="LIMIT_EXCEEDED", message=f"All {MAX_SEATS} seats are taken.")
        name = drafting.numbered(caller.person.name, [seat.name for seat in before.seats])
        seat = Seat(name=name, person_id=caller.person.id)
        after = before.model_copy(update={"seats": (*before.seats, seat)})
    seat = seat.model_copy(update={"session_id": shown or seat.session_id})
    await turns.save(change, before, await _contribute(change, after, seat, [], position))


class RaiseIssues(turns.SeatCommand):
    """Your contribution to the agenda, which may be empty. The agenda closes when every participant has made one."""

    issues: Items[IssueInput] = optional_list("Issues and options. Those of the same name as earlier ones are merged.")
    position: Position | None = optional(
        "Issues and preferences at once, most important first, as in `budget=high, scope=full`."
    )


@mutation()
async def raise_issues(change: Change, command: RaiseIssues) -> Result:
    negotiation, seat = await command.seat(change)
    if not negotiation.gathering:
        message = f"The agenda is closed, and the negotiation is {negotiation.state}."
        raise Rejected.at("negotiationId", code="OUT_OF_TURN", message=message)
    raised = [issue.item() for issue in command.issues]
    after = await _contribute(change, negotiation, seat, raised, command.position or seat.position)
    await turns.save(change, command.negotiation, after)
    return {"negotiation": after.id}


async def _contribute(
    change: Change, negotiation: Negotiation, seat: Seat, raised: Sequence[Item], position: tuple[Choice, ...]
) -> Negotiation:
    negotiation = turns.with_seat(negotiation, seat.model_copy(update={"position": position}))
    issues = agenda.merged(negotiation.issues, [*raised, *agenda.raised_by(position)])
    try:
        negotiation = with_issues(negotiation, issues)
    except Rejected as refusal:
        raise Rejected(*(_at_raised_issue(error, issues, raised) for error in refusal.errors)) from refusal
    if left := [name for name in negotiation.standing.awaiting if name != seat.name]:
        return negotiation.model_copy(update={"standing": waiting_for(left)})
    return await close(change, negotiation)


def _at_raised_issue(error: InputError, issues: Sequence[Item], raised: Sequence[Item]) -> InputError:
    """The referee counts the issues of the whole agenda, but an error's path must count those of the input."""
    match error.path:
        case ("issues", place, field, *_):
            name, names = fold(issues[int(place)].name), [fold(item.name) for item in raised]
            return replace(error, path=("issues", str(names.index(name)), field) if name in names else ("position",))
    return error


def with_issues(negotiation: Negotiation, issues: Sequence[Item]) -> Negotiation:
    """Set and validate the agenda. Checking each contribution rejects the one at fault, and not whichever is last."""
    negotiation = negotiation.model_copy(update={"issues": tuple(issues)})
    if errors := agenda.order_errors(issues):
        raise Rejected(*errors)
    if issues:
        with referee_calls.as_rejections():
            check_table(negotiation.table)
    return negotiation


async def close(change: Change, negotiation: Negotiation, silent: Sequence[str] = ()) -> Negotiation:
    """Close the agenda, start the protocol, and submit the seats' positions as their preferences."""
    if not negotiation.issues:
        remark = f" A deadline passed with no move from {', '.join(silent)}." if silent else ""
        return turns.abandoned(negotiation, f"Nobody raised an issue.{remark}")
    # Positions serve as preferences only if they cover every issue that has a choice. Otherwise everyone is asked.
    positioned = {fold(choice.issue) for seat in negotiation.seats for choice in seat.position}
    complete = all(len(item.options) == 1 or fold(item.name) in positioned for item in negotiation.issues)
    stated = [
        StatePreferences(seat=seat.name, issues=agenda.preferences_in(seat.position, negotiation.issues))
        for seat in negotiation.seats
        if seat.position and complete
    ]
    begun, _ = await turns.play(change, await turns.begin(negotiation), stated)
    return begun
