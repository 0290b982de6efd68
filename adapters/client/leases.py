"""File leases and handoffs."""

from collections.abc import Sequence
from datetime import datetime

from mycelium.adapters.client.connection import Connection
from mycelium.adapters.client.enums import HandoffState
from mycelium.adapters.client.model import CountedPage, Model, Receipt
from mycelium.adapters.client.operation import lookup, mutation, query
from mycelium.adapters.client.org import Person
from mycelium.adapters.client.sessions import Overlap, Session


class Lease(Model):
    id: str
    patterns: list[str]
    session: Session
    reason: str | None
    expires_at: datetime


class LeaseConflict(Model):
    lease: Lease | None
    overlap: Overlap | None


class Claim(Model):
    granted: bool
    lease: Lease | None
    conflicts: list[LeaseConflict]


class Handoff(Model):
    id: str
    state: str
    giver: Person
    task: str
    progress: str
    next_steps: list[str]
    dead_ends: list[str]
    leases: list[Lease]
    taker: Person | None


LEASES = query("leases", CountedPage[Lease], first="Int!", after="String", project="String")
CLAIM_FILES = mutation("claimFiles", Claim)
RELEASE_LEASE = mutation("releaseLease", Receipt, "receipt")
HANDOFF = lookup("handoff", Handoff, id="ID!")
HANDOFFS = query(
    "handoffs", CountedPage[Handoff], first="Int!", after="String", state="HandoffState", for_me="Boolean!"
)
HAND_OFF = mutation("handOff", Handoff, "handoff")
ACCEPT_HANDOFF = mutation("acceptHandoff", Handoff, "handoff")
CANCEL_HANDOFF = mutation("cancelHandoff", Handoff, "handoff")


class LeaseCalls(Connection):
    async def leases(
        self, *, first: int = 50, after: str | None = None, project: str | None = None
    ) -> CountedPage[Lease]:
        return await self._run(LEASES, first=first, after=after, project=project)

    async def claim_files(
        self,
        session_id: str,
        patterns: Sequence[str],
        *,
        seconds: int | None = None,
        reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> Claim:
        """Check `granted`: a conflict is an answer, not an error."""
        return await self._run(
            CLAIM_FILES,
            session_id=session_id,
            patterns=patterns,
            seconds=seconds,
            reason=reason,
            idempotency_key=idempotency_key,
        )

    async def release_lease(self, lease_id: str) -> Receipt:
        return await self._run(RELEASE_LEASE, lease_id=lease_id)

    async def handoff(self, id: str) -> Handoff | None:
        return await self._run(HANDOFF, id=id)

    async def handoffs(
        self, *, first: int = 50, after: str | None = None, state: HandoffState | None = None, for_me: bool = False
    ) -> CountedPage[Handoff]:
        return await self._run(HANDOFFS, first=first, after=after, state=state, for_me=for_me)

    async def hand_off(
        self,
        session_id: str,
        progress: str,
        *,
        to_session_id: str | None = None,
        to_person: str | None = None,
        to_team: str | None = None,
        next_steps: Sequence[str] | None = None,
        dead_ends: Sequence[str] | None = None,
        with_leases: bool = True,
        idempotency_key: str | None = None,
    ) -> Handoff:
        return await self._run(
            HAND_OFF,
            session_id=session_id,
            progress=progress,
            to_session_id=to_session_id,
            to_person=to_person,
            to_team=to_team,
            next_steps=next_steps,
            dead_ends=dead_ends,
            with_leases=with_leases,
            idempotency_key=idempotency_key,
        )

    async def accept_handoff(self, session_id: str, handoff_id: str) -> Handoff:
        return await self._run(ACCEPT_HANDOFF, session_id=session_id, handoff_id=handoff_id)

    async def cancel_handoff(self, handoff_id: str) -> Handoff:
        return await self._run(CANCEL_HANDOFF, handoff_id=handoff_id)
