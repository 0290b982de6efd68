import asyncio
from datetime import UTC, datetime

from tests.support.company import imported, refused, rejected, start

POOL = "Postgres connection pool is exhausted under load"


async def test_twenty_identical_saves_at_once_give_one_memory(co):
    saved = await asyncio.gather(*(co.ana.remember(POOL, "Close sessions") for _ in range(20)))

    assert len({memory.id for memory in saved}) == (await co.ana.memories()).total_count == 1


async def test_only_an_exact_repeat_by_its_author_is_merged(co):
    saved = [
        await co.ana.remember(POOL, "Pool size must be 10"),
        await co.ana.remember(POOL, "Pool size must be 50"),
        await co.ben.remember(POOL, "Pool size must be 10"),
        await co.ana.remember(POOL, "Pool size must be 10", visibility="PRIVATE"),
    ]
    assert len({memory.id for memory in saved}) == 4


async def test_a_memory_takes_its_components_from_its_session(co):
    session = await start(co.ana, "fix the pool", components=["auth"])
    base = await co.ben.remember("Pools", "Read the docs")
    memory = await co.ana.remember(POOL, "Close sessions", session_id=session, builds_on=[base.id])
    assert ([c.name for c in memory.components], [m.id for m in memory.builds_on]) == (["auth"], [base.id])


async def test_repeating_a_reuse_report_gives_one_credit_and_your_own_gives_none(co):
    memory = await co.ana.remember(POOL, "Close sessions")

    await asyncio.gather(*(co.cy.report_outcome(memory.id, True) for _ in range(10)))
    after = await co.ana.report_outcome(memory.id, True)

    assert (after.reuse_count, len(after.outcomes), after.status) == (1, 2, "CLAIMED")
    assert sum(team.reuses for team in await co.ana.savings()) == 1


async def test_failures_are_kept_and_one_other_persons_does_not_fail_a_fix(co):
    memory = await co.ana.remember(POOL, "Close sessions")

    assert (await co.cy.report_outcome(memory.id, False, note="Still leaks")).status == "DISPUTED"
    assert (await co.cy.report_outcome(memory.id, False, note="Really")).status == "DISPUTED"
    failed = await co.dee.report_outcome(memory.id, False)
    assert (failed.status, [o.note for o in failed.outcomes]) == ("FAILED", ["Still leaks", "Really", None])


async def test_forget_is_for_the_author_or_an_admin(co):
    mine, other = [await co.ana.remember(POOL, solution) for solution in ("one", "two")]
    with refused("FORBIDDEN"):
        await co.ben.forget(mine.id)

    await co.ana.forget(mine.id)
    await co.admin.forget(other.id)

    assert await co.ana.memory(mine.id) is None
    assert ((await co.ana.recall(POOL, min_relevance=0)).hits, (await co.ana.memories()).total_count) == ([], 0)
    with rejected("NOT_FOUND memoryId"):
        await co.ana.forget(mine.id)
    assert (await co.ana.remember(POOL, "one")).id != mine.id


async def test_succession_passes_through_a_forgotten_memory(co):
    first = await co.ana.remember(POOL, "one")
    second = await co.ana.remember("Second try", "two", supersedes=[first.id])
    third = await co.ana.remember("Third try", "three", supersedes=[second.id])

    await co.ana.forget(second.id)
    assert [hit.memory.id for hit in (await co.ben.recall(POOL)).hits] == [third.id]
    await co.ana.forget(third.id)
    assert [hit.memory.id for hit in (await co.ben.recall(POOL)).hits] == [first.id]


async def test_forgetting_restores_the_scores_of_the_rest(co):
    await co.ana.remember(POOL, "Close sessions")
    [before] = (await co.ben.recall("postgres pool leak under load")).hits
    passing = await co.ana.remember("Postgres leak", "Unrelated words")
    await co.ben.recall("postgres")
    await co.ana.forget(passing.id)
    assert (await co.ben.recall("postgres pool leak under load")).hits == [before]


async def test_an_import_links_across_batches_and_never_stores_an_id_twice(co):
    then = datetime(2019, 5, 4, 12, tzinfo=UTC)
    first = [imported("b", "Second", supersedes_external_ids=["a"]), imported("a", POOL, "Zed", created_at=then)]
    assert (await co.admin.import_memories(first)).imported == 2
    assert (
        await co.admin.import_memories([*first, imported("c", "Third", "zed", supersedes_external_ids=["b"])])
    ).imported == 1

    [hit] = (await co.ana.recall(POOL)).hits
    oldest = hit.skipped[0].memory
    assert (hit.memory.external_id, oldest.created_at, oldest.author) == ("c", then, hit.memory.author)


async def test_racing_imports_store_each_memory_and_author_once(co):
    batch = [imported(str(n), f"Problem {n}", f"stranger {n % 3}") for n in range(9)]
    counts = await asyncio.gather(*(co.admin.import_memories(batch[n:]) for n in range(5)))

    stored = (await co.ana.memories()).nodes
    assert (sum(each.imported for each in counts), len(stored), len({memory.author.id for memory in stored})) == (
        9,
        9,
        3,
    )


async def test_a_bad_batch_reports_every_fault_and_stores_nothing(co):
    with rejected(
        "EMPTY memories.1.problem",
        "DUPLICATE memories.2.externalId",
        "NOT_FOUND memories.3.supersedesExternalIds.0",
        "CYCLE memories.4.supersedesExternalIds",
        "INVALID memories.5.createdAt",
    ):
        await co.admin.import_memories(
            [
                imported("fine", POOL, "stranger"),
                imported("empty", ""),
                imported("fine", "Again"),
                imported("dangling", "p", supersedes_external_ids=["nowhere"]),
                imported("x", "p", supersedes_external_ids=["y"]),
                imported("y", "p", supersedes_external_ids=["x"], created_at=datetime(2999, 1, 1, tzinfo=UTC)),
            ]
        )
    assert (await co.ana.memories()).total_count == 0
    with rejected("UNKNOWN_NAME person"):
        await co.admin.create_key("stranger")


async def test_when_the_embedder_fails_on_one_item_the_caller_is_told_which_and_nothing_is_stored(
    co, server, monkeypatch
):
    model = server.services.embedder.model
    embed = model.embed

    def fails_on_the_third(texts):
        if texts == ["Item number 3"]:
            raise RuntimeError("onnxruntime gave up")
        return embed(texts)

    monkeypatch.setattr(model, "embed", fails_on_the_third)
    with rejected("EMBEDDING_FAILED memories.2.problem"):
        await co.admin.import_memories([imported(str(n), f"Item number {n}") for n in range(1, 6)])
    assert (await co.ana.memories()).total_count == 0
