import asyncio

import pytest

from mycelium.graph import Unscoped
from mycelium.memory import import_audiences
from mycelium.org.registry import Registry, graph_of
from tests.support.company import events, imported, refused, rejected, run, start

SHOP = "github.com/acme/shop"
POOL = "The zanzibar connection pool is exhausted"

_SHARED = Unscoped(
    "test.shared_phrasings",
    "MATCH (o:Org) OPTIONAL MATCH (p:Phrasing) WITH o, count(p) AS phrasings "
    "OPTIONAL MATCH (e:Evidence {scope: 'org'}) WITH o, phrasings, count(e) AS evidence "
    "OPTIONAL MATCH (t:Term) WHERE t.documents > 0 "
    "RETURN phrasings, evidence, o.documents AS documents, collect(t.word) AS words",
)


def of_shop(id, problem=POOL, version=None, project=SHOP, **more):
    return imported(id, problem, source={"kind": "OTHER", "name": id, "project": project, "version": version}, **more)


@pytest.fixture
async def ci(co):
    await co.admin.create_agent("importer")
    return await co.client_for("importer", role="CI")


async def shared(server, co):
    async def read():
        return await (await graph_of(server.services, co.slug)).read(_SHARED)

    return (await server.run(read()))[0]


async def test_a_bare_import_takes_the_stored_audience_and_shows_its_importer_no_text(co, ci):
    await ci.register_repository("git@github.com:acme/shop.git", team="payments")
    await ci.import_memories([of_shop("a", version="1", project="https://github.com/Acme/shop")])
    await ci.import_memories([of_shop("a", version="2", project=None)], reverts=[{"external_id": "a", "person": "cy"}])

    [known] = (await ci.imported(["a"])).values()
    assert (known.memory, known.forgotten, known.reverted, known.versions) == (None, False, True, ["1", "2"])
    assert (await co.ana.imported(["a"]), (await co.ana.memories()).nodes) == ({}, [])
    assert sorted(len(each.superseded_by) for each in (await co.cy.memories()).nodes) == [0, 1]
    listed = [(await client.repositories()).total_count for client in (co.admin, co.cy, co.ana, ci)]
    named = [(await client.repositories(projects=[SHOP])).total_count for client in (co.ana, ci)]
    assert (listed, named) == ([1, 1, 0, 0], [0, 1])


async def test_only_an_admin_changes_an_audience_that_was_chosen(co, ci):
    await ci.import_memories([of_shop("ticket")])
    assert not (await co.admin.repositories()).nodes[0].chosen
    with rejected("INVALID visibility"):
        await ci.register_repository(SHOP)
    await ci.register_repository(SHOP, team="payments")
    assert (await co.ana.memories()).nodes == []
    for project, aliases in [(SHOP, []), ("github.com/acme/other", [SHOP])]:
        with rejected("INVALID visibility"):
            await ci.register_repository(project, visibility="ORG", aliases=aliases)
    with refused("FORBIDDEN"):
        await ci.set_import_audience(SHOP, visibility="ORG")
    with refused("FORBIDDEN"):
        await co.cy.register_repository("github.com/acme/other", visibility="ORG")
    with rejected("NOT_FOUND project"):
        await co.admin.set_import_audience("github.com/acme/shpo", team="payments")


async def test_narrowing_takes_along_all_that_shows_a_memory(server, co):
    await co.admin.import_memories([of_shop("a"), of_shop("b", "Forget me"), imported("other", "Logins are slow")])
    id, gone = (each.memory.id for each in (await co.admin.imported(["a", "b"])).values())
    await co.admin.forget(gone)
    session, wording = await start(co.ana, "Look around"), "kumquat database connections run out"
    await co.ben.report_outcome(id, True, wordings=[wording], evidence=run())
    private = await start(co.dee, "Investigate", visibility="PRIVATE")
    await co.dee.report_outcome(id, True, session_id=private, wordings=["persimmon connections are exhausted"])
    await co.eli.report_outcome(id, False, evidence=run(1))
    before = await shared(server, co)
    assert {"zanzibar", "kumquat"} <= set(before["words"])
    assert await events(co.ana, session, "MemoryChanged")

    assert not (await co.admin.set_import_audience(SHOP, team="payments")).moving

    after = await shared(server, co)
    assert (after["phrasings"], after["documents"], {"zanzibar", "kumquat"} & set(after["words"])) == (1, 1, set())
    assert (await co.ben.memory(id), (await co.ben.recall(POOL)).hits) == (None, [])
    assert (await co.ben.imported(["a", "b"]), await events(co.ana, session, "MemoryChanged")) == ({}, [])
    assert [each for each in (await co.ben.activity()).nodes if each.kind == "OUTCOME_REPORTED"] == []
    assert (await co.cy.recall(wording)).hits[0].memory.id == id
    assert after["evidence"] == 0
    proof = "query($id: ID!) { memory(id: $id) { outcomes { evidence { verdict } } } }"
    outcomes = (await co.cy.execute(proof, {"id": id}))["memory"]["outcomes"]
    assert [each["evidence"]["verdict"] for each in outcomes if each["evidence"]] == ["PASSED", "FAILED"]

    await co.admin.set_import_audience(SHOP, visibility="ORG")
    assert {"zanzibar", "kumquat", "persimmon"} & set((await shared(server, co))["words"]) == {"zanzibar"}
    assert (await co.ben.recall(POOL)).hits[0].relevance > 0.9


async def test_a_move_that_is_cut_off_is_finished_by_the_janitor(server, co, monkeypatch):
    await co.admin.import_memories([of_shop(str(n), f"{POOL} on shard {n}") for n in range(9)])
    monkeypatch.setattr(import_audiences, "_BATCH_SIZE", 2)
    with monkeypatch.context() as patch:
        patch.setattr(import_audiences, "_TIME_LIMIT_SECONDS", 0)
        assert (await co.admin.set_import_audience(SHOP, team="payments")).moving
        await co.admin.import_memories([of_shop("new", "Imported meanwhile")])
        assert [each for each in (await co.ana.memories()).nodes if each.title == "Imported meanwhile"] == []

    async def sweep():
        await import_audiences.move_imports(await Registry(server.services).janitor(co.slug))

    ids = [each.id for each in (await co.cy.memories()).nodes]
    reports = (co.cy.report_outcome(id, True, wordings=["database connections run out"]) for id in ids[1:])
    await asyncio.gather(server.run(sweep()), server.run(sweep()), *reports)
    await server.run(sweep())

    assert not (await co.admin.repositories()).nodes[0].moving
    assert await shared(server, co) == {"phrasings": 0, "evidence": 0, "documents": 0, "words": []}
    assert ((await co.ana.memories()).total_count, (await co.cy.memories()).total_count) == (0, 10)


async def test_an_import_that_read_an_older_revision_is_rejected(co):
    await co.admin.import_memories([of_shop("a", version="1", revision="r1")])
    await co.admin.import_memories([of_shop("a", version="2", revision="r2", previous_revision="r1")])
    with rejected("VERSION_CONFLICT memories.0.previousRevision"):
        await co.admin.import_memories([of_shop("a", version="1", revision="r3", previous_revision="r1")])
    update = {"external_id": "a", "revision": "r3", "previous_revision": "r1", "retired": True}
    with rejected("VERSION_CONFLICT updates.0.previousRevision"):
        await co.admin.update_imports([update])
    with rejected("DUPLICATE updates.0.formerExternalId"):
        await co.admin.update_imports([update | {"former_external_id": "a"}])
    assert len((await co.ana.recall(POOL)).hits) == 1


async def test_what_had_no_repository_takes_the_audience_of_the_one_that_it_gets(co):
    await co.admin.import_memories([of_shop(id, version="1", project=None) for id in "ab"])
    await co.admin.register_repository(SHOP, team="payments")

    await co.admin.import_memories([of_shop("a", version="2")])
    await co.admin.update_imports([{"external_id": "b", "revision": "1", "source": of_shop("b")["source"]}])

    assert ((await co.ana.memories()).total_count, (await co.cy.memories()).total_count) == (0, 3)
