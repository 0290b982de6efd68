"""How well a hit or a warning matches, wherever one shows."""

import re
from urllib.parse import urlencode

from playwright.async_api import expect

from tests.console.browsing import key_of
from tests.support.company import Company, start

PROBLEM = "Customers are charged twice when a payment is retried"
WEAK = "Only loosely alike"


async def search(tab, text, **more):
    await tab.go(f"/recall?{urlencode({'q': text, **more})}")


async def test_recall_marks_weak_hits_and_names_exact_ones(tab, co):
    await co.ana.remember(PROBLEM, "Send an idempotency key.")
    await co.ana.remember("The import dies\nOSError: [Errno 24] Too many open files", "Close each file.")
    await co.ana.remember("refresh_signing_keys blocks the event loop", "Run it in a thread.")
    await tab.sign_in(await key_of(co, "eli"))
    answer, steps = tab.role("region", "Answer"), tab.role("region", "How it was found")

    await search(tab, "duplicate debit")
    await expect(steps).to_contain_text("Found 1 problem, only loosely alike")
    await expect(answer).to_contain_text(f"Nearest memory{WEAK}")
    await expect(answer).to_contain_text("Send an idempotency key.")
    await expect(tab.role("region", "Vector search alone")).to_contain_text("At most loosely alike")
    await expect(tab.page.get_by_text("Recall's answer")).to_have_count(0)
    await tab.audit()

    for text, label in (
        ("OSError: [Errno 24] Too many open files", "Same error"),
        ("refresh_signing_keys", "Same code"),
        ("double charge", "Claimed"),
    ):
        await search(tab, text)
        await expect(answer).to_contain_text(f"Best answer{label}")
    await expect(answer).to_contain_text(PROBLEM)

    noise = "INFO a customer's payment was retried and charged\n" * 40
    await tab.fill("A problem or an error", f"{noise}OSError: [Errno 24] Too many open files\n{noise}")
    await tab.page.keyboard.press("Enter")
    await expect(answer).to_contain_text(re.compile("Same error.*The import dies"))


async def test_a_weak_hit_shows_what_it_lost_for_resembling_others(tab, co):
    for problem in (PROBLEM, "A retried payment is booked twice", "Customers pay twice after a timeout"):
        await co.ana.remember(problem, "Send an idempotency key.")
    found = await co.eli.execute('{ recall(text: "duplicate debit") { hits { parts { crowding } } } }')
    hits = found["recall"]["hits"]
    await tab.sign_in(await key_of(co, "eli"))
    await search(tab, "duplicate debit")
    await tab.sees(f"less {hits[0]['parts']['crowding']:.3f} for resembling many other memories")
    await expect(tab.role("list", "Answers by rank").get_by_text(WEAK)).to_have_count(len(hits))
    await tab.audit()


async def test_warnings_show_a_disputed_fix_and_a_weak_match(tab, co):
    lock = await co.ana.remember(PROBLEM, "Hold a Redis lock around the charge.")
    await co.cy.report_outcome(lock.id, False, note="A late retry got past it.")
    await tab.sign_in(await key_of(co, "eli"))
    warnings = tab.role("region", "Warnings")
    await search(tab, PROBLEM, approach="Put a Redis lock around the charge")
    await expect(warnings).to_contain_text("Disputed fix that failed for someone, like what you mean to try")
    await expect(warnings).to_contain_text("A late retry got past it.")
    await expect(warnings).not_to_contain_text(WEAK)
    await tab.audit()

    await co.ana.report_outcome(lock.id, False)
    await search(tab, "duplicate debit")
    await expect(warnings).to_contain_text("Failed fix")
    await expect(warnings).to_contain_text(WEAK)
    await tab.audit()


async def test_the_playground_offers_no_weak_hit_as_the_fix(tab, operator):
    co = await Company.onboard(operator, slug="larkspoke")
    await co.ana.remember("Duplicate debits appear on statements", "Send an idempotency key.")
    await tab.sign_in(await key_of(co, "eli"), "/playground?agent=billing")
    await tab.press("Ask first")
    asked = tab.role("region", "With Mycelium")
    await expect(asked).to_contain_text(WEAK)
    await tab.audit()
    await expect(asked).not_to_contain_text("Already solved")
    await expect(tab.role("button", "Take the fix")).to_have_count(0)


async def test_only_a_settled_question_shows_its_hits_as_the_answer(tab, co):
    session, text = await start(co.ana, "Check the books"), "Is it safe to restart ledger?"
    first = await co.ana.ask(session, text)
    [given] = (await co.cy.answer(None, first.id, "Yes, it drains first.")).answers
    settled = await co.ana.ask(session, text)
    await co.ana.ask(session, "Is it safe to restart billing?")
    await co.ana.remember(PROBLEM, "Send an idempotency key.")
    await co.ana.ask(session, "Why the duplicate debit?")
    await tab.sign_in(await key_of(co, "ana"), "/live/questions")
    related = "Related memories, which may not answer it"
    await expect(tab.role("heading", level=3).filter(has_text="memor")).to_have_text(
        [related, related, "The answer in memory"]
    )
    await expect(tab.page.locator("p").filter(has_text=PROBLEM)).to_contain_text(WEAK)
    await expect(tab.role("button", "Ask people instead")).to_have_count(1)
    await tab.audit()

    await co.cy.forget(given.memory.id)
    await tab.go(f"/live/questions/{settled.id}")
    await tab.sees("The memory that answered it is no longer available.")
    await tab.go(f"/live/questions/{first.id}")
    await tab.sees("This question was erased")
    await expect(tab.role("button", "Ask people instead")).to_have_count(0)
    await tab.audit()


async def test_an_erased_question_that_was_sent_on_cannot_be_answered(tab, co):
    session = await start(co.eli, "Speed up the site")
    question = await co.eli.ask(session, "How long do tokens last?", components=["auth", "billing"])
    [given] = (await co.ana.answer(None, question.id, "An hour.")).answers
    asked_next = (await co.eli.escalate(question.id)).routes[-1].person.name
    await tab.sign_in(await key_of(co, asked_next), "/inbox")
    await expect(tab.role("button", "Answer", exact=True)).to_be_visible()
    await co.ana.forget(given.memory.id)
    await tab.sees("Nothing new")
