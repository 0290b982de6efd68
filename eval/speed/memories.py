"""Fills a server with a given number of memories: real reports, padded with generated ones."""

import asyncio
import random
from collections.abc import AsyncIterator, Iterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass, replace
from functools import cache
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import numpy as np
from rich.progress import Progress

from mycelium.adapters.client import Client, TeamInput
from mycelium.common.clock import Clock
from mycelium.common.ids import new_id
from mycelium.common.scrubbing import scrub
from mycelium.common.settings import Settings
from mycelium.core.caller import Caller, Services
from mycelium.core.visibility import ORG
from mycelium.embedding import Embedder, Vector
from mycelium.eval.corpus import SOLUTION
from mycelium.eval.datasets import Document
from mycelium.eval.process import ServerProcess
from mycelium.gate import Change
from mycelium.graph import Database
from mycelium.memory import phrasings
from mycelium.memory.records import Memory, MemoryKind
from mycelium.memory.sources import digest_of
from mycelium.memory.storage import add_memories, origin_fields
from mycelium.org.registry import Registry
from mycelium.search.log_summary import summarise

AUTHOR = "importer"

_BATCH = 500
_NOISE = 0.4
"""Noise added to a generated vector, as a share of its length, so that it is not exactly between two real ones."""

_DISTINCT_TEXTS = 100_000
"""Generated texts repeat after this many, with new vectors, because tokenising is most of loading's time."""

_real_vectors: dict[str, Vector] = {}
_tokenised: dict[str, phrasings.Phrasing] = {}


@dataclass(frozen=True)
class Item:
    key: str
    text: str
    vector: Vector


@cache
def embedder() -> Embedder:
    return Embedder(Settings())


async def real_items(documents: Sequence[Document], progress: Progress) -> list[Item]:
    """Embed the documents. Vectors are cached, so each text is embedded once for all servers and peers."""
    texts = [scrub(f"{document.title}\n{document.body}").strip() for document in documents]
    summaries = list(map(summarise, texts))
    missing = [text for text in dict.fromkeys(summaries) if text not in _real_vectors]
    # Embedder.many sends more than 8 texts to its bulk pool, which has fewer threads.
    batches = [missing[start : start + 8] for start in range(0, len(missing), 8)]
    for batch in progress.track(batches, description="Embedding the reports") if batches else ():
        _real_vectors.update(zip(batch, await embedder().many(batch), strict=True))
    return [
        Item(each.id, text, _real_vectors[short]) for each, text, short in zip(documents, texts, summaries, strict=True)
    ]


def padded(real: Sequence[Item], size: int) -> Iterator[Item]:
    """Yield `size` items: the real ones, then generated ones that mix two reports' texts and vectors."""
    yield from real[:size]
    choose, noise = random.Random(0), np.random.default_rng(0)
    vectors = np.array([item.vector for item in real], dtype=float)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    dimension = vectors.shape[1]
    for number in range(size - len(real)):
        if number % _DISTINCT_TEXTS == 0:
            choose.seed(0)
        one, other = choose.sample(range(len(real)), 2)
        vector = vectors[one] + vectors[other]
        vector += noise.normal(0, _NOISE * np.linalg.norm(vector) / dimension**0.5, dimension)
        scaled = np.rint(vector * (32767 / np.abs(vector).max())).astype(int)
        yield Item(f"generated-{number}", recombined(real[one].text, real[other].text), tuple(scaled.tolist()))


def recombined(one: str, other: str) -> str:
    """Join the first half of one report's title and body to the second half of another's, for a realistic length."""
    halves = []
    for start, end in zip(one.partition("\n")[::2], other.partition("\n")[::2], strict=True):
        first, second = start.split(" "), end.split(" ")
        halves.append(" ".join(first[: len(first) // 2] + second[len(second) // 2 :]))
    return "\n".join(halves).strip()


@dataclass(frozen=True)
class ScratchOrg:
    """An org with an API client, and a `Caller` for direct database access to load memories and time the floor."""

    server: ServerProcess
    client: Client
    caller: Caller

    @property
    def half_hidden(self) -> list[str]:
        """Scopes that make half of the memories TEAM or PRIVATE, all visible to `AUTHOR`, which is the dearest case."""
        author = self.caller.directory.people.ever_named(AUTHOR)
        assert author
        return [ORG, author.team_ids[0], ORG, author.id]

    async def as_author(self) -> "ScratchOrg":
        client = self.client.with_key((await self.client.create_key(AUTHOR)).key)
        return replace(self, client=client, caller=await Registry(self.caller.services).caller(client.key))

    async def add(self, items: Iterator[Item], count: int, progress: Progress, scopes: Sequence[str] = (ORG,)) -> None:
        """Store items with the server's own writes, but with their given vectors. They take `scopes` in turn."""
        bar = progress.add_task(f"Storing {count:,} memories", total=count)
        writing: asyncio.Future[Any] = asyncio.ensure_future(asyncio.sleep(0))
        placed = zip(items, cycle(scopes))
        while batch := list(islice(placed, _BATCH)):
            change = await asyncio.to_thread(self._change, batch)
            await writing
            writing = asyncio.ensure_future(change.commit())
            progress.advance(bar, len(batch))
        await writing

    def _change(self, batch: Sequence[tuple[Item, str]]) -> Change:
        change = Change("load the benchmark", self.caller)
        memories, described = [], []
        for item, scope in batch:
            memory = Memory(
                id=new_id("memory"),
                created_at=change.now,
                kind=MemoryKind.FIX,
                edition=0,
                problem=item.text,
                solution=SOLUTION,
                external_id=item.key,
                external_digest=digest_of(item.key),
                **origin_fields(self.caller.person, scope, []),
            )
            if item.text not in _tokenised:
                _tokenised[item.text] = phrasings.for_memory(memory, ())
            own = {"id": new_id("phrasing"), "memory": memory.id, "scope": scope, "vector": item.vector}
            memories.append(memory)
            described.append(_tokenised[item.text] | own)
        add_memories(change, memories)
        phrasings.add(change, described)
        return change


@asynccontextmanager
async def empty_server(folder: Path, teams: list[TeamInput] | None = None) -> AsyncIterator[ScratchOrg]:
    async def wake(_: Sequence[str]) -> None:
        """Do nothing: the benchmark has no subscribers to wake."""

    with ServerProcess(folder) as server:
        async with Client(server.url, server.operator_key) as operator:
            created = await operator.create_org("speed", teams or [{"name": "benchmark", "people": [{"name": AUTHOR}]}])
            client, database = operator.with_key(created.admin_key), Database(f"unix://{server.engine_socket}")
            try:
                services = Services(Settings(operator_key=server.operator_key), Clock(), database, embedder(), wake)
                yield ScratchOrg(server, client, await Registry(services).caller(client.key))
            finally:
                await database.close()


@asynccontextmanager
async def padded_server(folder: Path, real: Sequence[Item], size: int, progress: Progress) -> AsyncIterator[ScratchOrg]:
    async with empty_server(folder) as org:
        await org.add(padded(real, size), size, progress)
        yield org
