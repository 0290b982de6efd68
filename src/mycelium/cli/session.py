"""`mycelium session` and `lease`."""

from typing import TYPE_CHECKING, Annotated

import typer

from mycelium.cli import file_sessions, remote, render
from mycelium.cli.declaration import command, found, group
from mycelium.cli.default_session import command_line_session
from mycelium.cli.options import (
    After,
    Components,
    First,
    Id,
    InProject,
    Mine,
    OfPerson,
    OnComponent,
    OptionalSession,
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
    from mycelium.adapters.client import Client, Started

app = group("See who is working on what, and say what you are working on.")
leases = group("Claim files, so that others know to keep off.")

Files = Annotated[list[str] | None, opt("A file that it touches. Repeatable.", "--file")]


def _started(started: "Started") -> str:
    """Print overlaps to standard error and return only the id, so that a script can capture it."""
    file_sessions.warn_of_overlaps(started)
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
    """Start a new session for a task, and print its id, for MYCELIUM_SESSION."""
    project = file_sessions.project_here() if project is None else project
    elsewhere = file_sessions.by_repository(files, project)
    started = await client.start_session(
        task,
        components=components,
        files=elsewhere.pop(None, None),
        project=project,
        client="cli",
        receives_for_person=receives_for_person,
        **audience(visibility, team),
    )
    for where, paths in elsewhere.items():
        await file_sessions.session_in(client, started.session, where, paths)
    return started


@command(app, show=render.line)
async def heartbeat(
    client: "Client",
    task: Annotated[str | None, text_opt("What you are doing now.")] = None,
    components: Components = None,
    files: Files = None,
    session: OptionalSession = None,
) -> object:
    """Keep a session live, and add to what it touches."""
    named = await file_sessions.load_session(client, session)
    elsewhere = file_sessions.by_repository(files, named.project if named else file_sessions.project_here())
    own = await client.heartbeat(
        session or await command_line_session(client), task=task, components=components, files=elsewhere.pop(None, None)
    )
    for where, paths in elsewhere.items():
        await file_sessions.session_in(client, named, where, paths)
    return own


@command(app, show="Ended {id}.")
async def end(
    client: "Client", summary: Annotated[str | None, text_opt("What came of the work.")] = None, session: Session = ""
) -> object:
    """End a session, with the rest of its run, and release their leases."""
    return await client.end_session(session, whole_run=True, summary=summary)


@command(app, "list")
async def sessions(
    client: "Client",
    everything: Annotated[bool, opt("Also those that are no longer live.", "--all")] = False,
    team: Annotated[str | None, opt("Only this team's.")] = None,
    component: OnComponent = None,
    project: InProject = None,
    person: OfPerson = None,
    mine: Mine = False,
    first: First = 50,
    after: After = None,
) -> object:
    """List the live sessions."""
    return await client.sessions(
        first=first,
        after=after,
        live_only=not everything,
        team=team,
        component=component,
        project=project,
        person=person,
        mine=mine,
    )


@command(app)
async def overlaps(
    client: "Client",
    everything: Annotated[bool, opt("Also those of sessions that are no longer live.", "--all")] = False,
    component: OnComponent = None,
    project: InProject = None,
    person: OfPerson = None,
    mine: Mine = False,
    first: First = 50,
    after: After = None,
) -> object:
    """List the pairs of live sessions whose work overlaps."""
    return await client.overlaps(
        first=first,
        after=after,
        live_only=not everything,
        component=component,
        project=project,
        person=person,
        mine=mine,
    )


@command(app)
async def show(client: "Client", id: Id) -> object:
    """Show a session."""
    return found(await client.session(id), f"session {id}")


@command(leases, show="{lease}")
async def claim(
    client: "Client",
    patterns: Annotated[list[str], arg("Paths or globs: absolute, from here, or from the repository's root.")],
    seconds: Annotated[int | None, opt("For how long.", show_default="an hour")] = None,
    reason: Reason = None,
    session: OptionalSession = None,
) -> object:
    """Claim files. Exits 1 if someone else holds any of them."""
    named = await file_sessions.load_session(client, session)
    places = file_sessions.by_repository(
        patterns, named.project if named else file_sessions.project_here(), every_meaning=True
    )
    if len(places) > 1:
        remote.fail("These files are in several repositories. Claim each repository's files with a separate command.")
    [(where, paths)] = places.items()
    claimed = await client.claim_files(
        await file_sessions.session_in(client, named, where), paths, seconds=seconds, reason=reason
    )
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
