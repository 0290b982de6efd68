"""Attempts: what an agent tried on a task, and how that ended. The failed ones are kept to warn the next agent."""

from collections.abc import Sequence
from enum import StrEnum
from typing import Annotated

from mycelium.common import limits
from mycelium.common.errors import BadArgument, InputError
from mycelium.common.ids import digest, fold, new_id
from mycelium.common.scrubbing import scrub_query
from mycelium.core.caller import Caller
from mycelium.core.paging import IndexedListing, Page
from mycelium.core.visibility import narrowest
from mycelium.gate import Change, Command, Lookup, Raw, Result, mutation, optional, optional_list, required
from mycelium.gate.audience_fields import TeamField, VisibilityField
from mycelium.gate.fields import (
    Distinct,
    KnownComponent,
    LongRemark,
    LongText,
    Name,
    OwnSession,
    command_components,
    derived_scope,
)
from mycelium.graph import Guard, Read, Record, Step, Unchanged, Unscoped
from mycelium.memory.code import anchors, file_filter
from mycelium.memory.code.inputs import AnchorsInput
from mycelium.memory.evidence import EvidenceInput, Verdict, new_evidence, verdict_mismatch
from mycelium.search.log_summary import summarise

_SIMILAR_TASK = 0.55

_RETURN = (
    "RETURN n {.id, .created_at, .scope, .person_id, .session_id, .agent, .task, .category, .component_ids, "
    ".approach,\n  .result, .error, .environment, .evidence_id, .memory_id} AS node"
)
_ADD = Step(
    "attempt.add",
    """
    MATCH (p:Person {id: $attempt.person_id})
    CREATE (p)-[:TRIED]->(a:Attempt)
    SET a = $attempt
    WITH a SET a.vector = vecf32($vector)
    WITH a UNWIND $evidence AS evidence
    CREATE (a)-[:SHOWN_BY]->(e:Evidence)
    SET e = evidence
    """,
)
_REPEAT_OF = Unscoped("attempt.repeat_of", "MATCH (a:Attempt {fingerprint: $fingerprint}) RETURN a.id AS id")
_REPEATED = Guard("attempt.repeated", "MATCH (a:Attempt {fingerprint: $fingerprint})")
_BY_ID = Read("attempt.by_id", f"MATCH (n:Attempt) WHERE n.id IN $ids\n{_RETURN}")
_BEFORE = Read(
    "attempt.before_memories",
    "MATCH (m:Memory)<-[:LED_TO]-(n:Attempt) WHERE m.id IN $ids AND n.result = 'FAILED'\n"
    f"{_RETURN} ORDER BY n.created_at",
)
_FAILED_NEAR = Read(
    "attempt.failed_near",
    "WITH vecf32($vector) AS task MATCH (n:Attempt {result: 'FAILED'})\n"
    "WITH n, 1 - vec.cosineDistance(n.vector, task) AS likeness WHERE likeness >= $similar\n"
    f"{_RETURN} ORDER BY likeness DESC, n.created_at DESC LIMIT 10",
)

_AS_READ = Unchanged("attempt.as_read", "Attempt", "memory_id")
LEAD_TO = Step(
    "attempt.lead_to",
    """
    MATCH (m:Memory {id: $memory})
    UNWIND $rows AS attempt
    MATCH (a:Attempt {id: attempt})
    CREATE (a)-[:LED_TO]->(m)
    SET a.memory_id = m.id
    """,
)


class AttemptResult(StrEnum):
    SUCCEEDED = "SUCCEEDED"
    FAILED = "FAILED"
    INCONCLUSIVE = "INCONCLUSIVE"


class Attempt(Record):
    scope: str
    person_id: str
    session_id: str | None = None
    agent: str | None = None
    task: str
    category: str | None = None
    component_ids: tuple[str, ...]
    approach: str
    result: AttemptResult
    error: str | None = None
    environment: tuple[str, ...]
    evidence_id: str | None = None
    memory_id: str | None = None
    """The memory that was saved from this attempt, if `remember` named it."""


_LIST = IndexedListing(
    "attempt.list",
    "Attempt",
    {
        "result": "n.result = $result",
        "category": "n.category_digest = $category",
        "component": "$component IN n.component_ids",
        "error": "toLower(n.error) CONTAINS toLower($error)",
        "ids": "n.id IN $ids",
    },
)
_IN_FILE = Read(
    "attempt.in_file",
    f"MATCH (any a:Anchor) WHERE {anchors.IN_FILES}\n"
    "WITH a MATCH (a)-[:ANCHORS]->(n:Attempt) RETURN DISTINCT n.id AS id",
)


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Attempt]:
    return await caller.by_id(Attempt, _BY_ID, ids)


async def failed_before(caller: Caller, memory_ids: Sequence[str]) -> dict[str, list[Attempt]]:
    found = await caller.records(Attempt, _BEFORE, ids=list(memory_ids)) if memory_ids else []
    return {id: [attempt for attempt in found if attempt.memory_id == id] for id in memory_ids}


async def relevant_failures(
    caller: Caller, task: str, memory_ids: Sequence[str], similarity: float = _SIMILAR_TASK
) -> list[Attempt]:
    """The failed attempts that led to these memories, then the failed attempts at tasks like `task`."""
    found = [attempt for each in (await failed_before(caller, memory_ids)).values() for attempt in each]
    if task.strip():
        vector = await caller.services.embedder.one(summarise(task))
        similar = caller.services.embedder.calibration.cosine_for(similarity)
        found += await caller.records(Attempt, _FAILED_NEAR, vector=vector, similar=similar)
    return list({attempt.id: attempt for attempt in found}.values())


async def attempts(
    caller: Caller,
    first: int,
    after: str | None,
    *,
    result: AttemptResult | None,
    category: str | None,
    component: str | None,
    error: str | None,
    project: str | None,
    file: str | None,
) -> Page[Attempt]:
    limits.check_length("error", error or "")
    limits.check_length("category", category or "")
    given: dict[str, object] = {
        "result": result,
        "category": None if category is None else digest(fold(category)),
        "component": caller.component_id(component),
        "error": None if error is None else scrub_query(error),
    }
    if file is not None:
        place = await file_filter.one(caller, project, file)
        given["ids"] = [row["id"] for row in await caller.read(_IN_FILE, **place.anchored)]
    elif file_filter.is_given(project):
        raise BadArgument("`project` needs `file`: only an attempt's anchors tie it to a repository.")
    return await _LIST.page_by_id(caller, by_id, first, after, given)


KnownAttempt = Annotated[Attempt, Lookup("attempt", by_id, _AS_READ)]


class RecordAttempt(Command):
    """One try at a task. Recording the same one again adds nothing."""

    task: LongText = required("What was to be done.")
    approach: LongText = required("What was tried.")
    worked: bool = required("Whether it worked.")
    category: Name | None = optional('What sort of problem it is, such as "flaky test".')
    agent: Name | None = optional("The agent's or the model's name.")
    error: LongRemark = optional("What it failed with; by default, the end of the evidence's output.")
    evidence: EvidenceInput | None = optional("A test run that shows it.")
    environment: Distinct[Name] = optional_list('Where it was tried, as in "postgres 16".')
    session: OwnSession | None = optional("Your session. It limits who may see the attempt.", alias="session_id")
    components: Distinct[KnownComponent] = optional_list("What it is about; by default, the session's components.")
    anchors: AnchorsInput | None = optional("The change that was tried. If it failed, whoever repeats it is warned.")
    visibility: VisibilityField
    team: TeamField

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        return verdict_mismatch(raw)


@mutation()
async def record_attempt(change: Change, command: RecordAttempt) -> Result:
    caller, session, run = change.caller, command.session, command.evidence
    components = command_components(caller, command.components, session)
    scope = derived_scope(caller, command.visibility, command.team, components, [session.scope] if session else [])
    if session:
        scope = narrowest(caller.person, scope, session.scope)
    content = command.model_dump(exclude={"session", "team", "components", "anchors"})
    fingerprint = digest(caller.person.id, scope, content, [component.id for component in command.components])
    for repeat in await caller.read(_REPEAT_OF, fingerprint=fingerprint):
        return {"attempt": repeat["id"]}
    change.forbid(_REPEATED, fingerprint=fingerprint)

    evidence = new_evidence(change, run, scope, command.environment) if run else None
    result = AttemptResult.SUCCEEDED if command.worked else AttemptResult.FAILED
    if run and run.verdict is Verdict.INCONCLUSIVE:
        result = AttemptResult.INCONCLUSIVE
    attempt = Attempt(
        id=new_id("attempt"),
        created_at=change.now,
        scope=scope,
        person_id=caller.person.id,
        session_id=session.id if session else None,
        component_ids=tuple(component.id for component in components),
        result=result,
        error=command.error or (run.output_tail if run and not command.worked else None),
        evidence_id=evidence.id if evidence else None,
        **command.model_dump(include={"task", "approach", "category", "agent", "environment"}),
    )
    keys = {"fingerprint": fingerprint, "category_digest": command.category and digest(fold(command.category))}
    change.do(
        _ADD,
        attempt=attempt.model_dump() | keys,
        vector=await caller.services.embedder.one(summarise(attempt.task)),
        evidence=[evidence] if evidence else [],
    )
    if command.anchors:
        anchors.add(change, attempt.id, command.anchors.project, command.anchors.changes)
    return {"attempt": attempt.id}
