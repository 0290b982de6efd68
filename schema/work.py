"""Work in flight, and its collisions."""

from datetime import datetime

import strawberry

from mycelium.coordination.work import collisions, lookups, records, wording
from mycelium.coordination.work.collisions import CollisionEnd
from mycelium.coordination.work.findings import CollisionKind
from mycelium.coordination.work.inputs import BreakKind
from mycelium.core import session
from mycelium.core.visibility import Visibility
from mycelium.schema.context import PEOPLE, Context, Info
from mycelium.schema.directory import Person, visibility_field
from mycelium.schema.fields import derived, enum, field, many, one, resolver
from mycelium.schema.leases import Lease
from mycelium.schema.node import Node
from mycelium.schema.receipts import ReceiptPayload, result
from mycelium.schema.sessions import Session

enum(
    CollisionKind,
    "What two pieces of work have in common.",
    CONFLICT="They touch the same gap between two lines, so git is unlikely to merge them.",
    BREAKS="One removes, renames or changes the signature of what the other newly uses.",
    NEARBY="They share a file or a component, and nothing worse. Nobody is sent an event for this.",
)
enum(
    BreakKind,
    "What happened to a definition.",
    REMOVED="It is gone.",
    RENAMED="It has another name.",
    SIGNATURE="It must be called in another way.",
)
enum(
    CollisionEnd,
    "Why a collision is over.",
    RESOLVED="One side has changed, and the two no longer collide.",
    MERGED="One side has reached the default branch. The other should rebase.",
    IDLE="One side has not been worked on for two weeks.",
    CLOSED="One side was a pull request that has been closed without merging, or has gone stale.",
)


async def work_names(context: Context, work_ids: list[str]) -> dict[str, str]:
    return {work.id: await _label(context, work) for work in await context.load_all(records.by_id, work_ids)}


async def _label(context: Context, work: records.Work) -> str:
    return wording.label(await context.caller.directory_with(filter(None, [work.person_id])), work)


async def _whose(context: Context, encounter: lookups.Encounter) -> str:
    if encounter.work:
        return await _label(context, encounter.work)
    assert encounter.person_id
    return (await context.caller.directory_with([encounter.person_id])).people[encounter.person_id].name


@strawberry.type(description="An open pull request.")
class PullRequest:
    number: int = field("Its number in the repository.")
    url: str = field("Its page.")
    author: str = field("Its author's account on the repository's host.")
    by_outsider: bool = field("Whether the author has no rights in the repository.")


@strawberry.type(description="What an import needs to know of a pull request that it reported before.")
class ReportedPullRequest:
    number: int = derived(lambda work: work.pull_request.number, "Its number in the repository.")
    head: str = derived(lambda work: work.pull_request.head, "Its last commit at the time.")
    at: datetime = derived("active_at", "When it was reported. It is dropped two weeks later.")


@strawberry.type(description="A run of changed lines.")
class Block:
    first_line: int = field("Its first line in the changed file, from 1.")
    last_line: int = field("Its last line.")
    symbol: str | None = field("The function or type that it is in.")
    digest: str = field("Equal for two blocks that make the same change.")


@strawberry.type(description="What a piece of work does to one file.")
class WorkFile(Node, prefix="file", fetch=records.files_by_id):
    id: strawberry.ID = field("Changes whenever the file does. Pass it to `reportMerged`.")
    work: "Work" = one(records.by_id, "work_id", "The work that it is part of.")
    path: str = field("The file.")
    blocks: list[Block] = derived(lambda file: [each for each in file.blocks if not each.commit], "Its changes.")
    added: str = field("Hashes of the lines that it adds and has nowhere else, with spaces between them.")
    removed: str = field("The same for the lines that it removes.")
    content: str | None = field("A digest of the changed file. Null if it is deleted.")
    merged: bool = field("Whether its change has been seen on the default branch.")


@strawberry.type(description="What one branch of one checkout, or an open pull request, has changed.")
class Work(Node, prefix="work", fetch=records.by_id):
    id: strawberry.ID = field("A stable id.")
    project: str = field("The repository.")
    branch: str | None = field("The branch. It is only a label: two checkouts on one branch are two works.")
    base: str | None = field("The commit at which it left the default branch.")
    session: Session | None = one(session.by_id, "session_id", "The session that reported it last. It may have ended.")
    person: Person | None = one(PEOPLE, "person_id", "That session's, or the pull request's author if in the org.")
    pull_request: PullRequest | None = field("Null for a checkout's work.")
    files: list[WorkFile] = one(records.files_of, "id", "The changed files.")
    visibility: Visibility = visibility_field()
    active_at: datetime = field("When it was last reported. It is dropped two weeks later.")

    @resolver("What to call it, such as `ana on refunds` or `pull request #12 by ana`.")
    @staticmethod
    async def label(work: strawberry.Parent[records.Work], info: Info) -> str:
        return await _label(info.context, work)


@strawberry.type(description="Where in one work a finding is.")
class Place:
    work_id: strawberry.ID = field("The work.")
    path: str = field("The file.")
    first_line: int = field("The first line in that work's version of it.")
    last_line: int = field("The last line.")


@strawberry.type(description="One way in which two works collide.")
class Finding:
    kind: CollisionKind = field("CONFLICT or BREAKS.")
    symbol: str | None = field("The function or type that it is in, or that was broken.")
    how: BreakKind | None = field("For BREAKS: what happened to the symbol.")
    new_name: str | None = field("What it was renamed to.")
    places: list[Place] = field("Where it is in each work. For BREAKS, the definition comes first.")


@strawberry.type(description="Two works that cannot both be merged as they are.")
class Collision(Node, prefix="collision", fetch=collisions.by_id):
    id: strawberry.ID = field("The same for as long as the two works exist.")
    kind: CollisionKind = field("That of its worst finding.")
    project: str = field("The repository.")
    works: list[Work] = many(records.by_id, "work_ids", "The two works, but for one that was closed or went idle.")
    findings: list[Finding] = field("Up to 50, the breaks first. After its end, the last that it had.")
    open: bool = field("False once it is over.")
    end: CollisionEnd | None = field("Why it is over.")
    at: datetime = derived("created_at", "When it was found.")

    @resolver("Each finding as a sentence, which names people and branches.")
    @staticmethod
    async def summaries(collision: strawberry.Parent[collisions.Collision], info: Info) -> list[str]:
        names = await work_names(info.context, list(collision.work_ids))
        return [wording.describe(finding, None, names) for finding in collision.findings]


@strawberry.type(description="One thing that your work has in common with someone else's.")
class Encounter:
    kind: CollisionKind = field("How bad it is.")
    path: str | None = field("The file on your side. Null if only a component is shared.")
    session_id: strawberry.ID | None = field("The other side's session, which may have ended. A pull request has none.")
    session: Session | None = one(session.by_id, "session_id", "That session.")
    person: Person | None = one(PEOPLE, "person_id", "Whose it is, if they are in the org.")
    pull_request: PullRequest | None = derived(lambda each: each.work and each.work.pull_request, "If it is one.")
    branch: str | None = derived(lambda each: each.work and each.work.branch, "The other side's branch.")
    file: WorkFile | None = one(records.files_by_id, "file_id", "The other side's file, to tell if it is merged.")
    finding: Finding | None = field("For CONFLICT and BREAKS: the symbol and the lines.")

    @resolver("What to call the other side, as in `Work.label`.")
    @staticmethod
    async def label(encounter: strawberry.Parent[lookups.Encounter], info: Info) -> str:
        return await _whose(info.context, encounter)

    @resolver("It in a sentence.")
    @staticmethod
    async def summary(encounter: strawberry.Parent[lookups.Encounter], info: Info) -> str:
        name, work = await _whose(info.context, encounter), encounter.work
        if work and (finding := encounter.finding):
            return wording.describe(finding, finding.place_outside(work.id).work_id, {work.id: name})
        return (
            f"NEARBY: {name} is changing {encounter.path}."
            if encounter.path
            else f"NEARBY: {name} is on the same component."
        )


@strawberry.type(description="A piece of work, compared with everyone else's.")
class WorkComparison:
    encounters: list[Encounter] = field("Its breaks and conflicts, then up to 50 that are only NEARBY.")
    stored_files: list[WorkFile] = field("Its files as last reported, to tell which have been merged since.")
    is_hidden: bool = field("Whether it is compared only with the work of people who may see its session.")


@strawberry.type(description="Who else is at work on some files.")
class FileUsers:
    changing: list[Encounter] = field("The works that change them, and sessions that named them but report no work.")
    leases: list[Lease] = field("The leases that other runs hold on them.")


@strawberry.type(description="A file in which you may see an anchor or an unmerged change.")
class KnownFile:
    project: str = field("The repository.")
    path: str = field("Its path from the repository's root.")
    memories: int = field("How many memories are anchored in it.")
    works: int = field("How many unmerged works change it.")
    at: datetime = derived("created_at", "The time of the newest thing that is known of it.")


@strawberry.type(description="The result of `reportWork`.")
class WorkPayload(ReceiptPayload):
    work: Work | None = one(records.by_id, result("work"), "The work as it is now.")
