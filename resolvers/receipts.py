"""The audit log."""

from typing import Annotated, Any

import strawberry

from mycelium.gate import receipt_search
from mycelium.gate.receipt_search import Filter
from mycelium.org.registry import is_operator
from mycelium.schema.context import Info
from mycelium.schema.fields import After, First, argument, field
from mycelium.schema.paging import Connection, Since, Until
from mycelium.schema.receipts import Receipt


def _receipts(description: str, *, oldest_first: bool) -> Any:
    async def resolve(
        info: Info,
        first: First = 50,
        after: After = None,
        accepted: Annotated[
            bool | None, argument("True lists only accepted writes; false, only rejected ones.")
        ] = None,
        access: Annotated[bool | None, argument("True lists only changes of access; false, only the rest.")] = None,
        person: Annotated[str | None, argument("Only calls by this person or named agent, even if retired.")] = None,
        key_id: Annotated[strawberry.ID | None, argument("Only calls made with this key.")] = None,
        kind: Annotated[str | None, argument("Only those whose `mutation` is this, as in `createKey`.")] = None,
        target: Annotated[
            str | None, argument("Only those that have this id, or the person or team of this name, in `targets`.")
        ] = None,
        since: Since = None,
        until: Until = None,
    ) -> object:
        registry, key = info.context.connection.registry, info.context.connection.key
        caller = await registry.operator(key) if key and is_operator(registry.services, key) else info.context.caller
        wanted = Filter(accepted, access, person, key_id, kind, target, since, until)
        return await receipt_search.receipts(caller, wanted, first, after, oldest_first=oldest_first)

    return field(description, resolver=resolve, graphql_type=Connection[Receipt])


@strawberry.type
class Queries:
    receipts: Connection[Receipt] = _receipts(
        "The receipts of your mutations or, for an admin, everyone's. Newest first.", oldest_first=False
    )
    receipt_log: Connection[Receipt] = _receipts(
        "The same as `receipts`, in the order of their commits. Resuming from a cursor misses and repeats none.",
        oldest_first=True,
    )
