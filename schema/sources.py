"""Where imported memories come from."""

import strawberry

from mycelium.memory.records import SourceKind
from mycelium.schema.fields import enum, field, optional

enum(
    SourceKind,
    "What a memory was imported from.",
    COMMIT="A commit in a git repository.",
    TRANSCRIPT="The record of a coding agent's run.",
    DOCUMENT="A written page, such as a runbook or a postmortem.",
    OTHER="Anything else, such as a ticket.",
)


@strawberry.type(description="What a memory was imported from, in its importer's words.")
class Source:
    kind: SourceKind = field("What sort of thing it is.")
    name: str = field("What people would call it.")
    url: str | None = field("Where to read it. Always http or https.")


@strawberry.input(description="What a memory is imported from.")
class SourceInput:
    kind: SourceKind = field("What sort of thing it is.")
    name: str = field("What people would call it.")
    url: str | None = optional("Where to read it: an http or https address.")
    version: str | None = optional(
        "Changes when the source does. In `importMemories`, a new version of a known external id is stored, and "
        "supersedes the one before."
    )
    project: str | None = optional("The repository that it belongs to.")
    files: list[str] | None = optional("The files that it concerns. The memory is about their components too.")
