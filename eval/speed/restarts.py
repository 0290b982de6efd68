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
    """`orgs` is keyed by number of memories. The largest is also killed, with a full log unless `quick`."""
    rows = await costs_by_size(orgs, progress)
    largest = orgs[max(orgs)]
    if not quick:
        await _fill_log(largest, real)
    os.kill(largest.server.engine_pid, signal.SIGKILL)
    killed = {"Restart, s": {f"{max(orgs):,}": single(await _restart(largest, signal.SIGKILL))}}
    worker = single(max(each.value for each in rows["Worker, MB"].values()))
    tables = [Figures("RAM, disk and restart time", rows), Figures("After kill -9 of server and database", killed)]
    return Report(tables, [Target("A worker's memory, MB", worker, 500, "at most")])


async def costs_by_size(orgs: Mapping[int, ScratchOrg], progress: Progress) -> Rows:
    rows: Rows = {}
    for size, org in progress.track(orgs.items(), description="Restarting"):
        for name, cost in (_sizes(org, size) | {"Restart, s": await _restart(org, signal.SIGTERM)}).items():
            rows.setdefault(name, {})[f"{size:,}"] = single(cost)
    return rows


def _sizes(org: ScratchOrg, memories: int) -> dict[str, float]:
    server = org.server
    worker, engine = (psutil.Process(id).memory_info().rss for id in (server.process.pid, server.engine_pid))
    disk = sum(file.stat().st_size for file in server.data_dir.rglob("*") if file.is_file())
    return {
        "Worker, MB": worker / _MEGABYTE,
        "Database, MB": engine / _MEGABYTE,
        "Disk for each memory, kB": disk / memories / 1000,
    }


async def _restart(org: ScratchOrg, how: signal.Signals) -> float:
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
