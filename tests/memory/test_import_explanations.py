"""`explainImports` rewrites a stored import in place."""

from tests.support.company import close_hits, imported, rejected, run

SHOP = {"kind": "COMMIT", "name": "commit abc1234", "project": "example.com/acme/shop"}
REPORT = "Vouchers end on a blank page"


async def stored(co, id):
    return await co.ana.memory((await co.admin.imported([id]))[id].memory.id)


async def test_a_memory_keeps_its_proof_and_is_found_by_its_new_text(co):
    await co.admin.import_memories([imported("one", "Parse with the locale", source=SHOP)])
    await co.ben.report_outcome((await stored(co, "one")).id, worked=True, evidence=run())
    explanations = [{"external_id": "one", "problem": REPORT}, {"external_id": "unknown", "problem": REPORT}]
    assert await co.admin.explain_imports(SHOP["project"], explanations) == 1
    assert await co.admin.explain_imports(SHOP["project"], explanations) == 0
    memory = await stored(co, "one")
    assert (memory.problem, memory.status, memory.version) == (REPORT, "VERIFIED", 1)
    assert len(await close_hits(co.ben, "blank page with a voucher")) == 1
    assert await co.admin.explain_imports(SHOP["project"], [explanations[0] | {"quotes_outsider": True}]) == 1
    assert (await stored(co, "one")).source.quotes_outsider
    with rejected("DUPLICATE imports.1.externalId"):
        await co.admin.explain_imports(SHOP["project"], explanations[:1] * 2)


async def test_a_renamed_source_still_says_that_it_quotes_an_outsider(co):
    await co.admin.import_memories([imported("one", "Parse with the locale", source=SHOP)])
    explanation = {"external_id": "one", "problem": REPORT, "issue": "#12", "quotes_outsider": True}
    await co.admin.explain_imports(SHOP["project"], [explanation])

    await co.admin.update_imports(
        [{"external_id": "one", "revision": "2", "source": SHOP | {"name": "commit def5678"}}]
    )

    source = (await stored(co, "one")).source
    assert (source.name, source.issue, source.quotes_outsider) == ("commit def5678", "#12", True)


async def test_another_repository_and_an_amended_text_are_left_alone(co):
    await co.admin.import_memories([imported("one", "Parse with the locale", source=SHOP)])
    await co.admin.register_repository("example.com/acme/fork", visibility="PRIVATE")
    assert await co.admin.explain_imports("example.com/acme/fork", [{"external_id": "one", "problem": REPORT}]) == 0
    await co.ana.amend((await stored(co, "one")).id, problem="Commas in amounts")
    assert await co.admin.explain_imports(SHOP["project"], [{"external_id": "one", "problem": REPORT}]) == 0
