"""The speed benchmarks' data and arithmetic. Nothing here asserts a speed."""

import random
import re

import pytest
from rich.console import Console

from mycelium.adapters.client import Client
from mycelium.embedding import cosine
from mycelium.eval.datasets import Document
from mycelium.eval.metrics import Estimate
from mycelium.eval.report import Figures, progress_bars
from mycelium.eval.speed import growth, growth_cases, growth_data, list_data, lists
from mycelium.eval.speed.memories import empty_server, padded, real_items
from mycelium.eval.speed.timing import (
    floor_timer,
    found_by_index,
    interleave,
    percentile,
    ratio,
    recall_timer,
    uncached,
)
from mycelium.graph import wire
from mycelium.search.log_summary import summarise
from tests.support.company import Company

REPORTS = [
    Document(id="pool", title="The connection pool is exhausted", body="Requests wait\0 for a free connection."),
    Document(id="vat", title="Invoice totals are off by one cent", body="VAT is rounded on each line."),
    Document(id="grid", title="The grid collapses in Safari", body="It happens when the sidebar is hidden."),
]


async def test_padded_memories_are_stored_like_any_other(tmp_path):
    progress = progress_bars(Console(quiet=True))
    real = await real_items(REPORTS, progress)
    items = list(padded(real, 12))
    assert items[:3] == real
    assert len({item.vector for item in items}) == len({item.key for item in items}) == 12
    assert all(0.5 < max(cosine(item.vector, each.vector) for each in real) < 0.9 for item in items[3:])

    async with empty_server(tmp_path / "data") as stocked:
        await stocked.add(iter(items), len(items), progress)
        listed = await stocked.client.execute("{ memories { nodes { externalId } } }")
        assert {node["externalId"] for node in listed["memories"]["nodes"]} == {item.key for item in items}
        [hit, *_] = (await stocked.client.recall(real[1].text)).hits
        assert (hit.memory.problem, hit.parts.semantic) == (real[1].text, pytest.approx(1))
        timers = {"recall": recall_timer(stocked), "floor": floor_timer(stocked)}
        times = await interleave(timers, ["pool", "cent"], "Timing", progress)
        assert [len(each) for each in times.values()] == [2, 2]
        assert (await found_by_index(stocked, ["pool"])).value == 1


async def test_each_page_in_the_benchmark_of_lists_is_served_by_an_index(operator, server, monkeypatch):
    """The engine's profile says how many nodes a query read, which is no matter of timing."""
    org = await Company.onboard(operator, list_data.TEAMS, [])
    caller = await server.run(server.registry.caller(org.admin.key))
    await server.run(list_data.fill(caller, 600, progress_bars(Console(quiet=True))))
    run, scanned = wire.run, []

    async def profiled(graph, name, text, parameters, *, write):
        if name.endswith((".few", ".newest", ".oldest")):
            plan = await graph.execute_command("GRAPH.PROFILE", graph.name, wire.with_parameters(text, parameters))
            scanned.extend(map(int, re.findall(r"Scan .*Records produced: (\d+)", "\n".join(plan))))
        return await run(graph, name, text, parameters, write=write)

    monkeypatch.setattr(wire, "run", profiled)
    empty = []
    for name, (field, given) in lists.CASES.items():
        query = await lists.query(org.admin, field, given, "nodes { id }", first=2)
        scanned.clear()
        if not (await org.admin.execute(query))[field]["nodes"]:
            empty.append(name)
        assert max(scanned) < 90, name  # Of 600. Without its index, a filter for a rare value would read 120 or more.
    assert empty == [lists.NO_MATCH]


async def test_each_job_in_the_benchmark_of_growth_finds_its_data(operator, server):
    created = await operator.create_org("growth", growth_data.teams(2))
    client = operator.with_key(created.admin_key)
    caller = await server.run(server.registry.caller(client.key))
    for case in growth_cases.CASES:

        async def fill(case=case):
            async with Client(server.url, client.key) as own:  # A client belongs to one event loop.
                return await case.fill(own, caller, 4)

        variables = await server.run(fill()) | {"new": case.unit}
        for name, job in case.jobs.items():
            assert growth.is_filled(await client.execute(job.document, variables)), name
    assert not growth.is_filled({"recall": {"brief": "Text", "hits": []}})


def test_no_timed_text_has_a_cached_embedding():
    log = "\n".join(f"12:00:{second} ERROR pool.acquire() timeout=30s" for second in range(10, 40))
    embedded = {summarise(text) for text in ("A title", log)}
    assert list(uncached([" A title"], embedded)) == [" A title"]
    assert list(uncached([" A title", f" {log}", " A title\nand a body"], embedded)) == [" A title\nand a body"]


def test_a_wide_table_loses_nothing_in_a_narrow_terminal():
    row = dict.fromkeys(["Mycelium", "mem0", "Graphiti", "Graphiti, cosine"], Estimate(122.8, 60.14, 162.61, 10))
    console = Console(width=80)
    with console.capture() as shown:
        console.print(Figures("Latency", {"Whole reports p50, ms": row}))
    words = shown.get().split()
    assert {"Whole", "reports", "p50,", "ms"} <= set(words)
    assert words.count("122.800") == words.count("(60.14") == words.count("162.61)") == 4


def test_load_that_falls_on_both_series_cancels_out_of_their_ratio():
    base = [random.Random(seed).uniform(1, 100) for seed in range(100)]
    tripled = ratio([3 * time for time in base], base)
    assert (tripled.low, tripled.value, tripled.high) == pytest.approx((3, 3, 3))
    median = percentile(base, 50)
    assert median.low < median.value < median.high
