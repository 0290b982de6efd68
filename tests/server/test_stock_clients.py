"""What urql, Apollo Client and graphql-sse send over HTTP, and what a form gets back for a wrong value."""

import httpx
import pytest

from mycelium.common import limits
from tests.support.company import start

URQL = (
    "application/graphql-response+json, application/graphql+json, application/json, text/event-stream, multipart/mixed"
)
URQL_SUBSCRIPTION = "text/event-stream, multipart/mixed"
APOLLO = "application/graphql-response+json,application/json;q=0.9"
SAVE = "mutation ($input: RememberInput!) { remember(input: $input) { receipt { accepted errors { path message } } } }"
VALID = {"problem": "Login fails", "solution": "Clear the cookie"}


@pytest.fixture
async def http(server, co):
    async with httpx.AsyncClient(base_url=server.url, headers={"authorization": f"Bearer {co.ana.key}"}) as client:
        yield client


async def save(http, **fields):
    return (await http.post("/graphql", json={"query": SAVE, "variables": {"input": VALID | fields}})).json()


async def test_whoever_accepts_json_gets_it_for_queries_and_mutations(http, co):
    for accept in (URQL, APOLLO, "text/event-stream, */*;q=0.1"):
        http.headers["accept"] = accept
        read = await http.get("/graphql", params={"query": "{ org { slug } }"})
        assert read.headers["content-type"].startswith(
            accept.partition(",")[0] if "json" in accept else "application/json"
        )
        assert read.json() == {"data": {"org": {"slug": co.slug}}}
        assert (await save(http))["data"]["remember"]["receipt"]["accepted"]
    assert (await co.ana.receipts()).total_count == 3


async def test_events_end_in_line_feeds(http, co):
    session = await start(co.ana, "fix login")
    await co.ana.end_session(session)
    for accept in (URQL, URQL_SUBSCRIPTION):
        follow = {"query": f'subscription {{ inbox(sessionId: "{session}") {{ cursor }} }}'}
        assert (
            await http.post("/graphql", json=follow, headers={"accept": accept})
        ).text == "event: complete\ndata:\n\n"
    for accept in ("text/event-stream", "application/json; q=0, text/event-stream"):
        reply = await http.post("/graphql", json={"query": "{ __typename }"}, headers={"accept": accept})
        assert reply.text == 'event: next\ndata: {"data":{"__typename":"Query"}}\n\nevent: complete\ndata:\n\n'


async def test_a_bad_idempotency_key_hides_no_other_fault(http, co):
    for key in ("", "k" * (limits.IDENTIFIER + 1)):
        answer = await save(http, idempotencyKey=key, solution="", effortMinutes=-1)
        assert {error["path"][0]: error["message"] for error in answer["data"]["remember"]["receipt"]["errors"]} == {
            "idempotencyKey": "`idempotencyKey` must have 1 to 1,000 characters.",
            "solution": "`solution` is empty.",
            "effortMinutes": "`effortMinutes` must be 0 or more.",
        }
        assert not (await save(http, idempotencyKey=key))["data"]["remember"]["receipt"]["accepted"]
    assert (await co.ana.memories()).total_count == 0


async def test_bounds_are_told_in_plain_words(http, co):
    session = await start(co.ana, "fix login")
    said = set()
    for seconds in (0, limits.WAIT_SECONDS + 1):
        fields = f'sessionId: "{session}", patterns: [], seconds: {seconds}'
        query = f"mutation {{ it: claimFiles(input: {{{fields}}}) {{ receipt {{ errors {{ message }} }} }} }}"
        said |= {error["message"] for error in (await co.ana.execute(query))["it"]["receipt"]["errors"]}
    assert said == {
        "`patterns` has too few items; it needs at least 1.",
        "`seconds` must be more than 0.",
        "`seconds` is too large; the limit is 604,800.",
    }


async def test_a_variable_of_the_wrong_type_is_told_with_its_path(http):
    for fields, path, message in [
        ({"effortMinutes": 1.5}, "effortMinutes", "`effortMinutes` must be a whole number."),
        ({"effortMinutes": 2**31}, "effortMinutes", "`effortMinutes` must lie between"),
        ({"expiresAt": ""}, "expiresAt", "`expiresAt` must be a date and time"),
        ({"solution": None}, "solution", "`solution` is required."),
        ({"components": ["auth", 1]}, "components.1", "Each item of `components` must be text."),
        ({"lessons": [{"kind": "TIP"}]}, "lessons.0.text", "`text` is required."),
        ({"lessons": ["Wait"]}, "lessons.0", "Each item of `lessons` must be an object."),
        ({"visibility": "TEEM"}, "visibility", "`visibility`: Value 'TEEM' does not exist"),
    ]:
        [error] = (await save(http, **fields))["errors"]
        assert error["extensions"] == {"code": "BAD_QUERY", "variable": "input", "path": path.split(".")}
        assert error["message"].startswith(message)
    literal = await http.post("/graphql", json={"query": "{ recall(text: null) { __typename } }"})
    assert literal.json()["errors"][0]["message"].endswith("not to be null.")
