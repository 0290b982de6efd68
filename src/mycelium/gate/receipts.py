"""Receipts: the record that a write was tried, by whom, and how it ended. They hold none of its text."""

from typing import Any

from mycelium.caller import Caller, Role
from mycelium.errors import InputError
from mycelium.graph import Guard, Packed, Record, Step, Unscoped
from mycelium.paging import Listing, Page


class Receipt(Record):
    mutation: str
    person_id: str
    accepted: bool
    errors: Packed[tuple[InputError, ...]] = ()
    result: Packed[dict[str, Any]] = {}  # noqa: RUF012
    repeat_digest: str | None = None
    """Of the person, the mutation and the idempotency key."""
    input_digest: str | None = None
    secret_digest: str | None = None


STORE = Step("receipt.store", "CREATE (r:Receipt) SET r = $receipt")
REPEATED = Guard("receipt.repeated", "MATCH (r:Receipt {repeat_digest: $digest})")
FIRST = Unscoped("receipt.first", "MATCH (r:Receipt {repeat_digest: $digest}) RETURN properties(r) AS node")

_LIST = Listing(
    Receipt,
    "receipt.list",
    """
    MATCH (n:Receipt)
    WHERE ($everyone OR n.person_id = $viewer) AND ($accepted IS NULL OR n.accepted = $accepted)
    """,
)


async def receipts(caller: Caller, first: int, after: str | None, accepted: bool | None) -> Page[Receipt]:
    return await _LIST.page(caller, first, after, everyone=caller.role is Role.ADMIN, accepted=accepted)
