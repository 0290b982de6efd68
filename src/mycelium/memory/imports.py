"""`importMemories`: an admin or a CI key imports a batch of memories, in one transaction."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any

from pydantic import Field

from mycelium.common import limits
from mycelium.common.errors import InputError
from mycelium.common.ids import fold, new_id
from mycelium.core.caller import Caller
from mycelium.core.directory import Component, Person
from mycelium.core.visibility import ORG
from mycelium.gate import Change, Command, Raw, Result, mutation, optional, optional_list, required
from mycelium.gate.fields import Distinct, Identifier, Items, Name, Past, Remark, identifier
from mycelium.memory import import_audiences, lineage, queries, sources
from mycelium.memory.import_audiences import RepositoryResolver
from mycelium.memory.outcomes import notify_of_outcome
from mycelium.memory.records import Memory
from mycelium.memory.reports import Outcome
from mycelium.memory.sources import Imported
from mycelium.memory.storage import Content, NewMemory, add_outcomes, origin_fields, outcome_team, store
from mycelium.org import structure
from mycelium.org.repositories import IMPORTERS, Repository

_LINKS = {"supersedes_external_ids": "supersedesExternalIds", "builds_on_external_ids": "buildsOnExternalIds"}


class ImportedOutcomeInput(Command):
    """A past use of an imported memory."""

    person: Name = required("Who used it. An unknown name becomes an inactive person.")
    worked: bool = required("Whether it worked.")
    note: Remark = optional("The person's comment.")
    at: Past | None = optional("When; by default, when the memory was solved.")


class ImportedSuccessorInput(Command):
    """An import from an earlier batch that replaces a new one."""

    external_id: Identifier = required("Its id in its source. It is ignored unless that memory is stored.")
    reason: Remark = optional("Why the replaced one no longer holds.")


class ImportedMemoryInput(Content):
    """A memory from elsewhere. Its `source.project` decides who may see it. With none, the org may."""

    external_id: Identifier = required("Its id in its source. A known id is not stored twice.")
    author: Name = required("Who wrote it. An unknown name becomes an inactive person.")
    supersedes_external_ids: Distinct[Identifier] = optional_list("What it replaces, from this or an earlier batch.")
    successors: Items[ImportedSuccessorInput] = optional_list("What replaces it, so that it is never current.")
    builds_on_external_ids: Distinct[Identifier] = optional_list("What it extends, from this batch or an earlier one.")
    outcomes: Items[ImportedOutcomeInput] = optional_list("Its past uses.")
    revision: Identifier | None = optional(
        "The source's revision, in any form, such as a commit hash. The `imported` query returns it. With a "
        "revision, importing an earlier `source.version` makes that version current again."
    )
    previous_revision: Identifier | None = optional(
        "The `revision` that `imported` gave. If another has been stored since, the batch is rejected."
    )


class ImportedRevertInput(Command):
    """The revert of an imported fix."""

    external_id: Identifier = required("The fix, from this batch or an earlier one. Only its first revert is kept.")
    person: Name = required("Who reverted it. An unknown name becomes an inactive person.")
    reason: Remark = optional("Why it was reverted.")
    at: Past | None = optional("When; by default, now.")
    project: Identifier | None = optional(
        "The repository of the revert. `reason` is kept only if the fix's audience may see that repository."
    )


class ImportMemories(Command):
    """A batch, which is stored whole or not at all."""

    memories: Annotated[list[ImportedMemoryInput], Field(max_length=limits.IMPORT_BATCH)] = required("Up to 500.")
    reverts: list[ImportedRevertInput] = optional_list("Up to 500 reverts.", max_length=limits.IMPORT_BATCH)

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        positions: dict[str, int] = {}
        errors = []
        for n, item in enumerate(raw["memories"]):
            if (first := positions.setdefault(identifier(item["external_id"]), n)) != n:
                message = f"Item {first} of this batch has the same externalId."
                errors.append(InputError.at("memories", n, "externalId", code="DUPLICATE", message=message))
        links = [
            (identifier(item["external_id"]), identifier(target), ("memories", n, name, k))
            for n, item in enumerate(raw["memories"])
            for field, name in _LINKS.items()
            for k, target in enumerate(item.get(field, []))
        ]
        targets: list[tuple[str, tuple[str | int, ...]]] = [(target, path) for _, target, path in links]
        for n, revert in enumerate(raw.get("reverts", [])):
            targets.append((identifier(revert["external_id"]), ("reverts", n, "externalId")))
        stored = await sources.find_imports(caller, {target for target, _ in targets} - positions.keys())
        for target, path in targets:
            if target not in positions and target not in stored:
                message = f"No memory in this batch or an earlier one has the externalId {target[:100]!r}."
                errors.append(InputError.at(*path, code="NOT_FOUND", message=message))
        return [*errors, *_cycles(links, positions)]


def _cycles(links: list[tuple[str, str, tuple[str, int, str, int]]], positions: dict[str, int]) -> Iterator[InputError]:
    for name in _LINKS.values():
        order = TopologicalSorter[str]()
        for source, target, path in links:
            if name in path:
                order.add(source, target)
        try:
            order.prepare()
        except CycleError as error:
            cycle = error.args[1]
            message = f"These links form a cycle: {' → '.join(id[:100] for id in reversed(cycle))}."
            yield InputError.at("memories", positions[cycle[0]], name, code="CYCLE", message=message)


@mutation(roles=IMPORTERS, large=True)
async def import_memories(change: Change, command: ImportMemories) -> Result:
    items = command.memories
    named = {id for m in items for id in (m.external_id, *m.supersedes_external_ids, *m.builds_on_external_ids)}
    named |= {successor.external_id for item in items for successor in item.successors}
    stored = await sources.find_imports(change.caller, named | {revert.external_id for revert in command.reverts})
    change.lend_scopes(each.latest.scope for each in stored.values())
    fresh = {
        n: item
        for n, item in enumerate(items)
        if item.external_id not in stored
        or stored[item.external_id].is_outdated_by(item.version, is_later=item.revision is not None)
    }
    await _record_revisions(change, fresh)
    projects = [*(item.project for item in fresh.values()), *(revert.project for revert in command.reverts)]
    resolver = await RepositoryResolver.load(change, projects, [each.latest.repository_id for each in stored.values()])
    batch = _Batch(change, stored, {item.external_id: new_id("memory") for item in fresh.values()}, resolver)
    drafts = await asyncio.to_thread(lambda: [batch.draft(position, item) for position, item in fresh.items()])
    reverts = await batch.reverts(command.reverts, [draft.memory for draft in drafts])
    if batch.new_people:
        change.mark_directory_changed()
        structure.add_people(change, batch.new_people.values())
    if drafts:
        sources.require_editions(change, [item.external_id for item in fresh.values()], stored)
        await store(change, drafts)
        await _link_stored_successors(change, list(fresh.values()), [draft.memory for draft in drafts], stored)
        import_audiences.attach(change, batch.placed, batch.adopted)
    add_outcomes(change, reverts)
    return {"imported": len(drafts), "reverted": len(reverts)}


async def _link_stored_successors(
    change: Change, items: Sequence[ImportedMemoryInput], new: Sequence[Memory], stored: Mapping[str, Imported]
) -> None:
    wanted = {
        (id, old.id): (old, each.reason)
        for item, old in zip(items, new, strict=True)
        for each in item.successors
        if each.external_id in stored and (id := stored[each.external_id].memory_id)
    }
    if not wanted:
        return
    replaced = {id for memory in new for id in memory.supersedes_ids}
    found = await queries.by_id(change.caller, sorted(replaced | {id for id, _ in wanted}))
    links = [(found[id], old, reason) for (id, _), (old, reason) in wanted.items() if id in found]
    successors = sorted({successor.id for successor, _, _ in links})
    change.require(queries.STILL_THERE, len(successors), ids=successors)
    by_id = {memory.id: memory for memory in new}
    for successor, old, _ in links:
        # A cycle would have to leave the batch through a stored memory that `old` replaces.
        below, pending = set[str](), {old.id}
        while pending := {id for each in pending & by_id.keys() for id in by_id[each].supersedes_ids} - below:
            below |= pending
        for id in sorted(below & found.keys()):
            await lineage.SUCCESSION.refuse_cycle(change, successor, found[id], "memories")
    await lineage.link_successors(change, links)


async def _record_revisions(change: Change, items: Mapping[int, ImportedMemoryInput]) -> None:
    new = {item.external_id: item.revision for item in items.values() if item.revision}
    old = await sources.revisions(change.caller, new)
    for n, item in items.items():
        if item.revision and old.get(item.external_id) not in (item.previous_revision, item.revision):
            raise sources.revision_conflict("memories", n)
    sources.set_revisions(change, old, new)


class _Batch:
    """Builds an import's records: resolves external ids to memory ids, names to people, and projects to scopes."""

    def __init__(
        self, change: Change, stored: Mapping[str, Imported], new_ids: Mapping[str, str], resolver: RepositoryResolver
    ) -> None:
        self._change, self._stored, self._resolver = change, stored, resolver
        self._ids = {id: known.memory_id for id, known in stored.items() if known.memory_id} | dict(new_ids)
        self.new_people: dict[str, Person] = {}
        self.placed: list[tuple[str, Repository]] = []
        self.adopted: list[tuple[str, Repository]] = []
        """Earlier editions that had no repository, and now get the new edition's."""

    def draft(self, position: int, item: ImportedMemoryInput) -> NewMemory:
        id, at = self._ids[item.external_id], item.created_at or self._change.now
        components = item.all_components(self._change.caller.directory)
        known = self._stored.get(item.external_id)
        earlier = known.editions if known else []
        if repository := self._resolver.for_memory(item.project, known.latest.repository_id if known else None):
            self.placed.append((id, repository))
            self.adopted += [(edition, repository) for edition in (known.unattached_ids if known else ())]
        scope = repository.scope if repository else ORG
        memory = Memory(
            **item.memory_fields(id, at),
            **origin_fields(self._person(item.author), scope, components, project=item.project),
            external_id=item.external_id,
            external_digest=sources.digest_of(item.external_id),
            edition=len(earlier),
            outcomes=tuple(
                self._outcome(id, components, use.person, use.at or at, worked=use.worked, note=use.note)
                for use in item.outcomes
            ),
            supersedes_ids=(*self._linked(item.supersedes_external_ids), *(edition.id for edition in earlier[-1:])),
            builds_on_ids=self._linked(item.builds_on_external_ids),
        )
        reason = item.supersede_reason or ("Its source was edited." if earlier else None)
        return NewMemory(memory, ("memories", position, "problem"), reason)

    async def reverts(self, reverts: Sequence[ImportedRevertInput], new: Sequence[Memory]) -> list[Outcome]:
        """The outcomes to add for these reverts. Only a memory's first revert is stored."""
        change, outcomes = self._change, []
        first = {self._ids[each.external_id]: each for each in reversed(reverts) if each.external_id in self._ids}
        old = await queries.by_id(change.caller, list(first))
        for memory in (*old.values(), *new):
            if (revert := first.get(memory.id)) and not any(outcome.reverted for outcome in memory.outcomes):
                components = [change.caller.directory.components[id] for id in memory.component_ids]
                facts = {"worked": False, "reverted": True, "note": self._reason(revert, memory)}
                outcomes.append(self._outcome(memory.id, components, revert.person, revert.at or change.now, **facts))
                if memory.id in old:
                    queries.mark_changed(change, memory)
                    await notify_of_outcome(change, memory, outcomes[-1])
        return outcomes

    def _reason(self, revert: ImportedRevertInput, memory: Memory) -> str | None:
        """Withhold the reason if the revert is in a more hidden repository than the fix, such as a private fork."""
        repo = self._resolver.find(revert.project)
        return revert.reason if repo is None or repo.scope in (ORG, memory.scope) else "Reverted in another repository."

    def _linked(self, external_ids: Sequence[str]) -> tuple[str, ...]:
        return tuple(self._ids[other] for other in external_ids if other in self._ids)

    def _person(self, name: str) -> Person:
        return self._change.caller.directory.people.named(name) or self.new_people.setdefault(
            fold(name), Person(id=new_id("person"), created_at=self._change.now, name=name, active=False)
        )

    def _outcome(
        self, memory_id: str, components: Sequence[Component], name: str, at: datetime, **facts: Any
    ) -> Outcome:
        person = self._person(name)
        team_id = outcome_team(person, components)
        return Outcome(
            id=new_id("outcome"), created_at=at, memory_id=memory_id, person_id=person.id, team_id=team_id, **facts
        )
