"""How fields are declared.

A resolver returns the core's own record, and a plain field reads the attribute of its name. The helpers here
declare the fields that follow an id to another record.
"""

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Annotated, Any

import strawberry

from mycelium.schema.context import Fetch, Info

Getter = str | Callable[[Any], Any]
"""An attribute's name, or a function of the parent record."""


def field(description: str, **options: Any) -> Any:
    return strawberry.field(description=description, **options)


def resolver(description: str, graphql_type: Any = None) -> Callable[[Callable[..., Any]], Any]:
    """A field with a method behind it. Give its type when the method returns the core's records."""
    return lambda method: field(description, resolver=method, graphql_type=graphql_type)


def optional(description: str) -> Any:
    """An input field that may be left out."""
    return field(description, default=None)


def argument(description: str) -> Any:
    return strawberry.argument(description=description)


def getter(get: Getter) -> Callable[[Any], Any]:
    return attrgetter(get) if isinstance(get, str) else get


def derived(get: Getter, description: str) -> Any:
    read = getter(get)

    def resolve(root: Any) -> Any:
        return read(root)

    return field(description, resolver=resolve)


def one(fetch: Fetch, id: Getter, description: str) -> Any:
    """The record with an id that the parent holds; null if the viewer may not see it."""
    read = getter(id)

    async def resolve(root: Any, info: Info) -> Any:
        return await info.context.load(fetch, read(root))

    return field(description, resolver=resolve)


def many(fetch: Fetch, ids: Getter, description: str) -> Any:
    """The records with ids that the parent holds, less those that the viewer may not see."""
    read = getter(ids)

    async def resolve(root: Any, info: Info) -> Sequence[Any]:
        return await info.context.load_all(fetch, read(root))

    return field(description, resolver=resolve)


def idempotency_key() -> Any:
    return optional("Repeating the call with this key returns the first result. Other input with it is rejected.")


First = Annotated[int, argument("The most items to return.")]
After = Annotated[str | None, argument("The `endCursor` of the page before.")]
