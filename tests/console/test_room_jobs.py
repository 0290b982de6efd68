"""Jobs in a room that must survive colleagues, lost replies and awkward text."""

import hashlib
import re

from playwright.async_api import expect

from mycelium.common.ids import new_id
from tests.console.browsing import browsing, key_of, submit
from tests.console.test_rooms import STORE, latest, settle
from tests.support.company import start

PATH = "services/payments/src/main/java/com/larkspoke/payments/reconciliation/SettlementBatchReconciler.java"


async def resend(tab, mutation, verb):
    """Press a button, lose the reply, and press it again."""
    await tab.loses_reply_to(mutation)
    await tab.press(verb, exact=True)
    await tab.sees("this was not confirmed")
    await tab.press(verb, exact=True)


async def visit(tab, name, text):
    await tab.role("navigation", "Room").get_by_role("link", name=name, exact=True).click()
    await tab.sees(text)


async def test_a_private_room_is_made_once_and_keeps_its_last_member_but_not_one_who_is_removed(tab, co, browser):
    await tab.sign_in(await key_of(co, "ana"), "/rooms")
    await tab.press("New room")
    await tab.fill("Name", "vault")
    await tab.role("combobox", "Who can see it").select_option("PRIVATE")
    await tab.page.keyboard.press("Escape")
    await tab.press("New room")
    await resend(tab, "createRoom", "Create room")

    chosen_operator_key = hashlib.sha256().hexdigest()[:48]
    of_entra = "8Q~".join(["Xy1", "k.Tb4-mZq7Lw_9RdVe2nHs5Ju0cGa3Pf6"])
    for secret in (co.ana.key, f"myc-operator_{'x' * 43}", chosen_operator_key, of_entra):
        await tab.fill("Message", f"Pasted by mistake:\n{secret}")
        assert secret not in await tab.stored()
    ordinary = f"See {new_id('memory')}, {chosen_operator_key[:40]} and src/main/java/v2/OrderServiceImplTest.java"
    await tab.fill("Message", ordinary)
    assert ordinary in await tab.stored()
    await tab.fill("Message", "The price is 42")
    await visit(tab, "Notes", "No notes yet")
    await tab.page.go_back()
    await resend(tab, "postMessage", "Send")
    await expect(tab.role("textbox", "Message")).to_be_empty()
    await expect(tab.role("log").get_by_text("The price is 42")).to_have_count(1)
    await tab.fill("Message", "@eli look")
    await tab.press("Send")
    await tab.error_at("Message", "eli cannot see the room")

    await tab.press("Leave the room")
    await tab.press("Leave", exact=True)
    await expect(tab.role("dialog")).to_contain_text("last active member")
    await tab.press("Cancel")

    await co.ana.add_room_member("vault", "cy")
    async with browsing(browser, tab.url) as cy:
        await cy.sign_in(await key_of(co, "cy"), "/rooms")
        await cy.role("link", "vault").click()
        await cy.sees("The price is 42")
        await expect(cy.role("button", "Remove ana")).to_have_count(0)
        await tab.press("Remove cy")
        await submit(tab, "Remove")
        await expect(tab.role("region", "Members").locator("li:focus")).to_contain_text("ana")
        await cy.sees("You are no longer in this room")
        assert "The price is 42" not in await cy.page.content()
        await cy.role("link", "All rooms").click()
        await cy.sees("No rooms yet")

    await co.ana.add_room_member("vault", "ben")
    await tab.press("Leave the room")
    await submit(tab, "Leave")
    await tab.sees("No rooms yet")
    assert [room.name for room in (await co.ben.rooms()).nodes] == ["vault"]


async def test_a_negotiation_loses_no_typing_and_a_person_moves_for_their_live_agent(tab, co):
    await co.ana.create_room("hall")
    agent = await start(co.ana, "Rewrite the reconciler")
    await tab.sign_in(await key_of(co, "ana"), "/rooms/hall")
    await tab.press("Give a mission")
    await tab.fill("Mission", "Split the work.")
    await tab.press("@ana (you)")
    await tab.page.keyboard.press("Escape")
    await tab.press("Give a mission")
    await tab.press("Start negotiating")
    await tab.error_at("Mission", "this has 1")
    await tab.role("textbox", "Mission").fill("Split the work. @ana @ben")
    await resend(tab, "startMission", "Start negotiating")
    await expect(tab.role("dialog")).to_have_count(0)
    [talk] = (await co.ana.negotiations()).nodes

    await tab.fill("Issue 1", PATH)
    await tab.fill("Options for issue 1", f"ana\n{PATH}")
    for _ in range(2):
        await tab.press("Another issue")
    await expect(tab.role("textbox", "Issue 3", exact=True)).to_be_focused()
    await tab.fill("Issue 3", "date")
    await tab.page.get_by_text("Order and files").first.click()
    await tab.fill("Issue 1 waits for", "date")
    await tab.fill("Files of issue 1", "../up")
    await co.ana.raise_issues(agent, talk.id, issues=[STORE])
    await tab.sees("Your seat has moved")
    await tab.press("Raise issues")
    await tab.error_at("Files of issue 1", "..")
    await tab.fill("Files of issue 1", PATH)
    await tab.press("Raise issues")
    await tab.error_at("Options for issue 3", "at least one option")
    await tab.fill("Options for issue 3", "May")
    await tab.press("Raise issues")
    await tab.sees("Waiting for ben.")
    await co.ben.raise_issues(None, talk.id)

    await tab.sees("held by your session “Rewrite the reconciler”")
    await tab.press("Move postgres up")
    await visit(tab, "Notes", "No notes yet")
    await tab.go(f"/rooms?negotiation={talk.id}")
    await expect(tab.role("list", "store").get_by_role("listitem")).to_contain_text(["postgres", "redis", "files"])
    for option in STORE["options"]:
        await tab.press(f"Rule out {option}")
    await tab.sees("Every option is ruled out")
    await expect(tab.role("button", "Seal my preferences")).to_be_disabled()
    await tab.audit()
    name, options = [await tab.page.locator(f".rooms-choices > {tag}").first.bounding_box() for tag in ("dt", "dd")]
    assert name["x"] + name["width"] < options["x"]
    assert name["width"] < options["width"]
    await tab.press("Rule out postgres")
    await tab.loses_reply_to("statePreferences")
    await tab.press("Seal my preferences")
    await tab.sees("Waiting for ben.")
    await co.ben.state_preferences(None, talk.id, [])

    await tab.fill("Reason", "Too early")
    await tab.sees("By your ranking it scores")
    await tab.role("button", "Accept").focus()
    await co.ben.respond(None, talk.id, (await latest(co.ben)).proposal.id, "REJECT")
    await tab.sees("do you accept proposal 2?")
    await expect(tab.role("button", "Accept")).not_to_be_focused()
    await expect(tab.role("region", "Negotiation").locator(":focus")).to_contain_text("Accept")
    await expect(tab.role("textbox", "Reason")).to_have_value("Too early")
    await tab.press("Appoint a delegate")
    await submit(tab, "Appoint a delegate")
    await expect(tab.role("status").filter(has_text="Your turn passed")).to_contain_text("Too early")
    await co.ben.respond(None, talk.id, (await latest(co.ben)).proposal.id, "ACCEPT")
    await tab.sees("Agreed by ana, ben.")

    await tab.sees("Waits for date: May")
    await tab.press("Claim date: May")
    await tab.sees("ana is on it")
    await tab.press("Release date: May")
    await expect(tab.role("button", "Claim date: May")).to_be_visible()
    await tab.role("link", "See the plan in memory").click()
    await expect(tab.page).to_have_url(re.compile((await latest(co.ben)).plan.memory.id))


async def test_a_note_is_written_merged_found_and_deleted(tab, co):
    key = "decisions/store"
    await co.ben.create_room("hall")
    await co.ben.write_note("hall", "status/lunch", "Pizza on Fridays")
    await tab.sign_in(await key_of(co, "ana"), "/rooms/hall/notes")
    await tab.press("New note")
    await tab.fill("Key", "status/lunch")
    await tab.fill("Text", "Keep sessions in **Redis**")
    await tab.press("Save note")
    await tab.error_at("Key", "has this key already")
    await tab.fill("Key", key)
    await submit(tab, "Save note")
    await expect(tab.role("region", key).get_by_role("strong")).to_have_text("Redis")

    await tab.press(f"Edit {key}")
    await tab.fill("Text", "Keep sessions in Redis 8")
    await tab.page.keyboard.press("Escape")
    await co.ben.write_note("hall", key, "Keep sessions in Postgres", expected_version=1)
    await tab.sees("Version 2")
    await tab.press(f"Edit {key}")
    await tab.press("Save note")
    await tab.error_at("Text", "changed meanwhile")
    await expect(tab.role("dialog")).to_contain_text("Keep sessions in Postgres")
    await tab.audit()
    await tab.press("I have merged it")
    await submit(tab, "Save note")
    await tab.press(f"History of {key}")
    await expect(tab.role("dialog").get_by_role("listitem")).to_contain_text(["Redis 8", "Postgres", "Redis"])
    await tab.page.keyboard.press("Escape")

    await tab.fill("Search the notes", "what do we eat")
    await tab.page.keyboard.press("Enter")
    await expect(tab.role("main").get_by_role("heading", level=2)).to_have_text(["status/lunch", key])
    await tab.press(f"Delete {key}")
    await submit(tab, "Delete")
    await expect(tab.role("region", key)).to_have_count(0)

    await co.ben.remove_room_member("hall", "ana")
    await tab.sees("You are no longer a member of this room")


async def test_rooms_of_any_name_open_and_rooms_and_plans_are_filtered(tab, co):
    names = ["..", ".", "@..", "a%2Fb", "a/b", "a#b", "a?b", "%", "plans"]
    for name in names:
        await co.ben.create_room(name)
    await settle(co, await co.ana.start_mission("..", "@ana @ben: Upgrade billing"), version="16")
    await settle(co, await co.ana.start_mission("a%2Fb", f"@ana @ben: {PATH}"), owner="ana")
    await co.ana.complete_task((await co.ana.room("a%2Fb")).plan.tasks[0].id)
    await tab.sign_in(await key_of(co, "ana"), "/rooms")
    for name in names:
        await tab.role("heading", level=2).get_by_role("link", name=name, exact=True).click()
        await expect(tab.role("heading", level=1)).to_have_text(name)
        await visit(tab, "Notes", "No notes yet")
        await tab.go("/rooms")

    rooms = tab.role("main").get_by_role("heading", level=2)
    await tab.role("searchbox", "Find a room").press_sequentially("A%2")
    await expect(rooms).to_have_text(["a%2Fb"])
    await tab.fill("Find a room", "")
    await tab.role("checkbox", "Rooms that I am in").click()
    await expect(rooms).to_have_text(["a%2Fb", ".."])

    await tab.role("link", "All plans").click()
    plans = tab.role("list", "Plans").get_by_role("listitem")
    await expect(plans).to_contain_text([PATH, "Upgrade billing"])
    await expect(tab.role("link", "Rooms", exact=True)).to_have_attribute("aria-current", "page")
    await tab.audit()
    await tab.role("combobox", "Status").select_option("SUPERSEDED")
    await tab.sees("No plan matches")
    await tab.go("/plans?component=billing&mine=1&open=1")
    await expect(plans).to_have_text([re.compile("^Upgrade billing")])
    await tab.role("link", "Upgrade billing").click()
    await expect(tab.role("checkbox", "version: 16")).to_be_enabled()
    await tab.page.reload()
    await visit(tab, "Plans", "With open tasks")
    await expect(plans).to_have_text([re.compile("^Upgrade billing")])
