"""Assigns the files that a command names to sessions. Each repository needs a session of its own."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from mycelium.adapters.local import files, repo
from mycelium.adapters.local.repo import Repo
from mycelium.cli import remote, render
from mycelium.cli.declaration import found
from mycelium.cli.default_session import command_line_session

if TYPE_CHECKING:
    from mycelium.adapters.client import Client, Session, Started


def project_here() -> str | None:
    here = repo.find(Path.cwd())
    return here.project if here else None


async def load_session(client: "Client", id: str | None) -> "Session | None":
    return found(await client.session(id), f"session {id}") if id else None


def by_repository(
    typed: Sequence[str] | None, project: str | None, *, every_meaning: bool = False
) -> dict[Repo | None, list[str]]:
    """Group paths by repository, each relative to its root. The key None is the session's own `project`."""
    grouped: dict[Repo | None, list[str]] = {}
    clones: dict[str, Repo] = {}
    for text in typed or ():
        meanings = files.interpret_path(text, Path.cwd())
        for where, path in meanings if every_meaning else meanings[:1]:
            if where is None or _belongs_to(project, where, text, path):
                grouped.setdefault(None, []).append(path)
            else:
                grouped.setdefault(clones.setdefault(where.project, where), []).append(path)
    return grouped


def _belongs_to(project: str | None, where: Repo, text: str, path: str) -> bool:
    """Whether the file belongs to `project`. That can be any name given to --project, not only a remote's address."""
    from mycelium.common.project_keys import project_key

    key, here = project_key(project or ""), project_here()
    is_here = where.project == here
    if project and f"/{where.project}".endswith(f"/{key}"):
        return True
    if "/" not in key and (is_here or (key and not here)):
        return True
    # If the path's first folder does not exist in this repository, assume that it is relative to the session's.
    first = path.split("/")[0]
    return is_here and text.startswith(first) and not os.path.lexists(where.root / first)


async def session_in(client: "Client", named: "Session | None", where: Repo | None, paths: Sequence[str] = ()) -> str:
    """Add `paths` to the session for `where`, and return its id. It is in `named`'s run, or is the default session."""
    if named is None:
        id = await command_line_session(client, where)
        if paths:
            await client.heartbeat(id, files=paths)
        return id
    if where is None:
        return named.id
    # The caller reads only `named`'s inbox, so the extra session must not receive the person's events.
    started = await client.start_session(
        named.task, files=paths, project=where.project, run_of=named.id, receives_for_person=False
    )
    if started.session.id != named.id:
        remote.warn(f"The files in {where.project} are under {started.session.id}, which ends with {named.id}.")
    warn_of_overlaps(started)
    return started.session.id


def warn_of_overlaps(started: "Started") -> None:
    for overlap in started.overlaps:
        remote.warn(f"Overlap {render.line(overlap)}")
