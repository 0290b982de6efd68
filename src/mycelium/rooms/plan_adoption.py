"""Turning an agreement into a plan. Its tasks, memory and leases are written in the same change as the last move."""

from collections.abc import Iterator, Sequence

from mycelium.common.ids import fold, new_id
from mycelium.coordination import overlaps
from mycelium.core.caller import Caller
from mycelium.core.directory import Directory, Person
from mycelium.core.visibility import scopes_of
from mycelium.gate import Change
from mycelium.graph import Step
from mycelium.memory import queries
from mycelium.memory.records import Memory, MemoryKind
from mycelium.memory.storage import NewMemory, origin_fields, store
from mycelium.negotiation import Choice
from mycelium.negotiation.plan import decision_summary, named_in
from mycelium.rooms import negotiations, plans
from mycelium.rooms.agenda import Item
from mycelium.rooms.negotiations import Negotiation, Seat, session_ids
from mycelium.rooms.plans import Plan, Task
from mycelium.rooms.strategies import Strategy
from mycelium.search.same_wording import same_wording

_ADD = Step(
    "plan.add",
    """
    MATCH (n:Negotiation {id: $plan.negotiation_id}) MATCH (m:Memory {id: $plan.memory_id})
    CREATE (n)-[:AGREED]->(p:Plan)-[:BECAME]->(m)
    SET p = $plan
    WITH p UNWIND $tasks AS task
    CREATE (p)-[:HAS_TASK]->(t:Task)
    SET t = task
    """,
)
_MAKE_MAIN = Step("plan.make_main", "MATCH (r:Room {id: $room}) SET r.plan_id = $plan")

Decided = tuple[Item, Choice, Seat | None]
"""An issue, the option chosen for it, and the seat that owns the resulting task, if any."""


async def adopt(change: Change, negotiation: Negotiation) -> str:
    """Store the agreement as a plan of the room, replacing any plan that it renegotiates. Returns the plan's id."""
    caller, directory = change.caller, change.caller.directory
    in_force = await plans.in_room(caller, negotiation.room_id)
    change.forbid(plans.NEWLY_IN_FORCE, rooms=[negotiation.room_id], ids=[plan.id for plan in in_force])
    replaceable = [plan for plan in in_force if not absent_parties(directory, plan, negotiation)]
    earlier = await _renegotiated(caller, negotiation, replaceable)

    decided = list(_decided(directory, negotiation))
    agreed = zip(negotiation.issues, negotiation.standing.agreement or (), strict=True)
    strategy = next(filter(None, (item.strategy(choice.option) for item, choice in agreed)), None)
    drafted = _strategy_tasks(change, negotiation, strategy) if strategy else []
    plan = Plan(
        id=new_id("plan"),
        created_at=change.now,
        room_id=negotiation.room_id,
        negotiation_id=negotiation.id,
        memory_id=new_id("memory"),
        scope=negotiation.scope,
        topic=negotiation.topic,
        parties={seat.person_id: seat.session_id for seat in negotiation.bound},
        component_ids=tuple(dict.fromkeys([*negotiation.component_ids, *(earlier.component_ids if earlier else ())])),
        stands_until=change.now + plans.IN_FORCE_FOR,
        files=tuple(dict.fromkeys([*await _files(caller, negotiation), *(earlier.files if earlier else ())])),
        sessions_at_work=tuple(session_ids([seat for seat in negotiation.bound if seat.is_at_work])),
        is_drafted=bool(strategy),
        tasks=_keeping_finished(drafted, _tasks(change, negotiation, decided), earlier.tasks if earlier else ()),
    )
    standing, components = negotiation.standing, [directory.components[id] for id in plan.component_ids]
    agreed_by = [directory.people[id].name for id in plan.parties]
    memory = Memory(
        id=plan.memory_id,
        created_at=change.now,
        kind=MemoryKind.PLAN,
        room_id=plan.room_id,
        problem=plan.topic,
        solution=plan.markdown(directory)
        + decision_summary(negotiation.table.issues, standing.agreement or (), standing.alternatives, agreed_by),
        supersedes_ids=tuple(await queries.by_id(caller, [earlier.memory_id]) if earlier else ()),
        **origin_fields(directory.people[negotiation.person_id], plan.scope, components),
    )
    await store(change, [NewMemory(memory, ("negotiationId",), "The plan was renegotiated.")])
    if earlier:
        plans.update(change, earlier, successor_id=plan.id, stands_until=change.now)
    change.do(_ADD, plan=plan, tasks=plan.tasks)
    if not in_force or in_force[0] in replaceable:  # The main plan stays while people with no seat here work on it.
        change.do(_MAKE_MAIN, room=plan.room_id, plan=plan.id)
    if strategy:
        await plans.lease_ready_tasks(change, plan, earlier.id if earlier else None, strategy.shared)
    else:
        won = [(seat.session_id, item.files) for item, _, seat in decided if seat]
        await plans.award(change, plan, won, earlier.id if earlier else None)
    return plan.id


def absent_parties(directory: Directory, plan: Plan, negotiation: Negotiation) -> list[Person]:
    """The plan's parties who have no seat in `negotiation`, and so block replacing it. Empty if every task is done."""
    if not plan.has_open_tasks:
        return []
    absent = plan.parties.keys() - {seat.person_id for seat in negotiation.seats}
    return [directory.people[id] for id in sorted(absent) if _can_work(directory.people[id], negotiation)]


async def _renegotiated(caller: Caller, negotiation: Negotiation, candidates: Sequence[Plan]) -> Plan | None:
    """The plan that the negotiation replaces: the one it names, or one with the same topic, or overlap and issues."""
    if named := negotiation.renegotiates_id:
        while (plan := (await plans.by_id(caller, [named])).get(named)) and plan.successor_id:
            named = plan.successor_id  # Another negotiation replaced it first, so follow the chain.
        return next((plan for plan in candidates if plan.id == named), None)

    held = await negotiations.by_id(caller, [plan.negotiation_id for plan in candidates if negotiation.overlap_id])

    def is_renegotiated(plan: Plan) -> bool:
        if not negotiation.topic_is_generated and same_wording(plan.topic, negotiation.topic):
            return True
        earlier = held.get(plan.negotiation_id)
        if earlier is None or earlier.overlap_id != negotiation.overlap_id:
            return False
        if negotiation.topic_is_generated and earlier.topic == negotiation.topic:
            return True
        if all(any(item.strategies for item in each.issues) for each in (earlier, negotiation)):
            return True
        # With a different topic, one shared issue is not enough: a name like "When" fits any negotiation.
        before, now = ({fold(item.name) for item in each.issues} for each in (earlier, negotiation))
        return len(before & now) > 1 and (now <= before or before <= now)

    return next(filter(is_renegotiated, candidates), None)


def _can_work(person: Person, negotiation: Negotiation) -> bool:
    return person.active and negotiation.scope in scopes_of(person)


def _able_seats(directory: Directory, negotiation: Negotiation) -> dict[str, Seat]:
    return {seat.name: seat for seat in negotiation.bound if _can_work(directory.people[seat.person_id], negotiation)}


def _decided(directory: Directory, negotiation: Negotiation) -> Iterator[Decided]:
    """Pair each issue with its decision. A task has no owner if the person named was dropped or has lost access."""
    everyone, able = [seat.name for seat in negotiation.seats], _able_seats(directory, negotiation)
    for item, choice in zip(negotiation.issues, negotiation.standing.agreement or (), strict=True):
        if item.strategy(choice.option):
            continue
        name = named_in(choice.option, everyone)
        if name or not item.task:  # A drafted issue that chose "nobody" makes no task.
            yield item, choice, able.get(name or "")


def _tasks(change: Change, negotiation: Negotiation, decided: Sequence[Decided]) -> list[Task]:
    """Make the tasks, in dependency order. Each waits for its issue's `after`, and for whoever goes first."""
    first = next((seat for item, _, seat in decided if item.orders), None)
    work = [(new_id("task"), item, choice, seat) for item, choice, seat in decided if not item.orders]
    ids = {fold(item.name): id for id, item, _, _ in work}
    leading = [id for id, item, _, seat in work if first and seat == first and item.task]
    tasks = [
        _owned_by(negotiation, seat, change, id, item.task or f"{choice.issue}: {choice.option}").model_copy(
            update={
                "files": item.files,
                "after_ids": (
                    *(ids[fold(name)] for name in item.after if fold(name) in ids),
                    *(leading if item.task and seat != first else ()),
                ),
            }
        )
        for id, item, choice, seat in work
    ]
    ordered: dict[str, Task] = {}
    while ready := [task for task in tasks if task.id not in ordered and ordered.keys() >= set(task.after_ids)]:
        ordered[ready[0].id] = ready[0]
    return [*ordered.values(), *(task.model_copy(update={"after_ids": ()}) for task in tasks if task.id not in ordered)]


def _keeping_finished(drafted: Sequence[Task], tasks: Sequence[Task], earlier: Sequence[Task]) -> tuple[Task, ...]:
    """Drafted tasks come from the work as it is now, so they are open even if one of the same text was done."""
    finished = {task.text: task for task in earlier if task.done}
    agreed_again = {task.text for task in (*drafted, *tasks)}
    kept = [
        task.model_copy(update={"id": new_id("task"), "after_ids": ()})
        for text, task in finished.items()
        if text not in agreed_again
    ]
    current = [task.model_copy(update={"done": task.text in finished}) for task in tasks]
    return tuple(task.model_copy(update={"position": n}) for n, task in enumerate([*kept, *drafted, *current]))


def _strategy_tasks(change: Change, negotiation: Negotiation, strategy: Strategy) -> list[Task]:
    able, ids = _able_seats(change.caller.directory, negotiation), [new_id("task") for _ in strategy.tasks]
    return [
        _owned_by(negotiation, able.get(draft.seat), change, id, draft.text).model_copy(
            update={
                "after_ids": tuple(ids[position] for position in draft.after),
                "files": draft.files,
                "work_id": draft.work_id,
                "freed": draft.seat not in able,
            }
        )
        for id, draft in zip(ids, strategy.tasks, strict=True)
    ]


def _owned_by(negotiation: Negotiation, seat: Seat | None, change: Change, id: str, text: str) -> Task:
    task = Task(id=id, created_at=change.now, position=0, text=text)
    if seat is None:
        return task
    has_several = sum(each.person_id == seat.person_id for each in negotiation.seats) > 1
    owner = {"owner_id": seat.person_id, "owner_session_id": seat.session_id}
    return task.model_copy(update=owner | {"seat": seat.name if has_several else None})


async def _files(caller: Caller, negotiation: Negotiation) -> tuple[str, ...]:
    found = await overlaps.by_id(caller, [negotiation.overlap_id]) if negotiation.overlap_id else {}
    contested = [path for overlap in found.values() for path in overlap.files]
    return tuple(dict.fromkeys([*contested, *(path for item in negotiation.issues for path in item.files)]))
