"""Recall learns from use: when a session says that a memory worked, its searches that missed it become phrasings."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta
from functools import partial

from mycelium.common.ids import new_id
from mycelium.core.caller import Caller, Role
from mycelium.core.session import Session
from mycelium.core.visibility import narrowest
from mycelium.embedding import Vector
from mycelium.gate import Change
from mycelium.graph import Read, Record, Step, Transaction, Unscoped
from mycelium.memory import phrasings
from mycelium.memory.hits import Hit
from mycelium.memory.records import Memory, MemoryKind
from mycelium.search.log_summary import summarise
from mycelium.search.relevance import MatchKind

KEPT_FOR = timedelta(days=7)
_MAX_SEARCHES_READ = 20
_MAX_LEARNED = 5
_RELATED = 0.15
"""The least similarity between a search and the memory. Below it, the search was about some other problem."""

_ADD = Step("wording.add", "MATCH (s:Session {id: $session}) CREATE (s)-[:SEARCHED]->(w:Wording) SET w = $wording")
_OF_SESSION = Unscoped(
    "wording.of_session",
    """
    MATCH (:Session {id: $session})-[:SEARCHED]->(w:Wording)
    RETURN properties(w) AS node ORDER BY w.created_at DESC LIMIT $limit
    """,
)
_VECTOR = Read(
    "wording.problem_vector",
    "MATCH (:Memory {id: $memory})<-[:DESCRIBES]-(p) WHERE p.text = $text RETURN p.vector AS vector LIMIT 1",
)
_DELETE = Step("wording.delete", "MATCH (:Session {id: $session})-[:SEARCHED]->(w:Wording) WHERE w.id IN $ids DELETE w")
DELETE_FOR_MEMORY = Step(
    "wording.delete_near_memory",
    """
    MATCH (m:Memory {id: $memory})
    MATCH (s:Session)-[:SEARCHED]->(w:Wording) WHERE $memory IN w.found_ids OR s.person_id = m.author_id
    DETACH DELETE w
    """,
)


class Wording(Record):
    """A session's search, kept until the session confirms a memory that answers it. No API shows it."""

    text: str
    found_ids: tuple[str, ...]
    weak: bool = False
    """Whether the first hit was only a WEAK match. Such a search is learned even if that hit was the right one."""


def add_search(transaction: Transaction, caller: Caller, session: Session, text: str, hits: Sequence[Hit]) -> None:
    wording = Wording(
        id=new_id("wording"),
        created_at=caller.services.clock.now(),
        text=summarise(text),
        found_ids=tuple(hit.memory.id for hit in hits),
        weak=bool(hits) and hits[0].match is MatchKind.WEAK,
    )
    transaction.do(_ADD, session=session.id, wording=wording)


async def save_search(caller: Caller, session: Session, text: str, hits: Sequence[Hit]) -> None:
    if caller.role is not Role.VIEWER and text.strip():
        transaction = Transaction("note a wording")
        add_search(transaction, caller, session, text, hits)
        await caller.graph.commit(transaction)


async def learn(change: Change, memory: Memory, session: Session | None, named: Sequence[str] | None) -> None:
    """Add phrasings to a memory that worked: the `named` texts or, if None, the session's searches that missed it."""
    if memory.room_id and memory.kind is MemoryKind.NOTE:  # A phrasing would bypass the room's `recallable`.
        return
    caller, embedder = change.caller, change.caller.services.embedder
    if not (session or named):
        return
    recent, known = await asyncio.gather(_searches_of(caller, session), phrasings.texts(caller, memory.id))

    async def related(text: str) -> bool:
        vector = await embedder.one(text)
        problem = await change.once(("problem", memory.problem), partial(_problem_vector, caller, memory))
        if embedder.similarity(vector, problem) >= _RELATED:
            return True
        return embedder.similarity(vector, await embedder.one(summarise(memory.solution))) >= _RELATED

    missed = [summarise(text) for text in named or () if await related(summarise(text))]
    if session and named is None:
        answered = [wording for wording in recent if memory.id in wording.found_ids or await related(wording.text)]
        if answered:  # Delete these searches, so that they are not also learned for the next memory that works.
            change.do(_DELETE, session=session.id, ids=[wording.id for wording in answered])
        missed = [wording.text for wording in answered if wording.weak or wording.found_ids[:1] != (memory.id,)]

    scope = narrowest(caller.person, memory.scope, *([session.scope] if session else []))
    fresh = [text for text in dict.fromkeys(missed) if text not in known][:_MAX_LEARNED]
    phrasings.add(change, [phrasings.for_wording(memory, text, scope, await embedder.one(text)) for text in fresh])


async def _searches_of(caller: Caller, session: Session | None) -> list[Wording]:
    return await caller.records(Wording, _OF_SESSION, session=session.id, limit=_MAX_SEARCHES_READ) if session else []


async def _problem_vector(caller: Caller, memory: Memory) -> Vector:
    """The stored vector if there is one, since embedding a long problem again costs more than all else here."""
    text = summarise(memory.problem)
    for row in await caller.read(_VECTOR, memory=memory.id, text=text):
        return tuple(row["vector"])
    return await caller.services.embedder.one(text)
