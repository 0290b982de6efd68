"""`mycelium mcp`."""

import os
from contextlib import suppress
from pathlib import Path
from typing import Annotated

from mycelium.cli.options import opt


def mcp(
    folder: Annotated[
        Path | None,
        opt("Where the agent works, if its client starts this command elsewhere.", exists=True, file_okay=False),
    ] = None,
) -> None:
    """Serve Mycelium's tools to a coding client, over stdin and stdout."""
    import asyncio

    from mycelium.adapters.mcp import stdio

    with suppress(KeyboardInterrupt):
        asyncio.run(stdio.serve(folder or Path(os.environ.get("CLAUDE_PROJECT_DIR", "."))))
