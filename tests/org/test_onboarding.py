import asyncio
from datetime import timedelta

import pytest

from mycelium.adapters.client import ClientError, Rejected
from mycelium.common.errors import Unavailable
from mycelium.org import drafts
from tests.support.company import TEAMS, Company, refused, rejected, team


async def graphs_of(server, slug):
    return [name for name in await server.run(server.services.database.redis.keys()) if f":{slug}:" in name[:80]]


async def test_one_call_onboards_an_org_with_an_admin_on_no_team(operator):
    created = await operator.create_org("my-org", TEAMS)
    admin = operator.with_key(created.admin_key)

    viewer = await admin.viewer()
    assert (created.org.slug, viewer.role, viewer.person.teams) == ("my-org", "ADMIN", [])
    assert await admin.execute("{ org { slug dataFormat embeddingModel } }") == {
        "org": {"slug": "my-org", "dataFormat": 2, "embeddingModel": "Xenova/all-MiniLM-L6-v2"}
    }


async def test_an_invalid_spec_gets_every_problem_at_once_and_creates_nothing(operator, server):
    teams = [team("Größe", ["api", "API"], ["ana", "Ana"]), team("GRÖSSE", [" "]), team("x" * 101, [], ["org-admin"])]
    dependencies = [{"component": "api", "depends_on": "apii"}, {"component": "api", "depends_on": "Api"}]

    with rejected(
        "DUPLICATE teams.0.components.1.name",
        "DUPLICATE teams.0.people.1.name",
        "DUPLICATE teams.1.name",
        "EMPTY teams.1.components.0.name",
        "LIMIT_EXCEEDED teams.2.name",
        "INVALID teams.2.people.0.name",
        "UNKNOWN_NAME dependencies.0.dependsOn",
        "INVALID dependencies.1.dependsOn",
    ) as caught:
        await operator.create_org("broken", teams, dependencies)

    assert "Did you mean 'api'?" in str(caught.value)
    assert await graphs_of(server, "broken") == []
    assert (await operator.create_org("broken", TEAMS)).admin_key


@pytest.mark.parametrize("slug", ["", "My Org", "-a", "a_b", "x" * 64, "a\n"])
async def test_a_bad_slug_is_rejected(operator, slug):
    with rejected("INVALID slug"):
        await operator.create_org(slug, TEAMS)


async def test_a_person_may_be_on_several_teams_and_names_match_in_any_case(operator):
    co = await Company.onboard(operator, [team("a", ["Çekirdek"], ["Zoë"]), team("b", [], ["Zoë"])], [])

    zoe = await co.client_for("ZOE\u0308")
    assert sorted(each.name for each in (await zoe.viewer()).person.teams) == ["a", "b"]
    assert (await zoe.start_session("tidy up", components=["çEKIRDEK"])).session.components[0].name == "Çekirdek"


async def test_of_several_racing_for_one_slug_exactly_one_wins(operator):
    results = await asyncio.gather(*(operator.create_org("raced", TEAMS) for _ in range(3)), return_exceptions=True)

    [winner] = [result for result in results if not isinstance(result, Rejected)]
    assert (await operator.with_key(winner.admin_key).org()).slug == "raced"


async def test_an_org_that_failed_half_way_does_not_exist_and_is_cleared_away(operator, server, monkeypatch):
    def fail(*_):
        raise Unavailable("The database went away.")

    with monkeypatch.context() as patch:
        patch.setattr(drafts, "publish", fail)
        with pytest.raises(ClientError, match="went away"):
            await operator.create_org("half", TEAMS)
    assert "half" not in await server.run(server.registry.slugs())
    [orphan] = [name for name in await graphs_of(server, "half") if name.startswith("mycelium:")]

    created = await operator.create_org("half", TEAMS)
    server.services.clock.advance(timedelta(hours=2))
    await server.run(drafts.discard_abandoned(server.services))

    assert orphan not in await graphs_of(server, "half")
    assert (await operator.with_key(created.admin_key).org()).slug == "half"


async def test_a_repeat_returns_the_same_admin_key(operator):
    first = await operator.create_org("twice", TEAMS, idempotency_key="once")
    assert await operator.create_org("twice", TEAMS, idempotency_key="once") == first


async def test_only_the_operator_creates_orgs_and_does_nothing_else(co, operator):
    with refused("FORBIDDEN"):
        await co.admin.create_org("another", TEAMS)
    with refused("UNAUTHENTICATED"):
        await operator.with_key("wrong").create_org("another", TEAMS)
    with refused("FORBIDDEN"):
        await operator.viewer()
