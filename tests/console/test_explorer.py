import base64

import pytest
from playwright.async_api import expect

from tests.console.browsing import MARKUP, browsing, chromium
from tests.support.company import Company, imported, team

SOFTWARE_WEBGL = ("--use-angle=swiftshader", "--enable-unsafe-swiftshader")
PIXELS = """async ([png, token]) => {
  const image = Object.assign(new Image(), {src: `data:image/png;base64,${png}`});
  await image.decode();
  const pen = new OffscreenCanvas(image.width, image.height).getContext("2d");
  const probe = document.body.appendChild(document.createElement("i"));
  probe.style.color = `var(${token})`;
  const wanted = getComputedStyle(probe).color.match(/\\d+/g);
  probe.remove();
  pen.drawImage(image, 0, 0);
  const {data} = pen.getImageData(0, 0, image.width, image.height);
  const like = (at) => wanted.every((value, channel) => Math.abs(data[at * 4 + channel] - value) < 14);
  const found = [];
  for (let at = 0; at < data.length / 4; at++)
    if (like(at) && like(at + 1) && like(at + image.width) && like(at + image.width + 1))
      found.push({x: at % image.width, y: Math.floor(at / image.width)});
  return found;
}"""
FRAMES = """async () => {
  const ask = requestAnimationFrame;
  let asked = 0;
  window.requestAnimationFrame = (draw) => (asked++, ask(draw));
  for (let frame = 0; frame < 10; frame++) await new Promise(ask);
  window.requestAnimationFrame = ask;
  return asked;
}"""
MEMORY, COMPONENT, TEAM = "--series-0", "--series-2", "--series-3"


async def settled(tab, name):
    graph = tab.role("img", name)
    await expect(graph).to_have_attribute("aria-busy", "false")
    return graph


async def painted(tab, graph, token):
    """The points that the screen shows in a token's colour."""
    return await tab.page.evaluate(PIXELS, [base64.b64encode(await graph.screenshot()).decode(), token])


def listed(tab, heading):
    return tab.role("list", heading, exact=True).get_by_role("button")


@pytest.mark.parametrize(("flags", "view"), [(SOFTWARE_WEBGL, "3D"), (["--disable-3d-apis"], "2D")])
@pytest.mark.long
async def test_the_graph_is_drawn_and_answers_the_pointer(server, co, flags, view):
    await co.ana.remember(MARKUP, "Escape it.", components=["auth"])
    async with chromium(*flags) as browser, browsing(browser, server.url) as tab:
        await tab.sign_in(co.ben.key, "/explorer?node=team:identity")
        graph = await settled(tab, f"{view} graph of 6 nodes and 6 links")
        await expect(tab.role("button", "3D")).to_be_enabled(enabled=view == "3D")
        usual = await painted(tab, graph, TEAM)
        for key in "---":
            await graph.press(key)
        assert 0 < len(await painted(tab, graph, TEAM)) < len(usual)

        await graph.press("Escape")
        await expect(listed(tab, "Memories")).to_have_text([MARKUP])
        await tab.page.emulate_media(color_scheme="dark")
        await expect(tab.page.locator("html")).to_have_attribute("data-theme", "dark")
        memory = await painted(tab, graph, MEMORY)
        await tab.page.emulate_media(reduced_motion="no-preference")
        await graph.click(position=memory[len(memory) // 2])
        await expect(tab.role("heading", MARKUP)).to_be_visible()
        await settled(tab, f"{view} graph of 6 nodes")
        await tab.page.emulate_media(reduced_motion="reduce")

        before = await painted(tab, graph, COMPONENT)
        await graph.drag_to(graph, source_position={"x": 100, "y": 300}, target_position={"x": 200, "y": 340})
        assert await painted(tab, graph, COMPONENT) not in ([], before)
        await expect(tab.role("heading", MARKUP)).to_be_visible()
        assert await tab.page.evaluate(FRAMES) == 0

        await tab.press("2D")
        assert await painted(tab, await settled(tab, "2D graph of 6 nodes"), MEMORY)
        assert "view=2d" in tab.page.url


async def test_every_kind_of_link_is_followed_by_keyboard(tab, co):
    old = await co.ana.remember("Tokens expire early", "Add leeway.", components=["auth"])
    base = await co.cy.remember("Clocks drift on the build hosts", "Run chrony.")
    new = await co.ana.remember(
        "Logins fail after an hour", MARKUP, components=["auth"], supersedes=[old.id], builds_on=[base.id]
    )
    await co.dee.report_outcome(new.id, True)
    await co.eli.report_outcome(base.id, False)
    secret = await co.ana.remember("My own notes", "Private.", components=["auth"], visibility="PRIVATE")

    await tab.sign_in(co.ben.key, f"/explorer?node=memory:{new.id}&view=2d")
    await settled(tab, "6 nodes and 5 links")
    await tab.sees(MARKUP)
    await expect(tab.role("link", "Open memory")).to_have_attribute("href", f"#/memories/{new.id}")
    await expect(listed(tab, "Reused by")).to_have_text(["dee"])
    await tab.audit()
    for heading, name in [
        ("Supersedes", old.title),
        ("Superseded by", new.title),
        ("Builds on", base.title),
        ("Written by", "cy"),
        ("Member of", "payments"),
        ("Owns", "billing"),
        ("Depends on", "auth"),
    ]:
        await listed(tab, heading).filter(has_text=name).press("Enter")
        await expect(tab.role("complementary", f"Selected: {name}")).to_be_focused()
        await expect(tab.role("heading", name)).to_be_visible()
        await expect(listed(tab, "Reused by").filter(has_text="eli")).to_have_count(0)
    await expect(listed(tab, "Subject of")).to_have_count(2)
    assert "node=component%3Aauth" in tab.page.url

    await tab.press("Start from here")
    await settled(tab, "9 nodes")
    await tab.page.go_back()
    await expect(tab.role("heading", "billing")).to_be_visible()
    for missing in (f"memory:{secret.id}", "person:nobody", "planet:mars"):
        await tab.go("/explorer?node=person:ana&view=2d")
        await expect(tab.role("heading", "ana")).to_be_visible()
        await tab.go(f"/explorer?node={missing}&view=2d")
        await tab.sees("There is no such node")


async def test_an_org_from_empty_to_many_memories(tab, operator):
    co = await Company.onboard(operator, [team("identity", ["auth"], ["ana"])], [])
    await tab.sign_in(co.ana.key, "/explorer?view=2d")
    await tab.sees("No memories yet")
    await expect(listed(tab, "Teams")).to_have_text(["identity"])
    await settled(tab, "2 links")

    for numbers in (range(500), range(500, 510)):
        await co.admin.import_memories([imported(str(n), f"Bug {n}") for n in numbers])
    await tab.page.reload()
    await settled(tab, "102 links")
    await tab.page.get_by_label("Memories to load").select_option("2000")
    await settled(tab, "512 links")
    await tab.fill("Find in this graph", "BUG 509")
    assert await listed(tab, "Memories").all_inner_texts() == ["Bug 509"]  # At once, for someone who types on.
    await tab.audit()

    await tab.go("/explorer?node=person:ana&view=2d")
    await settled(tab, "51 links")
    await tab.press("Load older memories")
    await settled(tab, "101 links")
    await tab.press("Show more: Wrote")
    await expect(listed(tab, "Wrote")).to_have_count(30)
