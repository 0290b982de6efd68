"""What each session is working on: listing it, recording it, and the events and overlaps that follow from it."""

import asyncio
from collections.abc import Sequence
from typing import Any, NamedTuple

from mycelium.common.ids import digest
from mycelium.coordination import concerns, leases, notices, overlaps, reservations
from mycelium.coordination.leases import Lease
from mycelium.core import outbox
from mycelium.core.activity import ActivityKind
from mycelium.core.caller import Caller
from mycelium.core.inbox import Event, Kind
from mycelium.core.paging import IndexedListing, Page
from mycelium.core.session import Session, SessionState, by_id
from mycelium.gate import Change
from mycelium.graph import Read, Row, Step
from mycelium.memory.code import file_filter
from mycelium.search.log_summary import summarise

# A session's vector is in no index: overlap detection scans the live sessions, which are few.
_SET_TASK = Step(
    "session.set_task",
    "MATCH (s:Session {id: $session}) SET s.cue = null WITH s SET s += $task WITH s SET s.vector = vecf32($vector)",
)
_REFRESH = Step(
    "session.refresh",
    "MATCH (s:Session {id: $session}) SET s.seen_at = $now, s.state = 'LIVE', s.component_ids = $components",
)
_TOUCH_COMPONENTS = Step(
    "session.touch_components",
    """
    MATCH (s:Session {id: $session})
    UNWIND $rows AS component
    MATCH (c:Component {id: component})
    CREATE (s)-[:TOUCHES]->(c)
    """,
)
_TOUCH_FILES = Step(
    "session.touch_files",
    """
    MATCH (s:Session {id: $session})
    UNWIND $rows AS row
    MERGE (f:File {digest: row[0]}) ON CREATE SET f.path = row[1]
    MERGE (s)-[:TOUCHES]->(f)
    """,
)
_FILES = Read(
    "session.files",
    """
    MATCH (s:Session)-[:TOUCHES]->(f:File) WHERE s.id IN $ids
    RETURN s.id AS id, collect(f.path) AS files
    """,
)
_LIST = IndexedListing(
    "session.list",
    "Session",
    {
        "state": "n.state = $state",
        "people": "n.person_id IN $people",
        "component": "$component IN n.component_ids",
        "project": "n.project_key = $project",
    },
)


async def sessions(
    caller: Caller,
    first: int,
    after: str | None,
    *,
    live_only: bool,
    team: str | None,
    person_id: str | None,
    component: str | None,
    project: str | None,
) -> Page[Session]:
    people = [person_id] if person_id else None
    if team is not None:
        found = caller.directory.teams.resolve_argument(team)
        people = [person.id for person in caller.directory.members(found.id) if person_id in (None, person.id)]
    given = {
        "state": SessionState.LIVE if live_only else None,
        "people": people,
        "component": caller.component_id(component),
        "project": await file_filter.optional_key(caller, project) or None,
    }
    return await _LIST.page_by_id(caller, by_id, first, after, given)


async def files_of(caller: Caller, session_ids: Sequence[str]) -> dict[str, list[str]]:
    found = {row["id"]: sorted(row["files"]) for row in await caller.read(_FILES, ids=list(session_ids))}
    return {id: found.get(id, []) for id in session_ids}


class _Surroundings(NamedTuple):
    """What may concern a session."""

    waiting: list[Event]
    notices: list[Row]
    plans: list[Row]
    leases: list[Lease]


async def _look_around(
    change: Change, session: Session, files: Sequence[str], *, arriving: bool, reworded: bool
) -> _Surroundings:
    """Read it all at once, so that it takes one round trip. `arriving` means newly live, or on a new component."""

    async def nothing() -> list[Any]:
        return []

    caller = change.caller
    return _Surroundings(
        *await asyncio.gather(
            outbox.waiting(caller),
            notices.in_force_on(change, session.component_ids) if arriving else nothing(),
            concerns.standing_plans(caller, session) if reworded or files else nothing(),
            leases.active_in_project(caller, session.project_key) if files else nothing(),
        )
    )


async def arrive(change: Change, session: Session, files: Sequence[str]) -> list[str]:
    """Record what a new session works on, and deliver what is pending for it. Returns its overlaps' ids."""
    await _set_task(change, session)
    _touch(change, session, session.component_ids, files)
    change.log(ActivityKind.SESSION_STARTED, session.id, session.scope)
    around = await _look_around(change, session, files, arriving=True, reworded=True)
    await _catch_up(change, session, around, becoming_live=True)
    await concerns.collect_waiting(change, session, files, around.waiting)
    await concerns.tell_plans(change, session, files, around.plans)
    return await _detect_overlaps(change, session, files, around.leases)


async def refresh(
    change: Change,
    before: Session,
    component_ids: Sequence[str],
    files: Sequence[str],
    *,
    task: str | None = None,
    cue: str | None = None,
    except_with: str | None = None,
) -> list[str]:
    """Mark a session live and add to what it touches. Returns the ids of its overlaps that this call found."""
    caller = change.caller
    placed = [component.id for component in caller.directory.components_at(before.project, files)]
    new_ids = [id for id in dict.fromkeys([*component_ids, *placed]) if id not in before.component_ids]
    session = before.model_copy(update={"component_ids": (*before.component_ids, *new_ids)})
    if task:
        cue = None if before.receives_for_person else ""
        session = session.model_copy(update={"task": task, "cue": cue, "stated": True})
    elif cue and not before.cue and not before.stated and before.receives_for_person:
        session = session.model_copy(update={"cue": cue})
    reworded = (session.task, session.cue, session.stated) != (before.task, before.cue, before.stated)
    change.do(_REFRESH, session=session.id, components=session.component_ids)
    _touch(change, session, new_ids, files)
    if reworded:
        await _set_task(change, session)

    moved = bool(new_ids) or reworded
    edited = () if session.reports_work else files  # Reported work shows what is edited, and when.
    if not before.live:
        change.log(ActivityKind.SESSION_STARTED, session.id, session.scope)
        files = [*files, *(await files_of(caller, [session.id]))[session.id]]
    elif moved:
        change.log(ActivityKind.SESSION_MOVED, session.id, session.scope)
    arriving = bool(new_ids) or not before.live
    around = await _look_around(change, session, files, arriving=arriving, reworded=reworded)
    if arriving:
        await _catch_up(change, session, around, becoming_live=not before.live)
    await concerns.collect_waiting(change, session, files, around.waiting)
    await concerns.tell_plans(change, session, files, around.plans)
    moved |= not before.live
    if moved or files:
        return await _detect_overlaps(change, session, files, around.leases, edited, except_with, has_moved=moved)
    return []


async def _set_task(change: Change, session: Session) -> None:
    vector = await change.caller.services.embedder.one(summarise(session.matched_by))
    change.do(_SET_TASK, session=session.id, task=session.model_dump(include={"task", "cue", "stated"}), vector=vector)


def _touch(change: Change, session: Session, component_ids: Sequence[str], files: Sequence[str]) -> None:
    change.do_each(_TOUCH_COMPONENTS, list(component_ids), session=session.id)
    change.do_each(_TOUCH_FILES, [(digest(path), path) for path in dict.fromkeys(files)], session=session.id)


async def _catch_up(change: Change, session: Session, around: _Surroundings, *, becoming_live: bool) -> None:
    """Deliver the events queued for the session's person, and the notices on its new components."""
    waited = change.outbox.collect_waiting(around.waiting) if becoming_live and session.receives_for_person else []
    for event in waited:
        if event.kind is not Kind.CHANGE_ANNOUNCED:
            change.outbox.to_session(session.id, event)
    announced = [event for event in waited if event.kind is Kind.CHANGE_ANNOUNCED]
    await notices.warn_arriving_session(change, session, around.notices, announced)


async def _detect_overlaps(
    change: Change,
    session: Session,
    files: Sequence[str],
    held: Sequence[Lease],
    edited: Sequence[str] = (),
    except_with: str | None = None,
    *,
    has_moved: bool = True,
) -> list[str]:
    """An edit under a lease raises an overlap or, if the two sessions have one already, an event of its own."""
    conflicts = await leases.conflicts(held, session, files, are_files=True)
    leased = leases.patterns_by_holder(conflicts)
    found = await overlaps.detect(change, session, files, leased, except_with, has_moved=has_moved)
    breaches = await reservations.of_leases(change, session, conflicts)
    paired = {breach.holder_id for breach in breaches}
    reservations.note_as_told(change, session, [c for c in conflicts if c.lease.session_id in found.keys() - paired])
    await reservations.tell(change, session, [breach for breach in breaches if set(breach.paths).intersection(edited)])
    return list(found.values())
