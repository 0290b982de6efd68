"""Updating imports when their source is deleted, restored, renamed or replaced by another."""

from collections.abc import Mapping, Sequence
from typing import Annotated

from pydantic import Field

from mycelium.common import limits
from mycelium.common.errors import InputError, Rejected, quoted
from mycelium.common.ids import fold, new_id
from mycelium.core.caller import Caller
from mycelium.core.directory import Person
from mycelium.gate import Change, Command, Raw, Result, mutation, optional, optional_list, required
from mycelium.gate.fields import Distinct, Identifier, Name, Past, Remark, home_team, identifier
from mycelium.graph import Step
from mycelium.memory import facets, import_audiences, lineage, queries, sources
from mycelium.memory.import_audiences import RepositoryResolver
from mycelium.memory.records import Memory
from mycelium.memory.sources import Imported, SourceInput
from mycelium.org import structure
from mycelium.org.repositories import IMPORTERS

_RETIRE = Step("memory.retire", "MATCH (m:Memory {id: $memory}) WHERE m.expires_at IS NULL SET m.expires_at = $now")
_REVIVE = Step("memory.revive", "MATCH (m:Memory {id: $memory}) SET m.expires_at = null")
_REINSTATE = Step(
    "memory.reinstate", "MATCH (:Memory {id: $memory})<-[:OF]-(o:Outcome) WHERE o.reverted DETACH DELETE o"
)
_MARK_LINK = Step(
    "memory.mark_imported_link", "MATCH (:Memory {id: $new})-[e:SUPERSEDES]->(:Memory {id: $old}) SET e.imported = true"
)
_UNLINK = Step(
    "memory.remove_imported_links",
    """
    MATCH (old:Memory)<-[e:SUPERSEDES]-(new:Memory)
    WHERE old.external_digest = $digest AND new.external_digest IN $successors AND e.imported
    DELETE e
    """,
)
_CHANGE_AUTHOR = Step(
    "memory.change_author",
    """
    MATCH (:Person)-[e:WROTE]->(m:Memory {id: $memory})
    DELETE e
    WITH m MATCH (p:Person {id: $person})
    CREATE (p)-[:WROTE]->(m)
    SET m.author_id = $person, m.team_id = null
    """,
)
_CHANGE_TEAM = Step("memory.change_team", "MATCH (m:Memory {id: $memory}) SET m.team_id = $team")
_CHANGE_DATE = Step(
    "memory.change_date",
    """
    MATCH (m:Memory {id: $memory}) SET m.created_at = $at
    WITH m MATCH (m)<-[:ANCHORS]-(a:Anchor) SET a.owner_created_at = $at
    """,
)
_UNLINK_COMPONENTS = Step("memory.unlink_components", "MATCH (:Memory {id: $memory})-[e:ABOUT]->() DELETE e")
_LINK_COMPONENTS = Step(
    "memory.link_components",
    """
    MATCH (m:Memory {id: $memory})
    UNWIND m.component_ids AS component
    MATCH (c:Component {id: component})
    CREATE (m)-[:ABOUT]->(c)
    """,
)
_RENAME = Step(
    "memory.rename",
    """
    UNWIND $rows AS row
    MATCH (m:Memory {id: row[0]})
    SET m.edition = row[1], m.external_id = $name, m.external_digest = $digest
    """,
)
_COPY_TOMBSTONE = Step(
    "memory.copy_tombstone",
    """
    MATCH (old:Memory {id: $memory})
    CREATE (new:Memory {
      id: $id, external_id: $name, external_digest: $digest, edition: 0, created_at: old.created_at, scope: old.scope,
      former_scope: old.former_scope, forgotten_at: old.forgotten_at, source_version: old.source_version
    })
    WITH old, new MATCH (old)-[:IMPORTED_FROM]->(r:Repository)
    CREATE (new)-[:IMPORTED_FROM]->(r)
    """,
)


class ImportUpdateInput(Command):
    """A change to an imported source, other than to its text."""

    external_id: Identifier = required("The source's id. An unknown id is recorded as deleted.")
    former_external_id: Identifier | None = optional(
        "The id that it had before it was renamed. Its memories take the new one, and a forgotten one stays forgotten."
    )
    revision: Identifier = required(
        "The source's revision, in any form, such as a commit hash. The `imported` query returns it."
    )
    previous_revision: Identifier | None = optional(
        "The `revision` that `imported` gave. If another has been stored since, the batch is rejected. After a "
        "rename, that of the former id."
    )
    retired: bool = optional("True if it was deleted, which expires its memory. False undoes that.", default=False)
    reinstated: bool = optional("True if its revert was undone. The stored revert is removed.", default=False)
    former_successor_external_ids: Distinct[Identifier] = optional_list(
        "Imports that no longer replace it. Links that `linkImports` made are removed, and those of people stay."
    )
    source: SourceInput | None = optional("Its present name, link, repository and files.")
    author: Name | None = optional("Corrects who wrote it. An unknown name becomes an inactive person.")
    created_at: Past | None = optional("Corrects when it was written.")

    @property
    def ids(self) -> list[str]:
        """The former id, if there is one, then the current id."""
        return [id for id in (self.former_external_id, self.external_id) if id]


class UpdateImports(Command):
    """A batch, which is stored whole or not at all."""

    updates: Annotated[list[ImportUpdateInput], Field(max_length=limits.LIST_ITEMS)] = required(
        "Up to 100 updates. No external id may appear twice."
    )

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        seen, errors = set(), []
        for n, update in enumerate(raw["updates"]):
            for field, name in {"external_id": "externalId", "former_external_id": "formerExternalId"}.items():
                if field in update and (id := identifier(update[field])) in seen:
                    message = "A batch may name each external id once."
                    errors.append(InputError.at("updates", n, name, code="DUPLICATE", message=message))
                elif field in update:
                    seen.add(id)
        return errors


@mutation(roles=IMPORTERS, large=True)
async def update_imports(change: Change, command: UpdateImports) -> Result:
    updates = command.updates
    ids = [id for update in updates for id in update.ids]
    stored = await sources.find_imports(change.caller, ids)
    revisions = await sources.revisions(change.caller, ids)
    sources.require_editions(change, ids, stored)
    change.lend_scopes(each.latest.scope for each in stored.values())
    latest = await queries.by_id(change.caller, [each.memory_id for each in stored.values() if each.memory_id])
    projects = [update.source.project if update.source else None for update in updates]
    resolver = await RepositoryResolver.load(change, projects, [each.latest.repository_id for each in stored.values()])
    authors = _authors(change, updates)
    for n, update in enumerate(updates):
        if revisions.get(update.ids[0]) not in (update.previous_revision, update.revision):
            raise sources.revision_conflict("updates", n)
        named = [stored[id] for id in update.ids if id in stored]
        if update.former_external_id in stored:
            await _rename(change, update.external_id, *named, latest=latest, position=n)
        if named and (memory := latest.get(named[-1].latest.id)):
            _update(change, update, memory)
            _correct_byline(change, update, memory, authors)
        if named and (repository := resolver.for_memory(projects[n], named[-1].latest.repository_id)):
            import_audiences.attach(change, (), [(id, repository) for each in named for id in each.unattached_ids])
    sources.set_revisions(change, revisions, {id: update.revision for update in updates for id in update.ids})
    return {}


async def _rename(
    change: Change,
    name: str,
    former: Imported,
    other: Imported | None = None,
    *,
    latest: Mapping[str, Memory],
    position: int,
) -> None:
    """Move `former`'s memories to a new external id, with their evidence. `other` is what that id has already."""
    named = {"name": name, "digest": sources.digest_of(name)}
    if former.memory_id is None:  # It was forgotten: copy the tombstone, so that neither id is imported again.
        if other is None:
            change.do(_COPY_TOMBSTONE, memory=former.latest.id, id=new_id("memory"), **named)
        return
    if other and other.memory_id is None:
        message = "The memory with this external id was forgotten, so no other can be renamed to it."
        raise Rejected.at("updates", position, "externalId", code="FORGOTTEN", message=message)
    if other:
        try:
            await _link(change, latest[former.latest.id], latest[other.latest.id], "It was imported twice.")
        except Rejected as rejected:
            raise Rejected.at("updates", position, "externalId", message=rejected.errors[0].message) from None
    editions = [*former.editions, *(other.editions if other else ())]
    change.do_each(_RENAME, [(edition.id, number) for number, edition in enumerate(editions)], **named)


def _update(change: Change, update: ImportUpdateInput, memory: Memory) -> None:
    queries.mark_changed(change, memory)
    if update.retired:
        change.do(_RETIRE, memory=memory.id)
    elif memory.expires_at is not None:
        change.do(_REVIVE, memory=memory.id)
    if update.reinstated:
        change.do(_REINSTATE, memory=memory.id)
        facets.reports_changed(change, [memory.id])
    if successors := list(map(sources.digest_of, update.former_successor_external_ids)):
        change.do(_UNLINK, digest=sources.digest_of(update.external_id), successors=successors)
    if (source := update.source) and (record := source.record_in_place_of(memory.source)) != memory.source:
        placed = change.caller.directory.components_at(source.project, source.files)[: limits.LIST_ITEMS]
        changes = {"source": record, "component_ids": tuple(c.id for c in placed) or memory.component_ids}
        change.do(_UNLINK_COMPONENTS, memory=memory.id)
        stored = memory.model_copy(update=changes).model_dump(include={*changes})
        change.do(queries.SET_FIELDS, memory=memory.id, changes=stored)
        change.do(_LINK_COMPONENTS, memory=memory.id)


def _authors(change: Change, updates: Sequence[ImportUpdateInput]) -> dict[str, Person]:
    """The authors that the updates name, by folded name. Unknown ones are added as inactive people."""
    people, names = change.caller.directory.people, {fold(each.author): each.author for each in updates if each.author}
    known = {key: person for key, name in names.items() if (person := people.named(name))}
    new = {
        key: Person(id=new_id("person"), created_at=change.now, name=name, active=False)
        for key, name in names.items()
        if key not in known
    }
    if new:
        change.mark_directory_changed()
        structure.add_people(change, new.values())
    return known | new


def _correct_byline(change: Change, update: ImportUpdateInput, memory: Memory, authors: Mapping[str, Person]) -> None:
    if update.author and (author := authors[fold(update.author)]).id != memory.author_id:
        components = [change.caller.directory.components[id] for id in memory.component_ids]
        change.do(_CHANGE_AUTHOR, memory=memory.id, person=author.id)
        facets.reports_changed(change, [memory.id])
        if team := home_team(author, components):
            change.do(_CHANGE_TEAM, memory=memory.id, team=team)
    if update.created_at:
        change.do(_CHANGE_DATE, memory=memory.id, at=update.created_at)


class LinkImports(Command):
    """Two imports, of which one replaces the other. You need not be able to see them."""

    external_id: Identifier = required("The external id of the older import.")
    successor_external_id: Identifier = required("The external id of the newer import.")
    reason: Remark = optional("Why the older one no longer holds.")
    partly: bool = optional("True if the older one still stands in part. The newer then builds on it.", default=False)


@mutation(roles=IMPORTERS)
async def link_imports(change: Change, command: LinkImports) -> Result:
    ids = {"externalId": command.external_id, "successorExternalId": command.successor_external_id}
    stored = await sources.find_imports(change.caller, ids.values())
    change.lend_scopes(each.latest.scope for each in stored.values())
    found = await queries.by_id(change.caller, [each.latest.id for each in stored.values()])
    for field, id in ids.items():
        if id not in stored or stored[id].latest.id not in found:
            raise Rejected.at(field, code="NOT_FOUND", message=f"No memory has the external id {quoted(id)}.")
    old, new = (found[stored[id].latest.id] for id in ids.values())
    try:
        if command.partly:
            await lineage.extend(change, new, old)
        else:
            await _link(change, old, new, command.reason)
    except Rejected as rejected:
        [error] = rejected.errors
        raise Rejected.at("successorExternalId", code=error.code, message=error.message) from None
    is_linked = any(link.successor_id == new.id for link in old.successor_links)
    if not (command.partly or is_linked):  # Never mark a link that a person made.
        change.do(_MARK_LINK, new=new.id, old=old.id)
    return {}


async def _link(change: Change, old: Memory, new: Memory, reason: str | None) -> None:
    await lineage.supersede.decide(change, lineage.Supersede.model_construct(memory=old, successor=new, reason=reason))
