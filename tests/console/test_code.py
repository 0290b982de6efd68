"""The Code pages: a file, the warnings that were given, and your drafts."""

from urllib.parse import urlencode

from playwright.async_api import expect

from tests.console.browsing import MARKUP, key_of, submit
from tests.support.company import start
from tests.support.edits import PROJECT, change, undoing, work

ODD = f"a b/50%2F #1?&/..é名/{'long' * 40}.py"


def file_page(path):
    return f"/files?{urlencode({'project': PROJECT, 'path': path})}"


async def test_a_file_is_found_and_its_page_follows_what_happens_there(tab, co):
    await co.admin.register_repository(PROJECT, visibility="ORG")
    await co.ana.remember("Refunds are slow", "Cache.", anchors=change("refunds.py"))
    fix = await co.ana.remember("Customers are charged twice", "Send a key.", anchors=change(ODD))
    await co.ana.remember("A secret of identity's", "Hush.", anchors=change(ODD), visibility="TEAM")
    await tab.sign_in(await key_of(co, "cy"), "/drafts")
    await tab.sees("No drafts")
    async with tab.offline():
        await tab.role("link", "Code", exact=True).click()
        await expect(tab.role("main").get_by_role("button", name="Try again")).to_be_visible()
    await expect(tab.role("link", "refunds.py")).to_be_visible()
    await tab.fill("Path", "50%2f #")
    await expect(tab.role("link", "refunds.py")).to_have_count(0)
    await tab.audit()
    await tab.page.keyboard.press("Enter")
    await expect(tab.role("heading", ODD)).to_be_focused()
    memories, changing = tab.role("region", "Memories"), tab.role("region", "Who is changing it")
    await expect(memories.get_by_role("listitem")).to_contain_text(["Customers are charged twiceClaimed"])
    await expect(changing).to_contain_text("No live session or unmerged work")

    hasty = await co.ben.remember("Payments time out", "Retry at once.", anchors=change(ODD))
    await co.ben.report_outcome(hasty.id, False, note="It flooded the gateway.")
    await co.ben.record_attempt("Speed up", MARKUP, False, error="Still slow", anchors=change(ODD))
    session = await start(co.ben, "Simplify payments", project=PROJECT)
    own = await co.ben.report_work(session, work("simplify", ODD))
    await co.ben.claim_files(session, ["a b/**"], reason="A big rewrite")
    await co.ben.record_warnings([fix.id], undoing(ODD), branch="simplify", session_id=session)
    await co.ben.override_warning(fix.id, "The gateway drops repeats", undoing(ODD), branch="simplify")
    await start(co.eli, "Read the payments code", project=PROJECT, files=[ODD])
    pull = {"number": 7, "url": "https://example.com/pull/7", "head": "abc", "author": "dee"}
    await co.admin.report_pull_request(project=PROJECT, files=work("keys", ODD)["files"], **pull)
    for card, texts in {
        "Failed and reverted": ["Payments time out", "It flooded the gateway.", MARKUP, "Still slow"],
        "Who is changing it": ["Simplify payments", "#7", "Read the payments code", "A big rewrite", "Conflict"],
        "Overrides": ["The gateway drops repeats"],
        "Warnings given here": ["Undoes a fix", "Overridden by ben"],
    }.items():
        for text in texts:
            await expect(tab.role("region", card)).to_contain_text(text)
    await tab.audit()
    await co.ben.report_merged([file.id for file in own.files])
    await co.ana.forget(fix.id)
    await expect(changing).not_to_contain_text("Conflict")
    await expect(tab.role("main")).not_to_contain_text("Customers are charged twice")

    await tab.page.go_back()
    await expect(tab.page.get_by_label("Path")).to_have_value("50%2f #")
    await tab.go(file_page("../outside.py"))
    await expect(tab.role("alert")).to_contain_text(["does not lie within the project"])


async def test_a_warning_is_overridden_once_and_a_draft_is_completed_or_discarded(tab, co):
    fix = await co.ana.remember("Customers are charged twice", "Send a key.", anchors=change("pay.py"))
    for client, branch in ((co.ben, "simplify"), (co.cy, "tidy")):
        await client.record_warnings([fix.id], undoing("pay.py"), branch=branch, session_id=await start(client, branch))
    session = await start(co.ben, "Fix the tests", visibility="TEAM")
    taken, *_ = [await co.ben.save_draft(session, "pytest", f"{n}Error", change(ODD)) for n in ("Os", "Key", "Type")]
    await tab.sign_in(await key_of(co, "ben"), f"/warnings?memory={fix.id}")
    rows = tab.role("main").get_by_role("listitem")
    await expect(rows).to_contain_text(["cy", "ben"])
    await expect(tab.role("link", "Code", exact=True)).to_have_attribute("aria-current", "page")
    await tab.page.get_by_label("Given to").select_option("Me")
    await expect(rows).to_have_count(1)

    why = "Why is it on purpose?"
    await tab.press("Override the warning")
    await tab.fill(why, " ")
    await tab.press("Override", exact=True)
    await tab.error_at(why, "is empty")
    await tab.fill(why, "The gateway drops repeats")
    await tab.page.keyboard.press("Escape")
    await tab.press("Override the warning")
    await submit(tab, "Override")
    await expect(rows).to_contain_text("The gateway drops repeats")
    assert await tab.page.evaluate("document.activeElement.closest('main') !== null")
    assert (await co.ben.check(undoing("pay.py"), branch="simplify")).warnings == []
    await tab.audit()

    async def choose(verb, error):
        await rows.filter(has_text=error).get_by_role("button", name=verb).click()

    await tab.role("link", "My drafts").click()
    await choose("Discard", "TypeError")
    assert (await co.ben.drafts()).total_count == 3
    await submit(tab, "Discard")
    await expect(rows).to_have_count(2)
    await tab.audit()

    await choose("Complete", "OsError")
    await tab.fill("Solution", "Half a thought")
    await co.ben.complete_draft(taken.id, "The agent was quicker.")
    await tab.press("Save")
    await tab.sees("completed or discarded elsewhere")
    await expect(tab.page.get_by_label("Solution")).to_have_value("Half a thought")
    await tab.press("Cancel")

    await choose("Complete", "KeyError")
    await expect(tab.page.get_by_label("Who may see it")).to_have_value("Team identity only")
    await tab.page.get_by_label("Who may see it").select_option("Whole org")
    await tab.fill("Solution", "Look the key up first.")
    await tab.fill("Minutes it took", "45")
    await tab.loses_reply_to("completeDraft")
    await tab.press("Save")
    await expect(tab.role("dialog").get_by_role("alert")).to_be_visible()
    await submit(tab, "Save")
    await expect(tab.role("heading", "KeyError", level=1)).to_be_visible()
    [saved] = (await co.cy.memories(author="ben")).nodes
    assert (saved.solution, saved.effort_minutes) == ("Look the key up first.", 45)
