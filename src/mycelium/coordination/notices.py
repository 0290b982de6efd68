"""Notices: announced changes. Each warns the sessions on affected components, including those that arrive later."""

from collections.abc import Sequence
from datetime import datetime, timedelta
from enum import StrEnum
from typing import Annotated

from pydantic import Field

from mycelium.common import limits
from mycelium.common.errors import Forbidden, Rejected
from mycelium.common.ids import new_id
from mycelium.coordination.impact import LIVE_ON_COMPONENTS, impacts_of
from mycelium.core import inbox
from mycelium.core.activity import ActivityKind
from mycelium.core.caller import Caller
from mycelium.core.inbox import Event
from mycelium.core.paging import IndexedListing, Page
from mycelium.core.session import Session
from mycelium.core.visibility import ORG
from mycelium.gate import Change, Command, Lookup, Result, mutation, optional, required
from mycelium.gate.fields import Future, KnownComponent, LongText, Moment, UsableSession
from mycelium.graph import Guard, Read, Record, Row, Step, Time, Unchanged, Unscoped
from mycelium.graph.records import from_ticks

IN_FORCE_FOR = timedelta(days=7)

# Unscoped, because sessions that are hidden from the announcer must be warned too.
_REACHED = Unscoped(
    "notice.reached",
    f"{LIVE_ON_COMPONENTS}\nRETURN n.id AS id, coalesce(n.run_digest, n.id) AS run, n.component_ids AS components, "
    "n.person_id AS person",
)
_NEWLY_REACHED = Guard("notice.newly_reached", f"{LIVE_ON_COMPONENTS} AND NOT n.id IN $ids")
_ADD = Step(
    "notice.add",
    """
    CREATE (n:Notice)
    SET n = $notice, n.affected_ids = [each IN $chains | each[0]]
    WITH n UNWIND $chains AS chain
    MATCH (c:Component {id: chain[0]})
    CREATE (n)-[:AFFECTS {chain: chain}]->(c)
    """,
)
_LINK_SESSION = Step(
    "notice.link_session",
    "MATCH (s:Session {id: $session}) MATCH (n:Notice {id: $notice}) CREATE (s)-[:ANNOUNCED]->(n)",
)
_BREAK = Step(
    "notice.break", "MATCH (n:Notice {id: $notice}) MATCH (c:Component {id: n.component_id}) CREATE (n)-[:BREAKS]->(c)"
)
_WARN = Step(
    "notice.warn",
    """
    UNWIND $rows AS row
    MATCH (n:Notice {id: row[0]}) MATCH (s:Session {id: row[1]})
    CREATE (n)-[:WARNED]->(s)
    """,
)
_AFFECTING = """
    MATCH (n:Notice) WHERE n.expires_at > $now
    MATCH (n)-[a:AFFECTS]->(c:Component) WHERE c.id IN $components"""
_IN_FORCE = Read(
    "notice.in_force",
    f"{_AFFECTING}\n    RETURN n.id AS id, coalesce(n.run, n.session_id) AS announcer, a.chain AS chain,\n"
    "           n.person_id AS author, n.expires_at AS expires_at\n"
    "    ORDER BY n.created_at, size(a.chain)",
)
_NEWLY_IN_FORCE = Guard("notice.newly_in_force", f"{_AFFECTING} AND NOT n.id IN $ids")
_ALREADY_WARNED = Unscoped(
    "notice.already_warned", "MATCH (:Session {id: $session})<-[:WARNED]-(n:Notice) RETURN n.id AS id"
)
_END = Step("notice.end", "MATCH (n:Notice {id: $notice}) SET n.expires_at = $now")
_CANCEL_BREAKING = Step(
    "notice.cancel_breaking", "MATCH (n:Notice {id: $notice})-[b:BREAKS]->() WHERE n.effective_at > $now DELETE b"
)
_BY_ID = Read(
    "notice.by_id",
    """
    MATCH (n:Notice) WHERE n.id IN $ids
    RETURN properties(n) AS node,
      [(n)-[:WARNED]->(s:Session) | s.id] AS warned_ids,
      [(n)<-[:ACKNOWLEDGED]-(a:Session) | a.id] AS acknowledged_ids
    """,
)
_LIST = IndexedListing(
    "notice.list",
    "Notice",
    {
        "in_force_at": "n.expires_at > $in_force_at",
        "component": "$component IN n.affected_ids",
        "author": "n.person_id = $author",
        "severity": "n.severity = $severity",
    },
)


class Severity(StrEnum):
    INFO = "INFO"
    WARNING = "WARNING"
    BREAKING = "BREAKING"


class Notice(Record):
    """An announced change. It has no scope, because everyone whom it affects must be able to read it."""

    person_id: str
    session_id: str | None = None
    run: str | None = None
    component_id: str
    text: str
    depth: int
    severity: Severity
    effective_at: Time
    expires_at: Time
    owner_ids: tuple[str, ...]
    warned_ids: tuple[str, ...] = Field((), exclude=True)
    acknowledged_ids: tuple[str, ...] = Field((), exclude=True)


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Notice]:
    return await caller.by_id(Notice, _BY_ID, ids)


async def notices(
    caller: Caller,
    first: int,
    after: str | None,
    *,
    component: str | None,
    in_force_only: bool,
    author_id: str | None,
    severity: Severity | None,
) -> Page[Notice]:
    given = {
        "in_force_at": caller.services.clock.now() if in_force_only else None,
        "component": caller.component_id(component),
        "author": author_id,
        "severity": severity,
    }
    return await _LIST.page_by_id(caller, by_id, first, after, given)


def warning(change: Change, notice_id: str, chain: Sequence[str]) -> Event:
    """The warning event. Its `origin` is the notice, so that the outbox treats all its warnings as copies of one."""
    event = inbox.event(inbox.Kind.CHANGE_ANNOUNCED, notice_id, change.now, chain=chain)
    return event.model_copy(update={"origin": notice_id})


def _while_in_force(event: Event, expires_at: datetime) -> Event:
    """A warning for a person, which waits for them until the notice expires or is ended."""
    return event.model_copy(update={"awaits": event.subject_id, "expires_at": expires_at})


class Announce(Command):
    """A change that others should know of."""

    session: UsableSession | None = optional("Your session, whose run is then not warned.", alias="session_id")
    component: KnownComponent = required("The component that changes.")
    text: LongText = required("What changes.")
    depth: int = optional(
        "How many steps of dependents to warn. 0 warns only the component itself.",
        default=3,
        ge=0,
        le=limits.IMPACT_DEPTH,
    )
    severity: Severity = optional("How much it matters.", default=Severity.WARNING)
    effective_at: Moment | None = optional("When the change takes effect; by default, now.")
    expires_at: Future | None = optional("When warnings stop; by default, a week after it takes effect.")


@mutation()
async def announce(change: Change, command: Announce) -> Result:
    caller, effective_at = change.caller, command.effective_at or change.now
    if abs(effective_at - change.now) > timedelta(days=3650):
        raise Rejected.at("effectiveAt", message="`effectiveAt` must lie within ten years of now.")
    if command.expires_at and command.expires_at <= effective_at:
        raise Rejected.at("expiresAt", message="`expiresAt` must come after `effectiveAt`.")
    impacts = await impacts_of(caller, command.component.id, command.depth)
    reached = {impact.component_id: impact.chain_ids for impact in impacts}
    owners = {id: impact.chain_ids for impact in reversed(impacts) for id in impact.owner_ids}
    notice = Notice(
        id=new_id("notice"),
        created_at=change.now,
        person_id=caller.person.id,
        session_id=command.session.id if command.session else None,
        run=command.session.run if command.session else None,
        component_id=command.component.id,
        text=command.text,
        depth=command.depth,
        severity=command.severity,
        effective_at=effective_at,
        expires_at=command.expires_at or max(effective_at, change.now) + IN_FORCE_FOR,
        owner_ids=tuple(owners),
    )
    live = await caller.read(_REACHED, components=list(reached))
    change.forbid(_NEWLY_REACHED, components=list(reached), ids=[row["id"] for row in live])
    warned = [row for row in live if row["run"] != notice.run]
    change.do(_ADD, notice=notice, chains=list(reached.values()))
    if command.session:
        change.do(_LINK_SESSION, session=command.session.id, notice=notice.id)
    if notice.severity is Severity.BREAKING:
        change.do(_BREAK, notice=notice.id)
    change.do_each(_WARN, [(notice.id, row["id"]) for row in warned])
    for row in warned:
        chain = min((reached[id] for id in row["components"] if id in reached), key=len)
        event = warning(change, notice.id, chain)
        change.outbox.to_session(row["id"], event)
        if row["person"] != notice.person_id:
            change.outbox.notify(row["person"], _while_in_force(event, notice.expires_at))
    for person_id, chain in owners.items():
        change.outbox.to_next_session(person_id, _while_in_force(warning(change, notice.id, chain), notice.expires_at))
    change.log(ActivityKind.CHANGE_ANNOUNCED, notice.id, ORG)
    return {"notice": notice.id}


async def in_force_on(change: Change, components: Sequence[str]) -> list[Row]:
    # Read at `change.now`, as the guard does, or a notice that expires in between would force a retry.
    return await change.caller.read(_IN_FORCE, components=components, now=change.now) if components else []


async def warn_arriving_session(
    change: Change, session: Session, in_force: Sequence[Row], waited: Sequence[Event]
) -> None:
    """Warn a session, once each, of the notices in force on its components and of those queued for its person."""
    caller, components = change.caller, session.component_ids
    if components:
        change.forbid(_NEWLY_IN_FORCE, components=components, ids=[row["id"] for row in in_force])
    warnings: dict[str, Event] = {}
    for row in in_force:
        if row["announcer"] not in (session.run, session.id):
            event = warnings.setdefault(row["id"], warning(change, row["id"], row["chain"]))
            if row["author"] != session.person_id:
                change.outbox.notify(session.person_id, _while_in_force(event, from_ticks(row["expires_at"])))
    for event in waited:
        own = warnings.get(event.subject_id) or warning(change, event.subject_id, event.detail["chain"])
        warnings[event.subject_id] = own.model_copy(update={"awaits": event.awaits, "expires_at": event.expires_at})
    seen = {row["id"] for row in await caller.read(_ALREADY_WARNED, session=session.id)} if warnings else set()
    change.do_each(_WARN, [(id, session.id) for id in warnings if id not in seen])
    for id, event in warnings.items():
        held_by = (session.id,) if id in seen else ()
        change.outbox.to_session(session.id, event.model_copy(update={"held_by": held_by}))


KnownNotice = Annotated[Notice, Lookup("notice", by_id, Unchanged("notice.as_read", "Notice", "expires_at"))]


class EndNotice(Command):
    """A notice that is no longer needed."""

    notice: KnownNotice = required("Your own notice or, for an admin, anyone's.", alias="notice_id")


@mutation()
async def end_notice(change: Change, command: EndNotice) -> Result:
    notice = command.notice
    if not change.caller.is_self_or_admin(notice.person_id):
        raise Forbidden("Only its author or an admin may end a notice.")
    change.do(_CANCEL_BREAKING, notice=notice.id)
    change.outbox.settle(notice.id)
    if notice.expires_at > change.now:
        change.do(_END, notice=notice.id)
        change.log(ActivityKind.NOTICE_ENDED, notice.id, ORG)
    return {"notice": notice.id}
