"""Plans and their tasks: reading them, and storing what changes."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Annotated

from pydantic import AfterValidator, Field, computed_field

from mycelium.common.ids import only_ids
from mycelium.coordination import leases
from mycelium.core import inbox, session
from mycelium.core.activity import ActivityKind
from mycelium.core.caller import Caller
from mycelium.core.directory import Directory
from mycelium.core.session import SessionState
from mycelium.gate import Change, Lookup
from mycelium.graph import Guard, Packed, Read, Record, Step, Time, Unchanged
from mycelium.negotiation.plan import checklist

IN_FORCE_FOR = timedelta(days=30)
"""How long after its last change a plan is still shown to sessions whose work it concerns."""

_RETURN = "RETURN properties(n) AS node, [(n)-[:HAS_TASK]->(t:Task) | properties(t)] AS tasks"
_BY_ID = Read("plan.by_id", f"MATCH (n:Plan) WHERE n.id IN $ids\n{_RETURN}")
_BY_MEMORY = Read("plan.by_memory", f"MATCH (m:Memory)<-[:BECAME]-(n:Plan) WHERE m.id IN $ids\n{_RETURN}")
_BY_TASK = Read(
    "plan.by_task", f"MATCH (n:Plan)-[:HAS_TASK]->(one:Task) WHERE one.id IN $ids\nWITH DISTINCT n\n{_RETURN}"
)
_IN_FORCE = "\n    MATCH (p:Plan) WHERE p.room_id IN $rooms AND p.successor_id IS NULL"
_OF_ROOMS = Read(
    "plan.of_rooms",
    f"""{_IN_FORCE}
    WITH p MATCH (r:Room {{id: p.room_id}})
    WITH r, p ORDER BY coalesce(p.id = r.plan_id, false) DESC, p.created_at DESC
    RETURN r.id AS room, collect(p.id) AS ids
    """,
)
NEWLY_IN_FORCE = Guard("plan.newly_in_force", f"{_IN_FORCE} AND NOT p.id IN $ids")
_OPEN_IN_SESSION = Read(
    "task.open_in_session",
    """
    OPTIONAL MATCH (s:Session {id: $session})-[:WORKS_IN]->(w:Work)
    WITH collect(w.id) AS works
    MATCH (p:Plan) WHERE p.stands_until > $now AND p.successor_id IS NULL
    MATCH (p)-[:HAS_TASK]->(t:Task)
    WHERE NOT t.done AND (coalesce(t.claimant_session_id, t.owner_session_id, '') = $session
          OR (t.claimant_id IS NULL AND t.work_id IN works))
    RETURN properties(t) AS node ORDER BY p.created_at, t.position LIMIT 100
    """,
)
_AS_READ = Unchanged("plan.as_read", "Plan", "version")
_UPDATE = Step("plan.update", "MATCH (p:Plan {id: $plan}) SET p += $changes")
_SAVE_TASK = Step("task.save", "MATCH (t:Task {id: $task.id}) SET t = $task")


class Task(Record):
    position: int
    text: str
    owner_id: str | None = None
    owner_session_id: str | None = None
    seat: str | None = None
    """The seat's name. Set only if the owner had several seats, to tell their agents apart."""
    after_ids: tuple[str, ...] = ()
    claimant_id: str | None = None
    claimant_session_id: str | None = None
    done: bool = False
    files: tuple[str, ...] = ()
    """What is its owner's alone while the task is ready."""
    work_id: str | None = None
    """The task is done when this work is merged."""
    freed: bool = False
    """Whether whoever had it has left. Until someone claims it, it has no owner and holds up nothing."""
    left_by_id: str | None = None

    @property
    def session_id(self) -> str | None:
        return self.claimant_session_id or self.owner_session_id

    def as_freed(self) -> "Task":
        """Who had it is kept, so that they hear when it can start, in case they come back."""
        nobody = dict.fromkeys(("owner_id", "seat", "claimant_id", "claimant_session_id"))
        had = {"left_by_id": self.claimant_id or self.owner_id, "owner_session_id": self.session_id}
        return self.model_copy(update=nobody | had | {"freed": True})


class Plan(Record):
    room_id: str
    negotiation_id: str
    memory_id: str
    scope: str
    topic: str
    parties: Packed[dict[str, str | None]]
    """The people who are bound by it, each with the session that agreed."""
    component_ids: tuple[str, ...]
    files: tuple[str, ...] = ()
    """The files or patterns that it is about."""
    sessions_at_work: tuple[str, ...] = ()
    """The sessions of the seats that stand for a piece of work. See `Seat.is_at_work`."""
    is_drafted: bool = False
    """Whether its tasks are a drafted strategy's. Its leases then pass from each task to the next."""
    stands_until: Time  # Until when new sessions get `PlanInForce`. See `IN_FORCE_FOR`.
    successor_id: str | None = None
    version: int = 1
    tasks: Annotated[tuple[Task, ...], AfterValidator(lambda all: sorted(all, key=lambda t: t.position))] = Field(
        exclude=True
    )

    @computed_field  # type: ignore[prop-decorator]
    @property
    def person_ids(self) -> list[str]:
        """Its parties, and whoever has claimed a task. This and `has_open_tasks` are stored, for their indexes."""
        return sorted({*self.parties, *(task.claimant_id for task in self.tasks if task.claimant_id)})

    @computed_field  # type: ignore[prop-decorator]
    @property
    def has_open_tasks(self) -> bool:
        return any(not task.done for task in self.tasks)

    def markdown(self, directory: Directory) -> str:
        people = directory.people
        return checklist(
            self.topic, [(t.text, t.seat or (t.owner_id and people[t.owner_id].name), t.done) for t in self.tasks]
        )

    def blockers(self, task: Task) -> list[Task]:
        """A freed task holds up nothing itself, but those after it still wait for what it waited for."""
        found: dict[str, Task] = {}
        awaited = set(task.after_ids)
        for earlier in reversed(self.tasks):
            if earlier.id in awaited and not earlier.done:
                if earlier.freed:
                    awaited.update(earlier.after_ids)
                else:
                    found[earlier.id] = earlier
        return list(reversed(found.values()))

    @property
    def ready(self) -> list[Task]:
        return [task for task in self.tasks if not (task.done or task.freed or self.blockers(task))]


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Plan]:
    return await caller.by_id(Plan, _BY_ID, ids)


async def by_memory_id(caller: Caller, memory_ids: Sequence[str]) -> dict[str, Plan]:
    return {plan.memory_id: plan for plan in (await caller.by_id(Plan, _BY_MEMORY, memory_ids)).values()}


async def ids_in_rooms(caller: Caller, room_ids: Sequence[str]) -> dict[str, list[str]]:
    """Each room's plans that were not renegotiated: its main plan, then the others, newest first."""
    found = {row["room"]: row["ids"] for row in await caller.read(_OF_ROOMS, rooms=only_ids(room_ids))}
    return {id: found.get(id, []) for id in room_ids}


async def in_room(caller: Caller, room_id: str) -> list[Plan]:
    ids = (await ids_in_rooms(caller, [room_id]))[room_id]
    found = await by_id(caller, ids)
    return [found[id] for id in ids if id in found]


KnownPlan = Annotated[Plan, Lookup("plan", by_id, _AS_READ)]


class PlanWithTask(Plan):
    """A plan that was looked up by one of its tasks. The plan's version guards all of its tasks."""

    task: Task


async def _by_task(caller: Caller, task_ids: Sequence[str]) -> dict[str, PlanWithTask]:
    found = await caller.records(Plan, _BY_TASK, ids=only_ids(task_ids))
    return {task.id: PlanWithTask(**dict(plan), task=task) for plan in found for task in plan.tasks}


KnownTask = Annotated[PlanWithTask, Lookup("task", _by_task, _AS_READ)]


async def tasks_by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Task]:
    return {id: plan.task for id, plan in (await _by_task(caller, ids)).items()}


async def blockers(caller: Caller, task_ids: Sequence[str]) -> dict[str, list[Task]]:
    found = await _by_task(caller, task_ids)
    return {id: found[id].blockers(found[id].task) if id in found else [] for id in task_ids}


async def open_tasks(caller: Caller, session_id: str) -> list[Task]:
    found = await session.by_id(caller, [session_id])
    return await caller.records(Task, _OPEN_IN_SESSION, session=session_id) if found else []


def update(change: Change, plan: Plan, **changes: object) -> None:
    change.assume(_AS_READ, plan)
    change.do(_UPDATE, plan=plan.id, changes=changes | {"version": plan.version + 1})


async def save_tasks(change: Change, before: Plan, tasks: Sequence[Task]) -> None:
    """Store tasks that have changed, tell those who were waiting for them, and pass the plan's leases on."""
    changed = {task.id: task for task in tasks if task not in before.tasks}
    if not changed:
        return
    after = before.model_copy(update={"tasks": [changed.get(task.id, task) for task in before.tasks]})
    is_progress = any(task.done or not task.freed for task in changed.values())
    stands_until = change.now + IN_FORCE_FOR if is_progress else before.stands_until
    update(change, before, stands_until=stands_until, person_ids=after.person_ids, has_open_tasks=after.has_open_tasks)
    for task in changed.values():
        change.do(_SAVE_TASK, task=task)
        by = change.caller.person.id if change.caller.key_id else min(before.parties)
        change.log(ActivityKind.TASK_CHANGED, task.id, before.scope, by, room_id=before.room_id)
    for later in (task for task in after.tasks if not task.done):
        waited_for = [changed[task.id] for task in before.blockers(later) if task.id in changed]
        for task in waited_for:
            if task.freed and not task.done and not later.freed:
                _tell(change, after, later, inbox.Kind.TASK_FREED, task)
        if any(task.done for task in waited_for) and not after.blockers(later):
            _tell(change, after, later, inbox.Kind.TASK_UNBLOCKED, later)
    if after.is_drafted and after.ready != before.ready:
        await lease_ready_tasks(change, after, after.id)
    elif left := [task.owner_session_id for task in changed.values() if task.freed and task.owner_session_id]:
        change.do(leases.RELEASE_AWARDED_TO, plan=after.id, sessions=left)


def _tell(change: Change, plan: Plan, waiting: Task, kind: inbox.Kind, subject: Task) -> None:
    """Tell whoever has the waiting task or, if nobody has, all the parties."""
    event = inbox.event(kind, subject.id, change.now, plan.scope, plan=plan.id)
    holder_id = waiting.claimant_id or waiting.owner_id or waiting.left_by_id
    recipients = {holder_id: waiting.session_id} if holder_id else plan.parties
    for person_id, session_id in recipients.items():
        is_at_work = session_id in plan.sessions_at_work
        change.outbox.to_session_or_person(
            session_id, person_id, event.about_work_of(session_id if is_at_work else None)
        )


async def lease_ready_tasks(change: Change, plan: Plan, replacing_id: str | None, shared: Sequence[str] = ()) -> None:
    """Lease the files of the tasks that can be worked on, so that nobody holds a file while waiting."""
    await award(change, plan, [(task.session_id, task.files) for task in plan.ready], replacing_id, shared)


async def award(
    change: Change,
    plan: Plan,
    won: Sequence[tuple[str | None, Sequence[str]]],
    replacing_id: str | None,
    shared: Sequence[str] = (),
) -> None:
    """Award the plan's leases, only among sessions with the room's scope. A more visible lease would leak the plan."""
    ids = {*plan.parties.values(), *(task.session_id for task in plan.tasks), *plan.sessions_at_work}
    sessions = await session.by_id(change.caller, sorted(filter(None, ids)))
    among = {id: s for id, s in sessions.items() if s.state is not SessionState.ENDED and s.scope == plan.scope}
    awards = [(among[id], files) for id, files in won if id and id in among and files]
    await leases.award(change, awards, list(among.values()), plan.id, replacing_id, shared)
