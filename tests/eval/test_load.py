import io
import json
import random

import pytest
from rich.console import Console

from mycelium.eval.datasets import DatasetError
from mycelium.eval.speed import agents, idle_orgs, subscriptions

WORDS = "cache crashes android layout table scroll build window leak image event module rotate keyboard"


def write_set(folder, size):
    chance = random.Random(0)
    corpus = [{"id": n, "title": " ".join(chance.sample(WORDS.split(), 4)), "body": f"Case {n}"} for n in range(size)]
    (folder / "duplicates.corpus.jsonl").write_text("\n".join(map(json.dumps, corpus)))
    query = {"id": "q", "text": "cache", "relevant": [0], "kind": "duplicate"}
    (folder / "duplicates.queries.jsonl").write_text(json.dumps(query))


async def test_agents_on_colliding_tasks_finish_every_loop(tmp_path):
    write_set(tmp_path, 100)
    report = await agents.run(tmp_path, Console(file=io.StringIO()), quick=True)
    [rows] = [table.rows for table in report.tables if "Loops" in table.rows]
    assert (rows["Loops"]["12 agents"].value, rows["Errors"]["12 agents"].value) == (12, 0)


async def test_too_few_documents(tmp_path):
    write_set(tmp_path, 5)
    with pytest.raises(DatasetError, match="the duplicates set has 5"):
        await agents.run(tmp_path, Console(file=io.StringIO()), quick=True)


async def test_every_handoff_reaches_its_subscriber(tmp_path):
    report = await subscriptions.run(tmp_path, Console(file=io.StringIO()), quick=True)
    assert report.tables[1].rows["p50, ms"]["Write to arrival"].samples == 10


async def test_idle_orgs_are_measured_at_two_sizes(tmp_path):
    report = await idle_orgs.run(tmp_path, Console(file=io.StringIO()), quick=True)
    assert list(report.tables[0].rows["Database"]) == ["1 orgs", "2 orgs"]
