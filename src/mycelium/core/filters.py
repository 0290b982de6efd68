"""Checks that the filters of all lists share. None means that the filter was left out."""

from collections.abc import Sequence

from mycelium.common.errors import BadArgument
from mycelium.common.ids import is_id


def an_id(argument: str, value: str | None) -> str | None:
    if value is not None and not is_id(value):
        raise BadArgument(f"`{argument}` must be an id.")
    return value


def any_of(argument: str, values: Sequence[str] | None) -> list[str] | None:
    """An empty list is refused, because some callers would mean "all" by it, and others "none"."""
    if values is not None and not values:
        raise BadArgument(f"`{argument}` is empty. Name at least one, or leave it out.")
    return None if values is None else sorted(set(values))
