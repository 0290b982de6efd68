"""Lists and filters receipts, in commit order or its reverse.

An index finds a range but does not sort it, and an org keeps millions of receipts. So a page is read from a short span
of `position` next to the cursor, and from ever longer ones until it is full.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from mycelium.common import limits
from mycelium.common.errors import BadArgument, quoted
from mycelium.common.ids import is_id
from mycelium.core import paging
from mycelium.core.caller import Caller, Role
from mycelium.core.paging import Page
from mycelium.gate.receipts import Receipt, ReceiptPart, is_operators
from mycelium.graph import Read, Unscoped
from mycelium.graph.records import ticks

_LIST_NAME = "receipt.list"
_FIRST_SPAN = 60_000_000  # A minute, in the microseconds of `position`.
_GROWTH = 4
_END_OF_TIME = 2**62
_KIND = re.compile(r"[A-Za-z][A-Za-z0-9]{0,99}")

_EQUAL = ("access", "accepted", "key_id", "person_id", "mutation")
_FILTERS = " AND ".join(f"(${name} IS NULL OR n.{name} = ${name})" for name in _EQUAL)
_IN_TIME = "n.created_at >= $since AND n.created_at < $until"
_IN_SPAN = "n.position >= $start AND n.position < $stop"
_ORDERS = {True: ("oldest", ">", "n.position, n.id"), False: ("newest", "<", "n.position DESC, n.id DESC")}


class _Search:
    """The queries that start from one index. A condition that may be null cannot use an index, so each has its own."""

    def __init__(self, name: str, match: str) -> None:
        match = f"{match}\nAND {_IN_TIME} AND {_FILTERS}"
        self.count = Read(f"receipt.{name}.count", f"{match}\nRETURN count(n) AS count")
        self.page = {
            oldest_first: Read(
                f"receipt.{name}.{word}",
                f"{match}\nAND {_IN_SPAN} AND (n.position <> $at OR n.id {past} $id)\n"
                f"WITH n ORDER BY {order} LIMIT $limit RETURN properties(n) AS node",
            )
            for oldest_first, (word, past, order) in _ORDERS.items()
        }


_ALL = _Search("all", "MATCH (n:Receipt) WHERE n.position > 0")
_BY = {
    "access": _Search("by_access", "MATCH (n:Receipt) WHERE 'access' IN n.tags"),
    "accepted": _Search("refused", "MATCH (n:Receipt) WHERE 'refused' IN n.tags"),
    **{name: _Search(f"by_{name}", f"MATCH (n:Receipt) WHERE n.{name} = ${name}") for name in _EQUAL[2:]},
}
_BY_TARGET = [
    _Search(
        "by_target", "MATCH (n:Receipt) WHERE $target IN n.targets AND ($is_admin OR $target IN n.targets[..n.named])"
    ),
    _Search(
        "by_target_in_part",
        # Without the WITH, the planner would start from every receipt in the span.
        "MATCH (any p:ReceiptPart) WHERE $target IN p.targets WITH p MATCH (p)<-[:CONTINUED_IN]-(n:Receipt)\n"
        "WHERE ($is_admin OR (n.named > p.start AND $target IN p.targets[..n.named - p.start]))",
    ),
]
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
    return paging.cursor(receipt.position, receipt.id, _LIST_NAME) if receipt.position else None


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Receipt]:
    return {id: await _whole(caller, receipt) for id, receipt in (await caller.by_id(Receipt, _BY_ID, ids)).items()}


async def receipts(
    caller: Caller, wanted: Filter, first: int, after: str | None, *, oldest_first: bool = False
) -> Page[Receipt]:
    limits.check_range("first", first, 0, limits.PAGE_SIZE)
    at, id = paging.read_cursor(after, _LIST_NAME) if after is not None else (0 if oldest_first else _END_OF_TIME, "")
    given = _parameters(caller, wanted)
    searches = _searches(caller, given)
    # Read no further than this. A later write could otherwise land in a span that was already read, and be skipped.
    [last] = await caller.read(_LAST_OF_OPERATOR if is_operators(caller) else _LAST)
    start, stop = max(given["since"], at if oldest_first else 0), last["position"] + 1
    if oldest_first:
        spans = _rising(start, stop, max(start, ticks(caller.org.created_at)))
    else:
        stop = min(stop, at + 1)
        spans = _falling(start, stop, min(stop, given["until"]), ticks(caller.org.created_at))

    found: list[Receipt] = []
    for low, high in spans:
        place = {"start": low, "stop": high, "at": at, "id": id, "limit": first + 1 - len(found)}
        for search in searches:
            found += await caller.records(Receipt, search.page[oldest_first], **given, **place)
        if len(found) > first:
            break
    found.sort(key=lambda receipt: (receipt.position, receipt.id), reverse=not oldest_first)
    nodes = [await _whole(caller, receipt) for receipt in found[:first]]

    async def count() -> int:
        return sum([(await caller.read(search.count, **given))[0]["count"] for search in searches])

    return Page(nodes, [cursor_of(node) for node in nodes], len(found) > first, after, count)


def _rising(start: int, stop: int, expected: int) -> Iterator[tuple[int, int]]:
    """Spans that cover the range upwards. The first reaches just past `expected`, where receipts should begin."""
    length = _FIRST_SPAN
    while start < stop:
        end = min(stop, max(start, expected) + length)
        yield start, end
        start, length = end, length * _GROWTH


def _falling(start: int, stop: int, expected: int, oldest: int) -> Iterator[tuple[int, int]]:
    """Spans that cover the range downwards. One last span takes all that is before `oldest`."""
    length = _FIRST_SPAN
    while start < stop:
        end = min(stop, expected) - length
        end = max(start, end) if end > oldest else start
        yield end, stop
        stop, length = end, length * _GROWTH


def _searches(caller: Caller, given: dict[str, Any]) -> list[_Search]:
    """Choose the index that is likely to match the fewest receipts."""
    if given["target"]:
        return _BY_TARGET
    rare = {"access": given["access"] is True, "accepted": given["accepted"] is False}
    return [next((_BY[name] for name in _EQUAL if rare.get(name, given[name])), _ALL)]


def _parameters(caller: Caller, wanted: Filter) -> dict[str, Any]:
    """Check the filter. Only ids and plain words may reach an index: `common/ids.py` says why."""
    people = caller.directory.people
    person_id = None if caller.role is Role.ADMIN else caller.person.id
    if wanted.person is not None:
        person_id = wanted.person if wanted.person in people else people.resolve_argument(wanted.person).id
    if wanted.key_id is not None and not (is_id(wanted.key_id) and wanted.key_id.startswith("key_")):
        raise BadArgument("`keyId` must be a key's id, which starts with `key_`, and not the key itself.")
    if wanted.kind is not None and not _KIND.fullmatch(wanted.kind):
        raise BadArgument(f"{quoted(wanted.kind)} is not a kind of receipt. Give a mutation's name, as in `createKey`.")
    return {
        "access": wanted.access,
        "accepted": wanted.accepted,
        "key_id": wanted.key_id,
        "person_id": person_id,
        "mutation": wanted.kind,
        "target": None if wanted.target is None else _target_id(caller, wanted.target),
        "since": _ticks(wanted.since, 0),
        "until": _ticks(wanted.until, _END_OF_TIME),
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


def _ticks(time: datetime | None, default: int) -> int:
    return default if time is None else ticks(time if time.tzinfo else time.replace(tzinfo=UTC))


async def _whole(caller: Caller, receipt: Receipt) -> Receipt:
    """Add what a bulk write's receipt keeps in its parts."""
    if not receipt.parts:
        return receipt
    nodes = [receipt, *await caller.records(ReceiptPart, _PARTS, position=receipt.position, id=receipt.id)]
    lists = {
        name: tuple(item for node in nodes for item in getattr(node, name)) for name in ("targets", "access_changes")
    }
    return receipt.model_copy(update=lists)
