"""Room memory."""

from datetime import datetime

from mycelium.adapters.client.connection import Connection
from mycelium.adapters.client.memory import MemoryRef
from mycelium.adapters.client.model import CountedPage, Model, Receipt
from mycelium.adapters.client.operation import lookup, mutation, query
from mycelium.adapters.client.org import Person


class Note(Model):
    id: str
    key: str
    version: int
    text: str | None
    author: Person
    updated_at: datetime


class NoteVersion(Model):
    version: int
    text: str | None
    deleted: bool
    author: Person
    at: datetime
    memory: MemoryRef | None


class NoteHit(Model):
    note: Note
    relevance: float


class WrittenNote(Model):
    version: int
    """The version that the write left. Someone else may have made `note` newer already."""
    note: Note


NOTE = lookup("note", Note, room="String!", key="String!")
NOTES = query("notes", CountedPage[Note], room="String!", prefix="String!", first="Int!", after="String")
HISTORY = query("noteHistory", CountedPage[NoteVersion], room="String!", key="String!", first="Int!", after="String")
SEARCH = query("searchNotes", list[NoteHit], room="String!", text="String!", prefix="String!", first="Int!")
WRITE = mutation("writeNote", WrittenNote)
DELETE = mutation("deleteNote", Receipt, "receipt")


class NoteCalls(Connection):
    async def note(self, room: str, key: str) -> Note | None:
        return await self._run(NOTE, room=room, key=key)

    async def notes(
        self, room: str, *, prefix: str = "", first: int = 50, after: str | None = None
    ) -> CountedPage[Note]:
        return await self._run(NOTES, room=room, prefix=prefix, first=first, after=after)

    async def note_history(
        self, room: str, key: str, *, first: int = 50, after: str | None = None
    ) -> CountedPage[NoteVersion]:
        """Newest first."""
        return await self._run(HISTORY, room=room, key=key, first=first, after=after)

    async def search_notes(self, room: str, text: str, *, prefix: str = "", first: int = 5) -> list[NoteHit]:
        return await self._run(SEARCH, room=room, text=text, prefix=prefix, first=first)

    async def write_note(
        self, room: str, key: str, text: str, *, expected_version: int = 0, idempotency_key: str | None = None
    ) -> WrittenNote:
        """Creates it, or replaces the version that you read. A lost race is rejected with VERSION_CONFLICT."""
        return await self._run(
            WRITE, room=room, key=key, text=text, expected_version=expected_version, idempotency_key=idempotency_key
        )

    async def delete_note(
        self, room: str, key: str, *, expected_version: int, idempotency_key: str | None = None
    ) -> Receipt:
        return await self._run(
            DELETE, room=room, key=key, expected_version=expected_version, idempotency_key=idempotency_key
        )
