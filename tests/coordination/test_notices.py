import asyncio
import random
from datetime import timedelta

import pytest

from tests.support.company import Company, events, refused, rejected, start, team


async def test_a_notice_reaches_the_component_and_its_dependents_and_nobody_else(co):
    announcer = await start(co.ana, "change the token format", components=["auth"])
    on = {
        name: await start(co.cy, name, components=[name])
        for name in ["auth", "billing", "checkout", "web", "token-service", "ledger", "search"]
    }
    on_two = await start(co.dee, "both", components=["checkout", "billing"])
    await co.ben.end_session(await start(co.ben, "gone", components=["auth"]))

    notice = await co.ana.announce(announcer, "auth", "Tokens become JWTs", depth=2)

    chains = {name: [e.chain for e in await events(co.cy, id, "ChangeAnnounced")] for name, id in on.items()}
    assert {name: found for name, found in chains.items() if found} == {
        "auth": [["auth"]],
        "billing": [["billing", "auth"]],
        "checkout": [["checkout", "billing", "auth"]],
    }
    assert [e.chain for e in await events(co.dee, on_two, "ChangeAnnounced")] == [["billing", "auth"]]
    assert {session.id for session in notice.warned} == {on["auth"], on["billing"], on["checkout"], on_two}
    assert await events(co.ana, announcer, "ChangeAnnounced") == []


async def test_impact_lists_dependents_with_depth_chain_and_sessions(co):
    session = await start(co.eli, "new cart", components=["checkout"])

    impact = await co.ana.impact("AUTH")

    assert [(i.component.name, i.depth) for i in impact] == [("billing", 1), ("checkout", 2), ("web", 3)]
    assert (impact[1].chain, [s.id for s in impact[1].sessions]) == (["checkout", "billing", "auth"], [session])
    with refused("BAD_ARGUMENT"):
        await co.ana.impact("nothing")
    with rejected("UNKNOWN_NAME component", "INVALID depth"):
        await co.eli.announce(session, "nothing", "x", depth=-1)


@pytest.mark.parametrize("seed", range(5))
async def test_on_any_dependency_graph_the_warned_are_what_a_plain_search_finds(operator, seed):
    chance, names = random.Random(seed), [f"c{n}" for n in range(16)]
    edges = {tuple(chance.sample(names, 2)) for _ in range(chance.choice([14, 25, 150]))}
    co = await Company.onboard(
        operator, [team("t", names, ["ana", "ben"])], [{"component": a, "depends_on": b} for a, b in edges]
    )
    sessions = {await start(co.ben, "x", components=[name]): name for name in chance.sample(names, 9)}
    announcer = await start(co.ana, "announce")

    for changed, depth in [(chance.choice(names), chance.randint(0, 6)) for _ in range(6)]:
        reached = {changed}
        for _ in range(depth):
            reached |= {a for a, b in edges if b in reached}
        notice = await co.ana.announce(announcer, changed, "A change", depth=depth)
        assert sorted(s.id for s in notice.warned) == sorted(id for id, on in sessions.items() if on in reached)
        impact = await co.ana.impact(changed, depth=depth)
        assert {i.component.name for i in impact} == reached - {changed}
        assert all(pair in edges for i in impact for pair in zip(i.chain, i.chain[1:], strict=False))


async def test_whoever_comes_to_an_affected_component_while_a_notice_is_in_force_gets_it_once(co, server):
    soon = server.now() + timedelta(days=2)
    notice = await co.eli.announce(await start(co.eli, "x"), "auth", "JWTs", severity="BREAKING", effective_at=soon)
    assert (notice.severity, notice.expires_at) == ("BREAKING", soon + timedelta(days=7))

    owner = await start(co.cy, "round invoices", components=["billing"])
    mover = await start(co.eli, "paint the shed")
    for component in ("search", "checkout", "auth"):
        await co.eli.heartbeat(mover, components=[component])

    assert [event.chain for event in await events(co.cy, owner)] == [["billing", "auth"]]
    assert [event.chain for event in await events(co.eli, mover)] == [["checkout", "billing", "auth"]]
    server.services.clock.advance(timedelta(days=10))
    assert await events(co.eli, await start(co.eli, "write a poem", components=["web"])) == []
    assert [(await co.eli.notices(in_force_only=flag)).total_count for flag in (True, False)] == [0, 1]


async def test_a_notice_and_sessions_that_start_at_the_same_moment_never_miss_each_other(co):
    announcer = await start(co.ana, "announce")
    starts = [start(co.eli, f"{n}", components=["checkout"]) for n in range(10)]
    results = await asyncio.gather(*starts[:5], co.ana.announce(announcer, "billing", "Cents"), *starts[5:])
    for session in results[:5] + results[6:]:
        assert len(await events(co.eli, session, "ChangeAnnounced")) == 1


async def test_owners_with_no_agent_there_find_it_waiting_as_impact_previews(co):
    announcer = await start(co.ana, "change the token format")
    await start(co.cy, "round invoices", components=["billing"])
    elsewhere = await start(co.eli, "tune the index", components=["search"])
    preview = await co.ana.impact("auth", depth=2, include_self=True)

    notice = await co.ana.announce(announcer, "auth", "JWTs", depth=2)

    owners = {impact.component.name: [person.name for person in impact.owners] for impact in preview}
    assert owners == {"auth": ["ben"], "billing": ["dee"], "checkout": ["eli"]}
    assert sorted(person.name for person in notice.owners) == ["ben", "dee", "eli"]
    assert (await events(co.eli, elsewhere), len(await co.eli.waiting())) == ([], 1)
    assert [event.chain for event in await events(co.dee, await start(co.dee, "write a poem"))] == [["billing", "auth"]]

    with refused("FORBIDDEN"):
        await co.ben.end_notice(notice.id)
    await co.ana.end_notice(notice.id)
    assert await events(co.ben, await start(co.ben, "paint the shed", components=["auth"])) == []


async def test_the_announcer_sees_who_was_warned_and_who_acknowledged_but_no_hidden_session(co):
    reader, idle = [await start(client, task, components=["auth"]) for client, task in [(co.cy, "a"), (co.dee, "poem")]]
    hidden = await start(co.eli, "secret", components=["auth"], visibility="PRIVATE")
    notice = await co.ana.announce(await start(co.ana, "announce"), "auth", "JWTs")

    for client, session in [(co.cy, reader), (co.cy, reader), (co.eli, hidden)]:
        await client.acknowledge(session, (await client.inbox(session)).page_info.end_cursor)

    seen = await co.ana.notice(notice.id)
    assert ({s.id for s in seen.warned}, [s.id for s in seen.acknowledged]) == ({reader, idle}, [reader])
    assert len((await co.eli.notice(notice.id)).acknowledged) == 2


async def test_impact_on_a_complete_graph_takes_as_few_queries_as_on_a_chain(operator):
    names = [f"c{n}" for n in range(60)]
    needs = [{"component": a, "depends_on": b} for a in names for b in names if a != b]
    co = await Company.onboard(operator, [team("t", names, ["ana"])], needs)

    response = await co.ana.request('{ impact(component: "c0", depth: 50) { depth sessions { id } } }', trace=True)

    assert [impact["depth"] for impact in response.data["impact"]] == [1] * 59
    assert len(response.extensions["trace"]["queries"]) == 3


async def test_a_notice_waits_for_an_owner_exactly_as_long_as_it_is_in_force(co, server):
    announcer = await start(co.ana, "announce")
    await co.ana.announce(announcer, "search", "Brief", expires_at=server.now() + timedelta(hours=1))
    await co.ana.announce(announcer, "search", "Distant", effective_at=server.now() + timedelta(days=60))

    await server.later(timedelta(days=40), co.slug)

    assert [event.notice.text for event in await events(co.eli, await start(co.eli, "x"))] == ["Distant"]
