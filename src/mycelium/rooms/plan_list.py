"""The org's plans, as a filtered list."""

from enum import StrEnum

from mycelium.core.caller import Caller
from mycelium.core.paging import IndexedListing, Page
from mycelium.rooms import plans, rooms
from mycelium.rooms.plans import Plan


class PlanStatus(StrEnum):
    CURRENT = "CURRENT"
    SUPERSEDED = "SUPERSEDED"


_LIST = IndexedListing(
    "plan.list",
    "Plan",
    {
        "room": "n.room_id = $room",
        "person": "$person IN n.person_ids",
        "component": "$component IN n.component_ids",
        "open": "n.has_open_tasks = $open",
        "current": "(n.successor_id IS NULL) = $current",
    },
)


async def page(
    caller: Caller,
    first: int,
    after: str | None,
    *,
    room: str | None,
    component: str | None,
    person_id: str | None,
    status: PlanStatus | None,
    with_open_tasks: bool,
) -> Page[Plan]:
    given = {
        "room": None if room is None else (await rooms.require(caller, room)).id,
        "person": person_id,
        "component": caller.component_id(component),
        "open": with_open_tasks or None,
        "current": status and status is PlanStatus.CURRENT,
    }
    return await _LIST.page_by_id(caller, plans.by_id, first, after, given)
