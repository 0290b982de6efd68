"""What the evidence says of a memory. Derived on every read, never stored."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from enum import StrEnum

from mycelium.memory.environments import Environment, alike
from mycelium.memory.records import Memory, Outcome

_PROOF, _CLAIM = 2, 1
_HALF_LIFE = timedelta(days=730)
_AFTER_BREAKING_CHANGE = 0.7


class MemoryStatus(StrEnum):
    CLAIMED = "CLAIMED"
    VERIFIED = "VERIFIED"
    DISPUTED = "DISPUTED"
    FAILED = "FAILED"


def successes(memory: Memory) -> list[Outcome]:
    """The author's bare word is the claim itself, and a success of an earlier solution says nothing of this one."""
    return [
        report
        for report in memory.standing_reports
        if report.worked
        and (report.person_id != memory.author_id or memory.proves(report))
        and (memory.solution_amended_at is None or report.created_at > memory.solution_amended_at)
    ]


def failures(memory: Memory) -> list[Outcome]:
    return [report for report in memory.standing_reports if not report.worked]


def is_proven(memory: Memory) -> bool:
    """Whether tests have passed for it and none have failed. Other people's bare claims cannot change this."""
    return any(map(memory.proves, successes(memory))) and not any(map(memory.proves, failures(memory)))


def status(memory: Memory) -> MemoryStatus:
    good, bad = successes(memory), failures(memory)
    proven = any(map(memory.proves, good))
    if not bad:
        return MemoryStatus.VERIFIED if proven else MemoryStatus.CLAIMED
    # It has failed if it stopped working where it used to work, and not on one outsider's say.
    since = [
        failure
        for failure in bad
        if all(
            s.created_at < failure.created_at and alike(s.environment, failure.environment) is not False for s in good
        )
    ]
    people = {failure.person_id for failure in since}
    if (memory.author_id in people or len(people) > 1) and (not proven or any(map(memory.proves, since))):
        return MemoryStatus.FAILED
    return MemoryStatus.DISPUTED


@dataclass(frozen=True)
class ConfidenceFactor:
    text: str
    effect: float


@dataclass(frozen=True)
class Confidence:
    value: float
    factors: Sequence[ConfidenceFactor]
    """Their effects add up to the value."""
    successes: Sequence[Outcome]
    failures: Sequence[Outcome]

    @property
    def explanation(self) -> str:
        return "; ".join(f"{factor.text} ({factor.effect:+.2f})" for factor in self.factors) + "."


def confidence(memory: Memory) -> Confidence:
    """Laplace's rule of succession over weighted reports, worn down by what happened since it last worked."""
    good, bad = successes(memory), failures(memory)
    stages = [("Nothing but its author's word", 0.5)]
    weight_for, weight_against = _weight(memory, good), _weight(memory, bad)
    if good:
        stages.append((f"worked for {_people(memory, good)}", (1 + weight_for) / (2 + weight_for)))
    if bad:
        stages.append((f"failed for {_people(memory, bad)}", (1 + weight_for) / (2 + weight_for + weight_against)))
    last_good = good[-1].created_at if good else memory.created_at
    if (age := memory.read_at - last_good).days > 0:
        stages.append((f"{_count(age.days, 'day')} since it last worked", stages[-1][1] * 0.5 ** (age / _HALF_LIFE)))
    if breaks := sum(at > last_good for at in memory.breaking_changes):
        text = f"{_count(breaks, 'breaking change')} to its components since"
        stages.append((text, stages[-1][1] * _AFTER_BREAKING_CHANGE ** min(breaks, 3)))
    before = [0.0, *(value for _, value in stages)]
    factors = [ConfidenceFactor(text, value - earlier) for (text, value), earlier in zip(stages, before, strict=False)]
    return Confidence(stages[-1][1], factors, good, bad)


def _weight(memory: Memory, reports: Sequence[Outcome]) -> int:
    """Only independent reports add up: a person counts once, at their strongest."""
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


def fit(memory: Memory, here: Environment) -> EnvironmentFit:
    """Where it has worked and failed, and how that compares with the caller's environment."""
    worked = [memory.environment, *(report.environment for report in successes(memory))]
    failed = [report.environment for report in failures(memory)]
    worked_in, failed_in = ([each for each in dict.fromkeys(side) if each] for side in (worked, failed))
    good, bad = ({alike(here, there) for there in side} for side in (worked_in, failed_in))
    if True in bad:
        match = EnvironmentMatch.MIXED if True in good else EnvironmentMatch.FAILED_HERE
    elif True in good:
        match = EnvironmentMatch.WORKED_HERE
    else:
        match = EnvironmentMatch.UNTRIED_HERE if False in good | bad else EnvironmentMatch.UNKNOWN
    return EnvironmentFit(match, worked_in, failed_in)
