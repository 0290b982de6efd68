"""Addresses, TLS, lost answers and the check of an outside server's settings."""

import asyncio
import platform
import ssl
import subprocess
from contextlib import asynccontextmanager

import pytest

from mycelium.common import tasks
from mycelium.common.errors import StartupError, Unavailable
from mycelium.graph import Database, Step, Unscoped
from mycelium.graph.database import DatabaseError
from mycelium.graph.embedded import embedded_database
from tests.support.servers import OutsideDatabase, free_port, threaded_server
from tests.support.topologies import Relay, until

_ADD = Step("test.add_tick", "CREATE (:Tick)")
_NUMBERS = Unscoped("test.numbers", "UNWIND range(1, $count) AS number RETURN number")
_SLOW_ADD = Step("test.add_tick_slowly", "UNWIND range(1, 20000) AS n WITH count(n) AS done CREATE (:Tick)")
_TICKS = Unscoped("test.ticks", "MATCH (t:Tick) RETURN count(t) AS ticks")


@asynccontextmanager
async def opened(url):
    database = Database(url)
    try:
        yield database
    finally:
        await database.close()


@pytest.mark.parametrize(
    ("url", "advice"),
    [
        ("postgres://:hunter2@localhost", "one of the schemes"),
        ("redis://:hunter2@127.0.0.1:1,127.0.0.1:2", "several hosts need"),
        ("redis://me:hunter2/x@localhost", "Percent-encode"),
        ("redis://:hunter2@localhost?colour=red", "colour"),
        ("redis+cluster://me:hunter2/x@localhost", "Percent-encode"),
        ("redis+cluster://:hunter2@localhost:1,", "HOST:PORT"),
        ("redis+cluster://:hunter2@localhost:99999", "HOST:PORT"),
        ("redis+cluster://:hunter2@localhost/main", "no name"),
        ("rediss+cluster://:hunter2@localhost?ssl_cert_reqs=perhaps", "perhaps"),
        ("redis+sentinel://:hunter2@localhost", "must follow the hosts"),
    ],
)
def test_a_wrong_address_is_explained_without_its_password(url, advice):
    with pytest.raises(StartupError, match=advice) as refused:
        Database(url)
    assert "hunter2" not in str(refused.value)


async def test_a_write_whose_answer_is_lost_is_not_sent_again_over_tls(tmp_path):
    certificate, key = tmp_path / "certificate.pem", tmp_path / "key.pem"
    request = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1"
    await asyncio.to_thread(
        subprocess.run, [*request.split(), "-out", certificate, "-keyout", key], check=True, capture_output=True
    )
    context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    context.load_cert_chain(certificate, key)
    port = free_port()
    options = ("--cluster-enabled", "yes", "--cluster-port", free_port(), "--cluster-announce-port", port)
    with OutsideDatabase(tmp_path / "node", *options) as node:
        node.command("CLUSTER", "ADDSLOTSRANGE", 0, 16383)
        with (
            pytest.raises(StartupError, match=r"takes the scheme redis\+cluster"),
            threaded_server(tmp_path, database_url=node.url),
        ):
            pass
        until(lambda: node.command("CLUSTER INFO")["cluster_state"] == "ok")
        relay = Relay(node.port)
        async with await asyncio.start_server(relay, "127.0.0.1", port, ssl=context):
            for scheme in ("rediss", "rediss+cluster"):
                url = f"{scheme}://127.0.0.1:{port}?retry_on_timeout=true"
                async with opened(url) as untrusting:
                    with pytest.raises(Unavailable) as refused:
                        await untrusting.graph(scheme).do(_ADD)
                    assert "CERTIFICATE_VERIFY_FAILED" in str(refused.value.__cause__)
                async with opened(f"{url}&ssl_ca_certs={certificate}") as database:
                    [(_, snapshot)] = await database.snapshots()
                    assert b"".join([chunk async for chunk in snapshot]).startswith(b"REDIS")
                    relay.lose = b"Tick"
                    with pytest.raises(Unavailable):
                        await database.graph(scheme).do(_ADD)
                    assert await database.graph(scheme).read(_TICKS) == [{"ticks": 1}]
            await asyncio.gather(*relay.running)


async def test_each_setting_that_risks_data_is_named(tmp_path, caplog):
    async def warned(url):
        caplog.clear()
        async with opened(url) as database:
            await database.start_monitor()
        return {record.args[1].split()[0] for record in caplog.records if "at risk" in record.msg}

    with embedded_database(tmp_path / "data") as url:
        assert await warned(url) == set()
        async with opened(url) as embedded:
            await embedded.graph("clock").do(_ADD)
            await embedded.redis.execute_command("GRAPH.CONFIG", "SET", "TIMEOUT_MAX", 5000)
            with pytest.raises(DatabaseError, match="TIMEOUT_MAX"):
                await embedded.graph("clock").read(_TICKS)
        assert await warned(url) == {"TIMEOUT_MAX"}
    risky = {
        "appendonly": "no",
        "appendfsync": "everysec",
        "no-appendfsync-on-rewrite": "yes",
        "maxmemory-policy": "allkeys-lru",
        "replica-read-only": "no",
    }
    database = OutsideDatabase(tmp_path / "outside", *(word for name in risky for word in (f"--{name}", risky[name])))
    database.role += ["TIMEOUT_MAX", 1000, "RESULTSET_SIZE", 10_000]
    with database:
        database.command("ACL", "SETUSER", "default", "-graph.config", "-config", "-module")
        assert await warned(database.url) == {"CONFIG", "GRAPH.CONFIG", "MODULE"}
        database.command("ACL", "SETUSER", "default", "+config", "+module", "+graph.config|get")
        always = {*risky, "TIMEOUT_MAX"}
        assert await warned(database.url) == always | {"EFFECTS_THRESHOLD", "MAX_INFO_QUERIES", "RESULTSET_SIZE"}
        database.command("ACL", "SETUSER", "default", "+graph.config")
        assert await warned(database.url) == always


async def test_a_cap_on_rows_is_lifted_or_refused_and_never_cuts_a_result(tmp_path):
    database = OutsideDatabase(tmp_path / "outside")
    database.role += ["RESULTSET_SIZE", 10_000]
    with database:
        database.command("ACL", "SETUSER", "default", "-graph.config")
        async with opened(database.url) as restricted:
            graph = restricted.graph("clock")
            await graph.do(_ADD)
            assert len(await graph.read(_NUMBERS, count=9_999)) == 9_999
            with pytest.raises(Unavailable, match="cuts results at 10,000 rows"):
                await graph.read(_NUMBERS, count=10_001)
        database.command("ACL", "SETUSER", "default", "+graph.config")
        async with opened(database.url) as allowed:
            assert len(await allowed.graph("clock").read(_NUMBERS, count=10_001)) == 10_001


async def test_a_full_queue_delays_queries_and_runs_each_once(tmp_path):
    database = OutsideDatabase(tmp_path / "outside", "--appendfsync", "no")
    database.role += ["MAX_QUEUED_QUERIES", 2, "THREAD_COUNT", 1]
    with database:
        async with opened(database.url) as crowded:
            graph = crowded.graph("clock")
            await graph.do(_ADD)
            await asyncio.gather(*(each for _ in range(30) for each in (graph.do(_SLOW_ADD), graph.read(_TICKS))))
            assert await graph.read(_TICKS) == [{"ticks": 31}]
        assert "errorstat_Max" in database.command("INFO", "errorstats")  # The queue really was full.


def test_an_old_glibc_is_named_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(platform, "libc_ver", lambda: ("glibc", "2.31"))
    with pytest.raises(StartupError, match=r"needs glibc 2\.35.*has 2\.31"), embedded_database(tmp_path / "data"):
        pass
    assert not (tmp_path / "data").exists()


async def test_a_query_that_is_cancelled_leaves_its_reply_to_no_other(server):
    url = server.settings.database_url.get_secret_value()
    async with opened(f"{url}{'&' if '?' in url else '?'}max_connections=1") as database:
        graph = database.graph("mycelium")
        for steps in range(8):
            abandoned = asyncio.create_task(graph.read(_NUMBERS, count=500))
            waiting = asyncio.gather(*(graph.read(_NUMBERS, count=count) for count in (1, 2)))
            for _ in range(steps):
                await asyncio.sleep(0)
            await tasks.stop(abandoned)
            assert [len(rows) for rows in await waiting] == [1, 2]
