"""The filters of rooms, negotiations and plans."""

from tests.rooms.test_consent import ISSUES, REDIS
from tests.rooms.test_work import agree, fixed
from tests.support.company import refused, start


async def listed(fetch, **filters):
    """Every item, fetched one to a page. Their number must be the list's count."""
    page = await fetch(first=1, **filters)
    found = list(page.nodes)
    while page.page_info.has_next_page:
        page = await fetch(first=1, after=page.page_info.end_cursor, **filters)
        found += page.nodes
    assert page.total_count == len(found)
    return found


async def test_rooms_by_part_of_a_name_and_by_membership(co):
    await co.ana.create_room("Émile's Launch")
    await co.cy.create_room("launch party")
    await co.cy.create_room("secret launch", visibility="PRIVATE")
    await co.ana.create_room("100%")

    async def names(client, **filters):
        return [room.name for room in await listed(client.rooms, **filters)]

    assert await names(co.ana, name_contains=" LAUNCH") == ["launch party", "Émile's Launch"]
    assert await names(co.ana, name_contains="éMILE'") == ["Émile's Launch"]
    assert (
        await names(co.ana, mine=True) == await names(co.ana, mine=True, name_contains="") == ["100%", "Émile's Launch"]
    )
    assert await names(co.cy, mine=True, name_contains="cret") == ["secret launch"]
    assert await names(co.admin, name_contains="cret") == []


async def test_negotiations_await_a_person_through_any_of_their_sessions(co):
    async def awaiting(client):
        return [talk.id for talk in await listed(client.negotiations, awaiting_me=True)]

    await co.ana.create_room("hall")
    sessions = [await start(client, task) for client, task in ((co.ana, "one"), (co.ana, "two"), (co.cy, "three"))]
    talk = await co.ana.open_negotiation(sessions[0], room="hall", topic="Store", participants=sessions, issues=ISSUES)
    await co.cy.create_room("secret", visibility="PRIVATE")
    mission = await co.cy.start_mission("secret", "@ana @cy pick a queue")
    assert (await awaiting(co.ana), await awaiting(co.ben)) == ([mission.id, talk.id], [])

    await co.cy.remove_room_member("secret", "ana")
    await co.ana.state_preferences(None, talk.id, REDIS)
    assert await awaiting(co.ana) == [talk.id]
    await co.ana.state_preferences(None, talk.id, REDIS)
    assert (await awaiting(co.ana), await awaiting(co.cy)) == ([], [mission.id, talk.id])

    talk = await co.cy.state_preferences(None, talk.id, REDIS)
    assert await awaiting(co.ana) == [talk.id]
    for client in (co.ana, co.ana, co.cy):
        await client.respond(None, talk.id, talk.proposal.id, "ACCEPT")
    assert (await awaiting(co.ana), await awaiting(co.cy)) == ([], [mission.id])
    assert [each.id for each in await listed(co.cy.negotiations, open_only=True)] == [mission.id]


async def test_plans_by_room_component_person_status_and_open_tasks(co, pair):
    async def topics(client, **filters):
        return [plan.topic for plan in await listed(client.plans, **filters)]

    await co.ana.create_room("hall")
    await co.ana.create_room("vault", visibility="PRIVATE")
    await co.ana.add_room_member("vault", "cy")
    old = await agree(co, pair, {}, room="hall", topic="Old", issues=fixed(date="May"))
    new = await agree(co, pair, {}, renegotiates_plan_id=old.id, topic="New", issues=fixed(date="June"))
    plain = (await start(co.ana, "eat"), await start(co.cy, "cook"), None)
    lunch = await agree(co, plain, {}, room="hall", topic="Lunch", participants=plain[:2], issues=fixed(food="Pizza"))
    await agree(co, pair, {}, room="vault", topic="Secret", issues=fixed(price="High"))
    await co.ana.complete_task(lunch.tasks[0].id)
    await co.eli.claim_task(await start(co.eli, "help"), new.tasks[0].id)

    assert await topics(co.ana, mine=True) == ["Secret", "Lunch", "New", "Old"]
    assert await topics(co.ana, room="VAULT") == ["Secret"]
    assert await topics(co.admin) == ["Lunch", "New", "Old"]
    assert await topics(co.admin, component="auth") == await topics(co.admin, with_open_tasks=True) == ["New", "Old"]
    assert await topics(co.admin, status="SUPERSEDED") == ["Old"]
    assert await topics(co.ana, room="hall", component="auth", mine=True, status="CURRENT", with_open_tasks=True) == [
        "New"
    ]
    assert await topics(co.eli, mine=True) == ["New"]

    await co.eli.release_task(new.tasks[0].id)
    await co.ana.complete_task(lunch.tasks[0].id, done=False)
    assert await topics(co.eli, mine=True) == []
    assert await topics(co.eli, status="CURRENT", with_open_tasks=True) == ["Lunch", "New"]
    with refused("NOT_FOUND"):
        await co.admin.plans(room="vault")
