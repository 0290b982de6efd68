"""`ask` and `escalate`: answer a question from memory, join an identical open one, or route it to people."""

import asyncio
from collections.abc import Sequence
from datetime import timedelta

from mycelium.common import limits
from mycelium.common.errors import Forbidden
from mycelium.common.ids import new_id
from mycelium.common.project_keys import project_key
from mycelium.coordination import escalation
from mycelium.coordination.questions import RETURN_QUESTION, Asker, KnownQuestion, Question, QuestionState, RouteState
from mycelium.core.activity import ActivityKind
from mycelium.core.caller import Caller
from mycelium.core.visibility import ORG, narrowest
from mycelium.gate import Change, Command, Result, mutation, optional, optional_list, required
from mycelium.gate.fields import Distinct, Identifier, KnownComponent, LongText, UsableSession
from mycelium.graph import Guard, Read, Row, Step, Unscoped
from mycelium.memory import learned_wordings
from mycelium.memory.hits import Hit, rank
from mycelium.memory.recall import filter_matches
from mycelium.memory.records import Memory, MemoryKind
from mycelium.memory.trust import MemoryStatus, status
from mycelium.search.candidates import search
from mycelium.search.log_summary import summarise
from mycelium.search.same_wording import same_wording, wording_digest

_OFFERED = 5
_EXAMINED = 20
"""More hits are examined than offered: the same question about other components can outrank the right answer."""
_LEAST_FOR_SAME_WORDING = 0.5
"""A memory with the question's own words is more relevant than this, so weaker ones need not be loaded to compare."""

_ADD = Step("question.add", "CREATE (:Question {id: $question, text: $text, words: $words, vector: vecf32($vector)})")
_ASKED_BY_SESSION, _ASKED_IN_PERSON = (
    Step(
        f"question.asked_by_{label.lower()}",
        f"MATCH (a:{label} {{id: $asker}}) MATCH (q:Question {{id: $question}}) CREATE (a)-[:ASKED]->(q)",
    )
    for label in ("Session", "Person")
)
_ALIKE_AND_OPEN = """
    MATCH (n:Question {state: 'ROUTED'})
    WHERE n.scope = $scope AND n.component_ids = $components AND n.words = $words"""
_OPEN_CANDIDATES = Unscoped(
    "question.open_candidates", f"{_ALIKE_AND_OPEN}\n    WITH n ORDER BY n.created_at{RETURN_QUESTION}"
)
_NEW_CANDIDATE = Guard("question.new_candidate", f"{_ALIKE_AND_OPEN} AND NOT n.id IN $ids")
_ANSWERED_BY = Read(
    "question.answered_by",
    f"""
    MATCH (m:Memory)<-[:BECAME]-(:Answer)-[:ANSWERS]->(n:Question) WHERE m.id IN $ids
    WITH DISTINCT n{RETURN_QUESTION}""",
)


class Ask(Command):
    """A question for memory and, if that has no answer, for people."""

    session: UsableSession | None = optional(
        "A session of your own. Without one, the whole org may see the question, and the answer waits for you in "
        "`notifications`.",
        alias="session_id",
    )
    text: LongText = required("What you want to know.")
    project: Identifier | None = optional("The repository that it is about. By default, the session's.")
    components: Distinct[KnownComponent] = optional_list(
        "What it is about, beyond the components that the text mentions."
    )
    skip_memory: bool = optional("Ask people even if memory has an answer.", default=False)
    reply_seconds: int = optional(
        "How long each round of candidates has to reply.", default=900, gt=0, le=limits.WAIT_SECONDS
    )


@mutation()
async def ask(change: Change, command: Ask) -> Result:
    caller, session = change.caller, command.session
    named = [*command.components, *caller.directory.components.mentioned_in(command.text)]
    component_ids = tuple(sorted({component.id for component in named}))
    asked_scope = session.scope if session else ORG
    asker = Asker(person_id=caller.person.id, session_id=session.id if session else None)
    question = Question(
        id=new_id("question"),
        created_at=change.now,
        person_id=caller.person.id,
        scope=asked_scope,
        asked_scope=asked_scope,
        text=command.text,
        component_ids=component_ids,
        project_key=project_key(command.project) if command.project else session.project_key if session else "",
        session_component_ids=session.component_ids if session else (),
        state=QuestionState.ANSWERED_FROM_MEMORY,
        askers=(asker,),
        reply_seconds=command.reply_seconds,
    )
    answers: list[Hit] = []
    alike = {"scope": asked_scope, "components": component_ids, "words": wording_digest(command.text)}
    candidates, hits = await asyncio.gather(
        caller.records(Question, _OPEN_CANDIDATES, **alike), _recalled(caller, command, component_ids)
    )
    if not command.skip_memory:
        answers = await _answers_among(caller, hits, question)
        offered = (answers or hits)[:_OFFERED]
        if session:
            learned_wordings.add_search(change, caller, session, command.text, offered)
        scope = narrowest(caller.person, asked_scope, *(hit.memory.scope for hit in answers[:1]))
        question = question.model_copy(update={"matches": tuple(hit.parts.match for hit in offered), "scope": scope})

    if not answers and (existing := await _join_same_question(change, question, candidates, alike)):
        return {"question": existing.id}
    vector = await caller.services.embedder.one(summarise(command.text))
    change.do(_ADD, question=question.id, text=question.text, words=alike["words"], vector=vector)
    _link_asker(change, asker, question)
    escalation.save(change, question if answers else await escalation.route_to_next(change, question), new=True)
    change.log(ActivityKind.QUESTION_ASKED, question.id, question.scope)
    return {"question": question.id}


async def _recalled(caller: Caller, command: Ask, component_ids: Sequence[str]) -> Sequence[Hit]:
    if command.skip_memory:
        return []
    matches = await filter_matches(caller, command.text, await search(caller, command.text))
    could_answer = sum(match.relevance >= _LEAST_FOR_SAME_WORDING for match in matches)
    return (await rank(caller, matches, min(_OFFERED + could_answer, _EXAMINED), component_ids)).hits


def _link_asker(change: Change, asker: Asker, question: Question) -> None:
    step = _ASKED_BY_SESSION if asker.session_id else _ASKED_IN_PERSON
    change.do(step, asker=asker.session_id or asker.person_id, question=question.id)


async def _answers_among(caller: Caller, hits: Sequence[Hit], question: Question) -> list[Hit]:
    """The hits that answer exactly this question, and are undisputed answers or verified fixes."""
    alike = [hit for hit in hits if _is_trusted(hit.memory) and same_wording(hit.memory.problem, question.text)]
    earlier = await caller.records(Question, _ANSWERED_BY, ids=[hit.memory.id for hit in alike]) if alike else []
    asked = {answer.memory_id: one for one in earlier for answer in one.answers}

    def question_of(memory: Memory) -> Question:
        if memory.id in asked:
            return asked[memory.id].model_copy(update={"text": memory.problem})
        # A fix may list more components than a question about it names, so compare only the question's.
        named = [id for id in memory.component_ids if memory.kind is MemoryKind.ANSWER or id in question.component_ids]
        mentioned = [component.id for component in caller.directory.components.mentioned_in(memory.problem)]
        implied = {
            "person_id": memory.author_id,
            "component_ids": (*named, *mentioned),
            "project_key": project_key(memory.project or ""),
            "session_component_ids": memory.component_ids,
        }
        return question.model_copy(update=implied)

    return [hit for hit in alike if question.is_same_as(question_of(hit.memory))]


def _is_trusted(memory: Memory) -> bool:
    current = status(memory)
    return current is MemoryStatus.VERIFIED or (current is MemoryStatus.CLAIMED and memory.kind is MemoryKind.ANSWER)


async def _join_same_question(
    change: Change, question: Question, candidates: Sequence[Question], alike: Row
) -> Question | None:
    for existing in candidates:
        if question.is_same_as(existing):
            await _join(change, existing, question)
            return existing
    change.forbid(_NEW_CANDIDATE, ids=[candidate.id for candidate in candidates], **alike)
    return None


async def _join(change: Change, existing: Question, question: Question) -> None:
    if (asker := question.askers[0]) not in existing.askers:
        _link_asker(change, asker, existing)
        change.log(ActivityKind.QUESTION_ASKED, existing.id, existing.scope)
        theirs = change.now + timedelta(seconds=question.reply_seconds)
        # Recall may find more now than when the question was first asked, so merge both sets of matches.
        related = {match.memory_id: match for match in (*existing.matches, *question.matches)}.values()
        changes = {
            "askers": (*existing.askers, asker),
            "deadline": min(existing.deadline or theirs, theirs),
            "matches": tuple(sorted(related, key=lambda match: -match.relevance)[:_OFFERED]),
        }
        joined = existing.model_copy(update=changes)
        # If the new asker was one of those asked, it does not know the answer. Stop waiting for it.
        own = [route for route in existing.routes if route.person_id == asker.person_id]
        replied = [route.person_id for route in own if asker.session_id in (None, route.session_id)]
        if replied:
            change.outbox.settle(escalation.reply_token(existing.id, asker.person_id))
        await escalation.save_and_reroute(change, escalation.with_route_state(joined, replied, RouteState.REPLIED))


class Escalate(Command):
    """A question to send to more people, because the answers so far did not help."""

    question: KnownQuestion = required("A question that you asked.", alias="question_id")


@mutation()
async def escalate(change: Change, command: Escalate) -> Result:
    question = command.question
    if change.caller.person.id not in question.asker_ids:
        raise Forbidden("Only someone who asked a question may escalate it.")
    question.require_text()
    if question.state is not QuestionState.ROUTED:
        passed = escalation.with_route_state(question, [one.person_id for one in question.routes], RouteState.SILENT)
        sent = await escalation.route_to_next(change, passed.model_copy(update={"scope": question.asked_scope}))
        if sent.state is QuestionState.ROUTED or question.state is not QuestionState.ANSWERED:
            escalation.save(change, sent)
    return {"question": question.id}
