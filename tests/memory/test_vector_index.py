"""A worker's vector index and vocabulary follow every write, and hidden or deleted phrasings crowd nothing out."""

import random
import shutil

import pytest

from mycelium.adapters.client import ApiError, Client
from mycelium.graph import Step, wire
from mycelium.org.registry import graph_of
from mycelium.search import candidates, vector_index, vocabulary
from mycelium.search.sketches import LOG_LENGTH
from tests.support.company import Company, imported, start
from tests.support.servers import OPERATOR_KEY, OutsideDatabase, eventually, threaded_server

# They share no word, so only the vector index can lead from one to the other.
STORED, ASKED = "Uploaded photos appear rotated by ninety degrees", "pictures that users send show up sideways"
OTHERS = [f"The {thing} {trouble}" for thing in ("ledger", "VPN", "printer") for trouble in ("hangs", "leaks", "dies")]

_SKIP = Step("test.skip_numbers", "MATCH (o:Org) SET o.last_phrasing = o.last_phrasing + $numbers")


@pytest.fixture(autouse=True)
def narrow_search(monkeypatch):
    """Makes a few memories take the path of a large org, and lets three stale entries hide the right one."""
    monkeypatch.setattr(candidates, "_NEAREST", 2)
    monkeypatch.setattr(candidates, "_PROPOSED", 1)
    monkeypatch.setattr(vector_index, "_SHORTLIST", 3)
    monkeypatch.setattr(vector_index, "_NUMBERS_AT_ONCE", 7)
    monkeypatch.setattr(vector_index, "_MANY", 12)


async def best(client):
    hits = (await client.recall(ASKED, first=1, method="VECTOR_ONLY")).hits
    return hits[0].memory.problem if hits else None


async def crowd(client, **options):
    return [(await client.remember(f"{ASKED} {n}", "Turn them.", **options)).id for n in range(3)]


async def stock(co):
    await co.admin.import_memories([imported(problem, problem) for problem in (*OTHERS, STORED)])


async def test_hidden_memories_crowd_out_nothing_and_are_found_by_those_who_may(co):
    await stock(co)
    await crowd(co.ana, visibility="PRIVATE")
    await crowd(co.cy, visibility="TEAM")

    assert await best(co.ben) == STORED
    assert (await best(co.ana)).startswith(ASKED)
    assert (await best(co.dee)).startswith(ASKED)


async def test_the_index_follows_any_order_of_writes(co):
    await stock(co)
    choose, near = random.Random(3), []
    for step in range(30):
        if len(near) < 5 and choose.random() < 0.45:
            visibility = choose.choice(["ORG", "TEAM", "PRIVATE"])
            near.append((await co.ana.remember(f"{ASKED} {step}", "Turn them.", visibility=visibility)).id)
        elif near and choose.random() < 0.5:
            await co.ana.forget(near.pop(choose.randrange(len(near))))
        elif near:
            await co.ana.amend(near.pop(choose.randrange(len(near))), problem=f"{choose.choice(OTHERS)} {step}")
        if choose.random() < 0.7:
            assert (await best(co.ana)).startswith(ASKED if near else STORED), step


async def test_a_worker_that_has_missed_removals_loads_its_index_anew(co, server, monkeypatch):
    monkeypatch.setattr(vector_index, "_NUMBERS_AT_ONCE", LOG_LENGTH)
    await stock(co)
    doomed = await crowd(co.ana)
    last = await co.ana.remember("The mail queue is full", "Drain it.")
    assert (await best(co.ana)).startswith(ASKED)

    for id in doomed:
        await co.ana.forget(id)
    graph = await server.run(graph_of(server.services, co.slug))
    await server.run(graph.do(_SKIP, numbers=LOG_LENGTH))
    await co.ana.forget(last.id)  # Drops the earlier removals from the log.

    assert await best(co.ana) == STORED


async def test_a_worker_notices_that_its_database_went_back_in_time(tmp_path):
    with (
        OutsideDatabase(tmp_path / "now") as database,
        threaded_server(tmp_path / "data", database_url=database.url) as server,
    ):
        async with Client(server.url, OPERATOR_KEY) as operator:
            co = await Company.onboard(operator)
            await co.admin.import_memories([imported(problem, problem) for problem in OTHERS])
            shutil.copytree(database.folder, tmp_path / "before")
            await crowd(co.ana, visibility="PRIVATE")
            await best(co.ana)

            database.kill()
            database.folder = tmp_path / "before"
            database.start()
            await eventually(lambda: is_served(co.ana))
            await co.ana.remember(STORED, "Read the EXIF data.")

            assert await best(co.ben) == STORED


async def is_served(client):
    try:
        return await client.viewer()
    except ApiError:
        return False


async def test_editing_a_note_sends_workers_only_the_terms_that_changed(co, monkeypatch):
    await stock(co)
    await co.ana.create_room("ops")
    await co.ana.write_note("ops", "rota", "The zebra hangs")
    await co.ana.recall(ASKED)
    await co.ana.write_note("ops", "rota", "The okapi hangs", expected_version=1)
    fetched, run = [], wire.run

    async def watched(graph, name, *rest, **options):
        rows = await run(graph, name, *rest, **options)
        fetched.extend(rows[0]["counts"].split()[::2] if name == "vocabulary.changes" else [])
        return rows

    async def scores():
        return [(hit.memory.id, hit.relevance) for hit in (await co.ana.recall("zebra okapi hangs")).hits]

    monkeypatch.setattr(wire, "run", watched)
    caught_up = await scores()
    assert sorted(fetched) == ["hang", "okapi", "rota", "zebra"]
    vocabulary._copies.clear()
    assert await scores() == caught_up


async def test_replaced_phrasings_never_take_the_place_of_a_distant_memory(co):
    edited = await co.ana.remember("The checklist", "Edit 0")
    await co.ana.remember(STORED, "Read the EXIF data.")
    for number in range(1, 8):
        await co.ana.amend(edited.id, solution=f"Edit {number}")
        for text in OTHERS[::2]:
            assert len((await co.ben.recall(text, first=2, method="VECTOR_ONLY")).hits) == 2, (number, text)


async def test_the_wordings_of_an_erased_person_leave_the_index(co):
    await stock(co)
    shared = await co.ana.remember("Images are displayed upside down", "Flip them.")
    session = await start(co.cy, "Secret", visibility="PRIVATE")
    await co.cy.report_outcome(shared.id, True, session_id=session, wordings=[f"{ASKED} {n}" for n in range(3)])
    assert await best(co.cy) == shared.problem

    await co.admin.change_org(people=[{"name": "cy", "retired": True}])
    await co.admin.erase_person("cy")
    await co.admin.change_org(people=[{"name": "cy", "retired": False}])

    assert await best(await co.client_for("cy")) == await best(co.ben)


async def test_a_term_that_is_used_again_outlasts_a_forget(co):
    memory = await co.ana.remember("The zebra hangs", "Feed it.")
    await co.ana.amend(memory.id, problem="The okapi hangs")
    await co.ana.amend(memory.id, problem="The zebra hangs")
    await stock(co)
    private = await co.ana.remember("Mine", "Alone", visibility="PRIVATE")

    async def relevance():
        return (await co.ben.recall("zebra dies", first=1)).hits[0].relevance

    before = await relevance()
    await co.ana.forget(private.id)
    vocabulary._copies.clear()
    assert await relevance() == before


async def test_texts_without_terms_are_stored_and_found_and_a_blank_one_is_not_embedded(co, server, monkeypatch):
    for text in ("???", "🔥", "the"):
        await co.ana.remember(text, "!")
        assert (await co.ben.recall(text, first=1, method="VECTOR_ONLY")).hits[0].memory.problem == text

    monkeypatch.setattr(server.services.embedder, "one", None)  # Some models have no vector for an empty text.
    assert (await co.ben.recall(" ")).hits == []
