"""Reads the discussions of commits after they are stored, so that a forge that fails loses none of them."""

from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from mycelium.adapters.client import Client
from mycelium.adapters.errors import Refused
from mycelium.adapters.forge import Denied, Forge, ForgeError, Missing, PullRequest, RateLimited
from mycelium.adapters.importers.authors import Authors
from mycelium.adapters.importers.discussions import rejections, templates
from mycelium.adapters.importers.discussions.fixes import Fixes
from mycelium.adapters.importers.discussions.landings import Landing, Landings
from mycelium.adapters.importers.discussions.rejections import Rejections
from mycelium.adapters.importers.discussions.reverts import FOLLOWED_FOR, Reverts
from mycelium.adapters.importers.discussions.store import Store
from mycelium.adapters.importers.discussions.text import Reader
from mycelium.adapters.importers.discussions.threads import Threads
from mycelium.adapters.importers.entries import CommitFacts, Entry, Found, LeftOut, Reverted, Together
from mycelium.adapters.importers.external_ids import Naming
from mycelium.adapters.importers.git import default_branch
from mycelium.adapters.importers.git.changes import Changes
from mycelium.adapters.importers.git.footprints import Footprints
from mycelium.adapters.importers.git.run import CommitImport, Progress
from mycelium.adapters.importers.upload import Loader

_FINISHED = "finished, by rules 1"
"""The name of the mark of a whole run. With a new name, each repository's discussions are read again."""
_MOST_FAILURES = 3
_NO_MEMORY = (LeftOut.UNEXPLAINED, LeftOut.NOT_FIXES)


@dataclass(frozen=True)
class _Finished:
    """Nothing that was on the forge at `read_at` is left to read, for the commits from `since` up to `tip`."""

    read_at: datetime
    since: datetime
    tip: str

    @classmethod
    def parse(cls, mark: str) -> "_Finished":
        read_at, since, tip = mark.split()
        return cls(datetime.fromisoformat(read_at), datetime.fromisoformat(since), tip)

    def __str__(self) -> str:
        return f"{self.read_at.isoformat()} {self.since.isoformat()} {self.tip}"


class DiscussionImport:
    def __init__(
        self,
        client: Client,
        hub: Forge,
        commits: CommitImport,
        loader: Loader,
        authors: Authors,
        naming: Naming,
        pull_naming: Naming,
        *,
        reread: bool,
        progress: Progress,
    ) -> None:
        self._pull_naming, self._progress = pull_naming, progress
        self._hub, self._commits, self._authors, self._history = hub, commits, authors, commits.history
        self._store = Store(client, loader, self._history.project, naming)
        self._store.marks.are_ignored = reread
        self._client, self._footprints = client, Footprints(self._history)
        self._opened: tuple[Threads, Landings] | None = None
        self._held: dict[str, Found] = {}
        self._failures = 0
        self.stored_since: datetime | None = None
        """Set it when the commits since then are stored. Their discussions are then read before any older commit."""
        self.failure: ForgeError | None = None
        """Why the forge could not be read to the end. The next run goes on from there."""

    @property
    def explained(self) -> int:
        return self._store.explained

    async def hold_back(self, entries: Iterable[Entry]) -> AsyncIterator[Entry]:
        """A step for the import of commits. Those whose author or number of memories may change are left to `load`."""
        if self.stored_since:
            await self._read(self.stored_since)
        has_verdict = False
        for entry in entries:
            if isinstance(entry, Together):
                has_verdict = entry is Together.START
            elif isinstance(entry, Found) and not (entry.left_out or has_verdict):
                entry = replace(entry, left_out=await self._why_hold_back(entry))
            yield entry

    async def _why_hold_back(self, found: Found) -> LeftOut | None:
        if self.failure or not found.commit or found.commit.is_revert:
            return None
        try:
            threads, landings = await self._open()
            landing = await landings.of(found.commit)
            is_outsiders = landing.pull and await threads.is_outsider(landing.pull.author)
        except ForgeError as error:
            self.failure = error
            return None
        if landing.is_feature:
            return LeftOut.NOT_FIXES
        if len(landing.shas) == 1 and not is_outsiders:
            return None
        self._held[found.commit.sha] = found
        self._store.counted_as[found.commit.sha] = LeftOut.SAME_PULL_REQUEST
        return LeftOut.SAME_PULL_REQUEST

    async def load(self, since: datetime | None) -> None:
        await self._read(since or datetime.fromtimestamp(0, UTC))
        await self._store_held()
        if self._store.has_new_anchors:
            await default_branch.report(self._client, self._history)

    async def _read(self, since: datetime) -> None:
        try:
            if not self.failure:
                await self._read_changes(since)
        except ForgeError as error:
            self.failure = error
        if self.failure:
            await self._store_held()
        await self._store.save()

    async def _store_held(self) -> None:
        """Those that no discussion has claimed are memories of their own."""
        held, self._held = self._held, {}
        for found in held.values():
            await self._store.add_commit(found)

    async def _open(self) -> tuple[Threads, Landings]:
        if not self._opened:
            reader = Reader(templates.of(self._history))
            threads = Threads(self._hub, await self._hub.repository(), reader)
            self._opened = threads, Landings(self._history, threads, self._store.marks)
        return self._opened

    async def _read_changes(self, since: datetime) -> None:
        (threads, landings), marks, progress = await self._open(), self._store.marks, self._progress
        last = _Finished.parse(mark) if (mark := await marks.get(_FINISHED)) else None
        last = last if last and last.since <= since else None
        start = await self._first_to_look_at(threads, landings, last) if last else since
        if start:
            await self._explain_commits(threads, landings, max(start, since))
        with progress("Listing pull requests", 0):
            await threads.list_pulls_since(last.read_at if last else since)
        changed = [each for each in threads.pulls if each.updated_at > (last.read_at if last else since)]
        with progress("Reading closed pull requests", len(changed)) as advance:
            await self._find_dead_ends(threads, changed, since, advance)
        # If `--since` left out something that earlier runs would have read, a run without it must still find that.
        is_whole = not last or since <= max(last.since, min(start or last.read_at, last.read_at))
        if is_whole and not (self.failure or self._history.boundary or self._history.is_partial):
            read_at = max(threads.read_at, last.read_at) if last else threads.read_at
            marks.set(_FINISHED, str(_Finished(read_at, last.since if last else since, self._merged_tip())))

    def _merged_tip(self) -> str:
        """A branch's commits gain their discussions when it is merged, so they must count as new until then."""
        default = Changes(self._history).default_branch_tips[:1] or [self._history.tip]
        try:
            return self._history.git("merge-base", self._history.tip, *default).strip()
        except Refused:  # They have no commit in common.
            return default[0]

    async def _first_to_look_at(self, threads: Threads, landings: Landings, last: _Finished) -> datetime | None:
        """The date of the oldest commit that is new, or recent enough for a change on the forge to be about it."""
        new = self._history.git("rev-list", "--ignore-missing", self._history.tip, f"^{last.tip}", "--").split()
        dates = [landings.log[sha].at for sha in new]
        if await threads.changed_after(last.read_at):
            known = landings.log.get(last.tip) or landings.log[self._history.tip]
            dates.append(known.at - FOLLOWED_FOR)
        return min(dates, default=None)

    async def _explain_commits(self, threads: Threads, landings: Landings, start: datetime) -> None:
        with self._progress("Finding commits' discussions", 0):
            found, reverted = _by_commit(self._commits.entries(start))
        reverted_ids = {each.revert["external_id"] for own in reverted.values() for each in own}
        terse = {each.memory["external_id"]: _facts(each) for each in found.values() if each.left_out in _NO_MEMORY}
        fixes = Fixes(threads, self._store, self._authors, self._footprints, self._commits.is_gone)
        reverts = Reverts(self._history, threads, landings, self._store)
        shas, done = [sha for sha in landings.log if sha in found or sha in reverted], set[str]()
        with self._progress("Reading pull requests and issues, newest first", len(shas)) as advance:
            for sha in shas:
                own = found.get(sha)
                is_revert = bool(own and _facts(own).is_revert)
                if is_revert or sha in reverted:
                    facts = _facts(own or reverted[sha][0])
                    with self._one_thread():
                        await reverts.explain(facts, own if is_revert else None, reverted.get(sha, []), terse)
                if own and not is_revert and sha not in done and landings.log[sha].at >= start:
                    landing = await landings.of(_facts(own))
                    done.update(landing.shas)
                    if _is_since(landing, landings, start):
                        members = [c for each in landing.shas if (c := found.get(each)) and not _facts(c).is_revert]
                        await fixes.explain(landing, members, reverted_ids)
                        for each in landing.shas:
                            self._held.pop(each, None)
                await self._store.save(unless_little=True)
                advance(1)
        await self._store.save()

    async def _find_dead_ends(
        self, threads: Threads, pulls: list[PullRequest], since: datetime, advance: Callable[[int], None]
    ) -> None:
        store, naming = self._store, self._pull_naming
        finder = Rejections(self._history, threads, store, naming, self._authors)
        stored = await store.find(map(rejections.external_id, pulls), naming)
        await store.marks.load(map(rejections.external_id, pulls))
        for pull in pulls:
            own = stored.get(rejections.external_id(pull))
            is_recent = not pull.closed_at or pull.closed_at >= since
            if (own and not own.forgotten) or (not own and is_recent):
                with self._one_thread():
                    await finder.update(pull, own)
            await store.save(unless_little=True)
            advance(1)

    @contextmanager
    def _one_thread(self) -> Iterator[None]:
        """One thread that the forge cannot show must not keep all older ones from being read."""
        try:
            yield
        except Missing:
            pass
        except ForgeError as error:
            self.failure, self._failures = error, self._failures + 1
            if isinstance(error, Denied | RateLimited) or self._failures > _MOST_FAILURES:
                raise


def _by_commit(entries: Iterable[Entry]) -> tuple[dict[str, Found], dict[str, list[Reverted]]]:
    """Each commit's memory, and what each commit reverts."""
    found, reverted = dict[str, Found](), defaultdict[str, list[Reverted]](list)
    for entry in entries:
        if isinstance(entry, Found):
            found[_facts(entry).sha] = entry
        elif isinstance(entry, Reverted):
            reverted[_facts(entry).sha].append(entry)
    return found, reverted


def _facts(entry: Found | Reverted) -> CommitFacts:
    assert entry.commit
    return entry.commit


def _is_since(landing: Landing, landings: Landings, start: datetime) -> bool:
    """If its first commits are older, one of those may be its memory already."""
    return all(landings.log[sha].at >= start for sha in landing.shas)
