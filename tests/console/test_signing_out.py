"""The one sign-in of the console and GraphiQL: how it ends, and that no other page can use it."""

import json
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import httpx
from playwright.async_api import expect

from tests.console.browsing import Tab
from tests.support.servers import eventually
from tests.support.sign_ins import PROOF

PRIVATE = "The merger closes on Friday"
OFFLINE = ["ERR_INTERNET_DISCONNECTED", "WebSocket connection"]
WHO = "query Identify { viewer { person { name } } }"


async def another(tab, path):
    """A further tab of the same browser. The first one checks its faults."""
    other = Tab(await tab.page.context.new_page(), tab.url)
    await other.page.goto(tab.url + path)
    return other


async def private_route(co):
    return f"/memories/{(await co.ana.remember(PRIVATE, 'Tell nobody.', visibility='PRIVATE')).id}"


async def stored(tab):
    return await tab.page.evaluate("JSON.stringify([localStorage, sessionStorage, document.cookie])")


async def signed_out(tab):
    await expect(tab.page.get_by_label("Your key")).to_be_visible()


async def run_in_graphiql(tab, query, expected, headers=None):
    async def type_in(name, text):
        editor = tab.page.locator(f"section[aria-label='{name}'] .CodeMirror").last
        await editor.evaluate("(editor, text) => editor.CodeMirror.setValue(text)", text)

    await type_in("Query Editor", query)
    if headers:
        await tab.press("Headers", exact=True)
        await type_in("Headers", json.dumps(headers))
    # GraphiQL takes in a new operation after a pause.
    name = query.split()[1]
    await tab.page.wait_for_selector(f".graphiql-tab-active :text-is('{name}')")
    await tab.press("Execute query")
    await expect(tab.role("region", "Result Window")).to_contain_text(expected)


async def test_signing_out_clears_every_tab_and_graphiql_never_saves_a_key(tab, co):
    await tab.sign_in(co.ana.key, await private_route(co))
    await tab.sees(PRIVATE)
    assert await tab.page.title() == "Memory · Mycelium"
    search = await another(tab, "/#/recall?q=merger closes")
    await search.sees("Tell nobody.")
    graphiql = await another(tab, "/graphql")
    await run_in_graphiql(graphiql, WHO, "org-admin", {"Authorization": f"Bearer {co.admin.key}"})
    await run_in_graphiql(graphiql, "query Merger { memories { nodes { problem } } }", PRIVATE, {"X-Other": "1"})
    await tab.page.evaluate("localStorage.setItem('mycelium-stance-1', 'merger')")
    [cookie] = await tab.page.context.cookies()
    kept = await stored(graphiql)
    assert "Identify" in kept
    assert [part for part in (co.admin.key[-43:], co.ana.key[-43:], cookie["value"], "X-Other") if part in kept] == []

    await graphiql.press("Sign out")

    await signed_out(tab)
    await signed_out(search)
    await graphiql.sees("You are not signed in")
    await expect(graphiql.role("button", "Execute query")).to_be_visible()
    for each in (tab, search, graphiql):
        left = each.page.url + await each.page.content() + await stored(each)
        assert [part for part in ("erger", "myc_", "Identify") if part in left] == []
    assert await tab.page.title() == "Mycelium"

    async def cookie_is_gone():
        return not await tab.page.context.cookies()

    await eventually(cookie_is_gone)


async def test_a_link_asks_before_it_replaces_someone_and_then_every_tab_follows(tab, co):
    await tab.sign_in(co.ana.key, await private_route(co))
    await tab.sees(PRIVATE)
    graphiql = await another(tab, f"/graphql#key={co.ana.key}&query={WHO}")
    await graphiql.press("Execute query")
    await expect(graphiql.role("region", "Result Window")).to_contain_text('"ana"')

    linked = await another(tab, "/#key=myc_wrong")
    await linked.sees("This link did not sign you in")
    await linked.press("Close")
    await linked.go(f"key={co.ben.key}")
    await expect(linked.role("dialog")).to_contain_text("That signs out ana")
    await linked.audit()
    await linked.press("Cancel")
    await expect(linked.page.locator(".account")).to_contain_text("ana")
    await linked.go(f"key={co.ben.key}")
    await linked.press("Sign in with the link")

    await expect(tab.page.locator(".account")).to_contain_text("ben")
    await graphiql.sees("Signed in as ben")
    assert PRIVATE not in await tab.page.content()
    await expect(graphiql.role("region", "Result Window")).not_to_contain_text('"ana"')
    await tab.press("Show query")
    async with tab.page.context.expect_page() as opened:
        await tab.role("link", "Open in GraphiQL").click()
    await run_in_graphiql(Tab(await opened.value, tab.url), WHO, '"ben"')


async def test_a_page_that_is_offline_hides_itself_and_then_learns_that_its_key_was_revoked(tab, co):
    made, context = await co.admin.create_key("ana"), tab.page.context
    tab.tolerated = OFFLINE
    await context.clock.install()
    await context.route_web_socket("**/graphql", lambda socket: None)  # Offline mode leaves websockets connected.
    await tab.go(f"key={made.key}")
    await tab.sees("Sign out")
    await tab.go(await private_route(co))
    await tab.sees(PRIVATE)

    async def lose_the_server():
        await context.set_offline(True)
        await context.clock.fast_forward("02:30")
        await tab.sees("Hidden until the server answers")
        await expect(tab.page.get_by_text(PRIVATE).first).to_be_hidden()

    await lose_the_server()
    await context.set_offline(False)
    await tab.sees(PRIVATE)

    await lose_the_server()
    await co.admin.revoke_key(made.key_id)
    await context.set_offline(False)

    await expect(tab.role("alert")).to_contain_text("revoked")
    assert PRIVATE not in await tab.page.content()


async def test_a_page_from_the_back_forward_cache_shows_nothing_until_it_has_checked(tab, co):
    """Playwright turns that cache off, so this does to the page what the cache would."""
    await tab.sign_in(co.ana.key, await private_route(co))
    await tab.sees(PRIVATE)
    await tab.page.evaluate("dispatchEvent(new PageTransitionEvent('pagehide', {persisted: true}))")
    assert not await tab.page.evaluate(
        """() => {
            localStorage.clear();  // A page hears no event for its own change, as a cached one hears none at all.
            const shown = document.querySelector('h1').checkVisibility();
            dispatchEvent(new PageTransitionEvent('pageshow', {persisted: true}));
            return shown;
        }"""
    )
    await signed_out(tab)


async def test_signing_out_offline_says_so_locks_the_browser_and_reaches_the_server_later(tab, co):
    tab.tolerated = ["ERR_FAILED"]
    await tab.sign_in(co.ana.key)
    await tab.page.context.route("**/sign-out", lambda route: route.abort())
    await tab.press("Sign out")
    await tab.sees("the server has not confirmed it")
    await tab.audit()

    await tab.page.reload()
    await signed_out(tab)
    await tab.sees("the server has not confirmed it")
    assert "mycelium-sign-in" not in await stored(tab)
    await tab.page.context.unroute("**/sign-out")
    await tab.page.evaluate("dispatchEvent(new Event('online'))")

    await expect(tab.role("alert")).to_have_count(0)
    assert (await co.ana.receipts()).nodes[0].mutation == "signOut"


async def test_keys_that_the_first_release_left_in_the_browser_are_deleted_but_not_what_was_saved_with_them(tab, co):
    await tab.go("/")
    headers = json.dumps({"Authorization": f"Bearer {co.admin.key}"})
    favourite = {"query": WHO, "headers": headers, "label": "My favourite", "favorite": True}
    entries = {
        "mycelium-key": co.admin.key,
        "graphiql:favorites": json.dumps({"favorites": [favourite]}),
        "graphiql:queries": headers[:-1],
        "graphiql:headers": headers,
        "mycelium-stance-1": "My ranking",
        "mycelium-theme": "dark",
    }
    await tab.page.evaluate("(old) => Object.assign(localStorage, old)", entries)
    await tab.page.evaluate("(key) => sessionStorage.setItem('mycelium-key', key)", co.admin.key)
    await tab.page.reload()
    await signed_out(tab)
    assert "myc_" not in await stored(tab)

    await tab.page.goto("about:blank")
    await tab.sign_in(co.ana.key)
    graphiql = await another(tab, "/graphql")
    await graphiql.press("Show History")
    await graphiql.sees("My favourite")
    assert "My ranking" in await stored(tab)
    await graphiql.press("Sign out")
    await signed_out(tab)
    assert "My " not in await stored(tab)
    await expect(tab.page.locator("html")).to_have_attribute("data-theme", "dark")


@contextmanager
def neighbour():
    """A site on another port of the same host. Yields its address and the cookies that browsers have sent it."""
    cookies = []

    class Page(BaseHTTPRequestHandler):
        def do_GET(self):
            cookies.append(self.headers["cookie"])
            self.send_response(200)
            self.send_header("content-type", "text/html")
            self.end_headers()
            self.wfile.write(b'<link rel="icon" href="data:,"><body>')

    with ThreadingHTTPServer(("127.0.0.1", 0), Page) as site:
        Thread(target=site.serve_forever, args=[0.02]).start()
        try:
            yield f"http://127.0.0.1:{site.server_port}", cookies
        finally:
            site.shutdown()


FROM_ANOTHER_ORIGIN = """async ({ url, key, query, proof }) => {
    const send = (path, options) =>
        fetch(url + path, { credentials: "include", ...options }).then((answer) => answer.text(), () => "blocked");
    const post = (body, headers) =>
        ({ method: "POST", body: JSON.stringify(body), headers: { "content-type": "application/json", ...headers } });
    const get = `/graphql?query=${encodeURIComponent(query)}`;
    const events = new EventSource(url + get, { withCredentials: true });
    const socket = new WebSocket(`${url.replace("http", "ws")}/graphql`, "graphql-transport-ws");
    socket.onopen = () => socket.send(JSON.stringify({ type: "connection_init", payload: proof }));
    const answers = await Promise.all([
        new Promise((resolve) => { socket.onclose = socket.onmessage = (event) => resolve(event.code) }),
        new Promise((resolve) => { events.onerror = events.onopen = (event) => resolve(event.type) }),
        send(get),
        send("/graphql", post({ query }, proof)),
        send("/sign-in", post({ key })),
        send("/sign-out", post({})),
        send("/sign-in", { ...post({ key }), mode: "no-cors" }),
        send("/sign-out", { ...post({}), mode: "no-cors" }),
        send("/graphql", { ...post({ query }, { authorization: `Bearer ${key}` }), credentials: "omit" }),
    ]);
    events.close();
    return answers;
}"""
SUBMIT_FORM = """([action, name]) => {
    const form = Object.assign(document.createElement("form"), { action, method: "POST", enctype: "text/plain" });
    form.append(Object.assign(document.createElement("input"), { name, value: '"}' }));
    document.body.appendChild(form).submit();
}"""


async def test_a_site_on_another_port_can_neither_use_the_sign_in_nor_plant_its_own(browser, server, co):
    async with await browser.new_context() as context:
        tab, other = Tab(await context.new_page(), server.url), await context.new_page()
        with neighbour() as (address, cookies):
            await other.goto(address)
            await other.evaluate("(link) => { location = link }", f"{server.url}/#key={co.ben.key}")
            await other.get_by_role("button", name="Cancel").click()
            assert await context.cookies() == []

            await tab.sign_in(co.ana.key)
            proof = await tab.page.evaluate("localStorage.getItem('mycelium-sign-in:/')")
            await other.goto(address)
            given = {"url": server.url, "key": co.ben.key, "query": WHO, "proof": {PROOF: proof}}
            *refused, with_a_key = await other.evaluate(FROM_ANOTHER_ORIGIN, given)
            assert refused == [4403, "error", *["blocked"] * 4, "", ""]
            assert '"ben"' in with_a_key
            for path in ("/sign-in", "/sign-out"):
                await other.goto(address)
                await other.evaluate(SUBMIT_FORM, [server.url + path, f'{{"key": "{co.ben.key}", "x": "'])
                await expect(other.get_by_text("Only this server's own pages")).to_be_visible()

        assert "mycelium-" in cookies[-1]
        async with httpx.AsyncClient(headers={"cookie": cookies[-1]}) as replay:
            assert "UNAUTHENTICATED" in (await replay.post(f"{server.url}/graphql", json={"query": WHO})).text
        await tab.page.reload()
        await expect(tab.page.locator(".account")).to_contain_text("ana")
