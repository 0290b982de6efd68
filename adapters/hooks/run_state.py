"""The state that a run's hooks share. Each hook is a new process, so it is kept in a JSON file for each run."""

import fcntl
import json
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypedDict

from mycelium.adapters.local import folders

TASK_TOLD = "task"
"""The key in `RunState.told_to` that records that an agent has had the memories of the run's task."""

_KEEP_SECONDS = 14 * 86_400
_MAX_SUBAGENTS = 100


class TrackedRepo(TypedDict):
    """A connected repository that the run has worked in."""

    root: str
    project: str
    branch: str | None
    files: list[str]
    """Edited files that have not been sent to the server yet."""


class FailedCheck(TypedDict):
    """A test or build that failed before the run had edited any code."""

    root: str
    name: str
    error: str
    before: dict[str, str]
    """The run's files when it first failed, as `RunEdits.snapshot` gives them."""
    tries: list[dict[str, str]]
    """The same for each later failure."""


class RunState:
    """The attribute names are the keys of the file, so renaming one loses it for runs in progress."""

    def __init__(self, path: Path) -> None:
        self.task = ""
        """The last prompt that set a task, scrubbed."""
        self.prompt = ""
        """The same prompt, until its recall is done."""
        self.cue = ""
        """The first such prompt, for overlap detection. Cleared once `startSession` has received it."""
        self.recalled_for = ""
        """The last prompt that brought memories. It is recalled again for a subagent, and after a compaction."""
        self.begun = False
        """Whether the run needs a session, because there was a task prompt, an edit or a failed command."""
        self.used_tools = False
        """Whether any tool ran. An MCP tool may have started a session, which the last hook must end."""
        self.sessions: list[str] = []
        """Session ids, one per project. The working folder's comes first."""
        self.run_of = ""
        """A session that an MCP tool started before the hooks had one. The hooks join its run."""
        self.checked_at = 0.0  # The last inbox check.
        self.beat_at = 0.0  # The last heartbeat.
        self.unanswered_at = 0.0
        """When a tool's hook last ran out of time waiting for the server. The next ones leave it alone for a minute."""
        self.places: dict[str, TrackedRepo] = {}
        """Keyed by the clone's common git directory."""
        self.home = ""
        """The key in `places` of the last connected repository that the working folder was in."""
        self.told: list[str] = []  # Use `told_to`.
        self.told_subagents: dict[str, list[str]] = {}
        self.unacknowledged: dict[str, str] = {}
        """For each session, the cursor of the last event that the model saw, until it is acknowledged."""
        self.unchecked: dict[str, list[str]] = {}
        """By a checkout's root, the edited files that the guard has yet to check. An empty list means any file."""
        self.unscanned: dict[str, str] = {}
        """By its root, each checkout that may have changed since its last scan, with its key in `places`."""
        self.scanning: list[str] = []
        """The roots of the checkouts whose scans the next hook waits for, as they may put events in the inbox."""
        self.has_work = False
        """Whether the run has changed a checkout that is scanned. Every hook then reads the inbox."""
        self.place_sessions: dict[str, str] = {}
        """The session for each key in `places`."""
        self.failed_checks: list[FailedCheck] = []
        self.drafts: dict[str, str] = {}
        """The error of each draft that the agent has not yet been asked to complete, by the draft's id."""
        self.edits = 0
        self.commands = 0
        self.failures = 0
        self.nudged = False  # Whether the agent has saved a memory, or was reminded to.
        self.turn = 0
        """Incremented whenever the agent acts. An idle listener exits when it sees a change."""
        with suppress(OSError, ValueError, AttributeError):
            for name, value in json.loads(path.read_bytes()).items():
                if isinstance(value, type(vars(self).get(name))):
                    setattr(self, name, value)
        self._path = path

    def told_to(self, agent_id: str) -> list[str]:
        """Keys for what is in one agent's context, such as memory ids. Append to it; a compaction empties it."""
        if not agent_id:
            return self.told
        if agent_id not in self.told_subagents:
            self.told_subagents = dict([*self.told_subagents.items(), (agent_id, [])][-_MAX_SUBAGENTS:])
        return self.told_subagents[agent_id]

    def save(self) -> None:
        folders.write_private(self._path, json.dumps({k: v for k, v in vars(self).items() if k != "_path"}))


def file_name(run_id: str) -> str:
    """Escape the client's run id for use as a file name, so that it cannot point outside the folder."""
    return "".join(c if c.isascii() and (c.isalnum() or c == "-") else f"_{ord(c):x}" for c in run_id)[:200]


def exists(run_id: str) -> bool:
    return (folders.runs_dir() / f"{file_name(run_id)}.json").exists()


@contextmanager
def locked(run_id: str) -> Iterator[RunState]:
    """Load the state under a file lock. Clients run hooks concurrently, and two must not deliver the same event."""
    path = folders.runs_dir() / f"{file_name(run_id)}.json"
    folders.state_dir().mkdir(mode=0o700, parents=True, exist_ok=True)
    path.parent.mkdir(mode=0o700, exist_ok=True)
    with path.with_suffix(".lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield RunState(path)


def delete_old_files() -> None:
    for path in folders.runs_dir().iterdir():
        with suppress(OSError):
            if path.stat().st_mtime < time.time() - _KEEP_SECONDS:
                path.unlink()
