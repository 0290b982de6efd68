"""Relay's global object identification. An id starts with a prefix that names its type, as in `memory_1f…`."""

from dataclasses import dataclass
from typing import Any

import strawberry

from mycelium.core.caller import Caller
from mycelium.schema.context import Context, Fetch
from mycelium.schema.fields import field


@dataclass(frozen=True)
class _Source:
    type: "type[Node]"
    fetch: Fetch


_SOURCES: dict[str, _Source] = {}


def _prefix_of(id: str) -> str:
    return id.partition("_")[0]


@strawberry.interface(description="An object that `node` finds again by its id. More types will come.")
class Node:
    id: strawberry.ID = field("No other object in the org has it, of any type.")

    def __init_subclass__(cls, prefix: str | None = None, fetch: Fetch | None = None) -> None:
        if prefix and fetch:
            cls.add_source(prefix, fetch)

    @classmethod
    def add_source(cls, prefix: str, fetch: Fetch) -> None:
        """Have `node` load ids with this prefix by `fetch`, which must return only what its caller may see."""
        assert prefix not in _SOURCES, f"The ids of {cls.__name__} need a prefix of their own."
        _SOURCES[prefix] = _Source(cls, fetch)

    @classmethod
    def type_name(cls, record: Any) -> str:
        return cls.__name__

    @classmethod
    def resolve_type(cls, record: Any, *_: object) -> str:
        id = record.org.id if isinstance(record, Caller) else record.id  # `Org` reads its fields from the caller.
        return _SOURCES[_prefix_of(id)].type.type_name(record)

    @classmethod
    def is_type_of(cls, record: Any, _: object) -> bool:
        """Strawberry's default wants an instance of the GraphQL class, and resolvers return records."""
        return True


async def load(context: Context, id: str) -> object:
    _ = context.caller  # A bad key is an error whatever the id.
    source = _SOURCES.get(_prefix_of(id))
    return source and await context.load(source.fetch, id)
