"""Compares the clients' history with what the server stored and showed. It uses none of the server's code."""

from collections.abc import Iterator

from mycelium.eval.faults.checker.breaches import Breach, Violation
from mycelium.eval.faults.checker.exports import check_exports
from mycelium.eval.faults.checker.migrations import check_migration
from mycelium.eval.faults.checker.sightings import check_sightings
from mycelium.eval.faults.history import Evidence

__all__ = ["Breach", "Violation", "check"]


def check(evidence: Evidence) -> Iterator[Violation]:
    """The quick checks come first, for callers that stop at the first violation of some kind."""
    for migration in evidence.migrations:
        yield from check_migration(migration)
    yield from check_sightings(evidence.history)
    yield from check_exports(evidence)
