"""The Cypher behind one response."""

from contextvars import ContextVar
from typing import TypedDict


class TracedQuery(TypedDict):
    """It holds no parameters and no row counts: either could show what the viewer may not see."""

    name: str
    cypher: str
    ms: float
    databaseMs: float


current_trace: ContextVar[list[TracedQuery] | None] = ContextVar("current_trace", default=None)
