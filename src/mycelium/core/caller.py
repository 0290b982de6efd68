"""`Caller`: who made a request, with their org's graph and the server's services. Most functions take one first."""

from collections.abc import Awaitable, Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any, TypeVar

from mycelium.common import limits
from mycelium.common.clock import Clock
from mycelium.common.errors import BadArgument
from mycelium.common.ids import only_ids
from mycelium.common.settings import Settings
from mycelium.core.directory import Component, Directory, Person
from mycelium.core.visibility import scopes_of
from mycelium.embedding import Embedder
from mycelium.graph import Database, Graph, Read, Record, Row, Time, Unscoped

R = TypeVar("R", bound=Record)

Publisher = Callable[[Sequence[str]], Awaitable[None]]
"""Wakes the subscriptions that watch any of these ids, on every worker."""


@dataclass(frozen=True)
class Services:
    settings: Settings
    clock: Clock
    database: Database
    embedder: Embedder
    wake: Publisher


class Role(StrEnum):
    ADMIN = "ADMIN"
    MEMBER = "MEMBER"
    VIEWER = "VIEWER"
    CI = "CI"


class Org(Record):
    """The single node in each org's graph that stores its settings and counters."""

    slug: str
    format: int
    embedding_model: str
    embedding_dimension: int
    reembedding_to: str | None = None  # The target model, while `mycelium reembed` is unfinished.
    require_ci_evidence: bool = False
    max_key_days: int | None = None
    recovery_key_id: str | None = None  # The one admin key that `max_key_days` and single sign-on do not bind.
    sso_required: bool = False
    key_use_known_since: Time | None = None  # For an org from format 1, which did not record the use of keys.
    directory_version: int = 1
    vocabulary_version: int = 0
    vocabulary_resets: int = 0  # Raised when terms are deleted, so that workers reload their whole vocabulary.
    links: int = 0  # Counts SUPERSEDES and BUILDS_ON links made, so a cycle check can guard against a concurrent one.
    last_activity: int = 0
    uses_slack: bool = False  # Spares other orgs any query about Slack.
    documents: int = 0  # The number of org-visible phrasings: N in the inverse document frequency.
    last_phrasing: int = 0  # The counter by which workers keep their vector indexes current.
    sketch_centre: str = ""  # See `search/sketches.py`.
    resumed_at: Time | None = None  # The end of the last outage for which deadlines were postponed.
    forgotten: int = 0
    purged: int = 0  # The value of `forgotten` at the last disk purge. If it is lower, another purge is due.


@dataclass(frozen=True)
class Caller:
    """An authenticated person. `org` and `directory` are snapshots from when the key was checked."""

    services: Services
    graph: Graph
    org: Org
    directory: Directory
    person: Person
    role: Role
    key_id: str | None = None
    credential: str = field(default="", repr=False)
    extra_scopes: tuple[str, ...] = ()  # Granted for one operation, as when an admin reviews a flagged memory.

    @property
    def scopes(self) -> list[str]:
        return [*scopes_of(self.person), *self.extra_scopes]

    def is_self_or_admin(self, *person_ids: str) -> bool:
        """Whether the caller is one of these people, or an admin."""
        return self.person.id in person_ids or self.role is Role.ADMIN

    def query_defaults(self) -> dict[str, Any]:
        """The parameters that any of this caller's queries may use without being given them."""
        return {
            "scopes": self.scopes,
            "viewer": self.person.id,
            "is_admin": self.role is Role.ADMIN,
            "now": self.services.clock.now(),
            "ci_only": self.org.require_ci_evidence,
        }

    async def read(self, query: Read | Unscoped, /, **parameters: Any) -> list[Row]:
        return await self.graph.read(query, **self.query_defaults() | parameters)

    async def records(self, kind: type[R], query: Read | Unscoped, /, **parameters: Any) -> list[R]:
        """Run a query that returns a node's properties as `node`, and further fields by their names."""
        return [kind.model_validate(row.pop("node") | row) for row in await self.read(query, **parameters)]

    async def by_id(self, kind: type[R], query: Read | Unscoped, ids: Iterable[str], **parameters: Any) -> dict[str, R]:
        wanted = only_ids(ids)
        found = await self.records(kind, query, ids=wanted, **parameters) if wanted else []
        return {record.id: record for record in found}

    async def refreshed(self) -> "Caller":
        """A copy with the current directory, and so with the person's current scopes."""
        directory = await self.directory.refreshed(self.graph)
        person = directory.people.get(self.person.id, self.person)
        return replace(self, directory=directory, person=person)

    async def directory_with(self, person_ids: Iterable[str]) -> Directory:
        """The directory, reloaded if any of these people was added since the key was checked."""
        known = all(id in self.directory.people for id in person_ids)
        return self.directory if known else await Directory.load(self.graph)

    def components_named(self, names: Sequence[str] | None) -> list[Component]:
        """Resolve a query's `components` argument, without duplicates. An unknown name raises `BadArgument`."""
        limits.check_range("components", len(names or ()), 0, limits.LIST_ITEMS)
        return list(
            {found.id: found for found in map(self.directory.components.resolve_argument, names or ())}.values()
        )

    def person_id(self, name: str | None, mine: bool = False) -> str | None:
        """Resolve a list's filter by person: a name, an id or `mine`. An unknown name raises `BadArgument`."""
        if name is None:
            return self.person.id if mine else None
        if mine:
            raise BadArgument("Name a person or give `mine`, not both.")
        return name if name in self.directory.people else self.directory.people.resolve_argument(name).id

    def component_id(self, name: str | None) -> str | None:
        """Resolve a query's optional `component` filter to an id. An unknown name raises `BadArgument`."""
        return None if name is None else self.directory.components.resolve_argument(name).id
