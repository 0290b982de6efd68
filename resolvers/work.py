"""Reporting work in flight, and finding its collisions."""

from typing import Annotated, Any

import strawberry

from mycelium.coordination.work import collisions, file_search, lookups, pull_requests
from mycelium.coordination.work.inputs import WorkInput
from mycelium.resolvers.coordination import InProject
from mycelium.resolvers.root_fields import write
from mycelium.rooms import follow_up
from mycelium.schema.context import Info
from mycelium.schema.fields import After, First, argument, resolver
from mycelium.schema.inputs import input_argument
from mycelium.schema.paging import Connection
from mycelium.schema.receipts import ReceiptPayload
from mycelium.schema.work import Collision, FileUsers, KnownFile, ReportedPullRequest, Work, WorkComparison, WorkPayload

InFile = Annotated[str | None, argument("With `project`: only those in this file.")]
OwnSession = Annotated[strawberry.ID | None, argument("Your session, whose visibility and run then apply.")]


@strawberry.type
class Queries:
    @resolver("What a piece of work collides with. It stores nothing, and tells nobody.", WorkComparison)
    async def compare_work(
        self,
        info: Info,
        work: Annotated[Any, input_argument(WorkInput, "The work.")],
        session_id: OwnSession = None,
        with_nearby: Annotated[bool, argument("Also list what is only NEARBY.")] = True,
    ) -> object:
        return await lookups.compare_work(info.context.caller, work, session_id, with_nearby=with_nearby)

    @resolver("Who else is changing some files, or has leased them.", FileUsers)
    async def file_users(
        self,
        info: Info,
        files: Annotated[Any, input_argument(lookups.FilesInput, "The files.")],
        session_id: OwnSession = None,
    ) -> object:
        return await lookups.file_users(info.context.caller, files, session_id)

    @resolver("The work that has not reached the default branch, newest first.", Connection[Work])
    async def works(
        self, info: Info, first: First = 50, after: After = None, project: InProject = None, file: InFile = None
    ) -> object:
        return await lookups.works(info.context.caller, first, after, project, file)

    @resolver("The collisions that are not over, newest first.", Connection[Collision])
    async def collisions(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        project: InProject = None,
        person: Annotated[str | None, argument("Only those of this person's work.")] = None,
        mine: Annotated[bool, argument("Only those of your own work.")] = False,
        file: InFile = None,
    ) -> object:
        caller = info.context.caller
        return await collisions.open_collisions(caller, first, after, project, caller.person_id(person, mine), file)

    @resolver("A repository's files that have anchors or unmerged changes, newest first.", Connection[KnownFile])
    async def files(
        self,
        info: Info,
        project: Annotated[str, argument("The repository's address, in any spelling.")],
        path_contains: Annotated[str | None, argument("Only paths that contain this text, ignoring case.")] = None,
        first: First = 50,
        after: After = None,
    ) -> object:
        return await file_search.files(info.context.caller, first, after, project, path_contains)

    @resolver(
        "A repository's pull requests as last reported, newest first. For admins and CI keys.",
        Connection[ReportedPullRequest],
    )
    async def reported_pull_requests(
        self, info: Info, project: Annotated[str, argument("Its address.")], first: First = 50, after: After = None
    ) -> object:
        return await pull_requests.reported(info.context.caller, first, after, project)


@strawberry.type
class Mutations:
    report_work: WorkPayload = write(
        follow_up.report_work, "Say what a checkout has changed. Both sides of a collision get an event."
    )
    report_merged: ReceiptPayload = write(
        follow_up.report_merged, "Say that work has reached the default branch, so that it collides no more."
    )
    report_pull_request: ReceiptPayload = write(
        pull_requests.report_pull_request, "Say what an open pull request changes. Those it collides with get an event."
    )
    close_pull_request: ReceiptPayload = write(
        pull_requests.close_pull_request, "Say that a pull request is merged or closed, so that it collides no more."
    )
