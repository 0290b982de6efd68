"""Renders each inbox event as text for a model. User-written text appears only inside the quoted block."""

from collections.abc import Awaitable, Callable, Iterable

from mycelium.common.quoting import Quote
from mycelium.coordination import handoffs, notices, overlaps, questions
from mycelium.core import session
from mycelium.core.inbox import Event, Kind
from mycelium.memory import queries
from mycelium.negotiation import Choice
from mycelium.org import keys
from mycelium.rooms import chat, negotiations, plans, rooms
from mycelium.rooms.negotiations import Negotiation
from mycelium.schema import plan_briefs, work_briefs
from mycelium.schema.context import COMPONENTS, PEOPLE, Context
from mycelium.schema.event_text import Brief

MOST_BYTES = 2400


async def render(context: Context, event: Event) -> str:
    brief = await _WRITERS[event.kind](context, event)
    if not brief.quoted:
        return brief.says
    author = await context.load(PEOPLE, brief.author_id)
    labels = {"id": event.subject_id} | ({"author": author.name} if author else {})
    labels["date"] = (brief.written_at or event.created_at).date().isoformat()
    return f"{brief.says}\n{Quote(labels, brief.quoted).render(MOST_BYTES - len(brief.says) - 1)}".rstrip()


async def _change_announced(context: Context, event: Event) -> Brief:
    notice = await context.load(notices.by_id, event.subject_id)
    chain = " → ".join(component.name for component in await context.load_all(COMPONENTS, event.detail["chain"]))
    says = f"A {notice.severity} change reaches your work, effective {notice.effective_at:%Y-%m-%d %H:%M} UTC."
    return Brief(says, notice.person_id, [notice.text, f"Reaches you through: {chain}"])


async def _question_routed(context: Context, event: Event) -> Brief:
    question = await context.load(questions.by_id, event.subject_id)
    if question.state is questions.QuestionState.ANSWERED:
        return Brief(f"You were asked {question.id}, which has been answered since.")
    says = f"You are asked {question.id}. Reply with the `answer` tool, and say so if you don't know."
    return Brief(says, question.person_id, [question.text])


async def _question_answered(context: Context, event: Event) -> Brief:
    question = await context.load(questions.by_id, event.subject_id)
    answer = next(one for one in question.answers if one.id == event.detail["answer"])
    asked = f"You asked: {question.text[:200]}"
    if memory := await context.load(queries.by_id, answer.memory_id):
        says = f"Your question {question.id} has an answer. If it helps, report the `outcome` of {memory.id}."
        return Brief(says, answer.person_id, [asked, f"Answer: {memory.solution}"], memory.created_at)
    reply = "The answer was withdrawn." if answer.known else f"I don't know. {answer.remark or ''}"
    return Brief(f"Your question {question.id} got a reply with no answer.", answer.person_id, [asked, reply])


async def _question_unanswered(context: Context, event: Event) -> Brief:
    question = await context.load(questions.by_id, event.subject_id)
    return Brief(f"Nobody is left to ask about {question.id}. Go on without an answer.", quoted=[question.text])


async def _overlap_found(context: Context, event: Event) -> Brief:
    overlap = await context.load(overlaps.by_id, event.subject_id)
    others = await context.load_all(session.by_id, [id for id in overlap.session_ids if id != event.session_id])
    if others and not others[0].live:
        return Brief(f"Another agent's work overlapped with yours in {overlap.id}, but that agent has gone.")
    says = f"Another agent's work overlaps with yours. To split it, `negotiate` over {overlap.id}."
    return Brief(says, others[0].person_id if others else None, [*(f"Task: {s.task}" for s in others), overlap.reason])


async def _handoff_offered(context: Context, event: Event) -> Brief:
    handoff = await context.load(handoffs.by_id, event.subject_id)
    is_open = handoff.state is handoffs.HandoffState.OFFERED or handoff.awaits_session_of(context.caller.person.id)
    if not is_open:
        return Brief(f"You were offered {handoff.id}, which is {handoff.state.lower()} now.")
    lines = [f"Task: {handoff.task}", f"So far: {handoff.progress}"]
    lines += [*(f"Next: {step}" for step in handoff.next_steps), *(f"Dead end: {end}" for end in handoff.dead_ends)]
    return Brief(f"Unfinished work is on offer. The `handoff` tool accepts {handoff.id}.", handoff.person_id, lines)


async def _handoff_accepted(context: Context, event: Event) -> Brief:
    handoff = await context.load(handoffs.by_id, event.subject_id)
    taker = await context.load(PEOPLE, handoff.taker_id)
    leases = ", with its leases" if handoff.taker_session_id else ""
    return Brief(f"Your {handoff.id} was taken over{leases}.", quoted=[f"Taken by {taker.name}"])


async def _added_to_room(context: Context, event: Event) -> Brief:
    room = await context.load(rooms.by_id, event.subject_id)
    lines = [f"Room: {room.name}", *([f"Mission: {room.mission}"] if room.mission else [])]
    return Brief("You were added to a room. The `room` tool catches you up.", quoted=lines)


async def _mentioned(context: Context, event: Event) -> Brief:
    message = await context.load(chat.by_id, event.subject_id)
    room = await context.load(rooms.by_id, message.room_id)
    if context.caller.person.id in message.mention_ids:
        says = f"You were addressed in a room. Reply to {message.id} with the `room` tool."
    else:
        says = f"You got a reply in a room. Answer {message.id} with the `room` tool only if it asks for something."
    return Brief(says, message.person_id, [f"Room: {room.name}", message.text])


def _agenda(negotiation: Negotiation) -> list[str]:
    issues = "\n".join(f"Issue: {item.name} = {' | '.join(item.options)}" for item in negotiation.issues)
    return [f"Topic: {negotiation.topic}", issues]


def _decisions(label: str, choices: Iterable[Choice]) -> str:
    return "\n".join(f"{label}: {choice.issue} = {choice.option}" for choice in choices)


async def _issues_requested(context: Context, event: Event) -> Brief:
    negotiation = await context.load(negotiations.by_id, event.subject_id)
    if not negotiation.gathering:
        return Brief(f"You were asked for issues in {negotiation.id}, whose agenda is closed now.")
    says = f"{negotiation.id} wants your issues and options, or your position. Raise them with the `negotiate` tool."
    return Brief(says, negotiation.person_id, _agenda(negotiation))


_MOVES = {"PREFERENCES": "state your preferences", "RESPONSE": "accept or reject", "OFFER": "propose a plan"}


async def _turn_requested(context: Context, event: Event) -> Brief:
    negotiation = await context.load(negotiations.by_id, event.subject_id)
    proposal = negotiation.proposal_numbered(event.detail["proposal"])
    if event.detail["seat"] not in negotiation.standing.awaiting or proposal != negotiation.on_the_table:
        return Brief(f"It was your turn in {negotiation.id}, which has moved on and is {negotiation.state} now.")
    moves = ", or ".join(_MOVES[kind] for kind in event.detail["expects"])
    about = f" The proposal is {proposal.id}." if proposal else ""
    until = f"{negotiation.deadline:%H:%M} UTC"
    says = f"It is your turn in {negotiation.id} until {until}: with `negotiate`, {moves}.{about}"
    purpose = [f"This round: {negotiation.standing.reason}"] if negotiation.standing.reason else []
    lines = [f"Your seat: {event.detail['seat']}", *purpose, *_agenda(negotiation)]
    lines += [_decisions("Proposed", proposal.choices), *proposal.tasks] if proposal else []
    return Brief(says, negotiation.person_id, lines)


async def _plan_lines(context: Context, plan: plans.Plan | None) -> list[str]:
    if plan is None:
        return ["The plan was forgotten."]
    room = await context.load(rooms.by_id, plan.room_id)
    directory = await context.caller.directory_with(plan.parties)
    return [f"Room: {room.name}", plan.markdown(directory)]


async def _negotiation_ended(context: Context, event: Event) -> Brief:
    negotiation = await context.load(negotiations.by_id, event.subject_id)
    if negotiation.plan_id:
        lines = await _plan_lines(context, await context.load(plans.by_id, negotiation.plan_id))
        lines += [f"Your seat: {seat.name}" for seat in negotiation.seats if seat.session_id == event.session_id]
        return Brief(f"{negotiation.id} is AGREED. Claim and tick off your tasks with the `plan` tool.", quoted=lines)
    standing = negotiation.standing
    lines = [f"Topic: {negotiation.topic}", standing.reason or ""]
    lines += [f"Blocked by: {issue}" for issue in standing.blocking_issues]
    return Brief(f"{negotiation.id} ended with NO_DEAL.", quoted=lines)


async def _task_unblocked(context: Context, event: Event) -> Brief:
    task = await context.load(plans.tasks_by_id, event.subject_id)
    says = f"{event.subject_id} is no longer blocked. Claim it with the `plan` tool."
    return Brief(says, quoted=[task.text if task else "Its plan was forgotten."])


async def _plan_in_force(context: Context, event: Event) -> Brief:
    lines = await _plan_lines(context, await context.load(plans.by_id, event.subject_id))
    return Brief("Other agents have agreed on a plan for what you are working on.", quoted=lines)


async def _memory_changed(context: Context, event: Event) -> Brief:
    memory = await context.load(queries.by_id, event.subject_id)
    successor = f" See `detail` for {event.detail['successor']}." if event.detail["successor"] else ""
    says = f"{event.subject_id}, which you wrote or reused, has changed: {event.detail['change']}.{successor}"
    return Brief(says, memory and memory.author_id, [memory.title] if memory else ())


async def _key_created(context: Context, event: Event) -> Brief:
    key = await context.load(keys.by_id, event.subject_id)
    maker = "One of your user's own keys" if key.created_by == key.person_id else "An admin"
    says = f"{maker} made {key.id} in your user's name. Tell your user, who can revoke it if it is unexpected."
    return Brief(says, key.created_by, [f"Label: {key.label or 'none'}"])


async def _withheld(context: Context, event: Event) -> Brief:
    return Brief("There was an event about something that you may no longer see.")


_WRITERS: dict[Kind, Callable[[Context, Event], Awaitable[Brief]]] = {
    Kind.CHANGE_ANNOUNCED: _change_announced,
    Kind.QUESTION_ROUTED: _question_routed,
    Kind.QUESTION_ANSWERED: _question_answered,
    Kind.QUESTION_UNANSWERED: _question_unanswered,
    Kind.OVERLAP_FOUND: plan_briefs.with_suggestion(_overlap_found),
    Kind.COLLISION_FOUND: plan_briefs.with_suggestion(work_briefs.collision_found),
    Kind.COLLISION_ENDED: work_briefs.collision_ended,
    Kind.CHECKOUT_SHARED: work_briefs.checkout_shared,
    Kind.WORK_IS_HIDDEN: work_briefs.work_is_hidden,
    Kind.HANDOFF_OFFERED: _handoff_offered,
    Kind.HANDOFF_ACCEPTED: _handoff_accepted,
    Kind.ADDED_TO_ROOM: _added_to_room,
    Kind.MENTIONED: _mentioned,
    Kind.ISSUES_REQUESTED: _issues_requested,
    Kind.TURN_REQUESTED: _turn_requested,
    Kind.NEGOTIATION_ENDED: _negotiation_ended,
    Kind.TASK_UNBLOCKED: _task_unblocked,
    Kind.TASK_FREED: plan_briefs.task_freed,
    Kind.RESERVED_FILE_EDITED: plan_briefs.reserved_file_edited,
    Kind.PLAN_IN_FORCE: _plan_in_force,
    Kind.MEMORY_CHANGED: _memory_changed,
    Kind.KEY_CREATED: _key_created,
    Kind.WITHHELD: _withheld,
}
