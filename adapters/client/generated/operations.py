# Generated from the GraphQL schema by `make generate`. Do not edit: see tools/client_generator.
"""What each method sends."""

from mycelium.adapters.client.generated.models import (
    Activity,
    AnchoredFile,
    Attempt,
    CatchUp,
    Check,
    Claim,
    Collision,
    ComponentRisk,
    CreatedKey,
    CreatedOrg,
    Departure,
    Draft,
    Event,
    Expert,
    ExportPage,
    FileUsers,
    Flag,
    GivenWarning,
    Handoff,
    Impact,
    ImportCounts,
    Imported,
    Key,
    KnowledgeGap,
    KnowledgeRisk,
    KnownFile,
    Lease,
    LoggedReceipt,
    Memory,
    Message,
    Negotiation,
    NegotiationProtocol,
    NewOrg,
    Note,
    NoteHit,
    NoteVersion,
    Notice,
    NoticeRecipient,
    Org,
    OrgChange,
    OrgSpec,
    OrgSpecPreview,
    Outcome,
    Overlap,
    Override,
    Plan,
    PlanTask,
    Question,
    Recall,
    Receipt,
    Reorganised,
    ReportedPullRequest,
    Repository,
    Revision,
    Room,
    Savings,
    Session,
    SlackStatus,
    SsoAccount,
    SsoSettings,
    Started,
    StartedExport,
    TeamLearning,
    TeamSavings,
    TracedLesson,
    Viewer,
    Work,
    WorkComparison,
    WrittenNote,
)
from mycelium.adapters.client.model import CountedPage, Page
from mycelium.adapters.client.operation import Operation, mutation

IMPORTED: Operation[list[Imported]] = Operation("query", {"imported": {"externalIds": "[String!]!"}}, list[Imported])
ACCEPT_HANDOFF: Operation[Handoff] = mutation("acceptHandoff", Handoff, "handoff")
ACKNOWLEDGE: Operation[Receipt] = mutation("acknowledge", Receipt, "receipt")
ACKNOWLEDGE_NOTICE: Operation[Notice] = mutation("acknowledgeNotice", Notice, "notice")
ACTIVITY: Operation[Page[Activity]] = Operation(
    "query",
    {
        "activity": {
            "first": "Int!",
            "after": "String",
            "kinds": "[ActivityKind!]",
            "person": "String",
            "mine": "Boolean!",
            "room": "String",
            "subjectId": "ID",
            "since": "DateTime",
            "until": "DateTime",
            "order": "Order!",
        }
    },
    Page[Activity],
)
ADD_ROOM_MEMBER: Operation[Room] = mutation("addRoomMember", Room, "room")
AMEND: Operation[Memory] = mutation("amend", Memory, "memory")
ANCHOR_IMPORTS: Operation[Receipt] = mutation("anchorImports", Receipt, "receipt")
ANCHOR_MEMORY: Operation[Memory] = mutation("anchorMemory", Memory, "memory")
ANCHORED_FILES: Operation[list[AnchoredFile]] = Operation(
    "query", {"anchoredFiles": {"project": "String!", "first": "Int!", "after": "String"}}, list[AnchoredFile]
)
ANNOUNCE: Operation[Notice] = mutation("announce", Notice, "notice")
ANSWER: Operation[Question] = mutation("answer", Question, "question")
APPLY_ORG_SPEC: Operation[Reorganised] = mutation("applyOrgSpec", Reorganised, None)
APPOINT_DELEGATE: Operation[Negotiation] = mutation("appointDelegate", Negotiation, "negotiation")
ASK: Operation[Question] = mutation("ask", Question, "question")
ATTEMPT: Operation[Attempt | None] = Operation("query", {"attempt": {"id": "ID!"}}, Attempt | None)
ATTEMPTS: Operation[CountedPage[Attempt]] = Operation(
    "query",
    {
        "attempts": {
            "first": "Int!",
            "after": "String",
            "result": "AttemptResult",
            "category": "String",
            "component": "String",
            "error": "String",
            "project": "String",
            "file": "String",
        }
    },
    CountedPage[Attempt],
)
BRIEF: Operation[str] = Operation(
    "query",
    {
        "recall": {
            "text": "String!",
            "first": "Int!",
            "components": "[String!]",
            "sessionId": "ID",
            "minRelevance": "Float",
            "method": "RecallMethod!",
            "approach": "String",
            "environment": "[String!]",
            "footprint": "FootprintInput",
            "unasked": "Boolean!",
        },
        "brief": {"tokenBudget": "Int!"},
    },
    str,
)
BUILD_ON: Operation[Memory] = mutation("buildOn", Memory, "memory")
CANCEL_HANDOFF: Operation[Handoff] = mutation("cancelHandoff", Handoff, "handoff")
CANCEL_RESTORE: Operation[Receipt] = mutation("cancelRestore", Receipt, "receipt")
CATCH_UP: Operation[CatchUp | None] = Operation("query", {"room": {"name": "String!"}, "catchUp": {}}, CatchUp | None)
CHANGE_ORG: Operation[Reorganised] = mutation("changeOrg", Reorganised, None)
CHECK: Operation[Check] = Operation("query", {"check": {"footprint": "FootprintInput!", "branch": "String"}}, Check)
CLAIM_FILES: Operation[Claim] = mutation("claimFiles", Claim, None)
CLAIM_TASK: Operation[PlanTask] = mutation("claimTask", PlanTask, "task")
CLEAR_NOTIFICATIONS: Operation[Receipt] = mutation("clearNotifications", Receipt, "receipt")
CLOSE_PULL_REQUEST: Operation[Receipt] = mutation("closePullRequest", Receipt, "receipt")
COLLISIONS: Operation[CountedPage[Collision]] = Operation(
    "query",
    {
        "collisions": {
            "first": "Int!",
            "after": "String",
            "project": "String",
            "person": "String",
            "mine": "Boolean!",
            "file": "String",
        }
    },
    CountedPage[Collision],
)
COMPARE_WORK: Operation[WorkComparison] = Operation(
    "query", {"compareWork": {"work": "WorkInput!", "sessionId": "ID", "withNearby": "Boolean!"}}, WorkComparison
)
COMPLETE_DRAFT: Operation[Memory] = mutation("completeDraft", Memory, "memory")
COMPLETE_TASK: Operation[PlanTask] = mutation("completeTask", PlanTask, "task")
CONNECT_SLACK: Operation[Receipt] = mutation("connectSlack", Receipt, "receipt")
CONTINUE_RESTORE: Operation[Receipt] = mutation("continueRestore", Receipt, "receipt")
COPY_ORG: Operation[NewOrg] = mutation("copyOrg", NewOrg, None)
CREATE_AGENT: Operation[CreatedKey] = mutation("createAgent", CreatedKey, None)
CREATE_KEY: Operation[CreatedKey] = mutation("createKey", CreatedKey, None)
CREATE_ORG: Operation[CreatedOrg] = mutation("createOrg", CreatedOrg, None)
CREATE_ROOM: Operation[Room] = mutation("createRoom", Room, "room")
DELETE_NOTE: Operation[Receipt] = mutation("deleteNote", Receipt, "receipt")
DELETE_ORG: Operation[Receipt] = mutation("deleteOrg", Receipt, "receipt")
DISCARD_DRAFT: Operation[Receipt] = mutation("discardDraft", Receipt, "receipt")
DISCONNECT_SLACK: Operation[Receipt] = mutation("disconnectSlack", Receipt, "receipt")
DISMISS_SUCCESSOR: Operation[Memory] = mutation("dismissSuccessor", Memory, "memory")
DRAFT: Operation[Draft | None] = Operation("query", {"draft": {"id": "ID!"}}, Draft | None)
DRAFTS: Operation[CountedPage[Draft]] = Operation(
    "query", {"drafts": {"first": "Int!", "after": "String"}}, CountedPage[Draft]
)
END_EXPORT: Operation[Receipt] = mutation("endExport", Receipt, "receipt")
END_NOTICE: Operation[Notice] = mutation("endNotice", Notice, "notice")
END_SESSION: Operation[Session] = mutation("endSession", Session, "session")
ERASE_PERSON: Operation[bool] = mutation("erasePerson", bool, "finished")
ESCALATE: Operation[Question] = mutation("escalate", Question, "question")
EXPERTS: Operation[list[Expert]] = Operation(
    "query", {"brain": {}, "experts": {"topic": "String!", "components": "[String!]", "first": "Int!"}}, list[Expert]
)
EXPLAIN_IMPORTS: Operation[int] = mutation("explainImports", int, "explained")
EXPORT_PAGE: Operation[ExportPage] = Operation(
    "query", {"exportPage": {"exportId": "ID!", "after": "String"}}, ExportPage
)
FILE_USERS: Operation[FileUsers] = Operation(
    "query", {"fileUsers": {"files": "FilesInput!", "sessionId": "ID"}}, FileUsers
)
FILES: Operation[CountedPage[KnownFile]] = Operation(
    "query",
    {"files": {"project": "String!", "pathContains": "String", "first": "Int!", "after": "String"}},
    CountedPage[KnownFile],
)
FINISH_RESTORE: Operation[NewOrg] = mutation("finishRestore", NewOrg, None)
FLAG_MEMORY: Operation[Flag] = mutation("flagMemory", Flag, "flag")
FLAGS: Operation[CountedPage[Flag]] = Operation(
    "query", {"flags": {"first": "Int!", "after": "String", "resolved": "Boolean!"}}, CountedPage[Flag]
)
FOLLOW_ACTIVITY: Operation[Activity] = Operation("subscription", {"activity": {"after": "String"}}, Activity)
FOLLOW_INBOX: Operation[Event] = Operation("subscription", {"inbox": {"sessionId": "ID!", "after": "String"}}, Event)
FOLLOW_ROOM: Operation[Activity] = Operation("subscription", {"room": {"name": "String!", "after": "String"}}, Activity)
FORGET: Operation[Receipt] = mutation("forget", Receipt, "receipt")
FORGET_ATTEMPT: Operation[Receipt] = mutation("forgetAttempt", Receipt, "receipt")
HAND_OFF: Operation[Handoff] = mutation("handOff", Handoff, "handoff")
HANDOFF: Operation[Handoff | None] = Operation("query", {"handoff": {"id": "ID!"}}, Handoff | None)
HANDOFFS: Operation[CountedPage[Handoff]] = Operation(
    "query",
    {
        "handoffs": {
            "first": "Int!",
            "after": "String",
            "state": "HandoffState",
            "forMe": "Boolean!",
            "person": "String",
            "mine": "Boolean!",
        }
    },
    CountedPage[Handoff],
)
HEARTBEAT: Operation[Session] = mutation("heartbeat", Session, "session")
IF_LEFT: Operation[Departure] = Operation("query", {"brain": {}, "ifLeft": {"person": "String!"}}, Departure)
IMPACT: Operation[list[Impact]] = Operation(
    "query", {"impact": {"component": "String!", "depth": "Int!", "includeSelf": "Boolean!"}}, list[Impact]
)
IMPORT_MEMORIES: Operation[ImportCounts] = mutation("importMemories", ImportCounts, None)
INBOX: Operation[Page[Event]] = Operation(
    "query", {"inbox": {"sessionId": "ID!", "first": "Int!", "after": "String", "waitSeconds": "Float"}}, Page[Event]
)
JOIN_ROOM: Operation[Room] = mutation("joinRoom", Room, "room")
KEY_BY_ID: Operation[Key | None] = Operation("query", {"keyById": {"id": "ID!"}}, Key | None)
KEYS: Operation[CountedPage[Key]] = Operation(
    "query",
    {"keys": {"first": "Int!", "after": "String", "unusedForDays": "Int", "nameContains": "String"}},
    CountedPage[Key],
)
KNOWLEDGE_AT_RISK: Operation[list[KnowledgeRisk]] = Operation(
    "query", {"brain": {}, "knowledgeAtRisk": {"first": "Int!", "component": "String"}}, list[KnowledgeRisk]
)
KNOWLEDGE_GAPS: Operation[list[KnowledgeGap]] = Operation(
    "query", {"brain": {}, "knowledgeGaps": {"minTimesAsked": "Int!", "first": "Int!"}}, list[KnowledgeGap]
)
LEASES: Operation[CountedPage[Lease]] = Operation(
    "query", {"leases": {"first": "Int!", "after": "String", "project": "String"}}, CountedPage[Lease]
)
LESSON: Operation[TracedLesson | None] = Operation("query", {"lesson": {"id": "ID!"}}, TracedLesson | None)
LINK_IMPORTS: Operation[Receipt] = mutation("linkImports", Receipt, "receipt")
MEMORIES: Operation[CountedPage[Memory]] = Operation(
    "query",
    {
        "memories": {
            "first": "Int!",
            "after": "String",
            "status": "MemoryStatus",
            "kind": "MemoryKind",
            "author": "String",
            "mine": "Boolean!",
            "component": "String",
            "project": "String",
            "file": "String",
            "freshness": "MemoryFreshness",
            "since": "DateTime",
            "until": "DateTime",
            "order": "Order!",
        }
    },
    CountedPage[Memory],
)
MEMORY: Operation[Memory | None] = Operation("query", {"memory": {"id": "ID!"}}, Memory | None)
NEGOTIATION: Operation[Negotiation | None] = Operation("query", {"negotiation": {"id": "ID!"}}, Negotiation | None)
NEGOTIATION_PROTOCOLS: Operation[list[NegotiationProtocol]] = Operation(
    "query", {"negotiationProtocols": {}}, list[NegotiationProtocol]
)
NEGOTIATIONS: Operation[CountedPage[Negotiation]] = Operation(
    "query",
    {"negotiations": {"first": "Int!", "after": "String", "openOnly": "Boolean!", "awaitingMe": "Boolean!"}},
    CountedPage[Negotiation],
)
NOTE: Operation[Note | None] = Operation("query", {"note": {"room": "String!", "key": "String!"}}, Note | None)
NOTE_HISTORY: Operation[CountedPage[NoteVersion]] = Operation(
    "query",
    {"noteHistory": {"room": "String!", "key": "String!", "first": "Int!", "after": "String"}},
    CountedPage[NoteVersion],
)
NOTES: Operation[CountedPage[Note]] = Operation(
    "query", {"notes": {"room": "String!", "prefix": "String!", "first": "Int!", "after": "String"}}, CountedPage[Note]
)
NOTICE: Operation[Notice | None] = Operation("query", {"notice": {"id": "ID!"}}, Notice | None)
NOTICE_RECIPIENTS: Operation[CountedPage[NoticeRecipient] | None] = Operation(
    "query",
    {"notice": {"id": "ID!"}, "recipients": {"first": "Int!", "after": "String", "acknowledged": "Boolean"}},
    CountedPage[NoticeRecipient] | None,
)
NOTICES: Operation[CountedPage[Notice]] = Operation(
    "query",
    {
        "notices": {
            "first": "Int!",
            "after": "String",
            "component": "String",
            "inForceOnly": "Boolean!",
            "severity": "Severity",
            "person": "String",
            "mine": "Boolean!",
        }
    },
    CountedPage[Notice],
)
NOTIFICATIONS: Operation[CountedPage[Event]] = Operation(
    "query", {"notifications": {"first": "Int!", "after": "String", "kinds": "[NotificationKind!]"}}, CountedPage[Event]
)
OPEN_NEGOTIATION: Operation[Negotiation] = mutation("openNegotiation", Negotiation, "negotiation")
OPEN_TASKS: Operation[list[PlanTask]] = Operation("query", {"openTasks": {"sessionId": "ID!"}}, list[PlanTask])
ORG: Operation[Org] = Operation("query", {"org": {}}, Org)
ORG_HISTORY: Operation[CountedPage[OrgChange]] = Operation(
    "query", {"org": {}, "history": {"first": "Int!", "after": "String"}}, CountedPage[OrgChange]
)
ORG_SPEC: Operation[OrgSpec] = Operation("query", {"orgSpec": {}}, OrgSpec)
OVERLAPS: Operation[CountedPage[Overlap]] = Operation(
    "query",
    {
        "overlaps": {
            "first": "Int!",
            "after": "String",
            "liveOnly": "Boolean!",
            "sessionId": "ID",
            "component": "String",
            "project": "String",
            "person": "String",
            "mine": "Boolean!",
        }
    },
    CountedPage[Overlap],
)
OVERRIDE_GIVEN_WARNING: Operation[GivenWarning] = mutation("overrideGivenWarning", GivenWarning, "warning")
OVERRIDE_WARNING: Operation[Receipt] = mutation("overrideWarning", Receipt, "receipt")
OVERRIDES: Operation[CountedPage[Override]] = Operation(
    "query",
    {"overrides": {"project": "String!", "file": "String!", "first": "Int!", "after": "String"}},
    CountedPage[Override],
)
PLANS: Operation[CountedPage[Plan]] = Operation(
    "query",
    {
        "plans": {
            "first": "Int!",
            "after": "String",
            "room": "String",
            "component": "String",
            "person": "String",
            "mine": "Boolean!",
            "status": "PlanStatus",
            "withOpenTasks": "Boolean!",
        }
    },
    CountedPage[Plan],
)
POST_MESSAGE: Operation[Message] = mutation("postMessage", Message, "message")
PREVIEW_ORG_SPEC: Operation[OrgSpecPreview] = Operation(
    "query",
    {"previewOrgSpec": {"teams": "[TeamInput!]!", "dependencies": "[DependencyInput!]", "people": "[PersonInput!]"}},
    OrgSpecPreview,
)
PROPOSE: Operation[Negotiation] = mutation("propose", Negotiation, "negotiation")
QUESTION: Operation[Question | None] = Operation("query", {"question": {"id": "ID!"}}, Question | None)
QUESTIONS: Operation[CountedPage[Question]] = Operation(
    "query",
    {
        "questions": {
            "first": "Int!",
            "after": "String",
            "state": "QuestionState",
            "forMe": "Boolean!",
            "component": "String",
            "person": "String",
            "mine": "Boolean!",
        }
    },
    CountedPage[Question],
)
RAISE_ISSUES: Operation[Negotiation] = mutation("raiseIssues", Negotiation, "negotiation")
RECALL: Operation[Recall] = Operation(
    "query",
    {
        "recall": {
            "text": "String!",
            "first": "Int!",
            "components": "[String!]",
            "sessionId": "ID",
            "minRelevance": "Float",
            "method": "RecallMethod!",
            "approach": "String",
            "environment": "[String!]",
            "footprint": "FootprintInput",
            "unasked": "Boolean!",
        }
    },
    Recall,
)
RECEIPT_LOG: Operation[Page[LoggedReceipt]] = Operation(
    "query",
    {
        "receiptLog": {
            "first": "Int!",
            "after": "String",
            "accepted": "Boolean",
            "access": "Boolean",
            "person": "String",
            "keyId": "ID",
            "kind": "String",
            "target": "String",
            "since": "DateTime",
            "until": "DateTime",
        }
    },
    Page[LoggedReceipt],
)
RECEIPTS: Operation[CountedPage[LoggedReceipt]] = Operation(
    "query",
    {
        "receipts": {
            "first": "Int!",
            "after": "String",
            "accepted": "Boolean",
            "access": "Boolean",
            "person": "String",
            "keyId": "ID",
            "kind": "String",
            "target": "String",
            "since": "DateTime",
            "until": "DateTime",
        }
    },
    CountedPage[LoggedReceipt],
)
RECORD_ATTEMPT: Operation[Attempt] = mutation("recordAttempt", Attempt, "attempt")
RECORD_WARNINGS: Operation[Receipt] = mutation("recordWarnings", Receipt, "receipt")
REGISTER_REPOSITORY: Operation[Repository] = mutation("registerRepository", Repository, "repository")
RELEASE_LEASE: Operation[Receipt] = mutation("releaseLease", Receipt, "receipt")
RELEASE_TASK: Operation[PlanTask] = mutation("releaseTask", PlanTask, "task")
REMEMBER: Operation[Memory] = mutation("remember", Memory, "memory")
REMOVE_ROOM_MEMBER: Operation[Room | None] = mutation("removeRoomMember", Room | None, "room")
REMOVE_SSO: Operation[Receipt] = mutation("removeSso", Receipt, "receipt")
REPORT_DEFAULT_BRANCH: Operation[Receipt] = mutation("reportDefaultBranch", Receipt, "receipt")
REPORT_MERGED: Operation[Receipt] = mutation("reportMerged", Receipt, "receipt")
REPORT_OUTCOME: Operation[Memory] = mutation("reportOutcome", Memory, "memory")
REPORT_PULL_REQUEST: Operation[Receipt] = mutation("reportPullRequest", Receipt, "receipt")
REPORT_WORK: Operation[Work] = mutation("reportWork", Work, "work")
REPORTED_PULL_REQUESTS: Operation[CountedPage[ReportedPullRequest]] = Operation(
    "query",
    {"reportedPullRequests": {"project": "String!", "first": "Int!", "after": "String"}},
    CountedPage[ReportedPullRequest],
)
REPORTS: Operation[CountedPage[Outcome] | None] = Operation(
    "query", {"memory": {"id": "ID!"}, "reports": {"first": "Int!", "after": "String"}}, CountedPage[Outcome] | None
)
REPOSITORIES: Operation[CountedPage[Repository]] = Operation(
    "query", {"repositories": {"first": "Int!", "after": "String", "projects": "[String!]"}}, CountedPage[Repository]
)
RESOLVE_FLAG: Operation[Flag] = mutation("resolveFlag", Flag, "flag")
RESPOND: Operation[Negotiation] = mutation("respond", Negotiation, "negotiation")
REVISIONS: Operation[CountedPage[Revision] | None] = Operation(
    "query", {"memory": {"id": "ID!"}, "revisions": {"first": "Int!", "after": "String"}}, CountedPage[Revision] | None
)
REVOKE_KEY: Operation[Receipt] = mutation("revokeKey", Receipt, "receipt")
RISK_BY_COMPONENT: Operation[list[ComponentRisk]] = Operation(
    "query", {"brain": {}, "riskByComponent": {"first": "Int!"}}, list[ComponentRisk]
)
ROOM: Operation[Room | None] = Operation("query", {"room": {"name": "String!"}}, Room | None)
ROOM_SESSIONS: Operation[CountedPage[Session] | None] = Operation(
    "query",
    {"room": {"name": "String!"}, "joinedSessions": {"first": "Int!", "after": "String", "liveOnly": "Boolean!"}},
    CountedPage[Session] | None,
)
ROOMS: Operation[CountedPage[Room]] = Operation(
    "query",
    {"rooms": {"first": "Int!", "after": "String", "nameContains": "String", "mine": "Boolean!"}},
    CountedPage[Room],
)
ROTATE_KEY: Operation[CreatedKey] = mutation("rotateKey", CreatedKey, None)
SAVE_DRAFT: Operation[Draft] = mutation("saveDraft", Draft, "draft")
SAVINGS: Operation[list[TeamSavings]] = Operation(
    "query", {"brain": {}, "savings": {"since": "DateTime", "until": "DateTime"}}, list[TeamSavings]
)
SEARCH_NOTES: Operation[list[NoteHit]] = Operation(
    "query",
    {"searchNotes": {"room": "String!", "text": "String!", "prefix": "String!", "first": "Int!"}},
    list[NoteHit],
)
SESSION: Operation[Session | None] = Operation("query", {"session": {"id": "ID!"}}, Session | None)
SESSIONS: Operation[CountedPage[Session]] = Operation(
    "query",
    {
        "sessions": {
            "first": "Int!",
            "after": "String",
            "liveOnly": "Boolean!",
            "team": "String",
            "component": "String",
            "project": "String",
            "person": "String",
            "mine": "Boolean!",
        }
    },
    CountedPage[Session],
)
SET_IMPORT_AUDIENCE: Operation[Repository] = mutation("setImportAudience", Repository, "repository")
SET_POLICY: Operation[Org] = mutation("setPolicy", Org, "org")
SET_SLACK_MESSAGES: Operation[Receipt] = mutation("setSlackMessages", Receipt, "receipt")
SET_SSO: Operation[Receipt] = mutation("setSso", Receipt, "receipt")
SLACK: Operation[SlackStatus] = Operation("query", {"slack": {}}, SlackStatus)
SSO: Operation[SsoSettings | None] = Operation("query", {"sso": {}}, SsoSettings | None)
SSO_ACCOUNTS: Operation[CountedPage[SsoAccount]] = Operation(
    "query", {"ssoAccounts": {"first": "Int!", "after": "String", "nameContains": "String"}}, CountedPage[SsoAccount]
)
START_EXPORT: Operation[StartedExport] = mutation("startExport", StartedExport, None)
START_MISSION: Operation[Negotiation] = mutation("startMission", Negotiation, "negotiation")
START_RESTORE: Operation[str] = mutation("startRestore", str, "restoreId")
START_SESSION: Operation[Started] = mutation("startSession", Started, None)
STATE_PREFERENCES: Operation[Negotiation] = mutation("statePreferences", Negotiation, "negotiation")
SUPERSEDE: Operation[Memory] = mutation("supersede", Memory, "memory")
TEAM_LEARNING: Operation[list[TeamLearning]] = Operation(
    "query", {"brain": {}, "teamLearning": {"since": "DateTime", "until": "DateTime"}}, list[TeamLearning]
)
TOTAL_SAVINGS: Operation[Savings] = Operation(
    "query", {"brain": {}, "totalSavings": {"since": "DateTime", "until": "DateTime"}}, Savings
)
UNLINK_SSO_ACCOUNT: Operation[Receipt] = mutation("unlinkSsoAccount", Receipt, "receipt")
UPDATE_IMPORTS: Operation[Receipt] = mutation("updateImports", Receipt, "receipt")
VIEWER: Operation[Viewer] = Operation("query", {"viewer": {}}, Viewer)
WAITING: Operation[list[Event]] = Operation("query", {"waiting": {"first": "Int!"}}, list[Event])
WARNINGS: Operation[CountedPage[GivenWarning]] = Operation(
    "query",
    {
        "warnings": {
            "first": "Int!",
            "after": "String",
            "person": "String",
            "mine": "Boolean!",
            "project": "String",
            "file": "String",
            "subjectId": "ID",
            "overridden": "Boolean",
        }
    },
    CountedPage[GivenWarning],
)
WORKS: Operation[CountedPage[Work]] = Operation(
    "query", {"works": {"first": "Int!", "after": "String", "project": "String", "file": "String"}}, CountedPage[Work]
)
WRITE_NOTE: Operation[WrittenNote] = mutation("writeNote", WrittenNote, None)
