"""What every form and page shares: kept typing, errors at their fields, retries after a lost reply, and outages."""

from playwright.async_api import expect

from tests.console.browsing import key_of, submit


async def problems(co):
    return [memory.problem for memory in (await co.ana.memories()).nodes]


async def test_typing_outlasts_escape_and_a_reload_until_it_is_sent_or_cancelled(tab, co):
    await tab.sign_in(await key_of(co, "ana"), "/recall")
    await tab.press("Save a memory")
    await tab.fill("Problem", "The build cache is cold")
    await tab.page.keyboard.press("Escape")
    await tab.page.reload()
    await tab.press("Save a memory")
    problem = tab.page.get_by_label("Problem", exact=True)
    await expect(problem).to_have_value("The build cache is cold")

    await tab.fill("Solution", "   ")
    await tab.press("Save", exact=True)
    await tab.error_at("Solution", "“Solution” is empty")
    await expect(tab.page.get_by_label("Solution", exact=True)).to_be_focused()
    await tab.page.keyboard.type("Warm it at night")
    await expect(tab.role("alert")).to_have_count(0)
    await submit(tab, "Save")

    await tab.go("/recall")
    await tab.press("Save a memory")
    await expect(problem).to_have_value("")
    await tab.fill("Problem", "Never mind")
    await tab.press("Cancel")
    await tab.press("Save a memory")
    await expect(problem).to_have_value("")


async def test_a_lost_reply_stores_one_write_even_after_a_reload_or_an_edit(tab, co):
    await tab.sign_in(await key_of(co, "ana"), "/recall")
    await tab.press("Save a memory")
    await tab.fill("Problem", "The build cache is cold")
    await tab.fill("Solution", "Warm it at night")
    await tab.loses_reply_to("remember")
    await tab.press("Save", exact=True)
    await tab.sees("The connection is back, but this was not confirmed")
    await tab.page.reload()
    await tab.press("Save a memory")
    await submit(tab, "Save")
    assert (await co.admin.receipts(kind="remember")).total_count == 1

    await tab.go("/recall")
    await tab.press("Save a memory")
    await tab.fill("Problem", "Tokens expire early")
    await tab.fill("Solution", "Set the clock")
    await tab.loses_reply_to("remember")
    await tab.press("Save", exact=True)
    await tab.sees("The connection is back")
    await tab.fill("Problem", "Tokens expire too early")
    await tab.press("Save", exact=True)
    await tab.sees("Your earlier try was saved")
    assert await problems(co) == ["Tokens expire early", "The build cache is cold"]


async def test_pages_recover_from_an_outage_by_themselves(tab, co):
    await tab.sign_in(await key_of(co, "ana"), "/recall")
    await expect(tab.role("heading", "Recall", level=1)).to_be_visible()
    connection = tab.role("status", "Connection")
    async with tab.offline():
        await expect(connection).to_have_text("Reconnecting")
        await tab.role("link", "Rooms").click()  # Its code has not been loaded yet.
        await tab.sees("The server cannot be reached")
    await expect(tab.role("heading", "Rooms", level=1)).to_be_visible()
    await expect(connection).to_have_text("Live")
    await expect(tab.role("alert")).to_have_count(0)
