"""Every field that takes a cursor, given those of other lists. The fields come from the schema."""

import asyncio
import json

import httpx
import pytest
from graphql import get_named_type

from mycelium.org.registry import slug_of
from mycelium.resolvers.root import schema
from tests.support.linked_account import link_account
from tests.support.world import WORK, World

PAGED = {
    (kind.name, name): field
    for kind in schema._schema.type_map.values()
    for name, field in getattr(kind, "fields", {}).items()
    if "after" in getattr(field, "args", {})
}
PARENTS = {
    "Query": [],
    "Subscription": [],
    "Org": ["org"],
    "Team": ["org", 'team(name: "core")'],
    "Person": ["org", 'person(name: "ana")'],
    "Component": ["org", 'component(name: "auth")'],
    "Memory": ["memories(first: 1)", "nodes"],
    "Notice": ["notices(first: 1)", "nodes"],
    "Room": ['room(name: "hall")'],
}
SOURCES = [
    *(("Query", name) for name in ("activity", "receipts", "inbox", "exportPage")),
    ("Org", "teams"),
    ("Person", "sessions"),
]
"""One list or more for each way of paging."""
FILLING = ("openNegotiation", "postMessage", "claimFiles", "flagMemory", "changeOrg", "registerRepository")
FILLING += ("overrideGivenWarning", "completeTask", "reportPullRequest")


@pytest.fixture(scope="module")
def world(server):
    """No list in it is empty."""
    with httpx.Client(base_url=server.url, timeout=60) as http:
        world = World(http)
        ids = world.one_of_each()
        for name in FILLING:
            world.write(name, **world.valid(name)["input"])
        for session in (world.me, world.peer):
            block = {"firstLine": 1, "lastLine": 1, "gaps": "0123456789ab", "digest": session}
            files = [{"path": "a.py", "blocks": [block], "content": session}]
            world.write("reportWork", sessionId=session, work=WORK | {"checkout": session, "files": files})
        world.write("writeNote", room="hall", key="status/now", text="Fine", expectedVersion=0)
        world.write("changeOrg", people=[{"name": "ben", "add": True}])
        world.write(
            "importMemories", memories=[{"externalId": "b", "problem": "Leak", "solution": "Mask.", "author": "ben"}]
        )
        bens = world.post(world.key, "{ memories(first: 1) { nodes { id } } }").json()["data"]["memories"]["nodes"][0]
        world.write("reportOutcome", memoryId=bens["id"], worked=True)
        tokens = {"problem": "Tokens expire", "solution": "Renew them.", "components": ["auth"]}
        newest = world.write("remember", **tokens, supersedes=[world.memory])["memory"]["id"]
        world.write("amend", memoryId=newest, solution="Renew them early.")
        world.write("reportOutcome", memoryId=newest, worked=True)
        world.write("flagMemory", memoryId=newest, reason="Stale")
        world.write("buildOn", memoryId=ids["memory"], baseId=newest)
        needs = [{"component": "auth", "dependsOn": "db"}, {"component": "db", "dependsOn": "auth"}]
        world.write("changeOrg", components=[{"name": "db", "add": True, "team": "core"}], addDependencies=needs)
        asyncio.run(link_account(server, slug_of(world.key), "ana", access_seconds=3600))
        world.required = {name: world.valid(name) for kind, name in PAGED if kind == "Query"}
        yield world


def ask(world, kind, name, after, selected=None, first=None):
    required = world.required.get(name, {}) if not PARENTS[kind] else {}
    required = {"name": "hall"} if (kind, name) == ("Subscription", "room") else required
    arguments = " ".join(f"{key}: {json.dumps(value)}" for key, value in required.items())
    ends = {"exportPage": "end: nextCursor", "anchoredFiles": "end: key"}
    selected = selected or ends.get(name, "pageInfo { end: endCursor }")
    arguments += "" if first is None else f" first: {first}"
    body = f"{name}({arguments} after: $after) {{ {'cursor' if kind == 'Subscription' else selected} }}"
    for parent in reversed(PARENTS[kind]):
        body = f"{parent} {{ {body} }}"
    if kind != "Subscription":
        return world.post(world.key, f"query ($after: String) {{ {body} }}", {"after": after}).json()
    query = f"subscription ($after: String) {{ {body} }}"
    sent = world.post(world.key, query, {"after": after}, accept="text/event-stream").text
    return json.loads(sent.partition("data: ")[2].splitlines()[0])


def items(field):
    kind = get_named_type(field.type)
    return get_named_type(kind.fields["nodes"].type) if "nodes" in kind.fields else kind


def test_a_cursor_is_taken_by_its_own_list_and_refused_by_a_list_of_other_things(world):
    cursors = {}
    for place in PAGED:
        if place[0] != "Subscription":
            end = ask(world, *place, None)["data"]
            while end and isinstance(end, dict | list):
                end = [*(end.values() if isinstance(end, dict) else end)][-1]
            assert end, f"Give {place} an item."
            assert "errors" not in ask(world, *place, end), place
            cursors[place] = end

    for place, field in PAGED.items():
        for source in SOURCES:
            if items(PAGED[source]) is not items(field):
                errors = ask(world, *place, cursors[source]).get("errors", [])
                assert [error["extensions"]["code"] for error in errors] == ["BAD_ARGUMENT"], (place, source)


CONNECTIONS = [place for place, field in PAGED.items() if get_named_type(field.type).name.endswith("Connection")]


@pytest.mark.parametrize("place", CONNECTIONS, ids=".".join)
def test_each_edge_has_a_cursor_from_which_the_list_goes_on(world, place):
    item = "id" if "id" in items(PAGED[place]).fields else "__typename"
    selected = f"nodes {{ {item} }} edges {{ cursor node {{ {item} }} }}"
    selected += " pageInfo { hasPreviousPage hasNextPage startCursor endCursor }"

    def page(after, first):
        found = ask(world, *place, after, selected, first)["data"]
        while "edges" not in found:
            [found] = found.values() if isinstance(found, dict) else found
        assert [edge["node"] for edge in found["edges"]] == found["nodes"]
        return found["edges"], found["pageInfo"]

    edges, _ = page(None, 500)
    cursors = [edge["cursor"] for edge in edges]
    assert len(set(cursors)) == len(cursors) > 0
    for start in {0, 1, len(edges) - 1, len(edges)}:
        after, expected = [None, *cursors][start], edges[start : start + 2]
        assert page(after, 2) == (
            expected,
            {
                "hasPreviousPage": start > 0,
                "hasNextPage": start + 2 < len(edges),
                "startCursor": expected[0]["cursor"] if expected else None,
                "endCursor": expected[-1]["cursor"] if expected else after,
            },
        )
