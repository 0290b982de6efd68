"""Outside tools against a real server: Relay, with the app in `app/`, and the audit of GraphQL over HTTP."""

import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

HERE = Path(__file__).parent
SCHEMA = Path("schema/schema.graphql")

pytestmark = pytest.mark.skipif(
    not (HERE / "node_modules").is_dir() and not os.environ.get("CI"), reason="Needs `make relay`, and so npm."
)


def node(*arguments, cwd=HERE, **environment):
    """Run Node, and return what it printed. Relay and React warn on stderr, since NODE_ENV is not `production`."""
    environment["PATH"] = os.environ["PATH"]
    ran = subprocess.run(["node", *arguments], cwd=cwd, env=environment, capture_output=True, text=True, timeout=300)
    assert (ran.returncode, ran.stderr) == (0, ""), ran.stdout + ran.stderr
    return ran.stdout


async def test_the_whole_audit_passes(server, co):
    results = json.loads(node("audit.mjs", MYCELIUM_URL=server.url, MYCELIUM_KEY=co.ana.key))
    assert [result for result in results if result["status"] != "ok"] == []
    assert len(results) == 61


@pytest.fixture
def compiled(tmp_path):
    """A copy of this folder, in which the Relay compiler has run."""
    copy = shutil.copytree(HERE, tmp_path / "tests/relay", ignore=shutil.ignore_patterns("node_modules", "__*__"))
    (copy / "node_modules").symlink_to(HERE / "node_modules")
    (tmp_path / SCHEMA).parent.mkdir()
    shutil.copy(HERE.parents[1] / SCHEMA, tmp_path / SCHEMA)
    assert "[WARN]" not in node("node_modules/relay-compiler/cli.js", cwd=copy)
    return copy


async def test_the_app_pages_subscribes_and_refetches(server, co, compiled):
    oldest, *_ = [await co.ana.remember(f"Problem {number}", "Retry") for number in range(1, 6)]
    for name in ("ben", "cy", "dee"):
        await getattr(co, name).report_outcome(oldest.id, True, note=name)
    environment = {"MYCELIUM_URL": server.url, "MYCELIUM_KEY": co.ana.key, "OLDEST_MEMORY": oldest.id}
    printed = node("--require", "@babel/register", "journey.js", cwd=compiled, BABEL_DISABLE_CACHE="1", **environment)
    assert printed == "Paged the memories.\nPaged the reports.\nHeard of a change.\nRefetched a memory.\n"
