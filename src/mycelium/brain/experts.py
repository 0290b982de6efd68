"""Who knows about a topic. `brain.experts` and the routing of questions share this ranking."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from mycelium.brain import credit
from mycelium.brain.latest import Latest
from mycelium.common import limits
from mycelium.common.scrubbing import scrub_query
from mycelium.core.caller import Caller
from mycelium.core.visibility import ORG
from mycelium.graph import AnyOf, FilteredRead, Row
from mycelium.graph.records import ticks
from mycelium.search.candidates import search
from mycelium.search.log_summary import summarise

HALF_LIFE = timedelta(days=60)
_NEAREST = 50
_LATEST_ON_COMPONENTS = Latest(300)
_MIN_LIKENESS = 0.15  # Any work on a component counts a little, to rank people when nothing matches the topic.
_REUSER_SHARE = 0.3
_CREDIT_LIFT = 0.5  # Too small to lift a reuser above the author.
_SHOWN = 5
_MIN_SCORE = 0.005
"""Scores that would be shown as 0.00 are left out."""

_ON_COMPONENTS = FilteredRead(
    "experts.on_components",
    """
    MATCH (m:Memory) WHERE m.created_at >= $since{filters}
    WITH DISTINCT m ORDER BY m.created_at DESC, m.id LIMIT $latest
    WITH m, vecf32($vector) AS topic
    OPTIONAL MATCH (m)<-[:DESCRIBES]-(p)
    RETURN m.id AS id, m.author_id AS author, m.created_at AS at,
           max(1 - vec.cosineDistance(p.vector, topic)) AS likeness
    """,
    {"component": "$component IN m.component_ids"},
)


@dataclass(frozen=True)
class Expert:
    person_id: str
    topic_score: float
    component_score: float
    standing: float
    memory_ids: Sequence[str]
    """The evidence, strongest first."""
    relevance: float
    """The relevance of the person's best-matching memory."""

    @property
    def on_component(self) -> bool:
        return self.component_score > 0

    @property
    def credit_score(self) -> float:
        """Proportional to the other scores, so that a high standing alone makes nobody an expert on a topic."""
        return _CREDIT_LIFT * self.standing * (self.topic_score + self.component_score)

    @property
    def score(self) -> float:
        return self.topic_score + self.component_score + self.credit_score


@dataclass(frozen=True)
class _Vote:
    person_id: str
    memory_id: str
    at: int
    likeness: float
    share: float = 1


@dataclass(frozen=True)
class _Poll:
    """Shares out `points` among votes, by their likeness to the topic and their age."""

    points: float
    steepness: int
    least_recency: float
    abstentions: float
    """Weight that goes to nobody, so that a few weak votes cannot take all of the points."""

    def count(self, votes: Sequence[_Vote]) -> defaultdict[str, dict[str, float]]:
        """Points by person and memory. Age is measured from the newest vote, so an inactive topic keeps its experts."""
        newest = max((vote.at for vote in votes), default=0)
        weights = [v.share * v.likeness**self.steepness * self._recency(newest - v.at) for v in votes]
        total = sum(weights) + self.abstentions
        points = defaultdict[str, dict[str, float]](dict)
        for vote, weight in zip(votes, weights, strict=True):
            if weight:
                points[vote.person_id][vote.memory_id] = self.points * weight / total
        return points

    def _recency(self, age: int) -> float:
        return max(self.least_recency, 0.5 ** (timedelta(microseconds=age) / HALF_LIFE))


# With these settings one match of 0.76 outweighs 790 matches of 0.25, and age divides a vote by at most 33.
_TOPIC = _Poll(points=1, steepness=6, least_recency=0.03, abstentions=0.3**6)
# It takes ten fresh, related memories to win half of these points.
_COMPONENTS = _Poll(points=3, steepness=2, least_recency=0, abstentions=10 * 0.4**2)


async def rank(
    caller: Caller,
    topic: str,
    component_ids: Sequence[str],
    scope: str | None = None,
    standings: Mapping[str, float] | None = None,
) -> list[Expert]:
    """Rank people, best first. With `scope`, use only memories that everyone in that scope may see."""
    scopes = caller.scopes if scope is None else [ORG, scope]
    matches = [match for match in await search(caller, topic, scope=scope) if match.is_plausible][:_NEAREST]
    near = [_Vote(m.author_id, m.memory_id, ticks(m.created_at), m.relevance) for m in matches]
    local = await _on_components(caller, topic, component_ids, scopes)
    reported = await credit.report_summaries(caller, {vote.memory_id for vote in near + local})
    by_topic = _TOPIC.count(_after_reports(near, reported))
    by_component = _COMPONENTS.count(_after_reports(local, reported))
    standing = await credit.standings(caller, scopes) if standings is None else standings
    relevance = defaultdict(float, {match.memory_id: match.relevance for match in matches})

    def expert(person_id: str) -> Expert:
        evidence = Counter(by_topic[person_id]) + Counter(by_component[person_id])
        closest = sorted(evidence, key=lambda id: (-relevance[id], -evidence[id], id))
        return Expert(
            person_id,
            topic_score=sum(by_topic[person_id].values()),
            component_score=sum(by_component[person_id].values()),
            standing=standing.get(person_id, 0),
            memory_ids=closest[:_SHOWN],
            relevance=relevance[closest[0]],
        )

    retired = set(caller.directory.departed_ids)
    found = map(expert, {*by_topic, *by_component})
    return sorted(found, key=lambda one: (one.person_id in retired, -one.score, one.person_id))


async def _on_components(caller: Caller, topic: str, component_ids: Sequence[str], scopes: list[str]) -> list[_Vote]:
    if not component_ids:
        return []
    vector = await caller.services.embedder.one(summarise(topic))
    query, given = _ON_COMPONENTS.given({"component": AnyOf(component_ids), "vector": vector, "scopes": scopes})

    async def read(since: int) -> list[Row]:
        return await caller.read(query, **given, since=since, latest=_LATEST_ON_COMPONENTS.count)

    rows = await _LATEST_ON_COMPONENTS.rows(caller.graph, (*component_ids, *scopes), read)
    similarity = caller.services.embedder.calibration.similarity
    described = (row for row in rows if row["likeness"] is not None)
    return [_Vote(r["author"], r["id"], r["at"], max(similarity(r["likeness"]), _MIN_LIKENESS)) for r in described]


def _after_reports(votes: Sequence[_Vote], reported: Mapping[str, credit.ReportSummary]) -> list[_Vote]:
    """Drop the votes of failed memories, and add a smaller vote for each person who reused a memory."""
    counted = []
    for vote in votes:
        if (summary := reported.get(vote.memory_id)) is None:
            counted.append(vote)
        elif not summary.failed:
            counted += [vote, *(replace(vote, person_id=id, share=_REUSER_SHARE) for id in summary.reuser_ids)]
    return counted


async def experts(caller: Caller, topic: str, components: Sequence[str] | None, first: int) -> list[Expert]:
    limits.check_length("topic", topic)
    limits.check_range("first", first, 0, limits.PAGE_SIZE)
    topic = scrub_query(topic)
    named = caller.components_named(components) or caller.directory.components.mentioned_in(topic)
    ranked = await rank(caller, topic, [component.id for component in named])
    return [expert for expert in ranked if expert.score >= _MIN_SCORE][:first]
