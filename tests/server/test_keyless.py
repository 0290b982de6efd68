"""What a caller without a valid key can make the server do, on every way in."""

import asyncio
import json
import secrets
import socket
from contextlib import suppress

import httpx
import pytest
from graphql import build_client_schema, get_introspection_query
from pydantic import ValidationError
from websockets.asyncio.client import connect
from websockets.exceptions import ConnectionClosed

from mycelium.app import browser
from mycelium.common import limits
from mycelium.common.settings import Settings
from tests.server.test_websockets import away, closing, opened, send, until
from tests.support.servers import OPERATOR_KEY, threaded_server

STANDARD = get_introspection_query()
FRAGMENTS = STANDARD[STANDARD.index("fragment FullType") :]
SIMPLE = {"query": "{ org { slug } }"}
TOOLS = {"jsonrpc": "2.0", "id": 1, "method": "tools/list"}
POST = "POST /graphql HTTP/1.1\r\nHost: x\r\nContent-Type: application/json\r\n"


def aliases(count, field):
    return " ".join(f"a{number}: {field}" for number in range(count))


COSTLY = {
    "twice": f"{{ {aliases(2, '__schema { types { ...FullType } }')} }} {FRAGMENTS}",
    "inner aliases": f"{{ __schema {{ types {{ {aliases(4, 'fields { ...F }')} }} }} }}"
    "fragment F on __Field { name description args { name description } type { name kind ofType { name kind } } }",
    "a long alias": f"{{ __schema {{ types {{ fields {{ {'a' * 5000}: name }} }} }} }}",
    "recursion": "{ __schema { types { fields { type { ...T ofType { ...T ofType { ...T ofType { ...T } } } } } } } }"
    "fragment T on __Type { fields { name description args { name description } type { name description } } }",
    "a type in a variable": f'query ($n: String! = "Query") {{ {aliases(15, "__type(name: $n) { ...FullType }")} }}'
    + FRAGMENTS,
}


def bearing(key):
    return {"authorization": f"Bearer {key}"} if key else {}


def made_up(co):
    return f"myc_{co.slug}_{secrets.token_urlsafe(32)}"


def code_of(reply):
    [error] = json.loads(reply.text.removeprefix("event: next\ndata: ").partition("\n")[0])["errors"]
    return error["extensions"]["code"]


@pytest.fixture
async def http(server):
    async with httpx.AsyncClient(base_url=server.url, trust_env=False, timeout=60) as client:
        yield client


@pytest.fixture
async def revoked(co):
    """The server has seen it while it was valid."""
    created = await co.admin.create_key("ana")
    await co.admin.with_key(created.key).revoke_key(created.key_id)
    return created.key


@pytest.fixture(scope="module")
def strict(server, tmp_path_factory):
    """An address may send 20 requests without a key, and then one a second. A key may send 50 at once."""
    options = {"database_url": server.settings.database_url, "mcp_origins": "https://Tools.example:443/, app://desk"}
    with threaded_server(tmp_path_factory.mktemp("strict"), rate_limit=5, **options) as running:
        yield running


def from_address(server, last_byte):
    """As a proxy on this machine would say."""
    headers = {"x-forwarded-for": f"192.0.2.{last_byte}", "accept": "application/json"}
    return httpx.AsyncClient(base_url=server.url, headers=headers, trust_env=False, timeout=60)


def answer_to(server, request):
    """Sends these bytes and no more. A server that waited for the rest of the request would time out."""
    with socket.create_connection(("127.0.0.1", httpx.URL(server.url).port), timeout=30) as connection:
        connection.sendall(request.encode())
        answer = b""
        while not answer.endswith((b"}", b".")) and (more := connection.recv(65536)):
            answer += more
        return answer.decode()


async def test_costly_introspection_needs_a_valid_key_however_it_is_sent(http, co, revoked):
    for name, query in COSTLY.items():
        for key in (revoked, None, "malformed", made_up(co)):
            for reply in (
                await http.post("/graphql", json={"query": query}, headers=bearing(key)),
                await http.get("/graphql", params={"query": query}, headers=bearing(key)),
                await http.post(
                    "/graphql", json={"query": query}, headers=bearing(key) | {"accept": "text/event-stream"}
                ),
            ):
                assert (code_of(reply), "standard introspection" in reply.text) == ("UNAUTHENTICATED", True), name
    assert set(await co.ana.execute(COSTLY["twice"])) == {"a0", "a1"}


async def test_the_introspection_of_tools_needs_no_key(http):
    fullest = get_introspection_query(True, True, True, True, True, one_of=True, type_depth=20)
    for query in (get_introspection_query(descriptions=False), fullest):
        reply = await http.post("/graphql", json={"query": query}, headers=bearing("PASTE-YOUR-KEY"))
        assert "recall" in build_client_schema(reply.json()["data"]).query_type.fields
    one_type = {"query": "query ($n: String!) { __type(name: $n) { ...FullType } }" + FRAGMENTS}
    assert (await http.post("/graphql", json=one_type | {"variables": {"n": "Memory"}})).json()["data"]["__type"]


async def test_only_the_first_fault_of_a_document_is_sought_without_a_key(http, co):
    wrong = {"query": "{ ... on Memmory { id } ... on Persson { id } }"}
    counts = [
        len((await http.post("/graphql", json=wrong, headers=bearing(key))).json()["errors"])
        for key in (None, co.ana.key)
    ]
    assert counts == [1, 2]


@pytest.mark.parametrize("chunked", [False, True])
async def test_a_large_body_is_refused_before_it_has_arrived(server, co, revoked, chunked):
    size = limits.KEYLESS_BYTES + 1
    rest = (
        f"Transfer-Encoding: chunked\r\n\r\n{size:x}\r\n{' ' * size}" if chunked else f"Content-Length: {size}\r\n\r\n"
    )
    for key in (revoked, "", made_up(co)):
        assert "UNAUTHENTICATED" in answer_to(server, f"{POST}Authorization: Bearer {key}\r\n{rest}")


async def test_a_client_that_sends_a_large_body_whole_hears_why_and_keeps_its_connection(http, co):
    body = json.dumps(SIMPLE).ljust(limits.BODY_BYTES)
    http.headers["content-type"] = "application/json"
    assert code_of(await http.post("/graphql", content=body)) == "UNAUTHENTICATED"
    assert (await http.post("/mcp", content=body)).status_code == 401
    assert (await http.post("/graphql", content=body, headers=bearing(co.ana.key))).json()["data"]
    operators = json.dumps({"query": "{ __typename }"}).ljust(limits.KEYLESS_BYTES * 2)
    assert (await http.post("/graphql", content=operators, headers=bearing(OPERATOR_KEY))).json()["data"]


@pytest.mark.parametrize(
    "start",
    [
        "GET /health HTTP/1.1\r\nCookie: " + "a" * limits.HEADER_BYTES,
        "GET /" + "a" * limits.HEADER_BYTES,
        "GET /health HTTP/1.1\r\n" + "a: b\r\n" * 1000,
        f"{POST}Transfer-Encoding: chunked\r\n\r\n0\r\nTrailer: " + "a" * limits.HEADER_BYTES,
    ],
    ids=["one header", "the URL", "many headers", "a trailer"],
)
def test_headers_without_end_are_cut_off(server, start):
    assert answer_to(server, start).startswith("HTTP/1.1 400")


def test_a_body_in_tiny_chunks_is_not_read_to_its_end_after_the_answer(server):
    with pytest.raises(ConnectionError):
        answer_to(server, f"{POST}Transfer-Encoding: chunked\r\n\r\n" + "1\r\n \r\n" * 5_000_000)


@pytest.mark.parametrize("way", ["one message", "fragments", "pings"])
async def test_a_websocket_takes_little_before_its_key(server, way):
    url = f"{server.url}/graphql".replace("http", "ws")
    async with connect(url, subprotocols=["graphql-transport-ws"], proxy=None, max_queue=None) as websocket:
        with suppress(ConnectionClosed):
            if way == "pings":
                for _ in range(limits.KEYLESS_BYTES // 100):
                    await send(websocket, "ping", payload={"pad": " " * 100})
            else:
                await websocket.send(" " * 1_000_000 if way == "one message" else [" " * 1000] * 100)
        code, reason = await closing(websocket)
    assert (code, f"{limits.KEYLESS_BYTES:,} bytes" in reason) == (1009, True)


async def test_a_websocket_takes_large_messages_only_while_its_key_is_valid(server, co):
    created, pad = await co.admin.create_key("ben"), {"pad": " " * 1_000_000}
    async with opened(server, created.key) as websocket:
        await until(websocket, "connection_ack")
        await send(websocket, "ping", payload=pad)
        await until(websocket, "pong")
        await co.admin.revoke_key(created.key_id)
        await send(websocket, "ping", payload=pad)
        assert (await closing(websocket))[0] == 4403


async def until_refused(request):
    """The replies up to the first 429."""
    replies = []
    while not replies or replies[-1].status_code != 429:
        replies.append(await request())
        assert len(replies) < 500
    return replies


async def test_callers_without_a_key_are_limited_and_their_neighbours_are_not(strict, co, revoked):
    async with from_address(strict, 1) as http, from_address(strict, 2) as elsewhere:
        *_, refusal = await until_refused(lambda: http.post("/graphql", json=SIMPLE, headers=bearing(made_up(co))))
        assert (code_of(refusal), "without a valid key" in refusal.text) == ("RATE_LIMITED", True)
        assert refusal.json()["errors"][0]["extensions"]["retryAfter"] == int(refusal.headers["retry-after"])
        for path, key in (("/graphql", None), ("/graphql", revoked), ("/mcp", "wrong")):
            await until_refused(lambda path=path, key=key: http.post(path, json=TOOLS, headers=bearing(key)))
        await until_refused(lambda: http.get("/metrics"))

        # This server has not seen these keys before.
        assert (await http.post("/graphql", json={"query": STANDARD}, headers=bearing(co.ana.key))).json()["data"]
        assert (await http.post("/mcp", json=TOOLS, headers=bearing(co.ben.key))).status_code == 200
        async with opened(strict, co.cy.key, **{"x-forwarded-for": "192.0.2.1"}) as websocket:
            await until(websocket, "connection_ack")
        assert (await http.get("/metrics", headers=bearing(OPERATOR_KEY))).status_code == 200
        for path in ("/health", "/", "/graphql", "/pages/graphiql.js") * 30:
            assert (await http.get(path, headers={"accept": "text/html"})).status_code == 200
        assert code_of(await elsewhere.post("/graphql", json=SIMPLE)) == "UNAUTHENTICATED"


async def test_the_routes_for_signing_in_share_the_limit_and_say_when_to_retry(server, tmp_path):
    with threaded_server(tmp_path, database_url=server.settings.database_url, rate_limit=0.25) as small:
        async with from_address(small, 1) as http:
            paths = ("start", "confirm", "login", "login/key")
            replies = [await http.get("/sso/acme/callback"), *[await http.post(f"/sso/acme/{path}") for path in paths]]
            replies.append(await http.post("/sign-in", json={"key": "wrong"}))
    assert [reply.status_code for reply in replies] == [404, 429, 429, 429, 429, 429]
    assert all(int(reply.headers["retry-after"]) > 0 for reply in replies[1:])


async def test_introspections_count_for_more_even_at_once_and_from_many_addresses(server, co, tmp_path):
    with threaded_server(tmp_path, database_url=server.settings.database_url, rate_limit=2) as small:

        async def introspect(last_byte):
            async with from_address(small, last_byte) as http:
                return await http.post("/graphql", json={"query": STANDARD}, headers=bearing(made_up(co)))

        statuses = [reply.status_code for reply in await asyncio.gather(*map(introspect, range(8)))]
    assert set(statuses) == {200, 429}


async def test_a_valid_key_is_served_between_the_introspections_of_a_burst(server, co, tmp_path):
    with threaded_server(tmp_path, database_url=server.settings.database_url, rate_limit=50) as usual:
        async with from_address(usual, 1) as http:
            burst = [asyncio.create_task(http.post("/graphql", json={"query": STANDARD})) for _ in range(6)]
            await asyncio.wait(burst, return_when=asyncio.FIRST_COMPLETED)
            assert (await http.post("/graphql", json=SIMPLE, headers=bearing(co.ana.key))).json()["data"]
            assert not all(each.done() for each in burst)
            assert {reply.status_code for reply in await asyncio.gather(*burst)} == {200}


async def test_large_files_have_a_limit_of_their_own(server, tmp_path, monkeypatch):
    for name, size in {"index.html": 1, "assets/small.js": 1000, "graphiql/large.js": 2_000_000}.items():
        (file := tmp_path / "bundle" / name).parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(b" " * size)
    monkeypatch.setattr(browser, "BUNDLE", tmp_path / "bundle")
    with threaded_server(tmp_path, database_url=server.settings.database_url, rate_limit=1) as small:
        async with from_address(small, 1) as http:
            first, *_ = await until_refused(lambda: http.get("/graphiql/large.js"))
            assert len(first.content) == 2_000_000
            assert (await http.get("/assets/small.js")).status_code == 200


async def test_mcp_serves_no_origin_loopback_and_the_operators_and_refuses_the_rest(strict, http, co):
    allowed = ["https://tools.example", "app://desk", "http://localhost:6274", "http://[::1]", strict.url]
    refused = ["https://evil.example", "http://tools.example", "https://tools.example.evil.example", "null", ""]
    refused += ["http://localhost.evil.example", "http://127.0.0.1@evil.example", "https://tools.example:8443"]
    async with from_address(strict, 3) as page:
        page.headers.update(bearing(co.dee.key))
        assert (await page.post("/mcp", json=TOOLS)).status_code == 200
        for origin in (*allowed, *refused):
            reply = await page.post("/mcp", json=TOOLS, headers={"origin": origin})
            preflight = await page.options("/mcp", headers={"origin": origin, "access-control-request-method": "POST"})
            assert {reply.status_code, preflight.status_code} == {200 if origin in allowed else 403}, origin
            assert ("access-control-allow-origin" in reply.headers) == (origin in allowed)

    rebound = bearing(co.dee.key) | {"origin": "http://evil.example:8470", "host": "evil.example:8470"}
    reply = await http.post("/mcp", json=TOOLS, headers=rebound)
    assert (reply.status_code, "MYCELIUM_MCP_ORIGINS" in reply.json()["error"]["message"]) == (403, True)
    assert (await http.post("/graphql", json=SIMPLE, headers=rebound)).json()["data"]


@pytest.mark.parametrize("wrong", ["*", "tools.example", "https://tools.example/app", "https://*.example", "null"])
def test_a_setting_that_is_no_origin_is_refused(wrong, monkeypatch):
    monkeypatch.setenv("MYCELIUM_MCP_ORIGINS", f"https://good.example,{wrong}")
    with pytest.raises(ValidationError, match="is no origin"):
        Settings()


async def test_an_outage_lets_no_unchecked_key_introspect(server, co, monkeypatch):
    monkeypatch.setattr(server.registry, "caller", away)
    async with opened(server, made_up(co)) as websocket:
        await until(websocket, "connection_ack")
        await send(websocket, "subscribe", id="1", payload={"query": STANDARD})
        assert "UNAVAILABLE" in str(await until(websocket, "error"))
