"""A piece of work and its files, and how to find the files of others that may collide with them."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from pydantic import BaseModel

from mycelium.common.code.footprint import path_key
from mycelium.common.code.paths import is_routinely_shared
from mycelium.common.ids import digest, new_id
from mycelium.coordination.work.inputs import BreakKind, WorkFileInput, WorkInput
from mycelium.core.caller import Caller
from mycelium.core.visibility import ORG, scopes_of
from mycelium.graph import Packed, Read, Record, Time, Unchanged

MARKED = """UNWIND $marks AS mark MATCH (any f:WorkFile) WHERE mark IN f.marks
    WITH DISTINCT f MATCH (f)-[:CHANGED_IN]->(w:Work) WHERE w.place <> $place"""
"""Cypher for the files `f` of other works `w` that have any of `$marks`. As one MATCH, it would scan every work."""
CHANGING = """UNWIND $marks AS mark MATCH (any f:WorkFile) WHERE mark IN f.marks
WITH DISTINCT f MATCH (f)-[:CHANGED_IN]->({work}:Work)"""
"""A Cypher template for the works that change one file, whose `$marks` come from `Marks.of_any_file_at`."""
FILE_FIELDS = """f {
    .id, .created_at, .work_id, .path, .aliases, .blocks, .broken, .used, .added, .removed, .content, .digest, .merged
    }"""

_BY_ID = Read("work.by_id", "MATCH (w:Work) WHERE w.id IN $ids RETURN properties(w) AS node")
_FILES = Read(
    "work.files", f"MATCH (f:WorkFile)-[:CHANGED_IN]->(w:Work) WHERE w.id IN $ids RETURN {FILE_FIELDS} AS node"
)
_FILES_BY_ID = Read(
    "work.files_by_id", f"MATCH (f:WorkFile)-[:CHANGED_IN]->(w:Work) WHERE f.id IN $ids RETURN {FILE_FIELDS} AS node"
)
_MARKED = Read("work.marked", f"{MARKED}\nWITH DISTINCT f RETURN {FILE_FIELDS} AS node")
_SESSIONS = Read(
    "work.sessions",
    """
    MATCH (w:Work) WHERE w.id IN $ids
    WITH w MATCH (s:Session)-[:WORKS_IN]->(w) WHERE s.state <> 'ENDED'
    RETURN w.id AS work, s.id AS session ORDER BY s.seen_at DESC
    """,
)
AS_READ = Unchanged("work.as_read", "Work", "version")


class PullRequest(BaseModel, frozen=True):
    number: int
    url: str
    head: str
    author: str
    by_outsider: bool


class Work(Record):
    """One branch of one checkout, or an open pull request.

    A checkout's work has its sessions' scope, so sessions with different scopes have one each.
    """

    scope: str
    project: str
    checkout: str
    """A digest of the checkout's own id, which is never shown."""
    place: str
    """A digest of the checkout and the branch. Works in one place never collide."""
    branch: str | None = None
    base: str | None = None
    commits: tuple[str, ...] = ()
    session_id: str | None = None
    """The session that reported it last."""
    person_id: str | None = None
    """That session's person, or the pull request's author if they are in the org."""
    pull_request: Packed[PullRequest] | None = None
    repository_id: str | None = None
    """For a pull request: the repository whose audience it has."""
    active_at: Time
    version: int = 1

    def is_same_branch_as(self, other: "Work") -> bool:
        """Whether one is the pull request of the other's branch. They are then two states of one change."""
        return bool(self.pull_request) != bool(other.pull_request) and bool(self.branch) and self.branch == other.branch


class Block(BaseModel, frozen=True):
    first_line: int
    last_line: int
    gaps: frozenset[str]
    digest: str
    symbol: str | None = None
    commit: str | None = None


class Symbol(BaseModel, frozen=True):
    """A broken symbol, which has `how`, or a newly used one."""

    name: str
    line: int
    keys: frozenset[str]
    how: BreakKind | None = None
    new_name: str | None = None
    commit: str | None = None


class WorkFile(Record):
    """Never updated, but for `merged`: a change replaces it, so its id stands for its content."""

    work_id: str
    path: str
    aliases: tuple[str, ...] = ()
    blocks: Packed[tuple[Block, ...]]
    broken: Packed[tuple[Symbol, ...]]
    used: Packed[tuple[Symbol, ...]]
    added: str
    removed: str
    content: str | None = None
    digest: str
    merged: bool = False
    """Whether someone has seen its lines on the default branch. It then has no marks, and collides with nothing."""

    @property
    def paths(self) -> set[str]:
        return {self.path, *self.aliases}

    @property
    def is_exempt(self) -> bool:
        return is_routinely_shared(self.path)


def place_of(project: str, checkout: str | None, branch: str | None) -> str:
    return digest(project, checkout, branch)


def id_of(place: str, scope: str) -> str:
    return f"work_{digest(place, scope)[:20]}"


def new_work(given: WorkInput, scope: str, person_id: str, session_id: str | None, now: datetime) -> Work:
    place = place_of(given.project, given.checkout, given.branch)
    return Work(
        id=id_of(place, scope),
        created_at=now,
        active_at=now,
        scope=scope,
        checkout=digest(given.project, given.checkout),
        place=place,
        person_id=person_id,
        session_id=session_id,
        **given.model_dump(include={"project", "branch", "base", "commits"}),
    )


def new_file(given: WorkFileInput, work: Work) -> WorkFile:
    fields: dict[str, Any] = vars(given) | {
        name: [vars(each) for each in getattr(given, name)] for name in ("blocks", "broken", "used")
    }
    fields |= {name: " ".join(sorted(fields[name] or ())) for name in ("added", "removed")}
    content = fields | {"blocks": [block | {"gaps": sorted(block["gaps"])} for block in fields["blocks"]]}
    return WorkFile(id=new_id("file"), created_at=work.active_at, work_id=work.id, digest=digest(content), **fields)


class Marks:
    """The index terms of one project's files: one for each path, touched gap, broken symbol and used symbol."""

    def __init__(self, project: str) -> None:
        self._project = digest(project)[:10]

    def of_paths(self, paths: Iterable[str]) -> list[str]:
        return [f"{self._project}f{path_key(path)[:12]}" for path in paths]

    def of_any_file_at(self, path: str) -> list[str]:
        """Unlike `of_paths`, these also find an exempt file, which is listed but never compared."""
        return [*self.of_paths([path]), self._of_exempt_path(path)]

    def _of_exempt_path(self, path: str) -> str:
        return f"{self._project}x{path_key(path)[:12]}"

    def held_by(self, file: WorkFile) -> list[str]:
        if file.is_exempt:
            return [self._of_exempt_path(path) for path in file.paths]
        return [
            *self.of_paths(file.paths),
            *self._gaps(file),
            *self._keys("b", file.broken),
            *self._keys("u", file.used),
        ]

    def sought_by(self, files: Iterable[WorkFile]) -> list[str]:
        """Its own breaks are sought among others' too, because two works that make the same break do not collide."""
        return sorted(
            {
                mark
                for file in files
                if not file.is_exempt
                for mark in (
                    *self._gaps(file),
                    *self._keys("u", file.broken),
                    *self._keys("b", file.used + file.broken),
                )
            }
        )

    def _gaps(self, file: WorkFile) -> set[str]:
        return {f"{prefix}{gap}" for prefix in self.of_paths(file.paths) for block in file.blocks for gap in block.gaps}

    def _keys(self, kind: str, symbols: Iterable[Symbol]) -> set[str]:
        return {f"{self._project}{kind}{digest(key)[:16]}" for symbol in symbols for key in symbol.keys}


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Work]:
    return await caller.by_id(Work, _BY_ID, ids)


async def files_by_id(caller: Caller, ids: Sequence[str]) -> dict[str, WorkFile]:
    return await caller.by_id(WorkFile, _FILES_BY_ID, ids)


async def files_of(caller: Caller, work_ids: Sequence[str]) -> dict[str, list[WorkFile]]:
    found: dict[str, list[WorkFile]] = {id: [] for id in work_ids}
    for file in sorted(await caller.records(WorkFile, _FILES, ids=list(work_ids)), key=lambda file: file.path):
        found[file.work_id].append(file)
    return found


async def marked(caller: Caller, marks: Sequence[str], place: str) -> list[WorkFile]:
    return await caller.records(WorkFile, _MARKED, marks=marks, place=place) if marks else []


async def session_ids_of(caller: Caller, work_ids: Sequence[str]) -> dict[str, list[str]]:
    """The sessions in each work that have not ended, the most recently active first."""
    rows = await caller.read(_SESSIONS, ids=list(work_ids)) if work_ids else []
    return {id: [row["session"] for row in rows if row["work"] == id] for id in work_ids}


def may_be_compared(caller: Caller, own: Work, other: Work) -> bool:
    """Each side must be able to see the other, and one scope must lie within the other, which the collision gets."""
    is_nested = other.scope in (ORG, own.scope, own.person_id) or own.scope in (ORG, own.person_id)
    is_mutual = _may_see(caller, own, other) and _may_see(caller, other, own)
    return is_nested and is_mutual and not own.is_same_branch_as(other)


def _may_see(caller: Caller, viewer: Work, seen: Work) -> bool:
    """A pull request sees what its repository's audience does, whoever imports it."""
    if viewer.pull_request or seen.scope == ORG:
        return seen.scope in (ORG, viewer.scope)
    people = caller.directory.people
    return bool(viewer.person_id and viewer.person_id in people and seen.scope in scopes_of(people[viewer.person_id]))
