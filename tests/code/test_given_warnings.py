"""The record of the warnings that were shown: who sees it, overriding from it, and when it goes."""

import asyncio
import json
import random
from datetime import timedelta

from mycelium.adapters.client import Client
from tests.archive.orgs import exported
from tests.code.agent import Agent
from tests.code.shop import BUG, FIX, HASTY, SLOW
from tests.code.test_tools import tools_in
from tests.support.company import imported, refused, rejected, start
from tests.support.edits import PROJECT, change, undoing
from tests.support.servers import OPERATOR_KEY, eventually

REASON = "The gateway drops repeats by itself now"


async def fix(client, path="pay.py", **options):
    return (await client.remember(f"Charged twice in {path}", "Send a key.", anchors=change(path), **options)).id


async def warn(client, subject, path="pay.py", **options):
    await client.record_warnings([subject], undoing(path), **options)


async def listed(client, **filters):
    page = await client.warnings(**filters)
    assert page.total_count == len(page.nodes)
    return page.nodes


async def stored(co):
    return [line for line in map(json.loads, await exported(co.admin)) if line.get("label") == "GivenWarning"]


def test_a_hook_records_what_it_shows_once_and_the_record_overrides_the_work(shop):
    subject, agent = shop.fix(), Agent(shop.ben)
    shop.ben.git("switch", "--create", "simplify")
    assert "UNDOES_FIX" not in agent.edit(SLOW, HASTY)
    assert "UNDOES_FIX" in agent.edit(FIX, BUG)
    assert "UNDOES_FIX" not in agent.edit(HASTY, SLOW)

    async def recorded():
        async with Client(shop.ben.client.url, shop.ben.client.key) as client:
            return await listed(client)

    asyncio.run(eventually(recorded))
    [given] = shop.cy.json("warning", "list")["nodes"]
    assert (given["person"]["name"], given["path"], given["branch"]) == ("ben", "payments.py", "simplify")
    assert (given["kind"], given["memory"]["id"], given["overriddenAt"]) == ("UNDOES_FIX", subject, None)
    assert shop.ben("org", "receipts", "--json").count("recordWarnings") == 1
    assert shop.ben.warnings()
    assert shop.ben.json("warning", "list")["nodes"] == [given]

    shop.ben("warning", "override", given["id"], REASON)
    assert shop.ben.warnings() == []
    shop.ben.land()
    shop.report_default_branch()
    assert shop.cy.json("memory", "show", subject)["supersededBy"]
    assert shop.cy.json("warning", "list")["nodes"][0]["overrideReason"] == REASON


def test_check_and_the_tool_record_and_a_viewer_keeps_the_verdict(shop, people):
    subject = shop.fix()
    viewer = shop.clone("viewer", people.admin.with_key(people.admin("key", "create", "cy", "--role", "VIEWER")))
    for clone in (shop.ana, shop.ben, viewer):
        clone.replace(FIX, BUG)
    assert shop.ana.warnings() == viewer.warnings() == [("UNDOES_FIX", "payments.py", subject)]
    with tools_in(shop.ben) as call:
        call("check")
    shop.ana("check", "--override", subject, "--reason", REASON)

    def seen_by(clone):
        return [(w["person"]["name"], w["overrideReason"]) for w in clone.json("warning", "list")["nodes"]]

    assert seen_by(shop.ana) == [("ben", None), ("ana", REASON)]
    assert seen_by(viewer) == [("ben", None)]


async def test_only_a_true_warning_is_recorded_and_a_query_records_none(co):
    subject, hidden = await fix(co.ana), await fix(co.ana, "key.py", visibility="PRIVATE")
    assert (await co.ben.check(undoing("pay.py"))).warnings
    await warn(co.ben, subject, "other.py")
    await warn(co.ben, hidden, "key.py")
    assert await stored(co) == []

    await asyncio.gather(*(warn(co.ben, subject, branch=branch) for branch in "aaab"))
    assert sorted(each.branch for each in await listed(co.ben)) == ["a", "b"]


async def test_every_filter_gives_just_what_its_caller_may_see(co):
    """Someone sees a warning if they see both its session and its memory."""
    chance, given, sessions = random.Random(20), [], {}
    audiences = {"ORG": {"ana", "ben", "cy"}, "TEAM": {"ana", "ben"}, "PRIVATE": {"ana"}}
    paths = {visibility: f"{visibility}.py" for visibility in audiences}
    subjects = {each: await fix(co.ana, paths[each], visibility=each) for each in audiences}
    for name in ("ana", "ben"):
        client = getattr(co, name)
        for own, others in audiences.items():
            session, readers = await start(client, own, visibility=own), {name} if own == "PRIVATE" else others
            for each in (each for each in audiences if name in audiences[each]):
                branch, overridden = f"{name}-{own}", chance.random() < 0.4
                await warn(client, subjects[each], paths[each], branch=branch, session_id=session)
                facts = {"file": paths[each], "subject_id": subjects[each], "overridden": overridden}
                given.append((name, branch, readers & audiences[each], facts))
                sessions[branch] = session
    for name, branch, _, facts in given:  # Each branch has other work beside the edit, so that an override is its own.
        if facts["overridden"]:
            work = undoing(facts["file"])
            work["files"] += [change(f"{branch}-{n}.py")["files"][0] for n in range(3)]
            await getattr(co, name).override_warning(
                facts["subject_id"], REASON, work, branch=branch, session_id=sessions[branch]
            )

    for _ in range(40):
        reader, mine = chance.choice(["ana", "ben", "cy"]), chance.random() < 0.3
        wanted = {key: value for key, value in chance.choice(given)[3].items() if chance.random() < 0.4}
        project = PROJECT if "file" in wanted or chance.random() < 0.3 else None
        found = await listed(getattr(co, reader), mine=mine, project=project, **wanted)
        assert [(each.branch, each.path) for each in found] == [
            (branch, facts["file"])
            for name, branch, readers, facts in reversed(given)
            if reader in readers and wanted.items() <= facts.items() and not (mine and name != reader)
        ]
    assert await listed(co.admin, project="example.com/other") == []
    first = await co.ana.warnings(first=5)
    assert first.nodes + (await co.ana.warnings(after=first.page_info.end_cursor)).nodes == await listed(co.ana)


async def test_not_even_a_trace_tells_of_a_warning_about_a_hidden_memory(co):
    async def answer():
        query = f'{{ warnings(project: "{PROJECT}", file: "pay.py") {{ totalCount }} }}'
        response = await co.cy.request(query, trace=True)
        return response.data, [each["name"] for each in response.extensions["trace"]["queries"]]

    await answer()  # A key's first use takes more queries.
    before = await answer()
    await warn(co.ana, await fix(co.ana, visibility="TEAM"), session_id=await start(co.ana, "In the open"))
    assert await listed(co.ben, person="ana")
    assert await answer() == before


async def test_a_repeat_tells_nobody_of_hidden_work(co):
    subject = await fix(co.ana)
    await warn(co.ben, subject)
    [private] = await listed(co.ben)
    assert await listed(co.admin) == []

    await warn(co.ben, subject, session_id=await start(co.ben, "In the open"))
    [shared] = await listed(co.cy)
    assert shared.at > private.at
    await warn(co.ben, subject, session_id=await start(co.ben, "In secret", visibility="PRIVATE"))
    assert await listed(co.cy) == await listed(co.ben) == [shared]


async def test_a_pull_requests_warning_follows_the_audience_and_is_overridden_by_its_author(co):
    await co.admin.register_repository(PROJECT, visibility="ORG")
    source = {"kind": "COMMIT", "name": "abc", "project": PROJECT}
    await co.admin.import_memories([imported("abc", "Charged twice", source=source)])
    await co.admin.anchor_imports(PROJECT, [{"external_id": "abc", "files": change("pay.py")["files"]}])
    [commit] = (await co.ana.memories()).nodes
    await warn(await co.client_for("eli", role="CI"), commit.id, branch="simplify", pull_request=7)
    await co.ben.override_warning(commit.id, REASON, undoing("pay.py"), branch="simplify")
    [given] = await listed(co.cy)
    assert (given.pull_request, given.overridden_by.name) == (7, "ben")

    await co.admin.set_import_audience(PROJECT, team="identity")
    assert (await listed(co.cy), await listed(co.ana)) == ([], [given])


async def test_only_a_ci_key_records_a_warning_for_a_pull_requests_author(co):
    await co.admin.register_repository(PROJECT, visibility="ORG")
    subject, ci = await fix(co.ana), await co.client_for("eli", role="CI")
    for number, (client, author) in enumerate([(ci, "ben"), (ci, "a stranger"), (co.cy, "ben")], 1):
        await warn(client, subject, branch=f"branch-{number}", pull_request=number, author=author)
    assert [each.person.name for each in await listed(co.ana)] == ["cy", "eli", "ben"]
    [own] = await listed(co.ben, mine=True)
    await co.ben.override_given_warning(own.id, REASON)
    assert (await ci.check(undoing("pay.py"), branch="branch-1")).warnings == []


async def test_only_its_person_overrides_a_warning_and_only_while_it_holds(co):
    subject, session = await fix(co.ana), await start(co.ben, "Simplify")
    await warn(co.ben, subject, branch="main", on_default_branch=True, session_id=session)
    [given] = await listed(co.ben)
    with refused("FORBIDDEN"):
        await co.admin.override_given_warning(given.id, REASON)
    assert (await co.ben.override_given_warning(given.id, REASON)).override_reason == REASON
    assert (await co.ben.check(undoing("pay.py"), branch="main")).warnings == []
    assert (await co.cy.check(undoing("pay.py"), branch="main")).warnings

    await warn(co.ben, subject, branch="late")  # As from a hook, whose record comes after the override.
    assert [each.override_reason for each in await listed(co.ben)] == [REASON, REASON]
    await co.ana.remember("Charged twice", "Lock the order.", supersedes=[subject])
    with rejected("INVALID warningId"):
        await co.ben.override_given_warning(given.id, "Again")


async def test_warnings_are_copied_and_go_with_their_subject_their_person_or_their_age(co, server):
    async def failed(path):
        return (await co.ana.record_attempt("Speed up", path, False, anchors=undoing(path))).id

    subjects = {path: await fix(co.ana, path) for path in ("forgotten", "kept")}
    subjects |= {path: await failed(path) for path in ("attempt", "led_to")}
    successor = await co.ana.remember("Slow", "Cache.", attempt_ids=[subjects["led_to"]])
    for path, subject in subjects.items():
        await warn(co.ben, subject, path, session_id=await start(co.ben, path))
    await warn(co.eli, subjects["kept"], "kept", session_id=await start(co.eli, "In the open"))
    copy = await co.admin.copy_org(f"{co.slug}-copy", OPERATOR_KEY)
    assert await listed(co.admin.with_key(copy.admin_key)) == await listed(co.admin)
    assert len(await stored(co)) == 5

    await co.ana.forget(subjects["forgotten"])
    await co.ana.forget_attempt(subjects["attempt"])
    await co.ana.forget(successor.id)
    await co.admin.change_org(people=[{"name": "eli", "retired": True}])
    await co.admin.erase_person("eli")
    assert [line["properties"]["path"] for line in await stored(co)] == ["kept"]
    await server.later(timedelta(days=31), co.slug)
    assert await stored(co) == []
