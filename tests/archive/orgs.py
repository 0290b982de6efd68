"""An org with every kind of node, and ways to look at one."""

import io
import json
from collections import Counter

from mycelium.adapters.archive import transfer
from mycelium.common.code.diff import between
from mycelium.common.code.footprint import of_file
from mycelium.gate.receipts import ITEMS_IN_A_NODE
from mycelium.graph import Unscoped
from mycelium.org.registry import graph_of
from mycelium.search import sketches
from tests.support.company import imported, run, start

POOL = "Postgres connection pool is exhausted under load"
AWKWARD = 'Zoë\'s "fix" `x` \\n $lines 😀 \u2028 }) DETACH DELETE n //\n\tsecond line'
PROJECT = "example.com/acme/shop"
STALLED = "LockTimeoutError: the nightly job waited too long for the export lock"
_JOB_FIX = of_file(between("job.py", "lock.acquire()", "lock.acquire(timeout=60)"))
JOB_FIX, JOB_FIX_UNDONE = ({"project": PROJECT, "files": [file.as_input()]} for file in (_JOB_FIX, _JOB_FIX.reversed()))

_NODES = Unscoped(
    "test.archive_nodes", "MATCH (n) RETURN labels(n) AS labels, properties(n) AS n, typeOf(n.vector) AS v"
)
_EDGES = Unscoped(
    "test.archive_edges",
    "MATCH (a)-[e]->(b) RETURN type(e) AS type, properties(e) AS e, properties(a) AS a, properties(b) AS b",
)
_INDEXES = Unscoped("test.archive_indexes", "CALL db.indexes() YIELD label, types RETURN label, types")


async def fill(co):
    """Returns the ids of Ana's session and Cy's."""
    ana = await start(co.ana, "Move sessions to Redis", files=["store.py"], components=["auth"])
    second = await co.cy.start_session("Add an audit log", files=["store.py"], components=["billing"])
    cy = second.session.id
    hired = [{"name": f"temp-{n}", "add": True, "teams": ["support"]} for n in range(ITEMS_IN_A_NODE // 2)]
    await co.admin.change_org(teams=[{"name": "support", "add": True}], people=hired)  # Too much for one receipt node.
    await co.admin.connect_slack("xoxb-1-made-up")
    await co.ben.set_slack_messages(False)
    source = {"kind": "OTHER", "name": "ticket 1", "project": PROJECT}
    await co.admin.import_memories([imported("ticket-1", "The nightly job stalls", source=source, revision="1")])
    await co.ana.forget((await co.ana.remember("Said in haste", "Nothing")).id)
    older = await co.ben.remember(POOL, "Restart it", components=["auth"])
    tried = await co.ana.record_attempt(POOL, "Raise the pool size", False, evidence=run(1))
    fix = await co.ana.remember(
        POOL,
        AWKWARD,
        session_id=ana,
        lessons=[{"kind": "TIP", "text": "Close cursors"}],
        attempt_ids=[tried.id],
        supersedes=[older.id],
        supersede_reason="It came back",
        effort_minutes=90,
    )
    await co.ana.remember(f"{POOL} on my laptop", "Mine alone", visibility="PRIVATE", builds_on=[fix.id])
    await co.ana.amend(fix.id, problem=f"{POOL}, at noon", reason="To be exact")
    await co.cy.recall("we run out of postgres connections", session_id=cy)
    await co.cy.report_outcome(fix.id, True, evidence=run())
    await co.ben.recall("Why are logins slow?", session_id=await start(co.ben, "Look at slow logins"))
    await co.cy.flag_memory(older.id, "Outdated")
    asked = await co.cy.ask(cy, "How are signing keys rotated?", components=["auth"], skip_memory=True)
    await co.ana.answer(ana, asked.id, "By a cron job")
    await co.ana.announce(ana, "auth", "Tokens change shape")
    await co.ana.claim_files(ana, ["src/**"])
    await co.ana.create_room("general")
    await co.ana.post_message("general", "Hello @eli")
    note = await co.ana.write_note("general", "plan", "First")
    await co.ana.write_note("general", "plan", "Second", expected_version=note.note.version)
    talk = await co.ana.open_negotiation(ana, overlap_id=second.overlaps[0].id)
    for client, session in ((co.ana, ana), (co.cy, cy)):
        wishes = [{"issue": "How to go on", "ranking": ["ana goes first"]}]
        await client.state_preferences(session, talk.id, wishes, delegate=True)
    await _fill_with_code(co, ana)
    for client, session in ((co.ana, ana), (co.cy, cy)):
        await client.report_work(session, conflicting_work(session))
    await co.client_for("dee")
    await co.client_for("ana")
    await co.cy.hand_off(cy, "Half done", to_person="dee")
    return ana, cy


def conflicting_work(checkout):
    block = {"first_line": 1, "last_line": 1, "gaps": "0123456789ab", "digest": checkout}
    files = [{"path": "store.py", "blocks": [block], "content": checkout}]
    return {"project": PROJECT, "checkout": checkout, "files": files}


async def _fill_with_code(co, session):
    """An imported fix with anchors, a draft that gives it an error's hash, and a warning with its override."""
    await co.ana.save_draft(session, "pytest", STALLED, JOB_FIX)
    await co.admin.anchor_imports(PROJECT, [{"external_id": "ticket-1", "files": JOB_FIX["files"]}], landed=True)
    [warning] = (await co.ben.check(JOB_FIX_UNDONE)).warnings
    await co.ben.record_warnings([warning.subject_id], JOB_FIX_UNDONE, branch="no-lock")
    await co.ben.override_warning(warning.subject_id, "The job has no lock now", JOB_FIX_UNDONE, branch="no-lock")


async def exported(admin):
    file = io.BytesIO()
    await transfer.download(admin, await admin.start_export(), file)
    return file.getvalue().decode().splitlines()


async def contents(server, slug):
    """Every node, edge and index, read without the export's help, less the sketches that a restore derives anew."""

    async def read():
        graph = await graph_of(server.services, slug)
        return [row for query in (_NODES, _EDGES, _INDEXES) for row in await graph.read(query)]

    rows = [row for row in await server.run(read()) if row.get("labels") != ["PhrasingRemoval"]]
    for row in rows:
        for node in (row[end] for end in ("n", "a", "b") if end in row):
            for name in sketches.DERIVED["Org"] + sketches.DERIVED["Phrasing"] * ("sketch" in node):
                node.pop(name, None)
    return Counter(json.dumps(row, sort_keys=True) for row in rows)


async def working_keys(admin):
    return sum(key.revoked_at is None for key in (await admin.keys()).nodes)


async def graphs(server):
    return set(await server.run(server.services.database.redis.keys()))
