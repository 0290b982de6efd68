"""The org, its onboarding and its keys."""

from collections.abc import Sequence
from datetime import datetime

import strawberry

from mycelium.core.caller import Caller, Role
from mycelium.gate import Written
from mycelium.org import history, key_management, keys
from mycelium.schema.context import COMPONENTS, PEOPLE, TEAMS, Info
from mycelium.schema.directory import Component, Person, Team
from mycelium.schema.fields import After, First, derived, enum, field, one, resolver
from mycelium.schema.node import Node
from mycelium.schema.paging import Connection
from mycelium.schema.receipts import ReceiptPayload, new_key, result
from mycelium.schema.relations import by_name, everyone
from mycelium.schema.reorganisation import OrgChange

enum(
    Role,
    "What a key may do.",
    ADMIN="What a member may, and also make anyone's keys, import, export and change the org.",
    MEMBER="Read, and write in their own name.",
    VIEWER="Read, flag a memory, and rotate or revoke itself.",
    CI="What a member may, and import memories and link them. Its test runs count as CI's, which an org can require.",
)


@strawberry.type(description="Who your key says you are.")
class Viewer:
    person: Person | None = field("The key's holder. An org's first key belongs to `org-admin`, who is on no team.")
    role: Role = field("What the key may do.")
    key_id: strawberry.ID = field("The key's id, as `keys` and `revokeKey` have it.")

    @resolver("When the key stops working, if ever. No key that it makes lasts longer.", datetime | None)
    async def key_expires_at(self, info: Info) -> object:
        return await keys.expiry_of(info.context.caller)

    @resolver("Whether single sign-on keeps moving `keyExpiresAt` forward.", bool)
    async def key_is_extended(self, info: Info) -> object:
        caller = info.context.caller
        return any(key.follows_id for key in (await keys.by_id(caller, [caller.key_id or ""])).values())


async def _own_org(caller: Caller, ids: Sequence[str]) -> dict[str, Caller]:
    return {caller.org.id: caller}


@strawberry.type(description="One company. It has a graph of its own.")
class Org(Node, prefix="org", fetch=_own_org):
    id: strawberry.ID = derived("org.id", "A stable id.")
    slug: str = derived("org.slug", "Its name on this server.")
    data_format: int = derived("org.format", "The version of the format that its graph is in.")
    embedding_model: str = derived("org.embedding_model", "The model that its vectors come from.")
    require_ci_evidence: bool = derived("org.require_ci_evidence", "Whether only CI keys' test runs count as proof.")
    max_key_days: int | None = derived("org.max_key_days", "The longest lifetime of a key, if there is one.")
    directory_version: int = derived("directory.version", "Rises whenever people, teams or components change.")
    teams: Connection[Team] = everyone(TEAMS.roster, "Its teams.")
    people: Connection[Person] = everyone(
        PEOPLE.roster, "Its people, with the authors of imported history.", of_team="Only the members of this team."
    )
    components: Connection[Component] = everyone(COMPONENTS.roster, "Its components.", of_team="Only this team's.")
    team: Team | None = by_name(TEAMS.roster, "team")
    person: Person | None = by_name(PEOPLE.roster, "person")
    component: Component | None = by_name(COMPONENTS.roster, "component")

    @resolver("How admins have changed it since it was created. Newest first.", Connection[OrgChange])
    async def history(self, info: Info, first: First = 50, after: After = None) -> object:
        return await history.changes(info.context.caller, first, after)


@strawberry.type(description="A credential. Its secret is shown once, when it is created.")
class Key(Node, prefix="key", fetch=keys.by_id):
    id: strawberry.ID = field("Pass it to `revokeKey`.")
    person: Person = one(PEOPLE, "person_id", "The person in whose name the key acts.")
    role: Role = field("What it may do.")
    label: str | None = field("What it is for.")
    created_by: Person | None = one(PEOPLE, "created_by", "Who made it; null for the org's first key.")
    created_at: datetime = field("When it was made.")
    expires_at: datetime | None = field("When it stops working, if ever.")
    revoked_at: datetime | None = field("When it was revoked, if it was.")
    last_used_at: datetime | None = field("Its last recorded use. The record lags by up to five minutes.")
    replaced_by_id: strawberry.ID | None = field("The key that replaced it, if it was rotated.")

    @resolver("Whether single sign-on moves `expiresAt` forward. If it has expired, a sign-in revives it.", bool)
    @staticmethod
    async def is_extended(key: strawberry.Parent[keys.Key], info: Info) -> object:
        return key.is_extended_at(info.context.caller.services.clock.now())

    @resolver("Whether it is the org's recovery key, which the longest lifetime and single sign-on do not bind.", bool)
    @staticmethod
    async def is_recovery_key(key: strawberry.Parent[keys.Key], info: Info) -> object:
        return key.id == info.context.caller.org.recovery_key_id

    @resolver("The keys that it made, or that those made, and that have not ended. Oldest first.", list["Key"])
    @staticmethod
    async def keys_made(key: strawberry.Parent[keys.Key], info: Info) -> object:
        return await key_management.made_with(info.context.caller, key)


@strawberry.type(description="The result of a mutation on an org.")
class OrgPayload(ReceiptPayload):
    @resolver("The org as it is now.", Org | None)
    @staticmethod
    async def org(written: strawberry.Parent[Written], info: Info) -> object:
        slug = written.receipt.result.get("slug")
        return slug and await info.context.connection.registry.janitor(slug)


@strawberry.type(description="The result of `createOrg`.")
class CreateOrgPayload(OrgPayload):
    admin_key: str | None = derived(new_key, "The org's first key. Keep it: it is stored only as a digest.")


@strawberry.type(description="The result of a mutation that makes a key.")
class CreateKeyPayload(ReceiptPayload):
    key_id: strawberry.ID | None = derived(result("key"), "Pass it to `revokeKey`.")
    key: str | None = derived(new_key, "The secret. Keep it: it is stored only as a digest.")


@strawberry.type(description="The result of `erasePerson`.")
class ErasePersonPayload(ReceiptPayload):
    @resolver("Whether the erasure is complete. If not, the server goes on with it: see `Person.erasing`.", bool | None)
    @staticmethod
    async def finished(written: strawberry.Parent[Written], info: Info) -> object:
        id = written.receipt.result.get("person")
        return id and not (await info.context.caller.refreshed()).directory.people[id].erasing
