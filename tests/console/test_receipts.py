"""The admin page's list of receipts."""

from playwright.async_api import expect


async def test_an_admin_finds_who_changed_a_persons_access(tab, co):
    await co.admin.change_org(people=[{"name": "ben", "teams": ["payments"]}])
    memory = await co.ana.remember("Totals are off", "Round once")
    await co.cy.report_outcome(memory.id, True)
    await tab.sign_in(co.admin.key, "/admin/receipts")
    receipts = tab.role("list", "Receipts").locator("> li")
    await tab.sees("from 127.0.0.1")

    await tab.role("link", memory.id).first.click()
    await expect(receipts).to_contain_text(["reportOutcome", "remember"])
    await expect(receipts).to_have_count(2)

    await tab.fill("Target", "ben")
    await tab.fill("Kind", "changeOrg")
    await tab.press("Filter")
    await tab.press("Access")
    await expect(receipts).to_contain_text(["team.joined: person ben, team payments"])
    await expect(receipts).to_have_count(1)
    await tab.audit()

    await tab.fill("Last day", "2020-01-01")
    await tab.press("Filter")
    await tab.sees("No receipt matches")
    await tab.fill("Person", "benn")
    await tab.press("Filter")
    await tab.sees("Did you mean 'ben'?")
    await tab.press("Clear")
    await tab.press("All", exact=True)
    await tab.fill("Person", "AN")
    await tab.press("Filter")
    await expect(receipts).to_contain_text(["remember"])
    await expect(tab.page.get_by_label("Person", exact=True)).to_have_value("ana")
