from datetime import timedelta

from tests.support.company import imported

KAFKA = "Kafka consumer lags after a rebalance"


def names(experts):
    return [expert.person.name for expert in experts]


async def test_the_author_outranks_a_reuser_and_a_prolific_stranger_to_the_topic(co):
    memory = await co.ana.remember(KAFKA, "Use cooperative assignment")
    await co.cy.report_outcome(memory.id, True)
    await co.admin.import_memories([imported(str(n), f"Button {n} has the wrong colour", "eli") for n in range(30)])

    experts = await co.dee.experts("kafka rebalancing")

    assert names(experts)[:2] == ["ana", "cy"]
    assert [m.id for m in experts[0].memories] == [memory.id]


async def test_recent_work_counts_for_more_and_components_are_a_hint(co, server):
    old = server.now() - timedelta(days=300)
    await co.admin.import_memories(
        [imported("1", KAFKA, "ana", created_at=old, components=["ledger"]), imported("2", KAFKA, "ben")]
    )
    assert names(await co.dee.experts(KAFKA)) == ["ben", "ana"]
    assert names(await co.dee.experts(KAFKA, components=["ledger"])) == ["ana", "ben"]


async def test_knowledge_is_at_risk_while_it_is_hard_current_and_held_by_one(co):
    hardest = await co.ana.remember("Clock skew", "x", effort_minutes=600)
    hard = await co.ben.remember("Deadlock", "x", attempts=5)
    await co.ana.remember("Typo", "x", effort_minutes=2)
    reused, replaced = [await co.ana.remember(p, "x", effort_minutes=300) for p in ("Leak", "Race")]
    await co.cy.report_outcome(reused.id, True)
    await co.cy.remember("Race again", "y", supersedes=[replaced.id])

    risks = await co.dee.knowledge_at_risk()

    assert [(risk.memory.id, risk.holder.name) for risk in risks] == [(hardest.id, "ana"), (hard.id, "ben")]


async def test_savings_go_to_the_team_that_reused(co):
    memory = await co.ana.remember("p" * 200, "s" * 200, tokens=50_000)
    for client in (co.cy, co.dee, co.ana):
        await client.report_outcome(memory.id, True)
    await co.eli.report_outcome(memory.id, False)

    savings = {team.team.name: (team.reuses, team.tokens_saved) for team in await co.eli.savings()}

    assert savings == {"payments": (2, 2 * 49_900), "identity": (0, 0), "storefront": (0, 0)}
