"""A negotiation's record and its log of moves. The log holds sealed preferences, which the API never returns."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from enum import StrEnum
from typing import Annotated

from pydantic import BaseModel, TypeAdapter, computed_field

from mycelium.core.caller import Caller
from mycelium.core.paging import IndexedListing, Page
from mycelium.gate import Lookup
from mycelium.graph import Packed, Read, Record, Time, Unchanged
from mycelium.negotiation import Choice, Issue, Offer, Proposal, Respond, Standing, State, StatePreferences, Table
from mycelium.negotiation.model import LoggedMove, Timeout
from mycelium.rooms.agenda import Item
from mycelium.rooms.strategies import Strategy

_BY_ID = Read("negotiation.by_id", "MATCH (n:Negotiation) WHERE n.id IN $ids RETURN properties(n) AS node")
_LOG = Read(
    "negotiation.log",
    """
    MATCH (n:Negotiation)-[:LOGGED]->(m:Move) WHERE n.id IN $ids
    RETURN n.id AS negotiation, properties(m) AS node ORDER BY m.number
    """,
)


class NegotiationState(StrEnum):
    AGENDA = "AGENDA"
    WAITING = "WAITING"
    NEGOTIATING = "NEGOTIATING"
    AGREED = "AGREED"
    NO_DEAL = "NO_DEAL"


class Seat(BaseModel, frozen=True):
    """A participant. A seat belongs to a person, so it outlives any one of their sessions."""

    name: str
    person_id: str
    session_id: str | None = None
    is_at_work: bool = False
    """Whether it stands for its session's work. Its turns then pass only to a session that carries that work on."""
    position: tuple[Choice, ...] = ()
    """Never shown by the API. It becomes the seat's preferences when the agenda closes."""


@dataclass(frozen=True)
class PublicProposal:
    id: str
    number: int
    choices: Sequence[Choice]
    tasks: Sequence[str]


def task_lines(strategy: Strategy) -> list[str]:
    return [f"{number}. {task.seat}: {task.text}" for number, task in enumerate(strategy.tasks, 1)]


class Negotiation(Record):
    room_id: str
    scope: str
    person_id: str
    overlap_id: str | None = None
    renegotiates_id: str | None = None
    """The plan that the agreement will replace, if `renegotiatesPlanId` was given."""
    topic: str
    topic_is_generated: bool = False
    """True if the topic was made from the parties' tasks. It then says little about what is being decided."""
    protocol: str
    component_ids: tuple[str, ...]
    turn_seconds: int
    go_on: bool  # The room's `SilenceRule.GO_ON`: a missed deadline drops the silent seats, and the rest continue.
    issues: Packed[tuple[Item, ...]]
    seats: Packed[tuple[Seat, ...]]
    gathering: bool = False  # True while the agenda is open.
    standing: Packed[Standing]
    """The result of replaying the log, cached so that reads need no replay."""
    proposals: Packed[tuple[Proposal, ...]] = ()
    deadline: Time | None = None
    """None once the negotiation has ended. Queries use that to find the open ones."""
    version: int = 0
    logged: int = 0  # The number of moves in its log.
    plan_id: str | None = None

    @property
    def table(self) -> Table:
        issues = tuple(Issue(name=item.name, options=item.options) for item in self.issues)
        return Table(issues=issues, seats=tuple(seat.name for seat in self.seats))

    @property
    def suggestion(self) -> Strategy | None:
        """The plan that is proposed before anyone has moved. It is a whole plan only if nobody added an issue."""
        return self.issues[0].suggestion if len(self.issues) == 1 else None

    @property
    def is_on_suggestion(self) -> bool:
        return bool(self.suggestion and self.standing.proposal and self.standing.proposal.number == 1)

    @property
    def state(self) -> NegotiationState:
        return NegotiationState.AGENDA if self.gathering else NegotiationState(self.standing.state)

    @property
    def ended(self) -> bool:
        return self.standing.state in (State.AGREED, State.NO_DEAL)

    @property
    def awaited(self) -> list[Seat]:
        return [seat for seat in self.seats if seat.name in self.standing.awaiting]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def awaited_person_ids(self) -> list[str]:
        """Stored with the record, because an index cannot look inside `seats` and `standing`."""
        return sorted({seat.person_id for seat in self.awaited})

    @property
    def bound(self) -> list[Seat]:
        return [seat for seat in self.seats if self.gathering or seat.name in self.standing.bound]

    @property
    def public_proposals(self) -> list[PublicProposal]:
        return list(map(self._public, self.proposals))

    @property
    def on_the_table(self) -> PublicProposal | None:
        return self._public(self.standing.proposal) if self.standing.proposal else None

    def proposal_numbered(self, number: int | None) -> PublicProposal | None:
        return next((self._public(proposal) for proposal in self.proposals if proposal.number == number), None)

    def number_of(self, proposal_id: str) -> int:
        """The proposal's number. An id from elsewhere gives 0, which no proposal has."""
        match = re.fullmatch(_proposal_id(self.id, "([0-9]{1,9})"), proposal_id)
        return int(match[1]) if match else 0

    def _public(self, proposal: Proposal) -> PublicProposal:
        chosen = (item.strategy(choice.option) for item, choice in zip(self.issues, proposal.choices, strict=True))
        tasks = [line for strategy in chosen if strategy for line in task_lines(strategy)]
        return PublicProposal(_proposal_id(self.id, proposal.number), proposal.number, proposal.choices, tasks)


def session_ids(seats: Sequence[Seat]) -> list[str]:
    return [seat.session_id for seat in seats if seat.session_id]


def _proposal_id(negotiation_id: str, number: int | str) -> str:
    """Includes the negotiation's id, because frontends cache by id and a response must not fit another negotiation."""
    return f"proposal_{negotiation_id.partition('_')[2]}_{number}"


_FILTERS = {"open": "n.deadline > 0", "awaited": "$awaited IN n.awaited_person_ids"}
_LIST = IndexedListing("negotiation.list", "Negotiation", _FILTERS)
_IN_ROOM = IndexedListing("negotiation.in_room", "Negotiation", _FILTERS | {"room": "n.room_id = $room"})


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Negotiation]:
    return await caller.by_id(Negotiation, _BY_ID, ids)


async def negotiations(
    caller: Caller, first: int, after: str | None, open_only: bool, awaiting_me: bool
) -> Page[Negotiation]:
    """`awaiting_me` goes by the seat's person, whichever of their sessions holds it."""
    given = {"open": open_only or None, "awaited": caller.person.id if awaiting_me else None}
    return await _LIST.page_by_id(caller, by_id, first, after, given)


async def in_room(
    caller: Caller, room_id: str, first: int, after: str | None = None, *, open_only: bool = False
) -> Page[Negotiation]:
    return await _IN_ROOM.page_by_id(caller, by_id, first, after, {"room": room_id, "open": open_only or None})


async def proposals_by_id(caller: Caller, ids: Sequence[str]) -> dict[str, PublicProposal]:
    found = await by_id(caller, [id.replace("proposal_", "negotiation_").rpartition("_")[0] for id in ids])
    return {each.id: each for negotiation in found.values() for each in negotiation.public_proposals if each.id in ids}


AS_READ = Unchanged("negotiation.as_read", "Negotiation", "version")
KnownNegotiation = Annotated[Negotiation, Lookup("negotiation", by_id, AS_READ)]

_moves = TypeAdapter[LoggedMove](LoggedMove)
_time = TypeAdapter[datetime](Time)


async def sealed_log(caller: Caller, negotiation: Negotiation) -> list[LoggedMove]:
    rows = await caller.read(_LOG, ids=[negotiation.id])
    return [_moves.validate_json(row["node"]["move"]) for row in rows[: negotiation.logged]]


class MoveMade(StrEnum):
    PREFERENCES = "PREFERENCES"
    DELEGATE = "DELEGATE"
    OFFER = "OFFER"
    ACCEPT = "ACCEPT"
    REJECT = "REJECT"
    TIMEOUT = "TIMEOUT"

    @classmethod
    def from_move(cls, move: LoggedMove) -> "MoveMade":
        if isinstance(move, Respond):
            return cls.ACCEPT if move.accept else cls.REJECT
        return cls(move.kind.upper())


@dataclass(frozen=True)
class PublicMove:
    kind: MoveMade
    seats: Sequence[str]
    person_id: str | None
    at: datetime
    by_delegate: bool = False
    proposal_id: str | None = None
    reason: str | None = None
    choices: Sequence[Choice] | None = None


async def public_moves(caller: Caller, ids: Sequence[str]) -> dict[str, list[PublicMove]]:
    """Each negotiation's moves as the API shows them: that preferences were stated, but never their content."""
    found: dict[str, list[PublicMove]] = {id: [] for id in ids}
    for row in await caller.read(_LOG, ids=list(ids)):
        move, person_id = _moves.validate_json(row["node"]["move"]), row["node"].get("person_id")
        at, kind = _time.validate_python(row["node"]["created_at"]), MoveMade.from_move(move)
        if isinstance(move, Respond | Offer):
            about = _proposal_id(row["negotiation"], move.proposal) if move.proposal else None
            offered = move.choices if isinstance(move, Offer) else None
            public = PublicMove(kind, [move.seat], person_id, at, move.by_delegate, about, move.reason, offered)
        elif isinstance(move, StatePreferences):
            public = PublicMove(kind, [move.seat], person_id, at, move.by_delegate)
        else:
            public = PublicMove(kind, move.seats if isinstance(move, Timeout) else [move.seat], person_id, at)
        found[row["negotiation"]].append(public)
    return found
