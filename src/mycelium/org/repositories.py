"""The repositories that memories were imported from. Each has an audience: the scope that its imports get."""

from collections.abc import Iterable, Sequence

from mycelium.common import limits
from mycelium.common.project_keys import project_key
from mycelium.common.scrubbing import scrub
from mycelium.core.caller import Caller, Role
from mycelium.core.paging import Listing, Page
from mycelium.core.visibility import ORG
from mycelium.graph import Guard, Read, Record, Step, Transaction, Unchanged, Unscoped

IMPORTERS = frozenset([Role.ADMIN, Role.CI])


class Repository(Record):
    project: str
    aliases: tuple[str, ...] = ()
    """The repository's other project keys. Stored memories and external ids may use any of them."""
    scope: str = ORG
    chosen: bool = False
    """Whether someone chose the audience. False if it is a default, as when only tickets named the repository."""
    moving: bool = False
    """True while its memories are being moved to a new audience, so some may still have the old scope."""
    version: int = 1

    @property
    def keys(self) -> tuple[str, ...]:
        return (self.project, *self.aliases)


_HAS_KEY = "(n.project IN $keys OR any(key IN n.aliases WHERE key IN $keys))"
_BY_KEY = Unscoped(
    "repository.by_key", f"MATCH (n:Repository) WHERE {_HAS_KEY} RETURN properties(n) AS node ORDER BY n.created_at"
)
_BY_ID = Read(
    "repository.by_id",
    "MATCH (any n:Repository) WHERE n.id IN $ids AND ($all OR n.scope IN $scopes) RETURN properties(n) AS node",
)
_LIST = Listing(
    Repository,
    "repository.list",
    f"MATCH (any n:Repository) WHERE ($all OR n.scope IN $scopes) AND ($keys IS NULL OR {_HAS_KEY})",
)
_WITH_KEY = Guard("repository.with_key", f"MATCH (n:Repository) WHERE {_HAS_KEY}")
_AS_READ = Unchanged("repository.as_read", "Repository", "version")
SAVE = Step("repository.save", "UNWIND $rows AS row MERGE (n:Repository {id: row.id}) SET n = row")


async def with_keys(caller: Caller, keys: Iterable[str]) -> list[Repository]:
    """Find repositories by project key or alias, oldest first, regardless of whether the caller may see them."""
    return await caller.records(Repository, _BY_KEY, keys=wanted) if (wanted := list(keys)) else []


async def visible_addresses(caller: Caller, key: str) -> list[str]:
    """A project's key and its repository's other addresses. Those of a hidden repository are hidden too."""
    known = [each for each in await with_keys(caller, [key]) if each.scope in caller.scopes]
    return sorted({key, *(address for repository in known for address in repository.keys)})


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Repository]:
    return await caller.by_id(Repository, _BY_ID, ids, all=caller.role in IMPORTERS)


async def by_untrusted_id(caller: Caller, ids: Sequence[str]) -> dict[str, Repository]:
    """Like `by_id`, for ids that a client sent. A CI key gets a hidden repository only by naming its address."""
    return await caller.by_id(Repository, _BY_ID, ids, all=caller.role is Role.ADMIN)


async def repositories(caller: Caller, first: int, after: str | None, projects: list[str] | None) -> Page[Repository]:
    """List visible repositories. Admins see all; a CI key also sees hidden ones that it names, but no others."""
    limits.check_range("projects", len(projects or ()), 0, limits.LIST_ITEMS)
    keys = None if projects is None else [project_key(scrub(each[: limits.IDENTIFIER])) for each in projects]
    sees_all = caller.role is Role.ADMIN or (caller.role is Role.CI and keys is not None)
    return await _LIST.page(caller, first, after, all=sees_all, keys=keys)


def guard_unchanged(transaction: Transaction, found: Sequence[Repository], keys: Sequence[str] = ()) -> None:
    """Guard that `found` are unchanged, and that no other repository has taken any of `keys`."""
    transaction.assume(_AS_READ, *found)
    if keys:
        transaction.require(_WITH_KEY, sum(not set(keys).isdisjoint(each.keys) for each in found), keys=keys)
