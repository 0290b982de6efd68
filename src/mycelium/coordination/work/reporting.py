"""`reportWork` and `reportMerged`, and the end of work that has gone idle."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial

from mycelium.common import limits
from mycelium.common.code.footprint import path_key
from mycelium.common.errors import Rejected
from mycelium.coordination import presence
from mycelium.coordination.work import collisions, findings, records
from mycelium.coordination.work.collisions import CollisionEnd
from mycelium.coordination.work.findings import Finding, Side
from mycelium.coordination.work.inputs import WorkFileInput, WorkInput
from mycelium.coordination.work.records import Marks, Work, WorkFile
from mycelium.core import inbox, session
from mycelium.core.caller import Caller
from mycelium.core.session import Session, SessionState
from mycelium.core.visibility import ORG
from mycelium.gate import Change, Command, Result, mutation, optional, required, transact
from mycelium.gate.fields import OpaqueId, OwnSession
from mycelium.graph import Guard, Read, ScopedGuard, Step, Unscoped

IDLE_AFTER = timedelta(days=14)

_EXISTS = Guard("work.exists", "MATCH (w:Work {id: $work})")
_SAME_MARKED = ScopedGuard(
    "work.same_marked",
    f"{records.MARKED}\nWITH collect(DISTINCT f.id) AS ids\n"
    "WHERE size(ids) = size($ids) AND all(id IN ids WHERE id IN $ids)",
)
_SAVE = Step("work.save", "MERGE (w:Work {id: $work.id}) SET w = $work")
_ADD_FILES = Step(
    "work.add_files",
    "MATCH (w:Work {id: $work}) UNWIND $rows AS row CREATE (f:WorkFile)-[:CHANGED_IN]->(w) SET f = row",
)
_DELETE_FILES = Step("work.delete_files", "MATCH (f:WorkFile) WHERE f.id IN $rows DETACH DELETE f")
_MARK_MERGED = Step(
    "work.mark_merged",
    """
    MATCH (f:WorkFile)-[:CHANGED_IN]->(w:Work) WHERE f.id IN $rows
    SET f.merged = true, f.marks = [], w.version = w.version + 1
    """,
)
_JOIN = Step(
    "work.join",
    "MATCH (s:Session {id: $session}) MATCH (w:Work {id: $work}) SET s.reports_work = true MERGE (s)-[:WORKS_IN]->(w)",
)
_IN_CHECKOUT = "MATCH (s:Session)-[e:WORKS_IN]->(w:Work {checkout: $checkout}) WHERE w.scope = $scope"
_SESSIONS_IN_CHECKOUT = Read("work.sessions_in_checkout", f"{_IN_CHECKOUT} AND s.state <> 'ENDED' RETURN s.id AS id")
_FOLLOW_BRANCH = Step(
    "work.follow_branch",
    f"""
    {_IN_CHECKOUT} AND w.id <> $work
    DELETE e
    WITH DISTINCT s MATCH (current:Work {{id: $work}})
    MERGE (s)-[:WORKS_IN]->(current)
    """,
)
_IDLE = Unscoped(
    "work.idle",
    "MATCH (w:Work) WHERE w.active_at < $before AND ($id IS NULL OR w.id = $id) RETURN properties(w) AS node LIMIT 200",
)
_DELETE = Step(
    "work.delete", "MATCH (w:Work {id: $work}) OPTIONAL MATCH (w)<-[:CHANGED_IN]-(f:WorkFile) DETACH DELETE f, w"
)


@dataclass(frozen=True)
class Comparison:
    """A work as it is now, beside what is stored of it and of the works that it may collide with."""

    work: Work
    stored: Work | None
    files: Sequence[WorkFile]
    """The stored file, where one is unchanged."""
    stored_files: Sequence[WorkFile]
    marks: Sequence[str]
    marked: Sequence[WorkFile]
    others: dict[str, Work]
    found: dict[str, list[Finding]]
    """By the other work's id. None of the lists is empty."""
    repeats: set[str]
    """The works in `found` whose findings only repeat those between a checkout and a pull request's own branch."""


async def compare(caller: Caller, work: Work, given: Sequence[WorkFileInput]) -> Comparison:
    stored = (await records.by_id(caller, [work.id])).get(work.id)
    stored_files = (await records.files_of(caller, [work.id]))[work.id] if stored else []
    unchanged = {file.digest: file for file in stored_files}
    files = [unchanged.get(file.digest, file) for file in (records.new_file(each, work) for each in given)]
    own = Side(work, [file for file in files if not file.merged])
    marks = Marks(work.project).sought_by(own.files)
    marked = await records.marked(caller, marks, work.place)
    theirs = defaultdict[str, list[WorkFile]](list)
    for file in sorted(marked, key=lambda file: file.path):
        theirs[file.work_id].append(file)
    others = await records.by_id(caller, list(theirs))
    sides = [Side(other, theirs[id]) for id, other in others.items()]
    found = {side.work.id: between for side in sides if (between := _between(caller, own, side))}
    repeats = {side.work.id for side in sides if side.work.id in found and _is_repeat(caller, own, side, sides)}
    return Comparison(work, stored, files, stored_files, marks, marked, others, found, repeats)


def _between(caller: Caller, one: Side, other: Side) -> list[Finding]:
    return findings.between(one, other) if records.may_be_compared(caller, one.work, other.work) else []


def _is_repeat(caller: Caller, one: Side, other: Side, sides: Sequence[Side]) -> bool:
    """Whoever collides with a colleague's checkout need not hear the same of that branch's pull request."""
    pull, checkout = (one, other) if one.work.pull_request else (other, one)
    if not pull.work.pull_request or checkout.work.pull_request:
        return False
    branches = (side for side in sides if side.work.is_same_branch_as(pull.work))
    known = {finding.key for branch in branches for finding in _between(caller, checkout, branch)}
    return all(finding.key in known for finding in findings.between(checkout, pull))


class ReportWork(Command):
    """Replaces what is stored of a checkout's work on one branch. It gets the session's visibility."""

    session: OwnSession = required("A session of your own in that checkout. It may have ended.", alias="session_id")
    work: WorkInput = required("The work.")
    checked_out: bool = optional("False for a branch that the checkout has left.", default=True)


@mutation(large=True)
async def report_work(change: Change, command: ReportWork) -> Result:
    caller, reporter = change.caller, command.session
    if reporter.project_key not in ("", command.work.project):
        raise Rejected.at("work", "project", message=f"The session is in another repository, {reporter.project_key}.")
    if reporter.scope not in caller.scopes:
        raise Rejected.at("sessionId", code="SESSION_ENDED", message="This session is for a team that you have left.")
    work = records.new_work(command.work, reporter.scope, caller.person.id, reporter.id, change.now)
    seen = await compare(caller, work, command.work.files)
    is_present = command.checked_out and reporter.state is not SessionState.ENDED
    await store(change, seen, reporter if is_present else None, is_active=command.checked_out)
    known = {file.path for file in seen.stored_files}
    if is_present and (new_paths := [file.path for file in seen.files if file.path not in known]):
        # Adding them to the session places it on their components, and finds the leases that they are under.
        await presence.refresh(change, reporter.model_copy(update={"reports_work": True}), [], new_paths)
    return {"work": seen.work.id}


async def store(change: Change, seen: Comparison, reporter: Session | None, *, is_active: bool) -> None:
    """Store the work and its collisions. `reporter` is a session that is in the work's checkout now."""
    work, stored = seen.work, seen.stored
    if stored:
        change.assume(records.AS_READ, stored)
        facts = {"created_at": stored.created_at, "version": stored.version + 1}
        work = work.model_copy(update=facts if is_active else facts | {"active_at": stored.active_at})
    else:
        change.forbid(_EXISTS, work=work.id)
    if seen.marks:  # Two works that are reported at once miss each other in the read, so the later one retries.
        change.require(_SAME_MARKED, marks=seen.marks, place=work.place, ids=[file.id for file in seen.marked])
    old, new = ({file.id for file in files} for files in (seen.stored_files, seen.files))
    marks = Marks(work.project)
    change.do(_SAVE, work=work)
    change.do_each(_DELETE_FILES, sorted(old - new))
    added = [file for file in seen.files if file.id not in old]
    rows = [file.model_dump() | {"marks": marks.held_by(file), "path_key": path_key(file.path)} for file in added]
    change.do_each(_ADD_FILES, rows, work=work.id)
    if reporter:
        await _join(change, reporter, work)
    await collisions.update(change, reporter, work, seen.others, seen.found, seen.repeats)


async def _join(change: Change, reporter: Session, work: Work) -> None:
    """On a session's first report here, say who else is in the checkout, and whether it is hidden from some."""
    place = {"checkout": work.checkout, "scope": work.scope}
    present = [row["id"] for row in await change.caller.read(_SESSIONS_IN_CHECKOUT, **place)]
    change.do(_FOLLOW_BRANCH, work=work.id, **place)
    if reporter.id in present:
        return
    change.do(_JOIN, session=reporter.id, work=work.id)
    if reporter.scope != ORG:
        change.outbox.to_session(reporter.id, inbox.event(inbox.Kind.WORK_IS_HIDDEN, work.id, change.now, work.scope))
    others = (await session.by_id(change.caller, present)).values()
    sharing = [other for other in others if other.live and other.run != reporter.run]
    for own, other in [*((reporter, each) for each in sharing[:1]), *((each, reporter) for each in sharing)]:
        change.outbox.to_session(own.id, inbox.event(inbox.Kind.CHECKOUT_SHARED, other.id, change.now, work.scope))


class ReportMerged(Command):
    """Files of anyone's work whose changes you have found on the default branch."""

    file_ids: list[OpaqueId] = required("Their ids. One that has changed since is skipped.", max_length=limits.FILES)


@mutation()
async def report_merged(change: Change, command: ReportMerged) -> Result:
    files = [file for file in (await records.files_by_id(change.caller, command.file_ids)).values() if not file.merged]
    works = await records.by_id(change.caller, [file.work_id for file in files])
    change.assume(records.AS_READ, *works.values())
    change.do_each(_MARK_MERGED, [file.id for file in files])
    for collision in await collisions.of_works(change, list(works)) if works else []:
        if collision.open:
            await collisions.drop_findings(change, collision, {file.id for file in files})
    return {}


async def drop(change: Change, work: Work, how: CollisionEnd = CollisionEnd.IDLE) -> None:
    """Delete a work that nobody will report again, and end its collisions."""
    change.assume(records.AS_READ, work)
    for collision in await collisions.of_works(change, [work.id]):
        if collision.open:
            await collisions.end(change, collision, how, work.id, work.person_id)
    change.do(_DELETE, work=work.id)


async def delete_idle_work(janitor: Caller) -> None:
    before = janitor.services.clock.now() - IDLE_AFTER

    async def delete(id: str, change: Change) -> None:
        for work in await janitor.records(Work, _IDLE, before=before, id=id):
            await drop(change, work)

    for work in await janitor.records(Work, _IDLE, before=before, id=None):
        await transact("delete idle work", janitor, partial(delete, work.id))
