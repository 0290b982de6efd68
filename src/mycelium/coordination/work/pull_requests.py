"""Open pull requests, which an import reports as work. They have no session, and their repository's audience."""

from mycelium.common.errors import Forbidden, Rejected, quoted
from mycelium.common.ids import digest
from mycelium.coordination.work import records, reporting
from mycelium.coordination.work.collisions import CollisionEnd
from mycelium.coordination.work.inputs import ChangesInput
from mycelium.coordination.work.records import PullRequest, Work
from mycelium.core.caller import Caller
from mycelium.gate import Change, Command, Result, mutation, optional, required
from mycelium.gate.fields import Count, Name, Project, WebAddress
from mycelium.graph import Unscoped
from mycelium.memory.code import file_filter
from mycelium.org import repositories
from mycelium.org.repositories import IMPORTERS, Repository

_REPORTED = Unscoped(
    "work.pull_requests", "MATCH (w:Work) WHERE w.repository_id IN $ids RETURN properties(w) AS node LIMIT 1000"
)


class ReportPullRequest(ChangesInput):
    """An open pull request, and all that it changes. This replaces what was reported of it before."""

    number: Count = required("Its number in the repository.")
    url: WebAddress = required("Its page.")
    head: Name = required("Its last commit.")
    author: Name = required("Its author's account on the repository's host, which may be a person's name or alias.")
    by_outsider: bool = optional("Whether the author has no rights in the repository.", default=False)


@mutation(roles=IMPORTERS, large=True)
async def report_pull_request(change: Change, command: ReportPullRequest) -> Result:
    repository = await _repository(change, command.project)
    place = _place(repository, command.number)
    work = Work(
        id=records.id_of(place, repository.scope),
        created_at=change.now,
        active_at=change.now,
        scope=repository.scope,
        checkout=place,
        place=place,
        repository_id=repository.id,
        pull_request=PullRequest(**command.model_dump(include=set(PullRequest.model_fields))),
        **command.model_dump(include={"project", "base", "commits"}),
    )
    if not command.by_outsider:  # An outsider could pass for a colleague, by the name of their account or branch.
        person = change.caller.directory.people.named(command.author)
        work = work.model_copy(update={"branch": command.branch, "person_id": person.id if person else None})
    seen = await reporting.compare(change.caller, work, command.files)
    await reporting.store(change, seen, None, is_active=True)
    return {}


class ClosePullRequest(Command):
    """A pull request that is no longer in flight."""

    project: Project = required("The repository's address, in any spelling.")
    number: Count = required("Its number. One that is not reported is ignored.")
    merged: bool = required("Whether it was merged, so that those who collided with it should rebase.")


@mutation(roles=IMPORTERS)
async def close_pull_request(change: Change, command: ClosePullRequest) -> Result:
    repository = await _repository(change, command.project)
    id = records.id_of(_place(repository, command.number), repository.scope)
    for work in (await records.by_id(change.caller, [id])).values():
        await reporting.drop(change, work, CollisionEnd.MERGED if command.merged else CollisionEnd.CLOSED)
    return {}


async def reported(caller: Caller, project: str) -> list[Work]:
    if caller.role not in IMPORTERS:
        raise Forbidden("Listing what was imported takes an admin's key, or one with the role CI.")
    found = await repositories.with_keys(caller, [await file_filter.key(caller, project)])
    return await caller.records(Work, _REPORTED, ids=[each.id for each in found])


async def _repository(change: Change, project: str) -> Repository:
    """Its scope is lent to the caller, because a CI key is on no team."""
    found = [each for each in await repositories.with_keys(change.caller, [project]) if each.chosen]
    if not found:
        message = f"Nobody has said who may see what is imported from {quoted(project)}. Use `registerRepository`."
        raise Rejected.at("project", code="NOT_FOUND", message=message)
    repositories.guard_unchanged(change, found)
    change.lend_scopes([found[0].scope])
    return found[0]


def _place(repository: Repository, number: int) -> str:
    return digest(repository.id, number)
