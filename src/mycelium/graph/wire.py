"""Sends one query to FalkorDB: encodes its parameters, decodes its rows and records its trace.

This replaces the driver's conversions, which run a coroutine for each value and cost more than most queries do.
"""

import asyncio
import math
import random
import time
from collections.abc import Mapping
from datetime import datetime
from enum import Enum
from functools import lru_cache
from typing import Any

from falkordb.asyncio.graph import AsyncGraph
from pydantic import BaseModel
from pydantic_core import to_json
from redis.exceptions import ResponseError

from mycelium.graph.records import ticks
from mycelium.graph.trace import current_trace

READ_TIMEOUT_MS = 10_000  # Writes have no timeout: it would also apply when the AOF is replayed, and drop them.
_MANY_ROWS = 400  # A write with a longer list is encoded in a thread, to keep the event loop free.

# Type codes in FalkorDB's compact reply format. Node, edge and path are left out because no query returns one.
_NULL, _STRING, _INTEGER, _BOOLEAN, _DOUBLE, _ARRAY, _MAP, _VECTOR = 1, 2, 3, 4, 5, 6, 10, 12
_NO_CONVERSION = frozenset([_NULL, _STRING, _INTEGER])


async def run(
    graph: AsyncGraph, name: str, text: str, parameters: Mapping[str, Any], *, write: bool
) -> list[dict[str, Any]]:
    if write and any(isinstance(value, list) and len(value) > _MANY_ROWS for value in parameters.values()):
        query = await asyncio.to_thread(with_parameters, text, parameters)
    else:
        query = with_parameters(text, parameters)
    command, options = ("GRAPH.QUERY", ()) if write else ("GRAPH.RO_QUERY", ("timeout", READ_TIMEOUT_MS))
    started = time.perf_counter()
    reply = await _queued(graph, command, graph.name, query, "--compact", *options)
    for part in (reply[0], reply[-1]):  # An error during execution arrives inside the reply, and is not raised.
        if isinstance(part, Exception):
            raise part
    if (trace := current_trace.get()) is not None:
        elapsed = round((time.perf_counter() - started) * 1000, 3)
        [inside] = (float(line.split()[-2]) for line in reply[-1] if "execution time" in line)
        trace.append({"name": name, "cypher": text, "ms": elapsed, "databaseMs": inside})
    if len(reply) == 1:
        return []
    columns = [column for _, column in reply[0]]
    return [dict(zip(columns, _values(row), strict=True)) for row in reply[1]]


async def _queued(graph: AsyncGraph, *command: object) -> Any:
    """Wait for a place in FalkorDB's queue, which holds only 25 queries in its own image. A refused one has not run."""
    pause, deadline = 0.005, time.monotonic() + READ_TIMEOUT_MS / 1000
    while True:
        try:
            return await graph.execute_command(*command)
        except ResponseError as error:
            if "Max pending queries" not in str(error) or time.monotonic() > deadline:
                raise
        await asyncio.sleep(random.uniform(0, pause := min(2 * pause, 0.2)))


def with_parameters(text: str, parameters: Mapping[str, Any]) -> str:
    given = "".join([f"{_name(key)}={literal(value)} " for key, value in parameters.items()])
    return f"CYPHER {given}{text}" if given else text


@lru_cache(maxsize=1024, typed=True)
def _name(key: object) -> str:
    if not (name := str(key)) or "`" in name:
        raise ValueError("The name of a parameter or of a map's key cannot be empty or hold a backtick.")
    return f"`{name}`"


def literal(value: Any) -> str:
    """Write a parameter's value as Cypher. An unknown type is refused, as it would be pasted in unquoted."""
    if type(value) is str:
        if "\0" in value:
            raise TypeError("A str with a NUL cannot be a query parameter.")
        return '"' + value.replace("\\", "\\\\").replace('"', '\\"') + '"'
    if type(value) is int or type(value) is bool:
        return str(value)
    match value:
        case dict():
            # Nulls are dropped, because FalkorDB can clear the wrong property when two are set to null at once.
            entries = [f"{_name(key)}:{literal(item)}" for key, item in value.items() if item is not None]
            return f"{{{','.join(entries)}}}"
        case list() | tuple() if value and type(value[0]) is int and set(map(type, value)) == {int}:
            return to_json(value).decode()  # Several times quicker for a vector.
        case list() | tuple():
            return f"[{','.join(map(literal, value))}]"
        case None:
            return "null"
        case datetime():
            return str(ticks(value))
        case Enum():
            return literal(value.value)
        case float() if math.isfinite(value):
            return str(float(value))
        case str():
            return literal(str(value))
        case BaseModel():
            return literal(value.model_dump())
        case Mapping():
            return literal(dict(value))
    raise TypeError(f"This {type(value).__name__} cannot be a query parameter.")


def _values(cells: list[list[Any]]) -> list[Any]:
    return [value if kind in _NO_CONVERSION else _converted(kind, value) for kind, value in cells]


def _converted(kind: int, value: Any) -> Any:
    if kind == _DOUBLE:
        return float(value)
    if kind == _BOOLEAN:
        return value == "true"
    if kind == _ARRAY:
        return _values(value)
    if kind == _MAP:
        return dict(zip(value[::2], _values(value[1::2]), strict=True))
    if kind == _VECTOR:
        return list(map(float, value))
    raise TypeError(f"A query returned a value of type {kind}. Return properties, not nodes or edges.")
