"""Identities: the link between a person and their account at the provider, and what follows from its state."""

from collections.abc import Collection
from datetime import datetime

from mycelium.common.ids import digest, new_id
from mycelium.core.caller import Caller, Role
from mycelium.core.directory import Directory, Person
from mycelium.core.paging import Listing, Page
from mycelium.gate import Change
from mycelium.graph import Guard, Record, Step, Time, Unchanged, Unscoped
from mycelium.org import history, keys, name_search, structure
from mycelium.org.access_changes import log_directory_changes
from mycelium.org.differences import between
from mycelium.org.directory_draft import DirectoryDraft
from mycelium.org.sso.config import SsoConfig


class Identity(Record):
    person_id: str
    issuer: str
    subject: str
    account_digest: str
    nonce: str
    """That of the sign-in from which the refresh token descends."""
    groups: tuple[str, ...] = ()
    knows_groups: bool = False
    """Whether empty `groups` means none. A refresh token cannot show groups that its sign-in did not ask for."""
    confirmed_at: Time
    access_until: Time
    """`Registry` refuses every key of the person and of their agents from then on, except the recovery key."""
    check_at: Time | None = None
    """When to ask the provider again. None if there is no refresh token to ask with."""
    turn: str
    """Changes whenever a worker or a sign-in takes over the refresh token, which voids any earlier worker's result."""
    checking: bool = False
    """Whether a worker is using the refresh token. `check_at` is then when to give up on that worker."""
    refused_at: Time | None = None
    problem: str | None = None

    @property
    def token_name(self) -> str:
        return f"sso.refresh_token.{self.id}"


_NODE = "RETURN properties(i) AS node"
_BY_ACCOUNT = Unscoped("identity.by_account", f"MATCH (i:Identity {{account_digest: $digest}}) {_NODE}")
_BY_PERSON = Unscoped("identity.by_person", f"MATCH (i:Identity {{person_id: $person}}) {_NODE}")
_BY_NONCE = Unscoped("identity.by_nonce", "MATCH (i:Identity {nonce: $nonce}) RETURN i.id AS id")
_ALL = Unscoped("identity.all", f"MATCH (i:Identity) {_NODE}")
_LIST = Listing(Identity, "identity.list", "MATCH (n:Identity) WHERE ($found IS NULL OR n.person_id IN $found)")
AS_READ = Unchanged("identity.as_read", "Identity", "turn")
ACCOUNT_LINKED = Guard("identity.account_linked", "MATCH (i:Identity {account_digest: $digest})")
PERSON_LINKED = Guard("identity.person_linked", "MATCH (i:Identity {person_id: $person})")
DELETE_ALL = Step("identity.delete_all", "MATCH (i:Identity) DELETE i")
DELETE = Step("identity.delete", "UNWIND $rows AS id MATCH (i:Identity {id: id}) DELETE i")
_SAVE = Step("identity.save", "MERGE (i:Identity {id: $identity.id}) SET i = $identity")

_FOLLOWING = "MATCH (k:Key {follows_id: $person}) WHERE k.revoked_at IS NULL"
_FOLLOWING_KEYS = Unscoped("identity.following_keys", f"{_FOLLOWING} RETURN properties(k) AS node")
_DEMOTE = Step("identity.demote_keys", f"{_FOLLOWING} AND k.role = 'ADMIN' SET k.role = 'MEMBER'")


def account_digest(issuer: str, subject: str) -> str:
    return digest(issuer, subject)


async def of_account(caller: Caller, issuer: str, subject: str) -> Identity | None:
    return next(iter(await caller.records(Identity, _BY_ACCOUNT, digest=account_digest(issuer, subject))), None)


async def of_person(caller: Caller, person_id: str) -> Identity | None:
    return next(iter(await caller.records(Identity, _BY_PERSON, person=person_id)), None)


async def was_used(caller: Caller, nonce: str) -> bool:
    return bool(await caller.read(_BY_NONCE, nonce=nonce))


async def everyone(caller: Caller) -> list[Identity]:
    return await caller.records(Identity, _ALL)


async def page(caller: Caller, first: int, after: str | None, name_contains: str | None) -> Page[Identity]:
    return await _LIST.page(caller, first, after, found=name_search.people_ids(caller, name_contains))


def save(change: Change, identity: Identity, **changes: object) -> Identity:
    """Store the identity with these changes. Unless they say otherwise, that ends a worker's turn."""
    identity = identity.model_copy(update={"checking": False, **changes})
    change.do(_SAVE, identity=identity)
    return identity


async def following_keys(caller: Caller, person_id: str) -> list[keys.Key]:
    """The keys that this person's sign-in keeps alive: those from signing in, and those made with them."""
    return await caller.records(keys.Key, _FOLLOWING_KEYS, person=person_id)


def with_agents(directory: Directory, person_ids: Collection[str]) -> list[str]:
    return [person.id for person in directory.people if person.id in person_ids or person.owner_id in person_ids]


async def extend_keys(change: Change, person_id: str, until: datetime, *, admin: bool) -> None:
    """Move the expiry of the keys that follow this person. If the person is not an admin, none of them stays one."""
    change.do(keys.EXTEND, person=person_id, until=until)
    if not admin:
        await demote_keys(change, person_id)


async def demote_keys(change: Change, person_id: str) -> None:
    change.do(_DEMOTE, person=person_id)
    for key in await following_keys(change.caller, person_id):
        if key.role is Role.ADMIN:
            change.log_access("key.demoted", key=key.id, person=key.person_id, role=Role.MEMBER)
            change.wakes.add(key.id)


async def update_directory(
    change: Change, config: SsoConfig, draft: DirectoryDraft, person: Person, identity: Identity
) -> None:
    """Write `draft`, with the person on the teams of their groups. Teams that no group names are left alone."""
    old = change.caller.directory
    managed = {each.team_id for each in config.group_teams if identity.knows_groups}
    joined = [each.team_id for each in config.group_teams if each.group in identity.groups]
    teams = [*(id for id in person.team_ids if id not in managed), *(id for id in joined if not old.teams[id].retired)]
    change.assume_directory()
    if person.id in old.people and old.people[person.id].active and set(teams) == set(person.team_ids):
        return
    draft.people.update(person.id, team_ids=tuple(dict.fromkeys(teams)), active=True)
    new = draft.finished()
    change.mark_directory_changed()
    structure.write(change, old, new)
    log_directory_changes(change, old, new)
    record = history.OrgChange(
        id=new_id("change"),
        created_at=change.now,
        person_id=person.id,
        directory_version=old.version + 1,
        differences=tuple(between(old, new)),
    )
    change.do(history.STORE, change=record)
    await keys.wake_subscriptions(change, [person.id])
