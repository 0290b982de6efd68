"""What an idle subscription costs, and what it is still sure of when every wake-up is lost."""

import asyncio
from datetime import timedelta

import pytest

from mycelium.adapters.client import ApiError
from mycelium.org.registry import Registry
from mycelium.subscriptions import rechecks, streams
from mycelium.subscriptions.wakeups import DatabaseBackend
from tests.support.company import refused, start
from tests.support.linked_account import link_account
from tests.support.servers import eventually


class Idle:
    """Opens streams, and counts the checks of single keys, with which any work for one stream begins."""

    def __init__(self):
        self.key_checks, self.rechecked, self.waiting = 0, [], []

    async def open(self, *awaitables):
        """Returns a task for each, once the server has them all waiting."""
        tasks = [asyncio.ensure_future(each) for each in awaitables]
        self.waiting += tasks
        await self.rechecks(2, sum(not task.done() for task in self.waiting))
        return tasks

    async def rechecks(self, count, waiters):
        async def enough():
            return self.rechecked.count(waiters) >= count

        self.rechecked.clear()
        await eventually(enough)


@pytest.fixture
async def idle(server, monkeypatch):
    idle, recheck, caller = Idle(), rechecks._recheck, Registry.caller

    async def count_recheck(registry, slug, subscribers):
        await recheck(registry, slug, subscribers)
        idle.rechecked.append(len(subscribers))

    async def count_key_check(*given, **options):
        idle.key_checks += 1
        return await caller(*given, **options)

    monkeypatch.setitem(vars(server.settings), "inbox_recheck", 0.02)
    monkeypatch.setattr(rechecks, "_recheck", count_recheck)
    monkeypatch.setattr(Registry, "caller", count_key_check)
    yield idle
    for task in idle.waiting:
        task.cancel()
    await asyncio.gather(*idle.waiting, return_exceptions=True)


@pytest.fixture
def lost_wake_ups(monkeypatch):
    async def lose(*_):
        pass

    monkeypatch.setattr(DatabaseBackend, "publish", lose)


async def every_kind(client, room="lobby"):
    session = await start(client, "listen", components=["auth"], prompt="")
    following = client.follow_inbox(session), client.follow_activity(), client.follow_room(room)
    return [*map(anext, following), client.inbox(session, wait_seconds=60)]


async def outcomes(tasks):
    return await asyncio.wait_for(asyncio.gather(*tasks, return_exceptions=True), 50)


async def test_idle_streams_of_every_kind_cost_no_work_of_their_own_but_count_as_use_of_a_key(co, idle, server):
    await co.ana.create_room("lobby")
    key_id = (await co.ben.viewer()).key_id
    await idle.open(*await every_kind(co.ben), *await every_kind(co.cy))
    idle.key_checks = 0

    server.services.clock.advance(timedelta(minutes=6))
    later = server.now()
    await idle.rechecks(3, waiters=8)

    assert idle.key_checks == 0
    await server.run(server.registry.make_deferred_writes(co.slug))
    assert (await co.admin.key_by_id(key_id)).last_used_at >= later


async def test_activity_elsewhere_does_not_wake_a_rooms_stream(co, idle, monkeypatch):
    for name in ("lobby", "kitchen"):
        await co.ana.create_room(name)
    [next_item] = await idle.open(anext(co.ben.follow_room("lobby")))
    between, read = streams.activity.between, []
    monkeypatch.setattr(streams.activity, "between", lambda *given: read.append(given) or between(*given))

    await co.ana.post_message("kitchen", "Lunch?")
    await idle.rechecks(3, waiters=1)
    assert not read

    message = await co.ana.post_message("lobby", "Hello")
    assert (await next_item).message.id == message.id


async def test_a_lost_wake_up_only_delays_each_kind(co, idle, say, lost_wake_ups):
    await co.ana.create_room("lobby")
    inbox, activity, room, poll = await idle.open(*await every_kind(co.ben))

    await say("Tokens get shorter")
    event, item, page = await outcomes([inbox, activity, poll])
    assert (event.notice.text, item.kind, page.nodes[0].id) == ("Tokens get shorter", "CHANGE_ANNOUNCED", event.id)

    await co.ana.post_message("lobby", "Hello")
    assert (await outcomes([room]))[0].kind == "MESSAGE_POSTED"


@pytest.mark.parametrize("lapse", ["revoked", "expired", "suspended", "retired", "org deleted"])
async def test_a_lapsed_key_ends_its_streams_without_a_wake_up(co, operator, idle, server, lost_wake_ups, lapse):
    await co.ana.create_room("lobby")
    ben = await co.client_for("ben", expires_at=server.now() + timedelta(days=1))
    await link_account(server, co.slug, "ben", access_seconds=600 if lapse == "suspended" else 10**6)
    key_id, other = (await ben.viewer()).key_id, await start(co.cy, "wait", prompt="")
    *own, others = await idle.open(*await every_kind(ben), anext(co.cy.follow_inbox(other)))

    match lapse:
        case "revoked":
            await co.admin.revoke_key(key_id)
        case "expired" | "suspended":
            server.services.clock.advance(timedelta(days=1) if lapse == "expired" else timedelta(minutes=11))
        case "retired":
            await co.admin.change_org(people=[{"name": "ben", "retired": True}])
        case "org deleted":
            await operator.delete_org(co.slug)
            own.append(others)

    assert {each.code if isinstance(each, ApiError) else each for each in await outcomes(own)} == {"UNAUTHENTICATED"}
    assert others.done() == (lapse == "org deleted")


async def test_lost_access_and_an_ended_session_end_their_streams_without_a_wake_up(co, idle, lost_wake_ups):
    await co.ana.create_room("plans", visibility="TEAM", team="identity")
    session = await start(co.cy, "wait", prompt="")
    room, inbox = await idle.open(anext(co.ben.follow_room("plans")), anext(co.cy.follow_inbox(session), "ended"))

    await co.admin.change_org(people=[{"name": "ben", "teams": ["payments"]}])
    await co.cy.end_session(session)

    assert await outcomes([inbox]) == ["ended"]
    with refused("NOT_FOUND"):
        await asyncio.wait_for(room, 50)
