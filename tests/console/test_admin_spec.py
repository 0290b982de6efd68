"""The spec editor."""

import json

from playwright.async_api import expect

from tests.console.administering import act, view
from tests.console.browsing import submit
from tests.support.company import TEAMS, Company, refused
from tests.support.specs import EXPECTED, FAULTY, complicate

LABEL = "Spec, as YAML or JSON"
ONE_ORG = [
    "teams:\n- {name: no, people: [007, ana], components: [api, {name: web, paths: [/web/]}]}\n"
    "dependencies: [{component: web, dependsOn: api}]",
    '\ufeff{\n\t"$schema": "x",\n\t"teams": [{"name": "no", "people": ["007", "ana", null], "components": ["api",'
    '{"name": "web", "paths": "/web/"}]}],\n\t"dependencies": [{"component": "web", "depends_on": "api"}]\n}',
    "```yaml\nteams:\n\xa0 - <<: &team {Name: no, people: [' 007 ', ana]}\n\xa0\xa0\xa0 components:\n"
    "    - &api api\n    - {name: web, paths: [/web/], aliases: ~}\n"
    "dependencies: {component: web, dependsOn: *api}\n```\n",
    "teams:\n- {name: !x no, people: [007, ana], components: [api, {name: web, paths: [/web/]}]}\n"
    "---\ndependencies: [{component: web, dependsOn: api}]\n---\n",
]
"""Ways to write the same org, all of which the command line reads."""


async def preview(tab, text):
    await tab.fill(LABEL, text)
    await tab.press("Preview")


async def test_the_editor_loads_the_whole_org_and_undoes_nothing_unasked(tab, co):
    await complicate(co)
    loaded = (await co.admin.org_spec()).text
    await tab.sign_in(co.admin.key, "/admin/spec")
    editor = tab.page.get_by_label(LABEL)
    await expect(editor).to_have_value(loaded)
    await tab.press("Preview")
    await tab.sees("The org already matches this spec")

    edited = loaded.replace("teams:\n", "teams:\n  - risk  # New this year.\n", 1)
    await tab.fill(LABEL, edited)
    await view(tab, "People")
    await tab.page.reload()
    await view(tab, "Spec")
    await expect(editor).to_have_value(edited)
    await tab.press("Preview")
    changes = tab.role("list", "Changes").get_by_role("listitem")
    await expect(changes).to_have_text(["Added Team risk"])

    await co.admin.change_org(components=[{"name": "ledger", "paths": ["/ledger/"]}])
    await act(tab, "Apply the spec", "Apply", error="The org has changed since you read it")
    await tab.sees("The org has changed since you began to edit")
    renamed = edited.replace("- ledger", "- {name: books, formerName: ledger}")
    await preview(tab, renamed)
    await expect(changes).to_contain_text(["books: paths /ledger/ → (none) Undoes a newer", "Team risk", "renamed"])
    await tab.audit()
    await tab.press("Apply the spec")
    await tab.press("Apply", exact=True)
    await expect(tab.role("checkbox", "Undo 1 change")).to_be_focused()
    await tab.press("Cancel")

    await act(tab, "Load the current org", "Discard my edits")
    await expect(editor).to_have_value((await co.admin.org_spec()).text)
    await preview(tab, json.dumps({"teams": TEAMS[:2]}))
    await tab.sees("Retired people lose their keys")
    await tab.press("Apply the spec")
    await tab.loses_reply_to("applyOrgSpec")
    await tab.press("Apply", exact=True)
    await tab.sees("this was not confirmed")
    await submit(tab, "Apply")
    await tab.sees("The spec was applied")
    await expect(editor).to_have_value((await co.admin.org_spec()).text)
    with refused("UNAUTHENTICATED"):
        await co.eli.viewer()


async def test_the_editor_reads_what_the_command_line_reads_and_shows_every_mistake_at_its_line(tab, operator):
    team = {"name": "no", "people": [{"name": "007"}, {"name": "ana"}]}
    team["components"] = [{"name": "api"}, {"name": "web", "paths": ["/web/"]}]
    co = await Company.onboard(operator, [team], [{"component": "web", "depends_on": "api"}])
    await tab.sign_in(co.admin.key, "/admin/spec")
    for text in ONE_ORG:
        await preview(tab, text)
        await tab.sees("The org already matches this spec")

    mistakes = tab.role("alert").get_by_role("listitem")
    for text, cause in {
        "teams:\n  - name: a\n\tpeople: [b]": "Line 3This is neither YAML nor JSON",
        "teams:\n  - name: a\n    name: b": "Line 3'name' is given twice",
        "teams: &all [*all]": "contains itself",
        "[[teams]]\nname = 'a'": "This is TOML",
        "people: [a]": "needs a list of teams",
    }.items():
        await preview(tab, text)
        await expect(mistakes).to_contain_text([cause])

    await preview(tab, FAULTY)
    await expect(mistakes).to_contain_text([cause for _, cause in EXPECTED])
    await expect(mistakes.get_by_role("button")).to_have_text([f"Line {line}" for line, _ in EXPECTED])
    await tab.press("Line 8")
    selected = "(area) => area.value.slice(area.selectionStart, area.selectionEnd)"
    assert await tab.page.get_by_label(LABEL).evaluate(selected) == FAULTY.splitlines()[7]
    await tab.audit()
