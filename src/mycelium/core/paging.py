"""Keyset paging, with one kind of cursor for every list."""

import asyncio
import base64
from bisect import bisect_right
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from functools import cache, partial
from textwrap import dedent
from typing import Any, Generic, TypeVar

from mycelium.common import limits
from mycelium.common.errors import BadArgument, LimitExceeded
from mycelium.common.ids import fold, is_id, only_ids
from mycelium.core.caller import Caller
from mycelium.core.directory import N, Roster
from mycelium.core.spans import END_OF_TIME, Place, Span, SpanSearch
from mycelium.graph import Read, Record
from mycelium.graph.records import ticks

R = TypeVar("R", bound=Record)
T = TypeVar("T")

# Lists are compared, so that no index serves `n.id < $id`: that is engine fault 9.
_PAST_CURSOR = "n.created_at <= $at AND [n.created_at, n.id] < [$at, $id]"
_WRONG_LIST = "This cursor belongs to another list. Pass one that this field gave you."
_BY_NAME = "directory"
_ALL_TIME = Span()


def cursor(position: int, id: str, list_name: str = "") -> str:
    """Encode a cursor. Inbox cursors have no `list_name`, because their `id`, the session's, identifies the list."""
    return base64.urlsafe_b64encode(f"{position}:{id}:{list_name}".encode()).decode().rstrip("=")


def read_cursor(text: str, list_name: str = "") -> tuple[int, str]:
    try:
        position, id, origin = base64.urlsafe_b64decode(text[:200] + "==").decode().split(":")
        if is_id(id) and 0 <= int(position) < 2**63:
            if origin != list_name:
                raise BadArgument(_WRONG_LIST)
            return int(position), id
    except ValueError:
        pass
    raise BadArgument("This is not a cursor. Pass back one that the server gave you, unchanged.")


def _start(first: int, after: str | None, list_name: str) -> tuple[int, str]:
    limits.check_range("first", first, 0, limits.PAGE_SIZE)
    return (2**63 - 1, "") if after is None else read_cursor(after, list_name)


@dataclass(frozen=True)
class Page(Generic[T]):
    nodes: Sequence[T]
    cursors: Sequence[str]
    """The cursor of each node."""
    has_next_page: bool
    after: str | None
    """The cursor of the item before this page. None on a list's first page."""
    count: Callable[[], Awaitable[int]]
    """Returns the length of the whole list. A callback, so that the count runs only if the client selects it."""
    resume_cursor: str | None = None
    """Where to go on from if this page is empty, for a list that has a cursor even before its first item."""

    @property
    def has_previous_page(self) -> bool:
        return self.after is not None

    @property
    def start_cursor(self) -> str | None:
        return self.cursors[0] if self.cursors else None

    @property
    def end_cursor(self) -> str | None:
        """An empty page keeps the caller's place, so that polling with it never starts the list again."""
        return self.cursors[-1] if self.cursors else self.resume_cursor or self.after


class Listing(Generic[R]):
    """A paged list of the nodes that a Cypher pattern binds to `n`, newest first.

    Each page sorts all that the pattern matches. If that can be much of the org, use an `IndexedListing`.
    """

    def __init__(self, kind: type[R], name: str, pattern: str, returning: str = "RETURN properties(n) AS node"):
        pattern = dedent(pattern).strip()
        self._kind, self.name = kind, name
        self._count = Read(f"{name}.count", f"{pattern}\nRETURN count(DISTINCT n) AS count")
        self._page = Read(
            f"{name}.page",
            f"{pattern}\n"
            f"WITH DISTINCT n WHERE {_PAST_CURSOR}\n"
            "WITH n ORDER BY n.created_at DESC, n.id DESC LIMIT $limit\n" + dedent(returning).strip(),
        )

    async def page(self, caller: Caller, first: int, after: str | None, /, **parameters: Any) -> Page[R]:
        at, id = _start(first, after, self.name)
        found = await caller.records(self._kind, self._page, at=at, id=id, limit=first + 1, **parameters)
        nodes = sorted(found, key=lambda node: (node.created_at, node.id), reverse=True)[:first]
        count = partial(self.count, caller, **parameters)
        return Page(nodes, [self.cursor_at(node) for node in nodes], len(found) > first, after, count)

    async def count(self, caller: Caller, /, **parameters: Any) -> int:
        [row] = await caller.read(self._count, **parameters)
        return int(row["count"])

    def cursor_at(self, node: R) -> str:
        return cursor(ticks(node.created_at), node.id, self.name)


class Order(StrEnum):
    NEWEST_FIRST = "NEWEST_FIRST"
    OLDEST_FIRST = "OLDEST_FIRST"


@dataclass(frozen=True)
class Period:
    """A query's `since` and `until`. A time with no zone is taken as UTC."""

    since: datetime | None = None
    until: datetime | None = None

    @property
    def span(self) -> Span:
        def position(time: datetime) -> int:
            return min(max(ticks(time if time.tzinfo else time.replace(tzinfo=UTC)), 0), END_OF_TIME)

        return Span(position(self.since) if self.since else 0, position(self.until) if self.until else END_OF_TIME)


class IndexedListing:
    """A paged list of all the nodes of a label, for a list that can be as large as the org.

    A page's cost does not grow with the list, provided that `position` and what `filters` compare are indexed.
    `SpanSearch` explains the arguments.
    """

    def __init__(
        self, name: str, label: str, filters: Mapping[str, str], position: str = "created_at", linked: str = ""
    ) -> None:
        self.name, self.search = name, SpanSearch(name, label, position, filters, linked)

    async def page(
        self,
        caller: Caller,
        load: Callable[[Sequence[Place]], Awaitable[Mapping[str, T]]],
        first: int,
        after: str | None,
        given: Mapping[str, Any],
        span: Span = _ALL_TIME,
        order: Order = Order.NEWEST_FIRST,
    ) -> Page[T]:
        """`given` has the filters' values. `load` returns items by id; for any that it leaves out, more are read."""
        start = Place(*_start(first, after, self.name))
        last, limit = None if after is None else start, first + 1
        found: list[tuple[Place, T]] = []
        read = 0
        while len(found) <= first:
            places = await self.search.places(caller, span, given, last, limit, order is Order.OLDEST_FIRST)
            items = await load(places) if places else {}
            found += [(place, items[place.id]) for place in places if place.id in items]
            if len(places) < limit:
                break
            # Loading is the dear part, so read twice what the share that has passed so far suggests, and no more.
            read += len(places)
            enough = 2 * (first + 1 - len(found)) * read // max(len(found), 1)
            last, limit = places[-1], min(enough, 2 * limit, limits.PAGE_SIZE)
        cursors = [cursor(*place, self.name) for place, _ in found[:first]]
        count = partial(self.search.count, caller, span, given)
        return Page([item for _, item in found[:first]], cursors, len(found) > first, after, count)

    async def page_by_id(
        self,
        caller: Caller,
        by_id: Callable[[Caller, Sequence[str]], Awaitable[Mapping[str, T]]],
        first: int,
        after: str | None,
        given: Mapping[str, Any],
    ) -> Page[T]:
        """A page of the newest, loaded by a subject's `by_id`."""
        return await self.page(caller, lambda places: by_id(caller, [each.id for each in places]), first, after, given)


def check_listed_items(items: int) -> None:
    if items > limits.WALKED_ITEMS:
        raise LimitExceeded(
            f"The query lists too much of the org; the limit is {limits.WALKED_ITEMS:,} items. Nest less."
        )


class NestedListing:
    """A `Listing` for each of many parents, such as each team's sessions. The pattern gets a parent's id as `owner`.

    Batched to avoid N+1 queries: one query finds all the pages, one fetch loads the records, and one query counts.
    A batch sorts all that it matches. So a list that can be as large as the org also gives `indexed`, a label and an
    indexed condition on `$owner` that mean the same as the pattern. Those find the page of a single parent.
    """

    def __init__(self, name: str, pattern: str, indexed: tuple[str, str] | None = None) -> None:
        self._search = indexed and SpanSearch(name, indexed[0], "created_at", {"owner": indexed[1]})
        pattern = f"UNWIND $owners AS owner\n{dedent(pattern).strip()}"
        self._name = name
        self._counts = Read(f"{name}.counts", f"{pattern}\nRETURN owner, count(DISTINCT n) AS count")
        self._pages = Read(
            f"{name}.pages",
            f"{pattern}\n"
            f"WITH DISTINCT owner, n WHERE {_PAST_CURSOR}\n"
            "WITH owner, n.created_at AS at, n.id AS id ORDER BY at DESC, id DESC\n"
            "WITH owner, collect([at, id]) AS places\n"
            "RETURN owner, places[..$limit] AS places",
        )

    async def pages(
        self,
        caller: Caller,
        owners: Sequence[str],
        fetch: Callable[[Caller, Sequence[str]], Awaitable[Mapping[str, T]]],
        first: int,
        after: str | None,
        /,
        **parameters: Any,
    ) -> dict[str, Page[T]]:
        start = Place(*_start(first, after, self._name))
        parameters["owners"] = only_ids(owners)
        places = await self._places(caller, start, first + 1, parameters)
        wanted = [id for found in places.values() for _, id in found[:first]]
        check_listed_items(len(wanted))
        records = await fetch(caller, wanted)

        async def count_all() -> dict[str, int]:
            return {row["owner"]: row["count"] for row in await caller.read(self._counts, **parameters)}

        counts = cache(lambda: asyncio.ensure_future(count_all()))

        def page(owner: str) -> Page[T]:
            async def count() -> int:
                return (await counts()).get(owner, 0)

            found = places.get(owner, [])
            shown = [(at, id) for at, id in found[:first] if id in records]
            cursors = [cursor(at, id, self._name) for at, id in shown]
            return Page([records[id] for _, id in shown], cursors, len(found) > first, after, count)

        return {owner: page(owner) for owner in parameters["owners"]}

    async def _places(
        self, caller: Caller, start: Place, limit: int, parameters: dict[str, Any]
    ) -> dict[str, list[Place]]:
        if self._search and len(parameters["owners"]) == 1:
            [owner], after = parameters["owners"], start if start.id else None
            return {owner: await self._search.places(caller, _ALL_TIME, {"owner": owner}, after, limit, False)}
        rows = await caller.read(self._pages, at=start.position, id=start.id, limit=limit, **parameters)
        return {row["owner"]: row["places"] for row in rows}


def page_by_place(
    list_name: str, items: Sequence[T], place: Callable[[T], tuple[int, str]], first: int, after: str | None
) -> Page[T]:
    """Page a list that is computed and not stored, in rising order of `place`: an item's position and id."""
    start = _start(first, after, list_name)
    rest = sorted((item for item in items if after is None or place(item) > start), key=place)
    nodes = rest[:first]

    async def count() -> int:
        return len(items)

    return Page(nodes, [cursor(*place(node), list_name) for node in nodes], len(rest) > first, after, count)


def page_by_name(roster: Roster[N], entries: Sequence[N], first: int, after: str | None) -> Page[N]:
    """Page `entries`, a subset of `roster` sorted by name. Entries are never deleted, so cursors stay valid."""
    _, id = _start(first, after, _BY_NAME)
    if id and id not in roster:
        raise BadArgument(_WRONG_LIST)
    start = bisect_right(entries, fold(roster[id].name), key=lambda entry: fold(entry.name)) if id else 0
    nodes = entries[start : start + first]

    async def count() -> int:
        return len(entries)

    return Page(nodes, [cursor(0, node.id, _BY_NAME) for node in nodes], start + first < len(entries), after, count)
