"""Rooms and negotiations."""

from typing import Annotated

import strawberry

from mycelium.resolvers.declare import by_id, write
from mycelium.rooms import moves, negotiations, opening, rooms
from mycelium.schema.context import Info
from mycelium.schema.fields import argument, resolver
from mycelium.schema.negotiations import (
    Negotiation,
    NegotiationPayload,
    OpenNegotiationInput,
    RespondInput,
    StatePreferencesInput,
)
from mycelium.schema.rooms import CreateRoomInput, JoinRoomInput, Room, RoomPayload


@strawberry.type
class Queries:
    negotiation: Negotiation | None = by_id(negotiations.by_id, "negotiation")

    @resolver("One room; null if there is none that you may see.", Room | None)
    async def room(self, info: Info, name: Annotated[str, argument("Its name, in any letter case.")]) -> object:
        return await rooms.named(info.context.caller, name)


@strawberry.type
class Mutations:
    create_room: RoomPayload = write(rooms.create_room, CreateRoomInput, "Create a room.")
    join_room: RoomPayload = write(rooms.join_room, JoinRoomInput, "Join a room.")
    open_negotiation: NegotiationPayload = write(
        opening.open_negotiation, OpenNegotiationInput, "Start working out one plan with others."
    )
    state_preferences: NegotiationPayload = write(
        moves.state_preferences, StatePreferencesInput, "Say, in private, what you want."
    )
    respond: NegotiationPayload = write(moves.respond, RespondInput, "Accept or reject a proposal.")
