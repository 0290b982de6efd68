"""Knowledge at risk: hard fixes that only one current person has written, reported on or built on."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from mycelium.common import limits
from mycelium.core.caller import Caller
from mycelium.core.spans import Span, SpanSearch
from mycelium.graph import Read
from mycelium.graph.memory_facets import HARDNESS_LIMIT
from mycelium.memory import queries
from mycelium.memory.trust import MemoryStatus, status

_HARD = Span(1, HARDNESS_LIMIT)
_BY_HARDNESS = SpanSearch(
    "risk.by_hardness",
    "Memory",
    "hardness",
    {"hard": "n.hardness >= $hard", "component": "$component IN n.component_ids"},
)

# `in_doubt` marks fixes with reports or successors. Only those can be failed or superseded, and need loading in full.
_HELD_BY_ONE = Read(
    "risk.held_by_one",
    """
    MATCH (m:Memory)
    WHERE m.hardness >= $floor
    WITH m WHERE ($component = '' OR $component IN m.component_ids) AND (m.expires_at IS NULL OR m.expires_at > $now)
    OPTIONAL MATCH (m)<-[:OF]-(o:Outcome) WHERE o.person_id <> m.author_id AND NOT coalesce(o.by_ci, false)
    WITH m, collect(DISTINCT o.person_id) AS reporters
    OPTIONAL MATCH (m)<-[:BUILDS_ON]-(later:Memory)
    WHERE later.author_id <> m.author_id AND NOT later.author_id IN reporters
    WITH m, reporters, collect(DISTINCT later.author_id) AS builders
    WITH m, [id IN [m.author_id] + reporters + builders WHERE NOT id IN $retired] AS holders
    WHERE size(holders) = 1 AND $holder IN ['', holders[0]]
    RETURN m.id AS memory_id, holders[0] AS holder_id, m.component_ids AS component_ids,
           coalesce(m.effort_minutes, 0) AS effort_minutes, indegree(m, 'OF', 'SUPERSEDES') > 0 AS in_doubt
    ORDER BY effort_minutes DESC, coalesce(m.attempts, 0) DESC, m.id
    """,
)


@dataclass(frozen=True)
class KnowledgeRisk:
    memory_id: str
    holder_id: str
    component_ids: Sequence[str]
    effort_minutes: int


@dataclass(frozen=True)
class Exposure:
    """Some fixes at risk, hardest first."""

    risks: Sequence[KnowledgeRisk]

    @property
    def effort_minutes(self) -> int:
        return sum(risk.effort_minutes for risk in self.risks)

    @property
    def holder_ids(self) -> list[str]:
        return [id for id, _ in Counter(risk.holder_id for risk in self.risks).most_common()]

    def hardest(self, first: int) -> Sequence[KnowledgeRisk]:
        limits.check_range("first", first, 0, limits.PAGE_SIZE)
        return self.risks[:first]

    def by_component(self, first: int) -> list["ComponentRisk"]:
        limits.check_range("first", first, 0, limits.PAGE_SIZE)
        groups = defaultdict[str | None, list[KnowledgeRisk]](list)
        for risk in self.risks:
            for component_id in risk.component_ids:
                groups[component_id].append(risk)
            if not risk.component_ids:
                groups[None].append(risk)
        found = (ComponentRisk(risks, component_id) for component_id, risks in groups.items())
        return sorted(found, key=lambda one: (-one.effort_minutes, -len(one.risks)))[:first]


@dataclass(frozen=True)
class ComponentRisk(Exposure):
    component_id: str | None


@dataclass(frozen=True)
class Departure(Exposure):
    person_id: str


async def exposure(caller: Caller) -> Exposure:
    return Exposure(await _held_by_one(caller))


async def hardest(caller: Caller, first: int, component: str | None) -> list[KnowledgeRisk]:
    """Examines the hardest fixes, and easier ones only while too few of those are at risk."""
    component_id = caller.component_id(component)
    limits.check_range("first", first, 0, limits.PAGE_SIZE)
    async for floor in _BY_HARDNESS.floors(caller, _HARD, {"hard": _HARD.start, "component": component_id}, 2 * first):
        if len(risks := await _held_by_one(caller, floor, component_id=component_id or "")) >= first:
            break
    return risks[:first]


async def if_left(caller: Caller, person: str) -> Departure:
    person_id = caller.directory.people.resolve_argument(person).id
    return Departure(await _held_by_one(caller, holder_id=person_id), person_id)


async def _held_by_one(
    caller: Caller, floor: int = _HARD.start, *, holder_id: str = "", component_id: str = ""
) -> list[KnowledgeRisk]:
    rows = await caller.read(
        _HELD_BY_ONE,
        retired=caller.directory.departed_ids,
        holder=holder_id,
        component=component_id,
        floor=floor,
    )
    in_doubt = await queries.by_id(caller, [row["memory_id"] for row in rows if row["in_doubt"]])
    obsolete = {m.id for m in in_doubt.values() if m.successions or status(m) is MemoryStatus.FAILED}
    return [
        KnowledgeRisk(row["memory_id"], row["holder_id"], row["component_ids"], row["effort_minutes"])
        for row in rows
        if row["memory_id"] not in obsolete
    ]
