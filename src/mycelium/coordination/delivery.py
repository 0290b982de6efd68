"""A session's view of its inbox: paging through it, and acknowledging."""

from pydantic import Field

from mycelium import inbox, paging, session
from mycelium.caller import Caller
from mycelium.errors import BadArgument, Rejected
from mycelium.gate import Change, Command, Result, mutation
from mycelium.gate.fields import OwnSession
from mycelium.graph import Step
from mycelium.inbox import Event
from mycelium.paging import Page

_ACKNOWLEDGE = Step(
    "inbox.acknowledge",
    "MATCH (s:Session {id: $session}) WHERE s.acknowledged < $number SET s.acknowledged = $number",
)


async def inbox_page(caller: Caller, session_id: str, first: int, after: str | None) -> Page[Event]:
    """Events after the cursor; with none, after the last acknowledged."""
    own = await session.own(caller, session_id)
    start = own.acknowledged if after is None else inbox.position(own.id, own.last_event, after)
    events = await inbox.read(caller, own.id, start, first)
    end = start + len(events)

    async def count() -> int:
        return max(own.last_event, end) - start

    return Page(events, end < own.last_event, paging.cursor(end, own.id), count)


class Acknowledge(Command):
    session: OwnSession = Field(alias="session_id")
    cursor: str


@mutation("acknowledge", Acknowledge)
async def acknowledge(change: Change, command: Acknowledge) -> Result:
    try:
        number = inbox.position(command.session.id, command.session.last_event, command.cursor)
    except BadArgument as error:
        raise Rejected.at("cursor", message=str(error)) from error
    change.do(_ACKNOWLEDGE, session=command.session.id, number=number)
    return {}
