"""The org's activity."""

from collections.abc import AsyncGenerator
from datetime import datetime

from mycelium.adapters.client.connection import Connection
from mycelium.adapters.client.memory import MemoryRef
from mycelium.adapters.client.model import Model, Page
from mycelium.adapters.client.operation import Operation, query
from mycelium.adapters.client.org import Person
from mycelium.adapters.client.rooms import Message
from mycelium.adapters.client.sessions import Session


class Activity(Model):
    cursor: str
    at: datetime
    kind: str
    person: Person
    session: Session | None
    memory: MemoryRef | None
    message: Message | None


RECENT = query("activity", Page[Activity], first="Int!", after="String")
LIVE: Operation[Activity] = Operation("subscription", ["activity"], {"after": "String"}, Activity)
IN_ROOM: Operation[Activity] = Operation("subscription", ["room"], {"name": "String!", "after": "String"}, Activity)


class ActivityCalls(Connection):
    async def activity(self, *, first: int = 50, after: str | None = None) -> Page[Activity]:
        """Newest first."""
        return await self._run(RECENT, first=first, after=after)

    async def follow_activity(self, after: str | None = None) -> AsyncGenerator[Activity, None]:
        """What happens after the cursor or, with none, from now on."""
        async with self._following(LIVE, after) as stream:
            async for activity in stream:
                yield activity

    async def follow_room(self, name: str, after: str | None = None) -> AsyncGenerator[Activity, None]:
        """The same, for one room."""
        async with self._following(IN_ROOM, after, name=name) as stream:
            async for activity in stream:
                yield activity
