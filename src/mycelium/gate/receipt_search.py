"""Lists and filters receipts, in commit order or its reverse."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from mycelium.common import limits
from mycelium.common.errors import BadArgument, quoted
from mycelium.common.ids import is_id
from mycelium.core import paging
from mycelium.core.caller import Caller, Role
from mycelium.core.paging import IndexedListing, Order, Page, Period
from mycelium.core.spans import Place, Span
from mycelium.gate.receipts import Receipt, ReceiptPart, is_operators
from mycelium.graph import Read, Unscoped

_KIND = re.compile(r"[A-Za-z][A-Za-z0-9]{0,99}")

_LIST = IndexedListing(
    "receipt.list",
    "Receipt",
    {
        "access": "$access IN n.tags",
        "accepted": "$accepted IN n.tags",
        "key": "n.key_id = $key",
        "person": "n.person_id = $person",
        "mutation": "n.mutation = $mutation",
        "since": "n.created_at >= $since",
        "until": "n.created_at < $until",
        # The first condition is for the index. The second keeps the targets that only admins see from anyone else.
        "target": "($target IN n.targets OR n.position IN $bulk_positions)\n"
        "  AND (n.id IN $bulk_ids OR $target IN CASE WHEN $is_admin THEN n.targets ELSE n.targets[..n.named] END)",
    },
    position="position",
)
_AT = Read(
    "receipt.at", "MATCH (n:Receipt) WHERE n.position IN $positions AND n.id IN $ids RETURN properties(n) AS node"
)
_WITH_TARGET_IN_PART = Read(
    "receipt.with_target_in_part",
    """
    MATCH (any p:ReceiptPart) WHERE $target IN p.targets WITH p MATCH (p)<-[:CONTINUED_IN]-(n:Receipt)
    WHERE $is_admin OR (n.named > p.start AND $target IN p.targets[..n.named - p.start])
    RETURN n.position AS position, n.id AS id
    """,
)
_LAST, _LAST_OF_OPERATOR = (
    Unscoped(name, f"MATCH (o:{root}) RETURN coalesce(o.last_receipt, 0) AS position")
    for name, root in (("receipt.last", "Org"), ("registry.last_receipt", "Registry"))
)
_BY_ID = Read("receipt.by_id", "MATCH (n:Receipt) WHERE n.id IN $ids RETURN properties(n) AS node")
_PARTS = Read(
    "receipt.parts",
    """
    MATCH (r:Receipt {position: $position})-[:CONTINUED_IN]->(p:ReceiptPart) WHERE r.id = $id
    RETURN properties(p) AS node ORDER BY p.start
    """,
)


@dataclass(frozen=True)
class Filter:
    """The arguments of the `receipts` query, as the caller gave them."""

    accepted: bool | None = None
    access: bool | None = None
    person: str | None = None
    key_id: str | None = None
    kind: str | None = None
    target: str | None = None
    since: datetime | None = None
    until: datetime | None = None


def cursor_of(receipt: Receipt) -> str | None:
    return paging.cursor(receipt.position, receipt.id, _LIST.name) if receipt.position else None


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Receipt]:
    return {id: await _whole(caller, receipt) for id, receipt in (await caller.by_id(Receipt, _BY_ID, ids)).items()}


async def receipts(
    caller: Caller, wanted: Filter, first: int, after: str | None, *, oldest_first: bool = False
) -> Page[Receipt]:
    given = _parameters(caller, wanted)
    if given["target"]:
        bulk = await caller.read(_WITH_TARGET_IN_PART, target=given["target"])
        given |= {"bulk_positions": [row["position"] for row in bulk], "bulk_ids": [row["id"] for row in bulk]}
    # Read no further than this. A later write could otherwise land in a span that was already read, and be skipped.
    [last] = await caller.read(_LAST_OF_OPERATOR if is_operators(caller) else _LAST)
    # A receipt's position is never before its time, but may be after it.
    span = Span(given["since"] or 1, last["position"] + 1)

    async def load(places: Sequence[Place]) -> dict[str, Receipt]:
        positions, ids = zip(*places, strict=True)
        found = await caller.records(Receipt, _AT, positions=positions, ids=ids)
        return {receipt.id: await _whole(caller, receipt) for receipt in found}

    order = Order.OLDEST_FIRST if oldest_first else Order.NEWEST_FIRST
    return await _LIST.page(caller, load, first, after, given, span, order)


def _parameters(caller: Caller, wanted: Filter) -> dict[str, Any]:
    """Check the filter. Only ids and plain words may reach an index: `common/ids.py` says why."""
    person_id = caller.person_id(wanted.person) or (None if caller.role is Role.ADMIN else caller.person.id)
    if wanted.key_id is not None and not (is_id(wanted.key_id) and wanted.key_id.startswith("key_")):
        raise BadArgument("`keyId` must be a key's id, which starts with `key_`, and not the key itself.")
    if wanted.kind is not None and not _KIND.fullmatch(wanted.kind):
        raise BadArgument(f"{quoted(wanted.kind)} is not a kind of receipt. Give a mutation's name, as in `createKey`.")
    since, until = Period(wanted.since, wanted.until).span
    return {
        "access": {True: "access", False: "ordinary", None: None}[wanted.access],
        "accepted": {True: "accepted", False: "refused", None: None}[wanted.accepted],
        "key": wanted.key_id,
        "person": person_id,
        "mutation": wanted.kind,
        "target": None if wanted.target is None else _target_id(caller, wanted.target),
        "since": wanted.since and since,
        "until": wanted.until and until,
    }


def _target_id(caller: Caller, target: str) -> str:
    if is_id(target):
        return target
    name, directory = target[: limits.IDENTIFIER], caller.directory
    named = [found.id for found in (directory.people.ever_named(name), directory.teams.ever_named(name)) if found]
    if len(named) > 1:
        raise BadArgument(f"A person and a team are both named {quoted(name)}. Give `target` as {' or '.join(named)}.")
    if not named:
        raise BadArgument(f"`target` must be an id, or the name of a person or a team. {quoted(name)} is neither.")
    return named[0]


async def _whole(caller: Caller, receipt: Receipt) -> Receipt:
    """Add what a bulk write's receipt keeps in its parts."""
    if not receipt.parts:
        return receipt
    nodes = [receipt, *await caller.records(ReceiptPart, _PARTS, position=receipt.position, id=receipt.id)]
    lists = {
        name: tuple(item for node in nodes for item in getattr(node, name)) for name in ("targets", "access_changes")
    }
    return receipt.model_copy(update=lists)
