"""Measures recall at a million memories against 100,000. It needs about 12 GB of RAM, and half an hour to load."""

import tempfile
from collections.abc import Mapping, Sequence
from contextlib import AsyncExitStack
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from mycelium.eval.datasets import Query, read_dataset
from mycelium.eval.report import Figures, Report, progress_bars
from mycelium.eval.speed import restarts
from mycelium.eval.speed.memories import ScratchOrg, padded_server, real_items
from mycelium.eval.speed.recall import index_accuracy, latency_by_size

_SIZES, _QUICK_SIZES = (100_000, 1_000_000), (20, 200)


async def run(folder: Path, console: Console, *, quick: bool) -> Report:
    dataset = read_dataset(folder, "duplicates", ["duplicate"])
    async with AsyncExitStack() as stack:
        progress = stack.enter_context(progress_bars(console))
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mycelium-")))
        real = await real_items(dataset.documents[: 40 if quick else None], progress)
        orgs = {}
        for size in _QUICK_SIZES if quick else _SIZES:
            orgs[size] = await stack.enter_async_context(padded_server(scratch / str(size), real, size, progress))
        report = await measure(orgs, dataset.queries[: 10 if quick else 200], progress)
    console.print("", report)
    return report


async def measure(orgs: Mapping[int, ScratchOrg], queries: Sequence[Query], progress: Progress) -> Report:
    titles = list(dict.fromkeys(query.title for query in queries))
    rows, [*_, growth] = await latency_by_size(orgs, "Titles", titles, progress)
    rows |= await index_accuracy(orgs, titles)
    rows |= await restarts.costs_by_size(orgs, progress)
    return Report([Figures("Recall at a million memories", rows)], [growth])
