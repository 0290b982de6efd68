"""Overlaps: two live sessions of different runs that should talk. Each pair is notified once.

They have similar tasks, one has leased what the other needs, or they share a file and one of them reports no work.
"""

from collections.abc import Mapping, Sequence
from typing import Annotated

from mycelium.common.code.paths import is_routinely_shared
from mycelium.common.ids import digest, new_id
from mycelium.core import inbox
from mycelium.core.activity import ActivityKind
from mycelium.core.caller import Caller
from mycelium.core.session import Session
from mycelium.core.visibility import ORG, narrower, scopes_of
from mycelium.gate import Change, Lookup
from mycelium.graph import Read, Record, Row, ScopedGuard, Step, Unchanged
from mycelium.search.log_summary import summarise

SIMILAR_TASKS = 0.60
"""Two tasks that are at least this similar overlap."""
RELATED_TASKS = 0.50
"""Two tasks that are at least this similar overlap if the sessions also share a component."""

_TOUCHED_AND_PAIRED = """
    OPTIONAL MATCH (any f:File) WHERE f.digest IN $files
    WITH f OPTIONAL MATCH (f)<-[:TOUCHES]-(t:Session) WHERE t.state = 'LIVE'
      AND NOT ($reports_work AND coalesce(t.reports_work, false))
    WITH collect([t.id, f.path]) AS touched
    OPTIONAL MATCH (any :Session {id: $session})-[:PART_OF]->(any o:Overlap)
    WITH touched, collect(o.first_id) + collect(o.second_id) + $known AS paired"""
# Keeps each session `s` that overlaps with this one and has no Overlap with it yet. Both must be able to see each
# other, and one's scope must lie within the other's, because the Overlap gets the narrower scope.
_UNPAIRED = """
    WITH s, touched, paired, suspects,
         CASE WHEN $blank OR s.cue = '' THEN 0 ELSE 1 - vec.cosineDistance(s.vector, task) END AS likeness
    WHERE likeness >= $related OR s.id IN suspects
    WITH s, paired, likeness, [id IN s.component_ids WHERE id IN $components] AS components,
         [pair IN touched WHERE pair[0] = s.id AND ($project = '' OR s.project_key IN ['', $project])
          | pair[1]] AS files
    WHERE NOT s.id IN paired AND ($everyone OR s.person_id IN $audience)
      AND coalesce(s.run_digest, s.id) <> $run
      AND (s.scope IN ['org', $scope, $person] OR $scope IN ['org', $person])
      AND (size(files) > 0 OR s.id IN $holders
           OR likeness >= CASE WHEN size(components) > 0 THEN $related ELSE $similar END)
    """
_SOUGHT = (
    "WITH touched, paired, vecf32($vector) AS task,\n"
    "         [pair IN touched WHERE pair[0] IS NOT NULL | pair[0]] + $holders AS suspects"
)
_FOUND = f"""{_UNPAIRED}WITH s, likeness, components, files ORDER BY likeness DESC
    WITH collect({{session: s.id, scope: s.scope, likeness: likeness, components: components, files: files}}) AS found
    MATCH (org:Org) RETURN found, org.last_activity AS since
    """
_FIND = Read("overlap.find", f"{_TOUCHED_AND_PAIRED}\n    {_SOUGHT}\n    MATCH (s:Session {{state: 'LIVE'}}){_FOUND}")
# A session that only touches more files has been compared with every task already, so this does not scan them again.
_FIND_BY_FILES = Read(
    "overlap.find_by_files",
    f"""{_TOUCHED_AND_PAIRED}
    {_SOUGHT}
    UNWIND suspects AS candidate WITH DISTINCT candidate, touched, paired, task, suspects
    MATCH (s:Session {{id: candidate}}) WHERE s.state = 'LIVE'{_FOUND}""",
)
# Repeats `_FIND` as a guard. A guard blocks all other writes, so it does not scan every live session. It checks only
# those that may have begun to overlap: by touching one of the files, or by starting or moving since the read.
_AS_FOUND = ScopedGuard(
    "overlap.as_found",
    f"""{_TOUCHED_AND_PAIRED}
    OPTIONAL MATCH (a:Activity) WHERE a.number > $since AND a.kind IN ['SESSION_STARTED', 'SESSION_MOVED']
    WITH touched, paired, collect(a.subject_id) AS moved
    {_SOUGHT}, moved
    UNWIND $found + moved + suspects AS candidate
    MATCH (s:Session {{id: candidate}}) WHERE s.state = 'LIVE'{_UNPAIRED}WITH collect(DISTINCT s.id) AS ids
    WHERE size(ids) = size($found) AND all(id IN ids WHERE id IN $found)
    """,
)
_ADD = Step(
    "overlap.add",
    """
    UNWIND $rows AS row
    MATCH (a:Session {id: row.first_id}) MATCH (b:Session {id: row.second_id})
    CREATE (a)-[:PART_OF]->(o:Overlap)<-[:PART_OF]-(b)
    SET o = row
    """,
)
_OF_SESSIONS = Read(
    "overlap.of_sessions",
    """
    MATCH (s:Session) WHERE s.id IN $sessions
    MATCH (s)-[:PART_OF]->(o:Overlap)
    RETURN properties(o) AS node ORDER BY o.created_at
    """,
)
_SET_FILES = Step("overlap.set_files", "UNWIND $rows AS row MATCH (o:Overlap {id: row[0]}) SET o.files = row[1]")
_SET_COLLISION = Step(
    "overlap.set_collision", "MATCH (o:Overlap {id: $overlap}) SET o.collision_id = $collision, o.files = $files"
)
_BY_ID = Read(
    "overlap.by_id",
    """
    MATCH (o:Overlap) WHERE o.id IN $ids
    RETURN properties(o) AS node
    """,
)


class Overlap(Record):
    first_id: str
    second_id: str
    scope: str
    reason: str
    similar: bool
    files: tuple[str, ...]
    component_ids: tuple[str, ...]
    collision_id: str | None = None
    """Set once the two sessions' works collide."""

    @property
    def session_ids(self) -> tuple[str, str]:
        return self.first_id, self.second_id


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Overlap]:
    return await caller.by_id(Overlap, _BY_ID, ids)


async def of_sessions(caller: Caller, session_ids: Sequence[str]) -> dict[str, list[Overlap]]:
    found = await caller.records(Overlap, _OF_SESSIONS, sessions=list(session_ids))
    unique = {overlap.id: overlap for overlap in found}.values()
    return {id: [overlap for overlap in unique if id in overlap.session_ids] for id in session_ids}


async def detect(
    change: Change,
    session: Session,
    files: Sequence[str],
    leased: Mapping[str, Sequence[str]],
    except_with: str | None = None,
    *,
    has_moved: bool = True,
) -> dict[str, str]:
    """Record and announce what the session now overlaps with, and return each overlap's id by the other session.

    `leased` maps each lease holder to this session's files or patterns that it blocks. `except_with` is never paired.
    `has_moved` is false if the session was live already, with the same task and components.
    """
    caller = change.caller
    everyone, calibration = session.scope == ORG, caller.services.embedder.calibration
    just_paired = [id for each in change.rows_of(_ADD) if session.id in each.session_ids for id in each.session_ids]
    parameters = {
        "session": session.id,
        "run": session.run,
        "known": [session.id, except_with or session.id, *just_paired],
        "vector": await caller.services.embedder.one(summarise(session.matched_by)),
        "components": session.component_ids,
        "files": [digest(path) for path in files if not is_routinely_shared(path)],
        "holders": list(leased),
        "project": session.project_key,
        "scope": session.scope,
        "person": session.person_id,
        "reports_work": session.reports_work,
        "blank": session.cue == "",
        "everyone": everyone,
        "audience": [] if everyone else [p.id for p in caller.directory.people if session.scope in scopes_of(p)],
        "similar": calibration.cosine_for(SIMILAR_TASKS),
        "related": calibration.cosine_for(RELATED_TASKS),
    }
    [seen] = await caller.read(_FIND if has_moved else _FIND_BY_FILES, **parameters)
    rows = seen["found"]
    # Two sessions that start at once miss each other in the read. This guard makes the later commit retry.
    change.require(_AS_FOUND, found=[row["session"] for row in rows], since=seen["since"], **parameters)
    overlaps = [_overlap(change, session, row, leased.get(row["session"], ())) for row in rows]
    change.do_each(_ADD, overlaps)
    for overlap in overlaps:
        change.log(ActivityKind.OVERLAP_FOUND, overlap.id, overlap.scope)
        for id in overlap.session_ids:
            change.outbox.to_session(id, inbox.event(inbox.Kind.OVERLAP_FOUND, overlap.id, change.now, overlap.scope))

    # Add newly contested files to an existing overlap, without an event, so that its negotiation covers them.
    known = (await of_sessions(caller, [session.id]))[session.id] if leased else []
    earlier = {other: overlap for overlap in known for other in overlap.session_ids if other in leased}
    change.do_each(_SET_FILES, [(o.id, sorted({*o.files, *leased[other]})) for other, o in earlier.items()])
    return {other: o.id for other, o in earlier.items()} | {overlap.first_id: overlap.id for overlap in overlaps}


async def of_collision(change: Change, one: Session, other: Session, collision_id: str, paths: Sequence[str]) -> str:
    """The overlap over which two sessions can negotiate their collision. The collision's own events announce it."""
    for known in (await of_sessions(change.caller, [one.id]))[one.id]:
        if other.id in known.session_ids:
            change.do(_SET_COLLISION, overlap=known.id, collision=collision_id, files=sorted({*known.files, *paths}))
            return known.id
    overlap = Overlap(
        id=new_id("overlap"),
        created_at=change.now,
        first_id=other.id,
        second_id=one.id,
        scope=narrower(one.scope, other.scope),
        reason=f"Their changes collide in {_first_three(paths)}.",
        similar=False,
        files=tuple(paths),
        component_ids=tuple(id for id in one.component_ids if id in other.component_ids),
        collision_id=collision_id,
    )
    change.do_each(_ADD, [overlap])
    return overlap.id


def _overlap(change: Change, session: Session, other: Row, leased: Sequence[str]) -> Overlap:
    files, reasons = sorted(other["files"]), []
    if files:
        reasons.append(f"both touch {_first_three(files)}")
    if leased:
        reasons.append(f"one holds a lease on what the other needs: {_first_three(leased)}")
    if other["components"]:
        components = change.caller.directory.components
        reasons.append(f"both work on {_first_three([components[id].name for id in other['components']])}")
    likeness = change.caller.services.embedder.calibration.similarity(other["likeness"])
    if likeness >= RELATED_TASKS:
        reasons.append("the tasks are similar")  # A number would let others probe the hidden prompt.
    sentence = "; ".join(reasons)
    return Overlap(
        id=new_id("overlap"),
        created_at=change.now,
        first_id=other["session"],
        second_id=session.id,
        scope=narrower(session.scope, other["scope"]),
        reason=f"{sentence[0].upper()}{sentence[1:]}.",
        similar=likeness >= SIMILAR_TASKS,
        files=tuple(sorted({*files, *leased})),
        component_ids=other["components"],
    )


def _first_three(names: Sequence[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3} more" if len(names) > 3 else "")


KnownOverlap = Annotated[Overlap, Lookup("overlap", by_id, Unchanged("overlap.as_read", "Overlap", "scope"))]
