"""Describes a simulated agent's edit to a fictional file, with the code that describes a real one."""

import secrets
from collections.abc import Collection, Mapping
from dataclasses import dataclass

from mycelium.adapters.client import BlockInput, Client, CodeWarning, FootprintInput, WorkFileInput, WorkInput
from mycelium.adapters.local import interfaces, symbols
from mycelium.common.code import diff, footprint, gaps
from mycelium.seed.fleet.roster import Edit, read_code
from mycelium.seed.script import PROJECT


@dataclass(frozen=True)
class _Tree:
    files: Mapping[str, str]

    @property
    def paths(self) -> Collection[str]:
        return self.files.keys()

    def text(self, path: str) -> str | None:
        return self.files.get(path)


def between(path: str, before: str, after: str) -> FootprintInput:
    change = diff.between(path, before, after)
    file = symbols.with_symbols(footprint.of_file(change, after), change, after)
    return {"project": PROJECT, "files": [file.as_input()]}


def of_edit(path: str, edit: Edit) -> FootprintInput:
    before = read_code()[path]
    return between(path, before, before.replace(edit.old, edit.new))


async def check(client: Client, session_id: str, edit: FootprintInput, branch: str) -> list[CodeWarning]:
    """Check an edit and record its warnings, as a hook does."""
    if warnings := (await client.check(edit, branch=branch)).warnings:
        await client.record_warnings([each.subject_id for each in warnings], edit, branch=branch, session_id=session_id)
    return warnings


def work_of(path: str, edit: Edit) -> WorkInput:
    before = read_code()[path]
    return work_between(path, before, before.replace(edit.old, edit.new), edit.branch)


def work_between(path: str, before: str, after: str, branch: str) -> WorkInput:
    """The change as the work in a new worktree."""
    interface = interfaces.analyse(path, before, after, _Tree(read_code() | {path: after}))
    defined = symbols.definitions(path, after)
    blocks: list[BlockInput] = [
        {
            "first_line": block.first_line,
            "last_line": block.last_line,
            "gaps": " ".join(sorted(block.gaps)),
            "digest": block.digest,
            "symbol": next((one.name for one in defined if one.first_line <= block.first_line <= one.last_line), None),
        }
        for block in gaps.blocks(diff.between(path, before, after).with_context(after))
    ]
    file: WorkFileInput = {
        "path": path,
        "content": gaps.content_digest(after),
        "blocks": blocks,
        "broken": [
            {"name": one.name, "line": one.line, "how": one.how, "new_name": one.new_name, "keys": list(one.keys)}
            for one in interface.broken
        ],
        "used": [{"name": one.name, "line": one.line, "keys": list(one.keys)} for one in interface.used],
    }
    return {"project": PROJECT, "checkout": secrets.token_hex(16), "branch": branch, "files": [file]}
