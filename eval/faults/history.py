"""The checker's input: what the clients sent and received, and what the server stored in the end."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

ORGS = ("north", "south")
TAG = re.compile(rf"\b({'|'.join(ORGS)})w\d+\b")
"""Matches a write's unique tag, such as `northw12`. It is put in the write's texts, to find its nodes in an export."""
GUEST = "guest-"
"""Begins the name of everyone whom single sign-on adds to an org."""

Line = dict[str, Any]
Value = tuple[str, ...]
"""What the API shows of a fact. Empty if it shows nothing."""


class Topic(StrEnum):
    MEANING = "recall by meaning"
    WORDS = "recall by words"
    ANCHORS = "anchors"
    DRAFT = "draft"
    WORK = "work"
    TOUCHED = "session's file"
    COLLISIONS = "collisions"
    SIGN_IN = "sign-in"


@dataclass(frozen=True)
class Fact:
    """Something that one viewer can find out through the API, and that writes change."""

    topic: Topic
    subject: str
    viewer: str


@dataclass(frozen=True)
class Sighting:
    fact: Fact
    value: Value
    worker: int
    """The process that answered."""
    after: int
    """How many writes came before it. Each of them had been answered or given up."""


@dataclass(frozen=True)
class Answer:
    id: str
    """The receipt's id. A sign-in's answer has no receipt, so this is a digest of the credential that it gave."""
    accepted: bool


@dataclass
class Write:
    org: str
    tag: str
    mutation: str
    """Or, for a sign-in, the route."""
    creates: Mapping[str, int] = field(default_factory=dict)
    """For each label, how many nodes contain the tag once the write is applied."""
    valid: bool | None = True
    """Whether the server should accept the write. None if it races another write or a deadline, so either is right."""
    notified: frozenset[str] = frozenset()
    """The sessions that must each get one event about it."""
    deletes: str | None = None
    """The tag of an earlier write, which no node contains once this one is applied."""
    sets: dict[Fact, Value] = field(default_factory=dict)
    """What every worker must show once the write is applied."""
    answers: list[Answer] = field(default_factory=list)
    """One for each copy sent. Empty if the client gave up, in which case the write may or may not be applied."""
    errors: list[str] = field(default_factory=list)
    interrupted: bool = False
    replayed: bool = False
    """Whether a retry got the stored receipt of an earlier attempt whose response was lost."""

    @property
    def accepted(self) -> bool:
        return any(answer.accepted for answer in self.answers)

    @property
    def is_mutation(self) -> bool:
        return not self.mutation.startswith("/")


@dataclass
class History:
    inherited: dict[Fact, Value] = field(default_factory=dict)
    """What migrated data must show from the start."""
    writes: list[Write] = field(default_factory=list)
    sightings: list[Sighting] = field(default_factory=list)
    streamed: dict[str, list[str]] = field(default_factory=dict)
    """For each session, the ids of the events that its subscription received, across reconnections."""
    endings: list[tuple[str, str]] = field(default_factory=list)
    """The id and final state of a negotiation, for each time that a client saw it as ended."""


@dataclass
class Migration:
    """One copy of a release's data, migrated through faults."""

    expected: Counter[str]
    """Every node, edge and index that an undisturbed migration leaves."""
    found: Counter[str] = field(default_factory=Counter)
    faults: list[tuple[str, int]] = field(default_factory=list)
    """Each fault, with the number of the write at which it struck that run of the command."""
    backups: list[bool] = field(default_factory=list)
    """For each backup that it made, whether that has the old format."""
    servers: list[str] = field(default_factory=list)
    """The log of each server that was started before the migration had finished."""
    errors: list[str] = field(default_factory=list)
    """The output of each run of the command that crashed, or that failed although no fault struck it."""


@dataclass
class Evidence:
    history: History
    exports: dict[str, list[Line]]
    inboxes: dict[str, list[str]]
    """For each session, the event ids read by paging through its inbox."""
    migrations: list[Migration] = field(default_factory=list)
