"""What a successor takes over from the memory that it replaces: its dead ends, its audience and its place."""

from playwright.async_api import expect

from tests.console.browsing import key_of, submit
from tests.support.company import start

PROBLEM = "Customers are charged twice when a payment is retried"


async def supersede(tab, memory, solution="Send an idempotency key."):
    await tab.go(f"/memories/{memory.id}")
    await tab.press("Supersede")
    await tab.fill("Solution", solution)


async def saved(tab, client):
    await submit(tab, "Save")
    await expect(tab.role("region", "Lineage")).to_contain_text("upersede")
    return await client.memory(tab.page.url.rpartition("/")[2])


def chosen(tab):
    return tab.role("combobox", "Who may see it").locator("option:checked")


async def test_inherited_dead_ends_name_their_source_and_are_not_amended(tab, co):
    attempt = await co.ana.record_attempt(PROBLEM, "Wait longer", False, error="Charged again")
    dead_end = {"kind": "DEAD_END", "text": "Searching the processor first."}
    old = await co.ana.remember(PROBLEM, "Hold a lock.", lessons=[dead_end], attempt_ids=[attempt.id])
    own = {"kind": "DEAD_END", "text": "Comparing amounts."}
    new = await co.cy.remember("Duplicate debits", "Send an idempotency key.", supersedes=[old.id], lessons=[own])
    source = f"From an earlier fix by ana: {PROBLEM}"

    await tab.sign_in(await key_of(co, "cy"), "/recall?q=Duplicate+debits")
    await tab.sees("3 dead ends to avoid")
    await expect(tab.page.get_by_text(source)).to_have_count(2)
    await tab.audit()
    await tab.go(f"/memories/{new.id}")
    await expect(tab.role("region", "Learned on the way").get_by_role("listitem")).to_have_text(
        [
            f"Dead end {own['text']}",
            f"Dead end {dead_end['text']}{source}",
            f"Failed attempt Wait longerCharged again{source}",
        ]
    )
    await tab.audit()

    await tab.press("Amend")
    await expect(tab.role("textbox", "Dead end")).to_have_value(own["text"])
    await tab.press("Add a tip")
    await tab.fill("Tip", "Keep keys for a day.")
    await submit(tab, "Save")
    assert [each.text for each in (await co.cy.memory(new.id)).lessons] == [own["text"], "Keep keys for a day."]


async def test_a_proposal_says_so_and_a_lapsed_successor_stays_in_the_lineage(tab, co):
    old = await co.ana.remember(PROBLEM, "Hold a lock.")
    await co.ben.report_outcome(old.id, True)
    await tab.sign_in(await key_of(co, "cy"))
    await supersede(tab, old)
    new = await saved(tab, co.cy)
    notice, lineage = tab.page.get_by_text("This is only a proposal"), tab.role("region", "Lineage")
    await expect(notice).to_contain_text("ana or an admin accepts it")
    await tab.audit()

    await co.ana.supersede(old.id, new.id)
    await co.cy.report_outcome(new.id, False)
    await expect(lineage).to_contain_text("No longer supersedes")
    await expect(notice).to_have_count(0)
    await lineage.get_by_role("link").click()
    await expect(lineage).to_contain_text("Former successor, which failed or expired")
    await expect(tab.page.get_by_text("This has been superseded.")).to_have_count(0)
    await tab.audit()


async def test_a_successor_goes_to_the_team_that_may_see_the_memory_and_not_to_its_authors(tab, co):
    await co.admin.change_org(people=[{"name": name, "join_teams": ["identity"]} for name in ("cy", "dee")])
    old = await co.cy.remember(PROBLEM, "Hold a lock.", components=["billing"], team="identity")
    await tab.sign_in(await key_of(co, "dee"), f"/memories/{old.id}")
    await expect(tab.role("region", "Details")).to_contain_text("Visible toTeam identity onlyAuthor's teampayments")
    await supersede(tab, old)
    await expect(chosen(tab)).to_have_text("Team identity only")
    await tab.audit()
    new = await saved(tab, co.ana)
    assert (new.visibility, new.visible_to_team.name) == ("TEAM", "identity")
    await tab.audit()
    await tab.go("/recall?q=charged+twice")
    await expect(tab.role("region", "Answer")).to_contain_text("Team identity only")

    await supersede(tab, new, "Send the order's id as the key.")
    await tab.role("combobox", "Who may see it").select_option(label="Team payments only")
    await tab.sees("Some of them may not see the old memory")
    assert (await saved(tab, co.cy)).visible_to_team.name == "payments"


async def test_a_successor_of_a_private_rooms_note_stays_with_its_members(tab, co):
    await co.ana.create_room("merger", visibility="PRIVATE")
    await co.ana.add_room_member("merger", "cy")
    await co.ana.write_note("merger", "date", "We sign in May.")
    [note] = (await co.ana.memories()).nodes
    await tab.sign_in(await key_of(co, "cy"))
    await supersede(tab, note, "We sign in June.")
    await expect(chosen(tab)).to_contain_text("Private")
    new = await saved(tab, co.ana)
    assert new.solution == "We sign in June."
    assert await co.dee.memory(new.id) is None


async def test_a_teams_session_names_the_team(tab, co):
    await start(co.cy, "Close the books", components=["auth"], visibility="TEAM")
    await tab.sign_in(await key_of(co, "dee"), "/live?component=auth")
    await expect(tab.role("listitem").filter(has_text="Close the books").first).to_contain_text("Team payments only")
    await tab.audit()
