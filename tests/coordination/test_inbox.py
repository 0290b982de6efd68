import asyncio

import pytest

from tests.support.company import refused, rejected, start, take
from tests.support.servers import threaded_server


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """With no periodic check, only a push can deliver."""
    with threaded_server(tmp_path_factory.mktemp("data"), inbox_recheck=3600) as running:
        yield running


def texts(events):
    return [event.notice.text for event in events]


async def test_reading_consumes_nothing_and_acknowledging_only_moves_forward(co, listener, say):
    for n in range(3):
        await say(n)
    page = await co.ben.inbox(listener, first=2)
    assert (texts(page.nodes), page.page_info.has_next_page) == (["0", "1"], True)
    assert await co.ben.inbox(listener, first=2) == page

    await co.ben.acknowledge(listener, page.nodes[1].cursor)
    await co.ben.acknowledge(listener, page.nodes[0].cursor)

    assert texts((await co.ben.inbox(listener)).nodes) == ["2"]
    assert texts((await co.ben.inbox(listener, after=page.nodes[0].cursor)).nodes) == ["1", "2"]


async def test_a_cursor_works_only_in_its_own_inbox(co, listener, say):
    await say("x")
    cursor, other = (await co.ben.inbox(listener)).page_info.end_cursor, await start(co.ben, "paint the shed")
    for bad in (cursor, "nonsense", ""):
        with refused("BAD_ARGUMENT"):
            await co.ben.inbox(other, after=bad)
        with rejected("INVALID cursor"):
            await co.ben.acknowledge(other, bad)


async def test_a_subscriber_gets_the_backlog_then_live_events_and_resumes_from_its_cursor(co, listener, say):
    await say("before")
    stream = co.ben.follow_inbox(listener)
    backlog = await take(stream, 1)
    await say("live")
    live = await take(stream, 1)
    await stream.aclose()
    await say("missed 1")
    await say("missed 2")

    stream = co.ben.follow_inbox(listener, live[0].cursor)
    assert texts([*backlog, *live, *await take(stream, 2)]) == ["before", "live", "missed 1", "missed 2"]
    await stream.aclose()


async def test_concurrent_events_reach_every_subscriber_once_and_in_one_order(co, listener, say):
    streams = [co.ben.follow_inbox(listener) for _ in range(5)]
    taking = asyncio.gather(*(take(stream, 120) for stream in streams))

    await asyncio.gather(*map(say, range(120)))

    stored = texts((await co.ben.inbox(listener, first=500)).nodes)
    assert sorted(map(int, stored)) == list(range(120))
    assert [texts(taken) for taken in await taking] == [stored] * 5
    for stream in streams:
        await stream.aclose()


async def test_nobody_subscribes_to_another_persons_inbox_or_without_a_key(co, listener):
    with refused("FORBIDDEN"):
        await take(co.ana.follow_inbox(listener), 1)
    with refused("UNAUTHENTICATED"):
        await take(co.ana.with_key("wrong").follow_inbox(listener), 1)
