"""The negotiation benchmark on a real server, with invented scenarios small enough to work out by hand."""

import io
import json

import pytest
from rich.console import Console

from mycelium.eval import negotiation
from mycelium.eval.datasets import DatasetError


def scenario(name, *parties, reservation=0):
    """One issue, and each party's values for its options x, y and z."""
    return {
        "name": name,
        "issues": {"api": list("xyz")},
        "parties": [
            {"weights": {"api": 1}, "values": {"api": dict(zip("xyz", row, strict=False))}, "reservation": reservation}
            for row in parties
        ],
    }


async def measure(operator, folder, *scenarios):
    (folder / "scenarios.jsonl").write_text("\n".join(map(json.dumps, scenarios)))
    return await negotiation.run(operator, folder, Console(file=io.StringIO()))


async def test_deals_are_judged_by_true_values_whatever_the_parties_stated(operator, tmp_path):
    # Rankings suggest y, whose gains multiply to 0.1, against 0.4 for x.
    misleading = scenario("a/1", (1, 0.2, 0), (0.4, 0.5, 1))
    hopeless = scenario("b/1", (1, 0, 0), (0, 0, 1), reservation=0.5)
    report = await measure(operator, tmp_path, misleading, hopeless)
    published, tight = ({name: row["Mean"].value for name, row in table.rows.items()} for table in report.tables)

    assert published["mediated, values: Nash ratio"] == 1
    assert published["mediated, values: turns"] == 2
    assert published["mediated, rankings: Nash ratio"] == pytest.approx(0.5)
    assert published["mediated, rankings: Pareto share"] == 1
    assert tight["mediated, rankings: Nash ratio"] == 1
    assert tight["alternating, delegates: deals"] == 1
    assert tight["alternating, delegates: turns"] > 10
    assert [target.measure for target in report.targets if not target.met] == ["mediated, rankings: Nash ratio"]


def test_a_plan_that_another_beats_for_everyone_is_not_pareto_optimal():
    judge = negotiation.Judge(negotiation.Scenario(**scenario("a", (1, 1, 0), (0.4, 0.5, 1))), tight=False)
    assert [judge.is_pareto_optimal({"api": option}) for option in "xyz"] == [False, True, True]


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        (scenario("a", (1, 0, 0)), "line 1.*2 to 12 participants"),
        (scenario("a", (1, 0, 0), (1, 0)), "line 1.*a value for every option"),
        (scenario("a", (1, 0, 0), (2, 0, 0)), "line 1: parties.1.values.api.x"),
        (scenario("a", (1, 0, 0), (0, 0, 1)), "no scenario has a deal"),
    ],
)
async def test_bad_data_is_refused_with_its_cause(operator, tmp_path, bad, cause):
    with pytest.raises(DatasetError, match=cause):
        await measure(operator, tmp_path, bad)
