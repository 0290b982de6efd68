"""What waits for a person, whichever session it was delivered to."""

import json
import random
from datetime import timedelta

from tests.archive.orgs import exported
from tests.rooms.colliding import NEW_USE, RENAME, Side, accept_at_once
from tests.support.company import events, rejected, start


async def waits_for(client, **filters):
    return [event.type for event in (await client.notifications(**filters)).nodes]


async def read_all(client, session):
    await client.acknowledge(session, (await client.inbox(session, first=500)).page_info.end_cursor)


async def test_a_mention_that_an_agent_took_waits_until_its_person_replies(co):
    agent = await start(co.ben, "Tidy the logs")
    await co.ana.create_room("hall")
    said = await co.ana.post_message("hall", "@ben can you look?")
    await read_all(co.ben, agent)
    await co.ben.end_session(agent)
    assert await co.ben.waiting() == []
    assert await waits_for(co.ben) == ["Mentioned"]
    assert await waits_for(co.ana) == []

    await co.ben.post_message("hall", "Looking.", reply_to_id=said.id)
    assert await waits_for(co.ben) == []


async def test_clearing_takes_nothing_from_an_agent_and_lasts_through_redelivery(co):
    await co.ana.create_room("hall")
    for text in ("one", "two", "three"):
        await co.ana.post_message("hall", f"@ben {text}")
    three, two, one = (await co.ben.notifications()).nodes
    await co.cy.clear_notifications(ids=[one.id, two.id])
    await co.ben.clear_notifications(all=True, kinds=["NOTICE"])
    await co.ben.clear_notifications(ids=[one.id])
    assert (await co.ben.notifications()).total_count == 2
    await co.ben.clear_notifications(all=True, until=two.at)

    await co.ben.end_session(await start(co.ben, "Leave at once"))
    assert len(await events(co.ben, await start(co.ben, "Tidy the logs"), "Mentioned")) == 3
    assert [each.id for each in (await co.ben.notifications()).nodes] == [three.id]
    for wrong in ({}, {"ids": [three.id], "all": True}, {"ids": [three.message.id]}):
        with rejected("INVALID ids"):
            await co.ben.clear_notifications(**wrong)


async def test_a_notification_is_hidden_from_someone_who_was_removed_from_its_room(co):
    await co.ana.create_room("secret", visibility="PRIVATE")
    await co.ana.add_room_member("secret", "ben")
    await co.ana.post_message("secret", "@ben the plan")
    assert await waits_for(co.ben) == ["Mentioned", "AddedToRoom"]
    await co.ana.remove_room_member("secret", "ben")
    assert (await co.ben.notifications()).total_count == 0


async def test_the_answer_to_a_question_without_a_session_waits_for_the_person(co):
    agent = await start(co.ana, "Tidy the logs")
    asked = await co.ana.ask(None, "Which currency does billing round in?")
    assert (await co.eli.ask(None, "Which currency does billing round in?")).id == asked.id
    assert [route.state for route in (await co.ana.question(asked.id)).routes] == ["ASKED", "ASKED"]
    assert await waits_for(co.dee, kinds=["QUESTION"]) == ["QuestionRouted"]

    await co.cy.answer(None, asked.id, "In euros.")
    await read_all(co.ana, agent)
    assert await waits_for(co.dee) == []
    assert await waits_for(co.ana) == await waits_for(co.eli) == ["QuestionAnswered"]
    assert (await co.eli.sessions(mine=True, live_only=False)).total_count == 0

    added = await co.ben.answer(None, asked.id, "And half to even.")
    assert [answer.text for answer in added.answers] == ["In euros.", "And half to even."]


async def test_a_late_answer_replaces_the_news_that_nobody_knew(co):
    asked = await co.ana.ask(None, "Does billing have a spare key?")
    for client in (co.cy, co.dee):
        await client.answer(None, asked.id, known=False)
    assert "QuestionUnanswered" in await waits_for(co.ana)
    await co.ben.answer(None, asked.id, "At the reception.")
    assert set(await waits_for(co.ana)) == {"QuestionAnswered"}


async def test_forgetting_takes_the_notifications_about_what_it_erases(co):
    asked = await co.ana.ask(None, "Which currency does billing round in?")
    [answer] = (await co.cy.answer(None, asked.id, "In euros.")).answers
    await co.eli.report_outcome(answer.memory.id, False, note="In cents")
    assert (await waits_for(co.ana), await waits_for(co.cy)) == (["QuestionAnswered"], ["MemoryChanged"])
    await co.admin.forget(answer.memory.id)
    assert await waits_for(co.ana) == []
    assert [each.change for each in (await co.cy.notifications()).nodes] == ["FORGOTTEN"]

    ben, dee = await Side.start(co.ben, "Rename a function", "rename"), await Side.start(co.dee, "Returns", "returns")
    await ben.report(RENAME)
    await dee.report(NEW_USE)
    await accept_at_once(ben, dee)
    await co.ben.end_session(ben.session)
    told = {"NegotiationEnded", "TaskFreed"}
    assert told <= set(await waits_for(co.dee))
    await co.admin.forget((await co.dee.plans()).nodes[0].memory.id)
    assert not told & set(await waits_for(co.dee))


async def test_notifications_are_pruned_whether_or_not_they_were_cleared(co, server):
    async def stored():
        return sum(json.loads(line).get("label") == "Notification" for line in await exported(co.admin))

    await co.ana.create_room("hall")
    await co.ana.post_message("hall", "@ben @cy hello")
    await co.ben.clear_notifications(all=True)
    await co.ana.announce(None, "web", "A new font")
    assert await stored() == 3
    await server.later(timedelta(days=8), co.slug)
    assert await stored() == 2
    await server.later(timedelta(days=23), co.slug)
    assert await stored() == 0


async def test_an_agents_own_answer_waits_only_until_the_agent_has_it(co):
    agent = await start(co.ana, "Tidy the logs")
    await co.cy.answer(None, (await co.ana.ask(agent, "Does billing round?")).id, "Yes.")
    assert await waits_for(co.ana) == ["QuestionAnswered"]
    await read_all(co.ana, agent)
    assert await waits_for(co.ana) == []


async def test_a_handoff_accepted_in_person_passes_to_the_next_session(co):
    giver = await start(co.ana, "Rotate keys", components=["auth"])
    await co.ana.claim_files(giver, ["src/keys.py"])
    offer = await co.ana.hand_off(giver, "Half done", to_team="payments")
    assert await waits_for(co.dee) == ["HandoffOffered"]

    assert (await co.cy.accept_handoff(None, offer.id)).taker.name == "cy"
    assert await waits_for(co.dee) == []
    with rejected("TAKEN handoffId"):
        await co.dee.accept_handoff(None, offer.id)
    taker = await start(co.cy, "Carry on")
    [event] = await events(co.cy, taker, "HandoffOffered")
    assert "Half done" in event.brief
    assert [lease.session.id for lease in (await co.cy.accept_handoff(taker, offer.id)).leases] == [taker]
    assert await waits_for(co.cy) == []
    assert len(await events(co.ana, giver, "HandoffAccepted")) == 1


async def test_a_recipient_of_a_notice_is_listed_once_and_waits_exactly_while_notified(co):
    notice = await co.ana.announce(None, "billing", "Amounts become cents")
    people, done, chance = {"cy": co.cy, "dee": co.dee, "eli": co.eli}, set(), random.Random(20)
    for _ in range(12):
        name = chance.choice(sorted(people))
        client, act = people[name], chance.choice(["start", "start", "end", "agent", "person", "clear"])
        if act == "person":
            await client.acknowledge_notice(notice.id)
        elif act == "clear":
            await client.clear_notifications(all=True)
        else:
            session = await start(client, "Invoices", components=["billing"], receives_for_person=False)
            assert len(await events(client, session, "ChangeAnnounced")) == 1
            if act != "start":
                await (read_all(client, session) if act == "agent" else client.end_session(session))
        done |= {name} if act in ("agent", "person", "clear") else set()

        listed = (await co.ana.notice_recipients(notice.id)).nodes
        assert [(each.person.name, each.acknowledged) for each in listed] == [(n, n in done) for n in people]
        assert await waits_for(client) == ([] if name in done else ["ChangeAnnounced"])
        assert (await client.notice(notice.id)).awaits_me == (name not in done)


async def test_recipients_are_paged_and_reveal_no_hidden_session(co):
    await start(co.ben, "A secret", components=["billing"], visibility="PRIVATE")
    notice = await co.ana.announce(None, "billing", "Amounts become cents")
    assert await waits_for(co.ben) == ["ChangeAnnounced"]
    await co.ben.acknowledge_notice(notice.id)
    assert (await co.ben.notice_recipients(notice.id, acknowledged=True)).total_count == 1
    assert (await co.ana.notice_recipients(notice.id, acknowledged=True)).total_count == 0

    first = await co.ana.notice_recipients(notice.id, first=2)
    rest = await co.ana.notice_recipients(notice.id, after=first.page_info.end_cursor)
    assert [each.person.name for each in (*first.nodes, *rest.nodes)] == ["cy", "dee", "eli"]
    await co.ana.end_notice(notice.id)
    assert await waits_for(co.cy) == []
