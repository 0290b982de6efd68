"""Which orgs the janitor visits, and when. The shared server's own janitor never runs, like that of a dead worker."""

import asyncio
from datetime import timedelta

import pytest

from mycelium.common.errors import Unavailable
from mycelium.core.caller import Caller
from mycelium.org import schedule, sign_ins
from mycelium.org.sso import identities, renewal
from mycelium.upkeep import janitor, outages
from tests.support.company import TEAMS, Company, start
from tests.support.linked_account import link_account
from tests.support.rounds import OtherWorker
from tests.support.servers import eventually

DAY, MINUTE = timedelta(days=1), timedelta(minutes=1)
QUIET = timedelta(hours=7)  # An announcement lasts six rounds, which take an hour each on this server.


@pytest.fixture
async def worker(server, monkeypatch):
    """Only deadlines end a rest, and sessions last a month."""
    server.reset()
    monkeypatch.setattr(janitor, "LONGEST_REST", 1000 * DAY)
    monkeypatch.setitem(vars(server.settings), "session_timeout", 30 * DAY.total_seconds())
    async with OtherWorker(server) as other:
        yield other


async def fall_quiet(worker):
    await worker.round(worker.server.now() + QUIET)
    await worker.until_all_rest()


async def ask(co, wait=DAY):
    await start(co.cy, "migrate the invoices")
    asker = await start(co.ana, "rotate the keys")
    options = {"components": ["billing"], "skip_memory": True, "reply_seconds": int(wait.total_seconds())}
    return await co.ana.ask(asker, "Who rounds?", **options)


async def test_an_org_rests_when_nobody_writes_to_it_and_a_write_ends_that(worker, co, server):
    assert await worker.round() == await worker.round() == {co.slug}
    await fall_quiet(worker)

    await co.ana.recall("half cents")
    await server.run(server.registry.make_deferred_writes(co.slug))
    await worker.until_all_rest()
    assert (await co.admin.key_by_id((await co.ana.viewer()).key_id)).last_used_at
    assert await worker.round(server.now() + 100 * DAY) == set()

    await start(co.ana, "rotate the keys")
    assert await worker.round() == {co.slug}


async def test_another_worker_keeps_a_resting_orgs_deadlines_in_turn(worker, co, server):
    began = server.now()
    question = await ask(co, 2 * DAY)
    seats = [await start(each, "settle the order") for each in (co.ana, co.ben)]
    await co.ana.create_room("rollout")
    issues = [{"name": "order", "options": ["schema first", "code first"]}]
    given = {"room": "rollout", "topic": "Order", "participants": seats, "issues": issues, "turn_seconds": 86_400}
    negotiation = await co.ana.open_negotiation(seats[0], **given)
    caller = await server.run(server.registry.caller(co.eli.key))
    await server.run(sign_ins.start(caller, 20 * DAY, owns_key=True))

    async def turn_passed():
        return (await co.ana.negotiation(negotiation.id)).deadline != negotiation.deadline

    async def question_moved():
        return (await co.ana.question(question.id)).routes != question.routes

    async def key_revoked():
        return bool((await co.admin.key_by_id(caller.key_id)).revoked_at)

    async def sessions_closed():
        return any(each.kind == "SESSION_ENDED" for each in (await co.ana.activity()).nodes)

    for days, happened in [(1, turn_passed), (2, question_moved), (20, key_revoked), (30, sessions_closed)]:
        await worker.round(began + days * DAY - 2 * QUIET)
        await fall_quiet(worker)
        assert (await worker.round(began + days * DAY - MINUTE), await happened()) == (set(), False)
        assert (await worker.round(began + days * DAY + 5 * MINUTE), await happened()) == ({co.slug}, True)


async def test_a_resting_org_is_visited_for_a_renewal(worker, co, server, monkeypatch):
    check_at, renewed, save = server.now() + DAY, [], identities.save

    async def renew(caller: Caller, identity):
        renewed.append(identity.person_id)

    async def was_renewed():
        return renewed

    monkeypatch.setattr(renewal, "renew", renew)
    monkeypatch.setattr(identities, "save", lambda c, one: save(c, one.model_copy(update={"check_at": check_at})))
    await link_account(server, co.slug, "ana", access_seconds=600)
    await fall_quiet(worker)
    assert not renewed
    assert await worker.round(check_at) == {co.slug}
    await eventually(was_renewed)


async def test_a_write_goes_on_without_the_registry_and_is_reported_later(worker, co, server, monkeypatch):
    async def refuse(*_):
        raise Unavailable("The registry's shard is down.")

    await fall_quiet(worker)
    with monkeypatch.context() as patch:
        patch.setattr(schedule, "_make_due", refuse)
        question = await ask(co)
    assert co.slug in server.registry.slugs_with_deferred_writes()
    await server.run(server.registry.make_deferred_writes(co.slug))

    await worker.round(server.now() + DAY + MINUTE)
    assert (await co.ana.question(question.id)).routes != question.routes


async def test_a_write_during_a_sweep_keeps_the_org_from_resting(worker, co, server, monkeypatch):
    loop, next_deadline = asyncio.get_running_loop(), janitor.next_deadline

    async def then_write(*given):
        deadline = await next_deadline(*given)
        await asyncio.wrap_future(asyncio.run_coroutine_threadsafe(ask(co), loop))
        return deadline

    with monkeypatch.context() as patch:
        patch.setattr(janitor, "next_deadline", then_write)
        await worker.round(server.now() + QUIET)
    assert await worker.round() == {co.slug}


async def test_a_restart_a_failover_or_an_hour_ends_every_rest(worker, operator, server, monkeypatch):
    monkeypatch.setattr(janitor, "LONGEST_REST", timedelta(hours=1))
    monkeypatch.setattr(janitor, "_RESTS_ENDED_AT_ONCE", 1)
    for slug in ("one", "two"):
        await operator.create_org(slug, TEAMS[:1])

    async def both_in_turn():
        rounds = [await worker.round(), await worker.round()]
        await worker.until_all_rest()
        return sorted(map(list, rounds)) == [["one"], ["two"]]

    await worker.until_all_rest()
    await server.run(outages.record_uptime(server.services, starting=True))
    assert await both_in_turn()
    server.services.database.topology.failovers += 1
    assert await both_in_turn()
    server.services.clock.advance(61 * MINUTE)
    assert await both_in_turn()


async def test_a_stuck_or_failing_org_delays_only_itself(worker, operator, co, server, monkeypatch):
    question = await ask(co)
    stuck, failing = [(await Company.onboard(operator, TEAMS[:1], [])).slug for _ in range(2)]

    async def chore(caller: Caller):
        if caller.org.slug == stuck:
            await asyncio.Event().wait()
        if caller.org.slug == failing:
            raise RuntimeError("A bug that only this org's data reaches.")

    monkeypatch.setattr(janitor, "move_imports", chore)
    assert await worker.round(server.now() + QUIET, but=[stuck]) == {stuck, failing, co.slug}
    assert await worker.round() == {failing}
    assert await worker.round(server.now() + DAY) == {failing, co.slug}
    assert (await co.ana.question(question.id)).routes != question.routes
