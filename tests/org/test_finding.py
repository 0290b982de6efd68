"""Finding people, teams, components and keys by part of a name."""

from tests.support.company import refused


async def found(client, listing):
    page = (await client.execute(f"{{ org {{ it: {listing} {{ totalCount nodes {{ name }} }} }} }}"))["org"]["it"]
    assert page["totalCount"] == len(page["nodes"])
    return [node["name"] for node in page["nodes"]]


async def test_part_of_a_name_or_an_alias_finds_an_entry_in_any_letter_case(co):
    await co.admin.change_org(
        people=[
            {"name": "Renée Strauß", "add": True, "teams": ["payments"]},
            {"name": "cy", "add_aliases": ["cyrus@example.com"]},
            {"name": "ben", "retired": True},
        ]
    )
    for listing, expected in {
        'people(nameContains: "EN")': ["Renée Strauß"],
        'people(nameContains: "EN", includeRetired: true)': ["ben", "Renée Strauß"],
        'people(nameContains: " ÉE STRAUSS")': ["Renée Strauß"],
        'people(nameContains: "rus@")': ["cy"],
        'people(nameContains: ".*")': [],
        'people(team: "Payments")': ["cy", "dee", "Renée Strauß"],
        'people(team: "payments", nameContains: "d")': ["dee"],
        'teams(nameContains: "ENT")': ["identity", "payments"],
        'components(nameContains: "ch", team: "storefront")': ["checkout", "search"],
        'components(nameContains: "", team: "identity")': ["auth", "token-service"],
    }.items():
        assert await found(co.eli, listing) == expected, listing
    with refused("BAD_ARGUMENT"):
        await found(co.eli, 'people(team: "paymnts")')


async def test_a_search_is_paged_and_counts_all_its_matches(co):
    query = """query($after: String) { org { people(nameContains: "e", first: 2, after: $after) {
      totalCount nodes { name } pageInfo { endCursor hasNextPage } } } }"""
    first = (await co.ana.execute(query))["org"]["people"]
    last = (await co.ana.execute(query, {"after": first["pageInfo"]["endCursor"]}))["org"]["people"]

    assert [node["name"] for node in first["nodes"] + last["nodes"]] == ["ben", "dee", "eli"]
    assert (first["totalCount"], last["totalCount"], last["pageInfo"]["hasNextPage"]) == (3, 3, False)


async def test_keys_are_found_by_their_holder_among_those_that_the_caller_may_see(co):
    async def holders(client, part):
        page = await client.keys(name_contains=part)
        assert page.total_count == len(page.nodes)
        return sorted(key.person.name for key in page.nodes)

    assert await holders(co.admin, "E") == ["ben", "dee", "eli"]
    assert await holders(co.ben, "E") == ["ben"]
    assert await holders(co.admin, "nobody") == []


async def test_teams_and_components_gain_and_lose_aliases(co):
    await co.admin.change_org(
        teams=[{"name": "identity", "add_aliases": ["iam"]}], components=[{"name": "web", "rename_to": "site"}]
    )
    await co.admin.change_org(
        components=[{"name": "site", "remove_aliases": ["web"]}, {"name": "search", "add_aliases": ["web"]}]
    )
    assert await found(co.ana, 'teams(nameContains: "iam")') == ["identity"]
    assert await found(co.ana, 'components(nameContains: "web")') == ["search"]
