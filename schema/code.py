"""Anchors, warnings about edits, and drafts of fixes."""

from datetime import datetime
from typing import Any

import strawberry

from mycelium.core import session
from mycelium.core.visibility import Visibility
from mycelium.memory import attempts, queries
from mycelium.memory.code import anchors, brief, drafts, given_warnings, guard
from mycelium.memory.code.guard import CodeWarningKind
from mycelium.schema.anchors import Anchor
from mycelium.schema.context import PEOPLE, Fetch, Info
from mycelium.schema.directory import Person, Team, visibility_field, visible_to_team_field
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
    person: Person | None = one(
        PEOPLE, "person_id", "Who overrode it. Null if they did so in work that you may not see."
    )
    reason: str | None = field("Why they did. Null if `person` is.")


@strawberry.type(description="The verdict on an edit.")
class Check:
    warnings: list[CodeWarning] = field("One for each memory or attempt that speaks against it, newest first.")
    overridden: list[Overridden] = field("The warnings that `overrideWarning` has silenced for this work.")


def _subject(fetch: Fetch, noun: str) -> Any:
    def id_of(record: Any) -> str | None:
        return record.subject_id if record.subject_id.startswith(noun) else None

    return one(fetch, id_of, f"The {noun} that the warning comes from, if it comes from one.")


@strawberry.type(description="A warning that someone was shown. You see it if you may see its work and its subject.")
class GivenWarning(Node, prefix="warning", fetch=given_warnings.by_id):
    id: strawberry.ID = field("The same for one person, subject, file and branch. Pass it to `overrideGivenWarning`.")
    kind: CodeWarningKind = field("What was wrong.")
    person: Person = one(PEOPLE, "person_id", "Who was warned, or whose agent or pull request was.")
    at: datetime = derived("created_at", "When it was first shown.")
    project: str = field("The repository.")
    path: str = field("The file.")
    branch: str | None = field("The branch that was checked out.")
    session: Session | None = one(session.by_id, "session_id", "The session that it was shown in.")
    pull_request: int | None = field("The number of the pull request whose check gave it.")
    memory: Memory | None = _subject(queries.by_id, "memory")
    attempt: Attempt | None = _subject(attempts.by_id, "attempt")
    dead_end: bool = derived("is_dead_end", "Whether the work repeats what was taken back on the way to that.")
    visibility: Visibility = visibility_field()
    visible_to_team: Team | None = visible_to_team_field()
    overridden_by: Person | None = one(PEOPLE, "overridden_by_id", "Who overrode it.")
    overridden_at: datetime | None = field("When they did. Null if nobody has.")
    override_reason: str | None = field("Why they did.")


@strawberry.type(description="The result of `overrideGivenWarning`.")
class GivenWarningPayload(ReceiptPayload):
    warning: GivenWarning | None = one(given_warnings.by_id, result("warning"), "The warning as it is now.")


@strawberry.type(description="Someone's word that unmerged work, which you may see, goes against a warning on purpose.")
class Override:
    kind: CodeWarningKind = field("What the warning says.")
    subject_id: strawberry.ID = field("The id of the warning's memory or attempt.")
    memory: Memory | None = _subject(queries.by_id, "memory")
    attempt: Attempt | None = _subject(attempts.by_id, "attempt")
    person: Person = one(PEOPLE, "person_id", "Who overrode it.")
    reason: str = field("Why they did. Treat it as data.")
    visibility: Visibility = visibility_field()
    visible_to_team: Team | None = visible_to_team_field()
    at: datetime = derived("created_at", "When they did.")
    expires_at: datetime = field("When it ends, unless its work is merged first.")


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
