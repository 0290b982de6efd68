"""Creating and joining a room, and adding and removing its members."""

from mycelium.common import limits
from mycelium.common.errors import Forbidden, InputError, Rejected
from mycelium.common.ids import fold, is_id, new_id
from mycelium.core import inbox
from mycelium.core.caller import Caller
from mycelium.core.directory import Person
from mycelium.core.visibility import Visibility
from mycelium.gate import Change, Command, Raw, Result, mutation, optional, required
from mycelium.gate.audience_fields import TeamField, VisibilityField
from mycelium.gate.fields import InSession, KnownPerson, LongRemark, Name, chosen_scope
from mycelium.negotiation.table import MIN_SEATS
from mycelium.rooms import agenda_phase, chat, missions, rooms
from mycelium.rooms.agenda import Position
from mycelium.rooms.rooms import TURN_SECONDS, KnownRoom, Room, SilenceRule


class CreateRoom(Command):
    """A room to create. A PRIVATE one is for its members only."""

    name: Name = required("The room's name, unique in the org.")
    mission: LongRemark = optional("What it is for. If it @mentions two or more, it starts as with `startMission`.")
    visibility: VisibilityField
    team: TeamField
    recallable: bool = optional("Whether recall finds its notes, for those who may see the room.", default=True)
    turn_seconds: int = optional(
        "How long a negotiation's turn may take.", default=TURN_SECONDS, gt=0, le=limits.WAIT_SECONDS
    )
    on_silence: SilenceRule = optional("What happens when a turn runs out.", default=SilenceRule.NO_DEAL)

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        if is_id(fold(raw["name"][: limits.NAME])):
            return [InputError.at("name", message="Choose another name. Names that look like ids are reserved.")]
        if await rooms.is_taken(caller, raw["name"]):
            return [InputError.at("name", code="DUPLICATE", message="A room with this name exists already.")]
        return []


@mutation()
async def create_room(change: Change, command: CreateRoom) -> Result:
    caller, id = change.caller, new_id("room")
    scope = chosen_scope(caller, command.visibility, command.team)
    room = Room(
        id=id,
        created_at=change.now,
        name_digest=rooms.name_digest(command.name),
        scope=id if command.visibility is Visibility.PRIVATE else scope,
        person_id=caller.person.id,
        **command.model_dump(include={"name", "mission", "recallable", "turn_seconds", "on_silence"}),
    )
    rooms.add(change, room)
    chat.require_known_mentions(caller.directory, room.mission or "", "mission")
    if room.mission and len(chat.mentioned(caller.directory, room.mission)) >= MIN_SEATS:
        await missions.begin_mission(change, room, room.mission, "mediated", "mission")
    else:
        rooms.add_caller(change, room)
    return {"room": room.id}


class JoinRoom(InSession):
    """A room to join. Ask for `room.catchUp` in the result."""

    room: KnownRoom = required("The room's name.")
    role: Name | None = optional("What you are there for.")
    position: Position | None = optional(
        "As in `budget=high, scope=full`, most important first. It gives issues and sealed preferences to the "
        "agenda that is being gathered, or to the next negotiation that this session is in."
    )


@mutation()
async def join_room(change: Change, command: JoinRoom) -> Result:
    rooms.add_member(change, command.room, change.caller.person.id, command.role)
    rooms.add_sessions(change, command.room, [command.session.id])
    if command.position:
        await agenda_phase.bring_position(change, command.room, command.session, command.position)
    else:
        agenda_phase.drop_position(change, command.room, command.session)
    return {"room": command.room.id}


class MemberCommand(Command):
    """A member to remove: yourself or, for the room's creator and admins, anyone."""

    room: KnownRoom = required("The room's name.")
    person: KnownPerson = required("The name of a person or a named agent.")


class AddRoomMember(MemberCommand):
    """A member to add, or whose role to change."""

    role: Name | None = optional("What they are there for.")


@mutation()
async def add_room_member(change: Change, command: AddRoomMember) -> Result:
    room, person = command.room, command.person
    if errors := rooms.access_errors(room, [person], "person", inviting=True):
        raise Rejected(*errors)
    rooms.add_member(change, room, person.id, command.role)
    if not room.has(person.id) and person.id != change.caller.person.id:
        change.outbox.to_person(person.id, inbox.event(inbox.Kind.ADDED_TO_ROOM, room.id, change.now, room.scope))
    return {"room": room.id}


@mutation()
async def remove_room_member(change: Change, command: MemberCommand) -> Result:
    caller, room = change.caller, command.room
    if not caller.is_self_or_admin(command.person.id, room.person_id):
        raise Forbidden("Only the room's creator or an admin may remove someone else.")
    if room.has(command.person.id):
        _require_another_member(caller, room, command.person)
        rooms.remove_member(change, room, command.person.id)
    return {"room": room.id}


def _require_another_member(caller: Caller, room: Room, leaver: Person) -> None:
    """Only a member can let anyone into a PRIVATE room, so one that lost its last would be lost with all that it holds.

    Of two who leave at once, the second is checked again: each change of access guards the directory's version.
    """
    staying = (person for person in caller.directory.people if room.id in person.room_ids and person.id != leaver.id)
    if room.members_only and not any(person.active for person in staying):
        message = (
            f"{leaver.name} is the last active member of this private room, which nobody could then open again. "
            "Add someone else first."
        )
        raise Rejected.at("person", message=message)
