"""The queries."""

from typing import Annotated, Any

import strawberry

from mycelium import session
from mycelium.coordination import delivery, impact, questions
from mycelium.gate import receipts
from mycelium.memory import reading, recall
from mycelium.memory.recall import RecallMethod
from mycelium.org import keys
from mycelium.rooms import negotiations, rooms
from mycelium.schema.brain import Brain
from mycelium.schema.context import Fetch, Info
from mycelium.schema.events import InboxConnection
from mycelium.schema.fields import After, First, argument, field, resolver
from mycelium.schema.memory import Memory, Recall
from mycelium.schema.negotiations import Negotiation
from mycelium.schema.notices import Impact
from mycelium.schema.org import Key, Org, Viewer
from mycelium.schema.paging import Connection
from mycelium.schema.questions import Question
from mycelium.schema.receipts import Receipt
from mycelium.schema.rooms import Room
from mycelium.schema.sessions import Session


def _of_caller(description: str) -> Any:
    def resolve(info: Info) -> Any:
        return info.context.caller

    return field(description, resolver=resolve)


def _by_id(fetch: Fetch, noun: str) -> Any:
    async def resolve(info: Info, id: Annotated[strawberry.ID, argument(f"The {noun}'s id.")]) -> Any:
        return await info.context.load(fetch, id)

    return field(f"One {noun}; null if there is none that you may see.", resolver=resolve)


@strawberry.type(description="What you may not see is absent: null by id, and left out of lists and counts.")
class Query:
    viewer: Viewer = _of_caller("Who your key says you are.")
    org: Org = _of_caller("Your org.")
    brain: Brain = _of_caller("Who knows what, and what that is worth.")

    memory: Memory | None = _by_id(reading.by_id, "memory")
    session: Session | None = _by_id(session.by_id, "session")
    question: Question | None = _by_id(questions.by_id, "question")
    negotiation: Negotiation | None = _by_id(negotiations.by_id, "negotiation")

    @resolver("What anyone has solved that is like this text.", Recall)
    async def recall(
        self,
        info: Info,
        text: Annotated[str, argument("A task, a question or an error. Its first line counts most.")],
        first: First = 5,
        components: Annotated[list[str] | None, argument("A hint, not a filter.")] = None,
        session_id: Annotated[strawberry.ID | None, argument("Your session, whose components are a hint too.")] = None,
        min_relevance: Annotated[float | None, argument("By default 0.4; 0 turns the cut off.")] = None,
        method: Annotated[RecallMethod, argument("How to search.")] = RecallMethod.FUSED,
    ) -> object:
        caller = info.context.caller
        hints = [component.id for component in caller.components_named(components)]
        if session_id is not None:
            hints += (await session.own(caller, session_id)).component_ids
        return await recall.recall(caller, text, first, hints, min_relevance, method)

    @resolver("All memories, newest first.", Connection[Memory])
    async def memories(self, info: Info, first: First = 50, after: After = None) -> object:
        return await reading.memories(info.context.caller, first, after)

    @resolver(
        "Events after the cursor; with none, after the last acknowledged. Reading consumes nothing.",
        InboxConnection,
    )
    async def inbox(
        self,
        info: Info,
        session_id: Annotated[strawberry.ID, argument("A session of your own.")],
        first: First = 50,
        after: After = None,
    ) -> object:
        return await delivery.inbox_page(info.context.caller, session_id, first, after)

    @resolver("The dependents that a change would reach, nearest first.", list[Impact])
    async def impact(
        self,
        info: Info,
        component: Annotated[str, argument("The component that would change.")],
        depth: Annotated[int, argument("How many steps of dependents to follow.")] = 3,
    ) -> object:
        return await impact.impact(info.context.caller, component, depth)

    @resolver("One room; null if there is none that you may see.", Room | None)
    async def room(self, info: Info, name: Annotated[str, argument("Its name, in any letter case.")]) -> object:
        return await rooms.named(info.context.caller, name)

    @resolver(
        "Your receipts or, for an admin, everyone's. Newest first.",
        Connection[Receipt],
    )
    async def receipts(
        self,
        info: Info,
        first: First = 50,
        after: After = None,
        accepted: Annotated[bool | None, argument("Only the accepted, or only the rejected.")] = None,
    ) -> object:
        return await receipts.receipts(info.context.caller, first, after, accepted)

    @resolver(
        "The keys in your name or, for an admin, all keys. Newest first.",
        Connection[Key],
    )
    async def keys(self, info: Info, first: First = 50, after: After = None) -> object:
        return await keys.keys(info.context.caller, first, after)
