"""One query on the wire: its parameters, its rows and its trace."""

import time
from collections.abc import Mapping
from typing import Any

from falkordb.asyncio.graph import AsyncGraph

from mycelium.graph.records import encode
from mycelium.graph.trace import current_trace

_READ_TIMEOUT_MS = 10_000  # Writes get none: a timeout would also apply when the log is replayed.


async def run(
    graph: AsyncGraph, name: str, text: str, parameters: Mapping[str, Any], *, write: bool
) -> list[dict[str, Any]]:
    encoded = {key: encode(value) for key, value in parameters.items()} or None
    started = time.perf_counter()
    result = await (graph.query(text, encoded) if write else graph.ro_query(text, encoded, _READ_TIMEOUT_MS))
    if (trace := current_trace.get()) is not None:
        elapsed = round((time.perf_counter() - started) * 1000, 3)
        trace.append({"name": name, "cypher": text, "ms": elapsed, "databaseMs": result.run_time_ms})
    columns = [column for _, column in result.header]
    return [dict(zip(columns, row, strict=True)) for row in result.result_set]
