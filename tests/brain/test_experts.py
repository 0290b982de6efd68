from datetime import timedelta

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mycelium.brain.credit import page_rank
from tests.support.company import imported, run

KAFKA = "Kafka consumer lags after a rebalance"


def names(experts):
    return [expert.person.name for expert in experts]


async def standings(client):
    return {expert.person.name: expert.standing for expert in await client.experts(KAFKA)}


async def test_the_author_outranks_a_reuser_and_a_prolific_stranger_to_the_topic(co):
    memory = await co.ana.remember(KAFKA, "Use cooperative assignment")
    await co.cy.report_outcome(memory.id, True)
    praise = [{"person": "dee", "worked": True}]
    await co.admin.import_memories(
        [imported(str(n), f"Button {n} has the wrong colour", "eli", outcomes=praise) for n in range(30)]
    )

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


@pytest.mark.parametrize("days", [540, 3650])
@pytest.mark.parametrize("hint", [None, ["ledger"]])
async def test_an_old_match_far_outweighs_fresh_unrelated_work_even_on_the_component(co, server, days, hint):
    unrelated = ["The nightly export job is slow", "Queue depth chart has no legend", "Totals are rounded twice"]
    await co.admin.import_memories(
        [
            imported("old", KAFKA, "ana", created_at=server.now() - timedelta(days=days)),
            *(imported(problem, problem, "ben", components=["ledger"]) for problem in unrelated),
        ]
    )

    ana, *others = await co.dee.experts("Why does our Kafka consumer lag when it rebalances?", components=hint)

    assert names([ana, *others]) == (["ana", "ben"] if hint else ["ana"])
    assert ana.score > 2 * sum(other.score for other in others)


async def test_the_hint_decides_when_nothing_is_near_the_topic(co):
    await co.ana.remember("The footer has the wrong colour", "x")
    await co.cy.remember("Totals are rounded twice", "x", components=["ledger"])

    assert names(await co.dee.experts(KAFKA, components=["ledger"]))[0] == "cy"


async def test_credit_from_someone_who_is_credited_counts_for_more(co):
    await co.admin.import_memories([imported(name, KAFKA, name) for name in ("ana", "ben", "cy")])
    for author, reuser in [(co.ben, co.eli), (co.cy, co.dee), (co.dee, co.admin)]:
        await reuser.report_outcome((await author.remember("The footer has the wrong colour", "x")).id, True)

    experts = await co.eli.experts(KAFKA, first=3)

    assert names(experts) == ["cy", "ben", "ana"]
    assert [one.credit_score > 0 for one in experts] == [True, True, False]
    assert [one.score for one in experts] == pytest.approx([one.topic_score + one.credit_score for one in experts])


async def test_self_credit_ci_and_withdrawn_reports_count_for_nothing(co):
    memory = await co.ana.remember(KAFKA, "x")
    await co.ana.report_outcome(memory.id, True, evidence=run())
    await (await co.client_for("eli", role="CI")).report_outcome(memory.id, True, evidence=run())
    assert await standings(co.dee) == {"ana": 0}

    await co.cy.report_outcome(memory.id, True)
    assert await standings(co.dee) == {"ana": pytest.approx(1 - 1 / 1.85), "cy": 0}

    await co.cy.report_outcome(memory.id, False)
    assert await standings(co.dee) == {"ana": 0}


async def test_a_failed_memory_makes_no_expert_and_earns_no_credit(co):
    failed = await co.ana.remember(KAFKA, "Restart it", components=["ledger"])
    await co.cy.report_outcome(failed.id, True)
    await co.ana.report_outcome(failed.id, False)
    assert await co.dee.experts(KAFKA, components=["ledger"]) == []

    await co.ana.remember(KAFKA, "Use cooperative assignment")
    assert await standings(co.dee) == {"ana": 0}


async def test_credit_comes_only_from_memories_that_the_viewer_may_see(co):
    await co.ana.remember(KAFKA, "x")
    hidden = await co.ana.remember("The footer has the wrong colour", "x", visibility="TEAM")
    await co.ben.report_outcome(hidden.id, True)

    assert (await standings(co.ben))["ana"] > 0
    assert await standings(co.dee) == {"ana": 0}

    await co.ana.forget(hidden.id)
    assert await standings(co.ben) == {"ana": 0}


async def test_only_the_latest_reported_memories_earn_credit(co, monkeypatch):
    monkeypatch.setattr("mycelium.brain.credit._LATEST.count", 1)
    await co.admin.import_memories([imported(name, KAFKA, name) for name in ("ana", "ben")])
    for author, credited in [(co.ana, "ana"), (co.ben, "ben")]:
        memory = await author.remember("The footer has the wrong colour", credited)
        await co.cy.report_outcome(memory.id, True)
        assert [name for name, standing in (await standings(co.dee)).items() if standing] == [credited]

    await co.ben.forget(memory.id)
    assert [name for name, standing in (await standings(co.dee)).items() if standing] == ["ana"]


async def test_only_the_latest_memories_of_the_components_vote(co, monkeypatch):
    monkeypatch.setattr("mycelium.brain.experts._LATEST_ON_COMPONENTS.count", 2)

    async def voters():
        both = ["auth", "web"]
        return {each.person.name for each in await co.eli.experts(KAFKA, components=both) if each.component_score}

    await co.ana.remember(KAFKA, "One", components=["auth"])
    await co.ben.remember(KAFKA, "Two", components=["auth", "web"])
    assert await voters() == {"ana", "ben"}
    latest = await co.cy.remember(KAFKA, "Three", components=["web"])
    await co.dee.remember(KAFKA, "Four", components=["ledger"])
    assert await voters() == {"ben", "cy"}
    await co.cy.forget(latest.id)
    assert await voters() == {"ana", "ben"}


@settings(derandomize=True, deadline=None)
@given(st.dictionaries(st.tuples(st.sampled_from("abcdef"), st.sampled_from("abcdef")), st.integers(1, 9)))
def test_each_rank_is_one_plus_the_damped_ranks_that_flow_into_it(edges):
    ranks = page_rank(edges)

    assert ranks.keys() == {node for edge in edges for node in edge}
    given_by = {node: sum(n for (source, _), n in edges.items() if source == node) for node in ranks}
    for node, rank in ranks.items():
        inflow = sum(ranks[source] * n / given_by[source] for (source, target), n in edges.items() if target == node)
        assert rank == pytest.approx(1 + 0.85 * inflow, rel=1e-3)
