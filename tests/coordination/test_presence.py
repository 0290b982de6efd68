import asyncio
from datetime import timedelta

from tests.support.company import events, rejected, start


async def test_a_silent_session_times_out_and_a_heartbeat_resumes_it(co, server):
    quiet, busy = await start(co.ana, "fix login", components=["auth"]), await start(co.cy, "round invoices")

    await server.later(timedelta(minutes=10), co.slug)
    assert (await co.ana.session(quiet)).live
    await co.cy.heartbeat(busy)
    await server.later(timedelta(minutes=10), co.slug)

    assert [(await co.ana.session(id)).live for id in (quiet, busy)] == [False, True]
    assert (await co.cy.announce(busy, "auth", "Nobody is there.")).warned == []
    assert (await co.ana.heartbeat(quiet)).live


async def test_heartbeats_add_to_what_a_session_touches_even_when_they_race(co):
    session = await start(co.ana, "fix login", components=["auth"])
    await asyncio.gather(*(co.ana.heartbeat(session, components=[c]) for c in ["web", "search", "web", "ledger"]))
    assert sorted(c.name for c in (await co.ana.session(session)).components) == ["auth", "ledger", "search", "web"]


async def test_an_ended_session_stays_ended(co):
    session = await start(co.ana, "fix login")
    assert not (await co.ana.end_session(session)).live
    assert not (await co.ana.end_session(session)).live
    with rejected("SESSION_ENDED sessionId"):
        await co.ana.heartbeat(session)


async def test_similar_tasks_overlap_and_both_agents_are_told_once(co):
    first = await start(co.ana, "Add retries with backoff to the payment webhook handler")
    bystander = await start(co.eli, "Redesign the footer of the landing page")
    second = await co.cy.start_session("Make the payment webhook handler retry with exponential backoff")

    [overlap] = second.overlaps
    assert {session.id for session in overlap.sessions} == {first, second.session.id}
    assert "similar" in overlap.reason
    await co.cy.heartbeat(second.session.id, files=["hooks.py"])
    await co.ana.heartbeat(first, files=["hooks.py"])
    for client, session in [(co.ana, first), (co.cy, second.session.id)]:
        assert [event.overlap.id for event in await events(client, session)] == [overlap.id]
    assert await events(co.eli, bystander) == []


async def test_a_shared_file_overlaps_within_one_project_only(co):
    await start(co.ana, "Rotate the signing keys", files=["src/config.py"], project="api")
    elsewhere = await co.eli.start_session("Redesign the footer", files=["src/config.py"], project="shop")
    later = await start(co.cy, "Round invoice totals", project="api")

    await co.cy.heartbeat(later, files=[".\\src\\config.py"])

    assert elsewhere.overlaps == []
    assert [event.overlap.reason for event in await events(co.cy, later)] == ["Both touch src/config.py."]


async def test_neither_a_dependency_nor_one_shared_component_nor_an_ended_session_is_an_overlap(co):
    await start(co.ana, "Rotate the signing keys", components=["auth"])
    await co.ben.end_session(await start(co.ben, "Round invoice totals"))

    assert (await co.cy.start_session("Round invoice totals", components=["billing"])).overlaps == []
    assert (await co.eli.start_session("Translate the error pages to French", components=["auth"])).overlaps == []


async def test_sessions_that_start_together_all_find_each_other(co):
    clients = [co.ana, co.ben, co.cy, co.dee, co.eli] * 2
    sessions = await asyncio.gather(*(start(client, "Fix the flaky login test") for client in clients))
    for client, session in zip(clients, sessions, strict=True):
        assert len(await events(client, session, "OverlapFound")) == len(sessions) - 1
