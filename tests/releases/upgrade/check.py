"""`make upgrade`: holds both promises against each release itself, installed from its commit.

`tests/releases/test_promises.py` does so against recorded samples, and is quick enough for every change.
"""

import gzip
import json
import re
import shutil
import signal
import subprocess
import sys
import tomllib
from pathlib import Path
from types import SimpleNamespace

import pytest
from graphql import build_schema

from mycelium.eval.process import ServerProcess
from tests.releases.upgrade.view import View
from tests.support.generated import ROOT
from tests.support.servers import OPERATOR_KEY, environment, survivors

pytestmark = pytest.mark.timeout(3600)

HERE = Path(__file__).parent
STILL = {"operator_key": OPERATOR_KEY, "janitor_interval": 86_400, "session_timeout": 86_400}
"""The settings of a server on which nothing falls due between two looks."""


def run(*command, cwd=None, **variables):
    ran = subprocess.run(command, cwd=cwd, env=environment() | variables, capture_output=True, text=True)
    assert ran.returncode == 0, ran.stdout + ran.stderr
    return ran.stdout


def mycelium(python, *words, **variables):
    return run(python, "-P", "-m", "mycelium", *words, **variables)


@pytest.fixture(scope="module", params=sorted(HERE.glob("*.toml")), ids=lambda file: file.stem)
def release(request, tmp_path_factory):
    folder, described = tmp_path_factory.mktemp("release"), tomllib.loads(request.param.read_text())
    run("git", "clone", "--no-checkout", ROOT, folder)
    run("git", "checkout", described["commit"], cwd=folder)
    run("make", ".venv/installed", f"PYTHON={sys._base_executable}", cwd=folder)
    schema = build_schema((folder / "schema/schema.graphql").read_text())
    return SimpleNamespace(**described, folder=folder, python=folder / ".venv/bin/python", schema=schema)


def everything(release, server, keys):
    """What each person is shown, by paths such as `sample/ana/memories/memory_1/title`."""
    return {
        f"{org}/{person}/{path}": value
        for org, people in keys.items()
        for person, key in people.items()
        for path, value in View(release.schema, server.url, key).facts.items()
    }


@pytest.fixture(scope="module")
def stored(release, tmp_path_factory):
    """What the release wrote: an export of each org, and its data after `kill -9` and after a clean stop."""
    folder = tmp_path_factory.mktemp("stored")
    server = ServerProcess(folder / "stopped", **STILL)
    server.python = release.python
    with server:
        filling = (release.python, HERE / "in_release/fill.py", server.url, folder)
        keys = json.loads(run(*filling, PYTHONPATH=str(release.folder)))
        for org, people in keys.items():
            as_admin = {"MYCELIUM_URL": server.url, "MYCELIUM_KEY": people["admin"]}
            mycelium(release.python, "export", folder / f"{org}.jsonl", **as_admin)
        shown = everything(release, server, keys)
        (folder / "shown.json").write_text(json.dumps({"keys": keys, "shown": shown}, indent=0))
        doomed = server.descendants()
        for process in doomed:  # Frozen first, so that none can tidy up on seeing another die.
            process.suspend()
        server.stop(signal.SIGKILL)
        for process in doomed:
            process.kill()
        assert not survivors(doomed)
        shutil.copytree(server.data_dir, folder / "killed", ignore=shutil.ignore_patterns("*.sock"))
        server.start()  # So that leaving this block stops it cleanly.
    return SimpleNamespace(folder=folder, keys=keys, shown=shown)


def test_the_sample_has_every_kind_of_node(release, stored):
    rows = [json.loads(line) for file in stored.folder.glob("*.jsonl") for line in file.read_text().splitlines()]
    recorded = (HERE.parent / release.version / "export.jsonl.gz").read_bytes()
    kinds = {row.get("label") for row in map(json.loads, gzip.decompress(recorded).splitlines())}
    assert {row.get("label") for row in rows} >= kinds


@pytest.mark.parametrize("source", ["stopped", "killed", "exported"])
def test_what_it_stored_is_shown_as_before(release, stored, source):
    data = stored.folder / source
    if source != "exported":
        mycelium(sys.executable, "database", "migrate", "--data-dir", data, "--yes")
    with ServerProcess(data, **STILL) as server:
        for file in stored.folder.glob("*.jsonl") if source == "exported" else []:
            mycelium(sys.executable, "restore", file, MYCELIUM_URL=server.url)
        shown = everything(release, server, stored.keys)
    (stored.folder / f"{source}.json").write_text(json.dumps(shown, indent=0))
    changed = {
        path: f"{before!r} became {shown.get(path, 'nothing')!r}"
        for path, before in stored.shown.items()
        if not is_kept(path, before, shown.get(path, "nothing"))
    }
    if source == "exported":
        changed = {path: how for path, how in changed.items() if not is_of_the_move(path, stored.shown)}
    assert not unexplained(changed, release.shown)


def test_its_own_tests_pass_against_this_server(release, tmp_path):
    """They run its command, hook, MCP server and Python client."""
    with ServerProcess(tmp_path / "data", operator_key=OPERATOR_KEY, rate_limit=0, janitor_interval=3600) as server:
        variables = {"LATER_SERVER": server.url, "OUTCOMES": tmp_path / "outcomes", "PYTHONPATH": HERE / "in_release"}
        command = (release.python, "-m", "pytest", "-p", "later_server", "--basetemp", tmp_path / "run", "-q")
        subprocess.run([*command, *release.suites], cwd=release.folder, env=environment() | variables)
    outcomes = json.loads((tmp_path / "outcomes").read_text())
    assert list(outcomes.values()).count("passed") > len(outcomes) / 2
    assert not unexplained({test: "failed" for test in outcomes if outcomes[test] == "failed"}, release.tests)


def test_the_changelog_has_each_exception(release):
    changelog = " ".join((ROOT / "CHANGELOG.md").read_text().split())
    assert [words for words in (*release.shown, *release.tests) if words not in changelog] == []


def is_kept(path, before, after):
    if isinstance(before, float):  # Scores fade by the second.
        return after == pytest.approx(before, rel=0.01)
    if path.endswith(("/detail", "/brief")) and before and after:  # Text for agents may say more than it did.
        words = iter(re.findall(r"\w+", after))
        return all(word in words for word in re.findall(r"\w+", before))
    return after == before


def is_of_the_move(path, shown):
    """A restore adds a key and a receipt to those lists, and an export cannot hold its own receipts."""
    if receipt := re.match(r".*/receipts/receipt_\w+", path):
        return "export" in shown[f"{receipt[0]}/mutation"].lower()
    return re.search(r"/(keys|receipts)(\(\)/totalCount)?$", path)


def unexplained(differences, exceptions):
    patterns = [pattern for listed in exceptions.values() for pattern in listed]
    lines = (f"{name}: {how}" for name, how in differences.items())
    return [line for line in lines if not any(re.search(each, line) for each in patterns)]
