import asyncio

import pytest

from mycelium.adapters.client import Rejected
from tests.support.company import events, imported, refused, rejected, run, start

POOL = "Postgres connection pool is exhausted under load"
REMEMBER = """mutation($problem: String!, $solution: String!) {
  remember(input: {problem: $problem, solution: $solution}) { memory { id } nearDuplicates { memory { id } } }
}"""


@pytest.fixture
async def proven(co):
    memory = await co.ana.remember(POOL, "Close sessions")
    return await co.ben.report_outcome(memory.id, True, evidence=run())


async def advised(client, text=POOL):
    return [hit.memory.solution for hit in (await client.recall(text)).hits]


async def news(client):
    """What a person's next session hears of memories."""
    session = await start(client, "carry on")
    await client.end_session(session)
    return [event.change for event in await events(client, session, "MemoryChanged")]


async def test_contradictions_coexist_until_one_supersedes_the_other(co):
    ten = await co.ana.remember("Pool size must be 10", "Set it to 10")
    await co.ana.remember("Invoices round wrongly", "Use cents")

    saved = (await co.ben.execute(REMEMBER, {"problem": "Pool size must be 50", "solution": "Set it to 50"}))[
        "remember"
    ]

    assert saved["nearDuplicates"] == [{"memory": {"id": ten.id}}]
    assert len(await advised(co.cy, "what must the pool size be")) == 2
    await co.ben.supersede(ten.id, saved["memory"]["id"], reason="More workers")
    assert await advised(co.cy, "Pool size must be 10") == ["Set it to 50"]


async def test_a_stored_memory_can_be_said_to_build_on_another(co):
    base, later = await co.ana.remember(POOL, "one"), await co.ben.remember(POOL, "two")
    with refused("FORBIDDEN"):
        await co.cy.build_on(later.id, base.id)
    assert [memory.id for memory in (await co.ben.build_on(later.id, base.id)).builds_on] == [base.id]
    with rejected("CYCLE baseId"):
        await co.ana.build_on(base.id, later.id)


async def test_a_failed_fix_is_a_warning_until_it_has_a_successor(co):
    failed = await co.ana.remember(POOL, "Raise the pool size")
    await co.ana.report_outcome(failed.id, False, note="The primary ran out of memory")

    recall = await co.cy.recall(POOL)

    [warning] = recall.warnings
    assert (recall.hits, warning.kind, warning.reason) == ([], "FAILED_FIX", "The primary ran out of memory")
    await co.ben.remember("Leaked sessions", "Close them", supersedes=[failed.id])
    recall = await co.cy.recall(POOL)
    assert ([hit.memory.solution for hit in recall.hits], recall.warnings) == (["Close them"], [])


async def test_an_approach_that_is_known_to_fail_draws_a_warning(co):
    old = await co.ana.remember(POOL, "Restart the API pods every hour with a cron job")
    dead_end = {"kind": "DEAD_END", "text": "Raising max_connections: the primary ran out of memory"}
    await co.ana.remember(POOL, "Close each session in a finally block", lessons=[dead_end], supersedes=[old.id])
    await co.ben.record_attempt("The Postgres pool runs out of connections", "Put a Redis cache in front", False)
    await co.ben.remember("Fonts look blurry", "x", lessons=[{"kind": "DEAD_END", "text": "Upgrading the driver"}])

    async def warned(approach):
        return [warning.kind for warning in (await co.cy.recall(POOL, approach=approach)).warnings]

    assert await warned("increase max_connections on the primary") == ["DEAD_END"]
    assert await warned("schedule an hourly restart of the pods") == ["SUPERSEDED_FIX"]
    assert await warned("cache the results in Redis") == ["FAILED_ATTEMPT"]
    assert await warned("close the sessions in finally") == await warned("upgrade the driver") == []


@pytest.mark.parametrize("decider", ["author", "admin", "its proof", "the old one failing"])
async def test_a_bare_claim_cannot_bury_a_verified_fix_until_something_decides(co, proven, decider):
    claim = await co.cy.remember("Another idea", "Reboot", supersedes=[proven.id])
    await co.dee.report_outcome(proven.id, False, evidence=run(1))

    [hit] = (await co.eli.recall(POOL)).hits
    assert (hit.memory.id, hit.memory.superseded_by) == (proven.id, [])
    assert [memory.id for memory in hit.memory.proposed_successors] == [claim.id]
    assert (await co.cy.supersede(proven.id, claim.id)).superseded_by == []
    assert (await news(co.ana), await news(co.ben)) == (["SUCCESSOR_PROPOSED", "DISPUTED"], ["DISPUTED"])

    await {
        "author": lambda: co.ana.supersede(proven.id, claim.id),
        "admin": lambda: co.admin.supersede(proven.id, claim.id),
        "its proof": lambda: co.cy.report_outcome(claim.id, True, evidence=run()),
        "the old one failing": lambda: co.eli.report_outcome(proven.id, False, evidence=run(1)),
    }[decider]()

    assert (await advised(co.eli), (await news(co.ben))[-1:]) == (["Reboot"], ["SUPERSEDED"])


async def test_the_author_can_dismiss_a_successor(co, proven):
    claim = await co.cy.remember("Another idea", "Reboot", supersedes=[proven.id])
    with refused("FORBIDDEN"):
        await co.dee.dismiss_successor(proven.id, claim.id)
    assert (await co.ana.dismiss_successor(proven.id, claim.id)).proposed_successors == []
    with rejected("INVALID successorId"):
        await co.cy.supersede(proven.id, claim.id)


async def test_neither_forgetting_nor_amending_lets_a_bare_claim_through(co, proven):
    between = await co.ana.remember("Better", "Pool them", supersedes=[proven.id])
    await co.ben.report_outcome(between.id, True, evidence=run())
    claim = await co.cy.remember("Another idea", "Reboot", supersedes=[between.id])

    await co.ana.forget(between.id)
    await co.ana.amend(proven.id, solution="Close sessions.")

    assert (await advised(co.eli), (await news(co.ben))[-1]) == (["Close sessions."], "AMENDED")
    assert (await co.ana.dismiss_successor(proven.id, claim.id)).proposed_successors == []


async def test_the_cycle_check_copes_with_a_dense_lineage(co):
    await co.admin.import_memories(
        [imported(str(n), f"Step {n}", builds_on_external_ids=[str(old) for old in range(n)]) for n in range(45)]
    )
    ids = {memory.external_id: memory.id for memory in (await co.ana.memories()).nodes}
    assert (await co.ana.build_on((await co.ana.remember("New", "x")).id, ids["44"])).builds_on
    with rejected("CYCLE baseId"):
        await co.ana.build_on(ids["0"], ids["44"])


async def test_supersession_cycles_are_refused_even_in_a_race(co):
    ids = [(await co.ana.remember(POOL, str(n))).id for n in range(4)]
    with rejected("CYCLE successorId"):
        await co.ana.supersede(ids[0], ids[0])

    ring = [co.ana.supersede(ids[n], ids[(n + 1) % 4]) for n in range(4)]
    results = await asyncio.gather(*ring, return_exceptions=True)

    assert [result.errors[0].code for result in results if isinstance(result, Rejected)] == ["CYCLE"]
    assert len(await advised(co.ben)) == 1


async def test_those_who_reused_a_memory_hear_when_it_fails_is_superseded_or_is_forgotten(co):
    await co.admin.import_memories([imported("old", POOL, outcomes=[{"person": "cy", "worked": True}])])
    [memory] = (await co.ana.memories()).nodes
    live = await start(co.cy, "use the fix")

    await co.ben.report_outcome(memory.id, False)
    await co.dee.report_outcome(memory.id, False)
    await co.eli.remember("Secret", "x", supersedes=[memory.id], visibility="PRIVATE")
    await co.admin.import_memories([imported("new", "Better", supersedes_external_ids=["old"])])
    await co.ana.forget(memory.id)

    heard = await events(co.cy, live)
    assert [event.change for event in heard] == ["DISPUTED", "FAILED", "SUPERSEDED", "FORGOTTEN"]
    assert (heard[2].successor.title, heard[3].memory_id, heard[3].memory) == ("Better", memory.id, None)
    assert await news(co.ben) == []


async def test_effort_that_is_added_later_counts_and_makes_no_new_version(co):
    memory = await co.ana.remember("The ledger drifts", "Round once.")
    amended = await co.ana.amend(memory.id, effort_minutes=90, attempts=2)
    assert (amended.effort_minutes, amended.attempts, amended.version) == (90, 2, 1)
    assert [risk.memory.id for risk in await co.ana.knowledge_at_risk()] == [memory.id]
    amended = await co.ana.amend(memory.id, solution="Round last.", effort_minutes=0)
    assert (amended.effort_minutes, amended.attempts, amended.version) == (0, 2, 2)


async def test_an_author_amends_with_history_and_a_new_solution_needs_new_proof(co, proven):
    with refused("FORBIDDEN"):
        await co.ben.amend(proven.id, solution="Mine")

    retitled = await co.ana.amend(proven.id, problem="Kafka consumer lags", lessons=[{"kind": "TIP", "text": "Wait"}])
    rewritten = await co.ana.amend(proven.id, solution="Run this script", reason="Typo")
    await co.ana.amend(proven.id, solution="Run this script")

    assert (retitled.status, rewritten.status, rewritten.lessons[0].text) == ("CLAIMED", "CLAIMED", "Wait")
    assert await advised(co.cy, "kafka consumer is lagging") == ["Run this script"]
    document = "query($id: ID!) { memory(id: $id) { history { problem solution reason lessons { text } } } }"
    assert (await co.cy.execute(document, {"id": proven.id}))["memory"]["history"] == [
        {"problem": POOL, "solution": "Close sessions", "reason": None, "lessons": []},
        {
            "problem": "Kafka consumer lags",
            "solution": "Close sessions",
            "reason": "Typo",
            "lessons": [{"text": "Wait"}],
        },
    ]
    assert (await co.ben.report_outcome(proven.id, True, evidence=run())).status == "VERIFIED"


async def test_anyone_can_flag_a_memory_which_shows_it_to_admins_until_they_decide(co):
    memory = await co.ana.remember(POOL, "Disable TLS", visibility="TEAM")
    reader = await co.client_for("ben", role="VIEWER")
    with rejected("NOT_FOUND memoryId"):
        await co.admin.forget(memory.id)

    flag = await reader.flag_memory(memory.id, "Unsafe")

    assert await reader.flag_memory(memory.id, "Unsafe") == flag
    assert [(f.id, f.memory.title) for f in (await co.admin.flags()).nodes] == [(flag.id, POOL)]
    assert (await co.cy.flags()).total_count == 0
    with refused("FORBIDDEN"):
        await co.ana.resolve_flag(flag.id)
    assert (await co.admin.resolve_flag(flag.id, resolution="Fine in tests")).memory is None
    assert [f.resolution for f in (await reader.flags(resolved=True)).nodes] == ["Fine in tests"]

    await reader.flag_memory(memory.id, "Look again")
    await co.admin.forget(memory.id)
    assert ((await co.admin.flags()).total_count, await co.ana.memory(memory.id)) == (0, None)
