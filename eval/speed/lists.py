"""What a page of a filtered list costs in a large org, beside the same page in an org of a tenth of the size."""

import tempfile
from collections.abc import Mapping
from contextlib import AsyncExitStack
from datetime import timedelta
from pathlib import Path

from rich.console import Console
from rich.progress import Progress

from mycelium.adapters.client import Client
from mycelium.eval.datasets import DatasetError
from mycelium.eval.metrics import single
from mycelium.eval.report import Figures, Report, Rows, Target, progress_bars
from mycelium.eval.speed import list_data
from mycelium.eval.speed.crowd import cpu_seconds
from mycelium.eval.speed.list_data import BURST, COMMON, RARE, START
from mycelium.eval.speed.memories import ScratchOrg, empty_server

_SIZES, _QUICK_SIZES = (10_000, 100_000), (300, 600)
_BLOCK = 10  # Requests between two readings of the CPU clocks, which tick every 10 ms.
_ROUNDS = 4

NO_MATCH = "Two common values, no match"
_YEAR = f'since: "{START + timedelta(days=365):%F}", until: "{START + timedelta(days=730):%F}"'
_MEMORIES = {
    "No filter": "",
    "Oldest first": "order: OLDEST_FIRST",
    "A late page": "after: $late",
    "One year": _YEAR,
    "Inside a bulk import": f'until: "{(BURST + timedelta(hours=1)).isoformat()}"',
    **{f"Status {status}": f"status: {status}" for status in ("CLAIMED", "VERIFIED", "DISPUTED", "FAILED")},
    "Common kind": "kind: FIX",
    "Rare kind": "kind: PLAN",
    **{
        f"{word} {name}": f'{name}: "{values[name]}"'
        for name in ("author", "component", "project", "file")
        for word, values in (("Common", COMMON), ("Rare", RARE))
    },
    **{f"Freshness {state}": f"freshness: {state}" for state in ("NO_ANCHORS", "INTACT", "GONE")},
    "File in a project": f'project: "{COMMON["project"]}", file: "{COMMON["file"]}"',
    "Author, kind and year": f'author: "{COMMON["author"]}", kind: FIX, {_YEAR}',
    "Status, component and freshness": f'status: VERIFIED, component: "{COMMON["component"]}", freshness: INTACT',
    "Rare author, common kind": f'author: "{RARE["author"]}", kind: FIX',
    NO_MATCH: "kind: NOTE, freshness: INTACT",
}
_ACTIVITY = {
    "Activity": "",
    "Activity by kind and person": f'kinds: [OUTCOME_REPORTED], person: "{COMMON["author"]}"',
    "Activity of a rare person": f'person: "{RARE["author"]}"',
}
CASES = {name: ("memories", given) for name, given in _MEMORIES.items()}
CASES |= {name: ("activity", given) for name, given in _ACTIVITY.items()}
_SELECTED = {"memories": "nodes { id title status }", "activity": "nodes { id kind }"}


async def run(folder: Path, console: Console, *, quick: bool) -> Report:
    """No data set is needed, so `folder` is unused."""
    async with AsyncExitStack() as stack:
        progress = stack.enter_context(progress_bars(console))
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="mycelium-")))
        orgs = {}
        for size in _QUICK_SIZES if quick else _SIZES:
            orgs[size] = await stack.enter_async_context(empty_server(scratch / str(size), list_data.TEAMS))
            await list_data.fill(orgs[size].caller, size, progress)
        report = await measure(orgs, progress, 1 if quick else _ROUNDS)
    console.print("", report)
    return report


async def measure(orgs: Mapping[int, ScratchOrg], progress: Progress, rounds: int) -> Report:
    """`orgs` has the smaller and the larger org, by their numbers of memories."""
    small, large = orgs
    pages: Rows = {}
    counts: Rows = {}
    for name, (field, given) in progress.track(CASES.items(), description="Listing"):
        page = {size: await query(org.client, field, given, _SELECTED[field]) for size, org in orgs.items()}
        spent = dict.fromkeys(orgs, 0.0)
        for _ in range(rounds):  # The sizes alternate, so that other load on the machine affects both alike.
            for size, org in orgs.items():
                spent[size] += await _cpu_ms(org, page[size], _BLOCK) / rounds
        pages[name] = {f"{size:,}": single(ms) for size, ms in spent.items()}
        pages[name]["Ratio"] = single(spent[large] / spent[small])
        counts[name] = {}
        for size, org in orgs.items():
            count = await query(org.client, field, given, "totalCount", first=0)
            counts[name][f"Of {size:,}"] = single((await org.client.execute(count))[field]["totalCount"])
            counts[name][f"ms at {size:,}"] = single(await _cpu_ms(org, count, rounds))
        if name != NO_MATCH and not counts[name][f"Of {large:,}"].value:
            raise DatasetError(f"Nothing passes the filter of {name!r}, so its cost would say nothing")
    tables = [
        Figures("A page of 50: CPU ms of the worker and the database, by the number of memories", pages),
        Figures("totalCount: its value, and CPU ms", counts),
    ]
    goal = f"at {large:,}, over {small:,}"
    return Report(tables, [Target(f"{name} {goal}", row["Ratio"], 1.5, "at most") for name, row in pages.items()])


async def query(client: Client, field: str, given: str, selected: str, first: int = 50) -> str:
    """The text of a query. `$late` becomes a cursor from about nine tenths of the way down the list."""
    if "$late" in given:
        until = f"{START + timedelta(days=200):%F}"
        late = await client.execute(f'{{ {field}(first: 1, until: "{until}") {{ pageInfo {{ endCursor }} }} }}')
        given = given.replace("$late", f'"{late[field]["pageInfo"]["endCursor"]}"')
    return f"{{ {field}(first: {first} {given}) {{ {selected} }} }}"


async def _cpu_ms(org: ScratchOrg, document: str, times: int) -> float:
    """The mean cost of a query, after one call that fills the caches of parsed queries and their plans."""
    await org.client.execute(document)
    pids = org.server.process.pid, org.server.engine_pid
    before = sum(map(cpu_seconds, pids))
    for _ in range(times):
        await org.client.execute(document)
    return (sum(map(cpu_seconds, pids)) - before) * 1000 / times
