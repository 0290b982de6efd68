"""Sessions, and the leases that they hold."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mycelium.cli import remote, render
from mycelium.cli.declare import command, found, group
from mycelium.cli.options import (
    After,
    Components,
    First,
    Id,
    InProject,
    OnComponent,
    Reason,
    Session,
    Team,
    Visibility,
    arg,
    audience,
    opt,
    text,
    text_opt,
)

if TYPE_CHECKING:
    from mycelium.adapters.client import (
        Client,
        Started,
    )

app = group("See who is working on what, and say what you are.")
leases = group("Claim files, so that others know to keep off.")

Files = Annotated[list[str] | None, opt("A file that it touches, from the repository's root. Repeatable.", "--file")]


def _started(started: "Started") -> str:
    """Only the id goes to standard output, for a script to keep."""
    for overlap in started.overlaps:
        remote.warn(f"Overlap {render.line(overlap)}")
    return started.session.id


@command(app, show=_started)
async def start(
    client: "Client",
    task: Annotated[str, text("What you are about to do.")],
    components: Components = None,
    files: Files = None,
    project: Annotated[str | None, opt("The repository.", show_default="the one that you are in")] = None,
    visibility: Visibility = None,
    team: Team = None,
    receives_for_person: Annotated[
        bool, opt("Whether it gets what is sent to you, such as mentions. Turn it off for a script that only acts.")
    ] = True,
) -> object:
    """Start a session of its own for a task, and print its id, for MYCELIUM_SESSION."""
    from mycelium.adapters.local import repo

    if project is None and (here := repo.find(Path.cwd())):
        project = here.project
    return await client.start_session(
        task,
        components=components,
        files=files,
        project=project,
        receives_for_person=receives_for_person,
        **audience(visibility, team),
    )


@command(app, show=render.line)
async def heartbeat(
    client: "Client",
    task: Annotated[str | None, text_opt("What you are doing now.")] = None,
    components: Components = None,
    files: Files = None,
    session: Session = "",
) -> object:
    """Keep a session live, and add to what it touches."""
    return await client.heartbeat(session, task=task, components=components, files=files)


@command(app, show="Ended {id}.")
async def end(client: "Client", session: Session = "") -> object:
    """End a session, and release its leases."""
    return await client.end_session(session)


@command(app, "list")
async def sessions(
    client: "Client",
    everything: Annotated[bool, opt("Also those that are no longer live.", "--all")] = False,
    team: Annotated[str | None, opt("Only this team's.")] = None,
    component: OnComponent = None,
    project: InProject = None,
    first: First = 50,
    after: After = None,
) -> object:
    """List the live sessions."""
    return await client.sessions(
        first=first, after=after, live_only=not everything, team=team, component=component, project=project
    )


@command(app)
async def show(client: "Client", id: Id) -> object:
    """Show a session."""
    return found(await client.session(id), f"session {id}")


@command(leases, show="{lease}")
async def claim(
    client: "Client",
    patterns: Annotated[list[str], arg("Paths or globs, from the repository's root.")],
    seconds: Annotated[int | None, opt("For how long.", show_default="an hour")] = None,
    reason: Reason = None,
    session: Session = "",
) -> object:
    """Claim files. Exits 1 if someone else holds any of them."""
    claimed = await client.claim_files(session, patterns, seconds=seconds, reason=reason)
    if not claimed.granted:
        render.emit(claimed)
        raise typer.Exit(remote.NEGATIVE)
    return claimed


@command(leases, show="Released.")
async def release(client: "Client", id: Id) -> object:
    """Give up a lease."""
    return await client.release_lease(id)


@command(leases, "list")
async def held(client: "Client", project: InProject = None, first: First = 50, after: After = None) -> object:
    """List the leases in force."""
    return await client.leases(first=first, after=after, project=project)
