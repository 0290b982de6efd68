"""Exporting an org: its graph is copied to a snapshot, which is read in pages and then discarded."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass

from mycelium.common.errors import BadArgument, Forbidden, NotFound
from mycelium.common.ids import is_id, new_id
from mycelium.core.caller import Caller, Role
from mycelium.gate import Change, Command, Result, mutation, required
from mycelium.gate.fields import OpaqueId
from mycelium.graph import Graph, NoGraph, Read, Row, Step, Unscoped
from mycelium.org import drafts, registry, sign_ins, stored_secrets
from mycelium.org.archive.lines import dump_line
from mycelium.org.sso import login_requests
from mycelium.search import sketches

_MAX_OPEN_EXPORTS = 3
_NODES_ON_A_PAGE = 500
_EDGES_ON_A_PAGE = 5_000
_LONGEST_TEXT = 250_000  # Longer text is split into `more` lines, so that each line fits in a restore request.
_CURSOR = re.compile(r"(nodes|edges):([0-9]{1,15}):([0-9]{1,15})")
_NOT_EXPORTED = sketches.DERIVED | {"Org": ("snapshot", *sketches.DERIVED["Org"])}

_SIZE = Unscoped("export.size", "MATCH (n) RETURN count(n) AS nodes, max(id(n)) AS last")
_COUNT_EDGES = Unscoped("export.count_edges", "MATCH ()-[e]->() RETURN count(e) AS edges")
# Stores the totals in the snapshot, so that they are not counted again for each page.
_STORE_TOTALS = Step("export.store_totals", "MATCH (o:Org) SET o.snapshot = [$nodes, $edges, $last, $time]")
_TOTALS = Read("export.totals", "MATCH (o:Org) RETURN o.snapshot AS facts")
_IN_RANGE = "MATCH (n) WHERE id(n) >= $start AND id(n) < $stop"
_NODES = Unscoped("export.nodes", f"{_IN_RANGE} RETURN id(n) AS id, labels(n)[0] AS label, properties(n) AS properties")
# SKIP is safe without ORDER BY: a snapshot never changes, so its rows always come in the same order.
_EDGES = Unscoped(
    "export.edges",
    f"""
    {_IN_RANGE}
    WITH n MATCH (n)-[e]->(m)
    WITH n, e, m SKIP $skip LIMIT $limit
    RETURN type(e) AS label, id(n) AS from, id(m) AS to, properties(e) AS properties
    """,
)


@dataclass(frozen=True)
class ExportPage:
    lines: list[str]
    next_cursor: str | None


async def graph_size(graph: Graph) -> Row:
    return (await graph.read(_SIZE))[0] | (await graph.read(_COUNT_EDGES))[0]


class StartExport(Command):
    """Options for starting an export."""


@mutation(roles={Role.ADMIN})
async def start_export(change: Change, command: StartExport) -> Result:
    caller, id = change.caller, new_id("export")
    for oldest in (await drafts.snapshots_of(caller.services, caller.graph))[: 1 - _MAX_OPEN_EXPORTS]:
        await drafts.discard(caller.services, oldest)
    snapshot = await drafts.add(caller.services, caller.org.slug, id, source=caller.graph.name, copy_of=caller.graph)
    await caller.graph.copy_to(snapshot)
    await snapshot.do(stored_secrets.DELETE_ALL)
    await snapshot.do(sign_ins.DELETE_ALL)
    await snapshot.do(login_requests.DELETE_ALL)
    await snapshot.do(sketches.DELETE_LOG)
    size = await graph_size(snapshot)
    await snapshot.do(_STORE_TOTALS, **size, time=change.now.isoformat())
    change.log_access("export.started", export=id)
    return {"export": id, "nodes": size["nodes"], "edges": size["edges"]}


class EndExport(Command):
    """An export whose snapshot is no longer needed."""

    export_id: OpaqueId = required("The id from `startExport`. Ending an export twice is not an error.")


@mutation(roles={Role.ADMIN})
async def end_export(change: Change, command: EndExport) -> Result:
    if snapshot := await _snapshot(change.caller, command.export_id):
        await drafts.discard(change.caller.services, snapshot)
    return {}


async def page(caller: Caller, export_id: str, after: str | None) -> ExportPage:
    if caller.role is not Role.ADMIN:
        raise Forbidden("Only an admin may export the org.")
    await discard_outdated_snapshots(caller)
    if snapshot := await _snapshot(caller, export_id):
        await drafts.extend_expiry(caller.services, snapshot)
        with suppress(NoGraph):
            return await _page(snapshot, after)
    raise NotFound(
        "This export is no longer open. An export ends when a memory in it is forgotten, after an hour unread, or "
        f"when {_MAX_OPEN_EXPORTS} newer ones have started. Export again."
    )


async def discard_outdated_snapshots(caller: Caller) -> None:
    """Discard the export snapshots taken before the latest `forget`, since they contain the forgotten text."""
    for snapshot in await drafts.snapshots_of(caller.services, caller.graph):
        with suppress(NoGraph):  # The snapshot is still being copied.
            if (await registry.org_in(snapshot)).forgotten < (await registry.org_in(caller.graph)).forgotten:
                await drafts.discard(caller.services, snapshot)


async def _snapshot(caller: Caller, id: str) -> Graph | None:
    return await drafts.find(caller.services, id, source=caller.graph.name) if is_id(id) else None


async def _page(snapshot: Graph, after: str | None) -> ExportPage:
    [noted] = await snapshot.read(_TOTALS)
    nodes, edges, last, taken_at = noted["facts"]
    if after is None:
        org = await registry.org_in(snapshot)
        header = org.model_dump(include={"embedding_model", "embedding_dimension"})
        line = dump_line(type="mycelium-export", format=org.format, org=org.slug, exported_at=taken_at, **header)
        return ExportPage([line], "nodes:0:0")
    if not (cursor := _CURSOR.fullmatch(after)):
        raise BadArgument("`after` is not the `nextCursor` of a page of an export.")
    start, skip = int(cursor[2]), int(cursor[3])
    if cursor[1] == "nodes":
        stop = start + _NODES_ON_A_PAGE
        lines = [line for row in await snapshot.read(_NODES, start=start, stop=stop) for line in _node(row)]
        return ExportPage(lines, f"nodes:{stop}:0" if stop <= last else "edges:0:0")
    stop = start + _EDGES_ON_A_PAGE
    rows = await snapshot.read(_EDGES, start=start, stop=stop, skip=skip, limit=_EDGES_ON_A_PAGE)
    lines = [dump_line(type="edge", **row) for row in rows]
    if len(rows) == _EDGES_ON_A_PAGE:
        return ExportPage(lines, f"edges:{start}:{skip + len(rows)}")
    if stop <= last:
        return ExportPage(lines, f"edges:{stop}:0")
    return ExportPage([*lines, dump_line(type="end", nodes=nodes, edges=edges)], None)


def _node(row: Row) -> Iterator[str]:
    for name in _NOT_EXPORTED.get(row["label"], ()):
        row["properties"].pop(name, None)
    if (vector := row["properties"].pop("vector", None)) is not None:
        row["vector"] = [int(number) if number.is_integer() else number for number in vector]
    long = {name: text for name, text in row["properties"].items() if isinstance(text, str) and text[_LONGEST_TEXT:]}
    row["properties"] |= {name: text[:_LONGEST_TEXT] for name, text in long.items()}
    yield dump_line(type="node", **row)
    for name, text in long.items():
        for start in range(_LONGEST_TEXT, len(text), _LONGEST_TEXT):
            yield dump_line(type="more", property=name, text=text[start : start + _LONGEST_TEXT])
