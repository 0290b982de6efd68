"""What the clients did and were told, and what the server held in the end."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

ORGS = ("north", "south")
TAG = re.compile(rf"\b({'|'.join(ORGS)})w\d+\b")
"""Each write puts a word of its own, which names its org, into every text that it sends."""

Line = dict[str, Any]


@dataclass(frozen=True)
class Answer:
    receipt_id: str
    accepted: bool


@dataclass
class Write:
    org: str
    tag: str
    mutation: str
    valid: bool | None
    """None if it races with a rival or a deadline, so that either answer is right."""
    parts: Mapping[str, int]
    """How many nodes of each label hold its tag once it is applied."""
    warns: frozenset[str] = frozenset()
    """The sessions that must each get one event about it."""
    answers: list[Answer] = field(default_factory=list)
    """One for each copy sent. With none, its client gave up, and it may be applied or not."""
    errors: list[str] = field(default_factory=list)
    interrupted: bool = False
    replayed: bool = False
    """A retry was given the receipt of an attempt whose answer was lost."""

    @property
    def accepted(self) -> bool:
        return any(answer.accepted for answer in self.answers)


@dataclass
class History:
    writes: list[Write] = field(default_factory=list)
    heard: dict[str, list[str]] = field(default_factory=dict)
    """By session, the events that its subscriber got over all of its connections."""
    endings: list[tuple[str, str]] = field(default_factory=list)
    """Each time that a client saw a negotiation as ended: its id and its state."""


@dataclass
class Evidence:
    history: History
    exports: dict[str, list[Line]]
    inboxes: dict[str, list[str]]
    """By session, the events that paging through its inbox gives."""
