"""Negotiation as pure functions of a table and a log of moves. No I/O.

`opening`, `advance` and `replay` referee any `Protocol`; `checklist` and `account` write up the agreement.
"""

from mycelium.negotiation.alternating import MAX_ROUNDS
from mycelium.negotiation.mediated import MAX_PROPOSALS
from mycelium.negotiation.model import (
    Choice,
    Delegate,
    Issue,
    IssuePreference,
    Move,
    MoveKind,
    Offer,
    OptionValue,
    Proposal,
    Protocol,
    Respond,
    Standing,
    State,
    StatePreferences,
    Table,
    Timeout,
    Turn,
)
from mycelium.negotiation.plan import account, checklist, named_in
from mycelium.negotiation.preferences import MAX_RULED_OUT
from mycelium.negotiation.problems import Invalid, Problem, ProtocolFault
from mycelium.negotiation.proceedings import MAX_MOVES
from mycelium.negotiation.referee import advance, opening, replay
from mycelium.negotiation.registry import protocols
from mycelium.negotiation.table import (
    MAX_ISSUES,
    MAX_OPTIONS,
    MAX_OUTCOMES,
    MAX_SEATS,
    MIN_SEATS,
    check_table,
)
from mycelium.negotiation.utility import Utility, utility_of

__all__ = [
    "MAX_ISSUES",
    "MAX_MOVES",
    "MAX_OPTIONS",
    "MAX_OUTCOMES",
    "MAX_PROPOSALS",
    "MAX_ROUNDS",
    "MAX_RULED_OUT",
    "MAX_SEATS",
    "MIN_SEATS",
    "Choice",
    "Delegate",
    "Invalid",
    "Issue",
    "IssuePreference",
    "Move",
    "MoveKind",
    "Offer",
    "OptionValue",
    "Problem",
    "Proposal",
    "Protocol",
    "ProtocolFault",
    "Respond",
    "Standing",
    "State",
    "StatePreferences",
    "Table",
    "Timeout",
    "Turn",
    "Utility",
    "account",
    "advance",
    "check_table",
    "checklist",
    "named_in",
    "opening",
    "protocols",
    "replay",
    "utility_of",
]
