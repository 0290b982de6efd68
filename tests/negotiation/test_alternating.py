from mycelium.negotiation import Offer, Standing, State
from mycelium.negotiation.alternating import MAX_ROUNDS
from tests.negotiation.sitting import ALTERNATING, Sitting, plan, ranking, refusal, table


def test_a_counter_voids_acceptances_and_its_maker_is_not_asked_again():
    sitting = Sitting(table("abc", api="xyz", db="pq"), ALTERNATING)
    assert (sitting.standing.awaiting, sitting.standing.expects) == (("a",), ("OFFER",))
    assert sitting.propose("a", "xp").expects == ("RESPONSE", "OFFER")
    sitting.respond("b")
    sitting.play(Offer(seat="c", choices=plan(DB="Q", api=" y"), proposal=1))
    assert sitting.respond("a").awaiting == ("b",)
    assert sitting.respond("b") == Standing(
        state=State.AGREED, agreement=plan(api="y", db="q"), bound=list("abc"), alternatives=[plan(api="x", db="p")]
    )


def test_a_refusal_without_a_counter_brings_a_draft_that_the_refuser_must_also_accept():
    sitting = Sitting(table(api="xyz"), ALTERNATING)
    sitting.propose("a", "y")
    assert (sitting.respond("b", accept=False).awaiting, sitting.offer) == (("a",), "z")
    assert (sitting.respond("a", accept=False).awaiting, sitting.offer) == (("b",), "x")
    assert sitting.respond("b").awaiting == ("a",)
    assert sitting.respond("a").agreement == plan(api="x")


def test_clients_that_cannot_offer_open_by_stating_preferences_and_others_still_may_offer():
    sitting = Sitting(table(api="xy"), ALTERNATING)
    assert sitting.state("a", ranking("api", "yx")).proposal is None
    sitting.state("b", ranking("api", "yx"))
    assert sitting.offer == "x"
    sitting.play(Offer(seat="a", choices=plan(api="y")))
    assert sitting.respond("b").agreement == plan(api="y")


def test_a_deadlock_ends_after_the_last_round_and_names_what_divided_them():
    sitting = Sitting(table(api="xy", db="pq"), ALTERNATING)
    sitting.propose("a", "xq")
    while not sitting.standing.ended:
        [seat] = sitting.standing.awaiting
        sitting.propose(seat, {"a": "xp", "b": "yp"}[seat])
    assert (sitting.standing.state, sitting.standing.blocking_issues) == (State.NO_DEAL, ("api",))
    assert len(sitting.moves) == 2 * MAX_ROUNDS


def test_bad_offers_are_refused():
    sitting = Sitting(table(api="xy", db="pq"), ALTERNATING)
    assert refusal(Sitting(table(api="xy")).propose, "a", "x") == [("OUT_OF_TURN", "choices")]
    assert refusal(sitting.propose, "b", "xp") == [("OUT_OF_TURN", "sessionId")]
    assert refusal(sitting.respond, "a", number=1) == [("OUT_OF_TURN", "proposalId")]
    assert refusal(sitting.play, Offer(seat="a", choices=plan(api="z", API="x", ui="m"))) == [
        ("DUPLICATE", "choices.1.issue"),
        ("UNKNOWN_NAME", "choices.2.issue"),
        ("UNKNOWN_NAME", "choices.0.option"),
        ("INVALID", "choices"),
    ]
    sitting.propose("a", "xp")
    for number in (None, 0, 2):
        stale = Offer(seat="b", choices=plan(api="y", db="q"), proposal=number)
        assert refusal(sitting.play, stale) == [("STALE_PROPOSAL", "proposalId")]
