"""The overview, the tour and the playground."""

import re

from playwright.async_api import expect

FIXES = {
    "Billing": "double-charge-idempotency",
    "Reports": "pgbouncer-tracks-statements",
    "Warehouse": "consumer-poll-interval",
    "Gateway": "reconnect-jitter",
    "Release": "rollout-502",
    "Wallet": "ledger-deadlock",
}


def figure(tab, label):
    return tab.page.locator(f"dt:text-is('{label}') + dd")


async def test_each_agent_finds_the_fix_that_it_would_have_solved_again(tab, demo):
    history = {fix.id: fix for fix in demo.company.history}
    await tab.sign_in((await demo.admin.create_key("leilani")).key, "/playground")
    scratch, asked = tab.role("region", "Without Mycelium"), tab.role("region", "With Mycelium")
    for agent, id in FIXES.items():
        chain = [history[id]]
        while chain[-1].supersedes:
            chain.append(history[chain[-1].supersedes.id])
        await tab.role("link", f"{agent} agent").click()
        await expect(figure(tab, "Tries")).to_have_count(0)
        await tab.press("From scratch")
        await expect(figure(tab, "Tries")).to_have_text(str(sum(fix.effort.attempts for fix in chain)))
        await expect(scratch).to_contain_text(next(each.text for each in chain[0].lessons if each.kind == "DEAD_END"))
        dead_ends = [each for fix in chain for each in fix.lessons if each.kind == "DEAD_END"]
        await expect(scratch.get_by_role("listitem")).to_have_count(len(dead_ends) + len(chain))
        await tab.press("Ask first")
        await expect(asked).to_contain_text(chain[0].solution)
        await expect(tab.role("button", "Take the fix")).to_be_enabled()

    await tab.role("link", "See how it was found").click()
    await expect(tab.role("heading", "Recall", exact=True)).to_be_visible()
    await tab.page.go_back()
    await expect(scratch).to_contain_text("Solved")
    await tab.press("Take the fix")
    await tab.sees("Your reuse is recorded, and mateo has the credit.")
    wallet = history[FIXES["Wallet"]]
    assert (await demo.admin.recall(wallet.problem)).hits[0].memory.reuse_count == len(wallet.outcomes) + 1
    await tab.audit()

    await tab.page.emulate_media(reduced_motion="no-preference")
    await tab.press("From scratch")
    await expect(scratch.get_by_role("listitem")).to_have_text([re.compile("^Dead end"), re.compile("^Solved")])


async def test_the_tour_walks_through_the_pages_and_survives_a_reload(tab, demo):
    await tab.sign_in((await demo.admin.create_key("leilani")).key)
    await expect(figure(tab, "Memories")).to_have_text(str(len(demo.company.history)))
    await tab.audit()
    await tab.press("Take the two-minute tour")
    await tab.sees("Its first hit is a fix that has failed.")
    await expect(tab.role("region", "Answer")).to_contain_text("idempotency key")

    tour = tab.role("region", "Tour")
    for route in ("live", "inbox", "rooms", "brain", "explorer", "playground"):
        await tour.get_by_role("button", name="Next").click()
        await expect(tab.page).to_have_url(re.compile(f"#/{route}"))
        if route == "brain":
            await expect(tab.role("list", "Experts")).to_contain_text("mateo")
    await tab.page.reload()
    await expect(tour).to_contain_text("7 of 7")
    await tab.audit()
    await tour.get_by_role("button", name="Back").click()
    await expect(tab.page).to_have_url(re.compile("#/explorer"))
    await tab.go("/recall")
    await expect(tab.role("link", "Return to this stop")).to_be_visible()
    await tab.press("End tour")
    await tab.page.reload()

    examples = tab.role("navigation", "Example searches").get_by_role("link")
    await expect(examples).to_have_count(4)
    await expect(tour).to_have_count(0)
    for example in await examples.all():
        await example.click()
        await expect(tab.role("heading", re.compile("^Skipped"))).to_be_visible()
        await tab.page.go_back()


async def test_an_empty_org_is_shown_its_first_steps(tab, co):
    await tab.sign_in((await co.admin.create_key("ana")).key)
    await expect(tab.role("region", "First steps")).to_contain_text("mycelium init")
    await expect(tab.role("button", "tour")).to_have_count(0)
    await tab.audit()
    await co.cy.remember("The build is slow", "Cache the dependencies.")
    await expect(figure(tab, "Memories")).to_have_text("1")
    await expect(tab.role("region", "First steps")).to_have_count(0)
    await tab.go("/playground")
    await tab.sees("The playground belongs to the demo company")
