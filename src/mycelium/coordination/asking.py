"""`ask`: memory first, then people."""

import re
from datetime import timedelta

from pydantic import Field

from mycelium import limits
from mycelium.activity import ActivityKind
from mycelium.coordination import escalation
from mycelium.coordination.questions import RETURN_QUESTION, Asker, KnownQuestion, Question, QuestionState, RouteState
from mycelium.embedding import Vector
from mycelium.errors import Forbidden
from mycelium.gate import Change, Command, Result, mutation
from mycelium.gate.fields import Distinct, InSession, KnownComponent, LongText
from mycelium.graph import Guard, Step, Unscoped
from mycelium.ids import digest, new_id
from mycelium.memory import learning
from mycelium.memory.gist import gist
from mycelium.memory.hits import Hit, rank
from mycelium.memory.recall import MIN_RELEVANCE
from mycelium.memory.records import MemoryKind
from mycelium.memory.search import search
from mycelium.memory.terms import terms
from mycelium.memory.trust import MemoryStatus, status
from mycelium.visibility import narrowest

STRONG_MATCH = 0.70
SAME_QUESTION = 0.93
_OFFERED = 5

_ADD = Step(
    "question.add",
    """
    MATCH (s:Session {id: $session})
    CREATE (s)-[:ASKED]->(:Question {id: $question, text: $text, words: $words, vector: vecf32($vector)})
    """,
)
_JOIN = Step(
    "question.join", "MATCH (s:Session {id: $session}) MATCH (q:Question {id: $question}) CREATE (s)-[:ASKED]->(q)"
)
_SAME_AND_OPEN = f"""
    MATCH (n:Question {{state: 'ROUTED'}})
    WHERE n.scope = $scope AND n.component_ids = $components AND n.words = $words
      AND 1 - vec.cosineDistance(n.vector, vecf32($vector)) >= {SAME_QUESTION}"""
_OPEN_TWIN = Unscoped(
    "question.open_twin", f"{_SAME_AND_OPEN}\n    WITH n ORDER BY n.created_at LIMIT 1{RETURN_QUESTION}"
)
_HAS_OPEN_TWIN = Guard("question.has_open_twin", _SAME_AND_OPEN)


class Ask(InSession):
    text: LongText
    components: Distinct[KnownComponent]
    skip_memory: bool
    reply_seconds: int = Field(gt=0, le=limits.WAIT_SECONDS)


@mutation("ask", Ask)
async def ask(change: Change, command: Ask) -> Result:
    caller, session = change.caller, command.session
    named = [*command.components, *caller.directory.components.mentioned_in(command.text)]
    component_ids = tuple(sorted({component.id for component in named}))
    found = [] if command.skip_memory else await search(caller, command.text)
    matches = [match for match in found if match.relevance >= MIN_RELEVANCE][:_OFFERED]
    hits = (await rank(caller, matches, _OFFERED, component_ids)).hits
    if not command.skip_memory:
        learning.note(change, caller, session, command.text, [hit.memory.id for hit in hits])
    settling = [hit.memory.scope for hit in hits if _settles(hit)][:1]

    vector = await caller.services.embedder.one(gist(command.text))
    question = Question(
        id=new_id("question"),
        created_at=change.now,
        person_id=caller.person.id,
        scope=narrowest(caller.person, session.scope, *settling),
        asked_scope=session.scope,
        text=command.text,
        component_ids=component_ids,
        state=QuestionState.ANSWERED_FROM_MEMORY,
        matches=tuple(matches),
        askers=(Asker(person_id=caller.person.id, session_id=session.id),),
        reply_seconds=command.reply_seconds,
    )
    if not settling and (twin := await _join_twin(change, question, vector)):
        return {"question": twin.id}
    change.do(_ADD, session=session.id, question=question.id, text=question.text, words=_words(question), vector=vector)
    escalation.update(change, question if settling else await escalation.send_on(change, question), new=True)
    change.log(ActivityKind.QUESTION_ASKED, question.id, question.scope)
    return {"question": question.id}


def _settles(hit: Hit) -> bool:
    """An unproven look-alike is shown to the asker, but is no reason not to ask. Nor is one shared identifier."""
    match, standing = hit.parts.match, status(hit.memory)
    answers = hit.memory.kind is MemoryKind.ANSWER and standing is MemoryStatus.CLAIMED
    return (answers or standing is MemoryStatus.VERIFIED) and (match.semantic + match.lexical) / 2 >= STRONG_MATCH


async def _join_twin(change: Change, question: Question, vector: Vector) -> Question | None:
    same = {"scope": question.scope, "components": question.component_ids, "vector": vector, "words": _words(question)}
    for twin in await change.caller.records(Question, _OPEN_TWIN, **same):
        if (asker := question.askers[0]) not in twin.askers:
            change.do(_JOIN, session=asker.session_id, question=twin.id)
            theirs = change.now + timedelta(seconds=question.reply_seconds)
            joined = twin.model_copy(
                update={"askers": (*twin.askers, asker), "deadline": min(twin.deadline or theirs, theirs)}
            )
            # Whoever asks it too evidently does not know.
            replied = [route.person_id for route in twin.routes if route.session_id == asker.session_id]
            await escalation.move_on(change, escalation.marked(joined, replied, RouteState.REPLIED))
        return twin
    change.forbid(_HAS_OPEN_TWIN, **same)
    return None


def _words(question: Question) -> str:
    """Its content words and numbers, in order. To an embedding, "enable" is "disable" and "14 to 15" is "15 to 16"."""
    return digest(list(terms(question.text.lower())), re.findall(r"\d+", question.text))


class Escalate(Command):
    question: KnownQuestion = Field(alias="question_id")


@mutation("escalate", Escalate)
async def escalate(change: Change, command: Escalate) -> Result:
    question = command.question
    if change.caller.person.id not in question.asker_ids:
        raise Forbidden("Only someone who asked a question may send it on.")
    if question.state is not QuestionState.ROUTED:
        passed = escalation.marked(question, [route.person_id for route in question.routes], RouteState.SILENT)
        sent = await escalation.send_on(change, passed.model_copy(update={"scope": question.asked_scope}))
        if sent.state is QuestionState.ROUTED or question.state is not QuestionState.ANSWERED:
            escalation.update(change, sent)
    return {"question": question.id}
