"""Handoffs."""

from datetime import datetime

import strawberry

from mycelium.coordination import handoffs, leases
from mycelium.coordination.handoffs import HandoffState
from mycelium.core import session
from mycelium.schema.context import COMPONENTS, PEOPLE, TEAMS
from mycelium.schema.directory import Component, Person, Team
from mycelium.schema.fields import derived, enum, field, many, one
from mycelium.schema.leases import Lease
from mycelium.schema.node import Node
from mycelium.schema.receipts import ReceiptPayload, result
from mycelium.schema.sessions import Session

enum(
    HandoffState,
    "The state of a handoff.",
    OFFERED="It waits for someone to call `acceptHandoff`.",
    ACCEPTED="`taker` has the work now.",
    CANCELLED="It was withdrawn, and nobody can take it.",
)


@strawberry.type(description="Unfinished work on offer. Exactly one taker gets it.")
class Handoff(Node, prefix="handoff", fetch=handoffs.by_id):
    id: strawberry.ID = field("Pass it to `acceptHandoff`.")
    state: HandoffState = field("Whether it is still on offer.")
    giver: Person = one(PEOPLE, "person_id", "Who offered it.")
    to_person: Person | None = one(PEOPLE, lambda it: None if it.for_team else it.to_id, "Its recipient, if a person.")
    to_team: Team | None = one(TEAMS, lambda it: it.to_id if it.for_team else None, "Its recipient, if a team.")
    task: str = field("The task of the session that it comes from.")
    project: str | None = field("The repository of the session that it comes from.")
    components: list[Component] = many(COMPONENTS, "component_ids", "Its components, which the taker gains.")
    progress: str = field("The state of the work.")
    next_steps: list[str] = field("What is left to do.")
    dead_ends: list[str] = field("What not to try again.")
    leases: list[Lease] = many(leases.by_id, "lease_ids", "The leases that go with it.")
    taker: Person | None = one(PEOPLE, "taker_id", "Who took it.")
    taker_session: Session | None = one(session.by_id, "taker_session_id", "The session that took it, if one has.")
    offered_at: datetime = derived("created_at", "When it was offered.")


@strawberry.type(description="The result of a mutation on a handoff.")
class HandoffPayload(ReceiptPayload):
    handoff: Handoff | None = one(handoffs.by_id, result("handoff"), "The handoff as it is now.")
