"""What format 2 adds to the rooms, negotiations and plans that release 1.0.0 stored."""

import gzip
import json
from pathlib import Path

from mycelium.adapters.archive.transfer import restore
from mycelium.adapters.client import Client
from tests.support.servers import OPERATOR_KEY, threaded_server

RELEASE = Path(__file__).parents[1] / "releases/1.0.0"


def unfinished_export():
    """The release's sample, but its negotiation awaits Cy, and Ana was the last to leave the now private `general`."""
    rows = [json.loads(line) for line in gzip.decompress((RELEASE / "export.jsonl.gz").read_bytes()).splitlines()]

    def first(label):
        return next(row for row in rows if row.get("label") == label)

    room, negotiation = first("Room")["properties"], first("Negotiation")["properties"]
    room["scope"] = room["id"]
    rows.remove(first("IN_ROOM"))
    rows[-1]["edges"] -= 1
    joined = next(row["properties"] for row in rows if row.get("properties", {}).get("kind") == "MEMBER_JOINED")
    joined["kind"] = "MEMBER_LEFT"
    negotiation |= {"deadline": 2**55, "standing": json.dumps({"state": "WAITING", "awaiting": ["cy"]})}
    return list(map(json.dumps, rows))


async def test_filters_find_what_was_stored_and_a_deserted_room_returns_to_its_last_member(tmp_path):
    keys = json.loads((RELEASE / "keys.json").read_text())
    with threaded_server(tmp_path) as server:
        async with Client(server.url, OPERATOR_KEY) as operator:
            await restore(operator, unfinished_export())
            ana, admin = operator.with_key(keys["ana"]), operator.with_key(keys["admin"])
            cy = operator.with_key((await admin.create_key("cy")).key)

            assert [(await each.negotiations(awaiting_me=True)).total_count for each in (ana, cy)] == [0, 1]
            assert [(await each.plans(mine=True, with_open_tasks=True)).total_count for each in (ana, admin)] == [1, 0]
            assert [member.person.name for member in (await ana.room("general")).members] == ["ana"]
            assert await admin.room("general") is None
