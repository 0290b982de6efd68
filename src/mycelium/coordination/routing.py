"""Whom to ask: live agents on the subject, then the owners, then past solvers."""

from collections.abc import Iterator

from mycelium.brain import experts
from mycelium.brain.experts import Expert
from mycelium.caller import Caller
from mycelium.coordination.questions import Question, Route
from mycelium.graph import Read, Row
from mycelium.memory.gist import gist
from mycelium.visibility import ORG, scopes_of

AT_ONCE = 3
_SIMILAR_TASK = 0.35
_RELATED_WORK = 0.25

_LIVE = Read(
    "routing.live_sessions",
    """
    MATCH (s:Session {state: 'LIVE'}) WHERE s.scope IN $scopes
    RETURN s.id AS session, s.person_id AS person, [id IN $components WHERE id IN s.component_ids] AS components,
           CASE WHEN s.cue = '' THEN 0 ELSE 1 - vec.cosineDistance(s.vector, vecf32($vector)) END AS likeness
    ORDER BY s.seen_at
    """,
)


async def next_routes(caller: Caller, question: Question, leaving: str | None) -> list[Route]:
    """Up to three people who have not been asked yet, best first.

    They come from the best tier alone, unless nobody in it is live. Only what the question's whole audience may
    see is used, because the routes are shown to all of them.
    """
    vector = await caller.services.embedder.one(gist(question.text))
    live = await caller.read(_LIVE, components=question.component_ids, vector=vector, scopes=[ORG, question.scope])
    unfit = {leaving, *(asker.session_id for asker in question.askers)}
    live = [row for row in live if row["session"] not in unfit]
    latest = {row["person"]: row["session"] for row in live}
    ranked = await experts.rank(caller, question.text, question.component_ids, question.scope)

    asked = {route.person_id for route in question.routes} | {answer.person_id for answer in question.answers}
    chosen: list[Route] = []
    for tier in (_at_work(caller, live), _owners(caller, question, ranked), _solvers(ranked)):
        if any(route.session_id and route.person_id not in question.asker_ids for route in chosen):
            break
        for route in tier:
            person = caller.directory.people[route.person_id]
            # The asker's other agents may know; the asker as an owner or a solver evidently does not.
            if person.id in asked or (person.id in question.asker_ids and not route.session_id):
                continue
            if len(chosen) < AT_ONCE and person.active and question.scope in scopes_of(person):
                asked.add(person.id)
                chosen.append(route.model_copy(update={"session_id": route.session_id or latest.get(person.id)}))
    return chosen


def _at_work(caller: Caller, live: list[Row]) -> Iterator[Route]:
    for row in sorted(live, key=lambda row: (not row["components"], -row["likeness"])):
        if row["components"]:
            name = caller.directory.components[row["components"][0]].name
            reason, steps = f"Has a live session on {name}.", (f"component {name}", "live session")
        elif row["likeness"] >= _SIMILAR_TASK:
            reason, steps = "Has a live session on a similar task.", ("similar task", "live session")
        else:
            return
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
