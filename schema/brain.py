"""The company brain."""

from datetime import datetime
from typing import Annotated

import strawberry

from mycelium.brain import experts, gaps, risk, savings
from mycelium.brain.savings import Period
from mycelium.coordination import questions
from mycelium.memory import queries
from mycelium.schema.context import COMPONENTS, PEOPLE, TEAMS, Info
from mycelium.schema.directory import Component, Person, Team
from mycelium.schema.fields import First, argument, derived, enum, field, many, one, resolver
from mycelium.schema.memory import Memory
from mycelium.schema.questions import Question

enum(
    Period,
    "A calendar period, in UTC.",
    DAY="From midnight to midnight.",
    WEEK="From Monday to Sunday.",
    MONTH="From the first of a month to its last day.",
)

Since = Annotated[datetime | None, argument("Count reuses from this time on.")]
Until = Annotated[datetime | None, argument("Count reuses before this time.")]


@strawberry.type(description="Someone who knows about a topic.")
class Expert:
    person: Person = one(PEOPLE, "person_id", "The person.")
    score: float = field("The sum of the three scores below. It compares people within one answer only.")
    topic_score: float = field("Up to 1: their share of the recency-weighted votes of the memories nearest the topic.")
    component_score: float = field("Up to 3: their share of the votes of recent, related memories on the components.")
    credit_score: float = field("What their standing adds: up to half of the other two scores.")
    standing: float = field("From PageRank over who reused whose memories: 0 if nobody credits them, and below 1.")
    memories: list[Memory] = many(queries.by_id, "memory_ids", "Up to five memories that show their expertise.")


@strawberry.type(description="A hard fix that only one person has touched.")
class KnowledgeRisk:
    memory: Memory = one(queries.by_id, "memory_id", "The fix.")
    holder: Person = one(PEOPLE, "holder_id", "The only person who has touched the fix.")


@strawberry.type
class Exposure:
    fix_count: int = derived(lambda exposure: len(exposure.risks), "How many hard fixes only one person has touched.")
    effort_minutes: float = field("The time that they took, where it was recorded.")

    @resolver("The fixes, hardest first.", list[KnowledgeRisk])
    @staticmethod
    def fixes(exposure: strawberry.Parent[risk.Exposure], first: First = 5) -> object:
        return exposure.hardest(first)


@strawberry.type(description="The knowledge at risk on one component. A fix counts for each of its components.")
class ComponentRisk(Exposure):
    component: Component | None = one(COMPONENTS, "component_id", "Null for the fixes that name no component.")
    holders: list[Person] = many(PEOPLE, "holder_ids", "Who holds the fixes, from most to fewest.")


@strawberry.type(description="The fixes that nobody would have first-hand knowledge of, if one person left.")
class Departure(Exposure):
    person: Person = one(PEOPLE, "person_id", "The person.")

    @resolver("Where the loss would fall, most effort first.", list[ComponentRisk])
    @staticmethod
    def components(departure: strawberry.Parent[risk.Departure], first: First = 20) -> object:
        return departure.by_component(first)


@strawberry.type
class Saved:
    reuses: int = field("How many times memories were reused. Each person counts once for each memory.")
    tokens_saved: float = field("An estimate: what the memories cost to solve, less what they cost to read.")
    minutes_saved: float = field("An estimate: the time that the memories took to solve.")


@strawberry.type(description="An estimate of what reuse saved in one period.")
class PeriodSavings(Saved):
    start: datetime = field("When the period began.")


@strawberry.type(description="An estimate of what reusing other people's memories has saved the org.")
class Savings(Saved):
    method: str = derived(lambda _: savings.METHOD, "How the estimates are made, and what they assume.")

    @resolver("The savings by period, oldest first. Periods with no reuse are left out.", list[PeriodSavings])
    @staticmethod
    def series(
        saved: strawberry.Parent[savings.Savings],
        period: Annotated[Period, argument("The length of each period.")] = Period.WEEK,
    ) -> object:
        return saved.series(period)


@strawberry.type(description="An estimate of what reusing other people's memories has saved a team.")
class TeamSavings(Savings):
    team: Team = one(TEAMS, "team_id", "The team of those who reused.")


@strawberry.type(description="What one team has reused of another's memories.")
class TeamLearning(Saved):
    learner: Team = one(TEAMS, "learner_id", "The team of those who reused.")
    teacher: Team = one(TEAMS, "teacher_id", "The team that the memories came from.")


@strawberry.type(description="Questions of like meaning that nobody has answered.")
class KnowledgeGap:
    text: str = field("The wording that was asked most.")
    times_asked: int = field("How often its questions were asked, including repeats.")
    latest_at: datetime = field("When its newest question was opened.")
    askers: list[Person] = many(PEOPLE, "asker_ids", "Who wants to know.")
    components: list[Component] = many(COMPONENTS, "component_ids", "What the questions are about.")
    questions: list[Question] = many(questions.by_id, "question_ids", "Its questions, most asked first.")


@strawberry.type(description="What the graph says about the company, from what you may see.")
class Brain:
    @resolver(
        "Who knows about a topic, best first. An author counts for more than someone who reused their work.",
        list[Expert],
    )
    async def experts(
        self,
        info: Info,
        topic: Annotated[str, argument("A subject or a question.")],
        components: Annotated[list[str] | None, argument("Favour people who worked on these components.")] = None,
        first: First = 5,
    ) -> object:
        return await experts.experts(info.context.caller, topic, components, first)

    @resolver(
        "Current, unfailed fixes that took 30 minutes or 3 attempts, and that nobody else has used. Hardest first.",
        list[KnowledgeRisk],
    )
    async def knowledge_at_risk(
        self,
        info: Info,
        first: First = 20,
        component: Annotated[str | None, argument("Only the fixes on the component of this name.")] = None,
    ) -> object:
        return await risk.hardest(info.context.caller, first, component)

    @resolver("The knowledge at risk on each component that has any, most effort first.", list[ComponentRisk])
    async def risk_by_component(self, info: Info, first: First = 20) -> object:
        return (await risk.exposure(info.context.caller)).by_component(first)

    @resolver("What would be lost if this person left.", Departure)
    async def if_left(self, info: Info, person: Annotated[str, argument("The person's name.")]) -> object:
        return await risk.if_left(info.context.caller, person)

    @resolver("Estimates for every team, by tokens saved.", list[TeamSavings])
    async def savings(self, info: Info, since: Since = None, until: Until = None) -> object:
        return await savings.by_team(info.context.caller, since, until)

    @resolver("Estimates for the whole org, including people who are on no team.", Savings)
    async def total_savings(self, info: Info, since: Since = None, until: Until = None) -> object:
        return await savings.total(info.context.caller, since, until)

    @resolver("Which teams learn from which, most reuses first. Reuse within a team is left out.", list[TeamLearning])
    async def team_learning(self, info: Info, since: Since = None, until: Until = None) -> object:
        return await savings.between_teams(info.context.caller, since, until)

    @resolver("What is often asked and not answered, most asked first.", list[KnowledgeGap])
    async def knowledge_gaps(
        self,
        info: Info,
        min_times_asked: Annotated[int, argument("Leave out what was asked less often.")] = 2,
        first: First = 20,
    ) -> object:
        return await gaps.knowledge_gaps(info.context.caller, min_times_asked, first)
