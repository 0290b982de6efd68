"""The inputs and payloads of the mutations on memory."""

from datetime import datetime

import strawberry

from mycelium.memory import reading
from mycelium.memory.records import LessonKind, MemoryKind
from mycelium.schema.directory import WithVisibility
from mycelium.schema.fields import derived, field, idempotency_key, one, optional
from mycelium.schema.memory import Memory
from mycelium.schema.receipts import ReceiptPayload, result


@strawberry.input(description="Something that solving a problem taught.")
class LessonInput:
    kind: LessonKind = field("What sort of lesson it is.")
    text: str = field("The lesson.")


@strawberry.input
class Content:
    problem: str = field("What was wrong. Its first line is the title.")
    solution: str = field("What to do about it.")
    kind: MemoryKind = field("What sort of memory it is.", default=MemoryKind.FIX)
    components: list[str] | None = optional("What it is about.")
    lessons: list[LessonInput] | None = optional("What else was learned, dead ends included.")
    effort_minutes: int | None = optional("How long it took.")
    attempts: int | None = optional("How many tries it took.")
    tokens: int | None = optional("How many model tokens it took.")
    supersede_reason: str | None = optional("Why what it supersedes no longer holds. Recall passes this on.")


@strawberry.input(description="A memory to save. Two may share a problem; only an author's exact repeat is merged.")
class RememberInput(Content, WithVisibility):
    session_id: strawberry.ID | None = optional("The session that solved it, whose components are the default.")
    supersedes: list[strawberry.ID] | None = optional("The memories that it replaces.")
    builds_on: list[strawberry.ID] | None = optional("The memories that it extends.")
    idempotency_key: str | None = idempotency_key()


@strawberry.type(description="The result of a mutation on a memory.")
class MemoryPayload(ReceiptPayload):
    memory: Memory | None = one(reading.by_id, result("memory"), "The memory as it is now.")


@strawberry.input(description="A past use of an imported memory.")
class ImportedOutcomeInput:
    person: str = field("Who used it. An unknown name becomes an inactive person.")
    worked: bool = field("Whether it worked.")
    note: str | None = optional("What they added.")
    at: datetime | None = optional("When; by default, when the memory was solved.")


@strawberry.input(description="A memory from elsewhere. The whole org may see it.")
class ImportedMemoryInput(Content):
    external_id: str = field("Its id in its source. One that is known already is not stored twice.")
    author: str = field("Who wrote it. An unknown name becomes an inactive person.")
    created_at: datetime | None = optional("When it was solved; by default, now. With no zone, UTC.")
    supersedes_external_ids: list[str] | None = optional("What it replaces, from this batch or an earlier one.")
    builds_on_external_ids: list[str] | None = optional("What it extends, from this batch or an earlier one.")
    outcomes: list[ImportedOutcomeInput] | None = optional("Its past uses.")


@strawberry.input(description="A batch, which is stored whole or not at all.")
class ImportMemoriesInput:
    memories: list[ImportedMemoryInput] = field("Up to 500.")
    idempotency_key: str | None = idempotency_key()


@strawberry.type(description="The result of `importMemories`.")
class ImportMemoriesPayload(ReceiptPayload):
    imported: int = derived(result("imported", 0), "How many were new.")


@strawberry.input(description="What came of using a memory. Only each person's latest report counts.")
class ReportOutcomeInput:
    memory_id: strawberry.ID = field("The memory that was used.")
    worked: bool = field("Whether it worked. If so, and it is someone else's, its author is credited.")
    session_id: strawberry.ID | None = optional("The session that used it.")
    note: str | None = optional("What happened.")
    idempotency_key: str | None = idempotency_key()


@strawberry.input(description="A memory to delete.")
class ForgetInput:
    memory_id: strawberry.ID = field("One of your own or, for an admin, anyone's.")
