"""Tracks a run's edits, and warns the agent when they undo a fix or repeat a failed change."""

from collections.abc import Container, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from mycelium.adapters.errors import Refused
from mycelium.adapters.hooks.clients import HookCall
from mycelium.adapters.hooks.context import Context
from mycelium.adapters.hooks.queries import Part
from mycelium.adapters.hooks.run_edits import RunEdits
from mycelium.adapters.hooks.run_state import RunState
from mycelium.adapters.hooks.watchdog import allowed_seconds
from mycelium.adapters.local import repo as repos
from mycelium.adapters.local.checkout import Checkout, footprint_input
from mycelium.adapters.local.repo import Repo
from mycelium.common.code import lines
from mycelium.common.code.footprint import FileFootprint

_CHECK = """check(footprint: $work, branch: $branch) {
  warnings { id: subjectId kind path brief } overridden { warning { id: subjectId } }
}"""
_ON_PURPOSE = (
    "If that is a mistake, take it back. If it is on purpose, say why, once: call Mycelium's `check` tool with "
    '`override` and `reason`, or run: mycelium check --override ID --reason "why"'
)
_MAX_WARNINGS = 3
_EARLIER_FILES = 20
"""How many of the run's other files are checked with an edit, so that code which moves between them is not missed."""
_LINES_READ = 60
"""Reading more of a file than this says little about which of its lines the agent cares for."""


class Work(NamedTuple):
    """The part of a checkout's work that has changed since it was last checked."""

    repo: Repo
    files: list[FileFootprint]
    edited: list[FileFootprint]
    """The files that a tool named, as opposed to those that a shell command may have changed."""
    on_default_branch: bool

    @property
    def query(self) -> Part:
        work = footprint_input(self.repo, self.files)
        return Part(_CHECK, {"work": ("FootprintInput!", work), "branch": ("String", self.repo.branch)})


def checkout_of(repo: Repo) -> Checkout:
    return Checkout(repo, seconds=allowed_seconds() / 3)


def edits_of(call: HookCall, repo: Repo) -> RunEdits:
    return RunEdits(call.run_id, checkout_of(repo))


def note_edits(call: HookCall, run: RunState, edited: Sequence[tuple[Repo, str]]) -> None:
    for repo in dict.fromkeys(repo for repo, _ in edited):
        paths = [path for own, path in edited if own == repo]
        with suppress(Refused):
            edits_of(call, repo).add(paths)
        if (waiting := run.unchecked.get(str(repo.root))) != []:
            run.unchecked[str(repo.root)] = list(dict.fromkeys([*(waiting or ()), *paths]))[-_EARLIER_FILES:]


def note_command(call: HookCall, run: RunState, repo: Repo) -> bool:
    """Returns whether the command changed the checkout."""
    with suppress(Refused):
        if edits_of(call, repo).add_changed_by_command():
            run.unchecked[str(repo.root)] = []
            return True
    return False


def unchecked_work(call: HookCall, root: str, paths: list[str]) -> Work | None:
    """The work since the default branch in these files, or in all. None if it has no changed lines, or git fails."""
    if (repo := repos.find(root)) is None:
        return None
    with suppress(Refused):
        edits = edits_of(call, repo)
        checkout, wanted = edits.checkout, paths and [*paths, *list(edits.before)[-_EARLIER_FILES:]]
        others = () if paths else edits.edited_by_other_runs()  # This agent must not be told to take those back.
        changes = (file for file in checkout.changes(checkout.base, wanted) if file.path not in others)
        files = [file for file in checkout.footprint(changes) if file.size]
        return (
            Work(repo, files, [file for file in files if file.path in paths], checkout.is_on_default_branch)
            if files
            else None
        )
    return None


def read_files(call: HookCall, repo: Repo, paths: Sequence[str]) -> list[FileFootprint]:
    """The files that the agent has just read, with the lines that it saw if those are few."""
    found = []
    for path in paths:
        text = (Checkout(repo).text(path) or "").split("\n")[call.read_range]
        seen = lines.hashes(path, text) if len(text) <= _LINES_READ else ()
        found.append(FileFootprint(path, context=frozenset(filter(None, seen))))
    return found


def add_warnings(context: Context, told: Container[str], work: Work, check: dict[str, Any]) -> None:
    """Add the warnings that this agent has not had. Their memories are then not injected as related ones too."""
    context.told += [each["warning"]["id"] for each in check["overridden"]]
    new = [warning for warning in check["warnings"] if f"{warning['kind']}:{warning['id']}" not in told]
    for warning in new[:_MAX_WARNINGS]:
        verb = "undoes" if warning["kind"] == "UNDOES_FIX" else "repeats what failed in"
        reason = f"the work in {warning['path']} {verb} {warning['id']}"
        context.add(warning["brief"], [reason], [warning["id"], f"{warning['kind']}:{warning['id']}"])
    if more := len(new[_MAX_WARNINGS:]):
        context.add(f"`mycelium check` lists {more} more.", (), [f"{each['kind']}:{each['id']}" for each in new])
    if new:
        context.add(_ON_PURPOSE)
        context.warned = work, [warning["id"] for warning in new[:_MAX_WARNINGS]]


def record_shown(run: RunState, work: Work, ids: list[str]) -> None:
    from mycelium.adapters.hooks import warning_recorder

    warning_recorder.start(
        {
            "subjectIds": ids,
            "footprint": footprint_input(work.repo, work.files),
            "branch": work.repo.branch,
            "onDefaultBranch": work.on_default_branch,
            "sessionId": run.place_sessions.get(str(work.repo.common_dir)),
        }
    )
