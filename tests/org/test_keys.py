from datetime import datetime, timedelta

import pytest

from mycelium.adapters.client import ApiError
from tests.support.company import Company, events, imported, refused, rejected, start, take
from tests.support.servers import OPERATOR_KEY

pytestmark = pytest.mark.usefixtures("database_log")

KEYS = "{ keys { nodes { id label createdBy { name } person { name } revokedAt } } }"


async def test_a_key_names_its_person_and_role(co):
    viewer = await (await co.client_for("ben", role="VIEWER")).viewer()
    assert (viewer.person.name, viewer.role, viewer.person.teams[0].name) == ("ben", "VIEWER", "identity")


async def test_roles_limit_what_a_key_may_do(co):
    reader = await co.client_for("ben", role="VIEWER")
    assert (await reader.recall("anything")).hits == []
    for forbidden in (
        reader.remember("a", "b"),
        co.ana.create_key("ben"),
        co.ana.import_memories([imported("1", "a")]),
    ):
        with refused("FORBIDDEN"):
            await forbidden


async def test_an_unknown_person_gets_a_suggestion(co):
    with rejected("UNKNOWN_NAME person") as caught:
        await co.admin.create_key("anna")
    assert "Did you mean 'ana'?" in str(caught.value)


async def test_a_revoked_key_stops_working_and_its_subscription_ends(co):
    created = await co.admin.create_key("ana")
    ana = co.admin.with_key(created.key)
    session = await start(ana, "rotate signing keys", components=["auth"])
    stream = ana.follow_inbox(session, (await ana.inbox(session)).page_info.end_cursor)
    await co.ben.announce(await start(co.ben, "tidy the changelog"), "auth", "The stream is open.")
    await take(stream, 1)

    await co.admin.revoke_key(created.key_id)

    with refused("UNAUTHENTICATED"):
        await take(stream, 1)
    with refused("UNAUTHENTICATED"):
        await ana.viewer()


async def test_a_key_expires(co, server):
    ana = await co.client_for("ana", expires_at=server.now() + timedelta(hours=1))
    assert (await ana.viewer()).role == "MEMBER"
    server.services.clock.advance(timedelta(hours=2))
    with refused("UNAUTHENTICATED"):
        await ana.viewer()


async def test_people_see_and_revoke_their_own_keys_only(co):
    [key] = (await co.ana.execute(KEYS))["keys"]["nodes"]
    assert (key["person"]["name"], key["createdBy"]["name"]) == ("ana", "org-admin")
    with rejected("NOT_FOUND keyId"):
        await co.ben.revoke_key(key["id"])
    await co.ana.revoke_key(key["id"])
    assert [k["id"] for k in (await co.admin.execute(KEYS))["keys"]["nodes"] if k["revokedAt"]] == [key["id"]]


async def test_the_last_admin_key_cannot_be_revoked(co):
    first = (await co.admin.execute(KEYS))["keys"]["nodes"][-1]["id"]
    with rejected("LAST_ADMIN keyId"):
        await co.admin.revoke_key(first)
    await co.admin.create_key("ana", role="ADMIN")
    assert (await co.admin.revoke_key(first)).accepted


async def test_a_person_is_told_of_a_key_made_in_their_name_and_its_holder_cannot_intercept_that(co):
    impostor = await co.client_for("ana", label="not hers")
    await start(impostor, "look around")
    await start(await co.client_for("ana", label="nor this"), "read the mail")

    session = await start(co.ana, "fix the login page")

    told = await co.ana.execute(
        "query($s: ID!) { inbox(sessionId: $s) { nodes { ... on KeyCreated { key { label } } } } }", {"s": session}
    )
    assert told["inbox"]["nodes"] == [{"key": {"label": "not hers"}}, {"key": {"label": "nor this"}}]


async def test_a_first_session_is_not_told_of_its_own_key(co):
    assert await events(co.ana, await start(co.ana, "fix the login page")) == []


async def test_a_key_opens_only_its_own_org(co, operator):
    other = await Company.onboard(operator)
    key = (await co.admin.create_key("ana")).key
    with pytest.raises(ApiError, match="unknown, revoked or expired"):
        await operator.with_key(key.replace(co.slug, other.slug)).viewer()


async def test_a_new_key_is_shown_again_only_to_the_key_that_made_it(co):
    await co.admin.create_key("ana", idempotency_key="k")
    with rejected("IDEMPOTENCY_CONFLICT idempotencyKey"):
        await (await co.client_for("org-admin", role="ADMIN")).create_key("ana", idempotency_key="k")


async def test_keys_are_stored_only_as_digests(co, server):
    key = (await co.admin.create_key("ana", idempotency_key="k")).key
    assert (await co.admin.create_key("ana", idempotency_key="k")).key == key
    assert server.on_disk("HOLDS")
    assert not server.on_disk(key[-43:])


async def test_a_viewers_key_revokes_only_itself(co):
    made = await co.admin.create_key("ana", role="VIEWER")
    viewer = co.admin.with_key(made.key)
    [other] = [key for key in (await viewer.keys()).nodes if key.id != made.key_id]
    with refused("FORBIDDEN"):
        await viewer.revoke_key(other.id)
    assert (await viewer.revoke_key(made.key_id)).accepted


async def test_no_key_outlives_the_key_that_made_it(co, server):
    end = server.now() + timedelta(hours=1)
    ana, admin = [await co.client_for("ana", role=role, expires_at=end) for role in ("MEMBER", "ADMIN")]
    child = admin.with_key((await admin.create_key("ana", role="ADMIN")).key)
    made = [
        await ana.create_agent("night-shift"),
        await child.create_agent("grandchild"),
        await child.create_key("ben"),
        await admin.create_key("ben", expires_at=end),
    ]
    lasting = co.ana.with_key((await co.ana.create_agent("day-shift")).key)
    expiring = [child, *(ana.with_key(each.key) for each in made)]
    for client in expiring:
        told = (await client.execute("{ viewer { keyExpiresAt } }"))["viewer"]["keyExpiresAt"]
        assert abs(datetime.fromisoformat(told) - end) < timedelta(seconds=1)

    server.services.clock.advance(timedelta(hours=2))

    for client in expiring:
        with refused("UNAUTHENTICATED"):
            await client.viewer()
    assert await lasting.execute("{ viewer { keyExpiresAt } }") == {"viewer": {"keyExpiresAt": None}}


async def test_an_expiring_key_may_ask_for_an_earlier_end_but_not_a_later_one(co, server):
    admin = await co.client_for("ana", role="ADMIN", expires_at=server.now() + timedelta(days=2))
    before = (await admin.keys()).total_count
    with rejected("INVALID expiresAt") as caught:
        await admin.create_key("ben", expires_at=server.now() + timedelta(days=3))
    assert "Your key expires at" in str(caught.value)
    assert (await admin.keys()).total_count == before

    ben = admin.with_key((await admin.create_key("ben", expires_at=server.now() + timedelta(hours=1))).key)
    server.services.clock.advance(timedelta(hours=2))
    with refused("UNAUTHENTICATED"):
        await ben.viewer()
    assert (await admin.viewer()).role == "ADMIN"


def test_the_commands_say_when_a_new_key_inherits_an_expiry(admin):
    guest = admin.with_key(admin("key", "create", "ana", "--role", "admin", "--expires", "2099-01-31T09:00:00Z"))
    for maker, name in ((guest, "short-lived"), (admin, "lasting")):
        for words in (("key", "create", "ben"), ("agent", "create", name)):
            assert ("expires when yours does, at 2099-01-31" in maker.run(*words).stderr) == (maker is guest)


async def test_the_key_to_a_copy_expires_with_the_key_that_made_the_copy(co, server):
    guest = await co.client_for("ana", role="ADMIN", expires_at=server.now() + timedelta(hours=1))
    sandbox = guest.with_key((await guest.copy_org(f"{co.slug}-copy", OPERATOR_KEY)).admin_key)
    await sandbox.change_org(people=[{"name": "ben", "retired": True}])
    server.services.clock.advance(timedelta(hours=2))
    with refused("UNAUTHENTICATED"):
        await sandbox.viewer()


async def test_a_retry_of_create_agent_returns_the_first_agent_and_its_key(co):
    first = await co.ana.create_agent("scribe", idempotency_key="once")
    assert await co.ana.create_agent("scribe", idempotency_key="once") == first
    assert (await co.ana.with_key(first.key).viewer()).person.name == "scribe"
