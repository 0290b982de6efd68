"""`Accept` chooses a response's media type, and with it the statuses. tests/relay runs the standard audit."""

import httpx
import pytest

from mycelium.app.admission import Admission
from mycelium.common.errors import RateLimited, Unavailable
from mycelium.memory import recall

JSON, NEWER = "application/json", "application/graphql-response+json"
RECALL = 'recall(text: "x") { hits { score } }'


@pytest.fixture
async def send(server, co):
    async with httpx.AsyncClient(base_url=server.url) as http:
        del http.headers["accept"]

        async def send(accept, query, key=co.ana.key, method="POST"):
            headers = {"authorization": f"Bearer {key}"} | ({"accept": accept} if accept else {})
            body = {"json" if method == "POST" else "params": {"query": query}}
            return await http.request(method, "/graphql", headers=headers, **body)

        yield send


async def test_only_a_client_that_prefers_the_newer_type_gets_it(send):
    older = [None, "*/*", "application/*", JSON, f"{NEWER};q=0.5, {JSON}", f"{NEWER};q=0, */*", "text/plain"]
    newer = [NEWER, f"{JSON}, {NEWER}", f"{NEWER}, {JSON};q=0.9", f"{NEWER.upper()}; charset=utf-8; q=0.8, */*"]
    for accept in older + newer:
        reply = await send(accept, "{ unknown }")
        expected = (200, JSON, True) if accept in older else (400, f"{NEWER}; charset=utf-8", False)
        assert (reply.status_code, reply.headers["content-type"], "data" in reply.json()) == expected, accept
        assert "accept" in reply.headers["vary"]


async def statuses(send, query, **options):
    """The status as `application/json`, then as the newer type, whose response is returned too."""
    older, newer = await send(JSON, query, **options), await send(NEWER, query, **options)
    assert older.json()["errors"] == newer.json()["errors"]
    assert ("data" in newer.json()) == (newer.status_code == 200)
    return (older.status_code, newer.status_code), newer


async def test_a_refused_request_has_an_error_status_and_a_failed_field_has_none(send):
    for query in ("{ viewer { role } }", '{ node(id: "") { id } }'):
        both, reply = await statuses(send, query, key="wrong")
        assert (both, reply.headers["www-authenticate"]) == ((200, 401), "Bearer")
    both, reply = await statuses(send, "mutation { __typename }", method="GET")
    assert (both, reply.headers["allow"]) == ((400, 405), "POST")
    for query, expected in {
        "query ($n: Int!) { memories(first: $n) { totalCount } }": (200, 400),
        "{ " + " ".join(f"a{n}: __typename" for n in range(40)) + " }": (200, 400),
        "{ memories(first: -1) { totalCount } }": (200, 200),
        "{ sso { issuer } }": (200, 200),
    }.items():
        assert (await statuses(send, query))[0] == expected, query


async def test_both_types_say_when_to_retry(send, monkeypatch):
    def raising(error):
        async def fail(*_, **__):
            raise error

        return fail

    monkeypatch.setattr(recall, "recall", raising(Unavailable("The database is unreachable.")))
    both, reply = await statuses(send, f"{{ {RECALL} }}")
    assert (both, reply.headers["retry-after"]) == ((503, 503), "1")
    monkeypatch.setattr(Admission, "admit", raising(RateLimited("Too many.", 7)))
    both, reply = await statuses(send, "{ __typename }")
    assert (both, reply.headers["retry-after"]) == ((429, 429), "7")
