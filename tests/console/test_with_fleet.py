"""A person in the console, among the demo's simulated agents."""

import re

import pytest
from playwright.async_api import expect

from mycelium.seed.company import HUMAN
from mycelium.seed.fleet import Fleet
from tests.support.servers import eventually


@pytest.mark.long
async def test_a_person_warns_answers_and_negotiates_with_the_fleet(tab, demo):
    warnings, person = [], demo.members[HUMAN]
    fleet = Fleet(demo.admin, warn=warnings.append)

    async def play_until(text):
        async def shown():
            await fleet.play_round()
            return await tab.page.get_by_text(text).count()

        await eventually(shown)

    while not (await person.questions(for_me=True)).nodes:
        assert fleet.rounds < 5, warnings
        await fleet.play_round()
    await tab.sign_in(person.key, "/inbox")
    await expect(tab.role("region", "Questions for me")).to_contain_text("Simulated")
    await tab.go("/live?component=postgres")
    feed = tab.role("region", "Activity").get_by_role("listitem")
    await expect(feed.filter(has_text=" asked ").first).to_contain_text("Simulated")
    await tab.press("Announce a change")
    await tab.fill("What changes", "Version 17")
    await tab.press("Announce", exact=True)
    await tab.sees(re.compile(r"^0 of [1-9]\d* acknowledged"))
    await fleet.play_round()
    await tab.sees(re.compile(r"^[1-9]\d* of \d+ acknowledged"))
    await expect(feed.filter(has_text="Version 17")).not_to_contain_text("Simulated")

    await person.create_room("quotes")
    await tab.go("/rooms/quotes")
    await tab.press("Give a mission")
    await tab.sees(re.compile("Simulated agents answer for felix, ingrid, mateo,"))
    await tab.fill("Mission", "@leilani @mateo keep fare quotes in Postgres or Redis?")
    await tab.press("Start negotiating")
    members = tab.role("region", "Members").get_by_role("listitem")
    await expect(members.filter(has_text="Simulated")).to_contain_text(["mateo"])
    await fleet.play_round()
    await tab.press("Nothing to add")
    await tab.press("Seal my preferences")
    await fleet.play_round()
    await tab.press("Accept")
    await play_until("Agreed by")
    await tab.role("checkbox", "Postgres or Redis").click()
    await play_until("2 of 2 tasks done")
    await fleet.leave()
    assert warnings == []
