from playwright.async_api import expect

from tests.console.browsing import MARKUP
from tests.support.company import start

SKEW = "JWT validation fails because of clock skew between nodes"
ROTATE = f"How do I rotate the ledger's encryption keys? {MARKUP}"


async def test_the_brain_from_empty_to_experts_risk_savings_and_gaps(tab, co):
    await tab.sign_in(co.eli.key, "/brain?topic=tokens")
    await tab.sees("Nobody is known for this yet")
    for view, text in (("At risk", "No knowledge is at risk"), ("Savings", "No reuse in"), ("Gaps", "No gaps")):
        await tab.role("link", view, exact=True).click()
        await tab.sees(text)

    shared = await co.ana.remember(SKEW, "Allow 30 s of leeway.", components=["auth"], effort_minutes=120)
    await co.cy.report_outcome(shared.id, True)
    rounding = await co.dee.remember(
        f"Invoices round twice {MARKUP}", "Round once.", components=["billing"], effort_minutes=45
    )
    await co.ben.remember("Refresh tokens leak in logs", "Mask them.", components=["auth"], effort_minutes=180)
    sessions = {asker: await start(asker, "Key rotation") for asker in (co.ana, co.ben)}
    for asker, session in sessions.items():
        await asker.ask(session, ROTATE, skip_memory=True)
    asked = [each.person.name for each in (await co.eli.activity()).nodes if each.kind == "QUESTION_ASKED"]
    assert asked == ["ben", "ana"], "Joining a question must show in the feed, by which open pages refresh."
    await tab.sees(ROTATE)
    await tab.sees("Asked 2 times")
    await tab.audit()

    await tab.role("link", "Who might know?").click()
    await expect(tab.page.get_by_label("Topic", exact=True)).to_have_value(ROTATE)
    await tab.fill("Topic", "clock skew breaks JWT validation")
    await tab.press("Find experts")
    best = tab.role("list", "Experts").locator("> li").first
    await expect(best.locator(".person")).to_have_text("ana")
    await expect(best.get_by_role("link", name=SKEW)).to_have_attribute("href", f"#/memories/{shared.id}")
    await tab.audit()

    await tab.role("link", "At risk").click()
    fixes = tab.role("list", "Fixes at risk").get_by_role("listitem")
    await expect(fixes).to_contain_text(["Refresh tokens leak", MARKUP])
    by_component = tab.role("region", "By component").get_by_role("link")
    await expect(by_component).to_have_text(["auth", "billing"])
    await tab.role("link", "billing").click()
    await expect(fixes).to_have_count(1)
    await expect(fixes).to_contain_text([MARKUP])
    await tab.fill("What if this person left?", "bem")
    await tab.press("Show the loss")
    await tab.error_at("What if this person left?", "bem")
    await tab.go("/brain/risk?person=ben")
    await expect(tab.role("region", "If ben left").get_by_role("definition")).to_have_text(["1", "3 h"])
    await expect(by_component).to_have_text(["auth"])
    await tab.audit()
    await tab.role("link", "Show all").click()
    await expect(fixes).to_have_count(2)
    await co.dee.forget(rounding.id)
    await expect(fixes).to_have_count(1)
    assert await by_component.all_inner_texts() == ["auth"], "Both panels must change at once."

    await tab.role("link", "Savings").click()
    await expect(tab.role("row", "payments").get_by_role("cell")).to_contain_text(["payments", "1", "2 h"])
    await expect(tab.role("region", "Who learns from whom").get_by_role("listitem")).to_contain_text(
        ["identity payments"]
    )
    await tab.page.get_by_text("These savings are estimates").click()
    await tab.sees((await co.eli.execute("{ brain { totalSavings { method } } }"))["brain"]["totalSavings"]["method"])
    await tab.press("Tokens")
    for span, period in (("90 days", "week"), ("30 days", "day"), ("All time", "month")):
        await tab.press(span)
        await expect(tab.role("region", f"tokens saved by {period}").locator("path.recharts-rectangle")).to_have_count(
            1
        )
    await tab.audit()

    # Payments is first in the chart, and not on the map.
    charted = await tab.page.locator(".brain-swatch").first.evaluate("(mark) => mark.style.background")
    assert charted.startswith("var(--series-")
    await tab.go("/live")
    await expect(tab.page.locator(".live-team", has_text="payments")).to_have_attribute("style", f"--mark: {charted};")
