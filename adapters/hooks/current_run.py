"""Passes Claude Code's current run id from its hooks to its MCP server, through a file named after its process id.

The MCP server's CLAUDE_CODE_SESSION_ID is set once at start-up, and is stale after `/clear`, `/resume` or `--continue`.
"""

import os
from contextlib import suppress
from pathlib import Path

from mycelium.adapters.local import folders


def write(run_id: str) -> None:
    if (process := os.environ.get("CLAUDE_PID", "")).isdecimal():
        folders.write_private(_path(int(process)), run_id)


def read_for_parent() -> str | None:
    """The run id of the parent process. A file older than that process is ignored: its PID has been reused."""
    import psutil

    path = _path(os.getppid())
    with suppress(OSError, ValueError, psutil.Error):
        if path.stat().st_mtime >= psutil.Process(os.getppid()).create_time():
            return path.read_text("utf-8")
    return None


def _path(process: int) -> Path:
    return folders.runs_dir() / f"{process}.process"
