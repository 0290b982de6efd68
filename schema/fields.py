"""Helpers for declaring GraphQL fields.

A resolver returns a subject's own record, and a plain field reads the attribute of the same name. `one` and `many`
declare the fields that follow an id to another record.
"""

from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum
from operator import attrgetter
from typing import Annotated, Any

import strawberry

from mycelium.schema.context import Fetch, Info

Getter = str | Callable[[Any], Any]
"""An attribute's name, or a function of the parent record."""

SHORTCUT = "shortcut"


@dataclass(frozen=True)
class Shortcut:
    """A field's metadata, with which `resolvers/execution/executor.py` answers it in fewer steps."""

    resolve: Callable[[Any, Any], Any]
    """Its resolver, which needs nothing of `info` but `context`."""
    read: Callable[[Any], Any]
    reads_ids: bool
    """Whether `read` gives the ids to load, and not the field's value."""


def field(description: str, **options: Any) -> Any:
    return strawberry.field(description=description, **options)


def resolver(description: str, graphql_type: Any = None) -> Callable[[Callable[..., Any]], Any]:
    """A field that a method resolves. Pass `graphql_type` if the method returns records and not GraphQL types."""
    return lambda method: field(description, resolver=method, graphql_type=graphql_type)


def argument(description: str) -> Any:
    return strawberry.argument(description=description)


def enum(kind: type[Enum], description: str, **values: str) -> None:
    """Publish a Python enum in the schema, with a description for each of its values."""
    published: Any = strawberry.enum(kind, description=description)
    for value in published.__strawberry_definition__.values:
        value.description = values.get(value.name)


def getter(get: Getter) -> Callable[[Any], Any]:
    return attrgetter(get) if isinstance(get, str) else get


def derived(get: Getter, description: str) -> Any:
    read = getter(get)

    def resolve(root: Any, info: Info) -> Any:
        return read(root)

    return _with_shortcut(Shortcut(resolve, read, reads_ids=False), description)


def one(fetch: Fetch, id: Getter, description: str, **options: Any) -> Any:
    """A field that loads the record whose id the parent has. Null if the viewer may not see it."""
    read = getter(id)

    def resolve(root: Any, info: Info) -> Any:
        if (wanted := read(root)) is None:
            return None
        return info.context.from_directory(fetch, wanted) or info.context.load(fetch, wanted)

    return _with_shortcut(Shortcut(resolve, read, reads_ids=True), description, **options)


def many(fetch: Fetch, ids: Getter, description: str, **options: Any) -> Any:
    """A field that loads the records whose ids the parent has, except those that the viewer may not see."""
    read = getter(ids)

    def resolve(root: Any, info: Info) -> Any:
        if not (wanted := list(read(root))):
            return []
        cached = [info.context.from_directory(fetch, id) for id in dict.fromkeys(wanted)]
        return cached if all(cached) else info.context.load_all(fetch, wanted)

    return _with_shortcut(Shortcut(resolve, read, reads_ids=True), description, **options)


def _with_shortcut(shortcut: Shortcut, description: str, **options: Any) -> Any:
    return field(description, resolver=shortcut.resolve, metadata={SHORTCUT: shortcut}, **options)


First = Annotated[int, argument("The most items to return.")]
After = Annotated[str | None, argument("The `endCursor` of the page before, or the `cursor` of an edge.")]
