"""Paged lists, as Relay's connections. `nodes` is a shortcut for clients that need no cursor for each item."""

from datetime import datetime
from typing import Annotated, Any, Generic, TypeVar

import strawberry

from mycelium.core.paging import Order, Page
from mycelium.schema.fields import argument, derived, enum, field, resolver

T = TypeVar("T")

enum(Order, "The order of a list.", NEWEST_FIRST="The latest item comes first.", OLDEST_FIRST="The earliest does.")

InOrder = Annotated[Order, argument("Which end of the list to start from.")]
Since = Annotated[datetime | None, argument("Only from this time on.")]
Until = Annotated[datetime | None, argument("Only before this time.")]


@strawberry.type(description="Where a page is in its list.")
class PageInfo:
    has_next_page: bool = field("Whether more items follow.")
    end_cursor: str | None = field("Pass it as `after` to get the next page. An empty page keeps your place.")
    has_previous_page: bool = field("Whether this page continues from an earlier item.")
    start_cursor: str | None = field("The cursor of its first item; null if it is empty.")


@strawberry.type(description="An item, and its place in a list.")
class Edge(Generic[T]):
    cursor: str = field("Pass it as `after` to get the items that follow this one.")
    node: T = field("The item.")


def _edges(page: Page[Any]) -> list[Edge[Any]]:
    return [Edge(cursor=cursor, node=node) for cursor, node in zip(page.cursors, page.nodes, strict=True)]


@strawberry.type(description="One page of a list.")
class Connection(Generic[T]):
    nodes: list[T] = field("The items on this page.")
    edges: list[Edge[T]] = derived(_edges, "The same items, each with its cursor.")
    page_info: PageInfo = derived(lambda page: page, "Where this page is in the list.")

    @resolver("How many items the whole list has.")
    @staticmethod
    async def total_count(page: strawberry.Parent[Page[Any]]) -> int:
        return await page.count()
