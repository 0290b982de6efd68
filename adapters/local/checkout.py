"""Reads the work in a checkout: its diff against the default branch, as a footprint. Hooks import this module.

It runs only git commands that take no lock and write nothing, so it cannot get in the way of the user's own.
"""

import json
import os
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from subprocess import TimeoutExpired
from typing import Any

from mycelium.adapters.errors import Refused
from mycelium.adapters.local import diff_size, folders, git_process
from mycelium.adapters.local.files import is_reportable
from mycelium.adapters.local.moves import Moves, last_names
from mycelium.adapters.local.repo import USUAL_BRANCHES, Repo, git_environment
from mycelium.common.code import diff, footprint
from mycelium.common.code.diff import MAX_FILE_BYTES, FileDiff, Hunk
from mycelium.common.code.footprint import FileFootprint, Footprint

_RENAME_COMMITS = 300
"""How far back renames are looked for. Older ones have usually reached the anchors through an import."""
_PATCH = ("--patch", "--find-renames", "--no-color", "--no-ext-diff", "--no-textconv", "--ignore-submodules")


class Checkout:
    """`seconds` limits each git command. Only with `may_fetch` does a partial clone download what it lacks."""

    def __init__(self, repo: Repo, *, seconds: float | None = None, may_fetch: bool = False) -> None:
        self.repo, self._seconds = repo, seconds
        self._settings = {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1"}
        if not may_fetch:
            self._settings |= {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": ""}

    def git(self, *arguments: str, input: str = "", most_bytes: int = -1) -> str:
        """What git prints or, with `most_bytes`, the start of it."""
        return self._output(arguments, input, most_bytes).decode(errors="replace")

    def _patch(self, command: str, *arguments: str, input: str = "") -> str:
        output = self._output((command, *_PATCH, *arguments), input, diff_size.MAX_BYTES + 1)
        diff_size.check(size=len(output), lines=output.count(b"\n"))
        return output.decode(errors="replace")

    def _output(self, arguments: Sequence[str], input: str, most_bytes: int) -> bytes:
        command = "-C", str(self.repo.root), "-c", f"core.bigFileThreshold={MAX_FILE_BYTES}", *arguments
        try:
            ran = git_process.run(
                command, git_environment() | self._settings, input.encode(), self._seconds, most_bytes
            )
        except TimeoutExpired:
            raise Refused(f"`git {arguments[0]}` took too long.") from None
        except OSError as error:
            raise Refused(f"Cannot run git: {error.strerror}.") from error
        if ran.returncode:
            said = ran.stderr.decode(errors="replace").strip().removeprefix("fatal: ")
            raise Refused(f"git cannot read {self.repo.root}: {said}")
        return ran.stdout

    @cached_property
    def head(self) -> str:
        """The commit that is checked out. Before the first commit, the empty tree."""
        try:
            return self.git("rev-parse", "--verify", "--quiet", "HEAD").strip()
        except Refused:
            return self.git("hash-object", "-t", "tree", "--stdin").strip()

    @cached_property
    def default_branch(self) -> str | None:
        """The ref of the remote's default branch. Without one, that of a local branch with a usual name."""
        patterns = [f"refs/{place}/{name}" for name in ("HEAD", *USUAL_BRANCHES) for place in ("remotes/*", "heads")]
        lines = self.git("for-each-ref", "--format=%(refname) %(symref)", *patterns).splitlines()
        names = ("HEAD", *USUAL_BRANCHES)
        found = [
            (ref.startswith("refs/heads/"), not ref.startswith("refs/remotes/origin/"), names.index(name), link or ref)
            for ref, _, link in (line.partition(" ") for line in lines)
            if (name := ref.rpartition("/")[2]) in names
        ]
        return min(found)[-1] if found else None

    @cached_property
    def default_tip(self) -> str | None:
        with suppress(Refused):
            return self.default_branch and self.git("rev-parse", "--verify", self.default_branch).strip()
        return None

    @cached_property
    def merge_base(self) -> str | None:
        """Where the work left the default branch. None if this clone cannot tell."""
        with suppress(Refused):
            return self.base_of("HEAD")
        return None

    def base_of(self, tip: str) -> str:
        if not self.default_branch:
            raise Refused("This clone has no default branch.")
        return self.git("merge-base", tip, self.default_branch).strip()

    @cached_property
    def id(self) -> str:
        """The same for every session in this working tree, and different for a copy of it, here or elsewhere."""
        folder = self.repo.git_dir.stat()
        return sha256(ascii([os.uname().nodename, str(self.repo.root), folder.st_ino]).encode()).hexdigest()[:32]

    @property
    def unfinished_tip(self) -> str | None:
        """During a rebase or a merge, the work's last commit before it. The tree then lacks work, or has others'."""
        for folder in ("rebase-merge", "rebase-apply"):
            with suppress(OSError):
                return (self.repo.git_dir / folder / "orig-head").read_text().strip()
        return self.head if (self.repo.git_dir / "MERGE_HEAD").exists() else None

    @property
    def work_branch(self) -> str | None:
        """The branch that is checked out, or is being rebased."""
        for folder in ("rebase-merge", "rebase-apply"):
            with suppress(OSError):
                name = (self.repo.git_dir / folder / "head-name").read_text(errors="replace")
                return name.strip().partition("refs/heads/")[2] or None
        return self.repo.branch

    @property
    def base(self) -> str:
        return self.merge_base or self.head

    @property
    def is_shallow(self) -> bool:
        return (self.repo.common_dir / "shallow").exists()

    @property
    def is_on_default_branch(self) -> bool:
        return self.work_branch == re.sub(r"\Arefs/(?:heads|remotes/[^/]+)/", "", self.default_branch or "")

    def text(self, path: str) -> str | None:
        """A file's content. None if there is no such file, and empty if it is binary, too large or a link."""
        file = self.repo.root / path
        try:
            if file.is_symlink() or not file.is_file():
                return "" if file.is_symlink() else None
            content = b"" if file.stat().st_size > MAX_FILE_BYTES else file.read_bytes()
        except OSError:
            return ""
        return "" if b"\0" in content else content.decode(errors="replace")

    def text_at(self, commit: str, path: str) -> str | None:
        """Like `text`, for a file in a commit."""
        with suppress(Refused):
            content = self._output(("cat-file", "blob", f"{commit}:{path}"), "", MAX_FILE_BYTES + 1)
            return "" if b"\0" in content or len(content) > MAX_FILE_BYTES else content.decode(errors="replace")
        return None

    def whole_changes(self, *commits: str) -> list[FileDiff]:
        """One commit's diff, or that between two, with each entire file as context."""
        patch = self._patch("diff-tree", "-r", "--no-commit-id", f"--unified={MAX_FILE_BYTES}", *commits, "--")
        return [file for file in diff.parse(patch) if is_reportable(file.path)]

    def commit_with_author(self, commit: str) -> str:
        """A line with the author's address and time, then the commit's diff without context. Empty if it has none."""
        options = "-r", "--no-show-signature", "--format=%ae %at", "--unified=0"
        return self._patch("diff-tree", *options, commit, "--")

    def patches(self, span: str, path: str, most: int) -> str:
        """The diffs of the latest commits in `span` that change a file. A merge counts as one commit."""
        commits = self.git("rev-list", "--first-parent", f"--max-count={most}", "--end-of-options", span, "--", path)
        options = "--stdin", "-r", "--no-commit-id", "--diff-merges=first-parent", "--full-index", "--unified=12"
        return commits and self._patch("diff-tree", *options, "--", path, input=commits)

    def changes(self, since: str, paths: Sequence[str] = ()) -> list[FileDiff]:
        """How the working tree differs from a commit, untracked files included. Without `paths`, all of it."""
        patch = self._patch("diff-index", since, "--", *paths)
        tracked = diff_size.parse(patch)
        if paths and "\nnew file mode" in patch:  # git pairs a file with its former name only if it is given both.
            with suppress(diff_size.TooLarge):
                tracked = [file for file in diff_size.parse(self._patch("diff-index", since)) if file.path in paths]
        names = self.git("ls-files", "-z", "--others", "--exclude-standard", "--", *paths).split("\0")[:-1]
        diff_size.check(files=len(tracked) + len(names))
        new, size, lines = dict[str, list[str]](), len(patch), patch.count("\n")
        for name in names:
            if (text := self.text(name)) is not None:
                size, lines = size + len(text), lines + text.count("\n")
                diff_size.check(size=size, lines=lines)
                new[name] = diff.lines_of(text)
        if gone := {file.path for file in tracked if new and file.hunks and not (self.repo.root / file.path).exists()}:
            moves = Moves(new)
            tracked = [moves.followed(file) if file.hunks and file.path in gone else file for file in tracked]
        added = (FileDiff(name, None, [Hunk(1, [f"+{line}" for line in own])]) for name, own in new.items())
        return [file for file in (*tracked, *added) if is_reportable(file.path)]

    def staged_changes(self) -> list[FileDiff]:
        """What the next commit changes. Nothing during a merge, when the index has the other side's work."""
        if (self.repo.git_dir / "MERGE_HEAD").exists():
            return []
        patch = self._patch("diff-index", "--cached", self.head, "--")
        return [file for file in diff_size.parse(patch) if is_reportable(file.path)]

    def changes_by_others(self, since: str, paths: Sequence[str]) -> list[FileDiff]:
        """Changes to these files since a commit, oldest first, by authors with neither the user's name nor email."""
        name, own_email, *_ = re.split(" <|> ", self.git("var", "GIT_AUTHOR_IDENT"))
        options = "--reverse", "--no-merges", "--no-show-signature", "--format=%H%x00%an%x00%ae"
        log = self.git("log", *options, f"{since}..HEAD", "--", *paths)
        authors = (line.split("\0") for line in diff.lines_of(log))
        commits = "".join(f"{sha}\n" for sha, who, email in authors if who != name and email != own_email)
        options = "--stdin", "-r", "--no-commit-id", "--unified=1"
        return diff.parse(self._patch("diff-tree", *options, "--", *paths, input=commits))

    def footprint(self, changes: Iterable[FileDiff]) -> list[FileFootprint]:
        """The footprint of a diff in this checkout, with the names that its files had in recent commits."""
        return [
            file._replace(aliases=self.former_paths(file.path, *file.aliases)) for file in footprint.of_diff(changes)
        ]

    def former_paths(self, path: str, *known: str) -> tuple[str, ...]:
        former = [*known, *(old for new in (path, *known) for old in self._renamed_to.get(new, ()))]
        return tuple(filter(is_reportable, dict.fromkeys(former)))[:20]

    @cached_property
    def _renamed_to(self) -> dict[str, list[str]]:
        found = defaultdict(list)
        for old, new in self.renames.items():
            found[new].append(old)
        return found

    @cached_property
    def renames(self) -> dict[str, str]:
        """The path at `base` of each file that recent commits renamed. Cached on disk, as it is too slow for a hook."""
        try:
            cache = folders.runs_dir() / f"{self.base}.renames"
        except Refused:
            return {}
        with suppress(OSError, ValueError):
            return dict(json.loads(cache.read_bytes()))
        found: dict[str, str] = {}
        with suppress(Refused):  # A partial clone may lack the files' contents. The result is then cached as empty.
            commits = self.git(
                "rev-list", "--reverse", "--no-merges", f"--max-count={_RENAME_COMMITS}", self.base, "--"
            )
            options = "--stdin", "-r", "-z", "--no-commit-id", "--name-status", "--find-renames", "--diff-filter=R"
            fields = self.git("diff-tree", *options, input=commits).split("\0")
            found = last_names(zip(fields[1::3], fields[2::3], strict=False))
        with suppress(OSError):
            folders.write_private(cache, json.dumps(found))
        return found


def footprint_input(repo: Repo, files: Footprint) -> Any:
    """The API's `FootprintInput`, with as much of the footprint as one request takes."""
    return {"project": repo.project, "files": [file.as_input() for file in next(footprint.in_batches(files))]}
