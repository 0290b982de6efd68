"""Keyset paging, with one kind of cursor for every list."""

import base64
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import dataclass
from textwrap import dedent
from typing import Any, Generic, TypeVar

from mycelium import limits
from mycelium.caller import Caller
from mycelium.errors import BadArgument
from mycelium.graph import Read, Record
from mycelium.graph.records import ticks
from mycelium.ids import is_id

R = TypeVar("R", bound=Record)
T = TypeVar("T")


def cursor(position: int, id: str) -> str:
    return base64.urlsafe_b64encode(f"{position}:{id}".encode()).decode().rstrip("=")


def read_cursor(text: str) -> tuple[int, str]:
    try:
        position, _, id = base64.urlsafe_b64decode(text[:200] + "==").decode().partition(":")
        if is_id(id) and 0 <= int(position) < 2**63:
            return int(position), id
    except ValueError:
        pass
    raise BadArgument("This is not a cursor. Pass back one that the server gave you, unchanged.")


@dataclass(frozen=True)
class Page(Generic[T]):
    nodes: Sequence[T]
    has_next_page: bool
    end_cursor: str | None
    count: Callable[[], Awaitable[int]]
    """The length of the whole list, which is worked out only when asked for."""


class Listing(Generic[R]):
    """The nodes that a pattern binds to `n`, newest first."""

    def __init__(self, kind: type[R], name: str, pattern: str, returning: str = "RETURN properties(n) AS node"):
        pattern = dedent(pattern).strip()
        self._kind = kind
        self._count = Read(f"{name}.count", f"{pattern}\nRETURN count(DISTINCT n) AS count")
        self._page = Read(
            f"{name}.page",
            f"{pattern}\n"
            "WITH DISTINCT n WHERE n.created_at < $at OR (n.created_at = $at AND n.id < $id)\n"
            "WITH n ORDER BY n.created_at DESC, n.id DESC LIMIT $limit\n" + dedent(returning).strip(),
        )

    async def page(self, caller: Caller, first: int, after: str | None, /, **parameters: Any) -> Page[R]:
        limits.within("first", first, 0, limits.PAGE_SIZE)
        at, id = (2**63 - 1, "") if after is None else read_cursor(after)
        found = await caller.records(self._kind, self._page, at=at, id=id, limit=first + 1, **parameters)
        nodes = sorted(found, key=lambda node: (node.created_at, node.id), reverse=True)[:first]

        async def count() -> int:
            [row] = await caller.read(self._count, **parameters)
            return int(row["count"])

        end = cursor(ticks(nodes[-1].created_at), nodes[-1].id) if nodes else after
        return Page(nodes, len(found) > first, end, count)
