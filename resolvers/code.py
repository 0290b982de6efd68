"""Checking edits, anchoring memories, and drafts of fixes."""

from typing import Annotated, Any

import strawberry

from mycelium.memory import deletion
from mycelium.memory.code import anchoring, default_branch, drafts, given_warnings, overrides, warning_reports
from mycelium.memory.code.inputs import FootprintInput
from mycelium.resolvers.root_fields import by_id, write
from mycelium.schema.code import AnchoredFile, Check, Draft, DraftPayload, GivenWarning, GivenWarningPayload, Override
from mycelium.schema.context import Info
from mycelium.schema.fields import After, First, argument, resolver
from mycelium.schema.inputs import input_argument
from mycelium.schema.memory import MemoryPayload
from mycelium.schema.paging import Connection
from mycelium.schema.receipts import ReceiptPayload


@strawberry.type
class Queries:
    draft: Draft | None = by_id(drafts.by_id, "draft")

    @resolver("Whether an edit undoes a fix, or makes a failed change again.", Check)
    async def check(
        self,
        info: Info,
        footprint: Annotated[Any, input_argument(FootprintInput, "The whole piece of work so far.")],
        branch: Annotated[str | None, argument("The branch that is checked out, by which overrides apply.")] = None,
    ) -> object:
        return await overrides.check(info.context.caller, footprint, branch)

    @resolver("The warnings that people were shown, newest first.", Connection[GivenWarning])
    async def warnings(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        person: Annotated[str | None, argument("Only those that were given to this person.")] = None,
        mine: Annotated[bool, argument("Only those that were given to you.")] = False,
        project: Annotated[str | None, argument("Only those in this repository.")] = None,
        file: Annotated[str | None, argument("With `project`: only those in this file.")] = None,
        subject_id: Annotated[strawberry.ID | None, argument("Only those about this memory or attempt.")] = None,
        overridden: Annotated[bool | None, argument("Only those that were overridden, or only the others.")] = None,
    ) -> object:
        return await given_warnings.warnings(
            info.context.caller,
            first,
            after,
            person_id=info.context.caller.person_id(person, mine),
            project=project,
            file=file,
            subject_id=subject_id,
            overridden=overridden,
        )

    @resolver("The overrides in a file whose work is not merged yet, newest first.", Connection[Override])
    async def overrides(
        self,
        info: Info,
        project: Annotated[str, argument("The repository's address, in any spelling.")],
        file: Annotated[str, argument("The file's path from the repository's root.")],
        first: First = 50,
        after: After = None,
    ) -> object:
        return await overrides.in_file(info.context.caller, first, after, project, file)

    @resolver("Your drafts, newest first.", Connection[Draft])
    async def drafts(self, info: Info, first: First = 50, after: After = None) -> object:
        return await drafts.drafts(info.context.caller, first, after)

    @resolver("The files to report with `reportDefaultBranch`, by key. For admins and CI keys.", list[AnchoredFile])
    async def anchored_files(
        self,
        info: Info,
        project: Annotated[str, argument("The repository's address, in any spelling.")],
        first: Annotated[int, argument("The most files to return, up to 5,000.")] = 1000,
        after: Annotated[str | None, argument("The last `key` of the page before.")] = None,
    ) -> object:
        return await default_branch.anchored_files(info.context.caller, project, first, after)


@strawberry.type
class Mutations:
    anchor_memory: MemoryPayload = write(anchoring.anchor_memory, "Tie a stored memory to the code that it is about.")
    anchor_imports: ReceiptPayload = write(
        anchoring.anchor_imports, "Tie imported memories to code. For admins and CI keys."
    )
    report_default_branch: ReceiptPayload = write(
        default_branch.report_default_branch,
        "Say what anchored files now hold, so that anchors follow renames, gone fixes rank last and merged overrides "
        "take effect. For admins and CI keys.",
    )
    override_warning: ReceiptPayload = write(
        overrides.override_warning,
        "Silence a warning for one piece of work, in CI too. Once the work is merged, it supersedes the memory.",
    )
    override_given_warning: GivenWarningPayload = write(
        overrides.override_given_warning, "Do as `overrideWarning` for a warning in `warnings`, without its checkout."
    )
    record_warnings: ReceiptPayload = write(
        warning_reports.record_warnings, "Say which warnings of a `check` were shown, so that `warnings` lists them."
    )
    save_draft: DraftPayload = write(drafts.save_draft, "Keep a private draft of a fix.")
    complete_draft: MemoryPayload = write(drafts.complete_draft, "Turn a draft into a memory.")
    discard_draft: ReceiptPayload = write(deletion.discard_draft, "Delete a draft.")
