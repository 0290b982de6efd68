"""An estimate of what one reuse of a memory saves."""

from mycelium.memory.records import Memory

TOKENS_PER_MINUTE = 1_000
TOKENS_PER_ATTEMPT = 10_000
CHARACTERS_PER_TOKEN = 4


def tokens_saved(memory: Memory) -> int:
    """What solving it cost, less what reading it costs. With no effort on record, nothing is claimed."""
    cost = (
        memory.tokens or (memory.effort_minutes or 0) * TOKENS_PER_MINUTE or (memory.attempts or 0) * TOKENS_PER_ATTEMPT
    )
    return max(0, cost - (len(memory.problem) + len(memory.solution)) // CHARACTERS_PER_TOKEN)
