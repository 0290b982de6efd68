"""The rules that hold under every protocol: who may move, and what counts as agreement."""

from collections.abc import Iterator, Sequence

from mycelium.negotiation.model import (
    Move,
    Proposal,
    Protocol,
    Respond,
    Standing,
    State,
    StatePreferences,
    Table,
)
from mycelium.negotiation.preferences import preference_problems
from mycelium.negotiation.problems import Problem, ProtocolFault, listing, refuse
from mycelium.negotiation.table import check_table


def opening(protocol: Protocol, table: Table) -> Standing:
    """Where a new negotiation stands. Raises Invalid for a table that `check_table` refuses."""
    check_table(table)
    return _audited(protocol, table, ())


def play(protocol: Protocol, table: Table, moves: Sequence[Move], move: Move) -> Standing:
    """Where the negotiation stands once `move` follows `moves`, the log of those admitted so far.

    Raises Invalid if the move must not be logged, and ProtocolFault if the protocol proposes
    something that is not on the table or declares an agreement that a seat has not accepted.
    """
    problems = list(_turn_problems(table, moves, protocol.standing(table, moves), move))
    if isinstance(move, StatePreferences):
        problems += preference_problems(table, move)
    refuse(problems)
    return _audited(protocol, table, (*moves, move))


def _turn_problems(table: Table, moves: Sequence[Move], standing: Standing, move: Move) -> Iterator[Problem]:
    if move.seat not in table.seats:
        message = f"Only a participant may move. The participants are {listing(table.seats)}."
        yield Problem(code="UNKNOWN_NAME", path=("sessionId",), message=message)
    elif standing.state in (State.AGREED, State.NO_DEAL):
        message = f"The negotiation has ended as {standing.state}. Open a new one to decide again."
        yield Problem(code="ENDED", path=("negotiationId",), message=message)
    elif isinstance(move, Respond):
        yield from _response_problems(moves, standing, move)
    elif standing.state is not State.WAITING:
        message = "Preferences are closed. Accept or reject the current proposal."
        yield Problem(code="OUT_OF_TURN", path=("sessionId",), message=message)


def _response_problems(moves: Sequence[Move], standing: Standing, move: Respond) -> Iterator[Problem]:
    awaited = f"Waiting for {listing(standing.awaiting)}."
    if standing.proposal is None:
        message = f"There is no proposal until everyone has stated preferences. {awaited}"
        yield Problem(code="OUT_OF_TURN", path=("proposalId",), message=message)
    elif move.proposal != standing.proposal.number:
        message = f"That is not the current proposal. Respond to proposal {standing.proposal.number}."
        yield Problem(code="STALE_PROPOSAL", path=("proposalId",), message=message)
    elif any(
        isinstance(past, Respond) and (past.seat, past.proposal) == (move.seat, move.proposal)
        for past in moves
    ):
        message = f"You have already responded to proposal {move.proposal}. {awaited}"
        yield Problem(code="DUPLICATE", path=("proposalId",), message=message)
    elif move.seat not in standing.awaiting:
        yield Problem(code="OUT_OF_TURN", path=("sessionId",), message=f"It is not your turn. {awaited}")


def _audited(protocol: Protocol, table: Table, moves: Sequence[Move]) -> Standing:
    standing = protocol.standing(table, moves)
    if standing.proposal and not _is_on_table(table, standing.proposal):
        raise ProtocolFault(f"Protocol {protocol.name!r} proposed a plan that is not on the table.")
    claims_agreement = standing.state is State.AGREED or standing.agreement is not None
    if claims_agreement and not _is_ratified(protocol, table, moves, standing):
        raise ProtocolFault(f"Protocol {protocol.name!r} declared an agreement without everyone's consent.")
    return standing


def _is_on_table(table: Table, proposal: Proposal) -> bool:
    return len(proposal.choices) == len(table.issues) and all(
        choice.issue == issue.name and choice.option in issue.options
        for issue, choice in zip(table.issues, proposal.choices, strict=True)
    )


def _is_ratified(protocol: Protocol, table: Table, moves: Sequence[Move], standing: Standing) -> bool:
    """Whether each seat's last word was to accept one and the same proposal, which is the agreement.

    The log is replayed to find what each seat was shown: a number alone would let a protocol
    change the plan behind it.
    """
    last = {move.seat: (index, move) for index, move in enumerate(moves) if isinstance(move, Respond)}
    if standing.state is not State.AGREED or set(last) != set(table.seats):
        return False
    accepted = {
        protocol.standing(table, moves[:index]).proposal if move.accept else None
        for index, move in last.values()
    }
    proposal = accepted.pop()
    return not accepted and proposal is not None and proposal.choices == standing.agreement
