import random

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
