"""Measures what an org of each size costs in RAM and disk, and how long its server takes to restart."""

import asyncio
import os
import signal
import time
from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import islice

import psutil
from rich.progress import Progress

from mycelium.eval.metrics import single
from mycelium.eval.report import Figures, Report, Rows, Target
from mycelium.eval.speed.memories import Item, ScratchOrg, padded
from mycelium.eval.speed.timing import recall_timer

_MEGABYTE = 10**6
_FILLER = 100


async def measure(orgs: Mapping[int, ScratchOrg], real: Sequence[Item], progress: Progress, *, quick: bool) -> Report:
    """`orgs` is keyed by number of memories. Unless `quick`, the largest is also killed when its log is longest."""
    rows: Rows = {}
    for size, org in progress.track(orgs.items(), description="Restarting"):
        costs = sizes(org, size) | {"Restart, s": await restart(org, signal.SIGTERM)}
        if size == max(orgs) and not quick:
            await _fill_log(org, real)
            os.kill(org.server.engine_pid, signal.SIGKILL)
            costs["Restart after kill -9, s"] = await restart(org, signal.SIGKILL)
        for name, cost in costs.items():
            rows.setdefault(name, {})[f"{size:,}"] = single(cost)
    worker = Target(
        "A worker's memory, MB", single(max(each.value for each in rows["Worker, MB"].values())), 500, "at most"
    )
    return Report([Figures("RAM, disk and restart time", rows)], [worker])


def sizes(org: ScratchOrg, memories: int) -> dict[str, float]:
    server = org.server
    worker, engine = (psutil.Process(id).memory_info().rss for id in (server.process.pid, server.engine_pid))
    disk = sum(file.stat().st_size for file in server.data_dir.rglob("*") if file.is_file())
    return {
        "Worker, MB": worker / _MEGABYTE,
        "Database, MB": engine / _MEGABYTE,
        "Disk for each memory, kB": disk / memories / 1000,
    }


async def restart(org: ScratchOrg, how: signal.Signals) -> float:
    """The seconds from starting the server again until it has answered a recall."""
    await asyncio.to_thread(org.server.stop, how)
    started = time.perf_counter()
    await asyncio.to_thread(org.server.start)
    await recall_timer(org)("the first recall after a restart")
    return time.perf_counter() - started


async def _fill_log(org: ScratchOrg, real: Sequence[Item]) -> None:
    """Store memories until the log is about to be rewritten."""
    database = org.caller.graph.database.redis
    limits = await database.config_get("auto-aof-rewrite-*")
    factor, least = 1 + int(limits["auto-aof-rewrite-percentage"]) / 100, int(limits["auto-aof-rewrite-min-size"])
    items = (replace(item, key=f"more-{item.key}") for item in padded(real, 10**9))
    while True:
        log = await database.info("persistence")
        if log["aof_current_size"] + 2 * _MEGABYTE > max(least, factor * log["aof_base_size"]):
            return
        await org.add(islice(items, _FILLER), _FILLER, Progress(disable=True))
