"""A client that records each write, and retries those that get no response."""

import asyncio
import itertools
import time
from collections import defaultdict, deque
from collections.abc import Awaitable, Callable
from contextlib import aclosing, suppress
from dataclasses import dataclass, field
from datetime import datetime
from random import Random
from typing import Any, TypeVar

import httpx

from mycelium.adapters.client import ClientError, Unavailable
from mycelium.adapters.client.connection import Connection
from mycelium.eval.faults.history import Answer, History, Line, Write
from mycelium.eval.faults.identity_provider import IdentityProvider
from mycelium.eval.faults.lookout import Lookout
from mycelium.eval.faults.probes import Expected, Viewer

T = TypeVar("T")

PAUSE = 0.1
"""Seconds before a retry."""

_NEGOTIATION = "negotiation { id state proposal { id } }"
_RESULTS = {
    "remember": "memory { id }",
    "saveDraft": "draft { id }",
    "startSession": "session { id }",
    "createKey": "key keyId",
    "createOrg": "adminKey",
    "startExport": "exportId",
    **dict.fromkeys(("openNegotiation", "statePreferences", "respond"), _NEGOTIATION),
}
_FOLLOW = "subscription ($id: ID!, $after: String) { inbox(sessionId: $id, after: $after) { id cursor } }"
_DUPLICATE_CHANCE, _GIVE_UP_CHANCE = 0.15, 0.2


async def mutate(connection: Connection, mutation: str, /, **input: object) -> Line:
    kind = f"{mutation[0].upper()}{mutation[1:]}Input"
    selection = f"receipt {{ id accepted at errors {{ message }} }} {_RESULTS.get(mutation, '')}"
    document = f"mutation ($input: {kind}!) {{ {mutation}(input: $input) {{ {selection} }} }}"
    return dict((await connection.execute(document, {"input": input}))[mutation])


async def retried(request: Callable[[], Awaitable[T]]) -> T:
    while True:
        with suppress(Unavailable):
            return await request()
        await asyncio.sleep(PAUSE / 10)


@dataclass(frozen=True)
class World:
    """What all clients share."""

    history: History
    lookout: Lookout
    http: httpx.AsyncClient
    provider: IdentityProvider
    engineers: list["Engineer"] = field(default_factory=list)


@dataclass
class Org:
    slug: str
    admin: Connection
    tags: "itertools.count[int]" = field(default_factory=itertools.count)
    memories: list[str] = field(default_factory=list)
    """The ids of the memories that get outcomes."""
    work: dict[str, list[Line]] = field(default_factory=dict)
    """The files that each engineer reported last."""
    negotiations: int = 0
    _left: dict[type, deque[Any]] = field(default_factory=lambda: defaultdict(deque))

    def leave(self, thing: object) -> None:
        """Leave something for a later action to change or end, after every worker has seen it."""
        self._left[type(thing)].append(thing)

    def take(self, kind: type[T]) -> T | None:
        return self._left[kind].popleft() if self._left[kind] else None


class Engineer:
    def __init__(self, world: World, org: Org, name: str, connection: Connection, session: str, seed: str) -> None:
        self.world, self.org, self.name, self.connection, self.session = world, org, name, connection, session
        self.viewer = Viewer.with_key(f"{org.slug}/{name}", connection.key)
        self.random = Random(f"{seed} {org.slug} {name}")
        self.reporting = asyncio.Lock()
        """Held while its work is reported, so that the history has the reports in the server's order."""
        self._keys = itertools.count()

    @property
    def colleagues(self) -> list["Engineer"]:
        return [other for other in self.world.engineers if other.org is self.org and other is not self]

    def colleague(self) -> "Engineer":
        return self.random.choice(self.colleagues)

    def outsider(self) -> "Engineer":
        return self.random.choice([other for other in self.world.engineers if other.org is not self.org])

    def begin(self, mutation: str, **fields: Any) -> Write:
        """Add a write to the history, with a new tag."""
        write = Write(self.org.slug, f"{self.org.slug}w{next(self.org.tags)}", mutation, **fields)
        self.world.history.writes.append(write)
        return write

    def expect(self, write: Write, expected: Expected) -> None:
        write.sets |= self.world.lookout.watch(expected)

    async def send(self, write: Write, /, *, may_give_up: bool = False, **input: Any) -> Line:
        """Send a mutation. At random, it is sent twice concurrently, or is not retried after a failure."""
        input["idempotencyKey"] = str(next(self._keys))
        gives_up = self.random.random() < _GIVE_UP_CHANCE and may_give_up
        delays = [0, self.random.uniform(0, 0.05)] if self.random.random() < _DUPLICATE_CHANCE else [0]
        return (await asyncio.gather(*(self._send_copy(write, input, delay, gives_up) for delay in delays)))[0]

    async def _send_copy(self, write: Write, input: Line, delay: float, gives_up: bool) -> Line:
        for attempt in itertools.count():
            await asyncio.sleep(PAUSE if attempt else delay)
            sent = time.time()
            try:
                payload = await mutate(self.connection, write.mutation, **input)
            except Unavailable:
                write.interrupted = True
                if gives_up:
                    break
            except ClientError as error:
                write.errors.append(str(error))
                break
            else:
                receipt = payload["receipt"]
                write.answers.append(Answer(receipt["id"], receipt["accepted"]))
                write.replayed |= attempt > 0 and datetime.fromisoformat(receipt["at"]).timestamp() < sent
                return payload
        return {}

    async def read(self, document: str, **variables: object) -> Line:
        return await retried(lambda: self.connection.execute(document, variables))

    async def follow(self) -> None:
        streamed, after = self.world.history.streamed.setdefault(self.session, []), None
        while True:
            with suppress(Unavailable):
                async with aclosing(self.connection.subscribe(_FOLLOW, {"id": self.session, "after": after})) as events:
                    async for event in events:
                        streamed.append(event["inbox"]["id"])
                        after = event["inbox"]["cursor"]
            await asyncio.sleep(PAUSE * 3)
