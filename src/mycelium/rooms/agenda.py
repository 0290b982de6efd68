"""Building a negotiation's agenda from raised issues or from positions. No language model is used."""

import re
from collections.abc import Iterable, Sequence
from graphlib import CycleError, TopologicalSorter
from typing import Annotated

from pydantic import BaseModel, Field, PlainValidator, ValidationInfo

from mycelium.common import limits
from mycelium.common.errors import InputError, quoted
from mycelium.common.ids import fold
from mycelium.coordination.paths import Pattern
from mycelium.gate import Command, optional_list, required
from mycelium.gate.command import problem
from mycelium.gate.fields import Distinct, Identifier, scrubbed
from mycelium.negotiation import Choice, IssuePreference
from mycelium.negotiation.table import MAX_ISSUES, MAX_OPTIONS
from mycelium.rooms.strategies import Strategy


class Item(BaseModel, frozen=True):
    """An issue on the agenda, with the data needed to turn its decision into a task."""

    name: str
    options: tuple[str, ...]
    after: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    strategies: tuple[Strategy, ...] = ()
    """For the issue that is drafted from an overlap: the tasks that each option stands for."""
    task: str | None = None
    """Only in agendas that 1.0.0 drafted: the options are participants, and the chosen one gets this task."""
    orders: bool = False
    """Only in agendas that 1.0.0 drafted: the others' tasks wait for the chosen participant's."""

    @property
    def suggestion(self) -> Strategy | None:
        return next((strategy for strategy in self.strategies if strategy.suggested_because), None)

    def strategy(self, option: str) -> Strategy | None:
        return next((strategy for strategy in self.strategies if strategy.option == option), None)


class IssueInput(Command):
    """One thing to decide."""

    name: Identifier = required("The issue's name, unique in the negotiation.")
    options: Annotated[list[Identifier], Field(max_length=MAX_OPTIONS)] = required(
        "The ways to decide it. One that names a participant makes them the task's owner."
    )
    after: Distinct[Identifier] = optional_list("The issues whose tasks must be done before this one's.")
    files: Distinct[Pattern] = optional_list("Files or globs on which the task's owner gets a lease.")

    def item(self) -> Item:
        return Item.model_validate(self.model_dump())


def _position(text: str, info: ValidationInfo) -> tuple[Choice, ...]:
    """Parse `budget=high, scope=full`. A comma splits only before another `name=`, so a value may contain commas."""
    if len(text) > limits.SHORT_TEXT:
        raise problem("LIMIT_EXCEEDED", f"`position` has {len(text):,} characters; the limit is {limits.SHORT_TEXT:,}.")
    choices: dict[str, Choice] = {}
    for pair in filter(str.strip, re.split(r"[;\n]|,(?=[^,=]*=|\s*$)", scrubbed(text, info))):
        issue, _, option = (part.strip() for part in pair.partition("="))
        if not all(fold(part) and len(part) <= limits.IDENTIFIER for part in (issue, option)):
            raise problem("INVALID", f"{quoted(pair.strip())} is not a pair. Write `budget=high, scope=full`.")
        if choices.setdefault(fold(issue), Choice(issue=issue, option=option)).option != option:
            raise problem("DUPLICATE", f"The position gives {quoted(issue)} twice.")
    if not 0 < len(choices) <= MAX_ISSUES:
        raise problem("INVALID", f"A position has 1 to {MAX_ISSUES} pairs, as in `budget=high, scope=full`.")
    return tuple(choices.values())


Position = Annotated[tuple[Choice, ...], PlainValidator(_position, json_schema_input_type=str)]


def raised_by(position: Iterable[Choice]) -> list[Item]:
    return [Item(name=choice.issue, options=(choice.option,)) for choice in position]


def preferences_in(position: Iterable[Choice], agenda: Sequence[Item]) -> tuple[IssuePreference, ...]:
    """Turn a position into preferences: issues rank in the order written, and only the named option has any value."""
    items = {fold(item.name): item for item in agenda}
    return tuple(
        IssuePreference(issue=item.name, ranking=tuple(o for o in item.options if fold(o) == fold(choice.option)))
        for choice in position
        for item in [items[fold(choice.issue)]]
    )


def merged(agenda: Sequence[Item], more: Iterable[Item]) -> tuple[Item, ...]:
    """Add issues to an agenda, merging issues and options whose names differ only in letter case."""
    items = {fold(item.name): item for item in agenda}
    for new in more:
        old = items.get(fold(new.name), new.model_copy(update={"options": (), "after": (), "files": ()}))
        both = {name: _union(getattr(old, name), getattr(new, name)) for name in ("options", "after", "files")}
        items[fold(new.name)] = old.model_copy(update=both)
    return tuple(items.values())


def _union(old: Sequence[str], new: Sequence[str]) -> tuple[str, ...]:
    return tuple({fold(text): text for text in (*old, *new, *old)}.values())


def order_errors(agenda: Sequence[Item]) -> list[InputError]:
    order = {fold(item.name): [fold(name) for name in item.after] for item in agenda}
    unknown = [
        f"{quoted(item.name)} comes after {quoted(name)}, which is not an issue."
        for item in agenda
        for name in item.after
        if fold(name) not in order
    ]
    errors = [InputError.at("issues", code="UNKNOWN_NAME", message=message) for message in unknown]
    try:
        TopologicalSorter(order).prepare()
    except CycleError as cycle:
        message = f"The order of the issues forms a cycle: {' → '.join(cycle.args[1])}."
        errors.append(InputError.at("issues", code="CYCLE", message=message))
    return errors
