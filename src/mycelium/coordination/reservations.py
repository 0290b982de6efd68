"""Tells both sides, once, when a session edits a file that a lease or a plan reserves for another."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mycelium.common.ids import digest
from mycelium.coordination import overlaps
from mycelium.coordination.leases import Conflict
from mycelium.core import inbox, session
from mycelium.core.session import Session
from mycelium.gate import Change
from mycelium.graph import Guard, Step, Unscoped

_SHOWN_PATHS = 10

_SESSION = "MATCH (s:Session {id: $session})"
_TOLD = Unscoped("reservation.told", f"{_SESSION} RETURN coalesce(s.breaches_told, []) AS keys")
_TOLD_MEANWHILE = Guard(
    "reservation.told_meanwhile", f"{_SESSION} WHERE any(key IN coalesce(s.breaches_told, []) WHERE key IN $keys)"
)
_NOTE = Step("reservation.note_told", f"{_SESSION} SET s.breaches_told = coalesce(s.breaches_told, []) + $keys")


@dataclass(frozen=True)
class Breach:
    holder_id: str
    """The session for which the files are reserved."""
    paths: Sequence[str]
    scope: str
    plan_id: str | None = None
    lease_id: str | None = None
    overlap_id: str | None = None

    @property
    def key(self) -> str:
        """A plan and the lease that it awarded are one reservation."""
        return digest(self.plan_id or self.lease_id, self.holder_id)[:16]


async def of_leases(change: Change, editor: Session, conflicts: Sequence[Conflict]) -> list[Breach]:
    """Only the breaches of sessions that overlap, since an overlap shows that each may know of the other."""
    known = (await overlaps.of_sessions(change.caller, [editor.id]))[editor.id] if conflicts else []
    return [
        Breach(lease.session_id, conflict.patterns, overlap.scope, lease.plan_id, lease.id, overlap.id)
        for conflict in conflicts
        for overlap in known
        if (lease := conflict.lease).session_id in overlap.session_ids
    ]


def note_as_told(change: Change, editor: Session, conflicts: Collection[Conflict]) -> None:
    """For leases that a new overlap's own event names."""
    keys = [Breach(c.lease.session_id, (), "", c.lease.plan_id, c.lease.id).key for c in conflicts]
    if keys:
        change.do(_NOTE, session=editor.id, keys=keys)


async def tell(change: Change, editor: Session, breaches: Sequence[Breach]) -> None:
    if not breaches:
        return
    [told] = await change.caller.read(_TOLD, session=editor.id)
    new = {breach.key: breach for breach in reversed(breaches) if breach.key not in told["keys"]}
    if new:
        change.forbid(_TOLD_MEANWHILE, session=editor.id, keys=list(new))
        change.do(_NOTE, session=editor.id, keys=list(new))
    holders = await session.by_id(change.caller, [breach.holder_id for breach in new.values()])
    for breach in new.values():
        detail = {"holder": breach.holder_id, "plan": breach.plan_id, "overlap": breach.overlap_id}
        paths = breach.paths[:_SHOWN_PATHS]
        event = inbox.event(inbox.Kind.RESERVED_FILE_EDITED, editor.id, change.now, breach.scope, paths=paths, **detail)
        for session_id in (editor.id, breach.holder_id):
            change.outbox.to_session(session_id, event)
        if holder := holders.get(breach.holder_id):  # A person at the console may hold a task, and reads no inbox.
            change.outbox.notify(holder.person_id, event, holder.id)
