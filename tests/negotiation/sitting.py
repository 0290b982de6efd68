"""A negotiation in progress, and shorthand for its moves."""

import pytest

from mycelium.negotiation import (
    Invalid,
    Issue,
    IssuePreference,
    OptionValue,
    Respond,
    StatePreferences,
    Table,
    opening,
    play,
    protocols,
)

MEDIATED = protocols()["mediated"]


def table(seats="ab", **issues):
    return Table(
        issues=[Issue(name=name, options=list(options)) for name, options in issues.items()],
        seats=list(seats),
    )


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
        self.standing = play(self.protocol, self.table, self.moves, move)
        self.moves.append(move)
        return self.standing

    def state(self, seat, *issues, reservation=0):
        return self.play(StatePreferences(seat=seat, issues=issues, reservation=reservation))

    def respond(self, seat, accept=True, number=None):
        number = self.standing.proposal.number if number is None else number
        return self.play(Respond(seat=seat, proposal=number, accept=accept))

    @property
    def offer(self):
        return "".join(choice.option for choice in self.standing.proposal.choices)
