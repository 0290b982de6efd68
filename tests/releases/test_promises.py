"""The two promises, held against every release: programs keep working, and stored data opens whole."""

import gzip
import json
import subprocess
import sys
import tarfile
from collections import Counter
from pathlib import Path

import httpx
import pytest
from graphql import DangerousChangeType, build_schema, find_breaking_changes, find_dangerous_changes

from mycelium.adapters.archive.transfer import restore
from mycelium.adapters.client import Client
from mycelium.graph.format import FORMAT
from mycelium.resolvers.root import schema
from tests.archive.orgs import AWKWARD, POOL, exported
from tests.releases.interfaces import LISTS, breaks
from tests.support.company import start
from tests.support.servers import OPERATOR_KEY, environment, threaded_server

RELEASES = sorted(path.parent for path in Path(__file__).parent.glob("*/schema.graphql"))
released = pytest.mark.parametrize("release", RELEASES, ids=lambda folder: folder.name)
NEW_DEFAULTS = {DangerousChangeType.ARG_DEFAULT_VALUE_CHANGE, DangerousChangeType.INPUT_FIELD_DEFAULT_VALUE_CHANGE}
EXCEPTIONS = {
    "1.0.0": {
        # Without `visibility`, a memory takes the narrowest audience of its session and its links.
        "schema.graphql": ["RememberInput.visibility has changed defaultValue from ORG to null."],
        "tools.txt": ["Gone: remember | visibility defaults to ORG"],
        "python.txt": ["Gone: adapters.client.Client.remember | visibility defaults to ORG"],
    }
}
"""The deliberate breaks, by release and interface. CHANGELOG.md gives the upgrade step for each.

These defaults changed too, and show in no interface. The test that holds each is named:

- Recall gives WEAK hits (memory/test_matching.py), and only the same question is settled (test_same_question.py).
- A claim against a confirmed fix is a proposal (test_succession.py), and plans coexist (test_several_plans.py).
- Listed receipts have no messages (memory/test_audience.py), and an unclosed `<private>` is refused (test_removals.py).
- A repository's first import needs `--yes`, `--visibility` or `--team` without a terminal (test_audiences.py).
- MCP may show an event twice (mcp/test_delivery.py), and refuses a call that could be of two runs (mcp/test_runs.py).
- The API refuses absolute paths (test_leases.py), and an empty key or address is an error (test_empty_variables.py).
- A key expires with its maker's (test_keys.py), and `/mcp` refuses a foreign `Origin` (test_keyless.py).
"""
CHANGED = {("Org", "dead_vectors"), ("Org", "format")}
"""The stored values that opening them is meant to change, by label and property."""


def excepted(release, interface):
    return EXCEPTIONS.get(release.name, {}).get(interface, [])


def schema_breaks(old, new):
    old, new = build_schema(old), build_schema(new)
    defaults = [c for c in find_dangerous_changes(old, new) if c.type in NEW_DEFAULTS]
    return [change.description for change in (*find_breaking_changes(old, new), *defaults)]


@released
def test_the_schema_has_no_breaking_change(release):
    assert schema_breaks((release / "schema.graphql").read_text(), schema.as_str()) == excepted(
        release, "schema.graphql"
    )


@released
@pytest.mark.parametrize("name", LISTS)
async def test_commands_tools_and_python_have_no_breaking_change(release, name):
    assert breaks((release / name).read_text().splitlines(), await LISTS[name]()) == excepted(release, name)


def test_the_checks_catch_a_break():
    assert RELEASES
    sdl = schema.as_str()
    assert schema_breaks(sdl, sdl.replace("  solution: String!\n", "  remedy: String!\n"))
    assert schema_breaks(sdl, sdl.replace("first: Int! = 5\n", "first: Int! = 6\n"))
    assert schema_breaks(sdl, sdl.replace("role: Role! = MEMBER", "role: Role! = ADMIN"))
    old = ["recall", "recall | --first", "recall | requires argument 1"]
    assert breaks(old, ["recall", "recall | --first", "ask | requires --to"]) == []
    assert breaks(old, ["recall", "recall | requires --to"]) == [
        "Gone: recall | --first",
        "New: recall | requires --to",
    ]


def facts(lines):
    """Every stored value, whatever number its node has in the file, but those that are meant to change."""
    rows = list(map(json.loads, lines))
    nodes = {row["id"]: row for row in rows if row["type"] == "node"}
    names = {id: (row["label"], row["properties"].get("id")) for id, row in nodes.items()}
    found = Counter()
    for row in rows:
        if row["type"] in ("node", "edge"):
            subject = (
                names[row["id"]] if row["type"] == "node" else (names[row["from"]], row["label"], names[row["to"]])
            )
            values = {"": True, "vector": row.get("vector")} | row["properties"]
            found.update(
                (subject, name, json.dumps(value))
                for name, value in values.items()
                if (row["label"], name) not in CHANGED
            )
    return found


@released
@pytest.mark.parametrize("stored_as", ["data folder", "export"])
async def test_stored_data_opens_whole_and_takes_new_work(release, stored_as, tmp_path):
    lines = gzip.decompress((release / "export.jsonl.gz").read_bytes()).decode().splitlines()
    keys = json.loads((release / "keys.json").read_text())
    if stored_as == "data folder":
        with tarfile.open(release / "data.tar.gz") as archive:
            archive.extraction_filter = getattr(tarfile, "data_filter", None)  # Python before 3.11.4 has none.
            archive.extractall(tmp_path)
        migrate = [sys.executable, "-m", "mycelium", "database", "migrate", "--data-dir", tmp_path, "--yes"]
        ran = subprocess.run(migrate, env=environment(), capture_output=True, text=True)
        assert f"has format {FORMAT}" in ran.stdout, ran.stderr
    with threaded_server(tmp_path) as server:
        async with Client(server.url, OPERATOR_KEY) as operator:
            if stored_as == "export":
                await restore(operator, lines)
            ana, admin = operator.with_key(keys["ana"]), operator.with_key(keys["admin"])

            assert facts(lines) - facts(await exported(admin)) == {}
            [recovery_key] = [key.id for key in (await admin.keys()).nodes if key.is_recovery_key]
            assert recovery_key == (await admin.viewer()).key_id
            [fix] = [hit for hit in (await ana.recall(POOL)).hits if hit.memory.solution == AWKWARD]
            assert fix.memory.status == "VERIFIED"
            nearest = {hit.memory.id: hit.relevance for hit in (await ana.recall(POOL, method="VECTOR_ONLY")).hits}
            assert nearest[fix.memory.id] < 0.99, "Its problem was amended, and the old one must match no more."
            everything = (await ana.memories()).nodes
            for name in ("status", "freshness", "project"):
                for value in {getattr(memory, name) for memory in everything} - {None}:
                    found = (await ana.memories(**{name: value})).nodes
                    assert found == [memory for memory in everything if getattr(memory, name) == value]
            assert fix.skipped[0].reason.endswith("It came back")
            assert (await ana.note("general", "plan")).text == "Second"
            [negotiation] = (await ana.negotiations()).nodes
            assert negotiation.plan.tasks
            [notice] = (await ana.notices(in_force_only=False)).nodes
            assert (await ana.notices(in_force_only=False, component=notice.component.name)).nodes == [notice]
            assert "NEGOTIATION_ENDED" in [item.kind for item in (await ana.activity(first=500)).nodes]
            assert "NegotiationEnded" in [event.type for event in (await ana.notifications()).nodes]
            lists = (ana.sessions, ana.questions, ana.notices, ana.handoffs, ana.leases, ana.attempts, admin.flags)
            for listing in (*lists, ana.rooms, ana.activity, admin.receipts, admin.keys, admin.org_history):
                await listing()
            kept = (await admin.receipts(access=True, kind="createKey")).nodes
            assert len(kept) == (await admin.receipts(accepted=True, kind="createKey")).total_count > 0
            assert (await admin.receipts(target=kept[0].targets[0])).nodes[-1] == kept[0]
            assert not (await admin.receipts(first=1, kind="remember")).nodes[0].access
            if stored_as == "data folder":
                [logged] = (await operator.with_key(keys["other"]).memories()).nodes
                assert logged.title == "Written after the export"
            fresh = await ana.remember(
                "Invoices round the wrong way", "Round each line", session_id=await start(ana, "Round")
            )
            assert (await ana.recall("rounding of invoices is wrong")).hits[0].memory.id == fresh.id

        for route, status in {"/": 200, "/health": 200, "/graphql": 200, "/mcp": 401, "/metrics": 401}.items():
            assert httpx.get(server.url + route, headers={"accept": "text/html"}).status_code == status
