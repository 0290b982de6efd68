"""`recordWarnings`: a client says which of a check's warnings it has shown. `check` itself stores nothing."""

from mycelium.common.code.comparison import Edit
from mycelium.common.code.footprint import path_key
from mycelium.common.ids import digest
from mycelium.core.caller import Caller, Role
from mycelium.gate import Change, Command, Result, mutation, optional, required
from mycelium.gate.fields import Count, Distinct, Identifier, Name, OpaqueId, OwnSession
from mycelium.graph import Step, Unscoped
from mycelium.memory.code import given_warnings, overrides
from mycelium.memory.code.given_warnings import GivenWarning
from mycelium.memory.code.inputs import FootprintInput, values
from mycelium.org import repositories

_STORED = Unscoped("given_warning.stored", "MATCH (n:GivenWarning) WHERE n.id IN $ids RETURN properties(n) AS node")
_DELETE = Step("given_warning.delete", "MATCH (n:GivenWarning) WHERE n.id IN $ids DETACH DELETE n")
# A subject that has just been forgotten has no anchors, so it gets no warning.
_ADD = Step(
    "given_warning.add",
    """
    UNWIND $rows AS row MATCH (a:Anchor {owner_id: row.subject_id})-[:ANCHORS]->(subject)
    WITH DISTINCT row, subject CREATE (n:GivenWarning)-[:CITES]->(subject)
    SET n = row
    """,
)


class RecordWarnings(Command):
    """Warnings from `check` that a person or their agent has been shown."""

    subject_ids: Distinct[OpaqueId] = required("Each warning's `subjectId`. One that this work lacks is ignored.")
    footprint: FootprintInput = required("The work, as you gave it to `check`.")
    branch: Identifier | None = optional("The branch that is checked out.")
    on_default_branch: bool = optional("Whether that is the default branch.", default=False)
    session: OwnSession | None = optional("Your session, whose visibility the record gets.", alias="session_id")
    pull_request: Count | None = optional("The number of the pull request that was checked.")
    author: Name | None = optional("That pull request's author, by name or alias. A CI key's record names them.")


@mutation(large=True)
async def record_warnings(change: Change, command: RecordWarnings) -> Result:
    caller, project, footprint = change.caller, command.footprint.project, values(command.footprint.files)
    verdict, known = await overrides.verdict_on(caller, project, footprint, command.branch)
    person_id = _warned_person(caller, command)
    scope = await _scope(caller, command) or person_id
    # An override may arrive between a warning and its record.
    overriding = {e.warning.subject.id: e.override for e in verdict.overridden if e.override.may_be_noted_in(scope)}
    files, work = Edit(footprint).files, overrides.sample_of(footprint)
    shown = []
    for warning in (*verdict.warnings, *(each.warning for each in verdict.overridden)):
        if warning.subject.id not in command.subject_ids:
            continue
        override = overriding.get(warning.subject.id)
        place = project, warning.path, command.branch, command.pull_request
        shown.append(
            GivenWarning(
                id=f"warning_{digest(person_id, warning.subject.id, warning.kind, place)[:20]}",
                created_at=change.now,
                scope=scope,
                person_id=person_id,
                kind=warning.kind,
                subject_id=warning.subject.id,
                is_dead_end=warning.is_dead_end,
                project=project,
                project_digest=digest(project),
                path=warning.path,
                path_key=path_key(warning.path),
                session_id=command.session.id if command.session else None,
                matched=tuple(file._replace(aliases=files[file.path].aliases) for file in warning.matched),
                work=work,
                overridden_by_id=override.person_id if override else None,
                overridden_at=override.created_at if override else None,
                override_reason=override.reason if override else None,
                **command.model_dump(include={"branch", "on_default_branch", "pull_request"}),
            )
        )
    stored = await caller.by_id(GivenWarning, _STORED, [each.id for each in shown])
    rows = [row for each in shown if (row := _replacing(stored.get(each.id), each))]
    if rows:
        overrides.assume_no_others(change, [row.subject_id for row in rows], known)
        change.do(_DELETE, ids=[row.id for row in rows])
        change.do(_ADD, rows=rows)
    return {}


def _warned_person(caller: Caller, command: RecordWarnings) -> str:
    """A pipeline checks for the author, who can then override the warning. Anyone else was shown it themselves."""
    if caller.role is Role.CI and command.pull_request is not None and command.author:
        author = caller.directory.people.named(command.author)
        if author and not author.retired:
            return author.id
    return caller.person.id


async def _scope(caller: Caller, command: RecordWarnings) -> str | None:
    """That of the work: a session's, or a pull request's repository's. Any other work is known only to its person."""
    if command.session:
        return given_warnings.scope_of_session(caller, command.session)
    if command.pull_request is not None:
        for repository in await repositories.with_keys(caller, [command.footprint.project]):
            return repository.scope
    return None


def _replacing(old: GivenWarning | None, new: GivenWarning) -> GivenWarning | None:
    """What to store for a repeat. Nothing passes from one audience to another, not even the time of a private one."""
    if old and old.scope == new.scope:
        new = new.model_copy(update={"created_at": old.created_at, "session_id": old.session_id or new.session_id})
        return None if new == old else new
    return new if old is None or old.scope == old.person_id else None
