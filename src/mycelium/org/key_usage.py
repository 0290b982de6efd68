"""When each key was last used. A request only notes the time in memory, and the janitor stores those in one batch."""

from datetime import datetime, timedelta

from mycelium.graph import Graph, Step
from mycelium.graph.records import EPOCH

RESOLUTION = timedelta(minutes=5)
"""The shortest time between two writes for one key by one worker."""

_RECORD = Step(
    "key.record_use",
    """
    UNWIND $rows AS row
    MATCH (k:Key {id: row.key}) WHERE coalesce(k.last_used_at, 0) < row.at
    SET k.last_used_at = row.at
    """,
)


class KeyUsage:
    """The uses of one org's keys that one worker has seen."""

    def __init__(self) -> None:
        self._unwritten: dict[str, datetime] = {}
        self._written_at: dict[str, datetime] = {}

    def note(self, key_id: str, now: datetime) -> None:
        self._unwritten[key_id] = now

    def is_due(self, now: datetime) -> bool:
        return any(now - self._written_at.get(key, EPOCH) >= RESOLUTION for key in self._unwritten)

    async def write(self, graph: Graph, now: datetime) -> None:
        """Store the uses that are due. If the database refuses, they stay for the next round."""
        self._written_at = {key: at for key, at in self._written_at.items() if now - at < RESOLUTION}
        if due := {key: at for key, at in self._unwritten.items() if key not in self._written_at}:
            await graph.do(_RECORD, rows=[{"key": key, "at": at} for key, at in due.items()])
            self._written_at |= dict.fromkeys(due, now)
            self._unwritten = {key: at for key, at in self._unwritten.items() if due.get(key) != at}
