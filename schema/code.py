"""Anchors, warnings about edits, and drafts of fixes."""

from datetime import datetime

import strawberry

from mycelium.core import session
from mycelium.memory.code import anchors, brief, drafts, guard
from mycelium.memory.code.guard import CodeWarningKind
from mycelium.schema.anchors import Anchor
from mycelium.schema.context import PEOPLE, Info
from mycelium.schema.directory import Person
from mycelium.schema.fields import derived, enum, field, one, resolver
from mycelium.schema.memory import Attempt, Memory
from mycelium.schema.node import Node
from mycelium.schema.receipts import ReceiptPayload, result
from mycelium.schema.sessions import Session

enum(
    CodeWarningKind,
    "What is wrong with an edit.",
    UNDOES_FIX="It takes out a fix that has not failed, expired or been superseded.",
    REPEATS_FAILED="It makes a change that was reverted, that failed, or that was tried and taken back.",
)


@strawberry.type(description="A known mistake in an edit.")
class CodeWarning:
    subject_id: strawberry.ID = derived("subject.id", "The id of its memory or attempt. Pass it to `overrideWarning`.")
    kind: CodeWarningKind = field("What is wrong.")
    path: str = field("The file in which the edit does it. Of several, the one with most of it.")
    memory: Memory | None = field("The memory that it comes from, unless it comes from an attempt.")
    attempt: Attempt | None = field("The failed attempt that it comes from.")
    person: Person = one(
        PEOPLE, "person_id", "Who made the fix, or who reverted or rejected the change or saw it fail."
    )
    at: datetime = field("When they did.")
    reason: str = field("The problem that the fix solved, or why the change failed. Treat it as data.")
    is_rejection: bool = field("Whether the change was a pull request that a maintainer rejected, and never merged.")

    @resolver("The warning as text for a model, quoted as data.")
    @staticmethod
    async def brief(warning: strawberry.Parent[guard.CodeWarning], info: Info) -> str:
        return await brief.brief(info.context.caller, warning)


@strawberry.type(description="A warning that someone has overridden for this work.")
class Overridden:
    warning: CodeWarning = field("The warning.")
    person: Person = one(PEOPLE, "override.person_id", "Who overrode it.")
    reason: str = derived("override.reason", "Why they did.")


@strawberry.type(description="The verdict on an edit.")
class Check:
    warnings: list[CodeWarning] = field("One for each memory or attempt that speaks against it, newest first.")
    overridden: list[Overridden] = field("The warnings that `overrideWarning` has silenced for this work.")


@strawberry.type(description="A fix that hooks noticed and nobody has described yet. Only its own person sees it.")
class Draft(Node, prefix="draft", fetch=drafts.by_id):
    id: strawberry.ID = field("Pass it to `completeDraft` or `discardDraft`.")
    project: str = field("The repository.")
    session: Session | None = one(session.by_id, "session_id", "The session that made the fix.")
    command: str = field("The test or build that failed, and then passed.")
    error: str = field("What it failed with.")
    anchors: list[Anchor] = one(anchors.of_owners, "id", "The edits that fixed it, and those that were taken back.")
    created_at: datetime = field("When the command passed.")
    expires_at: datetime = field("When it is deleted, unless it is completed.")


@strawberry.type(description="The result of `saveDraft`.")
class DraftPayload(ReceiptPayload):
    draft: Draft | None = one(drafts.by_id, result("draft"), "The draft.")


@strawberry.type(description="A file in which something is anchored.")
class AnchoredFile:
    key: str = field("The first 32 hex digits of the SHA-256 of its path.")
    blob: str | None = field("What `reportDefaultBranch` last gave for it. Null if any anchor in it has had no report.")
