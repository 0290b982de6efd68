"""The session that a person's commands share when none is named: one for each repository."""

import random
import unicodedata
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mycelium.adapters.client import Client

_PICTOGRAPHS = range(0x1F330, 0x1F4FD)


async def own_session(client: "Client") -> str:
    """Starts it, or keeps it live."""
    from mycelium.adapters.local import repo
    from mycelium.ids import digest

    here = repo.find(Path.cwd())
    project = here.project if here else None
    run_id = f"cli:{digest(project or '')}"
    started = await client.start_session("At the command line", project=project, run_id=run_id, prompt=unlike_any())
    return started.session.id


def unlike_any() -> str:
    """Text to match a session by until it has a task, like "cactus, trumpet, snail".

    Sessions overlap when they read alike, which all of these would if they were matched by their title.
    """
    return ", ".join(unicodedata.name(chr(point)).lower() for point in random.sample(_PICTOGRAPHS, 3))
