"""A typed asynchronous client of the API.

    async with Client(url, key) as client:
        recall = await client.recall("TimeoutError in the payment worker")

Each subject's module holds its results, its operations and their methods. To add an operation, declare it
there with `query`, `lookup` or `mutation`, and add a method that passes its arguments to `_run`.
"""

from mycelium.adapters.client.brain import BrainCalls, Expert, KnowledgeRisk, TeamSavings
from mycelium.adapters.client.connection import Response
from mycelium.adapters.client.coordination import Answer, CoordinationCalls, Impact, Notice, Question, Route
from mycelium.adapters.client.errors import ApiError, ClientError, Rejected, Unavailable
from mycelium.adapters.client.inbox import (
    ChangeAnnounced,
    Event,
    InboxCalls,
    InboxEvent,
    KeyCreated,
    NegotiationEnded,
    OverlapFound,
    QuestionAnswered,
    QuestionRouted,
    TurnRequested,
    UnknownEvent,
    Withheld,
)
from mycelium.adapters.client.memory import (
    Hit,
    ImportedMemoryInput,
    ImportedOutcomeInput,
    Lesson,
    LessonInput,
    Memory,
    MemoryCalls,
    MemoryRef,
    Outcome,
    Recall,
    Skipped,
)
from mycelium.adapters.client.model import CountedPage, InputError, Page, PageInfo, Receipt
from mycelium.adapters.client.org import (
    Component,
    ComponentInput,
    CreatedKey,
    CreatedOrg,
    DependencyInput,
    Key,
    Org,
    OrgCalls,
    Person,
    PersonInput,
    Team,
    TeamInput,
    Viewer,
)
from mycelium.adapters.client.rooms import (
    Choice,
    Issue,
    IssueInput,
    IssuePreferenceInput,
    Negotiation,
    OptionValueInput,
    Plan,
    PlanTask,
    Proposal,
    Room,
    RoomCalls,
)
from mycelium.adapters.client.sessions import Overlap, Session, SessionCalls, Started

__all__ = [
    "Answer",
    "ApiError",
    "ChangeAnnounced",
    "Choice",
    "Client",
    "ClientError",
    "Component",
    "ComponentInput",
    "CountedPage",
    "CreatedKey",
    "CreatedOrg",
    "DependencyInput",
    "Event",
    "Expert",
    "Hit",
    "Impact",
    "ImportedMemoryInput",
    "ImportedOutcomeInput",
    "InboxEvent",
    "InputError",
    "Issue",
    "IssueInput",
    "IssuePreferenceInput",
    "Key",
    "KeyCreated",
    "KnowledgeRisk",
    "Lesson",
    "LessonInput",
    "Memory",
    "MemoryRef",
    "Negotiation",
    "NegotiationEnded",
    "Notice",
    "OptionValueInput",
    "Org",
    "Outcome",
    "Overlap",
    "OverlapFound",
    "Page",
    "PageInfo",
    "Person",
    "PersonInput",
    "Plan",
    "PlanTask",
    "Proposal",
    "Question",
    "QuestionAnswered",
    "QuestionRouted",
    "Recall",
    "Receipt",
    "Rejected",
    "Response",
    "Room",
    "Route",
    "Session",
    "Skipped",
    "Started",
    "Team",
    "TeamInput",
    "TeamSavings",
    "TurnRequested",
    "Unavailable",
    "UnknownEvent",
    "Viewer",
    "Withheld",
]


class Client(OrgCalls, SessionCalls, MemoryCalls, CoordinationCalls, InboxCalls, RoomCalls, BrainCalls):
    """Every operation of the API as a method. One that needs a session takes its id first."""
