"""A collision: all the findings between two works. Sessions are told of it, of what worsens it, and of its end."""

from collections.abc import Container, Mapping, Sequence
from enum import StrEnum

from pydantic import computed_field

from mycelium.common.ids import digest
from mycelium.coordination import overlaps
from mycelium.coordination.work import records
from mycelium.coordination.work.findings import CollisionKind, Finding
from mycelium.coordination.work.records import Work
from mycelium.core import inbox, session
from mycelium.core.activity import ActivityKind
from mycelium.core.caller import Caller
from mycelium.core.paging import Listing, Page
from mycelium.core.session import Session
from mycelium.core.visibility import narrower
from mycelium.gate import Change
from mycelium.graph import Guard, Packed, Read, Record, Step, Time, Unchanged, Unscoped
from mycelium.memory.code import file_filter

_OF_WORKS = "UNWIND $works AS work MATCH (c:Collision) WHERE work IN c.work_ids WITH DISTINCT c"
_ALL_OF_WORKS = Unscoped("collision.of_works", f"{_OF_WORKS} RETURN properties(c) AS node")
_COUNT = Guard("collision.count", _OF_WORKS)
_AS_READ = Unchanged("collision.as_read", "Collision", "version")
_SAVE = Step("collision.save", "UNWIND $rows AS row MERGE (c:Collision {id: row.id}) SET c = row")
_BY_ID = Read("collision.by_id", "MATCH (c:Collision) WHERE c.id IN $ids RETURN properties(c) AS node")


class CollisionEnd(StrEnum):
    RESOLVED = "RESOLVED"
    MERGED = "MERGED"
    IDLE = "IDLE"
    CLOSED = "CLOSED"


class Collision(Record):
    work_ids: tuple[str, ...]
    scope: str
    project: str
    findings: Packed[tuple[Finding, ...]]
    """After its end, the last that it had."""
    told: Packed[dict[str, tuple[str, ...]]] = {}  # noqa: RUF012
    """The keys of the findings that each session has been told of."""
    open: bool = True
    ended_at: Time | None = None
    end: CollisionEnd | None = None
    ended_by_id: str | None = None
    """The work that was merged or closed, or went idle."""
    version: int = 1

    @property
    def kind(self) -> CollisionKind:
        return self.findings[0].kind

    @computed_field  # type: ignore[prop-decorator]
    @property
    def paths(self) -> list[str]:
        """Stored too, so that a list can be filtered by file."""
        return sorted({place.path for finding in self.findings for place in finding.places})

    def other_than(self, work_id: str) -> str:
        return next(id for id in self.work_ids if id != work_id)


_LIST = Listing(
    Collision, "collision.list", "MATCH (n:Collision) WHERE n.open = true AND ($project = '' OR n.project = $project)"
)
_OF_PERSON = Listing(
    Collision,
    "collision.of_person",
    """
    MATCH (n:Collision) WHERE n.open = true AND ($project = '' OR n.project = $project)
    UNWIND n.work_ids AS work MATCH (w:Work {id: work}) WHERE w.person_id = $person
    """,
)
_IN_FILE = Listing(
    Collision,
    "collision.in_file",
    records.CHANGING.format(work="w")
    + """
WITH w.id AS work MATCH (n:Collision) WHERE work IN n.work_ids
WITH n WHERE n.open AND $path IN n.paths
UNWIND n.work_ids AS id MATCH (side:Work {id: id}) WHERE $person IS NULL OR side.person_id = $person""",
)


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Collision]:
    return await caller.by_id(Collision, _BY_ID, ids)


async def open_collisions(
    caller: Caller, first: int, after: str | None, project: str | None, person_id: str | None, file: str | None
) -> Page[Collision]:
    if file is not None:
        place = await file_filter.one(caller, project, file)
        marks = records.Marks(place.project).of_paths([place.path])
        return await _IN_FILE.page(caller, first, after, marks=marks, path=place.path, person=person_id)
    listing = _OF_PERSON if person_id else _LIST
    return await listing.page(
        caller, first, after, project=await file_filter.optional_key(caller, project), person=person_id
    )


async def of_works(change: Change, work_ids: Sequence[str]) -> list[Collision]:
    """These works' collisions, ended ones too, with a guard that they are still the same at commit."""
    found = await change.caller.records(Collision, _ALL_OF_WORKS, works=list(work_ids))
    change.require(_COUNT, len(found), works=list(work_ids))
    change.assume(_AS_READ, *found)
    return found


async def update(
    change: Change,
    reporter: Session | None,
    work: Work,
    others: Mapping[str, Work],
    found: Mapping[str, list[Finding]],
    repeats: Container[str],
) -> None:
    """Store what `work` now has with each other work, and tell whoever has not heard. `reporter` is in `work`.

    No collision is opened with the works in `repeats`, but one that is open stays so.
    """
    before = {collision.other_than(work.id): collision for collision in await of_works(change, [work.id])}
    for other_id, collision in before.items():
        if collision.open and other_id not in found:
            await end(change, collision, CollisionEnd.RESOLVED)
    if not found:
        return
    present = await records.session_ids_of(change.caller, [work.id, *found])
    present[work.id] = list(dict.fromkeys([*([reporter.id] if reporter else []), *present[work.id]]))
    sessions = await session.by_id(change.caller, [id for ids in present.values() for id in ids])
    for other_id, findings in found.items():
        old = before.get(other_id)
        if other_id in repeats and not (old and old.open):
            continue
        collision = _with_findings(change, old, work, others[other_id], findings)
        sides = {id: [sessions[each] for each in present[id] if each in sessions] for id in (work.id, other_id)}
        collision = await _tell(change, collision, sides)
        if old is None or collision != old:
            change.do_each(_SAVE, [collision.model_copy(update={"version": old.version + 1 if old else 1})])


def _with_findings(change: Change, old: Collision | None, work: Work, other: Work, found: list[Finding]) -> Collision:
    if old and old.open:
        return old.model_copy(update={"findings": tuple(found)})
    ids = sorted([work.id, other.id])
    collision = Collision(
        id=f"collision_{digest(ids)[:20]}",
        created_at=change.now,
        work_ids=tuple(ids),
        scope=narrower(work.scope, other.scope),
        project=work.project,
        findings=tuple(found),
    )
    change.log(ActivityKind.COLLISION_FOUND, collision.id, collision.scope)
    return collision


async def _tell(change: Change, collision: Collision, sides: Mapping[str, Sequence[Session]]) -> Collision:
    keys, told = {finding.key for finding in collision.findings}, dict(collision.told)
    pair = [next((each for each in own if each.live), None) for own in sides.values()]
    overlap_id = None
    for work_id, own in sides.items():
        for each in own:
            if keys <= set(told.get(each.id, ())):
                continue
            if overlap_id is None and pair[0] and pair[1] and pair[0].run != pair[1].run:
                overlap_id = await overlaps.of_collision(change, pair[0], pair[1], collision.id, collision.paths)
            detail: dict[str, object] = {"work": work_id, "worse": each.id in told}
            detail["overlap"] = overlap_id if each in pair else None
            detail["keys"] = sorted(keys.difference(told.get(each.id, ())))
            detail["owns_both"] = all(each in side for side in sides.values())
            event = inbox.event(inbox.Kind.COLLISION_FOUND, collision.id, change.now, collision.scope, **detail)
            change.outbox.to_session(each.id, event)
            told[each.id] = tuple(sorted(keys.union(told.get(each.id, ()))))
    return collision.model_copy(update={"told": told})


async def end(
    change: Change, collision: Collision, how: CollisionEnd, by_id: str | None = None, person_id: str | None = None
) -> None:
    """End a collision, and say so to the sessions that were told of it. The janitor names a person for the feed."""
    facts = {"open": False, "ended_at": change.now, "end": how, "ended_by_id": by_id, "version": collision.version + 1}
    change.do_each(_SAVE, [collision.model_copy(update=facts)])
    change.log(ActivityKind.COLLISION_ENDED, collision.id, collision.scope, person_id)
    change.lend_scopes([collision.scope])
    present = await records.session_ids_of(change.caller, collision.work_ids)
    for session_id, work_id in {each: work_id for work_id, ids in present.items() for each in ids}.items():
        if session_id in collision.told:
            detail = {"work": work_id, "end": how, "by": by_id}
            event = inbox.event(inbox.Kind.COLLISION_ENDED, collision.id, change.now, collision.scope, **detail)
            change.outbox.to_session(session_id, event)


async def drop_findings(change: Change, collision: Collision, merged_file_ids: set[str]) -> None:
    """Take out the findings in files that have been merged, and end the collision if none is left."""
    merged = [place for each in collision.findings for place in each.places if place.file_id in merged_file_ids]
    left = tuple(each for each in collision.findings if not any(place in merged for place in each.places))
    if merged and left:
        change.do_each(_SAVE, [collision.model_copy(update={"findings": left, "version": collision.version + 1})])
    elif merged:
        await end(change, collision, CollisionEnd.MERGED, merged[0].work_id)
