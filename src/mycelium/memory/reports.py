"""A memory's outcomes, and the rule for which of them count."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from functools import cached_property
from typing import Any, TypeVar

from pydantic import Field, TypeAdapter

from mycelium.graph import Record
from mycelium.memory.environments import EnvironmentIndex
from mycelium.memory.evidence import Evidence, Verdict

T = TypeVar("T")


class Outcome(Record):
    """One person's report of what happened when they used a memory."""

    memory_id: str
    person_id: str
    owner_id: str | None = None
    """If a named agent made the report: the person who owns that agent."""
    team_id: str | None = None
    session_id: str | None = None
    session_scope: str | None = None
    """The session's scope, unless it is org-wide. The note and the evidence are visible only within that scope."""
    worked: bool
    note: str | None = None
    environment: tuple[str, ...] = ()
    fingerprint: str | None = None
    evidence_id: str | None = None
    verdict: Verdict | None = None
    by_ci: bool = False
    reverted: bool = False
    evidence: Evidence | None = Field(None, exclude=True)
    """Set only on a new outcome, so that `add_outcomes` stores the evidence with it."""

    def with_evidence(self, evidence: Evidence | None) -> "Outcome":
        if evidence is None:
            return self
        copied = {"evidence_id": evidence.id, "verdict": evidence.verdict, "by_ci": evidence.by_ci}
        return self.model_copy(update={"evidence": evidence, **copied})


_OUTCOMES = TypeAdapter(list[Outcome])


class Reports(tuple[Outcome, ...]):
    """All the outcomes of one memory. A much-used fix has hundreds, so what is derived from them is kept with them."""

    @classmethod
    def oldest_first(cls, given: Any) -> "Reports":
        """Validate outcomes or their stored properties. `Reports` pass as they are, with all that they have derived."""
        if isinstance(given, Reports):
            return given
        return cls(sorted(_OUTCOMES.validate_python(given), key=lambda report: report.created_at))

    @cached_property
    def _derived(self) -> dict[Hashable, Any]:
        return {}

    def derive(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Call `compute` once for each `key`, which must hold all that it reads besides these reports."""
        if key not in self._derived:
            self._derived[key] = compute()
        result: T = self._derived[key]
        return result

    @cached_property
    def _session_scopes(self) -> frozenset[str]:
        return frozenset(report.session_scope for report in self if report.session_scope and report.note)

    def as_seen_in(self, scopes: Iterable[str]) -> "Reports":
        """Blank the notes of reports from sessions outside these scopes. The reports themselves still count."""
        if not (hidden := self._session_scopes.difference(scopes)):
            return self
        shown = (each.model_copy(update={"note": None}) if each.session_scope in hidden else each for each in self)
        return self.derive(hidden, lambda: Reports(shown))

    def effective(self, proves: Callable[[Outcome], bool]) -> list[Outcome]:
        """Each person's latest conclusive report for each environment, oldest first, so that repeats add no weight.

        The exception is a success without a test run, which does not replace that person's earlier test run.
        """
        by_person = defaultdict[str, list[Outcome]](list)
        for report in self:
            if report.verdict is not Verdict.INCONCLUSIVE:
                by_person[report.person_id].append(report)
        latest = (report for own in by_person.values() for report in _not_overruled(own, proves))
        return sorted(latest, key=lambda report: report.created_at)


def _not_overruled(own: list[Outcome], proves: Callable[[Outcome], bool]) -> list[Outcome]:
    if len(own) == 1:
        return own
    index = EnvironmentIndex(report.environment for report in own)
    standing = proofs = 0  # Sets of reports, as `EnvironmentIndex` writes them.
    for number, report in enumerate(own):
        overruled = index.same_as(report.environment)
        if proves(report):
            proofs |= 1 << number
        elif report.worked:
            overruled &= ~proofs
        standing = standing & ~overruled | 1 << number
    return [report for number, report in enumerate(own) if standing >> number & 1]
