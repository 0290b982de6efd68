"""The commands that read a spec report all its mistakes at once."""

import secrets

from tests.support.specs import EXPECTED, FAULTY


def test_a_misspelt_field_hides_no_other_mistake(shell, admin):
    slug = f"org-{secrets.token_hex(4)}"
    for client, words in [(admin, ["preview"]), (admin, ["apply", "--yes"]), (shell, ["create", slug])]:
        problems = client.error("org", *words, "-", input=FAULTY)["problems"]
        for problem, (line, cause) in zip(problems, EXPECTED, strict=True):
            assert (problem["line"], cause in problem["message"]) == (line, True), problem


def test_a_spec_whose_only_fault_is_a_misspelt_field_is_not_used(shell, admin):
    slug, spec, before = f"org-{secrets.token_hex(4)}", "teams: [{name: a, peeple: [cy]}]", admin("org", "spec")
    assert len(admin.error("org", "apply", "--yes", "-", input=spec)["problems"]) == 1
    assert admin("org", "spec") == before
    assert len(shell.error("org", "create", slug, "-", input=spec)["problems"]) == 1
    assert shell("org", "create", slug, "-", input="teams: []").startswith("myc_")
