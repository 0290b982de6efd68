"""Plans and their tasks."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import strawberry

from mycelium.core import session
from mycelium.memory import queries
from mycelium.rooms import negotiations, plans, rooms
from mycelium.rooms.plan_list import PlanStatus
from mycelium.schema.context import COMPONENTS, PEOPLE, Info
from mycelium.schema.directory import Component, Person
from mycelium.schema.fields import derived, enum, field, getter, many, one, resolver
from mycelium.schema.memory import Memory
from mycelium.schema.node import Node
from mycelium.schema.receipts import ReceiptPayload, result
from mycelium.schema.sessions import Session

if TYPE_CHECKING:
    from mycelium.schema.negotiations import Negotiation
    from mycelium.schema.rooms import Room

enum(
    PlanStatus,
    "Whether a plan still holds.",
    CURRENT="No other plan has replaced it. Its tasks may all be done.",
    SUPERSEDED="It was renegotiated. See `supersededBy`.",
)


@strawberry.type(description="One line of a plan.")
class PlanTask(Node, prefix="task", fetch=plans.tasks_by_id):
    id: strawberry.ID = field("Pass it to `claimTask` and `completeTask`.")
    text: str = field("What was agreed on.")
    done: bool = field("Whether it is finished.")
    owner: Person | None = one(PEOPLE, "owner_id", "The participant whom the agreement names, if it names one.")
    seat: str | None = field("The owner's seat, if they had several.")
    held_in: Session | None = one(session.by_id, "session_id", "The session that claimed it, or else agreed to it.")
    freed: bool = field("Whether its owner has left. Anyone may then claim it, and until then it holds up nothing.")
    left_by: Person | None = one(PEOPLE, "left_by_id", "Who had it when it was last freed.")
    files: list[str] = field("What is reserved for its owner.")
    after: list["PlanTask"] = many(plans.tasks_by_id, "after_ids", "The tasks that come before it.")
    blocked_by: list["PlanTask"] = one(plans.blockers, "id", "The tasks that it still waits for.")
    claimed_by: Person | None = one(PEOPLE, "claimant_id", "Who has claimed it.")
    claimed_in: Session | None = one(session.by_id, "claimant_session_id", "The session that claimed it.")


@strawberry.type(description="What a negotiation agreed on. It is written together with the agreement.")
class Plan(Node, prefix="plan", fetch=plans.by_id):
    id: strawberry.ID = field("A stable id.")
    topic: str = field("What it is about.")
    room: Annotated["Room", strawberry.lazy("mycelium.schema.rooms")] = one(rooms.by_id, "room_id", "Its room.")
    negotiation: Annotated["Negotiation", strawberry.lazy("mycelium.schema.negotiations")] = one(
        negotiations.by_id, "negotiation_id", "The negotiation that agreed on it."
    )
    agreed_at: datetime = derived("created_at", "When it was agreed.")
    tasks: list[PlanTask] = field("Its tasks in order, after any finished ones kept from the plan that it replaced.")
    agreed_by: list[Person] = many(PEOPLE, "parties", "Who agreed to it.")
    components: list[Component] = many(COMPONENTS, "component_ids", "The components of those who agreed.")
    superseded_by: "Plan | None" = one(plans.by_id, "successor_id", "The plan that replaced it.")
    memory: Memory | None = one(
        queries.by_id, "memory_id", "The PLAN memory: its problem is the topic, and its visibility the room's."
    )

    @resolver("The tasks as a `- [ ]` checklist.")
    @staticmethod
    async def markdown(plan: strawberry.Parent[plans.Plan], info: Info) -> str:
        owners = [task.owner_id for task in plan.tasks if task.owner_id]
        return plan.markdown(await info.context.caller.directory_with(owners))


def plans_in_force(room_id: str) -> Any:
    async def resolve(root: Any, info: Info) -> Any:
        ids = await info.context.load(plans.ids_in_rooms, getter(room_id)(root))
        return await info.context.load_all(plans.by_id, ids)

    return field(
        "The room's plans that were not renegotiated: `plan`, then the others, newest first.", resolver=resolve
    )


def main_plan(room_id: str) -> Any:
    async def resolve(root: Any, info: Info) -> Any:
        ids = await info.context.load(plans.ids_in_rooms, getter(room_id)(root))
        return await info.context.load(plans.by_id, next(iter(ids), None))

    return field(
        "The room's latest plan. The one before stays while it has open tasks, unless all its parties had a seat.",
        resolver=resolve,
    )


@strawberry.type(description="The result of a mutation on a task.")
class TaskPayload(ReceiptPayload):
    task: PlanTask | None = one(plans.tasks_by_id, result("task"), "The task as it is now.")
    plan: Plan | None = one(plans.by_id, result("plan"), "Its plan.")
