"""Imported sources, their repositories, and the payloads of imports."""

import strawberry

from mycelium.core.visibility import Visibility
from mycelium.memory import queries
from mycelium.org import repositories
from mycelium.schema.context import PEOPLE
from mycelium.schema.directory import Person, Team, visibility_field, visible_to_team_field
from mycelium.schema.fields import derived, field, one
from mycelium.schema.memory import Memory
from mycelium.schema.node import Node
from mycelium.schema.receipts import ReceiptPayload, result


def _private_to(repository: repositories.Repository) -> str | None:
    return repository.scope if repository.scope.startswith("person_") else None


@strawberry.type(description="A repository, or a folder of notes, that memories are imported from.")
class Repository(Node, prefix="repository", fetch=repositories.by_untrusted_id):
    id: strawberry.ID = field("Never changes, unless it turns out to be the same repository as an older one.")
    project: str = field("Its address, as `host/path`.")
    aliases: list[str] = field("The other addresses that it has had.")
    visibility: Visibility = visibility_field()
    team: Team | None = visible_to_team_field()
    person: Person | None = one(PEOPLE, _private_to, "With PRIVATE visibility: the person who may see its imports.")
    chosen: bool = field("False until someone chooses its audience. Until then, that is the whole org.")
    moving: bool = field("True while some of its memories still have the audience that it had before.")


@strawberry.type(description="The state of an external id that has been imported.")
class Imported:
    external_id: str = field("The id in its source.")
    memory: Memory | None = one(queries.by_id, "memory_id", "Its latest memory; null if it is forgotten or hidden.")
    versions: list[str] = field("The versions of its source that were imported, oldest first.")
    forgotten_versions: list[str] = field("The versions that were forgotten, and are never stored again.")
    forgotten: bool = field("Whether its latest memory was forgotten.")
    retired: bool = field("Whether its source is gone. It may never have had a memory.")
    reverted: bool = field("Whether a revert of its latest memory is stored.")
    revision: str | None = field("For admins and CI keys: what the last import gave as its `revision`.")
    byline: str | None = field(
        "For admins and CI keys: a digest of its latest memory's author and day, which shows if they need correcting."
    )
    commit: str | None = field("For a commit: the start of its hash.")
    repository: Repository | None = one(repositories.by_id, "repository_id", "What it was imported from.")
    linked_external_ids: list[str] = field(
        "For admins and CI keys: the imports that supersede its latest memory, or were dismissed as its successors."
    )
    successor_external_ids: list[str] = field("The `linkedExternalIds` that `linkImports` made its successors.")
    anchored_projects: list[str] = field("The projects in which its latest memory has anchors with lines.")


@strawberry.type(description="The result of `importMemories`.")
class ImportMemoriesPayload(ReceiptPayload):
    imported: int = derived(result("imported", 0), "How many of the memories were new.")
    reverted: int = derived(result("reverted", 0), "How many of the reverts were new.")


@strawberry.type(description="The result of `explainImports`.")
class ExplainImportsPayload(ReceiptPayload):
    explained: int = derived(result("explained", 0), "How many of the memories changed.")


@strawberry.type(description="The result of a mutation of a repository.")
class RepositoryPayload(ReceiptPayload):
    repository: Repository | None = one(repositories.by_id, result("repository"), "The repository.")
