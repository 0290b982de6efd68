"""Turns a pull request whose approach a maintainer rejected into a failed memory, with the footprint of its diff."""

from datetime import UTC, datetime, timedelta

from mycelium.adapters.client import Imported
from mycelium.adapters.forge import Missing, PullRequest, TooLarge
from mycelium.adapters.importers import sources
from mycelium.adapters.importers.anchoring import Anchors, Code
from mycelium.adapters.importers.authors import Authors
from mycelium.adapters.importers.discussions import quotes, verdicts
from mycelium.adapters.importers.discussions.quotes import Quoter
from mycelium.adapters.importers.discussions.store import Store
from mycelium.adapters.importers.discussions.threads import Remark, Threads
from mycelium.adapters.importers.discussions.verdicts import Verdict
from mycelium.adapters.importers.entries import Found
from mycelium.adapters.importers.external_ids import Naming
from mycelium.adapters.importers.git import messages
from mycelium.adapters.importers.git.changes import Changes, literal
from mycelium.adapters.importers.git.footprints import Diff, Footprints
from mycelium.adapters.importers.git.log import History
from mycelium.adapters.local import diff_size
from mycelium.common import limits
from mycelium.common.code import diff, footprint, paths
from mycelium.common.code.footprint import Footprint, main_files

_PROMPTLY = timedelta(days=14)
"""A pull request that is closed later than this after an objection was abandoned."""
_LANDS_WITHIN = timedelta(days=90)
_COMMITS_SEARCHED = 50
_DESCRIPTION, _REASON, _FILES_SHOWN = 1_500, 1_500, 10


def external_id(pull: PullRequest) -> str:
    return f"pull:{pull.number}"


class Rejections:
    def __init__(self, history: History, threads: Threads, store: Store, naming: Naming, authors: Authors) -> None:
        self._history, self._threads, self._store, self._naming = history, threads, store, naming
        self._authors, self._footprints = authors, Footprints(history)
        self._default_tip = next(iter(Changes(history).default_branch_tips), history.tip)

    async def update(self, pull: PullRequest, stored: Imported | None) -> None:
        """Store the pull request if it is a dead end, and retire its memory if it no longer is."""
        store, where, found = self._store, f"#{pull.number}", None
        if is_candidate := self._may_be_rejected(pull):
            read_at = await store.marks.get(external_id(pull))
            if read_at and pull.updated_at <= datetime.fromisoformat(read_at):
                return
            found = await self._dead_end(pull)
        if stored and found and found.code:
            await store.restore(where, stored)
            await store.anchor(stored, found.code)
        elif stored:
            await store.retire(where, stored)
        elif found:
            await store.add([found], self._naming)
        if is_candidate:
            store.marks.set(external_id(pull), self._threads.read_at.isoformat())

    def _may_be_rejected(self, pull: PullRequest) -> bool:
        """Needs no request."""
        is_dropped = pull.state == "closed" and not pull.is_merged and not pull.author.is_bot
        is_for_default = pull.base.name == self._threads.repository.default_branch
        return is_dropped and is_for_default and verdicts.of_labels(pull.labels) is not Verdict.OTHER_CAUSE

    async def _dead_end(self, pull: PullRequest) -> Found | None:
        if not (reasons := await self._reasons(pull)) or not (change := await self._change(pull)):
            return None
        if self._has_landed(pull, change):
            return None
        quoter, place, project = Quoter(self._threads), f"pull request #{pull.number}", self._history.project
        problem = await quoter.titled(pull.author, place, pull.title, quoter.prose_of(pull), _DESCRIPTION)
        said = [await quoter.said(each.author, place, each.prose, _REASON) for each in reasons]
        maintainer, at = self._authors.name(reasons[-1].author.login), min(reasons[-1].at, datetime.now(UTC))
        files = ", ".join(file.path for file in main_files(change)[:_FILES_SHOWN])
        solution = quotes.joined([f"The rejected change to {files}: {problem}"])
        note = quotes.joined([f"Rejected, and never merged. {said[0]}", *said[1:]], limits.SHORT_TEXT)
        return Found(
            f"#{pull.number}",
            {
                "external_id": external_id(pull),
                "problem": problem,
                "solution": solution,
                "author": maintainer,
                "created_at": at,
                "outcomes": [{"person": maintainer, "worked": False, "note": note, "at": at}],
                "source": {
                    "kind": "REJECTED_PULL_REQUEST",
                    "name": f"{place} in {project}",
                    "url": pull.url or None,
                    "project": project,
                    "files": sources.files(file.path for file in change),
                    "quotes_outsider": quoter.has_outsider,
                },
            },
            Code(project, False, lambda: Anchors(change, [], solution)),
        )

    async def _reasons(self, pull: PullRequest) -> list[Remark]:
        """What maintainers said against it, if that was the last word on it. Otherwise nothing."""
        threads, hub = self._threads, self._threads.hub
        reviews = await hub.reviews(pull.number)
        on_lines = await hub.review_comments(pull.number) if any(not each.body for each in reviews) else []
        remarks = threads.remarks([*await hub.comments(pull.number), *reviews, *on_lines])
        is_labelled = verdicts.of_labels(pull.labels) is Verdict.DECLINES
        for position, remark in reversed(list(enumerate(remarks))):
            verdict, says_enough = verdicts.of_remark(remark.prose, pull.title), messages.is_enough(remark.prose)
            if remark.author.is_bot or remark.author.login == pull.author.login:
                # After an answer, the diff is no longer the one that was objected to.
                if verdict is Verdict.OTHER_CAUSE or verdicts.answers_a_review(remark.prose):
                    return []
                continue
            is_open = remark.review == "APPROVED" or (verdict is Verdict.NONE and verdicts.asks_for_work(remark.prose))
            if verdict is Verdict.NONE and says_enough and not is_open:
                is_against = remark.review == "CHANGES_REQUESTED"
                verdict = Verdict.DECLINES if is_labelled else Verdict.OBJECTS if is_against else verdict
            if (verdict is Verdict.NONE and not is_open) or not await threads.is_maintainer(remark.author):
                continue
            if is_open or verdict is Verdict.OTHER_CAUSE or not await self._ended_it(pull, remark, verdict):
                return []
            return [remark] if says_enough else await self._with_earlier_reason(remark, remarks[:position])
        return []

    async def _ended_it(self, pull: PullRequest, remark: Remark, verdict: Verdict) -> bool:
        if not pull.closed_at or pull.closed_at - remark.at > _PROMPTLY:
            return False
        if verdict is Verdict.DECLINES and not remark.is_on_a_line:
            return True
        closers = [each.actor for each in await self._threads.hub.timeline(pull.number) if each.kind == "closed"]
        return (
            bool(closers) and closers[-1].login != pull.author.login and await self._threads.is_maintainer(closers[-1])
        )

    async def _with_earlier_reason(self, last: Remark, earlier: list[Remark]) -> list[Remark]:
        for each in reversed(earlier):
            is_against = verdicts.of_remark(each.prose) in (Verdict.DECLINES, Verdict.OBJECTS)
            if is_against and messages.is_enough(each.prose) and await self._threads.is_maintainer(each.author):
                return [each, last]
        return []

    async def _change(self, pull: PullRequest) -> Footprint:
        """Empty unless it changes lines of code."""
        try:
            files = diff_size.parse(await self._threads.hub.diff(pull.number))
        except (Missing, TooLarge, diff_size.TooLarge, diff.BadDiff):
            return []
        change = footprint.for_storing(footprint.of_diff(file for file in files if sources.is_anchorable(file.path)))
        return change if any(file.size and not paths.is_prose(file.path) for file in change) else []

    def _has_landed(self, pull: PullRequest, change: Footprint) -> bool:
        """Whether half of its lines are on the default branch, or were there, as after a merge by hand."""
        main, footprints = main_files(change), self._footprints
        at_tip = {file.path: footprints.lines_in(self._default_tip, file.path) for file in main}
        if not any(file.added for file in main):
            return 2 * sum(len(file.removed - at_tip[file.path]) for file in main) >= sum(file.size for file in main)
        until = ((pull.closed_at or pull.updated_at) + _LANDS_WITHIN).timestamp()
        listing = "rev-list", "--no-merges", f"--max-count={_COMMITS_SEARCHED}", f"--min-age={until:.0f}"
        shas = self._history.git(*listing, self._default_tip, "--", *map(literal, at_tip)).split()
        ever = {hash for sha in shas for file in footprints.quick(Diff(sha)) or () for hash in file.added}
        landed = sum(len(file.added & ever | file.added & at_tip[file.path]) for file in main)
        return 2 * landed >= sum(len(file.added) for file in main)
