"""Commands: a mutation's input once it is checked, scrubbed and resolved against the graph."""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, partial
from typing import Any, Self, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError, ValidationInfo
from pydantic.alias_generators import to_camel
from pydantic_core import CoreSchema, ErrorDetails, PydanticCustomError, core_schema

from mycelium.common import limits, tasks
from mycelium.common.errors import BadArgument, InputError, LimitExceeded, Rejected, quoted
from mycelium.core.caller import Caller
from mycelium.core.directory import Directory, Roster
from mycelium.gate.change import Change
from mycelium.graph import Unchanged

Raw = Mapping[str, Any]
"""Unvalidated input from GraphQL, with nulls removed. Only its types have been checked."""

_ADVICE = {
    "missing": "is required",
    "too_short": "has too few items; it needs at least {min_length}",
    "too_long": "has too many items; the limit is {max_length}",
    "greater_than": "must be more than {gt}",
    "greater_than_equal": "must be {ge} or more",
    "less_than_equal": "is too large; the limit is {le}",
    "finite_number": "must be a finite number",
}
"""The end of an error message, for each of Pydantic's error types."""


def problem(code: str, message: str) -> PydanticCustomError:
    """Build the error that a field validator raises. It becomes an `InputError` with this code in the receipt."""
    return PydanticCustomError(code, "{message}", {"message": message})


@dataclass(frozen=True)
class ValidationContext:
    """Passed to Pydantic validators as `info.context`. `found` has the records that were fetched for each `Lookup`."""

    change: Change
    found: Mapping["Lookup", Mapping[str, Any]]


def change_of(info: ValidationInfo) -> Change:
    assert isinstance(info.context, ValidationContext)
    return info.context.change


class Resolved:
    """An annotation for a field that the client sends as an id or a name, and that validation turns into a record."""

    @property
    def arrives_as_id(self) -> bool:
        return False

    def resolve(self, given: str, info: ValidationInfo) -> Any:
        raise NotImplementedError

    def __get_pydantic_core_schema__(self, *_: object) -> CoreSchema:
        return core_schema.with_info_plain_validator_function(self.resolve)


@dataclass(frozen=True)
class Lookup(Resolved):
    """Resolves an id to a record that the caller may see, and adds `guard` so that it is unchanged at commit."""

    noun: str
    fetch: Callable[[Caller, Sequence[str]], Awaitable[Mapping[str, Any]]]
    guard: Unchanged
    suggest: Callable[[Caller, str], Awaitable[str]] | None = None
    """Set only when the lookup is by name instead of id: builds the error message for an unknown name."""

    @property
    def arrives_as_id(self) -> bool:
        return self.suggest is None

    async def find(self, caller: Caller, ids: Sequence[str]) -> Mapping[str, Any]:
        """Map each id to its record, or to the validation error to raise for it."""
        found = dict(await self.fetch(caller, ids))
        for id in set(ids) - found.keys():
            if self.suggest:
                found[id] = problem("UNKNOWN_NAME", await self.suggest(caller, id))
            else:
                found[id] = problem("NOT_FOUND", f"There is no {self.noun} {quoted(id)}.")
        return found

    def resolve(self, given: str, info: ValidationInfo) -> Any:
        assert isinstance(info.context, ValidationContext)
        if isinstance(record := info.context.found[self][given], Exception):
            raise record
        info.context.change.assume(self.guard, record)
        info.context.change.touch(record.id)
        return record


@dataclass(frozen=True)
class InDirectory(Resolved):
    """Resolves the name of a person, team or component, and guards against a change of the directory."""

    roster: Callable[[Directory], Roster[Any]]

    def resolve(self, given: str, info: ValidationInfo) -> Any:
        change = change_of(info)
        entries = self.roster(change.caller.directory)
        if (entry := entries.named(given[: limits.IDENTIFIER])) is None:
            raise problem("UNKNOWN_NAME", entries.unknown(given))
        change.assume_directory()
        change.touch(entry.id)
        return entry


def required(description: str, **options: Any) -> Any:
    return Field(description=description, **options)


def optional(description: str, default: Any = None, **options: Any) -> Any:
    """Declare an optional field. The GraphQL schema shows the default, and allows null only if that is None."""
    return Field(default, description=description, **options)


def optional_list(description: str, **options: Any) -> Any:
    """Declare a list field that is empty when it is omitted or null."""
    return Field(default_factory=list, description=description, **options)


class Command(BaseModel):
    """A mutation's input. `schema/inputs.py` derives the GraphQL input type, using the docstring as its description."""

    model_config = ConfigDict(frozen=True, extra="forbid", hide_input_in_errors=True)

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        """Override to check several fields together. It gets raw input so that it runs even if a field is invalid."""
        return []

    @classmethod
    async def checked(cls, change: Change, raw: Raw, *, large: bool = False) -> Self:
        """Validate `raw` and resolve its ids and names, or raise `Rejected` with every error found."""
        caller = change.caller
        wanted: dict[Lookup, list[str]] = defaultdict(list)
        for name, lookup in _lookups(cls):
            value = raw.get(name, [])
            if ids := value[: limits.LIST_ITEMS + 1] if isinstance(value, list) else [value]:
                wanted[lookup] += ids
        found = await tasks.together(lookup.find(caller, ids) for lookup, ids in wanted.items())
        context = ValidationContext(change, dict(zip(wanted, found, strict=True)))

        validate = partial(cls.model_validate, raw, context=context)
        try:
            command = await asyncio.to_thread(validate) if large else validate()
        except ValidationError as invalid:
            errors = [_input_error(error) for error in invalid.errors(include_input=False)]
            if not any(error["type"] == "too_long" for error in invalid.errors(include_input=False)):
                errors += await cls.cross_check(caller, raw)
            raise Rejected(*errors) from None
        if errors := await cls.cross_check(caller, raw):
            raise Rejected(*errors)
        return command

    @classmethod
    async def of_argument(cls, caller: Caller, name: str, raw: Raw) -> Self:
        """Validate a query's argument. A query has no receipt, so the first fault is raised as an error."""
        try:
            return await cls.checked(Change(name, caller), raw)
        except Rejected as rejected:
            first = rejected.errors[0]
            failure = LimitExceeded if first.code == "LIMIT_EXCEEDED" else BadArgument
            place = f"`{'.'.join(filter(None, [name, *first.path]))}`"
            raise failure(first.message if place in first.message else f"In {place}: {first.message}") from None


@cache
def _lookups(command: type[Command]) -> list[tuple[str, Lookup]]:
    def within(annotations: Sequence[Any]) -> Iterator[Lookup]:
        for annotation in annotations:
            if isinstance(annotation, Lookup):
                yield annotation
            else:
                yield from within(get_args(annotation))

    return [
        (each.alias or name, lookup)
        for name, each in command.model_fields.items()
        for lookup in within([*each.metadata, each.annotation])
    ]


def _input_error(error: ErrorDetails) -> InputError:
    path = [to_camel(part) if isinstance(part, str) else part for part in error["loc"]]
    kind, facts = error["type"], error.get("ctx", {})
    if kind.isupper():
        return InputError.at(*path, code=kind, message=error["msg"])
    label = next((part for part in reversed(path) if isinstance(part, str)), "input")
    code = "LIMIT_EXCEEDED" if kind in ("too_long", "less_than_equal") else "INVALID"
    numbers = {name: f"{fact:,.15g}" for name, fact in facts.items() if isinstance(fact, int | float)}
    advice = _ADVICE.get(kind, "is not valid").format_map(numbers)
    return InputError.at(*path, code=code, message=f"`{label}` {advice}.")
