"""A session's view of its inbox: paging through it, and acknowledging."""

from collections.abc import Sequence

from mycelium.common import limits
from mycelium.common.errors import BadArgument, Rejected
from mycelium.core import inbox, outbox, paging, session
from mycelium.core.caller import Caller
from mycelium.core.inbox import Event
from mycelium.core.paging import Page
from mycelium.core.session import Session
from mycelium.gate import Change, Command, Result, mutation, optional, required
from mycelium.gate.fields import OwnSession
from mycelium.graph import Step

_ACKNOWLEDGE_NOTICES = Step(
    "inbox.acknowledge_notices",
    """
    MATCH (s:Session {id: $session})-[:RECEIVED]->(e:Event)
    WHERE e.kind = 'ChangeAnnounced' AND e.number > s.acknowledged AND e.number <= $number
    MATCH (n:Notice {id: e.subject_id})
    CREATE (s)-[:ACKNOWLEDGED]->(n)
    """,
)
_CLEAR_NOTIFICATIONS = Step(
    "inbox.clear_notifications",
    """
    MATCH (s:Session {id: $session})-[:RECEIVED]->(e:Event) WHERE e.number > s.acknowledged AND e.number <= $number
    WITH s, collect(e.origin) AS origins WHERE size(origins) > 0
    MATCH (n:Notification {waits_for: $viewer})
    WHERE n.origin IN origins AND (n.group = 'NOTICE' OR n.cleared_by_session = s.id)
    SET n.waits_for = null
    """,
)
_ACKNOWLEDGE = Step(
    "inbox.acknowledge", "MATCH (s:Session {id: $session}) WHERE s.acknowledged < $number SET s.acknowledged = $number"
)
_SET_SHOWN = Step("inbox.set_shown", "MATCH (s:Session {id: $session}) SET s.shown = $number")


async def inbox_page(caller: Caller, session_id: str, first: int, after: str | None) -> Page[Event]:
    """Events after the cursor; with none, after the last acknowledged."""
    own = await session.own(caller, session_id)
    start = max(own.acknowledged, own.pruned) if after is None else inbox.position(own, after)
    events = await inbox.read(caller, own, start, first)
    end = start + len(events)

    async def count() -> int:
        return max(own.last_event, end) - start

    cursors, previous = [event.cursor for event in events], after if start > own.pruned else None
    return Page(events, cursors, end < own.last_event, previous, count, resume_cursor=paging.cursor(end, own.id))


async def waiting(caller: Caller, first: int) -> list[Event]:
    limits.check_range("first", first, 0, limits.PAGE_SIZE)
    now = caller.services.clock.now()
    events = [event for event in await outbox.waiting(caller) if event.expires_at and event.expires_at > now]
    return [e for e in events if e.scope in caller.scopes and e.for_key_id in (None, caller.key_id)][:first]


async def events_by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Event]:
    """The caller's own events: those in their inboxes, and those that wait for their next session."""
    found = await inbox.by_id(caller, ids)
    if missing := set(ids) - found.keys():
        found |= {event.id: event for event in await waiting(caller, limits.PAGE_SIZE) if event.id in missing}
    return {id: event for id, event in found.items() if event.kind is not inbox.Kind.WITHHELD}


def withheld_id(event: Event) -> str:
    """A cache such as Relay's fixes the type of an id, and would go on showing the event if this had the same."""
    return event.id.replace("event_", "withheld_")


async def withheld_by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Event]:
    found = await inbox.by_id(caller, [id.replace("withheld_", "event_") for id in ids])
    return {withheld_id(event): event for event in found.values() if event.kind is inbox.Kind.WITHHELD}


class Acknowledge(Command):
    """Acknowledges everything up to the cursor."""

    session: OwnSession = required("A session of your own.", alias="session_id")
    cursor: str = required("The cursor of the last event that was dealt with.")
    tentative: bool = optional(
        "For MCP tools, whose reply may still be lost: the acknowledgement takes effect at the run's next "
        "`startSession` with a `channel`. A plain acknowledgement cancels a tentative one.",
        default=False,
    )


@mutation()
async def acknowledge(change: Change, command: Acknowledge) -> Result:
    try:
        number = inbox.position(command.session, command.cursor)
    except BadArgument as error:
        raise Rejected.at("cursor", message=str(error)) from error
    # A plain acknowledgement says exactly how far the agent has read, so it cancels any tentative one.
    change.do(_SET_SHOWN, session=command.session.id, number=number if command.tentative else 0)
    if not command.tentative:
        _acknowledge(change, command.session, number)
    return {}


def confirm_shown(change: Change, own: Session) -> None:
    """Make a tentative acknowledgement final. The run has called again, so the previous reply must have reached it."""
    if own.shown > own.acknowledged:
        _acknowledge(change, own, own.shown)


def _acknowledge(change: Change, own: Session, number: int) -> None:
    for step in (_ACKNOWLEDGE_NOTICES, _CLEAR_NOTIFICATIONS, _ACKNOWLEDGE):
        change.do(step, session=own.id, number=number)
