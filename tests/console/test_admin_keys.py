"""Making an org, a key or an agent: a lost reply makes no second one, and the key is still shown."""

import secrets

from playwright.async_api import expect

from tests.console.administering import shown_key
from tests.support.servers import OPERATOR_KEY


async def declines_to_reload(tab):
    """Start a reload, and answer the browser's question with "Stay"."""
    tab.page.once("dialog", lambda dialog: dialog.dismiss())
    async with tab.page.expect_event("dialog") as asked:
        await tab.page.evaluate("location.reload()")
    assert (await asked.value).type == "beforeunload"


async def test_creating_an_org_marks_each_error_and_outlasts_a_lost_reply(tab, operator):
    def cell(row, label):
        return tab.role("group", f"Team {row}").get_by_label(label, exact=True)

    tab.tolerated.append("401")
    await tab.go("/new-org")
    await tab.fill("Operator key", OPERATOR_KEY)
    await tab.fill("Name of the org", "Not A Slug")
    for _ in range(2):
        await tab.press("Add a team")
    await expect(cell(3, "Team")).to_be_focused()
    await cell(2, "People").fill("ana")
    await cell(3, "Team").fill("payments")
    await cell(3, "Components").fill("billing, Billing")
    await tab.press("Create the org")
    await tab.error_at("Name of the org", "lower-case letters, digits and inner hyphens")
    await expect(cell(2, "Team")).to_have_accessible_description("“Team” is empty.")
    await expect(cell(3, "Components")).to_have_accessible_description("There is already a component named 'billing'.")
    await expect(tab.page.locator("[aria-invalid]")).to_have_count(3)
    await tab.audit()

    await tab.fill("Name of the org", f"org-{secrets.token_hex(4)}")
    await cell(2, "Team").fill("identity")
    await cell(3, "Components").fill("billing")
    await tab.loses_reply_to("createOrg")
    await tab.press("Create the org")
    await tab.sees("The org may have been created")
    assert OPERATOR_KEY not in await tab.stored()
    await tab.page.reload()
    await expect(cell(3, "Team")).to_have_value("payments")
    await expect(cell(3, "Team")).not_to_be_editable()
    await tab.fill("Operator key", "mistyped")
    await tab.press("Create the org")
    await tab.error_at("Operator key", "not the server's")
    await tab.fill("Operator key", OPERATOR_KEY)
    await tab.press("Create the org")
    await tab.sees("Your org is ready")

    await declines_to_reload(tab)
    key = await tab.page.locator("code").inner_text()
    assert key not in await tab.stored()
    assert await operator.with_key(key).directory("teams", "name") == [{"name": "identity"}, {"name": "payments"}]


async def test_a_lost_reply_makes_one_key_which_stays_until_it_is_saved(tab, co):
    async def twice(mutation, verb, meanwhile):
        button = tab.role("dialog").get_by_role("button", name=verb, exact=True)
        await tab.loses_reply_to(mutation)
        await button.click()
        await expect(tab.role("list", "Keys")).to_contain_text(meanwhile)
        await button.click()
        await expect(tab.role("dialog", "New key")).to_be_visible()

    await tab.sign_in(co.ana.key, "/admin/keys")
    await tab.press("Make a key")
    await tab.fill("Label", "laptop")
    await tab.fill("Expires on", "2020-01-01")
    await tab.role("dialog").get_by_role("button", name="Make a key").click()
    await tab.error_at("Expires on", "must lie in the future")
    await tab.fill("Expires on", "2099-01-01")
    await twice("createKey", "Make a key", "laptop")
    for _ in range(3):
        await tab.page.keyboard.press("Escape")
        await tab.sees("This stays open until")
    await declines_to_reload(tab)
    assert "myc_" not in await tab.stored()
    keys = [await shown_key(tab)]
    await expect(tab.role("button", "Make a key")).to_be_focused()

    await tab.press("Rotate ana's key “laptop”")
    await twice("rotateKey", "Rotate", "Rotated")
    keys.append(await shown_key(tab))

    await tab.press("Add an agent")
    await tab.fill("Name", "scribe")
    await twice("createAgent", "Add", "scribe")
    await tab.page.go_back()
    keys.append(await shown_key(tab))

    assert [(await co.ana.with_key(key).viewer()).person.name for key in keys] == ["ana", "ana", "scribe"]
    assert len(set(keys)) == (await co.ana.keys()).total_count - 1 == 3
