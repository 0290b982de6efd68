"""A whole org at once. `mycelium.adapters.archive` makes files of these calls."""

from collections.abc import Sequence

from pydantic import Field

from mycelium.adapters.client.connection import Connection
from mycelium.adapters.client.model import Model, Receipt
from mycelium.adapters.client.operation import mutation, query


class StartedExport(Model):
    export_id: str
    nodes: int
    edges: int


class ExportPage(Model):
    lines: list[str]
    next_cursor: str | None


class NewOrg(Model):
    slug: str
    admin_key: str = Field(repr=False)
    keys_kept: bool


START_EXPORT = mutation("startExport", StartedExport)
EXPORT_PAGE = query("exportPage", ExportPage, export_id="ID!", after="String")
END_EXPORT = mutation("endExport", Receipt, "receipt")
START_RESTORE = mutation("startRestore", str, "restoreId")
CONTINUE_RESTORE = mutation("continueRestore", Receipt, "receipt")
FINISH_RESTORE = mutation("finishRestore", NewOrg)
CANCEL_RESTORE = mutation("cancelRestore", Receipt, "receipt")
COPY_ORG = mutation("copyOrg", NewOrg)
DELETE_ORG = mutation("deleteOrg", Receipt, "receipt")


class ArchiveCalls(Connection):
    async def start_export(self, *, idempotency_key: str | None = None) -> StartedExport:
        return await self._run(START_EXPORT, idempotency_key=idempotency_key)

    async def export_page(self, export_id: str, *, after: str | None = None) -> ExportPage:
        return await self._run(EXPORT_PAGE, export_id=export_id, after=after)

    async def end_export(self, export_id: str) -> Receipt:
        return await self._run(END_EXPORT, export_id=export_id)

    async def start_restore(
        self, *, slug: str | None = None, without_keys: bool = False, idempotency_key: str | None = None
    ) -> str:
        """The restore's id. This and its other calls take the operator key."""
        return await self._run(START_RESTORE, slug=slug, without_keys=without_keys, idempotency_key=idempotency_key)

    async def continue_restore(self, restore_id: str, first_line: int, lines: Sequence[str]) -> Receipt:
        return await self._run(CONTINUE_RESTORE, restore_id=restore_id, first_line=first_line, lines=lines)

    async def finish_restore(self, restore_id: str, *, idempotency_key: str | None = None) -> NewOrg:
        return await self._run(FINISH_RESTORE, restore_id=restore_id, idempotency_key=idempotency_key)

    async def cancel_restore(self, restore_id: str) -> Receipt:
        return await self._run(CANCEL_RESTORE, restore_id=restore_id)

    async def copy_org(self, slug: str, operator_key: str, *, idempotency_key: str | None = None) -> NewOrg:
        return await self._run(COPY_ORG, slug=slug, operator_key=operator_key, idempotency_key=idempotency_key)

    async def delete_org(self, slug: str, *, idempotency_key: str | None = None) -> Receipt:
        """Takes the operator key."""
        return await self._run(DELETE_ORG, slug=slug, idempotency_key=idempotency_key)
