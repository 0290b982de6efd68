import random

from tests.support.company import imported, refused, run


async def at_risk(client, **options):
    return [risk.memory.id for risk in await client.knowledge_at_risk(**options)]


def summary(risks):
    return [(r.component and r.component.name, r.fix_count, r.effort_minutes) for r in risks]


async def test_knowledge_is_at_risk_while_it_is_hard_current_and_held_by_one(co):
    hardest = await co.ana.remember("Clock skew", "x", effort_minutes=600)
    hard = await co.ben.remember("Deadlock", "x", attempts=5)
    await co.ana.remember("Typo", "x", effort_minutes=2)
    await co.ana.remember("Secret", "x", effort_minutes=900, visibility="TEAM")
    reused, replaced, extended, failed = [
        await co.ana.remember(problem, "x", effort_minutes=300) for problem in ("Leak", "Race", "Stall", "Crash")
    ]
    await co.cy.report_outcome(reused.id, True)
    await co.cy.remember("Race again", "y", supersedes=[replaced.id])
    await co.cy.build_on((await co.cy.remember("Stall again", "y")).id, extended.id)
    await co.ana.report_outcome(failed.id, False)
    await (await co.client_for("eli", role="CI")).report_outcome(hardest.id, True, evidence=run())

    risks = await co.dee.knowledge_at_risk()

    assert [(risk.memory.id, risk.holder.name) for risk in risks] == [(hardest.id, "ana"), (hard.id, "ben")]


async def test_a_proposed_successor_buries_nothing_until_it_is_accepted(co):
    proven = await co.ana.remember("Clock skew", "x", effort_minutes=60)
    await co.ana.report_outcome(proven.id, True, evidence=run())
    rival = await co.cy.remember("Clock skew", "y", supersedes=[proven.id])
    assert await at_risk(co.dee) == [proven.id]

    await co.ana.supersede(proven.id, rival.id)
    assert await at_risk(co.dee) == []


async def test_succession_passes_through_a_tombstone_and_ends_with_it(co):
    first = await co.ana.remember("Clock skew", "x", effort_minutes=60)
    second = await co.ana.remember("Clock skew", "y", supersedes=[first.id])
    third = await co.ana.remember("Clock skew", "z", supersedes=[second.id])

    await co.ana.forget(second.id)
    assert await at_risk(co.dee) == []
    await co.ana.forget(third.id)
    assert await at_risk(co.dee) == [first.id]


async def test_risk_adds_up_by_component_and_by_person(co):
    both = await co.ana.remember("Clock skew", "x", effort_minutes=100, components=["auth", "ledger"])
    loose = await co.ana.remember("Deadlock", "x", effort_minutes=40)
    bens = await co.ben.remember("Leak", "x", effort_minutes=50, components=["auth"])

    components, departure = await co.dee.risk_by_component(), await co.dee.if_left("Ana")

    assert summary(components) == [("auth", 2, 150), ("ledger", 1, 100), (None, 1, 40)]
    assert [person.name for person in components[0].holders] == ["ana", "ben"]
    assert await at_risk(co.dee, component="auth") == [both.id, bens.id]
    assert (departure.fix_count, departure.effort_minutes) == (2, 140)
    assert [risk.memory.id for risk in departure.fixes] == [both.id, loose.id]
    assert summary(departure.components) == [("auth", 1, 100), ("ledger", 1, 100), (None, 1, 40)]
    assert (await co.dee.if_left("eli")).fix_count == 0


async def test_what_is_retired_can_still_be_asked_about(co):
    await co.admin.change_org(
        teams=[{"name": "fax", "add": True}], components=[{"name": "modem", "add": True, "team": "fax"}]
    )
    hard = await co.ana.remember("Carrier drops", "x", effort_minutes=100, components=["modem"])
    await co.admin.change_org(teams=[{"name": "fax", "retired": True}], components=[{"name": "modem", "retired": True}])

    assert await at_risk(co.dee, component="modem") == [hard.id]
    assert not (await co.dee.sessions(team="fax")).nodes


async def test_an_unknown_name_is_refused_with_a_suggestion(co):
    with refused("BAD_ARGUMENT") as caught:
        await co.dee.if_left("anna")
    assert "'ana'" in str(caught.value)
    for name in ("", "a\x00b \ud83d"):
        with refused("BAD_ARGUMENT"):
            await co.dee.knowledge_at_risk(component=name)


async def test_the_hardest_few_are_the_start_of_the_whole_list(co):
    """Many tie, some pass the range of the index's number, and the hardest are mostly not at risk."""
    chance, efforts = random.Random(0), {}
    for number in range(150):
        efforts[str(number)] = chance.choice([0, 29, 30, 60, 60, 60, 2**14, 2**20]), chance.choice([0, 0, 3, 64, 900])
    reused = {key for key, (minutes, _) in efforts.items() if chance.random() < (0.9 if minutes > 60 else 0.2)}
    on_auth = set(chance.sample(list(efforts), 50))
    await co.admin.import_memories(
        [
            imported(key, "Stall", effort_minutes=minutes, attempts=attempts, components=["auth"] * (key in on_auth))
            | {"outcomes": [{"person": "ben", "worked": True}] * (key in reused)}
            for key, (minutes, attempts) in efforts.items()
        ]
    )
    listed = (await co.ana.execute("{ memories(first: 200) { nodes { id externalId } } }"))["memories"]["nodes"]
    ids = {each["externalId"]: each["id"] for each in listed}
    for key, effort in zip(sorted(on_auth - reused), [(2**21, 0), (0, 0), (45, 1)], strict=False):
        efforts[key] = effort
        await co.ana.amend(ids[key], effort_minutes=effort[0], attempts=effort[1])

    hard = [
        key for key, (minutes, attempts) in efforts.items() if key not in reused and (minutes >= 30 or attempts >= 3)
    ]
    hard.sort(key=lambda key: (-efforts[key][0], -efforts[key][1], ids[key]))
    for first in (0, 1, 2, 5, 20, 200):
        assert await at_risk(co.dee, first=first) == [ids[key] for key in hard][:first]
        assert await at_risk(co.dee, first=first, component="auth") == [ids[k] for k in hard if k in on_auth][:first]
