"""A whole org at once: export, restore and copy."""

import strawberry

from mycelium.schema.fields import derived, field, idempotency_key, optional
from mycelium.schema.receipts import ReceiptPayload, new_key, result


@strawberry.input(description="An export to start.")
class StartExportInput:
    idempotency_key: str | None = idempotency_key()


@strawberry.type(description="The result of `startExport`.")
class StartExportPayload(ReceiptPayload):
    export_id: strawberry.ID | None = derived(result("export"), "For `exportPage` and `endExport`.")
    nodes: int | None = derived(result("nodes"), "How many nodes the export has.")
    edges: int | None = derived(result("edges"), "How many edges it has.")


@strawberry.type(description="The next lines of an export.")
class ExportPage:
    lines: list[str] = field("Each is one JSON object, without a line end. A page may have none.")
    next_cursor: str | None = field("The `after` of the next page; null on the last.")


@strawberry.input(description="An export whose snapshot is no longer needed.")
class EndExportInput:
    export_id: strawberry.ID = field("From `startExport`. One that has ended already is no error.")


@strawberry.input(description="A restore to start.")
class StartRestoreInput:
    slug: str | None = optional("By default the export's own. Under any other, its keys are left out.")
    without_keys: bool = field("Leave the export's keys out, even under its own slug.", default=False)
    idempotency_key: str | None = idempotency_key()


@strawberry.type(description="The result of `startRestore`.")
class StartRestorePayload(ReceiptPayload):
    restore_id: strawberry.ID | None = derived(result("restore"), "For the other calls of this restore.")


@strawberry.input(description="The next lines of an export. Sending the last batch again changes nothing.")
class ContinueRestoreInput:
    restore_id: strawberry.ID = field("From `startRestore`.")
    first_line: int = field("The number of the first of these lines in the file, counting from 1.")
    lines: list[str] = field("As they stand in the file, blank ones included.")


@strawberry.input(description="A restore that has all its lines.")
class FinishRestoreInput:
    restore_id: strawberry.ID = field("From `startRestore`.")
    idempotency_key: str | None = idempotency_key()


@strawberry.input(description="A restore to give up.")
class CancelRestoreInput:
    restore_id: strawberry.ID = field("From `startRestore`. One that has ended already is no error.")


@strawberry.input(description="A copy to make.")
class CopyOrgInput:
    slug: str = field("The copy's: 1 to 63 lower-case letters, digits and inner hyphens.")
    operator_key: str = field("The operator's consent to a new org on this server.")
    idempotency_key: str | None = idempotency_key()


@strawberry.type(description="The result of `finishRestore` or `copyOrg`.")
class NewOrgPayload(ReceiptPayload):
    slug: str | None = derived(result("slug"), "The new org's name on this server.")
    admin_key: str | None = derived(new_key, "A new key to it. Keep it: it is stored only as a digest.")
    keys_kept: bool | None = derived(result("keys_kept"), "Whether the original's keys work in it.")
