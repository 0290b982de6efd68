"""`erasePerson`: delete everything that only a retired person and their agents could see. What they shared stays.

The mutation only marks the person. The deletion runs in batches, which the janitor continues after any interruption.
"""

import asyncio
from contextlib import suppress
from functools import partial

from mycelium.common.errors import Rejected, Unavailable, quoted
from mycelium.core.caller import Caller, Role
from mycelium.core.directory import Person
from mycelium.gate import Change, Command, Result, mutation, required, transact
from mycelium.gate.fields import KnownPerson
from mycelium.graph import DatabaseError, Guard, Step, Unscoped
from mycelium.graph.labels import LABELS, Access
from mycelium.memory import deletion, phrasings
from mycelium.rooms import preference_erasure

_BATCH = 200
_WAIT_SECONDS = 20

_PARTS = {label for label, access in LABELS.items() if access is Access.WITH_PARENT}
_PARTS |= {"Event", "Flag", "GivenWarning", "Override", "Phrasing", "ScopedPhrasing"}
"""The labels of nodes that are deleted with a neighbour."""
_ONLY_WITH = {"Answer": "Question", "Outcome": "Memory", "File": None}
"""Parts that have other neighbours than their parent. Sessions share a File, so it goes once nothing touches it."""


class _Batches:
    """Applies `action` to the nodes `n` that `match` finds, a batch at a time. The action must make them not match."""

    def __init__(self, name: str, match: str, action: str) -> None:
        self.name = name
        self._find = Unscoped(f"erase.find_{name}", f"{match}\nRETURN DISTINCT n.id AS id LIMIT $limit")
        chosen = f"{match} AND n.id IN $ids\nWITH DISTINCT n"
        self._as_found = Guard(f"erase.{name}_as_found", chosen)
        self._apply = Step(f"erase.{name}", f"{chosen}\n{action}")

    async def apply_to_next(self, person: Person, scopes: list[str], change: Change) -> bool:
        """Returns False if there were no nodes left."""
        ids = [row["id"] for row in await change.caller.read(self._find, scopes=scopes, limit=_BATCH)]
        if not ids or not await change.caller.read(_IS_ERASING, person=person.id):
            return False
        change.require(_STILL_ERASING, person=person.id)
        change.require(self._as_found, len(ids), scopes=scopes, ids=ids)
        if self.name == "Memory":
            await phrasings.erase(change, ids)
            change.do(_DELETE_SOURCE_STATES, ids=ids)
        elif self.name == "ScopedPhrasing":  # Wordings that were learned in private for a shared memory.
            change.do(phrasings.LOG_SCOPED_REMOVAL, ids=ids)
        change.do(self._apply, scopes=scopes, ids=ids)
        return True


def _deletion_of(label: str) -> _Batches:
    """A tombstone goes too, since its external id is text: its scope is in `former_scope`."""
    parts = sorted(part for part in _PARTS if _ONLY_WITH.get(part, label) == label)
    return _Batches(
        label,
        f"MATCH (n:{label}) WHERE coalesce(n.former_scope, n.scope) IN $scopes",
        f"OPTIONAL MATCH (n)--(part) WHERE head(labels(part)) IN {parts}\n"
        f"OPTIONAL MATCH (part)--(inner) WHERE head(labels(inner)) IN {parts}\n"
        "DETACH DELETE inner, part, n",
    )


# Rooms come last, because a resumed erasure finds their scopes through them.
_SCOPED = sorted(
    (label for label, access in LABELS.items() if access is Access.BY_SCOPE and label != "Event"),
    key=lambda label: label == "Room",
)
_STAGES = [
    # An inbox has no gaps, so an event keeps its place there, as one that its reader may not see.
    _Batches(
        "event_contents",
        "MATCH (n:Event) WHERE n.scope IN $scopes AND n.kind <> 'Withheld'",
        "SET n.kind = 'Withheld', n.subject_id = '', n.detail = '{}' WITH n SET n.awaits = null",
    ),
    _Batches("waiting_events", "MATCH (p:Person)-[:AWAITED_BY]->(n:WaitingEvent) WHERE p.id IN $scopes", "DELETE n"),
    _Batches("notifications", "MATCH (n:Notification) WHERE n.person_id IN $scopes", "DELETE n"),
    # No API shows the searches or the prompt of a session, even of one that is shared.
    _Batches("searches", "MATCH (s:Session)-[:SEARCHED]->(n:Wording) WHERE s.person_id IN $scopes", "DELETE n"),
    _Batches("prompts", "MATCH (n:Session) WHERE n.person_id IN $scopes AND n.cue <> ''", "SET n.cue = ''"),
    # Nobody chooses to share a warning, so those given in shared sessions go too.
    _Batches("warnings", "MATCH (n:GivenWarning) WHERE n.person_id IN $scopes", "DETACH DELETE n"),
    # A report from a private session counts for everyone, but its note was never shared.
    _Batches(
        "report_notes", "MATCH (n:Outcome) WHERE n.session_scope IN $scopes AND n.note IS NOT NULL", "SET n.note = null"
    ),
    *map(_deletion_of, _SCOPED),
]

_ERASING = "MATCH (p:Person {id: $person}) WHERE p.erasing AND p.retired_at IS NOT NULL"
_IS_ERASING = Unscoped("erase.is_under_way", f"{_ERASING} RETURN p.id AS id")
_STILL_ERASING = Guard("erase.still_under_way", _ERASING)
_START = Step("erase.start", "MATCH (p:Person {id: $person}) SET p.erasing = true, p.erased_at = $now")
_FINISH = Step("erase.finish", "MATCH (p:Person {id: $person}) SET p.erasing = false")
_PRIVATE_ROOMS = Unscoped(
    "erase.private_rooms",
    """
    MATCH (r:Room) WHERE r.scope = r.id
    RETURN r.id AS id, r.person_id AS creator, [(r)<-[:IN_ROOM]-(p:Person) | p.id] AS members
    """,
)
_ROOM_IDS = Unscoped("erase.room_ids", "MATCH (r:Room) WHERE r.id IN $ids RETURN r.id AS id")
_LEAVE_ROOMS = Step(
    "erase.leave_rooms",
    "MATCH (p:Person) WHERE p.id IN $people SET p.room_ids = [id IN coalesce(p.room_ids, []) WHERE NOT id IN $rooms]",
)
_DELETE_SOURCE_STATES = Step(
    "erase.source_states",
    """
    MATCH (m:Memory) WHERE m.id IN $ids AND m.external_digest IS NOT NULL
    WITH DISTINCT m.external_digest AS digest MATCH (s:SourceState {digest: digest})
    DELETE s
    """,
)
_DELETE_UNTOUCHED_FILES = Step("erase.untouched_files", "MATCH (f:File) WHERE indegree(f) = 0 DELETE f")


class ErasePerson(Command):
    """A retired person whose private data to delete, with that of their agents. This cannot be undone."""

    person: KnownPerson = required("Their name. Retire them first, with `changeOrg`.")


@mutation(roles={Role.ADMIN})
async def erase_person(change: Change, command: ErasePerson) -> Result:
    person = command.person
    if not person.retired:
        raise Rejected.at("person", message=f"{quoted(person.name)} is not retired. Retire them first.")
    change.mark_directory_changed()
    change.do(_START, person=person.id)
    change.log_access("person.erased", person=person.id)

    async def erase_unless_slow() -> None:
        with suppress(TimeoutError, Unavailable, DatabaseError):  # The janitor continues, with `continue_erasures`.
            await asyncio.wait_for(_erase(await change.caller.refreshed(), person), _WAIT_SECONDS)

    change.after_commit.append(erase_unless_slow)
    return {"person": person.id}


async def continue_erasures(janitor: Caller) -> None:
    for person in janitor.directory.people:
        if person.erasing:
            with suppress(TimeoutError):  # The next round continues, so that other chores do not wait long.
                await asyncio.wait_for(_erase(janitor, person), _WAIT_SECONDS)


async def _erase(caller: Caller, person: Person) -> None:
    scopes = await _scopes_of_nobody_else(caller, person)
    for stage in _STAGES:
        while await transact("erase a person's data", caller, partial(stage.apply_to_next, person, scopes)):
            pass
    await transact("finish erasing a person's data", caller, partial(_finish, person))


async def _scopes_of_nobody_else(caller: Caller, person: Person) -> list[str]:
    """Their own and their agents' scopes, and each private room of theirs whose other members are all erased."""
    own = set(caller.directory.with_agents([person.id]))
    gone = own | caller.directory.erased_ids
    rooms = [(row["id"], set(row["members"] or [row["creator"]])) for row in await caller.read(_PRIVATE_ROOMS)]
    return [*own, *(id for id, members in rooms if members & own and members <= gone)]


async def _finish(person: Person, change: Change) -> None:
    change.mark_directory_changed()
    directory = change.caller.directory
    people = directory.with_agents([person.id])
    joined = {room_id for id in people for room_id in directory.people[id].room_ids}
    deleted = joined - {row["id"] for row in await change.caller.read(_ROOM_IDS, ids=sorted(joined))}
    change.do(_LEAVE_ROOMS, people=people, rooms=sorted(deleted))
    change.do(preference_erasure.DROP_WAITING_POSITIONS, people=people)
    preference_erasure.erase(change, await preference_erasure.ended_with(change.caller, people), people)
    change.do(_DELETE_UNTOUCHED_FILES)
    change.do(_FINISH, person=person.id)
    deletion.purge_afterwards(change)
