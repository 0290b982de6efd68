"""One simulated agent: its client, its session and its pending work."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from mycelium.adapters.client import Client, Event, Overlap
from mycelium.seed.fleet import footprints
from mycelium.seed.fleet.roster import Assignment
from mycelium.seed.script import PROJECT

_RUN_ID = "fleet"
_HEARTBEAT_SECONDS = 60
_POLL = "query Look($id: ID!) { session(id: $id) { live } inbox(sessionId: $id, first: 0) { totalCount } }"
_SEEN_AT = "query Seen($id: ID!) { session(id: $id) { seenAt } }"


@dataclass
class Agent:
    name: str
    client: Client
    seed: int
    report: Callable[[str], None]
    assignments: list[Assignment] = field(default_factory=list)
    """Empty for a named agent (one made with `createAgent`), which only works in rooms."""
    assignment: Assignment | None = None
    task: str = ""
    session_id: str = ""
    steps: list[str] = field(default_factory=list)
    overlaps: list[Overlap] = field(default_factory=list)
    unmerged: list[str] = field(default_factory=list)
    """The ids of the files in its reported work."""
    awaiting_move: list[str] = field(default_factory=list)
    """The ids of negotiations in which it is this agent's turn."""
    plans: dict[str, int] = field(default_factory=dict)
    """Plans that may have tasks for this agent: negotiation id -> the round in which to check again."""
    _heartbeat_at: float = 0

    def log(self, action: str) -> None:
        self.report(f"{self.name} {action}")

    def rng(self, *about: object) -> random.Random:
        """A generator that depends only on the seed, the agent and `about`, so other events cannot change it."""
        return random.Random(repr((self.seed, self.name, about)))

    async def start(self, task: str, assignment: Assignment | None = None) -> None:
        """Start a session. The fixed run id resumes one left by a killed fleet; if its task differs, replace it."""
        while True:
            started = await self.client.start_session(
                task,
                components=[assignment.component] if assignment else None,
                files=[assignment.file] if assignment else None,
                project=PROJECT,
                run_id=_RUN_ID,
                prompt=None if assignment else "",
                simulated=True,
                reports_work=True,
            )
            if started.session.task == task:
                break
            await self.client.end_session(started.session.id)
        self.session_id, self.task, self.assignment = started.session.id, task, assignment
        self.overlaps, self._heartbeat_at = [], time.monotonic()
        self.log(f"starts: {task}")
        if assignment and assignment.edit:
            work = await self.client.report_work(self.session_id, footprints.work_of(assignment.file, assignment.edit))
            self.unmerged = [file.id for file in work.files]
            edit = footprints.of_edit(assignment.file, assignment.edit)
            for warning in await footprints.check(self.client, self.session_id, edit, assignment.edit.branch):
                self.log(f"is warned in {warning.path}: {warning.reason}")

    async def leave(self) -> None:
        """Merge its work, which ends its collisions, and end its session."""
        if self.unmerged:
            await self.client.report_merged(self.unmerged)
            self.unmerged = []
        if self.session_id:
            await self.client.end_session(self.session_id)
            self.session_id = ""

    async def server_time_plus(self, span: timedelta) -> datetime:
        """The server's time plus `span`. The server judges expiry, and its clock may differ from this machine's."""
        await self.client.heartbeat(self.session_id)
        seen = await self.client.execute(_SEEN_AT, {"id": self.session_id})
        return datetime.fromisoformat(seen["session"]["seenAt"]) + span

    async def poll_inbox(self) -> list[Event]:
        """Return unacknowledged events, and forget a session that has ended. A cheap count precedes the full query."""
        if not self.session_id:
            return []
        response = await self.client.request(_POLL, {"id": self.session_id})
        if not (response.data and response.data["session"]["live"]):
            session = await self.client.session(self.session_id)
            self.session_id = session.id if session and session.live else ""
            return []
        if time.monotonic() - self._heartbeat_at > _HEARTBEAT_SECONDS:
            await self.client.heartbeat(self.session_id)
            self._heartbeat_at = time.monotonic()
        return (await self.client.inbox(self.session_id)).nodes if response.data["inbox"]["totalCount"] else []
