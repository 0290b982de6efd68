"""What the org as a whole knows."""

from collections.abc import Sequence
from datetime import datetime

from mycelium.adapters.client.connection import Connection
from mycelium.adapters.client.memory import Memory
from mycelium.adapters.client.model import Model
from mycelium.adapters.client.operation import query
from mycelium.adapters.client.org import Component, Person, Team


class Expert(Model):
    person: Person
    score: float
    topic_score: float
    component_score: float
    credit_score: float
    standing: float
    memories: list[Memory]


class KnowledgeRisk(Model):
    memory: Memory
    holder: Person


class ComponentRisk(Model):
    component: Component | None
    fix_count: int
    effort_minutes: float
    holders: list[Person]


class Departure(Model):
    person: Person
    fix_count: int
    effort_minutes: float
    fixes: list[KnowledgeRisk]
    components: list[ComponentRisk]


class _Saved(Model):
    reuses: int
    tokens_saved: float
    minutes_saved: float


class PeriodSavings(_Saved):
    start: datetime


class Savings(_Saved):
    method: str
    series: list[PeriodSavings]
    """By week."""


class TeamSavings(_Saved):
    team: Team


class TeamLearning(_Saved):
    learner: Team
    teacher: Team


class GapQuestion(Model):
    graphql_type = "Question"

    id: str
    text: str


class KnowledgeGap(Model):
    text: str
    times_asked: int
    askers: list[Person]
    components: list[Component]
    questions: list[GapQuestion]


EXPERTS = query("brain.experts", list[Expert], topic="String!", components="[String!]", first="Int!")
KNOWLEDGE_AT_RISK = query("brain.knowledgeAtRisk", list[KnowledgeRisk], first="Int!", component="String")
RISK_BY_COMPONENT = query("brain.riskByComponent", list[ComponentRisk], first="Int!")
IF_LEFT = query("brain.ifLeft", Departure, person="String!")
SAVINGS = query("brain.savings", list[TeamSavings], since="DateTime", until="DateTime")
TOTAL_SAVINGS = query("brain.totalSavings", Savings, since="DateTime", until="DateTime")
TEAM_LEARNING = query("brain.teamLearning", list[TeamLearning], since="DateTime", until="DateTime")
KNOWLEDGE_GAPS = query("brain.knowledgeGaps", list[KnowledgeGap], min_times_asked="Int!", first="Int!")


class BrainCalls(Connection):
    async def experts(self, topic: str, *, components: Sequence[str] | None = None, first: int = 5) -> list[Expert]:
        return await self._run(EXPERTS, topic=topic, components=components, first=first)

    async def knowledge_at_risk(self, *, component: str | None = None, first: int = 20) -> list[KnowledgeRisk]:
        return await self._run(KNOWLEDGE_AT_RISK, component=component, first=first)

    async def risk_by_component(self, *, first: int = 20) -> list[ComponentRisk]:
        return await self._run(RISK_BY_COMPONENT, first=first)

    async def if_left(self, person: str) -> Departure:
        return await self._run(IF_LEFT, person=person)

    async def savings(self, *, since: datetime | None = None, until: datetime | None = None) -> list[TeamSavings]:
        return await self._run(SAVINGS, since=since, until=until)

    async def total_savings(self, *, since: datetime | None = None, until: datetime | None = None) -> Savings:
        return await self._run(TOTAL_SAVINGS, since=since, until=until)

    async def team_learning(
        self, *, since: datetime | None = None, until: datetime | None = None
    ) -> list[TeamLearning]:
        return await self._run(TEAM_LEARNING, since=since, until=until)

    async def knowledge_gaps(self, *, min_times_asked: int = 2, first: int = 20) -> list[KnowledgeGap]:
        return await self._run(KNOWLEDGE_GAPS, min_times_asked=min_times_asked, first=first)
