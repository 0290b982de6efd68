"""The company brain."""

from typing import Annotated

import strawberry

from mycelium.brain import experts, risk, savings
from mycelium.memory import reading
from mycelium.schema.context import PEOPLE, TEAMS, Info
from mycelium.schema.directory import Person, Team
from mycelium.schema.fields import First, argument, field, many, one, resolver
from mycelium.schema.memory import Memory


@strawberry.type(description="Someone who knows about a topic.")
class Expert:
    person: Person = one(PEOPLE, "person_id", "Who.")
    score: float = field("Their share of the recency-weighted votes. It compares people within one answer only.")
    memories: list[Memory] = many(reading.by_id, "memory_ids", "Up to five memories that show it.")


@strawberry.type(description="A hard fix that only one person has touched.")
class KnowledgeRisk:
    memory: Memory = one(reading.by_id, "memory_id", "The fix.")
    holder: Person = one(PEOPLE, "holder_id", "The one person.")


@strawberry.type(description="What reusing other people's memories has saved a team.")
class TeamSavings:
    team: Team = one(TEAMS, "team_id", "The team of those who reused.")
    reuses: int = field("Each person counts once for each memory.")
    tokens_saved: float = field("An estimate: what the memories cost to solve, less what they cost to read.")


@strawberry.type(description="What the graph says about the company, from what you may see.")
class Brain:
    @resolver(
        "Best first, and not cut off. An author counts for more than someone who reused their work.",
        list[Expert],
    )
    async def experts(
        self,
        info: Info,
        topic: Annotated[str, argument("A subject or a question.")],
        components: Annotated[list[str] | None, argument("A hint, not a filter.")] = None,
        first: First = 5,
    ) -> object:
        return await experts.experts(info.context.caller, topic, components, first)

    @resolver(
        "Current fixes that took 30 minutes or 3 attempts, and that nobody else has used. Hardest first.",
        list[KnowledgeRisk],
    )
    async def knowledge_at_risk(self, info: Info, first: First = 20) -> object:
        return await risk.knowledge_at_risk(info.context.caller, first)

    @resolver("Every team, by tokens saved.", list[TeamSavings])
    async def savings(self, info: Info) -> object:
        return await savings.savings(info.context.caller)
