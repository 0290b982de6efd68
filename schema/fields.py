"""Helpers for declaring GraphQL fields.

A resolver returns a subject's own record, and a plain field reads the attribute of the same name. `one` and `many`
declare the fields that follow an id to another record.
"""

from collections.abc import Callable
from enum import Enum
from operator import attrgetter
from typing import Annotated, Any

import strawberry

from mycelium.schema.context import Fetch, Info

Getter = str | Callable[[Any], Any]
"""An attribute's name, or a function of the parent record."""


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

    def resolve(root: Any) -> Any:
        return read(root)

    return field(description, resolver=resolve)


def one(fetch: Fetch, id: Getter, description: str, **options: Any) -> Any:
    """A field that loads the record whose id the parent has. Null if the viewer may not see it."""
    read = getter(id)

    def resolve(root: Any, info: Info) -> Any:
        if (wanted := read(root)) is None:
            return None
        return info.context.from_directory(fetch, wanted) or info.context.load(fetch, wanted)

    return field(description, resolver=resolve, **options)


def many(fetch: Fetch, ids: Getter, description: str, **options: Any) -> Any:
    """A field that loads the records whose ids the parent has, except those that the viewer may not see."""
    read = getter(ids)

    def resolve(root: Any, info: Info) -> Any:
        wanted = list(read(root))
        return wanted and info.context.load_all(fetch, wanted)

    return field(description, resolver=resolve, **options)


First = Annotated[int, argument("The most items to return.")]
After = Annotated[str | None, argument("The `endCursor` of the page before, or the `cursor` of an edge.")]
