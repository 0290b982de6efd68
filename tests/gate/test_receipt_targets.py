"""Every mutation's receipt, compared with its input and with what the write did to the graph."""

import json
import re

import httpx
import pytest
import redis

from mycelium.org.registry import graph_of, slug_of
from tests.support.world import MUTATIONS, World, document

ID = re.compile(r"\b[a-z]+_[0-9a-f]{20}\b")
RECEIPT = "{ receipt { accepted targets access keyId accessChanges { action facts { value } } } }"
PARTS = """
    Activity Anchor Event Evidence Lesson NoteVersion Notification Org Phrasing Receipt ReceiptPart Revision
    PhrasingRemoval ScopedPhrasing WaitingEvent Wording WorkFile
    """.split()  # noqa: SIM905
CHANGE_ACCESS = """
    applyOrgSpec changeOrg copyOrg createAgent createKey createOrg deleteOrg finishRestore registerRepository revokeKey
    setImportAudience startExport
    """.split()  # noqa: SIM905
ROUTINE = ["heartbeat", "reportWork", "remember", "joinRoom", "addRoomMember", "createRoom", "importMemories"]


@pytest.fixture(scope="module")
def world(server):
    with httpx.Client(base_url=server.url, timeout=60) as http:
        yield World(http)


async def node_ids(server, world):
    graph = await server.run(graph_of(server.services, slug_of(world.key)))
    query = f"MATCH (n) WHERE n.id IS NOT NULL AND NOT labels(n)[0] IN {PARTS} RETURN n.id"
    with redis.Redis.from_url(server.settings.database_url.get_secret_value(), decode_responses=True) as database:
        return {id for [id] in database.execute_command("GRAPH.RO_QUERY", graph.name, query)[1]}


@pytest.mark.parametrize("name", MUTATIONS)
async def test_a_receipt_names_what_was_given_made_and_deleted(world, server, name):
    given = world.valid(name)
    before = await node_ids(server, world)

    receipt = world.send(name, given, document(name, RECEIPT)).json()["data"][name]["receipt"]

    assert receipt["accepted"]
    named = {id for id in ID.findall(json.dumps(given["input"] | {"lines": []})) if not id.startswith("file_")}
    assert (named | (before ^ await node_ids(server, world))) - set(receipt["targets"]) == set()
    assert all(map(ID.fullmatch, receipt["targets"]))
    assert receipt["access"] == bool(receipt["accessChanges"])
    if name in (*CHANGE_ACCESS, *ROUTINE):
        assert receipt["access"] == (name in CHANGE_ACCESS)
