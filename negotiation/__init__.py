"""Negotiation as pure functions of a table and a log of moves. No I/O.

`opening` and `play` referee any `Protocol`; `compile_plan` turns the agreement into tasks.
"""

from mycelium.negotiation.mediated import MAX_PROPOSALS
from mycelium.negotiation.model import (
    Choice,
    Issue,
    IssuePreference,
    Move,
    OptionValue,
    Proposal,
    Protocol,
    Respond,
    Standing,
    State,
    StatePreferences,
    Table,
)
from mycelium.negotiation.plan import CompiledPlan, Task, checklist, compile_plan
from mycelium.negotiation.problems import Invalid, Problem, ProtocolFault
from mycelium.negotiation.referee import opening, play
from mycelium.negotiation.registry import protocols
from mycelium.negotiation.table import (
    MAX_ISSUES,
    MAX_OPTIONS,
    MAX_OUTCOMES,
    MAX_SEATS,
    MIN_SEATS,
    check_table,
)

__all__ = [
    "MAX_ISSUES",
    "MAX_OPTIONS",
    "MAX_OUTCOMES",
    "MAX_PROPOSALS",
    "MAX_SEATS",
    "MIN_SEATS",
    "Choice",
    "CompiledPlan",
    "Invalid",
    "Issue",
    "IssuePreference",
    "Move",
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
    "Task",
    "check_table",
    "checklist",
    "compile_plan",
    "opening",
    "play",
    "protocols",
]
