"""The HTTP request or websocket that the running code serves."""

from contextvars import ContextVar
from dataclasses import dataclass, field


@dataclass(eq=False, slots=True)
class Served:
    """All of it may be logged, so it holds names from the schema and ids, and nothing that a caller wrote."""

    id: str
    org: str | None = None
    key_id: str | None = None
    fields: set[str] = field(default_factory=set)
    errors: set[str] = field(default_factory=set)
    writing: int = 0
    """How many of its mutations are running."""


current_request: ContextVar[Served | None] = ContextVar("current_request", default=None)
