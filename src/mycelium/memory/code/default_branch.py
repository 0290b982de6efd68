"""Importers report what anchored files hold on the default branch, so anchors follow renames and know their state."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Annotated

from pydantic import AfterValidator

from mycelium.common import limits
from mycelium.common.code import freshness
from mycelium.common.code.footprint import path_key
from mycelium.common.code.freshness import Freshness
from mycelium.common.errors import BadArgument, Forbidden
from mycelium.common.ids import digest, new_id
from mycelium.core.caller import Caller
from mycelium.gate import Change, Command, Result, mutation, optional, optional_list, required
from mycelium.gate.command import problem
from mycelium.gate.fields import FilePath, Moment, Name, Project
from mycelium.graph import Step, Unscoped
from mycelium.memory import facets, storage
from mycelium.memory.code import anchors, file_filter, overrides
from mycelium.memory.code.anchors import Anchor
from mycelium.memory.code.guard import CodeWarningKind
from mycelium.memory.code.inputs import LineHashes
from mycelium.memory.code.overrides import Override
from mycelium.memory.records import Memory, MemoryKind
from mycelium.org.repositories import IMPORTERS

_KEY = re.compile("[0-9a-f]{32}")
_FRESHEST_FIRST = [Freshness.INTACT, Freshness.CHANGED, None, Freshness.GONE]
_PROBLEMS = {
    CodeWarningKind.UNDOES_FIX: "An earlier fix in {} was undone on purpose",
    CodeWarningKind.REPEATS_FAILED: "A change in {} that once failed was made again on purpose",
}

_FILES = Unscoped(
    "anchor.files",
    """
    MATCH (a:Anchor) WHERE a.project_digest IN $projects AND a.path_key > $after
    WITH a.path_key AS key, collect(DISTINCT coalesce(a.blob, '')) AS blobs
    RETURN key, blobs ORDER BY key LIMIT $first
    """,
)
_IN_FILES = Unscoped("anchor.all_in_files", f"MATCH (a:Anchor) WHERE {anchors.IN_FILES} RETURN properties(a) AS node")
_OVERRIDES = Unscoped(
    "override.with_anchors",
    """
    MATCH (o:Override)-[:OVERRIDES]->(subject) WHERE o.id IN $ids
    RETURN properties(o) AS override, subject.scope AS scope, subject.component_ids AS components,
           [(o)<-[:ANCHORS]-(a:Anchor) | properties(a)] AS anchors
    """,
)
_UPDATE = Step("anchor.update", "UNWIND $rows AS row MATCH (a:Anchor {id: row.id}) SET a += row")


@dataclass(frozen=True)
class AnchoredFile:
    key: str
    blob: str | None


async def anchored_files(caller: Caller, project: str, first: int, after: str | None) -> list[AnchoredFile]:
    """Files go by a digest of their path, because the importer may not see the memories that are anchored in them."""
    if caller.role not in IMPORTERS:
        raise Forbidden(f"A key with the role {caller.role} may not call anchoredFiles. It needs ADMIN or CI.")
    limits.check_range("first", first, 0, limits.RESTORE_BATCH)
    if after is not None and not _KEY.fullmatch(after):
        raise BadArgument("`after` must be the `key` of the last file that you got.")
    projects = await anchors.project_digests(caller, await file_filter.key(caller, project))
    rows = await caller.read(_FILES, projects=projects, after=after or "0", first=first)
    return [AnchoredFile(row["key"], row["blobs"][0] or None if len(row["blobs"]) == 1 else None) for row in rows]


def _key(text: str) -> str:
    if not _KEY.fullmatch(text):
        raise problem("INVALID", "`key` must be one that `anchoredFiles` gave.")
    return text


class FileVersionInput(Command):
    """A file on the default branch."""

    path: FilePath = required("Its path from the repository's root.")
    lines: LineHashes | None = optional("The hashes of all its lines, with spaces between. Leave out if unknown.")


class AnchoredFileInput(Command):
    """What has become of a file that has anchors."""

    key: Annotated[str, AfterValidator(_key)] = required("Its `key` in `anchoredFiles`.")
    blob: Name = required("Any text that changes when `versions` do. `anchoredFiles` returns it.")
    versions: list[FileVersionInput] = optional_list(
        "The file itself, and any that it was renamed to. With none, it was deleted.", max_length=limits.LIST_ITEMS
    )


class ReportDefaultBranch(Command):
    """The state of some anchored files at one commit. The lines are compared with anchors, and not stored."""

    project: Project = required("The repository's address, in any spelling.")
    committed_at: Moment = required("The commit's date. A report on an older commit than the last changes nothing.")
    files: list[AnchoredFileInput] = required("Up to 500 files.", max_length=limits.IMPORT_BATCH)


@mutation(roles=IMPORTERS, large=True)
async def report_default_branch(change: Change, command: ReportDefaultBranch) -> Result:
    files, at = {file.key: file for file in command.files}, min(command.committed_at, change.now)
    projects = await anchors.project_digests(change.caller, command.project)
    stored = await change.caller.records(Anchor, _IN_FILES, paths=list(files), projects=projects)
    current = [each for each in stored if each.reported_at is None or each.reported_at <= at]
    updated = [_updated(each, files[each.path_key]).model_copy(update={"reported_at": at}) for each in current]
    fields = {"id", "path", "path_key", "state", "blob", "reported_at"}
    change.do_each(_UPDATE, [anchor.model_dump(include=fields) for anchor in updated])
    pairs = zip(current, updated, strict=True)
    facets.anchors_changed(
        change, (new.owner_id for old, new in pairs if (old.path, old.state) != (new.path, new.state))
    )
    await _turn_merged_overrides_into_memories(change, [a for a in updated if a.owner_id.startswith("override")])
    return {}


def _updated(anchor: Anchor, file: AnchoredFileInput) -> Anchor:
    """Move the anchor to the version with most of its code, as a renamed file's old path may be in use again."""
    own = anchor.footprint.reversed() if anchor.part else anchor.footprint  # A dead end's old lines are still there.
    states = {v.path: None if v.lines is None else freshness.of_file(own, v.lines) for v in file.versions}
    states = states or {anchor.path: freshness.of_file(own, None)}
    path = min(states, key=lambda path: (_FRESHEST_FIRST.index(states[path]), path != anchor.path))
    has_landed = anchor.part == 0 and (anchor.state or states[path] is Freshness.INTACT)
    state = (states[path] or anchor.state) if has_landed else None
    return anchor.model_copy(update={"path": path, "path_key": path_key(path), "state": state, "blob": file.blob})


async def _turn_merged_overrides_into_memories(change: Change, updated: Sequence[Anchor]) -> None:
    """An override is merged once its lines are on the default branch. Its reason then supersedes the overridden fix."""
    ids = sorted({anchor.owner_id for anchor in updated if anchor.state is Freshness.INTACT})
    latest = {anchor.id: anchor for anchor in updated}
    for row in await change.caller.read(_OVERRIDES, ids=ids) if ids else []:
        own = [latest.get(each["id"]) or Anchor.model_validate(each) for each in row["anchors"]]
        if any(anchor.state is not Freshness.INTACT for anchor in own):
            continue
        override, directory = Override.model_validate(row["override"]), change.caller.directory
        components = [directory.components[id] for id in row["components"]]
        memory = Memory(
            id=new_id("memory"),
            created_at=change.now,
            kind=MemoryKind.FIX,
            problem=_PROBLEMS[override.kind].format(own[0].path),
            solution=override.reason,
            fingerprint=digest(override.id),
            supersedes_ids=(override.subject_id,) if override.replaces_subject else (),
            **storage.origin_fields(
                directory.people[override.person_id], row["scope"], components, None, own[0].project
            ),
        )
        change.assume(overrides.AS_READ, override)
        change.lend_scopes([memory.scope])
        change.do(overrides.DELETE, ids=[override.id])
        await storage.store(change, [storage.NewMemory(memory, supersede_reason=override.reason, is_merged=True)])
        anchors.store(change, [anchor.model_copy(update={"owner_id": memory.id}) for anchor in own])
