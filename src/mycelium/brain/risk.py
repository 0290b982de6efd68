"""Knowledge at risk: hard fixes that only one person has touched."""

from dataclasses import dataclass

from mycelium import limits
from mycelium.caller import Caller
from mycelium.graph import Read

_HARD_MINUTES, _HARD_ATTEMPTS = 30, 3

_HELD_BY_ONE = Read(
    "risk.held_by_one",
    """
    MATCH (m:Memory)
    WHERE m.scope IN $scopes AND m.kind = 'FIX' AND (m.effort_minutes >= $minutes OR m.attempts >= $attempts)
    OPTIONAL MATCH (m)<-[:OF]-(o:Outcome) WHERE o.person_id <> m.author_id
    WITH m, count(o) AS tried_by_others
    OPTIONAL MATCH (m)<-[e:SUPERSEDES|BUILDS_ON]-(later:Memory)
    WHERE later.scope IN $scopes AND (type(e) = 'SUPERSEDES' OR later.author_id <> m.author_id)
    WITH m, tried_by_others, count(later) AS taken_further
    WHERE tried_by_others = 0 AND taken_further = 0
    RETURN m.id AS memory_id, m.author_id AS holder_id
    ORDER BY coalesce(m.effort_minutes, 0) DESC, coalesce(m.attempts, 0) DESC, m.id
    LIMIT $first
    """,
)


@dataclass(frozen=True)
class KnowledgeRisk:
    memory_id: str
    holder_id: str


async def knowledge_at_risk(caller: Caller, first: int) -> list[KnowledgeRisk]:
    limits.within("first", first, 0, limits.PAGE_SIZE)
    rows = await caller.read(_HELD_BY_ONE, first=first, minutes=_HARD_MINUTES, attempts=_HARD_ATTEMPTS)
    return [KnowledgeRisk(**row) for row in rows]
