"""Importing into an org that has changed since: entries retired, files corrected, a repository moved."""

import re

import pytest

from tests.importers.test_org_import import admin, assert_begin, entity, repository, write

__all__ = ["admin"]

COMPOSE = "services: {api: {build: api, depends_on: [db]}, db: {image: postgres}}"
SPEC = """
teams:
  - {name: red, people: [al], components: [api, db]}
  - {name: blue, people: [bo]}
people: [ci]
dependencies: [{component: api, dependsOn: db}]
"""


def change(admin, edits):
    admin("org", "change", "-", "--yes", input=edits)


def teams(admin):
    return sorted(team["name"] for team in admin.json("org", "show")["teams"])


@pytest.mark.parametrize("flags", [[], ["--retire"]])
def test_a_retired_person_stays_retired_until_an_admin_does_as_the_import_says(admin, flags):
    write(".", {"people.csv": "name,email,team\nal,al@example.com,red\nBo O'Neil,bo@example.com,red\n"})
    admin.take("people.csv")
    change(admin, "people: [{name: bo@example.com, retired: true}]")

    [said] = admin.take("people.csv", *flags)

    assert said.startswith("""people.csv:3: The person "Bo O'Neil" stays retired""")
    assert list(admin.people) == ["al"]
    change(admin, said.partition("`: ")[2])
    assert (admin.take("people.csv"), admin.people["Bo O'Neil"][1]) == ([], ["red"])


def test_a_retired_team_gets_no_people_and_no_components(admin):
    write(".", {"org.yaml": SPEC})
    admin("org", "apply", "org.yaml", "--yes")
    change(
        admin, "{teams: [{name: red, retired: true}], components: [{name: api, team: blue}, {name: db, team: blue}]}"
    )
    write(".", {"org.yaml": SPEC.replace("[al]", "[al, cy]").replace("[api, db]", "[api, db, web]")})

    said = [line.split(": ", 1)[1] for line in admin.take("org.yaml")]

    starts = "The team 'red' stays retired", "'cy' is left out", "'api' stays with 'blue'", "'db' st", "'web' is left"
    assert_begin(said, *starts)
    assert (teams(admin), admin.owners, admin.needs) == (["blue"], {"api": "blue", "db": "blue"}, {"api": ["db"]})
    assert admin.people == {"al": ([], []), "bo": ([], ["blue"]), "ci": ([], [])}


@pytest.mark.parametrize(
    ("files", "name"),
    [
        ({"org.yaml": SPEC}, "db"),
        ({"compose.yaml": COMPOSE}, "shop-db"),
        ({"compose.yaml": COMPOSE}, "api"),
        ({"CODEOWNERS": "* @acme/red\n/api/ @acme/red"}, "api"),
        ({}, "shop"),
    ],
)
def test_a_retired_component_comes_back_under_no_name(admin, files, name):
    repository("shop", files)
    admin.take("shop", "--team", "red")
    left = admin.owners.keys() - {name}
    change(admin, f"components: [{{name: {name}, renameTo: old, retired: true}}]")

    said = admin.take("shop", "--team", "red")

    assert any("The component 'old' stays retired" in line for line in said)
    assert (admin.owners.keys(), admin.needs) == (left, {})


@pytest.mark.parametrize(
    ("name", "content", "gone"),
    [
        ("people.csv", "name,team\nbo,blue", {"al"}),
        ("people.csv", "name,team", set()),
        ("CODEOWNERS", "/api/ @acme/red", {"db"}),
        ("catalog-info.yaml", entity("Component", "api", "owner: red"), {"db"}),
        ("catalog-info.yaml", entity("User", "al", "memberOf: [red]"), {"bo"}),
        ("org.yaml", "teams: [{name: blue, people: [bo]}]\npeople: [ci]", {"al", "api", "db", "red"}),
        ("org.yaml", SPEC.replace("people: [ci]", ""), {"ci"}),
    ],
    ids=[
        "table",
        "empty table",
        "owners",
        "catalog of components",
        "catalog of people",
        "spec",
        "spec without the account",
    ],
)
def test_retire_reaches_only_what_the_files_can_list(admin, name, content, gone):
    admin("org", "apply", "-", "--yes", input=SPEC)
    repository("shop", {name: content})
    admin.take(f"shop/{name}", "--retire")
    assert {*admin.people, *admin.owners, *teams(admin)} == {"al", "bo", "ci", "api", "db", "red", "blue"} - gone
    assert admin.needs == ({} if "db" in gone else {"api": ["db"]})


def test_retire_spares_a_kind_of_which_the_files_map_nothing(admin):
    more = SPEC.replace("[bo]}", "[bo, cy], components: [old]}\n  - idle")
    admin("org", "apply", "-", "--yes", input=more)
    change(admin, "{people: [{name: cy, retired: true}], components: [{name: old, retired: true}]}")
    cases = [
        {"compose.yaml": "include: ['${INFRA}/compose.yaml']"},
        {"compose.yaml": "include: [more.yaml]", "more.yaml": "services: {}"},
        {"compose.yaml": "services: {cache: {image: redis}}"},
        {"people.csv": "name,email,team\n,,red\n,,idle"},
        {"people.csv": "name,team\nal,"},
        {"people.csv": "name,team\ncy,idle"},
        {"CODEOWNERS": "* @stranger"},
        {"catalog-info.yaml": entity("Component", "web", "owner: 'user:stranger'")},
        {"catalog-info.yaml": entity("Component", "old", "owner: red")},
        {"catalog-info.yaml": entity("User", "stranger", "memberOf: []")},
        {"org.yaml": "teams: []\npeople: [ci]"},
    ]
    for number, files in enumerate(cases):
        repository(f"shop{number}", files)
        assert admin.json("org", "import", f"shop{number}", "--retire", "--dry-run")["differences"] == [], files

    repository("both", {"compose.yaml": "include: ['${INFRA}']", "CODEOWNERS": "/api/ @acme/red\n/db/ @acme/red"})
    admin.take("shop0", "--retire", "--team", "red")
    admin.take("both", "--retire")
    assert (admin.owners.keys(), admin.needs) == ({"api", "db"}, {"api": ["db"]})


def test_a_person_on_no_team_is_renamed_and_gains_aliases(admin):
    admin("org", "apply", "-", "--yes", input=SPEC)
    write(".", {"org.yaml": SPEC.replace("[ci]", "[{name: builder, formerName: ci, aliases: [b@example.com]}]")})
    admin.take("org.yaml")
    assert admin.people.keys() == {"al", "bo", "builder"}
    assert "b@example.com" in admin.people["builder"][0]
    assert admin.json("org", "import", "org.yaml", "--dry-run")["differences"] == []


def test_retire_mends_a_mistyped_team(admin):
    repository("shop", {"CODEOWNERS": "/api/ @acme/payments"})
    write(".", {"people.csv": "name,team\nal,paymnts"})
    admin.take("shop", "people.csv")
    write(".", {"people.csv": "name,team\nal,payments"})
    admin.take("people.csv", "--retire")
    assert (teams(admin), admin.people) == (["payments"], {"al": ([], ["payments"])})
    assert admin.at("shop", "api/a.py") == ["api"]


@pytest.mark.parametrize("flags", [[], ["--retire"]])
def test_a_repository_that_moved_keeps_its_components_under_both_addresses(admin, flags):
    files = {
        "CODEOWNERS": "* @acme/red\n/api/ @acme/blue\n*.sql @acme/data",
        "compose.yaml": COMPOSE,
        "web/catalog-info.yaml": entity(
            "Component", "web", "owner: red", "annotations: {github.com/project-slug: acme/shop}"
        ),
    }
    repository("shop", files)
    admin.take("shop")
    before = admin.owners, admin.needs
    repository("store", files | {".mycelium-remotes": "example.com/acme/shop\ngit@example.com:acme/store.git"})

    differences = admin("org", "import", "store", "--dry-run", *flags)
    admin.take("store", *flags)

    assert not re.search("added|retired|paths", differences)
    assert (admin.owners, admin.needs) == before
    assert [admin.at(name, "api/a.py") for name in ("shop", "store")] == [["api"], ["api"]]
