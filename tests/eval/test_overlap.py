"""The overlap benchmark on a real server, with a few invented bugs."""

import io
import json

from rich.console import Console

from mycelium.eval import overlap

BUGS = [
    ("Camera preview is black on Android", "Black camera preview on Android"),
    ("Push notifications arrive twice", "Push notifications are shown twice"),
    ("Camera preview is green on Android", "The invoice total is wrong"),
    ("Custom font is ignored in labels", "Labels ignore the custom font"),
]


async def measure(operator, folder, bugs):
    corpus = [{"id": n, "title": title, "body": "", "component": "App"} for n, (title, _) in enumerate(bugs)]
    queries = [
        {"id": f"{copy}{n}", "text": text, "kind": "duplicate", "relevant": [n]}
        for copy in ("first", "second")
        for n, (_, text) in enumerate(bugs)
    ]
    for part, lines in (("corpus", corpus), ("queries", queries)):
        (folder / f"duplicates.{part}.jsonl").write_text("\n".join(map(json.dumps, lines)))
    return await overlap.run(operator, folder, Console(file=io.StringIO()))


async def test_every_live_pair_is_judged_and_the_mix_is_stated(operator, tmp_path):
    everything, half = (await measure(operator, tmp_path, BUGS)).tables

    assert everything.title == "All bugs: 4 pairs that should overlap, 8 that should not"
    for condition in overlap.CONDITIONS:
        measures = (f"{condition}: {name}" for name in ("precision", "recall", "false alarms per pair"))
        assert [everything.rows[name]["Share"].value for name in measures] == [3 / 5, 3 / 4, 2 / 8]
        assert half.rows[f"{condition}: precision"]["Share"].value == 1


async def test_a_measure_without_cases_is_left_out(operator, tmp_path):
    [table] = (await measure(operator, tmp_path, [BUGS[2]])).tables

    assert list(table.rows) == [f"{condition}: recall" for condition in overlap.CONDITIONS]
