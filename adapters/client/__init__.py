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
    MemoryChanged,
    NegotiationEnded,
    OverlapFound,
    QuestionAnswered,
    QuestionRouted,
    TurnRequested,
    UnknownEvent,
    Withheld,
)
from mycelium.adapters.client.memory import (
    ImportedMemoryInput,
    ImportedOutcomeInput,
    Lesson,
    LessonInput,
    Memory,
    MemoryCalls,
    MemoryRef,
    Saving,
    TracedLesson,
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
from mycelium.adapters.client.recall import EnvironmentFit, Hit, Recall, RecallCalls, RecallWarning, ScoreParts, Skipped
from mycelium.adapters.client.review import Flag, ReviewCalls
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
from mycelium.adapters.client.trust import Attempt, Confidence, Evidence, EvidenceInput, Outcome, TrustCalls

__all__ = [
    "Answer",
    "ApiError",
    "Attempt",
    "ChangeAnnounced",
    "Choice",
    "Client",
    "ClientError",
    "Component",
    "ComponentInput",
    "Confidence",
    "CountedPage",
    "CreatedKey",
    "CreatedOrg",
    "DependencyInput",
    "EnvironmentFit",
    "Event",
    "Evidence",
    "EvidenceInput",
    "Expert",
    "Flag",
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
    "MemoryChanged",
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
    "RecallWarning",
    "Receipt",
    "Rejected",
    "Response",
    "Room",
    "Route",
    "Saving",
    "ScoreParts",
    "Session",
    "Skipped",
    "Started",
    "Team",
    "TeamInput",
    "TeamSavings",
    "TracedLesson",
    "TurnRequested",
    "Unavailable",
    "UnknownEvent",
    "Viewer",
    "Withheld",
]


class Client(
    BrainCalls,
    CoordinationCalls,
    InboxCalls,
    MemoryCalls,
    OrgCalls,
    RecallCalls,
    ReviewCalls,
    RoomCalls,
    SessionCalls,
    TrustCalls,
):
    """Every operation of the API as a method. One that needs a session takes its id first."""
