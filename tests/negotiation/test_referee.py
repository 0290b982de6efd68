import math

import pytest
from pydantic import TypeAdapter

from mycelium.negotiation import (
    Choice,
    Invalid,
    Issue,
    IssuePreference,
    Move,
    Proposal,
    ProtocolFault,
    Standing,
    State,
    StatePreferences,
    Table,
    check_table,
)
from tests.negotiation.sitting import Sitting, ranking, refusal, table, values


def test_every_problem_with_a_table_is_reported_at_once():
    issues = [Issue(name="API", options=("rest", "REST", " ")), Issue(name="api", options=())]
    assert refusal(check_table, Table(issues=issues, seats=("a", "a"))) == [
        ("DUPLICATE", "participants"),
        ("INVALID", "participants"),
        ("DUPLICATE", "issues.0.options.1"),
        ("INVALID", "issues.0.options.2"),
        ("DUPLICATE", "issues.1.name"),
        ("INVALID", "issues.1.options"),
    ]


@pytest.mark.parametrize(
    ("bad", "problem"),
    [
        (table(), ("INVALID", "issues")),
        (table("abcdefghijklm", api="x"), ("LIMIT_EXCEEDED", "participants")),
        (table(**{str(n): "xy" for n in range(21)}), ("LIMIT_EXCEEDED", "issues")),
        (table(**{str(n): "x" for n in range(101)}), ("LIMIT_EXCEEDED", "issues")),
        (table(api=map(str, range(1001))), ("LIMIT_EXCEEDED", "issues.0.options")),
    ],
)
def test_a_table_outside_the_limits_does_not_open(bad, problem):
    assert refusal(Sitting, bad) == [problem]


def test_every_problem_with_preferences_is_reported_at_once():
    sitting = Sitting(table(api="xy", db="pq", ui="mn"))
    both = IssuePreference(issue="ui", weight=1, ranking=["m"], values=values("ui", m=1).values)
    stated = [
        ranking("api", "xXw", 1),
        values("db", r=1),
        ranking("cache", "x", 1),
        ranking("API", "", 1),
        both,
    ]
    assert refusal(sitting.state, "a", *stated) == [
        ("UNKNOWN_NAME", "issues.2.issue"),
        ("DUPLICATE", "issues.3.issue"),
        ("DUPLICATE", "issues.0.ranking"),
        ("UNKNOWN_NAME", "issues.0.ranking"),
        ("INVALID", "issues.1.weight"),
        ("UNKNOWN_NAME", "issues.1.values.0.option"),
        ("INVALID", "issues.3"),
        ("INVALID", "issues.4"),
    ]


def test_an_unknown_name_is_answered_with_the_valid_ones():
    with pytest.raises(Invalid, match=r"no option '\\x1b'\. Choose from 'x', 'y'"):
        Sitting(table(api="xy")).state("a", ranking("api", "\x1b"))


@pytest.mark.parametrize("number", [math.nan, math.inf, -math.inf, -0.5])
def test_bad_numbers_survive_json_and_are_refused(number):
    move = StatePreferences(seat="a", issues=[values("api", number, x=number)], reservation=number)
    adapter = TypeAdapter(Move)
    assert refusal(Sitting(table(api="xy")).play, adapter.validate_json(move.model_dump_json())) == [
        ("INVALID", "reservation"),
        ("INVALID", "issues.0.weight"),
        ("INVALID", "issues.0.values.0.value"),
    ]


def test_moves_at_the_wrong_time_are_refused():
    sitting = Sitting(table(api="xy"))
    assert refusal(sitting.state, "stranger") == [("UNKNOWN_NAME", "sessionId")]
    assert refusal(sitting.respond, "a", number=1) == [("OUT_OF_TURN", "proposalId")]
    sitting.state("a")
    sitting.state("b")
    assert refusal(sitting.state, "a") == [("OUT_OF_TURN", "sessionId")]
    assert refusal(sitting.respond, "a", number=2) == [("STALE_PROPOSAL", "proposalId")]
    sitting.respond("b", accept=False)
    assert refusal(sitting.respond, "a", number=1) == [("STALE_PROPOSAL", "proposalId")]
    sitting.respond("a")
    assert refusal(sitting.respond, "a", accept=False) == [("DUPLICATE", "proposalId")]
    sitting.respond("b")
    assert refusal(sitting.respond, "b", number=2) == [("ENDED", "negotiationId")]
    assert refusal(sitting.state, "b") == [("ENDED", "negotiationId")]


class Scripted:
    """A protocol that goes through the given standings whatever is played."""

    name = "scripted"

    def __init__(self, *standings):
        self.standings = standings

    def standing(self, table, moves):
        return self.standings[len(moves)]


def offering(option, number=1):
    proposal = Proposal(number=number, choices=[Choice(issue="api", option=option)])
    return Standing(state=State.NEGOTIATING, awaiting=("a", "b"), proposal=proposal)


def agreed(option):
    return Standing(state=State.AGREED, agreement=offering(option).proposal.choices)


@pytest.mark.parametrize(
    ("standings", "last_accepts"),
    [
        pytest.param([agreed("x")], True, id="one was never asked"),
        pytest.param([offering("x"), agreed("x")], False, id="one refused"),
        pytest.param([offering("x"), agreed("y")], True, id="another plan is declared"),
        pytest.param([offering("y"), agreed("y")], True, id="the plan changed under its number"),
        pytest.param([offering("x", 2), agreed("x")], True, id="an acceptance is carried over"),
        pytest.param([offering("z", 2)], True, id="no such option"),
    ],
)
def test_a_protocol_cannot_bend_the_rules(standings, last_accepts):
    sitting = Sitting(table(api="xy"), Scripted(offering("x"), *standings))
    if len(standings) == 2:
        sitting.respond("a")
    with pytest.raises(ProtocolFault):
        sitting.respond("b", accept=last_accepts)
