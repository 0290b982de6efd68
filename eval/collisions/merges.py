"""Replays a repository's merges, with each parent as the work in one worktree. git merges them again for the label."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path

from rich.progress import Progress

from mycelium.adapters.client import Client
from mycelium.common.code.paths import is_routinely_shared
from mycelium.eval.collisions.checkouts import (
    DEFAULT_BRANCH,
    Encounter,
    Verdict,
    check,
    git,
    set_project,
    start_session,
)
from mycelium.eval.datasets import DatasetError

_SMALL = 25
"""The most files that a side of a whole merge changes. A first parent is often a release's worth of work."""


@dataclass(frozen=True)
class Merge:
    id: str
    base: str
    parents: tuple[str, str]
    shared: Collection[str]
    """The files that both sides change, under all their names."""
    is_small: bool


@dataclass(frozen=True)
class Replayed:
    sharing: list[Verdict] = field(default_factory=list)
    """Merges cut down to the files that both sides change, since only those can have a CONFLICT."""
    whole: list[Verdict] = field(default_factory=list)
    """Small merges with all their files, which a BREAKS needs."""


class History:
    """A scratch clone that borrows the repository's objects, so that nothing is written to the repository."""

    def __init__(self, source: Path, folder: Path) -> None:
        folder.mkdir()
        self._clone, self._trees = folder / "clone", (folder / "first", folder / "second")
        git(folder, "clone", "--quiet", "--shared", "--no-checkout", source.resolve(), self._clone)
        git(self._clone, "remote", "remove", "origin")
        git(self._clone, "commit-graph", "write", "--reachable")  # Finding merge bases is slow without it.
        self._merges = git(self._clone, "rev-list", "--parents", "--min-parents=2", "--max-parents=2", "HEAD")
        if not self._merges:
            raise DatasetError(f"{source} has no merges to replay.")
        for tree in self._trees:
            git(self._clone, "worktree", "add", "--quiet", "--detach", "--no-checkout", tree)

    async def replay(self, client: Client, count: int, progress: Progress) -> Replayed:
        """The latest `count` merges whose sides share a file, and all small merges of the same period."""
        sharing, small, session_id = list[Merge](), list[Merge](), await start_session(client)
        for merge in self._latest():
            sharing += [merge] if merge.shared else []
            small += [merge] if merge.is_small else []
            if len(sharing) == count:
                break
        replayed = Replayed()
        for merge in progress.track(sharing, description="Merges that share a file"):
            base, *sides = (self._cut_down(commit, merge.shared) for commit in (merge.base, *merge.parents))
            base = git(self._clone, "commit-tree", "-m", merge.id, base)
            replayed.sharing.append(self._verdict(merge, await self._compare(client, session_id, base, *sides)))
        for merge in progress.track(small, description="Small merges"):
            said = await self._compare(client, session_id, merge.base, *merge.parents)
            replayed.whole.append(self._verdict(merge, said))
        await client.end_session(session_id)
        return replayed

    def _latest(self) -> Iterator[Merge]:
        for id, first, second in map(str.split, self._merges.splitlines()):
            bases = git(self._clone, "merge-base", "--all", first, second, accept=(0, 1)).split()
            if len(bases) == 1:
                one, other = (self._changed(bases[0], parent) for parent in (first, second))
                shared = {name for path in one.keys() & other.keys() for name in (*one[path], *other[path])}
                yield Merge(id, bases[0], (first, second), shared, all(0 < len(s) <= _SMALL for s in (one, other)))

    def _changed(self, base: str, tip: str) -> dict[str, list[str]]:
        """Each changed file's names, of which a renamed file has two, by the first."""
        listed = git(self._clone, "diff-tree", "-r", "-z", "--name-status", "--find-renames", base, tip)
        fields = iter(listed.split("\0")[:-1])
        changed = [[next(fields) for _ in range(2 if status.startswith("R") else 1)] for status in fields]
        return {names[0]: names for names in changed if not is_routinely_shared(names[0])}

    def _cut_down(self, commit: str, paths: Collection[str]) -> str:
        """A tree with only these files of the commit."""
        entries = git(self._clone, "ls-tree", "-r", "-z", commit, "--", *paths)
        git(self._clone, "read-tree", "--empty")
        git(self._clone, "update-index", "-z", "--index-info", input=entries)
        return git(self._clone, "write-tree")

    async def _compare(self, client: Client, session_id: str, base: str, *sides: str) -> list[Encounter]:
        set_project(self._clone, "-".join(sides))
        git(self._clone, "update-ref", DEFAULT_BRANCH, base)
        for tree, side in zip(self._trees, sides, strict=True):
            git(tree, "update-ref", "--no-deref", "HEAD", base)
            git(tree, "read-tree", "-u", "--reset", side)
        await check(client, self._trees[0], session_id)
        return await check(client, self._trees[1])

    def _verdict(self, merge: Merge, said: list[Encounter]) -> Verdict:
        options = "--write-tree", "-z", "--name-only", "--no-messages"
        _, *unmerged = git(self._clone, "merge-tree", *options, *merge.parents, accept=(0, 1)).split("\0")
        conflicts = any(path and not is_routinely_shared(path) for path in unmerged)
        return Verdict(merge.id, conflicts, bool(merge.shared), said)
