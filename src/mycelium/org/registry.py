"""The registry: one small graph that says which graph holds which org."""

import hmac
import re
from dataclasses import dataclass, field
from datetime import timedelta

from mycelium.caller import Caller, Org, Role, Services
from mycelium.directory import Directory, Person
from mycelium.errors import Forbidden, StartupError, Unauthenticated, Unavailable
from mycelium.graph import Graph, Guard, Read, Step, Transaction
from mycelium.graph.format import FORMAT
from mycelium.graph.records import EPOCH
from mycelium.ids import digest, new_id

SLUG = r"[a-z0-9](?:[a-z0-9-]{0,61}[a-z0-9])?"
_KEY = re.compile(rf"myc_({SLUG})_[\w-]{{43}}", re.ASCII)

_OPEN = Step("registry.open", "MERGE (r:Registry) ON CREATE SET r.format = $format")
_FORMAT = Read("registry.format", "MATCH (r:Registry) RETURN r.format AS format")
_ENTRIES = Read(
    "registry.entries",
    "MATCH (e:Entry) WHERE e.ready AND ($slug IS NULL OR e.slug = $slug) RETURN e.slug AS slug, e.graph AS graph",
)
_DRAFT = Step("registry.draft", "CREATE (:Entry {slug: $slug, graph: $graph, ready: false, created_at: $now})")
_DRAFTED = Guard("registry.drafted", "MATCH (e:Entry {graph: $graph})")
_TAKEN = Guard("registry.taken", "MATCH (e:Entry {slug: $slug}) WHERE e.ready")
_MARK_READY = Step("registry.mark_ready", "MATCH (e:Entry {graph: $graph}) SET e.ready = true")
_ABANDONED = Read(
    "registry.abandoned",
    """
    MATCH (e:Entry) WHERE NOT e.ready AND e.created_at < $before
    RETURN e.graph AS graph
    """,
)
_DISCARD = Step("registry.discard", "MATCH (e:Entry {graph: $graph}) WHERE NOT e.ready DELETE e")

_ORG = Read("org.load", "MATCH (o:Org) RETURN properties(o) AS org")
_AUTHENTICATE = Read(
    "key.authenticate",
    """
    MATCH (k:Key {secret_digest: $digest})
    WHERE k.revoked_at IS NULL AND (k.expires_at IS NULL OR k.expires_at > $now)
    MATCH (o:Org)
    RETURN k.id AS key, k.person_id AS person, k.role AS role, properties(o) AS org
    """,
)

# The callers that are not people. Their ids are no one's scope, so they see only what the whole org may.
_OPERATOR = Person(id="operator", created_at=EPOCH, name="operator")
_JANITOR = Person(id="janitor", created_at=EPOCH, name="janitor")


def key_for(slug: str, secret: str) -> str:
    return f"myc_{slug}_{secret}"


def registry_graph(services: Services) -> Graph:
    return services.database.graph("mycelium")


async def is_taken(registry: Graph, slug: str) -> bool:
    return bool(await registry.read(_ENTRIES, slug=slug))


async def draft(operator: Caller, slug: str) -> Graph:
    """A graph that no key reaches until `publish` commits. Each attempt gets its own, so none can collide."""
    graph = operator.services.database.graph(f"mycelium:{slug}:{new_id('graph')[-8:]}")
    transaction = Transaction("draft an org")
    transaction.do(_DRAFT, slug=slug, graph=graph.name, now=operator.services.clock.now())
    await operator.graph.commit(transaction)
    return graph


def publish(transaction: Transaction, slug: str, graph: Graph) -> None:
    transaction.require(_DRAFTED, graph=graph.name)
    transaction.forbid(_TAKEN, slug=slug)
    transaction.do(_MARK_READY, graph=graph.name)


def unusable(org: Org, services: Services) -> str | None:
    """Why this server cannot serve the org, if it cannot."""
    if org.format != FORMAT:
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


@dataclass
class _Tenant:
    graph: Graph
    directory: Directory = field(default_factory=Directory.of)


class Registry:
    """Turns keys into callers."""

    def __init__(self, services: Services, operator_key: str) -> None:
        self.services = services
        self._graph = registry_graph(services)
        self._operator_key = operator_key
        self._tenants: dict[str, _Tenant] = {}

    async def open(self) -> None:
        """Set up a new database, or refuse one of another format."""
        transaction = Transaction("open the registry")
        transaction.do(_OPEN, format=FORMAT)
        await self._graph.commit(transaction)
        if (found := await self.format()) != FORMAT:
            raise StartupError(f"The database has data format {found}; this release reads {FORMAT}. Upgrade Mycelium.")

    async def require_usable(self) -> None:
        for slug in await self.slugs():
            if reason := unusable((await self.janitor(slug)).org, self.services):
                raise StartupError(reason)

    async def format(self) -> int:
        [row] = await self._graph.read(_FORMAT)
        return int(row["format"])

    async def slugs(self) -> list[str]:
        return [row["slug"] for row in await self._graph.read(_ENTRIES, slug=None)]

    async def caller(self, key: str | None) -> Caller:
        if not key:
            raise Unauthenticated("Send your key in the header `Authorization: Bearer KEY`.")
        if self._is_operator(key):
            raise Forbidden("The operator key only creates orgs. Use a key of the org.")
        if (match := _KEY.fullmatch(key)) and (tenant := await self._tenant(match[1])):
            now = self.services.clock.now()
            for row in await tenant.graph.read(_AUTHENTICATE, digest=digest(key), now=now):
                org = Org.model_validate(row["org"])
                if reason := unusable(org, self.services):
                    raise Unavailable(reason)
                directory = await self._directory(tenant, org)
                person, role = directory.people[row["person"]], Role(row["role"])
                if person.owner_id and not directory.people[person.owner_id].active:
                    break  # An agent's key lasts as long as the person who answers for it.
                return Caller(self.services, tenant.graph, org, directory, person, role, row["key"], key)
        raise Unauthenticated("This key is unknown, revoked or expired.")

    async def operator(self, key: str | None) -> Caller:
        if not key or not self._is_operator(key):
            await self.caller(key)
            raise Forbidden("Only the operator key may create orgs.")
        org = Org(id="", created_at=EPOCH, slug="", format=FORMAT, embedding_model="", embedding_dimension=0)
        return Caller(self.services, self._graph, org, Directory.of(), _OPERATOR, Role.ADMIN, None, key)

    async def janitor(self, slug: str) -> Caller:
        tenant = await self._tenant(slug)
        assert tenant is not None
        [row] = await tenant.graph.read(_ORG)
        org = Org.model_validate(row["org"])
        return Caller(self.services, tenant.graph, org, await self._directory(tenant, org), _JANITOR, Role.MEMBER)

    async def discard_abandoned_drafts(self) -> None:
        """Remove what a crashed or outraced createOrg left behind."""
        before = self.services.clock.now() - timedelta(hours=1)
        for row in await self._graph.read(_ABANDONED, before=before):
            await self.services.database.graph(row["graph"]).delete()
            transaction = Transaction("discard a draft")
            transaction.do(_DISCARD, graph=row["graph"])
            await self._graph.commit(transaction)

    def _is_operator(self, key: str) -> bool:
        return hmac.compare_digest(digest(key), digest(self._operator_key))

    async def _tenant(self, slug: str) -> _Tenant | None:
        if slug not in self._tenants:
            for row in await self._graph.read(_ENTRIES, slug=slug):
                self._tenants.setdefault(slug, _Tenant(self.services.database.graph(row["graph"])))
        return self._tenants.get(slug)

    @staticmethod
    async def _directory(tenant: _Tenant, org: Org) -> Directory:
        directory = tenant.directory
        if directory.version != org.directory_version:
            directory = tenant.directory = await Directory.load(tenant.graph)
        return directory
