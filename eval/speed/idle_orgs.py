"""What a server spends on orgs that nobody is using: its CPU time with some, and with ten times as many."""

import asyncio
import math
import time
from pathlib import Path

from rich.console import Console

from mycelium.eval.metrics import Estimate, single
from mycelium.eval.process import ServerProcess
from mycelium.eval.report import Figures, Report, Target, progress_bars
from mycelium.eval.speed.crowd import START, company, cpu_seconds, serving

_SETTLING_SECONDS = 40  # The janitor goes on visiting an org for 30 seconds after a write.


async def run(folder: Path, console: Console, *, quick: bool) -> Report:
    """Each org has a live session, and so a deadline to keep. No data set is needed, so `folder` is unused."""
    sizes, settling, seconds = ((1, 2), 0, 0.5) if quick else ((20, 200), _SETTLING_SECONDS, 60)
    costs, made = [], 0
    async with serving() as server:
        for size in sizes:
            with progress_bars(console) as progress:
                for number in progress.track(range(made, size), description=f"Creating orgs, up to {size}"):
                    async with company(server, f"idle-{number}", 1) as (_, [agent]):
                        await agent.write(START, task="Wait for work", prompt="")
            made = size
            await asyncio.sleep(settling)
            costs.append(await idle_percent(server, seconds))

    def growth(few: float, many: float) -> Estimate:
        return single(many / few if few else math.nan)  # A quick run can be too short for the CPU clock to tick.

    workers, databases = zip(*costs, strict=True)
    rows = {
        name: {f"{size} orgs": single(cost) for size, cost in zip(sizes, each, strict=True)}
        for name, each in (("Worker", workers), ("Database", databases))
    }
    ratio = f"at {sizes[1]} orgs / at {sizes[0]}"
    report = Report(
        [Figures("Idle orgs, % of a core", rows)],
        [
            Target(f"The worker's idle CPU {ratio}", growth(*workers), 1.5, "at most"),
            Target(f"With the database's, {ratio}", growth(*map(sum, costs)), 5, "at most"),
        ],
    )
    console.print("", report)
    return report


async def idle_percent(server: ServerProcess, seconds: float) -> list[float]:
    """Wait, and return the shares of one core that the worker and the database used meanwhile."""
    began, spent = time.monotonic(), {pid: cpu_seconds(pid) for pid in (server.process.pid, server.engine_pid)}
    await asyncio.sleep(seconds)
    return [100 * (cpu_seconds(pid) - before) / (time.monotonic() - began) for pid, before in spent.items()]
