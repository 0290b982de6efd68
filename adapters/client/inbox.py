"""A session's inbox, read by the page or followed live."""

import asyncio
import logging
import random
from collections.abc import AsyncGenerator, Mapping
from contextlib import aclosing
from datetime import datetime
from typing import Annotated, get_args

from pydantic import BeforeValidator, Field

from mycelium.adapters.client.connection import Connection
from mycelium.adapters.client.coordination import Answer, Notice, Question
from mycelium.adapters.client.errors import Unavailable
from mycelium.adapters.client.memory import MemoryRef
from mycelium.adapters.client.model import Model, Page, Receipt
from mycelium.adapters.client.operation import Operation, mutation, query
from mycelium.adapters.client.org import Key
from mycelium.adapters.client.rooms import Negotiation, Proposal
from mycelium.adapters.client.sessions import Overlap

logger = logging.getLogger(__name__)

_FIRST_PAUSE_SECONDS = 0.1
_LONGEST_PAUSE_SECONDS = 3.0


class InboxEvent(Model):
    type: str = Field(alias="__typename")
    id: str
    cursor: str
    at: datetime


class ChangeAnnounced(InboxEvent):
    notice: Notice
    chain: list[str]


class QuestionRouted(InboxEvent):
    question: Question


class QuestionAnswered(InboxEvent):
    question: Question
    answer: Answer


class OverlapFound(InboxEvent):
    overlap: Overlap


class TurnRequested(InboxEvent):
    """`proposal` is the one to respond to. None asks for preferences."""

    negotiation: Negotiation
    proposal: Proposal | None


class NegotiationEnded(InboxEvent):
    negotiation: Negotiation


class MemoryChanged(InboxEvent):
    change: str
    memory_id: str
    memory: MemoryRef | None
    successor: MemoryRef | None


class KeyCreated(InboxEvent):
    key: Key


class Withheld(InboxEvent):
    """An event about something that you may no longer see."""


class UnknownEvent(InboxEvent):
    """An event of a type that is newer than this client. It can still be acknowledged."""

    graphql_type = "InboxEvent"


_AnyEvent = (
    ChangeAnnounced
    | QuestionRouted
    | QuestionAnswered
    | OverlapFound
    | TurnRequested
    | NegotiationEnded
    | MemoryChanged
    | KeyCreated
    | Withheld
    | UnknownEvent
)
_CLASSES: dict[str, type[InboxEvent]] = {event.__name__: event for event in get_args(_AnyEvent)}


def _by_typename(event: object) -> object:
    if isinstance(event, Mapping):
        return _CLASSES.get(event["__typename"], UnknownEvent).model_validate(event)
    return event


Event = Annotated[_AnyEvent, BeforeValidator(_by_typename)]

INBOX = query("inbox", Page[Event], session_id="ID!", first="Int!", after="String")
EVENTS: Operation[Event] = Operation("subscription", ["inbox"], {"sessionId": "ID!", "after": "String"}, Event)
ACKNOWLEDGE = mutation("acknowledge", Receipt, "receipt")


class InboxCalls(Connection):
    async def inbox(self, session_id: str, *, first: int = 50, after: str | None = None) -> Page[Event]:
        """Events after the cursor, or with none after the last acknowledged. Reading consumes nothing."""
        return await self._run(INBOX, session_id=session_id, first=first, after=after)

    async def acknowledge(self, session_id: str, cursor: str) -> Receipt:
        """Acknowledges everything up to the cursor."""
        return await self._run(ACKNOWLEDGE, session_id=session_id, cursor=cursor)

    async def events(self, session_id: str, after: str | None = None) -> AsyncGenerator[Event, None]:
        """The backlog, then live events, each once and in order.

        It waits out an outage of any length and resumes from the last event that it gave.
        """
        pause = _FIRST_PAUSE_SECONDS
        while not self.closed:
            variables = EVENTS.variables({"session_id": session_id, "after": after})
            try:
                async with aclosing(self.subscribe(EVENTS.document, variables)) as results:
                    async for data in results:
                        event = EVENTS.parse(data)
                        after, pause = event.cursor, _FIRST_PAUSE_SECONDS
                        yield event
                return
            except Unavailable as error:
                logger.info("Reconnecting to the inbox: %s", error)
            # The jitter keeps a restarted server from meeting all of its clients at once.
            await asyncio.sleep(pause * random.uniform(0.5, 1))
            pause = min(pause * 2, _LONGEST_PAUSE_SECONDS)
