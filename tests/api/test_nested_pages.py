"""The paged lists of a memory's reports and of a room's sessions."""

from tests.support.company import start


async def test_a_memorys_reports_come_newest_first_without_hidden_notes(co):
    memory = await co.ana.remember("Login fails", "Clear the cookie")
    secret = await start(co.cy, "a secret", visibility="PRIVATE")
    await co.ben.report_outcome(memory.id, True, note="ben")
    await co.cy.report_outcome(memory.id, True, note="cy", session_id=secret)
    await co.dee.report_outcome(memory.id, False, note="dee")
    first = await co.ana.reports(memory.id, first=2)
    await co.eli.report_outcome(memory.id, True, note="eli")
    rest = await co.ana.reports(memory.id, first=2, after=first.page_info.end_cursor)
    assert [each.note for each in (*first.nodes, *rest.nodes)] == ["dee", None, "ben"]
    assert [(page.total_count, page.page_info.has_next_page) for page in (first, rest)] == [(3, True), (4, False)]


async def test_a_rooms_sessions_leave_out_hidden_ones_and_by_default_past_ones(co):
    await co.ana.create_room("hall")
    past, live = await start(co.ana, "fix login"), await start(co.ben, "paint the shed")
    hidden = await start(co.cy, "a secret", visibility="PRIVATE")
    for client, session in ((co.ana, past), (co.ben, live), (co.cy, hidden)):
        await client.join_room(session, "hall")
    await co.ana.end_session(past)

    async def listed(client, **options):
        page = await client.room_sessions("hall", **options)
        return [session.id for session in page.nodes], page.total_count

    assert await listed(co.ana) == ([live], 1)
    assert await listed(co.ana, live_only=False) == ([live, past], 2)
    assert await listed(co.cy, live_only=False, first=2) == ([hidden, live], 3)
