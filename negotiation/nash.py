"""The Nash bargaining point, found by NegMAS on a shortlist drawn up with NumPy.

NegMAS evaluates outcomes one by one, which takes many seconds for a million of them. The shortlist
always holds an optimum, so it changes the time taken and not the quality of the answer.

The plain Nash product is 0 for every plan as soon as one seat cannot gain, as when its reservation
is its best. So plans are compared first by how many seats gain, then by the product of those gains.
Wherever all seats can gain, that is the ordinary Nash point.
"""

import math
import threading
import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from types import ModuleType

import numpy as np
from numpy.typing import NDArray

from mycelium.negotiation.utility import Outcome, Utility

_TOLERANCE = 1e-9
"""Utilities this close are equal, so that rounding never puts a plan below a reservation that it meets."""

_SHORTLIST = 64
_IMPORT_LOCK = threading.Lock()


@dataclass(frozen=True)
class Party:
    """A seat as the mediator sees it.

    Gains count from `floor`. `refused` is the utility of the best plan that the seat has turned down.
    """

    utility: Utility
    floor: float
    refused: float = -math.inf


def nash_point(parties: Sequence[Party], excluded: Sequence[Outcome] = ()) -> Outcome | None:
    """The best plan that meets every reservation and is not excluded, if there is one.

    Plans that give each party more than it has refused come first. Ties go to the options listed first.
    """
    shortlist = _shortlist(parties, excluded)
    if not shortlist:
        return None
    with _IMPORT_LOCK:
        preferences, ops = _negmas()
    ufuns = [
        preferences.LinearAdditiveUtilityFunction(
            values=[dict(enumerate(values)) for values in party.utility.values],
            weights=party.utility.weights,
            name="party",  # Left unnamed, it would draw a name from the global random generator.
            # Looser than the shortlist's test, because the two add up in different orders.
            reserved_value=party.utility.reservation - 2 * _TOLERANCE,
        )
        for party in parties
    ]
    frontier, _ = ops.pareto_frontier(ufuns, shortlist)
    floors = np.array([party.floor for party in parties])
    factors = [tuple(_factors(np.array(point) - floors)) for point in frontier]
    # NegMAS's default margin for ties is absolute, and would swallow a product of many small gains.
    optima = ops.nash_points(None, factors, ranges=[(0.0, 1.0)] * len(parties), eps=0.0)
    best = {frontier[index] for _, index in optima}
    # Which of several plans with equal utilities NegMAS keeps depends on an unstable sort.
    return min(outcome for outcome in shortlist if tuple(ufun(outcome) for ufun in ufuns) in best)


@cache
def _negmas() -> tuple[ModuleType, ModuleType]:
    """Import on first use: it takes most of a second, which other commands should not pay."""
    with warnings.catch_warnings():
        # A dependency of NegMAS warns as it is compiled, which is fatal where warnings are errors.
        warnings.filterwarnings("ignore", message=".*invalid escape sequence")
        from negmas import preferences
        from negmas.preferences import ops
    return preferences, ops


def _shortlist(parties: Sequence[Party], excluded: Sequence[Outcome]) -> list[Outcome]:
    shape = [len(values) for values in parties[0].utility.values]
    strides = [math.prod(shape[issue + 1 :]) for issue in range(len(shape))]
    size = math.prod(shape)

    allowed = np.ones(size, dtype=bool)
    allowed[[int(np.dot(outcome, strides)) for outcome in excluded]] = False
    appeased = np.zeros(size, dtype=np.int8)
    gaining = np.zeros(size, dtype=np.int8)
    product = np.ones(size)
    for party in parties:
        utilities = _all_utilities(party.utility)
        allowed &= utilities >= party.utility.reservation - _TOLERANCE
        appeased += utilities > party.refused + _TOLERANCE
        gains = utilities - party.floor
        gaining += gains > _TOLERANCE
        product *= _factors(gains)

    plans = np.flatnonzero(allowed)
    if not plans.size:
        return []
    for count in (appeased, gaining):
        plans = plans[count[plans] == count[plans].max()]
    if plans.size > _SHORTLIST:
        plans = plans[product[plans] >= np.partition(product[plans], -_SHORTLIST)[-_SHORTLIST]]
    leaders = plans[np.argsort(-product[plans], kind="stable")[:_SHORTLIST]]
    return [
        tuple(plan // stride % options for stride, options in zip(strides, shape, strict=True))
        for plan in leaders.tolist()
    ]


def _all_utilities(utility: Utility) -> NDArray[np.float64]:
    """The utility of every plan, with the last issue varying fastest."""
    terms = [weight * np.array(row) for weight, row in zip(utility.weights, utility.values, strict=True)]
    # Issues with one option are added up front, to spare a pass over every plan for each.
    totals = np.array([sum(term[0] for term in terms if term.size == 1)], dtype=np.float64)
    for term in reversed(terms):
        if term.size > 1:
            totals = np.add.outer(term, totals).ravel()
    return totals


def _factors(gains: NDArray[np.float64]) -> NDArray[np.float64]:
    """Gains as factors of the Nash product, from which a seat that gains nothing drops out."""
    return np.where(gains > _TOLERANCE, gains, 1.0)
