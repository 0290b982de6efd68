"""A negotiation's public side. Its log of moves, which holds the sealed preferences, is read only to replay it."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated

from pydantic import BaseModel

from mycelium import inbox
from mycelium.caller import Caller
from mycelium.errors import InputError, Rejected
from mycelium.gate import Change, Lookup
from mycelium.graph import Packed, Read, Record
from mycelium.negotiation import Choice, Invalid, Issue, Proposal, Standing, State, Table

_BY_ID = Read(
    "negotiation.by_id",
    "MATCH (n:Negotiation) WHERE n.id IN $ids AND n.scope IN $scopes RETURN properties(n) AS node",
)


class Seat(BaseModel, frozen=True):
    """It belongs to a person, and outlives the session that it was given to."""

    id: str
    person_id: str
    session_id: str


class Negotiation(Record):
    room_id: str
    scope: str
    person_id: str
    overlap_id: str | None = None
    topic: str
    protocol: str
    component_ids: tuple[str, ...]
    issues: Packed[tuple[Issue, ...]]
    seats: Packed[tuple[Seat, ...]]
    standing: Packed[Standing]
    """What replaying the log gives, kept so that reading needs no replay."""
    ended: bool = False
    moves: int = 0
    plan_id: str | None = None

    @property
    def table(self) -> Table:
        return Table(issues=self.issues, seats=tuple(seat.id for seat in self.seats))

    @property
    def state(self) -> State:
        return self.standing.state

    @property
    def reason(self) -> str | None:
        return self.standing.reason

    @property
    def proposal(self) -> Proposal | None:
        return self.standing.proposal

    @property
    def agreement(self) -> tuple[Choice, ...] | None:
        return self.standing.agreement

    @property
    def participant_ids(self) -> list[str]:
        return [seat.session_id for seat in self.seats]

    @property
    def awaiting_ids(self) -> list[str]:
        return [seat.session_id for seat in self.seats if seat.id in self.standing.awaiting]


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Negotiation]:
    return await caller.by_id(Negotiation, _BY_ID, ids)


KnownNegotiation = Annotated[Negotiation, Lookup("negotiation", by_id)]


@contextmanager
def refereed() -> Iterator[None]:
    """Turn what the referee refuses into a rejected receipt."""
    try:
        yield
    except Invalid as invalid:
        raise Rejected(*(InputError(p.code, p.path, p.message) for p in invalid.problems)) from invalid


def call_to_table(change: Change, negotiation: Negotiation, before: Standing | None) -> None:
    """Tell each seat what is new for it: that it has to move, or that the negotiation is over."""
    standing = negotiation.standing
    if negotiation.ended:
        told = {seat.id for seat in negotiation.seats}
        event = inbox.event(inbox.Kind.NEGOTIATION_ENDED, negotiation.id, change.now, negotiation.scope)
    else:
        same_turn = before is not None and before.proposal == standing.proposal
        told = set(standing.awaiting) - set(before.awaiting if before and same_turn else ())
        event = inbox.event(
            inbox.Kind.TURN_REQUESTED,
            negotiation.id,
            change.now,
            negotiation.scope,
            proposal=standing.proposal,
        )
    for seat in negotiation.seats:
        if seat.id in told:
            change.outbox.to_session_or_person(seat.session_id, seat.person_id, event)
