"""`announce`: warn the sessions that a change reaches, and nobody else."""

from collections.abc import Sequence
from enum import StrEnum

from pydantic import Field

from mycelium import inbox, limits
from mycelium.caller import Caller
from mycelium.coordination.impact import LIVE_ON_COMPONENTS, chains
from mycelium.gate import Change, Result, mutation
from mycelium.gate.fields import InSession, KnownComponent, LongText
from mycelium.graph import Read, Record, Step, Time
from mycelium.ids import new_id

# Hidden sessions are warned too; the announcer is just not shown them.
_REACHED = Read("notice.reached", f"{LIVE_ON_COMPONENTS}\nRETURN n.id AS id, n.component_ids AS components")
_ADD = Step(
    "notice.add",
    """
    MATCH (s:Session {id: $notice.session_id})
    CREATE (s)-[:ANNOUNCED]->(n:Notice)
    SET n = $notice
    WITH n UNWIND $chains AS chain
    MATCH (c:Component {id: chain[0]})
    CREATE (n)-[:AFFECTS {chain: chain}]->(c)
    """,
)
_BREAK = Step(
    "notice.break",
    "MATCH (n:Notice {id: $notice}) MATCH (c:Component {id: n.component_id}) CREATE (n)-[:BREAKS]->(c)",
)
_WARN = Step(
    "notice.warn",
    """
    MATCH (n:Notice {id: $notice})
    UNWIND $rows AS session
    MATCH (s:Session {id: session})
    CREATE (n)-[:WARNED]->(s)
    """,
)
_BY_ID = Read(
    "notice.by_id",
    """
    MATCH (n:Notice) WHERE n.id IN $ids
    RETURN properties(n) AS node, [(n)-[:WARNED]->(s:Session) WHERE s.scope IN $scopes | s.id] AS warned_ids
    """,
)


class Severity(StrEnum):
    INFO = "INFO"
    WARNING = "WARNING"
    BREAKING = "BREAKING"


class Notice(Record):
    """Visible to the whole org: a warning is of no use to those who may not read it."""

    person_id: str
    session_id: str
    component_id: str
    text: str
    depth: int
    severity: Severity
    effective_at: Time
    warned_ids: tuple[str, ...] = Field((), exclude=True)


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Notice]:
    return await caller.by_id(Notice, _BY_ID, ids)


class Announce(InSession):
    component: KnownComponent
    text: LongText
    depth: int = Field(ge=0, le=limits.IMPACT_DEPTH)
    severity: Severity


@mutation("announce", Announce)
async def announce(change: Change, command: Announce) -> Result:
    caller = change.caller
    notice = Notice(
        id=new_id("notice"),
        created_at=change.now,
        person_id=caller.person.id,
        session_id=command.session.id,
        component_id=command.component.id,
        text=command.text,
        depth=command.depth,
        severity=command.severity,
        effective_at=change.now,
    )
    reached = chains(caller.directory, notice.component_id, notice.depth)
    sessions = [row for row in await caller.read(_REACHED, components=list(reached)) if row["id"] != notice.session_id]
    change.do(_ADD, notice=notice, chains=list(reached.values()))
    if notice.severity is Severity.BREAKING:
        change.do(_BREAK, notice=notice.id)
    change.do_each(_WARN, [row["id"] for row in sessions], notice=notice.id)
    for row in sessions:
        chain = min((reached[id] for id in row["components"] if id in reached), key=len)
        change.outbox.to_session(
            row["id"], inbox.event(inbox.Kind.CHANGE_ANNOUNCED, notice.id, change.now, chain=chain)
        )
    return {"notice": notice.id}
