"""`mycelium org receipts` and `org export-receipts`: the audit log."""

import sys
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

import typer

from mycelium.cli import remote, render
from mycelium.cli.declaration import command
from mycelium.cli.options import After, First, Since, Until, operator_key, opt

if TYPE_CHECKING:
    from mycelium.adapters.client import Client, LoggedReceipt

commands = typer.Typer()
"""Added to `mycelium org`."""

_EXPORT_PAGE = 200
_SHOWN = 3  # Targets, and changes of access, on one line.

AsOperator = Annotated[
    bool, opt("The operator's instead: orgs created, restored and deleted. Takes MYCELIUM_OPERATOR_KEY.", "--operator")
]


@dataclass(frozen=True)
class Filters:
    accepted: Annotated[bool | None, opt("Only accepted writes, or only rejected ones.", "--accepted/--rejected")] = (
        None
    )
    access: Annotated[bool, opt("Only changes of access.", "--access")] = False
    person: Annotated[str | None, opt("Only this person's or named agent's.")] = None
    key_id: Annotated[str | None, opt("Only those made with the key that has this id.")] = None
    kind: Annotated[str | None, opt("Only this mutation, as in createKey.")] = None
    target: Annotated[str | None, opt("Only those that touched this id, or the person or team of this name.")] = None
    since: Since = None
    until: Until = None

    @property
    def arguments(self) -> dict[str, Any]:
        return vars(self) | {"access": self.access or None}


def _run(job: Callable[["Client"], Awaitable[object]], as_operator: bool) -> object:
    return remote.run(job, key=operator_key() if as_operator else None)


def _some(items: list[str], separator: str) -> str:
    more = len(items) - _SHOWN
    return separator.join(map(render.line, items[:_SHOWN])) + (f" and {more:,} more" if more > 0 else "")


def _line(receipt: "LoggedReceipt") -> str:
    codes = ", ".join(" ".join([error.code, ".".join(error.path)]).strip() for error in receipt.errors)
    parts = [
        receipt.id,
        receipt.at,
        receipt.person.name if receipt.person else "(the server or its operator)",
        receipt.mutation,
        f"accepted: {render.line(receipt.accepted)}",
        codes,
        receipt.key_id and f"with: {receipt.key_id}",
        receipt.address and f"from: {receipt.address}",
    ]
    what = _some([change.summary for change in receipt.access_changes], "; ") or _some(receipt.targets, ", ")
    return "  ".join(filter(None, [*map(render.line, parts), what]))


@command(commands, show=_line)
def receipts(first: First = 50, after: After = None, as_operator: AsOperator = False, *, filters: Filters) -> object:
    """List the receipts of writes, newest first: your own or, for an admin, everyone's."""
    return _run(lambda client: client.receipts(first=first, after=after, **filters.arguments), as_operator)


@command(commands)
def export_receipts(
    after: Annotated[str | None, opt("Continue an earlier export: the `cursor` of its last line.")] = None,
    as_operator: AsOperator = False,
    *,
    filters: Filters,
) -> None:
    """Print receipts as JSON lines, oldest first. Writes made meanwhile are neither missed nor repeated."""

    async def job(client: "Client") -> None:
        cursor, more = after, True
        while more:
            page = await client.receipt_log(first=_EXPORT_PAGE, after=cursor, **filters.arguments)
            try:
                sys.stdout.write("".join(f"{render.as_json(receipt)}\n" for receipt in page.nodes))
                sys.stdout.flush()
            except BrokenPipeError:  # The reader has what it wants, as with `| head`.
                remote.discard_output()
                return
            except OSError as error:
                remote.fail(f"Cannot write the receipts: {error.strerror}.")
            cursor, more = page.page_info.end_cursor, page.page_info.has_next_page

    _run(job, as_operator)
