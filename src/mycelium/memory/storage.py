"""Storing memories, whichever mutation they come from."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from typing import Any

from mycelium.common import limits
from mycelium.common.errors import Rejected
from mycelium.common.ids import new_id
from mycelium.common.project_keys import project_key
from mycelium.core.directory import Component, Directory, Person
from mycelium.core.session import Session
from mycelium.core.visibility import ORG
from mycelium.embedding import EmbeddingFailed
from mycelium.gate import Change, Command, optional, optional_list, required
from mycelium.gate.fields import (
    Count,
    Distinct,
    Items,
    KnownComponent,
    LongText,
    Name,
    Past,
    Remark,
    ShortText,
    home_team,
)
from mycelium.graph import Step
from mycelium.memory import facets, lineage, phrasings, queries
from mycelium.memory.records import Lesson, LessonKind, Memory, MemoryKind
from mycelium.memory.reports import Outcome
from mycelium.memory.sources import SourceInput
from mycelium.search.log_summary import summarise

_DESCRIBED_AT_ONCE = 20
"""Tokenising holds the interpreter's lock, so a whole import's at once would stall every request for half a second."""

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
ADD_LESSONS = Step(
    "lesson.add",
    """
    UNWIND $rows AS row
    MATCH (m:Memory {id: row.memory_id})
    CREATE (m)-[:TAUGHT]->(l:Lesson)
    SET l = row
    """,
)
_ADD_OUTCOMES = Step(
    "outcome.add",
    """
    UNWIND $rows AS row
    MATCH (p:Person {id: row.person_id}) MATCH (m:Memory {id: row.memory_id})
    CREATE (p)-[:REPORTED]->(o:Outcome)-[:OF]->(m)
    SET o = row
    """,
)
_ADD_EVIDENCE = Step(
    "outcome.add_evidence",
    """
    UNWIND $rows AS row
    MATCH (:Memory {id: row.memory})<-[:OF]-(o:Outcome) WHERE o.evidence_id = row.evidence.id
    CREATE (o)-[:SHOWN_BY]->(e:Evidence)
    SET e = row.evidence
    """,
)


class LessonInput(Command):
    """Something that solving a problem taught."""

    kind: LessonKind = required("What sort of lesson it is.")
    text: ShortText = required("The lesson.")


class Content(Command):
    """The input fields that `remember` and `importMemories` share."""

    problem: LongText = required("What was wrong. Its first line is the title.")
    solution: LongText = required("What to do about it.")
    kind: MemoryKind = optional("What sort of memory it is.", default=MemoryKind.FIX)
    components: Distinct[KnownComponent] = optional_list("What it is about.")
    category: Name | None = optional('What sort of problem it is, such as "flaky test".')
    environment: Distinct[Name] = optional_list('Where it was solved, as in "postgres 16".')
    lessons: Items[LessonInput] = optional_list("What else was learned, dead ends included.")
    effort_minutes: Count | None = optional("How long it took.")
    attempts: Count | None = optional("How many tries it took.")
    tokens: Count | None = optional("How many model tokens it took.")
    supersede_reason: Remark = optional("Why what it supersedes no longer holds. Recall passes this on.")
    source: SourceInput | None = optional("What it is imported from.")
    created_at: Past | None = optional("When it was solved; by default, now. With no zone, UTC.")

    @property
    def project(self) -> str | None:
        return self.source.project if self.source else None

    @property
    def version(self) -> str | None:
        return self.source.version if self.source else None

    def all_components(self, directory: Directory) -> list[Component]:
        """The components that the input names, plus those that its source's files belong to."""
        placed = directory.components_at(self.source.project, self.source.files) if self.source else []
        return list({each.id: each for each in (*self.components, *placed)}.values())[: limits.LIST_ITEMS]

    def memory_fields(self, memory_id: str, now: datetime) -> dict[str, Any]:
        at = self.created_at or now
        return self.model_dump(include=set(Content.model_fields) - {"components", "supersede_reason"}) | {
            "id": memory_id,
            "created_at": at,
            "lessons": lessons_for(memory_id, self.lessons, at),
            "source": self.source and self.source.record,
            "source_version": self.version,
        }


def lessons_for(memory_id: str, contents: Sequence[LessonInput], at: datetime) -> tuple[Lesson, ...]:
    return tuple(
        Lesson(id=new_id("lesson"), created_at=at, memory_id=memory_id, position=n, kind=one.kind, text=one.text)
        for n, one in enumerate(contents)
    )


def origin_fields(
    author: Person,
    scope: str,
    components: Sequence[Component],
    session: Session | None = None,
    project: str | None = None,
) -> dict[str, Any]:
    """The fields that say where a memory comes from, and who may see it."""
    return {
        "scope": scope,
        "author_id": author.id,
        "team_id": home_team(author, components),
        "component_ids": [component.id for component in components],
        "session_id": session and session.id,
        "project": session.project if session and session.scope in (ORG, scope) else project and project_key(project),
    }


def outcome_team(person: Person, components: Sequence[Component]) -> str | None:
    """The one team that a reuse is credited to, so that the teams' savings add up to the org's."""
    return home_team(person, components) or min(person.team_ids, default=None)


@dataclass(frozen=True)
class NewMemory:
    memory: Memory
    path: tuple[str | int, ...] = ("problem",)
    """The input path at which to report an error if the problem cannot be embedded."""
    supersede_reason: str | None = None
    phrasing_scope: str | None = None
    """The scope in which searches find the memory, if that differs from the scope in which it can be read."""
    is_merged: bool = False
    """Whether its change is on the default branch. It then supersedes in its author's name, and needs no acceptance."""


async def store(change: Change, drafts: Sequence[NewMemory]) -> None:
    """Add memories to a change. Their lineage may point at each other and at stored memories."""
    memories = [draft.memory for draft in drafts]
    described: list[phrasings.Phrasing] = []
    for start in range(0, len(drafts), _DESCRIBED_AT_ONCE):
        described += await _describe(change, drafts[start : start + _DESCRIBED_AT_ONCE])

    linked = {id for m in memories for id in (*m.supersedes_ids, *m.builds_on_ids)} - {m.id for m in memories}
    if linked:
        change.require(queries.STILL_THERE, len(linked), ids=sorted(linked))
    add_memories(change, memories)
    phrasings.add(change, described)

    known = await queries.by_id(change.caller, sorted(linked)) | {memory.id: memory for memory in memories}
    await lineage.link_successors(
        change,
        [(d.memory, known[old], d.supersede_reason) for d in drafts for old in d.memory.supersedes_ids if old in known],
        merged={draft.memory.id for draft in drafts if draft.is_merged},
    )
    change.do_each(lineage.BUILD_ON, [(memory.id, old) for memory in memories for old in memory.builds_on_ids])


async def _describe(change: Change, drafts: Sequence[NewMemory]) -> list[phrasings.Phrasing]:
    memories, scopes = [draft.memory for draft in drafts], [draft.phrasing_scope for draft in drafts]
    try:
        vectors = await change.caller.services.embedder.many([summarise(memory.problem) for memory in memories])
    except EmbeddingFailed as failure:
        path = drafts[failure.position].path
        raise Rejected.at(*path, code="EMBEDDING_FAILED", message=f"{failure} Nothing was stored.") from failure
    return await asyncio.to_thread(lambda: list(map(phrasings.for_memory, memories, vectors, scopes)))


def add_memories(change: Change, memories: Sequence[Memory]) -> None:
    """Add the memories with their lessons and outcomes. `store` also makes them searchable, and links them."""
    change.do_each(_ADD, [memory.model_dump() | facets.of_new(memory) for memory in memories])
    facets.effort_changed(change, (memory.id for memory in memories if memory.effort_minutes or memory.attempts))
    change.do_each(_PRODUCED, [(m.session_id, m.id) for m in memories if m.session_id])
    change.do_each(ADD_LESSONS, [lesson for memory in memories for lesson in memory.lessons])
    add_outcomes(change, [outcome for memory in memories for outcome in memory.outcomes])


def add_outcomes(change: Change, outcomes: Sequence[Outcome]) -> None:
    change.do_each(_ADD_OUTCOMES, list(outcomes))
    change.do_each(_ADD_EVIDENCE, [{"memory": o.memory_id, "evidence": o.evidence} for o in outcomes if o.evidence])
    facets.reports_changed(change, (outcome.memory_id for outcome in outcomes))
