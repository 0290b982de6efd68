"""Asks a protocol where things stand, and takes nothing that it says on trust."""

import traceback
from collections.abc import Sequence

from mycelium.negotiation.model import Choice, MoveKind, Protocol, Standing, State, Table, Turn
from mycelium.negotiation.problems import ProtocolFault

_MAX_REASON = 500


def consult(protocol: Protocol, table: Table, moves: Sequence[Turn]) -> Standing:
    """The protocol's standing, cut down to what its state allows. Raises ProtocolFault if it makes no sense."""
    try:
        # Validated anew, since a subclass or `model_construct` could hold anything.
        said = Standing.model_validate(protocol.standing(table, tuple(moves)).model_dump(warnings=False))
    except (Exception, SystemExit) as error:
        # The error's own words may quote sealed preferences, so only its type and place are kept.
        frame = traceback.extract_tb(error.__traceback__)[-1]
        raise fault(protocol, f"raised {type(error).__name__} in {frame.name}, line {frame.lineno}") from None

    if (said.state is State.AGREED) != (said.agreement is not None):
        raise fault(protocol, "gave an agreement without AGREED, or AGREED without an agreement")
    if said.state is State.AGREED:
        return Standing(state=said.state, agreement=said.agreement)
    if said.state is State.NO_DEAL:
        words = "".join(letter if letter.isprintable() else " " for letter in (said.reason or "")[:_MAX_REASON])
        blocking = tuple(issue.name for issue in table.issues if issue.name in said.blocking_issues)
        return Standing(state=said.state, reason=words.strip() or "No plan was agreed.", blocking_issues=blocking)

    expects = said.expects or (MoveKind.RESPONSE if said.proposal else MoveKind.PREFERENCES,)
    if not said.awaiting or not set(said.awaiting) <= set(table.seats):
        raise fault(protocol, "awaits nobody, or somebody who has no seat")
    if said.proposal and not (said.proposal.number > 0 and _is_on_table(table, said.proposal.choices)):
        raise fault(protocol, "proposed a plan that is not on the table, or numbered it below 1")
    if MoveKind.RESPONSE in expects and not said.proposal:
        raise fault(protocol, "expects a response to no proposal")
    awaiting = tuple(seat for seat in table.seats if seat in said.awaiting)
    return Standing(state=said.state, awaiting=awaiting, proposal=said.proposal, expects=expects)


def fault(protocol: Protocol, deed: str) -> ProtocolFault:
    return ProtocolFault(f"Protocol {protocol.name!r} {deed}.")


def _is_on_table(table: Table, choices: Sequence[Choice]) -> bool:
    return len(choices) == len(table.issues) and all(
        choice.issue == issue.name and choice.option in issue.options
        for issue, choice in zip(table.issues, choices, strict=True)
    )
