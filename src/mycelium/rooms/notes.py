"""A room's notes: Markdown stored under keys, versioned and written by compare-and-set.

Each version's text is stored only in a NOTE memory, so `forget` erases it. Only the current version has phrasings:
a note that is saved often would otherwise fill recall's candidates with its old versions.
"""

import textwrap
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import Annotated

from pydantic import AfterValidator, Field, computed_field

from mycelium.common import limits, note_keys
from mycelium.common.errors import NotFound, Rejected, quoted
from mycelium.common.ids import digest, fold, new_id
from mycelium.common.scrubbing import clean, scrub_query
from mycelium.core.activity import ActivityKind
from mycelium.core.caller import Caller
from mycelium.core.paging import IndexedListing, Listing, Page
from mycelium.gate import Change, Command, Result, mutation, required
from mycelium.gate.command import problem
from mycelium.gate.fields import Count, LongText
from mycelium.graph import Guard, Read, Record, Step, Time, Unscoped
from mycelium.memory import phrasings, queries
from mycelium.memory.records import Memory, MemoryKind
from mycelium.memory.storage import NewMemory, origin_fields, store
from mycelium.rooms import rooms
from mycelium.rooms.rooms import KnownRoom, Room
from mycelium.search.terms import terms

_UNLISTED = "unlisted"
"""A scope that no viewer has. Recall skips phrasings in it, and only this module's `search` reads them."""
_PASSAGE = 500
"""Roughly how many characters the embedding model reads."""
_MAX_PASSAGES = 24
_WORDS_WEIGHT = 0.3

_TEXT = "OPTIONAL MATCH (m:Memory {id: coalesce(n.memory_id, 'none')}) RETURN properties(n) AS node, m.solution AS text"
_LIVE = """
    MATCH (:Room {id: $room})-[:HOLDS]->(n:Note) WITH n
    MATCH (live:Memory {id: coalesce(n.memory_id, 'none')}) WHERE live.former_scope IS NULL"""
_UNDER = f"{_LIVE} AND n.key STARTS WITH $prefix"
_CLASHING = f"""{_LIVE}
      AND any(path IN $paths WHERE (n.folded_key + '.md/') STARTS WITH path[0]
                               AND NOT (n.key + '.md/') STARTS WITH path[1])"""

_BY_ID = Read("note.by_id", f"MATCH (n:Note) WHERE n.id IN $ids WITH n\n{_TEXT}")
_BY_KEY = Read("note.by_key", f"MATCH (n:Note {{key_digest: $digest}}) WITH n\n{_TEXT}")
_NEAREST = Read(
    "note.nearest",
    f"""{_UNDER}
    WITH n, live MATCH (live)<-[:DESCRIBES]-(any p) WHERE NOT p.learned
    WITH n, max(1 - vec.cosineDistance(p.vector, vecf32($vector))) AS cosine,
         max(size([word IN $words WHERE (' ' + p.terms + ' ') CONTAINS word])) AS held
    RETURN n.id AS id, cosine, held
    """,
)
_CLASH = Unscoped("note.clash", f"{_CLASHING}\n    RETURN n.key AS key LIMIT 1")
_ANY_CLASH = Guard("note.any_clash", _CLASHING)
_REACHED = Guard("note.reached_version", "MATCH (n:Note {key_digest: $digest}) WHERE n.version >= $version")
_SAVE = Step(
    "note.save",
    """
    MATCH (r:Room {id: $note.room_id})
    MERGE (n:Note {id: $note.id})
    SET n = $note
    MERGE (r)-[:HOLDS]->(n)
    CREATE (n)-[:WAS]->(v:NoteVersion)
    SET v = $version
    """,
)
_EXPIRE = Step("note.expire_memory", "MATCH (m:Memory {id: $memory}) SET m.expires_at = $now")


class Version(Record):
    version: int
    author_id: str
    memory_id: str | None = None
    """None for a deletion."""
    text: str | None = Field(None, exclude=True)
    """None for a deletion, and once the memory is forgotten."""


class Note(Version):
    """The latest version under a key. The node survives deletion, so that no version number is used twice."""

    room_id: str
    scope: str
    key: str
    folded_key: str
    key_digest: str
    updated_at: Time

    @computed_field  # type: ignore[prop-decorator]
    @property
    def decided_in(self) -> str | None:
        """The room's id, if this is one of its decisions. It is stored, because no index may hold a key."""
        return self.room_id if self.memory_id and self.key.startswith("decisions/") else None


@dataclass(frozen=True)
class NoteHit:
    note: Note
    relevance: float


_LIST = Listing(Note, "note.list", _UNDER, _TEXT)
_DECISIONS = IndexedListing("note.decisions", "Note", {"room": "n.decided_in = $room"}, position="updated_at")
_HISTORY = Listing(Version, "note.history", "MATCH (note:Note {key_digest: $digest})-[:WAS]->(n:NoteVersion)", _TEXT)


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Note]:
    """Includes deleted notes, whose `text` is None."""
    return await caller.by_id(Note, _BY_ID, ids)


async def decisions(caller: Caller, room: Room) -> Sequence[Note]:
    """The most recently written notes under `decisions/`, newest first. Deleted and forgotten ones are left out."""

    async def with_text(caller: Caller, ids: Sequence[str]) -> dict[str, Note]:
        return {id: note for id, note in (await by_id(caller, ids)).items() if note.text}

    return (await _DECISIONS.page_by_id(caller, with_text, limits.LIST_ITEMS, None, {"room": room.id})).nodes


async def by_key(caller: Caller, room_name: str, key: str) -> Note | None:
    room = await rooms.named(caller, room_name)
    note = await _stored(caller, room, key) if room else None
    return note if note and note.text else None


async def page(caller: Caller, room_name: str, prefix: str, first: int, after: str | None) -> Page[Note]:
    room = await _room(caller, room_name)
    return await _LIST.page(caller, first, after, room=room.id, prefix=_prefix(prefix))


async def history(caller: Caller, room_name: str, key: str, first: int, after: str | None) -> Page[Version]:
    return await _HISTORY.page(caller, first, after, digest=_key_digest(await _room(caller, room_name), key))


async def search(caller: Caller, room_name: str, text: str, prefix: str, first: int) -> list[NoteHit]:
    """Rank notes by their closest passage's similarity to `text`, boosted by the share of its words that they have."""
    limits.check_length("text", text)
    limits.check_range("first", first, 0, limits.RECALL_HITS)
    room, text = await _room(caller, room_name), scrub_query(text[: limits.SHORT_TEXT])
    if not text.strip():
        return []
    words = [f" {word} " for word in terms(text[:_PASSAGE])]
    vector = await caller.services.embedder.one(text)
    relevance = {}
    for row in await caller.read(_NEAREST, room=room.id, prefix=_prefix(prefix), vector=vector, words=words):
        meaning = max(caller.services.embedder.calibration.similarity(row["cosine"]), 0)
        relevance[row["id"]] = meaning + (1 - meaning) * _WORDS_WEIGHT * row["held"] / max(len(words), 1)
    best = sorted(relevance, key=lambda id: -relevance[id])[:first]
    found = await by_id(caller, best)
    return [NoteHit(found[id], relevance[id]) for id in best if found[id].text]


async def _room(caller: Caller, name: str) -> Room:
    """Raise for an unknown room. `room sync` would take an empty list to mean that every note was deleted."""
    if (room := await rooms.named(caller, name)) is None:
        raise NotFound(f"There is no room {quoted(name)}.")
    return room


async def _stored(caller: Caller, room: Room, key: str) -> Note | None:
    return next(iter(await caller.records(Note, _BY_KEY, digest=_key_digest(room, key))), None)


def _nfc(key: str) -> str:
    return unicodedata.normalize("NFC", key[: limits.IDENTIFIER])


def _prefix(prefix: str) -> str:
    return clean(_nfc(prefix))


def _key_digest(room: Room, key: str) -> str:
    return digest(room.id, _nfc(key))


def _valid_key(key: str) -> str:
    if fault := note_keys.invalid_reason(key := _nfc(key)):
        raise problem("INVALID", fault)
    return key


class NoteCommand(Command):
    """A note, at the version that you last read. Deleting a note keeps its history."""

    room: KnownRoom = required("The room's name.")
    key: Annotated[str, AfterValidator(_valid_key)] = required(
        "A relative file name without `.md`, under plan, decisions, status, context, work, procedures, log or a "
        "namespace of your own."
    )
    expected_version: Count = required("The version that you read; 0 if there was no note.")


class WriteNote(NoteCommand):
    """A note to create or replace."""

    text: LongText = required("Markdown. Secrets are removed.")


@mutation()
async def write_note(change: Change, command: WriteNote) -> Result:
    room, key, text = command.room, command.key, command.text
    old = await _check_version(change, command)
    if old and old.text == text:
        return {"note": old.id, "version": old.version}
    if not (old and old.text):
        await _refuse_clash(change, room, key)
    memory = Memory(
        id=new_id("memory"),
        created_at=change.now,
        kind=MemoryKind.NOTE,
        room_id=room.id,
        problem=f"{key}\n{text[:_PASSAGE]}",
        solution=text,
        supersedes_ids=tuple(previous.id for previous in await _unindex(change, old)),
        **origin_fields(change.caller.person, room.scope, ()),
    )
    await store(change, [NewMemory(memory, ("text",), phrasing_scope=None if room.recallable else _UNLISTED)])
    passages = textwrap.wrap(text[_PASSAGE:], max(_PASSAGE, len(text) // _MAX_PASSAGES))
    vectors = await change.caller.services.embedder.many(passages) if passages else []
    pairs = zip(passages, vectors, strict=True)
    phrasings.add(change, [phrasings.for_passage(memory, passage, _UNLISTED, vector) for passage, vector in pairs])
    return _save(change, command, old, memory.id)


@mutation()
async def delete_note(change: Change, command: NoteCommand) -> Result:
    old = await _check_version(change, command)
    if not (old and old.text):
        raise Rejected.at("key", code="NOT_FOUND", message=f"There is no note {quoted(command.key)}.")
    for memory in await _unindex(change, old):
        change.do(_EXPIRE, memory=memory.id)
    return _save(change, command, old, None)


async def _check_version(change: Change, command: NoteCommand) -> Note | None:
    """Return the stored note, or reject the write if `expected_version` is stale. Also makes the caller a member."""
    old = await _stored(change.caller, command.room, command.key)
    current = old.version if old and old.text else 0
    if command.expected_version != current:
        advice = "Read it, merge, and write again." if current else "It does not exist, or was deleted."
        message = f"The current version of {quoted(command.key)} is {current}. {advice}"
        raise Rejected.at("expectedVersion", code="VERSION_CONFLICT", message=message)
    rooms.add_caller(change, command.room)
    return old


async def _refuse_clash(change: Change, room: Room, key: str) -> None:
    """Reject a key that differs from another only in case or Unicode form. Some file systems would merge the two."""
    paths = [[fold(path), path] for path in accumulate(f"{part}/" for part in f"{key}.md".split("/"))]
    for row in await change.caller.read(_CLASH, room=room.id, paths=paths):
        message = f"This key spells a name differently from {quoted(row['key'])}. Use the same letter case."
        raise Rejected.at("key", code="DUPLICATE", message=message)
    change.forbid(_ANY_CLASH, room=room.id, paths=paths)


async def _unindex(change: Change, note: Note | None) -> list[Memory]:
    """Remove the note's current memory from all searches, and return it if there is one."""
    memories = await queries.by_id(change.caller, [note.memory_id] if note and note.memory_id else [])
    for memory in memories.values():
        queries.mark_changed(change, memory)
        await phrasings.delete(change, [memory.id])
    return list(memories.values())


def _save(change: Change, command: NoteCommand, old: Note | None, memory_id: str | None) -> Result:
    room = command.room
    version = Version(
        id=new_id("version"),
        created_at=change.now,
        version=old.version + 1 if old else 1,
        author_id=change.caller.person.id,
        memory_id=memory_id,
    )
    note = Note(
        **version.model_dump(exclude={"id", "created_at"}),
        id=old.id if old else new_id("note"),
        created_at=old.created_at if old else change.now,
        updated_at=change.now,
        room_id=room.id,
        scope=room.scope,
        key=command.key,
        folded_key=fold(command.key),
        key_digest=_key_digest(room, command.key),
    )
    change.forbid(_REACHED, digest=note.key_digest, version=note.version)
    change.do(_SAVE, note=note, version=version)
    change.log(ActivityKind.NOTE_WRITTEN, note.id, room.scope, room_id=room.id)
    return {"note": note.id, "version": note.version}
