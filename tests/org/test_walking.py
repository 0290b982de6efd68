import pytest

from tests.support.company import Company, imported, refused, start, team

WORK = """
  sessions(liveOnly: false) { totalCount nodes { task person { name } } }
  memories { totalCount nodes { problem author { name } components { name } } }
"""
WHOLE_ORG = f"""{{ org {{ teams(first: 12) {{ nodes {{ {WORK}
  people {{ nodes {{ teams {{ name }} {WORK} }} }}
  components {{ nodes {{ dependents {{ nodes {{ name team {{ name }} }} }} {WORK} }} }}
}} }} }} }}"""
OWNERS = ['person(name: "ana")', 'team(name: "identity")', 'component(name: "auth")']


async def walk(client, owner, selection):
    return (await client.execute(f"{{ org {{ it: {owner} {{ {selection} }} }} }}"))["org"]["it"]


async def test_the_org_can_be_walked_in_both_directions(co):
    names = "nodes { name }"
    selection = f"dependencies {{ {names} }} dependents {{ {names} }} team {{ people {{ {names} }} }}"

    assert await walk(co.eli, 'component(name: "Billing")', selection) == {
        "dependencies": {"nodes": [{"name": "auth"}, {"name": "ledger"}]},
        "dependents": {"nodes": [{"name": "checkout"}]},
        "team": {"people": {"nodes": [{"name": "cy"}, {"name": "dee"}]}},
    }
    assert await walk(co.eli, 'person(name: "nobody")', "id") is None


async def test_lists_and_counts_hold_only_what_the_viewer_may_see(co):
    for visibility in ("ORG", "TEAM", "PRIVATE"):
        session = await start(co.ana, visibility, components=["auth"], visibility=visibility)
        await co.ana.remember(visibility, "So.", components=["auth"], visibility=visibility)
    await co.ana.end_session(session)
    await start(co.cy, "elsewhere", components=["billing"])

    for owner in OWNERS:
        for viewer, seen in ((co.ana, ["PRIVATE", "TEAM", "ORG"]), (co.ben, ["TEAM", "ORG"]), (co.cy, ["ORG"])):
            found = await walk(viewer, owner, WORK)
            assert [each["task"] for each in found["sessions"]["nodes"]] == seen
            assert [each["problem"] for each in found["memories"]["nodes"]] == seen
            assert found["sessions"]["totalCount"] == found["memories"]["totalCount"] == len(seen)
        live = await walk(co.ana, owner, "sessions(liveOnly: true) { totalCount nodes { task } }")
        assert live["sessions"] == {"totalCount": 2, "nodes": [{"task": "TEAM"}, {"task": "ORG"}]}


@pytest.mark.parametrize("field", ["memories", "components"])
async def test_pages_add_up_to_the_whole_list(co, field):
    await co.admin.import_memories([imported(str(n), f"Ticket {n}") for n in range(7)])
    await co.admin.change_org(components=[{"name": f"Part {n}", "add": True, "team": "identity"} for n in range(5)])

    async def page(arguments):
        selection = f"{field}({arguments}) {{ nodes {{ id }} pageInfo {{ hasNextPage endCursor }} }}"
        return (await walk(co.ana, OWNERS[1], selection))[field]

    pages = [await page("first: 3")]
    while pages[-1]["pageInfo"]["hasNextPage"]:
        pages.append(await page(f'first: 3, after: "{pages[-1]["pageInfo"]["endCursor"]}"'))
    assert [len(each["nodes"]) for each in pages] == [3, 3, 1]
    assert [node for each in pages for node in each["nodes"]] == (await page("first: 50"))["nodes"]
    with refused("BAD_ARGUMENT"):
        await page('after: "nonsense"')
    with refused("LIMIT_EXCEEDED"):
        await page("first: 501")


async def test_the_retired_are_listed_only_on_request(co):
    await co.admin.change_org(people=[{"name": "eli", "retired": True}])
    found = await co.ana.execute("{ org { people { totalCount } all: people(includeRetired: true) { totalCount } } }")
    assert found["org"] == {"people": {"totalCount": 5}, "all": {"totalCount": 6}}


async def test_a_larger_org_takes_no_more_queries(operator):
    async def queries_with(size):
        co = await Company.onboard(operator, [team(f"t{n}", [f"c{n}"], [f"p{n}"]) for n in range(size)], [])
        await co.admin.import_memories([imported(str(n), "Bug", f"p{n}", components=[f"c{n}"]) for n in range(size)])
        for n in range(size):
            await start(getattr(co, f"p{n}"), f"task {n}", components=[f"c{n}"])
        response = await co.admin.request(WHOLE_ORG, trace=True)
        assert str(response.data).count("'totalCount': 1") == 6 * size
        return len(response.extensions["trace"]["queries"])

    # The key, and for each of six lists its pages, its records and its counts.
    assert await queries_with(2) == await queries_with(12) == 1 + 6 * 3


async def test_going_round_in_circles_meets_a_limit(co):
    await co.admin.change_org(people=[{"name": f"p{n}", "add": True, "teams": ["identity"]} for n in range(48)])
    circle = "people { nodes { teams { " * 3 + "id" + " } } }" * 3
    with refused("LIMIT_EXCEEDED"):
        await walk(co.ana, OWNERS[1], circle)
