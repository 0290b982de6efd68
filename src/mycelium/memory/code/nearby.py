"""Loads the anchors in the files of an edit or a recall. A much-changed file has thousands, so this must be quick."""

from typing import NamedTuple

from mycelium.common.code.footprint import FileFootprint, Footprint, path_key
from mycelium.core.caller import Caller
from mycelium.graph import Read
from mycelium.memory.code import anchors

# One text is decoded many times faster than a row for each anchor. No id, hash or symbol holds a tab or a line break.
_IN_FILES = Read(
    "anchor.nearby",
    f"""
    MATCH (a:Anchor)-[:ANCHORS]->(o) WHERE {anchors.IN_FILES} AND NOT o:Override
    WITH [a.owner_id, a.project_digest, a.path_key, a.added, a.removed, a.context, a.repeated] + a.symbols AS fields
    RETURN string.join(collect(string.join(fields, $tab)), $newline) AS text
    """,
)


class Nearby(NamedTuple):
    """The part of an `Anchor` that comparing needs."""

    owner_id: str
    project_digest: str
    footprint: FileFootprint


async def in_files(caller: Caller, project: str, footprint: Footprint) -> list[Nearby]:
    if not footprint:
        return []
    paths = {path_key(path): path for file in footprint for path in (*file.aliases, file.path)}
    [row] = await caller.read(_IN_FILES, tab="\t", newline="\n", **await anchors.place(caller, project, footprint))
    found = []
    for line in filter(None, row["text"].split("\n")):
        owner_id, project_digest, key, *fields = line.split("\t")
        added, removed, context, repeated = map(frozenset, map(str.split, fields[:4]))
        file = FileFootprint(paths[key], added, removed, context, repeated, symbols=tuple(fields[4:]))
        found.append(Nearby(owner_id, project_digest, file))
    return found
