"""`mycelium database backup` and `restore`."""

import asyncio
import json
import shutil
import stat
from itertools import count

import pytest

from mycelium.adapters.client import Client
from tests.archive.orgs import POOL, contents
from tests.cli.shell import Shell
from tests.support.company import Company, team
from tests.support.servers import OPERATOR_KEY, OutsideDatabase, eventually, mycelium, threaded_server

TEAMS = [team("identity", ["auth"], ["ana"])]


async def test_a_backup_under_writes_is_one_moment_of_every_org(tmp_path):
    data, backup = tmp_path / ("too-long-for-a-socket" * 5), tmp_path / "backup"
    acknowledged = 0

    async def write_in_turn():
        nonlocal acknowledged
        for number in count():
            await orgs[number % 2].ana.post_message("log", str(number))
            acknowledged += 1
            await asyncio.sleep(0.01)

    async def writing():
        return acknowledged > 4

    with threaded_server(data) as server:
        async with Client(server.url, OPERATOR_KEY) as operator:
            orgs = [await Company.onboard(operator, TEAMS, [], slug) for slug in ("even", "odd", "quiet")]
            for co in orgs:
                await co.ana.create_room("log")
            memory = await orgs[2].ana.remember(POOL, "Close cursors")
            quiet = await contents(server, "quiet")
            writer = asyncio.create_task(write_in_turn())
            await eventually(writing)
            before = acknowledged
            made = await asyncio.to_thread(mycelium, "database", "backup", backup, "--data-dir", data)
            assert not writer.done()
            writer.cancel()
    assert made.stdout == f"Wrote {backup}. Orgs: even, odd, quiet.\n", made.stderr
    assert {stat.S_IMODE(path.stat().st_mode) for path in backup.iterdir()} == {0o600}
    assert stat.S_IMODE(backup.stat().st_mode) == 0o700
    assert not list(data.rglob("dump.rdb"))

    assert mycelium("database", "restore", backup, "--data-dir", tmp_path / "new").returncode == 0
    with threaded_server(tmp_path / "new") as server:
        assert await contents(server, "quiet") == quiet
        rows = [json.loads(row) for slug in ("even", "odd") for row in (await contents(server, slug)).elements()]
        numbers = sorted(int(row["n"]["text"]) for row in rows if row.get("labels") == ["Message"])
        assert numbers == list(range(len(numbers)))
        assert before <= len(numbers) <= acknowledged + 1
        assert len(numbers) == sum(row.get("n", {}).get("mutation") == "postMessage" for row in rows)
        async with Client(server.url, orgs[2].ana.key) as ana:
            assert [hit.memory.id for hit in (await ana.recall(POOL)).hits] == [memory.id]


async def test_whoever_holds_the_database_can_make_an_admin_key(tmp_path):
    with threaded_server(tmp_path) as server:
        async with Client(server.url, OPERATOR_KEY) as operator:
            co = await Company.onboard(operator, TEAMS, [], "acme")
            successor = await co.client_for("ana", role="ADMIN")
            await successor.change_org(people=[{"name": "org-admin", "retired": True}])

            def database(*words):
                return asyncio.to_thread(mycelium, "database", *words, "--data-dir", tmp_path)

            assert (await database("orgs")).stdout == "acme\n"
            assert "has: acme" in (await database("admin-key", "acne")).stderr
            admin = operator.with_key((await database("admin-key", "acme")).stdout.strip())
            viewer = await admin.viewer()
            assert (viewer.person.name, viewer.role) == ("org-admin", "ADMIN")
            assert "admin-key" in (await successor.keys()).nodes[0].label
            await admin.create_key("org-admin")


@pytest.mark.parametrize("diskless", ["yes", "no"])
def test_an_outside_server_is_backed_up_and_nothing_is_ever_half_written(tmp_path, diskless):
    shell, backup, new = Shell(tmp_path, ""), tmp_path / "backups/first", tmp_path / "new"

    def refusal(*words):
        return shell.error("database", *words)["message"]

    assert "There is no database in" in refusal("backup", backup, "--data-dir", new)
    options = ("--repl-diskless-sync", diskless, "--repl-diskless-sync-delay", 0)
    with OutsideDatabase(tmp_path / "outside", *options) as database:
        shell.environment["MYCELIUM_DATABASE_URL"] = database.url
        assert "holds no data" in refusal("backup", backup)
        database.command(
            "GRAPH.QUERY", "mycelium", "CREATE (:Registry {format: 1}), (:Entry {slug: 'a', graph: 'a', ready: true})"
        )
        shell("database", "backup", backup)
        assert "exists already" in refusal("backup", backup)
        assert "Cannot use" in refusal("backup", backup / "backup.json/below")
        database.command("ACL", "SETUSER", "default", "-sync")
        assert "'sync'" in refusal("backup", backup.with_name("second"))
        assert list(backup.parent.iterdir()) == [backup]
        assert "MYCELIUM_DATABASE_URL is set" in refusal("restore", backup)
    assert "not reachable" in refusal("backup", backup.with_name("second"))
    del shell.environment["MYCELIUM_DATABASE_URL"]

    for number, (name, damage, message) in enumerate(
        [
            ("shard-1.rdb", lambda data: data[:-1], "checksum"),
            ("backup.json", lambda data: data[:-9], "is damaged"),
            ("backup.json", lambda data: data.replace(b"shard-1", b"../shard-1"), "shards.0.file"),
        ]
    ):
        file = shutil.copytree(backup, tmp_path / f"damaged-{number}") / name
        file.write_bytes(damage(file.read_bytes()))
        assert message in refusal("restore", file.parent, "--data-dir", new)
        assert list(new.iterdir()) == []
    assert "not a backup" in refusal("restore", tmp_path, "--data-dir", new)
    manifest = backup / "backup.json"
    manifest.write_text(manifest.read_text(), encoding="utf-16", newline="\r\n")
    assert shell.json("database", "restore", backup, "--data-dir", new)["orgs"] == ["a"]
    assert "replaces none" in refusal("restore", backup, "--data-dir", new)
