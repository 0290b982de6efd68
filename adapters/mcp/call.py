"""The context of one tool call: its API client, its run (an agent's sessions, one per project) and its repository."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Literal, TypeVar

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from mycelium.adapters.client import Client, Started
from mycelium.adapters.errors import Refused
from mycelium.adapters.local import connected, files
from mycelium.adapters.local.repo import Repo

Value = TypeVar("Value")

NEW_RUN = "new"
"""The value of the `run` argument that starts a separate run."""


async def _never() -> bool:
    return False


def program_of(context: Context[Any, Any]) -> str:
    """The name that the client gave when it connected. Over HTTP, which keeps no connection, it may be unknown."""
    given = context.session.client_params
    return (given.client_info.name[:100].strip() if given else "") or "mcp"


@dataclass(frozen=True)
class Call:
    client: Client
    channel: Literal["HTTP_TOOLS", "STDIO_TOOLS"]
    run_id: str | None = None
    """The coding client's own id for the run."""
    connection: str | None = None
    """Without a `run_id`: an id that separates this client from others with the same key. Empty if there is none."""
    handle: str | None = None
    """The `run` argument: the id of any session in the run. It overrides `run_id` and `connection`."""
    wants_new_run: bool = False
    """Whether the agent passed run="new". `run_id` is then random, and not the client's."""
    project: str | None = None
    folder: Path | None = None
    repo: Repo | None = None
    program: str = "mcp"
    """The coding client's name."""
    is_disconnected: Callable[[], Awaitable[bool]] = _never
    joined: list[Started] = field(default_factory=list)
    """The result of each `join` in this call, in order."""

    async def join(
        self,
        about: str | None = None,
        *,
        repo: Repo | None = None,
        project: str | None = None,
        task: str | None = None,
        files: Sequence[str] | None = None,
        components: Sequence[str] | None = None,
    ) -> Started:
        """Start the run's session in a repository, or send it a heartbeat. `coordination/runs.py` picks the run.

        Until the agent states a task, `about` is used to detect overlapping work. Nobody is shown it.
        """
        repo = repo or self.repo
        project = repo.project if repo else project or (None if self.handle else self.project)
        branch = repo.branch if repo else None
        summary = f"Working in {project}" + (f" on {branch}" if branch else "") if project else "No task stated yet"
        given: dict[str, Any] = {"states_task": bool(task), "project": project, "prompt": about or ""}
        given |= {"client": self.program, "branch": branch}
        if self.joined:
            given["run_of"] = self.joined[0].session.id
        else:
            given |= {"run_of": self.handle} if self.handle else {"run_id": self.run_id}
            given |= {"channel": self.channel, "connection": self.connection}
        started = await self.client.start_session(task or summary, files=files, components=components, **given)
        self.joined.append(started)
        return started

    @property
    def session_ids(self) -> list[str]:
        """All of the run's sessions, as of the last `join`."""
        return [session.id for session in self.joined[-1].run]

    async def session_id(self, about: str | None = None) -> str:
        return (await self.join(about)).session.id

    async def own_project(self) -> str | None:
        """The project that `join` would use, without starting anything."""
        session = await self.client.session(self.handle) if self.handle and not self.repo else None
        return (session and session.project) or self.project

    async def query(self, document: str, **variables: object) -> dict[str, Any]:
        """Run a narrow query, where the client's method would fetch too much or lacks a field."""
        return await self.client.execute(document, variables)

    def paths(self, given: Sequence[str] | None, *, every_meaning: bool = False) -> dict[Repo | None, list[str]]:
        """Group paths by repository, each relative to its root. The key None is the call's own repository."""
        found: dict[Repo | None, list[str]] = {}
        by_project: dict[str | None, Repo | None] = {self.project: None}
        for text in given or ():
            try:
                meanings = files.interpret_path(text, self.folder)
            except Refused as refused:
                raise ToolError(str(refused)) from refused
            for repo, path in meanings if every_meaning else meanings[:1]:
                if repo and not self._is_connected(repo):
                    raise ToolError(f"{text!r} is in a repository that your user has not connected. Leave it out.")
                found.setdefault(repo and by_project.setdefault(repo.project, repo), []).append(path)
        return found

    def _is_connected(self, repo: Repo) -> bool:
        clones = [each.common_dir for each in (repo, *connected.superprojects(repo))]
        return (self.repo is not None and self.repo.common_dir in clones) or connected.has(repo)


def codex_run_id(context: Context[Any, Any]) -> str | None:
    """The run id that Codex sends in every call's `_meta`. Its hooks get the same id."""
    meta: Mapping[str, object] = context.request_context.meta or {}
    run_id = meta.get("sessionId")
    return run_id if isinstance(run_id, str) and run_id.strip() else None


def needed(value: Value | None, name: str) -> Value:
    """Require an argument that the tool's schema marks optional because only some actions use it."""
    if value is None:
        raise ToolError(f"This action needs `{name}`. Call again with it.")
    return value
