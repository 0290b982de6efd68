"""The org's plans, as a filtered list."""

from enum import StrEnum

from mycelium.core.caller import Caller
from mycelium.core.paging import Listing, Page
from mycelium.rooms import rooms
from mycelium.rooms.plans import WITH_TASKS, Plan


class PlanStatus(StrEnum):
    CURRENT = "CURRENT"
    SUPERSEDED = "SUPERSEDED"


# Each filter has an index. A query starts from the first one that is given, and checks the others on what that finds.
_FILTERS = {
    "room": "n.room_id = $room",
    "person": "$person IN n.person_ids",
    "component": "$component IN n.component_ids",
    "open": "n.has_open_tasks = $open",
}
_CHECKS = "\n  AND ".join(
    [
        *(f"(${name} IS NULL OR {condition})" for name, condition in _FILTERS.items()),
        "($current IS NULL OR $current = (n.successor_id IS NULL))",
    ]
)
_ALL = Listing(Plan, "plan.list", f"MATCH (n:Plan)\nWHERE {_CHECKS}", WITH_TASKS)
_STARTING_FROM = {
    name: Listing(Plan, f"plan.by_{name}", f"MATCH (n:Plan) WHERE {condition}\nWITH n WHERE {_CHECKS}", WITH_TASKS)
    for name, condition in _FILTERS.items()
}


async def page(
    caller: Caller,
    first: int,
    after: str | None,
    *,
    room: str | None,
    component: str | None,
    mine: bool,
    status: PlanStatus | None,
    with_open_tasks: bool,
) -> Page[Plan]:
    given = {
        "room": None if room is None else (await rooms.require(caller, room)).id,
        "person": caller.person.id if mine else None,
        "component": caller.component_id(component),
        "open": with_open_tasks or None,
    }
    listing = next((listing for name, listing in _STARTING_FROM.items() if given[name]), _ALL)
    return await listing.page(caller, first, after, current=status and status is PlanStatus.CURRENT, **given)
