"""Validates the content of preferences and offers."""

import math
from collections.abc import Iterator, Sequence

from mycelium.negotiation.model import Choice, Issue, IssuePreference, StatePreferences, Table
from mycelium.negotiation.outcomes import pattern_of, permitted
from mycelium.negotiation.problems import Problem, quoted_list
from mycelium.negotiation.table import fold

MAX_RULED_OUT = 100

Path = tuple[str, ...]


def preference_problems(table: Table, move: StatePreferences) -> Iterator[Problem]:
    """Every problem with the content of the preferences. Whether it is the seat's turn is checked by the referee."""
    yield from _fraction_problems("The reservation", move.reservation, ("reservation",))
    yield from _reference_problems(
        "issue",
        [issue.name for issue in table.issues],
        [(stated.issue, ("issues", str(index), "issue")) for index, stated in enumerate(move.issues)],
    )
    issues = {fold(issue.name): issue for issue in table.issues}
    weighted = any(stated.weight is not None for stated in move.issues)
    for index, stated in enumerate(move.issues):
        path = ("issues", str(index))
        if weighted:
            yield from _weight_problems(stated.weight, (*path, "weight"))
        yield from _option_problems(issues.get(fold(stated.issue)), stated, path)
    yield from list(_ruled_out_problems(table, move.ruled_out)) or _no_plan_left_problems(table, move.ruled_out)


def offer_problems(table: Table, choices: Sequence[Choice]) -> Iterator[Problem]:
    """Everything that keeps these choices from being one whole plan."""
    yield from _choice_problems(table, choices, ("choices",))
    chosen = {fold(choice.issue) for choice in choices}
    for issue in table.issues:
        if fold(issue.name) not in chosen:
            message = f"An offer settles every issue. For {issue.name!r}, choose from {quoted_list(issue.options)}."
            yield Problem(code="INVALID", path=("choices",), message=message)


def _ruled_out_problems(table: Table, entries: Sequence[Sequence[Choice]]) -> Iterator[Problem]:
    if len(entries) > MAX_RULED_OUT:
        message = f"Rule out at most {MAX_RULED_OUT} options or combinations, not {len(entries):,}."
        yield Problem(code="LIMIT_EXCEEDED", path=("ruledOut",), message=message)
        return
    for index, entry in enumerate(entries):
        path = ("ruledOut", str(index))
        if not entry:
            yield Problem(code="INVALID", path=path, message="Name at least one option to rule out.")
        yield from _choice_problems(table, entry, path)


def _no_plan_left_problems(table: Table, entries: Sequence[Sequence[Choice]]) -> Iterator[Problem]:
    """Ruling out every plan can only end in no deal, and a sealed slip is one that nobody else can point out."""
    patterns = {pattern_of(table, entry) for entry in entries}
    if not patterns or permitted(tuple(len(issue.options) for issue in table.issues), patterns).any():
        return
    emptied = [
        issue.name
        for row, issue in enumerate(table.issues)
        if all(((row, column),) in patterns for column in range(len(issue.options)))
    ]
    what = f"every option of {quoted_list(emptied)}" if emptied else "every possible plan"
    message = f"This rules out {what}, so nothing could be agreed. Leave at least one open."
    yield Problem(code="INVALID", path=("ruledOut",), message=message)


def _choice_problems(table: Table, choices: Sequence[Choice], path: Path) -> Iterator[Problem]:
    named = [(choice.issue, (*path, str(index), "issue")) for index, choice in enumerate(choices)]
    yield from _reference_problems("issue", [issue.name for issue in table.issues], named)
    issues = {fold(issue.name): issue for issue in table.issues}
    for index, choice in enumerate(choices):
        if issue := issues.get(fold(choice.issue)):
            yield from _reference_problems("option", issue.options, [(choice.option, (*path, str(index), "option"))])


def _weight_problems(weight: float | None, path: Path) -> Iterator[Problem]:
    if weight is None:
        message = "Give every issue a weight, or give none and list the issues most important first."
        yield Problem(code="INVALID", path=path, message=message)
    elif not 0 <= weight < math.inf:
        yield Problem(code="INVALID", path=path, message="A weight must be a finite number, 0 or more.")


def _option_problems(issue: Issue | None, stated: IssuePreference, path: Path) -> Iterator[Problem]:
    if stated.values and stated.ranking:
        yield Problem(code="INVALID", path=path, message="Give `values` or `ranking`, not both.")
    elif not stated.values and not stated.ranking and stated.weight != 0:
        options = f" The options are {quoted_list(issue.options)}." if issue else ""
        message = f"Give `values` or `ranking`, or leave out an issue that you don't mind about.{options}"
        yield Problem(code="INVALID", path=path, message=message)

    valued = []
    for index, entry in enumerate(stated.values or ()):
        valued.append((entry.option, (*path, "values", str(index), "option")))
        yield from _fraction_problems("A value", entry.value, (*path, "values", str(index), "value"))
    if issue:
        ranked = [(option, (*path, "ranking")) for option in stated.ranking or ()]
        yield from _reference_problems("option", issue.options, valued)
        yield from _reference_problems("option", issue.options, ranked)


def _fraction_problems(subject: str, number: float, path: Path) -> Iterator[Problem]:
    if not 0 <= number <= 1:  # NaN fails every comparison.
        yield Problem(code="INVALID", path=path, message=f"{subject} must be a number from 0 to 1.")


def _reference_problems(noun: str, valid: Sequence[str], given: list[tuple[str, Path]]) -> Iterator[Problem]:
    known = set(map(fold, valid))
    seen: set[str] = set()
    for name, path in given:
        key = fold(name)
        if key not in known:
            message = f"There is no {noun} {name!r}. Choose from {quoted_list(valid)}."
            yield Problem(code="UNKNOWN_NAME", path=path, message=message)
        elif key in seen:
            message = f"The {noun} {name!r} is listed more than once."
            yield Problem(code="DUPLICATE", path=path, message=message)
        seen.add(key)
