import re

from playwright.async_api import expect

from tests.console.browsing import key_of, submit
from tests.support.company import start


async def assert_not_exposed(tab, secret):
    await tab.press("Show query")
    await expect(tab.role("region", "GraphQL")).to_contain_text("query ")
    for operation in await tab.role("dialog").get_by_role("button", name=re.compile("Slack|Sso")).all():
        await operation.click()
        assert secret not in await tab.page.content()
    assert secret not in await tab.page.content() + await tab.stored()
    await tab.page.keyboard.press("Escape")


async def test_an_admin_connects_slack_and_turns_their_own_messages_off_and_no_secret_is_exposed(tab, co):
    await tab.sign_in(await key_of(co, "ana", role="ADMIN"), "/admin/slack")
    await tab.press("Connect Slack")
    await tab.fill("Bot token", "xoxb-1-made-up")
    await submit(tab, "Connect")
    await tab.sees("MYCELIUM_PUBLIC_URL")  # This server has none, so it calls nobody.
    await assert_not_exposed(tab, "made-up")
    await tab.role("checkbox", "Message me").click()
    await expect(tab.role("checkbox", "Message me")).not_to_be_checked()
    await tab.audit()
    assert not (await co.ana.slack()).enabled_for_me
    await tab.press("Disconnect Slack")
    await submit(tab, "Disconnect")
    await tab.sees("Your org has not connected Slack.")

    await tab.go("/admin/sso")
    await tab.press("Set up single sign-on")
    for label, text in {"Issuer": tab.url, "Client id": "mycelium", "Client secret": "hush-hush"}.items():
        await tab.fill(label, text)
    await tab.press("Save")
    await expect(tab.role("dialog").get_by_role("alert")).to_be_visible()  # This server is no provider.
    await tab.page.keyboard.press("Escape")
    await assert_not_exposed(tab, "hush-hush")


async def test_a_messages_link_leads_to_where_the_person_can_act(tab, co):
    await co.ana.create_room("vault", visibility="PRIVATE")
    negotiation = await co.ana.start_mission("vault", "@ana @cy settle the migration")
    await tab.sign_in(await key_of(co, "cy"), f"/rooms?negotiation={negotiation.id}")
    await expect(tab.page).to_have_url(f"{tab.url}/#/rooms/vault/negotiations/{negotiation.id}")
    await tab.go("/rooms?negotiation=negotiation_0")
    await tab.sees("There is no such negotiation")

    asker = await start(co.ana, "price the plans")
    question = await co.ana.ask(asker, "Which currency?", components=["billing"], skip_memory=True)
    await tab.go(f"/live/questions/{question.id}")
    await tab.fill("Your answer", "Euros.")
    await tab.press("Answer", exact=True)
    await expect(tab.role("heading", "You were asked")).to_have_count(0)
    assert (await co.ana.question(question.id)).answers[0].text == "Euros."
