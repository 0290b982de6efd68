"""Paged lists."""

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


@strawberry.type(description="Where a page ends.")
class PageInfo:
    has_next_page: bool = field("Whether more items follow.")
    end_cursor: str | None = field("Pass it as `after` to get the next page.")


@strawberry.type(description="One page of a list.")
class Connection(Generic[T]):
    nodes: list[T] = field("The items on this page.")
    page_info: PageInfo = derived(lambda page: page, "Where this page ends.")

    @resolver("How many items the whole list has.")
    @staticmethod
    async def total_count(page: strawberry.Parent[Page[Any]]) -> int:
        return await page.count()
