"""`forget`: delete a memory's text and vectors, from the disk too. A tombstone keeps its lineage and external id."""

import asyncio
from contextlib import suppress
from typing import Annotated

from mycelium.common.errors import Forbidden, Unavailable
from mycelium.core.caller import Caller
from mycelium.gate import Change, Command, Lookup, Result, mutation, required
from mycelium.graph import DatabaseError, Read, Step
from mycelium.memory import flags, learned_wordings, phrasings, queries, sources
from mycelium.memory.attempts import KnownAttempt
from mycelium.memory.code import anchors, drafts, given_warnings, overrides
from mycelium.memory.code.drafts import KnownDraft
from mycelium.memory.notifications import MemoryChange, notify_of_change
from mycelium.memory.records import FORGOTTEN, Memory
from mycelium.org.archive.export import discard_outdated_snapshots

_PURGE_WAIT_SECONDS = 10

_COUNT = Step("memory.count_forgotten", "MATCH (o:Org) SET o.forgotten = o.forgotten + 1")
_DELETE_EVIDENCE = Step(
    "memory.delete_evidence", "MATCH (:Memory {id: $memory})<-[:OF|LED_TO]-()-[:SHOWN_BY]->(e:Evidence) DETACH DELETE e"
)
# Overrides and attempts have anchors of their own, and an attempt may have overrides and given warnings.
_DELETE_CODE_OF_PARTS = [
    Step(f"memory.delete_{name}", f"MATCH (:Memory {{id: $memory}}){pattern} DETACH DELETE part")
    for name, pattern in {
        "anchors_of_attempts_overrides": "<-[:LED_TO]-(:Attempt)<-[:OVERRIDES]-(:Override)<-[:ANCHORS]-(part)",
        "parts_of_parts": "<-[:LED_TO|OVERRIDES]-()<-[:ANCHORS|OVERRIDES|CITES]-(part)",
        "overrides": "<-[:OVERRIDES]-(part)",
    }.items()
]
_DELETE_PARTS = Step(
    "memory.delete_parts",
    "MATCH (:Memory {id: $memory})-[:TAUGHT|OF|LED_TO|WAS|FLAGS|ANCHORS|CITES]-(part) DETACH DELETE part",
)
_DELETE_REASONS = Step(
    "memory.delete_reasons",
    """
    MATCH (:Memory {id: $memory})-[e:SUPERSEDES]-()
    SET e = {created_at: e.created_at, accepted: e.accepted}
    """,
)
# An ANSWER memory's problem is a copy of the question. Blank the question when its last such memory is forgotten.
_BLANK_QUESTION = Step(
    "memory.blank_question",
    """
    MATCH (:Memory {id: $memory})<-[:BECAME]-(:Answer)-[:ANSWERS]->(q:Question)
    MATCH (q)<-[:ANSWERS]-(:Answer)-[:BECAME]->(kept:Memory)
    WITH q, count(kept.problem) AS copies WHERE copies = 1
    SET q.text = '[forgotten]', q.words = 'none', q.version = q.version + 1, q.vector = null
    """,
)
# A notification about something that is blank or gone has nothing left to tell.
_DELETE_NOTIFICATIONS = [
    Step(
        f"memory.delete_notifications_of_{name}",
        f"MATCH {pattern} WITH DISTINCT s.id AS subject MATCH (n:Notification {{subject_id: subject}}) DELETE n",
    )
    for name, pattern in {
        "memory": "(s:Memory {id: $memory})",
        "question": "(:Memory {id: $memory})<-[:BECAME]-(:Answer)-[:ANSWERS]->(s:Question {text: '[forgotten]'})",
        "plan": "(:Memory {id: $memory})<-[:BECAME]-(:Plan)-[:AGREED|HAS_TASK]-(s)",
    }.items()
]
# A PLAN memory's text is also in the negotiation that made it, and in its tasks (see `_DELETE_PLAN`).
_BLANK_NEGOTIATION = Step(
    "memory.blank_negotiation",
    """
    MATCH (:Memory {id: $memory})<-[:BECAME]-(p:Plan)<-[:AGREED]-(n:Negotiation)
    SET n.topic = '[forgotten]', n.issues = '[]', n.proposals = '[]', n.seats = '[]', n.logged = 0,
        n.version = n.version + 1, n.standing = '{"state": "AGREED"}'
    WITH p, n MATCH (n)-[:LOGGED]->(move:Move)
    DETACH DELETE move
    """,
)
# The plan that the forgotten one replaced inherits its successor or, if there is none, is in force again.
_RESTORE_EARLIER_PLAN = Step(
    "memory.restore_earlier_plan",
    """
    MATCH (:Memory {id: $memory})<-[:BECAME]-(p:Plan)
    WITH p MATCH (earlier:Plan) WHERE earlier.successor_id = p.id
    SET earlier.version = earlier.version + 1 WITH p, earlier SET earlier.successor_id = p.successor_id
    """,
)
_DELETE_PLAN = Step(
    "memory.delete_plan",
    """
    MATCH (:Memory {id: $memory})<-[:BECAME]-(p:Plan)
    OPTIONAL MATCH (p)-[:HAS_TASK]->(t:Task)
    DETACH DELETE t, p
    """,
)
_REPLACE_WITH_TOMBSTONE = Step(
    "memory.replace_with_tombstone", "MATCH (m:Memory {id: $tombstone.id}) SET m = $tombstone"
)
_DELETE_ATTEMPTS_EVIDENCE = Step(
    "attempt.delete_evidence", "MATCH (:Attempt {id: $attempt})-[:SHOWN_BY]->(e:Evidence) DETACH DELETE e"
)
_DELETE_ATTEMPT = Step("attempt.delete", "MATCH (a:Attempt {id: $attempt}) DETACH DELETE a")

_FORGOTTEN = Read("memory.forgotten", "MATCH (o:Org) RETURN o.forgotten AS forgotten")
_MARK_PURGED = Step("memory.mark_purged", "MATCH (o:Org) WHERE o.purged < $forgotten SET o.purged = $forgotten")


class Forget(Command):
    """A memory to delete."""

    memory: Annotated[Memory, Lookup("memory", flags.reviewable, queries.AS_READ)] = required(
        "Your own memory or, for an admin, anyone's. An imported document's earlier versions go with it.",
        alias="memory_id",
    )


@mutation()
async def forget(change: Change, command: Forget) -> Result:
    caller, memory = change.caller, command.memory
    if not caller.is_self_or_admin(memory.author_id):
        raise Forbidden("Only its author or an admin may forget a memory.")
    editions = [*await sources.earlier_editions(caller, memory), memory]
    if not all(caller.is_self_or_admin(each.author_id) for each in editions):
        raise Forbidden("This would also delete its earlier versions, which other people wrote. Ask an admin.")
    await phrasings.erase(change, [each.id for each in editions])
    for each in editions:
        _erase(change, each)
    purge_afterwards(change)
    return {}


def _erase(change: Change, memory: Memory) -> None:
    queries.mark_changed(change, memory)
    for step in (
        _BLANK_QUESTION,
        *_DELETE_NOTIFICATIONS,
        _BLANK_NEGOTIATION,
        _RESTORE_EARLIER_PLAN,
        _DELETE_PLAN,
        _DELETE_EVIDENCE,
        *_DELETE_CODE_OF_PARTS,
        _DELETE_PARTS,
        _DELETE_REASONS,
        learned_wordings.DELETE_FOR_MEMORY,
    ):
        change.do(step, memory=memory.id)
    kept = memory.model_dump(
        include={"id", "created_at", "external_id", "external_digest", "edition", "source_version"}
    )
    tombstone = {**kept, "scope": FORGOTTEN, "former_scope": memory.scope, "forgotten_at": change.now}
    change.do(_REPLACE_WITH_TOMBSTONE, tombstone=tombstone)
    notify_of_change(change, memory, MemoryChange.FORGOTTEN)


class ForgetAttempt(Command):
    """An attempt to delete, with its evidence."""

    attempt: KnownAttempt = required("Your own attempt or, for an admin, anyone's.", alias="attempt_id")


@mutation()
async def forget_attempt(change: Change, command: ForgetAttempt) -> Result:
    if not change.caller.is_self_or_admin(command.attempt.person_id):
        raise Forbidden("Only whoever recorded an attempt, or an admin, may forget it.")
    change.do(_DELETE_ATTEMPTS_EVIDENCE, attempt=command.attempt.id)
    change.do(overrides.DELETE_FOR_SUBJECT, subject=command.attempt.id)
    change.do(given_warnings.DELETE_FOR_SUBJECT, subject=command.attempt.id)
    anchors.delete(change, [command.attempt.id])
    change.do(_DELETE_ATTEMPT, attempt=command.attempt.id)
    purge_afterwards(change)
    return {}


class DiscardDraft(Command):
    """A draft to delete."""

    draft: KnownDraft = required("One of your own drafts.", alias="draft_id")


@mutation()
async def discard_draft(change: Change, command: DiscardDraft) -> Result:
    change.do(drafts.DELETE, draft=command.draft.id)
    purge_afterwards(change)
    return {}


def purge_afterwards(change: Change) -> None:
    change.do(_COUNT)
    change.after_commit.append(lambda: _purge_unless_slow(change.caller))


async def _purge_unless_slow(caller: Caller) -> None:
    with suppress(TimeoutError, Unavailable, DatabaseError):  # The janitor retries, with `purge_if_due`.
        await asyncio.wait_for(_purge(caller), _PURGE_WAIT_SECONDS)


async def purge_if_due(janitor: Caller) -> None:
    if janitor.org.purged < janitor.org.forgotten:
        await _purge(janitor)


async def _purge(caller: Caller) -> None:
    """Remove forgotten text from the disk: export snapshots and the append-only file keep it until rewritten."""
    [row] = await caller.read(_FORGOTTEN)
    await discard_outdated_snapshots(caller)
    await caller.services.database.purge(caller.graph)
    await caller.graph.do(_MARK_PURGED, forgotten=row["forgotten"])
