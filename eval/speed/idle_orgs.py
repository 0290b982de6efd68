"""What a server spends on orgs that nobody is using: its CPU time with some, and with ten times as many."""

import asyncio
import time
from pathlib import Path

from rich.console import Console

from mycelium.eval.metrics import single
from mycelium.eval.process import ServerProcess
from mycelium.eval.report import Figures, Report, Target, progress_bars
from mycelium.eval.speed.crowd import START, company, cpu_seconds, serving

_SETTLING_SECONDS = 40  # The janitor goes on visiting an org for 30 seconds after a write.


async def run(folder: Path, console: Console, *, quick: bool) -> Report:
    """Each org has a live session, and so a deadline to keep. No data set is needed, so `folder` is unused."""
    sizes, settling, seconds = ((1, 2), 0, 0.5) if quick else ((20, 200), _SETTLING_SECONDS, 30)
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

    few, many = costs
    by_size = {f"{size} orgs": single(cost) for size, cost in zip(sizes, costs, strict=True)}
    growth = single(many / few if few else float("nan"))  # A quick run can be too short for the clock to tick.
    report = Report(
        [Figures("Idle orgs", {"Worker and database, % of a core": by_size})],
        [Target(f"Idle CPU at {sizes[1]} orgs / at {sizes[0]}", growth, 2, "at most")],
    )
    console.print("", report)
    return report


async def idle_percent(server: ServerProcess, seconds: float) -> float:
    """Wait, and return the share of one core that the server and its database used meanwhile."""
    pids = server.process.pid, server.engine_pid
    began, spent = time.monotonic(), sum(map(cpu_seconds, pids))
    await asyncio.sleep(seconds)
    return 100 * (sum(map(cpu_seconds, pids)) - spent) / (time.monotonic() - began)
