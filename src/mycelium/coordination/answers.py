"""`answer`: a reply reaches everyone who asked and, unless it is "I don't know", becomes memory."""

import re
from datetime import timedelta

from mycelium.common import limits
from mycelium.common.errors import InputError
from mycelium.common.ids import new_id
from mycelium.common.scrubbing import scrub_query
from mycelium.coordination import escalation
from mycelium.coordination.questions import Answer, KnownQuestion, QuestionState, RouteState
from mycelium.core import inbox
from mycelium.core.activity import ActivityKind
from mycelium.core.caller import Caller
from mycelium.gate import Change, Command, Raw, Result, mutation, optional, required
from mycelium.gate.fields import Future, LongRemark, OwnSession
from mycelium.graph import Step
from mycelium.memory import queries
from mycelium.memory.records import Memory, MemoryKind
from mycelium.memory.storage import NewMemory, origin_fields, store

_ABOUT_THE_PRESENT = re.compile(
    r"\b(right now|currently|at the moment|today|tonight|tomorrow|yesterday|this (morning|afternoon|evening|week)"
    r"|(is|'s) on[- ]call|(is|are) (any|some)(one|body) \w+ing|(now|yet)\s*\?)",
    re.I,
)
_PRESENT_ANSWER_LIFETIME = timedelta(hours=2)

_ADD = Step(
    "answer.add",
    """
    MATCH (q:Question {id: $answer.question_id}) MATCH (p:Person {id: $answer.person_id})
    CREATE (p)-[:GAVE]->(a:Answer)-[:ANSWERS]->(q)
    SET a = $answer
    WITH a MATCH (m:Memory {id: coalesce(a.memory_id, 'none')})
    CREATE (a)-[:BECAME]->(m)
    """,
)


class GiveAnswer(Command):
    """A reply to a question."""

    question: KnownQuestion = required("The question.", alias="question_id")
    session: OwnSession | None = optional("Your session. A person may answer without one.", alias="session_id")
    known: bool = optional('False for "I don\'t know".', default=True)
    text: LongRemark = optional("The answer.")
    expires_at: Future | None = optional(
        'When the answer expires. By default never or, for a question about the present ("right now"), in 2 hours.'
    )

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        if raw["known"] and not scrub_query(raw.get("text", "")[: limits.LONG_TEXT]).strip():
            return [InputError.at("text", code="EMPTY", message="Give the answer in `text`, or say `known: false`.")]
        return []


@mutation()
async def answer(change: Change, command: GiveAnswer) -> Result:
    caller, question = change.caller, command.question
    question.require_text()
    if await _is_repeat(caller, command):
        return {"question": question.id}
    given = Answer(
        id=new_id("answer"),
        created_at=change.now,
        question_id=question.id,
        person_id=caller.person.id,
        session_id=command.session.id if command.session else None,
        known=command.known,
        memory_id=await _remember(change, command) if command.known else None,
        remark=None if command.known else command.text,
    )
    change.do(_ADD, answer=given)
    escalation.notify_askers(change, question, inbox.Kind.QUESTION_ANSWERED, answer=given.id)
    settled = [escalation.reply_token(question.id, caller.person.id)]
    if given.known:
        settled += [question.id, *(escalation.reply_token(question.id, id) for id in question.awaited_ids)]
    change.outbox.settle(*settled)
    kind = ActivityKind.QUESTION_ANSWERED if given.known else ActivityKind.QUESTION_DECLINED
    change.log(kind, question.id, question.scope)

    state = QuestionState.ANSWERED if given.known else question.state
    question = question.model_copy(update={"answers": (*question.answers, given), "state": state})
    question = escalation.with_route_state(question, [caller.person.id], RouteState.REPLIED)
    await escalation.save_and_reroute(change, question)
    return {"question": question.id}


async def _is_repeat(caller: Caller, command: GiveAnswer) -> bool:
    own = [one for one in command.question.answers if one.person_id == caller.person.id]
    if not command.known:
        return any(not one.known for one in own)
    memories = await queries.by_id(caller, [one.memory_id for one in own if one.memory_id])
    return any(memory.solution == command.text for memory in memories.values())


async def _remember(change: Change, command: GiveAnswer) -> str:
    caller, question = change.caller, command.question
    components = [caller.directory.components[id] for id in question.component_ids]
    default_expiry = change.now + _PRESENT_ANSWER_LIFETIME if _ABOUT_THE_PRESENT.search(question.text) else None
    memory = Memory(
        id=new_id("memory"),
        created_at=change.now,
        kind=MemoryKind.ANSWER,
        problem=question.text,
        solution=command.text or "",
        expires_at=command.expires_at or default_expiry,
        **origin_fields(caller.person, question.scope, components, command.session),
    )
    await store(change, [NewMemory(memory, ("questionId",))])
    return memory.id
