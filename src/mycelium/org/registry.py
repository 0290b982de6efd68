"""Authentication, and the registry: a small graph that maps each org's slug to the org's own graph."""

import hmac
import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace

from mycelium.common.errors import Forbidden, InputError, StartupError, Unauthenticated, Unavailable
from mycelium.common.ids import digest
from mycelium.core.caller import Caller, Org, Role, Services
from mycelium.core.directory import Directory, Person
from mycelium.graph import Graph, NoGraph, Row, Step, Unscoped
from mycelium.graph.format import FORMAT
from mycelium.graph.records import EPOCH
from mycelium.org import drafts, migrations, spec
from mycelium.org.key_usage import KeyUsage
from mycelium.org.schedule import AnnouncingGraph, unannounced

SLUG = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_KEY = re.compile(rf"myc_({SLUG})_[\w-]{{43}}", re.ASCII)

_OPEN = Step("registry.open", "MERGE (r:Registry) ON CREATE SET r.format = $format")
_FORMAT = Unscoped("registry.format", "MATCH (r:Registry) RETURN r.format AS format")
_ENTRIES = Unscoped(
    "registry.entries",
    "MATCH (e:Entry) WHERE e.ready AND ($slug IS NULL OR e.slug = $slug) RETURN e.slug AS slug, e.graph AS graph",
)

_ORG = Unscoped("org.load", "MATCH (o:Org) RETURN properties(o) AS org")
_KEY_BY_DIGEST = "MATCH (k:Key {secret_digest: digest})"
_SIGN_IN_BY_DIGEST = """MATCH (s:SignIn {secret_digest: digest}) WHERE s.expires_at > $now
    WITH digest, s.key_id AS key_id MATCH (k:Key {id: key_id})"""
_IF_VALID = """
    WHERE k.revoked_at IS NULL AND (k.expires_at IS NULL OR k.expires_at > $now)
    MATCH (p:Person)-[:HOLDS]->(k)
    WITH digest, k, coalesce(p.owner_id, p.id) AS answerable
    OPTIONAL MATCH (i:Identity {person_id: answerable})
    WITH digest, k, i.access_until <= $now AS suspended
    """
_KEY_ROW = """k.id AS key, k.person_id AS person, k.role AS role, suspended,
           k.follows_id AS follows, k.replaced_by_id AS replacement"""
_AUTHENTICATE, _AUTHENTICATE_SIGN_IN = (
    Unscoped(
        f"{name}.authenticate",
        f"WITH $digest AS digest {match}{_IF_VALID}MATCH (o:Org) RETURN properties(o) AS org, {_KEY_ROW}",
    )
    for name, match in (("key", _KEY_BY_DIGEST), ("sign_in", _SIGN_IN_BY_DIGEST))
)
_AUTHENTICATE_MANY, _AUTHENTICATE_MANY_SIGN_INS = (
    Unscoped(f"{name}.authenticate_many", f"UNWIND $digests AS digest {match}{_IF_VALID}RETURN digest, {_KEY_ROW}")
    for name, match in (("key", _KEY_BY_DIGEST), ("sign_in", _SIGN_IN_BY_DIGEST))
)

# System callers. Nothing is scoped to their ids, so they see only org-visible data.
_OPERATOR = Person(id="operator", created_at=EPOCH, name="operator")
_JANITOR = Person(id="janitor", created_at=EPOCH, name="janitor")


class SignInToken(str):
    """A browser's credential: its cookie and its proof. Having its own type, it cannot be sent as a bearer key."""

    __slots__ = ()

    @classmethod
    def of(cls, cookie: str, proof: str) -> "SignInToken":
        return cls(f"{cookie}.{proof}")

    @property
    def slug(self) -> str:
        return self.partition(".")[0]

    @property
    def cookie(self) -> str:
        return self.rpartition(".")[0]

    @property
    def proof(self) -> str:
        return self.rpartition(".")[2]


def key_for(slug: str, secret: str) -> str:
    return f"myc_{slug}_{secret}"


def slug_of(key: str | None) -> str | None:
    if isinstance(key, SignInToken):
        return key.slug
    return match[1] if (match := _KEY.fullmatch(key or "")) else None


def channels(slug: str | None, ids: Sequence[str]) -> list[str]:
    """Wake-up channel names for these ids. They include the slug because a copy of an org has the same ids."""
    return [f"{slug}/{id}" for id in ids]


def is_operator(services: Services, key: str) -> bool:
    assert services.settings.operator_key
    return hmac.compare_digest(digest(key), digest(services.settings.operator_key.get_secret_value()))


async def graph_of(services: Services, slug: str) -> Graph | None:
    rows = await drafts.registry_graph(services).read(_ENTRIES, slug=slug) if re.fullmatch(SLUG, slug) else []
    return services.database.graph(rows[0]["graph"]) if rows else None


async def slug_errors(services: Services, slug: str) -> list[InputError]:
    """Check that `slug` is well formed and not taken."""
    if not re.fullmatch(SLUG, slug):
        message = "A slug has 1 to 63 lower-case letters, digits and inner hyphens, as in 'my-org'."
        return [InputError.at("slug", message=message)]
    if await graph_of(services, slug):
        return [InputError.at("slug", code="DUPLICATE", message=f"The org {slug!r} exists already.")]
    return []


async def org_in(graph: Graph) -> Org:
    for row in await graph.read(_ORG):
        return Org.model_validate(row["org"])
    raise NoGraph("This org has been deleted.")


def unusable_reason(org: Org, services: Services) -> str | None:
    """Say why this server cannot serve the org (another data format or embedding model), or None if it can."""
    if org.format < FORMAT:
        return f"The org {org.slug!r} has data format {org.format}. Run `mycelium database migrate`."
    if org.format > FORMAT:
        return f"The org {org.slug!r} has data format {org.format}; this release reads {FORMAT}. Upgrade Mycelium."
    embedder = services.embedder
    if org.reembedding_to:
        return f"The org {org.slug!r} is being moved to {org.reembedding_to!r}. `mycelium reembed` finishes that."
    if (org.embedding_model, org.embedding_dimension) != (embedder.name, embedder.dimension):
        return (
            f"The org {org.slug!r} was embedded with {org.embedding_model!r}, but this server is set to "
            f"{embedder.name!r}. Run `mycelium reembed`, or set MYCELIUM_EMBEDDING_MODEL back."
        )
    return None


def lacks_required_sign_in(org: Org, person: Person, role: Role, follows_id: str | None) -> bool:
    return org.sso_required and not person.owner_id and role is not Role.CI and follows_id != person.id


def _check_single_sign_on(org: Org, directory: Directory, key: Row) -> None:
    """`key` is a row of `_KEY_ROW`. Its `suspended` is null if the holder, or the owner, has never signed in."""
    person, role = directory.people[key["person"]], Role(key["role"])
    advice = f"Sign in through the console, or with `mycelium login --org {org.slug}`."
    if key["suspended"]:
        who = "this agent's owner" if person.owner_id else "this key's holder"
        raise Unauthenticated(f"The identity provider no longer confirms {who}. {advice}")
    # The provider cannot be asked about an owner who has never signed in, so their agents would outlast them.
    is_unchecked = org.sso_required and role is not Role.CI and key["suspended"] is None
    if is_unchecked and person.owner_id and not spec.is_built_in_admin(directory.people[person.owner_id]):
        raise Unauthenticated(f"This org requires single sign-on, and this agent's owner has never signed in. {advice}")
    if lacks_required_sign_in(org, person, role, key["follows"]):
        raise Unauthenticated(f"This org requires single sign-on, and this key did not come from it. {advice}")


async def passes_single_sign_on(caller: Caller, secret_digest: str) -> bool:
    """Whether the key with this digest works, without the exemption that a recovery key has."""
    for row in await caller.read(_AUTHENTICATE, digest=secret_digest):
        org, directory = Org.model_validate(row["org"]), await caller.directory_with([row["person"]])
        with suppress(Unauthenticated):
            _check_single_sign_on(org, directory, row)
            return True
    return False


@dataclass
class _Tenant:
    """What one worker caches for one org."""

    services: Services
    graph: AnnouncingGraph
    directory: Directory = field(default_factory=Directory.from_entries)
    failovers: int = 0
    key_usage: KeyUsage = field(default_factory=KeyUsage)

    def drop_caches_after_failover(self) -> None:
        """A failover can lose writes and reuse their version numbers. A new `Graph` resets the caches keyed by it."""
        database = self.services.database
        if self.failovers != database.topology.failovers:
            self.failovers = database.topology.failovers
            self.graph, self.directory = AnnouncingGraph(self.services, self.graph.name), Directory.from_entries()

    def admit(self, org: Org, directory: Directory, row: Row, key: str) -> Caller | None:
        """Apply the rules that the query could not, to a row of `_KEY_ROW`."""
        person, role = directory.people[row["person"]], Role(row["role"])
        if person.owner_id and not directory.people[person.owner_id].active:
            return None  # A named agent's key stops working when its owner is retired.
        # A rotated recovery key stays exempt for its overlap, in case the reply with the new one was lost.
        if not org.recovery_key_id or org.recovery_key_id not in (row["key"], row["replacement"]):
            _check_single_sign_on(org, directory, row)
        self.key_usage.note(row["key"], self.services.clock.now())
        return Caller(self.services, self.graph, org, directory, person, role, row["key"], key)


class Registry:
    """Authenticates API keys, turning each into a `Caller`."""

    def __init__(self, services: Services) -> None:
        self.services = services
        self._graph = drafts.registry_graph(services)
        self._tenants: dict[str, _Tenant] = {}

    async def open(self) -> None:
        """Initialise an empty database, or refuse to start on one with another data format."""
        database = self.services.database
        await database.check_url_scheme()
        await self._graph.do(_OPEN, format=FORMAT)
        (await migrations.state_of(database)).require_current()
        await database.start_monitor()

    async def require_usable(self) -> None:
        for slug in await self.slugs():
            if reason := unusable_reason((await self.janitor(slug)).org, self.services):
                raise StartupError(reason)

    async def format(self) -> int:
        [row] = await self._graph.read(_FORMAT)
        return int(row["format"])

    async def slugs(self) -> list[str]:
        return [row["slug"] for row in await self._graph.read(_ENTRIES, slug=None)]

    async def caller(self, key: str | None) -> Caller:
        if not key:
            raise Unauthenticated("Send your key in the header `Authorization: Bearer KEY`.")
        if is_operator(self.services, key):
            raise Forbidden("The operator key only creates, restores and deletes orgs. Use a key of the org.")
        if slug := slug_of(key):
            if (known := self._tenants.get(slug)) and (caller := await self._authenticate(known, key)):
                return caller
            # The cache may be stale: another worker may have deleted the org and reused its slug.
            if (tenant := await self._tenant(slug)) and tenant is not known:
                caller = await self._authenticate(tenant, key)
                if caller:
                    return caller
        if isinstance(key, SignInToken):
            raise Unauthenticated("Your sign-in has ended, or its key is revoked or expired. Sign in again.")
        raise Unauthenticated("This key is unknown, revoked or expired.")

    async def _authenticate(self, tenant: _Tenant, key: str) -> Caller | None:
        query = _AUTHENTICATE_SIGN_IN if isinstance(key, SignInToken) else _AUTHENTICATE
        with suppress(NoGraph):
            for row in await tenant.graph.read(query, digest=digest(key), now=self.services.clock.now()):
                org = Org.model_validate(row["org"])
                if reason := unusable_reason(org, self.services):
                    raise Unavailable(reason)
                return tenant.admit(org, await self._directory(tenant, org), row, key)
        return None

    async def callers(self, slug: str, keys: Collection[str]) -> dict[str, Caller]:
        """Check many keys of one org at once. Those that do not work are left out, and `caller` says why."""
        callers: dict[str, Caller] = {}
        if not (tenant := self._tenants.get(slug)) or unusable_reason(org := await org_in(tenant.graph), self.services):
            return callers
        directory = await self._directory(tenant, org)
        for query, are_sign_ins in ((_AUTHENTICATE_MANY, False), (_AUTHENTICATE_MANY_SIGN_INS, True)):
            if by_digest := {digest(key): key for key in keys if isinstance(key, SignInToken) is are_sign_ins}:
                for row in await tenant.graph.read(query, digests=list(by_digest), now=self.services.clock.now()):
                    with suppress(Unauthenticated):
                        if caller := tenant.admit(org, directory, row, by_digest[row["digest"]]):
                            callers[caller.credential] = caller
        return callers

    async def operator(self, key: str | None) -> Caller:
        if not key or not is_operator(self.services, key):
            await self.caller(key)
            raise Forbidden("Only the operator key may create, restore and delete orgs.")
        org = Org(id="", created_at=EPOCH, slug="", format=FORMAT, embedding_model="", embedding_dimension=0)
        return Caller(self.services, self._graph, org, Directory.from_entries(), _OPERATOR, Role.ADMIN, None, key)

    async def janitor(self, slug: str) -> Caller:
        if not (tenant := await self._tenant(slug)):
            raise NoGraph("This org has been deleted.")
        org = await org_in(tenant.graph)
        directory = await self._directory(tenant, org)
        return Caller(tenant.services, tenant.graph, org, directory, _JANITOR, Role.MEMBER)

    def slugs_with_deferred_writes(self) -> list[str]:
        """The orgs for which this worker has something to store: the use of keys, or a request for a sweep."""
        now, tenants = self.services.clock.now(), self._tenants.items()
        return [slug for slug, each in tenants if each.key_usage.is_due(now) or each.graph.needs_confirmation]

    async def make_deferred_writes(self, slug: str) -> None:
        if tenant := await self._tenant(slug):  # A write to a deleted org's graph would create it again.
            await tenant.graph.confirm_writes()
            await tenant.key_usage.write(unannounced(tenant.graph), self.services.clock.now())

    async def _tenant(self, slug: str) -> _Tenant | None:
        """Look the org up in the registry graph, and update this worker's cache to match."""
        if not (graph := await graph_of(self.services, slug)):
            self._tenants.pop(slug, None)
        elif slug not in self._tenants or self._tenants[slug].graph.name != graph.name:
            services = replace(self.services, wake=lambda ids: self.services.wake(channels(slug, ids)))
            self._tenants[slug] = _Tenant(services, AnnouncingGraph(services, graph.name))
        return self._tenants.get(slug)

    @staticmethod
    async def _directory(tenant: _Tenant, org: Org) -> Directory:
        tenant.drop_caches_after_failover()
        directory = tenant.directory
        if directory.version != org.directory_version:
            directory = tenant.directory = await directory.refreshed(tenant.graph)
        return directory
