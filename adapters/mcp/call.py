"""What one tool call acts with: a key, a run and a repository."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os.path import normpath
from pathlib import PurePath
from typing import Any, TypeVar

from mcp.server.mcpserver import Context
from mcp.server.mcpserver.exceptions import ToolError

from mycelium.adapters.client import Client, Session
from mycelium.adapters.local.repo import Repo

Value = TypeVar("Value")


@dataclass(frozen=True)
class Call:
    client: Client
    run_id: str
    project: str | None = None
    repo: Repo | None = None
    shared: bool = False
    """Whether the run id stands for every caller with this key, for want of one from the coding client."""

    async def session(self, about: str | None = None) -> Session:
        """The run's session, which this starts or keeps live. The server finds it, so nothing is kept here.

        `about` is matched against other work until a task is stated, and shown to nobody.
        """
        branch = self.repo.branch if self.repo else None
        task = f"Working in {self.project or 'an unnamed project'}" + (f" on {branch}" if branch else "")
        started = await self.client.start_session(task, project=self.project, run_id=self.run_id, prompt=about or "")
        return started.session

    async def session_id(self, about: str | None = None) -> str:
        return (await self.session(about)).id

    async def query(self, document: str, **variables: object) -> dict[str, Any]:
        return await self.client.execute(document, variables)

    def paths(self, given: Sequence[str] | None) -> list[str]:
        """From the repository's root. An absolute path would match nobody else's, and give away the laptop's layout."""
        found = []
        for path in given or ():
            inside = path if not PurePath(path).is_absolute() else self.repo and self.repo.relative(path)
            if not inside or PurePath(normpath(inside)).parts[:1] == ("..",):
                raise ToolError(f"{path!r} is not a path within the repository. Give it relative to the root.")
            found.append(inside)
        return found


def run_named_by(context: Context[Any, Any]) -> str | None:
    """The id that Codex sends with every call, and also gives its hooks."""
    meta: Mapping[str, object] = context.request_context.meta or {}
    run_id = meta.get("sessionId")
    return run_id if isinstance(run_id, str) and run_id.strip() else None


def needed(value: Value | None, name: str) -> Value:
    """An argument that the schema leaves optional because only some of a tool's actions take it."""
    if value is None:
        raise ToolError(f"This action needs `{name}`. Call again with it.")
    return value
