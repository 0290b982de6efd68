"""Measures recall's latency by number of memories, among hidden ones and during imports, and what each size costs."""

import asyncio
import tempfile
import time
from collections.abc import Awaitable, Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack
from functools import partial
from itertools import count, cycle, islice, pairwise
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from mycelium.adapters.client import Client, ImportedMemoryInput
from mycelium.adapters.importers.entries import Found
from mycelium.adapters.importers.upload import Loader
from mycelium.common import limits
from mycelium.eval.corpus import SOLUTION
from mycelium.eval.datasets import DatasetError, Query, read_dataset
from mycelium.eval.report import Figures, Report, Rows, Target, progress_bars
from mycelium.eval.speed import restarts
from mycelium.eval.speed.memories import (
    AUTHOR,
    Item,
    ScratchOrg,
    empty_server,
    padded,
    padded_server,
    real_items,
    recombined,
)
from mycelium.eval.speed.timing import (
    Timer,
    embedding_timer,
    floor_timer,
    found_by_index,
    interleave,
    percentile,
    ratio,
    recall_timer,
)

_SIZES, _QUICK_SIZES = (1_000, 10_000, 100_000), (20, 200)
_PACE = 0.15  # Seconds between recalls in the import test. Each starts on time, even if earlier ones are waiting.
_ROUNDS = 2
_SCANNED = 40  # Titles for which every vector is compared, which takes seconds at a million.
_WARM_UP = [f"warm up {number}" for number in range(3)]

Importer = Callable[[Client, list[ImportedMemoryInput]], Awaitable[object]]


async def run(folder: Path, console: Console, *, quick: bool) -> Report:
    dataset = read_dataset(folder, "duplicates", ["duplicate"])
    async with AsyncExitStack() as stack:
        progress = stack.enter_context(progress_bars(console))
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mycelium-")))
        real = await real_items(dataset.documents[: 40 if quick else None], progress)
        orgs = {}
        for size in _QUICK_SIZES if quick else _SIZES:
            orgs[size] = await stack.enter_async_context(padded_server(scratch / str(size), real, size, progress))
        mixed = await stack.enter_async_context(empty_server(scratch / "mixed"))
        await mixed.add(padded(real, size), size, progress, mixed.half_hidden)
        report = await measure(orgs, mixed, real, dataset.queries, progress, quick=quick)
    console.print("", report)
    return report


async def measure(
    orgs: Mapping[int, ScratchOrg],
    mixed: ScratchOrg,
    real: Sequence[Item],
    queries: Sequence[Query],
    progress: Progress,
    *,
    quick: bool,
) -> Report:
    """Run the measurements. `orgs` is keyed by number of memories, in ascending order. `mixed` is like the last."""
    timed = 10 if quick else 200
    titles = list(dict.fromkeys(query.title for query in queries))
    reports = [query.text for query in queries if query.text != query.title]
    latency: Rows = {}
    targets: list[Target] = []
    for label, texts in [("Titles", titles[:timed]), ("Whole reports", reports[-timed // 2 :])]:
        rows, goals = await latency_by_size(orgs, label, texts, progress)
        latency |= rows
        targets += goals

    latency |= await index_accuracy(orgs, titles)
    hidden = await _measure_hidden(orgs[max(orgs)], mixed, titles[timed:][:timed], progress)
    size = list(orgs)[1]
    batch = 20 if quick else limits.IMPORT_BATCH
    importing = await _measure_imports(orgs[size], real, titles, batch, progress)

    held = {each: each + (len(_IMPORTERS) * _ROUNDS * batch if each == size else 0) for each in orgs}
    costs = await restarts.measure({held[each]: org for each, org in orgs.items()}, real, progress, quick=quick)
    parts = [
        Report([Figures("Recall over HTTP, by the number of memories", latency)], targets),
        hidden,
        importing,
        costs,
    ]
    return Report([table for part in parts for table in part.tables], [each for part in parts for each in part.targets])


async def _measure_hidden(plain: ScratchOrg, mixed: ScratchOrg, titles: Sequence[str], progress: Progress) -> Report:
    orgs = {"None hidden": await plain.as_author(), "Half hidden": await mixed.as_author()}
    timers = {name: recall_timer(org) for name, org in orgs.items()}
    await interleave(timers, _WARM_UP, "Warming up", progress)
    times = await interleave(timers, titles, "Among hidden memories", progress)
    rows = {f"Titles p{p}, ms": {name: percentile(each, p) for name, each in times.items()} for p in (50, 95)}
    target = Target(
        "Half TEAM or PRIVATE, over none", ratio(times["Half hidden"], times["None hidden"]), 1.3, "at most"
    )
    return Report([Figures("Recall among TEAM and PRIVATE memories", rows)], [target])


async def latency_by_size(
    orgs: Mapping[int, ScratchOrg], label: str, texts: Sequence[str], progress: Progress
) -> tuple[Rows, list[Target]]:
    timers = {
        (size, way): timer(org)
        for size, org in orgs.items()
        for way, timer in [("recall", recall_timer), ("floor", floor_timer), ("embedding", embedding_timer)]
    }
    await interleave(timers, _WARM_UP, "Warming up", progress)
    times = await interleave(timers, texts, label, progress)
    over_floor = {size: ratio(times[size, "recall"], times[size, "floor"]) for size in orgs}
    rows = {
        f"{label} p50, ms": {f"{size:,}": percentile(times[size, "recall"], 50) for size in orgs},
        f"{label} p95, ms": {f"{size:,}": percentile(times[size, "recall"], 95) for size in orgs},
        f"{label} floor p50, ms": {f"{size:,}": percentile(times[size, "floor"], 50) for size in orgs},
        f"{label} embedding p50, ms": {f"{size:,}": percentile(times[size, "embedding"], 50) for size in orgs},
        f"{label} p50 over floor": {f"{size:,}": each for size, each in over_floor.items()},
    }
    targets = [Target(f"{label} at {size:,}, over the floor", each, 2, "at most") for size, each in over_floor.items()]
    for small, large in pairwise(orgs):
        growth = ratio(times[large, "recall"], times[small, "recall"])
        targets.append(Target(f"{label} at {large:,}, over {small:,}", growth, 1.3, "at most"))
    return rows, targets


async def index_accuracy(orgs: Mapping[int, ScratchOrg], titles: Sequence[str]) -> Rows:
    found = {f"{size:,}": await found_by_index(org, titles[:_SCANNED]) for size, org in orgs.items()}
    return {"Of the five nearest, share found": found}


async def _stream(client: Client, memories: list[ImportedMemoryInput]) -> None:
    tally = await Loader(client, dry_run=False, on_report=lambda _: None).load(Found("", memory) for memory in memories)
    if tally.imported != len(memories):
        raise DatasetError(f"The server stored {tally.imported:,} of {len(memories):,} imported memories")


_IMPORTERS: dict[str, Importer] = {"as a stream": _stream, "in one batch": Client.import_memories}
"""Two ways to import: in small batches, as `mycelium import` does, and in the largest batch that the API accepts."""


async def _measure_imports(
    org: ScratchOrg, real: Sequence[Item], titles: Sequence[str], size: int, progress: Progress
) -> Report:
    memories, spaces = _new_memories(real), count(1)
    tables, targets = [], []
    for way, importer in _IMPORTERS.items():
        imports = [partial(importer, org.client, list(islice(memories, size))) for _ in range(_ROUNDS)]
        # Trailing spaces leave the tokens unchanged, but bypass the worker's embedding cache.
        busy, idle, seconds = await _time_during_imports(
            progress.track(imports, description=f"Importing {way}"),
            lambda text: recall_timer(org)(text + " " * next(spaces)),
            titles,
        )
        rows = {
            f"Titles {name}, ms": {"Importing": percentile(busy, percent), "Idle": percentile(idle, percent)}
            for name, percent in [("p50", 50), ("p95", 95), ("slowest", 100)]
        }
        tables.append(Figures(f"Recall during imports of {size} {way}, {_ROUNDS * size / seconds:.0f} a second", rows))
        targets.append(Target(f"p95 during an import {way}, over p95 without", ratio(busy, idle, 95), 1.5, "at most"))
    return Report(tables, targets)


async def _time_during_imports(
    imports: Iterable[Callable[[], Awaitable[object]]], timer: Timer, titles: Sequence[str]
) -> tuple[list[float], list[float], float]:
    """Return recall times during the imports, times for the same titles when idle, and the seconds spent importing."""
    busy: list[float] = []
    idle: list[float] = []
    seconds = 0.0

    async def paced(text: str, calls: list[asyncio.Future[float]]) -> None:
        calls.append(asyncio.ensure_future(timer(text)))
        await asyncio.sleep(_PACE)

    for start_import in imports:
        during: list[asyncio.Future[float]] = []
        after: list[asyncio.Future[float]] = []
        started, texts = time.perf_counter(), cycle(titles)
        importing = asyncio.ensure_future(start_import())
        while not importing.done():
            await paced(next(texts), during)
        seconds += time.perf_counter() - started
        await importing
        busy += await asyncio.gather(*during)
        for text in islice(cycle(titles), len(during)):
            await paced(text, after)
        idle += await asyncio.gather(*after)
    return busy, idle, seconds


def _new_memories(real: Sequence[Item]) -> Iterator[ImportedMemoryInput]:
    for number, (one, other) in enumerate(pairwise(cycle(real))):
        problem = recombined(one.text, other.text)
        yield {"external_id": f"imported-{number}", "problem": problem, "solution": SOLUTION, "author": AUTHOR}
