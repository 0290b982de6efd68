"""Single sign-on against a real provider, through nginx as docs/reference/deployment.md has it. All share one rig."""

import asyncio
import json
import re
import socket
import subprocess
import time
from contextlib import aclosing, asynccontextmanager
from datetime import UTC, datetime, timedelta
from html import unescape

import pytest
from playwright.async_api import expect

from mycelium.adapters.client import ApiError, Rejected
from tests.cli.shell import bare, running
from tests.console.browsing import DESKTOP, Tab, chromium
from tests.sso.people import stops, works
from tests.support.company import imported, refused, rejected, start, take
from tests.support.servers import OPERATOR_KEY, eventually, mycelium


def says(response, text, status=400):
    """The page refuses for this reason, and signs nobody in."""
    assert text in unescape(response.text)
    assert response.status_code == status
    assert not re.search(r"mycelium-[0-9a-f]{8}=", response.headers.get("set-cookie", ""))


def environment(org, home, key=None):
    return bare(home, org.rig.url, key=key) | {"SSL_CERT_FILE": str(org.rig.folder / "fullchain.pem")}


async def command(org, home, key, *words, input=""):
    options = {"env": environment(org, home, key), "input": input, "capture_output": True, "text": True}
    return await asyncio.to_thread(subprocess.run, ["mycelium", *words], **options)


@asynccontextmanager
async def logging_in(org, home, *flags):
    """Yields a running `mycelium login`, and the page and code that it prints."""
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), asyncio.subprocess.PIPE)
    async with running("mycelium", "login", "--org", org.slug, *flags, env=environment(org, home), **pipes) as process:
        line = (await process.stderr.readline()).decode()
        yield process, *re.fullmatch(r"Open (\S+) .*: (\S+)\n", line).groups()


async def test_the_console_and_the_command_sign_in_through_a_browser(org, tmp_path):
    await org.admin.set_sso(admins=["ana"])
    async with chromium("--no-proxy-server") as browser:
        context = await browser.new_context(viewport=DESKTOP, ignore_https_errors=True, reduced_motion="reduce")
        tab = Tab(await context.new_page(), org.rig.url)
        await tab.go("/admin/sso?from=a%26b")  # As a link in Slack has a query.
        await tab.fill("Your org", org.slug)
        await tab.press("single sign-on")
        await tab.fill("Account", org.subject("ana"))
        await tab.press("Sign in")
        await expect(tab.role("status", "Connection")).to_have_text("Live")  # The websocket, through nginx.
        await expect(tab.page).to_have_url(f"{org.rig.url}/#/admin/sso?from=a%26b")

        await tab.sees(f"{org.rig.url}/sso/{org.slug}/callback")
        await tab.audit()
        await tab.press("Change the rules")
        await tab.fill("Domains to admit", "acme.example")
        await org.admin.set_sso(admit_groups=["staff"])  # Another admin, meanwhile.
        await tab.press("Save")
        await expect(tab.role("dialog")).to_have_count(0)
        settings = await org.admin.sso()
        assert (settings.admit_domains, [each.name for each in settings.admins]) == (["acme.example"], ["ana"])
        assert settings.admit_groups == ["staff"]
        assert [(await org.admin.sso_accounts(name_contains=part)).total_count for part in ("AN", "zed")] == [1, 0]
        assert tab.faults == []

        async with logging_in(org, tmp_path) as (process, page, code):
            other = Tab(await context.new_page(), org.rig.url)
            await other.page.goto(page)
            await other.fill("Code", code.lower())
            await other.press("Continue")
            await other.sees("can then read and write there as you")
            await other.sees(socket.gethostname())
            await other.press("Yes, it is mine")
            await other.fill("Account", org.subject("ana"))
            await other.press("Sign in")
            await other.sees("Your command line is logged in")
            assert (await process.stdout.read()).decode() == f"Logged in to {org.rig.url} as ana (MEMBER).\n"
        [saved] = tmp_path.rglob("login.json")
        ana = org.admin.with_key(json.loads(saved.read_text())["key"])
        assert "accepts your sign-in" in (await command(org, tmp_path, None, "agent", "create", "bot")).stderr
        assert "revoked" in (await command(org, tmp_path, None, "logout")).stdout
        assert not await works(ana)

        await org.disable("ana")
        await expect(tab.role("button", "single sign-on")).to_be_visible()

        await context.clear_cookies()  # Ana's, here and at the provider.
        await tab.page.goto(f"{org.rig.url}/sso/{org.slug}/start?next=/admin/keys")  # As from a link in an e-mail.
        await tab.press("Continue")
        await tab.fill("Account", org.subject("ben"))
        await tab.press("Sign in")
        await tab.sees("extended by single sign-on")


async def test_a_link_cannot_start_a_sign_in_without_asking(org):
    start = f"/sso/{org.slug}/start"
    async with org.rig.http() as http:
        for headers in ({}, *({"sec-fetch-site": site} for site in ("cross-site", "same-site", "none"))):
            says(await http.get(start, headers=headers), f"with your account at <b>{org.rig.issuer}", 200)
        for headers in ({}, {"origin": org.rig.issuer}, {"origin": "null"}):
            says(await http.post(start, headers=headers), "can be confirmed only at")
        assert not http.cookies


async def test_the_command_says_why_it_was_refused(org, tmp_path):
    async with logging_in(org, tmp_path, "--admin") as (process, _, code):
        says(await org.confirm(code, "ben"), "not one of this org's admins")
        assert b"without --admin" in await process.stderr.read()
        assert await process.wait() == 5
    assert not list(tmp_path.rglob("login.json"))
    unknown = await command(org, tmp_path, None, "login", "--org", "nowhere")
    assert (unknown.returncode, "no org of this name" in unknown.stderr) == (2, True)


async def test_a_code_is_confirmed_on_purpose_and_gives_one_key_to_its_own_command(org):
    base, own = f"/sso/{org.slug}", {"origin": org.rig.url}
    async with org.rig.http() as http:
        first, second = [(await http.post(f"{base}/login", json={"machine": "<b>lap top"})).json() for _ in "ab"]

        async def collect(secret):
            return (await http.post(f"{base}/login/key", json={"secret": secret})).json()

        form = {"code": first["code"], "answer": "yes"}
        for headers in ({}, {"origin": org.rig.issuer}, {"origin": "null"}):
            says(await http.post(f"{base}/confirm", data=form, headers=headers), "can be confirmed only at")
        assert first["code"] not in (await http.get(f"{base}/confirm", params=form)).text
        says(await http.post(f"{base}/confirm", data={"code": "BBBB-BBBB"}, headers=own), "This code is wrong")
        assert "blaptop" in (await http.post(f"{base}/confirm", data={"code": first["code"]}, headers=own)).text
        assert await collect(first["secret"]) == {"key": None}

        page = await org.confirm(first["code"], "ana")
        assert "myc_" not in page.text
        says(await http.post(f"{base}/confirm", data=form, headers=own), "has been used")
        assert "key" not in await collect(first["code"])
        assert await collect(second["secret"]) == {"key": None}
        answers = await asyncio.gather(*(collect(first["secret"]) for _ in range(4)))
        assert len([each for each in answers if each.get("key")]) == 1

        await http.post(f"{base}/confirm", data={"code": second["code"], "answer": "no"}, headers=own)
        assert "turned down" in (await collect(second["secret"]))["errors"][0]["message"]
        for body in (b"[", b"x" * 3_000, b'{"machine": 1}'):
            assert (await http.post(f"{base}/login", content=body)).status_code == 400
        assert [(await http.post(f"{base}/login", json={})).status_code for _ in range(50)][-2:] == [200, 429]


async def test_a_wrong_state_nonce_or_issuer_and_a_replayed_code_are_refused(org):
    async with org.rig.http() as http, org.rig.http() as other:
        back = await org.at_provider(http, await org.start(http), "ana")
        says(await http.get(back.copy_set_param("state", "é" * 43)), "not the sign-in that this browser began")
        says(await other.get(back), "not the sign-in that this browser began")
        await org.start(other)
        says(await other.get(back), "not the sign-in that this browser began")

        cookie = {"cookie": "; ".join(f"{name}={value}" for name, value in http.cookies.items())}
        says(await other.get(back.copy_set_param("iss", "https://else.example"), headers=cookie), "did not come from")
        says(await other.get(back.copy_remove_param("iss"), headers=cookie), "did not come from")
        assert (await http.get(back)).status_code == 200
        says(await http.get(back), "not the sign-in that this browser began")
        says(await other.get(back, headers=cookie), "used already")
        await org.renewals("ana")  # The provider never saw the replay, so it has not revoked the grant.

        state = (await org.start(other)).params["state"]
        says(await other.get(back.copy_set_param("state", state)), "invalid_grant")

        stolen = await org.at_provider(http, await org.start(http), "ben")  # Unused, but its PKCE verifier is missing.
        says(await other.get(stolen.copy_set_param("state", (await org.start(other)).params["state"])), "invalid_grant")

        url = (await org.start(http)).copy_set_param("nonce", "another")
        says(await http.get(await org.at_provider(http, url, "ben")), "nonce", 502)
    says(await org.sign_in("nobody"), "access_denied")
    assert [each.person.name for each in (await org.admin.sso_accounts()).nodes] == ["ana"]


async def test_an_id_token_must_be_the_providers_for_this_client_and_current(org):
    own, hour = org.application["client_id"], 3_600
    for fault, reason in [
        ({"claims": {"aud": "another"}}, "aud"),
        ({"claims": {"aud": [own, "another"], "azp": own}}, "another audience"),
        ({"claims": {"azp": "another"}}, "azp"),
        ({"claims": {"iss": "https://else.example"}}, "another issuer"),
        ({"claims": {"exp": int(time.time()) - hour}}, "expired"),
        ({"claims": {"iat": int(time.time()) + hour}}, "not valid"),
        ({"claims": {"exp": None}}, "not valid"),
        ({"claims": {"nonce": None}}, "nonce"),
        ({"claims": {"at_hash": "wrong"}}, "at_hash"),
        ({"claims": {"sub": ""}}, "not valid"),
        ({"claims": {"sub": "someone else"}}, "userinfo is about someone else"),
        ({"signature": "stranger"}, "signature"),
        ({"signature": "none"}, "algorithm"),
        ({"signature": "secret"}, "algorithm"),
    ]:
        await org.rig.control(faults=fault)
        says(await org.sign_in("ana"), reason, 502)
    await org.rig.control(faults={"claims": {"aud": [own]}})
    assert (await org.viewer("ana"))[0] == "ana"


async def test_sign_ins_and_renewals_go_on_when_signing_keys_rotate(org):
    await org.viewer("ana")
    await org.rig.control(rotate=True)
    assert (await org.viewer("ben"))[0] == "ben"
    await org.renewals("ana", 2)


async def test_a_first_sign_in_is_matched_only_by_a_verified_address(org):
    await org.admin.create_agent("bot@acme.example")
    await org.admin.change_org(people=[{"name": "cy", "retired": True}, {"name": "dee", "add": True}])
    await org.admin.change_org(people=[{"name": "org-admin", "rename_to": "root@acme.example"}])
    assert await org.viewer("ana") == ("ana", "MEMBER", ["identity"])
    for name, claims, reason in [
        ("ben", {"email_verified": False}, "is verified"),
        ("ben", {"email_verified": "false"}, "is verified"),
        ("ben", {"email_verified": None}, "is verified"),
        ("ben", {"email": "ｂen@acme.example"}, "plain ASCII"),
        ("ben", {"email": "ben"}, "plain ASCII"),
        ("dee", {"name": "dee"}, "Nobody in this org"),
        ("bot", {}, "Nobody in this org"),
        ("root", {}, "Nobody in this org"),
        ("cy", {}, "retired"),
        ("twin", {"email": "ana@acme.example"}, "another account"),
    ]:
        await org.account(name, **claims)
        says(await org.sign_in(name), reason)

    await org.account("ana", email="ben@acme.example", email_verified=False)  # From now on only the subject counts.
    ana = await org.client("ana")
    assert (await ana.viewer()).person.name == "ana"
    await org.admin.unlink_sso_account("ana")
    assert (await org.viewer("twin"))[0] == "ana"
    assert not await works(ana)

    await org.rig.control(faults={"claims": {"email": "ben@acme.example", "xms_edov": True}})  # As Entra says it.
    assert (await org.viewer("ben"))[0] == "ben"
    refusals = [each.errors[0].code for each in (await org.admin.receipts(accepted=False)).nodes]
    assert set(refusals) == {"UNVERIFIED_ADDRESS", "NOT_ADMITTED", "RETIRED", "ALREADY_LINKED"}


async def test_new_people_are_admitted_by_domain_or_group(org):
    await org.admin.change_org(people=[{"name": "dee", "add": True}])
    await org.admin.import_memories([imported("1", "Builds hang", author="ivy@acme.example")])
    await org.account("ivy")
    says(await org.sign_in("ivy"), "Nobody in this org")  # An author of imported history is no member.
    await org.admin.set_sso(admit_domains=["@Acme.example"], admit_groups=["contractors"])
    assert (await org.viewer("ivy"))[0] == "ivy@acme.example"
    await org.account("flo")
    assert await asyncio.gather(*(org.viewer("flo") for _ in range(3))) == [("flo", "MEMBER", [])] * 3
    await org.account("dee")
    assert (await org.viewer("dee"))[0] == "dee@acme.example"  # Not the dee who is there, and has no address.
    await org.account("org-admin")
    assert await org.viewer("org-admin") == ("org-admin@acme.example", "MEMBER", [])
    await org.account("gus", email="gus@else.example", groups=["contractors"])
    assert (await org.viewer("gus"))[0] == "gus@else.example"
    for address in ("hal@notacme.example", "hal@sub.acme.example", "hal@acme.example.org"):
        await org.account("hal", email=address, groups=["Contractors"])
        says(await org.sign_in("hal"), "Nobody in this org")


async def test_teams_and_the_admin_role_follow_groups(org, tmp_path):
    flags = ["--team", "cn=pay,ou=x=payments", "--admin-group", "leads"]
    assert "payments" in (await command(org, tmp_path, org.admin.key, "sso", "set", *flags)).stdout
    await org.account("ana", groups=["cn=pay,ou=x", "leads", "unmapped"])
    assert await org.viewer("ana") == ("ana", "ADMIN", ["identity", "payments"])
    assert await org.viewer("cy") == ("cy", "MEMBER", [])
    ana = await org.client("ana", admin=True)
    spare = await ana.create_key("ana", role="ADMIN")

    await org.account("ana")
    await org.renewals("ana", 2)
    for client in (ana, ana.with_key(spare.key)):
        viewer = await client.viewer()
        assert (viewer.role, [team.name for team in viewer.person.teams]) == ("MEMBER", ["identity"])

    await org.rig.control(faults={"claims": {"_claim_names": {"groups": "src1"}}})  # Entra, past 200 groups.
    says(await org.sign_in("ben"), "too many", 502)


async def test_a_team_keeps_those_who_signed_in_before_groups_were_asked_for(org):
    await org.account("cy", groups=["pay"])
    cy = await org.client("cy")
    await org.admin.set_sso(group_teams=[{"group": "pay", "team": "payments"}])
    await org.renewals("cy", 2)
    assert [team.name for team in (await cy.viewer()).person.teams] == ["payments"]
    await org.account("cy")
    assert await org.viewer("cy") == ("cy", "MEMBER", [])


async def test_an_admin_is_demoted_at_once_even_while_the_provider_is_down(org):
    await org.admin.set_sso(admins=["ana", "ben"])
    ana, ben = [await org.client(name, admin=True) for name in ("ana", "ben")]
    await org.rig.control(faults={"down": True})
    await org.admin.set_sso(admins=["ben"])
    assert [(await each.viewer()).role for each in (ana, ben)] == ["MEMBER", "ADMIN"]


async def test_two_workers_extend_keys_without_using_a_refresh_token_twice(org):
    before = len((await org.rig.control())["errors"])
    ana, *others = [await org.client(name) for name in ("ana", "ben", "cy")]
    agent = ana.with_key((await ana.create_agent("helper")).key)

    async def expiry(client):
        return (await client.execute("{ viewer { keyExpiresAt } }"))["viewer"]["keyExpiresAt"]

    first = await expiry(agent)
    await org.renewals("ana", 5)
    assert await expiry(agent) > first
    extended = {key.person.name: key.is_extended for key in (await org.admin.keys()).nodes}
    assert extended == {"ana": True, "ben": True, "cy": True, "helper": True, "org-admin": False}
    assert (await org.rig.control())["errors"][before:] == []
    assert all([await works(client) for client in (ana, agent, *others)])


async def test_a_disabled_account_loses_all_access_until_it_signs_in_again(org, tmp_path):
    by_hand = org.admin.with_key((await org.admin.create_key("ana")).key)
    older_agent = by_hand.with_key((await by_hand.create_agent("older")).key)
    ana, ben = await org.client("ana"), await org.client("ben")
    agent = ana.with_key((await ana.create_agent("newer")).key)
    anas = (ana, by_hand, agent, older_agent)

    async def listen(client, ready):
        async with aclosing(client.subscribe("subscription { activity { cursor } }")) as stream:
            await take(stream, 1)
            ready.set()
            with refused("UNAUTHENTICATED"):
                async for _ in stream:
                    pass

    flags = [asyncio.Event() for _ in anas]
    sockets = asyncio.gather(*map(listen, anas, flags))
    while not all(flag.is_set() for flag in flags):
        await start(ben, "make some activity")
    await org.disable("ana")
    await asyncio.wait_for(sockets, 60)
    assert [await works(client) for client in (*anas, ben, org.admin)] == [False] * 4 + [True] * 2
    listed = (await command(org, tmp_path, org.admin.key, "sso", "accounts")).stdout
    assert re.search(r"^ana .* access until: .*invalid_grant", listed, re.M)
    says(await org.sign_in("ana"), "access_denied")

    await org.account("ana")
    await org.viewer("ana")
    assert all([await works(client) for client in anas])

    await org.disable("ana")
    await stops(by_hand)
    await org.admin.remove_sso()  # Turning it off does not let her back in.
    assert not any([await works(client) for client in anas])


async def test_a_provider_that_is_down_is_no_refusal_but_cannot_keep_access_open(org):
    ana, by_hand = await org.client("ana"), org.admin.with_key((await org.admin.create_key("ana")).key)
    async with org.rig.http() as http:
        back = await org.at_provider(http, await org.start(http), "ben")
        await org.rig.control(faults={"down": True})
        says(await http.get(back), "cannot be reached", 502)

    async def noticed():
        return (await org.state("ana")).problem

    assert "cannot be reached" in await eventually(noticed)
    assert (await works(ana), (await org.state("ana")).refused_at) == (True, None)

    await org.admin.set_sso(outage_minutes=0.02)
    await org.rig.control(faults={})
    await org.renewals("ana", 2)
    await org.rig.control(faults={"down": True})
    await stops(ana)
    assert not await works(by_hand)

    await org.admin.set_sso(outage_minutes=60)
    await org.rig.control(faults={})
    await org.renewals("ana")
    assert await works(ana)
    assert await works(by_hand)


async def test_the_janitor_works_while_a_provider_keeps_renewals_waiting(org):
    ana, ben = await org.client("ana"), await org.client("ben")
    held = (await org.rig.control(faults={"hang": True}))["held"]

    async def waiting():
        return (await org.rig.control())["held"] >= held + 2

    await eventually(waiting)
    question = await ana.ask(await start(ana, "bill"), "Who rounds?", components=["billing"], reply_seconds=1)
    assert question.state == "ROUTED"

    async def given_up():
        return (await ana.question(question.id)).state == "UNANSWERED"

    await eventually(given_up)
    await org.rig.control(faults={})
    await org.renewals("ben")
    assert await works(ben)


async def test_a_renewal_under_way_while_the_client_is_replaced_suspends_nobody(org):
    ben, another = await org.client("ben"), await org.rig.register(org.slug)
    held = (await org.rig.control(faults={"hang": True}))["held"]

    async def under_way():
        return (await org.rig.control())["held"] > held

    await eventually(under_way)
    await org.rig.control(faults={"keep": True})
    await org.admin.set_sso(**another)
    await org.rig.control(faults={})

    async def settled():
        account = await org.state("ben")
        return account.refused_at or "must sign in again" in (account.problem or "")

    await eventually(settled)
    assert await works(ben)


async def test_an_org_can_require_it_but_not_lock_itself_out(org):
    by_hand, ci = [await org.admin.create_key("ben", role=role) for role in ("ADMIN", "CI")]
    by_hand, ci = org.admin.with_key(by_hand.key), org.admin.with_key(ci.key)
    agent = by_hand.with_key((await by_hand.create_agent("helper")).key)
    with rejected("LOCK_OUT required"):
        await org.admin.set_sso(required=True)
    await org.admin.set_sso(admins=["ana"])
    ana = await org.client("ana", admin=True)
    await ana.set_sso(required=True)

    with pytest.raises(ApiError, match=f"requires single sign-on.*--org {org.slug}"):
        await by_hand.viewer()
    own = ana.with_key((await ana.create_key("ana")).key)
    orgs_agent = ana.with_key((await org.admin.create_agent("nightly")).key)
    assert all([await works(each) for each in (ana, own, ci, orgs_agent, org.admin)])
    with pytest.raises(ApiError, match="owner has never signed in"):  # Or disabling him would never stop it.
        await agent.viewer()
    bens_key = (await (await org.client("ben")).viewer()).key_id
    assert await works(agent)
    rotation = ana.rotate_key(key_id=bens_key, expires_at=datetime.now(UTC) + timedelta(hours=1))
    for useless in (ana.create_key("ben"), org.admin.create_key("ana"), rotation):
        with pytest.raises(Rejected, match="would not work"):
            await useless

    another = await org.rig.register(org.slug)
    for change in ({"admins": []}, another):
        with rejected("LOCK_OUT "):
            await ana.set_sso(**change)
    for undo in (ana.remove_sso(), ana.unlink_sso_account("ana")):
        with rejected("LOCK_OUT "):
            await undo
    with rejected("PROVIDER_FAILED clientSecret"):
        await ana.set_sso(client_secret="mistyped")

    former, org.admin = org.admin, ana.with_key((await org.admin.rotate_key()).key)
    assert await works(former)
    await org.admin.set_sso(**another)
    assert (await org.viewer("ana"))[1] == "ADMIN"
    words = ("database", "admin-key", org.slug, "--data-dir", org.rig.server.data_dir)
    way_back = ana.with_key((await asyncio.to_thread(mycelium, *words)).stdout.strip())
    await way_back.set_sso(required=False)
    assert await works(by_hand)


async def test_a_leavers_admin_key_does_not_inherit_the_recovery_keys_exemption(org):
    """That key is exempt from single sign-on, so it must never pass to a key that single sign-on has stopped."""
    recovery_id = (await org.admin.viewer()).key_id
    leaver = org.admin.with_key((await org.admin.create_key("ana", role="ADMIN")).key)
    await org.viewer("ana")
    await org.disable("ana")
    await stops(leaver)

    with rejected("LAST_ADMIN keyId"):
        await org.admin.revoke_key(recovery_id)
    heir = await org.admin.create_key("ben", role="ADMIN")
    await org.admin.revoke_key(recovery_id)

    org.admin = org.admin.with_key(heir.key)
    assert (await org.admin.key_by_id(heir.key_id)).is_recovery_key
    assert not await works(leaver)


async def test_wrong_settings_are_refused_with_their_cause(org):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.setblocking(False)
        for host in ("127.0.0.1", "127.1", "[::ffff:127.0.0.1]"):
            with rejected("PROVIDER_FAILED issuer") as caught:
                await org.admin.set_sso(issuer=f"https://{host}:{listener.getsockname()[1]}", client_secret="x")
            assert "at a private address" in str(caught.value)
        with pytest.raises(BlockingIOError):
            listener.accept()
    issuer = org.rig.issuer
    for change, error in [
        ({"issuer": issuer.replace("https", "http")}, "INVALID issuer"),
        ({"issuer": f"{issuer}/", "client_secret": "x"}, "PROVIDER_FAILED issuer"),
        ({"issuer": f"{issuer}/realm", "client_secret": "x"}, "PROVIDER_FAILED issuer"),
        ({"issuer": "https://localhost:port", "client_secret": "x"}, "PROVIDER_FAILED issuer"),
        ({"issuer": f"{issuer}/realm"}, "EMPTY clientSecret"),
        ({"client_id": "unknown", "client_secret": "x"}, "PROVIDER_FAILED clientSecret"),
        ({"admit_domains": ["*.example"]}, "INVALID admitDomains.0"),
        ({"group_teams": [{"group": "a", "team": "nope"}]}, "UNKNOWN_NAME groupTeams.0.team"),
    ]:
        with rejected(error):
            await org.admin.set_sso(**change)
    with refused("FORBIDDEN"):
        await (await org.client("ana")).sso()
    await org.admin.set_sso(**await org.rig.register(org.slug, refresh=False))
    says(await org.sign_in("ben"), "no refresh token")


async def exported(admin):
    export, lines, after = await admin.start_export(), [], None
    while not lines or after:
        page = await admin.export_page(export.export_id, after=after)
        lines, after = lines + page.lines, page.next_cursor
    await admin.end_export(export.export_id)
    return lines


async def test_secrets_stay_on_the_server_and_out_of_restores_and_copies(org, tmp_path):
    operator = org.admin.with_key(OPERATOR_KEY)
    await org.admin.set_sso(admins=["ana"])
    ana, ben = await org.client("ana", admin=True), await org.client("ben")
    await ana.set_sso(required=True)
    await org.disable("ben")
    await stops(ben)
    files = [org.rig.server.log, *org.rig.folder.glob("*.log"), *(org.rig.folder / "data").rglob("*.aof")]
    stored = b"".join(file.read_bytes() for file in files if file.exists())
    assert org.subject("ana").encode() in stored
    secrets = [org.application["client_secret"][:20], *(await org.rig.control())["tokens"][-20:]]
    assert [secret for secret in secrets if secret.encode() in stored] == []
    lines = await exported(org.admin)
    assert not [line for line in lines if '"Secret"' in line or "encrypted" in line]

    copy = operator.with_key((await org.admin.copy_org(f"{org.slug}-copy", OPERATOR_KEY)).admin_key)
    assert ((await copy.sso()).secret_missing, (await copy.sso()).required) == (True, False)
    assert await works(copy.with_key((await copy.create_key("ben")).key))

    await operator.delete_org(org.slug)
    restore = await operator.start_restore()
    await operator.continue_restore(restore, 1, lines)
    org.admin = operator.with_key((await operator.finish_restore(restore)).admin_key)
    assert [await works(each) for each in (org.admin, ana, ben)] == [True, True, False]
    async with org.rig.http() as http:
        says(await http.post(f"/sso/{org.slug}/start", headers={"origin": org.rig.url}), "client secret is missing")
    again = await command(
        org, tmp_path, org.admin.key, "sso", "set", "--new-secret", input=org.application["client_secret"]
    )
    assert again.returncode == 0, again.stderr
    assert await org.viewer("ana") == ("ana", "ADMIN", ["identity"])
