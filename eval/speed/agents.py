"""Load benchmarks: many agents' throughput, `startSession` among many sessions, and recall during a negotiation."""

import asyncio
import os
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import cycle, islice
from pathlib import Path
from statistics import fmean

from rich.console import Console

from mycelium.common.settings import Settings
from mycelium.embedding import Embedder
from mycelium.eval.corpus import SOLUTION, import_all
from mycelium.eval.datasets import DatasetError, Document, read_dataset
from mycelium.eval.metrics import Estimate, median_of, single
from mycelium.eval.process import ServerProcess
from mycelium.eval.report import Figures, Report, Target, progress_bars
from mycelium.eval.speed import negotiation_load
from mycelium.eval.speed.crowd import (
    END,
    START,
    Agent,
    Failed,
    Write,
    company,
    cpu_seconds,
    milliseconds,
    run_jobs,
    serving,
)
from mycelium.search.log_summary import summarise

_RECALL = """
query($text: String!, $session: ID) {
  recall(text: $text, sessionId: $session) { hits { memory { id problem solution status author { name } } } }
}
"""
_ASK = Write("ask", "question { id state }")
_REMEMBER = Write("remember", "memory { id }")
_OUTCOME = Write("reportOutcome")
_FEW = 10


@dataclass(frozen=True)
class _Sizes:
    memories: int
    crowds: dict[int, Sequence[int]]
    """Maps a number of agents to the number of loops in each timed block."""
    samples: int
    live: int

    @property
    def texts(self) -> int:
        loops = sum(agents + sum(blocks) + self.samples for agents, blocks in self.crowds.items())
        return self.memories + loops + self.live - max(self.crowds) + _FEW + 4 * self.samples


_FULL = _Sizes(memories=500, crowds={50: (100, 100), 500: (500,)}, samples=30, live=1000)
_QUICK = _Sizes(memories=20, crowds={12: (12,)}, samples=4, live=24)


async def run(folder: Path, console: Console, *, quick: bool) -> Report:
    sizes = _QUICK if quick else _FULL
    documents = read_dataset(folder, "duplicates", ["duplicate"]).documents
    if len(documents) < sizes.texts:
        raise DatasetError(f"This takes {sizes.texts:,} documents, and the duplicates set has {len(documents):,}")
    unseen = iter(documents[sizes.memories :])
    embedder = Embedder(Settings())
    async with (
        serving() as server,
        company(server, "crowded", max(sizes.crowds)) as (admin, agents),
        company(server, "quiet", _FEW) as (_, few),
    ):
        with progress_bars(console) as progress:
            authors = cycle(agents)
            await import_all(
                admin,
                "duplicates",
                [
                    {"external_id": one.id, "problem": _text(one), "solution": SOLUTION, "author": next(authors).name}
                    for one in documents[: sizes.memories]
                ],
                progress,
            )
            bar = progress.add_task("Running agents", total=len(sizes.crowds) + 2)
            prompts = [one.title for one in documents[: sizes.memories]]
            parts = [await negotiation_load.measure(agents, prompts, sizes.samples, rounds=1 if quick else 2)]
            console.print(*parts[-1].tables)
            progress.advance(bar)
            crowds, live = [], list[tuple[Agent, str]]()
            for size, blocks in sizes.crowds.items():
                for agent, session in live:
                    await agent.write(END, sessionId=session)
                crowd = _Crowd(server, embedder, agents[:size])
                for loops in blocks:
                    await crowd.work(list(islice(unseen, loops)))
                live = await _start_all(agents[1:size], unseen, size - 1)
                await crowd.work_alone(list(islice(unseen, sizes.samples)))
                crowds.append(crowd)
                progress.advance(bar)
            parts.append(_throughput(crowds))
            console.print(*parts[-1].tables)
            await _start_all(agents, unseen, sizes.live - len(live))
            await _start_all(few, unseen, _FEW)
            parts.append(await _time_session_start(agents[0], few[0], unseen, sizes))
            progress.advance(bar)
    embedder.close()
    report = Report([table for part in parts for table in part.tables], [t for part in parts for t in part.targets])
    console.print("", Report(parts[-1].tables, report.targets))
    for error in {error for crowd in crowds for error in crowd.errors}:
        console.print(f"A loop failed: {error}", markup=False)
    return report


def _text(document: Document) -> str:
    return f"{document.title}\n{document.body}".strip()


def _question(document: Document) -> str:
    return f"Who knows about this? {document.title}"


async def _start(agent: Agent, document: Document) -> str:
    started = await agent.write(START, task=document.title, components=[agent.component], files=[f"{document.id}.js"])
    return str(started["session"]["id"])


async def _start_all(agents: Sequence[Agent], unseen: Iterator[Document], count: int) -> list[tuple[Agent, str]]:
    async def start(agent: Agent, document: Document) -> tuple[Agent, str]:
        return agent, await _start(agent, document)

    return await run_jobs(agents, islice(unseen, count), start)


async def _loop(agent: Agent, document: Document) -> None:
    """One agent's cycle of six calls. The outcome is for the best hit or, without hits, for the new memory."""
    session = await _start(agent, document)
    hits = (await agent.query(_RECALL, text=_text(document), session=session))["recall"]["hits"]
    await agent.write(_ASK, sessionId=session, text=_question(document))
    saved = await agent.write(_REMEMBER, sessionId=session, problem=_text(document), solution=SOLUTION)
    await agent.write(_OUTCOME, sessionId=session, memoryId=[*hits, saved][0]["memory"]["id"], worked=True)
    await agent.write(END, sessionId=session)


@dataclass
class _Crowd:
    """Measures a group of agents' throughput against the floor: the rate if only embeddings and queries used CPU.

    Embeddings are timed in this process, each text once. Queries are timed as the database's CPU for a single agent
    among as many live sessions, so that they include no retries. HTTP, GraphQL, Python and disk waits are excluded.
    """

    server: ServerProcess
    embedder: Embedder
    agents: Sequence[Agent]
    errors: list[str] = field(default_factory=list)
    loops: int = 0
    seconds: float = 0
    worker: float = 0
    database: float = 0
    bare_queries: float = 0
    embeddings: list[float] = field(default_factory=list)
    cores: list[float] = field(default_factory=list)
    """The cores available to embedding, sampled before and after each block. Other load on the machine lowers it."""

    async def work(self, documents: Sequence[Document]) -> None:
        sample = documents[:60]
        await self._embed(sample[::2])
        worker, database = cpu_seconds(self.server.process.pid), cpu_seconds(self.server.engine_pid)
        self.seconds += await milliseconds(run_jobs(self.agents, documents, self._try_loop)) / 1000
        self.worker += cpu_seconds(self.server.process.pid) - worker
        self.database += cpu_seconds(self.server.engine_pid) - database
        self.loops += len(documents)
        await self._embed(sample[1::2])

    async def work_alone(self, documents: Sequence[Document]) -> None:
        """Measure the database's CPU for one loop, less its background CPU during an equally long pause."""
        before = cpu_seconds(self.server.engine_pid)
        seconds = await milliseconds(run_jobs(self.agents[:1], documents, _loop)) / 1000
        after = cpu_seconds(self.server.engine_pid)
        await asyncio.sleep(seconds)
        background = cpu_seconds(self.server.engine_pid) - after
        alone = (after - before - background) / len(documents)
        # Background work may fall in the loops and not in the pause. What the crowd used is an upper bound.
        self.bare_queries = min(alone, self.database / self.loops)

    async def _try_loop(self, agent: Agent, document: Document) -> None:
        try:
            await _loop(agent, document)
        except Failed as error:
            self.errors.append(str(error))

    async def _embed(self, documents: Sequence[Document]) -> None:
        texts = [summarise(text) for one in documents for text in (one.title, _text(one), _question(one))]
        began = time.process_time()
        seconds = await milliseconds(asyncio.gather(*map(self.embedder.one, texts))) / 1000
        spent = time.process_time() - began
        self.embeddings.append(spent / len(documents))
        self.cores.append(spent / seconds)

    @property
    def figures(self) -> dict[str, float]:
        least = fmean(self.embeddings) + self.bare_queries
        rate, floor = (self.loops - len(self.errors)) / self.seconds, fmean(self.cores) / least
        return {
            "Loops": self.loops,
            "Errors": len(self.errors),
            "Loops a second": rate,
            "Floor, loops a second": floor,
            "Throughput / floor": rate / floor,
            "Floor: embeddings, CPU ms a loop": 1000 * fmean(self.embeddings),
            "Floor: queries, CPU ms a loop": 1000 * self.bare_queries,
            f"Floor: cores available, of {os.cpu_count()}": fmean(self.cores),
            "Worker, CPU ms a loop": 1000 * self.worker / self.loops,
            "Database, CPU ms a loop": 1000 * self.database / self.loops,
            "Floor's CPU / server's CPU": least * self.loops / (self.worker + self.database),
        }


def _throughput(crowds: Sequence[_Crowd]) -> Report:
    rows: dict[str, dict[str, Estimate]] = {}
    targets = []
    for crowd in crowds:
        name = f"{len(crowd.agents)} agents"
        for measure, value in crowd.figures.items():
            rows.setdefault(measure, {})[name] = single(value)
        targets += [
            Target(f"Errors, {name}", rows["Errors"][name], 0, "at most"),
            Target(f"Throughput / floor, {name}", rows["Throughput / floor"][name], 0.55),
        ]
    return Report([Figures("Start, recall, ask, remember, outcome and end, with no pause", rows)], targets)


async def _time_session_start(crowded: Agent, quiet: Agent, unseen: Iterator[Document], sizes: _Sizes) -> Report:
    """Time `startSession` alternately in a quiet and a crowded org. Each is ended, to keep the counts constant."""
    times: dict[Agent, list[float]] = {quiet: [], crowded: []}
    for agent, document in zip(cycle(times), islice(unseen, 4 * sizes.samples)):
        starting = asyncio.ensure_future(_start(agent, document))
        times[agent].append(await milliseconds(starting))
        await agent.write(END, sessionId=starting.result())
    among_few, among_many = map(median_of, times.values())
    row = {f"{_FEW} live": among_few, f"{sizes.live:,} live": among_many}
    ratio = single(among_many.value / among_few.value)
    target = Target(f"Starting a session, {sizes.live:,} live / {_FEW} live", ratio, 2, "at most")
    return Report([Figures("Starting a session", {"p50, ms": row})], [target])
