"""The tools `working_on`, `who_is_live`, `lease` and `handoff`. Their docstrings are shown to the model."""

from typing import Annotated, Literal

from mcp.server.mcpserver.exceptions import ToolError
from pydantic import Field

from mycelium.adapters.client import Handoff, Lease, Session
from mycelium.adapters.mcp import handles
from mycelium.adapters.mcp.arguments import Components
from mycelium.adapters.mcp.call import Call, needed
from mycelium.adapters.mcp.delivery import with_events
from mycelium.adapters.mcp.replies import quote, reply
from mycelium.common.quoting import Quote


async def working_on(
    call: Call,
    task: Annotated[str | None, Field(description="One sentence, shown to colleagues.")] = None,
    files: Annotated[list[str] | None, Field(description="Those you will change, from the repository's root.")] = None,
    components: Components = None,
    project: Annotated[str | None, Field(description="The git remote, only if a reply asks.")] = None,
    finished: Annotated[
        bool, Field(description="Ends your session and leases, when all work is over. `task` sums it up.")
    ] = False,
) -> str:
    """State your task when it starts or changes. Gives your `run` handle, overlapping work, warnings and plans."""
    if finished:
        joined = await call.join()
        await call.client.end_session(joined.session.id, whole_run=True, summary=task)
        if joined.other_runs:
            message = f"You had no run to end. {handles.other_runs(joined)}"
            return f"{message} Only if that is your own handle, call again with it as `run`."
        return "Your session has ended. The next call starts a new one."
    if not (task or files or components or project):
        raise ToolError("Give `task`: one sentence on what you are doing.")
    paths = call.paths(files)
    joined = await call.join(project=project, task=task, files=paths.pop(None, None), components=components)
    session = joined.session
    for repo, files_there in paths.items():
        await call.join(repo=repo, task=task, files=files_there)
    message = f"Noted. Your session is {session.id}."
    if call.channel == "HTTP_TOOLS" and not session.project:
        message += " Call again with `project`, so that your files can be compared with other agents'."
    return await with_events(call, "\n".join([message, *handles.handle_lines(joined)]))


async def who_is_live(
    call: Call,
    component: str | None = None,
    team: str | None = None,
    this_project: bool = False,
) -> str:
    """List the agents at work, with their tasks and session ids. Filter by component, team or this_project."""
    if this_project and not call.project:
        raise ToolError("Your repository is not known here. Filter by `component` or `team` instead.")
    project = call.project if this_project else None
    page = await call.client.sessions(first=30, component=component, team=team, project=project)
    if not page.nodes:
        return "No live session matches. `ask` still reaches people when they next start one."
    return reply(f"Live sessions: {page.total_count}.", list(map(_session, page.nodes)), total=page.total_count)


async def lease(
    call: Call,
    action: Literal["claim", "release", "list"],
    patterns: Annotated[
        list[str] | None, Field(description="Files, folders or globs, from the repository's root.")
    ] = None,
    reason: str | None = None,
    seconds: Annotated[int, Field(ge=1)] = 3600,
    lease_id: str | None = None,
) -> str:
    """Reserve files before a wide or risky edit. Advisory.

    claim(patterns, reason, seconds): all or none; repeat to renew.
    release(lease_id): when done.
    list: who holds what here.
    """
    if action == "release":
        await call.client.release_lease(needed(lease_id, "lease_id"))
        return "Released."
    if action == "list":
        page = await call.client.leases(first=30, project=await call.own_project())
        return reply(f"Leases held: {page.total_count}.", list(map(_lease, page.nodes)), total=page.total_count)
    by_repo = call.paths(needed(patterns or None, "patterns"), every_meaning=True)
    if len(by_repo) > 1:
        raise ToolError("These files are in several repositories. Claim each repository's files in a separate call.")
    [(repo, paths)] = by_repo.items()
    session = (await call.join(repo=repo)).session
    claim = await call.client.claim_files(session.id, paths, seconds=seconds, reason=reason)
    if claim.lease:
        return f"Granted {claim.lease.id} until {claim.lease.expires_at:%H:%M} UTC. Release it when you are done."
    overlap = next((conflict.overlap.id for conflict in claim.conflicts if conflict.overlap), None)
    settle = f', or call `negotiate` with action="open" and overlap_id="{overlap}"' if overlap else ""
    held = [_lease(conflict.lease) for conflict in claim.conflicts if conflict.lease]
    return reply(f"Not granted: others hold these files. Work elsewhere for now{settle}.", held)


async def handoff(
    call: Call,
    action: Literal["offer", "accept", "cancel", "list"],
    progress: Annotated[str | None, Field(description="The branch, and what is done.")] = None,
    next_steps: list[str] | None = None,
    dead_ends: list[str] | None = None,
    to_person: Annotated[str | None, Field(description="May be your own user.")] = None,
    to_team: str | None = None,
    to_session_id: str | None = None,
    handoff_id: str | None = None,
) -> str:
    """Pass unfinished work and its leases to another agent, or take theirs.

    offer(progress, next_steps, dead_ends, one of to_person, to_team, to_session_id)
    accept(handoff_id): only work that your user wants.
    cancel(handoff_id)
    list: offers to you.
    """
    client = call.client
    if action == "list":
        page = await client.handoffs(first=10, state="OFFERED", for_me=True)
        return reply(f"On offer to you: {page.total_count}.", list(map(_handoff, page.nodes)), total=page.total_count)
    if action == "cancel":
        return f"Cancelled {(await client.cancel_handoff(needed(handoff_id, 'handoff_id'))).id}."
    if action == "accept":
        taken = await client.accept_handoff(await call.session_id(), needed(handoff_id, "handoff_id"))
        return reply("The work is yours now, with its leases.", [_handoff(taken), *map(_lease, taken.leases)])
    offered = await client.hand_off(
        await call.session_id(),
        needed(progress, "progress"),
        next_steps=next_steps,
        dead_ends=dead_ends,
        to_person=to_person,
        to_team=to_team,
        to_session_id=to_session_id,
    )
    return f"Offered {offered.id}. Your `inbox` will say when it is taken."


def _session(session: Session) -> Quote:
    components = ", ".join(component.name for component in session.components)
    return quote(
        f"Task: {session.task}",
        session.project and f"Project: {session.project}",
        components and f"Components: {components}",
        id=session.id,
        person=session.person.name,
    )


def _lease(held: Lease) -> Quote:
    return quote(
        f"Files: {', '.join(held.patterns)}",
        held.reason and f"For: {held.reason}",
        id=held.id,
        holder=held.session.person.name,
        until=f"{held.expires_at:%Y-%m-%d %H:%M} UTC",
    )


def _handoff(work: Handoff) -> Quote:
    return quote(
        f"Task: {work.task}",
        f"So far: {work.progress}",
        "\n".join(f"Next: {step}" for step in work.next_steps),
        "\n".join(f"Dead end: {end}" for end in work.dead_ends),
        id=work.id,
        author=work.giver.name,
    )
