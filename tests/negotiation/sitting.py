"""A negotiation in progress, and shorthand for its moves."""

import pytest

from mycelium.negotiation import (
    Choice,
    Issue,
    IssuePreference,
    Offer,
    OptionValue,
    Respond,
    Standing,
    State,
    StatePreferences,
    Table,
)
from mycelium.negotiation.mediated import Mediated
from mycelium.negotiation.problems import Invalid
from mycelium.negotiation.referee import advance, opening
from mycelium.negotiation.registry import protocols

MEDIATED = protocols()["mediated"]
ALTERNATING = protocols()["alternating"]


class Ballots(Mediated):
    """Two sealed ballots, and mediation on the second."""

    name = "ballots"

    def standing(self, table, moves):
        ballot, voted = 1, set()
        for move in moves:
            voted.add(move.seat)
            if len(voted) == len(table.seats):
                ballot, voted = ballot + 1, set()
        if ballot > 2:
            return super().standing(table, moves)
        return Standing(state=State.WAITING, awaiting=set(table.seats) - voted, reason=f"Ballot {ballot} of 2")


def table(seats="ab", **issues):
    return Table(
        issues=[Issue(name=name, options=list(options)) for name, options in issues.items()],
        seats=list(seats),
    )


def plan(**options):
    return tuple(Choice(issue=issue, option=option) for issue, option in options.items())


def values(issue, weight=None, **worth):
    entries = [OptionValue(option=option, value=value) for option, value in worth.items()]
    return IssuePreference(issue=issue, weight=weight, values=entries)


def ranking(issue, options, weight=None):
    return IssuePreference(issue=issue, weight=weight, ranking=list(options))


def refusal(call, *args, **kwargs):
    """The code and dotted path of each problem that the call raises."""
    with pytest.raises(Invalid) as raised:
        call(*args, **kwargs)
    return [(problem.code, ".".join(problem.path)) for problem in raised.value.problems]


class Sitting:
    def __init__(self, table, protocol=MEDIATED):
        self.table, self.protocol, self.moves = table, protocol, []
        self.standing = opening(protocol, table)

    def play(self, move):
        made, self.standing = advance(self.protocol, self.table, self.moves, move)
        self.moves += made
        return self.standing

    def state(self, seat, *issues, **more):
        return self.play(StatePreferences(seat=seat, issues=issues, **more))

    def propose(self, seat, options):
        """Offer one letter for each issue, against whatever is on the table."""
        choices = plan(**dict(zip((issue.name for issue in self.table.issues), options, strict=True)))
        number = self.standing.proposal and self.standing.proposal.number
        return self.play(Offer(seat=seat, choices=choices, proposal=number))

    def respond(self, seat, accept=True, number=None):
        number = self.standing.proposal.number if number is None else number
        return self.play(Respond(seat=seat, proposal=number, accept=accept))

    @property
    def offer(self):
        return "".join(choice.option for choice in self.standing.proposal.choices)
