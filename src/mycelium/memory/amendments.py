"""`amend`: an author corrects a memory. The previous text is kept as a `Revision`."""

from collections.abc import Sequence

from mycelium.common import limits
from mycelium.common.errors import Forbidden, Rejected
from mycelium.common.ids import new_id
from mycelium.core.caller import Caller
from mycelium.core.paging import NestedListing
from mycelium.gate import Change, Command, Result, mutation, optional, required
from mycelium.gate.fields import Count, LongText, Remark
from mycelium.graph import Packed, Read, Record, Step, Unscoped
from mycelium.memory import facets, phrasings, queries
from mycelium.memory.notifications import MemoryChange, notify_of_change
from mycelium.memory.queries import KnownMemory
from mycelium.memory.records import Lesson, Memory
from mycelium.memory.storage import ADD_LESSONS, LessonInput, lessons_for
from mycelium.search.log_summary import summarise

_AMEND = Step(
    "memory.amend",
    """
    MATCH (m:Memory {id: $revision.memory_id})
    SET m += $changes
    CREATE (m)-[:WAS]->(r:Revision)
    SET r = $revision
    """,
)
_DELETE_LESSONS = Step("lesson.delete", "MATCH (:Memory {id: $memory})-[:TAUGHT]->(l:Lesson) DETACH DELETE l")
_LEARNED = Unscoped(
    "phrasing.learned",
    """
    MATCH (:Memory {id: $memory})<-[:DESCRIBES]-(p) WHERE p.learned AND p.outdated IS NULL
    RETURN p.text AS text, p.scope AS scope
    """,
)
_HISTORY = Read(
    "memory.history",
    """
    MATCH (m:Memory)-[:WAS]->(r:Revision) WHERE m.id IN $ids
    RETURN properties(r) AS node ORDER BY r.created_at
    """,
)
_BY_ID = Read(
    "revision.by_id",
    "MATCH (any r:Revision) WHERE r.id IN $ids WITH r MATCH (r)<-[:WAS]-(m:Memory) RETURN properties(r) AS node",
)
OF_MEMORY = NestedListing(
    "memory.revisions", "MATCH (m:Memory {id: owner}) WITH owner, m MATCH (m)-[:WAS]->(n:Revision)"
)


class Revision(Record):
    """A memory's text before an amendment. `created_at` is the time of that amendment."""

    memory_id: str
    problem: str
    solution: str
    lessons: Packed[tuple[Lesson, ...]]
    reason: str | None = None


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Revision]:
    return await caller.by_id(Revision, _BY_ID, ids)


async def history(caller: Caller, memory_ids: Sequence[str]) -> dict[str, list[Revision]]:
    found = await caller.records(Revision, _HISTORY, ids=list(memory_ids)) if memory_ids else []
    return {id: [revision for revision in found if revision.memory_id == id] for id in memory_ids}


class Amend(Command):
    """A correction. What you leave out stays. A new problem or solution needs new proof."""

    memory: KnownMemory = required("One of your own memories.", alias="memory_id")
    problem: LongText | None = optional("The new problem.")
    solution: LongText | None = optional("The new solution.")
    lessons: list[LessonInput] | None = optional("Replaces all of its lessons.", max_length=limits.LIST_ITEMS)
    effort_minutes: Count | None = optional("How long it took to solve. Effort alone makes no new version.")
    attempts: Count | None = optional("How many tries it took.")
    reason: Remark = optional("Why it is amended. Shown in the memory's `revisions`.")
    expected_version: int | None = optional("The `version` that you read. If it was amended since, this is rejected.")


@mutation()
async def amend(change: Change, command: Amend) -> Result:
    old = command.memory
    if old.author_id != change.caller.person.id:
        raise Forbidden("Only its author may amend a memory. Supersede it, or flag it for an admin.")
    if old.room_id:
        raise Rejected.at("memoryId", message="This is a room's note or plan. Use `writeNote`, or renegotiate.")
    texts = {"problem": command.problem or old.problem, "solution": command.solution or old.solution}
    lessons = old.lessons
    if command.lessons is not None:  # An unchanged lesson keeps its `created_at`, so earlier proofs still count.
        since = {(one.kind, one.text): one.created_at for one in old.lessons}
        lessons = tuple(
            one.model_copy(update={"created_at": since.get((one.kind, one.text), change.now)})
            for one in lessons_for(old.id, command.lessons, change.now)
        )
    same_lessons = [(one.kind, one.text) for one in lessons] == [(one.kind, one.text) for one in old.lessons]
    same_texts = texts == {"problem": old.problem, "solution": old.solution}
    if effort := command.model_dump(include={"effort_minutes", "attempts"}, exclude_none=True):
        change.do(queries.SET_FIELDS, memory=old.id, changes=effort)
        facets.effort_changed(change, [old.id])
    if same_lessons and same_texts:
        return {"memory": old.id}
    if command.expected_version not in (None, old.text_version):
        message = f"The memory was amended after you read it, and is now at version {old.text_version}. Read it again."
        raise Rejected.at("expectedVersion", code="VERSION_CONFLICT", message=message)

    revision = Revision(
        id=new_id("revision"),
        created_at=change.now,
        memory_id=old.id,
        problem=old.problem,
        solution=old.solution,
        lessons=old.lessons,
        reason=command.reason,
    )
    changes = {
        **texts,
        "fingerprint": revision.id,  # So that `remember` of the old text is not taken for a repeat of this memory.
        "amended_at": old.amended_at if same_texts else change.now,
    }
    queries.mark_changed(change, old)
    change.do(_AMEND, revision=revision, changes=changes)
    if not same_lessons:
        change.do(_DELETE_LESSONS, memory=old.id)
        change.do_each(ADD_LESSONS, list(lessons))
    if not same_texts:
        facets.reports_changed(change, [old.id])
        notify_of_change(change, old, MemoryChange.AMENDED)
    await _replace_phrasings(change, old, old.model_copy(update={**texts, "lessons": lessons}))
    return {"memory": old.id}


async def _replace_phrasings(change: Change, old: Memory, new: Memory) -> None:
    """Reindex the memory by its new text. Learned wordings describe the problem, and are dropped if it changed."""
    embedder = change.caller.services.embedder
    kept = await change.caller.read(_LEARNED, memory=old.id) if new.problem == old.problem else []
    await phrasings.delete(change, [old.id])
    learned = [phrasings.for_wording(new, row["text"], row["scope"], await embedder.one(row["text"])) for row in kept]
    phrasings.add(change, [phrasings.for_memory(new, await embedder.one(summarise(new.problem))), *learned])
