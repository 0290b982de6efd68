import random

import pytest

from mycelium.negotiation import Offer, State
from mycelium.negotiation.model import Delegate
from tests.negotiation.sitting import ALTERNATING, Sitting, plan, ranking, refusal, table, values


def test_a_delegate_can_be_appointed_once_preferences_are_stated():
    sitting = Sitting(table(api="xy"))
    assert refusal(sitting.play, Delegate(seat="a")) == [("INVALID", "sessionId")]
    sitting.state("a")
    sitting.state("b")
    assert sitting.play(Delegate(seat="a")).awaiting == ("b",)
    assert (sitting.moves[-1].accept, sitting.moves[-1].by_delegate) == (True, True)
    assert refusal(sitting.play, Delegate(seat="a")) == [("DUPLICATE", "sessionId")]


def test_a_delegate_concedes_step_by_step_to_the_reservation_and_skips_what_is_ruled_out():
    sitting = Sitting(table(api="vwxyz"), ALTERNATING)
    sitting.state("a", ranking("api", "vwxyz"), reservation=0.2, ruled_out=[plan(api="x")], delegate=True)
    while not sitting.standing.ended:
        sitting.propose("b", "zx"[len(sitting.moves) // 2 % 2])
    offers = [move.choices[0].option for move in sitting.moves if isinstance(move, Offer) and move.by_delegate]
    assert (offers, set(offers)) == (sorted(offers), set("vwy"))
    assert sitting.standing.state is State.NO_DEAL


def test_delegates_meet_in_the_middle_whatever_the_global_random_state():
    logs = []
    for seed in range(2):
        random.seed(seed)
        sitting = Sitting(table(api="xyz", db="pq"), ALTERNATING)
        sitting.state("b", ranking("api", "zyx"), reservation=0.4, delegate=True)
        assert sitting.state("a", ranking("api", "xyz"), reservation=0.4, delegate=True).agreement[0].option == "y"
        logs.append(sitting.moves)
    assert logs[0] == logs[1]


@pytest.mark.parametrize("limits", [{"reservation": 0.9}, {"reservation": 0.4, "ruled_out": [plan(api="x")]}])
def test_a_delegate_with_nothing_to_offer_leaves_the_opening_to_its_owner_and_then_refuses(limits):
    sitting = Sitting(table(api="xy"), ALTERNATING)
    assert sitting.state("a", values("api", x=0.5), delegate=True, **limits).awaiting == ("a",)
    sitting.propose("a", "x")
    sitting.propose("b", "y")
    assert (sitting.moves[-1].accept, sitting.moves[-1].by_delegate) == (False, True)


def test_stating_preferences_again_without_a_delegate_dismisses_it():
    sitting = Sitting(table(api="xy"), ALTERNATING)
    sitting.state("b", delegate=True)
    sitting.state("b")
    assert sitting.propose("a", "x").awaiting == ("b",)
