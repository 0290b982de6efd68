"""Plans: an agreement as tasks, and as a memory that recall finds."""

from collections.abc import Sequence
from typing import Annotated

from pydantic import AfterValidator, Field

from mycelium.caller import Caller
from mycelium.directory import Directory
from mycelium.gate import Change
from mycelium.graph import Read, Record, Step
from mycelium.ids import new_id
from mycelium.memory.records import Memory, MemoryKind
from mycelium.memory.storing import Draft, origin, store
from mycelium.negotiation import checklist, compile_plan
from mycelium.rooms.negotiations import Negotiation

_ADD = Step(
    "plan.add",
    """
    MATCH (r:Room)-[:HELD]->(n:Negotiation {id: $plan.negotiation_id}) MATCH (m:Memory {id: $plan.memory_id})
    CREATE (n)-[:AGREED]->(p:Plan)-[:BECAME]->(m)
    SET p = $plan, r.plan_id = $plan.id
    WITH p UNWIND $tasks AS task
    CREATE (p)-[:HAS_TASK]->(t:Task)
    SET t = task
    """,
)
_BY_ID = Read(
    "plan.by_id",
    """
    MATCH (p:Plan) WHERE p.id IN $ids AND p.scope IN $scopes
    RETURN properties(p) AS node, [(p)-[:HAS_TASK]->(t:Task) | properties(t)] AS tasks
    """,
)


class Task(Record):
    position: int
    text: str
    owner_id: str | None = None
    done: bool = False


class Plan(Record):
    negotiation_id: str
    memory_id: str
    scope: str
    topic: str
    tasks: Annotated[tuple[Task, ...], AfterValidator(lambda all: sorted(all, key=lambda t: t.position))] = Field(
        exclude=True
    )

    def markdown(self, directory: Directory) -> str:
        people = directory.people
        return checklist(self.topic, [(t.text, t.owner_id and people[t.owner_id].name, t.done) for t in self.tasks])


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Plan]:
    return await caller.by_id(Plan, _BY_ID, ids)


async def adopt(change: Change, negotiation: Negotiation) -> str:
    """Write the plan and its memory in the same change as the agreement. Only a party can own a task."""
    directory = change.caller.directory
    parties = {directory.people[seat.person_id].name: seat.person_id for seat in negotiation.seats}
    compiled = compile_plan(negotiation.topic, negotiation.agreement or (), list(parties))
    plan = Plan(
        id=new_id("plan"),
        created_at=change.now,
        negotiation_id=negotiation.id,
        memory_id=new_id("memory"),
        scope=negotiation.scope,
        topic=negotiation.topic,
        tasks=tuple(
            Task(
                id=new_id("task"),
                created_at=change.now,
                position=n,
                text=t.text,
                owner_id=parties.get(t.owner or ""),
            )
            for n, t in enumerate(compiled.tasks)
        ),
    )
    memory = Memory(
        id=plan.memory_id,
        created_at=change.now,
        kind=MemoryKind.PLAN,
        problem=plan.topic,
        solution=plan.markdown(directory),
        **origin(
            directory.people[negotiation.person_id],
            plan.scope,
            [directory.components[id] for id in negotiation.component_ids],
        ),
    )
    await store(change, [Draft(memory, ("negotiationId",))])
    change.do(_ADD, plan=plan, tasks=plan.tasks)
    return plan.id
