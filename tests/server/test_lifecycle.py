"""Starting and stopping: a start that fails says what to do, and a stop leaves nothing running."""

import asyncio
import re
import signal
import socket
import stat
import subprocess
import sys
from contextlib import AsyncExitStack, aclosing

import httpx
import pytest
import redis

from mycelium.adapters.client import Client, Unavailable
from mycelium.app.host import open_host
from mycelium.common.errors import StartupError
from mycelium.common.settings import Settings
from mycelium.graph import launch
from mycelium.graph.embedded import embedded_database
from mycelium.graph.format import FORMAT
from tests.support.company import Company, start, take
from tests.support.servers import (
    OPERATOR_KEY,
    OutsideDatabase,
    ServerProcess,
    eventually,
    mycelium,
    survivors,
    threaded_server,
)

INBOX = "subscription ($id: ID!) { inbox(sessionId: $id) { ... on ChangeAnnounced { notice { text } } } }"


def refusal(data_dir, *flags, **settings):
    """What a server that cannot start says."""
    ended = mycelium("serve", "--data-dir", data_dir, "--port", 0, *flags, **settings)
    assert ended.returncode == 1
    assert "Traceback" not in ended.stderr
    return ended.stderr


def host_refusal(data_dir, port=0):
    """The same for a fault that comes before any worker starts, without the seconds that a new process takes."""
    with pytest.raises(StartupError) as refused, open_host(Settings(data_dir=data_dir, port=port, database_url=None)):
        pass
    return str(refused.value)


def test_a_second_server_on_one_folder_is_refused_and_leaves_the_first_alone(tmp_path):
    with embedded_database(tmp_path) as url, redis.Redis.from_url(url) as first:
        engine = first.info()["process_id"]
        assert "Stop it, or choose another --data-dir" in refusal(tmp_path)
        assert first.info()["process_id"] == engine


def test_a_port_is_busy_even_while_its_server_is_still_loading(tmp_path):
    with open_host(Settings(data_dir=tmp_path / "first", port=0, database_url=None)) as loading:
        assert "Choose another --port" in host_refusal(tmp_path / "second", loading.socket.getsockname()[1])


def test_an_unreachable_database_is_named_without_its_password(tmp_path):
    password = "not-" + "for-logs"
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        said = refusal(tmp_path, database_url=f"redis://:{password}@127.0.0.1:{closed.getsockname()[1]}")
    assert "Check that MYCELIUM_DATABASE_URL names a running FalkorDB" in said
    assert password not in said


@pytest.mark.parametrize("workers", [1, 2])
def test_a_model_that_cannot_be_loaded(tmp_path, monkeypatch, workers):
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    said = refusal(tmp_path / "data", "--workers", workers, model_dir=tmp_path / "no-models")
    assert "set MYCELIUM_EMBEDDING_MODEL to a folder" in said


def test_an_engine_that_cannot_start_is_quoted_and_its_files_are_kept(tmp_path):
    with embedded_database(tmp_path):
        [log] = tmp_path.glob("database/*/*.incr.aof")
    log.write_text("damaged\n")
    said = host_refusal(tmp_path)
    assert "Bad file format" in said
    assert "MYCELIUM_DATABASE_URL" in said
    assert log.read_text() == "damaged\n"


def test_a_bad_setting_is_named(tmp_path):
    assert "MYCELIUM_WORKERS" in refusal(tmp_path, "--workers", 0)


def test_a_host_that_cannot_be_encoded(tmp_path):
    with pytest.raises(StartupError, match="--host"), open_host(Settings(data_dir=tmp_path, port=0, host="ü" * 100)):
        pass


async def test_data_that_this_server_cannot_read_is_refused(tmp_path):
    with embedded_database(tmp_path) as url, redis.Redis.from_url(url, decode_responses=True, protocol=2) as database:
        with threaded_server(tmp_path, database_url=url) as server:
            async with Client(server.url, OPERATOR_KEY) as operator:
                await Company.onboard(operator)
        [org] = database.keys("mycelium:*")
        for graph, change, advice in [
            (org, "MATCH (o:Org) SET o.embedding_model = 'another'", "'another'.*set MYCELIUM_EMBEDDING_MODEL back"),
            (org, f"MATCH (o:Org) SET o.format = {FORMAT + 1}", "The org .* Upgrade Mycelium"),
            ("mycelium", f"MATCH (r:Registry) SET r.format = {FORMAT + 1}", "The database .* Upgrade Mycelium"),
        ]:
            database.execute_command("GRAPH.QUERY", graph, change)
            with pytest.raises(StartupError, match=advice), threaded_server(tmp_path, database_url=url):
                pass


async def test_the_generated_operator_key_is_private_and_reused(tmp_path, caplog):
    caplog.set_level("INFO", "mycelium")
    folder = tmp_path / "data"
    with open_host(Settings(data_dir=folder, port=0, operator_key=None, database_url=None)):
        key = (folder / "operator.key").read_text().strip()
    assert stat.S_IMODE((folder / "operator.key").stat().st_mode) == 0o600
    assert stat.S_IMODE(folder.stat().st_mode) == 0o700
    with threaded_server(folder, operator_key=None) as server:
        async with Client(server.url, key) as operator:
            assert (await operator.create_org("acme", [{"name": "core"}])).admin_key
    assert str(folder / "operator.key") in caplog.text
    assert key not in caplog.text


@pytest.mark.parametrize("name", ["a b", "é%41#?\"'", "a long name " * 20])
def test_any_folder_can_hold_the_data(tmp_path_factory, name):
    folder = tmp_path_factory.mktemp("d") / name
    with threaded_server(folder) as server:
        assert httpx.get(f"{server.url}/health").status_code == 200
    assert list(folder.glob("database/*/*.aof"))


async def test_sigterm_with_an_open_subscription_leaves_nothing_behind(tmp_path):
    with ServerProcess(tmp_path / "data") as server:
        async with Client(server.url, OPERATOR_KEY) as operator:
            co = await Company.onboard(operator)
            speaker, listener = await start(co.ana, "Rotate keys"), await start(co.cy, "Bill", components=["billing"])
            await co.ana.announce(speaker, "auth", "New keys")
            family = server.descendants()
            assert server.engine_pid in [process.pid for process in family]
            async with aclosing(co.cy.subscribe(INBOX, {"id": listener})) as stream:
                await take(stream, 1)
                assert await asyncio.to_thread(server.stop) == 0
                with pytest.raises(Unavailable):
                    await take(stream, 1)
    assert survivors(family, patience=0) == []
    assert "ERROR" not in server.log.read_text()


async def test_workers_share_pushes_and_die_with_their_parent(tmp_path):
    with ServerProcess(tmp_path / "data", "--workers", "2", inbox_recheck=3600) as server:
        await server.wait_for_workers(2)
        family = server.descendants()
        workers = server.workers()
        assert len(workers) == 2
        async with AsyncExitStack() as stack:
            co = await Company.onboard(await stack.enter_async_context(Client(server.url, OPERATOR_KEY)))
            speaker, listener = await start(co.ana, "Rotate keys"), await start(co.cy, "Bill", components=["billing"])
            await co.ana.announce(speaker, "auth", "backlog")
            streams = []
            for other in workers:  # While one worker is paused, a new connection can only go to its twin.
                other.suspend()
                try:
                    streams.append(await stack.enter_async_context(aclosing(co.cy.subscribe(INBOX, {"id": listener}))))
                    await take(streams[-1], 1)
                finally:
                    other.resume()
            await co.ana.announce(speaker, "auth", "pushed")
            assert [await take(stream, 1) for stream in streams] == [[{"inbox": {"notice": {"text": "pushed"}}}]] * 2
            server.stop(signal.SIGKILL)
            assert await asyncio.to_thread(survivors, family) == []


async def test_a_worker_that_starts_during_a_database_outage_does_not_stop_one_that_serves(tmp_path):
    with OutsideDatabase(tmp_path / "database") as database:
        server = ServerProcess(tmp_path / "data", "--workers", "2", database_url=database.url)

        async def both_exist():
            return hasattr(server, "process") and len(server.workers()) == 2

        async def late_worker_has_failed():
            return re.search("Starting another|could not start", server.log.read_text())

        starting = asyncio.create_task(asyncio.to_thread(server.start))
        await eventually(both_exist)
        late = server.workers()[-1]
        late.suspend()
        try:
            await starting
            database.kill()
            late.resume()
            await eventually(late_worker_has_failed)
            assert "could not start" not in server.log.read_text()

            database.start()

            await server.wait_for_workers(2)
            server.wait_for_health()
        finally:
            server.stop()


def test_no_engine_starts_for_a_server_that_has_already_died():
    not_my_parent = "0"
    command = [sys.executable, "-I", launch.__file__, not_my_parent, sys.executable, "-c", "print('running')"]
    ended = subprocess.run(command, capture_output=True, text=True)
    assert (ended.stdout, ended.stderr) == ("", "The server ended before its engine started.\n")


def test_the_demo_runs_twice_on_one_folder_and_plays_its_story_once(tmp_path):
    for is_repeat in (False, True):
        ended = mycelium("demo", "--once", "--data-dir", tmp_path / "demo data")
        assert (ended.returncode, ended.stderr) == (0, "")
        assert "- [ ]" in ended.stdout
        assert "3 → 4 reuses" in ended.stdout
        assert ("a recording" in ended.stdout) == is_repeat
