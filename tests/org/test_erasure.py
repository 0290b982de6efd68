import json
from datetime import timedelta

import pytest

from mycelium.graph.labels import LABELS, Access
from mycelium.upkeep import erasure
from tests.archive.orgs import JOB_FIX, JOB_FIX_UNDONE, conflicting_work, contents, exported, fill
from tests.support.company import imported, refused, rejected, run, start

pytestmark = pytest.mark.usefixtures("database_log")

WORD = "quokkaberry"
PRIVATE = {"visibility": "PRIVATE"}


async def keep_secrets(client):
    """Put WORD in everything that can be private to one person."""
    name = (await client.viewer()).person.name
    started = [
        await client.start_session(f"{WORD} plan", files=[f"{WORD}.py"], components=["auth"], **PRIVATE) for _ in "12"
    ]
    one, two = (each.session.id for each in started)
    shared = await client.remember(f"{name}'s printer jams", "Open the tray", session_id=one, visibility="ORG")
    await client.recall(f"{WORD} paper stuck in the printer", session_id=one)
    await client.report_outcome(
        shared.id, True, session_id=one, note=WORD, evidence=run() | {"command": WORD}, wordings=[f"{WORD} printer"]
    )
    await client.recall(f"{WORD} search", session_id=await start(client, "work in the open"))
    tried = await client.record_attempt(WORD, WORD, False, session_id=one, evidence=run(1) | {"command": WORD})
    await client.record_attempt(f"{WORD} again", WORD, False, session_id=one)
    fix = await client.remember(
        f"{WORD} fails",
        WORD,
        session_id=one,
        lessons=[{"kind": "TIP", "text": WORD}],
        attempt_ids=[tried.id],
        builds_on=[shared.id],
    )
    await client.amend(fix.id, solution=f"{WORD} more", reason=WORD)
    await client.report_outcome(fix.id, True, note=WORD)
    await client.flag_memory(fix.id, WORD)
    await client.forget((await client.remember(WORD, "In haste", external_id=WORD, **PRIVATE)).id)
    await client.save_draft(one, WORD, f"{WORD}Error: it broke", JOB_FIX)
    await client.complete_draft((await client.drafts()).nodes[0].id, WORD, **PRIVATE)
    await client.save_draft(one, WORD, f"{WORD}Error: it broke again", JOB_FIX_UNDONE)
    repeated = [warning.subject_id for warning in (await client.check(JOB_FIX_UNDONE)).warnings]
    await client.record_warnings(repeated, JOB_FIX_UNDONE, branch=WORD, session_id=one)
    await client.override_warning(repeated[0], WORD, JOB_FIX_UNDONE, branch=WORD, session_id=one)
    await client.ask(one, f"Who knows {WORD}?", skip_memory=True)
    await client.claim_files(two, [f"{WORD}/**"])
    for session in (one, two):
        work = conflicting_work(session)
        await client.report_work(session, work | {"branch": WORD, "files": [work["files"][0] | {"path": WORD}]})
    room = await client.create_room(f"{WORD}-{name}", mission=WORD, **PRIVATE)
    await client.post_message(room.name, WORD)
    await client.write_note(room.name, WORD, WORD)
    await client.write_note(room.name, WORD, f"{WORD} again", expected_version=1)
    [overlap] = [each for each in started[1].overlaps if {one, two} == {session.id for session in each.sessions}]
    talk = await client.open_negotiation(two, overlap_id=overlap.id)
    for session in (one, two):
        wishes = [{"issue": talk.issues[0].name, "ranking": talk.issues[0].options[:1]}]
        await client.state_preferences(session, talk.id, wishes, delegate=True)
    await client.hand_off(two, WORD, to_session_id=one)
    return shared


def nodes(lines):
    return [line for line in map(json.loads, lines) if line["type"] == "node"]


async def retire(co, name, retired=True):
    await co.admin.change_org(people=[{"name": name, "retired": retired}])


async def test_erasure_leaves_no_private_word_and_everything_that_was_shared(co, server):
    await fill(co)
    await co.admin.change_org(people=[{"name": "zed", "add": True}])
    await co.ben.remember("Ben's own trouble", "Ben's own fix", **PRIVATE)
    untouched = {node["properties"].get("id") for node in nodes(await exported(co.admin))}
    zed = await co.client_for("zed", role="ADMIN")
    agent = zed.with_key((await zed.create_agent("scribe")).key)
    shared = await keep_secrets(zed)
    await agent.remember(f"{WORD} of an agent", WORD, **PRIVATE)
    source = {"kind": "OTHER", "name": WORD, "project": f"example.com/{WORD}/notes"}
    await zed.import_memories([imported(WORD, WORD, source=source, revision=WORD)])
    await zed.set_import_audience(f"example.com/{WORD}/notes", **PRIVATE)
    await server.sweep(co.slug)
    for room, other in (("with-agent", "scribe"), ("with-ben", "ben")):
        await zed.create_room(room, **PRIVATE)
        await zed.add_room_member(room, other)
        await zed.post_message(room, WORD if other == "scribe" else "For Ben")
    with rejected("INVALID person"):
        await co.admin.erase_person("zed")
    await retire(co, "zed")
    with refused("FORBIDDEN"):
        await co.ana.erase_person("zed")
    before = nodes(await exported(co.admin))
    people = {node["properties"]["id"] for node in before if node["properties"].get("name") in ("zed", "scribe")}
    rooms = {node["properties"]["id"] for node in before if node["label"] == "Room" and WORD in str(node)}
    hidden = {node["label"] for node in before if node["properties"].get("scope") in people | rooms}
    assert {label for label, access in LABELS.items() if access is Access.BY_SCOPE} - hidden == {"Lease"}, (
        "Retiring ends leases."
    )
    assert server.on_disk(WORD)

    assert await co.admin.erase_person("zed")

    after = nodes(await exported(co.admin))
    assert [node for node in after if WORD in json.dumps(node)] == []
    assert [node for node in after if node["properties"].get("scope") in people | rooms] == []
    assert not server.on_disk(WORD)
    assert untouched <= {node["properties"].get("id") for node in after}
    assert (await co.ben.recall("the printer jams")).hits[0].memory.id == shared.id
    assert len((await co.ben.memory(shared.id)).outcomes) == 1
    assert "with-ben" in [room.name for room in (await co.ben.rooms()).nodes]
    await retire(co, "zed", False)
    back = await co.client_for("zed")
    assert WORD not in str([await back.recall(WORD), await back.activity(), await back.sessions()])


async def test_an_interrupted_erasure_is_finished_by_the_janitor(co, server, monkeypatch):
    for number in range(5):
        await co.ana.remember(f"{WORD} number {number}", f"Fix {number}", **PRIVATE)
    await co.ana.create_room("pair", **PRIVATE)
    await co.ana.add_room_member("pair", "ben")
    await co.ana.post_message("pair", "just between us")
    await retire(co, "ana")
    await retire(co, "ben")
    await server.later(timedelta(days=3), co.slug)
    monkeypatch.setattr(erasure, "_BATCH", 2)
    with monkeypatch.context() as patch:
        patch.setattr(erasure, "_WAIT_SECONDS", 0)
        assert not await co.admin.erase_person("ana")
    with rejected("BLOCKED "):
        await retire(co, "ana", False)

    await server.sweep(co.slug)

    left = "".join(await exported(co.admin))
    assert (WORD in left, "just between us" in left) == (False, True)
    assert await co.admin.erase_person("ben")
    assert "just between us" not in "".join(await exported(co.admin))
    await retire(co, "ana", False)


async def test_sealed_preferences_leave_a_shared_negotiation_once_it_has_ended(co, server):
    async def sealed():
        """The seats that have a ranking or a position in each negotiation."""
        stored = [row["n"] for row in map(json.loads, await contents(server, co.slug)) if "labels" in row]
        moves = [json.loads(node["move"]) for node in stored if "move" in node]
        seats = [seat for node in stored if "seats" in node for seat in json.loads(node["seats"])]
        ranked = sorted(move["seat"] for move in moves if move.get("issues"))
        assert ranked == sorted(seat["name"] for seat in seats if seat["position"])
        return ranked

    async def public_moves(talk):
        return await co.cy.execute("query($id: ID!) { negotiation(id: $id) { moves { kind seats } } }", {"id": talk.id})

    await co.ana.create_room("billing")
    talks = []
    for topic in ("rounding", "currency"):
        talk = await co.ana.start_mission("billing", f"@ana @cy decide on {topic}")
        for client, option in ((co.ana, "this"), (co.cy, "that")):
            talk = await client.raise_issues(None, talk.id, position=f"{topic}={option}")
        talks.append(await co.ana.respond(None, talk.id, talk.proposal.id, "ACCEPT"))
    ended, under_way = await co.cy.respond(None, talks[0].id, talks[0].proposal.id, "ACCEPT"), talks[1]
    await co.ana.join_room(await start(co.ana, "plan the next one"), "billing", position=f"name={WORD}")
    await retire(co, "ana")
    shown = await public_moves(ended)

    assert await co.admin.erase_person("ana")

    assert (await sealed(), await public_moves(ended)) == (["ana", "cy", "cy"], shown)
    assert WORD not in "".join(await exported(co.admin))
    assert (await co.cy.respond(None, under_way.id, under_way.proposal.id, "ACCEPT")).state == "AGREED"
    assert await sealed() == ["cy", "cy"]
