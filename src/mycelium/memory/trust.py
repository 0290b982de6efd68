"""A memory's status, confidence and fit to an environment. Derived from its outcomes on every read, never stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from enum import StrEnum

from mycelium.common.code.freshness import Freshness
from mycelium.memory.environments import Environment, EnvironmentIndex, versions_match
from mycelium.memory.records import Lesson, Memory, from_reports
from mycelium.memory.reports import Outcome

_PROOF, _CLAIM = 2, 1
_HALF_LIFE = timedelta(days=730)
_AFTER_BREAKING_CHANGE = 0.7


class MemoryStatus(StrEnum):
    CLAIMED = "CLAIMED"
    VERIFIED = "VERIFIED"
    DISPUTED = "DISPUTED"
    FAILED = "FAILED"


@from_reports
def successes(memory: Memory) -> Sequence[Outcome]:
    """The successes that count: those since the last amendment, except the author's own without a test run."""
    return [
        report
        for report in memory.effective_reports
        if report.worked
        and (report.person_id != memory.author_id or memory.proves(report))
        and memory.is_about_current_text(report)
    ]


@from_reports
def failures(memory: Memory) -> Sequence[Outcome]:
    return [report for report in memory.effective_reports if not report.worked]


@from_reports
def proofs(memory: Memory) -> Sequence[Outcome]:
    """The successes that have a passed test run."""
    return list(filter(memory.proves, successes(memory)))


def proofs_of(lesson: Lesson, memory: Memory) -> list[Outcome]:
    """The passed test runs that support a lesson. Runs from before an amendment added the lesson do not count."""
    original = lesson.created_at == memory.created_at
    return [proof for proof in proofs(memory) if original or proof.created_at > lesson.created_at]


def is_proven(memory: Memory) -> bool:
    """Whether tests have passed for the memory's current text, and its status is not FAILED."""
    return bool(proofs(memory)) and status(memory) is not MemoryStatus.FAILED


def may_replace(old: Memory, new: Memory) -> bool:
    """Whether the evidence alone lets `new` supersede `old`: it must be as well supported as `old` has ever been.

    A test run outweighs a colleague's confirmation, which outweighs a bare claim. Amending `old` changes nothing.
    """
    if status(old) is MemoryStatus.FAILED:
        return True
    if _ever_proven(old):
        return is_proven(new)
    confirmed = any(r.worked and r.person_id not in (old.author_id, new.author_id) for r in old.effective_reports)
    return not confirmed or any(new.proves(report) or report.owner_id != new.author_id for report in successes(new))


def _ever_proven(memory: Memory) -> bool:
    return any(outcome.worked and memory.proves(outcome) for outcome in memory.outcomes)


@from_reports
def status(memory: Memory) -> MemoryStatus:
    good, bad = successes(memory), failures(memory)
    if not bad:
        return MemoryStatus.VERIFIED if proofs(memory) else MemoryStatus.CLAIMED
    decisive = _decisive(memory, bad, good)
    people = {failure.person_id for failure in decisive}
    enough = memory.author_id in people or len(people) > 1 or any(failure.reverted for failure in decisive)
    if enough and (not _ever_proven(memory) or any(map(memory.proves, decisive))):
        return MemoryStatus.FAILED
    return MemoryStatus.DISPUTED


@from_reports
def decisive_failure(memory: Memory) -> Outcome | None:
    """The report that speaks against making the memory's change again: why it is FAILED, or a last, reverting one."""
    reports = list(filter(memory.is_about_current_text, memory.effective_reports))
    if status(memory) is MemoryStatus.FAILED:
        return max(failures(memory), key=lambda failure: (failure.reverted, bool(failure.note), failure.created_at))
    return reports[-1] if reports and reports[-1].reverted else None


def is_gone(memory: Memory) -> bool:
    """Whether the fix landed, and an import has since found none of its code. A failed fix is gone by definition."""
    return set(memory.code_states) == {Freshness.GONE} and not decisive_failure(memory)


def is_standing(memory: Memory) -> bool:
    """Whether the fix still holds: it has not failed, expired or been superseded, and its code is not gone."""
    return not (memory.successions or memory.expired or decisive_failure(memory) or is_gone(memory))


def _decisive(memory: Memory, bad: Sequence[Outcome], good: Sequence[Outcome]) -> list[Outcome]:
    """The failures of the current text in an environment where it should work, with no equally strong success since."""
    places = {place for place in (memory.environment, *(success.environment for success in good)) if place}
    should_work = EnvironmentIndex(places)

    def is_answered(failure: Outcome) -> bool:
        weighty = proofs(memory) if memory.proves(failure) else good
        return bool(weighty) and weighty[-1].created_at > failure.created_at

    standing = (failure for failure in bad if memory.is_about_current_text(failure) and not is_answered(failure))
    return [failure for failure in standing if not places or should_work.same_as(failure.environment)]


@dataclass(frozen=True)
class ConfidenceFactor:
    text: str
    effect: float


@dataclass(frozen=True)
class Confidence:
    value: float
    factors: Sequence[ConfidenceFactor]
    """The factors' effects add up to `value`."""
    successes: Sequence[Outcome]
    failures: Sequence[Outcome]

    @property
    def explanation(self) -> str:
        return "; ".join(f"{factor.text} ({factor.effect:+.2f})" for factor in self.factors) + "."


def confidence(memory: Memory) -> Confidence:
    """Laplace's rule of succession over weighted reports, reduced for age and breaking changes since it last worked."""
    good, bad = successes(memory), failures(memory)
    stages = [*_stages_of_evidence(memory)]
    last_good = _last_success(memory) or memory.created_at
    if (age := timedelta(days=(memory.read_at - last_good).days)).days > 0:
        stages.append((f"{_count(age.days, 'day')} since it last worked", stages[-1][1] * 0.5 ** (age / _HALF_LIFE)))
    if breaks := sum(at > last_good for at in memory.breaking_changes):
        text = f"{_count(breaks, 'breaking change')} to its components since"
        stages.append((text, stages[-1][1] * _AFTER_BREAKING_CHANGE ** min(breaks, 3)))
    before = [0.0, *(value for _, value in stages)]
    factors = [ConfidenceFactor(text, value - earlier) for (text, value), earlier in zip(stages, before, strict=False)]
    return Confidence(stages[-1][1], factors, good, bad)


@from_reports
def _stages_of_evidence(memory: Memory) -> Sequence[tuple[str, float]]:
    good, bad = successes(memory), failures(memory)
    stages = [("Nothing but its author's word", 0.5)]
    weight_for, weight_against = _weight(memory, good), _weight(memory, bad)
    if good:
        stages.append((f"worked for {_people(memory, good)}", (1 + weight_for) / (2 + weight_for)))
    if bad:
        stages.append((f"failed for {_people(memory, bad)}", (1 + weight_for) / (2 + weight_for + weight_against)))
    return stages


@from_reports
def _last_success(memory: Memory) -> datetime | None:
    """The time of the last passed test run or, if there is none, of the last success."""
    best = proofs(memory) or successes(memory)
    return best[-1].created_at if best else None


def _weight(memory: Memory, reports: Sequence[Outcome]) -> int:
    """Sum the reports' weights. Each person counts once, with their strongest report."""
    proving = {report.person_id for report in reports if memory.proves(report)}
    return _PROOF * len(proving) + _CLAIM * len({report.person_id for report in reports} - proving)


def _people(memory: Memory, reports: Sequence[Outcome]) -> str:
    everyone = len({report.person_id for report in reports})
    proving = len({report.person_id for report in reports if memory.proves(report)})
    return f"{everyone} {'person' if everyone == 1 else 'people'}, {proving or 'none'} with a test run"


def _count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


class EnvironmentMatch(StrEnum):
    WORKED_HERE = "WORKED_HERE"
    FAILED_HERE = "FAILED_HERE"
    MIXED = "MIXED"
    UNTRIED_HERE = "UNTRIED_HERE"
    UNKNOWN = "UNKNOWN"


@dataclass(frozen=True)
class EnvironmentFit:
    match: EnvironmentMatch
    worked_in: Sequence[Environment]
    failed_in: Sequence[Environment]


@from_reports
def _environments_tried(memory: Memory) -> tuple[Sequence[Environment], Sequence[Environment]]:
    """Where the memory worked, and where it failed."""
    worked = [memory.environment, *(report.environment for report in successes(memory))]
    failed = [report.environment for report in failures(memory)]
    worked_in, failed_in = ([each for each in dict.fromkeys(side) if each] for side in (worked, failed))
    return worked_in, failed_in


def fit(memory: Memory, here: Environment) -> EnvironmentFit:
    """The environments in which the memory worked and failed, and how they compare with the caller's."""
    worked_in, failed_in = _environments_tried(memory)
    good, bad = ({versions_match(here, there) for there in side} if here else set() for side in (worked_in, failed_in))
    if True in bad:
        match = EnvironmentMatch.MIXED if True in good else EnvironmentMatch.FAILED_HERE
    elif True in good:
        match = EnvironmentMatch.WORKED_HERE
    else:
        match = EnvironmentMatch.UNTRIED_HERE if False in good | bad else EnvironmentMatch.UNKNOWN
    return EnvironmentFit(match, worked_in, failed_in)
