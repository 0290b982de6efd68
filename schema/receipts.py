"""Receipts, and what all payloads share."""

from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
from typing import Any

import strawberry

from mycelium.common.errors import PublicError
from mycelium.common.ids import is_id
from mycelium.core.caller import Role
from mycelium.gate import Written, receipt_search, receipts
from mycelium.org.registry import key_for
from mycelium.schema import fields
from mycelium.schema.context import PEOPLE, Info
from mycelium.schema.directory import Person
from mycelium.schema.fields import derived, field, one, resolver
from mycelium.schema.node import Node


@strawberry.type(description="One thing that is wrong with a mutation's input.")
class InputError:
    code: str = field("A stable name for the kind of fault, such as UNKNOWN_NAME or LIMIT_EXCEEDED.")
    path: list[str] = field("Where it is, below `input`. List positions count from 0.")
    message: str = field("What is wrong, for a person or a model to read. Only the mutation's own reply has it.")


@strawberry.type(description="What was taken out of one field before it was stored.")
class Removal:
    field: str = fields.field("The input field's name.")
    secrets: int = fields.field("How many credentials became `[REDACTED]`.")
    private_spans: int = fields.field("How many `<private>` spans were dropped.")
    message: str = fields.field("What was removed, in a sentence.")


@strawberry.type(description="One detail of a change of access.")
class AccessFact:
    name: str = derived(lambda fact: fact[0], "Such as `person`, `team`, `key` or `role`.")
    value: str = derived(lambda fact: fact[1], "An id or a setting.")


@strawberry.type(description="One change of who may do or see what.")
class AccessChange:
    action: str = field("What happened, such as `key.created` or `team.left`. Later releases may add more.")
    facts: list[AccessFact] = derived(lambda change: change.facts.items(), "To whom or what it happened.")

    @resolver("The action and its facts on one line, with today's names of people and teams.")
    @staticmethod
    def summary(change: strawberry.Parent[receipts.AccessChange], info: Info) -> str:
        facts = ", ".join(f"{name} {_name_of(info, value)}" for name, value in change.facts.items())
        return f"{change.action}: {facts}" if facts else change.action


def _name_of(info: Info, value: str) -> str:
    with suppress(PublicError):  # The operator has no directory.
        directory = info.context.caller.directory
        for roster in (directory.people, directory.teams):
            if value in roster:
                return roster[value].name
    return value


@strawberry.type(description="The record of one mutation. A rejected one lists all its errors, and changed nothing.")
class Receipt(Node, prefix="receipt", fetch=receipt_search.by_id):
    id: strawberry.ID = field("A repeat with the same idempotency key returns the same receipt.")
    accepted: bool = field("Whether the write was stored.")
    errors: list[InputError] = field("Why the write was rejected, if it was.")
    removals: list[Removal] = field("What was scrubbed from an accepted write's text. Show it to the author.")
    mutation: str = field("The name of the mutation, or of another change of access, such as `signIn`.")
    person: Person | None = one(
        PEOPLE,
        lambda receipt: receipt.person_id if is_id(receipt.person_id) else None,
        "Whose key made the call; null for the operator and the server itself.",
    )
    at: datetime = derived("created_at", "When it was decided.")
    key_id: strawberry.ID | None = field("The key that made the call.")
    address: str | None = field("The caller's IP address, as the trusted proxy gave it.")
    request_id: str | None = field("The id of the HTTP request or websocket in the server's log.")
    access: bool = field("Whether it changed access. Such receipts are kept for a year by default.")
    access_changes: list[AccessChange] = field("How it changed access.")
    cursor: str | None = derived(
        receipt_search.cursor_of, "Pass it as `after` to continue from here. Null in a mutation's own reply."
    )

    @resolver("The ids that its input named, and its main result. An admin also gets the other ids that it wrote to.")
    @staticmethod
    def targets(receipt: strawberry.Parent[receipts.Receipt], info: Info) -> list[strawberry.ID]:
        shown = receipt.named
        with suppress(PublicError):  # The operator has no role.
            shown = len(receipt.targets) if info.context.caller.role is Role.ADMIN else shown
        return [strawberry.ID(id) for id in receipt.targets[:shown]]


@strawberry.type(description="The result of a mutation that returns nothing else.")
class ReceiptPayload:
    receipt: Receipt = field("Whether the write was accepted. If not, the other fields are empty.")


def result(name: str, default: Any = None) -> Callable[[Written], Any]:
    """A getter for one entry of a mutation's `Result`."""
    return lambda written: written.receipt.result.get(name, default)


def new_key(written: Written) -> str | None:
    return key_for(written.receipt.result["slug"], written.secret) if written.secret else None
