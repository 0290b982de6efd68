"""The values that enum arguments take. In results they are plain strings, so that a newer server's values pass."""

from typing import Literal

AttemptResult = Literal["SUCCEEDED", "FAILED", "INCONCLUSIVE"]
Decision = Literal["ACCEPT", "REJECT"]
HandoffState = Literal["OFFERED", "ACCEPTED", "CANCELLED"]
LessonKind = Literal["PITFALL", "TIP", "DEAD_END"]
MemoryKind = Literal["FIX", "ANSWER", "PLAN", "NOTE"]
QuestionState = Literal["ANSWERED_FROM_MEMORY", "ROUTED", "ANSWERED", "UNANSWERED"]
RecallMethod = Literal["FUSED", "VECTOR_ONLY"]
Role = Literal["ADMIN", "MEMBER", "VIEWER", "CI"]
RunFault = Literal["TIMEOUT", "SANDBOX"]
Sandbox = Literal["BUBBLEWRAP", "SUBPROCESS"]
Severity = Literal["INFO", "WARNING", "BREAKING"]
SilenceRule = Literal["NO_DEAL", "GO_ON"]
SourceKind = Literal["COMMIT", "TRANSCRIPT", "DOCUMENT", "OTHER"]
Visibility = Literal["ORG", "TEAM", "PRIVATE"]
