"""Rooms, their chat, notes, negotiations and plans."""

from typing import Annotated

import strawberry

from mycelium.negotiation.registry import protocols
from mycelium.resolvers.root_fields import by_id, write
from mycelium.rooms import (
    agenda_phase,
    chat,
    membership,
    missions,
    moves,
    negotiations,
    notes,
    plan_list,
    plans,
    rooms,
    session_negotiations,
    tasks,
)
from mycelium.rooms.plan_list import PlanStatus
from mycelium.schema.context import Info
from mycelium.schema.fields import After, First, argument, resolver
from mycelium.schema.negotiations import Negotiation, NegotiationPayload, NegotiationProtocol
from mycelium.schema.notes import Note, NoteHit, NotePayload, NoteVersion
from mycelium.schema.paging import Connection
from mycelium.schema.plans import Plan, PlanTask, TaskPayload
from mycelium.schema.rooms import MessagePayload, Room, RoomPayload

RoomName = Annotated[str, argument("The room's name.")]
Key = Annotated[str, argument("The note's key.")]
Prefix = Annotated[str, argument("Only keys with this prefix, such as `decisions/`.")]


@strawberry.type
class Queries:
    negotiation: Negotiation | None = by_id(negotiations.by_id, "negotiation")

    @resolver("One room; null if there is none that you may see.", Room | None)
    async def room(self, info: Info, name: Annotated[str, argument("The room's name, in any case.")]) -> object:
        return await rooms.named(info.context.caller, name)

    @resolver("Rooms, newest first.", Connection[Room])
    async def rooms(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        name_contains: Annotated[str | None, argument("Only rooms whose name has this in it, in any case.")] = None,
        mine: Annotated[bool, argument("Only rooms that you are a member of.")] = False,
    ) -> object:
        return await rooms.rooms(info.context.caller, first, after, name_contains or "", mine)

    @resolver("Negotiations, newest first.", Connection[Negotiation])
    async def negotiations(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        open_only: Annotated[bool, argument("Only negotiations that have not ended.")] = False,
        awaiting_me: Annotated[
            bool,
            argument(
                "Only negotiations that await a move from you or any of your sessions. `state` and `expects` say "
                "which move, and `deadline` by when."
            ),
        ] = False,
    ) -> object:
        return await negotiations.negotiations(info.context.caller, first, after, open_only, awaiting_me)

    @resolver("Plans, the latest agreement first.", Connection[Plan])
    async def plans(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        room: Annotated[str | None, argument("Only the plans of the room with this name.")] = None,
        component: Annotated[str | None, argument("Only plans about the component with this name.")] = None,
        person: Annotated[str | None, argument("Only plans that this person agreed to, or has a task in.")] = None,
        mine: Annotated[bool, argument("Only plans that you agreed to, or in which you have claimed a task.")] = False,
        status: Annotated[PlanStatus | None, argument("Only current plans, or only replaced ones.")] = None,
        with_open_tasks: Annotated[bool, argument("Only plans with a task that is not done.")] = False,
    ) -> object:
        return await plan_list.page(
            info.context.caller,
            first,
            after,
            room=room,
            component=component,
            person_id=info.context.caller.person_id(person, mine),
            status=status,
            with_open_tasks=with_open_tasks,
        )

    @resolver("The unfinished tasks of a session, or of the work that it carries on; at most 100.", list[PlanTask])
    async def open_tasks(self, info: Info, session_id: Annotated[strawberry.ID, argument("The session.")]) -> object:
        return await plans.open_tasks(info.context.caller, session_id)

    @resolver("The installed negotiation protocols, the built-in ones first.", list[NegotiationProtocol])
    def negotiation_protocols(self, info: Info) -> object:
        _ = info.context.caller  # Refuses a request that has no valid key.
        return list(protocols().values())

    @resolver("One note; null if there is none that you may see.", Note | None)
    async def note(self, info: Info, room: RoomName, key: Key) -> object:
        return await notes.by_key(info.context.caller, room, key)

    @resolver("A room's notes, the most recently created first.", Connection[Note])
    async def notes(
        self, info: Info, room: RoomName, prefix: Prefix = "", first: First = 50, after: After = None
    ) -> object:
        return await notes.page(info.context.caller, room, prefix, first, after)

    @resolver("A note's versions, newest first. A deleted note keeps them.", Connection[NoteVersion])
    async def note_history(
        self, info: Info, room: RoomName, key: Key, first: First = 50, after: After = None
    ) -> object:
        return await notes.history(info.context.caller, room, key, first, after)

    @resolver("The room's notes that are nearest in meaning to a text.", list[NoteHit])
    async def search_notes(
        self,
        info: Info,
        room: RoomName,
        text: Annotated[str, argument("What you are looking for.")],
        prefix: Prefix = "",
        first: First = 5,
    ) -> object:
        return await notes.search(info.context.caller, room, text, prefix, first)


@strawberry.type
class Mutations:
    create_room: RoomPayload = write(membership.create_room, "Create a room.")
    join_room: RoomPayload = write(membership.join_room, "Join a room.")
    add_room_member: RoomPayload = write(membership.add_room_member, "Bring someone into a room.")
    remove_room_member: RoomPayload = write(
        membership.remove_room_member, "Leave a room, or remove a member. A PRIVATE room keeps its last active one."
    )
    post_message: MessagePayload = write(chat.post_message, "Say something in a room.")

    open_negotiation: NegotiationPayload = write(
        session_negotiations.open_negotiation, "Start working out one plan with others."
    )
    start_mission: NegotiationPayload = write(missions.start_mission, "Have others negotiate a plan.")
    raise_issues: NegotiationPayload = write(agenda_phase.raise_issues, "Add issues to a negotiation's agenda.")
    state_preferences: NegotiationPayload = write(
        moves.state_preferences, "Say privately what you want in a negotiation."
    )
    appoint_delegate: NegotiationPayload = write(moves.appoint_delegate, "Have a delegate negotiate for you.")
    respond: NegotiationPayload = write(moves.respond, "Accept or reject a proposal.")
    propose: NegotiationPayload = write(moves.propose, "Make an offer or a counter-offer.")

    claim_task: TaskPayload = write(tasks.claim_task, "Claim a task in an agreed plan.")
    release_task: TaskPayload = write(tasks.release_task, "Give up your claim on a plan's task.")
    complete_task: TaskPayload = write(tasks.complete_task, "Mark a plan's task as done.")

    write_note: NotePayload = write(notes.write_note, "Write a note, unless it has changed since you read it.")
    delete_note: NotePayload = write(notes.delete_note, "Delete a note, unless it has changed since you read it.")
