"""Imports a history: the newest commits first, and only those that no earlier import has taken."""

from collections.abc import AsyncIterator, Callable, Generator, Iterator
from contextlib import AbstractContextManager, closing, nullcontext
from dataclasses import dataclass, field
from datetime import datetime, timedelta
from functools import cached_property

from mycelium.adapters.client import Client
from mycelium.adapters.errors import Refused
from mycelium.adapters.importers import highlights, origins, secrets
from mycelium.adapters.importers.authors import Authors
from mycelium.adapters.importers.entries import Entry, Found, LeftOut
from mycelium.adapters.importers.external_ids import Naming
from mycelium.adapters.importers.git import default_branch, fixes, trivia, window
from mycelium.adapters.importers.git.changes import Changes
from mycelium.adapters.importers.git.decisions import Decisions
from mycelium.adapters.importers.git.footprints import Diff, Footprints
from mycelium.adapters.importers.git.log import History
from mycelium.adapters.importers.git.mark import Mark, StoredMark
from mycelium.adapters.importers.git.messages import Message
from mycelium.adapters.importers.git.shared_commits import shares_a_fix
from mycelium.adapters.importers.git.survival import Survival
from mycelium.adapters.importers.git.window import Window
from mycelium.adapters.importers.highlights import Highlight
from mycelium.adapters.importers.upload import Loader, Stored

Progress = Callable[[str, int], AbstractContextManager[Callable[[int], None]]]
"""Given a label and a total, shows progress and yields the function that advances it."""

_FIRST = (timedelta(days=365), timedelta(days=30))
_WORTH_WAITING_FOR = 2_000
"""Commits. With fewer than this before them, the recent ones are not decided apart, as all are decided in seconds."""


@dataclass
class _Seen:
    """What the server holds of the memories that a run came across."""

    landed: int = 0
    again: int = 0
    """Those that the mark has counted already."""
    newest: list[Highlight] = field(default_factory=list)


def _no_progress(_label: str, _total: int) -> AbstractContextManager[Callable[[int], None]]:
    return nullcontext(lambda _: None)


class CommitImport:
    def __init__(self, history: History, authors: Authors, link: str | None = None) -> None:
        """`link` is a commit's URL, with `{commit}` for the hash."""
        self.history, self._authors, self._link = history, authors, link
        self._changes, self._footprints = Changes(history), Footprints(history)
        self._default_tip = next(iter(self._changes.default_branch_tips), "")

    def entries(self, since: datetime | None = None) -> Iterator[Entry]:
        """The entries since a date, newest first, whatever has been imported.

        A commit that is no fix by its own message is a `Found` too, with `left_out` set. Ask `is_gone` about it.
        """
        with closing(Decisions(self._footprints)) as decisions:
            taken = window.select(self.history, since=since)
            yield from fixes.warnings(self.history)
            yield from self._entries(decisions, taken, _no_progress, offers_all=True)

    async def origin(self, client: Client, since: datetime | None = None) -> origins.Origin:
        """What the server knows of this repository, under any address that it was imported from."""
        return await origins.of_clone(
            client, self.history.clone, lambda other: shares_a_fix(client, self.history, self.entries(since), other)
        )

    def is_gone(self, found: Found) -> bool:
        """Whether it is a fix that reached the default branch, and its code is no longer there."""
        if not (found.commit and found.code and found.code.landed) or found.commit.is_revert:
            return False
        return self._survival.is_gone(found.commit.sha, _date(found))

    async def load(
        self,
        client: Client,
        loader: Loader,
        naming: Naming,
        stored: StoredMark,
        *,
        since: datetime | None = None,
        reread: bool = False,
        progress: Progress = _no_progress,
        on_recallable: Callable[[datetime], None] = lambda _: None,
        step: Callable[[Iterator[Entry]], Iterator[Entry] | AsyncIterator[Entry]] = lambda entries: entries,
    ) -> list[Highlight]:
        """Returns the newest memories that it came across. `on_recallable` is told how far back the import has got."""
        mark = await stored.read()
        mark = mark if mark and not reread and self._can_go_on_from(mark, since) else None
        after = mark.commit if mark else ""
        whole, seen = window.select(self.history, after=after, since=since), _Seen()
        new = set(whole.shas) if mark else None
        if len(whole.shas) > _WORTH_WAITING_FOR:
            secrets.start_scanner()
        await loader.load(fixes.warnings(self.history))
        loader.on_memory = lambda memory: _note(seen, new, memory)
        with closing(Decisions(self._footprints)) as decisions:
            for start, part in [*self._recent_parts(whole, after), (None, whole)]:
                with closing(self._entries(decisions, part, progress)) as entries:
                    await loader.load(step(entries), naming, anchors_wait=part.is_preview)
                if start and not loader.dry_run:
                    on_recallable(start)
                await loader.send_waiting_anchors()
        if mark and self._changes.is_ancestor(after, self.history.tip):
            loader.tally.known += max(mark.memories - seen.again, 0)
        if whole.before:
            loader.tally.left_out[LeftOut.EARLIER] += whole.before
        if not loader.dry_run:
            # A report follows renames from the mark on. Older code, or another branch's, needs the earlier ones too.
            commit = self._markable(after)
            is_recent = not decisions.reaches_back and self._changes.is_ancestor(self.history.tip, self._default_tip)
            reported = self._default_branch if commit or mark else self.history
            await default_branch.report(client, reported, after=after if is_recent else "")
            if commit:
                floor = int(since.timestamp()) if since and whole.before else mark.since if mark else 0
                await stored.write(Mark(commit, floor, (mark.memories if mark else 0) + seen.landed))
        return seen.newest

    def _can_go_on_from(self, mark: Mark, since: datetime | None) -> bool:
        """The history is read again if code that was gone is back, as it may be after any force-push."""
        is_on_branch = self._changes.is_ancestor(mark.commit, self._default_tip)
        if not (is_on_branch and mark.covers(since)) or self.history.boundary:
            return False
        return mark.commit == self._default_tip or not self._survival.has_regained_a_fix(mark.commit)

    def _markable(self, after: str) -> str:
        """The newest commit of the default branch that was read. Another branch's mean more once they are merged."""
        if self.history.boundary or self.history.is_partial or not (self._default_tip and self.history.tip):
            return ""
        try:
            commit = self.history.git("merge-base", self.history.tip, self._default_tip).strip()
        except Refused:  # They have no commit in common.
            return ""
        return commit if not after or self._changes.is_ancestor(after, commit) else ""

    def _recent_parts(self, whole: Window, after: str) -> list[tuple[datetime, Window]]:
        """The last year of a long history, and before that the last month of a year too long to decide apart."""
        parts: list[tuple[datetime, Window]] = []
        size = len(whole.shas)
        for span in _FIRST if size > _WORTH_WAITING_FOR and not self.history.boundary else ():
            start = self.history.committed_at - span
            part = window.select(self.history, after=after, since=start)
            if size - len(part.shas) > _WORTH_WAITING_FOR:
                parts.insert(0, (start, part._replace(is_preview=True)))
            if (size := min(size, len(part.shas))) <= fixes.MOST_READ_APART:
                break
        return parts

    def _entries(
        self, decisions: Decisions, part: Window, progress: Progress, *, offers_all: bool = False
    ) -> Generator[Entry, None, None]:
        if not part.shas:
            return
        reading = fixes.Reading(self.history, self._authors, self._footprints, self._link, offers_all)
        with progress("Reading commits", len(part.shas)) as advance:
            fixes.decide(reading, part, decisions, advance)
        with progress("Storing memories, newest first", len(part.shas)) as advance:
            yield from decisions.newest_first(self._why_not, advance)

    def _why_not(self, found: Found) -> LeftOut | None:
        commit, source, at = found.commit, found.memory.get("source"), _date(found)
        if not (commit and source) or commit.is_revert:
            return None
        message, age = Message.parse(commit), self.history.committed_at - at if at else timedelta()
        # A commit that reverts or replaces another takes its worth from that, whatever its own message says.
        if not (found.memory["supersedes_external_ids"] or (message.is_revert and not message.may_be_squashed)):
            if reason := trivia.why_not(message, source["files"], age):
                return reason
            if trivia.changes_only_comments(self._footprints.files(Diff(commit.sha)) or ()):
                return LeftOut.TRIVIAL
        return LeftOut.GONE if self.is_gone(found) else None

    @cached_property
    def _default_branch(self) -> History:
        return History(self.history.folder, self._default_tip, may_fetch=False)

    @cached_property
    def _survival(self) -> Survival:
        return Survival(self._default_branch, self._footprints)


def _date(found: Found) -> datetime | None:
    return at if isinstance(at := found.memory.get("created_at"), datetime) else None


def _note(seen: _Seen, new: set[str] | None, memory: Stored) -> None:
    found, is_known, is_reverted, is_current = memory
    if not found.commit:
        return
    is_counted = is_known and new is not None and found.commit.sha not in new
    seen.again += is_counted
    seen.landed += bool(not is_counted and found.code and found.code.landed)
    is_revert = is_reverted or found.commit.is_revert
    if is_current and sum(each.is_revert == is_revert for each in seen.newest) < highlights.MOST:
        seen.newest.append(Highlight(found, is_revert))
