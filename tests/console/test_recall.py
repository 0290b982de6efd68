"""Recall, and a memory's page."""

from playwright.async_api import expect

from tests.console.browsing import MARKUP, key_of, submit
from tests.support.company import run

PROBLEM = "Customers are charged twice when a payment is retried"


async def test_recall_shows_its_steps_beside_vector_search(tab, co):
    await tab.sign_in(await key_of(co, "eli"), "/recall")
    await tab.sees("Nothing is remembered yet")
    await expect(tab.role("navigation", "Example searches")).to_have_count(0)

    old = await co.ana.remember(PROBLEM, "Hold a Redis lock around the charge.")
    await co.ana.report_outcome(old.id, False)
    await co.cy.remember(
        "Duplicate card debits despite the lock",
        f"Send an idempotency key. {MARKUP}",
        supersedes=[old.id],
        supersede_reason="A later retry gets past a lock.",
        lessons=[{"kind": "DEAD_END", "text": "Searching the processor for the charge first."}],
        effort_minutes=240,
    )
    await co.dee.remember("Customers get two receipts when a payment is retried", "Send the receipt from the outbox.")
    await tab.sees("Customers get two receipts")

    await tab.fill("A problem or an error", PROBLEM)
    await tab.page.keyboard.press("Enter")
    answer, steps = tab.role("region", "Answer"), tab.role("region", "How it was found")
    await expect(answer).to_contain_text(f"Send an idempotency key. {MARKUP}")
    best = (await co.eli.recall(PROBLEM)).hits[0]
    for text in (
        "Found 3 similar problems",
        "Hold a Redis lock",
        "Why: A later retry gets past a lock.",
        "cy of payments",
        "Searching the processor",
        f"+ {best.parts.effort:.3f} effort",
        f"= {best.score:.3f} score",
    ):
        await expect(steps).to_contain_text(text)
    await expect(tab.role("region", "Vector search alone")).to_contain_text("Its first hit is a fix that has failed.")

    await tab.fill("What you mean to try (optional)", "Search the processor for the charge first")
    await tab.press("Recall", exact=True)
    await expect(tab.role("region", "Warnings")).to_contain_text("Dead end, like what you mean to try")
    await tab.audit()

    await tab.role("list", "Answers by rank").get_by_role("link", name="two receipts").click()
    await tab.page.reload()
    await expect(answer).to_contain_text("from the outbox")
    await tab.fill("A problem or an error", "Which wine goes with soup?")
    await tab.page.keyboard.press("Enter")
    await tab.sees("No fix found")
    await tab.page.go_back()
    await expect(tab.page.get_by_label("A problem or an error")).to_have_value(PROBLEM)


async def test_a_memory_is_saved_corrected_and_forgotten(tab, co):
    await tab.sign_in(await key_of(co, "ana"), "/recall")
    await tab.press("Save a memory")
    await tab.fill("Problem", f"{PROBLEM} {MARKUP}")
    await tab.fill("Solution", "Hold a lock.")
    await tab.press("Add a dead end")
    await tab.page.keyboard.insert_text(MARKUP)
    await tab.fill("Components (optional)", "nowhere")
    await tab.press("Save", exact=True)
    await tab.error_at("Components (optional)", "nowhere")
    await tab.fill("Components (optional)", "billing, ledger")
    await submit(tab, "Save")
    await expect(tab.role("heading", level=1)).to_have_text(f"{PROBLEM} {MARKUP}")
    (saved,) = (await co.ana.memories()).nodes
    await expect(tab.role("link", "Open in the explorer")).to_have_attribute(
        "href", f"#/explorer?node=memory:{saved.id}"
    )

    await tab.press("Amend")
    await tab.fill("Solution", "Hold a lock for a minute.")
    await tab.fill("Why (optional)", "It needs a limit.")
    await submit(tab, "Save")
    await expect(tab.role("region", "History")).to_contain_text("It needs a limit.")
    await expect(tab.role("region", "Learned on the way")).to_contain_text(MARKUP)
    assert (await co.ana.memory(saved.id)).solution == "Hold a lock for a minute."

    await co.cy.report_outcome(saved.id, True, evidence=run(output_tail=MARKUP))
    await tab.page.get_by_text("Proof: 3 tests, 0 failed").click()
    await expect(tab.role("region", "Evidence")).to_contain_text(MARKUP)
    await expect(tab.role("img", "Confidence: 75%")).to_be_visible()

    for title in ("Retry less", "Use an idempotency key"):
        await co.dee.remember(title, f"{title}.", supersedes=[saved.id])
    proposals = tab.role("region", "Lineage").get_by_role("listitem").filter(has_text="Proposed successor")
    await expect(proposals).to_have_count(2)
    await tab.audit()
    await proposals.filter(has_text="Retry less").get_by_role("button", name="Dismiss").click()
    await submit(tab, "Dismiss")
    await tab.sees("Dismissed successor")
    await expect(proposals).to_have_count(1)
    await proposals.get_by_role("button", name="Accept").click()
    await submit(tab, "Accept")
    await tab.sees("This has been superseded.")
    assert [hit.memory.title for hit in (await co.eli.recall(PROBLEM)).hits] == ["Use an idempotency key"]

    await tab.press("Forget")
    await submit(tab, "Forget for good")
    await tab.sees("Recent memories")
    assert await co.ana.memory(saved.id) is None
    await tab.go(f"/memories/{saved.id}")
    await tab.sees("There is no such memory")


async def test_others_report_flag_and_supersede_and_a_viewer_only_flags(tab, co):
    attempt = await co.cy.record_attempt(PROBLEM, "Wait longer", False, error="Charged again")
    source = {"kind": "DOCUMENT", "name": "The postmortem", "url": "https://example.com/postmortem"}
    saved = await co.cy.remember(PROBLEM, "Hold a lock.", visibility="TEAM", attempt_ids=[attempt.id], source=source)
    route = f"/memories/{saved.id}"
    await tab.sign_in(await key_of(co, "dee"), route)
    await tab.sees("Charged again")
    await expect(tab.role("link", source["name"])).to_have_attribute("href", source["url"])
    await expect(tab.role("button", "Amend").or_(tab.role("button", "Forget"))).to_have_count(0)

    for button, status in (("It worked", "CLAIMED"), ("It failed", "DISPUTED")):
        await tab.press(button)
        await tab.fill("What happened (optional)", f"{button} on staging.")
        await submit(tab, "Report")
        await expect(tab.role("region", "Evidence")).to_contain_text(f"{button} on staging.")
        assert (await co.cy.memory(saved.id)).status == status

    await tab.press("Flag")
    await tab.fill("What is wrong with it", "It names a customer.")
    await submit(tab, "Send to admins")
    assert [flag.reason for flag in (await co.admin.flags()).nodes] == ["It names a customer."]

    await tab.press("Supersede")
    await tab.fill("Solution", "Send an idempotency key.")
    await submit(tab, "Save")
    await expect(tab.role("region", "Lineage")).to_contain_text("Supersedes")
    assert [hit.memory.solution for hit in (await co.cy.recall(PROBLEM)).hits] == ["Send an idempotency key."]
    assert (await co.eli.memories()).nodes == []

    await tab.press("Sign out")
    await tab.sign_in(await key_of(co, "cy", role="VIEWER"), route)
    await tab.sees("This has been superseded.")
    await expect(tab.role("button", "It worked").or_(tab.role("button", "Dismiss"))).to_have_count(0)
    await tab.press("Flag")
    await tab.fill("What is wrong with it", "The lock has no limit.")
    await submit(tab, "Send to admins")
    flags = tab.role("region", "Your flags")
    await expect(flags.get_by_role("listitem")).to_contain_text(["The lock has no limit.Waits for an admin"])
    await co.admin.resolve_flag((await co.admin.flags()).nodes[0].id, resolution="It is superseded.")
    await expect(flags).to_contain_text("It is superseded.")
