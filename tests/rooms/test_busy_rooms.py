"""What a room costs does not depend on how much it holds, or on how large the org is."""

import json
import random
import secrets

from mycelium.adapters.archive.transfer import restore
from mycelium.core.directory import Directory
from mycelium.org.registry import Registry
from tests.archive.orgs import exported


async def caught_up(client):
    found = await client.catch_up("launch")
    return [each.text for each in found.open_questions], [each.key for each in found.decisions]


async def test_catch_up_has_the_latest_open_questions_and_decisions_also_after_a_migration(co, operator):
    chance, posted, waiting = random.Random(0), [], []
    for name in ("launch", "other"):
        await co.ana.create_room(name)
    await co.ana.post_message("other", "Elsewhere?")
    for number in range(45):
        name, text = chance.choice(["ana", "ben"]), f"Step {number}{chance.choice('??？.')}"
        earlier = chance.choice(posted) if posted and chance.random() < 0.5 else None
        posted.append(await getattr(co, name).post_message("launch", text, reply_to_id=earlier and earlier.id))
        waiting = [each for each in waiting if not (earlier and each == earlier.text and earlier.author.name != name)]
        waiting += [] if text.endswith(".") else [text]
    for key in ("decisions/edited", "decisions/deleted", "decisions/kept", "log/today", "decisions"):
        await co.ana.write_note("launch", key, "Yes")
    await co.ana.write_note("launch", "decisions/edited", "No", expected_version=1)
    await co.ana.delete_note("launch", "decisions/deleted", expected_version=1)
    hard = await co.ana.remember("Clock skew", "Use NTP", attempts=3)

    assert 20 < len(waiting) < sum(not each.text.endswith(".") for each in posted)
    expected = waiting[::-1][:20], ["decisions/edited", "decisions/kept"]
    assert await caught_up(co.cy) == expected

    rows = list(map(json.loads, await exported(co.admin)))
    for row in rows:
        for name in ("unanswered_in", "decided_in", "hardness"):
            row.get("properties", {}).pop(name, None)
    old = [json.dumps(row).replace('"format": 2', '"format": 1') for row in rows]
    admin = operator.with_key((await restore(operator, old, slug=f"org-{secrets.token_hex(4)}")).admin_key)
    assert await caught_up(admin) == expected
    assert [risk.memory.id for risk in await admin.knowledge_at_risk()] == [hard.id]


async def test_a_private_room_does_not_reload_the_directory(co):
    create = 'mutation { createRoom(input: {name: "vault", visibility: PRIVATE}) { room { name } } }'
    response = await co.ana.request(create, trace=True)
    assert response.data["createRoom"]["room"] == {"name": "vault"}
    names = [query["name"] for query in response.extensions["trace"]["queries"]]
    assert ("directory.changes" in names, "directory.load" in names) == (True, False)


async def test_a_worker_that_missed_any_number_of_changes_has_the_same_directory_as_a_new_one(co, server):
    chance, worker, inside = random.Random(0), Registry(server.services), set()
    for name in ("vault", "attic"):
        await co.ana.create_room(name, visibility="PRIVATE")

    def contents(directory):
        teams = [directory.members(team.id) for team in directory.teams]
        return directory.version, teams, directory.people.named("ben"), directory.people.mentioned_in("cy and dee")

    for number in range(24):
        seat = chance.choice(["vault", "attic"]), chance.choice(["ben", "cy", "dee"])
        await (co.ana.remove_room_member if seat in inside else co.ana.add_room_member)(*seat)
        inside ^= {seat}
        if chance.random() < 0.2:
            await co.admin.change_org(teams=[{"name": f"team {number}", "add": True}])
        if chance.random() < 0.5:
            caller = await server.run(worker.caller(co.ben.key))
            assert contents(caller.directory) == contents(await server.run(Directory.load(caller.graph)))
            assert len(caller.person.room_ids) == sum(name == "ben" for _, name in inside)
