"""`mycelium work`: the work in flight, its collisions, and who is in a file."""

from typing import TYPE_CHECKING, Annotated

from mycelium.cli import render, work_options
from mycelium.cli.declaration import command, group
from mycelium.cli.options import After, First, InProject, Mine, OfPerson, arg

if TYPE_CHECKING:
    from mycelium.adapters.client import Client, Collision, Encounter, FilesInput, FileUsers, Work

app = group("Look at the work that is not merged yet, and its collisions.")


def _work(work: "Work") -> str:
    paths = render.line(", ".join(file.path for file in work.files if not file.merged))
    return f"{work.id}  {render.line(work.label)}  {render.line(work.project)}  {paths}"


def _collision(collision: "Collision") -> str:
    return "\n  ".join([f"{collision.id}  {render.line(collision.project)}", *map(render.line, collision.summaries)])


def _change(change: "Encounter") -> str:
    places = [
        f"{each.symbol or 'top level'} (lines {each.first_line}-{each.last_line})"
        for each in (change.file.blocks if change.file else ())
    ]
    return f"{render.line(change.path)}  {render.line(change.label)}  {render.line(', '.join(places))}".rstrip()


def _users(users: "FileUsers") -> str:
    return "\n".join([*map(_change, users.changing), *map(render.line, users.leases)]) or "Nobody else."


@command(app, "list", show=_work)
async def works(client: "Client", project: InProject = None, first: First = 50, after: After = None) -> object:
    """List the work that has not reached the default branch."""
    return await client.works(first=first, after=after, project=project)


@command(app, show=_collision)
async def collisions(
    client: "Client",
    project: InProject = None,
    person: OfPerson = None,
    mine: Mine = False,
    first: First = 50,
    after: After = None,
) -> object:
    """List the collisions that are not over."""
    return await client.collisions(first=first, after=after, project=project, person=person, mine=mine)


@command(app, show=_users)
async def who(client: "Client", paths: Annotated[list[str], arg("Files of this repository.")]) -> object:
    """Show who is changing some files in another checkout, or has leased them."""
    from mycelium.adapters import work

    here = work_options.checkout()
    paths = [work_options.path_in(here, text) for text in paths]
    given: FilesInput = {"project": here.repo.project, "paths": paths, "checkout": here.id, "branch": here.work_branch}
    users = await client.file_users(given)
    merged = await work.merged_file_ids(client, here, given)
    unmerged = [each for each in users.changing if not (each.file and each.file.id in merged)]
    return users.model_copy(update={"changing": unmerged})
