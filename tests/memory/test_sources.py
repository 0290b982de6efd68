import asyncio

from tests.support.company import imported, refused, rejected, run

SOURCE = {"kind": "TRANSCRIPT", "name": "a session"}


async def test_a_persons_external_id_is_stored_once_and_is_theirs_alone(co):
    tries = (
        co.ana.remember(f"Wording {n}", "Fix", source=SOURCE, external_id="x", visibility="PRIVATE") for n in "abc"
    )
    [id] = {memory.id for memory in await asyncio.gather(*tries)}

    assert (await co.ana.imported(["x", "y"]))["x"].memory.id == id
    assert await co.ben.imported(["x"]) == {}
    assert (await co.admin.import_memories([imported("x", "The org's own")])).imported == 1

    await co.ana.forget(id)
    with rejected("FORGOTTEN externalId"):
        await co.ana.remember("Again", "Fix", external_id="x")


async def test_a_link_must_be_a_web_address(co):
    for url in ("javascript:alert(1)", "//example.com", "http://[", "http://a b"):
        with rejected("INVALID source.url"):
            await co.ana.remember("Problem", "Fix", source=SOURCE | {"url": url})


async def test_racing_versions_form_one_chain(co):
    versions = [imported("doc", f"Version {n}", source=SOURCE | {"version": str(n % 4)}) for n in range(8)]
    await asyncio.gather(*(co.admin.import_memories([each]) for each in versions))

    stored = (await co.ana.memories()).nodes
    assert sorted(len(memory.superseded_by) for memory in stored) == [0, 1, 1, 1]
    [current] = [memory for memory in stored if not memory.superseded_by]
    assert (await co.ana.imported(["doc"]))["doc"].memory.id == current.id


async def test_a_revert_only_disputes_a_fix_that_has_proof(co):
    await co.admin.import_memories([imported("a", "Leak")])
    id = (await co.ana.imported(["a"]))["a"].memory.id
    await co.cy.report_outcome(id, True, evidence=run())

    await co.admin.import_memories([], reverts=[{"external_id": "a", "person": "ben"}])

    assert (await co.ana.memory(id)).status == "DISPUTED"
    with rejected("NOT_FOUND reverts.0.externalId"):
        await co.admin.import_memories([], reverts=[{"external_id": "b", "person": "ben"}])


async def test_forgetting_a_document_takes_its_earlier_versions_too(co):
    ci = await co.client_for("eli", role="CI")
    for version, author in enumerate(["ben", "ana", "ana", "ana"]):
        text = f"Deploy with the password, take {version}"
        await ci.import_memories([imported("doc", text, author=author, source=SOURCE | {"version": str(version)})])
    *_, third, fourth = sorted((await co.ana.memories()).nodes, key=lambda memory: memory.problem)
    with refused("FORBIDDEN"):
        await co.ana.forget(fourth.id)

    await co.admin.forget(third.id)
    assert [memory.id for memory in (await co.ana.memories()).nodes] == [fourth.id]
    old_checkout = imported("doc", "Deploy with the password, take 1", source=SOURCE | {"version": "1"})
    assert (await ci.import_memories([old_checkout])).imported == 0
    await co.ana.forget(fourth.id)
    assert (await co.ana.recall("Deploy with the password")).hits == []


async def test_an_admin_forgets_the_earlier_versions_of_a_flagged_document_that_only_a_team_sees(co):
    ci, project = await co.client_for("ben", role="CI"), "example.com/acme/runbooks"
    await ci.register_repository(project, team="identity")
    for version in "12":
        source = SOURCE | {"version": version, "project": project}
        await ci.import_memories([imported("doc", f"Deploy with the password, take {version}", source=source)])
    _, latest = sorted((await co.ana.memories()).nodes, key=lambda memory: memory.problem)
    await co.ana.flag_memory(latest.id, "It holds a password")

    await co.admin.forget(latest.id)

    assert (await co.ana.memories()).nodes == []


async def test_a_ci_key_links_two_imports_and_has_no_other_say(co):
    ci = await co.client_for("eli", role="CI")
    await ci.import_memories([imported(name, f"Queue jobs in {name}") for name in ("redis", "kafka")])
    old, new = (each.memory for each in (await ci.imported(["redis", "kafka"])).values())
    await co.ana.report_outcome(old.id, True, evidence=run())

    await ci.remember("Queue jobs", "In a file", supersedes=[old.id])
    assert (await ci.memory(old.id)).superseded_by == []
    with refused("FORBIDDEN"):
        await ci.supersede((await co.ben.remember("Cache pages", "In Redis")).id, new.id)
    assert [each.id for each in (await ci.supersede(old.id, new.id)).superseded_by] == [new.id]
    await ci.dismiss_successor(old.id, new.id)
    with rejected("INVALID successorId"):
        await ci.supersede(old.id, new.id)
