"""Choosing whom to ask, in three tiers: live agents on the subject, the components' owners, then past solvers."""

from collections.abc import AsyncGenerator, Iterable, Iterator
from contextlib import aclosing
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
from weakref import WeakKeyDictionary

from mycelium.brain import credit, experts
from mycelium.brain.experts import Expert
from mycelium.coordination.questions import Question, Route
from mycelium.core.caller import Caller
from mycelium.core.visibility import ORG, scopes_of
from mycelium.gate import Change
from mycelium.graph import Graph, Read, Row
from mycelium.search.log_summary import summarise

AT_ONCE = 3
_SIMILAR_TASK = 0.35
_RELATED_WORK = 0.2
_STANDINGS_LAST = timedelta(minutes=1)
"""Standings take the org's latest thousand reports to work out, change slowly, and only lift a score a little."""

_standings: WeakKeyDictionary[Graph, dict[str, tuple[datetime, dict[str, float]]]] = WeakKeyDictionary()

_RUNS_ASKING = "OPTIONAL MATCH (a:Session) WHERE a.id IN $asking WITH collect(a.run_digest) AS runs"
_MAY_ANSWER = "s.receives_for_person AND NOT s.id IN $excluded AND NOT coalesce(s.run_digest, '') IN runs"
_AT_WORK = Read(
    "routing.at_work",
    f"""
    {_RUNS_ASKING}
    WITH runs, vecf32($vector) AS topic
    MATCH (s:Session {{state: 'LIVE'}})
    WITH s, runs, CASE WHEN s.cue = '' THEN 0 ELSE 1 - vec.cosineDistance(s.vector, topic) END AS likeness
    WHERE likeness >= $similar OR any(id IN $components WHERE id IN s.component_ids)
    WITH s, likeness WHERE {_MAY_ANSWER} AND NOT s.person_id IN $asked
    RETURN s.id AS session, s.person_id AS person, [id IN $components WHERE id IN s.component_ids] AS components,
           likeness
    ORDER BY s.seen_at
    """,
)
_LIVE = Read(
    "routing.live_sessions",
    f"""
    {_RUNS_ASKING}
    MATCH (s:Session {{state: 'LIVE'}}) WHERE s.person_id IN $people
    WITH s, runs WHERE {_MAY_ANSWER}
    RETURN s.id AS session, s.person_id AS person ORDER BY s.seen_at
    """,
)


async def next_routes(change: Change, question: Question, leaving: str | None) -> list[Route]:
    """Up to three people who have not been asked yet, best first.

    A lower tier is used only while nobody chosen has a live session. Only data that the question's whole audience
    may see is used, because all of them can read the routes. It is read as the first asker, whoever's call this is.
    """
    if question.erased:
        return []
    caller = replace(change.caller, person=change.caller.directory.people[question.person_id])
    asked = {route.person_id for route in question.routes} | {answer.person_id for answer in question.answers}
    chosen: list[Route] = []
    async with aclosing(_tiers(change, caller, question, sorted(asked), leaving)) as tiers:
        async for tier in tiers:
            for route in tier:
                person = caller.directory.people[route.person_id]
                if person.id not in asked and person.active and question.scope in scopes_of(person):
                    asked.add(person.id)
                    chosen.append(route)
                if len(chosen) == AT_ONCE:
                    return chosen
            if any(route.session_id and route.person_id not in question.asker_ids for route in chosen):
                break
    return chosen


async def _tiers(
    change: Change, caller: Caller, question: Question, asked: list[str], leaving: str | None
) -> AsyncGenerator[Iterable[Route], None]:
    """Yield the tiers lazily, because ranking the experts needs a search, which live agents often make needless."""
    asking_ids = [asker.session_id for asker in question.askers if asker.session_id]
    excluded = asking_ids + ([leaving] if leaving else [])
    among = {"scopes": [ORG, question.scope], "asking": asking_ids, "excluded": excluded}
    embedder = caller.services.embedder
    topic = {
        "vector": await embedder.one(summarise(question.text)),
        "similar": embedder.calibration.cosine_for(_SIMILAR_TASK),
    }
    yield _at_work(
        caller, await caller.read(_AT_WORK, components=question.component_ids, asked=asked, **topic, **among)
    )

    subject = ("experts", question.text, question.component_ids, question.scope)
    ranked = await change.once(subject, partial(_experts, caller, question))
    # An asker's other live agents may know the answer (first tier), but the asker in person does not.
    passed_over = {*asked, *question.asker_ids}
    tiers = [_owners(caller, question, ranked), list(_solvers(ranked))]
    tiers = [[route for route in tier if route.person_id not in passed_over] for tier in tiers]
    people = sorted({route.person_id for tier in tiers for route in tier})
    live = await caller.read(_LIVE, people=people, **among) if people else []
    latest = {row["person"]: row["session"] for row in live}
    for tier in tiers:
        yield (route.model_copy(update={"session_id": latest.get(route.person_id)}) for route in tier)


async def _experts(caller: Caller, question: Question) -> list[Expert]:
    now, by_scope = caller.services.clock.now(), _standings.setdefault(caller.graph, {})
    read_at, standings = by_scope.get(question.scope, (now, {}))
    if not standings or now - read_at > _STANDINGS_LAST:
        _, standings = by_scope[question.scope] = now, await credit.standings(caller, [ORG, question.scope])
    return await experts.rank(caller, question.text, question.component_ids, question.scope, standings)


def _at_work(caller: Caller, live: list[Row]) -> Iterator[Route]:
    for row in sorted(live, key=lambda row: (not row["components"], -row["likeness"])):
        if row["components"]:
            name = caller.directory.components[row["components"][0]].name
            reason, steps = f"Has a live session on {name}.", (f"component {name}", "live session")
        else:
            reason, steps = "Has a live session on a similar task.", ("similar task", "live session")
        yield Route(person_id=row["person"], session_id=row["session"], reason=reason, steps=steps)


def _owners(caller: Caller, question: Question, ranked: list[Expert]) -> list[Route]:
    directory, routes = caller.directory, []
    for component in (directory.components[id] for id in question.component_ids):
        if component.team_id:
            team = directory.teams[component.team_id]
            reason = f"Is on {team.name}, which owns {component.name}."
            steps = (f"component {component.name}", f"team {team.name}")
            routes += [Route(person_id=p.id, reason=reason, steps=steps) for p in directory.members(team.id)]
    scores = {expert.person_id: expert.score for expert in ranked}
    return sorted(routes, key=lambda route: -scores.get(route.person_id, 0))


def _solvers(ranked: list[Expert]) -> Iterator[Route]:
    for expert in ranked:
        if expert.on_component or expert.relevance >= _RELATED_WORK:
            reason, steps = "Worked on a related problem.", ("past work",)
            yield Route(person_id=expert.person_id, reason=reason, steps=steps, memory_id=expert.memory_ids[0])
