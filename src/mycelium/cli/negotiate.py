"""`mycelium negotiate` and `plan`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from mycelium.cli import remote, render
from mycelium.cli.declaration import command, found, group
from mycelium.cli.input_file import document
from mycelium.cli.options import (
    After,
    First,
    Mine,
    OnComponent,
    OptionalSession,
    Reason,
    RoomName,
    Session,
    arg,
    opt,
    pair,
    text,
    text_opt,
)

if TYPE_CHECKING:
    from mycelium.adapters.client import ChoiceInput, Client, IssueInput, IssuePreferenceInput, Plan

app = group("Agree on one plan with others.")
plans = group("Read a room's plans, and claim and complete their tasks.")

NegotiationId = Annotated[str, arg("The negotiation's id.")]
ProposalId = Annotated[str, arg("The id of the proposal that you read.")]
TaskId = Annotated[str, arg("The task's id.")]
Issues = Annotated[list[str] | None, opt("An issue, as NAME=OPTION,OPTION. Repeatable.", "--issue")]
Agenda = Annotated[Path | None, opt("JSON or YAML with more `issues`, each an `IssueInput`.", "--agenda")]
Protocol = Annotated[str, opt("The rules to follow: one of `negotiate protocols`.")]


def _options(value: str) -> tuple[str, list[str]]:
    name, options = pair(value, "NAME=OPTION,OPTION")
    return name, [option.strip() for option in options.split(",")]


def _issues(given: list[str] | None, file: Path | None) -> "list[IssueInput] | None":
    issues: list[IssueInput] = [{"name": name, "options": options} for name, options in map(_options, given or ())]
    return [*issues, *(document(file, ["issues"], required=["issues"])["issues"] if file else ())] or None


def _choice(value: str) -> "ChoiceInput":
    issue, option = pair(value, "ISSUE=OPTION")
    return {"issue": issue, "option": option}


@command(app, "open")
async def open_negotiation(
    client: "Client",
    overlap: Annotated[str | None, opt("The id of an overlap to settle.")] = None,
    renegotiates: Annotated[str | None, opt("Or the id of a plan to replace.")] = None,
    room: Annotated[str | None, opt("Or the room to hold it in.")] = None,
    topic: Annotated[str | None, opt("What it is about.")] = None,
    issues: Issues = None,
    file: Agenda = None,
    participants: Annotated[list[str] | None, opt("Another session to include. Repeatable.", "--participant")] = None,
    gather_issues: Annotated[bool, opt("Let the others add issues first.", "--gather-issues")] = False,
    protocol: Protocol = "mediated",
    turn_seconds: Annotated[int | None, opt("How long a turn may take.")] = None,
    accept_suggestion: Annotated[str | None, opt("The id of the overlap's suggested plan, to accept at once.")] = None,
    session: Session = "",
) -> object:
    """Open a negotiation."""
    return await client.open_negotiation(
        session,
        overlap_id=overlap,
        renegotiates_plan_id=renegotiates,
        room=room,
        topic=topic,
        issues=_issues(issues, file),
        participants=list(dict.fromkeys([session, *participants])) if participants else None,
        gather_issues=gather_issues,
        protocol=protocol,
        turn_seconds=turn_seconds,
        accept_suggestion_id=accept_suggestion,
    )


@command(app)
async def mission(
    client: "Client",
    room: RoomName,
    goal: Annotated[str, text("What to achieve, with an @name for each participant.")],
    protocol: Protocol = "mediated",
) -> object:
    """Set people and agents a goal, and have them negotiate how."""
    return await client.start_mission(room, goal, protocol=protocol)


@command(app, "raise")
async def raise_issues(
    client: "Client",
    id: NegotiationId,
    issues: Issues = None,
    file: Agenda = None,
    position: Annotated[str | None, text_opt("Your position, as in 'storage=redis, rollout=gradual'.")] = None,
    session: OptionalSession = None,
) -> object:
    """Add to the agenda, or with no issues say that you have none."""
    return await client.raise_issues(session, id, _issues(issues, file), position=position)


@command(app)
async def prefer(
    client: "Client",
    id: NegotiationId,
    rankings: Annotated[list[str] | None, arg("Each as ISSUE=BEST,NEXT, the most important issue first.")] = None,
    preferences: Annotated[
        Path | None, opt("JSON or YAML with `issues` and `ruledOut`, for weights and combinations.")
    ] = None,
    ruled_out: Annotated[list[str] | None, opt("An ISSUE=OPTION that you cannot accept. Repeatable.")] = None,
    reservation: Annotated[float | None, opt("The least utility that you would accept.")] = None,
    delegate: Annotated[bool, opt("Let an automatic negotiator make your later moves.", "--delegate")] = False,
    session: OptionalSession = None,
) -> object:
    """State your preferences. No other participant can read them."""
    ranked: list[IssuePreferenceInput] = [
        {"issue": name, "ranking": best} for name, best in map(_options, rankings or ())
    ]
    more = document(preferences, ["issues", "ruledOut"], required=["issues"]) if preferences else {"issues": []}
    if not isinstance(combinations := more.get("ruledOut", []), list):
        remote.fail(f"In {preferences}, ruledOut must be a list.")
    excluded = [*([_choice(each)] for each in ruled_out or ()), *combinations]
    return await client.state_preferences(
        session, id, [*ranked, *more["issues"]], reservation=reservation, ruled_out=excluded, delegate=delegate
    )


@command(app)
async def delegate(client: "Client", id: NegotiationId, session: OptionalSession = None) -> object:
    """Let an automatic negotiator make your moves, using the preferences that you stated."""
    return await client.appoint_delegate(session, id)


@command(app)
async def propose(
    client: "Client",
    id: NegotiationId,
    choices: Annotated[list[str], arg("One ISSUE=OPTION for each issue.")],
    proposal: Annotated[str | None, opt("The id of the proposal that this counters.")] = None,
    reason: Reason = None,
    session: OptionalSession = None,
) -> object:
    """Make an offer."""
    return await client.propose(session, id, list(map(_choice, choices)), proposal_id=proposal, reason=reason)


@command(app)
async def accept(
    client: "Client", id: NegotiationId, proposal: ProposalId, reason: Reason = None, session: OptionalSession = None
) -> object:
    """Accept a proposal."""
    return await client.respond(session, id, proposal, "ACCEPT", reason=reason)


@command(app)
async def reject(
    client: "Client", id: NegotiationId, proposal: ProposalId, reason: Reason = None, session: OptionalSession = None
) -> object:
    """Reject a proposal."""
    return await client.respond(session, id, proposal, "REJECT", reason=reason)


@command(app, "list")
async def negotiations(
    client: "Client",
    open_only: Annotated[bool, opt("Only those that have not ended.", "--open-only")] = False,
    awaiting_me: Annotated[bool, opt("Only those in which it is your turn.", "--awaiting-me")] = False,
    first: First = 50,
    after: After = None,
) -> object:
    """List negotiations."""
    return await client.negotiations(first=first, after=after, open_only=open_only, awaiting_me=awaiting_me)


@command(app, show="{name}")
async def protocols(client: "Client") -> object:
    """List the protocols that the server has installed."""
    return await client.negotiation_protocols()


@command(app)
async def show(client: "Client", id: NegotiationId) -> object:
    """Show a negotiation's state, and whose turn it is."""
    return found(await client.negotiation(id), f"negotiation {id}")


def _plan(plan: "Plan") -> str:
    return f"{plan.markdown}\n{render.outline({'plan': plan.id, 'tasks': plan.tasks})}"


@command(plans, "show", show=_plan)
async def show_plan(client: "Client", room: RoomName) -> object:
    """Show a room's main plan, and the ids of its tasks."""
    held = found(await client.room(room), f"room {room}")
    if len(held.plans) > 1:
        remote.warn(f"The room has {len(held.plans)} plans. `mycelium plan list` shows them all.")
    return found(held.plan, f"plan in {room}")


@command(plans, "list", show=_plan)
async def list_plans(
    client: "Client",
    room: Annotated[str | None, arg("Only the plans of this room.")] = None,
    component: OnComponent = None,
    mine: Mine = False,
    with_open_tasks: Annotated[bool, opt("Only those with a task that is not done.", "--with-open-tasks")] = False,
    first: First = 50,
    after: After = None,
) -> object:
    """List the plans that are in force."""
    return await client.plans(
        first=first,
        after=after,
        room=room,
        component=component,
        mine=mine,
        status="CURRENT",
        with_open_tasks=with_open_tasks,
    )


@command(plans, "open-tasks", show=render.line)
async def open_tasks(client: "Client", session: Session = "") -> object:
    """List a session's unfinished tasks, in all plans."""
    return await client.open_tasks(session)


@command(plans, show=render.line)
async def claim(client: "Client", task: TaskId, session: Session = "") -> object:
    """Take a task, for as long as the session is live."""
    return await client.claim_task(session, task)


@command(plans, show=render.line)
async def release(client: "Client", task: TaskId) -> object:
    """Give a task back."""
    return await client.release_task(task)


@command(plans, show=render.line)
async def complete(client: "Client", task: TaskId) -> object:
    """Mark a task as done."""
    return await client.complete_task(task)


@command(plans, show=render.line)
async def reopen(client: "Client", task: TaskId) -> object:
    """Mark a completed task as not done."""
    return await client.complete_task(task, done=False)
