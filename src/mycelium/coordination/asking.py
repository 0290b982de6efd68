"""`ask` and `answer`: memory first, then people; and an answer becomes memory."""

from pydantic import Field

from mycelium import inbox
from mycelium.caller import Caller
from mycelium.coordination.questions import Answer, KnownQuestion, Question, QuestionState
from mycelium.coordination.routing import next_routes
from mycelium.errors import InputError
from mycelium.gate import Change, Raw, Result, mutation
from mycelium.gate.fields import Distinct, InSession, KnownComponent, LongRemark, LongText
from mycelium.graph import Guard, Step
from mycelium.ids import new_id
from mycelium.memory import learning, reading
from mycelium.memory.hits import rank
from mycelium.memory.recall import MIN_RELEVANCE
from mycelium.memory.records import Memory, MemoryKind
from mycelium.memory.search import search
from mycelium.memory.storing import Draft, origin, store
from mycelium.memory.trust import MemoryStatus, status
from mycelium.scrub import scrub
from mycelium.visibility import narrowest

STRONG_MATCH = 0.70
_OFFERED = 5

_ADD = Step(
    "question.add",
    """
    MATCH (s:Session {id: $question.session_id})
    CREATE (s)-[:ASKED]->(q:Question)
    SET q = $question
    """,
)
_AS_READ = Guard("question.as_read", "MATCH (q:Question {id: $question}) WHERE q.version = $version")
_UPDATE = Step("question.update", "MATCH (q:Question {id: $question.id}) SET q = $question")
_ROUTE = Step(
    "question.route",
    """
    MATCH (q:Question {id: $question})
    UNWIND $rows AS person
    MATCH (p:Person {id: person})
    CREATE (q)-[:ROUTED_TO]->(p)
    """,
)
_ADD_ANSWER = Step(
    "answer.add",
    """
    MATCH (q:Question {id: $answer.question_id}) MATCH (p:Person {id: $answer.person_id})
    CREATE (p)-[:GAVE]->(a:Answer)-[:ANSWERS]->(q)
    SET a = $answer
    WITH a MATCH (m:Memory {id: coalesce(a.memory_id, 'none')})
    CREATE (a)-[:BECAME]->(m)
    """,
)


class Ask(InSession):
    text: LongText
    components: Distinct[KnownComponent]
    skip_memory: bool


@mutation("ask", Ask)
async def ask(change: Change, command: Ask) -> Result:
    caller = change.caller
    named = [*command.components, *caller.directory.components.mentioned_in(command.text)]
    component_ids = tuple(dict.fromkeys(component.id for component in named))
    found = [] if command.skip_memory else await search(caller, command.text)
    matches = [match for match in found if match.relevance >= MIN_RELEVANCE][:_OFFERED]
    hits = (await rank(caller, matches, _OFFERED, component_ids)).hits
    settling = [hit.memory.scope for hit in hits if hit.relevance >= STRONG_MATCH and _settles(hit.memory)]
    if not command.skip_memory:
        learning.note(change, caller, command.session, command.text, [hit.memory.id for hit in hits])
    question = Question(
        id=new_id("question"),
        created_at=change.now,
        person_id=caller.person.id,
        session_id=command.session.id,
        # That memory answered it is itself a sign of that memory.
        scope=narrowest(caller.person, command.session.scope, *settling[:1]),
        text=command.text,
        component_ids=component_ids,
        state=QuestionState.ANSWERED_FROM_MEMORY,
        matches=tuple(matches),
    )
    change.do(_ADD, question=question)
    if not settling:
        _save(change, await _send_on(change, question))
    return {"question": question.id}


def _settles(memory: Memory) -> bool:
    """A look-alike fix that nobody has proven is shown to the asker, but is no reason not to ask."""
    standing = status(memory)
    return standing is MemoryStatus.VERIFIED or (memory.kind is MemoryKind.ANSWER and standing is MemoryStatus.CLAIMED)


async def _send_on(change: Change, question: Question) -> Question:
    routes = await next_routes(change.caller, question)
    event = inbox.event(inbox.Kind.QUESTION_ROUTED, question.id, change.now, question.scope)
    for route in routes:
        if route.session_id:
            change.outbox.to_session(route.session_id, event)
        else:
            change.outbox.to_person(route.person_id, event)
    change.do_each(_ROUTE, [route.person_id for route in routes], question=question.id)
    state = QuestionState.ROUTED if routes else QuestionState.UNANSWERED
    return question.model_copy(update={"state": state, "routes": (*question.routes, *routes)})


def _save(change: Change, question: Question) -> None:
    change.do(_UPDATE, question=question.model_copy(update={"version": question.version + 1}))


class GiveAnswer(InSession):
    question: KnownQuestion = Field(alias="question_id")
    known: bool
    text: LongRemark = None

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        if raw["known"] and not scrub(raw.get("text", "")[:100_000]).strip():
            return [InputError.at("text", code="EMPTY", message="Give the answer in `text`, or say `known: false`.")]
        return []


@mutation("answer", GiveAnswer)
async def answer(change: Change, command: GiveAnswer) -> Result:
    caller, question = change.caller, command.question
    if await _said_already(caller, command):
        return {"question": question.id}
    change.require(_AS_READ, question=question.id, version=question.version)
    given = Answer(
        id=new_id("answer"),
        created_at=change.now,
        question_id=question.id,
        person_id=caller.person.id,
        session_id=command.session.id,
        known=command.known,
        memory_id=await _remember(change, command) if command.known else None,
        remark=None if command.known else command.text,
    )
    change.do(_ADD_ANSWER, answer=given)
    event = inbox.event(inbox.Kind.QUESTION_ANSWERED, question.id, change.now, question.scope, answer=given.id)
    change.outbox.to_session_or_person(question.session_id, question.person_id, event)

    question = question.model_copy(update={"answers": (*question.answers, given)})
    silent = {route.person_id for route in question.routes} - {one.person_id for one in question.answers}
    if given.known:
        question = question.model_copy(update={"state": QuestionState.ANSWERED})
        change.do_each(inbox.WITHDRAW, sorted(silent), subject=question.id)
    elif question.state is QuestionState.ROUTED and not silent:
        question = await _send_on(change, question)
    _save(change, question)
    return {"question": question.id}


async def _said_already(caller: Caller, command: GiveAnswer) -> bool:
    own = [one for one in command.question.answers if one.person_id == caller.person.id]
    if not command.known:
        return any(not one.known for one in own)
    memories = await reading.by_id(caller, [one.memory_id for one in own if one.memory_id])
    return any(memory.solution == command.text for memory in memories.values())


async def _remember(change: Change, command: GiveAnswer) -> str:
    caller, question = change.caller, command.question
    components = [caller.directory.components[id] for id in question.component_ids]
    memory = Memory(
        id=new_id("memory"),
        created_at=change.now,
        kind=MemoryKind.ANSWER,
        problem=question.text,
        solution=command.text or "",
        **origin(caller.person, question.scope, components, command.session),
    )
    await store(change, [Draft(memory, ("questionId",))])
    return memory.id
