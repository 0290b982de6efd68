"""API keys. Each belongs to one org, person and role, and only its digest is stored."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any

from mycelium.common import limits
from mycelium.common.errors import Forbidden, Rejected, Unauthenticated
from mycelium.common.ids import digest, new_id
from mycelium.core.caller import Caller, Org, Role
from mycelium.core.directory import Person
from mycelium.core.paging import Listing, Page
from mycelium.gate import Change, Result
from mycelium.graph import Graph, Guard, Read, Record, Step, Time, Transaction, Unchanged, Unscoped
from mycelium.org import name_search
from mycelium.org.registry import key_for, org_in

MAX_KEYS_A_DAY = 500


class Key(Record):
    person_id: str
    role: Role
    secret_digest: str
    created_by: str | None = None
    label: str | None = None
    expires_at: Time | None = None
    revoked_at: Time | None = None
    follows_id: str | None = None
    """The person whose single sign-on keeps this key alive: `EXTEND` moves `expires_at` forward."""
    extendable_until: Time | None = None
    """With `follows_id`, the end that no extension passes."""
    from_sso: bool = False
    """Whether signing in at the provider made it. A key that was made with such a key has only `follows_id`."""
    parent_id: str | None = None
    """The key that asked for this one."""
    replaced_by_id: str | None = None
    last_used_at: Time | None = None

    @property
    def final_end(self) -> datetime | None:
        """The latest time at which it could still work, if there is one."""
        return self.extendable_until if self.follows_id else self.expires_at

    def works_at(self, now: datetime) -> bool:
        return not self.revoked_at and (not self.expires_at or self.expires_at > now)

    def may_work_after(self, now: datetime) -> bool:
        """Whether it works, or would if single sign-on extended it."""
        return not self.revoked_at and (not self.final_end or self.final_end > now)

    def is_extended_at(self, now: datetime) -> bool:
        """Whether single sign-on can still move its expiry forward."""
        return bool(self.follows_id) and self.may_work_after(now) and self.expires_at != self.extendable_until

    def ending_by(self, *ends: datetime | None) -> "Key":
        """A copy that outlasts none of `ends`, however it is extended."""
        until = earliest(self.extendable_until, *ends) if self.follows_id else None
        return self.model_copy(update={"expires_at": earliest(self.expires_at, *ends), "extendable_until": until})


def earliest(*ends: datetime | None) -> datetime | None:
    """The first of these ends, where None means never."""
    return min(filter(None, ends), default=None)


STORE = Step("key.store", "MATCH (p:Person {id: $key.person_id}) CREATE (p)-[:HOLDS]->(k:Key) SET k = $key")
EXTEND = Step(
    "key.extend",
    """
    MATCH (k:Key {follows_id: $person}) WHERE k.revoked_at IS NULL
    SET k.expires_at = CASE WHEN k.extendable_until < $until THEN k.extendable_until ELSE $until END
    """,
)
"""Sets the expiry of every key that follows `$person` to `$until`, or to its final end. A lapsed key works again."""
_NAME_RECOVERY_KEY = Step("key.name_recovery_key", "MATCH (o:Org) SET o.recovery_key_id = $key")


def _shortening(name: str, match: str) -> list[Step]:
    """Two steps, because FalkorDB would apply a `WITH ... WHERE` that follows a SET to that SET too."""
    return [
        Step(f"{name}_{end}", f"{match}{only}\nSET k.{end} = CASE WHEN k.{end} < $end THEN k.{end} ELSE $end END")
        for end, only in (("expires_at", ""), ("extendable_until", " AND k.follows_id IS NOT NULL"))
    ]


_END_BY = _shortening("key.shorten", "MATCH (k:Key) WHERE k.id IN $rows")
_END_ALL_BY = _shortening(
    "key.shorten_all", "MATCH (o:Org) MATCH (k:Key) WHERE k.revoked_at IS NULL AND k.id <> o.recovery_key_id"
)
_POLICY_AS_READ = Unchanged("key.policy_as_read", "Org", "max_key_days", "recovery_key_id")
_REVOKE = Step("key.revoke", "MATCH (k:Key) WHERE k.id IN $rows SET k.revoked_at = coalesce(k.revoked_at, $now)")

_HELD = "MATCH (k:Key) WHERE k.person_id IN $people AND k.revoked_at IS NULL"
_HELD_BY = Unscoped("key.held_by", f"{_HELD} RETURN properties(k) AS node")
_UNREVOKED = Unscoped("key.unrevoked", "MATCH (k:Key) WHERE k.revoked_at IS NULL RETURN k.id AS id")
_MADE_SINCE = Unscoped(
    "key.made_since",
    """
    UNWIND $people AS id MATCH (:Person {id: id})-[:HOLDS]->(k:Key)
    WHERE k.parent_id IS NOT NULL AND k.created_at > $since
    RETURN count(k) AS count
    """,
)
_NEWLY_HELD = Guard("key.newly_held", f"{_HELD} AND NOT k.id IN $ids")

_WORKS = "n.revoked_at IS NULL AND (n.expires_at IS NULL OR n.expires_at > $now)"
_VISIBLE = "MATCH (any n:Key) WHERE ($is_admin OR n.person_id IN $holders)"
_WORKING = Unscoped(
    "key.working", f"MATCH (:Person {{id: $person}})-[:HOLDS]->(n:Key) WHERE {_WORKS} RETURN properties(n) AS node"
)
_BY_ID = Read("key.by_id", f"{_VISIBLE} AND n.id IN $ids RETURN properties(n) AS node")
AS_READ = Unchanged("key.as_read", "Key", "revoked_at", "expires_at", "extendable_until", "replaced_by_id")
_FOUND = f"{_VISIBLE} AND ($found IS NULL OR n.person_id IN $found)"
_LIST = Listing(Key, "key.list", _FOUND)
_STALE = Listing(
    Key,
    "key.stale",
    f"{_FOUND} AND {_WORKS} AND coalesce(n.last_used_at, n.created_at) <= $unused_since AND $is_known",
)


def holders_of(caller: Caller) -> list[str]:
    """The people whose keys are the caller's to manage, even without being an admin: they and their agents."""
    return caller.directory.with_agents([caller.person.id])


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Key]:
    return await caller.by_id(Key, _BY_ID, ids, holders=holders_of(caller))


async def keys(
    caller: Caller, first: int, after: str | None, unused_for_days: int | None = None, name_contains: str | None = None
) -> Page[Key]:
    whose = {"holders": holders_of(caller), "found": name_search.people_ids(caller, name_contains)}
    if unused_for_days is None:
        return await _LIST.page(caller, first, after, **whose)
    limits.check_range("unusedForDays", unused_for_days, 1, 3650)
    since = caller.services.clock.now() - timedelta(days=unused_for_days)
    is_known = (caller.org.key_use_known_since or since) <= since
    return await _STALE.page(caller, first, after, **whose, unused_since=since, is_known=is_known)


async def working(caller: Caller, person_id: str) -> list[Key]:
    return await caller.records(Key, _WORKING, person=person_id)


async def expiry_of(caller: Caller) -> datetime | None:
    """When the caller's own key expires, if ever."""
    own = (await by_id(caller, [caller.key_id])).get(caller.key_id) if caller.key_id else None
    return own.expires_at if own else None


async def current_policy(change: Change) -> Org:
    """The org as it is now. The change commits only if its longest lifetime and recovery key stay the same."""
    org = await org_in(change.caller.graph)
    change.assume(_POLICY_AS_READ, org)
    return org


def longest_end(org: Org, now: datetime) -> datetime | None:
    """The latest end that the org allows for a key made now."""
    return now + timedelta(days=org.max_key_days) if org.max_key_days else None


async def asking_key(change: Change) -> Key:
    """The caller's own key. The change commits only if that key is not revoked or shortened first."""
    key_id = change.caller.key_id or ""
    key = (await by_id(change.caller, [key_id]))[key_id]
    if not key.works_at(change.now):
        raise Unauthenticated("This key is unknown, revoked or expired.")
    change.assume(AS_READ, key)
    return key


def require_not_replaced(asking: Key) -> None:
    """A key is often rotated because it has leaked, so its overlap gives it no power over other keys."""
    if asking.replaced_by_id:
        raise Forbidden(f"This key has been rotated. Use its replacement, {asking.replaced_by_id}, to manage keys.")


async def check_daily_limit(change: Change) -> None:
    """Without a limit, a thief could make keys from keys faster than a revocation can follow them."""
    caller = change.caller
    if caller.role is Role.ADMIN:
        return
    people = caller.directory.with_agents([caller.person.owner_id or caller.person.id])
    [made] = await caller.read(_MADE_SINCE, people=people, since=change.now - timedelta(days=1))
    if made["count"] >= MAX_KEYS_A_DAY:
        message = f"A person and their agents get at most {MAX_KEYS_A_DAY} new keys in a day. Wait, or ask an admin."
        raise Rejected.at(code="LIMIT_EXCEEDED", message=message)


def _new_key(change: Change, person: Person, role: Role, label: str | None, **fields: Any) -> Key:
    secret_digest = digest(key_for(change.caller.org.slug, change.issue_secret()))
    fields |= {"person_id": person.id, "role": role, "label": label, "secret_digest": secret_digest}
    return Key(id=new_id("key"), created_at=change.now, **fields)


def child_of(change: Change, parent: Key, person: Person, role: Role, label: str | None) -> Key:
    """Build a key that lives exactly as long as `parent`."""
    life = parent.model_dump(include={"expires_at", "follows_id", "extendable_until"})
    return _new_key(change, person, role, label, created_by=parent.person_id, parent_id=parent.id, **life)


def store(change: Change, key: Key) -> Result:
    change.do(STORE, key=key)
    change.log_access("key.created", key=key.id, person=key.person_id, role=key.role, expires_at=key.expires_at)
    return {"key": key.id, "slug": change.caller.org.slug}


def check_end(asked: datetime | None, parent: Key, org: Org, now: datetime) -> None:
    """Reject an end that is later than that of the key that asks, or than the org allows."""
    if asked and parent.final_end and asked > parent.final_end:
        message = f"Your key expires at {parent.final_end.isoformat()}, and cannot make a key that expires later."
        raise Rejected.at("expiresAt", message=message)
    if asked and (longest := longest_end(org, now)) and asked > longest:
        message = f"This org's keys last at most {org.max_key_days} days, which is until {longest.isoformat()}."
        raise Rejected.at("expiresAt", message=message)


async def issue(
    change: Change, person: Person, role: Role, label: str | None = None, expires_at: datetime | None = None
) -> Result:
    """Create a key that expires no later than the caller's own, so that a temporary key cannot extend its access."""
    parent, org = await asking_key(change), await current_policy(change)
    require_not_replaced(parent)
    await check_daily_limit(change)
    check_end(expires_at, parent, org, change.now)
    key = child_of(change, parent, person, role, label)
    return store(change, key.ending_by(expires_at, longest_end(org, change.now)))


async def issue_for_sso(
    change: Change, person: Person, role: Role, label: str | None, until: datetime, final_end: datetime | None = None
) -> Result:
    """Create the key of someone who has signed in at the provider. It works until `until`, unless it is extended."""
    key = _new_key(
        change, person, role, label, created_by=person.id, expires_at=until, follows_id=person.id, from_sso=True
    )
    return store(change, key.ending_by(final_end, longest_end(await current_policy(change), change.now)))


def end_by(transaction: Transaction, key_ids: list[str], end: datetime) -> None:
    """Shorten those of these keys that could work after `end`."""
    for step in _END_BY:
        transaction.do_each(step, key_ids, end=end)


def end_all_by(transaction: Transaction, end: datetime) -> None:
    """Shorten every key but the recovery key."""
    for step in _END_ALL_BY:
        transaction.do(step, end=end)


def name_recovery_key(transaction: Transaction, org: Org, key_id: str, now: datetime) -> None:
    """Make this the org's recovery key. The former one loses its exemption from the longest lifetime."""
    if org.recovery_key_id and org.recovery_key_id != key_id and (end := longest_end(org, now)):
        end_by(transaction, [org.recovery_key_id], end)
    transaction.do(_NAME_RECOVERY_KEY, key=key_id)


def revoke(change: Change, keys: Sequence[Key]) -> None:
    """Revoke exactly these keys, with no check of rights, and end their subscriptions."""
    live = [key for key in keys if not key.revoked_at]
    change.do_each(_REVOKE, [key.id for key in live], now=change.now)
    for key in live:
        change.wakes.add(key.id)
        change.log_access("key.revoked", key=key.id, person=key.person_id)


async def first_key(change: Change, slug: str, person: Person) -> Key:
    """Build the first admin key of a new, restored or copied org. It expires when the caller's key does, if ever."""
    key = admin_key(person, key_for(slug, change.issue_secret()), change.now)
    return key.model_copy(update={"expires_at": await expiry_of(change.caller)})


def admin_key(person: Person, full_key: str, now: datetime, label: str | None = None) -> Key:
    """Build an admin key with no `created_by`. `full_key` is the complete key, as a client sends it."""
    return Key(
        id=new_id("key"),
        created_at=now,
        person_id=person.id,
        role=Role.ADMIN,
        secret_digest=digest(full_key),
        label=label,
    )


async def unrevoked(graph: Graph) -> list[str]:
    return [row["id"] for row in await graph.read(_UNREVOKED)]


async def unrevoked_of(change: Change, people: Sequence[str]) -> list[Key]:
    """These people's keys. The change commits only if they get no other key first."""
    held = await change.caller.records(Key, _HELD_BY, people=people)
    change.forbid(_NEWLY_HELD, people=people, ids=[key.id for key in held])
    return held


async def wake_subscriptions(change: Change, people: Sequence[str]) -> None:
    """Wake these people's open subscriptions, so that each rechecks its key and scopes."""
    if people:
        change.wakes.update(key.id for key in await change.caller.records(Key, _HELD_BY, people=people))
