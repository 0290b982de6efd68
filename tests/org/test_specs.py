import random

import pytest

from tests.support.company import DEPENDENCIES, TEAMS, Company, imported, rejected, team

EVERYTHING = """{ org {
  teams { nodes { id name people { nodes { name } } components { nodes { name } } } }
  people { nodes { id name active teams { name } } }
  components { nodes { id name paths team { name } dependencies { nodes { name } } dependents { nodes { name } } } }
} }"""


async def test_the_preview_is_what_gets_applied_and_only_at_its_version(co):
    teams = [team("identity", ["auth", "token-service"], ["ana"]) | {"name": "access", "former_name": "identity"}]
    teams += TEAMS[1:]

    preview = await co.admin.preview_org_spec(teams, DEPENDENCIES)
    assert [difference.summary for difference in preview.differences] == [
        "team access: renamed identity → access",
        "person ben: retired",
        "person ben: teams access → (none)",
    ]
    assert (await co.ben.viewer()).person.teams[0].name == "identity"

    moved = await co.admin.change_org(people=[{"name": "dee", "teams": []}])
    with rejected("VERSION_CONFLICT expectedVersion"):
        await co.admin.apply_org_spec(teams, DEPENDENCIES, expected_version=preview.directory_version)
    applied = await co.admin.apply_org_spec(teams, DEPENDENCIES, expected_version=moved.directory_version)
    assert [each for each in applied.change.differences if each.name != "dee"] == preview.differences

    again = await co.admin.apply_org_spec(teams, DEPENDENCIES)
    assert (again.change, again.directory_version) == (None, applied.directory_version)


async def test_the_preview_lists_every_problem_that_applying_would(co):
    await co.admin.change_org(components=[{"name": "web", "rename_to": "site"}])
    components = [
        {"name": "site", "paths": ["*a*a*a*"]},
        {"name": "web"},
        {"name": "login", "former_name": "auht"},
        {"name": "billing", "former_name": "ledger"},
    ]
    spec = [{"name": "all", "components": components}], [{"component": "site", "depends_on": "search"}]
    expected = [
        "DUPLICATE teams.0.components.1.name",
        "DUPLICATE teams.0.components.3.name",
        "INVALID teams.0.components.0.paths.0",
        "RETIRED dependencies.0.dependsOn",
        "UNKNOWN_NAME teams.0.components.2.formerName",
    ]

    problems = (await co.admin.preview_org_spec(*spec)).problems
    assert sorted(f"{problem.code} {'.'.join(problem.path)}" for problem in problems) == expected
    with rejected(*expected):
        await co.admin.apply_org_spec(*spec)
    assert (await co.admin.org_history()).total_count == 1


async def test_a_spec_spares_imported_authors_and_the_first_admin(co):
    await co.admin.import_memories([imported("1", "Old ticket", "gus"), imported("2", "Older ticket", "hal")])
    await co.admin.apply_org_spec([team("all", [], ["hal"])])

    people = (await co.admin.execute(EVERYTHING))["org"]["people"]["nodes"]
    assert {person["name"]: person["active"] for person in people} == {"gus": False, "hal": True, "org-admin": True}


async def test_a_spec_may_not_retire_the_last_admin(co):
    ana = await co.client_for("ana", role="ADMIN")
    await ana.change_org(people=[{"name": "org-admin", "retired": True}])

    assert [problem.code for problem in (await ana.preview_org_spec([])).problems] == ["LAST_ADMIN"]
    with rejected("LAST_ADMIN "):
        await ana.apply_org_spec([])


def random_spec(rng, names):
    """`names` holds each entry's latest name. Entry "c3" is only ever called "c3", "c3-a" or "c3-b"."""

    def some(kind, count):
        entries = []
        for key in rng.sample([f"{kind}{n}" for n in range(count)], rng.randint(1, count)):
            former, names[key] = names.get(key), key + rng.choice(["", "", "-a", "-b"])
            entries.append({"name": names[key], "former_name": former})
        return entries

    teams = [entry | {"people": [], "components": []} for entry in some("t", 4)]
    for person in some("p", 6):
        for each in rng.sample(teams, rng.randint(1, min(2, len(teams)))):
            each["people"].append(person)
    components = some("c", 7)
    for component in components:
        rng.choice(teams)["components"].append(component | {"paths": rng.sample(["a/", "*.b"], rng.randint(0, 2))})
    pairs = [(a["name"], b["name"]) for a in components for b in components if a is not b and rng.random() < 0.3]
    return teams, [{"component": a, "depends_on": b} for a, b in pairs]


def names_in(entries):
    return sorted(entry["name"] for entry in entries)


@pytest.mark.parametrize("seed", range(3))
async def test_any_sequence_of_specs_yields_exactly_the_last(operator, seed):
    rng, names, ids = random.Random(seed), {}, {}
    admin = (await Company.onboard(operator, [], [])).admin
    for _ in range(12):
        teams, dependencies = random_spec(rng, names)
        await admin.apply_org_spec(teams, dependencies)

        org = {kind: page["nodes"] for kind, page in (await admin.execute(EVERYTHING))["org"].items()}
        assert {
            t["name"]: (names_in(t["people"]["nodes"]), names_in(t["components"]["nodes"])) for t in org["teams"]
        } == {t["name"]: (names_in(t["people"]), names_in(t["components"])) for t in teams}
        assert {p["name"]: (p["active"], names_in(p["teams"])) for p in org["people"]} == {"org-admin": (True, [])} | {
            p["name"]: (True, names_in(t for t in teams if p in t["people"])) for each in teams for p in each["people"]
        }
        assert {c["name"]: (c["team"]["name"], c["paths"]) for c in org["components"]} == {
            c["name"]: (t["name"], c["paths"]) for t in teams for c in t["components"]
        }
        needs = sorted((each["component"], each["depends_on"]) for each in dependencies)
        assert sorted((c["name"], d["name"]) for c in org["components"] for d in c["dependencies"]["nodes"]) == needs
        assert sorted((d["name"], c["name"]) for c in org["components"] for d in c["dependents"]["nodes"]) == needs
        for entry in (entry for entries in org.values() for entry in entries):
            assert ids.setdefault(entry["name"][:2], entry["id"]) == entry["id"]
        assert (await admin.preview_org_spec(teams, dependencies)).differences == []


async def test_an_org_of_thousands_can_be_read_and_changed(operator):
    def spec(shift):
        slots = [range(n * 25, n * 25 + 25) for n in range(200)]
        return [team(f"t{n + shift}", [f"c{m}" for m in own], [f"p{m}" for m in own]) for n, own in enumerate(slots)]

    admin = operator.with_key((await operator.create_org("thousands", spec(0))).admin_key)
    await admin.apply_org_spec(spec(1))

    found = await admin.execute('{ org { people { totalCount } component(name: "c0") { team { name } } } }')
    assert found["org"] == {"people": {"totalCount": 5001}, "component": {"team": {"name": "t1"}}}
