"""What waits for a person: the overview and My inbox."""

import re

from playwright.async_api import expect

from tests.console.browsing import MARKUP, PHONE, key_of, submit
from tests.rooms.colliding import NEW_USE, RENAME, Side, accept_at_once, changed
from tests.support.company import events, start
from tests.support.world import ANCHORS

ISSUES = [{"name": "order", "options": ["schema first", "code first"]}]


def count(tab):
    return tab.role("navigation", "Pages").get_by_role("link", name="My inbox")


async def test_what_a_live_agent_took_still_waits_for_its_person_until_it_is_dealt_with(tab, co):
    agent = await start(co.eli, "Tune the checkout", components=["checkout"])
    await tab.sign_in(await key_of(co, "eli", role="ADMIN"))
    await tab.sees("Nothing needs you")

    billing = await start(co.cy, "Prorate refunds", components=["billing"])
    memory = await co.cy.remember("The build is slow", "Cache the dependencies.")
    await co.cy.create_room("refunds")
    said = await co.cy.post_message("refunds", f"@eli have a look {MARKUP}")
    await co.cy.post_message("refunds", "@eli and at this")
    await co.cy.post_message("refunds", "@eli and this")
    await co.cy.add_room_member("refunds", "eli")
    question = await co.cy.ask(billing, "Does checkout retry a declined card?")
    handoff = await co.cy.hand_off(billing, f"Half done {MARKUP}", to_person="eli", next_steps=["Add the tax line"])
    turn = await co.cy.open_negotiation(
        billing, room="refunds", topic="Order of the migration", participants=[billing, agent], issues=ISSUES
    )
    await co.eli.acknowledge(agent, (await events(co.eli, agent))[-1].cursor)
    notice = await co.cy.announce(billing, "billing", f"Invoices move {MARKUP}")
    await co.cy.flag_memory(memory.id, "It names a customer")
    await co.eli.save_draft(agent, "make test", "KeyError: currency", anchors=ANCHORS)

    needs = tab.role("region", "Needs you")
    await expect(needs.get_by_role("listitem").first).to_contain_text(re.compile("Your turn.*Due .*Order of the"))
    for text in (question.text, said.text, notice.text, "Prorate refunds", "names a customer", "KeyError: currency"):
        await expect(needs).to_contain_text(text)
    await expect(tab.role("region", "Activity")).to_contain_text("cy announced a change")
    await expect(count(tab)).to_have_text("My inbox 8 waiting")
    await tab.audit()

    await count(tab).click()
    await expect(tab.role("link", "Move: Order of")).to_have_attribute("href", re.compile(f"refunds/.*{turn.id}"))
    await tab.sees("Add the tax line")
    await tab.audit()
    await tab.loses_reply_to("clearNotifications")  # That must not hold up the clearing of mentions below.
    await tab.role("button", "Acknowledge: cy announced").press("Enter")
    await expect(tab.role("region", "Notices to acknowledge")).to_have_count(0)
    assert not (await co.eli.notice(notice.id)).awaits_me
    assert len(await events(co.eli, agent, "ChangeAnnounced")) == 1

    await co.eli.post_message("refunds", "Looked.", session_id=agent, reply_to_id=said.id)
    await expect(tab.role("region", "Mentions").get_by_role("listitem")).to_have_count(2)
    await tab.press("Clear all mentions")
    await submit(tab, "Clear all")
    await tab.press("Accept the handoff")
    await submit(tab, "Accept")
    await tab.sees(f"mycelium handoff accept {handoff.id}")
    await co.eli.accept_handoff(agent, handoff.id)
    await tab.press("I don't know")
    await tab.press("Clear everything")
    await submit(tab, "Clear everything")
    await expect(count(tab)).to_have_text("My inbox 1 waiting")
    values = [{"option": "schema first", "value": 1}, {"option": "code first", "value": 0}]
    await co.eli.state_preferences(agent, turn.id, [{"issue": "order", "values": values}])
    await tab.sees("Nothing new")
    await expect(count(tab)).to_have_text("My inbox")
    assert [each.known for each in (await co.cy.question(question.id)).answers] == [False]


async def test_a_half_written_answer_outlives_a_colleagues_and_is_sent_once(tab, co):
    question = await co.ana.ask(None, f"How does ledger round? {MARKUP}")
    await tab.sign_in(await key_of(co, "cy"), "/inbox")
    await tab.sees("You are on payments, which owns ledger.")
    box = tab.page.get_by_label("Your answer")
    await box.fill("Half to even, <private> since")

    await co.dee.answer(None, question.id, "To the cent.")
    await tab.sees("To the cent.")
    await tab.sees("You can still send what you wrote.")
    await expect(box).to_be_focused()
    await tab.page.reload()
    await expect(box).to_have_value("Half to even, <private> since")
    await tab.press("Answer", exact=True)
    await tab.error_at("Your answer", "private")

    await box.fill("Half to even.")
    await tab.loses_reply_to("answer")
    await tab.press("Answer", exact=True)
    await expect(tab.role("alert")).to_contain_text(re.compile("reached|not confirmed"))
    await tab.press("Answer", exact=True)
    await tab.sees("Your answer was sent")
    await expect(box).to_have_count(0)
    assert [each.text for each in (await co.ana.question(question.id)).answers] == ["To the cent.", "Half to even."]
    assert (await co.cy.sessions(live_only=False)).total_count == 0


async def test_the_overview_shows_a_collision_and_the_inbox_what_befell_a_plan(tab, co):
    ana = await Side.start(co.ana, "Rename a function", "rename")
    cy = await Side.start(co.cy, "Handle returns", "returns")
    await ana.report(RENAME)
    await cy.report(NEW_USE)
    assert [(await one.collisions(mine=True)).total_count for one in (co.ana, co.cy, co.eli)] == [1, 1, 0]
    await tab.sign_in(await key_of(co, "cy"))
    await expect(tab.role("region", "Needs you")).to_contain_text("Your work collides with other work")

    await accept_at_once(ana, cy)
    await cy.report(NEW_USE, changed("payments.py", "more"))
    assert (await co.ana.notifications()).nodes[0].type == "ReservedFileEdited"
    await co.ana.end_session(ana.session)
    await tab.go("/live")  # It shares the feed with the overview, which must not make that its main query.
    await tab.sees("Arrows lead to dependents")
    await tab.press("Show query")
    await expect(tab.role("region", "GraphQL")).to_contain_text("components(")
    await tab.page.keyboard.press("Escape")

    await tab.page.set_viewport_size(PHONE)
    menu = tab.role("button", "Menu")
    await expect(menu).to_contain_text("waiting")
    await menu.press("Enter")
    await count(tab).press("Escape")
    await expect(menu).to_be_focused()
    await menu.press("Enter")
    tab.tolerated.append("ERR_FAILED")
    await tab.page.route("**/graphql", lambda route: route.abort())
    await count(tab).press("Enter")
    await tab.sees("The server cannot be reached")  # The frame still has its count, but the page has nothing to list.
    await tab.page.unroute("**/graphql")
    await tab.role("link", "A task that you were waiting for was left unfinished").click()
    await expect(tab.page).to_have_url(re.compile("#/rooms/"))
