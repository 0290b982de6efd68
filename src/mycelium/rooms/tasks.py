"""The work on a plan's tasks: each is claimed by one session, and ticked off."""

from mycelium.common.errors import Forbidden, Rejected
from mycelium.core import session
from mycelium.gate import Change, Command, Result, mutation, optional, required
from mycelium.gate.fields import InSession
from mycelium.rooms import rooms
from mycelium.rooms.plans import KnownTask, Plan, Task, save_tasks


class TaskCommand(Command):
    """A task of a plan that is in force."""

    plan: KnownTask = required("The task.", alias="task_id")

    def current(self) -> tuple[Plan, Task]:
        if self.plan.successor_id:
            raise Rejected.at("taskId", code="SUPERSEDED", message="Its plan was renegotiated. Read the room's plans.")
        return self.plan, self.plan.task


async def _save(change: Change, plan: Plan, before: Task, **changes: object) -> Result:
    await save_tasks(change, plan, [before.model_copy(update=changes)])
    return {"task": before.id, "plan": plan.id}


class ClaimTask(TaskCommand, InSession):
    """A task to start on. One live session at a time can hold it."""


@mutation()
async def claim_task(change: Change, command: ClaimTask) -> Result:
    """Another session's claim blocks this one only while that session is live."""
    caller, (plan, task) = change.caller, command.current()
    if task.owner_id not in (None, caller.person.id):
        raise Forbidden(f"The agreement gives this task to {caller.directory.people[task.owner_id or ''].name}.")
    if task.seat and task.owner_session_id not in (None, command.session.id):
        meant = await session.by_id(caller, [task.owner_session_id or ""])
        if any(one.live for one in meant.values()):
            raise Forbidden(f"The agreement gives this task to your other session, {task.owner_session_id}.")
    if task.done:
        raise Rejected.at("taskId", code="TAKEN", message="This task is done.")
    if waits_for := plan.blockers(task):
        message = f"This task waits for: {'; '.join(earlier.text for earlier in waits_for)}."
        raise Rejected.at("taskId", code="BLOCKED", message=message)
    if task.claimant_id and task.claimant_session_id != command.session.id:
        holders = await session.by_id(caller, [task.claimant_session_id or ""])
        if all(holder.live for holder in holders.values()):  # A claimant hidden from the caller counts as live.
            name = caller.directory.people[task.claimant_id].name
            raise Rejected.at("taskId", code="TAKEN", message=f"A session of {name}'s has claimed this task.")
    claim = {"claimant_id": caller.person.id, "claimant_session_id": command.session.id, "freed": False}
    if task.freed and task.left_by_id == caller.person.id:
        claim |= {"owner_id": caller.person.id, "owner_session_id": command.session.id}
    return await _save(change, plan, task, **claim)


@mutation()
async def release_task(change: Change, command: TaskCommand) -> Result:
    caller, (plan, task) = change.caller, command.current()
    if task.claimant_id and not caller.is_self_or_admin(task.claimant_id):
        raise Forbidden("Only whoever claimed a task, or an admin, may release it.")
    return await _save(change, plan, task, claimant_id=None, claimant_session_id=None)


class CompleteTask(TaskCommand):
    """A task to tick off. Those who were waiting for it are told."""

    done: bool = optional("False reopens the task.", default=True)


@mutation()
async def complete_task(change: Change, command: CompleteTask) -> Result:
    caller, (plan, task) = change.caller, command.current()
    room = (await rooms.by_id(caller, [plan.room_id]))[plan.room_id]
    if not room.has(caller.person.id) and caller.person.id not in (task.owner_id, task.claimant_id):
        raise Forbidden("Only the room's members and whoever holds a task may tick it off.")
    return await _save(change, plan, task, done=command.done)
