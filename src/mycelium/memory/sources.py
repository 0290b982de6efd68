"""Where an imported memory comes from, and which external ids are known already."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import AfterValidator, Field

from mycelium import limits
from mycelium.caller import Caller
from mycelium.gate import Command
from mycelium.gate.command import problem
from mycelium.gate.fields import Identifier, identifier
from mycelium.graph import Guard, Unscoped
from mycelium.ids import digest
from mycelium.memory import reading
from mycelium.memory.records import Memory, Source, SourceKind

_STORED = Unscoped(
    "memory.by_external_id",
    """
    MATCH (m:Memory) WHERE m.external_digest IN $digests
    RETURN m.external_digest AS digest, m.id AS id, m.former_scope IS NOT NULL AS forgotten,
           m.source_version AS version
    ORDER BY m.edition
    """,
)
EDITIONS = Guard("memory.editions", "MATCH (m:Memory) WHERE m.external_digest IN $digests")


def _web_address(text: str) -> str:
    """Frontends make a link of it."""
    try:
        parts = urlsplit(text)
    except ValueError:
        parts = urlsplit("")
    if parts.scheme not in ("http", "https") or not parts.hostname or len(text.split()) > 1:
        raise problem("INVALID", "`url` must be an http or https address.")
    return text


class SourceContent(Command):
    kind: SourceKind
    name: Identifier
    url: Annotated[Identifier, AfterValidator(_web_address)] | None = None
    version: Identifier | None = None
    project: Identifier | None = None
    files: list[Identifier] = Field(max_length=limits.FILES, default_factory=list)

    @property
    def record(self) -> Source:
        return Source(kind=self.kind, name=self.name, url=self.url)


@dataclass(frozen=True)
class Edition:
    """One of the memories that an external id has stood for."""

    id: str
    forgotten: bool
    version: str | None


@dataclass(frozen=True)
class Imported:
    external_id: str
    editions: Sequence[Edition]
    """Oldest first."""

    @property
    def memory_id(self) -> str | None:
        return None if self.editions[-1].forgotten else self.editions[-1].id

    @property
    def versions(self) -> list[str]:
        return [edition.version for edition in self.editions if edition.version]

    def is_outdated_by(self, version: str | None) -> bool:
        """An earlier version counts as known, so that two checkouts of different ages don't take turns."""
        return version is not None and self.memory_id is not None and version not in self.versions


def digest_of(external_id: str, owner_id: str | None = None) -> str:
    """A person's external ids are their own, so nobody can take one that the org's import will need."""
    return digest(external_id, owner_id) if owner_id else digest(external_id)


def is_the_orgs(memory: Memory) -> bool:
    """Whether it came from `importMemories`."""
    return memory.external_id is not None and memory.external_digest == digest_of(memory.external_id)


async def stored(caller: Caller, external_ids: Iterable[str], owner_id: str | None = None) -> dict[str, Imported]:
    ids = {digest_of(external_id, owner_id): external_id for external_id in external_ids}
    editions = defaultdict(list)
    for row in await caller.read(_STORED, digests=list(ids)) if ids else ():
        editions[ids[row.pop("digest")]].append(Edition(**row))
    return {external_id: Imported(external_id, each) for external_id, each in editions.items()}


async def earlier_editions(caller: Caller, memory: Memory) -> list[Memory]:
    """What an imported document said before it was edited, less what is forgotten."""
    rows = await caller.read(_STORED, digests=[memory.external_digest]) if memory.edition else []
    return list((await reading.by_id(caller, [row["id"] for row in rows[: memory.edition]])).values())


async def imported(caller: Caller, external_ids: Sequence[str]) -> list[Imported]:
    """The org's, and the caller's own."""
    limits.within("externalIds", len(external_ids), 0, limits.IMPORT_BATCH)
    wanted = list(dict.fromkeys(map(identifier, external_ids)))
    known = await stored(caller, wanted) | await stored(caller, wanted, caller.person.id)
    return [known[external_id] for external_id in wanted if external_id in known]
