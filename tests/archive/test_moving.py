"""An org leaves one server and arrives on another."""

import asyncio
import json
from datetime import timedelta

import pytest

from mycelium.adapters.archive.transfer import restore
from mycelium.adapters.client import Client, Rejected
from mycelium.graph.format import FORMAT
from mycelium.graph.labels import LABELS
from mycelium.org import drafts
from mycelium.org.archive import export, restore_batches
from tests.archive.orgs import (
    AWKWARD,
    JOB_FIX_UNDONE,
    POOL,
    STALLED,
    conflicting_work,
    contents,
    exported,
    fill,
    graphs,
    working_keys,
)
from tests.support.company import events, refused, rejected
from tests.support.servers import OPERATOR_KEY, threaded_server

pytestmark = pytest.mark.usefixtures("database_log")

ANSWERS = """
query($text: String!, $session: ID!) {
  recall(text: $text) { hits { relevance memory { id solution status } skipped { reason memory { id } } } }
  memories { nodes { id problem solution reuseCount lessons { text } supersedes { id } buildsOn { id } } }
  inbox(sessionId: $session) { nodes { __typename cursor brief } }
  org { slug people { nodes { name teams { name } } } }
}
"""


async def test_an_org_with_every_kind_of_node_is_the_same_on_another_server(co, server, tmp_path, monkeypatch):
    monkeypatch.setattr(export, "_NODES_ON_A_PAGE", 40)
    monkeypatch.setattr(export, "_EDGES_ON_A_PAGE", 16)
    monkeypatch.setattr(restore_batches, "_UNTAGGED_AT_ONCE", 50)
    monkeypatch.setattr("mycelium.adapters.archive.transfer._BATCH_BYTES", 20_000)
    ana, cy = await fill(co)
    await server.sweep(co.slug)
    before = await contents(server, co.slug)

    lines = await exported(co.admin)

    labels = {line["label"] for line in map(json.loads, lines) if line["type"] == "node"}
    labels.add("SlackMessage")  # Only a stand-in for Slack can cause one, so tests/slack moves it.
    labels |= {"Identity", "SsoConfig"}  # These need a provider, so tests/sso moves them.
    assert labels == set(LABELS) - {
        "LoginRequest",
        "PhrasingRemoval",
        "Secret",
        "SignIn",
    }  # These never leave the server.
    assert co.ana.key[-43:] not in "".join(lines)
    with threaded_server(tmp_path) as other:
        async with Client(other.url, OPERATOR_KEY) as operator:
            new = await restore(operator, lines)
            after = await contents(other, co.slug)
    [gone] = (row for row in map(json.loads, before - after) if row.get("labels") != ["Secret"])
    added = list(map(json.loads, after - before))
    [logged] = (row["n"] for row in added if row.get("labels") == ["Receipt"])
    assert (gone["labels"], new.keys_kept) == (["Org"], True)
    assert gone | {"n": gone["n"] | {"last_receipt": logged["position"]}} in added
    assert sorted(row.get("type") or row["labels"][0] for row in added) == ["HOLDS", "Key", "Org", "Receipt"]
    assert logged["mutation"] == "finishRestore"

    with threaded_server(tmp_path) as restarted:
        assert await contents(restarted, co.slug) == after
        async with Client(restarted.url, new.admin_key) as admin:
            assert (await admin.viewer()).role == "ADMIN"
            for person, session in ((co.ana, ana), (co.cy, cy)):
                asked = {"text": POOL, "session": session}
                answers = await admin.with_key(person.key).execute(ANSWERS, asked)
                assert answers == await person.execute(ANSWERS, asked)
                assert AWKWARD in [hit["memory"]["solution"] for hit in answers["recall"]["hits"]]
                assert answers["inbox"]["nodes"]
            moved = admin.with_key(co.ana.key)
            compared = await moved.compare_work(conflicting_work("new"))
            assert [each.kind for each in compared.encounters] == ["CONFLICT", "CONFLICT"]
            [draft] = (await moved.drafts()).nodes
            assert (draft.error, [anchor.path for anchor in draft.anchors]) == (STALLED, ["job.py"])
            [warning] = (await moved.check(JOB_FIX_UNDONE, branch="other")).warnings
            assert (await moved.check(JOB_FIX_UNDONE, branch="no-lock")).warnings == []
            [hit, *_] = (await admin.with_key(co.cy.key).recall(STALLED)).hits
            assert (hit.memory.id, hit.match) == (warning.subject_id, "SAME_ERROR")
            fresh = await moved.remember("Invoices round the wrong way", "Round each line")
            await moved.announce(ana, "auth", "We have moved")
            assert (await moved.recall("rounding of invoices is wrong")).hits[0].memory.id == fresh.id
            assert (await events(admin.with_key(co.cy.key), cy))[-1].notice.text == "We have moved"


async def test_an_export_is_one_moment_while_others_write(co, operator):
    async def write():
        while True:
            await co.ana.remember(f"Problem {len(written)}", "Restart it", components=["auth"])
            written.append(True)

    written = []
    await co.ana.remember("The first", "x")
    writer = asyncio.create_task(write())
    started = await co.admin.start_export()
    await co.ben.remember("Too late", "x")
    lines, page = [], await co.admin.export_page(started.export_id)
    while lines.extend(page.lines) or page.next_cursor:
        page = await co.admin.export_page(started.export_id, after=page.next_cursor)
    writer.cancel()

    copy = operator.with_key((await restore(operator, lines, slug=f"{co.slug}-2")).admin_key)
    problems = {memory.problem for memory in (await copy.memories(first=500)).nodes}
    assert problems == {"The first", *(f"Problem {n}" for n in range(len(problems) - 1))}
    assert sum(receipt.mutation == "remember" for receipt in (await copy.receipts(first=500)).nodes) == len(problems)


async def test_only_an_admin_of_the_org_exports_and_only_the_operator_restores(co, operator):
    started = await co.admin.start_export()
    stranger = operator.with_key((await operator.create_org(f"{co.slug}-2", [{"name": "a"}])).admin_key)
    for call in (co.ana.start_export(), co.ana.export_page(started.export_id), co.admin.start_restore()):
        with refused("FORBIDDEN"):
            await call
    with refused("NOT_FOUND"):
        await stranger.export_page(started.export_id)
    with refused("BAD_ARGUMENT"):
        await co.admin.export_page(started.export_id, after="nodes:-1")
    with rejected("NOT_FOUND restoreId"):
        await operator.finish_restore(started.export_id)
    receipts = [(r.mutation, r.accepted) for r in (await co.admin.receipts(first=2)).nodes]
    assert receipts == [("startExport", False), ("startExport", True)]


async def test_a_snapshot_does_not_outlive_what_is_forgotten(co, server):
    memory = await co.ana.remember("The xylophonequartz job fails", "x")
    started = await co.admin.start_export()

    await co.ana.forget(memory.id)
    await server.sweep(co.slug)

    assert not server.on_disk("xylophonequartz")
    with refused("NOT_FOUND"):
        await co.admin.export_page(started.export_id)


async def test_what_a_client_abandons_is_never_seen_and_is_cleaned_up(co, operator, server):
    lines, before = await exported(co.admin), await graphs(server)
    for _ in range(4):
        await co.admin.start_export()
    restore_id = await operator.start_restore(slug="abandoned")
    for _ in range(2):
        await operator.continue_restore(restore_id, 1, lines)
    with rejected("INVALID firstLine"):
        await operator.continue_restore(restore_id, 2, lines)
    assert len(await graphs(server) - before) == 4
    assert "abandoned" not in await server.run(server.registry.slugs())

    server.services.clock.advance(timedelta(minutes=61))
    await server.run(drafts.discard_abandoned(server.services))

    assert await graphs(server) <= before
    assert await co.ana.viewer()
    with rejected("NOT_FOUND restoreId"):
        await operator.finish_restore(restore_id)


async def test_old_keys_work_only_under_the_old_slug_and_only_if_wanted(co, operator):
    lines = await exported(co.admin)
    with rejected("DUPLICATE slug"):
        await restore(operator, lines)
    await operator.delete_org(co.slug)

    for options in ({"slug": f"{co.slug}-2"}, {"without_keys": True}):
        new = await restore(operator, lines, **options)
        assert (new.keys_kept, await working_keys(operator.with_key(new.admin_key))) == (False, 1)
        with refused("UNAUTHENTICATED"):
            await co.ana.viewer()


async def test_vectors_of_another_model_are_replaced(co, operator):
    await co.ana.remember(POOL, "Close cursors")
    lines = list(map(json.loads, await exported(co.admin)))
    for line in lines:
        if "embedding_model" in (facts := line.get("properties", line)):
            facts.update(embedding_model="tiny", embedding_dimension=2)
        if "vector" in line:
            line["vector"] = [1, 2]

    new = await restore(operator, map(json.dumps, lines), slug=f"{co.slug}-2")

    [hit] = (await operator.with_key(new.admin_key).recall("we run out of postgres connections")).hits
    assert hit.parts.semantic > 0.5


async def test_a_damaged_export_is_refused_with_its_line_and_leaves_nothing(co, operator, server):
    await co.ana.remember(POOL, "Close cursors")
    lines, before = await exported(co.admin), await graphs(server)
    memory, phrasing, org, edge = (
        next(n for n, line in enumerate(lines) if part in line)
        for part in ('"Memory"', '"Phrasing"', '"Org"', '"edge"')
    )
    faults = [
        (0, {"format": FORMAT + 1, "novel": 1}, "Upgrade Mycelium"),
        (memory, {"label": "Memory) DETACH DELETE n //"}, "does not know"),
        (edge, {"label": "LIKES"}, "does not know"),
        (edge, {"to": 999_999}, "the node 999999"),
        (memory, {"id": 0}, "must rise"),
        (memory, {"properties": {"a`b": 1}}, "name of a property"),
        (memory, {"properties": {"vector": 1}}, "name of a property"),
        (memory, {"properties": {f"p{n}": 1 for n in range(2001)}}, "names of properties"),
        *((memory, {"properties": {"a": value}}, "flat list") for value in ({}, [None], 2**63, "\0", 1e999)),
        (memory, {"properties": {"a": "\ud800"}}, "hex escape at column"),
        (phrasing, {"vector": [1, 2]}, "384 numbers"),
        (org, {"properties": {}}, "in this Org"),
        (len(lines) - 1, {"nodes": 1}, "counts 1 nodes"),
    ]
    cases = [
        ([*lines[:n], json.dumps(json.loads(lines[n]) | change), *lines[n + 1 :]], f"Line {n + 1}: .*{message}")
        for n, change, message in faults
    ]
    cases += [
        (lines[:-1], f"after line {len(lines) - 1}.*cut short"),
        ([*lines[:5], lines[5][:30]], "Line 6: it is not one whole JSON object"),
        ([lines[0], '{"type": "end", "nodes": 0, "nodes": 0}'], 'Line 2: .*duplicate key "nodes" at column'),
        (lines[1:], "Line 1: an export starts with its header"),
        (lines * 2, f"Line {len(lines) + 1}: it comes after"),
        (json.dumps(list(map(json.loads, lines)), indent=1).splitlines(), "Line 1: .*spread over several lines"),
        ([], "is empty"),
    ]
    for damaged, message in cases:
        with pytest.raises(Rejected, match=message):
            await restore(operator, damaged, slug="damaged")
        assert await graphs(server) == before
