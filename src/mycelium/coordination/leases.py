"""File leases. They are advisory: nothing stops an edit, but a conflicting claim is refused and names the holder."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from functools import partial
from typing import Annotated, Any

from pydantic import AfterValidator, Field

from mycelium.common import limits
from mycelium.common.errors import Forbidden
from mycelium.common.ids import new_id
from mycelium.coordination import overlaps
from mycelium.coordination.globs import alternatives, collide, covers, matches_file
from mycelium.coordination.paths import Pattern
from mycelium.core.caller import Caller
from mycelium.core.paging import Listing, Page
from mycelium.core.session import Session
from mycelium.gate import Change, Command, Lookup, Result, mutation, optional, required
from mycelium.gate.command import problem
from mycelium.gate.fields import Distinct, InSession, Remark
from mycelium.graph import Read, Record, ScopedGuard, Step, Time, Unchanged
from mycelium.memory.code import file_filter

DEFAULT_SECONDS = 3600
AWARDED_SECONDS = 4 * 3600

_HELD = """
    MATCH (n:Lease)
    WHERE n.expires_at > $now AND ($project = '' OR n.project_key IN ['', $project])"""
_IN_PROJECT = Read("lease.in_project", f"{_HELD}\n    RETURN properties(n) AS node ORDER BY n.created_at")
_OTHER_THAN = ScopedGuard("lease.other_than", f"{_HELD} AND NOT n.id IN $ids")
_BY_ID = Read("lease.by_id", "MATCH (n:Lease) WHERE n.id IN $ids AND n.expires_at > $now RETURN properties(n) AS node")
_TOUCHED = Read(
    "lease.touched_by_others",
    """
    MATCH (s:Session {state: 'LIVE'})
    WHERE s.id <> $session AND ($project = '' OR s.project_key IN ['', $project])
    MATCH (s)-[:TOUCHES]->(f:File)
    RETURN s.id AS id, collect(f.path) AS files
    """,
)
_GRANT = Step(
    "lease.grant",
    """
    UNWIND $rows AS row
    MATCH (s:Session {id: row.session_id})
    CREATE (s)-[:HOLDS]->(l:Lease)
    SET l = row
    """,
)
_RELEASE = Step("lease.release", "UNWIND $rows AS id MATCH (l:Lease {id: id}) DETACH DELETE l")
_AS_READ = Unchanged("lease.as_read", "Lease", "session_id")
_RELEASE_AWARDED = Step("lease.release_awarded", "MATCH (l:Lease) WHERE l.plan_id = $plan DETACH DELETE l")
RELEASE_AWARDED_TO = Step(
    "lease.release_awarded_to", "MATCH (l:Lease) WHERE l.plan_id = $plan AND l.session_id IN $sessions DETACH DELETE l"
)
SET_PROJECT = Step(
    "lease.set_project",
    """
    MATCH (:Session {id: $session})-[:HOLDS]->(l:Lease) WHERE l.project_key = ''
    SET l.project = $project, l.project_key = $key
    """,
)
RELEASE_ALL = Step(
    "lease.release_all",
    "MATCH (:Session {id: $session})-[:HOLDS]->(l:Lease) WHERE l.handoff_id IS NULL DETACH DELETE l",
)


class Lease(Record):
    session_id: str
    run: str | None = None
    person_id: str
    scope: str
    project: str | None = None
    project_key: str
    patterns: tuple[str, ...]
    ceded: tuple[str, ...] = ()
    """Exceptions to `patterns`: what a negotiated plan gave to another session."""
    reason: str | None = None
    expires_at: Time
    plan_id: str | None = None
    handoff_id: str | None = None
    """Set while a handoff offers the lease. It then survives the end of its session."""

    def blocks(self, pattern: str, *, is_file: bool = False) -> bool:
        given_up = any(covers(theirs, pattern) for theirs in self.ceded)
        return not given_up and any((matches_file if is_file else collide)(ours, pattern) for ours in self.patterns)

    def ceding(self, patterns: Sequence[str]) -> "Lease":
        left = tuple(ours for ours in self.patterns if not any(covers(won, ours) for won in patterns))
        return self.model_copy(update={"patterns": left, "ceded": (*self.ceded, *patterns)})


_LIST = Listing(Lease, "lease.list", _HELD)


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Lease]:
    return await caller.by_id(Lease, _BY_ID, ids)


async def leases(caller: Caller, first: int, after: str | None, project: str | None) -> Page[Lease]:
    return await _LIST.page(caller, first, after, project=await file_filter.optional_key(caller, project))


async def active_in_project(caller: Caller, project: str) -> list[Lease]:
    return await caller.records(Lease, _IN_PROJECT, project=project)


@dataclass(frozen=True)
class Conflict:
    lease: Lease
    patterns: Sequence[str]
    """The claimant's patterns that collide with the lease."""


async def conflicts(
    held: Sequence[Lease], claimant: Session, patterns: Sequence[str], *, are_files: bool = False
) -> list[Conflict]:
    def compare() -> list[Conflict]:
        return [
            Conflict(lease, shared)
            for lease in others
            if (shared := [pattern for pattern in patterns if lease.blocks(pattern, is_file=are_files)])
        ]

    others = [lease for lease in held if lease.session_id != claimant.id and lease.run != claimant.run]
    return await asyncio.to_thread(compare) if others and patterns else []


def holder_fields(holder: Session) -> dict[str, Any]:
    return {"session_id": holder.id, "run": holder.run, "person_id": holder.person_id, "scope": holder.scope}


def new_lease(change: Change, holder: Session, patterns: Sequence[str], reason: str | None, seconds: float) -> Lease:
    return Lease(
        id=new_id("lease"),
        created_at=change.now,
        **holder_fields(holder),
        project=holder.project,
        project_key=holder.project_key,
        patterns=tuple(patterns),
        reason=reason,
        expires_at=change.now + timedelta(seconds=seconds),
    )


def replace(change: Change, old: Sequence[Lease], new: Sequence[Lease]) -> None:
    change.assume(_AS_READ, *old)
    change.do_each(_RELEASE, [lease.id for lease in old])
    change.do_each(_GRANT, list(new))


async def award(
    change: Change,
    awards: Sequence[tuple[Session, Sequence[str]]],
    parties: Sequence[Session],
    plan_id: str,
    earlier_plan_id: str | None,
    shared: Sequence[str] = (),
) -> None:
    """Grant a plan's leases. The parties agreed to the plan and cede their files; others keep theirs.

    The parties also cede the `shared` files, which go to nobody.
    """
    among = [party.id for party in parties]
    if earlier_plan_id:
        change.do(_RELEASE_AWARDED, plan=earlier_plan_id)
    stored = {
        lease.id: lease
        for project in {party.project_key for party in parties if awards or shared}
        for lease in await active_in_project(change.caller, project)
        if not earlier_plan_id or lease.plan_id != earlier_plan_id
    }
    updated = dict(stored)
    for lease in stored.values():
        if lease.session_id in among and (given_up := [pattern for pattern in shared if lease.blocks(pattern)]):
            updated[lease.id] = lease.ceding(given_up)
    # Grant the broadest patterns first, so that a file given to one party is carved out of a folder given to another.
    for winner, patterns in sorted(awards, key=lambda one: min(len(pattern.partition("*")[0]) for pattern in one[1])):
        key = winner.project_key
        here = [one for one in updated.values() if not key or one.project_key in ("", key)]
        outsiders = await conflicts([lease for lease in here if lease.session_id not in among], winner, patterns)
        free = [pattern for pattern in patterns if all(pattern not in conflict.patterns for conflict in outsiders)]
        for conflict in await conflicts(here, winner, free):
            updated[conflict.lease.id] = conflict.lease.ceding(conflict.patterns)
        granted = new_lease(change, winner, free, "Agreed in a plan", AWARDED_SECONDS)
        updated[granted.id] = granted.model_copy(update={"plan_id": plan_id})
    changed = [lease for lease in updated.values() if lease != stored.get(lease.id)]
    old = [stored[lease.id] for lease in changed if lease.id in stored]
    replace(change, old, [lease for lease in changed if lease.patterns])


def _few_enough(patterns: list[str]) -> list[str]:
    if sum(len(alternatives(pattern)) for pattern in patterns) > limits.LIST_ITEMS:
        raise problem("LIMIT_EXCEEDED", f"With their braces written out, these are over {limits.LIST_ITEMS} patterns.")
    return patterns


class ClaimFiles(InSession):
    """Files to claim, all or none. Claiming the same ones again renews the lease."""

    patterns: Annotated[Distinct[Pattern], Field(min_length=1), AfterValidator(_few_enough)] = required(
        "Files, folders, or globs with `*`, `?`, `**`, `[ab]` and `{a,b}`, from the root of the session's "
        "project. An absolute path is rejected."
    )
    seconds: int = optional("How long the lease lasts.", default=DEFAULT_SECONDS, gt=0, le=limits.WAIT_SECONDS)
    reason: Remark = optional("Why you need the files.")


@mutation()
async def claim_files(change: Change, command: ClaimFiles) -> Result:
    caller, claimant = change.caller, command.session
    held = await active_in_project(caller, claimant.project_key)
    if found := await conflicts(held, claimant, command.patterns):
        overlap_ids = await overlaps.detect(change, claimant, [], patterns_by_holder(found))
        return {"conflicts": [{"lease": c.lease.id, "overlap": overlap_ids.get(c.lease.session_id)} for c in found]}

    ids = [lease.id for lease in held]
    change.forbid(_OTHER_THAN, project=claimant.project_key, ids=ids)
    lease = new_lease(change, claimant, command.patterns, command.reason, command.seconds)
    same = [old for old in held if old.session_id == claimant.id and set(old.patterns) == set(lease.patterns)]
    for old in same:
        lease = old.model_copy(update={"expires_at": lease.expires_at, "reason": lease.reason or old.reason})
    replace(change, same, [lease])
    if not same and (present := await _files_touched_by_others(caller, lease)):
        await overlaps.detect(change, claimant, [], present)
    return {"lease": lease.id}


async def _files_touched_by_others(caller: Caller, lease: Lease) -> dict[str, list[str]]:
    """The files under a new lease that other live sessions have touched, by session."""
    rows = await caller.read(_TOUCHED, session=lease.session_id, project=lease.project_key)
    is_under = partial(lease.blocks, is_file=True)
    found = await asyncio.to_thread(lambda: {row["id"]: list(filter(is_under, row["files"])) for row in rows})
    return {id: files for id, files in found.items() if files}


def patterns_by_holder(found: Sequence[Conflict]) -> dict[str, list[str]]:
    """The colliding patterns, by the session that holds them."""
    by_holder: dict[str, list[str]] = {}
    for conflict in found:
        by_holder.setdefault(conflict.lease.session_id, []).extend(conflict.patterns)
    return by_holder


KnownLease = Annotated[Lease, Lookup("lease", by_id, _AS_READ)]


class ReleaseLease(Command):
    """A lease to give up."""

    lease: KnownLease = required("Your own lease or, for an admin, anyone's.", alias="lease_id")


@mutation()
async def release_lease(change: Change, command: ReleaseLease) -> Result:
    if not change.caller.is_self_or_admin(command.lease.person_id):
        raise Forbidden("Only its holder or an admin may release a lease.")
    replace(change, [command.lease], [])
    return {}
