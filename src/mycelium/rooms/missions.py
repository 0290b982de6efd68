"""`startMission`: a negotiation among the people whom a mission in prose @mentions."""

from mycelium.common.errors import Rejected
from mycelium.gate import Change, Command, Result, mutation, optional, required
from mycelium.gate.fields import LongText
from mycelium.graph import Step
from mycelium.rooms import chat, negotiation_start, rooms, topics, turns
from mycelium.rooms.negotiation_start import ProtocolName
from mycelium.rooms.negotiations import Seat
from mycelium.rooms.plans import KnownPlan, Plan
from mycelium.rooms.rooms import KnownRoom, Room

_SET_MISSION = Step("room.set_mission", "MATCH (r:Room {id: $room}) SET r.mission = $mission")


class StartMission(Command):
    """A mission in prose. Everyone whom it @mentions gets a seat, and is asked for issues."""

    room: KnownRoom = required("The room's name.")
    text: LongText = required("The mission, which becomes the room's.")
    renegotiates: KnownPlan | None = optional(
        "A plan of the room that the agreement is to replace. The room then keeps its mission.",
        alias="renegotiates_plan_id",
    )
    protocol: ProtocolName = optional("The rules to follow: one of `negotiationProtocols`.", default="mediated")


@mutation()
async def start_mission(change: Change, command: StartMission) -> Result:
    room, plan = command.room, command.renegotiates
    chat.require_known_mentions(change.caller.directory, command.text, "text")
    if plan:
        negotiation_start.require_in_force(plan, room)
    else:
        change.do(_SET_MISSION, room=room.id, mission=command.text)
    return {"negotiation": await begin_mission(change, room, command.text, command.protocol, "text", plan)}


async def begin_mission(
    change: Change, room: Room, text: str, protocol: str, field: str, renegotiates: Plan | None = None
) -> str:
    """Open a negotiation for the people whom `text` mentions. Their seats get a session when one first moves."""
    caller = change.caller
    people = chat.mentioned(caller.directory, text)
    if errors := rooms.access_errors(room, people, field, inviting=True):
        raise Rejected(*errors)
    negotiation_start.require_seat_count(len(people), field, " Name each with an @mention.")
    if all(person.id != caller.person.id for person in people):
        rooms.add_caller(change, room)
    chat.add_message(change, room, text, people)
    seats = [Seat(name=person.name, person_id=person.id) for person in people]
    components = tuple(component.id for component in caller.directory.components.mentioned_in(text))
    topic = topics.of_mission(text, [seat.name for seat in seats])
    negotiation = negotiation_start.new(change, room, topic, protocol, seats)
    if renegotiates:
        negotiation_start.require_parties_seated(caller, renegotiates, negotiation, field)
        negotiation = negotiation.model_copy(update={"renegotiates_id": renegotiates.id})
    negotiation = negotiation.model_copy(update={"component_ids": components})
    await turns.save(change, None, await negotiation_start.start(change, room, negotiation, [], gather=True))
    return negotiation.id
