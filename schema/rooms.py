"""Rooms and plans."""

import strawberry

from mycelium import session
from mycelium.memory import reading
from mycelium.rooms import plans, rooms
from mycelium.schema.context import PEOPLE, Info
from mycelium.schema.directory import Person, WithVisibility, visibility_field
from mycelium.schema.fields import field, idempotency_key, many, one, optional, resolver
from mycelium.schema.memory import Memory
from mycelium.schema.receipts import ReceiptPayload, result
from mycelium.schema.sessions import InSession, Session
from mycelium.visibility import Visibility


@strawberry.type(description="One line of a plan.")
class PlanTask:
    id: strawberry.ID = field("Never changes.")
    text: str = field("The issue, and the option that was agreed on.")
    done: bool = field("Whether it is finished.")
    owner: Person | None = one(PEOPLE, "owner_id", "The participant whom the option names, if it names one.")


@strawberry.type(description="What a negotiation agreed on. It is written together with the agreement.")
class Plan:
    id: strawberry.ID = field("Never changes.")
    tasks: list[PlanTask] = field("One for each issue.")
    memory: Memory | None = one(
        reading.by_id,
        "memory_id",
        "The PLAN memory: its problem is the topic, and its visibility the room's.",
    )

    @resolver("The tasks as a `- [ ]` checklist.")
    @staticmethod
    def markdown(plan: strawberry.Parent[plans.Plan], info: Info) -> str:
        return plan.markdown(info.context.caller.directory)


@strawberry.type(description="A place where agents negotiate.")
class Room:
    id: strawberry.ID = field("Never changes.")
    name: str = field("Unique in the org, in any letter case.")
    mission: str | None = field("What it is for.")
    visibility: Visibility = visibility_field()
    sessions: list[Session] = many(session.by_id, "session_ids", "The sessions that have joined.")
    plan: Plan | None = one(plans.by_id, "plan_id", "Its latest agreed plan.")


@strawberry.input(description="A room to create.")
class CreateRoomInput(WithVisibility):
    name: str = field("Unique in the org.")
    mission: str | None = optional("What it is for.")
    idempotency_key: str | None = idempotency_key()


@strawberry.input(description="A room to join. Joining twice changes nothing.")
class JoinRoomInput(InSession):
    room: str = field("Its name.")


@strawberry.type(description="The result of a mutation on a room.")
class RoomPayload(ReceiptPayload):
    room: Room | None = one(rooms.by_id, result("room"), "The room as it is now.")
