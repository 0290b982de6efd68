"""File leases and handoffs."""

from datetime import datetime
from operator import itemgetter

import strawberry

from mycelium import session
from mycelium.coordination import handoffs, leases, overlaps
from mycelium.coordination.handoffs import HandoffState
from mycelium.schema.context import COMPONENTS, PEOPLE, TEAMS
from mycelium.schema.directory import Component, Person, Team
from mycelium.schema.fields import derived, field, idempotency_key, many, one, optional
from mycelium.schema.receipts import ReceiptPayload, result
from mycelium.schema.sessions import InSession, Overlap, Session

strawberry.enum(HandoffState, description="Where a handoff stands.")


@strawberry.type(description="An advisory claim on files. It ends when it expires, is released, or its session ends.")
class Lease:
    id: strawberry.ID = field("Pass it to `releaseLease`.")
    patterns: list[str] = field("What it covers.")
    ceded: list[str] = field("Except this, which an agreement gave to someone else.")
    project: str | None = field("The repository.")
    person: Person = one(PEOPLE, "person_id", "Who holds it.")
    session: Session = one(session.by_id, "session_id", "Which of their sessions.")
    reason: str | None = field("What for.")
    expires_at: datetime = field("When it lapses.")


@strawberry.type(description="Why a claim was not granted.")
class LeaseConflict:
    lease: Lease | None = one(leases.by_id, itemgetter("lease"), "The lease in the way, unless it has ended since.")
    overlap: Overlap | None = one(
        overlaps.by_id,
        itemgetter("overlap"),
        "Pass it to `openNegotiation` to settle who takes what. Null if the holder is not live or cannot see you.",
    )


@strawberry.input(description="Files to claim, all or none. Claiming the same ones again renews the lease.")
class ClaimFilesInput(InSession):
    patterns: list[str] = field("Files, folders, or globs with `*`, `?` and `**`, relative to the session's project.")
    seconds: int = field("How long for.", default=leases.DEFAULT_SECONDS)
    reason: str | None = optional("What for.")
    idempotency_key: str | None = idempotency_key()


@strawberry.type(description="The result of `claimFiles`. A conflict is accepted too: it tells the holder of you.")
class ClaimFilesPayload(ReceiptPayload):
    granted: bool = derived(lambda written: "lease" in written.receipt.result, "Whether you got the lease.")
    lease: Lease | None = one(leases.by_id, result("lease"), "Your lease.")
    conflicts: list[LeaseConflict] = derived(result("conflicts", ()), "What is in the way.")


@strawberry.input(description="A lease to give up.")
class ReleaseLeaseInput:
    lease_id: strawberry.ID = field("One of your own or, for an admin, anyone's.")


@strawberry.type(description="Unfinished work on offer. Exactly one taker gets it.")
class Handoff:
    id: strawberry.ID = field("Pass it to `acceptHandoff`.")
    state: HandoffState = field("Where it stands.")
    giver: Person = one(PEOPLE, "person_id", "Who offered it.")
    to_person: Person | None = one(PEOPLE, lambda it: None if it.for_team else it.to_id, "Whom it is for.")
    to_team: Team | None = one(TEAMS, lambda it: it.to_id if it.for_team else None, "Or which team.")
    task: str = field("The task of the session that it comes from.")
    project: str | None = field("That session's repository.")
    components: list[Component] = many(COMPONENTS, "component_ids", "Its components, which the taker gains.")
    progress: str = field("The state of the work.")
    next_steps: list[str] = field("What is left to do.")
    dead_ends: list[str] = field("What not to try again.")
    leases: list[Lease] = many(leases.by_id, "lease_ids", "The leases that go with it.")
    taker: Person | None = one(PEOPLE, "taker_id", "Who took it.")
    taker_session: Session | None = one(session.by_id, "taker_session_id", "With which session.")
    offered_at: datetime = derived("created_at", "When it was offered.")


@strawberry.input(description="Work to pass on. Give one of `toSessionId`, `toPerson` and `toTeam`.")
class HandOffInput(InSession):
    progress: str = field("The state of the work.")
    to_session_id: strawberry.ID | None = optional("A session. If it ends, the offer passes to its person.")
    to_person: str | None = optional("A person, who may be you.")
    to_team: str | None = optional("A team.")
    next_steps: list[str] | None = optional("What is left to do.")
    dead_ends: list[str] | None = optional("What not to try again.")
    with_leases: bool = field("Whether your session's leases go with it.", default=True)
    idempotency_key: str | None = idempotency_key()


@strawberry.input(description="A handoff to withdraw.")
class CancelHandoffInput:
    handoff_id: strawberry.ID = field("The handoff.")


@strawberry.input(description="A handoff to take over.")
class AcceptHandoffInput(CancelHandoffInput, InSession):
    pass


@strawberry.type(description="The result of a mutation on a handoff.")
class HandoffPayload(ReceiptPayload):
    handoff: Handoff | None = one(handoffs.by_id, result("handoff"), "The handoff as it is now.")
