"""What the calls of an agent's loop ask of the database and the model."""

import asyncio
from collections import Counter
from datetime import timedelta

import pytest

from mycelium.graph import Graph, wire
from tests.support.company import imported, start

QUESTION = "How long do refresh tokens live in the token service?"


@pytest.fixture
def trips(monkeypatch):
    """The names of the queries sent, grouped by round trip: those that are sent before any of them is answered."""
    run, sent, in_flight = wire.run, [], []

    async def noted(graph, name, *rest, **options):
        if not in_flight:
            sent.append([])
        sent[-1].append(name)
        in_flight.append(name)
        try:
            await asyncio.sleep(0)
            return await run(graph, name, *rest, **options)
        finally:
            in_flight.remove(name)

    monkeypatch.setattr(wire, "run", noted)
    return sent


def counted(trips):
    return Counter(name for trip in trips for name in trip)


async def test_a_session_reads_its_surroundings_in_one_round_trip(co, trips):
    session = await start(co.ana, "rotate keys", components=["auth"], files=["a.py"])
    await co.ana.heartbeat(session, components=["token-service"], files=["b.py"])

    surroundings = {"inbox.waiting", "notice.in_force", "plan.standing", "lease.in_project"}
    assert [surroundings <= set(trip) for trip in trips if surroundings & set(trip)] == [True, True]
    assert counted(trips)["inbox.waiting"] == 2


async def test_a_mutation_looks_up_its_ids_in_one_round_trip(co, trips):
    session, memory = await start(co.ben, "fix the pool"), await co.ana.remember("The pool is exhausted", "Raise it.")
    trips.clear()
    await co.ben.report_outcome(memory.id, worked=True, session_id=session)
    assert any({"memory.by_id", "session.by_id"} <= set(trip) for trip in trips)


async def test_a_retried_reroute_ranks_the_experts_once(co, trips, monkeypatch):
    expert = await start(co.dee, "tidy the logging", components=["token-service"])
    asked = await co.eli.ask(await start(co.eli, "build the cart"), QUESTION)
    commit, races = Graph.commit, ["endSession", "endSession"]

    async def lose_races(graph, transaction):
        return not (transaction.name in races and races.pop()) and await commit(graph, transaction)

    monkeypatch.setattr(Graph, "commit", lose_races)
    trips.clear()
    await co.dee.end_session(expert)

    assert (counted(trips)["routing.at_work"], counted(trips)["credit.reported_among"]) == (3, 1)
    assert [route.person.name for route in (await co.eli.question(asked.id)).routes] == ["dee", "ana", "ben"]


async def test_routing_reads_the_standings_once_a_minute(co, server, trips):
    memory = await co.ana.remember("The pool is exhausted", "Raise it.")
    await co.ben.report_outcome(memory.id, worked=True)
    for n, seconds in enumerate((0, 0, 61)):
        server.services.clock.advance(timedelta(seconds=seconds))
        await co.eli.ask(None, f"Who runs pool {n}?", skip_memory=True)
    assert (counted(trips)["credit.reported_among"], counted(trips)["credit.latest_reported"]) == (3, 2)


async def test_an_outcome_does_not_embed_its_memory_again(co, server, monkeypatch):
    problem = "The connection pool is exhausted under load"
    await co.admin.import_memories([imported("one", problem)])
    [memory] = (await co.ben.memories()).nodes
    embedder, asked = server.services.embedder, []
    one = embedder.one
    monkeypatch.setattr(embedder, "one", lambda text: asked.append(text) or one(text))

    await co.ben.report_outcome(memory.id, worked=True, wordings=["no database connections are left"])

    assert set(asked) == {"no database connections are left"}
    assert (await co.dee.recall("no database connections are left")).hits[0].parts.learned
