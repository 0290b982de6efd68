"""The client with no server to talk to."""

import socket

import pytest

from mycelium.adapters.client import Client, ClientError, Unavailable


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
