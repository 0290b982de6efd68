"""The client with no server to talk to, or with a stand-in for a later one."""

import json
import socket

import pytest
from websockets.asyncio.server import serve

from mycelium.adapters.client import ApiError, Client, ClientError, Unavailable
from tests.support.loopback import serving

NOVEL_ERROR = {"message": "Not today.", "extensions": {"code": "NOVEL", "until": "tomorrow"}}


@pytest.fixture
def dead_url():
    """A port that is ours, and refuses connections."""
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{reserved.getsockname()[1]}"


async def test_a_refused_connection_is_unavailable(dead_url):
    async with Client(dead_url, "") as client:
        with pytest.raises(Unavailable, match=dead_url):
            await client.recall("a lone surrogate: \udcff")
        with pytest.raises(Unavailable, match=dead_url):
            await anext(client.subscribe("subscription { anything }"))


async def test_the_environment_gives_the_defaults(dead_url, monkeypatch):
    monkeypatch.setenv("MYCELIUM_URL", f"{dead_url}/graphql/")
    monkeypatch.setenv("MYCELIUM_KEY", "first\n")
    async with Client() as client:
        async with client.with_key("second") as other:
            assert (client.url, client.key, other.key) == (dead_url, "first", "second")
        assert not client.closed
    assert other.closed


@pytest.mark.parametrize(
    "url", [" ", "localhost:8000", "ftp://localhost", "http://localhost:x", "http://localhost:99999"]
)
def test_a_bad_address_is_named(url, monkeypatch):
    monkeypatch.delenv("MYCELIUM_URL", raising=False)
    with pytest.raises(ClientError, match="server address"):
        Client(url, "")


def test_a_mangled_key_is_refused_without_being_shown(dead_url):
    with pytest.raises(ClientError, match="line break") as caught:
        Client(dead_url, "hidden\nhalf")
    assert "hidden" not in str(caught.value)


@pytest.mark.parametrize("status", [200, 402])
async def test_an_unknown_error_code_is_raised_as_it_came(status):
    body = json.dumps({"errors": [NOVEL_ERROR], "news": 1}).encode()
    with serving(lambda handler, _: handler.reply(status, body)) as url:
        async with Client(url, "") as client:
            with pytest.raises(ApiError) as caught:
                await client.viewer()
    assert (caught.value.code, caught.value.message) == ("NOVEL", "Not today.")


async def test_a_stream_outlasts_unknown_messages_events_and_close_codes():
    event = {"__typename": "Novel", "id": "e", "cursor": "7", "brief": "News.", "at": "2026-01-02T00:00:00Z"}
    cursors = []

    async def later_server(peer):
        await peer.recv()
        await peer.send(json.dumps({"type": "connection_ack", "payload": {"news": 1}}))
        cursors.append(json.loads(await peer.recv())["payload"]["variables"].get("after"))
        await peer.send(json.dumps({"type": "novel"}))
        if len(cursors) == 1:
            await peer.send(json.dumps({"type": "next", "id": "1", "payload": {"data": {"inbox": event}}}))
        else:
            await peer.send(json.dumps({"type": "error", "id": "1", "payload": [NOVEL_ERROR]}))
        await peer.close(4999)

    async with (
        serve(later_server, "127.0.0.1", 0, subprotocols=["graphql-transport-ws"]) as server,
        Client(f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}", "") as client,
    ):
        stream = client.follow_inbox("session")
        assert (await anext(stream)).brief == "News."
        with pytest.raises(ApiError, match="NOVEL"):
            await anext(stream)
    assert cursors == [None, "7"]
