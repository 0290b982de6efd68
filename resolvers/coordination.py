"""Sessions, inboxes, questions, notices, leases and handoffs."""

from typing import Annotated

import strawberry

from mycelium.coordination import (
    answers,
    delivery,
    handoffs,
    impact,
    leases,
    notice_recipients,
    notices,
    notifications,
    overlap_list,
    presence,
    question_intake,
    questions,
    session_lifecycle,
)
from mycelium.coordination.handoffs import HandoffState
from mycelium.coordination.notices import Severity
from mycelium.coordination.questions import QuestionState
from mycelium.core import activity, session
from mycelium.core.activity import ActivityKind
from mycelium.core.notification import NotificationKind
from mycelium.core.paging import Order, Period
from mycelium.resolvers.root_fields import by_id, write
from mycelium.rooms import follow_up, rooms
from mycelium.schema.activity import Activity
from mycelium.schema.context import Info
from mycelium.schema.events import InboxConnection, InboxEvent
from mycelium.schema.fields import After, First, argument, resolver
from mycelium.schema.handoffs import Handoff, HandoffPayload
from mycelium.schema.leases import ClaimFilesPayload, Lease
from mycelium.schema.notices import Impact, Notice, NoticePayload
from mycelium.schema.paging import Connection, InOrder, Since, Until
from mycelium.schema.questions import Question, QuestionPayload
from mycelium.schema.receipts import ReceiptPayload
from mycelium.schema.sessions import Overlap, Session, SessionPayload, StartSessionPayload
from mycelium.subscriptions.streams import long_poll

OnComponent = Annotated[str | None, argument("Filter by this component's name.")]
InProject = Annotated[str | None, argument("Filter by this repository.")]


@strawberry.type
class Queries:
    session: Session | None = by_id(session.by_id, "session")
    question: Question | None = by_id(questions.by_id, "question")
    notice: Notice | None = by_id(notices.by_id, "notice")
    handoff: Handoff | None = by_id(handoffs.by_id, "handoff")

    @resolver("A session's events after the cursor, or else its unacknowledged ones. Consumes none.", InboxConnection)
    async def inbox(
        self,
        info: Info,
        session_id: Annotated[strawberry.ID, argument("A session of your own.")],
        first: First = 50,
        after: After = None,
        wait_seconds: Annotated[float | None, argument("A long poll: with no event, wait this long for one.")] = None,
    ) -> object:
        return await long_poll(info.context, session_id, first, after, wait_seconds or 0)

    @resolver(
        "What waits for you in person, newest first, whichever of your sessions it was delivered to.",
        Connection[InboxEvent],
    )
    async def notifications(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        kinds: Annotated[list[NotificationKind] | None, argument("Only these kinds.")] = None,
    ) -> object:
        return await notifications.notifications(info.context.caller, first, after, kinds)

    @resolver("The events that are waiting for your next session, oldest first.", list[InboxEvent])
    async def waiting(self, info: Info, first: First = 50) -> object:
        return await delivery.waiting(info.context.caller, first)

    @resolver("What has happened in the org, as far as it passes all of the filters.", Connection[Activity])
    async def activity(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        kinds: Annotated[list[ActivityKind] | None, argument("Only items of one of these kinds.")] = None,
        person: Annotated[str | None, argument("Only what this person or named agent did, even if retired.")] = None,
        mine: Annotated[bool, argument("Only what you did.")] = False,
        room: Annotated[str | None, argument("Only what happened in the room of this name.")] = None,
        subject_id: Annotated[
            strawberry.ID | None, argument("Only items about this memory, question or the like.")
        ] = None,
        since: Since = None,
        until: Until = None,
        order: InOrder = Order.NEWEST_FIRST,
    ) -> object:
        caller = info.context.caller
        room_id = None if room is None else (await rooms.require(caller, room)).id
        wanted = activity.Filter(kinds, caller.person_id(person, mine), room_id, subject_id)
        return await activity.recent(caller, wanted, Period(since, until), order, first, after)

    @resolver("Agent sessions, which show who is working on what. Newest first.", Connection[Session])
    async def sessions(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        live_only: Annotated[bool, argument("False lists past sessions too.")] = True,
        team: Annotated[str | None, argument("Only the sessions of this team's members.")] = None,
        component: OnComponent = None,
        project: InProject = None,
        person: Annotated[str | None, argument("Only this person's.")] = None,
        mine: Annotated[bool, argument("Only your own.")] = False,
    ) -> object:
        return await presence.sessions(
            info.context.caller,
            first,
            after,
            live_only=live_only,
            team=team,
            person_id=info.context.caller.person_id(person, mine),
            component=component,
            project=project,
        )

    @resolver("Pairs of sessions whose work is similar or collides, newest first.", Connection[Overlap])
    async def overlaps(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        live_only: Annotated[bool, argument("False also lists those in which a session is no longer live.")] = True,
        session_id: Annotated[strawberry.ID | None, argument("Only this session's.")] = None,
        component: OnComponent = None,
        project: InProject = None,
        person: Annotated[str | None, argument("Only those of this person's sessions.")] = None,
        mine: Annotated[bool, argument("Only those of your own sessions.")] = False,
    ) -> object:
        return await overlap_list.overlaps(
            info.context.caller,
            first,
            after,
            live_only=live_only,
            person_id=info.context.caller.person_id(person, mine),
            session_id=session_id,
            component=component,
            project=project,
        )

    @resolver("The file leases in force, newest first.", Connection[Lease])
    async def leases(self, info: Info, first: First = 50, after: After = None, project: InProject = None) -> object:
        return await leases.leases(info.context.caller, first, after, project)

    @resolver("Questions, newest first.", Connection[Question])
    async def questions(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        state: Annotated[QuestionState | None, argument("Only questions in this state.")] = None,
        for_me: Annotated[bool, argument("Only unanswered questions that were routed to you.")] = False,
        component: OnComponent = None,
        person: Annotated[str | None, argument("Only those that this person asked.")] = None,
        mine: Annotated[bool, argument("Only those that you asked.")] = False,
    ) -> object:
        caller, asker_id = info.context.caller, info.context.caller.person_id(person, mine)
        return await questions.questions(
            caller, first, after, state=state, for_me=for_me, asker_id=asker_id, component=component
        )

    @resolver("Notices of announced changes, newest first.", Connection[Notice])
    async def notices(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        component: OnComponent = None,
        in_force_only: Annotated[bool, argument("False lists expired notices too.")] = True,
        severity: Annotated[Severity | None, argument("Only notices of this severity.")] = None,
        person: Annotated[str | None, argument("Only those that this person announced.")] = None,
        mine: Annotated[bool, argument("Only those that you announced.")] = False,
    ) -> object:
        caller, author_id = info.context.caller, info.context.caller.person_id(person, mine)
        return await notices.notices(
            caller,
            first,
            after,
            component=component,
            in_force_only=in_force_only,
            author_id=author_id,
            severity=severity,
        )

    @resolver("Handoffs, newest first.", Connection[Handoff])
    async def handoffs(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        state: Annotated[HandoffState | None, argument("Only handoffs in this state.")] = None,
        for_me: Annotated[bool, argument("Only handoffs offered to you or a team of yours.")] = False,
        person: Annotated[str | None, argument("Only those that this person offered.")] = None,
        mine: Annotated[bool, argument("Only those that you offered.")] = False,
    ) -> object:
        giver_id = info.context.caller.person_id(person, mine)
        return await handoffs.handoffs(info.context.caller, first, after, state=state, for_me=for_me, giver_id=giver_id)

    @resolver("The components that a change to one component would affect, nearest first.", list[Impact])
    async def impact(
        self,
        info: Info,
        component: Annotated[str, argument("The component that would change.")],
        depth: Annotated[int, argument("How many steps of dependents to follow.")] = 3,
        include_self: Annotated[bool, argument("List the component itself first, at depth 0.")] = False,
    ) -> object:
        return await impact.impact(info.context.caller, component, depth, include_self)


@strawberry.type
class Mutations:
    start_session: StartSessionPayload = write(session_lifecycle.start_session, "Start a session for an agent's task.")
    heartbeat: SessionPayload = write(session_lifecycle.heartbeat, "Keep a session live, or resume one that timed out.")
    end_session: SessionPayload = write(follow_up.end_session, "End a session for good.")
    acknowledge: ReceiptPayload = write(delivery.acknowledge, "Mark a session's inbox events as handled.")
    clear_notifications: ReceiptPayload = write(
        notifications.clear_notifications,
        "Clear what waits for you, and stop its Slack message. Notices are acknowledged. Your agents still get it all.",
    )
    ask: QuestionPayload = write(
        question_intake.ask, "Ask a question. If no memory answers it, it is routed to people."
    )
    answer: QuestionPayload = write(answers.answer, "Reply to a question.")
    announce: NoticePayload = write(notices.announce, "Warn the live sessions on a component and on its dependents.")
    acknowledge_notice: NoticePayload = write(
        notice_recipients.acknowledge_notice, "Acknowledge a notice in person. Your agents are still warned."
    )
    end_notice: NoticePayload = write(notices.end_notice, "End a notice, so that new sessions are not warned.")
    escalate: QuestionPayload = write(question_intake.escalate, "Route a question to people, as memory did not help.")
    claim_files: ClaimFilesPayload = write(leases.claim_files, "Take an advisory lease on files.")
    release_lease: ReceiptPayload = write(leases.release_lease, "Give up a lease.")
    hand_off: HandoffPayload = write(handoffs.hand_off, "Offer unfinished work to others.")
    accept_handoff: HandoffPayload = write(handoffs.accept_handoff, "Take over the work offered in a handoff.")
    cancel_handoff: HandoffPayload = write(handoffs.cancel_handoff, "Withdraw a handoff that you offered.")
