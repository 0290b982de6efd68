"""Follows plans up: notices edits against them, ticks off what has merged, and frees the tasks of those who left.

`reportWork`, `reportMerged` and `endSession` are wrapped here, because coordination knows nothing of plans.
"""

from collections.abc import Sequence
from functools import partial

from mycelium.coordination import concerns, leases, reservations, session_lifecycle
from mycelium.coordination.globs import matches_file
from mycelium.coordination.reservations import Breach
from mycelium.coordination.work import records, reporting
from mycelium.coordination.work.records import WorkFile
from mycelium.core import outbox, session
from mycelium.core.caller import Caller
from mycelium.core.session import Session, SessionState
from mycelium.gate import Change, Result, mutation, transact
from mycelium.graph import Unscoped
from mycelium.rooms import plans
from mycelium.rooms.plans import Plan, Task

_OPEN = """
    MATCH (p:Plan) WHERE p.stands_until > $now AND p.successor_id IS NULL
    WITH p MATCH (p)-[:HAS_TASK]->(t:Task) WHERE NOT t.done"""
_OF_WORKS = Unscoped(
    "plan.of_works",
    f"{_OPEN} AND (t.work_id IN $works OR $session IN coalesce(p.sessions_at_work, []))\n"
    "    RETURN DISTINCT p.id AS id, p.scope AS scope",
)
# A session that had ended before the agreement never held the task, and one with no work of its own, such as the
# command line's, times out while its person is still at it.
_LEFT = Unscoped(
    "task.left",
    f"""{_OPEN} AND NOT coalesce(t.freed, false) AND ($plan IS NULL OR p.id = $plan)
    OPTIONAL MATCH (s:Session {{id: coalesce(t.claimant_session_id, t.owner_session_id, 'none')}})
    WITH p, t, s
    WHERE coalesce(t.claimant_id, t.owner_id, '') IN $departed
       OR (s.state = 'TIMED_OUT' AND (coalesce(s.cue, s.task) <> '' OR s.id IN coalesce(p.sessions_at_work, [])))
       OR (s.state = 'ENDED' AND (t.claimant_id IS NOT NULL OR s.seen_at >= p.created_at))
    RETURN p.id AS id, p.scope AS scope, collect(t.id) AS tasks
    """,
)


async def _plans_of(change: Change, work_ids: Sequence[str], session_id: str = "none") -> list[Plan]:
    """Also the plans that are hidden from the caller, who may be reporting someone else's merge."""
    rows = await change.caller.read(_OF_WORKS, works=list(work_ids), session=session_id)
    change.lend_scopes(row["scope"] for row in rows)
    return list((await plans.by_id(change.caller, [row["id"] for row in rows])).values()) if rows else []


@mutation(large=True)
async def report_work(change: Change, command: reporting.ReportWork) -> Result:
    result = await reporting.report_work.decide(change, command)
    if command.checked_out and command.session.state is not SessionState.ENDED:
        work_id = result["work"]
        before = (await records.files_of(change.caller, [work_id]))[work_id]
        # After the commit, when the new files have been added to the session and have raised their overlaps.
        job = partial(_after_report, command.session.id, work_id, before)
        change.after_commit.append(partial(transact, "follow up an edit", change.caller, job))
    return result


async def _after_report(session_id: str, work_id: str, before: Sequence[WorkFile], change: Change) -> None:
    caller = change.caller
    editor = await session.own(caller, session_id)
    await concerns.collect_waiting(change, editor, [], await outbox.waiting(caller))
    now = (await records.files_of(caller, [work_id]))[work_id]
    edited = [file for file in now if not (file.merged or file.is_exempt) and _adds_to(file, before)]
    if not edited:
        return
    paths = [file.path for file in edited]
    held = await leases.active_in_project(caller, editor.project_key)
    breaches = await reservations.of_leases(change, editor, await leases.conflicts(held, editor, paths, are_files=True))
    for plan in await _plans_of(change, [work_id], editor.id):
        breaches += _against(plan, editor, work_id, paths)
    if breaches:
        # A branch that is rebased onto the holder's has the holder's lines too, and those are no edit of its own.
        theirs = await records.marked(caller, records.Marks(editor.project_key).of_paths(paths), "none")
        others = [file for file in theirs if file.work_id != work_id]
        own = {file.path for file in edited if _adds_to(file, [*before, *others])}
        await reservations.tell(change, editor, [each for each in breaches if own.intersection(each.paths)])


def _adds_to(file: WorkFile, known: Sequence[WorkFile]) -> bool:
    """Whether the file has a change that none of `known` has. Committing a change or taking it back adds nothing."""
    same = [each for each in known if each.path == file.path]
    if not (file.added or file.removed):  # It is binary, or only its trivial lines have changed.
        return all(each.content != file.content for each in same)
    return any(
        set(getattr(file, side).split()).difference(*(getattr(each, side).split() for each in same))
        for side in ("added", "removed")
    )


def _against(plan: Plan, editor: Session, work_id: str, paths: Sequence[str]) -> list[Breach]:
    def under(task: Task) -> list[str]:
        return [path for path in paths if any(matches_file(pattern, path) for pattern in task.files)]

    own = [task for task in plan.ready if task.work_id == work_id or task.session_id == editor.id]
    allowed = {path for task in own for path in under(task)}
    return [
        Breach(task.session_id, reserved, plan.scope, plan.id)
        for task in plan.ready
        if task.session_id and (reserved := [path for path in under(task) if path not in allowed])
    ]


@mutation()
async def report_merged(change: Change, command: reporting.ReportMerged) -> Result:
    result = await reporting.report_merged.decide(change, command)
    merged = [file for file in (await records.files_by_id(change.caller, command.file_ids)).values() if not file.merged]
    if work_ids := sorted({file.work_id for file in merged}):
        files, ids = await records.files_of(change.caller, work_ids), {file.id for file in merged}
        for plan in await _plans_of(change, work_ids):
            due = [task for task in plan.tasks if not task.done and not _awaits_later_merge(plan, task)]
            done = [task for task in due if task.work_id in files and _is_merged(task, files[task.work_id], ids)]
            await plans.save_tasks(change, plan, [task.model_copy(update={"done": True}) for task in done])
    return result


def _awaits_later_merge(plan: Plan, task: Task) -> bool:
    """Work that merges out of turn is done, unless the plan has it merge once more after the wait."""
    return bool(plan.blockers(task)) and any(each.work_id == task.work_id for each in plan.tasks[: task.position])


def _is_merged(task: Task, files: Sequence[WorkFile], newly_merged_ids: set[str]) -> bool:
    """Whether the work's changes to the task's files, or to all its files if it has none of those, have merged."""
    counted = [file for file in files if not file.is_exempt]
    contested = [file for file in counted if any(matches_file(pattern, file.path) for pattern in task.files)]
    return all(file.merged or file.id in newly_merged_ids for file in contested or counted)


async def free_tasks_of_leavers(caller: Caller) -> None:
    """Free each open task whose session has ended or timed out, or whose person was retired."""
    departed = caller.directory.departed_ids

    async def free(plan_id: str, scope: str, change: Change) -> None:
        change.lend_scopes([scope])
        # The plan is read first, so that its version guards what is then read of its tasks.
        for plan in (await plans.by_id(change.caller, [plan_id])).values():
            left = [id for row in await caller.read(_LEFT, plan=plan_id, departed=departed) for id in row["tasks"]]
            await plans.save_tasks(change, plan, [task.as_freed() for task in plan.tasks if task.id in left])

    for row in await caller.read(_LEFT, plan=None, departed=departed):
        await transact("free a leaver's tasks", caller, partial(free, row["id"], row["scope"]))


@mutation()
async def end_session(change: Change, command: session_lifecycle.EndSession) -> Result:
    change.after_commit.append(partial(free_tasks_of_leavers, change.caller))
    return await session_lifecycle.end_session.decide(change, command)
