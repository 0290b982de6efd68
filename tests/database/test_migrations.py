"""The migration runner, with migrations that these tests supply."""

import asyncio
import json
import shutil
import signal
import subprocess
import sys
import threading
from types import SimpleNamespace

import pytest

from mycelium.adapters.archive import transfer
from mycelium.adapters.client import Client
from mycelium.common.errors import StartupError, Unavailable
from mycelium.graph import Database, Graph, Unscoped
from mycelium.graph.embedded import embedded_database
from mycelium.graph.exclusion import exclusively
from mycelium.graph.format import FORMAT
from mycelium.org.drafts import registry_graph
from mycelium.org.migrations import MIGRATIONS
from tests.archive.orgs import POOL, contents, exported
from tests.cli.shell import Shell
from tests.database import later
from tests.support.company import Company, rejected, team
from tests.support.generated import ROOT
from tests.support.servers import OPERATOR_KEY, environment, threaded_server

_TALLY = Unscoped("test.read_tally", "MATCH (r:Registry) RETURN r.tally AS tally")


@pytest.fixture(scope="module")
def old(tmp_path_factory):
    """A stopped data folder in this release's format, with one org and an export of it."""
    old = SimpleNamespace(folder=tmp_path_factory.mktemp("old"))

    async def fill(server):
        async with Client(server.url, OPERATOR_KEY) as operator:
            co = await Company.onboard(operator, [team("identity", ["auth"], ["ana"])], [], "acme")
            await co.ana.remember(POOL, "Close cursors")
            old.key, old.export, old.indexes = co.ana.key, await exported(co.admin), await indexes(server)

    with threaded_server(old.folder) as server:
        asyncio.run(fill(server))
    return old


@pytest.fixture
def data(old, tmp_path):
    return shutil.copytree(old.folder, tmp_path / "data")


@pytest.fixture
def migrate(data, tmp_path):
    return lambda *flags: Shell(tmp_path, "").run("database", "migrate", "--data-dir", data, *flags)


@pytest.fixture
def upgrade(monkeypatch):
    return lambda: later.install(monkeypatch.setattr, monkeypatch.setitem)


async def indexes(server):
    return {row for row in await contents(server, "acme") if '"types"' in row}


def refusal(folder):
    with pytest.raises(StartupError) as refused, threaded_server(folder):
        pass
    return str(refused.value)


def check_migrated(folder, old):
    async def check(server):
        async with Client(server.url, old.key) as ana:
            assert [hit.memory.solution for hit in (await ana.recall(POOL)).hits] == ["Close cursors +2 +3"]
        assert await indexes(server) == old.indexes
        assert await server.run(registry_graph(server.services).read(_TALLY)) == [{"tally": 1}]

    with threaded_server(folder) as server:
        asyncio.run(check(server))


def test_every_format_has_its_migration():
    assert sorted(MIGRATIONS) == list(range(2, FORMAT + 1))


def test_it_asks_backs_up_migrates_and_refuses_a_newer_format(old, data, migrate, upgrade, monkeypatch, tmp_path):
    assert f"already has format {FORMAT}" in migrate().stdout
    upgrade()
    assert "run `mycelium database migrate`" in refusal(data)
    assert f"{FORMAT + 1}: count; {FORMAT + 2}: mark" in migrate("--dry-run").stdout
    assert "Add --yes" in migrate().stderr
    assert "exists already" in migrate("--yes", "--backup-to", tmp_path).stderr
    with embedded_database(data):
        assert "in use by another Mycelium server" in migrate("--yes").stderr
    assert not (data / "backups").exists()

    backup = json.loads(migrate("--yes", "--json").stdout)["backup"]
    check_migrated(data, old)

    shell = Shell(tmp_path, "")
    shell("database", "backup", tmp_path / "newer", "--data-dir", data)
    monkeypatch.undo()
    assert "Upgrade Mycelium" in migrate("--yes").stderr
    assert "Upgrade" in shell.error("database", "restore", tmp_path / "newer", "--data-dir", tmp_path / "x")["message"]
    shell("database", "restore", backup, "--data-dir", tmp_path / "back")
    assert "already has" in shell("database", "migrate", "--data-dir", tmp_path / "back")


def test_it_resumes_after_kill_9(old, data, migrate, upgrade):
    for writes in (20, 75):  # Among the old indexes, and then among the new.
        words = [sys.executable, "-m", later.__name__, str(writes), "database", "migrate", "--data-dir", data, "--yes"]
        assert subprocess.run(words, env=environment(), cwd=ROOT, capture_output=True).returncode == -signal.SIGKILL
    assert "Upgrade Mycelium" in refusal(data)
    upgrade()
    assert "is not finished" in refusal(data)
    assert migrate("--yes").exit_code == 0
    assert len(list((data / "backups").iterdir())) == 1
    check_migrated(data, old)


def test_it_resumes_after_each_commit(old, data, tmp_path, upgrade, monkeypatch):
    """Each run is cut off at the first commit that no run before it has made."""
    upgrade()
    seen, commit = set(), Graph.commit

    async def once(graph, transaction):
        result = await commit(graph, transaction)
        if threading.current_thread() is not threading.main_thread():  # The shared server, which must live on.
            return result
        if (made := (graph.name, repr(transaction.compile()))) not in seen:
            seen.add(made)
            raise KeyboardInterrupt
        return result

    with embedded_database(data) as url, monkeypatch.context() as patch:
        patch.setattr(Graph, "commit", once)
        shell = Shell(tmp_path, "")
        shell.environment["MYCELIUM_DATABASE_URL"] = url
        while (ran := shell.run("database", "migrate", "--yes", "--without-backup")).exit_code:
            assert "Interrupted" in ran.stderr
    assert len(seen) >= 14
    check_migrated(data, old)


async def test_a_second_migration_waits_for_the_first_which_stops_if_it_loses_its_lock(data):
    command = [sys.executable, "-m", "mycelium", "database", "migrate", "--data-dir", data, "--yes"]
    with embedded_database(data) as url:
        database = Database(url)
        with pytest.raises(Unavailable):  # noqa: PT012
            async with exclusively(database, "migration", pytest.fail):
                pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
                env = environment() | {"MYCELIUM_DATABASE_URL": url}
                second = await asyncio.create_subprocess_exec(*command, env=env, **pipes)
                assert b"Another migration is running" in await second.stderr.readline()
                own = min(int(each["id"]) for each in await database.redis.client_list("pubsub"))
                await database.redis.client_kill_filter(own)
                await asyncio.Event().wait()
        assert b"already has format" in (await second.communicate())[0]
        await database.close()


async def test_an_older_export_goes_through_the_same_migrations(old, upgrade, tmp_path):
    upgrade()
    with threaded_server(tmp_path) as server:
        async with Client(server.url, OPERATOR_KEY) as operator:
            with rejected("DAMAGED "):
                await transfer.restore(operator, [x.replace('"name":"identity"', '"x":1') for x in old.export])
            older = [line.replace('"name":"identity"', '"title":"identity"') for line in old.export]
            assert older != old.export
            admin = operator.with_key((await transfer.restore(operator, older)).admin_key)
            [hit] = (await operator.with_key(old.key).recall(POOL)).hits
            assert hit.memory.solution == "Close cursors +2 +3"
            assert json.loads((await exported(admin))[0])["format"] == FORMAT + 2
