"""How the client's subscriptions resume, fail and close, on a real server."""

import asyncio
import signal

import pytest

from mycelium.adapters.client import Client
from tests.support.company import refused, start, take
from tests.support.servers import ServerProcess


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """In a process of its own, so that it can be killed, and so that every warning here is the client's."""
    with ServerProcess(tmp_path_factory.mktemp("streams") / "data", inbox_recheck=3600) as running:
        yield running


async def two_agents(co):
    """A listener's session, and a function that sends it a notice."""
    listener = await start(co.cy, "Round the invoice totals", components=["billing"])
    speaker = await start(co.ana, "Rotate the signing keys", components=["auth"])
    if backlog := (await co.cy.inbox(listener)).nodes:
        await co.cy.acknowledge(listener, backlog[-1].cursor)
    return listener, lambda text: co.ana.announce(speaker, "auth", text)


async def test_events_resume_after_a_crash_with_no_gap_or_repeat(server, co):
    listener, announce = await two_agents(co)
    stream = co.cy.follow_inbox(listener)
    await announce("before")
    [before] = await take(stream, 1)
    waiting = asyncio.create_task(take(stream, 1))

    server.stop(signal.SIGKILL)
    await asyncio.to_thread(server.start)
    await announce("after")

    assert [event.notice.text for event in (before, *await waiting)] == ["before", "after"]


async def test_closing_the_client_ends_a_waiting_stream(server, co):
    listener, announce = await two_agents(co)
    await announce("only")
    async with Client(server.url, co.cy.key) as client:
        stream = client.follow_inbox(listener)
        await take(stream, 1)
        waiting = asyncio.ensure_future(anext(stream, "ended"))
    assert await waiting == "ended"


async def test_the_stream_of_an_ended_session_finishes_after_its_events(co):
    listener, announce = await two_agents(co)
    await announce("first")
    stream = co.cy.follow_inbox(listener)
    await take(stream, 1)
    await announce("last")
    await co.cy.end_session(listener)
    async with asyncio.timeout(60):
        assert [event.notice.text async for event in stream] == ["last"]
        assert [event.notice.text async for event in co.cy.follow_inbox(listener)] == ["first", "last"]


async def test_a_stream_can_be_left_and_picked_up_at_its_cursor(co):
    listener, announce = await two_agents(co)
    await announce("first")
    await announce("second")
    async for event in co.cy.follow_inbox(listener):
        cursor = event.cursor
        break
    [second] = await take(co.cy.follow_inbox(listener, after=cursor), 1)
    assert second.notice.text == "second"


async def test_a_refusal_is_raised_and_not_retried(co):
    listener, _ = await two_agents(co)
    with refused("UNAUTHENTICATED"):
        await take(co.cy.with_key("wrong").follow_inbox(listener), 1)
    with refused("FORBIDDEN"):
        await take(co.ana.follow_inbox(listener), 1)
    with refused("BAD_QUERY"):
        await take(co.ana.subscribe("subscription { nonsense }"), 1)
