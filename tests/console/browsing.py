"""The console in Chromium. A test fails on any console error, outside request or serious accessibility finding."""

import os
import re
import shutil
from contextlib import asynccontextmanager

from playwright.async_api import async_playwright, expect

from tests.console.patience import wait_for_unique_elements
from tests.support.generated import ROOT

# The headless shell comes first, because it has no windows or profiles to set up and takes a quarter less time.
_BROWSERS = ["chromium-headless-shell", "chromium", "chromium-browser", "google-chrome"]
CHROMIUM = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, _BROWSERS)), None)
PHONE = {"width": 375, "height": 740}
DESKTOP = {"width": 1360, "height": 900}
MARKUP = '<img src="x" onerror="alert(1)"><b>bold</b>'

_FEATURES_OFF = [
    # Chromium would load its address bar's pop-ups and a spare renderer for each tab, which takes about two seconds.
    *("WebUIOmniboxPopup", "WebUIOmniboxAimPopup", "SpareRendererForSitePerProcess"),
    # This list replaces Playwright's own, so it repeats those that use the network or disturb automation.
    *("AimEnabled", "LensOverlay", "MediaRouter", "NetworkTimeServiceQuerying", "OptimizationHints"),
    *("PreconnectToSearch", "HttpsUpgrades", "HttpsFirstBalancedModeAutoEnable", "DestroyProfileOnBrowserClose"),
    *("AvoidCorsURLLoaderRestartOnRedirect", "AvoidUnnecessaryBeforeUnloadCheckSync", "PaintHolding"),
]
# The first saves a process. The others repeat Playwright's own list, which this one replaces.
_FEATURES_ON = ["NetworkServiceInProcess2", "CDPScreenshotNewSurface", "SkipListAccountsWithoutGaiaCookies"]

# A page lives for seconds, which is too short for the optimising compilers to pay off.
_JAVASCRIPT = "--js-flags=--no-maglev,--no-turbofan,--single-threaded-gc"

# Only serious findings count, and a rule's findings have its impact, so the milder rules are not run.
_AXE = """async () => {
    const mild = axe._audit.rules.filter(({ impact }) => ["minor", "moderate"].includes(impact));
    const rules = Object.fromEntries(mild.map(({ id }) => [id, { enabled: false }]));
    return (await axe.run({ rules, resultTypes: ["violations"], preload: false })).violations;
}"""

expect.set_options(timeout=30_000)
wait_for_unique_elements()


class Tab:
    """One person's browser. `tab.page` is Playwright's."""

    def __init__(self, page, url):
        self.page, self.url = page, url
        self.faults, self.addresses = [], []
        self.tolerated = []
        """Parts of console errors that the test causes on purpose."""
        page.context.on("console", lambda message: message.type == "error" and self.faults.append(message.text))
        page.context.on("weberror", lambda error: self.faults.append(str(error.error)))
        page.context.on("request", lambda request: self.addresses.append(request.url))
        page.on("websocket", lambda socket: self.addresses.append(socket.url.replace("ws", "http", 1)))

    async def go(self, route):
        """Returns once the former page has gone, or a test could take its text for that of the new one."""
        await self.page.goto(f"{self.url}/#{route}")
        section = re.match("/?[a-z]*", route)[0]
        link = f'nav[aria-label=Pages] a[href="#{section}"]'
        await expect(self.page.locator(f"{link}:not([aria-current])")).to_have_count(0)

    async def sign_in(self, key, route="/"):
        """Returns once the websocket is up."""
        await self.page.goto(f"{self.url}/#key={key}")
        await expect(self.page.get_by_role("status", name="Connection")).to_have_text("Live")
        await self.go(route)
        if route != "/":  # As `go` does, for the pages that have no link in the menu.
            await expect(self.page).not_to_have_title("Overview · Mycelium")

    def role(self, role, name=None, **options):
        return self.page.get_by_role(role, name=name, **options)

    async def press(self, name, **options):
        await self.role("button", name, **options).click()

    async def fill(self, label, text):
        await self.page.get_by_label(label, exact=True).fill(text)

    async def sees(self, text):
        await expect(self.page.get_by_text(text).first).to_be_visible()

    async def loses_reply_to(self, mutation):
        """The server handles the page's next call of this mutation, but its reply never arrives."""
        self.tolerated.append("ERR_CONNECTION_RESET")
        pending = [mutation]

        async def lose(route):
            if pending and f" {mutation}(input:" in (route.request.post_data or ""):
                pending.clear()
                await route.fetch(headers=await route.request.all_headers())
                await route.abort("connectionreset")
            else:
                await route.fallback()

        await self.page.route("**/graphql", lose)

    @asynccontextmanager
    async def offline(self):
        self.tolerated += ["ERR_INTERNET_DISCONNECTED", "cannot be reached"]
        await self.page.context.set_offline(True)
        yield
        await self.page.context.set_offline(False)

    async def error_at(self, label, text):
        """The field with this label is marked as invalid, and described by an error that contains `text`."""
        field = self.page.get_by_label(label, exact=True)
        await expect(field).to_have_attribute("aria-invalid", "true")
        await expect(field).to_have_accessible_description(re.compile(re.escape(text)))

    async def stored(self):
        return await self.page.evaluate("JSON.stringify([localStorage, sessionStorage])")

    async def audit(self):
        """What is on the page now: light on a desktop, and dark on a phone, where it must not scroll sideways."""
        await expect(self.role("status", "Loading")).to_have_count(0)
        if not await self.page.evaluate("'axe' in window"):
            await self.page.evaluate((ROOT / "console/node_modules/axe-core/axe.min.js").read_text() + ";0")
        for scheme, size in (("dark", PHONE), ("light", DESKTOP)):
            await self.page.emulate_media(color_scheme=scheme)
            await self.page.set_viewport_size(size)
            await expect(self.page.locator("html")).to_have_attribute("data-theme", scheme)
            # A live update in the middle of a run can look like a finding, but does not recur.
            serious = await self.page.evaluate(_AXE) and await self.page.evaluate(_AXE)
            assert not serious, [(scheme, each["id"], each["nodes"][:3]) for each in serious]
            assert await self.page.evaluate("document.documentElement.scrollWidth") <= size["width"]

    def check(self):
        unexpected = [fault for fault in self.faults if not any(part in fault for part in self.tolerated)]
        assert not unexpected, unexpected
        sent = [address.partition("#")[0] for address in self.addresses if not address.startswith(("data:", "blob:"))]
        leaks = [address for address in sent if not address.startswith(f"{self.url}/") or "myc_" in address]
        assert not leaks, leaks


async def key_of(co, person, **options):
    return (await co.admin.create_key(person, **options)).key


async def submit(tab, verb):
    """Send the open dialog's form, and wait until it is accepted."""
    await tab.role("dialog").get_by_role("button", name=verb, exact=True).click()
    await expect(tab.role("dialog")).to_have_count(0)


@asynccontextmanager
async def chromium(*flags):
    async with async_playwright() as playwright:
        features = [f"--disable-features={','.join(_FEATURES_OFF)}", f"--enable-features={','.join(_FEATURES_ON)}"]
        arguments = [*features, _JAVASCRIPT, *flags]
        async with await playwright.chromium.launch(executable_path=CHROMIUM, args=arguments) as browser:
            yield browser


@asynccontextmanager
async def browsing(browser, url):
    """A tab that shares no storage, cache or permissions with any other."""
    async with await browser.new_context(viewport=DESKTOP, reduced_motion="reduce") as context:
        tab = Tab(await context.new_page(), url)
        yield tab
    tab.check()
