"""`mycelium file`: the files of a repository that something is known of."""

from typing import TYPE_CHECKING, Annotated

import typer

from mycelium.cli.declaration import command, group
from mycelium.cli.options import After, First, opt

if TYPE_CHECKING:
    from mycelium.adapters.client import Client

app = group("Find the files that something is known of, and their overrides.")

_Project = Annotated[str, typer.Argument(help="The repository's address.")]


@command(app, "list", show="{path}  memories: {memories}, unmerged changes: {works}")
async def files(
    client: "Client",
    project: _Project,
    path_contains: Annotated[str | None, opt("Only paths that contain this text.")] = None,
    first: First = 50,
    after: After = None,
) -> object:
    """List the files that have anchors or unmerged changes, newest first."""
    return await client.files(project, path_contains=path_contains, first=first, after=after)


@command(app, show="{person} overrode {subject_id}: {reason}")
async def overrides(
    client: "Client",
    project: _Project,
    file: Annotated[str, typer.Argument(help="The file's path from the repository's root.")],
    first: First = 50,
    after: After = None,
) -> object:
    """List the overrides in a file whose work is not merged yet."""
    return await client.overrides(project, file, first=first, after=after)
