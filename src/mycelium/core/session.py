"""A session: one agent's run in one project. Live ones show who works on what; past ones, who learned what."""

from collections.abc import Sequence
from enum import StrEnum

from mycelium.common.errors import Forbidden, NotFound, quoted
from mycelium.core.caller import Caller
from mycelium.graph import Read, Record, Time, Unchanged


class SessionState(StrEnum):
    LIVE = "LIVE"
    TIMED_OUT = "TIMED_OUT"
    ENDED = "ENDED"


class Channel(StrEnum):
    """How a coding client reaches the server."""

    HOOKS = "HOOKS"
    HTTP_TOOLS = "HTTP_TOOLS"
    STDIO_TOOLS = "STDIO_TOOLS"


class Session(Record):
    person_id: str
    key_id: str | None = None
    scope: str
    task: str
    cue: str | None = None
    """A summary of the user's prompt, used instead of `task` for matching until the agent states a task.

    Never shown in the API. An empty string means that there is nothing to match on, so the session matches nothing.
    """
    stated: bool = False  # Whether the agent stated `task` itself.
    simulated: bool = False
    receives_for_person: bool = True  # False for a page or script, which must not get events meant for the person.
    reports_work: bool = False
    """Whether its checkout's work is reported. Two such sessions are compared by their changes, not their files."""
    project: str | None = None
    project_key: str = ""
    branch: str | None = None
    client: str | None = None
    summary: str | None = None  # What the agent said of its work when it ended the session.
    component_ids: tuple[str, ...] = ()
    state: SessionState = SessionState.LIVE
    seen_at: Time
    last_event: int = 0  # This and the next three are event numbers in the session's inbox.
    acknowledged: int = 0
    shown: int = 0  # The last event included in an MCP tool's reply. The run's next call acknowledges it.
    pruned: int = 0  # The last event deleted for its age.
    run_digest: str | None = None
    open_to: tuple[Channel, ...] = ()
    """Set by hooks: the channels on which MCP tools may join this run without naming it."""
    tools_connection: str | None = None
    """A digest of the connection that MCP tools last used. Empty if the client names its runs; None before any call."""
    needs_handle: bool = False
    """Set once a tool has named this run with `runOf`. From then on, a call must name the run to join it."""

    @property
    def run(self) -> str:
        """The id shared by all the sessions of one agent run, which has one session per project."""
        return self.run_digest or self.id

    @property
    def matched_by(self) -> str:
        return self.cue or self.task

    @property
    def live(self) -> bool:
        return self.state is SessionState.LIVE


AS_NODE = (
    "n {.id, .created_at, .person_id, .scope, .task, .cue, .stated, .project, .project_key, .component_ids, .state, "
    ".seen_at, .last_event, .acknowledged, .pruned, .simulated, .receives_for_person, .run_digest, .tools_connection, "
    ".branch, .client, .summary, reports_work: coalesce(n.reports_work, false), "
    "needs_handle: coalesce(n.needs_handle, false), shown: coalesce(n.shown, 0), open_to: coalesce(n.open_to, [])} "
    "AS node"
)
"""A Cypher projection of the session `n` that leaves out its large task vector."""

_BY_ID = Read(
    "session.by_id",
    f"MATCH (any n:Session) WHERE n.id IN $ids AND (n.scope IN $scopes OR n.person_id = $viewer) RETURN {AS_NODE}",
)
AS_READ = Unchanged("session.as_read", "Session", "state", "project_key", "component_ids")


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Session]:
    return await caller.by_id(Session, _BY_ID, ids)


def require_own(caller: Caller, session: Session) -> Session:
    if session.person_id != caller.person.id:
        raise Forbidden("This session is another person's. Use one that you started.")
    return session


async def own(caller: Caller, id: str) -> Session:
    """Load one of the caller's own sessions by id, or raise `NotFound` or `Forbidden`."""
    if (session := (await by_id(caller, [id])).get(id)) is None:
        raise NotFound(f"There is no session {quoted(id)}.")
    return require_own(caller, session)
