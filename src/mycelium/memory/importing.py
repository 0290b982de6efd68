"""`importMemories`: an admin or a pipeline brings in history, a whole batch or none of it."""

import asyncio
from collections.abc import Iterator, Mapping, Sequence
from datetime import datetime
from graphlib import CycleError, TopologicalSorter
from typing import Annotated, Any

from pydantic import Field

from mycelium import limits
from mycelium.caller import Caller, Role
from mycelium.directory import Component, Person
from mycelium.errors import InputError
from mycelium.gate import Change, Command, Raw, Result, mutation
from mycelium.gate.fields import Distinct, Identifier, Items, Name, Past, Remark, identifier
from mycelium.ids import fold, new_id
from mycelium.memory import reading, sources
from mycelium.memory.outcomes import spread_the_news
from mycelium.memory.records import Memory, Outcome
from mycelium.memory.sources import Imported
from mycelium.memory.storing import Content, Draft, add_outcomes, origin, outcome_team, store
from mycelium.org import structure
from mycelium.visibility import ORG

_LINKS = {"supersedes_external_ids": "supersedesExternalIds", "builds_on_external_ids": "buildsOnExternalIds"}


class ImportedOutcome(Command):
    person: Name
    worked: bool
    note: Remark = None
    at: Past | None = None


class ImportedMemory(Content):
    external_id: Identifier
    author: Name
    supersedes_external_ids: Distinct[Identifier]
    builds_on_external_ids: Distinct[Identifier]
    outcomes: Items[ImportedOutcome]


class ImportedRevert(Command):
    external_id: Identifier
    person: Name
    reason: Remark = None
    at: Past | None = None


class ImportMemories(Command):
    memories: Annotated[list[ImportedMemory], Field(max_length=limits.IMPORT_BATCH)]
    reverts: list[ImportedRevert] = Field(max_length=limits.IMPORT_BATCH, default_factory=list)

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
        stored = await sources.stored(caller, {target for target, _ in targets} - positions.keys())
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


@mutation("importMemories", ImportMemories, roles={Role.ADMIN, Role.CI}, large=True)
async def import_memories(change: Change, command: ImportMemories) -> Result:
    items = command.memories
    named = {id for m in items for id in (m.external_id, *m.supersedes_external_ids, *m.builds_on_external_ids)}
    stored = await sources.stored(change.caller, named | {revert.external_id for revert in command.reverts})
    fresh = {
        n: item
        for n, item in enumerate(items)
        if item.external_id not in stored or stored[item.external_id].is_outdated_by(item.version)
    }
    batch = _Batch(change, stored, {item.external_id: new_id("memory") for item in fresh.values()})
    drafts = await asyncio.to_thread(lambda: [batch.draft(position, item) for position, item in fresh.items()])
    reverts = await batch.reverts(command.reverts, [draft.memory for draft in drafts])
    if batch.strangers:
        change.alter_directory()
        structure.add_people(change, batch.strangers.values())
    if drafts:
        editions = sum(draft.memory.edition or 0 for draft in drafts)
        change.require(sources.EDITIONS, editions, digests=[draft.memory.external_digest for draft in drafts])
        await store(change, drafts)
    add_outcomes(change, reverts)
    return {"imported": len(drafts), "reverted": len(reverts)}


class _Batch:
    """Turns external ids into memories' ids, and names into people."""

    def __init__(self, change: Change, stored: Mapping[str, Imported], new_ids: Mapping[str, str]) -> None:
        self._change, self._stored = change, stored
        self._ids = {id: known.memory_id for id, known in stored.items() if known.memory_id} | dict(new_ids)
        self.strangers: dict[str, Person] = {}

    def draft(self, position: int, item: ImportedMemory) -> Draft:
        id, at = self._ids[item.external_id], item.created_at or self._change.now
        components = item.about(self._change.caller.directory)
        earlier = self._stored[item.external_id].editions if item.external_id in self._stored else []
        memory = Memory(
            **item.facts(id, at),
            **origin(self._person(item.author), ORG, components, project=item.project),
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
        return Draft(memory, ("memories", position, "problem"), reason)

    async def reverts(self, reverts: Sequence[ImportedRevert], new: Sequence[Memory]) -> list[Outcome]:
        """A memory is reverted once. Later word of it adds nothing."""
        change, outcomes = self._change, []
        first = {self._ids[each.external_id]: each for each in reversed(reverts) if each.external_id in self._ids}
        old = await reading.by_id(change.caller, list(first))
        for memory in (*old.values(), *new):
            if (revert := first.get(memory.id)) and not any(outcome.reverted for outcome in memory.outcomes):
                components = [change.caller.directory.components[id] for id in memory.component_ids]
                facts = {"worked": False, "reverted": True, "note": revert.reason}
                outcomes.append(self._outcome(memory.id, components, revert.person, revert.at or change.now, **facts))
                if memory.id in old:
                    reading.alter(change, memory)
                    await spread_the_news(change, memory, outcomes[-1])
        return outcomes

    def _linked(self, external_ids: Sequence[str]) -> tuple[str, ...]:
        return tuple(self._ids[other] for other in external_ids if other in self._ids)

    def _person(self, name: str) -> Person:
        return self._change.caller.directory.people.named(name) or self.strangers.setdefault(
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
