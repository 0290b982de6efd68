"""What a newcomer to a room, or to a negotiation, should know first."""

from collections.abc import Sequence
from dataclasses import dataclass

from mycelium.core.caller import Caller
from mycelium.memory import predecessors
from mycelium.memory.hits import rank
from mycelium.memory.records import Lesson, Memory, MemoryKind
from mycelium.rooms import chat, negotiations, notes
from mycelium.rooms.negotiations import Negotiation, NegotiationState
from mycelium.rooms.rooms import Room
from mycelium.search.candidates import search
from mycelium.search.relevance import CLOSE


@dataclass(frozen=True)
class Background:
    plans: Sequence[Memory]
    dead_ends: Sequence[Lesson]
    failed_fixes: Sequence[Memory]


async def background(caller: Caller, topic: str) -> Background:
    matches = [match for match in await search(caller, topic) if match.relevance >= CLOSE]
    ranking = await rank(caller, matches, 10)
    related = [hit.memory for hit in (*ranking.hits, *ranking.failed)]
    return Background(
        [hit.memory for hit in ranking.hits if hit.memory.kind is MemoryKind.PLAN],
        predecessors.dead_ends_of([*related, *await predecessors.of_memories(caller, related)])[:20],
        [hit.memory for hit in ranking.failed],
    )


@dataclass(frozen=True)
class CatchUp:
    room: Room
    decisions: Sequence[notes.Note]
    agreements: Sequence[Negotiation]
    failed_negotiations: Sequence[Negotiation]
    open_negotiations: Sequence[Negotiation]
    open_questions: Sequence[chat.Message]


async def catch_up(caller: Caller, room: Room) -> CatchUp:
    held = (await negotiations.in_room(caller, room.id, 30)).nodes
    return CatchUp(
        room,
        await notes.decisions(caller, room),
        [one for one in held if one.state is NegotiationState.AGREED],
        [one for one in held if one.state is NegotiationState.NO_DEAL],
        [one for one in held if not one.ended],
        await chat.open_questions(caller, room),
    )
