"""Reads everything in a database as lines of text, so that two migrations of the same data can be compared."""

import asyncio
import json
import re
from collections import Counter
from contextlib import suppress
from typing import Any

from falkordb.asyncio.graph import AsyncGraph
from redis.asyncio import Redis
from redis.asyncio.retry import Retry
from redis.backoff import NoBackoff
from redis.exceptions import RedisError

_QUERIES = {
    "node": "MATCH (n) RETURN labels(n), properties(n)",
    "edge": "MATCH (a)-[e]->(b) RETURN type(e), labels(a), a.id, labels(b), b.id, properties(e)",
    "index": "CALL db.indexes() YIELD label, types RETURN label, types",
}
_ID_OR_TIME = re.compile(r"\b[a-z]+_[0-9a-f]{20}\b|\b\d{16}\b")


def connect(socket: str) -> Any:
    return Redis(unix_socket_path=socket, retry=Retry(NoBackoff(), 0), decode_responses=True, protocol=2)


async def wait_until_loaded(socket: str) -> None:
    while True:
        with suppress(RedisError):
            async with connect(socket) as database:
                await database.ping()
                return
        await asyncio.sleep(0.02)


async def read(socket: str) -> list[str]:
    lines = []
    async with connect(socket) as database:
        for name in await database.execute_command("GRAPH.LIST"):
            graph = AsyncGraph(database, name)
            found = {kind: (await graph.ro_query(query)).result_set for kind, query in _QUERIES.items()}
            _count_phrasings_from_last(found["node"])
            lines += [f"{name} {kind} {json.dumps(row, sort_keys=True)}" for kind in found for row in found[kind]]
    return lines


def _count_phrasings_from_last(nodes: list[Any]) -> None:
    """Each attempt at a migration numbers the phrasings anew, from a higher number."""
    last = sum(properties.pop("last_phrasing", 0) for _, properties in nodes)
    for _, properties in nodes:
        if "sketch" in properties:
            properties["number"] -= last


def without_new_values(lines: list[str], original: list[str]) -> Counter[str]:
    """Mask the ids and times that the migration made up, which differ from run to run."""
    known = {value for line in original for value in _ID_OR_TIME.findall(line)}
    return Counter(_ID_OR_TIME.sub(lambda match: match[0] if match[0] in known else "NEW", line) for line in lines)


def format_of(lines: list[str]) -> int:
    [registry] = (line for line in lines if ' node [["Registry"]' in line)
    return int(json.loads(registry.split(" ", 2)[2])[1]["format"])
