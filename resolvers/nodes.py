"""Finding any object by its id, which is how Relay refetches."""

import asyncio
from typing import Annotated

import strawberry

from mycelium.common import limits
from mycelium.schema import node
from mycelium.schema.context import Info
from mycelium.schema.fields import argument, resolver
from mycelium.schema.node import Node


@strawberry.type
class Queries:
    @resolver("Any object by its id; null if there is none that you may see.", Node | None)
    async def node(self, info: Info, id: Annotated[strawberry.ID, argument("The object's id.")]) -> object:
        return await node.load(info.context, id)

    @resolver("What `node` gives for each id, in their order.", list[Node | None])
    async def nodes(
        self, info: Info, ids: Annotated[list[strawberry.ID], argument(f"Up to {limits.LIST_ITEMS} ids.")]
    ) -> object:
        _ = info.context.caller  # A bad key is an error even with no ids.
        limits.check_range("ids", len(ids), 0, limits.LIST_ITEMS)
        return await asyncio.gather(*(node.load(info.context, id) for id in ids))
