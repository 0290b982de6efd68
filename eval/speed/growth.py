"""What each job costs beside the same job on ten times the data. `growth_cases.py` has the jobs and their data."""

import tempfile
from collections.abc import Sequence
from contextlib import AsyncExitStack
from itertools import count
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from mycelium.eval.datasets import DatasetError
from mycelium.eval.metrics import single
from mycelium.eval.report import Figures, Report, Rows, Target, progress_bars
from mycelium.eval.speed import growth_data
from mycelium.eval.speed.crowd import cpu_seconds
from mycelium.eval.speed.growth_cases import CASES, GROWTH, TEAMS, Case, Variables
from mycelium.eval.speed.memories import ScratchOrg, empty_server

_FLAT = 1.5
_BLOCK = 10  # Requests between two readings of the CPU clocks, which tick every 10 ms.
_ROUNDS = 4
_QUICK_SHARE = 10

_numbers = count()


async def run(folder: Path, console: Console, *, quick: bool) -> Report:
    """No data set is needed, so `folder` is unused."""
    share = _QUICK_SHARE if quick else 1
    async with AsyncExitStack() as stack:
        progress = stack.enter_context(progress_bars(console))
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mycelium-")))
        orgs = [
            await stack.enter_async_context(empty_server(scratch / str(n), growth_data.teams(n * TEAMS // share)))
            for n in (1, GROWTH)
        ]
        report = await measure(orgs, CASES, progress, share, 1 if quick else _ROUNDS)
    console.print("", report)
    return report


async def measure(
    orgs: Sequence[ScratchOrg], cases: Sequence[Case], progress: Progress, share: int, rounds: int
) -> Report:
    """`orgs` has the smaller and the larger org. Each case adds its data to both, divided by `share`."""
    rows: Rows = {}
    targets = []
    for case in progress.track(cases, description="Growing"):
        size = max(case.size // share, 1)
        variables = [
            await case.fill(org.client, org.caller, n * size) for org, n in zip(orgs, (1, GROWTH), strict=True)
        ]
        for name, job in case.jobs.items():
            name = f"{name}: {size:,} to {GROWTH * size:,} {case.unit}"
            requests = [_Request(org, job.document, given) for org, given in zip(orgs, variables, strict=True)]
            queries = [await request.queries(name) for request in requests]
            # The sizes alternate, so that other load on the machine affects both alike.
            spent = [[await request.cpu_ms() for request in requests] for _ in range(rounds)]
            small, large = (sum(each) / rounds for each in zip(*spent, strict=True))
            figures = {"ms at N": small, "at 10N": large, "Ratio": large / small}
            figures |= {"Queries at N": queries[0], "at 10N ": queries[1]}
            rows[name] = {heading: single(value) for heading, value in figures.items()}
            if job.flat_in == "queries":
                targets.append(Target(f"{name}, queries", single(queries[1] / queries[0]), _FLAT, "at most"))
            else:
                targets.append(Target(name, rows[name]["Ratio"], _FLAT, "at most"))
    return Report([Figures("A request: CPU ms of the worker and the database, and its queries", rows)], targets)


class _Request:
    """One job in one org. Its variable `$new` is a text that no earlier request had."""

    def __init__(self, org: ScratchOrg, document: str, variables: Variables) -> None:
        self._org, self._document, self._variables = org, document, variables

    def _next_variables(self) -> Variables:
        return {**self._variables, "new": f"Request number {next(_numbers)}"}

    async def queries(self, name: str) -> int:
        """Counted on a second request. The first fills the worker's caches, and the database's cache of plans."""
        for _ in range(2):
            response = await self._org.client.request(self._document, self._next_variables(), trace=True)
        if not is_filled(response.data):
            raise DatasetError(f"A part of the result of {name!r} is empty, so its cost would say nothing")
        return len(response.extensions["trace"]["queries"])

    async def cpu_ms(self) -> float:
        pids = self._org.server.process.pid, self._org.server.engine_pid
        before = sum(map(cpu_seconds, pids))
        for _ in range(_BLOCK):
            await self._org.client.execute(self._document, self._next_variables())
        return (sum(map(cpu_seconds, pids)) - before) * 1000 / _BLOCK


def is_filled(result: object) -> bool:
    """Whether a result has no null, no empty list and no empty text."""
    if isinstance(result, dict | list):
        return bool(result) and all(map(is_filled, result.values() if isinstance(result, dict) else result))
    return result not in (None, "")
