"""Negotiations and the moves in them."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated

import strawberry

from mycelium.core import session
from mycelium.negotiation import MoveKind
from mycelium.rooms import negotiations, plans, room_summary, rooms
from mycelium.rooms.moves import Decision
from mycelium.rooms.negotiations import MoveMade, NegotiationState, session_ids
from mycelium.schema.context import PEOPLE, Info
from mycelium.schema.directory import Person
from mycelium.schema.fields import derived, enum, field, many, one, resolver
from mycelium.schema.memory import Lesson, Memory
from mycelium.schema.node import Node
from mycelium.schema.plans import Plan
from mycelium.schema.receipts import ReceiptPayload, result
from mycelium.schema.sessions import Session

if TYPE_CHECKING:
    from mycelium.schema.rooms import Room

enum(
    NegotiationState,
    "The state of a negotiation.",
    AGENDA="The participants are adding issues, with `raiseIssues`.",
    WAITING="It needs preferences or an opening offer.",
    NEGOTIATING="A proposal is open for responses.",
    AGREED="Everyone who is bound accepted one proposal. See `plan`.",
    NO_DEAL="It ended without a plan. See `reason` and `blockingIssues`.",
)
enum(
    Decision,
    "A participant's response to a proposal.",
    ACCEPT="It binds you, if the others accept it too.",
    REJECT="You turn down this proposal, and stay in the negotiation.",
)
enum(
    MoveKind,
    "A kind of move that a participant may make.",
    PREFERENCES="Say in private what you want, with `statePreferences`.",
    RESPONSE="Accept or reject the proposal, with `respond`.",
    OFFER="Put a plan on the table, with `propose`.",
)
enum(
    MoveMade,
    "What happened in a move.",
    PREFERENCES="A participant stated preferences, which stay sealed.",
    DELEGATE="A participant appointed a delegate.",
    OFFER="A participant put a plan on the table.",
    ACCEPT="A participant accepted a proposal.",
    REJECT="A participant turned a proposal down.",
    TIMEOUT="A turn ran out before these seats had moved.",
)


@strawberry.type(description="One thing to decide.")
class Issue:
    name: str = field("Unique in its negotiation.")
    options: list[str] = field("The ways to decide it.")
    after: list[str] = field("The issues whose tasks come before this one's.")
    files: list[str] = field("What the task's owner gets a lease on.")


@strawberry.type(description="One issue, decided.")
class Choice:
    issue: str = field("The issue's name.")
    option: str = field("The chosen option.")


@strawberry.type(description="A plan that the participants are asked to accept or reject.")
class Proposal(Node, prefix="proposal", fetch=negotiations.proposals_by_id):
    id: strawberry.ID = field("Pass it to `respond`.")
    number: int = field("Its place among its negotiation's proposals, from 1.")
    choices: list[Choice] = field("One option for each issue.")
    tasks: list[str] = field("For a drafted agenda, who would do what, in order.")


@strawberry.type(description="The plan that the facts of an overlap suggest. It is its negotiation's first proposal.")
class Suggestion:
    id: strawberry.ID = field("Pass it to `openNegotiation` as `acceptSuggestionId`.")
    option: str = field("The strategy, such as who goes first.")
    reason: str = field("The fact that decides.")
    tasks: list[str] = field("Who would do what, in order.")


@strawberry.type(description="A participant's place. It belongs to a person, and outlives any one session.")
class Seat:
    name: str = field("The person's name, with a branch or a number if they have several seats.")
    person: Person = one(PEOPLE, "person_id", "The participant.")
    session: Session | None = one(session.by_id, "session_id", "The session that last held it.")


@strawberry.type(description="The public side of a move.")
class Move:
    kind: MoveMade = field("What happened.")
    person: Person | None = one(PEOPLE, "person_id", "Who moved; null for a timeout.")
    seats: list[str] = field("The seat that moved, or those that stayed silent.")
    by_delegate: bool = field("Whether their delegate moved for them.")
    proposal_id: strawberry.ID | None = field("The proposal that it answers.")
    choices: list[Choice] | None = field("The plan that an offer puts forward.")
    reason: str | None = field("What they said with it.")
    at: datetime = field("When the move was made.")


@strawberry.type(description="A set of rules that a negotiation can follow.")
class NegotiationProtocol:
    name: str = field("Pass it as `protocol`.")


@strawberry.type(description="The memories that bear on a topic.")
class Background:
    plans: list[Memory] = field("Current plans on the topic.")
    dead_ends: list[Lesson] = field("Approaches that did not work.")
    failed_fixes: list[Memory] = field("Fixes that failed and have no successor.")


@strawberry.type(description="Peers working out one plan. Nobody's preferences are ever shown.")
class Negotiation(Node, prefix="negotiation", fetch=negotiations.by_id):
    id: strawberry.ID = field("A stable id.")
    room: Annotated["Room", strawberry.lazy("mycelium.schema.rooms")] = one(rooms.by_id, "room_id", "Where it is held.")
    topic: str = field("What it is about.")
    state: NegotiationState = field("Its current phase, or how it ended.")
    protocol: str = field("The rules that it follows.")
    issues: list[Issue] = field("The agenda.")
    seats: list[Seat] = field("Who takes part.")
    bound: list[Seat] = field("The seats that an agreement binds: all but those dropped for missing a deadline.")
    participants: list[Session] = many(
        session.by_id, lambda it: session_ids(it.seats), "The sessions of those `seats` that have one."
    )
    awaiting: list[Session] = many(
        session.by_id, lambda it: session_ids(it.awaited), "The sessions of those `awaitingSeats` that have one."
    )
    awaiting_seats: list[Seat] = derived("awaited", "Who has to move now.")
    expects: list[MoveKind] = derived(
        "standing.expects", "What `awaitingSeats` may do. Empty in `AGENDA`, when they use `raiseIssues`."
    )
    opened_at: datetime = derived("created_at", "When it was opened.")
    deadline: datetime | None = field("When the current turn runs out, and the room's `onSilence` rule applies.")
    proposal: Proposal | None = derived("on_the_table", "The proposal that is open for responses.")
    proposals: list[Proposal] = derived("public_proposals", "Every proposal so far, oldest first.")
    moves: list[Move] = one(negotiations.public_moves, "id", "What has been done, oldest first.")
    agreement: list[Choice] | None = derived("standing.agreement", "What every bound participant accepted.")
    reason: str | None = derived(
        "standing.reason", "What the protocol says this round is for or, with `NO_DEAL`, why it ended."
    )
    blocking_issues: list[str] = derived("standing.blocking_issues", "The issues that prevented a deal.")
    plan: Plan | None = one(plans.by_id, "plan_id", "The agreement as tasks.")
    renegotiates: Plan | None = one(plans.by_id, "renegotiates_id", "The plan that it was opened to replace.")

    @resolver("Earlier plans and dead ends on the topic, to read before moving.", Background)
    @staticmethod
    async def background(negotiation: strawberry.Parent[negotiations.Negotiation], info: Info) -> object:
        return await room_summary.background(info.context.caller, negotiation.topic)


@strawberry.type(description="The result of a mutation on a negotiation.")
class NegotiationPayload(ReceiptPayload):
    negotiation: Negotiation | None = one(negotiations.by_id, result("negotiation"), "The negotiation as it is now.")
