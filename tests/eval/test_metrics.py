import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mycelium.eval.metrics import change_in_recall_at, mean_reciprocal_rank, rank_of, recall_at, share
from mycelium.eval.report import Report, Target


def test_the_rank_is_that_of_the_first_right_answer():
    assert rank_of(["a", "b", "c"], ["c", "b"]) == 2
    assert rank_of(["a"], ["b"]) is None


def test_misses_count_against_recall_and_reciprocal_rank():
    ranks = [1, 5, 10, None]
    assert [recall_at(k, ranks).value for k in (1, 4, 5, 10)] == [0.25, 0.25, 0.5, 0.75]
    assert mean_reciprocal_rank(ranks).value == pytest.approx(0.325)


@pytest.mark.parametrize(
    ("hits", "n", "interval"), [(0, 20, (0, 0.1611)), (81, 263, (0.2553, 0.3662)), (20, 20, (0.8389, 1))]
)
def test_a_share_has_wilsons_interval(hits, n, interval):
    estimate = share(index < hits for index in range(n))
    assert (estimate.low, estimate.high) == pytest.approx(interval, abs=1e-4)
    assert estimate.samples == n


def test_no_samples_give_no_estimate():
    with pytest.raises(ValueError, match="at least one"):
        share([])


@settings(derandomize=True, deadline=None)
@given(st.lists(st.none() | st.integers(1, 10), min_size=1))
def test_an_interval_holds_its_value_and_narrows_with_more_samples(ranks):
    few, many = mean_reciprocal_rank(ranks), mean_reciprocal_rank(ranks * 4)
    assert 0 <= few.low <= few.value <= few.high <= 1
    assert many.high - many.low < few.high - few.low
    assert recall_at(1, ranks).value <= few.value <= recall_at(10, ranks).value


def test_a_report_is_met_only_when_every_target_is():
    seven_tenths = share([True] * 182 + [False] * 78)
    reached, clean = Target("a", seven_tenths, 0.70), Target("b", share([False]), 0, "at most")
    assert Report([], [reached, clean]).met
    assert not Report([], [clean, Target("a", seven_tenths, 0.71)]).met
    assert not Report([], [reached, Target("b", share([True] + [False] * 9999), 0, "at most")]).met
    assert not Report([], [Target("c", share([False]), 0, "above")]).met


def test_a_change_is_judged_by_the_queries_that_moved():
    change = change_in_recall_at(5, [(None, 5)] * 12 + [(1, 6)] * 2 + [(2, 1)] * 84)
    assert (change.value, change.low, change.high) == pytest.approx((10 / 98, 0.1 - 0.0733, 0.1 + 0.0733), abs=1e-4)
    unmoved = change_in_recall_at(1, [(1, 1)] * 20)
    assert unmoved.low < unmoved.value == 0 < unmoved.high
