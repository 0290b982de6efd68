"""Changing an org, and the history of its changes."""

from datetime import datetime

import strawberry

from mycelium.org import history
from mycelium.org.differences import DifferenceKind, EntryKind
from mycelium.schema.context import PEOPLE
from mycelium.schema.directory import Person
from mycelium.schema.fields import derived, enum, field, one
from mycelium.schema.node import Node
from mycelium.schema.receipts import InputError, ReceiptPayload, result

enum(
    EntryKind,
    "What an org's directory lists.",
    TEAM="A group of people that owns components.",
    PERSON="A person or a named agent.",
    COMPONENT="A service, library or other part of the system.",
)
enum(
    DifferenceKind,
    "What happened to an entry, or which of its facts changed.",
    ADDED="It is new to the org.",
    RENAMED="It has a new name, and the old one stays as an alias.",
    RETIRED="It is out of use, and its history stays.",
    RESTORED="It was brought back from retirement.",
    ACTIVATED="An author of imported history became one of the org's people.",
    TEAMS="The teams that a person is on.",
    OWNER="The team that owns a component.",
    DEPENDENCIES="What a component needs.",
    REPOSITORIES="Where a component's code is.",
    PATHS="The patterns of a component's files.",
    ALIASES="The other names that it goes by.",
)


@strawberry.type(description="One way in which an org changes.")
class Difference:
    subject: EntryKind = field("What sort of entry changes.")
    name: str = field("Its name after the change.")
    kind: DifferenceKind = field("How it changes.")
    before: list[str] = field("The old name, aliases, teams, owner, dependencies, repositories or paths.")
    after: list[str] = field("The new name, aliases, teams, owner, dependencies, repositories or paths.")
    summary: str = field("The difference, in one line.")


@strawberry.type(description="One accepted `changeOrg` or `applyOrgSpec`.")
class OrgChange(Node, prefix="change", fetch=history.by_id):
    id: strawberry.ID = field("A stable id.")
    person: Person = one(PEOPLE, "person_id", "The admin who made it.")
    at: datetime = derived("created_at", "When it was made.")
    directory_version: int = field("The org's `directoryVersion` after the change.")
    differences: list[Difference] = field("What it changed.")


@strawberry.type(description="The org as it is now, written as a spec.")
class OrgSpec:
    directory_version: int = field("Pass it as `expectedVersion`, so that an edited copy undoes no later change.")
    text: str = field("YAML, as `mycelium org apply` reads it. Applying it unchanged changes nothing.")


@strawberry.type(description="What applying a spec would do.")
class OrgSpecPreview:
    directory_version: int = field("Pass it as `expectedVersion`, to apply exactly these differences.")
    differences: list[Difference] = field("What would change. Empty if the spec itself is faulty.")
    problems: list[InputError] = field("Why it would be rejected.")


@strawberry.type(description="The result of changing an org.")
class OrgChangePayload(ReceiptPayload):
    directory_version: int | None = derived(result("version"), "The org's version after this call.")
    change: OrgChange | None = one(history.by_id, result("change"), "Null if the call changed nothing.")
