"""Storing memories, whichever mutation they come from."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from mycelium.directory import Component, Person
from mycelium.embedding import EmbeddingFailed
from mycelium.errors import Rejected
from mycelium.gate import Change, Command
from mycelium.gate.fields import (
    Count,
    Distinct,
    Items,
    KnownComponent,
    LongText,
    Remark,
    ShortText,
    home_team,
)
from mycelium.graph import Step
from mycelium.ids import new_id
from mycelium.memory import phrasings, reading, vocabulary
from mycelium.memory.records import Lesson, LessonKind, Memory, MemoryKind, Outcome
from mycelium.session import Session
from mycelium.visibility import ORG

_ADD = Step(
    "memory.add",
    """
    UNWIND $rows AS row
    MATCH (p:Person {id: row.author_id})
    CREATE (p)-[:WROTE]->(m:Memory)
    SET m = row
    WITH m UNWIND m.component_ids AS component
    MATCH (c:Component {id: component})
    CREATE (m)-[:ABOUT]->(c)
    """,
)
_PRODUCED = Step(
    "memory.produced",
    """
    UNWIND $rows AS row
    MATCH (s:Session {id: row[0]}) MATCH (m:Memory {id: row[1]})
    CREATE (s)-[:PRODUCED]->(m)
    """,
)
_ADD_LESSONS = Step(
    "lesson.add",
    """
    UNWIND $rows AS row
    MATCH (m:Memory {id: row.memory_id})
    CREATE (m)-[:TAUGHT]->(l:Lesson)
    SET l = row
    """,
)
ADD_OUTCOMES = Step(
    "outcome.add",
    """
    UNWIND $rows AS row
    MATCH (p:Person {id: row.person_id}) MATCH (m:Memory {id: row.memory_id})
    CREATE (p)-[:REPORTED]->(o:Outcome)-[:OF]->(m)
    SET o = row
    """,
)
_SUPERSEDE = Step(
    "memory.supersede",
    """
    UNWIND $rows AS row
    MATCH (new:Memory {id: row.new}) MATCH (old:Memory {id: row.old})
    CREATE (new)-[e:SUPERSEDES]->(old)
    SET e = row.edge
    """,
)
_BUILD_ON = Step(
    "memory.build_on",
    """
    UNWIND $rows AS row
    MATCH (new:Memory {id: row[0]}) MATCH (old:Memory {id: row[1]})
    CREATE (new)-[:BUILDS_ON]->(old)
    """,
)


class LessonContent(Command):
    kind: LessonKind
    text: ShortText


class Content(Command):
    """What remembering and importing have in common."""

    problem: LongText
    solution: LongText
    kind: MemoryKind = MemoryKind.FIX
    components: Distinct[KnownComponent]
    lessons: Items[LessonContent]
    effort_minutes: Count | None = None
    attempts: Count | None = None
    tokens: Count | None = None
    supersede_reason: Remark = None

    def facts(self, memory_id: str, at: datetime) -> dict[str, Any]:
        """The fields of the memory that this content becomes."""
        lessons = [
            Lesson(
                id=new_id("lesson"),
                created_at=at,
                memory_id=memory_id,
                position=n,
                kind=one.kind,
                text=one.text,
            )
            for n, one in enumerate(self.lessons)
        ]
        plain = self.model_dump(include={"problem", "solution", "kind", "effort_minutes", "attempts", "tokens"})
        return {"id": memory_id, "created_at": at, "lessons": lessons, **plain}


def origin(author: Person, components: Sequence[Component], session: Session | None = None) -> dict[str, Any]:
    """The fields that say where a memory comes from."""
    return {
        "author_id": author.id,
        "team_id": home_team(author, components),
        "component_ids": [component.id for component in components],
        "session_id": session and session.id,
        "project": session and session.project,
    }


def outcome_team(person: Person, components: Sequence[Component]) -> str | None:
    """A reuse counts for one team, so that the teams' savings add up to the org's."""
    return home_team(person, components) or min(person.team_ids, default=None)


@dataclass(frozen=True)
class Draft:
    memory: Memory
    path: tuple[str | int, ...] = ("problem",)
    """Where in the input its problem stands."""
    supersede_reason: str | None = None


async def store(change: Change, drafts: Sequence[Draft]) -> None:
    """Add memories to a change. Their lineage may point at each other and at stored memories."""
    memories = [draft.memory for draft in drafts]
    try:
        vectors = await change.caller.services.embedder.many([memory.problem for memory in memories])
    except EmbeddingFailed as failure:
        path = drafts[failure.position].path
        raise Rejected.at(*path, code="EMBEDDING_FAILED", message=f"{failure} Nothing was stored.") from failure
    described = await asyncio.to_thread(lambda: list(map(phrasings.describe, memories, vectors)))

    linked = {id for m in memories for id in (*m.supersedes_ids, *m.builds_on_ids)} - {m.id for m in memories}
    if linked:
        change.require(reading.STILL_THERE, len(linked), ids=sorted(linked))
    outcomes: list[Outcome] = [outcome for memory in memories for outcome in memory.outcomes]
    change.do_each(_ADD, memories)
    change.do_each(_PRODUCED, [(m.session_id, m.id) for m in memories if m.session_id])
    change.do_each(_ADD_LESSONS, [lesson for memory in memories for lesson in memory.lessons])
    change.do_each(ADD_OUTCOMES, outcomes)
    change.do_each(
        _SUPERSEDE,
        [
            {"new": d.memory.id, "old": old, "edge": {"created_at": change.now, "reason": d.supersede_reason}}
            for d in drafts
            for old in d.memory.supersedes_ids
        ],
    )
    change.do_each(_BUILD_ON, [(memory.id, old) for memory in memories for old in memory.builds_on_ids])
    phrasings.add(change, described)
    vocabulary.add(change, [row["terms"].split() for row in described if row["scope"] == ORG])
