"""The routing benchmark on a real server, with a tiny invented history."""

import io
import json

import pytest
from rich.console import Console

from mycelium.eval import routing
from mycelium.eval.datasets import DatasetError


def work(title, author, component, created):
    return {"id": title, "title": title, "body": "", "author": author, "component": component, "created": created}


HISTORY = [
    work("Camera preview is black after rotating", "gone", "Media", "2020-01-01T00:00:00Z"),
    work("Camera preview freezes", "ada", "Media", "2024-01-01T00:00:00Z"),
    work("The camera's preview is dark after a rotation", "ada", "media", "2024-01-02"),
    work("Push notifications arrive twice", "bo", None, "2024-01-01T00:00:00Z"),
]
TASKS = [
    {"id": 1, "text": "Camera preview is black after rotating it", "component": "Media", "expert": "Ada"},
    {"id": 2, "text": "Push notifications are shown twice", "component": "Brand new", "expert": "bo"},
]


async def measure(operator, folder, history, tasks):
    for part, lines in (("corpus", history), ("queries", tasks)):
        (folder / f"routing.{part}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return await routing.run(operator, folder, Console(file=io.StringIO()))


async def test_experts_find_who_works_on_it_now_where_the_nearest_item_does_not(operator, tmp_path):
    report = await measure(operator, tmp_path, HISTORY, TASKS)

    top = report.tables[0].rows["Top-1"]
    assert (top[routing.EXPERTS].value, top[routing.NEAREST].value) == (1, 0.5)
    assert report.met


async def test_a_newcomer_is_a_miss(operator, tmp_path):
    report = await measure(operator, tmp_path, HISTORY, [TASKS[0] | {"expert": "newcomer"}])

    assert [target.measure for target in report.targets if not target.met] == ["Top-1", "Top-3"]


async def test_an_item_without_an_author_is_named(operator, tmp_path):
    with pytest.raises(DatasetError, match=r"routing\.corpus\.jsonl, line 2: author"):
        await measure(operator, tmp_path, [HISTORY[0], HISTORY[1] | {"author": None}], TASKS)
