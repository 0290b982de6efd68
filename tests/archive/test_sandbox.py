"""Copying an org, and deleting one."""

import asyncio

import pytest
from redis.asyncio import Redis

from mycelium.org.registry import Registry
from tests.archive.orgs import POOL, graphs, working_keys
from tests.support.company import Company, events, refused, rejected, start
from tests.support.servers import OPERATOR_KEY

pytestmark = pytest.mark.usefixtures("database_log")


async def test_a_copy_has_the_memories_and_nothing_crosses_afterwards(co, server, listener):
    speaker = await start(co.ana, "rotate the signing keys")
    private = await co.ana.remember(POOL, "Mine", visibility="PRIVATE")
    shared = await co.ana.remember(POOL, "Ours")
    await co.client_for("ben")

    new = await co.admin.copy_org(f"{co.slug}-sandbox", OPERATOR_KEY)

    admin = co.admin.with_key(new.admin_key)
    assert ((await admin.org()).slug, await working_keys(admin)) == (new.slug, 1)
    for key in (co.ana.key.replace(co.slug, new.slug), new.admin_key.replace(new.slug, co.slug)):
        with refused("UNAUTHENTICATED"):
            await admin.with_key(key).viewer()
    ana, ben = [admin.with_key((await admin.create_key(name)).key) for name in ("ana", "ben")]
    assert {hit.memory.id for hit in (await ana.recall(POOL)).hits} == {private.id, shared.id}

    address = server.settings.database_url.get_secret_value()
    async with Redis.from_url(address, decode_responses=True) as database, database.pubsub() as wire:
        await wire.psubscribe("*")
        await wire.get_message(timeout=30)
        await ana.announce(speaker, "auth", "Only in the sandbox")
        woken = set((await wire.get_message(timeout=30))["data"].split())
    assert {channel for channel in woken if listener in channel} == {f"{new.slug}/{listener}"}
    await ana.forget(shared.id)
    await co.ana.remember("Invoices round the wrong way", "Round each line")

    assert len(await events(ben, listener, "ChangeAnnounced")) == 1
    assert await events(co.ben, listener, "ChangeAnnounced") == []
    assert (await co.ana.memory(shared.id)).solution == "Ours"
    assert (await ana.recall("Invoices round the wrong way")).hits == []


async def test_a_copy_takes_an_admin_the_operator_and_a_free_slug(co, server):
    before = await graphs(server)
    for client, key in ((co.ana, OPERATOR_KEY), (co.admin, "not it"), (co.admin.with_key(OPERATOR_KEY), OPERATOR_KEY)):
        with refused("FORBIDDEN"):
            await client.copy_org("sandbox", key)
    with rejected("DUPLICATE slug"):
        await co.admin.copy_org(co.slug, OPERATOR_KEY)
    with rejected("INVALID slug"):
        await co.admin.copy_org("Not one", OPERATOR_KEY)
    assert await graphs(server) == before
    assert not server.on_disk(OPERATOR_KEY)


async def test_deleting_erases_an_org_ends_its_streams_and_frees_its_slug_on_every_worker(co, operator, server):
    await co.ana.remember("The marimbaquartz job fails", "x")
    await co.admin.start_export()
    other_worker = Registry(server.services)
    await server.run(other_worker.caller(co.ana.key))
    speaker, listener = await start(co.ana, "announce"), await start(co.ben, "listen", components=["auth"])
    stream = co.ben.follow_inbox(listener)
    await co.ana.announce(speaker, "auth", "Goodbye")
    await anext(stream)
    with refused("FORBIDDEN"):
        await co.admin.delete_org(co.slug)

    await operator.delete_org(co.slug)

    assert not server.on_disk("marimbaquartz")
    with refused("UNAUTHENTICATED"):
        await asyncio.wait_for(anext(stream), 60)
    with rejected("NOT_FOUND slug"):
        await operator.delete_org(co.slug)
    again = await Company.onboard(operator, slug=co.slug)
    assert (await server.run(other_worker.caller(again.ana.key))).person.name == "ana"
    assert (await again.ana.memories()).total_count == 0
