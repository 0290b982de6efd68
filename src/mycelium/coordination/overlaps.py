"""Overlaps: two live sessions whose work is alike or collides. Each pair is told once."""

from collections.abc import Sequence

from mycelium import inbox
from mycelium.caller import Caller
from mycelium.embedding import Vector
from mycelium.gate import Change
from mycelium.graph import Guard, Read, Record, Step
from mycelium.ids import digest, new_id
from mycelium.session import Session
from mycelium.visibility import ORG, scopes_of

SIMILAR_TASKS = 0.65
"""The cosine from which two tasks overlap by themselves."""
RELATED_TASKS = 0.45
"""The cosine from which they overlap if they also share a component."""

# The sessions that overlap with this one and have not been paired with it yet. Both must be able to see each other.
_UNPAIRED = """
    OPTIONAL MATCH (f:File)<-[:TOUCHES]-(t:Session) WHERE f.digest IN $files AND t.state = 'LIVE'
    WITH collect([t.id, f.path]) AS touched
    OPTIONAL MATCH (:Session {id: $session})-[:PART_OF]->(o:Overlap)
    WITH touched, collect(o.first_id) + collect(o.second_id) + $session AS paired
    MATCH (s:Session {state: 'LIVE'})
    WHERE s.scope IN $scopes AND NOT s.id IN paired AND ($everyone OR s.person_id IN $audience)
    WITH s, 1 - vec.cosineDistance(s.vector, vecf32($vector)) AS likeness,
         [id IN s.component_ids WHERE id IN $components] AS components,
         [pair IN touched WHERE pair[0] = s.id AND $project IN ['', coalesce(s.project, $project)] | pair[1]] AS files
    WHERE size(files) > 0 OR size(components) > 1
       OR likeness >= CASE WHEN size(components) > 0 THEN $related ELSE $similar END
    """
_FIND = Read("overlap.find", f"{_UNPAIRED}RETURN s.id AS session, likeness, components, files ORDER BY likeness DESC")
_NONE_MISSED = Guard("overlap.none_missed", _UNPAIRED)
_ADD = Step(
    "overlap.add",
    """
    UNWIND $rows AS row
    MATCH (a:Session {id: row.first_id}) MATCH (b:Session {id: row.second_id})
    CREATE (a)-[:PART_OF]->(o:Overlap)<-[:PART_OF]-(b)
    SET o = row
    """,
)
_BY_ID = Read(
    "overlap.by_id",
    """
    MATCH (o:Overlap)<-[:PART_OF]-(s:Session) WHERE o.id IN $ids
    WITH o, collect(s) AS pair
    WHERE all(s IN pair WHERE s.scope IN $scopes) OR any(s IN pair WHERE s.person_id = $viewer)
    RETURN properties(o) AS node
    """,
)


class Overlap(Record):
    first_id: str
    second_id: str
    reason: str
    files: tuple[str, ...]
    component_ids: tuple[str, ...]

    @property
    def session_ids(self) -> tuple[str, str]:
        return self.first_id, self.second_id


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Overlap]:
    return await caller.by_id(Overlap, _BY_ID, ids)


async def detect(change: Change, session: Session, vector: Vector, files: Sequence[str]) -> list[str]:
    """Record and announce what the session now overlaps with. Call it once the change holds the session."""
    caller = change.caller
    everyone = session.scope == ORG
    parameters = {
        "session": session.id,
        "vector": vector,
        "components": session.component_ids,
        "files": [digest(path) for path in files],
        "project": session.project or "",
        "scopes": caller.scopes,
        "everyone": everyone,
        "audience": [] if everyone else [p.id for p in caller.directory.people if session.scope in scopes_of(p)],
        "similar": SIMILAR_TASKS,
        "related": RELATED_TASKS,
    }
    rows = await caller.read(_FIND, **parameters)
    # Two sessions that start at the same moment cannot see each other; the later commit fails here and looks again.
    change.require(_NONE_MISSED, len(rows), **parameters)
    overlaps = [
        Overlap(
            id=new_id("overlap"),
            created_at=change.now,
            first_id=row["session"],
            second_id=session.id,
            reason=_reason(caller, row["likeness"], row["components"], sorted(row["files"])),
            files=sorted(row["files"]),
            component_ids=row["components"],
        )
        for row in rows
    ]
    change.do_each(_ADD, overlaps)
    for overlap in overlaps:
        for session_id in overlap.session_ids:
            change.outbox.to_session(session_id, inbox.event(inbox.Kind.OVERLAP_FOUND, overlap.id, change.now))
    return [overlap.id for overlap in overlaps]


def _reason(caller: Caller, likeness: float, component_ids: Sequence[str], files: Sequence[str]) -> str:
    reasons = []
    if files:
        reasons.append(f"both touch {_some(files)}")
    if component_ids:
        reasons.append(f"both work on {_some([caller.directory.components[id].name for id in component_ids])}")
    if likeness >= RELATED_TASKS:
        reasons.append(f"the tasks are similar ({likeness:.2f})")
    sentence = "; ".join(reasons)
    return f"{sentence[0].upper()}{sentence[1:]}."


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")
