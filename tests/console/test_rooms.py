from urllib.parse import quote

from playwright.async_api import expect

from mycelium.negotiation import StatePreferences, Table, utility_of
from mycelium.resolvers import rooms
from mycelium.rooms import negotiation_start, referee_calls
from tests.console.administering import shown_key
from tests.console.browsing import MARKUP, key_of
from tests.negotiation.sitting import Ballots
from tests.support.company import events, start

STORE = {"name": "store", "options": ["redis", "postgres", "files"]}


async def latest(client):
    return (await client.negotiations(first=1)).nodes[0]


async def scores(client, stated):
    """Of the proposals, newest first, as the server reads this input of `statePreferences`."""
    document = "query($id: ID!) { negotiation(id: $id) { issues { name options } proposals { choices { option } } } }"
    talk = (await client.execute(document, {"id": stated["negotiationId"]}))["negotiation"]
    table = Table(issues=talk["issues"], seats=[])
    utility = utility_of(table, StatePreferences(seat="ana", issues=stated["issues"]))
    plans = [
        [issue.options.index(choice["option"]) for issue, choice in zip(table.issues, one["choices"], strict=True)]
        for one in reversed(talk["proposals"])
    ]
    return [f"{utility(plan):.0%}" for plan in plans]


def row(tab, heading):
    header = tab.role("rowheader", heading, exact=True)
    return tab.role("table", "Proposals").get_by_role("row").filter(has=header).get_by_role("cell")


async def test_a_person_sets_up_a_room_negotiates_live_and_ticks_off_the_plan(tab, co):
    name = "launch / 50% #1"
    await tab.sign_in(await key_of(co, "ana"), "/rooms")
    await tab.sees("No rooms yet")
    await tab.press("New room")
    await tab.fill("Name", name)
    await tab.press("Create room")
    await tab.sees("Nothing is being negotiated")

    await tab.press("Add", exact=True)
    await tab.fill("Person or agent", "nobody")
    await tab.press("Add member")
    await expect(tab.role("alert")).to_contain_text("nobody")
    await tab.press("Make a named agent")
    await tab.fill("Name", "reviewer")
    await tab.press("Make and add")
    await tab.sees("Copy this key now")
    await tab.page.keyboard.press("Escape")
    key = await shown_key(tab)
    reviewer = co.admin.with_key(key)
    await expect(tab.role("region", "Members")).to_contain_text("reviewer")
    assert key not in await tab.page.content()

    session = await start(reviewer, "Review the launch")
    await tab.role("textbox", "Message").press_sequentially("Ready, @rev")
    await expect(tab.role("option")).to_have_text(["reviewer"])
    await tab.page.keyboard.press("Enter")
    await tab.page.keyboard.type("now?\n")
    await expect(tab.role("log")).to_contain_text("Ready, @reviewer now?")
    [mention] = await events(reviewer, session, "Mentioned")
    await reviewer.post_message(name, MARKUP, reply_to_id=mention.message.id)
    await expect(tab.role("log")).to_contain_text(MARKUP)

    await tab.press("Give a mission")
    await tab.fill("Mission", "Move the session store.")
    await tab.press("@ana (you)")
    await tab.press("@reviewer")
    await tab.press("Start negotiating")
    await tab.sees("Gathering issues")
    talk = await latest(reviewer)
    await reviewer.raise_issues(None, talk.id, issues=[STORE])
    await tab.sees("postgres")
    await tab.fill("Issue 1", "migration")
    await tab.fill("Options for issue 1", "ana\nreviewer")
    await tab.press("Raise issues")

    await tab.press("Move migration up")
    await tab.press("Move postgres up")
    await tab.press("Rule out files")
    await tab.audit()
    async with tab.page.expect_request(lambda one: "mutation StatePreferences" in (one.post_data or "")) as sent:
        await tab.press("Seal my preferences")
    stated = (await sent.value).post_data_json["variables"]["input"]
    await tab.sees("All 6 possible plans")
    await reviewer.state_preferences(None, talk.id, [{"issue": "store", "ranking": ["redis", "postgres"]}])
    # She gets the issue that weighs 3/4, and her second of three options on the other.
    await tab.sees("By your ranking it scores 88%")
    await tab.fill("Reason", MARKUP)
    await tab.press("Reject")
    await expect(row(tab, "ana")).to_have_text(["Awaited", "Rejected"])
    await expect(tab.role("region", "Moves")).to_contain_text(MARKUP)
    await tab.page.reload()
    await expect(row(tab, "For you")).to_have_text(["100%", "88%"])
    assert await scores(reviewer, stated) == ["100%", "88%"]
    await tab.sees("The others' preferences stay sealed.")
    await tab.press("Accept")
    await tab.sees("Waiting for reviewer.")
    await reviewer.respond(None, talk.id, (await latest(reviewer)).proposal.id, "ACCEPT")
    await tab.sees("Agreed by ana, reviewer.")

    await tab.role("checkbox", "migration: ana").click()
    await tab.sees("1 of 2 tasks done")
    tasks = (await reviewer.room(name)).plan.tasks
    assert [(task.text, task.done) for task in tasks] == [("store: postgres", False), ("migration: ana", True)]
    await reviewer.complete_task(tasks[0].id)
    await tab.sees("2 of 2 tasks done")
    await tab.audit()

    await tab.role("link", "Notes", exact=True).click()
    await tab.sees("No notes yet")
    await reviewer.write_note(name, "decisions/store", MARKUP)
    await expect(tab.role("region", "decisions/store")).to_contain_text(MARKUP)
    await tab.audit()
    await tab.role("link", "Rooms", exact=True).click()
    await expect(tab.role("link", name)).to_have_attribute("href", f"#/rooms/{quote(name, safe='')}")
    await tab.audit()


async def test_an_offer_that_only_a_delegate_saw_is_not_taken_for_its_counter(tab, co):
    await co.ana.create_room("store")
    talk = await co.ana.start_mission("store", "@ana @ben, choose a store.", protocol="alternating")
    for client in (co.ana, co.ben):
        await client.raise_issues(None, talk.id, issues=[STORE])
    await co.ben.state_preferences(None, talk.id, [{"issue": "store", "ranking": ["redis"]}], delegate=True)
    talk = await co.ana.propose(None, talk.id, [{"issue": "store", "option": "postgres"}])
    await co.ana.propose(None, talk.id, [{"issue": "store", "option": "files"}], proposal_id=talk.proposal.id)
    await tab.sign_in(await key_of(co, "ana"), "/rooms/store")
    offers = ["ben offered proposal 2", "ana offered a plan", "ben offered proposal 1", "ana offered a plan"]
    await expect(tab.role("region", "Moves").get_by_role("listitem")).to_contain_text(offers)
    await expect(tab.role("region", "Moves")).to_contain_text("store: files")


async def test_a_person_chooses_a_plugin_and_casts_both_of_its_ballots(tab, co, monkeypatch):
    for module in (negotiation_start, referee_calls, rooms):
        monkeypatch.setattr(module, "protocols", lambda: {"ballots": Ballots()})
    await co.ana.create_room("store")
    await tab.sign_in(await key_of(co, "ana"), "/rooms/store")
    await tab.press("Give a mission")
    await tab.fill("Mission", "@ana @ben, choose a store.")
    await tab.role("combobox", "How they decide").select_option("ballots")
    await tab.press("Start negotiating")
    await tab.sees("Gathering issues")
    talk = await latest(co.ben)
    for client in (co.ana, co.ben):
        await client.raise_issues(None, talk.id, issues=[STORE])
    for ballot in (1, 2):
        await tab.sees(f"This round: Ballot {ballot} of 2")
        await co.ben.state_preferences(None, talk.id, [{"issue": "store", "ranking": ["redis"]}])
        await tab.press("Seal my preferences")
    await tab.sees("do you accept proposal 1?")


async def test_a_newcomer_takes_a_seat_and_counters_and_a_viewer_only_reads(tab, co):
    await co.ben.create_room("store")
    failed = await co.ben.start_mission("store", "@ben @cy, decide nothing.")
    for client in (co.ben, co.cy):
        await client.raise_issues(None, failed.id)
    await tab.sign_in(await key_of(co, "ana"), "/rooms/store")
    await tab.sees("Nobody raised an issue.")

    talk = await co.ben.start_mission("store", "@ben @cy, choose a store.", protocol="alternating")
    await tab.page.get_by_text("Take a seat").click()
    await tab.fill("Your position", "store=files")
    await tab.press("Join the negotiation")
    await tab.sees("Waiting for ben, cy.")
    for client in (co.ben, co.cy):
        await client.raise_issues(None, talk.id, issues=[STORE])
    await co.ben.propose(None, talk.id, [{"issue": "store", "option": "redis"}])
    await co.cy.respond(None, talk.id, (await latest(co.ben)).proposal.id, "ACCEPT")
    await tab.press("Counter")
    await tab.role("combobox", "store").select_option("postgres")
    await tab.press("Send offer")
    await expect(row(tab, "ana")).to_have_text(["Offered", "Countered"])
    await expect(row(tab, "ben")).to_have_text(["Awaited", "Offered"])
    assert [choice.option for choice in (await latest(co.ben)).proposal.choices] == ["postgres"]
    for client in (co.ben, co.cy):
        await client.respond(None, talk.id, (await latest(co.ben)).proposal.id, "ACCEPT")
    await tab.sees("Agreed by ben, cy, ana.")
    await expect(tab.role("mark")).to_have_text(["postgres"])

    await tab.press("Sign out")
    await tab.sign_in(await key_of(co, "eli", role="VIEWER"), "/rooms/store/negotiations")
    await expect(tab.role("heading", "store", level=1)).to_be_visible()
    await expect(tab.role("link", "decide nothing")).to_be_visible()
    await tab.audit()
    await tab.role("link", "choose a store").click()
    await tab.sees("Everyone's preferences stay sealed.")
    await expect(tab.role("checkbox", "store: postgres")).to_be_disabled()
    await expect(tab.role("button", "Give a mission")).to_have_count(0)
    await tab.go("/rooms/elsewhere")
    await tab.sees("There is no such room")


async def settle(co, talk, **decisions):
    """Ana and ben agree on these decisions."""
    issues = [{"name": name, "options": [option]} for name, option in decisions.items()]
    for client in (co.ana, co.ben):
        await client.raise_issues(None, talk.id, issues=issues)
    for client in (co.ana, co.ben):
        await client.state_preferences(None, talk.id, [], delegate=True)


async def test_each_plan_of_a_room_is_worked_and_one_is_renegotiated(tab, co):
    await co.ana.create_room("hall", visibility="TEAM")
    await settle(co, await co.ana.start_mission("hall", "@ana @ben: The database upgrade"), version="16", date="May")
    await settle(co, await co.ana.start_mission("hall", "@ana @ben: Lunch"), food="Pizza")
    await tab.sign_in(await key_of(co, "ben"), "/rooms")
    await tab.sees("0 of 3 tasks done, in 2 plans")
    await tab.sees("Team identity only")
    await tab.audit()

    await tab.role("link", "hall").click()
    upgrade, lunch = tab.role("region", "Plan: The database upgrade"), tab.role("region", "Plan: Lunch")
    await upgrade.get_by_role("checkbox", name="version: 16").click()
    await expect(upgrade).to_contain_text("1 of 2 tasks done")
    await lunch.get_by_role("checkbox", name="food: Pizza").click()
    await expect(lunch).to_contain_text("1 of 1 task done")
    await tab.sees("Team identity only")
    await tab.audit()

    await upgrade.get_by_role("button", name="Renegotiate").click()
    await expect(tab.role("textbox", "Mission")).to_have_value("@ana @ben: The database upgrade")
    await tab.audit()
    await tab.fill("Mission", "@ana @ben: The database upgrade, later")
    await tab.press("Start negotiating")
    await tab.sees("Gathering issues")
    await settle(co, await latest(co.ana), date="June")
    await expect(upgrade.locator("label")).to_have_text(["version: 16", "date: June"])
    await expect(upgrade).to_contain_text("1 of 2 tasks done")
    assert [plan.topic for plan in (await co.ana.room("hall")).plans] == ["The database upgrade, later", "Lunch"]
