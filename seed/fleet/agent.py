"""One simulated agent: its key, its session, and what it has yet to attend to."""

import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from datetime import datetime, timedelta

from mycelium.adapters.client import Client, Event, Overlap
from mycelium.seed.fleet.roster import Assignment
from mycelium.seed.script import PROJECT

_RUN = "fleet"
_BEAT_SECONDS = 60
_LOOK = "query Look($id: ID!) { session(id: $id) { live } inbox(sessionId: $id, first: 0) { totalCount } }"
_SEEN = "query Seen($id: ID!) { session(id: $id) { seenAt } }"


@dataclass
class Agent:
    name: str
    client: Client
    seed: int
    report: Callable[[str], None]
    assignments: list[Assignment] = field(default_factory=list)
    """Empty for a named agent, which only works in rooms."""
    assignment: Assignment | None = None
    task: str = ""
    session_id: str = ""
    steps: list[str] = field(default_factory=list)
    overlaps: list[Overlap] = field(default_factory=list)
    tables: list[str] = field(default_factory=list)
    """The negotiations that wait for its move."""
    plans: dict[str, int] = field(default_factory=dict)
    """The plans that may hold work for it, each with the round in which to look again."""
    _beaten_at: float = 0

    def tell(self, does: str) -> None:
        self.report(f"{self.name} {does}")

    def dice(self, *about: object) -> random.Random:
        """The same for the same seed and matter, whatever else has happened meanwhile."""
        return random.Random(repr((self.seed, self.name, about)))

    async def start(self, task: str, assignment: Assignment | None = None) -> None:
        """The run's id finds the session that a killed fleet, or a lost reply, left behind."""
        while True:
            started = await self.client.start_session(
                task,
                components=[assignment.component] if assignment else None,
                files=[assignment.file] if assignment else None,
                project=PROJECT,
                run_id=_RUN,
                prompt=None if assignment else "",
                simulated=True,
            )
            if started.session.task == task:
                break
            await self.client.end_session(started.session.id)
        self.session_id, self.task, self.assignment = started.session.id, task, assignment
        self.overlaps, self._beaten_at = [], time.monotonic()
        self.tell(f"starts: {task}")

    async def leave(self) -> None:
        if self.session_id:
            await self.client.end_session(self.session_id)
            self.session_id = ""

    async def in_a_while(self, span: timedelta) -> datetime:
        """By the server's clock, which is the one that judges it."""
        await self.client.heartbeat(self.session_id)
        seen = await self.client.execute(_SEEN, {"id": self.session_id})
        return datetime.fromisoformat(seen["session"]["seenAt"]) + span

    async def news(self) -> list[Event]:
        """Most looks find nothing, so the small query comes first. A session that was closed is given up."""
        if not self.session_id:
            return []
        response = await self.client.request(_LOOK, {"id": self.session_id})
        if not (response.data and response.data["session"]["live"]):
            session = await self.client.session(self.session_id)
            self.session_id = session.id if session and session.live else ""
            return []
        if time.monotonic() - self._beaten_at > _BEAT_SECONDS:
            await self.client.heartbeat(self.session_id)
            self._beaten_at = time.monotonic()
        return (await self.client.inbox(self.session_id)).nodes if response.data["inbox"]["totalCount"] else []
