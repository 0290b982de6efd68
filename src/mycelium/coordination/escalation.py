"""Routing a question to the next candidates when those asked time out, do not know, or end their session."""

from collections.abc import Collection, Sequence
from datetime import datetime, timedelta
from functools import partial

from mycelium.common import tasks
from mycelium.common.ids import digest
from mycelium.coordination.questions import AS_READ, RETURN_QUESTION, Question, QuestionState, Route, RouteState
from mycelium.coordination.routing import next_routes
from mycelium.core import inbox
from mycelium.core.activity import ActivityKind
from mycelium.core.caller import Caller
from mycelium.core.session import Session
from mycelium.gate import Change, transact
from mycelium.graph import Row, Step, Unscoped

# These steps take `$rows`, so that the query text and its cached plan are the same for any number of questions.
_UPDATE = Step("question.update", "UNWIND $rows AS row MATCH (q:Question {id: row.id}) SET q += row")
_ROUTE = Step(
    "question.route",
    """
    UNWIND $rows AS row
    MATCH (q:Question {id: row[0]}) MATCH (p:Person {id: row[1]})
    CREATE (q)-[:ROUTED_TO]->(p)
    """,
)
_OPEN = Unscoped(
    "question.open", f"\n    MATCH (n:Question) WHERE n.id IN $ids AND n.state = 'ROUTED'{RETURN_QUESTION}"
)
_OVERDUE = Unscoped(
    "question.overdue", "MATCH (q:Question {state: 'ROUTED'}) WHERE q.deadline <= $until RETURN q.id AS id"
)


def reply_token(question_id: str, person_id: str) -> str:
    """The `Event.awaits` value of the event that asks this person this question."""
    return digest(question_id, person_id)


def save(change: Change, *questions: Question, new: bool = False) -> None:
    if not new:
        change.assume(AS_READ, *questions)
    change.do(_UPDATE, rows=list(map(_next_version, questions)))


def _next_version(question: Question) -> Row:
    """The properties to store. `text` is left out, because only `forget` may change it."""
    for_queries = {"asker_ids": question.asker_ids, "awaited_ids": question.awaited_ids}
    counts = {"version": question.version + 1, "times_asked": len(question.askers)}
    return question.model_dump(exclude={"text"}) | for_queries | counts


def notify_askers(change: Change, question: Question, kind: inbox.Kind, **detail: str) -> None:
    event = inbox.event(kind, question.id, change.now, question.scope, **detail)
    if kind is inbox.Kind.QUESTION_UNANSWERED:  # A late answer makes it untrue, and settles it by this token.
        event = event.awaiting(question.id)
    for asker in question.askers:
        change.outbox.to_session_or_person(asker.session_id, asker.person_id, event)


async def route_to_next(change: Change, question: Question) -> Question:
    sent = _send(change, question, await next_routes(change, question, leaving=None))
    change.do_each(_ROUTE, _new_routes(question, sent))
    return sent


def _new_routes(before: Question, after: Question) -> list[tuple[str, str]]:
    return [(after.id, route.person_id) for route in after.routes[len(before.routes) :]]


def _send(change: Change, question: Question, routes: Sequence[Route]) -> Question:
    event = inbox.event(inbox.Kind.QUESTION_ROUTED, question.id, change.now, question.scope)
    for route in routes:
        change.outbox.to_session_or_person(
            route.session_id, route.person_id, event.awaiting(reply_token(question.id, route.person_id))
        )
    return question.model_copy(
        update={
            "state": QuestionState.ROUTED if routes else QuestionState.UNANSWERED,
            "routes": (*question.routes, *routes),
            "deadline": change.now + timedelta(seconds=question.reply_seconds),
        }
    )


def with_route_state(question: Question, person_ids: Collection[str], state: RouteState) -> Question:
    routes = [
        route.model_copy(update={"state": state})
        if route.person_id in person_ids and (route.state is RouteState.ASKED or state is RouteState.REPLIED)
        else route
        for route in question.routes
    ]
    return question.model_copy(update={"routes": tuple(routes)})


async def save_and_reroute(change: Change, *questions: Question, leaving: str | None = None) -> None:
    """Save the questions. One with no route left in the state ASKED goes to the next candidates, or is UNANSWERED."""
    moved = list(questions)
    stalled = [n for n, question in enumerate(questions) if _awaits_nobody(question)]
    chosen = await tasks.together(next_routes(change, questions[n], leaving) for n in stalled)
    for n, routes in zip(stalled, chosen, strict=True):
        sent = moved[n] = _send(change, questions[n], routes)
        if sent.state is QuestionState.UNANSWERED:
            notify_askers(change, sent, inbox.Kind.QUESTION_UNANSWERED)
            change.log(ActivityKind.QUESTION_UNANSWERED, sent.id, sent.scope, sent.person_id)
    change.do_each(_ROUTE, [row for rows in map(_new_routes, questions, moved) for row in rows])
    save(change, *moved)


def _awaits_nobody(question: Question) -> bool:
    return question.state is QuestionState.ROUTED and all(r.state is not RouteState.ASKED for r in question.routes)


async def reroute_from_closed_session(change: Change, session: Session, question_ids: Sequence[str]) -> None:
    if question_ids and (owed := await change.caller.records(Question, _OPEN, ids=list(question_ids))):
        abandoned = (with_route_state(question, [session.person_id], RouteState.GONE) for question in owed)
        await save_and_reroute(change, *abandoned, leaving=session.id)


async def pass_on_overdue_questions(janitor: Caller, until: datetime) -> None:
    async def pass_on(id: str, change: Change) -> None:
        for question in await janitor.records(Question, _OPEN, ids=[id]):
            if question.deadline and question.deadline <= change.now:
                await save_and_reroute(change, with_route_state(question, question.awaited_ids, RouteState.SILENT))

    for row in await janitor.read(_OVERDUE, until=until):
        await transact("pass on a question", janitor, partial(pass_on, row["id"]))
