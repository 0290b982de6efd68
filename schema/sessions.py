"""Sessions and overlaps."""

from datetime import datetime

import strawberry

from mycelium.coordination import overlaps, presence
from mycelium.core import session
from mycelium.core.session import Channel, SessionState
from mycelium.core.visibility import Visibility
from mycelium.schema.context import COMPONENTS, PEOPLE
from mycelium.schema.directory import Component, Person, Team, visibility_field, visible_to_team_field
from mycelium.schema.fields import derived, enum, field, many, one
from mycelium.schema.node import Node
from mycelium.schema.receipts import ReceiptPayload, result

enum(
    SessionState,
    "Whether a session is at work and, if not, how it stopped.",
    LIVE="It sends heartbeats.",
    TIMED_OUT="It fell silent. Its next heartbeat resumes it.",
    ENDED="`endSession` ended it for good.",
)


@strawberry.type(description="One agent's run in one project. It is kept after it ends.")
class Session(Node, prefix="session", fetch=session.by_id):
    id: strawberry.ID = field("Pass it as `sessionId` to act through this session.")
    person: Person = one(PEOPLE, "person_id", "Whose agent it is.")
    task: str = field("What it is working on.")
    project: str | None = field("The repository that it works in.")
    branch: str | None = field("The branch that it last had checked out, if it said.")
    client: str | None = field('The program that runs it, such as "claude-code", "cli" or "console", if it said.')
    state: SessionState = field("Whether it is live and, if not, how it stopped.")
    live: bool = field("False once it has ended, or has sent no heartbeat for 15 minutes (a setting).")
    simulated: bool = field("True if a simulation runs it, and no real work is being done.")
    receives_for_person: bool = field("Whether it gets events sent to its person. False for a web page or a script.")
    visibility: Visibility = visibility_field()
    visible_to_team: Team | None = visible_to_team_field()
    components: list[Component] = many(COMPONENTS, "component_ids", "What it touches.")
    files: list[str] = one(presence.files_of, "id", "The files that it has touched.")
    overlaps: list["Overlap"] = one(overlaps.of_sessions, "id", "The work that it was found to overlap with.")
    started_at: datetime = derived("created_at", "When it started.")
    seen_at: datetime = field("When it last sent a heartbeat, or ended.")
    ended_at: datetime | None = derived(
        lambda it: None if it.live else it.seen_at, "When it ended or, if it timed out, its last heartbeat."
    )
    summary: str | None = field("What came of its work, if `endSession` was told.")


@strawberry.type(description="Similar or colliding work. A dependency between two components is no overlap.")
class Overlap(Node, prefix="overlap", fetch=overlaps.by_id):
    id: strawberry.ID = field("Pass it to `openNegotiation`.")
    sessions: list[Session] = many(session.by_id, "session_ids", "The two sessions.")
    reason: str = field("What they have in common, in a sentence.")
    files: list[str] = field("The files that both touch.")
    components: list[Component] = many(COMPONENTS, "component_ids", "The components that both touch.")
    found_at: datetime = derived("created_at", "When it was found.")


enum(
    Channel,
    "How a coding client reaches the server.",
    HOOKS="The commands that it runs at prompts, tool calls and stops.",
    HTTP_TOOLS="MCP calls to the server's own endpoint.",
    STDIO_TOOLS="MCP calls to a process on the same machine.",
)


@strawberry.type(description="The result of a mutation on a session.")
class SessionPayload(ReceiptPayload):
    session: Session | None = one(session.by_id, result("session"), "The session as it is now.")
    overlaps: list[Overlap] = many(overlaps.by_id, result("overlaps", ()), "Live work that this one overlaps with.")


@strawberry.type(description="The result of `startSession`.")
class StartSessionPayload(SessionPayload):
    run: list[Session] = many(session.by_id, result("run", ()), "The run's sessions, with this one first.")
    hooked: bool = derived(result("hooked", False), "Whether hooks have opened the run to tools, and so will end it.")
    started: bool = derived(result("started", False), "Whether this call started the run.")
    other_runs: list[Session] = many(
        session.by_id,
        result("other_runs", ()),
        "If tools named no run and so started this one: a session of each live run that they may have meant.",
    )
