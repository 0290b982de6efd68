"""How a websocket and its operations end."""

import asyncio
import json
import threading
from contextlib import ExitStack, asynccontextmanager, suppress

import pytest
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from mycelium.common.errors import Unavailable
from mycelium.core import activity
from mycelium.memory import listing
from mycelium.schema.context import Context
from tests.support.servers import OPERATOR_KEY, threaded_server

FOLLOW = "subscription { activity { kind } }"


@pytest.fixture(autouse=True)
def nothing_is_logged_as_a_bug(caplog):
    yield
    assert [record.getMessage() for record in caplog.get_records("call") if record.levelname == "ERROR"] == []


@asynccontextmanager
async def opened(server, key, **headers):
    url = f"{server.url}/graphql".replace("http", "ws")
    async with connect(url, subprotocols=["graphql-transport-ws"], proxy=None, additional_headers=headers) as socket:
        await send(socket, "connection_init", payload=key and {"authorization": f"Bearer {key}"})
        yield socket


async def send(socket, type, **more):
    await socket.send(json.dumps({"type": type, **more}))


async def until(socket, type):
    """The messages up to one of this type."""
    heard = []
    async with asyncio.timeout(30):
        while not heard or heard[-1]["type"] != type:
            heard.append(json.loads(await socket.recv()))
    return heard


async def closing(socket):
    with pytest.raises(ConnectionClosed) as closed:
        await until(socket, "never")
    return closed.value.rcvd.code, closed.value.rcvd.reason


async def closing_in_silence(socket):
    with pytest.raises(ConnectionClosed) as closed:
        await asyncio.wait_for(socket.recv(), 30)
    return closed.value.rcvd.code, closed.value.rcvd.reason


@pytest.mark.parametrize(
    ("key", "said"), [(None, "`connection_init`"), ("wrong", "unknown, revoked or expired"), (OPERATOR_KEY, "operator")]
)
async def test_a_refused_key_is_told_why(server, key, said):
    async with opened(server, key) as socket:
        code, reason = await closing(socket)
    assert code == 4403
    assert said in reason


async def test_the_key_may_be_in_a_header(server, co):
    async with opened(server, None, authorization=f"Bearer {co.ana.key}") as socket:
        assert len(await until(socket, "connection_ack")) == 1


@pytest.mark.parametrize("following", [True, False])
async def test_revoking_a_key_closes_its_socket(server, co, following):
    key = await co.admin.create_key("ben")
    async with opened(server, key.key) as socket:
        await until(socket, "connection_ack")
        if following:
            await send(socket, "subscribe", id="1", payload={"query": FOLLOW})
            await send(socket, "subscribe", id="2", payload={"query": "{ org { slug } }"})
            await until(socket, "complete")
        await co.admin.revoke_key(key.key_id)
        if not following:
            await send(socket, "subscribe", id="1", payload={"query": "{ org { slug } }"})
        assert await closing(socket) == (4403, "This key is unknown, revoked or expired.")


async def test_a_shutdown_says_so_and_completes_no_subscription(server, co, tmp_path):
    with ExitStack() as running:
        leaving = running.enter_context(threaded_server(tmp_path, database_url=server.settings.database_url))
        async with opened(leaving, co.ana.key) as socket:
            await until(socket, "connection_ack")
            await send(socket, "subscribe", id="1", payload={"query": FOLLOW})
            await send(socket, "subscribe", id="2", payload={"query": "{ org { slug } }"})
            await until(socket, "complete")
            await asyncio.to_thread(running.close)
            code, reason = await closing_in_silence(socket)
    assert code == 1012
    assert "shutting down" in reason


async def away(*_):
    raise Unavailable("The database is away.")


async def test_subscribing_in_an_outage_closes_the_socket_and_other_operations_get_an_error(server, co, monkeypatch):
    monkeypatch.setattr(server.registry, "caller", away)
    async with opened(server, co.ana.key) as socket:
        await until(socket, "connection_ack")
        await send(socket, "subscribe", id="1", payload={"query": "{ org { slug } }"})
        assert "UNAVAILABLE" in str(await until(socket, "complete"))
        await send(socket, "subscribe", id="2", payload={"query": FOLLOW})
        assert await closing_in_silence(socket) == (1013, "The database is away.")


async def test_a_write_is_answered_before_an_interrupted_subscription_closes_its_socket(server, co, monkeypatch):
    embed, writing, interrupted = server.services.embedder.many, threading.Event(), threading.Event()

    async def slowly(texts):
        writing.set()
        await asyncio.to_thread(interrupted.wait, 30)
        return await embed(texts)

    async def failing(*_):
        interrupted.set()
        await away()

    monkeypatch.setattr(server.services.embedder, "many", slowly)
    monkeypatch.setattr(activity, "position", failing)
    async with opened(server, co.ana.key) as socket:
        await until(socket, "connection_ack")
        write = 'mutation { remember(input: {problem: "p", solution: "s"}) { receipt { accepted } } }'
        await send(socket, "subscribe", id="1", payload={"query": write})
        await asyncio.to_thread(writing.wait, 30)
        await send(socket, "subscribe", id="2", payload={"query": FOLLOW})
        assert (await until(socket, "complete"))[0]["payload"]["data"]["remember"]["receipt"]["accepted"]
        assert (await closing_in_silence(socket))[0] == 1013


async def test_an_item_that_an_outage_cuts_short_is_not_sent(server, co, monkeypatch):
    await co.ana.remember("Login fails", "Clear the cookie")
    await co.ana.remember("Invoices are late", "Restart the queue")
    before = (await co.ana.execute("{ activity(first: 2) { nodes { cursor } } }"))["activity"]["nodes"][1]["cursor"]
    monkeypatch.setattr(Context, "load", away)
    async with opened(server, co.ana.key) as socket:
        await until(socket, "connection_ack")
        query = f'subscription {{ activity(after: "{before}") {{ cursor memory {{ title }} }} }}'
        await send(socket, "subscribe", id="1", payload={"query": query})
        assert (await closing_in_silence(socket))[0] == 1013


@pytest.mark.parametrize("id", ["1", "é" * 200, "\ud800"], ids=["short", "long", "surrogate"])
async def test_an_id_in_use_closes_the_socket_with_4409(server, co, id):
    async with opened(server, co.ana.key) as socket:
        for _ in range(2):
            await send(socket, "subscribe", id=id, payload={"query": FOLLOW})
        assert (await closing(socket))[0] == 4409


async def test_an_operation_that_ends_as_the_client_completes_it_says_no_more(server, co, monkeypatch):
    memories, reached = listing.memories, threading.Event()

    async def losing_a_cancellation(*arguments):
        """As the database driver does on Python 3.11, when its reply arrives at that moment."""
        page = await memories(*arguments)
        reached.set()
        with suppress(asyncio.CancelledError):
            await asyncio.Future()
        return page

    monkeypatch.setattr(listing, "memories", losing_a_cancellation)
    async with opened(server, co.ana.key) as socket:
        await until(socket, "connection_ack")
        await send(socket, "subscribe", id="1", payload={"query": "{ memories { __typename } }"})
        await asyncio.to_thread(reached.wait, 30)
        await send(socket, "complete", id="1")
        await send(socket, "subscribe", id="1", payload={"query": "{ org { slug } }"})
        assert [each.get("payload") for each in await until(socket, "complete")] == [
            {"data": {"org": {"slug": co.slug}}},
            None,
        ]
