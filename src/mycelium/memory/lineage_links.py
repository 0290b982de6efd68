"""A memory's whole lineage: the links to all its predecessors and successors, as one viewer sees them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum

from mycelium.common.ids import digest
from mycelium.core.caller import Caller
from mycelium.core.paging import Page, check_listed_items, page_by_place
from mycelium.graph import Read
from mycelium.memory import chains, queries
from mycelium.memory.records import Memory, Succession

_VISIBLE = Read("memory.visible", "MATCH (m:Memory) WHERE m.id IN $ids RETURN m.id AS id")


class LineageDirection(StrEnum):
    PREDECESSORS = "PREDECESSORS"
    SUCCESSORS = "SUCCESSORS"


class LinkState(StrEnum):
    IN_EFFECT = "IN_EFFECT"
    PROPOSED = "PROPOSED"
    LAPSED = "LAPSED"
    FORGOTTEN = "FORGOTTEN"


_WALKS = {LineageDirection.PREDECESSORS: chains.PREDECESSORS, LineageDirection.SUCCESSORS: chains.SUCCESSORS}


@dataclass(frozen=True)
class LineageLink:
    link: Succession
    direction: LineageDirection
    distance: int
    predecessor: Memory | None = None
    successor: Memory | None = None

    @property
    def place(self) -> tuple[int, str]:
        """Its place in the list. A link has no id of its own, so one is derived from its ends."""
        return self.distance, f"link_{digest(self.link.predecessor_id, self.link.successor_id)[:20]}"

    @property
    def state(self) -> LinkState:
        if not (self.predecessor and self.successor):
            return LinkState.FORGOTTEN
        if any(link.successor_id == self.successor.id for link in self.predecessor.successions):
            return LinkState.IN_EFFECT
        lapsed = any(link.successor_id == self.successor.id for link in self.predecessor.lapsed)
        return LinkState.LAPSED if lapsed else LinkState.PROPOSED


@dataclass(frozen=True)
class LineagePages:
    """A `Fetch` of one page for each memory. Fields with equal arguments share a loader, and so their queries."""

    direction: LineageDirection | None
    first: int
    after: str | None

    async def __call__(self, caller: Caller, ids: Sequence[str]) -> dict[str, Page[LineageLink]]:
        # An admin can read a hidden memory while it is flagged. That does not open its lineage.
        visible = [row["id"] for row in await caller.read(_VISIBLE, ids=list(ids))]
        found: dict[str, list[LineageLink]] = {id: [] for id in ids}
        for direction in [self.direction] if self.direction else LineageDirection:
            links = await _WALKS[direction].links(caller, visible)
            for id in visible:
                found[id] += _links_from(id, direction, links)
        pages = {
            id: page_by_place("memory.lineage", own, lambda one: one.place, self.first, self.after)
            for id, own in found.items()
        }
        shown = [one.link for page in pages.values() for one in page.nodes]
        check_listed_items(len(shown))
        memories = await queries.by_id(
            caller, [id for link in shown for id in (link.predecessor_id, link.successor_id)]
        )
        return {
            id: replace(page, nodes=[_with_ends(one, memories) for one in page.nodes]) for id, page in pages.items()
        }


def _links_from(id: str, direction: LineageDirection, links: chains.Links) -> list[LineageLink]:
    return [
        LineageLink(link, direction, distance)
        for distance, generation in enumerate(_WALKS[direction].generations([id], links), 1)
        for member in generation
        for link in links[member]
    ]


def _with_ends(one: LineageLink, memories: Mapping[str, Memory]) -> LineageLink:
    return replace(
        one, predecessor=memories.get(one.link.predecessor_id), successor=memories.get(one.link.successor_id)
    )
