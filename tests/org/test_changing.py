import asyncio

import pytest

from mycelium.adapters.client import ApiError, Rejected
from tests.support.company import imported, refused, rejected, start, take


async def look(client, kind, name, fields):
    return (await client.execute(f'{{ org {{ {kind}(name: "{name}") {{ {fields} }} }} }}'))["org"][kind]


def summaries(result):
    return [difference.summary for difference in result.change.differences]


async def test_several_edits_are_one_change_in_the_history(co):
    await co.admin.change_org(people=[{"name": "ana", "rename_to": "anna"}])
    result = await co.admin.change_org(
        teams=[{"name": "risk", "add": True}],
        people=[{"name": "fay", "add": True, "teams": ["risk"]}],
        components=[{"name": "fraud", "add": True, "team": "risk"}, {"name": "ledger", "team": "risk"}],
        remove_dependencies=[{"component": "billing", "depends_on": "auth"}],
        add_dependencies=[{"component": "billing", "depends_on": "fraud"}],
    )

    assert summaries(result) == [
        "team risk: added",
        "person fay: added",
        "person fay: teams (none) → risk",
        "component billing: dependencies auth, ledger → fraud, ledger",
        "component fraud: added",
        "component fraud: owner (none) → risk",
        "component ledger: owner payments → risk",
    ]
    newest = await co.ben.org_history(first=1)
    assert (newest.nodes, newest.total_count, result.change.person.name) == ([result.change], 2, "org-admin")
    [older] = (await co.ben.org_history(after=newest.page_info.end_cursor)).nodes
    assert [difference.summary for difference in older.differences] == ["person anna: renamed ana → anna"]


async def test_every_fault_is_named_and_nothing_changes(co):
    with rejected(
        "STILL_OWNS teams.0.retired",
        "UNKNOWN_NAME people.0.name",
        "DUPLICATE people.1.name",
        "RETIRED people.2.teams.0",
        "INVALID components.0.team",
        "INVALID addDependencies.0.dependsOn",
    ):
        await co.admin.change_org(
            teams=[{"name": "payments", "retired": True}, {"name": "fine", "add": True}],
            people=[{"name": "anna"}, {"name": "BEN", "add": True}, {"name": "eli", "teams": ["payments"]}],
            components=[{"name": "orphan", "add": True}],
            add_dependencies=[{"component": "web", "depends_on": "web"}],
        )
    assert await look(co.ana, "team", "fine", "id") is None
    assert (await co.ana.org_history()).nodes == []


async def test_only_admins_change_the_org(co):
    for call in (co.ana.change_org(), co.ana.apply_org_spec([]), co.ana.preview_org_spec([])):
        with refused("FORBIDDEN"):
            await call


async def test_an_old_name_keeps_working_and_stays_taken(co):
    before = await look(co.ana, "component", "ledger", "id")
    await co.admin.change_org(components=[{"name": "ledger", "rename_to": "books"}])

    assert await look(co.ana, "component", "Ledger", "id name aliases") == before | {
        "name": "books",
        "aliases": ["ledger"],
    }
    memory = await co.ana.remember("Totals drift", "Use decimals.", components=["ledger"])
    assert [component.name for component in memory.components] == ["books"]
    asked = await co.ana.ask(await start(co.ana, "audit"), "Who can open the ledger for me?", skip_memory=True)
    routed = await co.ana.execute(f'{{ question(id: "{asked.id}") {{ components {{ name }} }} }}')
    assert routed["question"]["components"] == [{"name": "books"}]
    with rejected("DUPLICATE components.0.renameTo"):
        await co.admin.change_org(components=[{"name": "web", "rename_to": "ledger"}])

    await co.admin.change_org(components=[{"name": "books", "rename_to": "ledger"}])
    assert await look(co.ana, "component", "books", "name aliases") == {"name": "ledger", "aliases": ["books"]}


async def test_team_memories_stay_with_the_team_when_someone_moves(co):
    old = await co.ana.remember("Signing key rotation", "Run the job.", visibility="TEAM")
    new = await co.cy.remember("Refund limits", "Ask finance.", visibility="TEAM")

    await co.admin.change_org(people=[{"name": "ana", "teams": ["payments"]}])

    assert await co.ana.memory(old.id) is None
    assert (await co.ana.memory(new.id)).id == new.id
    assert (await co.ben.memory(old.id)).author.name == "ana"


async def test_a_retired_person_is_locked_out_at_once_and_their_work_stays(co):
    session = await start(co.ana, "rotate keys")
    memory = await co.ana.remember("Signing key rotation", "Run the job.")
    stream = co.ana.subscribe(f'subscription {{ inbox(sessionId: "{session}") {{ id }} }}')
    await co.admin.create_key("ana")
    await take(stream, 1)  # The news of that key: the subscription is open.
    listening = asyncio.ensure_future(anext(stream))

    await co.admin.change_org(people=[{"name": "ana", "retired": True}])

    with refused("UNAUTHENTICATED"):
        await co.ana.viewer()
    with refused("UNAUTHENTICATED"):
        await asyncio.wait_for(listening, 60)
    assert not (await co.ben.session(session)).live
    assert (await co.ben.memory(memory.id)).author.name == "ana"
    with rejected("RETIRED person"):
        await co.admin.create_key("ana")
    await co.admin.import_memories([imported("1", "An old ticket", author="ana")])
    assert await look(co.ben, "person", "ana", "active teams { id } memories { totalCount }") == {
        "active": False,
        "teams": [],
        "memories": {"totalCount": 2},
    }

    await co.admin.change_org(people=[{"name": "ana", "retired": False, "teams": ["identity"]}])
    assert await look(await co.client_for("ana"), "person", "ana", "active retiredAt") == {
        "active": True,
        "retiredAt": None,
    }
    with refused("UNAUTHENTICATED"):
        await co.ana.viewer()


async def test_the_last_admin_cannot_be_retired_even_by_a_race(co):
    with rejected("LAST_ADMIN "):
        await co.admin.change_org(people=[{"name": "org-admin", "retired": True}])

    admins = {"org-admin": co.admin, "ana": await co.client_for("ana", role="ADMIN")}
    leaving = (client.change_org(people=[{"name": name, "retired": True}]) for name, client in admins.items())
    results = await asyncio.gather(*leaving, return_exceptions=True)
    assert [error.code for result in results if isinstance(result, Rejected) for error in result.errors] == [
        "LAST_ADMIN"
    ]
    assert not any(isinstance(result, ApiError) for result in results)


async def test_a_retired_component_takes_no_new_work_and_keeps_its_memories(co):
    await co.cy.remember("Invoices double", "Deduplicate.", components=["billing"])
    await co.admin.change_org(
        teams=[{"name": "payments", "retired": True}],
        components=[{"name": "billing", "retired": True}, {"name": "ledger", "team": "identity"}],
    )

    with pytest.raises(Rejected, match="'billing' is retired"):
        await start(co.cy, "fix invoices", components=["billing"])
    assert await look(co.cy, "component", "auth", "dependents { totalCount }") == {"dependents": {"totalCount": 0}}
    assert await look(co.cy, "component", "billing", "team { id } memories { totalCount }") == {
        "team": None,
        "memories": {"totalCount": 1},
    }
    assert (await co.cy.viewer()).person.teams == []

    await co.admin.change_org(components=[{"name": "billing", "retired": False, "team": "identity"}])
    assert await start(co.cy, "fix invoices", components=["billing"])


async def test_edits_made_at_once_all_land(co):
    await asyncio.gather(*(co.admin.change_org(teams=[{"name": f"t{n}", "add": True}]) for n in range(5)))

    assert sorted(change.directory_version for change in (await co.ana.org_history()).nodes) == [2, 3, 4, 5, 6]
    assert (await co.ana.execute("{ org { teams { totalCount } } }"))["org"]["teams"]["totalCount"] == 8
