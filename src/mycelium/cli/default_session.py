"""The session that commands use without --session: one for each person and repository."""

from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mycelium.adapters.client import Client
    from mycelium.adapters.local.repo import Repo


async def command_line_session(client: "Client", where: "Repo | None" = None) -> str:
    """Start or refresh the session. These all have the same task, so `prompt=""` stops them matching as overlaps."""
    from mycelium.adapters.local import repo
    from mycelium.common.ids import digest

    here = where or repo.find(Path.cwd())
    project = here.project if here else None
    run_id = f"cli:{digest(project or '')}"
    started = await client.start_session(
        "At the command line",
        project=project,
        branch=here.branch if here else None,
        client="cli",
        run_id=run_id,
        prompt="",
    )
    return started.session.id
