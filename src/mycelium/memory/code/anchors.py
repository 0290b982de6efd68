"""Anchors tie a memory, attempt, draft or override (their owner) to code. Each is the footprint of one file."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Annotated

from pydantic import BeforeValidator

from mycelium.common.code.footprint import STORED_LINES, FileFootprint, Footprint, main_files, path_key
from mycelium.common.code.freshness import Freshness
from mycelium.common.ids import digest, new_id, only_ids
from mycelium.core.caller import Caller
from mycelium.gate import Change
from mycelium.graph import Read, Record, Step, Time
from mycelium.memory import facets
from mycelium.org import repositories

_OWNERS = {"memory": "Memory", "attempt": "Attempt", "draft": "FixDraft", "override": "Override"}
"""The label for each prefix of an owner's id."""

IN_FILES = "a.path_key IN $paths AND a.project_digest IN $projects"
"""Cypher that selects the anchors `a` in some files. `place` gives its parameters."""

_ADD = {
    prefix: Step(
        f"anchor.add_to_{prefix}",
        f"UNWIND $rows AS row MATCH (o:{label} {{id: row.owner_id}}) CREATE (a:Anchor)-[:ANCHORS]->(o)\n"
        "SET a = row, a.owner_created_at = o.created_at",
    )
    for prefix, label in _OWNERS.items()
}
_DELETE_IN_PROJECTS = Step(
    "anchor.delete_in_projects",
    "MATCH (a:Anchor) WHERE a.owner_id IN $owners AND a.project_digest IN $projects DETACH DELETE a",
)
_DELETE = Step("anchor.delete", "MATCH (a:Anchor) WHERE a.owner_id IN $owners DETACH DELETE a")
_OF_OWNERS = Read(
    "anchor.of_owners", "MATCH (a:Anchor)-[:ANCHORS]->(o) WHERE a.owner_id IN $ids RETURN properties(a) AS node"
)


class Anchor(Record):
    owner_id: str
    part: int
    """0 for the owner's own change. Each of its dead ends has a higher number."""
    main: bool
    """Whether it is one of the `main_files` of the owner's own change."""
    project: str
    project_digest: str
    path: str
    path_key: str
    added: str
    removed: str
    context: str
    repeated: str
    symbols: tuple[str, ...] = ()
    state: Annotated[Freshness | None, BeforeValidator(lambda stored: stored or None)] = None
    """Its code's state on the default branch. None until it has landed there."""
    blob: str | None = None
    """Identifies the file's content when `state` was decided."""
    reported_at: Time | None = None
    """The date of the commit at which `state` was decided. Reports on older commits are ignored."""

    @cached_property
    def footprint(self) -> FileFootprint:
        return FileFootprint.from_fields(vars(self))


@dataclass(frozen=True)
class AnchoredChange:
    """An owner's own change in one project, or one of its dead ends."""

    owner_id: str
    is_dead_end: bool
    anchors: Sequence[Anchor]

    @property
    def footprint(self) -> Footprint:
        return [anchor.footprint for anchor in self.anchors]


def as_changes(anchors: Iterable[Anchor]) -> list[AnchoredChange]:
    groups = defaultdict[tuple[str, int, str], list[Anchor]](list)
    for anchor in anchors:
        groups[anchor.owner_id, anchor.part, anchor.project].append(anchor)
    return [AnchoredChange(owner, part > 0, found) for (owner, part, _), found in sorted(groups.items())]


def add(change: Change, owner_id: str, project: str, changes: Sequence[Footprint], *, landed: bool = False) -> None:
    """Anchor an owner to its own change, `changes[0]`, and to its dead ends, which follow."""
    store(change, build(change, owner_id, project, changes, landed=landed))


def build(change: Change, owner_id: str, project: str, changes: Sequence[Footprint], *, landed: bool) -> list[Anchor]:
    main = {file.path for file in main_files(changes[0])}
    return [
        Anchor(
            id=new_id("anchor"),
            created_at=change.now,
            owner_id=owner_id,
            part=part,
            main=part == 0 and file.path in main,
            project=project,
            project_digest=digest(project),
            path=file.path,
            path_key=path_key(file.path),
            symbols=file.symbols,
            state=Freshness.INTACT if landed and part == 0 else None,
            **{name: " ".join(sorted(getattr(file, name))) for name in STORED_LINES},
        )
        for part, files in enumerate(changes)
        for file in files
    ]


def store(change: Change, anchors: Sequence[Anchor]) -> None:
    for prefix, step in _ADD.items():
        change.do_each(step, [anchor for anchor in anchors if anchor.owner_id.startswith(prefix)])
    facets.anchors_changed(change, (anchor.owner_id for anchor in anchors))


def delete(change: Change, owner_ids: Sequence[str], projects: Sequence[str] | None = None) -> None:
    """Delete the owners' anchors: all of them, or those in the projects that have these digests."""
    if projects is None:
        change.do(_DELETE, owners=owner_ids)
    else:
        change.do(_DELETE_IN_PROJECTS, owners=owner_ids, projects=projects)
    facets.anchors_changed(change, owner_ids)


async def project_digests(caller: Caller, project: str) -> list[str]:
    """The digests of the project's key and of its other addresses, under any of which anchors may be stored."""
    known = await repositories.with_keys(caller, [project])
    return [digest(key) for key in {project, *(key for repository in known for key in repository.keys)}]


async def place(caller: Caller, project: str, footprint: Footprint) -> dict[str, list[str]]:
    """The parameters of `IN_FILES` for the footprint's files, under their present and former paths."""
    paths = {path for file in footprint for path in (file.path, *file.aliases)}
    return {"paths": [path_key(path) for path in paths], "projects": await project_digests(caller, project)}


async def of_owners(caller: Caller, owner_ids: Sequence[str]) -> dict[str, list[Anchor]]:
    found: dict[str, list[Anchor]] = {id: [] for id in owner_ids}
    anchors = await caller.records(Anchor, _OF_OWNERS, ids=ids) if (ids := only_ids(owner_ids)) else []
    for anchor in sorted(anchors, key=lambda anchor: (anchor.part, anchor.path)):
        found[anchor.owner_id].append(anchor)
    return found
