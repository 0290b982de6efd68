"""What the evidence says of a memory. Derived on every read, never stored."""

from enum import StrEnum

from mycelium.memory.records import Memory


class MemoryStatus(StrEnum):
    CLAIMED = "CLAIMED"
    VERIFIED = "VERIFIED"
    DISPUTED = "DISPUTED"
    FAILED = "FAILED"


def status(memory: Memory) -> MemoryStatus:
    failures = [verdict for verdict in memory.verdicts.values() if not verdict.worked]
    if not failures:
        return MemoryStatus.CLAIMED
    conceded = any(failure.person_id == memory.author_id for failure in failures)
    if (conceded or len(failures) > 1) and not memory.reuses:
        return MemoryStatus.FAILED
    return MemoryStatus.DISPUTED
