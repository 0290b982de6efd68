"""`importMemories`: an admin brings in history, a whole batch or none of it."""

from collections.abc import Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Annotated

from pydantic import Field

from mycelium import limits
from mycelium.caller import Caller, Role
from mycelium.directory import Person
from mycelium.errors import InputError
from mycelium.gate import Change, Command, Raw, Result, mutation
from mycelium.gate.fields import Distinct, Identifier, Items, Name, Past, Remark, identifier
from mycelium.graph import Guard, Read, Row
from mycelium.ids import digest, fold, new_id
from mycelium.memory.records import Memory, Outcome
from mycelium.memory.storing import Content, Draft, origin, outcome_team, store
from mycelium.org import structure
from mycelium.visibility import ORG

_KNOWN = Read(
    "memory.by_external_id",
    """
    MATCH (m:Memory) WHERE m.external_digest IN $digests
    RETURN m.external_id AS external_id, m.id AS id, m.former_scope IS NOT NULL AS forgotten
    """,
)
_ANY_KNOWN = Guard("memory.external_id_taken", "MATCH (m:Memory) WHERE m.external_digest IN $digests")

_LINKS = {"supersedes_external_ids": "supersedesExternalIds", "builds_on_external_ids": "buildsOnExternalIds"}


class ImportedOutcome(Command):
    person: Name
    worked: bool
    note: Remark = None
    at: Past | None = None


class ImportedMemory(Content):
    external_id: Identifier
    author: Name
    created_at: Past | None = None
    supersedes_external_ids: Distinct[Identifier]
    builds_on_external_ids: Distinct[Identifier]
    outcomes: Items[ImportedOutcome]


class ImportMemories(Command):
    memories: Annotated[list[ImportedMemory], Field(max_length=limits.IMPORT_BATCH)]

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
        stored = await _stored(caller, {target for _, target, _ in links} - positions.keys())
        for _, target, path in links:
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


async def _stored(caller: Caller, external_ids: Iterable[str]) -> dict[str, Row]:
    digests = [digest(id) for id in external_ids]
    return {row["external_id"]: row for row in await caller.read(_KNOWN, digests=digests)} if digests else {}


@mutation("importMemories", ImportMemories, roles={Role.ADMIN}, large=True)
async def import_memories(change: Change, command: ImportMemories) -> Result:
    caller, items = change.caller, command.memories
    stored = await _stored(
        caller,
        {id for m in items for id in (m.external_id, *m.supersedes_external_ids, *m.builds_on_external_ids)},
    )
    fresh = {n: item for n, item in enumerate(items) if item.external_id not in stored}
    ids = {item.external_id: new_id("memory") for item in fresh.values()}
    ids |= {external_id: row["id"] for external_id, row in stored.items() if not row["forgotten"]}
    strangers: dict[str, Person] = {}

    def person(name: str) -> Person:
        return caller.directory.people.named(name) or strangers.setdefault(
            fold(name), Person(id=new_id("person"), created_at=change.now, name=name, active=False)
        )

    def draft(position: int, item: ImportedMemory) -> Draft:
        id, at = ids[item.external_id], item.created_at or change.now
        outcomes = [
            Outcome(
                id=new_id("outcome"),
                created_at=outcome.at or at,
                memory_id=id,
                person_id=person(outcome.person).id,
                team_id=outcome_team(person(outcome.person), item.components),
                worked=outcome.worked,
                note=outcome.note,
            )
            for outcome in item.outcomes
        ]
        memory = Memory(
            **item.facts(id, at),
            **origin(person(item.author), ORG, item.components),
            external_id=item.external_id,
            external_digest=digest(item.external_id),
            outcomes=tuple(outcomes),
            supersedes_ids=tuple(ids[other] for other in item.supersedes_external_ids if other in ids),
            builds_on_ids=tuple(ids[other] for other in item.builds_on_external_ids if other in ids),
        )
        return Draft(memory, ("memories", position, "problem"), item.supersede_reason)

    drafts = [draft(position, item) for position, item in fresh.items()]
    if strangers:
        change.alter_directory()
        structure.add_people(change, strangers.values())
    if drafts:
        change.forbid(_ANY_KNOWN, digests=[draft.memory.external_digest for draft in drafts])
        await store(change, drafts)
    return {"imported": len(drafts)}
