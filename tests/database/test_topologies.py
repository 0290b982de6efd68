"""Two API workers on a cluster, and on a primary with a replica under Sentinel."""

import asyncio
import json
import signal
from contextlib import aclosing, asynccontextmanager

from mycelium.adapters.archive import transfer
from mycelium.adapters.client import Client
from mycelium.graph.engine import LOG_STATEMENTS_ONLY
from tests.archive.orgs import POOL, exported
from tests.support.company import Company, start, take, team
from tests.support.servers import OPERATOR_KEY, mycelium, threaded_server
from tests.support.topologies import cluster, once_available, sentinel, until, until_following

TEAMS = [team("identity", ["auth"], ["ana", "ben"])]


@asynccontextmanager
async def two_workers(folder, database):
    """Ana calls one and Ben the other. A subscription that misses its wake-up gets nothing."""
    settings = {"database_url": database.url, "inbox_recheck": 3600}
    with threaded_server(folder / "one", **settings) as one, threaded_server(folder / "two", **settings) as two:
        async with Client(one.url, OPERATOR_KEY) as operator:
            co = await Company.onboard(operator, TEAMS, [])
            async with Client(two.url, co.ben.key) as co.ben:
                co.speaker, co.listener = await start(co.ana, "a"), await start(co.ben, "b", components=["auth"])
                await co.ana.announce(co.speaker, "auth", "backlog")
                async with aclosing(co.ben.follow_inbox(co.listener)) as co.stream:
                    await take(co.stream, len((await co.ben.inbox(co.listener)).nodes))
                    yield operator, co


async def check_wake_up(co, text):
    heard = asyncio.create_task(take(co.stream, 1))
    await once_available(co.ben.viewer)
    await co.ana.announce(co.speaker, "auth", text)
    assert text in (await heard)[0].model_dump_json()


def holders(database, slug):
    for primary, replica in zip(database.primaries, database.replicas, strict=True):
        if any(name.startswith(f"mycelium:{slug}:") for name in primary.command("GRAPH.LIST")):
            return primary, replica
    return None


async def recalled(client):
    return {hit.memory.id for hit in (await client.recall(POOL)).hits}


async def teams(client):
    return {each["name"] for each in await client.directory("teams", "name")}


async def check_everything(operator, co, database):
    """Returns the id of a memory that `recalled` finds."""
    await check_wake_up(co, "before")
    kept = await co.ana.remember(POOL, "Close cursors")
    secret = await co.ana.remember("The marimbaquartz job fails", "x")
    primary, replica = holders(database, co.slug)
    until_following(replica, primary)
    for server in (primary, replica):
        server.command("SAVE")
        assert server.on_disk("marimbaquartz")
    await co.ana.forget(secret.id)
    until(lambda: not any(server.on_disk("marimbaquartz") for server in database.primaries + database.replicas))

    sandbox = co.admin.with_key((await co.admin.copy_org("sandbox", OPERATOR_KEY)).admin_key)
    restored = await transfer.restore(operator, await exported(sandbox), slug="restored")
    assert await recalled(sandbox) == await recalled(operator.with_key(restored.admin_key)) == {kept.id}
    await operator.delete_org("sandbox")
    assert not holders(database, "sandbox")
    until_following(replica, primary)
    return kept.id


async def check_promoted(co, server, kept):
    await once_available(
        lambda: co.ana.remember("Invoices round the wrong way", "Round each line", idempotency_key="k")
    )
    assert server.command("INFO")["role"] == "master"
    assert server.command("GRAPH.CONFIG", "GET", "EFFECTS_THRESHOLD")[1] == LOG_STATEMENTS_ONLY
    assert await once_available(lambda: recalled(co.ben)) == {kept}
    await check_wake_up(co, "after")
    assert server.command("KEYS", "telemetry{mycelium:*") == []


async def test_a_cluster_spreads_orgs_fails_over_and_is_restored_from_a_backup(tmp_path):
    with cluster(tmp_path, replicated=True) as database:
        async with two_workers(tmp_path, database) as (operator, co):
            kept = await check_everything(operator, co, database)
            slugs = [co.slug, "restored"]
            while len({holders(database, slug) for slug in slugs}) == 1:
                slugs.append(f"org-{len(slugs)}")
                await operator.create_org(slugs[-1], TEAMS, [])
            made = mycelium("database", "backup", tmp_path / "backup", "--json", database_url=database.url)
            assert json.loads(made.stdout or made.stderr)["orgs"] == sorted(slugs)

            primary, replica = holders(database, co.slug)
            primary.process.send_signal(signal.SIGSTOP)  # Unlike a death, a stall closes no connection.
            await check_promoted(co, replica, kept)

    (tmp_path / "again").mkdir()
    files = [tmp_path / f"backup/shard-{number}.rdb" for number in (1, 2, 3)]
    with (
        cluster(tmp_path / "again", replicated=False, snapshots=files) as database,
        threaded_server(tmp_path / "three", database_url=database.url) as server,
    ):
        async with Client(server.url, co.ana.key) as ana:
            assert await recalled(ana) == {kept}
        assert sorted(await server.run(server.registry.slugs())) == sorted(slugs)


async def test_a_failover_under_sentinel_loses_only_what_the_replica_had_not_received(tmp_path, caplog):
    with sentinel(tmp_path) as database:
        [primary], [replica] = database.primaries, database.replicas
        async with two_workers(tmp_path, database) as (operator, co):
            assert f"127.0.0.1:{primary.port}: min-replicas-to-write is 0" in caplog.text
            assert replica.command("GRAPH.CONFIG", "GET", "EFFECTS_THRESHOLD")[1] == LOG_STATEMENTS_ONLY
            kept = await check_everything(operator, co, database)

            replica.process.send_signal(signal.SIGSTOP)
            primary.command("CLIENT", "KILL", "TYPE", "replica")
            lost = await co.ana.remember("Acknowledged by the xylophonic primary alone", "x")
            assert primary.on_disk("xylophonic")
            await co.admin.change_org(teams=[{"name": "lost", "add": True}])
            assert await teams(co.ana) == {"identity", "lost"}
            primary.kill()
            replica.process.send_signal(signal.SIGCONT)

            elsewhere = co.ben.with_key(co.admin.key)
            await once_available(lambda: elsewhere.change_org(teams=[{"name": "kept", "add": True}]))
            assert await once_available(lambda: teams(co.ana)) == {"identity", "kept"}
            await check_promoted(co, replica, kept)
            assert await co.ana.memory(lost.id) is None

            primary.role += ["--replicaof", "127.0.0.1", replica.port]
            primary.start()
            until_following(primary, replica)
            until(lambda: primary.command("GRAPH.CONFIG", "GET", "EFFECTS_THRESHOLD")[1] == LOG_STATEMENTS_ONLY)
            until(lambda: not primary.on_disk("xylophonic"))

            # A primary that is demoted while it runs goes on taking writes for some seconds.
            until(lambda: any("ok" in each for each in database.sentinel.command("SENTINEL", "REPLICAS", "main")))
            caplog.clear()
            database.sentinel.command("SENTINEL", "FAILOVER", "main")
            until(lambda: caplog.text.count(f"{replica.port} is no longer a primary") == 2)
            await check_wake_up(co, "after the switchover")
            assert primary.on_disk("after the switchover")
