"""The list of memories."""

import re
from datetime import UTC, datetime, timedelta

from playwright.async_api import expect

from tests.memory.test_listing import LINES, SHOP, anchors, on_default_branch
from tests.support.company import imported, run


async def test_memories_are_filtered_sorted_and_paged_and_the_address_keeps_the_choice(tab, co, server):
    await tab.sign_in(co.cy.key, "/memories")
    await tab.sees("Nothing is remembered yet")
    await expect(tab.page).to_have_title("Memories · Mycelium")
    rows = tab.role("list", "Memories").locator("> li")

    async def total(text):
        await expect(tab.role("heading", text, exact=True)).to_be_visible()

    days = [datetime(2021, 3, day, 12, tzinfo=UTC) for day in range(1, 27)]
    await co.admin.import_memories([imported(str(at), f"Old fault {at.day}", "dee", created_at=at) for at in days])
    cart = await co.ana.remember(
        "Carts vanish", "Keep them", components=["checkout"], anchors=anchors(SHOP, "src/cart & more.py")
    )
    await co.ana.report_outcome(cart.id, False)
    for lines in (LINES, []):
        await on_default_branch(co, SHOP, "src/cart & more.py", lines)
    freeze = await co.ben.remember(
        "Deploys are frozen", "Wait", kind="NOTE", expires_at=server.now() + timedelta(hours=1)
    )
    await co.dee.report_outcome(freeze.id, True, evidence=run())
    await co.ana.remember("A private fault", "Hush", visibility="PRIVATE")
    await server.later(timedelta(hours=2), co.slug)

    await total("28 memories")
    await expect(rows).to_have_count(25)
    await expect(rows.nth(0)).to_contain_text(re.compile("Deploys are frozen.*Expired.*Note.*Verified"))
    await expect(rows.nth(1)).to_contain_text(re.compile("Carts vanish.*Code gone.*Failed"))
    await tab.audit()
    await tab.press("Show more")
    await expect(rows).to_have_count(28)

    await tab.role("combobox", "Status").select_option("Failed")
    await total("1 memory")
    await tab.fill("File", "src/cart & more.py")
    await tab.fill("Repository", f"https://{SHOP}.git")
    await tab.fill("Component", "checkout")
    await tab.page.keyboard.press("Enter")
    await expect(tab.page).to_have_url(re.compile(r"status=FAILED&component=checkout&.*file=src%2Fcart\+%26\+more"))
    await expect(tab.role("combobox", "Component")).to_be_focused()
    await expect(rows.get_by_role("link", name="src/cart & more.py")).to_have_attribute("href", re.compile(r"/files\?"))
    await tab.role("link", "Carts vanish").click()
    await expect(tab.role("heading", "Carts vanish")).to_be_visible()
    await tab.page.go_back()
    await expect(tab.role("textbox", "File")).to_have_value("src/cart & more.py")
    await tab.role("combobox", "Code").select_option("Intact")
    await tab.sees("A file needs its whole path")
    await tab.page.go_back()
    await expect(tab.role("combobox", "Code")).to_have_value("")
    await expect(rows).to_contain_text(["Carts vanish"])

    await tab.press("Clear")
    await total("28 memories")
    await tab.fill("Author", "deee")
    await tab.press("Filter")
    await tab.sees("Did you mean 'dee'?")
    await tab.go("/memories?author=dee&kind=FIX&from=2021-03-04&to=2021-03-06&status=nonsense")
    await total("3 memories")
    await tab.role("combobox", "Order").select_option("Oldest first")
    await expect(rows).to_contain_text(["Old fault 4", "Old fault 5", "Old fault 6"])
