"""Recalling, saving and correcting memories."""

from typing import Annotated, Any

import strawberry

from mycelium.core.paging import Order, Period
from mycelium.memory import amendments, attempts, creation, deletion, flags, lineage, listing, outcomes, queries, recall
from mycelium.memory.attempts import AttemptResult
from mycelium.memory.code.inputs import FootprintInput
from mycelium.memory.recall import RecallMethod
from mycelium.memory.records import MemoryFreshness, MemoryKind
from mycelium.memory.trust import MemoryStatus
from mycelium.resolvers.root_fields import by_id, write
from mycelium.schema.context import Info
from mycelium.schema.fields import After, First, argument, resolver
from mycelium.schema.inputs import input_argument
from mycelium.schema.memory import Attempt, AttemptPayload, Flag, FlagPayload, Lesson, Memory, MemoryPayload
from mycelium.schema.paging import Connection, InOrder, Since, Until
from mycelium.schema.recall import Recall
from mycelium.schema.receipts import ReceiptPayload


@strawberry.type
class Queries:
    memory: Memory | None = by_id(queries.by_id, "memory")
    lesson: Lesson | None = by_id(queries.lessons_by_id, "lesson")
    attempt: Attempt | None = by_id(attempts.by_id, "attempt")

    @resolver("Search the org's memories for problems similar to a text.", Recall)
    async def recall(
        self,
        info: Info,
        text: Annotated[str, argument("A task, a question or an error. Its first line counts most.")],
        first: First = 5,
        components: Annotated[list[str] | None, argument("Favour memories about these. Not a filter.")] = None,
        session_id: Annotated[
            strawberry.ID | None,
            argument("Your session. It improves ranking. The text is kept for a week, to learn from your outcomes."),
        ] = None,
        min_relevance: Annotated[
            float | None,
            argument("Replaces the automatic relevance threshold. 0.33 leaves out WEAK hits; 0 leaves out nothing."),
        ] = None,
        method: Annotated[RecallMethod, argument("How to search.")] = RecallMethod.FUSED,
        approach: Annotated[str | None, argument("What you are about to try, to be warned if it failed.")] = None,
        environment: Annotated[list[str] | None, argument('Your tools and versions, such as "postgres 16".')] = None,
        footprint: Annotated[
            Any, input_argument(FootprintInput, "The code that you are changing or reading.", nullable=True)
        ] = None,
        unasked: Annotated[
            bool,
            argument("For an agent that did not ask: only the same error, the same lines, or one clearly best match."),
        ] = False,
    ) -> object:
        return await recall.recall(
            info.context.caller,
            text,
            first,
            components=components,
            session_id=session_id,
            min_relevance=min_relevance,
            method=method,
            approach=approach,
            environment=environment or (),
            footprint=footprint,
            unasked=unasked,
        )

    @resolver("The memories that pass all of the filters, by `createdAt`.", Connection[Memory])
    async def memories(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        status: Annotated[MemoryStatus | None, argument("Only memories with this status.")] = None,
        kind: Annotated[MemoryKind | None, argument("Only memories of this kind.")] = None,
        author: Annotated[str | None, argument("Only those by this person or named agent, even if retired.")] = None,
        mine: Annotated[bool, argument("Only your own.")] = False,
        component: Annotated[str | None, argument("Only memories about this component.")] = None,
        project: Annotated[
            str | None, argument("Only those from this repository or anchored in it. Its address, in any spelling.")
        ] = None,
        file: Annotated[
            str | None, argument("Only those with an anchor at this path: in `project`, or else in any repository.")
        ] = None,
        freshness: Annotated[MemoryFreshness | None, argument("Only memories whose code is in this state.")] = None,
        since: Since = None,
        until: Until = None,
        order: InOrder = Order.NEWEST_FIRST,
    ) -> object:
        caller = info.context.caller
        wanted = listing.Filter(status, kind, caller.person_id(author, mine), component, project, file, freshness)
        return await listing.memories(caller, wanted, Period(since, until), order, first, after)

    @resolver("What agents have tried, newest first.", Connection[Attempt])
    async def attempts(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        result: Annotated[AttemptResult | None, argument("Only attempts with this result.")] = None,
        category: Annotated[str | None, argument("Only attempts in this category.")] = None,
        component: Annotated[str | None, argument("Only attempts about this component.")] = None,
        error: Annotated[str | None, argument("Only attempts whose error contains this text, ignoring case.")] = None,
        project: Annotated[str | None, argument("The repository that `file` is in.")] = None,
        file: Annotated[str | None, argument("With `project`: only attempts that are anchored in this file.")] = None,
    ) -> object:
        return await attempts.attempts(
            info.context.caller,
            first,
            after,
            result=result,
            category=category,
            component=component,
            error=error,
            project=project,
            file=file,
        )

    @resolver("Your flags or, for an admin, everyone's. Newest first.", Connection[Flag])
    async def flags(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        resolved: Annotated[bool, argument("List resolved flags instead of open ones.")] = False,
    ) -> object:
        return await flags.flags(info.context.caller, first, after, resolved)


@strawberry.type
class Mutations:
    remember: MemoryPayload = write(creation.remember, "Save what was learned as a memory.")
    report_outcome: MemoryPayload = write(outcomes.report_outcome, "Say whether a memory worked.")
    record_attempt: AttemptPayload = write(attempts.record_attempt, "Save one try at a task, above all a failed one.")
    forget_attempt: ReceiptPayload = write(deletion.forget_attempt, "Delete an attempt.")
    amend: MemoryPayload = write(amendments.amend, "Correct a memory of your own.")
    supersede: MemoryPayload = write(lineage.supersede, "Link a memory to its successor, or accept a proposed one.")
    dismiss_successor: MemoryPayload = write(lineage.dismiss_successor, "Unlink a successor for good.")
    build_on: MemoryPayload = write(lineage.build_on, "Record that one memory builds on another.")
    flag_memory: FlagPayload = write(flags.flag_memory, "Ask an admin to review a memory.")
    resolve_flag: FlagPayload = write(flags.resolve_flag, "Close a flag. For admins.")
    forget: ReceiptPayload = write(deletion.forget, "Delete a memory.")
