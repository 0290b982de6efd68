"""Room memory."""

from typing import Annotated

import strawberry

from mycelium.resolvers.declare import write
from mycelium.rooms import notes
from mycelium.schema.context import Info
from mycelium.schema.fields import After, First, argument, resolver
from mycelium.schema.notes import DeleteNoteInput, Note, NoteHit, NotePayload, NoteVersion, WriteNoteInput
from mycelium.schema.paging import Connection

RoomName = Annotated[str, argument("The room's name.")]
Key = Annotated[str, argument("The note's key.")]
Prefix = Annotated[str, argument("Only keys that start so, such as `decisions/`.")]


@strawberry.type
class Queries:
    @resolver("One note; null if there is none that you may see.", Note | None)
    async def note(self, info: Info, room: RoomName, key: Key) -> object:
        return await notes.at(info.context.caller, room, key)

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
    write_note: NotePayload = write(
        notes.write_note, WriteNoteInput, "Write a note, unless it has changed since you read it."
    )
    delete_note: NotePayload = write(
        notes.delete_note, DeleteNoteInput, "Delete a note, unless it has changed since you read it."
    )
