"""Asks a protocol where things stand, and takes nothing that it says on trust."""

import traceback
from collections.abc import Sequence
from pathlib import PurePath

from pydantic import ValidationError

from mycelium.negotiation.model import Choice, Move, MoveKind, Protocol, Standing, State, Table
from mycelium.negotiation.problems import ProtocolFault

_MAX_REASON = 500
_MAX_NUMBER = 1_000_000


def consult(protocol: Protocol, table: Table, moves: Sequence[Move]) -> Standing:
    """The protocol's standing, cut down to what its state allows. Raises ProtocolFault if it makes no sense."""
    said = _ask(protocol, table, moves)
    if (said.state is State.AGREED) != (said.agreement is not None):
        raise fault(protocol, "gave an agreement without AGREED, or AGREED without an agreement")
    if said.state is State.AGREED:
        return Standing(state=said.state, agreement=said.agreement)
    reason = "".join(letter if letter.isprintable() else " " for letter in (said.reason or "")[:_MAX_REASON]).strip()
    if said.state is State.NO_DEAL:
        blocking = tuple(issue.name for issue in table.issues if issue.name in said.blocking_issues)
        return Standing(state=said.state, reason=reason or "No plan was agreed.", blocking_issues=blocking)

    expects = said.expects or (MoveKind.RESPONSE if said.proposal else MoveKind.PREFERENCES,)
    if not said.awaiting or not set(said.awaiting) <= set(table.seats):
        raise fault(protocol, "awaits nobody, or somebody who has no seat")
    if said.proposal and not _is_on_table(table, said.proposal.choices):
        raise fault(protocol, "proposed a plan that is not one option for each issue, in the table's order")
    if said.proposal and not 0 < said.proposal.number <= _MAX_NUMBER:
        raise fault(protocol, f"gave a proposal a number outside 1 to {_MAX_NUMBER:,}")
    if MoveKind.RESPONSE in expects and not said.proposal:
        raise fault(protocol, "expects a response to no proposal")
    awaiting = tuple(seat for seat in table.seats if seat in said.awaiting)
    return Standing(state=said.state, awaiting=awaiting, proposal=said.proposal, expects=expects, reason=reason or None)


def fault(protocol: Protocol, deed: str) -> ProtocolFault:
    return ProtocolFault(f"Protocol {protocol.name!r} {deed}.")


def _ask(protocol: Protocol, table: Table, moves: Sequence[Move]) -> Standing:
    try:
        said: object = protocol.standing(table, tuple(moves))
        if isinstance(said, Standing):
            # Validated anew, since a subclass or `model_construct` could hold anything.
            return Standing.model_validate(said.model_dump(include=set(Standing.model_fields), warnings=False))
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        raise fault(protocol, _failure(error)) from None
    raise fault(protocol, f"returned {type(said).__name__}, not a Standing")


def _failure(error: BaseException) -> str:
    """The error's own words may quote sealed preferences, so this gives its type and the protocol's line."""
    deed = f"raised {type(error).__name__}"
    if isinstance(error, ValidationError):
        fields = dict.fromkeys(f"`{each['loc'][0]}`" for each in error.errors() if each["loc"])
        deed = f"made a {error.title} with an invalid {', '.join(fields) or 'value'}"
    _, *frames = traceback.extract_tb(error.__traceback__)
    own = [frame for frame in frames if frame.filename == frames[0].filename]
    return f"{deed} at {PurePath(own[-1].filename).name}, line {own[-1].lineno}" if own else deed


def _is_on_table(table: Table, choices: Sequence[Choice]) -> bool:
    return len(choices) == len(table.issues) and all(
        choice.issue == issue.name and choice.option in issue.options
        for issue, choice in zip(table.issues, choices, strict=True)
    )
