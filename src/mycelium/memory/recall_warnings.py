"""Warnings: fixes that failed, and known failures that resemble what an agent is about to try."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from mycelium.caller import Caller
from mycelium.embedding import cosine
from mycelium.memory import attempts
from mycelium.memory.attempts import Attempt
from mycelium.memory.gist import gist
from mycelium.memory.hits import Ranking
from mycelium.memory.records import Memory
from mycelium.memory.trust import MemoryStatus, failures, status

_SAME_APPROACH = 0.5
_MOST_COMPARED = 40


class WarningKind(StrEnum):
    FAILED_FIX = "FAILED_FIX"
    SUPERSEDED_FIX = "SUPERSEDED_FIX"
    DEAD_END = "DEAD_END"
    FAILED_ATTEMPT = "FAILED_ATTEMPT"


@dataclass
class RecallWarning:
    kind: WarningKind
    approach: str
    """What not to do."""
    reason: str | None
    memory: Memory | None = None
    attempt: Attempt | None = None
    matches_approach: bool = False


async def warnings_for(caller: Caller, problem: str, approach: str | None, ranking: Ranking) -> list[RecallWarning]:
    """Failed fixes always; the rest only where they resemble the approach."""
    always = [_failed_fix(hit.memory) for hit in ranking.failed]
    if not approach or not approach.strip():
        return always
    tried = await attempts.failed_near(caller, problem, [hit.memory.id for hit in (*ranking.hits, *ranking.failed)])
    candidates = [*always, *_known_failures(ranking), *map(_failed_attempt, tried)][:_MOST_COMPARED]
    advice = [hit.memory.solution for hit in ranking.hits if status(hit.memory) is not MemoryStatus.DISPUTED]
    planned, *vectors = await asyncio.gather(
        *(caller.services.embedder.one(gist(text)) for text in [approach, *(c.approach for c in candidates), *advice])
    )
    likeness = [cosine(planned, vector) for vector in vectors]
    # A fix and the one that it replaced share most of their words. Following the advice must not draw a warning.
    bar = max([_SAME_APPROACH, *(value - 0.05 for value in likeness[len(candidates) :])])
    for warning, value in zip(candidates, likeness, strict=False):
        warning.matches_approach = value >= bar
    matching = [warning for warning in candidates if warning.matches_approach]
    return matching + [warning for warning in always if not warning.matches_approach]


def _failed_fix(memory: Memory) -> RecallWarning:
    notes: Sequence[str] = [failure.note for failure in failures(memory) if failure.note]
    return RecallWarning(WarningKind.FAILED_FIX, memory.solution, notes[-1] if notes else None, memory)


def _failed_attempt(attempt: Attempt) -> RecallWarning:
    return RecallWarning(WarningKind.FAILED_ATTEMPT, attempt.approach, attempt.error, attempt=attempt)


def _known_failures(ranking: Ranking) -> Iterator[RecallWarning]:
    seen: set[str] = set()
    for hit in (*ranking.hits, *ranking.failed):
        for memory, replaced in [(hit.memory, None), *((step.memory, step.reason) for step in hit.skipped)]:
            if memory.id in seen:
                continue
            seen.add(memory.id)
            yield from (RecallWarning(WarningKind.DEAD_END, lesson.text, None, memory) for lesson in memory.dead_ends)
            if replaced and status(memory) is MemoryStatus.FAILED:
                yield _failed_fix(memory)
            elif replaced:
                yield RecallWarning(WarningKind.SUPERSEDED_FIX, memory.solution, replaced, memory)
