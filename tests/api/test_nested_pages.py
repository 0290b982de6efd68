"""The paged lists of a memory's reports, a room's sessions, and the memories of people, teams and components."""

from tests.support.company import imported, start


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


async def test_one_parents_memories_come_from_the_index_and_go_on_where_a_batch_of_parents_ended(co):
    await co.admin.import_memories([imported(str(n), "Bug", "ana", components=["auth"]) for n in range(20)])
    await co.ana.remember("A secret", "Hush", components=["auth"], visibility="PRIVATE")
    await co.cy.remember("Invoices are late", "Wait", components=["billing"])
    page = "{ edges { cursor node { id } } }"
    for many, one, name in [
        ("people", "person", "ana"),
        ("teams", "team", "identity"),
        ("components", "component", "auth"),
    ]:
        batch = await co.ben.execute(f"{{ org {{ {many} {{ nodes {{ name memories {page} }} }} }} }}")
        [edges] = [each["memories"]["edges"] for each in batch["org"][many]["nodes"] if each["name"] == name]
        assert len(edges) == 20
        parent = f'{one}(name: "{name}")'
        query = f"query ($after: String) {{ org {{ {parent} {{ memories(first: 2, after: $after) {page} }} }} }}"
        for start_at, after in [(0, None), (8, edges[7]["cursor"]), (19, edges[18]["cursor"])]:
            alone = await co.ben.request(query, {"after": after}, trace=True)
            assert alone.data["org"][one]["memories"]["edges"] == edges[start_at : start_at + 2]
            assert f"{one}.memories.newest" in [each["name"] for each in alone.extensions["trace"]["queries"]]
