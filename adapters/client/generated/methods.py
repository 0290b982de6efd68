# Generated from the GraphQL schema by `make generate`. Do not edit: see tools/client_generator.
"""A method for each operation."""

from collections.abc import AsyncGenerator, Sequence
from datetime import datetime

from mycelium.adapters.client.connection import Connection
from mycelium.adapters.client.generated import operations
from mycelium.adapters.client.generated.inputs import (
    ActivityKind,
    AnchoredFileInput,
    AnchorsInput,
    AttemptResult,
    Channel,
    ChoiceInput,
    ComponentEditInput,
    Decision,
    DependencyInput,
    EvidenceInput,
    FilesInput,
    FootprintInput,
    GroupTeamInput,
    HandoffState,
    ImportAnchorsInput,
    ImportedMemoryInput,
    ImportedRevertInput,
    ImportExplanationInput,
    ImportUpdateInput,
    IssueInput,
    IssuePreferenceInput,
    LessonInput,
    MemoryFreshness,
    MemoryKind,
    MemoryStatus,
    NotificationKind,
    Order,
    PersonEditInput,
    PersonInput,
    PlanStatus,
    QuestionState,
    RecallMethod,
    Role,
    Severity,
    SilenceRule,
    SourceInput,
    TeamEditInput,
    TeamInput,
    Visibility,
    WorkFileInput,
    WorkInput,
)
from mycelium.adapters.client.generated.models import (
    Activity,
    AnchoredFile,
    Attempt,
    CatchUp,
    Check,
    Claim,
    Collision,
    ComponentRisk,
    CreatedKey,
    CreatedOrg,
    Departure,
    Draft,
    Event,
    Expert,
    ExportPage,
    FileUsers,
    Flag,
    GivenWarning,
    Handoff,
    Impact,
    ImportCounts,
    Imported,
    Key,
    KnowledgeGap,
    KnowledgeRisk,
    KnownFile,
    Lease,
    LoggedReceipt,
    Memory,
    Message,
    Negotiation,
    NegotiationProtocol,
    NewOrg,
    Note,
    NoteHit,
    NoteVersion,
    Notice,
    NoticeRecipient,
    Org,
    OrgChange,
    OrgSpec,
    OrgSpecPreview,
    Outcome,
    Overlap,
    Override,
    Plan,
    PlanTask,
    Question,
    Recall,
    Receipt,
    Reorganised,
    ReportedPullRequest,
    Repository,
    Revision,
    Room,
    Savings,
    Session,
    SlackStatus,
    SsoAccount,
    SsoSettings,
    Started,
    StartedExport,
    TeamLearning,
    TeamSavings,
    TracedLesson,
    Viewer,
    Work,
    WorkComparison,
    WrittenNote,
)
from mycelium.adapters.client.model import CountedPage, Page


class Methods(Connection):
    """The generated part of `Client`."""

    async def _imported(self, external_ids: Sequence[str]) -> list[Imported]:
        """Which of these external ids are known, from the org's imports or as your own.

        Args:
            external_ids: Up to 500 ids.
        """
        return await self._run(operations.IMPORTED, external_ids=external_ids)

    async def accept_handoff(
        self, session_id: str | None, handoff_id: str, *, idempotency_key: str | None = None
    ) -> Handoff:
        """Take over the work offered in a handoff.

        A handoff to take over.

        Args:
            session_id: The session that does the work. Without one the handoff becomes yours, and is offered to
                your next session, which gains its leases and components by accepting it.
            handoff_id: The handoff.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.ACCEPT_HANDOFF, handoff_id=handoff_id, session_id=session_id, idempotency_key=idempotency_key
        )

    async def acknowledge(
        self, session_id: str, cursor: str, *, tentative: bool = False, idempotency_key: str | None = None
    ) -> Receipt:
        """Mark a session's inbox events as handled.

        Acknowledges everything up to the cursor.

        Args:
            session_id: A session of your own.
            cursor: The cursor of the last event that was dealt with.
            tentative: For MCP tools, whose reply may still be lost: the acknowledgement takes effect at the
                run's next `startSession` with a `channel`. A plain acknowledgement cancels a tentative one.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.ACKNOWLEDGE,
            session_id=session_id,
            cursor=cursor,
            tentative=tentative,
            idempotency_key=idempotency_key,
        )

    async def acknowledge_notice(self, notice_id: str, *, idempotency_key: str | None = None) -> Notice:
        """Acknowledge a notice in person. Your agents are still warned.

        A notice that you have taken in.

        Args:
            notice_id: The notice.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.ACKNOWLEDGE_NOTICE, notice_id=notice_id, idempotency_key=idempotency_key)

    async def activity(
        self,
        *,
        first: int = 50,
        after: str | None = None,
        kinds: Sequence[ActivityKind] | None = None,
        person: str | None = None,
        mine: bool = False,
        room: str | None = None,
        subject_id: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        order: Order = "NEWEST_FIRST",
    ) -> Page[Activity]:
        """What has happened in the org, as far as it passes all of the filters.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            kinds: Only items of one of these kinds.
            person: Only what this person or named agent did, even if retired.
            mine: Only what you did.
            room: Only what happened in the room of this name.
            subject_id: Only items about this memory, question or the like.
            since: Only from this time on.
            until: Only before this time.
            order: Which end of the list to start from.
        """
        return await self._run(
            operations.ACTIVITY,
            first=first,
            after=after,
            kinds=kinds,
            person=person,
            mine=mine,
            room=room,
            subject_id=subject_id,
            since=since,
            until=until,
            order=order,
        )

    async def add_room_member(
        self, room: str, person: str, *, role: str | None = None, idempotency_key: str | None = None
    ) -> Room:
        """Bring someone into a room.

        A member to add, or whose role to change.

        Args:
            room: The room's name.
            person: The name of a person or a named agent.
            role: What they are there for.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.ADD_ROOM_MEMBER, room=room, person=person, role=role, idempotency_key=idempotency_key
        )

    async def amend(
        self,
        memory_id: str,
        *,
        problem: str | None = None,
        solution: str | None = None,
        lessons: Sequence[LessonInput] | None = None,
        effort_minutes: int | None = None,
        attempts: int | None = None,
        reason: str | None = None,
        expected_version: int | None = None,
        idempotency_key: str | None = None,
    ) -> Memory:
        """Correct a memory of your own.

        A correction. What you leave out stays. A new problem or solution needs new proof.

        Args:
            memory_id: One of your own memories.
            problem: The new problem.
            solution: The new solution.
            lessons: Replaces all of its lessons.
            effort_minutes: How long it took to solve. Effort alone makes no new version.
            attempts: How many tries it took.
            reason: Why it is amended. Shown in the memory's `revisions`.
            expected_version: The `version` that you read. If it was amended since, this is rejected.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.AMEND,
            memory_id=memory_id,
            problem=problem,
            solution=solution,
            lessons=lessons,
            effort_minutes=effort_minutes,
            attempts=attempts,
            reason=reason,
            expected_version=expected_version,
            idempotency_key=idempotency_key,
        )

    async def anchor_imports(
        self,
        project: str,
        imports: Sequence[ImportAnchorsInput],
        *,
        landed: bool = False,
        idempotency_key: str | None = None,
    ) -> Receipt:
        """Tie imported memories to code. For admins and CI keys.

        A batch, which replaces these memories' anchors in the project, whole or not at all.

        Args:
            project: The repository's address, in any spelling.
            imports: Up to 500.
            landed: Whether these changes were made on the default branch.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.ANCHOR_IMPORTS, project=project, imports=imports, landed=landed, idempotency_key=idempotency_key
        )

    async def anchor_memory(
        self, memory_id: str, anchors: AnchorsInput, *, replace: bool = False, idempotency_key: str | None = None
    ) -> Memory:
        """Tie a stored memory to the code that it is about.

        A memory, and the code that it is about.

        Args:
            memory_id: One of your own memories.
            anchors: Its anchors.
            replace: Replace the anchors that it has. Otherwise, one that has any keeps them.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.ANCHOR_MEMORY,
            memory_id=memory_id,
            anchors=anchors,
            replace=replace,
            idempotency_key=idempotency_key,
        )

    async def anchored_files(self, project: str, *, first: int = 1000, after: str | None = None) -> list[AnchoredFile]:
        """The files to report with `reportDefaultBranch`, by key. For admins and CI keys.

        Args:
            project: The repository's address, in any spelling.
            first: The most files to return, up to 5,000.
            after: The last `key` of the page before.
        """
        return await self._run(operations.ANCHORED_FILES, project=project, first=first, after=after)

    async def announce(
        self,
        session_id: str | None,
        component: str,
        text: str,
        *,
        depth: int = 3,
        severity: Severity = "WARNING",
        effective_at: datetime | None = None,
        expires_at: datetime | None = None,
        idempotency_key: str | None = None,
    ) -> Notice:
        """Warn the live sessions on a component and on its dependents.

        A change that others should know of.

        Args:
            session_id: Your session, whose run is then not warned.
            component: The component that changes.
            text: What changes.
            depth: How many steps of dependents to warn. 0 warns only the component itself.
            severity: How much it matters.
            effective_at: When the change takes effect; by default, now.
            expires_at: When warnings stop; by default, a week after it takes effect.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.ANNOUNCE,
            session_id=session_id,
            component=component,
            text=text,
            depth=depth,
            severity=severity,
            effective_at=effective_at,
            expires_at=expires_at,
            idempotency_key=idempotency_key,
        )

    async def answer(
        self,
        session_id: str | None,
        question_id: str,
        text: str | None = None,
        *,
        known: bool = True,
        expires_at: datetime | None = None,
        idempotency_key: str | None = None,
    ) -> Question:
        """Reply to a question.

        A reply to a question.

        Args:
            session_id: Your session. A person may answer without one.
            question_id: The question.
            text: The answer.
            known: False for "I don't know".
            expires_at: When the answer expires. By default never or, for a question about the present ("right
                now"), in 2 hours.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.ANSWER,
            question_id=question_id,
            session_id=session_id,
            known=known,
            text=text,
            expires_at=expires_at,
            idempotency_key=idempotency_key,
        )

    async def apply_org_spec(
        self,
        teams: Sequence[TeamInput],
        dependencies: Sequence[DependencyInput] | None = None,
        *,
        people: Sequence[PersonInput] | None = None,
        expected_version: int | None = None,
        idempotency_key: str | None = None,
    ) -> Reorganised:
        """Make the org match a whole new spec. For admins.

        A complete description of the org, applied atomically. Anything that it omits is retired.

        Args:
            teams: All the org's teams.
            dependencies: Which components need which.
            people: People who are on no team, such as a CI account.
            expected_version: The preview's `directoryVersion`. Rejected if it has changed since.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.APPLY_ORG_SPEC,
            teams=teams,
            people=people,
            dependencies=dependencies,
            expected_version=expected_version,
            idempotency_key=idempotency_key,
        )

    async def appoint_delegate(
        self, session_id: str | None, negotiation_id: str, *, idempotency_key: str | None = None
    ) -> Negotiation:
        """Have a delegate negotiate for you.

        Let a NegMAS negotiator move for you from now on, on the preferences that you stated.

        Args:
            session_id: Your session. A person may move without one.
            negotiation_id: The negotiation.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.APPOINT_DELEGATE,
            negotiation_id=negotiation_id,
            session_id=session_id,
            idempotency_key=idempotency_key,
        )

    async def ask(
        self,
        session_id: str | None,
        text: str,
        *,
        project: str | None = None,
        components: Sequence[str] | None = None,
        skip_memory: bool = False,
        reply_seconds: int | None = 900,
        idempotency_key: str | None = None,
    ) -> Question:
        """Ask a question. If no memory answers it, it is routed to people.

        A question for memory and, if that has no answer, for people.

        Args:
            session_id: A session of your own. Without one, the whole org may see the question, and the answer
                waits for you in `notifications`.
            text: What you want to know.
            project: The repository that it is about. By default, the session's.
            components: What it is about, beyond the components that the text mentions.
            skip_memory: Ask people even if memory has an answer.
            reply_seconds: How long each round of candidates has to reply.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.ASK,
            session_id=session_id,
            text=text,
            project=project,
            components=components,
            skip_memory=skip_memory,
            reply_seconds=reply_seconds,
            idempotency_key=idempotency_key,
        )

    async def attempt(self, id: str) -> Attempt | None:
        """One attempt; null if there is none that you may see.

        Args:
            id: The attempt's id.
        """
        return await self._run(operations.ATTEMPT, id=id)

    async def attempts(
        self,
        *,
        first: int = 50,
        after: str | None = None,
        result: AttemptResult | None = None,
        category: str | None = None,
        component: str | None = None,
        error: str | None = None,
        project: str | None = None,
        file: str | None = None,
    ) -> CountedPage[Attempt]:
        """What agents have tried, newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            result: Only attempts with this result.
            category: Only attempts in this category.
            component: Only attempts about this component.
            error: Only attempts whose error contains this text, ignoring case.
            project: The repository that `file` is in.
            file: With `project`: only attempts that are anchored in this file.
        """
        return await self._run(
            operations.ATTEMPTS,
            first=first,
            after=after,
            result=result,
            category=category,
            component=component,
            error=error,
            project=project,
            file=file,
        )

    async def brief(
        self,
        text: str,
        *,
        first: int = 5,
        components: Sequence[str] | None = None,
        session_id: str | None = None,
        min_relevance: float | None = None,
        method: RecallMethod = "FUSED",
        approach: str | None = None,
        environment: Sequence[str] | None = None,
        footprint: FootprintInput | None = None,
        unasked: bool = False,
        token_budget: int = 1000,
    ) -> str:
        """Hits, warnings and failed attempts as text for a prompt, quoted as data. `Memory.detail` has the rest.

        Args:
            text: A task, a question or an error. Its first line counts most.
            first: The most items to return.
            components: Favour memories about these. Not a filter.
            session_id: Your session. It improves ranking. The text is kept for a week, to learn from your
                outcomes.
            min_relevance: Replaces the automatic relevance threshold. 0.33 leaves out WEAK hits; 0 leaves out
                nothing.
            method: How to search.
            approach: What you are about to try, to be warned if it failed.
            environment: Your tools and versions, such as "postgres 16".
            footprint: The code that you are changing or reading.
            unasked: For an agent that did not ask: only the same error, the same lines, or one clearly best
                match.
            token_budget: At least 100. A token is counted as 3 bytes of UTF-8.
        """
        return await self._run(
            operations.BRIEF,
            text=text,
            first=first,
            components=components,
            session_id=session_id,
            min_relevance=min_relevance,
            method=method,
            approach=approach,
            environment=environment,
            footprint=footprint,
            unasked=unasked,
            token_budget=token_budget,
        )

    async def build_on(self, memory_id: str, base_id: str, *, idempotency_key: str | None = None) -> Memory:
        """Record that one memory builds on another.

        Two stored memories, of which one extends the other.

        Args:
            memory_id: One of your own memories.
            base_id: The memory that it extends.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.BUILD_ON, memory_id=memory_id, base_id=base_id, idempotency_key=idempotency_key
        )

    async def cancel_handoff(self, handoff_id: str, *, idempotency_key: str | None = None) -> Handoff:
        """Withdraw a handoff that you offered.

        A handoff that is still on offer.

        Args:
            handoff_id: The handoff.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.CANCEL_HANDOFF, handoff_id=handoff_id, idempotency_key=idempotency_key)

    async def cancel_restore(self, restore_id: str, *, idempotency_key: str | None = None) -> Receipt:
        """Erase what an unfinished restore has stored, if anything. Needs the operator key.

        A restore that is under way.

        Args:
            restore_id: The id from `startRestore`.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.CANCEL_RESTORE, restore_id=restore_id, idempotency_key=idempotency_key)

    async def catch_up(self, name: str) -> CatchUp | None:
        """Its mission, decisions, failures, open questions and plans, at once.

        Args:
            name: The room's name, in any case.
        """
        return await self._run(operations.CATCH_UP, name=name)

    async def change_org(
        self,
        *,
        teams: Sequence[TeamEditInput] | None = None,
        people: Sequence[PersonEditInput] | None = None,
        components: Sequence[ComponentEditInput] | None = None,
        add_dependencies: Sequence[DependencyInput] | None = None,
        remove_dependencies: Sequence[DependencyInput] | None = None,
        expected_version: int | None = None,
        idempotency_key: str | None = None,
    ) -> Reorganised:
        """Add, rename, move, retire or bring back teams, people, components and dependencies. For admins.

        Changes that are made together, in the order of these fields, or not at all.

        Args:
            teams: Teams to add, rename, retire or bring back.
            people: People to add, rename, move, retire or bring back.
            components: Components to add, rename, move, retire or bring back.
            add_dependencies: Dependencies to add.
            remove_dependencies: Dependencies to remove.
            expected_version: The `directoryVersion` that you read. Rejected if it has changed since.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.CHANGE_ORG,
            teams=teams,
            people=people,
            components=components,
            add_dependencies=add_dependencies,
            remove_dependencies=remove_dependencies,
            expected_version=expected_version,
            idempotency_key=idempotency_key,
        )

    async def check(self, footprint: FootprintInput, *, branch: str | None = None) -> Check:
        """Whether an edit undoes a fix, or makes a failed change again.

        Args:
            footprint: The whole piece of work so far.
            branch: The branch that is checked out, by which overrides apply.
        """
        return await self._run(operations.CHECK, footprint=footprint, branch=branch)

    async def claim_files(
        self,
        session_id: str,
        patterns: Sequence[str],
        *,
        seconds: int | None = 3600,
        reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> Claim:
        """Take an advisory lease on files.

        Files to claim, all or none. Claiming the same ones again renews the lease.

        Args:
            session_id: A session of your own.
            patterns: Files, folders, or globs with `*`, `?`, `**`, `[ab]` and `{a,b}`, from the root of the
                session's project. An absolute path is rejected.
            seconds: How long the lease lasts.
            reason: Why you need the files.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.CLAIM_FILES,
            session_id=session_id,
            patterns=patterns,
            seconds=seconds,
            reason=reason,
            idempotency_key=idempotency_key,
        )

    async def claim_task(self, session_id: str, task_id: str, *, idempotency_key: str | None = None) -> PlanTask:
        """Claim a task in an agreed plan.

        A task to start on. One live session at a time can hold it.

        Args:
            session_id: A session of your own.
            task_id: The task.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.CLAIM_TASK, session_id=session_id, task_id=task_id, idempotency_key=idempotency_key
        )

    async def clear_notifications(
        self,
        *,
        ids: Sequence[str] | None = None,
        all: bool = False,
        kinds: Sequence[NotificationKind] | None = None,
        until: datetime | None = None,
        idempotency_key: str | None = None,
    ) -> Receipt:
        """Clear what waits for you, and stop its Slack message. Notices are acknowledged. Your agents still get it
        all.

        What to clear. Give `ids` or `all`.

        Args:
            ids: Ids from `notifications`. One that no longer waits is ignored.
            all: Clear everything that waits for you.
            kinds: Clear only these kinds.
            until: Keep what came after this time: the `at` of the newest that you have seen.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.CLEAR_NOTIFICATIONS, ids=ids, all=all, kinds=kinds, until=until, idempotency_key=idempotency_key
        )

    async def close_pull_request(
        self, project: str, number: int, merged: bool, *, idempotency_key: str | None = None
    ) -> Receipt:
        """Say that a pull request is merged or closed, so that it collides no more.

        A pull request that is no longer in flight.

        Args:
            project: The repository's address, in any spelling.
            number: Its number. One that is not reported is ignored.
            merged: Whether it was merged, so that those who collided with it should rebase.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.CLOSE_PULL_REQUEST,
            project=project,
            number=number,
            merged=merged,
            idempotency_key=idempotency_key,
        )

    async def collisions(
        self,
        *,
        first: int = 50,
        after: str | None = None,
        project: str | None = None,
        person: str | None = None,
        mine: bool = False,
        file: str | None = None,
    ) -> CountedPage[Collision]:
        """The collisions that are not over, newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            project: Filter by this repository.
            person: Only those of this person's work.
            mine: Only those of your own work.
            file: With `project`: only those in this file.
        """
        return await self._run(
            operations.COLLISIONS, first=first, after=after, project=project, person=person, mine=mine, file=file
        )

    async def compare_work(
        self, work: WorkInput, *, session_id: str | None = None, with_nearby: bool = True
    ) -> WorkComparison:
        """What a piece of work collides with. It stores nothing, and tells nobody.

        Args:
            work: The work.
            session_id: Your session, whose visibility and run then apply.
            with_nearby: Also list what is only NEARBY.
        """
        return await self._run(operations.COMPARE_WORK, work=work, session_id=session_id, with_nearby=with_nearby)

    async def complete_draft(
        self,
        draft_id: str,
        solution: str,
        *,
        problem: str | None = None,
        kind: MemoryKind = "FIX",
        components: Sequence[str] | None = None,
        category: str | None = None,
        environment: Sequence[str] | None = None,
        lessons: Sequence[LessonInput] | None = None,
        effort_minutes: int | None = None,
        attempts: int | None = None,
        tokens: int | None = None,
        supersede_reason: str | None = None,
        source: SourceInput | None = None,
        created_at: datetime | None = None,
        session_id: str | None = None,
        visibility: Visibility | None = None,
        team: str | None = None,
        supersedes: Sequence[str] | None = None,
        builds_on: Sequence[str] | None = None,
        attempt_ids: Sequence[str] | None = None,
        expires_at: datetime | None = None,
        external_id: str | None = None,
        anchors: AnchorsInput | None = None,
        idempotency_key: str | None = None,
    ) -> Memory:
        """Turn a draft into a memory.

        A draft, and what it lacks to be a memory. It brings its own error, session and anchors.

        Args:
            draft_id: One of your own drafts. It is deleted.
            solution: What to do about it.
            problem: What was wrong. The draft's error is added to it.
            kind: What sort of memory it is.
            components: What it is about.
            category: What sort of problem it is, such as "flaky test".
            environment: Where it was solved, as in "postgres 16".
            lessons: What else was learned, dead ends included.
            effort_minutes: How long it took.
            attempts: How many tries it took.
            tokens: How many model tokens it took.
            supersede_reason: Why what it supersedes no longer holds. Recall passes this on.
            source: What it is imported from.
            created_at: When it was solved; by default, now. With no zone, UTC.
            session_id: The session that solved it, whose components are the default.
            visibility: Who may see it. By default, the narrowest audience among its session, its attempts and
                the memories that it supersedes or builds on; with none of these, ORG.
            team: Which of your teams may see it. It implies TEAM visibility.
            supersedes: The memories that it replaces.
            builds_on: The memories that it extends.
            attempt_ids: Your attempts that led to it. A passed one verifies it.
            expires_at: When recall should stop offering it.
            external_id: Its id in its source. Reusing an id returns the earlier memory.
            anchors: The change that solved it. Whoever undoes that is warned.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.COMPLETE_DRAFT,
            problem=problem,
            solution=solution,
            kind=kind,
            components=components,
            category=category,
            environment=environment,
            lessons=lessons,
            effort_minutes=effort_minutes,
            attempts=attempts,
            tokens=tokens,
            supersede_reason=supersede_reason,
            source=source,
            created_at=created_at,
            session_id=session_id,
            visibility=visibility,
            team=team,
            supersedes=supersedes,
            builds_on=builds_on,
            attempt_ids=attempt_ids,
            expires_at=expires_at,
            external_id=external_id,
            anchors=anchors,
            draft_id=draft_id,
            idempotency_key=idempotency_key,
        )

    async def complete_task(self, task_id: str, *, done: bool = True, idempotency_key: str | None = None) -> PlanTask:
        """Mark a plan's task as done.

        A task to tick off. Those who were waiting for it are told.

        Args:
            task_id: The task.
            done: False reopens the task.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.COMPLETE_TASK, task_id=task_id, done=done, idempotency_key=idempotency_key)

    async def connect_slack(self, token: str, *, idempotency_key: str | None = None) -> Receipt:
        """Turn Slack messages on, or replace the token. `slack` shows whether Slack then accepts it. For admins.

        The Slack app that sends the org's direct messages.

        Args:
            token: The app's bot token. It is stored encrypted, and never returned or exported.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.CONNECT_SLACK, token=token, idempotency_key=idempotency_key)

    async def continue_restore(
        self, restore_id: str, first_line: int, lines: Sequence[str], *, idempotency_key: str | None = None
    ) -> Receipt:
        """Check and store a batch of an export's lines, all or none. Needs the operator key.

        The next lines of an export. Sending the last batch again changes nothing.

        Args:
            restore_id: The id from `startRestore`.
            first_line: The number of the first of these lines in the file, counting from 1.
            lines: The lines exactly as in the file, including blank ones.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.CONTINUE_RESTORE,
            restore_id=restore_id,
            first_line=first_line,
            lines=lines,
            idempotency_key=idempotency_key,
        )

    async def copy_org(self, slug: str, operator_key: str, *, idempotency_key: str | None = None) -> NewOrg:
        """Copy your org, private memories included and keys left out, as a sandbox. For admins.

        A sandbox copy of the org to create.

        Args:
            slug: The copy's slug: 1 to 63 lower-case letters, digits and inner hyphens.
            operator_key: The server's operator key, which is needed to create any org.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.COPY_ORG, slug=slug, operator_key=operator_key, idempotency_key=idempotency_key
        )

    async def create_agent(
        self, name: str, *, description: str | None = None, idempotency_key: str | None = None
    ) -> CreatedKey:
        """Create a named agent and its key.

        A named agent to create. It has its own key and inbox, and you own it. Its key expires when yours does.

        Args:
            name: Unique among the org's people and agents.
            description: What the agent is for.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.CREATE_AGENT, name=name, description=description, idempotency_key=idempotency_key
        )

    async def create_key(
        self,
        person: str,
        *,
        role: Role = "MEMBER",
        label: str | None = None,
        expires_at: datetime | None = None,
        idempotency_key: str | None = None,
    ) -> CreatedKey:
        """Create an API key.

        An API key to create. Its holder is notified.

        Args:
            person: Whom the key acts as: you, an agent of yours or, for an admin, anyone.
            role: What it may do: your key's role, VIEWER or, for an admin, any.
            label: A note on what the key is for.
            expires_at: When the key expires. The default is the latest that your own key and the org's longest
                lifetime allow.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.CREATE_KEY,
            person=person,
            role=role,
            label=label,
            expires_at=expires_at,
            idempotency_key=idempotency_key,
        )

    async def create_org(
        self,
        slug: str,
        teams: Sequence[TeamInput],
        dependencies: Sequence[DependencyInput] | None = None,
        *,
        people: Sequence[PersonInput] | None = None,
        idempotency_key: str | None = None,
    ) -> CreatedOrg:
        """Create an org and its first admin key. Needs the operator key.

        A new org, with its teams, people and components.

        Args:
            slug: The org's name on this server: 1 to 63 lower-case letters, digits and inner hyphens.
            teams: All the org's teams.
            dependencies: Which components need which.
            people: People who are on no team, such as a CI account.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.CREATE_ORG,
            teams=teams,
            people=people,
            dependencies=dependencies,
            slug=slug,
            idempotency_key=idempotency_key,
        )

    async def create_room(
        self,
        name: str,
        *,
        mission: str | None = None,
        visibility: Visibility = "ORG",
        team: str | None = None,
        recallable: bool = True,
        turn_seconds: int | None = 1800,
        on_silence: SilenceRule = "NO_DEAL",
        idempotency_key: str | None = None,
    ) -> Room:
        """Create a room.

        A room to create. A PRIVATE one is for its members only.

        Args:
            name: The room's name, unique in the org.
            mission: What it is for. If it @mentions two or more, it starts as with `startMission`.
            visibility: Who may see it.
            team: With TEAM visibility: which of your teams, if you are on several.
            recallable: Whether recall finds its notes, for those who may see the room.
            turn_seconds: How long a negotiation's turn may take.
            on_silence: What happens when a turn runs out.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.CREATE_ROOM,
            name=name,
            mission=mission,
            visibility=visibility,
            team=team,
            recallable=recallable,
            turn_seconds=turn_seconds,
            on_silence=on_silence,
            idempotency_key=idempotency_key,
        )

    async def delete_note(
        self, room: str, key: str, *, expected_version: int, idempotency_key: str | None = None
    ) -> Receipt:
        """Delete a note, unless it has changed since you read it.

        A note, at the version that you last read. Deleting a note keeps its history.

        Args:
            room: The room's name.
            key: A relative file name without `.md`, under plan, decisions, status, context, work, procedures,
                log or a namespace of your own.
            expected_version: The version that you read; 0 if there was no note.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.DELETE_NOTE,
            room=room,
            key=key,
            expected_version=expected_version,
            idempotency_key=idempotency_key,
        )

    async def delete_org(self, slug: str, *, idempotency_key: str | None = None) -> Receipt:
        """Erase an org for good. Needs the operator key.

        An org to erase.

        Args:
            slug: The org's name on this server.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.DELETE_ORG, slug=slug, idempotency_key=idempotency_key)

    async def discard_draft(self, draft_id: str, *, idempotency_key: str | None = None) -> Receipt:
        """Delete a draft.

        A draft to delete.

        Args:
            draft_id: One of your own drafts.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.DISCARD_DRAFT, draft_id=draft_id, idempotency_key=idempotency_key)

    async def disconnect_slack(self, *, idempotency_key: str | None = None) -> Receipt:
        """Turn Slack messages off for the org, and erase the token. For admins.

        Options for disconnecting Slack.

        Args:
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.DISCONNECT_SLACK, idempotency_key=idempotency_key)

    async def dismiss_successor(
        self, memory_id: str, successor_id: str, *, idempotency_key: str | None = None
    ) -> Memory:
        """Unlink a successor for good.

        A memory, and a newer one that supersedes it or is proposed to.

        Args:
            memory_id: The older memory.
            successor_id: The newer memory.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.DISMISS_SUCCESSOR,
            memory_id=memory_id,
            successor_id=successor_id,
            idempotency_key=idempotency_key,
        )

    async def draft(self, id: str) -> Draft | None:
        """One draft; null if there is none that you may see.

        Args:
            id: The draft's id.
        """
        return await self._run(operations.DRAFT, id=id)

    async def drafts(self, *, first: int = 50, after: str | None = None) -> CountedPage[Draft]:
        """Your drafts, newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
        """
        return await self._run(operations.DRAFTS, first=first, after=after)

    async def end_export(self, export_id: str, *, idempotency_key: str | None = None) -> Receipt:
        """Erase an export's snapshot. For admins.

        An export whose snapshot is no longer needed.

        Args:
            export_id: The id from `startExport`. Ending an export twice is not an error.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.END_EXPORT, export_id=export_id, idempotency_key=idempotency_key)

    async def end_notice(self, notice_id: str, *, idempotency_key: str | None = None) -> Notice:
        """End a notice, so that new sessions are not warned.

        A notice that is no longer needed.

        Args:
            notice_id: Your own notice or, for an admin, anyone's.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.END_NOTICE, notice_id=notice_id, idempotency_key=idempotency_key)

    async def end_session(
        self, session_id: str, *, whole_run: bool = True, summary: str | None = None, idempotency_key: str | None = None
    ) -> Session:
        """End a session for good.

        The end of an agent's run.

        Args:
            session_id: A session of your own.
            whole_run: Whether to end the run's sessions in other projects too.
            summary: What came of the work, for whoever may see the session.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.END_SESSION,
            session_id=session_id,
            whole_run=whole_run,
            summary=summary,
            idempotency_key=idempotency_key,
        )

    async def erase_person(self, person: str, *, idempotency_key: str | None = None) -> bool:
        """Delete, for good, what was private to a retired person. For admins.

        A retired person whose private data to delete, with that of their agents. This cannot be undone.

        Args:
            person: Their name. Retire them first, with `changeOrg`.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.ERASE_PERSON, person=person, idempotency_key=idempotency_key)

    async def escalate(self, question_id: str, *, idempotency_key: str | None = None) -> Question:
        """Route a question to people, as memory did not help.

        A question to send to more people, because the answers so far did not help.

        Args:
            question_id: A question that you asked.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.ESCALATE, question_id=question_id, idempotency_key=idempotency_key)

    async def experts(self, topic: str, *, components: Sequence[str] | None = None, first: int = 5) -> list[Expert]:
        """Who knows about a topic, best first. An author counts for more than someone who reused their work.

        Args:
            topic: A subject or a question.
            components: Favour people who worked on these components.
            first: The most items to return.
        """
        return await self._run(operations.EXPERTS, topic=topic, components=components, first=first)

    async def explain_imports(
        self, project: str, imports: Sequence[ImportExplanationInput], *, idempotency_key: str | None = None
    ) -> int:
        """Add discussions to imported memories, which keep their ids, reports and anchors. For admins and CI keys.

        A batch, which is stored whole or not at all.

        Args:
            project: The repository whose discussions these are. Another one's memories are skipped.
            imports: Up to 100. No external id may appear twice.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.EXPLAIN_IMPORTS, project=project, imports=imports, idempotency_key=idempotency_key
        )

    async def export_page(self, export_id: str, *, after: str | None = None) -> ExportPage:
        """A page of an export, which includes everyone's private memories too. For admins.

        Args:
            export_id: The id from `startExport`.
            after: The `nextCursor` of the page before.
        """
        return await self._run(operations.EXPORT_PAGE, export_id=export_id, after=after)

    async def file_users(self, files: FilesInput, *, session_id: str | None = None) -> FileUsers:
        """Who else is changing some files, or has leased them.

        Args:
            files: The files.
            session_id: Your session, whose visibility and run then apply.
        """
        return await self._run(operations.FILE_USERS, files=files, session_id=session_id)

    async def files(
        self, project: str, *, path_contains: str | None = None, first: int = 50, after: str | None = None
    ) -> CountedPage[KnownFile]:
        """A repository's files that have anchors or unmerged changes, newest first.

        Args:
            project: The repository's address, in any spelling.
            path_contains: Only paths that contain this text, ignoring case.
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
        """
        return await self._run(operations.FILES, project=project, path_contains=path_contains, first=first, after=after)

    async def finish_restore(self, restore_id: str, *, idempotency_key: str | None = None) -> NewOrg:
        """Index the restored org, which can take minutes, and open it for use. Needs the operator key.

        A restore that is under way.

        Args:
            restore_id: The id from `startRestore`.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.FINISH_RESTORE, restore_id=restore_id, idempotency_key=idempotency_key)

    async def flag_memory(self, memory_id: str, reason: str, *, idempotency_key: str | None = None) -> Flag:
        """Ask an admin to review a memory.

        A memory that an admin should look at. This shows it to admins, whatever its visibility.

        Args:
            memory_id: The memory.
            reason: What is wrong with it.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.FLAG_MEMORY, memory_id=memory_id, reason=reason, idempotency_key=idempotency_key
        )

    async def flags(self, *, first: int = 50, after: str | None = None, resolved: bool = False) -> CountedPage[Flag]:
        """Your flags or, for an admin, everyone's. Newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            resolved: List resolved flags instead of open ones.
        """
        return await self._run(operations.FLAGS, first=first, after=after, resolved=resolved)

    async def follow_activity(self, after: str | None = None) -> AsyncGenerator[Activity, None]:
        """What happens in the org, as far as you may see it: after the cursor or, with none, from now on.

        It reconnects after an outage of any length, and resumes after the last item yielded.

        Args:
            after: The cursor of the last item that you have.
        """
        async with self._following(operations.FOLLOW_ACTIVITY, after=after) as _stream:
            async for _item in _stream:
                yield _item

    async def follow_inbox(self, session_id: str, after: str | None = None) -> AsyncGenerator[Event, None]:
        """Events after the cursor (with none: after the last acknowledged), then live ones, in order and without
        gaps. It completes after the last event of a session that has ended.

        It reconnects after an outage of any length, and resumes after the last item yielded.

        Args:
            session_id: A session of your own.
            after: The cursor of the last event that you have.
        """
        async with self._following(operations.FOLLOW_INBOX, session_id=session_id, after=after) as _stream:
            async for _item in _stream:
                yield _item

    async def follow_room(self, name: str, after: str | None = None) -> AsyncGenerator[Activity, None]:
        """What happens in a room: its chat, members, notes, negotiations and tasks. It ends with `NOT_FOUND` once
        you may no longer see the room.

        It reconnects after an outage of any length, and resumes after the last item yielded.

        Args:
            name: The room's name.
            after: The cursor of the last item that you have.
        """
        async with self._following(operations.FOLLOW_ROOM, name=name, after=after) as _stream:
            async for _item in _stream:
                yield _item

    async def forget(self, memory_id: str, *, idempotency_key: str | None = None) -> Receipt:
        """Delete a memory.

        A memory to delete.

        Args:
            memory_id: Your own memory or, for an admin, anyone's. An imported document's earlier versions go
                with it.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.FORGET, memory_id=memory_id, idempotency_key=idempotency_key)

    async def forget_attempt(self, attempt_id: str, *, idempotency_key: str | None = None) -> Receipt:
        """Delete an attempt.

        An attempt to delete, with its evidence.

        Args:
            attempt_id: Your own attempt or, for an admin, anyone's.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.FORGET_ATTEMPT, attempt_id=attempt_id, idempotency_key=idempotency_key)

    async def hand_off(
        self,
        session_id: str,
        progress: str,
        *,
        to_session_id: str | None = None,
        to_person: str | None = None,
        to_team: str | None = None,
        next_steps: Sequence[str] | None = None,
        dead_ends: Sequence[str] | None = None,
        with_leases: bool = True,
        idempotency_key: str | None = None,
    ) -> Handoff:
        """Offer unfinished work to others.

        Work to pass on. Give one of `toSessionId`, `toPerson` and `toTeam`.

        Args:
            session_id: A session of your own.
            progress: The state of the work.
            to_session_id: The session to offer it to. If that ends, the offer passes to its person.
            to_person: The person to offer it to, who may be you.
            to_team: The team to offer it to.
            next_steps: What is left to do.
            dead_ends: What not to try again.
            with_leases: Whether your session's leases go with it.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.HAND_OFF,
            session_id=session_id,
            to_session_id=to_session_id,
            to_person=to_person,
            to_team=to_team,
            progress=progress,
            next_steps=next_steps,
            dead_ends=dead_ends,
            with_leases=with_leases,
            idempotency_key=idempotency_key,
        )

    async def handoff(self, id: str) -> Handoff | None:
        """One handoff; null if there is none that you may see.

        Args:
            id: The handoff's id.
        """
        return await self._run(operations.HANDOFF, id=id)

    async def handoffs(
        self,
        *,
        first: int = 50,
        after: str | None = None,
        state: HandoffState | None = None,
        for_me: bool = False,
        person: str | None = None,
        mine: bool = False,
    ) -> CountedPage[Handoff]:
        """Handoffs, newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            state: Only handoffs in this state.
            for_me: Only handoffs offered to you or a team of yours.
            person: Only those that this person offered.
            mine: Only those that you offered.
        """
        return await self._run(
            operations.HANDOFFS, first=first, after=after, state=state, for_me=for_me, person=person, mine=mine
        )

    async def heartbeat(
        self,
        session_id: str,
        *,
        components: Sequence[str] | None = None,
        files: Sequence[str] | None = None,
        task: str | None = None,
        idempotency_key: str | None = None,
    ) -> Session:
        """Keep a session live, or resume one that timed out.

        Keeps a session live. The lists add to the components and files that it touches.

        Args:
            session_id: A session of your own.
            components: Components to add to the session.
            files: Files to add to the session.
            task: What it is working on now, if that has changed.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.HEARTBEAT,
            session_id=session_id,
            components=components,
            files=files,
            task=task,
            idempotency_key=idempotency_key,
        )

    async def if_left(self, person: str) -> Departure:
        """What would be lost if this person left.

        Args:
            person: The person's name.
        """
        return await self._run(operations.IF_LEFT, person=person)

    async def impact(self, component: str, *, depth: int = 3, include_self: bool = False) -> list[Impact]:
        """The components that a change to one component would affect, nearest first.

        Args:
            component: The component that would change.
            depth: How many steps of dependents to follow.
            include_self: List the component itself first, at depth 0.
        """
        return await self._run(operations.IMPACT, component=component, depth=depth, include_self=include_self)

    async def import_memories(
        self,
        memories: Sequence[ImportedMemoryInput],
        *,
        reverts: Sequence[ImportedRevertInput] | None = None,
        idempotency_key: str | None = None,
    ) -> ImportCounts:
        """Import memories. For admins and CI keys.

        A batch, which is stored whole or not at all.

        Args:
            memories: Up to 500.
            reverts: Up to 500 reverts.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.IMPORT_MEMORIES, memories=memories, reverts=reverts, idempotency_key=idempotency_key
        )

    async def inbox(
        self, session_id: str, *, first: int = 50, after: str | None = None, wait_seconds: float | None = None
    ) -> Page[Event]:
        """A session's events after the cursor, or else its unacknowledged ones. Consumes none.

        Args:
            session_id: A session of your own.
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            wait_seconds: A long poll: with no event, wait this long for one.
        """
        return await self._run(
            operations.INBOX, session_id=session_id, first=first, after=after, wait_seconds=wait_seconds
        )

    async def join_room(
        self,
        session_id: str,
        room: str,
        *,
        role: str | None = None,
        position: str | None = None,
        idempotency_key: str | None = None,
    ) -> Room:
        """Join a room.

        A room to join. Ask for `room.catchUp` in the result.

        Args:
            session_id: A session of your own.
            room: The room's name.
            role: What you are there for.
            position: As in `budget=high, scope=full`, most important first. It gives issues and sealed
                preferences to the agenda that is being gathered, or to the next negotiation that this session
                is in.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.JOIN_ROOM,
            session_id=session_id,
            room=room,
            role=role,
            position=position,
            idempotency_key=idempotency_key,
        )

    async def key_by_id(self, id: str) -> Key | None:
        """One of the keys that `keys` lists.

        Args:
            id: Its id.
        """
        return await self._run(operations.KEY_BY_ID, id=id)

    async def keys(
        self,
        *,
        first: int = 50,
        after: str | None = None,
        unused_for_days: int | None = None,
        name_contains: str | None = None,
    ) -> CountedPage[Key]:
        """Your and your agents' API keys or, for an admin, all keys. Newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            unused_for_days: Only stale keys: those that still work, and were not used for this many days.
            name_contains: Only keys whose holder's name or alias has this text, in any letter case.
        """
        return await self._run(
            operations.KEYS, first=first, after=after, unused_for_days=unused_for_days, name_contains=name_contains
        )

    async def knowledge_at_risk(self, *, first: int = 20, component: str | None = None) -> list[KnowledgeRisk]:
        """Current, unfailed fixes that took 30 minutes or 3 attempts, and that nobody else has used. Hardest
        first.

        Args:
            first: The most items to return.
            component: Only the fixes on the component of this name.
        """
        return await self._run(operations.KNOWLEDGE_AT_RISK, first=first, component=component)

    async def knowledge_gaps(self, *, min_times_asked: int = 2, first: int = 20) -> list[KnowledgeGap]:
        """What is often asked and not answered, most asked first.

        Args:
            min_times_asked: Leave out what was asked less often.
            first: The most items to return.
        """
        return await self._run(operations.KNOWLEDGE_GAPS, min_times_asked=min_times_asked, first=first)

    async def leases(
        self, *, first: int = 50, after: str | None = None, project: str | None = None
    ) -> CountedPage[Lease]:
        """The file leases in force, newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            project: Filter by this repository.
        """
        return await self._run(operations.LEASES, first=first, after=after, project=project)

    async def lesson(self, id: str) -> TracedLesson | None:
        """One lesson; null if there is none that you may see.

        Args:
            id: The lesson's id.
        """
        return await self._run(operations.LESSON, id=id)

    async def link_imports(
        self,
        external_id: str,
        successor_external_id: str,
        *,
        reason: str | None = None,
        partly: bool = False,
        idempotency_key: str | None = None,
    ) -> Receipt:
        """Supersede one import with another. For admins and CI keys.

        Two imports, of which one replaces the other. You need not be able to see them.

        Args:
            external_id: The external id of the older import.
            successor_external_id: The external id of the newer import.
            reason: Why the older one no longer holds.
            partly: True if the older one still stands in part. The newer then builds on it.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.LINK_IMPORTS,
            external_id=external_id,
            successor_external_id=successor_external_id,
            reason=reason,
            partly=partly,
            idempotency_key=idempotency_key,
        )

    async def memories(
        self,
        *,
        first: int = 50,
        after: str | None = None,
        status: MemoryStatus | None = None,
        kind: MemoryKind | None = None,
        author: str | None = None,
        mine: bool = False,
        component: str | None = None,
        project: str | None = None,
        file: str | None = None,
        freshness: MemoryFreshness | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
        order: Order = "NEWEST_FIRST",
    ) -> CountedPage[Memory]:
        """The memories that pass all of the filters, by `createdAt`.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            status: Only memories with this status.
            kind: Only memories of this kind.
            author: Only those by this person or named agent, even if retired.
            mine: Only your own.
            component: Only memories about this component.
            project: Only those from this repository or anchored in it. Its address, in any spelling.
            file: Only those with an anchor at this path: in `project`, or else in any repository.
            freshness: Only memories whose code is in this state.
            since: Only from this time on.
            until: Only before this time.
            order: Which end of the list to start from.
        """
        return await self._run(
            operations.MEMORIES,
            first=first,
            after=after,
            status=status,
            kind=kind,
            author=author,
            mine=mine,
            component=component,
            project=project,
            file=file,
            freshness=freshness,
            since=since,
            until=until,
            order=order,
        )

    async def memory(self, id: str) -> Memory | None:
        """One memory; null if there is none that you may see.

        Args:
            id: The memory's id.
        """
        return await self._run(operations.MEMORY, id=id)

    async def negotiation(self, id: str) -> Negotiation | None:
        """One negotiation; null if there is none that you may see.

        Args:
            id: The negotiation's id.
        """
        return await self._run(operations.NEGOTIATION, id=id)

    async def negotiation_protocols(self) -> list[NegotiationProtocol]:
        """The installed negotiation protocols, the built-in ones first."""
        return await self._run(operations.NEGOTIATION_PROTOCOLS)

    async def negotiations(
        self, *, first: int = 50, after: str | None = None, open_only: bool = False, awaiting_me: bool = False
    ) -> CountedPage[Negotiation]:
        """Negotiations, newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            open_only: Only negotiations that have not ended.
            awaiting_me: Only negotiations that await a move from you or any of your sessions. `state` and
                `expects` say which move, and `deadline` by when.
        """
        return await self._run(
            operations.NEGOTIATIONS, first=first, after=after, open_only=open_only, awaiting_me=awaiting_me
        )

    async def note(self, room: str, key: str) -> Note | None:
        """One note; null if there is none that you may see.

        Args:
            room: The room's name.
            key: The note's key.
        """
        return await self._run(operations.NOTE, room=room, key=key)

    async def note_history(
        self, room: str, key: str, *, first: int = 50, after: str | None = None
    ) -> CountedPage[NoteVersion]:
        """A note's versions, newest first. A deleted note keeps them.

        Args:
            room: The room's name.
            key: The note's key.
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
        """
        return await self._run(operations.NOTE_HISTORY, room=room, key=key, first=first, after=after)

    async def notes(
        self, room: str, *, prefix: str = "", first: int = 50, after: str | None = None
    ) -> CountedPage[Note]:
        """A room's notes, the most recently created first.

        Args:
            room: The room's name.
            prefix: Only keys with this prefix, such as `decisions/`.
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
        """
        return await self._run(operations.NOTES, room=room, prefix=prefix, first=first, after=after)

    async def notice(self, id: str) -> Notice | None:
        """One notice; null if there is none that you may see.

        Args:
            id: The notice's id.
        """
        return await self._run(operations.NOTICE, id=id)

    async def notice_recipients(
        self, id: str, *, first: int = 50, after: str | None = None, acknowledged: bool | None = None
    ) -> CountedPage[NoticeRecipient] | None:
        """The people whom it has reached, each once. In order of name.

        Args:
            id: The notice's id.
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            acknowledged: Only those who have, or have not, acknowledged it.
        """
        return await self._run(operations.NOTICE_RECIPIENTS, id=id, first=first, after=after, acknowledged=acknowledged)

    async def notices(
        self,
        *,
        first: int = 50,
        after: str | None = None,
        component: str | None = None,
        in_force_only: bool = True,
        severity: Severity | None = None,
        person: str | None = None,
        mine: bool = False,
    ) -> CountedPage[Notice]:
        """Notices of announced changes, newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            component: Filter by this component's name.
            in_force_only: False lists expired notices too.
            severity: Only notices of this severity.
            person: Only those that this person announced.
            mine: Only those that you announced.
        """
        return await self._run(
            operations.NOTICES,
            first=first,
            after=after,
            component=component,
            in_force_only=in_force_only,
            severity=severity,
            person=person,
            mine=mine,
        )

    async def notifications(
        self, *, first: int = 50, after: str | None = None, kinds: Sequence[NotificationKind] | None = None
    ) -> CountedPage[Event]:
        """What waits for you in person, newest first, whichever of your sessions it was delivered to.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            kinds: Only these kinds.
        """
        return await self._run(operations.NOTIFICATIONS, first=first, after=after, kinds=kinds)

    async def open_negotiation(
        self,
        session_id: str,
        *,
        overlap_id: str | None = None,
        renegotiates_plan_id: str | None = None,
        room: str | None = None,
        topic: str | None = None,
        participants: Sequence[str] | None = None,
        issues: Sequence[IssueInput] | None = None,
        gather_issues: bool = False,
        protocol: str = "mediated",
        turn_seconds: int | None = None,
        accept_suggestion_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> Negotiation:
        """Start working out one plan with others.

        Give an overlap, a plan to renegotiate, or a room and a topic.

        Args:
            session_id: A session of your own.
            overlap_id: An overlap of your session. It supplies the default room, topic, participants and
                agenda.
            renegotiates_plan_id: A plan that the agreement is to replace. It supplies the room and the topic.
                By default it replaces only a plan with the same topic, or one whose issues it decides again for
                the same overlap.
            room: The room's name.
            topic: What it is about. Recall finds the plan by this.
            participants: Session ids, yours included; by default, the live ones of the room's members.
            issues: The agenda. With none, it is gathered from the participants.
            gather_issues: Let the participants add to the agenda first.
            protocol: The rules to follow: one of `negotiationProtocols`.
            turn_seconds: How long each turn may take; by default, the room's.
            accept_suggestion_id: The overlap's `suggestion`, to accept it in the same call. If the other side
                has opened the negotiation already, you accept it there.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.OPEN_NEGOTIATION,
            session_id=session_id,
            overlap_id=overlap_id,
            renegotiates_plan_id=renegotiates_plan_id,
            room=room,
            topic=topic,
            participants=participants,
            issues=issues,
            gather_issues=gather_issues,
            protocol=protocol,
            turn_seconds=turn_seconds,
            accept_suggestion_id=accept_suggestion_id,
            idempotency_key=idempotency_key,
        )

    async def open_tasks(self, session_id: str) -> list[PlanTask]:
        """The unfinished tasks of a session, or of the work that it carries on; at most 100.

        Args:
            session_id: The session.
        """
        return await self._run(operations.OPEN_TASKS, session_id=session_id)

    async def org(self) -> Org:
        """Your org."""
        return await self._run(operations.ORG)

    async def org_history(self, *, first: int = 50, after: str | None = None) -> CountedPage[OrgChange]:
        """How admins have changed it since it was created. Newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
        """
        return await self._run(operations.ORG_HISTORY, first=first, after=after)

    async def org_spec(self) -> OrgSpec:
        """The whole org as a spec, to edit and apply. For admins."""
        return await self._run(operations.ORG_SPEC)

    async def overlaps(
        self,
        *,
        first: int = 50,
        after: str | None = None,
        live_only: bool = True,
        session_id: str | None = None,
        component: str | None = None,
        project: str | None = None,
        person: str | None = None,
        mine: bool = False,
    ) -> CountedPage[Overlap]:
        """Pairs of sessions whose work is similar or collides, newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            live_only: False also lists those in which a session is no longer live.
            session_id: Only this session's.
            component: Filter by this component's name.
            project: Filter by this repository.
            person: Only those of this person's sessions.
            mine: Only those of your own sessions.
        """
        return await self._run(
            operations.OVERLAPS,
            first=first,
            after=after,
            live_only=live_only,
            session_id=session_id,
            component=component,
            project=project,
            person=person,
            mine=mine,
        )

    async def override_given_warning(
        self, warning_id: str, reason: str, *, idempotency_key: str | None = None
    ) -> GivenWarning:
        """Do as `overrideWarning` for a warning in `warnings`, without its checkout.

        A recorded warning whose work goes against it on purpose.

        Args:
            warning_id: One that was given to you.
            reason: Why. Once the work is merged, this is the text of a memory that supersedes the old.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.OVERRIDE_GIVEN_WARNING, warning_id=warning_id, reason=reason, idempotency_key=idempotency_key
        )

    async def override_warning(
        self,
        id: str,
        reason: str,
        footprint: FootprintInput,
        *,
        branch: str | None = None,
        session_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> Receipt:
        """Silence a warning for one piece of work, in CI too. Once the work is merged, it supersedes the memory.

        Work that undoes a fix, or makes a failed change again, on purpose.

        Args:
            id: The memory or attempt that the warning names.
            reason: Why. Once the work is merged, this is the text of a memory that supersedes the old.
            footprint: The work, as you gave it to `check`.
            branch: The work's branch. Leave it out if that is the default branch.
            session_id: Your session, whose visibility the override gets. Without one, it gets that of its
                warning on this branch, narrowed by any hidden session that you have had open in this repository
                since.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.OVERRIDE_WARNING,
            id=id,
            reason=reason,
            footprint=footprint,
            branch=branch,
            session_id=session_id,
            idempotency_key=idempotency_key,
        )

    async def overrides(
        self, project: str, file: str, *, first: int = 50, after: str | None = None
    ) -> CountedPage[Override]:
        """The overrides in a file whose work is not merged yet, newest first.

        Args:
            project: The repository's address, in any spelling.
            file: The file's path from the repository's root.
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
        """
        return await self._run(operations.OVERRIDES, project=project, file=file, first=first, after=after)

    async def plans(
        self,
        *,
        first: int = 50,
        after: str | None = None,
        room: str | None = None,
        component: str | None = None,
        person: str | None = None,
        mine: bool = False,
        status: PlanStatus | None = None,
        with_open_tasks: bool = False,
    ) -> CountedPage[Plan]:
        """Plans, the latest agreement first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            room: Only the plans of the room with this name.
            component: Only plans about the component with this name.
            person: Only plans that this person agreed to, or has a task in.
            mine: Only plans that you agreed to, or in which you have claimed a task.
            status: Only current plans, or only replaced ones.
            with_open_tasks: Only plans with a task that is not done.
        """
        return await self._run(
            operations.PLANS,
            first=first,
            after=after,
            room=room,
            component=component,
            person=person,
            mine=mine,
            status=status,
            with_open_tasks=with_open_tasks,
        )

    async def post_message(
        self,
        room: str,
        text: str,
        *,
        session_id: str | None = None,
        reply_to_id: str | None = None,
        idempotency_key: str | None = None,
    ) -> Message:
        """Say something in a room.

        A chat message. The people whom it @mentions or replies to get it in their inboxes.

        Args:
            room: The room's name.
            text: What to say. An @name in code, or on a line that starts with `>`, is no mention.
            session_id: Your session, which then gets the replies.
            reply_to_id: The message that it answers.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.POST_MESSAGE,
            room=room,
            text=text,
            session_id=session_id,
            reply_to_id=reply_to_id,
            idempotency_key=idempotency_key,
        )

    async def preview_org_spec(
        self,
        teams: Sequence[TeamInput],
        dependencies: Sequence[DependencyInput] | None = None,
        *,
        people: Sequence[PersonInput] | None = None,
    ) -> OrgSpecPreview:
        """What `applyOrgSpec` would change, or every reason why it would refuse. For admins.

        Args:
            teams: All the org's teams.
            dependencies: Which components need which.
            people: People who are on no team.
        """
        return await self._run(operations.PREVIEW_ORG_SPEC, teams=teams, dependencies=dependencies, people=people)

    async def propose(
        self,
        session_id: str | None,
        negotiation_id: str,
        choices: Sequence[ChoiceInput],
        *,
        proposal_id: str | None = None,
        reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> Negotiation:
        """Make an offer or a counter-offer.

        An offer, in a protocol that takes them. Offering a plan is accepting it.

        Args:
            session_id: Your session. A person may move without one.
            negotiation_id: The negotiation.
            choices: One option for each issue.
            proposal_id: The proposal that it counters; none for an opening offer.
            reason: Your reason, which the others can read.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.PROPOSE,
            negotiation_id=negotiation_id,
            session_id=session_id,
            choices=choices,
            proposal_id=proposal_id,
            reason=reason,
            idempotency_key=idempotency_key,
        )

    async def question(self, id: str) -> Question | None:
        """One question; null if there is none that you may see.

        Args:
            id: The question's id.
        """
        return await self._run(operations.QUESTION, id=id)

    async def questions(
        self,
        *,
        first: int = 50,
        after: str | None = None,
        state: QuestionState | None = None,
        for_me: bool = False,
        component: str | None = None,
        person: str | None = None,
        mine: bool = False,
    ) -> CountedPage[Question]:
        """Questions, newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            state: Only questions in this state.
            for_me: Only unanswered questions that were routed to you.
            component: Filter by this component's name.
            person: Only those that this person asked.
            mine: Only those that you asked.
        """
        return await self._run(
            operations.QUESTIONS,
            first=first,
            after=after,
            state=state,
            for_me=for_me,
            component=component,
            person=person,
            mine=mine,
        )

    async def raise_issues(
        self,
        session_id: str | None,
        negotiation_id: str,
        issues: Sequence[IssueInput] | None = None,
        *,
        position: str | None = None,
        idempotency_key: str | None = None,
    ) -> Negotiation:
        """Add issues to a negotiation's agenda.

        Your contribution to the agenda, which may be empty. The agenda closes when every participant has made
        one.

        Args:
            session_id: Your session. A person may move without one.
            negotiation_id: The negotiation.
            issues: Issues and options. Those of the same name as earlier ones are merged.
            position: Issues and preferences at once, most important first, as in `budget=high, scope=full`.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.RAISE_ISSUES,
            negotiation_id=negotiation_id,
            session_id=session_id,
            issues=issues,
            position=position,
            idempotency_key=idempotency_key,
        )

    async def recall(
        self,
        text: str,
        *,
        first: int = 5,
        components: Sequence[str] | None = None,
        session_id: str | None = None,
        min_relevance: float | None = None,
        method: RecallMethod = "FUSED",
        approach: str | None = None,
        environment: Sequence[str] | None = None,
        footprint: FootprintInput | None = None,
        unasked: bool = False,
    ) -> Recall:
        """Search the org's memories for problems similar to a text.

        Args:
            text: A task, a question or an error. Its first line counts most.
            first: The most items to return.
            components: Favour memories about these. Not a filter.
            session_id: Your session. It improves ranking. The text is kept for a week, to learn from your
                outcomes.
            min_relevance: Replaces the automatic relevance threshold. 0.33 leaves out WEAK hits; 0 leaves out
                nothing.
            method: How to search.
            approach: What you are about to try, to be warned if it failed.
            environment: Your tools and versions, such as "postgres 16".
            footprint: The code that you are changing or reading.
            unasked: For an agent that did not ask: only the same error, the same lines, or one clearly best
                match.
        """
        return await self._run(
            operations.RECALL,
            text=text,
            first=first,
            components=components,
            session_id=session_id,
            min_relevance=min_relevance,
            method=method,
            approach=approach,
            environment=environment,
            footprint=footprint,
            unasked=unasked,
        )

    async def receipt_log(
        self,
        *,
        first: int = 50,
        after: str | None = None,
        accepted: bool | None = None,
        access: bool | None = None,
        person: str | None = None,
        key_id: str | None = None,
        kind: str | None = None,
        target: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> Page[LoggedReceipt]:
        """The same as `receipts`, in the order of their commits. Resuming from a cursor misses and repeats none.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            accepted: True lists only accepted writes; false, only rejected ones.
            access: True lists only changes of access; false, only the rest.
            person: Only calls by this person or named agent, even if retired.
            key_id: Only calls made with this key.
            kind: Only those whose `mutation` is this, as in `createKey`.
            target: Only those that have this id, or the person or team of this name, in `targets`.
            since: Only from this time on.
            until: Only before this time.
        """
        return await self._run(
            operations.RECEIPT_LOG,
            first=first,
            after=after,
            accepted=accepted,
            access=access,
            person=person,
            key_id=key_id,
            kind=kind,
            target=target,
            since=since,
            until=until,
        )

    async def receipts(
        self,
        *,
        first: int = 50,
        after: str | None = None,
        accepted: bool | None = None,
        access: bool | None = None,
        person: str | None = None,
        key_id: str | None = None,
        kind: str | None = None,
        target: str | None = None,
        since: datetime | None = None,
        until: datetime | None = None,
    ) -> CountedPage[LoggedReceipt]:
        """The receipts of your mutations or, for an admin, everyone's. Newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            accepted: True lists only accepted writes; false, only rejected ones.
            access: True lists only changes of access; false, only the rest.
            person: Only calls by this person or named agent, even if retired.
            key_id: Only calls made with this key.
            kind: Only those whose `mutation` is this, as in `createKey`.
            target: Only those that have this id, or the person or team of this name, in `targets`.
            since: Only from this time on.
            until: Only before this time.
        """
        return await self._run(
            operations.RECEIPTS,
            first=first,
            after=after,
            accepted=accepted,
            access=access,
            person=person,
            key_id=key_id,
            kind=kind,
            target=target,
            since=since,
            until=until,
        )

    async def record_attempt(
        self,
        task: str,
        approach: str,
        worked: bool,
        *,
        category: str | None = None,
        agent: str | None = None,
        error: str | None = None,
        evidence: EvidenceInput | None = None,
        environment: Sequence[str] | None = None,
        session_id: str | None = None,
        components: Sequence[str] | None = None,
        anchors: AnchorsInput | None = None,
        visibility: Visibility = "ORG",
        team: str | None = None,
        idempotency_key: str | None = None,
    ) -> Attempt:
        """Save one try at a task, above all a failed one.

        One try at a task. Recording the same one again adds nothing.

        Args:
            task: What was to be done.
            approach: What was tried.
            worked: Whether it worked.
            category: What sort of problem it is, such as "flaky test".
            agent: The agent's or the model's name.
            error: What it failed with; by default, the end of the evidence's output.
            evidence: A test run that shows it.
            environment: Where it was tried, as in "postgres 16".
            session_id: Your session. It limits who may see the attempt.
            components: What it is about; by default, the session's components.
            anchors: The change that was tried. If it failed, whoever repeats it is warned.
            visibility: Who may see it.
            team: With TEAM visibility: which of your teams, if you are on several.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.RECORD_ATTEMPT,
            task=task,
            approach=approach,
            worked=worked,
            category=category,
            agent=agent,
            error=error,
            evidence=evidence,
            environment=environment,
            session_id=session_id,
            components=components,
            anchors=anchors,
            visibility=visibility,
            team=team,
            idempotency_key=idempotency_key,
        )

    async def record_warnings(
        self,
        subject_ids: Sequence[str],
        footprint: FootprintInput,
        *,
        branch: str | None = None,
        on_default_branch: bool = False,
        session_id: str | None = None,
        pull_request: int | None = None,
        author: str | None = None,
        idempotency_key: str | None = None,
    ) -> Receipt:
        """Say which warnings of a `check` were shown, so that `warnings` lists them.

        Warnings from `check` that a person or their agent has been shown.

        Args:
            subject_ids: Each warning's `subjectId`. One that this work lacks is ignored.
            footprint: The work, as you gave it to `check`.
            branch: The branch that is checked out.
            on_default_branch: Whether that is the default branch.
            session_id: Your session, whose visibility the record gets.
            pull_request: The number of the pull request that was checked.
            author: That pull request's author, by name or alias. A CI key's record names them.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.RECORD_WARNINGS,
            subject_ids=subject_ids,
            footprint=footprint,
            branch=branch,
            on_default_branch=on_default_branch,
            session_id=session_id,
            pull_request=pull_request,
            author=author,
            idempotency_key=idempotency_key,
        )

    async def register_repository(
        self,
        project: str,
        *,
        visibility: Visibility | None = None,
        team: str | None = None,
        aliases: Sequence[str] | None = None,
        idempotency_key: str | None = None,
    ) -> Repository:
        """Choose a repository's audience before its first import, or add its other addresses. For admins and CI
        keys.

        A repository to import from. If it has an audience, you need not give that again.

        Args:
            project: The repository's address, in any spelling.
            visibility: PRIVATE means you alone. With `team`, it is TEAM.
            team: The team that may see its imports. You need not be on it.
            aliases: Its other addresses. Earlier imports from those are merged in.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.REGISTER_REPOSITORY,
            project=project,
            visibility=visibility,
            team=team,
            aliases=aliases,
            idempotency_key=idempotency_key,
        )

    async def release_lease(self, lease_id: str, *, idempotency_key: str | None = None) -> Receipt:
        """Give up a lease.

        A lease to give up.

        Args:
            lease_id: Your own lease or, for an admin, anyone's.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.RELEASE_LEASE, lease_id=lease_id, idempotency_key=idempotency_key)

    async def release_task(self, task_id: str, *, idempotency_key: str | None = None) -> PlanTask:
        """Give up your claim on a plan's task.

        A task of a plan that is in force.

        Args:
            task_id: The task.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.RELEASE_TASK, task_id=task_id, idempotency_key=idempotency_key)

    async def remember(
        self,
        problem: str,
        solution: str,
        *,
        kind: MemoryKind = "FIX",
        components: Sequence[str] | None = None,
        category: str | None = None,
        environment: Sequence[str] | None = None,
        lessons: Sequence[LessonInput] | None = None,
        effort_minutes: int | None = None,
        attempts: int | None = None,
        tokens: int | None = None,
        supersede_reason: str | None = None,
        source: SourceInput | None = None,
        created_at: datetime | None = None,
        session_id: str | None = None,
        visibility: Visibility | None = None,
        team: str | None = None,
        supersedes: Sequence[str] | None = None,
        builds_on: Sequence[str] | None = None,
        attempt_ids: Sequence[str] | None = None,
        expires_at: datetime | None = None,
        external_id: str | None = None,
        anchors: AnchorsInput | None = None,
        idempotency_key: str | None = None,
    ) -> Memory:
        """Save what was learned as a memory.

        A memory to save. Two may share a problem; only an author's exact repeat is merged.

        Args:
            problem: What was wrong. Its first line is the title.
            solution: What to do about it.
            kind: What sort of memory it is.
            components: What it is about.
            category: What sort of problem it is, such as "flaky test".
            environment: Where it was solved, as in "postgres 16".
            lessons: What else was learned, dead ends included.
            effort_minutes: How long it took.
            attempts: How many tries it took.
            tokens: How many model tokens it took.
            supersede_reason: Why what it supersedes no longer holds. Recall passes this on.
            source: What it is imported from.
            created_at: When it was solved; by default, now. With no zone, UTC.
            session_id: The session that solved it, whose components are the default.
            visibility: Who may see it. By default, the narrowest audience among its session, its attempts and
                the memories that it supersedes or builds on; with none of these, ORG.
            team: Which of your teams may see it. It implies TEAM visibility.
            supersedes: The memories that it replaces.
            builds_on: The memories that it extends.
            attempt_ids: Your attempts that led to it. A passed one verifies it.
            expires_at: When recall should stop offering it.
            external_id: Its id in its source. Reusing an id returns the earlier memory.
            anchors: The change that solved it. Whoever undoes that is warned.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.REMEMBER,
            problem=problem,
            solution=solution,
            kind=kind,
            components=components,
            category=category,
            environment=environment,
            lessons=lessons,
            effort_minutes=effort_minutes,
            attempts=attempts,
            tokens=tokens,
            supersede_reason=supersede_reason,
            source=source,
            created_at=created_at,
            session_id=session_id,
            visibility=visibility,
            team=team,
            supersedes=supersedes,
            builds_on=builds_on,
            attempt_ids=attempt_ids,
            expires_at=expires_at,
            external_id=external_id,
            anchors=anchors,
            idempotency_key=idempotency_key,
        )

    async def remove_room_member(self, room: str, person: str, *, idempotency_key: str | None = None) -> Room | None:
        """Leave a room, or remove a member. A PRIVATE room keeps its last active one.

        A member to remove: yourself or, for the room's creator and admins, anyone.

        Args:
            room: The room's name.
            person: The name of a person or a named agent.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.REMOVE_ROOM_MEMBER, room=room, person=person, idempotency_key=idempotency_key)

    async def remove_sso(self, *, idempotency_key: str | None = None) -> Receipt:
        """Turn single sign-on off, and revoke the keys that depend on it. For admins.

        Options for turning single sign-on off.

        Args:
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.REMOVE_SSO, idempotency_key=idempotency_key)

    async def report_default_branch(
        self,
        project: str,
        committed_at: datetime,
        files: Sequence[AnchoredFileInput],
        *,
        idempotency_key: str | None = None,
    ) -> Receipt:
        """Say what anchored files now hold, so that anchors follow renames, gone fixes rank last and merged
        overrides take effect. For admins and CI keys.

        The state of some anchored files at one commit. The lines are compared with anchors, and not stored.

        Args:
            project: The repository's address, in any spelling.
            committed_at: The commit's date. A report on an older commit than the last changes nothing.
            files: Up to 500 files.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.REPORT_DEFAULT_BRANCH,
            project=project,
            committed_at=committed_at,
            files=files,
            idempotency_key=idempotency_key,
        )

    async def report_merged(self, file_ids: Sequence[str], *, idempotency_key: str | None = None) -> Receipt:
        """Say that work has reached the default branch, so that it collides no more.

        Files of anyone's work whose changes you have found on the default branch.

        Args:
            file_ids: Their ids. One that has changed since is skipped.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.REPORT_MERGED, file_ids=file_ids, idempotency_key=idempotency_key)

    async def report_outcome(
        self,
        memory_id: str,
        worked: bool,
        *,
        session_id: str | None = None,
        note: str | None = None,
        evidence: EvidenceInput | None = None,
        environment: Sequence[str] | None = None,
        wordings: Sequence[str] | None = None,
        idempotency_key: str | None = None,
    ) -> Memory:
        """Say whether a memory worked.

        A report on using a memory. Only each person's latest report counts.

        Args:
            memory_id: The memory that was used.
            worked: Whether it worked. If so, and it is someone else's, its author is credited.
            session_id: The session that used it. It limits who may see the note and the evidence.
            note: What happened.
            evidence: A test run that shows it. Only this can make a memory VERIFIED.
            environment: Where it was used, as in "postgres 16".
            wordings: Up to five searches that should have found it, for recall to learn. By default, the
                session's related searches that missed it. Pass an empty list to have nothing learned.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.REPORT_OUTCOME,
            memory_id=memory_id,
            worked=worked,
            session_id=session_id,
            note=note,
            evidence=evidence,
            environment=environment,
            wordings=wordings,
            idempotency_key=idempotency_key,
        )

    async def report_pull_request(
        self,
        project: str,
        files: Sequence[WorkFileInput],
        number: int,
        url: str,
        head: str,
        author: str,
        *,
        branch: str | None = None,
        base: str | None = None,
        commits: Sequence[str] | None = None,
        by_outsider: bool = False,
        idempotency_key: str | None = None,
    ) -> Receipt:
        """Say what an open pull request changes. Those it collides with get an event.

        An open pull request, and all that it changes. This replaces what was reported of it before.

        Args:
            project: The repository's address, in any spelling.
            files: The changed files. With none, the work is over.
            number: Its number in the repository.
            url: Its page.
            head: Its last commit.
            author: Its author's account on the repository's host, which may be a person's name or alias.
            branch: The branch, as a label.
            base: The commit at which it left the default branch.
            commits: Its commits that the default branch lacks, each by its hash or by an id that also survives
                a rebase.
            by_outsider: Whether the author has no rights in the repository.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.REPORT_PULL_REQUEST,
            project=project,
            branch=branch,
            base=base,
            commits=commits,
            files=files,
            number=number,
            url=url,
            head=head,
            author=author,
            by_outsider=by_outsider,
            idempotency_key=idempotency_key,
        )

    async def report_work(
        self, session_id: str, work: WorkInput, *, checked_out: bool = True, idempotency_key: str | None = None
    ) -> Work:
        """Say what a checkout has changed. Both sides of a collision get an event.

        Replaces what is stored of a checkout's work on one branch. It gets the session's visibility.

        Args:
            session_id: A session of your own in that checkout. It may have ended.
            work: The work.
            checked_out: False for a branch that the checkout has left.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.REPORT_WORK,
            session_id=session_id,
            work=work,
            checked_out=checked_out,
            idempotency_key=idempotency_key,
        )

    async def reported_pull_requests(
        self, project: str, *, first: int = 50, after: str | None = None
    ) -> CountedPage[ReportedPullRequest]:
        """A repository's pull requests as last reported, newest first. For admins and CI keys.

        Args:
            project: Its address.
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
        """
        return await self._run(operations.REPORTED_PULL_REQUESTS, project=project, first=first, after=after)

    async def reports(self, id: str, *, first: int = 50, after: str | None = None) -> CountedPage[Outcome] | None:
        """The reports of its use, newest first.

        Args:
            id: The memory's id.
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
        """
        return await self._run(operations.REPORTS, id=id, first=first, after=after)

    async def repositories(
        self, *, first: int = 50, after: str | None = None, projects: Sequence[str] | None = None
    ) -> CountedPage[Repository]:
        """The repositories whose imports you may see, newest first. An admin gets all, and a CI key any that it
        names.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            projects: Only repositories with one of these addresses.
        """
        return await self._run(operations.REPOSITORIES, first=first, after=after, projects=projects)

    async def resolve_flag(
        self, flag_id: str, *, resolution: str | None = None, idempotency_key: str | None = None
    ) -> Flag:
        """Close a flag. For admins.

        An open flag to close. Forgetting the memory removes its flags too.

        Args:
            flag_id: The flag.
            resolution: What was decided.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.RESOLVE_FLAG, flag_id=flag_id, resolution=resolution, idempotency_key=idempotency_key
        )

    async def respond(
        self,
        session_id: str | None,
        negotiation_id: str,
        proposal_id: str,
        decision: Decision,
        *,
        reason: str | None = None,
        idempotency_key: str | None = None,
    ) -> Negotiation:
        """Accept or reject a proposal.

        Your response to a proposal.

        Args:
            session_id: Your session. A person may move without one.
            negotiation_id: The negotiation.
            proposal_id: The proposal, so that you never accept one that you have not seen.
            decision: Whether you accept.
            reason: Your reason, which the others can read.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.RESPOND,
            negotiation_id=negotiation_id,
            session_id=session_id,
            proposal_id=proposal_id,
            decision=decision,
            reason=reason,
            idempotency_key=idempotency_key,
        )

    async def revisions(self, id: str, *, first: int = 50, after: str | None = None) -> CountedPage[Revision] | None:
        """What it said before. Newest first.

        Args:
            id: The memory's id.
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
        """
        return await self._run(operations.REVISIONS, id=id, first=first, after=after)

    async def revoke_key(
        self, key_id: str, *, with_keys_made: bool | None = None, idempotency_key: str | None = None
    ) -> Receipt:
        """Revoke an API key, and end its subscriptions.

        A key to revoke.

        Args:
            key_id: A key of yours or of your agents or, for an admin, anyone's.
            with_keys_made: True also revokes all its `keysMade`, as for a stolen key, and false none. By
                default, its replacement and the keys that a non-admin key made for its own holder go with it,
                unless it is the key that asks.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.REVOKE_KEY, key_id=key_id, with_keys_made=with_keys_made, idempotency_key=idempotency_key
        )

    async def risk_by_component(self, *, first: int = 20) -> list[ComponentRisk]:
        """The knowledge at risk on each component that has any, most effort first.

        Args:
            first: The most items to return.
        """
        return await self._run(operations.RISK_BY_COMPONENT, first=first)

    async def room(self, name: str) -> Room | None:
        """One room; null if there is none that you may see.

        Args:
            name: The room's name, in any case.
        """
        return await self._run(operations.ROOM, name=name)

    async def room_sessions(
        self, name: str, *, first: int = 50, after: str | None = None, live_only: bool = True
    ) -> CountedPage[Session] | None:
        """The sessions that have joined. Newest first.

        Args:
            name: The room's name, in any case.
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            live_only: False lists past sessions too.
        """
        return await self._run(operations.ROOM_SESSIONS, name=name, first=first, after=after, live_only=live_only)

    async def rooms(
        self, *, first: int = 50, after: str | None = None, name_contains: str | None = None, mine: bool = False
    ) -> CountedPage[Room]:
        """Rooms, newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            name_contains: Only rooms whose name has this in it, in any case.
            mine: Only rooms that you are a member of.
        """
        return await self._run(operations.ROOMS, first=first, after=after, name_contains=name_contains, mine=mine)

    async def rotate_key(
        self,
        *,
        key_id: str | None = None,
        overlap_seconds: int = 3600,
        expires_at: datetime | None = None,
        idempotency_key: str | None = None,
    ) -> CreatedKey:
        """Replace an API key with a new one, atomically.

        A key to replace with one that has the same holder, role and label. Send a random `idempotencyKey`, to
        retry.

        Args:
            key_id: The key's id. The default is the key that asks.
            overlap_seconds: How long the old key keeps working: at most a week, and at least 60 if it is the
                key that asks.
            expires_at: When the new key expires. The default is when the old one would have.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.ROTATE_KEY,
            key_id=key_id,
            overlap_seconds=overlap_seconds,
            expires_at=expires_at,
            idempotency_key=idempotency_key,
        )

    async def save_draft(
        self, session_id: str, command: str, error: str, anchors: AnchorsInput, *, idempotency_key: str | None = None
    ) -> Draft:
        """Keep a private draft of a fix.

        A fix that nobody has described yet. Hooks save these.

        Args:
            session_id: The session that made the fix.
            command: The test or build that failed, and now passes.
            error: What it failed with.
            anchors: The edits that made it pass, and those that were tried and taken back.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.SAVE_DRAFT,
            session_id=session_id,
            command=command,
            error=error,
            anchors=anchors,
            idempotency_key=idempotency_key,
        )

    async def savings(self, *, since: datetime | None = None, until: datetime | None = None) -> list[TeamSavings]:
        """Estimates for every team, by tokens saved.

        Args:
            since: Count reuses from this time on.
            until: Count reuses before this time.
        """
        return await self._run(operations.SAVINGS, since=since, until=until)

    async def search_notes(self, room: str, text: str, *, prefix: str = "", first: int = 5) -> list[NoteHit]:
        """The room's notes that are nearest in meaning to a text.

        Args:
            room: The room's name.
            text: What you are looking for.
            prefix: Only keys with this prefix, such as `decisions/`.
            first: The most items to return.
        """
        return await self._run(operations.SEARCH_NOTES, room=room, text=text, prefix=prefix, first=first)

    async def session(self, id: str) -> Session | None:
        """One session; null if there is none that you may see.

        Args:
            id: The session's id.
        """
        return await self._run(operations.SESSION, id=id)

    async def sessions(
        self,
        *,
        first: int = 50,
        after: str | None = None,
        live_only: bool = True,
        team: str | None = None,
        component: str | None = None,
        project: str | None = None,
        person: str | None = None,
        mine: bool = False,
    ) -> CountedPage[Session]:
        """Agent sessions, which show who is working on what. Newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            live_only: False lists past sessions too.
            team: Only the sessions of this team's members.
            component: Filter by this component's name.
            project: Filter by this repository.
            person: Only this person's.
            mine: Only your own.
        """
        return await self._run(
            operations.SESSIONS,
            first=first,
            after=after,
            live_only=live_only,
            team=team,
            component=component,
            project=project,
            person=person,
            mine=mine,
        )

    async def set_import_audience(
        self,
        project: str,
        *,
        visibility: Visibility | None = None,
        team: str | None = None,
        idempotency_key: str | None = None,
    ) -> Repository:
        """Change a repository's audience. Repeat the call to wait until all its memories have moved. For admins.

        Who may see what is imported from a repository.

        Args:
            project: The repository's address, in any spelling.
            visibility: PRIVATE means you alone. With `team`, it is TEAM.
            team: The team that may see its imports. You need not be on it.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.SET_IMPORT_AUDIENCE,
            project=project,
            visibility=visibility,
            team=team,
            idempotency_key=idempotency_key,
        )

    async def set_policy(
        self,
        *,
        require_ci_evidence: bool | None = None,
        max_key_days: int | None = None,
        make_recovery_key: bool = False,
        idempotency_key: str | None = None,
    ) -> Org:
        """Set the org's policies. For admins.

        An org's policies. Omitted fields are unchanged.

        Args:
            require_ci_evidence: Count only CI keys' test runs as proof, past ones included.
            max_key_days: The longest lifetime of a key, or 0 for none. Every existing key but the recovery key
                then expires within that many days from now, and raising it later does not lengthen them. Only
                the recovery key may shorten it.
            make_recovery_key: Make the key that asks the org's recovery key. It must be one that does not
                expire.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.SET_POLICY,
            require_ci_evidence=require_ci_evidence,
            max_key_days=max_key_days,
            make_recovery_key=make_recovery_key,
            idempotency_key=idempotency_key,
        )

    async def set_slack_messages(self, enabled: bool, *, idempotency_key: str | None = None) -> Receipt:
        """Turn your own Slack messages off or on.

        Your own choice about direct messages.

        Args:
            enabled: Whether you get them, for yourself and for the named agents that you own.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.SET_SLACK_MESSAGES, enabled=enabled, idempotency_key=idempotency_key)

    async def set_sso(
        self,
        *,
        issuer: str | None = None,
        client_id: str | None = None,
        client_secret: str | None = None,
        admit_domains: Sequence[str] | None = None,
        admit_groups: Sequence[str] | None = None,
        admin_groups: Sequence[str] | None = None,
        admins: Sequence[str] | None = None,
        group_teams: Sequence[GroupTeamInput] | None = None,
        groups_claim: str | None = None,
        outage_minutes: float | None = None,
        required: bool | None = None,
        idempotency_key: str | None = None,
    ) -> Receipt:
        """Set up or change single sign-on. A new provider or secret is tried first. For admins.

        Single sign-on settings. Omitted fields are unchanged, and a list replaces the one before.

        Args:
            issuer: The provider's issuer. Needed at first.
            client_id: The id of the application at the provider. Needed at first.
            client_secret: Its secret, which is never shown again. Needed with a new issuer or id; empty if it
                has none.
            admit_domains: Add anyone who signs in with a verified address at these.
            admit_groups: Add anyone who signs in as a member of one of these groups.
            admin_groups: Groups whose members may sign in as admins.
            admins: People who may sign in as admins.
            group_teams: Teams whose members the provider's groups decide.
            groups_claim: The claim that lists a person's groups. At first it is `groups`.
            outage_minutes: How long access goes on while the provider does not answer. At first it is 240.
            required: Refuse people's keys that do not come from signing in, and agents whose owner has never
                signed in. Not CI's.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.SET_SSO,
            issuer=issuer,
            client_id=client_id,
            client_secret=client_secret,
            admit_domains=admit_domains,
            admit_groups=admit_groups,
            admin_groups=admin_groups,
            admins=admins,
            group_teams=group_teams,
            groups_claim=groups_claim,
            outage_minutes=outage_minutes,
            required=required,
            idempotency_key=idempotency_key,
        )

    async def slack(self) -> SlackStatus:
        """Whether what waits for people reaches them in Slack."""
        return await self._run(operations.SLACK)

    async def sso(self) -> SsoSettings | None:
        """The org's single sign-on settings; null if it has none. For admins."""
        return await self._run(operations.SSO)

    async def sso_accounts(
        self, *, first: int = 50, after: str | None = None, name_contains: str | None = None
    ) -> CountedPage[SsoAccount]:
        """Your account at the identity provider or, for an admin, everyone's.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            name_contains: Only those whose name or alias has this text, in any letter case.
        """
        return await self._run(operations.SSO_ACCOUNTS, first=first, after=after, name_contains=name_contains)

    async def start_export(self, *, idempotency_key: str | None = None) -> StartedExport:
        """Take a snapshot of the whole org, for `exportPage`. For admins.

        Options for starting an export.

        Args:
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.START_EXPORT, idempotency_key=idempotency_key)

    async def start_mission(
        self,
        room: str,
        text: str,
        *,
        renegotiates_plan_id: str | None = None,
        protocol: str = "mediated",
        idempotency_key: str | None = None,
    ) -> Negotiation:
        """Have others negotiate a plan.

        A mission in prose. Everyone whom it @mentions gets a seat, and is asked for issues.

        Args:
            room: The room's name.
            text: The mission, which becomes the room's.
            renegotiates_plan_id: A plan of the room that the agreement is to replace. The room then keeps its
                mission.
            protocol: The rules to follow: one of `negotiationProtocols`.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.START_MISSION,
            room=room,
            text=text,
            renegotiates_plan_id=renegotiates_plan_id,
            protocol=protocol,
            idempotency_key=idempotency_key,
        )

    async def start_restore(
        self, *, slug: str | None = None, without_keys: bool = False, idempotency_key: str | None = None
    ) -> str:
        """Begin restoring an org from an export. Needs the operator key.

        A restore to start.

        Args:
            slug: The new org's slug; by default the export's. Under another, old keys stop working.
            without_keys: Revoke the export's keys, even if the slug is unchanged.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.START_RESTORE, slug=slug, without_keys=without_keys, idempotency_key=idempotency_key
        )

    async def start_session(
        self,
        task: str,
        *,
        states_task: bool = False,
        project: str | None = None,
        visibility: Visibility = "ORG",
        team: str | None = None,
        run_id: str | None = None,
        run_of: str | None = None,
        channel: Channel | None = None,
        connection: str | None = None,
        open_to: Sequence[Channel] | None = None,
        components: Sequence[str] | None = None,
        files: Sequence[str] | None = None,
        prompt: str | None = None,
        branch: str | None = None,
        client: str | None = None,
        simulated: bool = False,
        reports_work: bool = False,
        receives_for_person: bool = True,
        idempotency_key: str | None = None,
    ) -> Started:
        """Start a session for an agent's task.

        The start of an agent's run, or of its work in another project.

        Args:
            task: What the agent is about to do.
            states_task: If the run already has a session, replace its task with `task`.
            project: The repository. The same path in two projects is two files.
            visibility: Who may see it.
            team: With TEAM visibility: which of your teams, if you are on several.
            run_id: The coding client's own id for this run. If the run has a session in `project`, this is a
                heartbeat of that one, and is rejected if it asks for a visibility that the session exceeds.
            run_of: Instead of `runId`: a session of yours, for its run and its project.
            channel: For hooks and MCP tools. Tools that name no run get the one that they must belong to, or
                else a new one. If that is in doubt, or tools have named that run with `runOf`, the call is
                rejected with AMBIGUOUS_RUN.
            connection: For tools whose client names no run: an id of the MCP connection, or empty if it has
                none.
            open_to: For hooks: where this run's tools may call without naming it.
            components: The components that it will touch.
            files: Its files, relative to the project's root. They place it on components too.
            prompt: Used instead of `task` to find similar work, until a heartbeat states the task. Shown to
                nobody. An empty one says that there is nothing to match yet. An unclosed `<private>` drops the
                rest of it.
            branch: The branch that is checked out. A later call replaces it.
            client: The program that runs it, such as "claude-code". The first name is kept, unless hooks give
                another.
            simulated: Label the session as a simulation's, such as the demo's fleet.
            reports_work: Whether the session will call `reportWork`. Sharing a file with another that does is
                then no overlap.
            receives_for_person: Whether it gets what is sent to its person, or waits for them. Pass false from
                a page or a script that only acts: it then gets just what concerns the session itself, such as
                answers and turns. Its task is matched with no other task and no question.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.START_SESSION,
            task=task,
            states_task=states_task,
            project=project,
            visibility=visibility,
            team=team,
            run_id=run_id,
            run_of=run_of,
            channel=channel,
            connection=connection,
            open_to=open_to,
            components=components,
            files=files,
            prompt=prompt,
            branch=branch,
            client=client,
            simulated=simulated,
            reports_work=reports_work,
            receives_for_person=receives_for_person,
            idempotency_key=idempotency_key,
        )

    async def state_preferences(
        self,
        session_id: str | None,
        negotiation_id: str,
        issues: Sequence[IssuePreferenceInput],
        *,
        reservation: float | None = None,
        ruled_out: Sequence[Sequence[ChoiceInput]] | None = None,
        delegate: bool = False,
        idempotency_key: str | None = None,
    ) -> Negotiation:
        """Say privately what you want in a negotiation.

        Your preferences, which nobody else can read. A plan's utility is the weighted mean of its options'
        values.

        Args:
            session_id: Your session. A person may move without one.
            negotiation_id: The negotiation.
            issues: An issue that is left out does not matter to you.
            reservation: The least utility that is acceptable; by default 0.
            ruled_out: Options, or combinations of them, that you cannot accept.
            delegate: Let a NegMAS negotiator move for you from now on, on these preferences.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.STATE_PREFERENCES,
            negotiation_id=negotiation_id,
            session_id=session_id,
            issues=issues,
            reservation=reservation,
            ruled_out=ruled_out,
            delegate=delegate,
            idempotency_key=idempotency_key,
        )

    async def supersede(
        self, memory_id: str, successor_id: str, *, reason: str | None = None, idempotency_key: str | None = None
    ) -> Memory:
        """Link a memory to its successor, or accept a proposed one.

        Two stored memories, of which one replaces the other. You wrote one, or are an admin.

        Args:
            memory_id: The older memory.
            successor_id: The newer memory.
            reason: Why the older one no longer holds.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.SUPERSEDE,
            memory_id=memory_id,
            successor_id=successor_id,
            reason=reason,
            idempotency_key=idempotency_key,
        )

    async def team_learning(
        self, *, since: datetime | None = None, until: datetime | None = None
    ) -> list[TeamLearning]:
        """Which teams learn from which, most reuses first. Reuse within a team is left out.

        Args:
            since: Count reuses from this time on.
            until: Count reuses before this time.
        """
        return await self._run(operations.TEAM_LEARNING, since=since, until=until)

    async def total_savings(self, *, since: datetime | None = None, until: datetime | None = None) -> Savings:
        """Estimates for the whole org, including people who are on no team.

        Args:
            since: Count reuses from this time on.
            until: Count reuses before this time.
        """
        return await self._run(operations.TOTAL_SAVINGS, since=since, until=until)

    async def unlink_sso_account(self, person: str, *, idempotency_key: str | None = None) -> Receipt:
        """Forget a person's account at the provider, and revoke the keys that depend on it. For admins.

        A person whose account at the provider is to be forgotten.

        Args:
            person: The person. Their next sign-in is matched by address, like a first one.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.UNLINK_SSO_ACCOUNT, person=person, idempotency_key=idempotency_key)

    async def update_imports(
        self, updates: Sequence[ImportUpdateInput], *, idempotency_key: str | None = None
    ) -> Receipt:
        """Say that imported sources are gone, back, renamed or no longer replaced. For admins and CI keys.

        A batch, which is stored whole or not at all.

        Args:
            updates: Up to 100 updates. No external id may appear twice.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(operations.UPDATE_IMPORTS, updates=updates, idempotency_key=idempotency_key)

    async def viewer(self) -> Viewer:
        """The person and role that your key belongs to."""
        return await self._run(operations.VIEWER)

    async def waiting(self, *, first: int = 50) -> list[Event]:
        """The events that are waiting for your next session, oldest first.

        Args:
            first: The most items to return.
        """
        return await self._run(operations.WAITING, first=first)

    async def warnings(
        self,
        *,
        first: int = 50,
        after: str | None = None,
        person: str | None = None,
        mine: bool = False,
        project: str | None = None,
        file: str | None = None,
        subject_id: str | None = None,
        overridden: bool | None = None,
    ) -> CountedPage[GivenWarning]:
        """The warnings that people were shown, newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            person: Only those that were given to this person.
            mine: Only those that were given to you.
            project: Only those in this repository.
            file: With `project`: only those in this file.
            subject_id: Only those about this memory or attempt.
            overridden: Only those that were overridden, or only the others.
        """
        return await self._run(
            operations.WARNINGS,
            first=first,
            after=after,
            person=person,
            mine=mine,
            project=project,
            file=file,
            subject_id=subject_id,
            overridden=overridden,
        )

    async def works(
        self, *, first: int = 50, after: str | None = None, project: str | None = None, file: str | None = None
    ) -> CountedPage[Work]:
        """The work that has not reached the default branch, newest first.

        Args:
            first: The most items to return.
            after: The `endCursor` of the page before, or the `cursor` of an edge.
            project: Filter by this repository.
            file: With `project`: only those in this file.
        """
        return await self._run(operations.WORKS, first=first, after=after, project=project, file=file)

    async def write_note(
        self, room: str, key: str, text: str, *, expected_version: int = 0, idempotency_key: str | None = None
    ) -> WrittenNote:
        """Write a note, unless it has changed since you read it.

        A note to create or replace.

        Args:
            room: The room's name.
            key: A relative file name without `.md`, under plan, decisions, status, context, work, procedures,
                log or a namespace of your own.
            text: Markdown. Secrets are removed.
            expected_version: The version that you read; 0 if there was no note.
            idempotency_key: Repeating the call with this key returns the first result. Other input with it is
                rejected.
        """
        return await self._run(
            operations.WRITE_NOTE,
            room=room,
            key=key,
            expected_version=expected_version,
            text=text,
            idempotency_key=idempotency_key,
        )
