"""Reports a repository's open pull requests as work in flight, and ends those that have closed."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from mycelium.adapters.client import Client, Rejected, ReportedPullRequest
from mycelium.adapters.errors import Refused
from mycelium.adapters.forge import Forge, Missing, PullRequest, Standing, pull_refs
from mycelium.adapters.importers.problems import Problem
from mycelium.adapters.local.checkout import Checkout
from mycelium.adapters.local.work_description import Description
from mycelium.common import limits

_STALE_AFTER = timedelta(days=30)
_MOST = 200
_REPORT_AGAIN_AFTER = timedelta(days=7)
"""The server drops any work that has not been reported for two weeks."""


@dataclass
class Counts:
    open: int = 0
    reported: int = 0
    closed: int = 0


async def report(
    client: Client, hub: Forge, clone: Checkout, *, dry_run: bool, on_problem: Callable[[Problem], None]
) -> Counts:
    """`clone` must have its whole history. Each pull request is stored by itself, so running this again resumes it."""
    project, repository = clone.repo.project, await hub.repository()
    # Read the server first: one that another import reports meanwhile is then not taken for closed.
    known = {each.number: each for each in await reported(client, project)}
    pulls = await _in_flight(hub, repository.default_branch)
    ended = sorted(known.keys() - pulls.keys())
    due = [pull for number, pull in pulls.items() if _is_due(pull, known.get(number))]
    if dry_run:
        return Counts(len(pulls), len(due), len(ended))
    for number in ended:
        await client.close_pull_request(project, number, merged=await _is_merged(hub, number))
    counts = Counts(len(pulls), closed=len(ended))
    if due:
        with pull_refs.fetched(hub.account, repository, clone, (pull.number for pull in due)) as scratch:
            for pull in due:
                try:
                    facts = _changes(scratch, pull) | await _author(hub, pull)
                    await client.report_pull_request(project=project, number=pull.number, url=pull.url, **facts)
                    counts.reported += 1
                except (Refused, Rejected) as error:
                    on_problem(Problem(f"pull request {pull.number}", None, f"{error} Skipped."))
    return counts


async def reported(client: Client, project: str) -> list[ReportedPullRequest]:
    found, after, more = list[ReportedPullRequest](), None, True
    while more:
        page = await client.reported_pull_requests(project, first=limits.PAGE_SIZE, after=after)
        found += page.nodes
        after, more = page.page_info.end_cursor, page.page_info.has_next_page
    return found


async def _in_flight(hub: Forge, default_branch: str) -> Mapping[int, PullRequest]:
    """The recently updated ones that are bound for the default branch, directly or stacked on another."""
    recent, oldest = list[PullRequest](), datetime.now(UTC) - _STALE_AFTER
    async for pull in hub.pull_requests("open"):
        if pull.updated_at < oldest or len(recent) == _MOST:
            break
        recent.append(pull)
    found, bases = dict[int, PullRequest](), {default_branch}
    while added := {pull.number: pull for pull in recent if pull.base.name in bases and pull.number not in found}:
        found |= added
        bases = {pull.head.name for pull in added.values() if not pull.is_from_fork}
    return found


def _is_due(pull: PullRequest, known: ReportedPullRequest | None) -> bool:
    return not known or known.head != pull.head.sha or known.at < datetime.now(UTC) - _REPORT_AGAIN_AFTER


async def _is_merged(hub: Forge, number: int) -> bool:
    with suppress(Missing):
        return (await hub.pull_request(number)).is_merged
    return False


def _changes(scratch: Checkout, pull: PullRequest) -> dict[str, Any]:
    head = scratch.git("for-each-ref", "--format=%(objectname)", f"refs/pull/{pull.number:d}/head").strip()
    if not head:
        raise Refused("The forge does not offer its commits yet.")
    # A fork's `main` is not the branch that everyone here has checked out.
    branch = None if pull.head.name == pull.base.name else pull.head.name
    work = Description(scratch, tip=head).as_input(branch)
    return {"head": head} | {name: work[name] for name in ("branch", "base", "commits", "files")}


async def _author(hub: Forge, pull: PullRequest) -> dict[str, Any]:
    """Only those who may write to the repository can open a pull request from one of its branches."""
    is_outsider = pull.is_from_fork and await hub.standing(pull.author) in (Standing.OUTSIDER, Standing.BOT)
    return {"author": pull.author.login, "by_outsider": is_outsider}
