"""The filters of the lists of sessions, overlaps, questions, notices and handoffs."""

from tests.support.company import refused, start
from tests.support.world import QUERIES


async def ids(page):
    page = await page
    assert page.total_count == len(page.nodes)
    return [node.id for node in page.nodes]


async def test_each_list_is_filtered_by_person_and_hides_what_the_caller_may_not_see(co):
    shared, hidden = await start(co.ana, "Rotate keys"), await start(co.ana, "Plan a party", visibility="PRIVATE")
    other = await start(co.cy, "Rework invoices")
    made = {"sessions": [hidden, shared], "questions": [], "handoffs": []}
    for session in (hidden, shared):
        made["questions"].append((await co.ana.ask(session, f"Does billing know {session}?")).id)
        made["handoffs"].append((await co.ana.hand_off(session, "Half done", to_person="ana")).id)
    await co.cy.ask(other, "Does auth cache?")
    await co.cy.hand_off(other, "Half done", to_person="dee")
    for name, (secret, open_to_all) in made.items():
        assert set(await ids(getattr(co.ana, name)(mine=True))) == {secret, open_to_all}
        assert await ids(getattr(co.cy, name)(person="ana")) == [open_to_all]
    assert await ids(co.cy.questions(component="billing")) == made["questions"][1:]
    assert await ids(co.cy.questions(person="ana", state="ANSWERED")) == []
    assert await ids(co.cy.sessions(person="ana", team="payments")) == []

    breaking = await co.ana.announce(None, "auth", "Tokens change", severity="BREAKING")
    mild = await co.cy.announce(other, "billing", "A new field")
    assert await ids(co.cy.notices(mine=True)) == [mild.id]
    assert await ids(co.cy.notices(person="ana")) == await ids(co.cy.notices(severity="BREAKING")) == [breaking.id]
    assert await ids(co.cy.notices(component="auth")) == [breaking.id]
    await co.ana.end_notice(breaking.id)
    assert await ids(co.cy.notices()) == [mild.id]
    assert await ids(co.cy.notices(in_force_only=False)) == [mild.id, breaking.id]


async def test_all_lists_read_a_person_and_an_empty_list_of_kinds_alike(co):
    ana = (await co.ana.remember("Totals are off", "Round once")).author.id
    with_person = {name: own for name, field in QUERIES.items() for own in {"person", "author"} & field.args.keys()}
    with_mine = {name for name, field in QUERIES.items() if "mine" in field.args}
    assert with_person.keys() ^ with_mine == {"receipts", "receiptLog", "rooms"}
    for name in with_person.keys() & with_mine:
        listing, person = getattr(co.ana, name), with_person[name]
        assert await listing(mine=True) == await listing(**{person: ana})
        for wrong in ({person: "nobody"}, {person: "ana", "mine": True}):
            with refused("BAD_ARGUMENT"):
                await listing(**wrong)
    for listing in (co.ana.activity, co.ana.notifications):
        with refused("BAD_ARGUMENT"):
            await listing(kinds=[])


async def test_a_notifications_own_cursor_continues_its_list(co):
    for name in ("hall", "den"):
        await co.ana.create_room(name)
        await co.ana.add_room_member(name, "ben")
    newer, older = (await co.ben.notifications()).nodes
    assert (await co.ben.notifications(after=newer.cursor)).nodes == [older]


async def test_overlaps_are_listed_while_both_sessions_are_live(co):
    async def pair(first, second, project, **options):
        place = {"project": project, "files": ["a.py"], "prompt": ""} | options
        session = await start(first, "One", **place)
        return session, (await second.start_session("Two", **place)).overlaps[0].id

    session, shared = await pair(co.ana, co.cy, "shop", components=["auth"])
    _, hidden = await pair(co.cy, co.dee, "bank", visibility="TEAM")
    assert await ids(co.cy.overlaps()) == await ids(co.cy.overlaps(mine=True)) == [hidden, shared]
    assert await ids(co.ana.overlaps()) == await ids(co.ana.overlaps(person="cy")) == [shared]
    assert await ids(co.cy.overlaps(project="bank")) == await ids(co.cy.overlaps(person="dee")) == [hidden]
    assert await ids(co.cy.overlaps(component="auth")) == await ids(co.cy.overlaps(session_id=session)) == [shared]

    await co.ana.end_session(session)
    assert await ids(co.ana.overlaps(person="cy")) == []
    assert await ids(co.ana.overlaps(live_only=False)) == [shared]
    assert await ids(co.cy.overlaps(live_only=False)) == [hidden, shared]
    assert await ids(co.cy.overlaps(live_only=False, component="auth", project="shop")) == [shared]


async def test_a_session_tells_its_branch_its_client_and_its_end(co):
    run = {"run_id": "one", "project": "shop"}
    session = await start(co.ana, "Rotate keys", branch="main", client="mcp", **run)
    await start(co.ana, "Rotate keys", branch="keys", client="codex", channel="HOOKS", **run)
    await start(co.ana, "Rotate keys", client="mcp", channel="HTTP_TOOLS", **run)
    seen = await co.ben.session(session)
    assert (seen.branch, seen.client, seen.state, seen.ended_at) == ("keys", "codex", "LIVE", None)

    ended = await co.ana.end_session(session, summary="Rotated them all.")
    assert (ended.state, ended.summary) == ("ENDED", "Rotated them all.")
    assert ended.ended_at > seen.seen_at
