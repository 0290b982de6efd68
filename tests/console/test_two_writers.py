"""Something changes while a form is open. Neither writer loses work."""

from playwright.async_api import expect

from tests.console.browsing import key_of, submit


def tips(*texts):
    return [{"kind": "TIP", "text": text} for text in texts]


async def refresh(tab):
    """Returning to the browser's tab runs the page's queries again."""
    await tab.page.evaluate("window.dispatchEvent(new Event('visibilitychange'))")


async def teams_of(co, name):
    found = await co.admin.execute("query($n: String!) { org { person(name: $n) { teams { name } } } }", {"n": name})
    return {team["name"] for team in found["org"]["person"]["teams"]}


async def test_an_amendment_keeps_what_was_typed_and_what_changed_meanwhile(tab, co):
    memory = await co.ana.remember("The build is slow", "Cache it.", lessons=tips("one", "two", "three", "four"))
    await tab.sign_in(await key_of(co, "ana"), f"/memories/{memory.id}")
    await tab.press("Amend")
    await tab.fill("Solution", "Cache the wheels.")
    lessons = tab.role("textbox", "Tip")
    for place, text in enumerate(("one, mine", "two, mine", "")):
        await lessons.nth(place).fill(text)
    await tab.press("Add a tip")
    await lessons.last.fill("six")
    await tab.page.keyboard.press("Escape")
    await tab.press("Amend")

    theirs = tips("one", "two, theirs", "three", "five")
    await co.ana.amend(memory.id, problem="The CI build is slow", solution="Cache the layers.", lessons=theirs)
    await co.ben.report_outcome(memory.id, True)
    await expect(tab.page.locator("h1")).to_have_text("The CI build is slow")
    await tab.press("Save", exact=True)
    await expect(tab.role("alert")).to_contain_text("Not saved")
    await expect(tab.role("alert")).to_be_in_viewport()
    await expect(tab.role("region", "Changed meanwhile").locator("p")).to_have_text(
        [
            "The problem is now: The CI build is slow",
            "The solution is now: Cache the layers.",
            "Tip removed: two",
            "Tip removed: four",
            "Tip added: two, theirs",
            "Tip added: five",
        ]
    )
    await expect(tab.role("textbox", "Solution")).to_have_value("Cache the wheels.")
    assert (await co.ana.memory(memory.id)).solution == "Cache the layers."
    await tab.audit()

    await co.ana.amend(memory.id, problem="The nightly build is slow")
    await tab.press("Save", exact=True)
    await tab.sees("The problem is now: The nightly build is slow")
    async with tab.page.expect_request(lambda one: "mutation AmendMemory" in (one.post_data or "")) as sent:
        await submit(tab, "Save")
    assert "problem" not in (await sent.value).post_data_json["variables"]["input"]
    now = await co.ana.memory(memory.id)
    assert (now.problem, now.solution) == ("The nightly build is slow", "Cache the wheels.")
    assert [each.text for each in now.lessons] == ["one, mine", "two, theirs", "five", "two, mine", "six"]


async def test_a_second_resolution_is_refused_and_its_text_stays(tab, co):
    memory = await co.ana.remember("The cache is stale", "Flush it.")
    flag = await co.ben.flag_memory(memory.id, "Is this safe?")
    await tab.sign_in(co.admin.key, "/admin/flags")
    await tab.press("Resolve the flag")
    await tab.fill("What you decided", "Only at night.")
    await (await co.client_for("dee", role="ADMIN")).resolve_flag(flag.id, resolution="It is safe.")
    await tab.press("Resolve", exact=True)
    await tab.sees("No open flags")
    await expect(tab.role("alert")).to_contain_text("dee has already closed this flag")
    await expect(tab.role("textbox", "What you decided")).to_have_value("Only at night.")
    await tab.audit()


async def test_moving_or_bringing_back_a_person_changes_only_the_teams_that_were_touched(tab, co):
    await co.admin.change_org(teams=[{"name": "risk", "add": True}], people=[{"name": "ben", "retired": True}])
    await tab.sign_in(co.admin.key, "/admin/people")
    await tab.press("Move ana")
    for team in ("identity", "payments"):
        await tab.role("checkbox", team).click()
    await co.admin.change_org(people=[{"name": "ana", "join_teams": ["risk"]}])
    await refresh(tab)
    await tab.sees("identity, risk")
    await submit(tab, "Move")
    assert await teams_of(co, "ana") == {"payments", "risk"}

    await tab.press("Bring back ben")
    await tab.role("checkbox", "payments").click()
    await co.admin.change_org(people=[{"name": "ben", "retired": False, "teams": ["risk"]}])
    await submit(tab, "Bring back")
    await expect(tab.role("button", "Move ben")).to_be_visible()
    assert await teams_of(co, "ben") == {"payments", "risk"}


async def test_confirming_a_policy_that_another_admin_has_just_set_does_not_undo_it(tab, co):
    await tab.sign_in(co.admin.key, "/admin")
    await tab.press("Require CI evidence")
    await co.admin.execute("mutation { setPolicy(input: {requireCiEvidence: true}) { receipt { id } } }")
    await refresh(tab)
    await tab.sees("CI only")
    await submit(tab, "Require CI evidence")
    assert (await co.admin.execute("{ org { requireCiEvidence } }"))["org"]["requireCiEvidence"]
