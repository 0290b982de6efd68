"""Asks git which files were added, edited, renamed or deleted, in commits and in the working tree."""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from itertools import groupby

from mycelium.adapters.errors import Refused
from mycelium.adapters.importers.git.log import History
from mycelium.adapters.importers.git.objects import Objects
from mycelium.adapters.local.repo import USUAL_BRANCHES

_RAW = ["--raw", "-z", "--no-abbrev", "--no-relative", "--no-ext-diff", "--no-color", "--ignore-submodules"]
_LOG = ["log", *_RAW, "--format=%H %ct", "--root", "--no-follow", "--no-show-signature", "--no-notes", "--stdin"]
_RENAMES = ["--find-renames", "-l10000"]
_REFS = ["--exclude=refs/stash", "--all", "FETCH_HEAD"]


@dataclass(frozen=True)
class FileChange:
    commit: str
    """Empty for an uncommitted change."""
    time: int
    """The commit's Unix time, or 0 for an uncommitted change."""
    status: str
    """git's status letter: A, M, D, R and so on."""
    path: str
    blob: str
    source: str | None = None
    """For a rename, the old path."""
    former_blob: str = ""


@dataclass(frozen=True)
class Deletion:
    """A commit that deletes or renames files."""

    sha: str
    time: int
    deleted: dict[str, str]
    """The blob of each, by path."""
    added: dict[str, str]

    def renames(self, objects: Objects) -> dict[str, str | None]:
        """Without the commit's diff, only a file that moved unchanged can be followed. The others give None."""
        if not self.added:
            return {}
        if (files := objects.diff(self.sha)) is not None:
            return {file.former_path: file.path for file in files if file.former_path}
        by_blob = {blob: path for path, blob in self.added.items()}
        return {path: by_blob.get(blob) for path, blob in self.deleted.items()}


def literal(path: str) -> str:
    return f":(top,literal){path}" if path else ":(top)"


class Changes:
    def __init__(self, history: History) -> None:
        self._git, self._stream, self.head = history.git, history.stream, history.tip
        self.is_ancestor = cache(self._is_ancestor)
        self.is_reachable = cache(self._is_reachable)

    def log(self, paths: Iterable[str], *, on_any_branch: bool = False) -> list[FileChange]:
        """The committed changes to these files and folders, oldest first. A rename is a deletion and an addition."""
        if not self.head:
            return []
        lines = [self.head, "--", *(literal(path) for path in paths if "\n" not in path)]
        options = ["--no-renames", "--reverse", "--date-order", "--full-history", "-c", *["--all"] * on_any_branch]
        return list(_parse_raw(self._git(*_LOG, *options, input="\n".join(lines) + "\n"))) if lines[2:] else []

    def deletions(self, *, after: str = "", newest_first: bool = False) -> Iterator[Deletion]:
        """The commits that delete or rename files, leaving out `after` and its ancestors."""
        options = ["--no-renames", "--date-order", "--diff-filter=AD", *["--reverse"] * (not newest_first)]
        listed = self._stream(*_LOG[:-1], *options, self.head, *[f"^{after}"] * bool(after), "--")
        for commit, group in groupby(_parse_fields(map(os.fsdecode, listed)), lambda change: change.commit):
            files = list(group)
            if deleted := {file.path: file.former_blob for file in files if file.status == "D"}:
                added = {file.path: file.blob for file in files if file.status == "A"}
                yield Deletion(commit, files[0].time, deleted, added)

    def renames(self, commits: Iterable[str], pathspecs: Sequence[str]) -> list[FileChange]:
        if not (wanted := list(commits)):
            return []
        shown = self._git(*_LOG, *_RENAMES, "--no-walk", input="\n".join([*wanted, "--", *pathspecs]) + "\n")
        return [change for change in _parse_raw(shown) if change.source]

    def uncommitted(self, pathspecs: Sequence[str]) -> list[FileChange]:
        """Changes to tracked files since HEAD. Files outside a sparse checkout do not count as deleted."""
        if not self.head:
            return []
        words = ["-c", "diff.autoRefreshIndex=true", "diff", *_RAW, *_RENAMES, self.head, "--", *pathspecs]
        return list(_parse_raw(self._git(*words, GIT_OPTIONAL_LOCKS="0")))

    @cached_property
    def blobs(self) -> dict[str, str]:
        """The blob hash of each file in HEAD, by path."""
        entries = self._git("ls-tree", "-r", "-z", "--full-tree", self.head).split("\0")[:-1] if self.head else []
        return {path: facts.split()[2] for facts, _, path in (entry.partition("\t") for entry in entries)}

    def content(self, blob: str) -> bytes:
        """The blob's content, or b"" if the clone lacks it."""
        try:
            return self._git("cat-file", "blob", blob).encode(errors="surrogateescape")
        except Refused:
            return b""

    def has(self, commit: str) -> bool:
        return self.is_ancestor(commit, commit)

    def _is_ancestor(self, commit: str, of: str) -> bool:
        """A commit counts as its own ancestor. False if the clone lacks either commit."""
        if not re.fullmatch("[0-9a-f]{40,64}", commit) or not of:
            return False
        try:
            self._git("merge-base", "--is-ancestor", commit, of, GIT_NO_LAZY_FETCH="1")
        except Refused:
            return False
        return True

    def _is_reachable(self, commit: str) -> bool:
        """Whether the commit is reachable from a branch, tag, worktree or FETCH_HEAD. The stash does not count."""
        return self.has(commit) and not self._git("rev-list", "-1", "--ignore-missing", commit, "--not", *_REFS, "--")

    def dropped_paths(self, path: str) -> set[str]:
        """The files at or below `path` that were changed by commits which are now reachable only from the reflog."""
        words = [*_LOG, "--no-renames", "--ignore-missing", "--reflog", "--not", *_REFS, "--", literal(path)]
        return {change.path for change in _parse_raw(self._git(*words, input=""))} if self.head else set()

    def lags_default_branch(self, path: str) -> bool:
        """Whether the default branch has a change to the file that HEAD lacks."""
        return bool(self._git("rev-list", "-1", *self._default_branch[1], f"^{self.head}", "--", literal(path)))

    @cached_property
    def default_branch_time(self) -> int:
        """The commit time of the default branch's tip. Remote refs win, as a local commit proves no recent fetch."""
        refs = self._default_branch[1]
        refs = [ref for ref in refs if ref.startswith("refs/remotes/")] or refs
        times = self._git("for-each-ref", "--format=%(committerdate:unix)", *refs).split() if refs else []
        return max(map(int, times), default=0)

    @cached_property
    def default_branch_tips(self) -> list[str]:
        """The commits that the default branch's refs point at: `origin`'s, other remotes', then the local one."""
        refs = sorted(self._default_branch[1], key=lambda ref: ("/remotes/origin/" not in ref, "/remotes/" not in ref))
        return self._git("rev-parse", *refs).split() if refs else []

    def is_on_default_branch(self, commit: str | None) -> bool:
        """Pass None for an uncommitted change, which counts only if the default branch is checked out."""
        checked_out, refs = self._default_branch
        return checked_out or (commit is not None and any(self.is_ancestor(commit, ref) for ref in refs))

    @cached_property
    def _default_branch(self) -> tuple[bool, list[str]]:
        """(Whether it is checked out, its refs). Picks the remote's HEAD, else a usual name, else the only branch."""
        lines = self._git("for-each-ref", "--format=%(refname) %(symref) %(HEAD)", "refs/heads", "refs/remotes")
        rows = [line.split(" ", 2) for line in lines.splitlines()]
        names = {ref: re.sub("refs/(?:heads|remotes/[^/]+)/", "", ref, count=1) for ref, link, _ in rows if not link}
        links = sorted((ref != "refs/remotes/origin/HEAD", link) for ref, link, _ in rows if link in names)
        only = [name for ref, name in names.items() if len(names) == 1 and ref.startswith("refs/heads/")]
        usual = [name for name in USUAL_BRANCHES if name in names.values()]
        default = next(iter([*(names[link] for _, link in links), *usual, *only]), None)
        refs = [ref for ref, name in names.items() if name == default]
        return not rows or any(ref in refs and mark == "*" for ref, _, mark in rows), refs


def _parse_raw(output: str) -> Iterator[FileChange]:
    return _parse_fields(iter(output.split("\0")))


def _parse_fields(fields: Iterator[str]) -> Iterator[FileChange]:
    commit, time = "", 0
    for field in fields:
        if (words := field.split()) and words[0].startswith(":"):
            path = next(fields)
            source, path = (path, next(fields)) if re.fullmatch(r"[RC]\d+", words[-1]) else (None, path)
            yield FileChange(commit, time, words[-1][0], path, words[-2], source, words[-3])
        elif words:
            commit, time = words[0], int(words[1]) if words[1:] else 0
