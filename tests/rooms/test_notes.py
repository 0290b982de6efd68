"""Room memory, through the API."""

import asyncio

import pytest

from mycelium.adapters.client import Rejected
from tests.support.company import refused, rejected

STYLE = "# API style\n\nWe paginate every list with opaque cursors, never with offsets.\n"
ASKED = "paginate lists with cursors or offsets?"


@pytest.fixture
async def ana(co):
    await co.ana.create_room("hall")
    return co.ana


async def recalled(client, text=ASKED):
    return [hit.memory.solution for hit in (await client.recall(text)).hits]


async def test_every_write_and_deletion_is_a_version(co, ana):
    await ana.write_note("hall", "status/now", "One")
    await co.cy.write_note("hall", "status/now", "Two", expected_version=1)
    assert (await ana.write_note("hall", "status/now", "Two", expected_version=2)).version == 2
    await ana.delete_note("hall", "status/now", expected_version=2)
    assert await ana.note("hall", "status/now") is None
    assert (await ana.notes("hall")).total_count == 0
    await ana.write_note("hall", "status/now", "Four")

    history = (await co.eli.note_history("hall", "status/now")).nodes
    assert [(v.version, v.text, v.deleted, v.author.name) for v in history] == [
        (4, "Four", False, "ana"),
        (3, None, True, "ana"),
        (2, "Two", False, "cy"),
        (1, "One", False, "ana"),
    ]


async def test_one_writer_wins_each_race_and_the_rest_learn_the_version(ana):
    for version in (0, 1):
        writes = [ana.write_note("hall", "log/x", f"{version} {n}", expected_version=version) for n in range(5)]
        results = await asyncio.gather(*writes, return_exceptions=True)
        [won] = [result for result in results if not isinstance(result, Rejected)]
        assert (await ana.note("hall", "log/x")).text == won.note.text
        assert sum(f"is {version + 1}." in str(r) and "VERSION_CONFLICT" in str(r) for r in results) == 4
    with rejected("VERSION_CONFLICT expectedVersion"):
        await ana.delete_note("hall", "log/x", expected_version=1)
    with rejected("NOT_FOUND key"):
        await ana.delete_note("hall", "log/y", expected_version=0)


async def test_a_key_is_a_safe_file_name(ana):
    paths = ["", "../x", "/etc/x", "a//b", "a/", ".git/config", "a\\b", "c:x", "a./b", "a /b", "a\nb", "a\u202eb"]
    names = ["NUL", "a/com1.txt", "GIT~1/x", "a.md", "a.MD/b", "é" * 101, "plan/tasks", "plan/Tasks", "Plan/x"]
    for key in paths + names:
        with rejected("INVALID key"):
            await ana.write_note("hall", key, "Text")
    for key in ["decisions", "decisions/v1.2", "mine/Meeting notes", "数据/cafe\u0301"]:
        await ana.write_note("hall", key, key)
        assert (await ana.note("hall", key)).text == key


async def test_names_that_differ_only_in_case_cannot_both_live(ana):
    await ana.write_note("hall", "Team/Rota", "Text")
    for key in ("Team/rota", "team/other"):
        with rejected("DUPLICATE key"):
            await ana.write_note("hall", key, "Text")
    await ana.delete_note("hall", "Team/Rota", expected_version=1)
    racing = [ana.write_note("hall", key, "Text") for key in ("team/rota", "TEAM/x", "tEAM/y")]
    await asyncio.gather(*racing, return_exceptions=True)
    assert (await ana.notes("hall")).total_count == 1


async def test_notes_are_paged_by_prefix(ana):
    for key in ("log/1", "status/1", "log/2", "log/3"):
        await ana.write_note("hall", key, key)
    first = await ana.notes("hall", prefix="log/", first=2)
    rest = await ana.notes("hall", prefix="log/", after=first.page_info.end_cursor)
    assert [note.text for note in first.nodes + rest.nodes] == ["log/3", "log/2", "log/1"]


async def test_search_goes_by_meaning_within_the_room_and_reads_to_the_end(ana):
    await ana.create_room("other")
    await ana.write_note("other", "context/food", "Lunch is served at noon.")
    await ana.write_note("hall", "decisions/a", STYLE)
    await ana.write_note("hall", "context/b", "The build uses make. " * 100 + "\n\nThe canteen serves lunch at noon.")
    await ana.write_note("hall", "context/c", "The office opens at nine.")

    hits = await ana.search_notes("hall", "where can I eat a midday meal")
    assert (hits[0].note.key, len(hits)) == ("context/b", 3)
    assert (await ana.search_notes("hall", "fetching results page by page"))[0].note.key == "decisions/a"
    assert [hit.note.key for hit in await ana.search_notes("hall", "lunch", prefix="dec")] == ["decisions/a"]


async def test_recall_finds_only_the_current_version(co, ana):
    await ana.write_note("hall", "decisions/api", STYLE)
    await co.ben.write_note("hall", "decisions/api", STYLE + "Pages hold 50.", expected_version=1)
    assert await recalled(co.eli) == [STYLE + "Pages hold 50."]
    await ana.delete_note("hall", "decisions/api", expected_version=2)
    assert await recalled(co.eli) == await ana.search_notes("hall", ASKED) == []


@pytest.mark.parametrize("visibility", ["ORG", "TEAM", "PRIVATE"])
async def test_a_room_can_keep_its_notes_out_of_recall(co, visibility):
    await co.ana.create_room("quiet", visibility=visibility, recallable=False)
    await co.ana.write_note("quiet", "decisions/api", STYLE)
    assert await recalled(co.ana) == []
    assert [hit.note.text for hit in await co.ana.search_notes("quiet", ASKED)] == [STYLE]


async def test_notes_are_as_hidden_as_their_room(co):
    await co.ana.create_room("ours", visibility="TEAM")
    await co.ana.write_note("ours", "decisions/api", STYLE)
    assert (await recalled(co.ben), await recalled(co.cy)) == ([STYLE], [])
    assert await co.cy.note("ours", "decisions/api") is None
    for read in (co.cy.notes("ours"), co.cy.search_notes("ours", ASKED), co.cy.note_history("ours", "decisions/api")):
        with refused("NOT_FOUND"):
            await read
    with rejected("UNKNOWN_NAME room"):
        await co.cy.write_note("ours", "decisions/api", "Mine", expected_version=1)


async def test_forgetting_erases_a_version_and_the_key_stays_usable(ana):
    await ana.write_note("hall", "log/x", "One")
    await ana.write_note("hall", "log/x", "Two", expected_version=1)
    second, first = (await ana.note_history("hall", "log/x")).nodes
    await ana.forget(first.memory.id)
    assert (await ana.note("hall", "log/x")).text == "Two"
    await ana.forget(second.memory.id)
    assert (await ana.note("hall", "log/x"), (await ana.notes("hall")).nodes) == (None, [])
    await ana.write_note("hall", "log/x", "Three")
    assert [version.text for version in (await ana.note_history("hall", "log/x")).nodes] == ["Three", None, None]


async def test_neither_amending_nor_learning_gets_around_the_room(co):
    await co.ana.create_room("quiet", recallable=False)
    await co.ana.write_note("quiet", "decisions/store", "Sessions move to Redis", expected_version=0)
    [memory] = (await co.ana.memories()).nodes

    with rejected("INVALID memoryId"):
        await co.ana.amend(memory.id, solution="Sessions stay")
    await co.cy.report_outcome(memory.id, True, wordings=["where do sessions move"])

    assert (await co.cy.recall("where do sessions move")).hits == []
