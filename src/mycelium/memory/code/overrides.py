"""`check` and `overrideWarning`. An override says that a piece of work goes against a warning on purpose."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta

from mycelium.common import limits
from mycelium.common.code.footprint import Footprint
from mycelium.common.errors import Forbidden, Rejected, quoted
from mycelium.common.ids import digest, new_id
from mycelium.common.scrubbing import scrub
from mycelium.core.caller import Caller, Role
from mycelium.core.paging import Listing, Page
from mycelium.core.visibility import ORG
from mycelium.gate import Change, Command, Raw, Result, mutation, optional, required
from mycelium.gate.fields import Identifier, OpaqueId, OwnSession, ShortText
from mycelium.graph import Guard, Read, Record, Step, Time, Unchanged
from mycelium.memory.code import anchors, file_filter, given_warnings, guard
from mycelium.memory.code.given_warnings import GivenWarning, KnownWarning
from mycelium.memory.code.guard import CodeWarning, CodeWarningKind
from mycelium.memory.code.inputs import FootprintInput, values

KEPT_FOR = timedelta(days=90)
_WORK_SAMPLE = 200

_ADD = Step(
    "override.add",
    """
    MATCH (a:Anchor {owner_id: $override.subject_id})-[:ANCHORS]->(subject)
    WITH DISTINCT subject CREATE (o:Override)-[:OVERRIDES]->(subject)
    SET o = $override
    """,
)
_DELETION = "OPTIONAL MATCH (o)<-[:ANCHORS]-(a:Anchor) DETACH DELETE a, o"
DELETE = Step("override.delete", f"MATCH (o:Override) WHERE o.id IN $ids {_DELETION}")
DELETE_FOR_SUBJECT = Step("override.delete_for_subject", f"MATCH (o:Override {{subject_id: $subject}}) {_DELETION}")
# A hidden override still has to silence the check of its own work in CI. `Overridden` keeps its words back.
_OF_SUBJECTS = Read(
    "override.of_subjects",
    """
    MATCH (any o:Override)-[:OVERRIDES]->(subject) WHERE o.subject_id IN $ids AND o.expires_at > $now
    RETURN properties(o) AS node
    """,
)
_SUBJECT_EXISTS = Guard(
    "override.subject_exists", "MATCH (a:Anchor {owner_id: $subject}) WITH DISTINCT a.owner_id AS id"
)
_OTHERS = Guard(
    "override.others", "MATCH (o:Override) WHERE o.subject_id IN $subjects AND o.expires_at > $now AND NOT o.id IN $ids"
)
AS_READ = Unchanged("override.as_read", "Override", "subject_id")


class Override(Record):
    scope: str
    """That of its work. It is read only together with its subject, whose own scope applies too."""
    subject_id: str
    """The memory or attempt that gave the warning."""
    kind: CodeWarningKind
    replaces_subject: bool
    """Whether the subject is a memory that is superseded once the work is merged."""
    person_id: str
    reason: str
    branch_digest: str | None = None
    work: str
    """A sample of `_changed_lines` in the whole work, by which it is known again where no branch is checked out."""
    expires_at: Time

    def covers(self, person_id: str, branch: str | None, lines: set[str], *, in_ci: bool) -> bool:
        """Whether a check is of the work that this was given for. A branch's name is not enough, as names recur."""
        work = self.work.split()
        is_own = person_id == self.person_id or in_ci
        is_on_branch = branch is not None and digest(branch) == self.branch_digest
        has_the_work = 2 * len(lines.intersection(work)) >= len(work)
        return (is_own and is_on_branch) or (has_the_work and (is_own or is_on_branch or not branch))

    def is_visible_to(self, caller: Caller) -> bool:
        return self.scope in caller.scopes or self.person_id == caller.person.id

    def may_be_noted_in(self, scope: str) -> bool:
        """Whether everyone who sees a warning with this scope may see the override too."""
        return self.scope == ORG or scope in (self.scope, self.person_id)

    def answers(self, given: GivenWarning) -> bool:
        """A hook checks only some of the work, so its person's warning in the same place is answered by any lines."""
        place = given.person_id, given.own_branch and digest(given.own_branch)
        return given.kind is self.kind and (
            place == (self.person_id, self.branch_digest)
            or self.covers(given.person_id, given.branch, set(given.work.split()), in_ci=bool(given.pull_request))
        )


_IN_FILE = Listing(
    Override,
    "override.in_file",
    f"""
    MATCH (any a:Anchor) WHERE {anchors.IN_FILES}
    WITH a MATCH (a)-[:ANCHORS]->(n:Override)-[:OVERRIDES]->(subject) WHERE n.expires_at > $now
    """,
)


async def in_file(caller: Caller, first: int, after: str | None, project: str, file: str) -> Page[Override]:
    return await _IN_FILE.page(caller, first, after, **(await file_filter.one(caller, project, file)).anchored)


def sample_of(footprint: Footprint) -> str:
    return " ".join(sorted(_changed_lines(footprint))[:_WORK_SAMPLE])


def _changed_lines(footprint: Footprint) -> set[str]:
    return {
        hash + sign for file in footprint for sign, side in (("+", file.added), ("-", file.removed)) for hash in side
    }


@dataclass(frozen=True)
class Overridden:
    warning: CodeWarning
    override: Override
    is_visible: bool

    @property
    def person_id(self) -> str | None:
        return self.override.person_id if self.is_visible else None

    @property
    def reason(self) -> str | None:
        return self.override.reason if self.is_visible else None


@dataclass(frozen=True)
class Check:
    warnings: Sequence[CodeWarning]
    overridden: Sequence[Overridden]


async def check(caller: Caller, raw: Raw, branch: str | None) -> Check:
    limits.check_length("branch", branch or "")
    given = await FootprintInput.of_argument(caller, "footprint", raw)
    verdict, _ = await verdict_on(caller, given.project, values(given.files), branch and scrub(branch))
    return verdict


async def verdict_on(
    caller: Caller, project: str, footprint: Footprint, branch: str | None
) -> tuple[Check, list[Override]]:
    """The verdict, and all the overrides that were weighed for it."""
    warnings = await guard.warnings_for(caller, project, footprint)
    known = await _of_subjects(caller, [warning.subject.id for warning in warnings])
    lines, in_ci = _changed_lines(footprint) if known else set(), caller.role is Role.CI
    # Lines alone must not tell a colleague of hidden work, since anyone who makes the same mistake has them.
    eligible = [o for o in known if branch or in_ci or o.is_visible_to(caller)]
    eligible.sort(key=lambda o: o.is_visible_to(caller))  # Of two that cover the work, the later one is kept.
    covering = {(o.subject_id, o.kind): o for o in eligible if o.covers(caller.person.id, branch, lines, in_ci=in_ci)}
    pairs = [(warning, covering.get((warning.subject.id, warning.kind))) for warning in warnings]
    verdict = Check(
        [warning for warning, override in pairs if not override],
        [Overridden(warning, override, override.is_visible_to(caller)) for warning, override in pairs if override],
    )
    return verdict, known


async def _of_subjects(caller: Caller, ids: Sequence[str]) -> list[Override]:
    return await caller.records(Override, _OF_SUBJECTS, ids=ids) if ids else []


def assume_no_others(change: Change, subject_ids: Sequence[str], known: Sequence[Override]) -> None:
    change.forbid(_OTHERS, subjects=list(subject_ids), ids=[override.id for override in known])


_REASON = "Why. Once the work is merged, this is the text of a memory that supersedes the old."


class OverrideWarning(Command):
    """Work that undoes a fix, or makes a failed change again, on purpose."""

    id: OpaqueId = required("The memory or attempt that the warning names.")
    reason: ShortText = required(_REASON)
    footprint: FootprintInput = required("The work, as you gave it to `check`.")
    branch: Identifier | None = optional("The work's branch. Leave it out if that is the default branch.")
    session: OwnSession | None = optional(
        "Your session, whose visibility the override gets. Without one, it gets that of its warning on this branch, "
        "narrowed by any hidden session that you have had open in this repository since.",
        alias="session_id",
    )


@mutation(large=True)
async def override_warning(change: Change, command: OverrideWarning) -> Result:
    project, footprint = command.footprint.project, values(command.footprint.files)
    warning = await _warning_from(change.caller, command.id, project, footprint)
    if warning is None:
        message = f"This work has no warning from {quoted(command.id)}. Make the edit first, then override its warning."
        raise Rejected.at("id", code="NOT_FOUND", message=message)
    scope = given_warnings.scope_of_session(change.caller, command.session) if command.session else None
    await _add(change, warning, command.reason, project, command.branch, sample_of(footprint), scope)
    return {}


class OverrideGivenWarning(Command):
    """A recorded warning whose work goes against it on purpose."""

    warning: KnownWarning = required("One that was given to you.", alias="warning_id")
    reason: ShortText = required(_REASON)


@mutation()
async def override_given_warning(change: Change, command: OverrideGivenWarning) -> Result:
    given = command.warning
    if given.person_id != change.caller.person.id:
        raise Forbidden("Only the person who was warned may override this warning.")
    warning = await _warning_from(change.caller, given.subject_id, given.project, given.matched)
    if warning is None or warning.kind is not given.kind:
        message = "This warning no longer applies: what it is about has been replaced, has expired or has moved."
        raise Rejected.at("warningId", message=message)
    await _add(change, warning, command.reason, given.project, given.own_branch, given.work, given.scope)
    return {"warning": given.id}


async def _warning_from(caller: Caller, subject_id: str, project: str, footprint: Footprint) -> CodeWarning | None:
    return next((w for w in await guard.warnings_for(caller, project, footprint) if w.subject.id == subject_id), None)


async def _add(
    change: Change, warning: CodeWarning, reason: str, project: str, branch: str | None, work: str, scope: str | None
) -> None:
    caller, subject_id = change.caller, warning.subject.id
    given = await given_warnings.about(change, subject_id)
    override = Override(
        id=new_id("override"),
        created_at=change.now,
        scope=scope or await given_warnings.scope_of_branch(caller, given, project, branch),
        subject_id=subject_id,
        kind=warning.kind,
        replaces_subject=warning.memory is not None and not warning.is_dead_end,
        person_id=caller.person.id,
        reason=reason,
        branch_digest=branch and digest(branch),
        work=work,
        expires_at=change.now + KEPT_FOR,
    )
    earlier = await _of_subjects(caller, [subject_id])
    same = [o.id for o in earlier if (o.person_id, o.branch_digest) == (override.person_id, override.branch_digest)]
    change.require(_SUBJECT_EXISTS, subject=subject_id)
    change.do(DELETE, ids=same)
    change.do(_ADD, override=override)
    # Commits from before the fix or the revert have these lines too, so a report on one must not count as the merge.
    since = {"reported_at": warning.at.replace(microsecond=0)}  # Commits are dated in whole seconds.
    own = anchors.build(change, override.id, project, [warning.matched], landed=False)
    anchors.store(change, [anchor.model_copy(update=since) for anchor in own])
    answered = [each for each in given if override.answers(each) and override.may_be_noted_in(each.scope)]
    given_warnings.mark_overridden(change, answered, reason)
