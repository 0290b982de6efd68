"""Direct messages, from a real server to the stand-in for Slack."""

import asyncio
import json
import re
from contextlib import asynccontextmanager
from datetime import timedelta

import pytest

from mycelium.adapters.archive.transfer import restore
from mycelium.org.registry import Registry
from mycelium.slack.delivery import send_due
from mycelium.slack.web_api import SCOPES
from mycelium.upkeep import janitor
from tests.archive.orgs import exported
from tests.slack import stand_in
from tests.slack.stand_in import Stall, after_accepting, down, hanging_up, limited, refusing
from tests.support.company import Company, refused, rejected, start, team
from tests.support.linked_account import link_account
from tests.support.loopback import serving
from tests.support.rounds import OtherWorker
from tests.support.servers import OPERATOR_KEY, eventually, threaded_server

PUBLIC = "https://mycelium.example.com"
TEAMS = [team("identity", ["auth"], ["ana"]), team("payments", ["billing"], ["cy"])]
CY = "cy@example.com"
ISSUES = [{"name": "order", "options": ["schema first", "code first"]}]
LOOK_UP, OPEN, HISTORY, POST = "users.lookupByEmail", "conversations.open", "conversations.history", "chat.postMessage"
A_WHILE = timedelta(seconds=61)


@pytest.fixture(scope="module")
def slack():
    return stand_in.Slack()


@pytest.fixture(scope="module")
def server(slack, tmp_path_factory):
    with serving(slack.respond) as url, pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        with threaded_server(
            tmp_path_factory.mktemp("data"), slack_api_url=f"{url}/api/", public_url=PUBLIC
        ) as running:
            running.keep_log(False)
            yield running


class Acme(Company):
    """Ana has a live agent. Cy owns billing, which depends on Ana's auth, and has none."""

    @classmethod
    async def set_up(cls, operator, server, slack):
        co = await cls.onboard(operator, TEAMS, [{"component": "billing", "depends_on": "auth"}])
        co.server, co.workspace = server, stand_in.Workspace(server.now)
        slack.workspaces.append(co.workspace)
        co.workspace.add_user(CY)
        await co.admin.change_org(people=[{"name": "cy", "add_aliases": [CY]}])
        co.asker = await start(co.ana, "rotate the signing keys")
        await co.connect()
        return co

    async def connect(self):
        self.token = self.workspace.new_token()
        await self.admin.connect_slack(self.token)

    async def round(self, slug=None):
        """A round of a worker that has just started, and so remembers nothing."""
        caller = await self.server.run(Registry(self.server.services).janitor(slug or self.slug))
        await self.server.run(send_due(caller))

    async def sent(self, after=timedelta(), to=CY):
        """The blocks of each message that the account has after another round, as one text."""
        self.server.services.clock.advance(after)
        await self.round()
        return ["\n".join(block["text"]["text"] for block in post["blocks"]) for post in self.workspace.posts(to)]

    async def ask(self, text="Which currency do invoices use?", session=None):
        return await self.ana.ask(session or self.asker, text, components=["billing"], skip_memory=True)

    async def announce(self, text="Tokens lose the scope claim", session=None, severity="BREAKING", **options):
        return await self.ana.announce(session or self.asker, "auth", text, severity=severity, **options)

    async def negotiate(self, room="rollout", session=None, visibility="ORG", **options):
        """Cy's agent gets the turn, and ends without moving."""
        await self.ana.create_room(room, visibility=visibility)
        await self.ana.add_room_member(room, "cy")
        seats = [session or self.asker, await start(self.cy, "migrate the invoices")]
        given = {"room": room, "topic": "Order of the migration", "participants": seats, "issues": ISSUES}
        negotiation = await self.ana.open_negotiation(seats[0], **given, **options)
        await self.cy.end_session(seats[1])
        return negotiation

    async def give_mission(self, room, other, **options):
        await self.ana.create_room(room, **options)
        return await self.ana.start_mission(room, f"@ana @{other} settle the migration")


@pytest.fixture
async def co(operator, server, slack):
    return await Acme.set_up(operator, server, slack)


@asynccontextmanager
async def stalled(co, method, accepted=False):
    """Run a round until it is waiting for Slack to answer `method`."""
    stall = Stall()
    co.workspace.faults[method].append(after_accepting(stall) if accepted else stall)
    worker = asyncio.create_task(co.round())
    try:
        assert await asyncio.to_thread(stall.reached.wait, 60)
        yield worker
    finally:
        stall.release.set()
        await asyncio.wait([worker])
    assert worker.cancelled() or not worker.exception()


def test_the_manifest_has_just_the_scopes_that_the_calls_need():
    assert set(stand_in.MANIFEST["oauth_config"]["scopes"]["bot"]) == set().union(*stand_in.NEEDS.values()) == {*SCOPES}


async def test_each_kind_is_sent_once_with_its_link_by_several_workers(co):
    question, notice, negotiation = await co.ask(), await co.announce(), await co.negotiate()
    await co.announce("Logs move", severity="WARNING")
    assert (await co.cy.slack()).state == "CHECKING"
    await asyncio.gather(*(co.round() for _ in range(4)))
    assert sorted(await co.sent(after=A_WHILE)) == [
        "A breaking notice is waiting for you.\nana is changing auth: Tokens lose the scope claim\n"
        f"<{PUBLIC}/#/live?notice={notice.id}|Open it in Mycelium>",
        "A question is waiting for you.\nana asks: Which currency do invoices use?\n"
        f"<{PUBLIC}/#/live/questions/{question.id}|Open it in Mycelium>",
        "A turn in a negotiation is waiting for you.\nIn rollout: Order of the migration\n"
        f"<{PUBLIC}/#/rooms?negotiation={negotiation.id}|Open it in Mycelium>",
    ]
    status = await co.cy.slack()
    assert (status.state, status.workspace, status.my_addresses) == ("WORKING", "Acme", [CY])


async def test_a_live_agent_holds_messages_back_and_moving_events_repeat_none(co):
    agent = await start(co.cy, "tidy the changelog")
    await co.cy.start_session("a page of the console", receives_for_person=False)
    await co.ask(), await co.announce(), await co.negotiate()
    [turn] = await co.sent()  # It waits for the work of the session that ended, so this agent does not get it.
    assert turn.startswith("A turn")
    await co.give_mission("any-agent", "cy")
    assert await co.sent() == [turn]
    await co.cy.end_session(agent)
    assert len(await co.sent()) == 4
    await co.cy.end_session(await start(co.cy, "migrate the invoices"))
    await start(co.cy, "migrate the invoices")
    await co.server.later(timedelta(seconds=901), co.slug)
    assert len(await co.sent()) == 4


async def test_what_a_person_cleared_is_not_sent_and_still_reaches_their_agent(co):
    await co.ask()
    await co.cy.clear_notifications(all=True)
    await co.cy.acknowledge_notice((await co.announce()).id)
    await co.announce("Keys rotate")
    [sent] = await co.sent()
    assert "Keys rotate" in sent
    assert (await co.cy.inbox(await start(co.cy, "tidy the changelog"))).nodes[2].type == "ChangeAnnounced"


async def test_each_new_turn_gets_a_message(co):
    negotiation = await co.negotiate(protocol="alternating")
    for turns, (client, option) in enumerate([(co.ana, "schema first"), (co.cy, "code first")] * 2):
        choices, answered = [{"issue": "order", "option": option}], negotiation.proposal and negotiation.proposal.id
        negotiation = await client.propose(None, negotiation.id, choices, proposal_id=answered)
        assert len(await co.sent()) == turns // 2 + 1


async def test_what_stopped_waiting_during_an_outage_is_not_sent(co):
    question, notice = await co.ask(), await co.announce()
    await co.announce("Soon over", expires_at=co.server.now() + timedelta(seconds=30))
    await co.negotiate(turn_seconds=30)
    await co.negotiate("vault", visibility="PRIVATE")
    co.workspace.faults[LOOK_UP].append(down)
    assert await co.sent() == []
    await co.admin.answer(None, question.id, "Euros.")
    await co.ana.end_notice(notice.id)
    await co.ana.remove_room_member("vault", "cy")
    assert await co.sent(after=A_WHILE) == []
    await co.ask("Who approves refunds?")
    async with stalled(co, OPEN):
        await start(co.cy, "back at work")
    assert await co.sent(after=A_WHILE) == []


async def test_no_backlog_is_sent_when_the_org_or_the_person_turns_it_on(co):
    await co.admin.disconnect_slack()
    await co.ask(), await co.announce()
    await co.round()
    assert co.workspace.calls == []
    await co.connect()
    await co.cy.end_session(await start(co.cy, "pass through"))
    assert await co.sent() == []

    await (await co.client_for("cy", role="VIEWER")).set_slack_messages(False)
    await co.ask("Who approves refunds?")
    assert await co.sent() == []
    assert [(await each.slack()).enabled_for_me for each in (co.cy, co.ana, co.admin)] == [False, True, True]
    await co.cy.set_slack_messages(True)
    await co.ask("When does the month close?")
    await co.cy.set_slack_messages(True)
    [only] = await co.sent()
    assert "month close" in only


async def test_simulated_sessions_send_nothing(co):
    rehearsal = await start(co.ana, "a rehearsal", simulated=True)
    await co.ask(session=rehearsal), await co.announce(session=rehearsal), await co.negotiate(session=rehearsal)
    assert await co.sent() == []
    await co.ask()  # The same question, now from a real session too.
    assert len(await co.sent()) == 1


async def test_a_named_agents_owner_is_told_of_what_the_owner_may_see(co):
    agent = co.cy.with_key((await co.cy.create_agent("ledger-bot")).key)
    await start(co.cy, "the owner's own agent, which does not get the named agent's events")
    await co.give_mission("rollout", "ledger-bot")
    await co.give_mission("vault", "ledger-bot", visibility="PRIVATE")
    [only] = await co.sent()
    assert "waiting for your agent ledger-bot.\nIn rollout" in only
    with rejected("INVALID enabled"):
        await agent.set_slack_messages(False)
    await co.cy.set_slack_messages(False)
    await co.give_mission("later", "ledger-bot")
    assert await co.sent() == [only]


async def test_hidden_things_are_only_a_kind_and_a_link(co):
    await co.admin.change_org(people=[{"name": "ana", "teams": ["payments"]}])
    question = await co.ask("Is the layoff list final?", await start(co.ana, "plan", visibility="TEAM"))
    negotiation = await co.negotiate("project-nightjar", visibility="PRIVATE")
    assert await co.sent() == [
        f"A turn in a negotiation is waiting for you.\n"
        f"<{PUBLIC}/#/rooms?negotiation={negotiation.id}|Open it in Mycelium>",
        f"A question is waiting for you.\n<{PUBLIC}/#/live/questions/{question.id}|Open it in Mycelium>",
    ]
    assert not re.search("layoff|nightjar|migration|ana", json.dumps(co.workspace.posts(CY)))


async def test_nobodys_text_can_mention_link_or_unfurl(co):
    text = "<!channel> @here <@U1> <!subteam^S1> #general &lt;!here&gt; <https://a.example|pay> www.b.example \u202e\n"
    await co.admin.change_org(people=[{"name": "ana", "rename_to": "<!everyone>"}])
    await co.announce(text * 35)
    await co.round()
    [post] = co.workspace.posts(CY)
    *quoted, link = (block["text"] for block in post["blocks"])
    assert post["text"] == "A breaking notice is waiting for you."
    assert [post[option] for option in ("mrkdwn", "link_names", "unfurl_links", "unfurl_media")] == [False] * 4
    assert re.fullmatch(rf"<{PUBLIC}/#/live\?notice=\w+\|[\w ]+>", link["text"])
    assert {each["type"] for each in quoted} == {"plain_text"}
    assert "subteam" in quoted[1]["text"]
    assert not re.search(r"[<>\n\u202e]|[@#&]\w|://|\.example", quoted[1]["text"])


async def test_only_a_full_member_is_matched_and_admins_see_who_is_not(co):
    await co.ask()
    unfit = [{flag: True} for flag in ("deleted", "is_bot", "is_restricted", "is_ultra_restricted", "is_stranger")]
    unfit.append({"team_id": "T0OTHER", "enterprise_user": {"enterprise_id": "E0OTHER"}})
    problems, address = [], CY
    for number, fields in enumerate([None, *unfit]):
        former, address = address, f"cy{number}@example.com"
        if fields:
            co.workspace.add_user(address, **fields)
        await co.admin.change_org(people=[{"name": "cy", "remove_aliases": [former], "add_aliases": [address]}])
        await co.round()
        problems += [each.problem for each in (await co.admin.slack()).unreachable]
    words = ["No Slack account", "deactivated", "bot", "guest", "guest", "another organisation", "another organisation"]
    assert all(word in problem for word, problem in zip(words, problems, strict=True))
    assert [len((await each.slack()).unreachable) for each in (co.cy, co.ana)] == [1, 0]
    calls = list(co.workspace.calls)
    await co.sent(after=A_WHILE)
    assert co.workspace.calls == calls
    assert POST not in calls

    co.workspace.add_user("cy@sister.example", team_id="T0SISTER", enterprise_user={"enterprise_id": "E0ACME"})
    await co.admin.change_org(people=[{"name": "cy", "add_aliases": ["cy@sister.example"]}])
    assert len(await co.sent(to="cy@sister.example")) == 1
    assert (await co.admin.slack()).unreachable == []


async def test_someone_who_has_lost_access_gets_nothing(co):
    await link_account(co.server, co.slug, "cy", access_seconds=30)
    await co.ask()
    assert await co.sent(after=A_WHILE) == []
    await link_account(co.server, co.slug, "cy", access_seconds=3600)
    assert len(await co.sent()) == 1
    await co.announce()
    await co.admin.change_org(people=[{"name": "cy", "retired": True}])
    assert len(await co.sent()) == 1


async def test_an_address_can_move_to_another_person(co):
    with rejected("DUPLICATE people.0.addAliases.0", "INVALID people.0.removeAliases.0"):
        await co.admin.change_org(people=[{"name": "ana", "add_aliases": [CY], "remove_aliases": ["ana"]}])
    await co.admin.change_org(people=[{"name": "cy", "remove_aliases": [CY.upper()]}])
    await co.ask()
    assert await co.sent() == []
    assert "no e-mail address" in (await co.cy.slack()).unreachable[0].problem
    await co.admin.change_org(people=[{"name": "ana", "add_aliases": [CY]}])
    assert (await co.ana.slack()).my_addresses == [CY]


async def test_every_worker_waits_out_each_methods_retry_after(co):
    for sent, method in enumerate(["auth.test", LOOK_UP, OPEN, POST]):
        await co.announce(f"Change {sent}")
        co.workspace.faults[method].append(limited(40))
        assert len(await co.sent()) == sent
        calls = len(co.workspace.calls)
        assert len(await co.sent(after=timedelta(seconds=20))) == sent
        assert len(co.workspace.calls) == calls
        status = await co.admin.slack()
        assert (status.state, f"{method}: rate limited" in status.problem) == ("DELAYED", True)
        assert len(await co.sent(after=timedelta(seconds=21))) == sent + 1
    assert (await co.admin.slack()).state == "WORKING"


async def test_a_failed_post_is_repeated_only_if_slack_does_not_have_it(co):
    faults = [down, hanging_up, refusing("internal_error")]
    for number, fault in enumerate([*faults, *map(after_accepting, faults)]):
        await co.announce(f"Change {number}")
        co.workspace.faults[POST].append(fault)
        await co.round()
        assert len(await co.sent(after=A_WHILE)) == number + 1
    assert co.workspace.calls.count(POST) == 9


async def test_a_worker_that_dies_after_posting_causes_no_second_message(co):
    await co.ask()
    async with stalled(co, POST, accepted=True) as worker:
        worker.cancel()
    await co.announce()
    assert len(await co.sent()) == 2
    co.workspace.faults[HISTORY].append(limited(300))
    await co.sent(after=A_WHILE)
    await co.announce("A limit on reading holds up no other message")
    assert len(await co.sent(after=A_WHILE)) == 3
    assert co.workspace.calls.count(HISTORY) == 1
    assert len(await co.sent(after=timedelta(seconds=300))) == 3
    assert co.workspace.calls.count(HISTORY) == 4  # It was on the third page.


async def test_a_worker_that_was_overtaken_does_not_post(co):
    await co.ask()
    async with stalled(co, OPEN):
        assert len(await co.sent(after=A_WHILE)) == 1
    assert len(await co.sent()) == 1


async def test_a_refused_token_stops_the_calls_and_a_new_one_sends_what_was_missed(co):
    await co.round()
    co.workspace.tokens[co.token] = "token_revoked"
    await co.ask()
    await co.round()
    await co.announce()
    assert await co.sent(after=A_WHILE) == []
    assert co.workspace.calls == ["auth.test", LOOK_UP]
    assert "token_revoked" in (await co.admin.slack()).problem
    assert (await co.cy.slack()).model_dump(include={"state", "problem"}) == {"state": "STOPPED", "problem": None}

    co.workspace.scopes.remove("im:history")
    await co.connect()
    assert await co.sent() == []
    assert "lacks the scopes im:history" in (await co.admin.slack()).problem
    co.workspace.scopes.add("im:history")
    await co.connect()
    assert len(await co.sent()) == 2


async def test_a_silent_slack_delays_no_chore_request_or_other_org(operator, server, slack):
    server.reset()
    co, stall = await Acme.set_up(operator, server, slack), Stall()
    co.workspace.faults[LOOK_UP].append(stall)
    await co.ask()

    async def has_message():
        return other.workspace.posts(CY)

    try:
        async with OtherWorker(server) as worker:
            await worker.round()
            assert await asyncio.to_thread(stall.reached.wait, 60)
            server.services.clock.advance(timedelta(seconds=901))
            other = await Acme.set_up(operator, server, slack)
            await other.ask()
            await worker.round()
            assert "SESSION_ENDED" in [each.kind for each in (await co.ana.activity()).nodes]
            await eventually(has_message)
            assert co.workspace.calls == ["auth.test", LOOK_UP]
    finally:
        stall.release.set()


async def test_a_resting_org_is_visited_when_slacks_pause_ends(operator, server, slack, monkeypatch):
    server.reset()
    monkeypatch.setattr(janitor, "LONGEST_REST", timedelta(days=100))
    monkeypatch.setitem(vars(server.settings), "janitor_interval", 1)  # For announcements. Its own janitor sleeps on.
    co = await Acme.set_up(operator, server, slack)
    co.workspace.faults[POST].append(limited(300))
    await co.ask()
    assert await co.sent() == []

    async def has_message():
        return co.workspace.posts(CY)

    async with OtherWorker(server) as worker:
        await worker.round(server.now() + timedelta(seconds=10))
        await worker.until_all_rest()
        await worker.round(server.now() + timedelta(seconds=300))
        await eventually(has_message)


async def test_only_admins_connect_and_the_token_never_leaves(co, operator):
    with refused("FORBIDDEN"):
        await co.ana.connect_slack("xoxb-1-mine")
    for wrong in ("xoxp-1-a-users-token", "xoxb-1\r\nHost: elsewhere", ""):
        with rejected("INVALID token"):
            await co.admin.connect_slack(wrong)
    await co.announce()
    await co.round()
    await co.ask()
    lines = await exported(co.admin)
    assert all(text in "".join(lines) for text in ("slack.configured", '"SlackMessage"'))
    assert co.token not in "".join(lines)

    co.workspace.calls.clear()
    for new in (await co.admin.copy_org("copied", OPERATOR_KEY), await restore(operator, lines, slug="restored")):
        admin = co.admin.with_key(new.admin_key)
        await co.round(new.slug)
        assert (await admin.slack()).state == "STOPPED"
        await admin.connect_slack(co.token)
        await co.round(new.slug)
    assert co.workspace.calls == ["auth.test"] * 2
