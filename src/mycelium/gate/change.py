"""Optimistic transactions: read, decide in Python, then write in one query that rechecks the reads. Retry on a race."""

import asyncio
import random
from collections import defaultdict
from collections.abc import Awaitable, Callable, Hashable, Iterable
from contextlib import AsyncExitStack
from dataclasses import replace
from datetime import datetime, timedelta
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from mycelium.common.errors import Unavailable
from mycelium.common.ids import new_id, new_secret
from mycelium.core import activity, directory
from mycelium.core.activity import Activity, ActivityKind
from mycelium.core.caller import Caller
from mycelium.core.outbox import Outbox
from mycelium.gate import receipts
from mycelium.gate.receipts import AccessChange, Fact, Receipt, Removal
from mycelium.gate.targets import Targets
from mycelium.graph import Graph, Transaction

T = TypeVar("T")

_ATTEMPTS = 40
_AT_ONCE = 4


class _Queue:
    """Limits how many changes with the same name run at once, for one graph on one worker."""

    def __init__(self) -> None:
        self.deciding = asyncio.Semaphore(_AT_ONCE)
        self.retrying = asyncio.Lock()


_queues: WeakKeyDictionary[Graph, dict[str, _Queue]] = WeakKeyDictionary()


class Change(Transaction):
    """A transaction made for a caller, which also sends inbox events, logs activity and wakes subscribers."""

    def __init__(self, name: str, caller: Caller, kept: dict[Hashable, Any] | None = None) -> None:
        defaults = caller.query_defaults()
        super().__init__(name, defaults)
        self.caller = caller
        self.now: datetime = defaults["now"]
        self.outbox = Outbox(caller, self)
        self._activity: list[Activity] = []
        self.wakes: set[str] = set()
        """Ids whose subscribers to wake after the commit. Sessions that get an event are added automatically."""
        self.make_secret: Callable[[], str] = new_secret
        self.secret: str | None = None
        self.after_commit: list[Callable[[], Awaitable[None]]] = []
        """Jobs to run after the commit. A crash can skip them, so the janitor must be able to do the same work."""
        self.removals: list[Removal] = []
        """What was scrubbed from the input, for the receipt."""
        self.targets = Targets()
        self._access_changes: list[AccessChange] = []
        self._has_receipt = False
        self.assumes_directory = False
        self._directory_changed = False
        self.alters_own_scopes = False
        self._kept = {} if kept is None else kept

    async def once(self, key: Hashable, read: Callable[[], Awaitable[T]]) -> T:
        """Run a costly read that no guard depends on, and keep its result for this change's retries."""
        if key not in self._kept:
            self._kept[key] = await read()
        result: T = self._kept[key]
        return result

    def log(
        self, kind: ActivityKind, subject_id: str, scope: str, person_id: str | None = None, room_id: str | None = None
    ) -> None:
        """Add an item to the org's activity feed, attributed to the caller unless `person_id` is given."""
        facts = {"subject_id": subject_id, "scope": scope, "person_id": person_id or self.caller.person.id}
        at = self.now + timedelta(microseconds=len(self._activity))  # `activity.APPEND` needs rising times.
        self._activity.append(Activity(id=new_id("activity"), created_at=at, kind=kind, room_id=room_id, **facts))
        self.wakes.update(filter(None, (self.caller.org.id, room_id)))

    def log_access(self, action: str, /, **facts: Fact) -> None:
        """Record a change of who may do or see what, as in `log_access("key.created", key=id, person=id, role=role)`.

        The receipt lists it, and is kept for `access_retention_days`. A change made outside a mutation gets a receipt
        for it. Call this only if something changed, and pass only ids and settings: no hidden text, and no secret.
        """
        self._access_changes.append(AccessChange.of(action, **facts))

    def touch(self, *ids: str) -> None:
        """Name targets that the caller may know of, and that are in neither the input nor the result."""
        self.targets.name(ids)

    def add_receipt(self, **fields: Any) -> Receipt:
        """Store a receipt with this change. Call it after the last step, since it takes targets from the steps."""
        caller, self._has_receipt = self.caller, True
        receipt = receipts.new_receipt(
            self.name,
            caller.person.id,
            self.now,
            key_id=caller.key_id,
            named=self.targets.named,
            also_written=self.targets.also_written((given for _, given in self._steps), caller.person.id),
            access_changes=self._access_changes,
            removals=receipts.by_field(self.removals),
            **fields,
        )
        receipts.store(self, receipt, in_registry=receipts.is_operators(caller))
        return receipt

    def lend_scopes(self, scopes: Iterable[str]) -> None:
        """Let the change read what has these scopes, even if the caller may not. It must return none of that."""
        self.caller = replace(self.caller, extra_scopes=tuple({*self.caller.extra_scopes, *scopes}))

    def issue_secret(self) -> str:
        """Generate a secret to return to the caller with the result. Only its digest is ever stored."""
        self.secret = self.make_secret()
        return self.secret

    def assume_directory(self) -> None:
        """Commit only if the directory (people, teams and components) is still at the version that the caller read."""
        if not self.assumes_directory:
            self.assumes_directory = True
            self.require(directory.UNCHANGED, version=self.caller.directory.version)

    def mark_directory_changed(self) -> None:
        """Raise the directory's version, so that workers reload it. Needed by a write to a directory entry."""
        self.assume_directory()
        if not self._directory_changed:
            self._directory_changed = True
            self.do(directory.MARK_CHANGED)

    async def commit(self) -> bool:
        if self._access_changes and not self._has_receipt:
            self.add_receipt()
        self.wakes.update(await self.outbox.flush())
        self.do_each(activity.APPEND, self._activity)
        if self.is_empty:
            return True
        # Shielded, so that a client disconnecting between the write and the wake-up does not delay others' events.
        return await asyncio.shield(self._write_and_wake())

    async def _write_and_wake(self) -> bool:
        committed = await self.caller.graph.commit(self)
        if committed and self.wakes:
            await self.caller.services.wake(sorted(self.wakes))
        return committed


async def transact(name: str, caller: Caller, decide: Callable[[Change], Awaitable[T]]) -> T:
    """Run `decide` and commit its change. If a guard fails, run it again on fresh data, up to `_ATTEMPTS` times.

    Only `_AT_ONCE` calls of one name run concurrently, so their reads are still fresh at commit. Calls that lost a race
    retry one at a time, so that they do not keep colliding.
    """
    queue = _queues.setdefault(caller.graph, defaultdict(_Queue))[name]
    kept: dict[Hashable, Any] = {}
    async with AsyncExitStack() as turn:
        await turn.enter_async_context(queue.deciding)
        for attempt in range(_ATTEMPTS):
            change = Change(name, caller, kept)
            result = await decide(change)
            if await change.commit():
                await turn.aclose()
                for job in change.after_commit:
                    await job()
                return result
            if attempt == 0:
                await turn.enter_async_context(queue.retrying)
            else:
                await asyncio.sleep(random.uniform(0, 0.002 * attempt))
            if change.assumes_directory:
                caller = await caller.refreshed()
    raise Unavailable("Too many other writes are changing the same things. Nothing was stored; try again.")
