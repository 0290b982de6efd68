"""The warnings that people were shown. Each has its work's scope, and is read only together with its subject."""

from collections.abc import Sequence
from typing import Annotated

from mycelium.common.code.footprint import FileFootprint, path_key
from mycelium.common.ids import digest
from mycelium.core import filters
from mycelium.core.caller import Caller
from mycelium.core.paging import IndexedListing, Page
from mycelium.core.session import AS_NODE, Session
from mycelium.core.visibility import ORG, narrowest
from mycelium.gate import Change, Lookup
from mycelium.graph import AnyOf, Packed, Read, Record, ScopedGuard, Step, Time, Unchanged
from mycelium.memory.code import anchors, file_filter
from mycelium.memory.code.guard import CodeWarningKind

# The subject's scope is checked along the edge and never copied, because a repository's audience can change.
_VISIBLE = "MATCH (n:GivenWarning)-[:CITES]->(subject)"
_BY_ID = Read("given_warning.by_id", f"{_VISIBLE} WHERE n.id IN $ids RETURN properties(n) AS node")
_ABOUT = Read("given_warning.about", f"{_VISIBLE} WHERE n.subject_id = $subject RETURN properties(n) AS node")
_NEW_ABOUT = ScopedGuard("given_warning.new_about", f"{_VISIBLE} WHERE n.subject_id = $subject AND NOT n.id IN $ids")
_HIDDEN_SESSIONS = Read(
    "given_warning.hidden_sessions",
    f"""
    MATCH (any n:Session {{person_id: $viewer}})
    WITH n WHERE n.scope <> '{ORG}' AND (n.state = 'LIVE' OR n.seen_at >= $since)
    RETURN {AS_NODE}
    """,
)
_AS_READ = Unchanged("given_warning.as_read", "GivenWarning", "person_id")
_MARK = Step(
    "given_warning.mark_overridden",
    """
    MATCH (n:GivenWarning) WHERE n.id IN $ids
    SET n.overridden_by_id = $viewer, n.overridden_at = $now, n.override_reason = $reason
    """,
)
DELETE_FOR_SUBJECT = Step(
    "given_warning.delete_for_subject", "MATCH (n:GivenWarning {subject_id: $subject}) DETACH DELETE n"
)


class GivenWarning(Record):
    """It holds none of its subject's text, and keeps its override's reason after the override has ended."""

    scope: str
    person_id: str
    kind: CodeWarningKind
    subject_id: str
    is_dead_end: bool
    project: str
    project_digest: str
    path: str
    path_key: str
    branch: str | None = None
    on_default_branch: bool
    session_id: str | None = None
    pull_request: int | None = None
    matched: Packed[tuple[FileFootprint, ...]]
    """The part of the work that the warning is about. This and `work` let its person override it without a checkout."""
    work: str
    """As `Override.work`."""
    overridden_by_id: str | None = None
    overridden_at: Time | None = None
    override_reason: str | None = None

    @property
    def own_branch(self) -> str | None:
        """Everyone commits on the default branch, so that identifies no work."""
        return None if self.on_default_branch else self.branch


_FILTERS = {
    "person": "n.person_id = $person",
    "project": "n.project_digest = $project",
    "path": "n.path_key = $path",
    "subject": "n.subject_id = $subject",
    "overridden": "(n.overridden_at IS NOT NULL) = $overridden",
}
_LIST = IndexedListing("given_warning.list", "GivenWarning", _FILTERS, linked="MATCH (n)-[:CITES]->(subject)")


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, GivenWarning]:
    return await caller.by_id(GivenWarning, _BY_ID, ids)


KnownWarning = Annotated[GivenWarning, Lookup("warning", by_id, _AS_READ)]


async def warnings(
    caller: Caller,
    first: int,
    after: str | None,
    *,
    person_id: str | None,
    project: str | None,
    file: str | None,
    subject_id: str | None,
    overridden: bool | None,
) -> Page[GivenWarning]:
    place = None
    if file is not None:
        place = await file_filter.one(caller, project, file)
    elif file_filter.is_given(project):
        place = await file_filter.whole(caller, project)
    given = {
        "person": person_id,
        "project": place and AnyOf(place.project_digests),
        "path": path_key(place.path) if place and place.path else None,
        "subject": filters.an_id("subjectId", subject_id),
        "overridden": overridden,
    }
    return await _LIST.page_by_id(caller, by_id, first, after, given)


async def about(change: Change, subject_id: str) -> list[GivenWarning]:
    """Those that the caller may see. The guard catches one that a hook is recording meanwhile."""
    given = await change.caller.records(GivenWarning, _ABOUT, subject=subject_id)
    change.forbid(_NEW_ABOUT, subject=subject_id, ids=[each.id for each in given])
    return given


def mark_overridden(change: Change, given: Sequence[GivenWarning], reason: str) -> None:
    change.do(_MARK, ids=[each.id for each in given], reason=reason)


def scope_of_session(caller: Caller, session: Session) -> str:
    """A session's person may have left the team that it was for."""
    return session.scope if session.scope in caller.scopes else caller.person.id


async def scope_of_branch(caller: Caller, given: Sequence[GivenWarning], project: str, branch: str | None) -> str:
    """The widest audience to which these warnings have shown the caller's work on a branch.

    The work may have gone on in a hidden session, so each that has been open since then narrows that audience.
    """
    person = caller.person
    on_branch = [each for each in given if each.own_branch == branch]
    shown = [each for each in on_branch if each.person_id == person.id or (branch and each.pull_request)]
    if not shown:
        return person.id
    widest = min(shown, key=lambda each: (each.scope != ORG, each.scope == person.id, each.created_at))
    here = {digest(""), *await anchors.project_digests(caller, project)}
    hidden = await caller.records(Session, _HIDDEN_SESSIONS, since=widest.created_at)
    since = (scope_of_session(caller, session) for session in hidden if digest(session.project_key) in here)
    return narrowest(person, widest.scope, *since)
