"""Going against a warning on purpose."""

import pytest

from tests.archive.orgs import exported
from tests.code.shop import BUG, FIX, HASTY, PROBLEM, SLOW
from tests.support.company import start
from tests.support.edits import PROJECT, change, undoing

REASON = "The gateway drops repeats by itself now"


def test_an_override_silences_that_work_only_and_supersedes_the_fix_once_merged(shop, people):
    fix = shop.fix()
    shop.report_default_branch()
    shop.ben.git("switch", "--create", "simplify")
    shop.ben.replace(FIX, BUG)
    session = shop.ben("session", "start", "Simplify").strip()
    assert REASON in shop.ben("check", "--override", fix, "--reason", REASON, "--session", session)
    assert shop.ben.warnings() == []
    shop.ben.git("commit", "--all", "--message", "Simplify")
    shop.ben.git("push", "origin", "simplify")

    ci = shop.clone("ci", people.admin.with_key(people.admin("key", "create", "cy", "--role", "CI")))
    ci.git("checkout", "--detach", "origin/simplify")
    assert ci.json("check")["overridden"][0]["reason"] == REASON
    shop.cy.replace(FIX, BUG)
    assert shop.cy.warnings() == [("UNDOES_FIX", "payments.py", fix)]
    shop.report_default_branch()
    assert shop.cy.json("memory", "show", fix)["supersededBy"] == []

    shop.ben.git("push", "origin", "HEAD:main")
    shop.report_default_branch()
    shop.report_default_branch()
    [hit] = shop.cy.json("recall", PROBLEM)["hits"]
    assert (hit["memory"]["solution"], hit["memory"]["author"]["name"]) == (REASON, "ben")
    assert [step["memory"]["id"] for step in hit["skipped"]] == [fix]
    assert shop.cy.warnings() == []


def test_a_failed_change_that_is_merged_on_purpose_stops_warning_everyone(shop):
    shop.ana.replace(SLOW, HASTY)
    attempt = shop.ana.json("attempt", "record", "Speed up refunds", "Retry quickly", "--failed")["id"]
    shop.cy.replace(SLOW, HASTY)
    shop.ben.replace(SLOW, HASTY)
    shop.ben("check", "--override", attempt, "--reason", "The gateway has lifted its rate limit")
    assert shop.cy.warnings()
    shop.ben.land()
    shop.report_default_branch()
    assert shop.cy.warnings() == []


def test_an_override_needs_a_reason_and_a_warning(shop):
    fix = shop.fix()
    assert "go together" in shop.ben.error("check", "--override", fix)
    assert "has no warning" in shop.ben.error("check", "--override", fix, "--reason", REASON)


def test_an_import_of_a_commit_from_before_the_fix_does_not_pass_for_the_merge(shop):
    shop.ana.write("notes.py", "reviewed = False\n")
    shop.ana.git("add", "--all")
    shop.ana.git("commit", "--message", "Add notes", committed="2024-03-01T10:00:00Z")
    shop.ana.git("push", "origin", "HEAD:main")
    behind = shop.admin
    fix = shop.fix()
    shop.ben.replace(FIX, BUG)
    shop.ben("check", "--override", fix, "--reason", REASON)

    behind("import", "git", ".", "--visibility", "ORG")
    assert shop.ben.json("memory", "show", fix)["supersededBy"] == []
    shop.ben.land()
    shop.report_default_branch()
    assert shop.ben.json("memory", "show", fix)["supersededBy"]


def test_a_fix_that_was_both_remembered_and_imported_is_one_warning_and_one_override(shop):
    shop.ana.replace(BUG, FIX)
    fix = shop.ana.json("remember", PROBLEM, "Send an idempotency key.")["id"]
    shop.ana.land("Fix the double charge\n\nA retry reached the gateway as a new payment.")
    shop.report_default_branch()
    assert len(shop.ben.json("recall", "double charge when a payment is retried")["hits"]) == 2
    shop.ben.replace(FIX, BUG)
    assert shop.ben.warnings() == [("UNDOES_FIX", "payments.py", fix)]
    shop.ben("check", "--override", fix, "--reason", REASON)


def test_other_work_on_a_branch_of_the_same_name_is_still_warned(shop):
    fix = shop.fix()
    for clone in (shop.ben, shop.cy):
        clone.git("switch", "--create", "fix")
        clone.replace(FIX, BUG)
    shop.ben.write("gateway.py", "".join(f"def drop_repeat_{n}(charge): ...\n" for n in range(5)))
    shop.ben("check", "--override", fix, "--reason", REASON)
    assert shop.cy.warnings() == [("UNDOES_FIX", "payments.py", fix)]


async def test_an_override_from_hidden_work_silences_that_work_and_tells_nobody_else(co):
    fix = await co.ana.remember(PROBLEM, "Send a key.", anchors=change("pay.py"))
    edit, ci = undoing("pay.py"), await co.client_for("eli", role="CI")
    await co.ben.record_warnings([fix.id], edit, branch="open", session_id=await start(co.ben, "In the open"))
    session = await start(co.ben, "In secret", visibility="TEAM", project="example.com/other")
    await co.ben.override_warning(fix.id, REASON, edit, branch="secret", session_id=session)
    await co.ben.record_warnings([fix.id], edit, branch="later", session_id=await start(co.ben, "Open again"))

    async def readers():
        return [name for name in ("ana", "ben", "cy") if (await getattr(co, name).overrides(PROJECT, "pay.py")).nodes]

    assert await readers() == ["ana", "ben"]
    assert [each.overridden_at for each in (await co.cy.warnings()).nodes] == [None, None]
    assert (await co.cy.check(edit)).overridden == []
    for client, reason in ((co.ana, REASON), (co.cy, None), (ci, None)):
        [overridden] = (await client.check(edit, branch="secret")).overridden
        assert (overridden.reason, bool(overridden.person)) == (reason, bool(reason))

    await co.ben.override_warning(fix.id, REASON, edit, branch="secret")  # Replaces it, from outside any session.
    assert await readers() == ["ben"]
    await co.ben.override_warning(fix.id, "In the open", edit, branch="open")
    assert await readers() == ["ana", "ben", "cy"]

    await co.admin.change_org(people=[{"name": "ben", "retired": True}])
    await co.admin.erase_person("ben")
    assert REASON not in "".join(await exported(co.admin))


@pytest.mark.parametrize(
    ("hidden", "readers"),
    [
        ({"visibility": "PRIVATE"}, ["ben"]),
        ({"visibility": "TEAM", "project": f"https://{PROJECT}.git"}, ["ana", "ben"]),
        ({"visibility": "PRIVATE", "project": "example.com/other"}, ["ana", "ben", "cy"]),
    ],
)
async def test_an_override_without_a_session_is_as_hidden_as_the_session_that_the_work_moved_to(co, hidden, readers):
    fix, edit = await co.ana.remember(PROBLEM, "Send a key.", anchors=change("pay.py")), undoing("pay.py")
    await co.ben.end_session(await start(co.ben, "Over before the warning", visibility="PRIVATE"))
    await co.ben.record_warnings([fix.id], edit, branch="pay", session_id=await start(co.ben, "In the open"))
    session = await start(co.ben, "In secret", **hidden)
    for _ in ("while it is live", "after it has ended"):
        await co.ben.override_warning(fix.id, REASON, edit, branch="pay")
        clients = {name: getattr(co, name) for name in ("ana", "ben", "cy")}
        assert [name for name, each in clients.items() if (await each.overrides(PROJECT, "pay.py")).nodes] == readers
        assert (REASON in str(await co.cy.warnings())) == ("cy" in readers)
        await co.ben.end_session(session)
