"""Jobs on a memory that must be possible to finish: with a colleague at work, with lost replies, and after slips."""

from datetime import timedelta

from playwright.async_api import expect

from tests.console.browsing import MARKUP, submit
from tests.support.company import imported, start
from tests.support.world import FOOTPRINT

PROBLEM = "Customers are charged twice when a payment is retried"
FIX = "Send an idempotency key."


def shown_id(tab):
    return tab.page.url.rpartition("/")[2]


async def send_again_after_a_lost_reply(tab, mutation, verb):
    await tab.loses_reply_to(mutation)
    await tab.role("dialog").get_by_role("button", name=verb, exact=True).click()
    await tab.sees("this was not confirmed")
    await submit(tab, verb)


async def test_saving_takes_effort_and_lessons_and_points_out_a_colleagues_fix(tab, co):
    theirs = await co.cy.remember(PROBLEM, FIX)
    await tab.sign_in(co.ana.key, "/recall")
    await tab.press("Save a memory")
    await tab.fill("Problem", PROBLEM)
    await tab.fill("Solution", FIX)
    await expect(tab.role("region", "Already saved")).to_contain_text("Same solution")
    await tab.audit()
    await tab.press("Say that it worked instead")
    await tab.sees("no second memory")
    assert [(each.id, each.reuse_count) for each in (await co.ana.memories()).nodes] == [(theirs.id, 1)]

    async def fill_in():
        await tab.go("/recall")
        await tab.press("Save a memory")
        await expect(tab.page.get_by_label("Problem", exact=True)).to_have_value("")
        await tab.fill("Problem", PROBLEM)
        await tab.fill("Solution", "Use the order's id as the key.")
        await tab.fill("Minutes it took", "90")
        await tab.press("Add a tip")
        await tab.press("Add a pitfall")
        await tab.fill("Pitfall", "Keys last a day.")

    await fill_in()
    await tab.page.keyboard.press("Escape")
    await tab.press("Save a memory")
    await expect(tab.page.get_by_label("Pitfall", exact=True)).to_have_value("Keys last a day.")
    await tab.fill("Pitfall", "Too long. " * 600)
    await tab.fill("Expires after (optional)", "2001-01-01")
    await tab.press("Save", exact=True)
    await tab.error_at("Pitfall", "5,000")
    await tab.error_at("Expires after (optional)", "Expires after")
    await tab.fill("Pitfall", "Keys last a day.")
    await tab.fill("Expires after (optional)", "")
    await submit(tab, "Save")
    await tab.sees("Saved as a new memory.")
    mine = await co.ana.memory(shown_id(tab))
    assert [(lesson.kind, lesson.text) for lesson in mine.lessons] == [("PITFALL", "Keys last a day.")]
    assert [(risk.memory.id, risk.memory.effort_minutes) for risk in await co.ana.knowledge_at_risk()] == [
        (mine.id, 90)
    ]

    await tab.press("Amend")
    await expect(tab.page.get_by_label("Minutes it took")).to_have_value("90")
    await tab.fill("Minutes it took", "")
    await tab.fill("Tries it took", "4")
    await submit(tab, "Save")
    await expect(tab.role("region", "Details")).to_contain_text("Effort4 tries")

    await tab.press("Link them")
    await expect(tab.role("radio")).to_be_checked()
    await tab.page.get_by_label("Find the other").press("Enter")  # Must not send the form, which would supersede.
    await tab.fill("Find the other", f"memory_{'0' * 20}")
    await tab.sees("No other memory is like that")
    await tab.fill("Find the other", "")
    await tab.role("combobox", "This memory").select_option(label="builds on the other")
    await expect(tab.role("radio")).to_be_checked()
    await tab.audit()
    await submit(tab, "Link")
    await expect(tab.role("region", "Builds on")).to_contain_text(FIX)

    await fill_in()
    await submit(tab, "Save")
    await tab.sees("You had saved exactly this before")
    assert shown_id(tab) == mine.id

    await tab.go(f"/explorer?node=memory:{theirs.id}&view=2d")
    await expect(tab.role("list", "Built on by").get_by_role("button")).to_have_count(1)
    await tab.role("list", "Reused by").get_by_role("button", name="ana").click()
    await tab.page.reload()
    await expect(tab.role("list", "Reused", exact=True).get_by_role("button")).to_have_text([PROBLEM])
    await tab.role("list", "Reused", exact=True).get_by_role("button").click()
    await tab.sees(FIX)
    await co.cy.forget(theirs.id)
    await tab.sees("There is no such node")
    await tab.press("All nodes")
    await expect(tab.role("list", "Memories").get_by_role("button")).to_have_count(1)


async def test_a_memory_shows_its_code_its_whole_lineage_and_what_changes_meanwhile(tab, co, server):
    steps = [imported(f"v{n}", f"Step {n}", supersedes_external_ids=[f"v{n - 1}"] if n else []) for n in range(12)]
    await co.admin.import_memories(steps)
    [latest] = [each for each in (await co.ana.memories()).nodes if each.external_id == "v11"]
    memory = await co.ana.remember(PROBLEM, "Hold a lock.", supersedes=[latest.id], anchors=FOOTPRINT)
    for n in range(11):
        await co.ben.report_outcome(memory.id, True, note=f"Report {n}")
    await tab.sign_in(co.dee.key, f"/memories/{memory.id}")

    code = tab.role("region", "Code").get_by_role("listitem").first
    await expect(code).to_contain_text("Code not landed")
    assert (await code.get_by_role("link").get_attribute("href")).startswith("#/files?project=")
    for name, first_page, whole in (("Lineage", 11, 13), ("Evidence", 10, 11)):
        await expect(tab.role("region", name).get_by_role("listitem")).to_have_count(first_page)
        await tab.role("region", name).get_by_role("button", name="Show more").click()
        await expect(tab.role("region", name).get_by_role("listitem")).to_have_count(whole)

    soon = server.services.clock.now() + timedelta(seconds=30)
    reason = f"A later retry gets past a lock. {MARKUP}"
    new = await co.ana.remember(PROBLEM, FIX, supersedes=[memory.id], supersede_reason=reason, expires_at=soon)
    await co.eli.remember("Refunds are sent twice", "Lock those too.", builds_on=[memory.id])
    await co.ana.amend(memory.id, lessons=[{"kind": "TIP", "text": "Name the lock after the order."}])
    await expect(tab.page.locator(".callout", has_text="This has been superseded")).to_contain_text(reason)
    await expect(tab.role("region", "Built on by")).to_contain_text("Refunds are sent twice")
    await tab.sees("Name the lock after the order.")
    await tab.audit()

    server.services.clock.advance(timedelta(seconds=31))
    await tab.go(f"/memories/{new.id}")
    await expect(tab.role("region", "Lineage")).to_contain_text(f"Why: {reason} (linked by ana")
    await tab.sees("so recall no longer offers it")
    await tab.go("/recall")
    await expect(tab.role("listitem").filter(has_text="Expired")).to_contain_text([PROBLEM])


async def test_searches_are_sent_again_writes_are_stored_once_and_typing_outlasts_the_memory(tab, co):
    memory = await co.ana.remember(PROBLEM, "Hold a lock.", visibility="TEAM")
    await tab.sign_in(co.ben.key, f"/memories/{memory.id}")
    for button, label, mutation, verb in (
        ("It worked", "What happened (optional)", "reportOutcome", "Report"),
        ("Flag", "What is wrong with it", "flagMemory", "Send to admins"),
    ):
        await tab.press(button)
        await tab.fill(label, "Typed once.")
        await tab.page.keyboard.press("Escape")
        await tab.press(button)
        await send_again_after_a_lost_reply(tab, mutation, verb)
        assert (await co.admin.receipts(kind=mutation)).total_count == 1
    for name in ("Evidence", "Your flags"):
        await expect(tab.role("region", name).get_by_role("listitem")).to_contain_text(["Typed once."])

    await tab.press("Supersede")
    await tab.fill("Solution", FIX)
    await co.ana.forget(memory.id)
    await tab.sees("The old memory is gone")
    await submit(tab, "Save")
    await tab.sees("Saved as a new memory.")
    saved = await co.ben.memory(shown_id(tab))
    assert (saved.solution, saved.visibility) == (FIX, "TEAM")

    await tab.go("/recall?q=charged+twice")
    await expect(tab.role("region", "Answer")).to_contain_text(FIX)
    await tab.page.evaluate("Object.defineProperty(document, 'hidden', {value: true})")  # Stops the page's polling.
    await co.ben.forget(saved.id)
    await tab.press("Recall", exact=True)
    await tab.sees("No fix found")


async def test_a_plans_memory_is_a_checklist_that_leads_to_its_room(tab, co):
    ana, cy = await start(co.ana, "Tokens"), await start(co.cy, "Invoices")
    await co.ana.create_room("launch")
    await co.cy.join_room(cy, "launch")
    issues = [{"name": "Store", "options": ["Postgres"]}]
    talk = await co.ana.open_negotiation(
        ana, room="launch", topic="Where quotes live", issues=issues, participants=[ana, cy]
    )
    for client, session in ((co.ana, ana), (co.cy, cy)):
        agreed = await client.state_preferences(
            session, talk.id, [{"issue": "Store", "ranking": ["Postgres"]}], delegate=True
        )

    await tab.sign_in(co.eli.key, f"/memories/{agreed.plan.memory.id}")
    await expect(tab.role("listitem").filter(has=tab.role("img", "To do"))).to_contain_text(["Postgres"])
    await expect(tab.page.get_by_text("- [ ]")).to_have_count(0)

    rival = await co.eli.remember("Where quotes live", "In Redis.", supersedes=[agreed.plan.memory.id])
    await expect(tab.role("region", "Lineage")).to_contain_text("Proposed successor")
    await expect(tab.role("button", "Accept this successor")).to_have_count(0)
    await co.ana.add_room_member("launch", "eli")
    await tab.press("Accept this successor")
    await submit(tab, "Accept")
    assert [each.id for each in (await co.ana.memory(agreed.plan.memory.id)).superseded_by] == [rival.id]
    await tab.role("link", "launch").click()
    await expect(tab.role("heading", "launch", level=1)).to_be_visible()
