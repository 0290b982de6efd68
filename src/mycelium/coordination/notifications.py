"""Listing what waits for a person, and clearing it. `core/notification.py` says what a notification is."""

from collections.abc import Sequence

from mycelium.common.errors import InputError
from mycelium.core import filters
from mycelium.core.caller import Caller, Role
from mycelium.core.notification import LIST_NAME, Notification, NotificationKind
from mycelium.core.paging import Listing, Page
from mycelium.gate import Change, Command, Raw, Result, mutation, optional, optional_list
from mycelium.gate.fields import Distinct, Moment, OpaqueId
from mycelium.graph import Read, Step

PEOPLE_ROLES = set(Role) - {Role.CI}
"""Viewers get notifications too, so they may clear them."""

_WAITING = """
    MATCH (n:Notification {waits_for: $viewer})
    WHERE n.expires_at > $now AND n.group IN $kinds AND coalesce(n.for_key_id, $key) = $key"""
_LIST = Listing(Notification, LIST_NAME, _WAITING)
_BY_ID = Read("notification.by_id", f"{_WAITING} AND n.id IN $ids\nRETURN properties(n) AS node")
_CLEAR = Step(
    "notification.clear",
    f"""{_WAITING}
      AND n.scope IN $scopes AND n.created_at <= $until AND ($all OR n.id IN $ids)
    SET n.waits_for = null
    WITH n MATCH (notice:Notice {{id: n.subject_id}}) MATCH (p:Person {{id: $viewer}})
    MERGE (p)-[:ACKNOWLEDGED]->(notice)
    """,
)


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Notification]:
    return await caller.by_id(Notification, _BY_ID, ids, kinds=list(NotificationKind), key=caller.key_id or "")


async def notifications(
    caller: Caller, first: int, after: str | None, kinds: Sequence[NotificationKind] | None
) -> Page[Notification]:
    wanted = filters.any_of("kinds", kinds) or list(NotificationKind)
    return await _LIST.page(caller, first, after, kinds=wanted, key=caller.key_id or "")


class ClearNotifications(Command):
    """What to clear. Give `ids` or `all`."""

    ids: Distinct[OpaqueId] = optional_list("Ids from `notifications`. One that no longer waits is ignored.")
    all: bool = optional("Clear everything that waits for you.", default=False)
    kinds: Distinct[NotificationKind] = optional_list("Clear only these kinds.")
    until: Moment | None = optional("Keep what came after this time: the `at` of the newest that you have seen.")

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        if bool(raw.get("ids")) == bool(raw.get("all")):
            return [InputError.at("ids", message="Give either `ids` or `all: true`.")]
        if any(not id.startswith("notification_") for id in raw.get("ids") or ()):
            return [InputError.at("ids", message="These must be ids from `notifications`.")]
        return []


@mutation(roles=PEOPLE_ROLES)
async def clear_notifications(change: Change, command: ClearNotifications) -> Result:
    change.do(
        _CLEAR,
        ids=command.ids,
        all=command.all,
        kinds=list(command.kinds or NotificationKind),
        until=command.until or change.now,
        key=change.caller.key_id or "",
    )
    return {}
