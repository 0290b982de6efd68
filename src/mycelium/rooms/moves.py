"""Moving in a negotiation. The log in the graph is the whole state, so any worker can take the next move."""

import asyncio
import re
from enum import StrEnum
from typing import Annotated

from pydantic import Field, TypeAdapter

from mycelium import session
from mycelium.errors import Forbidden
from mycelium.gate import Change, Command, Result, mutation
from mycelium.gate.fields import Identifier, InSession, Items, Remark
from mycelium.graph import Guard, Read, Step
from mycelium.negotiation import (
    MAX_OPTIONS,
    IssuePreference,
    Move,
    Proposal,
    Respond,
    State,
    StatePreferences,
    play,
    protocols,
)
from mycelium.rooms import plans
from mycelium.rooms.negotiations import KnownNegotiation, Seat, call_to_table, refereed
from mycelium.visibility import ORG

_LOG = Read(
    "negotiation.log",
    """
    MATCH (:Negotiation {id: $negotiation})-[:LOGGED]->(m:Move) WHERE m.number <= $moves
    RETURN m.move AS move ORDER BY m.number
    """,
)
_AS_READ = Guard("negotiation.as_read", "MATCH (n:Negotiation {id: $negotiation}) WHERE n.moves = $moves")
_RECORD = Step(
    "negotiation.record_move",
    """
    MATCH (n:Negotiation {id: $negotiation.id})
    SET n = $negotiation
    CREATE (n)-[:LOGGED]->(:Move {number: $negotiation.moves, move: $move, created_at: $now})
    """,
)

_moves = TypeAdapter[Move](Move)


def proposal_id(proposal: Proposal) -> str:
    """Unique within its negotiation."""
    return f"proposal-{proposal.number}"


def _proposal_number(id: str) -> int:
    match = re.fullmatch(r"proposal-([0-9]{1,9})", id)
    return int(match[1]) if match else 0


class AtTable(InSession):
    negotiation: KnownNegotiation = Field(alias="negotiation_id")


class ValueContent(Command):
    option: Identifier
    value: float


class PreferenceContent(Command):
    issue: Identifier
    weight: float | None = None
    values: Annotated[list[ValueContent], Field(max_length=MAX_OPTIONS)] | None = None
    ranking: Annotated[list[Identifier], Field(max_length=MAX_OPTIONS)] | None = None


class Preferences(AtTable):
    issues: Items[PreferenceContent]
    reservation: float = 0


@mutation("statePreferences", Preferences)
async def state_preferences(change: Change, command: Preferences) -> Result:
    seat = await _seat(change, command)
    issues = tuple(IssuePreference.model_validate(issue.model_dump()) for issue in command.issues)
    return await _move(change, command, StatePreferences(seat=seat.id, issues=issues, reservation=command.reservation))


class Decision(StrEnum):
    ACCEPT = "ACCEPT"
    REJECT = "REJECT"


class Response(AtTable):
    proposal_id: str
    decision: Decision
    reason: Remark = None


@mutation("respond", Response)
async def respond(change: Change, command: Response) -> Result:
    seat = await _seat(change, command)
    number, accept = _proposal_number(command.proposal_id), command.decision is Decision.ACCEPT
    return await _move(change, command, Respond(seat=seat.id, proposal=number, accept=accept, reason=command.reason))


async def _seat(change: Change, command: AtTable) -> Seat:
    """The session's own seat, or one of its person's whose session is no longer live."""
    theirs = [seat for seat in command.negotiation.seats if seat.person_id == change.caller.person.id]
    for seat in theirs:
        if seat.session_id == command.session.id:
            return seat
    holders = await session.by_id(change.caller, [seat.session_id for seat in theirs])
    for seat in theirs:
        if not holders[seat.session_id].live and command.session.scope in (ORG, command.negotiation.scope):
            return seat
    raise Forbidden("This session has no seat in the negotiation.")


async def _move(change: Change, command: AtTable, move: Move) -> Result:
    before = command.negotiation
    rows = await change.caller.read(_LOG, negotiation=before.id, moves=before.moves)
    log = [_moves.validate_json(row["move"]) for row in rows]
    with refereed():
        standing = await asyncio.to_thread(play, protocols()[before.protocol], before.table, log, move)
    after = before.model_copy(
        update={
            "standing": standing,
            "ended": standing.state in (State.AGREED, State.NO_DEAL),
            "moves": before.moves + 1,
            "seats": tuple(
                seat.model_copy(update={"session_id": command.session.id}) if seat.id == move.seat else seat
                for seat in before.seats
            ),
        }
    )
    change.require(_AS_READ, negotiation=before.id, moves=before.moves)
    if standing.state is State.AGREED:
        after = after.model_copy(update={"plan_id": await plans.adopt(change, after)})
    change.do(_RECORD, negotiation=after, move=move.model_dump_json(), now=change.now)
    call_to_table(change, after, before.standing)
    return {"negotiation": after.id}
