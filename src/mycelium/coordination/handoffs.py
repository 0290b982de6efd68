"""Handoffs: unfinished work, offered to a session, a person or a team. Exactly one taker gets it."""

from collections.abc import Sequence
from datetime import timedelta
from enum import StrEnum
from typing import Annotated

from mycelium.common.errors import Forbidden, InputError, Rejected
from mycelium.common.ids import new_id
from mycelium.coordination import leases, presence, runs
from mycelium.core import inbox
from mycelium.core.activity import ActivityKind
from mycelium.core.caller import Caller
from mycelium.core.directory import Person
from mycelium.core.paging import IndexedListing, Page
from mycelium.core.session import Session
from mycelium.core.visibility import ORG, Visibility, narrowest, scopes_of, visibility_of
from mycelium.gate import Change, Command, Lookup, Raw, Result, mutation, optional, optional_list, required
from mycelium.gate.fields import (
    InSession,
    Items,
    KnownPerson,
    KnownTeam,
    LongText,
    OpenSession,
    ShortText,
    UsableSession,
)
from mycelium.graph import Read, Record, Step, Unchanged

_ADD = Step(
    "handoff.add",
    """
    MATCH (s:Session {id: $handoff.session_id})
    CREATE (s)-[:HANDED_OFF]->(h:Handoff)
    SET h = $handoff
    WITH h UNWIND h.lease_ids AS id
    MATCH (l:Lease {id: id})
    SET l.handoff_id = h.id
    """,
)
_AS_READ = Unchanged("handoff.as_read", "Handoff", "state", "taker_session_id")
_ACCEPT = Step("handoff.accept", "MATCH (h:Handoff {id: $handoff}) SET h.state = 'ACCEPTED', h.taker_id = $viewer")
_TAKE = Step(
    "handoff.take",
    """
    MATCH (h:Handoff {id: $handoff}) MATCH (s:Session {id: $session})
    CREATE (s)-[:TOOK_OVER]->(h)
    SET h.taker_session_id = $session
    """,
)
_DROP_LEASES = Step(
    "handoff.drop_leases",
    """
    MATCH (l:Lease) WHERE l.handoff_id = $handoff
    MATCH (s:Session)-[:HOLDS]->(l) WHERE s.state = 'ENDED'
    DETACH DELETE l
    """,
)
_CANCEL = Step(
    "handoff.cancel",
    """
    MATCH (h:Handoff {id: $handoff})
    SET h.state = 'CANCELLED'
    WITH h MATCH (l:Lease) WHERE l.handoff_id = h.id
    SET l.handoff_id = null
    """,
)
_BY_ID = Read("handoff.by_id", "MATCH (h:Handoff) WHERE h.id IN $ids RETURN properties(h) AS node")


class HandoffState(StrEnum):
    OFFERED = "OFFERED"
    ACCEPTED = "ACCEPTED"
    CANCELLED = "CANCELLED"


class Handoff(Record):
    person_id: str
    session_id: str
    scope: str
    state: HandoffState = HandoffState.OFFERED
    to_id: str
    """The id of the person or the team that it is offered to."""
    to_session_id: str | None = None
    task: str
    project: str | None = None
    component_ids: tuple[str, ...]
    progress: str
    next_steps: tuple[str, ...]
    dead_ends: tuple[str, ...]
    lease_ids: tuple[str, ...]
    taker_id: str | None = None
    taker_session_id: str | None = None

    @property
    def for_team(self) -> bool:
        return visibility_of(self.to_id) is Visibility.TEAM

    def awaits_session_of(self, person_id: str) -> bool:
        """Whether this person accepted it without a session, and none of theirs has taken the work up yet."""
        return self.taker_id == person_id and not self.taker_session_id


_LIST = IndexedListing(
    "handoff.list", "Handoff", {"state": "n.state = $state", "giver": "n.person_id = $giver", "to": "n.to_id IN $to"}
)


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Handoff]:
    return await caller.by_id(Handoff, _BY_ID, ids)


async def handoffs(
    caller: Caller, first: int, after: str | None, *, state: HandoffState | None, for_me: bool, giver_id: str | None
) -> Page[Handoff]:
    given = {"state": state, "giver": giver_id, "to": caller.scopes if for_me else None}
    return await _LIST.page_by_id(caller, by_id, first, after, given)


class HandOff(InSession):
    """Work to pass on. Give one of `toSessionId`, `toPerson` and `toTeam`."""

    to_session: OpenSession | None = optional(
        "The session to offer it to. If that ends, the offer passes to its person.", alias="to_session_id"
    )
    to_person: KnownPerson | None = optional("The person to offer it to, who may be you.")
    to_team: KnownTeam | None = optional("The team to offer it to.")
    progress: LongText = required("The state of the work.")
    next_steps: Items[ShortText] = optional_list("What is left to do.")
    dead_ends: Items[ShortText] = optional_list("What not to try again.")
    with_leases: bool = optional("Whether your session's leases go with it.", default=True)

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        if len(raw.keys() & {"to_session_id", "to_person", "to_team"}) != 1:
            return [InputError.at(message="Give exactly one of `toSessionId`, `toPerson` and `toTeam`.")]
        if raw.get("to_session_id") == raw["session_id"]:
            return [InputError.at("toSessionId", message="A session cannot hand off to itself.")]
        return []

    def addressees(self, caller: Caller) -> tuple[str, str, list[Person]]:
        """The name of the input field that was given, the person's or team's id, and the people to notify."""
        if self.to_team:
            members = caller.directory.members(self.to_team.id)
            return "toTeam", self.to_team.id, [one for one in members if one.id != caller.person.id]
        if self.to_session:
            return "toSessionId", self.to_session.person_id, [caller.directory.people[self.to_session.person_id]]
        assert self.to_person
        return "toPerson", self.to_person.id, [self.to_person]


@mutation()
async def hand_off(change: Change, command: HandOff) -> Result:
    caller, giver = change.caller, command.session
    field, to_id, people = command.addressees(caller)
    scope = narrowest(caller.person, giver.scope, *([command.to_session.scope] if command.to_session else []))
    if not (people := [person for person in people if person.active and scope in scopes_of(person)]):
        raise Rejected.at(field, message="No recipient is both active and allowed to see this session's work.")
    held = await leases.active_in_project(caller, "") if command.with_leases else []
    # Leave out the leases of the run's more hidden sessions, which the taker must not learn of.
    givers = {one.id for one in await runs.sessions_in_run(caller, giver) if one.scope in (ORG, scope, giver.scope)}
    handoff = Handoff(
        id=new_id("handoff"),
        created_at=change.now,
        person_id=caller.person.id,
        session_id=giver.id,
        scope=scope,
        to_id=to_id,
        to_session_id=command.to_session.id if command.to_session else None,
        lease_ids=tuple(lease.id for lease in held if lease.session_id in givers and not lease.handoff_id),
        **giver.model_dump(include={"task", "project", "component_ids"}),
        **command.model_dump(include={"progress", "next_steps", "dead_ends"}),
    )
    change.do(_ADD, handoff=handoff)
    event = _offer(change, handoff)
    for person in people:
        if person.id == caller.person.id and not command.to_session:  # Or the giver's own session would get it.
            change.outbox.to_next_session(person.id, event)
        else:
            change.outbox.to_session_or_person(handoff.to_session_id, person.id, event)
    change.log(ActivityKind.HANDOFF_OFFERED, handoff.id, scope)
    return {"handoff": handoff.id}


def _offer(change: Change, handoff: Handoff) -> inbox.Event:
    return inbox.event(inbox.Kind.HANDOFF_OFFERED, handoff.id, change.now, handoff.scope).awaiting(handoff.id)


class HandoffCommand(Command):
    """A handoff that is still on offer."""

    handoff: Annotated[Handoff, Lookup("handoff", by_id, _AS_READ)] = required("The handoff.", alias="handoff_id")

    def require_offered(self, caller: Caller) -> None:
        handoff = self.handoff
        if handoff.state is not HandoffState.OFFERED:
            taker = f" by {caller.directory.people[handoff.taker_id].name}" if handoff.taker_id else ""
            message = f"This handoff was already {handoff.state.lower()}{taker}."
            raise Rejected.at("handoffId", code="TAKEN", message=message)


class AcceptHandoff(HandoffCommand):
    """A handoff to take over."""

    session: UsableSession | None = optional(
        "The session that does the work. Without one the handoff becomes yours, and is offered to your next session, "
        "which gains its leases and components by accepting it.",
        alias="session_id",
    )


@mutation()
async def accept_handoff(change: Change, command: AcceptHandoff) -> Result:
    caller, handoff, taker = change.caller, command.handoff, command.session
    if handoff.to_id not in caller.scopes or (taker and taker.id == handoff.session_id):
        raise Forbidden("This handoff was not offered to you.")
    if handoff.taker_id == caller.person.id and (not taker or taker.id == handoff.taker_session_id):
        return {"handoff": handoff.id}
    if taker and taker.scope != handoff.scope and handoff.scope != ORG and taker.scope != caller.person.id:
        raise Rejected.at("sessionId", message="This session is visible to people who may not see the work.")
    if not handoff.awaits_session_of(caller.person.id):
        command.require_offered(caller)
        change.do(_ACCEPT, handoff=handoff.id)
        event = inbox.event(inbox.Kind.HANDOFF_ACCEPTED, handoff.id, change.now, handoff.scope)
        change.outbox.to_session_or_person(handoff.session_id, handoff.person_id, event)
        change.log(ActivityKind.HANDOFF_ACCEPTED, handoff.id, handoff.scope)
    if taker:
        await _move_work(change, handoff, taker)
    change.outbox.settle(handoff.id)
    if not taker:
        change.outbox.to_next_session(caller.person.id, _offer(change, handoff))
    return {"handoff": handoff.id}


async def _move_work(change: Change, handoff: Handoff, taker: Session) -> None:
    caller = change.caller
    change.do(_TAKE, handoff=handoff.id, session=taker.id)
    offered = [lease for lease in (await leases.by_id(caller, handoff.lease_ids)).values() if lease.handoff_id]
    at_least = change.now + timedelta(seconds=leases.DEFAULT_SECONDS)
    holder = leases.holder_fields(taker) | {"handoff_id": None}
    moved = [lease.model_copy(update=holder | {"expires_at": max(lease.expires_at, at_least)}) for lease in offered]
    leases.replace(change, offered, moved)
    await presence.refresh(change, taker, handoff.component_ids, [], except_with=handoff.session_id)


@mutation()
async def cancel_handoff(change: Change, command: HandoffCommand) -> Result:
    if command.handoff.person_id != change.caller.person.id:
        raise Forbidden("Only whoever offered a handoff may cancel it.")
    command.require_offered(change.caller)
    change.do(_DROP_LEASES, handoff=command.handoff.id)
    change.do(_CANCEL, handoff=command.handoff.id)
    change.outbox.settle(command.handoff.id)
    change.log(ActivityKind.HANDOFF_CANCELLED, command.handoff.id, command.handoff.scope)
    return {"handoff": command.handoff.id}
