"""Where an imported memory comes from, and which external ids are known already."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

from mycelium.common import limits
from mycelium.common.errors import Rejected
from mycelium.common.ids import digest
from mycelium.core.caller import Caller
from mycelium.gate import Change, Command, optional, optional_list, required
from mycelium.gate.fields import Identifier, WebAddress
from mycelium.graph import Guard, Step, Unscoped
from mycelium.memory import queries
from mycelium.memory.records import Memory, Source, SourceKind

_STORED = Unscoped(
    "memory.by_external_id",
    """
    MATCH (m:Memory) WHERE m.external_digest IN $digests
    RETURN m.external_digest AS digest, m.id AS id, m.former_scope IS NOT NULL AS forgotten,
           m.source_version AS version, coalesce(m.former_scope, m.scope) AS scope, m.expires_at IS NOT NULL AS retired,
           head([(m)-[:IMPORTED_FROM]->(r:Repository) | r.id]) AS repository_id
    ORDER BY m.edition
    """,
)
EDITIONS = Guard("memory.editions", "MATCH (m:Memory) WHERE m.external_digest IN $digests")

# A source's revision is kept on a SourceState node, because a deleted source has a revision and may have no memory.
_REVISIONS = Unscoped(
    "source.revisions",
    "MATCH (s:SourceState) WHERE s.digest IN $digests RETURN s.digest AS digest, s.revision AS revision",
)
_SAME_REVISIONS = Guard(
    "source.same_revisions",
    """
    UNWIND $rows AS row
    OPTIONAL MATCH (s:SourceState {digest: row[0]})
    WITH row, s WHERE coalesce(s.revision, '') = row[1]
    """,
)
_SET_REVISIONS = Step(
    "source.set_revisions", "UNWIND $rows AS row MERGE (s:SourceState {digest: row[0]}) SET s.revision = row[1]"
)


class SourceInput(Command):
    """What a memory is imported from."""

    kind: SourceKind = required("What sort of thing it is.")
    name: Identifier = required("What people would call it.")
    url: WebAddress | None = optional("Where to read it: an http or https address.")
    version: Identifier | None = optional(
        "Changes when the source does. In `importMemories`, a new version of a known external id is stored, and "
        "supersedes the one before."
    )
    project: Identifier | None = optional("The repository that it belongs to.")
    files: list[Identifier] = optional_list(
        "The files that it concerns. The memory is about their components too.", max_length=limits.FILES
    )
    quotes_outsider: bool = optional("Whether the memory quotes someone outside the project.", default=False)

    @property
    def record(self) -> Source:
        return Source(kind=self.kind, name=self.name, url=self.url, quotes_outsider=self.quotes_outsider)

    def record_in_place_of(self, old: Source | None) -> Source:
        """For a memory whose text stays the same, which keeps what `old` says about where that text came from."""
        if old is None:
            return self.record
        quotes_outsider = old.quotes_outsider or self.quotes_outsider
        return self.record.model_copy(update={"issue": old.issue, "quotes_outsider": quotes_outsider})


@dataclass(frozen=True)
class Edition:
    """One of the memories imported under an external id. Each new version of the source adds an edition."""

    id: str
    forgotten: bool
    version: str | None
    scope: str
    """For a forgotten memory, the scope that it had before."""
    retired: bool
    repository_id: str | None


@dataclass(frozen=True)
class Imported:
    external_id: str
    editions: Sequence[Edition]
    """Oldest first."""

    @property
    def latest(self) -> Edition:
        return self.editions[-1]

    @property
    def memory_id(self) -> str | None:
        return None if self.latest.forgotten else self.latest.id

    @property
    def unattached_ids(self) -> list[str]:
        """The editions that belong to no repository."""
        return [edition.id for edition in self.editions if not edition.repository_id]

    @property
    def forgotten_versions(self) -> list[str]:
        return [edition.version for edition in self.editions if edition.version and edition.forgotten]

    @property
    def versions(self) -> list[str]:
        return [edition.version for edition in self.editions if edition.version]

    def is_outdated_by(self, version: str | None, *, is_later: bool = False) -> bool:
        """Whether `version` should be imported. An earlier version is not, or an old checkout would undo a new one.

        With `is_later`, the importer knows that the source went back to that version, so it is imported again.
        """
        known = [self.latest.version, *self.forgotten_versions] if is_later else self.versions
        return version is not None and self.memory_id is not None and version not in known


def digest_of(external_id: str, owner_id: str | None = None) -> str:
    """An external id's lookup key. It includes the owner, if any, so that `remember` cannot take an import's id."""
    return digest(external_id, owner_id) if owner_id else digest(external_id)


def is_org_import(memory: Memory) -> bool:
    """Whether the memory came from `importMemories`, and not from `remember` with an external id."""
    return memory.external_id is not None and memory.external_digest == digest_of(memory.external_id)


async def find_imports(caller: Caller, external_ids: Iterable[str], owner_id: str | None = None) -> dict[str, Imported]:
    ids = {digest_of(external_id, owner_id): external_id for external_id in external_ids}
    editions = defaultdict(list)
    for row in await caller.read(_STORED, digests=list(ids)) if ids else ():
        editions[ids[row.pop("digest")]].append(Edition(**row))
    return {external_id: Imported(external_id, each) for external_id, each in editions.items()}


async def earlier_editions(caller: Caller, memory: Memory) -> list[Memory]:
    """The earlier versions of an imported memory, except those already forgotten.

    Includes those that the caller cannot see: an admin may forget a hidden memory once it is flagged.
    """
    rows = await caller.read(_STORED, digests=[memory.external_digest]) if memory.edition else []
    earlier = rows[: memory.edition]
    reader = replace(caller, extra_scopes=tuple({row["scope"] for row in earlier}))
    return list((await queries.by_id(reader, [row["id"] for row in earlier])).values())


def require_editions(change: Change, external_ids: Iterable[str], known: Mapping[str, Imported]) -> None:
    """Guard that none of the org's external ids has gained or lost a memory."""
    ids = list(external_ids)
    count = sum(len(known[id].editions) for id in ids if id in known)
    change.require(EDITIONS, count, digests=list(map(digest_of, ids)))


async def revisions(caller: Caller, external_ids: Iterable[str]) -> dict[str, str]:
    """The `revision` that the last import gave for each external id."""
    ids = {digest_of(external_id): external_id for external_id in external_ids}
    rows = await caller.read(_REVISIONS, digests=list(ids)) if ids else []
    return {ids[row["digest"]]: row["revision"] for row in rows}


def set_revisions(change: Change, old: Mapping[str, str], new: Mapping[str, str]) -> None:
    if new:
        change.require(_SAME_REVISIONS, len(new), rows=[(digest_of(id), old.get(id, "")) for id in new])
        change.do(_SET_REVISIONS, rows=[(digest_of(id), revision) for id, revision in new.items()])


def revision_conflict(*path: str | int) -> Rejected:
    message = "Another import changed this source after you read its revision. Run the import again."
    return Rejected.at(*path, "previousRevision", code="VERSION_CONFLICT", message=message)
