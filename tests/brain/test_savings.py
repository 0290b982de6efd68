from datetime import UTC, datetime

import pytest

from tests.support.company import imported, refused

SERIES = "query ($period: Period!) { brain { totalSavings { series(period: $period) { start reuses } } } }"


def day(month, number):
    return datetime(2024, month, number, tzinfo=UTC)


@pytest.fixture
async def history(co):
    """Ana's fix, reused on a Sunday, on the Monday and Thursday after it, and by someone on no team."""
    reuses = [("cy", day(1, 28)), ("dee", day(1, 29)), ("ben", day(2, 1)), ("stranger", day(2, 1))]
    outcomes = [{"person": person, "worked": True, "at": at} for person, at in reuses]
    await co.admin.import_memories([imported("1", "Leak", effort_minutes=45, created_at=day(1, 1), outcomes=outcomes)])


async def test_savings_go_to_the_team_that_reused(co):
    memory = await co.ana.remember("p" * 200, "s" * 200, tokens=50_000, effort_minutes=30)
    for client in (co.cy, co.cy, co.dee, co.ana):
        await client.report_outcome(memory.id, True)
    await co.eli.report_outcome(memory.id, False)

    savings = {one.team.name: (one.reuses, one.tokens_saved, one.minutes_saved) for one in await co.eli.savings()}

    assert savings == {"payments": (2, 2 * 49_900, 60), "identity": (0, 0, 0), "storefront": (0, 0, 0)}


async def test_a_range_includes_its_start_and_not_its_end(co, history):
    total = await co.eli.total_savings(since=day(1, 29), until=day(2, 1).replace(tzinfo=None))

    assert (total.reuses, total.minutes_saved) == (1, 45)
    assert "estimates" in total.method
    assert [one.team.name for one in await co.eli.savings(since=day(2, 1)) if one.reuses] == ["identity"]
    with refused("BAD_ARGUMENT"):
        await co.eli.savings(since=day(2, 1), until=day(1, 1))


@pytest.mark.parametrize(
    ("period", "expected"),
    [
        ("DAY", {"01-28": 1, "01-29": 1, "02-01": 2}),
        ("WEEK", {"01-22": 1, "01-29": 3}),
        ("MONTH", {"01-01": 2, "02-01": 2}),
    ],
)
async def test_a_series_follows_the_calendar(co, history, period, expected):
    series = (await co.eli.execute(SERIES, {"period": period}))["brain"]["totalSavings"]["series"]

    assert [(point["start"][5:10], point["reuses"]) for point in series] == list(expected.items())


async def test_teams_learn_from_other_teams(co, history):
    await co.ana.report_outcome((await co.eli.remember("Broken footer", "x")).id, True)

    pairs = [(one.learner.name, one.teacher.name, one.reuses) for one in await co.eli.team_learning()]

    assert pairs == [("payments", "identity", 2), ("identity", "storefront", 1)]


async def test_the_reuse_of_a_hidden_memory_is_hidden(co):
    await co.ben.report_outcome((await co.ana.remember("Leak", "x", visibility="TEAM")).id, True)

    assert [(await client.total_savings()).reuses for client in (co.ben, co.cy)] == [1, 0]
