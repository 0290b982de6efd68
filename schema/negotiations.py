"""Negotiations and the moves in them."""

import strawberry

from mycelium import session
from mycelium.negotiation import State
from mycelium.rooms import negotiations, plans, rooms
from mycelium.rooms.moves import Decision, proposal_id
from mycelium.schema.fields import derived, field, idempotency_key, many, one, optional
from mycelium.schema.receipts import ReceiptPayload, result
from mycelium.schema.rooms import Plan, Room
from mycelium.schema.sessions import InSession, Session

strawberry.enum(
    State,
    name="NegotiationState",
    description="WAITING for preferences, NEGOTIATING over a proposal, or over.",
)
strawberry.enum(Decision, description="A participant's response to a proposal.")


@strawberry.type(description="One thing to decide.")
class Issue:
    name: str = field("Unique in its negotiation.")
    options: list[str] = field("The ways to decide it.")


@strawberry.type(description="One issue, decided.")
class Choice:
    issue: str = field("The issue's name.")
    option: str = field("The chosen option.")


@strawberry.type(description="A plan that is on the table.")
class Proposal:
    id: strawberry.ID = derived(proposal_id, "Pass it to `respond`. Unique within its negotiation.")
    choices: list[Choice] = field("One for each issue.")


@strawberry.type(description="Peers working out one plan. Nobody's preferences are ever shown.")
class Negotiation:
    id: strawberry.ID = field("Never changes.")
    room: Room = one(rooms.by_id, "room_id", "Where it is held.")
    topic: str = field("What it is about.")
    state: State = field("Where it stands.")
    protocol: str = field("The rules that it follows.")
    issues: list[Issue] = field("The agenda.")
    participants: list[Session] = many(session.by_id, "participant_ids", "The sessions that hold the seats.")
    awaiting: list[Session] = many(session.by_id, "awaiting_ids", "Who has to move now.")
    proposal: Proposal | None = field("The one to respond to.")
    agreement: list[Choice] | None = field("What every participant accepted.")
    reason: str | None = field("Why there was no deal.")
    plan: Plan | None = one(plans.by_id, "plan_id", "The agreement as tasks.")


@strawberry.input(description="One thing to decide.")
class IssueInput:
    name: str = field("Unique in the negotiation.")
    options: list[str] = field("The ways to decide it. One that names a participant makes them the task's owner.")


@strawberry.input(description="Give an overlap; or a room, a topic, the participants and the issues.")
class OpenNegotiationInput(InSession):
    overlap_id: strawberry.ID | None = optional("An overlap of your session's. It supplies whatever you leave out.")
    room: str | None = optional("The room's name.")
    topic: str | None = optional("What it is about. Recall finds the plan by this.")
    participants: list[strawberry.ID] | None = optional("Session ids, yours included.")
    issues: list[IssueInput] | None = optional("The agenda.")
    protocol: str = field("The rules to follow.", default="mediated")
    idempotency_key: str | None = idempotency_key()


@strawberry.input(description="What an option is worth to you.")
class OptionValueInput:
    option: str = field("The option.")
    value: float = field("From 0 to 1.")


@strawberry.input(description="Your view of one issue. Give `values` or `ranking`.")
class IssuePreferenceInput:
    issue: str = field("The issue's name.")
    weight: float | None = optional("How much it matters. With no weights, list the issues most important first.")
    values: list[OptionValueInput] | None = optional("Each option's worth. One that is left out is worth 0.")
    ranking: list[str] | None = optional("The options, best first.")


@strawberry.input
class AtTable(InSession):
    negotiation_id: strawberry.ID = field("The negotiation.")
    idempotency_key: str | None = idempotency_key()


@strawberry.input(description="Sealed: nobody can read them. Utility is the weighted mean of the chosen values.")
class StatePreferencesInput(AtTable):
    issues: list[IssuePreferenceInput] = field("An issue that is left out does not matter to you.")
    reservation: float | None = optional("The least utility that is acceptable; by default 0.")


@strawberry.input(description="Your response to a proposal.")
class RespondInput(AtTable):
    proposal_id: strawberry.ID = field("The proposal, so that you never accept one that you have not seen.")
    decision: Decision = field("Whether you accept.")
    reason: str | None = optional("Why.")


@strawberry.type(description="The result of a mutation on a negotiation.")
class NegotiationPayload(ReceiptPayload):
    negotiation: Negotiation | None = one(negotiations.by_id, result("negotiation"), "The negotiation as it is now.")
