"""Warnings: fixes that failed, and known failures that resemble what an agent is about to try."""

import asyncio
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from enum import StrEnum

from mycelium.core.caller import Caller
from mycelium.memory import amendments, attempts, predecessors
from mycelium.memory.amendments import Revision
from mycelium.memory.attempts import Attempt
from mycelium.memory.hits import Hit, Ranking
from mycelium.memory.records import Memory
from mycelium.memory.reports import Outcome
from mycelium.memory.trust import MemoryStatus, failures, status
from mycelium.search.log_summary import summarise
from mycelium.search.relevance import MatchKind

_SAME_APPROACH = 0.5
_MAX_COMPARED = 40


class WarningKind(StrEnum):
    FAILED_FIX = "FAILED_FIX"
    DISPUTED_FIX = "DISPUTED_FIX"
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
    match: MatchKind = MatchKind.CLOSE
    """How well the query matches the problem of the memory that the warning comes from."""


async def warnings_for(caller: Caller, problem: str, approach: str | None, ranking: Ranking) -> list[RecallWarning]:
    """Warn of every FAILED fix that matched, and of other known failures only if they resemble `approach`."""
    always = [_failed_fix(WarningKind.FAILED_FIX, hit.memory, hit.match) for hit in ranking.failed]
    if not approach or not approach.strip():
        return always

    hits = (*ranking.hits, *ranking.failed)
    replaced = await predecessors.by_memory_id(caller, [hit.memory.id for hit in hits if hit.memory.has_predecessors])
    failed_earlier = [hit.memory.id for hit in hits if len(_current_failures(hit.memory)) < len(failures(hit.memory))]
    amended = await amendments.history(caller, failed_earlier)
    known = [
        warning
        for hit in hits
        for warning in _known_failures(hit, replaced.get(hit.memory.id, ()), amended.get(hit.memory.id, ()))
    ]
    memory_ids = [*(hit.memory.id for hit in hits), *(old.id for older in replaced.values() for old in older)]
    tried = map(_failed_attempt, await attempts.relevant_failures(caller, problem, memory_ids))
    distinct: dict[tuple[WarningKind, str], RecallWarning] = {}
    for warning in (*known, *tried):
        distinct.setdefault((warning.kind, warning.approach), warning)
    candidates = [*always, *(warning for warning in distinct.values() if warning not in always)][:_MAX_COMPARED]

    embedder = caller.services.embedder
    advice = [hit.memory.advice for hit in ranking.hits if not _current_failures(hit.memory)]
    planned, *vectors = await asyncio.gather(
        *(embedder.one(summarise(text)) for text in [approach, *(c.approach for c in candidates), *advice])
    )
    likeness = [embedder.similarity(planned, vector) for vector in vectors]
    # A fix is worded much like the one that it replaced, so an approach that follows a hit's advice would match the old
    # fix too. Warn only if the failure is at least about as close to the approach as the advice is.
    threshold = max([_SAME_APPROACH, *(value - 0.05 for value in likeness[len(candidates) :])])
    for warning, value in zip(candidates, likeness, strict=False):
        warning.matches_approach = value >= threshold
    matching = [warning for warning in candidates if warning.matches_approach]
    return matching + [warning for warning in always if not warning.matches_approach]


def _current_failures(memory: Memory) -> list[Outcome]:
    return list(filter(memory.is_about_current_text, failures(memory)))


def _last_note(reports: Sequence[Outcome]) -> str | None:
    return next((report.note for report in reversed(reports) if report.note), None)


def _failed_fix(kind: WarningKind, memory: Memory, match: MatchKind) -> RecallWarning:
    return RecallWarning(kind, memory.advice, _last_note(failures(memory)), memory, match=match)


def _failed_attempt(attempt: Attempt) -> RecallWarning:
    return RecallWarning(WarningKind.FAILED_ATTEMPT, attempt.approach, attempt.error, attempt=attempt)


def _known_failures(hit: Hit, replaced: Sequence[Memory], revisions: Sequence[Revision]) -> Iterator[RecallWarning]:
    memory, match = hit.memory, hit.match
    if status(memory) is MemoryStatus.DISPUTED and _current_failures(memory):
        yield _failed_fix(WarningKind.DISPUTED_FIX, memory, match)
    for failure in reversed(failures(memory)):
        then = next((revision for revision in revisions if revision.created_at >= failure.created_at), None)
        if then and not memory.is_about_current_text(failure):
            yield RecallWarning(WarningKind.DISPUTED_FIX, then.solution, failure.note, memory, match=match)
    for source in (memory, *replaced):
        yield from (
            RecallWarning(WarningKind.DEAD_END, one.text, None, source, match=match) for one in source.dead_ends
        )

    reasons = {old.id: f"Superseded by “{memory.title}”." for old in replaced if old.successions}
    reasons |= {step.memory.id: step.reason for step in hit.skipped}
    for old in {old.id: old for old in (*replaced, *hit.with_skipped) if old.id in reasons}.values():
        if status(old) is MemoryStatus.FAILED:
            yield _failed_fix(WarningKind.FAILED_FIX, old, match)
        else:
            yield RecallWarning(WarningKind.SUPERSEDED_FIX, old.advice, reasons[old.id], old, match=match)
