"""The live org: its map, notices, questions, sessions and handoffs."""

import re

from playwright.async_api import expect

from tests.console.browsing import MARKUP, submit
from tests.support.company import Company, events, start, team


async def key(co, person, **options):
    return (await co.admin.create_key(person, **options)).key


def tile(tab, name):
    return tab.page.get_by_title(f"{name}, owned by")


async def test_a_notice_arrives_live_and_reaches_only_dependents(tab, co):
    billing = await start(co.cy, f"Prorate refunds {MARKUP}", components=["billing"])
    search = await start(co.eli, "Tune the synonyms", components=["search"], simulated=True)
    await tab.sign_in(await key(co, "ben"), "/live")
    await expect(tile(tab, "billing")).to_have_accessible_name("billing 1 agent at work: cy")
    await tab.sees("2 agents at work (1 simulated)")
    await tab.sees("No change is announced.")

    auth = await start(co.ana, "Rotate the signing keys", components=["auth"])
    await co.ana.announce(auth, "auth", f"Tokens get shorter {MARKUP}", depth=2, severity="BREAKING")
    await tab.sees("New: ana announced a change to auth")
    await expect(tile(tab, "auth")).to_contain_text("Changes")
    await expect(tab.role("link", re.compile("Reached$")).locator("strong")).to_have_text(["billing", "checkout"])
    panel = tab.role("region", "Change to auth")
    for text in (f"Tokens get shorter {MARKUP}", f"Prorate refunds {MARKUP}", "0 of 4 acknowledged"):
        await expect(panel).to_contain_text(text)
    await expect(tab.role("region", "Activity")).to_contain_text("ana announced a change")
    await expect(tab.role("button", "End this notice")).to_have_count(0)
    [warning] = await events(co.cy, billing, "ChangeAnnounced")
    await co.cy.acknowledge(billing, warning.cursor)
    await expect(panel).to_contain_text("1 of 4 acknowledged")
    await expect(tile(tab, "billing")).to_contain_text("Acknowledged")
    await co.eli.acknowledge_notice(warning.notice.id)
    people = panel.get_by_role("listitem").locator(".spread")
    await expect(people).to_have_text(["benWaiting", "cyAcknowledged", "deeWaiting", "eliAcknowledged"])
    await tab.press("Acknowledge", exact=True)
    await expect(people.first).to_have_text("benAcknowledged")
    await tab.audit()

    await tile(tab, "search").press("Enter")
    await expect(tab.role("region", "search")).to_contain_text(re.compile("Owned by storefront.*Simulated.*No change"))
    await tile(tab, "ledger").click()
    await tab.press("Announce a change")
    await tab.sees("Reaches 3 dependents. Warns 1 agent now")
    await tab.page.get_by_label("How far").select_option("Direct dependents")
    await tab.sees("Reaches 1 dependent.")
    await tab.fill("What changes", "Amounts become cents")
    await tab.page.keyboard.press("Escape")
    await tab.press("Announce a change")
    await tab.fill("Warn until (optional)", "2001-01-01T00:00")
    await tab.press("Announce", exact=True)
    await tab.error_at("Warn until (optional)", "must lie in the future")
    await tab.fill("Warn until (optional)", "")
    await tab.loses_reply_to("announce")
    await tab.press("Announce", exact=True)
    await expect(tab.role("alert")).to_contain_text(re.compile("reached|not confirmed"))
    await tab.press("Announce", exact=True)
    await expect(tab.role("region", "Change to ledger")).to_contain_text(re.compile("become cents.*0 of 2 ack"))
    await expect(tab.role("link", re.compile("Reached$")).locator("strong")).to_have_text(["billing"])
    assert len(await events(co.cy, billing, "ChangeAnnounced")) == 1
    assert await events(co.eli, search, "ChangeAnnounced") == []
    assert {each.id for each in (await co.ben.sessions()).nodes} == {auth, billing, search}
    await tab.press("End this notice")
    await submit(tab, "End")
    await expect(tab.role("region", "Notices in force").get_by_role("listitem")).to_have_count(1)


async def test_a_question_shows_its_route_and_its_answer_comes_back(tab, co):
    ledger = await start(co.cy, "Close the books", components=["ledger"])
    await tab.sign_in(await key(co, "ana"), "/live/questions")
    await tab.sees("No questions here")
    await tab.press("Ask a question")
    await tab.fill("Question", f"How does ledger round? {MARKUP}")
    await tab.loses_reply_to("ask")
    await tab.press("Ask", exact=True)
    await expect(tab.role("alert")).to_contain_text(re.compile("reached|not confirmed"))
    await tab.press("Ask", exact=True)
    route = tab.role("listitem").filter(has_text="Has a live session on ledger.")
    await expect(route).to_contain_text(re.compile("cy.*Asked.*component ledger.*live session"))
    [asked] = await events(co.cy, ledger, "QuestionRouted")
    await co.cy.answer(ledger, asked.question.id, f"Half to even {MARKUP}")
    await expect(route).to_contain_text("Knew")
    await tab.sees(f"Half to even {MARKUP}")
    await tab.audit()
    assert (await co.ana.questions()).total_count == (await co.ana.sessions(live_only=False)).total_count == 1

    await tab.go("/inbox")
    await expect(tab.role("link", f"cy answered: How does ledger round? {MARKUP}")).to_have_count(1)
    again = await co.ben.ask(None, asked.question.text)
    await tab.go(f"/live/questions/{again.id}")
    await expect(tab.page.locator(".callout")).to_contain_text(re.compile(r"Half to even.*cy · \w+ \d+, \d{4}"))
    await tab.go(f"/live/questions/{asked.question.id}")
    await expect(tab.role("region", "Add to the answer")).to_be_visible()
    await tab.sees("Who was asked, and why")
    await tab.fill("Your answer", "Except for tax.")
    await tab.press("Answer", exact=True)
    await expect(tab.page.locator(".callout").last).to_contain_text(re.compile("Except for tax.*ana"))


async def test_a_person_sees_sessions_and_hands_off_and_ends_their_own(tab, co):
    place = {"project": "shop", "files": ["a.py"]}
    own = await start(co.ana, "Rotate the keys", branch="keys", client="codex", **place)
    await start(co.cy, "Prorate refunds", **place)
    await co.ana.claim_files(own, ["src/keys.py"])
    await tab.sign_in(await key(co, "ana"), "/live/sessions")
    await tab.sees("codex · shop · on keys")
    await expect(tab.role("region", "Overlaps")).to_contain_text("Both touch a.py.")
    await expect(tab.role("button", "End this session")).to_have_count(1)
    await tab.audit()
    await tab.press("Release the lease")
    await submit(tab, "Release")
    await tab.sees("No agent has claimed any files.")

    await tab.press("Hand off this work")
    await tab.fill("Name", "nobody")
    await tab.fill("How far it got", "Half done")
    await tab.press("Offer", exact=True)
    await tab.error_at("Name", "nobody")
    await tab.fill("Name", "ben")
    await submit(tab, "Offer")
    await tab.sees("ana to ben")
    await tab.page.go_back()
    await tab.press("End this session")
    await tab.fill("What came of it (optional)", "Passed on.")
    await submit(tab, "End")
    await tab.press("Past ones too")
    await expect(tab.role("listitem").filter(has_text="Passed on.")).to_contain_text("Ended")

    await tab.go("/live/handoffs?whose=mine")
    await tab.sees("ana to ben")
    await tab.press("Withdraw the handoff")
    await submit(tab, "Withdraw")
    await tab.sees("Withdrawn")
    assert (await co.ben.notifications()).total_count == 0


async def test_a_large_org_narrows_to_a_team_or_a_component(tab, operator):
    teams = [team(f"team-{t}", [f"part-{t * 20 + n}" for n in range(20)], [f"dev{t}"]) for t in range(10)]
    needs = [{"component": f"part-{n}", "depends_on": f"part-{n // 3}"} for n in range(1, 200)]
    co = await Company.onboard(operator, teams, needs)
    await tab.sign_in(await key(co, "dev0", role="VIEWER"), "/live")
    tiles = tab.page.locator(".live-tile")
    await expect(tiles).to_have_count(200)
    await expect(tab.role("button", "Announce a change")).to_have_count(0)
    await tab.page.get_by_label("Team", exact=True).select_option("team-3")
    await expect(tiles).to_have_count(20)
    await tab.page.get_by_label("Find a component").fill("PART-10")
    await tab.page.keyboard.press("Enter")
    await expect(tiles.locator("strong")).to_have_text(["part-10", "part-3", "part-30", "part-31", "part-32"])
    await tab.go("/live?component=nowhere")
    await tab.sees("There is no such component")
    await tab.page.keyboard.press("Escape")
    await expect(tab.role("region", "nowhere")).to_have_count(0)
    await tab.go("/inbox")
    await tab.sees("Nothing new")
