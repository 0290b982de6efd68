"""Keeping a question moving: on to the next candidates after silence, a refusal or the end of a session."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import timedelta
from functools import partial

from mycelium import inbox
from mycelium.caller import Caller
from mycelium.coordination.questions import RETURN_QUESTION, Question, QuestionState, RouteState
from mycelium.coordination.routing import next_routes
from mycelium.gate import Change, transact
from mycelium.graph import Guard, Read, Step
from mycelium.ids import digest
from mycelium.session import Session

_AS_READ = Guard("question.as_read", "MATCH (q:Question {id: $question}) WHERE q.version = $version")
_UPDATE = Step("question.update", "MATCH (q:Question {id: $question.id}) SET q += $question")
_ROUTE = Step(
    "question.route",
    """
    MATCH (q:Question {id: $question})
    UNWIND $rows AS person
    MATCH (p:Person {id: person})
    CREATE (q)-[:ROUTED_TO]->(p)
    """,
)
# These two look past visibility, on the askers' behalf.
_OPEN = Read("question.open", f"\n    MATCH (n:Question) WHERE n.id IN $ids AND n.state = 'ROUTED'{RETURN_QUESTION}")
_OVERDUE = Read("question.overdue", "MATCH (q:Question {state: 'ROUTED'}) WHERE q.deadline <= $now RETURN q.id AS id")


def token(question_id: str, person_id: str) -> str:
    return digest(question_id, person_id)


def update(change: Change, question: Question, *, new: bool = False) -> None:
    """Write all but its text, which only `forget` may change."""
    if not new:
        change.require(_AS_READ, question=question.id, version=question.version)
    for_queries = {"asker_ids": question.asker_ids, "awaited_ids": question.awaited_ids}
    counts = {"version": question.version + 1, "times_asked": len(question.askers)}
    change.do(_UPDATE, question=question.model_dump(exclude={"text"}) | for_queries | counts)


def tell_askers(change: Change, question: Question, kind: inbox.Kind, **detail: str) -> None:
    event = inbox.event(kind, question.id, change.now, question.scope, **detail)
    for asker in question.askers:
        change.outbox.to_session_or_person(asker.session_id, asker.person_id, event)


async def send_on(change: Change, question: Question, *, leaving: str | None = None) -> Question:
    """Ask the next candidates, as the first asker would: whoever causes this must not colour the choice."""
    asker = replace(change.caller, person=change.caller.directory.people[question.person_id])
    routes = await next_routes(asker, question, leaving)
    event = inbox.event(inbox.Kind.QUESTION_ROUTED, question.id, change.now, question.scope)
    for route in routes:
        change.outbox.to_session_or_person(
            route.session_id, route.person_id, event.awaiting(token(question.id, route.person_id))
        )
    change.do_each(_ROUTE, [route.person_id for route in routes], question=question.id)
    return question.model_copy(
        update={
            "state": QuestionState.ROUTED if routes else QuestionState.UNANSWERED,
            "routes": (*question.routes, *routes),
            "deadline": change.now + timedelta(seconds=question.wait_seconds),
        }
    )


def marked(question: Question, person_ids: Collection[str], state: RouteState) -> Question:
    routes = [
        route.model_copy(update={"state": state})
        if route.person_id in person_ids and (route.state is RouteState.ASKED or state is RouteState.REPLIED)
        else route
        for route in question.routes
    ]
    return question.model_copy(update={"routes": tuple(routes)})


async def move_on(change: Change, question: Question, *, leaving: str | None = None) -> None:
    """Save the question, having sent it on if nobody is left to wait for."""
    if question.state is QuestionState.ROUTED and all(route.state is not RouteState.ASKED for route in question.routes):
        question = await send_on(change, question, leaving=leaving)
        if question.state is QuestionState.UNANSWERED:
            tell_askers(change, question, inbox.Kind.QUESTION_UNANSWERED)
    update(change, question)


async def session_gone(change: Change, session: Session, question_ids: Sequence[str]) -> None:
    for question in await change.caller.records(Question, _OPEN, ids=list(question_ids)) if question_ids else ():
        await move_on(change, marked(question, [session.person_id], RouteState.GONE), leaving=session.id)


async def pass_on_overdue_questions(janitor: Caller) -> None:
    async def pass_on(id: str, change: Change) -> None:
        for question in await janitor.records(Question, _OPEN, ids=[id]):
            if question.deadline and question.deadline <= change.now:
                await move_on(change, marked(question, question.awaited_ids, RouteState.SILENT))

    for row in await janitor.read(_OVERDUE):
        await transact("pass on a question", janitor, partial(pass_on, row["id"]))
