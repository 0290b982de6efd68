import asyncio
import json

import pytest

from mycelium.adapters.client import Rejected
from mycelium.graph import Step, Transaction
from tests.support.company import events, refused, rejected, start

pytestmark = pytest.mark.usefixtures("database_log")


async def agree(co, pair, wishes, **opening):
    ana, cy, overlap = pair
    talk = await co.ana.open_negotiation(ana, overlap_id=overlap, **opening)
    wanted = [{"issue": issue, "ranking": [option]} for issue, option in wishes.items()]
    await co.ana.state_preferences(ana, talk.id, wanted, delegate=True)
    return (await co.cy.state_preferences(cy, talk.id, wanted, delegate=True)).plan


def fixed(**decisions):
    return [{"name": name, "options": [option]} for name, option in decisions.items()]


async def test_tasks_follow_the_agreed_order_and_whoever_waits_is_told(co, pair):
    _, cy, _ = pair
    plan = await agree(co, pair, {"How to go on": "ana goes first"})

    first, second = plan.tasks
    assert [task.owner.name for task in plan.tasks] == ["ana", "cy"]
    with rejected("BLOCKED taskId"):
        await co.cy.claim_task(cy, second.id)
    with refused("FORBIDDEN"):
        await co.cy.claim_task(cy, first.id)
    with refused("FORBIDDEN"):
        await co.eli.complete_task(first.id)

    for _ in range(2):
        assert (await co.ana.complete_task(first.id)).done

    assert [event.task.id for event in await events(co.cy, cy, "TaskUnblocked")] == [second.id]
    assert (await co.cy.claim_task(cy, second.id)).claimed_by.name == "cy"


async def test_leases_follow_the_agreement(co, pair):
    ana, cy, _ = pair
    await co.ana.claim_files(ana, ["src/**"])
    await co.cy.claim_files(cy, ["src/audit.py"])
    outsider = await start(co.eli, "paint the shed")

    takes = {"store.py": "ana", "src/audit.py": "cy"}
    await agree(co, pair, {}, issues=[{"name": path, "options": [who], "files": [path]} for path, who in takes.items()])

    async def in_the_way(client, session, path):
        return [c.lease.session.person.name for c in (await client.claim_files(session, [path])).conflicts]

    assert await in_the_way(co.cy, cy, "src/audit.py") == []
    assert await in_the_way(co.ana, ana, "src/audit.py") == await in_the_way(co.eli, outsider, "src/audit.py") == ["cy"]
    assert await in_the_way(co.cy, cy, "src/other.py") == await in_the_way(co.eli, outsider, "store.py") == ["ana"]


async def test_one_of_many_claims_an_open_task_until_it_lets_go_or_its_session_ends(co, pair):
    issues = [{"name": "deploy", "options": ["Monday"], "after": ["test"]}, *fixed(test="by hand")]
    task, later = (await agree(co, pair, {}, issues=issues)).tasks
    assert (task.text, later.text) == ("test: by hand", "deploy: Monday")
    sessions = [await start(co.eli, str(n)) for n in range(5)]

    results = await asyncio.gather(*(co.eli.claim_task(s, task.id) for s in sessions), return_exceptions=True)

    [winner] = [session for session, result in zip(sessions, results, strict=True) if not isinstance(result, Rejected)]
    await co.eli.end_session(winner)
    assert (await co.ana.claim_task(pair[0], task.id)).claimed_by.name == "ana"
    with refused("FORBIDDEN"):
        await co.eli.release_task(task.id)
    assert (await co.ana.release_task(task.id)).claimed_by is None


async def test_renegotiating_supersedes_the_plan_and_keeps_what_is_finished(co, pair):
    old = await agree(co, pair, {}, topic="The session store", issues=fixed(schema="v2", store="redis", date="May"))
    for task in old.tasks[:2]:
        await co.cy.complete_task(task.id)

    new = await agree(co, pair, {}, topic="A later date", issues=fixed(store="redis", date="June"))

    assert [(task.text, task.done) for task in new.tasks] == [
        ("schema: v2", True),
        ("store: redis", True),
        ("date: June", False),
    ]
    [hit] = (await co.eli.recall("The session store")).hits
    assert (hit.memory.id, hit.skipped[0].memory.id) == (new.memory.id, old.memory.id)
    with rejected("SUPERSEDED taskId"):
        await co.cy.complete_task(old.tasks[2].id)

    newcomer = await start(co.eli, "paint the shed", components=["search"])
    for files in (["store.py"], ["store.py", "web.py"]):
        await co.eli.heartbeat(newcomer, files=files)
    assert [event.plan.id for event in await events(co.eli, newcomer, "PlanInForce")] == [new.id]


async def test_forgetting_a_plan_takes_its_tasks_and_its_negotiations_text(co, pair, server):
    word = "xylophonequartz"
    plan = await agree(co, pair, {word: word}, topic=word, issues=fixed(**{word: word}))

    await co.ana.forget(plan.memory.id)

    assert not server.on_disk(word)
    assert (await events(co.cy, pair[1], "NegotiationEnded"))[0].negotiation.plan is None
    assert (await agree(co, pair, {}, issues=fixed(date="May"))).tasks


async def settle(client, room, sessions, issues):
    talk = await client.open_negotiation(sessions[0], room=room, topic="Lunch", participants=sessions, issues=issues)
    for session in sessions:
        talk = await client.state_preferences(session, talk.id, [], delegate=True)
    return talk.plan


async def test_outsiders_cannot_replace_a_plan_that_others_are_working_off(co, pair):
    await co.ana.create_room("hall")
    theirs = await agree(co, pair, {}, room="hall", issues=fixed(store="redis"))

    lunch = await settle(co.eli, "hall", [await start(co.eli, task) for task in ("a", "poem")], fixed(lunch="pizza"))

    assert ((await co.dee.room("hall")).plan, lunch.memory.supersedes) == (theirs, [])


async def test_two_agents_of_one_person_each_get_their_own_task_and_news(co):
    await co.eli.create_room("hall")
    one, two = [await start(co.eli, task) for task in ("a", "poem")]
    issues = [{"name": "first", "options": ["eli (2)"]}, {"name": "second", "options": ["eli"], "after": ["first"]}]
    plan = await settle(co.eli, "hall", [one, two], issues)

    assert "first: eli (2) @eli (2)" in plan.markdown
    with refused("FORBIDDEN"):
        await co.eli.claim_task(one, plan.tasks[0].id)
    await co.eli.complete_task(plan.tasks[0].id)
    assert [len(await events(co.eli, session, "TaskUnblocked")) for session in (one, two)] == [1, 0]


async def test_a_plans_leases_do_not_collide_and_end_with_it(co, pair):
    issues = [
        {"name": "a", "options": ["cy"], "files": ["src/a.py"]},
        {"name": "rest", "options": ["ana"], "files": ["src/**"]},
    ]
    await agree(co, pair, {}, issues=issues)
    assert (await co.cy.claim_files(pair[1], ["src/a.py"])).granted
    assert not (await co.cy.claim_files(pair[1], ["src/b.py"])).granted

    await agree(co, pair, {}, issues=fixed(date="May"))

    assert (await co.eli.leases()).nodes == []


async def test_a_private_rooms_plan_shows_in_no_lease_and_gives_no_task_to_someone_removed(co, pair):
    ana, cy, overlap = pair
    await co.ana.create_room("deal", visibility="PRIVATE")
    await co.ana.add_room_member("deal", "cy")
    issues = [{"name": "draft", "options": ["ana"], "files": ["deals/globex.md"]}, *fixed(review="cy")]
    talk = await co.ana.open_negotiation(ana, overlap_id=overlap, room="deal", issues=issues)
    await co.cy.state_preferences(cy, talk.id, [], delegate=True)
    await co.ana.remove_room_member("deal", "cy")

    plan = (await co.ana.state_preferences(ana, talk.id, [], delegate=True)).plan

    assert ([task.owner and task.owner.name for task in plan.tasks], (await co.eli.leases()).nodes) == (
        ["ana", None],
        [],
    )


async def test_an_agenda_that_release_1_drafted_can_still_be_finished(co, pair, server):
    ana, cy, overlap = pair
    seats = ["ana", "cy"]
    stored = [{"name": f"Who takes {path}", "options": seats, "files": [path], "task": f"Take {path}"} for path in "ab"]
    stored += [{"name": "Who goes first", "options": seats, "orders": True}]
    talk = await co.ana.open_negotiation(ana, overlap_id=overlap)
    as_stored = Transaction("store an old agenda")
    as_stored.do(Step("test.set_issues", "MATCH (n:Negotiation) SET n.issues = $issues"), issues=json.dumps(stored))
    await server.run((await server.run(server.registry.janitor(co.slug))).graph.commit(as_stored))

    wishes = [{"issue": issue["name"], "ranking": [who]} for issue, who in zip(stored, [*seats, "cy"], strict=True)]
    await co.ana.state_preferences(ana, talk.id, wishes, delegate=True)
    first, second = (await co.cy.state_preferences(cy, talk.id, wishes, delegate=True)).plan.tasks
    await co.cy.complete_task(first.id)

    assert [(task.text, task.owner.name) for task in (first, second)] == [("Take b", "cy"), ("Take a", "ana")]
    assert [event.task.id for event in await events(co.ana, ana, "TaskUnblocked")] == [second.id]


async def test_a_plans_memory_leads_to_its_plan_and_room(co, pair):
    plan = await agree(co, pair, {"How to go on": "ana goes first"})
    fix = await co.ana.remember("The pool is exhausted", "Close sessions")
    query = "query ($id: ID!) { memory(id: $id) { plan { id } room { plan { id } } } }"
    found = [(await co.cy.execute(query, {"id": id}))["memory"] for id in (plan.memory.id, fix.id)]
    assert found == [{"plan": {"id": plan.id}, "room": {"plan": {"id": plan.id}}}, {"plan": None, "room": None}]
