"""Brings a session the plans and the waiting turns that concern its work: the same files, or a similar task.

Sharing a component or a person is not enough, as one component may be a whole repository.
"""

from collections.abc import Sequence

from mycelium.common.code.paths import is_routinely_shared
from mycelium.common.ids import digest
from mycelium.coordination.globs import matches_file
from mycelium.coordination.overlaps import SIMILAR_TASKS
from mycelium.core import inbox
from mycelium.core.caller import Caller
from mycelium.core.inbox import Event, Kind
from mycelium.core.session import Session, SessionState
from mycelium.gate import Change
from mycelium.graph import Guard, Read, Row, Step, Unscoped
from mycelium.search.log_summary import summarise

_MOST_PLANS = 5
_LIKENESS = "coalesce(1 - vec.cosineDistance({}.vector, vecf32($vector)), 0)"
_IS_PARTY = "(p.parties CONTAINS {0} OR {0} IN coalesce(p.sessions_at_work, []))"
"""Whether a session agreed to the plan `p`. `parties` is JSON text, with one session for each person."""

# A plan that 1.0.0 stored has no `files`.
# An ended session's vector is not compared, because it may be that of an earlier embedding model.
_STANDING = Read(
    "plan.standing",
    f"""
    MATCH (p:Plan) WHERE p.stands_until > $now AND NOT {_IS_PARTY.format("$session")}
    WITH p MATCH (p)<-[:AGREED]-(n:Negotiation)<-[:HELD]-(r:Room)
    OPTIONAL MATCH (n)-[:SETTLES]->(o:Overlap)
    WITH p, r, coalesce(p.files, o.files, []) AS files
    OPTIONAL MATCH (r)<-[:JOINED]-(s:Session) WHERE {_IS_PARTY.format("s.id")}
    WITH p, files, collect(s.project_key) AS projects, collect(s.state) AS states,
         max(CASE WHEN s IS NULL OR s.cue = '' OR s.state = 'ENDED' THEN 0
             ELSE {_LIKENESS.format("s")} END) AS like_task
    OPTIONAL MATCH (p)-[:BECAME]->(:Memory)<-[:DESCRIBES]-(any topic)
    WITH p, files, projects, states, like_task,
         max(CASE WHEN topic IS NULL THEN 0 ELSE {_LIKENESS.format("topic")} END) AS like_topic
    RETURN p.id AS id, p.scope AS scope, files, projects, states, like_task, like_topic, p.is_drafted AS is_drafted,
           [(p)-[:HAS_TASK]->(t:Task) WHERE NOT t.done | coalesce(t.claimant_id, t.owner_id, '')] AS holders
    ORDER BY p.created_at DESC
    """,
)
_TOLD = "MATCH (:Session {id: $session})-[:RECEIVED]->(e:Event) WHERE e.kind = 'PlanInForce' AND e.subject_id IN $plans"
_ALREADY_TOLD = Unscoped("plan.already_told", f"{_TOLD} RETURN e.subject_id AS id")
_TOLD_MEANWHILE = Guard("plan.told_meanwhile", _TOLD)
_EARLIER = Unscoped(
    "session.earlier_work",
    """
    MATCH (s:Session) WHERE s.id IN $earlier
    WITH s OPTIONAL MATCH (s)-[:WORKS_IN]->(:Work)<-[:WORKS_IN]-(same:Session {id: $session})
    WITH s, count(same) AS same_work
    OPTIONAL MATCH (s)-[:TOUCHES]->(f:File)
    WHERE f.digest IN $files AND ($project = '' OR s.project_key IN ['', $project])
    WITH s, same_work, count(f) AS same_files
    RETURN s.id AS id, coalesce(s.cue, s.task) AS task,
           coalesce(s.run_digest, s.id) = $run OR same_work > 0 OR same_files > 0 AS is_same
    """,
)
_WAITING = "MATCH (:Person {id: $person})-[:AWAITED_BY]->(e:WaitingEvent) WHERE e.for_work IS NOT NULL AND e.id IN $ids"
_STILL_WAITING = Guard("inbox.still_waiting_for_work", _WAITING)
_TAKE = Step("inbox.take_for_work", f"{_WAITING} DELETE e")
_FILES = Read(
    "session.file_paths", "MATCH (:Session {id: $session})-[:TOUCHES]->(f:File) RETURN collect(f.path) AS files"
)


async def standing_plans(caller: Caller, session: Session) -> list[Row]:
    """The plans that the session may need to be told of, each with its likeness to the session's task."""
    if not session.receives_for_person:
        return []
    vector = await caller.services.embedder.one(summarise(session.matched_by))
    return await caller.read(_STANDING, session=session.id, vector=vector)


async def tell_plans(change: Change, session: Session, files: Sequence[str], standing: Sequence[Row]) -> None:
    """Tell the session, once, of each plan for these files or for a task like its own."""
    similar = change.caller.services.embedder.calibration.cosine_for(SIMILAR_TASKS)
    paths = _telling(files)

    def concerns(plan: Row) -> bool:
        if _is_over(plan):
            return False
        if session.cue != "" and max(plan["like_task"], plan["like_topic"]) >= similar:
            return True
        is_elsewhere = session.project_key and plan["projects"] and not {"", session.project_key} & {*plan["projects"]}
        return not is_elsewhere and any(matches_file(pattern, path) for pattern in plan["files"] for path in paths)

    found = {plan["id"]: plan["scope"] for plan in [plan for plan in standing if concerns(plan)][:_MOST_PLANS]}
    for row in await change.caller.read(_ALREADY_TOLD, session=session.id, plans=list(found)) if found else []:
        found.pop(row["id"], None)
    if found:
        change.forbid(_TOLD_MEANWHILE, session=session.id, plans=list(found))
    for id, scope in found.items():
        change.outbox.to_session(session.id, inbox.event(Kind.PLAN_IN_FORCE, id, change.now, scope))


def _is_over(plan: Row) -> bool:
    """Abandoned: its sessions have gone, and nobody has its open tasks. A finished one counts if it is a decision."""
    if not plan["holders"]:
        return bool(plan["is_drafted"])
    return not any(plan["holders"]) and bool(plan["states"]) and SessionState.LIVE not in plan["states"]


async def collect_waiting(change: Change, session: Session, new_files: Sequence[str], events: Sequence[Event]) -> None:
    """Move the events that wait for a closed session's work to this session, if it carries that work on."""
    caller = change.caller
    waiting = [e for e in events if e.for_work and e.expires_at and e.expires_at > change.now]
    if not waiting:
        return
    embedder = caller.services.embedder
    [touched] = await caller.read(_FILES, session=session.id)
    rows = await caller.read(
        _EARLIER,
        earlier=[event.for_work for event in waiting],
        session=session.id,
        run=session.run,
        project=session.project_key,
        files=[digest(path) for path in _telling([*new_files, *touched["files"]])],
    )

    async def is_similar(task: str) -> bool:
        if not task or session.cue == "":
            return False
        vectors = [await embedder.one(summarise(text)) for text in (task, session.matched_by)]
        return embedder.similarity(*vectors) >= SIMILAR_TASKS

    eligible = [row for row in rows if session.receives_for_person or row["id"] == session.id]
    carried_on = {row["id"] for row in eligible if row["is_same"] or await is_similar(row["task"])}
    if taken := [event for event in waiting if event.for_work in carried_on]:
        ids = [event.id for event in taken]
        change.require(_STILL_WAITING, len(ids), person=session.person_id, ids=ids)
        change.do(_TAKE, person=session.person_id, ids=ids)
        for event in taken:
            change.outbox.to_session(session.id, event)


def _telling(paths: Sequence[str]) -> list[str]:
    """The paths that tell one piece of work from another."""
    return [path for path in paths if not is_routinely_shared(path)]
