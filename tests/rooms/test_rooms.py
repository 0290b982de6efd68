import asyncio
from contextlib import aclosing

from mycelium.adapters.client import Rejected
from tests.support.company import events, refused, rejected, start, take
from tests.support.servers import mycelium

CATCH_UP = """mutation($session: ID!) { joinRoom(input: {room: "launch", sessionId: $session}) { room { catchUp {
  mission decisions { key } openQuestions { text } plan { markdown }
  agreements { topic } failedNegotiations { topic } openNegotiations { topic }
  background { deadEnds { text } }
} } } }"""


async def agent(co, name="reviewer"):
    return co.ana.with_key((await co.ana.create_agent(name)).key)


async def test_a_private_room_is_for_its_members_people_and_agents(co):
    bot = await agent(co)
    room = await co.ana.create_room("secret", visibility="PRIVATE")
    assert (await co.ben.room("secret"), await bot.room("secret"), (await co.ben.rooms()).total_count) == (
        None,
        None,
        0,
    )
    with rejected("INVALID text"):
        await co.ana.post_message("secret", "@cy look")

    room = await co.ana.add_room_member("secret", "reviewer", role="security")
    await co.ana.add_room_member("secret", "cy")

    assert [(member.person.name, member.role) for member in room.members] == [("ana", None), ("reviewer", "security")]
    assert [event.room.id for event in await bot.waiting()] == [room.id]
    with refused("FORBIDDEN"):
        await co.cy.remove_room_member("secret", "reviewer")
    await co.ana.remove_room_member("secret", "cy")
    assert (await co.cy.room("secret"), (await co.cy.activity()).nodes) == (None, [])


async def test_a_private_room_keeps_its_last_active_member(co):
    await co.ana.create_room("secret", visibility="PRIVATE")
    await co.ana.add_room_member("secret", "cy")
    await co.admin.change_org(people=[{"name": "cy", "retired": True}])
    with rejected("INVALID person"):
        await co.ana.remove_room_member("secret", "ana")
    await co.ana.remove_room_member("secret", "cy")

    await co.admin.change_org(people=[{"name": "ana", "retired": True}])
    with rejected("UNKNOWN_NAME room"):
        await co.admin.add_room_member("secret", "ben")
    await co.admin.change_org(people=[{"name": "ana", "retired": False}])
    ana = await co.client_for("ana")
    await ana.add_room_member("secret", "ben")

    both = [client.remove_room_member("secret", name) for client, name in ((ana, "ana"), (co.ben, "ben"))]
    refusals = [isinstance(result, Rejected) for result in await asyncio.gather(*both, return_exceptions=True)]
    assert sorted(refusals) == [False, True]
    assert [bool(await client.room("secret")) for client in (ana, co.ben)] == refusals

    await co.ben.create_room("open")
    assert (await co.ben.remove_room_member("open", "ben")).members == []


async def test_a_removed_members_live_session_gets_no_seat(co):
    await co.ana.create_room("hall")
    sessions = [await start(client, "Pick a store") for client in (co.ana, co.ben, co.cy)]
    for client, session in zip((co.ana, co.ben, co.cy), sessions, strict=True):
        await client.join_room(session, "hall")
    await co.ana.remove_room_member("hall", "cy")

    talk = await co.ana.open_negotiation(sessions[0], room="hall", topic="The store", gather_issues=True)

    assert [seat.name for seat in talk.seats] == ["ana", "ben"]
    room = (await co.ana.execute('{ room(name: "hall") { sessions { id } members { person { name } } } }'))["room"]
    assert [member["person"]["name"] for member in room["members"]] == ["ana", "ben"]
    assert {session["id"] for session in room["sessions"]} == set(sessions)


async def test_a_subscription_ends_for_whoever_may_no_longer_see_its_room(co):
    await co.ana.create_room("secret", visibility="PRIVATE")
    await co.ana.add_room_member("secret", "cy")
    async with aclosing(co.cy.follow_room("secret", (await co.cy.activity()).nodes[0].cursor)) as stream:
        await co.ana.post_message("secret", "Before")
        assert [one.message.text for one in await take(stream, 1)] == ["Before"]
        await co.ana.remove_room_member("secret", "cy")
        await co.ana.post_message("secret", "After")
        with refused("NOT_FOUND"):
            await take(stream, 1)


async def test_an_agent_answers_to_its_owner_and_stops_with_them(co):
    bot = await agent(co)
    with rejected("DUPLICATE name"):
        await co.ben.create_agent("ANA")
    with refused("FORBIDDEN"):
        await bot.create_agent("another")
    await co.admin.change_org(people=[{"name": "ana", "retired": True}])
    with refused("UNAUTHENTICATED"):
        await bot.viewer()
    await co.admin.change_org(people=[{"name": "ana", "retired": False}])
    with refused("UNAUTHENTICATED"):
        await bot.viewer()


async def test_a_mention_lands_in_the_inbox_and_outlives_a_session_that_did_not_read_it(co):
    bot, _ = await agent(co, "review bot"), await agent(co, "review")
    await co.ana.create_room("launch")
    asker, first = await start(co.ana, "ship it"), await start(bot, "paint the shed")

    sent = await co.ana.post_message(
        "launch", "@Review Bot, is mail@ben.example or @benjamin ok? cc @cy.", session_id=asker
    )

    assert [person.name for person in sent.mentions] == ["review bot", "cy"]
    await bot.end_session(first)
    second = await start(bot, "carry on")
    assert [event.message for event in await events(bot, second)] == [sent]
    reply = await bot.post_message("launch", "Yes.", reply_to_id=sent.id)
    await bot.end_session(second)
    assert ([event.message for event in await events(co.ana, asker)], await bot.waiting()) == ([reply], [])


async def test_agent_invoke_sends_a_mention_and_waits_for_the_reply(co):
    def cli(*arguments):
        return asyncio.to_thread(mycelium, "agent", *arguments, url=co.ana.url, key=co.ana.key)

    await co.ana.create_room("launch")
    bot = co.ana.with_key((await cli("create", "reviewer")).stdout.strip())
    invoked = asyncio.create_task(cli("invoke", "reviewer", "Is it safe?", "--room", "launch"))

    async with aclosing(bot.follow_inbox(await start(bot, "review"))) as stream:
        [mention] = await take(stream, 1)
    await co.ben.post_message("launch", "No idea.", reply_to_id=mention.message.id)
    await bot.post_message("launch", "It is \x1b[31msafe.", reply_to_id=mention.message.id)

    assert (mention.message.text, (await invoked).stdout) == ("@reviewer Is it safe?", "It is safe.\n")
    silent, unknown = [
        await cli("invoke", name, "Hello?", "--room", "launch", "--wait-seconds", 0.1)
        for name in ("reviewer", "nobody")
    ]
    assert (silent.returncode, unknown.returncode, "nobody" in unknown.stderr) == (3, 2, True)


async def test_a_subscription_streams_one_room(co):
    await co.ana.create_room("launch")
    async with aclosing(co.eli.follow_room("launch", (await co.eli.activity()).nodes[0].cursor)) as stream:
        await co.ben.create_room("other")
        await co.ben.post_message("other", "Elsewhere")
        await co.ben.post_message("launch", "Here")
        await co.ben.start_mission("launch", "@ana @cy agree on a date")

        seen = await take(stream, 5)

    assert [one.kind for one in seen] == [
        "MEMBER_JOINED",
        "MESSAGE_POSTED",
        "MESSAGE_POSTED",
        "MEMBER_JOINED",
        "NEGOTIATION_OPENED",
    ]
    assert seen[1].message.text == "Here"
    with refused("NOT_FOUND"):
        await take(co.eli.follow_room("lunch"), 1)


async def test_whoever_joins_gets_one_catch_up(co):
    mission = "Move the session store to Redis"
    await co.dee.remember(
        "Moving the session store to Redis", "x", lessons=[{"kind": "DEAD_END", "text": "Dual writes"}]
    )
    await co.ana.create_room("launch", mission=mission)
    ana, cy = await start(co.ana, "a"), await start(co.cy, "poem")
    for topic, wishes in [("When", ("now", "now")), ("Who pays", ("now", "later")), ("What next", ())]:
        issues = [{"name": "date", "options": ["now", "later"]}]
        talk = await co.ana.open_negotiation(ana, room="launch", topic=topic, participants=[ana, cy], issues=issues)
        for client, session, wish in zip((co.ana, co.cy), (ana, cy), wishes, strict=False):
            wanted = [{"issue": "date", "values": [{"option": wish, "value": 1}]}]
            await client.state_preferences(session, talk.id, wanted, reservation=0.9, delegate=True)
    await co.ana.write_note("launch", "decisions/store", "Redis", expected_version=0)
    await co.ana.post_message("launch", "Who tests it?")
    await co.cy.post_message("launch", "Me.", reply_to_id=(await co.ana.post_message("launch", "Who ships it?")).id)

    joined = await co.eli.execute(CATCH_UP, {"session": await start(co.eli, "help out")})

    assert joined["joinRoom"]["room"]["catchUp"] == {
        "mission": mission,
        "decisions": [{"key": "decisions/store"}],
        "openQuestions": [{"text": "Who tests it?"}],
        "plan": {"markdown": "# When\n\n- [ ] date: now\n"},
        "agreements": [{"topic": "When"}],
        "failedNegotiations": [{"topic": "Who pays"}],
        "openNegotiations": [{"topic": "What next"}],
        "background": {"deadEnds": [{"text": "Dual writes"}]},
    }
