"""What the tools do when an agent names no audience, plan or cut."""

from tests.mcp.agents import id_of, over_http
from tests.rooms.test_work import agree, fixed
from tests.support.company import start

PROBLEM = "Customers are charged twice when a payment is retried"


async def test_a_successor_of_a_teams_memory_stays_with_the_team(co):
    old = await co.dee.remember(PROBLEM, "Retry less", visibility="TEAM")
    await co.cy.report_outcome(old.id, True)
    await start(co.eli, PROBLEM)
    async with over_http(co.cy) as cy:
        saved = await cy.remember(problem=PROBLEM, solution="Send an idempotency key.", supersedes=[old.id])
    assert "Your team's agents" in saved
    assert (await co.eli.recall(PROBLEM)).hits == []
    assert [activity.kind for activity in (await co.eli.activity()).nodes] == ["SESSION_STARTED"] * 2


async def test_an_agent_is_told_that_its_successor_is_only_a_proposal(co):
    old = await co.dee.remember(PROBLEM, "Retry less")
    await co.ana.report_outcome(old.id, True)
    async with over_http(co.cy) as cy:
        assert "only a proposal" in await cy.remember(problem=PROBLEM, solution="Never retry.", supersedes=[old.id])


async def test_amending_dead_ends_keeps_the_other_lessons(co):
    async with over_http(co.cy) as cy:
        saved = await cy.remember(problem=PROBLEM, solution="x", dead_ends=["Waiting"], pitfalls=["Keys expire"])
        await cy.remember(action="amend", memory_id=id_of("memory", saved), dead_ends=["Locking"])
    assert [one.text for one in (await co.cy.memory(id_of("memory", saved))).lessons] == ["Keys expire", "Locking"]


async def test_weak_matches_are_marked(co):
    await co.dee.remember(PROBLEM, "Send an idempotency key.")
    async with over_http(co.cy) as cy:
        assert 'match="WEAK"' in await cy.recall(text="duplicate debit")
        assert 'match="WEAK"' in await cy.ask(text="duplicate debit")


async def test_all_of_a_rooms_plans_are_shown(co):
    first = await start(co.ana, "Move sessions to Redis", files=["store.py"])
    second = await co.cy.start_session("Add an audit log", files=["store.py"])
    await co.ana.create_room("hall")
    for topic in ("Upgrade", "Lunch"):
        pair = first, second.session.id, second.overlaps[0].id
        await agree(co, pair, {}, room="hall", topic=topic, issues=fixed(**{topic: "soon"}))
    async with over_http(co.cy) as cy:
        for shown in (await cy.plan(room="hall"), await cy.room(action="show", room="hall")):
            assert ("Upgrade: soon" in shown, "Lunch: soon" in shown) == (True, True)


async def test_dead_ends_alone_take_no_link_whose_audience_they_would_ignore(co):
    old = await co.dee.remember(PROBLEM, "Retry less", visibility="TEAM")
    async with over_http(co.cy) as cy:
        assert "need a `solution`" in await cy.fails("remember", problem=PROBLEM, dead_ends=["x"], builds_on=[old.id])


async def test_an_agent_can_leave_a_private_room(co):
    await co.cy.create_room("cellar", visibility="PRIVATE")
    async with over_http(co.cy) as cy:
        assert "last active member" in await cy.fails("room", action="leave", room="cellar")
        await co.cy.add_room_member("cellar", "dee")
        assert (await cy.room(action="leave", room="cellar")).splitlines()[0] == "You have left."
