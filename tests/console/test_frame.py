"""What all pages share: signing in, the connection, "Show query" and GraphiQL."""

from playwright.async_api import expect

from mycelium.adapters.client import Client
from tests.console.browsing import PHONE, browsing
from tests.support.company import Company, start
from tests.support.servers import OPERATOR_KEY, ServerProcess, eventually

POLLS_IN_HALF_A_MINUTE_AFTER_A_LONG_ABSENCE = """async () => {
    let [polls, ahead] = [0, 0];
    const [now, send] = [performance.now.bind(performance), window.fetch];
    performance.now = () => now() + ahead;
    window.fetch = (url, options) => ((polls += options.body.includes("query Viewer")), send(url, options));
    const skip = (ms) => ((ahead += ms), new Promise((done) => setTimeout(done, 300)));  // Outlasts the page's tick.
    while (!polls) await skip(30 * 60_000);
    polls = 0;
    await skip(30_000);
    return polls;
}"""


async def test_signing_in_and_out_by_keyboard_and_on_a_phone(tab, co):
    page = tab.page
    await tab.go("/brain")
    await tab.audit()
    for wrong, why in (("myc_nobody_x", "key"), (OPERATOR_KEY, "operator"), ("clé", "accents")):
        await tab.fill("Your key", wrong)
        await page.keyboard.press("Enter")
        await tab.error_at("Your key", why)
    async with tab.offline():
        await tab.fill("Your key", co.ana.key)
        await page.keyboard.press("Enter")
        await tab.sees("The server cannot be reached")
    await expect(tab.role("alert")).to_have_count(0)
    await tab.fill("Your key", f" {co.ana.key} ")
    await page.keyboard.press("Enter")
    await expect(tab.role("heading", "Brain", level=1)).to_be_visible()
    await expect(tab.role("link", "Playground")).to_have_count(0)

    await tab.press("Use the dark theme")
    await page.reload()
    await expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    await page.set_viewport_size(PHONE)
    await tab.go("/nowhere")
    await tab.sees("There is no such page")
    await tab.press("Menu")
    await tab.press("Sign out")
    await expect(page.get_by_label("Your key")).to_be_visible()
    assert "myc_" not in await page.evaluate("JSON.stringify([sessionStorage, localStorage])")


async def test_a_linked_key_leaves_the_address_and_a_revoked_one_signs_out(tab, co):
    made = await co.admin.create_key("ana")
    await tab.sign_in(made.key)
    assert "myc_" not in tab.page.url

    await co.admin.revoke_key(made.key_id)
    await start(co.ben, "Wake the subscribers")

    await expect(tab.role("alert")).to_contain_text("revoked")


async def test_show_query_opens_in_graphiql_which_has_examples(tab, co):
    await co.ben.remember("A retried payment charges twice", "Send an idempotency key.")
    await tab.sign_in(co.ana.key, "/recall?q=payment charged twice")
    await tab.sees("Send an idempotency key.")
    await tab.press("Show query")
    await expect(tab.role("region", "GraphQL")).to_contain_text("recall(")
    await expect(tab.role("region", "Cypher")).to_contain_text("MATCH")
    await tab.audit()

    async with tab.page.expect_popup() as opened:
        await tab.role("link", "Open in GraphiQL").click()
    graphiql = await opened.value
    result = graphiql.get_by_role("region", name="Result Window")
    for example in (None, "Remember"):
        if example:
            await graphiql.get_by_role("button", name=example, exact=True).click()
            # GraphiQL takes in another tab's operation after a pause.
            await eventually(
                lambda: graphiql.evaluate(
                    "document.querySelector('.CodeMirror').CodeMirror.operationName == 'Remember'"
                )
            )
        await graphiql.get_by_role("button", name="Execute query").click()
        await expect(result).to_contain_text('"accepted": true' if example else '"hits"')
    assert graphiql.url == f"{tab.url}/graphql"


async def test_it_says_when_the_server_is_gone_and_catches_up_when_it_is_back(browser, tmp_path):
    with ServerProcess(tmp_path / "data") as server:
        async with Client(server.url, OPERATOR_KEY) as operator, browsing(browser, server.url) as tab:
            co = await Company.onboard(operator)
            tab.tolerated = ["ERR_CONNECTION", "ERR_EMPTY_RESPONSE", "WebSocket connection", "503"]
            await tab.sign_in(co.ana.key, "/recall")
            await expect(tab.role("heading", "Recall", level=1)).to_be_visible()

            server.stop()
            await expect(tab.role("status", "Connection")).to_have_text("Reconnecting")
            await tab.go("/recall?q=payment charged twice")
            await expect(tab.role("alert").first).to_contain_text("cannot be reached")
            server.start()

            await expect(tab.role("status", "Connection")).to_have_text("Live")
            await expect(tab.role("alert")).to_have_count(0)


async def test_a_page_left_open_asks_less_and_a_hidden_one_hangs_up(tab, co):
    page = tab.page
    async with page.expect_websocket() as opened:
        await tab.sign_in(co.ana.key, "/recall")
    await expect(tab.role("status", "Connection")).to_have_text("Live")

    async def set_hidden(hidden):
        change = "Object.defineProperty(document, 'hidden', {value: hidden, configurable: true})"
        await page.evaluate(f"hidden => {change}.dispatchEvent(new Event('visibilitychange'))", hidden)

    assert await page.evaluate(POLLS_IN_HALF_A_MINUTE_AFTER_A_LONG_ABSENCE) == 0
    async with page.expect_request(lambda request: "query Viewer" in (request.post_data or "")):
        await page.mouse.move(50, 50)

    async with (await opened.value).expect_event("close"):
        await set_hidden(True)
    async with page.expect_websocket():
        await set_hidden(False)
