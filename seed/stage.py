"""The story's agents: each a live session with its own key and its own websocket."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import AsyncExitStack, asynccontextmanager
from typing import TypeVar

from mycelium.adapters.client import Client, Event, InboxEvent, Started
from mycelium.seed.company import Demo
from mycelium.seed.script import ANSWER, CAST, EXPERT, PROJECT, QUESTION, Part

T = TypeVar("T")
E = TypeVar("E", bound=InboxEvent)

_PATIENCE_SECONDS = 30


class StoryError(Exception):
    """The server's answer does not fit the story."""

    def __init__(self, expected: str) -> None:
        super().__init__(f"The demo expected {expected}.")


def expect(value: T | None, expected: str) -> T:
    if not value:
        raise StoryError(expected)
    return value


def first(values: Iterable[T], expected: str) -> T:
    return expect(next(iter(values), None), expected)


class Agent:
    def __init__(self, part: Part, client: Client, started: Started) -> None:
        self.part = part
        self.client = client
        self.name = started.session.person.name
        self.id = started.session.id
        self.overlaps = started.overlaps
        self._events = client.follow_inbox(self.id)
        self._next = self._listen()

    async def receive(self, kind: type[E], wanted: Callable[[E], bool]) -> E:
        """The next such event on the websocket. Others, such as an earlier run's, are passed over."""
        try:
            async with asyncio.timeout(_PATIENCE_SECONDS):
                while event := await self._next:
                    self._next = self._listen()
                    if isinstance(event, kind) and wanted(event):
                        await self.client.acknowledge(self.id, event.cursor)
                        return event
        except TimeoutError:
            raise StoryError(f"{kind.__name__} to reach {self.name} in {_PATIENCE_SECONDS} seconds") from None
        raise StoryError(f"{kind.__name__} to reach {self.name} before the subscription ended")

    async def leave(self) -> None:
        self._next.cancel()
        await asyncio.gather(self._next, return_exceptions=True)
        await self._events.aclose()
        await self.client.end_session(self.id)

    def _listen(self) -> asyncio.Task[Event | None]:
        """Reading ahead opens the websocket before there is anything to push."""

        async def read() -> Event | None:
            return await anext(self._events, None)

        return asyncio.create_task(read())


@asynccontextmanager
async def on_stage(demo: Demo) -> AsyncIterator[dict[Part, Agent]]:
    """Start a session for each part, and end them all whatever happens."""
    await _end_leftovers(demo)
    async with AsyncExitStack() as stack:
        agents = {}
        for part in CAST:
            client = demo.members[part.person]
            started = await client.start_session(
                part.task, components=[part.component], files=part.files, project=PROJECT
            )
            agents[part] = Agent(part, client, started)
            stack.push_async_callback(agents[part].leave)
        yield agents


async def _end_leftovers(demo: Demo) -> None:
    """A killed run's or fleet's sessions would take this run's question, which would also join an open one."""
    for question in (await demo.admin.questions(state="ROUTED")).nodes:
        if question.text == QUESTION:
            await demo.members[EXPERT.person].answer(None, question.id, ANSWER)
    parts = {(part.person, part.task) for part in CAST}
    for session in (await demo.admin.sessions(project=PROJECT, first=500)).nodes:
        simulated = session.simulated and session.person.name in demo.members
        if simulated or (session.person.name, session.task) in parts:
            await demo.members[session.person.name].end_session(session.id)
