"""What the embedded engine's supervisor does between one engine and the next."""

import logging
import time
from contextlib import suppress

import psutil
import pytest
import redis

from mycelium.graph.embedded import embedded_database
from tests.support.servers import survivors

SECRET = "ocarinaquartz"


def until(condition, pause=0.02):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with suppress(redis.ConnectionError):
            if found := condition():
                return found
        time.sleep(pause)
    pytest.fail("It never happened.")


def engine_of(client):
    return psutil.Process(until(lambda: client.ping() and client.info("server")["process_id"]))


def test_a_rewrite_that_was_cut_short_leaves_no_copy_of_the_data(tmp_path):
    """Such a copy would fill the disk, and keep text after it was forgotten."""
    with embedded_database(tmp_path) as url, redis.Redis.from_url(url) as client:
        client.mset(dict.fromkeys(map(str, range(20)), SECRET * 1000))
        client.config_set("rdb-key-save-delay", 500_000)
        engine = engine_of(client)
        client.bgrewriteaof()
        until(lambda: any(SECRET.encode() in file.read_bytes() for file in tmp_path.glob("database/temp-*")))
        [rewriter] = engine.children()
        rewriter.suspend()
        try:
            engine.kill()
            assert survivors([engine, rewriter]) == []
        finally:
            with suppress(psutil.NoSuchProcess):
                rewriter.kill()

        until(lambda: client.dbsize() == 20)
        client.flushall()
        client.bgrewriteaof()
        until(lambda: not client.info("persistence")["aof_rewrite_in_progress"])
    assert [file for file in tmp_path.rglob("*") if file.is_file() and SECRET.encode() in file.read_bytes()] == []


def test_a_copy_that_was_cut_short_leaves_no_dump(tmp_path):
    with embedded_database(tmp_path) as url, redis.Redis.from_url(url) as client:
        client.execute_command("GRAPH.QUERY", "org", "UNWIND range(1, 100000) AS n CREATE (:Memory {text: n})")
        engine = engine_of(client)
        copying = client.connection_pool.get_connection()
        copying.send_command("GRAPH.COPY", "org", "snapshot")
        until(lambda: list(tmp_path.glob("database/*.dump")), pause=0)
        engine.kill()
        assert survivors([engine]) == []
        until(client.ping)
        assert list(tmp_path.rglob("*.dump")) == []


def test_only_an_engine_that_fails_to_load_is_started_ever_more_slowly(tmp_path, caplog):
    def pauses():
        return [record.args[1] for record in caplog.records if "Starting another" in record.msg]

    with caplog.at_level(logging.ERROR), embedded_database(tmp_path) as url, redis.Redis.from_url(url) as client:
        for deaths in range(1, 5):
            engine = engine_of(client)
            time.sleep(0.3)  # The supervisor looks ten times a second.
            engine.kill()
            until(lambda: len(pauses()) == deaths)  # noqa: B023
        assert max(pauses()) <= 0.2

        engine = engine_of(client)
        [snapshot] = tmp_path.glob("database/appendonlydir/*.base.rdb")
        whole = snapshot.read_bytes()
        snapshot.write_bytes(whole[:20])
        engine.kill()
        until(lambda: max(pauses()) >= 0.4)
        snapshot.write_bytes(whole)
        assert until(client.ping)
