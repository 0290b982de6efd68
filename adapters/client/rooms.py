"""Rooms, the negotiations held in them, and the plans that come of those."""

from collections.abc import Sequence
from typing import NotRequired, TypedDict

from mycelium.adapters.client.connection import Connection
from mycelium.adapters.client.memory import Memory
from mycelium.adapters.client.model import Model
from mycelium.adapters.client.operation import lookup, mutation
from mycelium.adapters.client.org import Person
from mycelium.adapters.client.sessions import Session


class PlanTask(Model):
    id: str
    text: str
    done: bool
    owner: Person | None


class Plan(Model):
    tasks: list[PlanTask]
    markdown: str
    memory: Memory | None


class Room(Model):
    id: str
    name: str
    mission: str | None
    plan: Plan | None


class Issue(Model):
    name: str
    options: list[str]


class Choice(Model):
    issue: str
    option: str


class Proposal(Model):
    id: str
    choices: list[Choice]


class Negotiation(Model):
    id: str
    topic: str
    state: str
    reason: str | None
    protocol: str
    issues: list[Issue]
    awaiting: list[Session]
    proposal: Proposal | None
    agreement: list[Choice] | None
    plan: Plan | None


class IssueInput(TypedDict):
    name: str
    options: Sequence[str]


class OptionValueInput(TypedDict):
    option: str
    value: float


class IssuePreferenceInput(TypedDict):
    """Give `values` (0 to 1) or `ranking` (best first)."""

    issue: str
    weight: NotRequired[float | None]
    values: NotRequired[Sequence[OptionValueInput]]
    ranking: NotRequired[Sequence[str]]


ROOM = lookup("room", Room, name="String!")
NEGOTIATION = lookup("negotiation", Negotiation, id="ID!")
CREATE_ROOM = mutation("createRoom", Room, "room")
JOIN_ROOM = mutation("joinRoom", Room, "room")
OPEN_NEGOTIATION = mutation("openNegotiation", Negotiation, "negotiation")
STATE_PREFERENCES = mutation("statePreferences", Negotiation, "negotiation")
RESPOND = mutation("respond", Negotiation, "negotiation")


class RoomCalls(Connection):
    async def room(self, name: str) -> Room | None:
        return await self._run(ROOM, name=name)

    async def negotiation(self, id: str) -> Negotiation | None:
        return await self._run(NEGOTIATION, id=id)

    async def create_room(self, name: str, *, mission: str | None = None, idempotency_key: str | None = None) -> Room:
        return await self._run(CREATE_ROOM, name=name, mission=mission, idempotency_key=idempotency_key)

    async def join_room(self, session_id: str, room: str) -> Room:
        return await self._run(JOIN_ROOM, session_id=session_id, room=room)

    async def open_negotiation(
        self,
        session_id: str,
        *,
        overlap_id: str | None = None,
        room: str | None = None,
        topic: str | None = None,
        participants: Sequence[str] | None = None,
        issues: Sequence[IssueInput] | None = None,
        protocol: str = "mediated",
        idempotency_key: str | None = None,
    ) -> Negotiation:
        """Give an overlap, or else a room, a topic and the participants' sessions, your own included."""
        return await self._run(
            OPEN_NEGOTIATION,
            session_id=session_id,
            overlap_id=overlap_id,
            room=room,
            topic=topic,
            participants=participants,
            issues=issues,
            protocol=protocol,
            idempotency_key=idempotency_key,
        )

    async def state_preferences(
        self,
        session_id: str,
        negotiation_id: str,
        issues: Sequence[IssuePreferenceInput],
        *,
        reservation: float | None = None,
        idempotency_key: str | None = None,
    ) -> Negotiation:
        """No other participant can read them. With no weights, list the most important issue first."""
        return await self._run(
            STATE_PREFERENCES,
            session_id=session_id,
            negotiation_id=negotiation_id,
            issues=issues,
            reservation=reservation,
            idempotency_key=idempotency_key,
        )

    async def respond(
        self,
        session_id: str,
        negotiation_id: str,
        proposal_id: str,
        decision: str,
        *,
        reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> Negotiation:
        """`decision` is ACCEPT or REJECT."""
        return await self._run(
            RESPOND,
            session_id=session_id,
            negotiation_id=negotiation_id,
            proposal_id=proposal_id,
            decision=decision,
            reason=reason,
            idempotency_key=idempotency_key,
        )
