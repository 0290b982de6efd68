"""The links of a memory's lineage."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import strawberry

from mycelium.memory.lineage_links import LineageDirection, LineagePages, LinkState
from mycelium.schema.context import PEOPLE, Info
from mycelium.schema.directory import Person
from mycelium.schema.fields import After, First, argument, derived, enum, field, one

if TYPE_CHECKING:
    from mycelium.schema.memory import Memory

LazyMemory = Annotated["Memory", strawberry.lazy("mycelium.schema.memory")]

enum(
    LineageDirection,
    "One side of a memory's lineage.",
    PREDECESSORS="What it supersedes, directly or not.",
    SUCCESSORS="What supersedes it, directly or not.",
)
enum(
    LinkState,
    "Whether a successor replaces its predecessor.",
    IN_EFFECT="It does, and recall leads past the predecessor.",
    PROPOSED="It has too little evidence, and has not been accepted.",
    LAPSED="It has failed or expired, so the predecessor is current again.",
    FORGOTTEN="One of the two was forgotten, and the reason with it. The chain goes on through its id.",
)


@strawberry.type(description="One memory supersedes another, or is proposed to.")
class LineageLink:
    predecessor_id: strawberry.ID = derived("link.predecessor_id", "The older memory's id, even if it was forgotten.")
    predecessor: LazyMemory | None = field("The older memory. Null if it was forgotten.")
    successor_id: strawberry.ID = derived("link.successor_id", "The newer memory's id, even if it was forgotten.")
    successor: LazyMemory | None = field("The newer memory. Null if it was forgotten.")
    state: LinkState = field("Whether the newer memory replaces the older.")
    reason: str | None = derived("link.reason", "Why the older memory no longer holds.")
    author: Person | None = one(PEOPLE, "link.person_id", "Who made or accepted the link, where that is known.")
    at: datetime = derived("link.created_at", "When it was made or accepted.")
    direction: LineageDirection = field("Which side of the lineage it is on.")
    distance: int = field("1 for the memory's own links, 2 for those of its neighbours, and so on.")


def lineage_field(description: str) -> Any:
    async def resolve(
        root: Any,
        info: Info,
        first: First = 50,
        after: After = None,
        direction: Annotated[LineageDirection | None, argument("Only this side.")] = None,
    ) -> Any:
        return info.context.count_page(await info.context.load(LineagePages(direction, first, after), root.id))

    return field(description, resolver=resolve)
