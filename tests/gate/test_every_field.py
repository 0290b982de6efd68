"""Every field of the schema, called with an org's real ids by those who have less right to them."""

import asyncio
import json
import re
from contextlib import aclosing

import httpx
import pytest
from graphql import get_named_type, is_abstract_type, is_leaf_type, is_required_argument

from mycelium.adapters.client import Client
from mycelium.resolvers.root import schema
from tests.support.company import take
from tests.support.world import MUTATIONS, QUERIES, World, document

SCHEMA = schema._schema
ID = re.compile(r"\b[a-z]+_[0-9a-z]{12,}\b", re.I)
NAMES = {"Org.team": "core", "Org.person": "ana", "Brain.ifLeft": "ana", "Org.component": "auth"}
DONE_BY_VIEWERS = {"acknowledgeNotice", "clearNotifications", "flagMemory", "setSlackMessages"}
OPEN_TO_VIEWERS = DONE_BY_VIEWERS | {"revokeKey", "rotateKey"}
CLOSED_TO_VIEWERS = {"orgSpec", "anchoredFiles", "exportPage", "previewOrgSpec", "inbox", "reportedPullRequests", "sso"}


def selections():
    """For each query a selection, such that every field of every type below `Query` is in one of them."""
    trees = {name: {} for name in QUERIES}
    queue, seen = [(get_named_type(QUERIES[name].type), tree) for name, tree in trees.items()], set()
    for kind, tree in queue:
        if is_leaf_type(kind):
            continue
        tree["id" if "id" in kind.fields else "__typename"] = {}
        if kind in seen or kind.name == "Node":  # tests/api/test_nodes.py asks `node` for each type.
            continue
        seen.add(kind)
        for each in SCHEMA.get_possible_types(kind) if is_abstract_type(kind) else ():
            queue.append((each, tree.setdefault(f"... on {each}", {})))
        for name, field in kind.fields.items():
            text = NAMES.get(f"{kind}.{name}", "auth")
            given = [f'{key}: "{text}"' for key, argument in field.args.items() if is_required_argument(argument)]
            given += ["first: 3"] * ("first" in field.args)
            call = f"{name}({' '.join(given)})" if given else name
            queue.append((get_named_type(field.type), tree.setdefault(call, {})))

    def written(tree):
        return f"{{ {' '.join(call + written(below) for call, below in tree.items())} }}" if tree else ""

    return {name: written(tree) for name, tree in trees.items()}


SELECTIONS = selections()


@pytest.fixture(scope="module")
def world(server):
    with httpx.Client(base_url=server.url, timeout=60) as http:
        world, other = World(http), World(http)
        world.ids = world.one_of_each()
        world.viewer, world.stranger = world.write("createKey", person="org-admin", role="VIEWER")["key"], other.key
        yield world


def codes(answer):
    return {error["extensions"]["code"] for error in answer.get("errors", ())}


def own_ids(world):
    export = {"exportId": world.write("startExport")["exportId"]}
    found = set()
    while export.get("after", True):
        page = world.send("exportPage", export).json()["data"]["exportPage"]
        found, export["after"] = found | set(ID.findall("".join(page["lines"]))), page["nextCursor"]
    return found


def test_queries(world):
    arguments = {name: {"id": world.ids[name]} if name in world.ids else world.valid(name) for name in QUERIES}
    secret, closed = own_ids(world), set()
    assert set(world.ids.values()) <= secret
    for name, given in arguments.items():
        query = document(name, SELECTIONS[name])
        owner, nobody, viewer, stranger = (
            world.post(key, query, given).json() for key in (world.key, None, world.viewer, world.stranger)
        )
        assert owner.get("errors") is None, name
        assert name not in world.ids or owner["data"][name], name
        assert codes(nobody) == {"UNAUTHENTICATED"}, name
        assert not (nobody["data"] or {}).get(name), name
        assert codes(viewer) <= {"FORBIDDEN"}, name
        closed |= {name} if codes(viewer) else set()
        assert codes(stranger) <= {"NOT_FOUND", "FORBIDDEN"}, name
        assert not secret & set(ID.findall(json.dumps(stranger["data"]))), name
        assert not ID.search(json.dumps(given)) or (stranger["data"] or {}).get(name) in (None, [], [None]), name
    assert closed == CLOSED_TO_VIEWERS


@pytest.mark.parametrize("name", MUTATIONS)
def test_mutations(world, name):
    given, query = world.valid(name), document(name, "{ receipt { accepted } }")

    def accepted(answer):
        assert codes(answer) <= {"FORBIDDEN"}
        return not codes(answer) and answer["data"][name]["receipt"]["accepted"]

    assert codes(world.post(None, query, given).json()) == {"UNAUTHENTICATED"}
    viewer = world.post(world.viewer, query, given).json()
    assert name in OPEN_TO_VIEWERS or codes(viewer) == {"FORBIDDEN"}
    assert accepted(viewer) == (name in DONE_BY_VIEWERS)  # The key to revoke is someone else's.
    theirs = accepted(world.post(world.stranger, query, given).json())
    if name == "endExport":  # Ending one that is not open does nothing, and is no fault.
        assert world.send("exportPage", given["input"]).json()["data"]
    elif name == "reportMerged":  # It skips unknown files, because a file's id changes with its content.
        works = world.post(world.key, "{ works { nodes { files { id merged } } } }").json()["data"]["works"]["nodes"]
        assert {"files": [{"id": given["input"]["fileIds"][0], "merged": False}]} in works
    else:
        assert not (theirs and (ID.search(json.dumps(given)) or name == "deleteOrg"))
    if name != "copyOrg":  # Which anyone's admin may do to their own org, given the operator key.
        assert accepted(world.send(name, given, query).json()), "The others left it as it was."


@pytest.mark.parametrize("name", SCHEMA.subscription_type.fields)
async def test_subscriptions(world, server, name):
    world.write("createRoom", name=f"only-ours-{name}")
    arguments = {"inbox": f'(sessionId: "{world.me}")', "room": f'(name: "only-ours-{name}")', "activity": ""}[name]
    query = f"subscription {{ {name}{arguments} {{ cursor }} }}"
    refusals = {None: "UNAUTHENTICATED"} | ({world.stranger: "NOT_FOUND"} if arguments else {})
    for key, code in refusals.items():
        assert f'"{code}"' in world.post(key, query, accept="text/event-stream").text

    if name != "inbox":
        viewer = Client(server.url, world.viewer)
        async with viewer, aclosing(viewer.subscribe(query)) as stream:
            first = asyncio.create_task(take(stream, 1))
            while not first.done():
                world.write("postMessage", room=f"only-ours-{name}", text="Hello")
                await asyncio.wait([first], timeout=0.1)
            assert first.result()[0][name]["cursor"]
