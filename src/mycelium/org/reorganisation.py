"""`changeOrg` and `applyOrgSpec`: both compute a new directory, compare it with the old, and write the difference."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass

from mycelium.common.errors import Forbidden, InputError, Rejected, quoted
from mycelium.common.ids import new_id
from mycelium.core.caller import Caller, Role
from mycelium.core.directory import Directory
from mycelium.core.session import AS_NODE, Session
from mycelium.gate import Change, Raw, Result, mutation, optional
from mycelium.graph import Step, Unscoped
from mycelium.org import history, keys, recovery, structure
from mycelium.org.access_changes import log_directory_changes
from mycelium.org.differences import Difference, between
from mycelium.org.edits import ChangeOrg
from mycelium.org.spec import OrgSpec

_EXPIRE_QUESTIONS = Step(
    "person.expire_questions",
    """
    MATCH (q:Question {state: 'ROUTED'}) WHERE any(id IN q.awaited_ids WHERE id IN $rows)
    SET q.deadline = $now, q.version = q.version + 1
    """,
)
_LIVE_SESSIONS = Unscoped(
    "person.live_sessions", f"MATCH (n:Session {{state: 'LIVE'}}) WHERE n.person_id IN $people\nRETURN {AS_NODE}"
)
_END_SESSIONS = Step(
    "person.end_sessions",
    """
    UNWIND $rows AS person
    MATCH (:Person {id: person})-[:RAN]->(s:Session) WHERE s.state <> 'ENDED'
    SET s.state = 'ENDED', s.seen_at = $now
    WITH s MATCH (s)-[:HOLDS]->(l:Lease) WHERE l.handoff_id IS NULL
    DETACH DELETE l
    """,
)


@dataclass(frozen=True)
class Preview:
    directory_version: int
    differences: Sequence[Difference] = ()
    problems: Sequence[InputError] = ()


async def preview(caller: Caller, raw: Raw) -> Preview:
    if caller.role is not Role.ADMIN:
        raise Forbidden(f"A key with the role {caller.role} may not call previewOrgSpec. It needs ADMIN.")
    old = caller.directory
    found: list[Difference] = []
    try:
        new, found = await _compute_changes(caller, await OrgSpec.checked(Change("preview", caller), raw, large=True))
        _refuse_return_during_erasure(old, new)
        await _revoke_keys(Change("preview", caller), _leavers(old, new))
    except Rejected as rejected:
        return Preview(old.version, found, rejected.errors)
    return Preview(old.version, found)


class ApplyOrgSpec(OrgSpec):
    """A complete description of the org, applied atomically. Anything that it omits is retired."""

    expected_version: int | None = optional("The preview's `directoryVersion`. Rejected if it has changed since.")


@mutation(roles={Role.ADMIN}, large=True)
async def apply_org_spec(change: Change, command: ApplyOrgSpec) -> Result:
    return await _reorganise(change, command)


@mutation(roles={Role.ADMIN}, large=True)
async def change_org(change: Change, command: ChangeOrg) -> Result:
    return await _reorganise(change, command)


async def _compute_changes(caller: Caller, command: OrgSpec | ChangeOrg) -> tuple[Directory, list[Difference]]:
    new = await asyncio.to_thread(command.applied_to, caller.directory, caller.services.clock.now())
    return new, await asyncio.to_thread(between, caller.directory, new)


async def _reorganise(change: Change, command: ApplyOrgSpec | ChangeOrg) -> Result:
    caller, old = change.caller, change.caller.directory
    if command.expected_version not in (None, old.version):
        message = (
            f"The org has changed since you read it (version {command.expected_version}, now {old.version}). "
            "Look at it again, then repeat your change."
        )
        raise Rejected.at("expectedVersion", code="VERSION_CONFLICT", message=message)
    new, found = await _compute_changes(caller, command)
    if not found:
        return {"version": old.version}
    _refuse_return_during_erasure(old, new)
    change.mark_directory_changed()
    await asyncio.to_thread(structure.write, change, old, new)
    log_directory_changes(change, old, new)

    if leavers := _leavers(old, new):
        await _revoke_keys(change, leavers)
        for session in await caller.records(Session, _LIVE_SESSIONS, people=leavers):
            await change.outbox.close_session(session)  # Keeps their unread events, in case they are reinstated.
        change.do_each(_END_SESSIONS, leavers, now=change.now)
        change.do_each(_EXPIRE_QUESTIONS, leavers, now=change.now)  # The janitor then reroutes them.
    movers = [person.id for person in old.people if set(person.team_ids) != set(new.people[person.id].team_ids)]
    await keys.wake_subscriptions(change, [*leavers, *movers])

    record = history.OrgChange(
        id=new_id("change"),
        created_at=change.now,
        person_id=caller.person.id,
        directory_version=old.version + 1,
        differences=tuple(found),
    )
    change.do(history.STORE, change=record)
    return {"version": record.directory_version, "change": record.id}


async def _revoke_keys(change: Change, leavers: Sequence[str]) -> None:
    held = await keys.unrevoked_of(change, leavers)
    await recovery.keep_a_recovery_key(change, await keys.current_policy(change), held)
    keys.revoke(change, held)


def _refuse_return_during_erasure(old: Directory, new: Directory) -> None:
    for person in old.people:
        if person.erasing and not new.people[person.id].retired:
            message = f"What was private to {quoted(person.name)} is still being erased. Bring them back after that."
            raise Rejected.at(code="BLOCKED", message=message)


def _leavers(old: Directory, new: Directory) -> list[str]:
    """The ids of the people retired by this change, and of the named agents that they own."""
    return old.with_agents(person.id for person in old.people if new.people[person.id].retired and not person.retired)
