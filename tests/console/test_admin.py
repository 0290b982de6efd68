from playwright.async_api import expect

from tests.console.administering import act, shown_key, view
from tests.console.browsing import MARKUP
from tests.support.company import refused, rejected
from tests.support.servers import OPERATOR_KEY


async def test_an_operator_creates_an_org_and_its_admin_sets_it_up(tab, operator):
    tab.tolerated.append("401")
    await tab.page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    await tab.go("/new-org")
    fields = {"Operator key": "wrong", "Name of the org": "acme", "Team": "identity", "People": "ana, ben,"}
    for label, text in fields.items():
        await tab.fill(label, text)
    await tab.press("Create the org")
    await tab.error_at("Operator key", "not the server's operator key")
    await tab.fill("Operator key", OPERATOR_KEY)
    await tab.press("Create the org")
    await tab.press("Copy the key")
    await tab.sees("Copied")
    admin = operator.with_key(await tab.page.evaluate("navigator.clipboard.readText()"))
    await tab.press("Sign in")
    await tab.sees("1 of 6 done")
    assert OPERATOR_KEY not in await tab.page.evaluate("JSON.stringify([localStorage, sessionStorage])")
    await act(tab, "Require CI evidence", "Require CI evidence")
    await tab.sees("CI only")
    await tab.audit()

    await view(tab, "Teams")
    await act(tab, "Add a team", "Add", {"Name": "payments"})
    await act(tab, "Add a component", "Add", {"Name": "auth", "Owning team": "identity", "Paths": "/auth/\n\n/sso/"})
    await act(tab, "Add a component", "Add", {"Name": "billing", "Owning team": "payments"})
    await act(tab, "Add a dependency", "Add", {"Component": "biling", "Depends on": "auth"}, error="Did you mean")
    await act(tab, "Add a dependency", "Add", {"Component": "billing", "Depends on": "auth"})

    await view(tab, "People")
    await act(tab, "Add a person", "Add", {"Name": "cy"}, toggle=["payments"])
    await act(tab, "Move ana", "Move", toggle=["identity", "payments"])
    await act(tab, "Retire ben", "Retire")
    await expect(tab.role("button", "Bring back ben")).to_be_visible()
    await act(tab, "Erase what was private to ben", "Erase")
    await tab.sees("Private data erased")
    await tab.audit()
    await act(tab, "Make a key for cy", "Make a key", {"Label": MARKUP})
    cy = admin.with_key(await shown_key(tab))
    assert (await cy.viewer()).person.name == "cy"
    org = await cy.execute(
        """{ org { requireCiEvidence teams { nodes { people { nodes { name } } } }
          component(name: "auth") { paths dependents { nodes { name } } } } }"""
    )
    assert org["org"] == {
        "requireCiEvidence": True,
        "teams": {"nodes": [{"people": {"nodes": []}}, {"people": {"nodes": [{"name": "ana"}, {"name": "cy"}]}}]},
        "component": {"paths": ["/auth/", "/sso/"], "dependents": {"nodes": [{"name": "billing"}]}},
    }

    await cy.start_session("Fix the invoices")
    await view(tab, "Onboarding")
    await tab.sees("5 of 6 done")
    await view(tab, "Keys")
    await tab.sees(MARKUP)
    assert cy.key not in await tab.page.content()
    await tab.audit()
    await act(tab, "Set the longest lifetime", "Set", {"Days": "90"})
    await tab.sees("for at most 90 days")
    await act(tab, f"Revoke cy's key “{MARKUP}”", "Revoke")
    with refused("UNAUTHENTICATED"):
        await cy.viewer()


async def test_receipts_and_flags_for_an_admin_and_a_member(tab, co):
    await tab.sign_in((await co.admin.create_key("org-admin", role="ADMIN", label="spare")).key, "/admin/keys")
    await act(tab, "Make it the recovery key", "Make it the recovery key")
    await expect(tab.role("listitem").filter(has_text="spare")).to_contain_text("Recovery key")
    with rejected("VERSION_CONFLICT expectedVersion"):
        await co.admin.apply_org_spec([], expected_version=99)
    with rejected("UNKNOWN_NAME components.0"):
        await co.ana.remember("Totals are off", "Round once.", components=["legder"])
    await view(tab, "Receipts")
    await tab.sees("Accepted")
    await tab.press("Rejected")
    receipts = tab.role("list", "Receipts").locator("> li")
    await expect(receipts).to_have_count(2)
    await expect(receipts).to_contain_text(["components.0: Nothing has this name", "expectedVersion: Changed after"])
    await expect(tab.role("list", "Receipts")).not_to_contain_text("not kept")
    await tab.audit()

    private = await co.ana.remember("A customer's address", MARKUP, visibility="PRIVATE")
    await view(tab, "Flags")
    await tab.sees("No open flags")
    await co.ana.flag_memory(private.id, "It names a customer.")
    await tab.sees("You can read it only here")
    await tab.page.get_by_text("Read the memory").click()
    await tab.sees(MARKUP)
    await tab.audit()
    await tab.press("Forget the memory")
    await tab.press("Cancel")
    assert await co.ana.memory(private.id)
    await act(tab, "Forget the memory", "Forget")
    await tab.sees("No open flags")
    assert await co.ana.memory(private.id) is None
    sound = await co.ana.remember("The cache is stale", "Flush it.")
    await co.ben.flag_memory(sound.id, "Is this safe?")
    await tab.press("Resolve the flag")
    await tab.fill("What you decided", "It is safe.")
    await tab.page.keyboard.press("Escape")
    await tab.role("link", "The cache is stale").click()
    await expect(tab.role("heading", level=1)).to_have_text("The cache is stale")
    await tab.page.go_back()
    await act(tab, "Resolve the flag", "Resolve")

    await co.ben.flag_memory(sound.id, "I still doubt it.")
    await tab.press("Sign out")
    await tab.fill("Your key", co.ben.key)
    await tab.press("Sign in")
    await tab.role("link", "Admin", exact=True).click()
    await tab.sees("you see only your own keys, receipts and flags")
    await expect(tab.role("navigation", "Admin").get_by_role("link")).to_have_text(
        ["Keys", "Receipts", "Flags", "Slack"]
    )
    await expect(tab.role("list", "Keys").locator(".person")).to_have_text(["ben"])
    await act(tab, "Make a key", "Make a key", {"Label": "laptop"})
    first = await shown_key(tab)
    await act(tab, "Rotate ben's key “laptop”", "Rotate")
    second = await shown_key(tab)
    assert second != first
    assert (await co.ben.with_key(second).viewer()).person.name == "ben"
    await tab.sees("Rotated")
    await view(tab, "Flags")
    await tab.sees("I still doubt it.")
    await expect(tab.role("button", "Resolve the flag")).to_have_count(0)
    await tab.press("Resolved")
    await tab.sees("It is safe.")
