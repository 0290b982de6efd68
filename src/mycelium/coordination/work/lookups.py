"""Questions about others' work that store nothing: what a piece of work collides with, and who else is in a file."""

from collections.abc import Sequence
from dataclasses import dataclass

from mycelium.common import limits
from mycelium.common.ids import digest
from mycelium.coordination import leases
from mycelium.coordination.leases import Lease
from mycelium.coordination.work import records, reporting
from mycelium.coordination.work.findings import CollisionKind, Finding
from mycelium.coordination.work.inputs import WorkInput
from mycelium.coordination.work.records import Marks, Work, WorkFile
from mycelium.core import session
from mycelium.core.caller import Caller
from mycelium.core.paging import Listing, Page
from mycelium.core.session import AS_NODE, Session
from mycelium.core.visibility import ORG
from mycelium.gate import Command, Raw, optional, required
from mycelium.gate.fields import FilePath, Identifier, Name, Project
from mycelium.graph import Read
from mycelium.memory.code import file_filter

_NEARBY = 50

_IN_FILES = Read(
    "work.in_files",
    f"{records.MARKED}\nWITH DISTINCT f, w ORDER BY w.active_at DESC LIMIT {_NEARBY}\n"
    f"RETURN {records.FILE_FIELDS} AS node",
)
_ON_COMPONENTS = Read(
    "session.on_components",
    "MATCH (n:Session {state: 'LIVE'}) WHERE any(id IN n.component_ids WHERE id IN $components)\n"
    f"RETURN {AS_NODE} ORDER BY n.seen_at DESC LIMIT {_NEARBY + 1}",
)
_TOUCHING = Read(
    "session.touching",
    """
    MATCH (f:File)<-[:TOUCHES]-(n:Session)
    WHERE f.digest IN $files AND n.state = 'LIVE' AND n.project_key IN ['', $project]
      AND NOT coalesce(n.reports_work, false)
    RETURN n.id AS session, coalesce(n.run_digest, n.id) AS run, n.person_id AS person, f.path AS path LIMIT 10
    """,
)
_WITH_FILES = Listing(
    Work,
    "work.list",
    "MATCH (n:Work)<-[:CHANGED_IN]-(f:WorkFile) WHERE NOT f.merged AND ($project = '' OR n.project = $project)",
)
_IN_FILE = Listing(Work, "work.in_file", records.CHANGING.format(work="n"))


@dataclass(frozen=True)
class Encounter:
    """One thing that a piece of work has in common with someone else's."""

    kind: CollisionKind
    session_id: str | None
    person_id: str | None
    path: str | None = None
    work: Work | None = None
    file_id: str | None = None
    """The other side's file, which may turn out to be merged already."""
    finding: Finding | None = None


@dataclass(frozen=True)
class WorkComparison:
    encounters: Sequence[Encounter]
    stored_files: Sequence[WorkFile]
    is_hidden: bool


async def compare_work(caller: Caller, raw: Raw, session_id: str | None, *, with_nearby: bool) -> WorkComparison:
    given = await WorkInput.of_argument(caller, "work", raw)
    own = None if session_id is None else await session.own(caller, session_id)
    work = records.new_work(given, own.scope if own else ORG, caller.person.id, session_id, caller.services.clock.now())
    seen = await reporting.compare(caller, work, given.files)
    encounters = []
    for other_id, found in seen.found.items():
        other = seen.others[other_id]
        for finding in found if other_id not in seen.repeats else ():
            path, file_id = finding.place_in(seen.work.id).path, finding.place_in(other_id).file_id
            encounters.append(Encounter(finding.kind, other.session_id, other.person_id, path, other, file_id, finding))
    if with_nearby:
        encounters += await _nearby(caller, seen, own, encounters)
    return WorkComparison(encounters, [file for file in seen.stored_files if not file.merged], seen.work.scope != ORG)


async def _nearby(
    caller: Caller, seen: reporting.Comparison, own: Session | None, worse: Sequence[Encounter]
) -> list[Encounter]:
    """Works in the same files, then live sessions on the same components."""
    work, paths = seen.work, [file.path for file in seen.files if not (file.merged or file.is_exempt)]
    colliding = {(each.session_id or each.work, each.path) for each in worse}
    found = [
        each
        for each in await _changing(caller, work.project, paths, work.place, work.branch)
        if each.work
        and records.may_be_compared(caller, work, each.work)
        and each.work.id not in seen.repeats
        and (each.session_id or each.work, each.path) not in colliding
    ]
    components = {
        *(own.component_ids if own else ()),
        *(c.id for c in caller.directory.components_at(work.project, paths)),
    }
    listed = {each.session_id for each in (*worse, *found)}
    listed.update((await records.session_ids_of(caller, [work.id]))[work.id])
    for other in await caller.records(Session, _ON_COMPONENTS, components=sorted(components)) if components else []:
        if other.id not in listed and other.receives_for_person and (own is None or other.run != own.run):
            found.append(Encounter(CollisionKind.NEARBY, other.id, other.person_id))
    return found[:_NEARBY]


async def _changing(
    caller: Caller, project: str, paths: Sequence[str], place: str, branch: str | None
) -> list[Encounter]:
    """Leaves out the pull request of the caller's own branch, and of any branch whose checkout is listed."""
    files = (
        await caller.records(WorkFile, _IN_FILES, marks=Marks(project).of_paths(paths), place=place) if paths else []
    )
    works = await records.by_id(caller, [file.work_id for file in files])
    found = [(work, min(file.paths.intersection(paths)), file) for file in files if (work := works.get(file.work_id))]
    checked_out = {(work.branch, path) for work, path, _ in found if not work.pull_request}
    return [
        Encounter(CollisionKind.NEARBY, work.session_id, work.person_id, path, work, file.id)
        for work, path, file in found
        if not (work.pull_request and work.branch and (work.branch == branch or (work.branch, path) in checked_out))
    ]


class FilesInput(Command):
    """Some files, as seen from one checkout."""

    project: Project = required("The repository's address, in any spelling.")
    paths: list[FilePath] = required("The files, from the repository's root.", max_length=limits.LIST_ITEMS)
    checkout: Name | None = optional("As for `reportWork`, so that the checkout's own work is left out.")
    branch: Identifier | None = optional("The branch that is checked out.")


@dataclass(frozen=True)
class FileUsers:
    changing: Sequence[Encounter]
    leases: Sequence[Lease]


async def file_users(caller: Caller, raw: Raw, session_id: str | None) -> FileUsers:
    given = await FilesInput.of_argument(caller, "files", raw)
    own = None if session_id is None else await session.own(caller, session_id)
    place = records.place_of(given.project, given.checkout, given.branch)
    changing = await _changing(caller, given.project, given.paths, place, given.branch)
    touching = await caller.read(_TOUCHING, files=[digest(path) for path in given.paths], project=given.project)
    changing += [
        Encounter(CollisionKind.NEARBY, row["session"], row["person"], row["path"])
        for row in touching
        if own is None or row["run"] != own.run
    ]
    held = [
        lease for lease in await leases.active_in_project(caller, given.project) if own is None or lease.run != own.run
    ]
    return FileUsers(changing, [each for each in held if any(each.blocks(path, is_file=True) for path in given.paths)])


async def works(caller: Caller, first: int, after: str | None, project: str | None, file: str | None) -> Page[Work]:
    if file is not None:
        place = await file_filter.one(caller, project, file)
        return await _IN_FILE.page(caller, first, after, marks=Marks(place.project).of_any_file_at(place.path))
    return await _WITH_FILES.page(caller, first, after, project=await file_filter.optional_key(caller, project))
