"""Imports a history commit by commit. Before each is imported, it is checked, and asks for the fixes that it cites."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum

from mycelium.adapters import work
from mycelium.adapters.client import Client, Hit
from mycelium.adapters.importers.authors import Authors
from mycelium.adapters.importers.entries import Entry, Found, LeftOut
from mycelium.adapters.importers.git import default_branch, fixes, messages
from mycelium.adapters.importers.git.footprints import Footprints
from mycelium.adapters.importers.git.log import Commit, History
from mycelium.adapters.importers.git.messages import Message
from mycelium.adapters.importers.git.objects import Objects
from mycelium.adapters.importers.upload import Loader
from mycelium.adapters.local import symbols
from mycelium.adapters.local.checkout import Checkout, footprint_input
from mycelium.adapters.local.files import is_reportable
from mycelium.common import limits
from mycelium.common.code import footprint, paths
from mycelium.common.code.diff import FileDiff, Hunk
from mycelium.eval.code.timeline import Timeline, question

DEPTH = 5
_COMMITS_PER_REPORT = 1_000
"""How often the default branch is reported, as each import does. It makes the server follow renames and deletions."""
_ALL_FIXES_UP_TO = 1_000
"""Commits. In a history n times as long, every nth fix is undone."""


class Trial(StrEnum):
    REVERT = "Real reverts of fixes"
    REVERSED = "A fix reversed"
    INDENTED = "A fix reversed and re-indented"
    WITHOUT_TESTS = "A fix reversed, but not its tests"
    REPEATED = "A reverted commit made again"
    ORDINARY = "Ordinary commits"


@dataclass(frozen=True)
class Verdict:
    warned: bool
    """For an ordinary commit, of anything. Otherwise, of the right memory and with the right kind."""
    has_lines: bool


@dataclass(frozen=True)
class Asked:
    rank: int | None
    first_match: str | None


class Replay:
    def __init__(self, client: Client, timeline: Timeline) -> None:
        self.verdicts = defaultdict[Trial, list[Verdict]](list)
        self.by_words: list[Asked] = []
        self.with_diff: list[Asked] = []
        self._client, self._timeline = client, timeline
        self._objects, self._checkout = Objects(timeline), Checkout(timeline.clone)
        self._loader = Loader(client, dry_run=False, on_report=lambda _: None)
        self._external_ids: dict[str, str] = {}
        self._fixes: set[str] = set()
        self._reverted: dict[str, str] = {}
        """The subject of each commit that has been reverted so far."""
        self._unsent: list[Entry] = []
        self._unsent_files: set[str] = set()

    async def run(self, advance: Callable[[], None]) -> None:
        commits, since_report = self._timeline.replayed, 0
        reading = fixes.Reading(self._timeline, await Authors.load(self._client), Footprints(self._timeline))
        # A fix is imported as it lands, when its code cannot be gone yet.
        for commit, (_, entries) in zip(commits, fixes.oldest_first(reading), strict=True):
            await self._replay(commit, entries)
            since_report += 1
            if since_report >= _COMMITS_PER_REPORT and commit.sha in self._timeline.main_line:
                await self._report_default_branch(commit)
                since_report = 0
            advance()
        await self._send()
        self._timeline.move_default_branch(self._timeline.tip)

    def diff(self, commit: Commit) -> list[FileDiff]:
        """Empty for a merge, and if a partial clone lacks it."""
        return [file for file in self._objects.diff(commit.sha) or () if is_reportable(file.path)]

    async def _replay(self, commit: Commit, entries: list[Entry]) -> None:
        diff, message = self.diff(commit), Message.parse(commit)
        reverted = [each for each in self._timeline.reverted_by(commit) if each.sha not in self._reverted]
        if diff:
            await self._ask(commit, diff)
            if undone := [each for each in reverted if each.sha in self._fixes]:
                await self._check(Trial.REVERT, diff, undone)
            elif not (message.is_revert or message.is_reland or message.about in self._reverted.values()):
                await self._check(Trial.ORDINARY, diff)

        if entries := [entry for entry in entries if not isinstance(entry, LeftOut)]:
            self._unsent += entries
            self._unsent_files.update(commit.files)
        if found := next((entry for entry in entries if isinstance(entry, Found) and not entry.left_out), None):
            self._external_ids[commit.sha] = found.memory["external_id"]
        if found and not message.is_revert:
            self._fixes.add(commit.sha)
            if diff and len(self._fixes) % max(len(self._timeline.replayed) // _ALL_FIXES_UP_TO, 1) == 0:
                await self._undo(commit, [file.reversed() for file in diff])
        for each in reverted:
            self._reverted[each.sha] = messages.plain(each.subject)
            if again := self.diff(each):
                await self._check(Trial.REPEATED, again, [each, commit])

    async def _undo(self, fix: Commit, undoing: list[FileDiff]) -> None:
        await self._check(Trial.REVERSED, undoing, [fix])
        await self._check(Trial.INDENTED, list(map(_indented, undoing)), [fix])
        if 0 < len(code := [file for file in undoing if not paths.is_test(file.path)]) < len(undoing):
            await self._check(Trial.WITHOUT_TESTS, code, [fix])

    async def _check(self, trial: Trial, diff: list[FileDiff], right: Sequence[Commit] = ()) -> None:
        files = footprint.of_diff(diff)
        # Imports are sent in batches where that cannot change a verdict, which depends only on the files' anchors.
        if right or any(not self._unsent_files.isdisjoint((file.path, *file.aliases)) for file in files):
            await self._send()
        warnings = (await work.check(self._client, self._checkout, files)).warnings
        if right:
            kind, ids = "REPEATS_FAILED" if trial is Trial.REPEATED else "UNDOES_FIX", await self._memory_ids(right)
            warnings = [warning for warning in warnings if warning.kind == kind and warning.subject_id in ids]
        self.verdicts[trial].append(Verdict(bool(warnings), any(file.size for file in files)))

    async def _ask(self, commit: Commit, diff: list[FileDiff]) -> None:
        cited = self._timeline.cited_by(commit)
        if not (answers := [each for each in cited if each.sha in self._fixes]):
            return
        await self._send()
        text, right, files = question(commit, cited), await self._memory_ids(answers), footprint.of_diff(diff)
        by_path = {file.path: file for file in diff}
        for n, file in enumerate(files[: limits.LIST_ITEMS]):
            files[n] = symbols.with_symbols(file, by_path[file.path], self._objects.text(commit.sha, file.path) or "")
        given = footprint_input(self._timeline.clone, files)
        self.by_words.append(_scored((await self._client.recall(text, first=DEPTH)).hits, right))
        self.with_diff.append(_scored((await self._client.recall(text, first=DEPTH, footprint=given)).hits, right))

    async def _memory_ids(self, commits: Sequence[Commit]) -> set[str]:
        stored = await self._client.imported(filter(None, (self._external_ids.get(each.sha) for each in commits)))
        return {each.memory.id for each in stored.values() if each.memory}

    async def _send(self) -> None:
        if self._unsent:
            await self._loader.load(self._unsent)
        self._unsent, self._unsent_files = [], set()

    async def _report_default_branch(self, commit: Commit) -> None:
        await self._send()
        self._timeline.move_default_branch(commit.sha)
        await default_branch.report(self._client, History(self._timeline.folder, may_fetch=False))


def _scored(hits: Sequence[Hit], right: set[str]) -> Asked:
    """Recall answers for a superseded memory with its successor, so that counts as finding it."""
    found = ({hit.memory.id, *(step.memory.id for step in hit.skipped)} for hit in hits)
    return Asked(next((n for n, ids in enumerate(found, 1) if ids & right), None), hits[0].match if hits else None)


def _indented(file: FileDiff) -> FileDiff:
    """The same change, made while indenting all the lines around it."""
    hunks = [
        Hunk(
            hunk.start,
            [f"-{line[1:]}" for line in hunk.lines if line[0] != "+"]
            + [f"+    {line[1:]}" for line in hunk.lines if line[0] != "-"],
        )
        for hunk in file.hunks
    ]
    return file._replace(hunks=hunks)
