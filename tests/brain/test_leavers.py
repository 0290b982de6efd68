async def test_someone_who_has_left_holds_no_knowledge_and_ranks_last(co):
    hard = await co.cy.remember("Kafka consumer lags", "x", effort_minutes=90)
    await co.ben.report_outcome(hard.id, True)
    await co.ben.remember("Kafka consumer lags after a rebalance", "y")
    assert await co.ana.knowledge_at_risk() == []

    await co.admin.change_org(people=[{"name": "ben", "retired": True}])

    assert [risk.holder.name for risk in await co.ana.knowledge_at_risk()] == ["cy"]
    assert [one.person.name for one in await co.ana.experts("Kafka consumer lags after a rebalance")] == ["cy", "ben"]
