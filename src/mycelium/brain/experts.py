"""Who knows about a topic. `brain.experts` and the routing of questions share this ranking."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timedelta

from mycelium import limits
from mycelium.caller import Caller
from mycelium.graph import Read
from mycelium.graph.records import ticks
from mycelium.memory.search import search
from mycelium.scrub import scrub
from mycelium.visibility import ORG

HALF_LIFE = timedelta(days=90)
_REUSER_SHARE = 0.3
_SHOWN = 5

_ON_COMPONENTS = Read(
    "experts.on_components",
    """
    MATCH (c:Component)<-[:ABOUT]-(m:Memory) WHERE c.id IN $components AND m.scope IN $scopes
    WITH DISTINCT m ORDER BY m.created_at DESC LIMIT 1000
    RETURN m.id AS id, m.author_id AS author, m.created_at AS created_at
    """,
)
_REUSERS = Read(
    "experts.reusers",
    """
    MATCH (m:Memory)<-[:OF]-(o:Outcome) WHERE m.id IN $ids AND o.worked AND o.person_id <> m.author_id
    RETURN DISTINCT m.id AS id, o.person_id AS person
    """,
)


@dataclass(frozen=True)
class Expert:
    person_id: str
    score: float
    memory_ids: Sequence[str]
    """The evidence, strongest first."""
    relevance: float
    """Of their closest memory."""
    on_component: bool


@dataclass(frozen=True)
class _Vote:
    person_id: str
    memory_id: str
    at: int
    weight: float


async def rank(caller: Caller, topic: str, component_ids: Sequence[str], scope: str | None = None) -> list[Expert]:
    """Two recency-weighted votes, added: the authors of the nearest memories, and of those on the components."""
    matches = (await search(caller, topic, scope=scope))[:50]
    # The steep power keeps a heap of unrelated work from outvoting one close match.
    topical = [_Vote(m.author_id, m.memory_id, ticks(m.created_at), m.relevance**4) for m in matches]
    by_memory = {vote.memory_id: vote for vote in topical}
    for row in await caller.read(_REUSERS, ids=list(by_memory)):
        original = by_memory[row["id"]]
        topical.append(_Vote(row["person"], row["id"], original.at, original.weight * _REUSER_SHARE))
    scopes = caller.scopes if scope is None else [ORG, scope]
    rows = await caller.read(_ON_COMPONENTS, components=list(component_ids), scopes=scopes) if component_ids else []
    local = [_Vote(row["author"], row["id"], row["created_at"], 1) for row in rows]

    shares: dict[str, dict[str, float]] = defaultdict(lambda: defaultdict(float))
    for vote, share in [*_shares(topical), *_shares(local)]:
        shares[vote.person_id][vote.memory_id] += share
    relevance = defaultdict(float, {match.memory_id: match.relevance for match in matches})
    experts = [
        Expert(
            person_id,
            sum(evidence.values()),
            sorted(evidence, key=lambda id: (-relevance[id], -evidence[id]))[:_SHOWN],
            max(relevance[id] for id in evidence),
            any(vote.person_id == person_id for vote in local),
        )
        for person_id, evidence in shares.items()
    ]
    return sorted(experts, key=lambda expert: (-expert.score, expert.person_id))


def _shares(votes: Sequence[_Vote]) -> Iterable[tuple[_Vote, float]]:
    newest = max((vote.at for vote in votes), default=0)
    weights = [v.weight * 0.5 ** (timedelta(microseconds=newest - v.at) / HALF_LIFE) for v in votes]
    total = sum(weights)
    return [(vote, weight / total) for vote, weight in zip(votes, weights, strict=True) if weight]


async def experts(caller: Caller, topic: str, components: Sequence[str] | None, first: int) -> list[Expert]:
    limits.short_enough("topic", topic)
    limits.within("first", first, 0, limits.PAGE_SIZE)
    topic = scrub(topic)
    named = caller.components_named(components) or caller.directory.components.mentioned_in(topic)
    return (await rank(caller, topic, [component.id for component in named]))[:first]
