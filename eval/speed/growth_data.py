"""Data for the benchmark of growth. It is stored in bulk, mostly by the server's own steps, with random vectors."""

import random
from collections.abc import AsyncIterator, Sequence
from datetime import timedelta
from typing import Any

from mycelium.adapters.client import Client, ImportedMemoryInput, TeamInput
from mycelium.common.code.footprint import FileFootprint
from mycelium.common.ids import digest, new_id
from mycelium.coordination.questions import Asker, Question, QuestionState
from mycelium.core.caller import Caller
from mycelium.core.visibility import ORG
from mycelium.eval.corpus import SOLUTION
from mycelium.gate import Change
from mycelium.graph import wire
from mycelium.memory import phrasings, queries
from mycelium.memory.attempts import Attempt, AttemptResult
from mycelium.memory.code import anchors
from mycelium.memory.records import Memory, MemoryKind
from mycelium.memory.reports import Outcome
from mycelium.memory.storage import add_memories, add_outcomes, origin_fields
from mycelium.rooms import chat, notes, rooms
from mycelium.search.same_wording import wording_digest

COMPONENT, PROJECT = "component-0-0", "example.com/shop/service"

_BATCH = 200
_PEOPLE = [f"person-0-{n}" for n in range(10)]


def teams(count: int) -> list[TeamInput]:
    return [
        {
            "name": f"team-{team}",
            "people": [{"name": f"person-{team}-{n}"} for n in range(len(_PEOPLE))],
            "components": [{"name": f"component-{team}-{n}"} for n in range(3)],
        }
        for team in range(count)
    ]


async def nothing(client: Client, caller: Caller, size: int) -> dict[str, str]:
    """For a case whose data is the org itself."""
    return {}


async def outcomes(text: str, client: Client, caller: Caller, size: int) -> dict[str, str]:
    """One person's reports, each from its own environment, so that all count. Every third is a failure."""
    id = (await client.remember(text, SOLUTION)).id
    async for change, numbers in _batches(caller, size):
        queries.mark_changed(change, (await queries.by_id(caller, [id]))[id])
        made = [
            Outcome(
                **_record("outcome", change, n),
                memory_id=id,
                person_id=caller.directory.people.resolve_argument(_PEOPLE[0]).id,
                worked=n % 3 != 1,
                environment=("linux", "postgres 16", f"runner-image 1.{n}"),
            )
            for n in numbers
        ]
        add_outcomes(change, made)
    return {"text": text}


async def chain(client: Client, caller: Caller, size: int) -> dict[str, str]:
    """Only the oldest memory matches, so recall follows every link."""
    text = "The nightly backup runs out of disk space"
    links: list[ImportedMemoryInput] = [
        {
            "external_id": f"link-{n}",
            "problem": "Use another volume" if n else text,
            "solution": f"Volume {n}",
            "author": _PEOPLE[0],
            "supersedes_external_ids": [f"link-{n - 1}"] if n else [],
        }
        for n in range(size + 1)
    ]
    await client.import_memories(links)
    return {"text": text}


async def amendments(client: Client, caller: Caller, size: int) -> dict[str, str]:
    id = (await client.remember("The release checklist", SOLUTION)).id
    for n in range(size):
        await client.amend(id, solution=f"{SOLUTION} Edit {n}.")
    return {"id": id}


async def room(client: Client, caller: Caller, size: int) -> dict[str, str]:
    """`size` each of messages and notes. Half of the messages are open questions, and half of the notes decisions."""
    place = await rooms.require(caller, (await client.create_room("busy")).name)
    async for change, numbers in _batches(caller, size):
        memories = [_memory(change, n, kind=MemoryKind.NOTE, room_id=place.id) for n in numbers]
        add_memories(change, memories)
        for n, memory in zip(numbers, memories, strict=True):
            change.now = memory.created_at
            chat.add_message(change, place, f"Is step {n} done?" if n % 2 else f"Step {n} is done.", [])
        keys = [f"{'decisions' if n % 2 else 'log'}/{n}" for n in numbers]
        written = [
            notes.Note(
                id=new_id("note"),
                **dict.fromkeys(["created_at", "updated_at"], memory.created_at),
                **dict.fromkeys(["key", "folded_key"], key),
                key_digest=digest(place.id, key),
                version=1,
                author_id=memory.author_id,
                memory_id=memory.id,
                room_id=place.id,
                scope=place.scope,
            )
            for key, memory in zip(keys, memories, strict=True)
        ]
        await _each(caller, "MATCH (r:Room {id: row.room_id}) CREATE (r)-[:HOLDS]->(n:Note) SET n = row", written)
    return {"room": place.name}


async def questions(client: Client, caller: Caller, size: int) -> dict[str, str]:
    """All are still open, since `ask` looks among those for the same question."""
    async for change, numbers in _batches(caller, size):
        asked = [
            Question(
                **_record("question", change, n),
                person_id=caller.person.id,
                scope=ORG,
                asked_scope=ORG,
                text=f"Who knows why job {n} is slow?",
                component_ids=(),
                project_key="",
                state=QuestionState.ROUTED,
                askers=(Asker(person_id=caller.person.id),),
                reply_seconds=86_400,
                deadline=change.now + timedelta(days=1),
            )
            for n in numbers
        ]
        await _with_vectors(caller, "Question", [q.model_dump() | {"words": wording_digest(q.text)} for q in asked])
    return {}


async def attempts(client: Client, caller: Caller, size: int) -> dict[str, str]:
    """One of them is at the task that is asked about."""
    text = "Upgrade the payment library"
    await client.record_attempt(text, "Pin the newest version", False)
    async for change, numbers in _batches(caller, size - 1):
        shared = {"scope": ORG, "person_id": caller.person.id, "component_ids": (), "environment": ()}
        failed = [
            Attempt(
                **_record("attempt", change, n),
                **shared,
                task=f"Task {n}",
                approach="Retry",
                result=AttemptResult.FAILED,
            )
            for n in numbers
        ]
        await _with_vectors(caller, "Attempt", [attempt.model_dump() for attempt in failed])
    return {"text": text}


async def fixes(client: Client, caller: Caller, size: int) -> dict[str, str]:
    """On one component, in one repository with a file for every two. Their efforts are round numbers, so many tie."""
    chance, component = random.Random(0), caller.directory.components.resolve_argument(COMPONENT)
    async for change, numbers in _batches(caller, size):
        made = [
            _memory(change, n, effort_minutes=chance.choice([30, 60, 120]), component_ids=[component.id])
            for n in numbers
        ]
        add_memories(change, made)
        phrasings.add(change, [phrasings.for_memory(memory, _vector(caller, chance)) for memory in made])
        files = [FileFootprint(f"src/{chance.randrange(size // 2)}.py", frozenset(["0123456789ab"])) for _ in made]
        built = (
            anchors.build(change, m.id, PROJECT, [[file]], landed=True) for m, file in zip(made, files, strict=True)
        )
        anchors.store(change, [anchor for own in built for anchor in own])
    return {}


async def _batches(caller: Caller, size: int) -> AsyncIterator[tuple[Change, range]]:
    for start in range(0, size, _BATCH):
        change = Change("load the benchmark", caller)
        yield change, range(start, min(size, start + _BATCH))
        await change.commit()


def _record(kind: str, change: Change, number: int) -> dict[str, Any]:
    return {"id": new_id(kind), "created_at": change.now + timedelta(microseconds=number % _BATCH)}


def _memory(change: Change, number: int, **fields: Any) -> Memory:
    author = change.caller.directory.people.resolve_argument(_PEOPLE[number % len(_PEOPLE)])
    texts = {"kind": MemoryKind.FIX, "problem": f"Problem {number}", "solution": SOLUTION}
    return Memory(**_record("memory", change, number) | origin_fields(author, ORG, []) | texts | fields)


def _vector(caller: Caller, chance: random.Random) -> tuple[int, ...]:
    return tuple(chance.choices(range(-99, 100), k=caller.org.embedding_dimension))


async def _with_vectors(caller: Caller, label: str, nodes: Sequence[dict[str, Any]]) -> None:
    chance = random.Random(nodes[0]["id"])
    rows = [[node, _vector(caller, chance)] for node in nodes]
    await _each(caller, f"CREATE (n:{label}) SET n = row[0], n.vector = vecf32(row[1])", rows)


async def _each(caller: Caller, cypher: str, rows: Sequence[object]) -> None:
    """For what the server only ever stores one at a time."""
    await wire.run(caller.graph._driver, "load", f"UNWIND $rows AS row {cypher}", {"rows": rows}, write=True)
