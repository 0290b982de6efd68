"""What the org as a whole knows."""

from collections.abc import Sequence

from mycelium.adapters.client.connection import Connection
from mycelium.adapters.client.memory import Memory
from mycelium.adapters.client.model import Model
from mycelium.adapters.client.operation import query
from mycelium.adapters.client.org import Person, Team


class Expert(Model):
    person: Person
    score: float
    memories: list[Memory]


class KnowledgeRisk(Model):
    memory: Memory
    holder: Person


class TeamSavings(Model):
    team: Team
    reuses: int
    tokens_saved: float


EXPERTS = query("brain.experts", list[Expert], topic="String!", components="[String!]", first="Int!")
KNOWLEDGE_AT_RISK = query("brain.knowledgeAtRisk", list[KnowledgeRisk], first="Int!")
SAVINGS = query("brain.savings", list[TeamSavings])


class BrainCalls(Connection):
    async def experts(self, topic: str, *, components: Sequence[str] | None = None, first: int = 5) -> list[Expert]:
        return await self._run(EXPERTS, topic=topic, components=components, first=first)

    async def knowledge_at_risk(self, *, first: int = 20) -> list[KnowledgeRisk]:
        return await self._run(KNOWLEDGE_AT_RISK, first=first)

    async def savings(self) -> list[TeamSavings]:
        return await self._run(SAVINGS)
