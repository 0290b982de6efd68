"""A room's notes."""

from datetime import datetime

import strawberry

from mycelium.memory import queries
from mycelium.rooms import notes
from mycelium.schema.context import PEOPLE
from mycelium.schema.directory import Person
from mycelium.schema.fields import derived, field, one
from mycelium.schema.memory import Memory
from mycelium.schema.node import Node
from mycelium.schema.receipts import ReceiptPayload, result


@strawberry.type(description="Markdown that a room keeps under a key, at its latest version.")
class Note(Node, prefix="note", fetch=notes.by_id):
    id: strawberry.ID = field("A stable id.")
    key: str = field("Such as `decisions/api-style`.")
    version: int = field("Counts every write and deletion, from 1. Pass it as `expectedVersion`.")
    text: str | None = field("Null once the note is deleted, or its memory forgotten.")
    author: Person = one(PEOPLE, "author_id", "Who wrote this version.")
    updated_at: datetime = field("When this version was written.")
    memory: Memory | None = one(queries.by_id, "memory_id", "The NOTE memory that holds the text.")


@strawberry.type(description="One write or deletion of a note.")
class NoteVersion:
    version: int = field("Its number.")
    text: str | None = field("Null for a deletion, and once its memory is forgotten.")
    deleted: bool = derived(lambda version: version.memory_id is None, "Whether it is a deletion.")
    author: Person = one(PEOPLE, "author_id", "Who made it.")
    at: datetime = derived("created_at", "When it was made.")
    memory: Memory | None = one(queries.by_id, "memory_id", "The NOTE memory that holds the text. `forget` erases it.")


@strawberry.type(description="A note that a search found.")
class NoteHit:
    note: Note = field("The note.")
    relevance: float = field("From 0 to 1. Nothing is cut off, so the last hits may be off topic.")


@strawberry.type(description="The result of a mutation on a note.")
class NotePayload(ReceiptPayload):
    note: Note | None = one(notes.by_id, result("note"), "The note as it is now.")
    version: int | None = derived(result("version"), "The version that this call left. `note` may be newer already.")
