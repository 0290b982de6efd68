"""Drafts of fixes: a test failed, a run edited code, and the test passed. A draft is private until it is completed."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Annotated

from mycelium.common import limits
from mycelium.common.code.comparison import Edit
from mycelium.common.code.footprint import Footprint
from mycelium.common.errors import Rejected
from mycelium.common.ids import new_id
from mycelium.common.scrubbing import fit
from mycelium.core import session
from mycelium.core.caller import Caller
from mycelium.core.paging import Listing, Page
from mycelium.core.visibility import ORG
from mycelium.gate import Change, Command, Lookup, Result, mutation, optional, required
from mycelium.gate.fields import Identifier, LongText, OwnSession, ShortText
from mycelium.graph import Read, Record, Step, Time, Unchanged, Unscoped
from mycelium.memory import creation
from mycelium.memory.code import anchors, error_hashes
from mycelium.memory.code.anchors import Anchor
from mycelium.memory.code.inputs import AnchorsInput

KEPT_FOR = timedelta(days=90)

_ADD = Step("fix_draft.add", "MATCH (p:Person {id: $draft.person_id}) CREATE (p)-[:WROTE]->(d:FixDraft) SET d = $draft")
DELETE = Step(
    "fix_draft.delete", "MATCH (d:FixDraft {id: $draft}) OPTIONAL MATCH (d)<-[:ANCHORS]-(a:Anchor) DETACH DELETE a, d"
)
_BY_ID = Read("fix_draft.by_id", "MATCH (n:FixDraft) WHERE n.id IN $ids RETURN properties(n) AS node")
_SHAREABLE = Unscoped(
    "fix_draft.shareable_in_files",
    f"""
    MATCH (a:Anchor)-[:ANCHORS]->(d:FixDraft) WHERE {anchors.IN_FILES} AND d.shareable
    WITH DISTINCT d MATCH (d)<-[:ANCHORS]-(own:Anchor) WHERE own.part = 0
    RETURN d.error AS error, d.id AS id, collect(properties(own)) AS anchors
    """,
)
_AS_READ = Unchanged("fix_draft.as_read", "FixDraft", "scope")


class Draft(Record):
    scope: str
    person_id: str
    session_id: str
    shareable: bool
    """Whether its session was visible to the whole org. Only then may a commit gain the hash of its error."""
    project: str
    command: str
    error: str
    expires_at: Time


_LIST = Listing(Draft, "fix_draft.list", "MATCH (n:FixDraft)")


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Draft]:
    return await caller.by_id(Draft, _BY_ID, ids)


async def drafts(caller: Caller, first: int, after: str | None) -> Page[Draft]:
    return await _LIST.page(caller, first, after)


KnownDraft = Annotated[Draft, Lookup("draft", by_id, _AS_READ)]


class SaveDraft(Command):
    """A fix that nobody has described yet. Hooks save these."""

    session: OwnSession = required("The session that made the fix.", alias="session_id")
    command: Identifier = required("The test or build that failed, and now passes.")
    error: ShortText = required("What it failed with.")
    anchors: AnchorsInput = required("The edits that made it pass, and those that were tried and taken back.")


@mutation()
async def save_draft(change: Change, command: SaveDraft) -> Result:
    if not command.anchors.files:
        raise Rejected.at("anchors", "files", code="EMPTY", message="A draft needs the edits that fixed the error.")
    person = change.caller.person
    draft = Draft(
        id=new_id("draft"),
        created_at=change.now,
        scope=person.id,
        person_id=person.id,
        session_id=command.session.id,
        shareable=command.session.scope == ORG,
        project=command.anchors.project,
        command=command.command,
        error=command.error,
        expires_at=change.now + KEPT_FOR,
    )
    change.do(_ADD, draft=draft)
    anchors.add(change, draft.id, draft.project, command.anchors.changes)
    return {"draft": draft.id}


class CompleteDraft(creation.Remember):
    """A draft, and what it lacks to be a memory. It brings its own error, session and anchors."""

    draft: KnownDraft = required("One of your own drafts. It is deleted.", alias="draft_id")
    problem: LongText | None = optional("What was wrong. The draft's error is added to it.")  # type: ignore[assignment]


@mutation()
async def complete_draft(change: Change, command: CompleteDraft) -> Result:
    caller, draft = change.caller, command.draft
    problem = command.problem or ""
    if draft.error not in problem:
        problem = fit(f"{problem}\n\n{draft.error}".strip(), limits.LONG_TEXT)
    own_session = (await session.by_id(caller, [draft.session_id])).get(draft.session_id)
    result = await creation.remember.decide(
        change, command.model_copy(update={"problem": problem, "session": own_session})
    )
    if not command.anchors:
        own = (await anchors.of_owners(caller, [draft.id]))[draft.id]
        anchors.delete(change, [result["memory"]])  # An exact repeat gives an earlier memory.
        anchors.store(change, [each.model_copy(update={"owner_id": result["memory"]}) for each in own])
    change.do(DELETE, draft=draft.id)
    return result


async def pass_errors_to_commits(change: Change, project: str, commits: Mapping[str, Footprint]) -> None:
    """Give each commit's memory the error hash of any draft whose edits the commit contains."""
    files = [file for footprint in commits.values() for file in footprint]
    rows = await change.caller.read(_SHAREABLE, **await anchors.place(change.caller, project, files)) if files else []
    edits = {memory_id: Edit(footprint) for memory_id, footprint in commits.items()} if rows else {}
    for row in rows:
        fix = [Anchor.model_validate(each).footprint for each in row["anchors"]]
        for memory_id, edit in edits.items():
            if edit.makes(fix):
                error_hashes.add(change, memory_id, row["error"])
