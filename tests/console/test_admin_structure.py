"""Changing and finding teams, components and people."""

from playwright.async_api import expect

from tests.console.administering import act, view
from tests.console.browsing import submit


async def entry(co, kind, name, fields):
    return (await co.admin.execute(f'{{ org {{ it: {kind}(name: "{name}") {{ {fields} }} }} }}'))["org"]["it"]


def names(tab, kind):
    return tab.role("list", kind).locator("> li").locator("strong, .person")


async def test_components_and_teams_are_edited_moved_retired_and_brought_back(tab, co):
    await co.admin.change_org(components=[{"name": "billing", "repositories": ["git@example.com:acme/shop.git"]}])
    await tab.sign_in(co.admin.key, "/admin/teams")
    await tab.sees("example.com/acme/shop")

    await tab.press("Edit billing")
    await tab.fill("Name", "ledger")
    await tab.fill("Paths", "/billing/\n../up")
    await tab.press("Save")
    await tab.error_at("Paths", "'../up'")
    await tab.fill("Paths", "/billing/")
    await tab.press("Save")
    await tab.error_at("Name", "already a component named 'ledger'")
    await tab.fill("Name", "invoicing")
    await tab.fill("Aliases", "bills")
    await tab.page.keyboard.press("Escape")

    theirs = {"repositories": ["example.com/acme/pay"], "paths": ["/theirs/"], "add_aliases": ["charges"]}
    await co.admin.change_org(components=[{"name": "billing", **theirs}])
    await tab.sees("/theirs/")
    await tab.press("Edit billing")
    await tab.press("Save")
    await tab.error_at("Paths", "changed meanwhile, to: /theirs/")
    await submit(tab, "Save")
    await act(tab, "Move invoicing", "Move", {"Owning team": "storefront"})
    await act(tab, "Remove the dependency of invoicing on auth", "Remove")
    assert await entry(co, "component", "invoicing", "aliases repositories paths team { name }") == {
        "aliases": ["billing", "charges", "bills"],
        "repositories": ["example.com/acme/pay"],
        "paths": ["/billing/"],
        "team": {"name": "storefront"},
    }
    await expect(tab.role("button", "Remove the dependency of invoicing")).to_have_count(1)

    await act(tab, "Retire search", "Retire")
    await act(tab, "Edit the team payments", "Save", {"Name": "money"}, title="Edit payments")
    await co.admin.change_org(components=[{"name": "web", "team": "identity"}])
    await expect(tab.role("list", "Teams").get_by_role("listitem").first).to_contain_text("3 components")
    await tab.press("Retire the team identity")
    await tab.fill("New owner", "money")
    await co.admin.change_org(components=[{"name": "web", "team": "storefront"}])  # Retiring must not undo this.
    await submit(tab, "Retire")
    await tab.sees("team identity: retired")
    await tab.audit()
    await act(tab, "Bring back the team identity", "Bring back")
    await act(tab, "Bring back search", "Bring back", {"Owning team": "identity"})
    assert await entry(co, "team", "identity", "components { nodes { name } }") == {
        "components": {"nodes": [{"name": "search"}]}
    }

    await tab.fill("Find a team", "PAY")
    await expect(names(tab, "Teams")).to_have_text(["money"])
    await tab.role("link", "3 components").click()
    await expect(names(tab, "Components")).to_have_text(["auth", "ledger", "token-service"])
    await tab.fill("Find a component", "Serv")
    await expect(names(tab, "Components")).to_have_text(["token-service"])

    await tab.role("link", "2 people").click()
    await expect(names(tab, "People")).to_have_text(["cy", "dee"])
    await act(tab, "Edit cy", "Save", {"Name": "Cyrus Vale", "Aliases": "cv@example.com"})
    await tab.page.get_by_label("Which team").select_option("")
    await tab.page.get_by_label("Find by name or alias").press_sequentially("s va")
    await expect(names(tab, "People")).to_have_text(["Cyrus Vale"])
    await tab.page.reload()
    await expect(tab.role("searchbox")).to_have_value("s va")
    await tab.sees("also cy, cv@example.com")

    await view(tab, "Keys")
    await tab.fill("Find by holder", "VALE")
    await expect(names(tab, "Keys")).to_have_text(["Cyrus Vale"])

    await co.admin.register_repository("example.com/acme/pay", visibility="ORG")
    await view(tab, "Imports")
    await tab.press("Change the audience")
    await tab.page.get_by_label("Who sees its imports").select_option("TEAM")
    await tab.fill("Team", "money")
    await submit(tab, "Change")
    await tab.sees("Team money only")
    await tab.audit()


async def test_show_query_opens_on_the_main_query_of_the_tab_on_screen(tab, co):
    await tab.sign_in(co.admin.key, "/admin")
    for name, heading, query in [
        ("People", "People", "PeopleOfTheOrg"),
        ("Keys", "Keys", "Keys"),
        ("Teams and components", "Components", "ComponentsOfTheOrg"),
        ("People", "People", "PeopleOfTheOrg"),
    ]:
        await view(tab, name)
        await expect(tab.role("list", heading)).to_be_visible()
        await tab.press("Show query")
        await expect(tab.role("region", "GraphQL")).to_contain_text(f"query {query}(")
        await expect(tab.role("button", "OnboardingProgress")).to_have_count(0)
        await tab.page.keyboard.press("Escape")

    await tab.go("/live")  # Its panels have queries of their own.
    await tab.sees("checkout")
    await tab.press("Show query")
    await expect(tab.role("region", "GraphQL")).to_contain_text("components(")
