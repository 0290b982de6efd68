"""Following chains of SUPERSEDES links, in a number of queries that does not grow with their length."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count, islice

from mycelium.core.caller import Caller
from mycelium.graph import Unscoped
from mycelium.memory.records import Succession

Links = Mapping[str, Sequence[Succession]]
"""By a memory's id, its links in one direction. The link to the newest memory is first."""

_MAX_PATHS = 20_000
"""FalkorDB visits every path, and links that part and join again make exponentially many. So a query stops early."""


def is_known(node: str) -> str:
    """Cypher: the viewer may see this memory, or could before it was forgotten."""
    return f"({node}.scope IN $scopes OR {node}.former_scope IN $scopes)"


def succession(old: str, new: str) -> str:
    """Cypher for a `Succession`, given the link `(old)<-[e:SUPERSEDES]-(new)`."""
    same = " OR ".join(f"{old}.{name} = {new}.{name}" for name in ("room_id", "external_digest"))
    return f"""{{predecessor_id: {old}.id, successor_id: {new}.id, created_at: e.created_at,
           reason: e.reason, person_id: e.person_id, accepted: e.accepted, forgotten: {new}.former_scope IS NOT NULL,
           is_revision: coalesce({same}, false)}}"""


class Walk:
    """Follows links in one direction, through tombstones, and never through a memory that the viewer may not see.

    The query cannot check the inner nodes of a path, so it only fetches ahead. `generations` decides what is reached.
    """

    def __init__(self, name: str, *, to_newer: bool, depth: int | None = None) -> None:
        self._to_newer, self._depth = to_newer, depth
        left, right = ("<-", "-") if to_newer else ("-", "->")
        link = succession("n", "other") if to_newer else succession("other", "n")
        self._ahead = Unscoped(
            name,
            f"""
    MATCH (start:Memory) WHERE start.id IN $ids
    WITH start MATCH (start){left}[:SUPERSEDES*1..{depth or ""}]{right}(far)
    WITH far LIMIT $paths
    WITH collect(DISTINCT far.id) AS found
    UNWIND found + $ids AS id
    WITH DISTINCT id MATCH (n:Memory {{id: id}})
    RETURN id, [(n){left}[e:SUPERSEDES]{right}(other:Memory) WHERE {is_known("other")}
        | [other.created_at, other.id, {link}]] AS links
    """,
        )

    def far_end(self, link: Succession) -> str:
        return link.successor_id if self._to_newer else link.predecessor_id

    async def links(self, caller: Caller, ids: Iterable[str]) -> Links:
        """The links of these memories, which the caller has already read, and of all that they lead to."""
        fetched: dict[str, Sequence[Succession]] = {}
        reached: list[str] = []
        for generation in self.generations(ids, fetched):
            if missing := [id for id in generation if id not in fetched]:
                fetched |= dict.fromkeys(missing, ())
                for row in await caller.read(self._ahead, ids=missing, paths=_MAX_PATHS):
                    newest_first = sorted(row["links"], key=lambda found: found[:2], reverse=True)
                    fetched[row["id"]] = [Succession(**link) for *_, link in newest_first]
            reached += generation
        return {id: fetched[id] for id in reached}

    def generations(self, ids: Iterable[str], links: Links) -> Iterator[list[str]]:
        """`ids`, then the memories that are one link away, then two, and so on. Each comes once."""
        generation = list(dict.fromkeys(ids))
        seen = set(generation)
        for _ in islice(count(), self._depth):
            if not generation:
                return
            yield generation
            onward = (self.far_end(link) for id in generation for link in links[id])
            generation = [id for id in dict.fromkeys(onward) if id not in seen]
            seen.update(generation)


SUCCESSORS = Walk("memory.successors", to_newer=True)
PREDECESSORS = Walk("memory.predecessors", to_newer=False)
