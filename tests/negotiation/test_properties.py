"""The mediator against exact arithmetic over every plan, and the referee against arbitrary play."""

import contextlib
import itertools
import math
from fractions import Fraction

from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import TypeAdapter

from mycelium.negotiation import State, Table, mediated
from mycelium.negotiation.mediated import MAX_PROPOSALS
from mycelium.negotiation.model import LoggedMove
from mycelium.negotiation.problems import Invalid
from mycelium.negotiation.referee import replay
from tests.negotiation.sitting import MEDIATED, Sitting, refusal, table, values
from tests.negotiation.sitting import plan as choices

seeded = settings(derandomize=True, database=None, deadline=None, max_examples=200)


@st.composite
def stated_sittings(draw):
    """A sitting in which all have spoken, and each plan's exact gains. Coarse numbers make ties common."""
    sizes = draw(st.lists(st.integers(1, 4), min_size=1, max_size=5))
    issues = {f"issue{n}": "wxyz"[:size] for n, size in enumerate(sizes)}
    sitting = Sitting(table("abcd"[: draw(st.integers(2, 4))], **issues))
    gains = {"".join(plan): [] for plan in itertools.product(*issues.values())}
    options = {name: st.sampled_from(row) for name, row in issues.items()}
    banned = set()
    for seat in sitting.table.seats:
        weights = [draw(st.integers(0, 3)) for _ in issues]
        worth = [{option: Fraction(draw(st.integers(0, 5)), 5) for option in row} for row in issues.values()]
        reservation = Fraction(draw(st.sampled_from([0, 0, 0, 1, 2, 3, 5])), 5)
        stated = [
            values(name, weight, **{option: float(value) for option, value in row.items()})
            for name, weight, row in zip(issues, weights, worth, strict=True)
        ]
        entries = draw(st.lists(st.fixed_dictionaries({}, optional=options).filter(bool), max_size=2))
        own = {
            "".join(letters)
            for entry in entries
            for letters in itertools.product(*(entry.get(name, row) for name, row in issues.items()))
        }
        if own == gains.keys():
            assert refusal(sitting.state, seat, ruled_out=[choices(**entry) for entry in entries]) == [
                ("INVALID", "ruledOut")
            ]
            entries, own = [], set()
        banned |= own
        sitting.state(seat, *stated, reservation=float(reservation), ruled_out=[choices(**entry) for entry in entries])
        for plan, found in gains.items():
            total = sum(weight * row[option] for weight, row, option in zip(weights, worth, plan, strict=True))
            found.append((total / sum(weights) if any(weights) else 1) - reservation)
    return sitting, {plan: found for plan, found in gains.items() if min(found) >= 0 and plan not in banned}


def merit(gains):
    positive = [gain for gain in gains if gain]
    return len(positive), math.prod(positive)


@seeded
@given(stated_sittings())
def test_the_first_proposal_is_a_pareto_optimal_nash_point(case):
    sitting, acceptable = case
    assert (sitting.standing.state is State.NO_DEAL) == (not acceptable)
    if acceptable:
        ours = acceptable[sitting.offer]
        assert math.prod(ours) == max(map(math.prod, acceptable.values()))
        assert merit(ours) == max(map(merit, acceptable.values()))
        for other in acceptable.values():
            assert other == ours or any(theirs < gain for theirs, gain in zip(other, ours, strict=True))


@seeded
@given(stated_sittings(), st.data())
def test_every_proposal_is_new_and_meets_every_reservation_and_is_not_ruled_out(case, data):
    sitting, acceptable = case
    offers = []
    while sitting.standing.proposal:
        offers.append(sitting.offer)
        sitting.respond(data.draw(st.sampled_from(sitting.table.seats)), accept=False)
    assert len(offers) == len(set(offers)) == min(MAX_PROPOSALS, len(acceptable))
    assert set(offers) <= set(acceptable)


@seeded
@given(stated_sittings(), st.randoms(use_true_random=False))
def test_agreement_needs_every_consent_and_replay_gives_the_same_standing(case, random):
    sitting, _ = case
    consents = set()
    while proposal := sitting.standing.proposal:
        # The seat that is awaited moves too, so that the loop ends whatever is drawn.
        for seat, number in [
            (random.choice("abcde"), random.randint(0, 3)),
            (sitting.standing.awaiting[0], proposal.number),
        ]:
            shown, accept = sitting.standing.proposal, random.random() < 0.8
            with contextlib.suppress(Invalid):
                sitting.respond(seat, accept, number)
                if accept:
                    consents.add((seat, shown.choices))
    unanimous = {plan for _, plan in consents if all((seat, plan) in consents for seat in sitting.table.seats)}
    assert unanimous == ({sitting.standing.agreement} if sitting.standing.state is State.AGREED else set())

    mediated._propose.cache_clear()
    log = TypeAdapter(list[LoggedMove])
    stored_table = Table.model_validate_json(sitting.table.model_dump_json())
    assert replay(MEDIATED, stored_table, log.validate_json(log.dump_json(sitting.moves))) == sitting.standing
