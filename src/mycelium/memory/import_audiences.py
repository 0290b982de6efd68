"""Who may see a repository's imports: choosing that, changing it, and moving what is stored to the new audience."""

import time
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import Annotated, Self

from pydantic import AfterValidator

from mycelium.common.errors import Rejected, Unavailable, quoted
from mycelium.common.ids import new_id
from mycelium.common.project_keys import project_key, written_key
from mycelium.core.caller import Caller, Role
from mycelium.core.visibility import ORG, Visibility
from mycelium.gate import Change, Command, Result, mutation, optional, optional_list, required, transact
from mycelium.gate.fields import Distinct, Identifier, KnownTeam, home_team, require_project_key
from mycelium.graph import Guard, Step, Unscoped
from mycelium.memory import phrasings
from mycelium.org import repositories
from mycelium.org.repositories import IMPORTERS, Repository

_BATCH_SIZE = 100
_TIME_LIMIT_SECONDS = 5

_MERGE = Step(
    "repository.merge",
    """
    MATCH (kept:Repository {id: $kept})
    MATCH (m:Memory)-[:IMPORTED_FROM]->(r:Repository) WHERE r.id IN $ids
    CREATE (m)-[:IMPORTED_FROM]->(kept)
    """,
)
_DELETE = Step("repository.delete", "MATCH (r:Repository) WHERE r.id IN $ids DETACH DELETE r")
_PLACE = Step(
    "repository.place_components", "MATCH (c:Component) WHERE c.id IN $ids SET c.repositories = c.repositories + $key"
)
_ATTACH = Step(
    "repository.attach",
    """
    UNWIND $rows AS row
    MATCH (m:Memory {id: row[0]}) MATCH (r:Repository {id: row[1]})
    MERGE (m)-[:IMPORTED_FROM]->(r)
    """,
)
_DELETE_PULL_REQUESTS = [
    Step(
        "repository.delete_collisions",
        """
        MATCH (w:Work) WHERE w.repository_id IN $ids
        WITH collect(w.id) AS works UNWIND works AS work MATCH (c:Collision) WHERE work IN c.work_ids
        WITH DISTINCT c DELETE c
        """,
    ),
    Step(
        "repository.delete_pull_requests",
        """
        MATCH (w:Work) WHERE w.repository_id IN $ids
        OPTIONAL MATCH (w)<-[:CHANGED_IN]-(f:WorkFile) DETACH DELETE f, w
        """,
    ),
]
_START_MOVING = Step(
    "repository.start_moving", "MATCH (r:Repository {id: $repository}) SET r.moving = true, r.version = r.version + 1"
)

# Memories whose scope is not yet their repository's. A tombstone's visibility is in `former_scope`, so it counts too.
_LEFT_BEHIND = """
    MATCH (r:Repository {id: $repository})<-[:IMPORTED_FROM]-(m:Memory)
    WHERE coalesce(m.former_scope, m.scope) <> r.scope
    """
_NEXT_TO_MOVE = Unscoped(
    "repository.next_to_move", f"{_LEFT_BEHIND}RETURN m.id AS id, coalesce(m.version, 0) AS version LIMIT $limit"
)
_ANY_LEFT_BEHIND = Guard("repository.any_left_behind", _LEFT_BEHIND)
_UNCHANGED = Guard(
    "repository.memories_unchanged",
    "UNWIND $rows AS row MATCH (m:Memory {id: row.id}) WHERE coalesce(m.version, 0) = row.version",
)
_MOVE = [
    Step(
        "repository.move_memories",
        """
        MATCH (m:Memory) WHERE m.id IN $ids AND m.former_scope IS NULL
        SET m.scope = $scope, m.version = m.version + 1
        """,
    ),
    Step(
        "repository.move_tombstones",
        "MATCH (m:Memory) WHERE m.id IN $ids AND m.former_scope IS NOT NULL SET m.former_scope = $scope",
    ),
    Step(
        "repository.move_evidence",
        """
        MATCH (m:Memory)<-[:OF]-(o:Outcome)-[:SHOWN_BY]->(e:Evidence) WHERE m.id IN $ids AND o.session_scope IS NULL
        SET e.scope = $scope
        """,
    ),
]
_HIDE_MENTIONS = [
    Step(
        f"repository.hide_{label}",
        f"""
        MATCH (n:{label}) WHERE n.scope = '{ORG}' AND n.subject_id STARTS WITH 'memory_'
        WITH n MATCH (m:Memory {{id: n.subject_id}})-[:IMPORTED_FROM]->(r:Repository) WHERE r.id = $repository
        SET n.scope = r.scope
        """,
    )
    for label in ("Activity", "Event", "Notification", "WaitingEvent")
]
_STOP_MOVING = Step("repository.stop_moving", "MATCH (r:Repository {id: $repository}) SET r.moving = false")
_MOVING = Unscoped("repository.moving", "MATCH (r:Repository) WHERE r.moving RETURN properties(r) AS node")


def _names_a_repository(text: str) -> str:
    require_project_key(text)
    return text


_Address = Annotated[Identifier, AfterValidator(_names_a_repository)]
"""Unlike `Project`, this stays as it was written."""


class SetImportAudience(Command):
    """Who may see what is imported from a repository."""

    project: _Address = required("The repository's address, in any spelling.")
    visibility: Visibility | None = optional("PRIVATE means you alone. With `team`, it is TEAM.")
    team: KnownTeam | None = optional("The team that may see its imports. You need not be on it.")

    def scope(self, caller: Caller) -> str | None:
        """The scope that the input asks for, if any. The caller need not be on the team, as a CI key has no team."""
        if self.visibility in (Visibility.ORG, Visibility.PRIVATE):
            if self.team:
                raise Rejected.at("team", message="`team` goes with TEAM visibility only.")
            return ORG if self.visibility is Visibility.ORG else caller.person.id
        if self.team or not self.visibility:
            return self.team.id if self.team else None
        if not (team_id := home_team(caller.person, ())):
            raise Rejected.at("team", message="Say in `team` which team may see these imports.")
        return team_id


class RegisterRepository(SetImportAudience):
    """A repository to import from. If it has an audience, you need not give that again."""

    aliases: Distinct[_Address] = optional_list("Its other addresses. Earlier imports from those are merged in.")


@mutation(roles=IMPORTERS)
async def register_repository(change: Change, command: RegisterRepository) -> Result:
    """Never changes an audience that was already chosen, so that a CI key cannot expose hidden imports."""
    caller, project = change.caller, project_key(command.project)
    aliases = [key for alias in command.aliases for key in (project_key(alias), written_key(alias))]
    found = await repositories.with_keys(caller, [project, *aliases])
    chosen = {each.scope: each for each in found if each.chosen}
    if not (scope := command.scope(caller) or next(iter(chosen), None)):
        raise Rejected.at("visibility", message=f"Say who may see what is imported from {project}.")
    if other := next((each for each in chosen.values() if each.scope != scope), None):
        message = (
            f"What is imported from {other.project} is for {_audience(caller, other.scope)}, not for "
            f"{_audience(caller, scope)}. An admin can change that with `mycelium import audience {other.project}`."
        )
        raise Rejected.at("visibility", message=message)

    repositories.guard_unchanged(change, found, [project, *aliases])
    kept = found[0] if found else new_repository(change, project)
    keys = dict.fromkeys([*(key for each in found for key in each.keys), *aliases])
    moving = any(each.moving or each.scope != scope for each in found)
    for each in found or [kept]:
        _log_audience(change, each, scope, is_new=not found)
    _save(change, kept, project=project, aliases=[key for key in keys if key != project], scope=scope, moving=moving)
    if merged := [each.id for each in found[1:]]:
        change.do(_MERGE, kept=kept.id, ids=merged)
        change.do(_DELETE, ids=merged)
        _delete_pull_requests(change, merged)
    placed = (each for each in caller.directory.components if keys.keys() & each.repositories)
    if unplaced := [each.id for each in placed if project not in each.repositories]:
        change.mark_directory_changed()
        change.do(_PLACE, ids=unplaced, key=project)
    return {"repository": kept.id}


@mutation(roles={Role.ADMIN})
async def set_import_audience(change: Change, command: SetImportAudience) -> Result:
    if not (scope := command.scope(change.caller)):
        raise Rejected.at("visibility", message="Give `visibility` or `team`.")
    if not (found := await repositories.with_keys(change.caller, [key := project_key(command.project)])):
        raise Rejected.at("project", code="NOT_FOUND", message=f"Nothing has been imported from {quoted(key)}.")
    repositories.guard_unchanged(change, found)
    _log_audience(change, found[0], scope)
    _save(change, found[0], scope=scope, moving=found[0].moving or found[0].scope != scope)
    if found[0].scope != scope:
        _delete_pull_requests(change, [found[0].id])
    return {"repository": found[0].id}


def _log_audience(change: Change, repository: Repository, scope: str, *, is_new: bool = False) -> None:
    if is_new or repository.scope != scope:
        was = None if is_new else repository.scope
        change.log_access("audience.set", repository=repository.id, audience=scope, was=was)


def _delete_pull_requests(change: Change, repository_ids: Sequence[str]) -> None:
    """Who may see a work decides what it collides with, so the next import reports them afresh."""
    for step in _DELETE_PULL_REQUESTS:
        change.do(step, ids=repository_ids)


def new_repository(change: Change, project: str) -> Repository:
    return Repository(id=new_id("repository"), created_at=change.now, project=project)


def _save(change: Change, repository: Repository, **changes: object) -> None:
    saved = Repository.model_validate(vars(repository) | changes | {"chosen": True, "version": repository.version + 1})
    change.do_each(repositories.SAVE, [saved])
    if saved.moving:
        change.after_commit.append(partial(_start_move, change.caller))


def _audience(caller: Caller, scope: str) -> str:
    if scope in caller.directory.teams:
        return f"the team {caller.directory.teams[scope].name}"
    return "the whole org" if scope == ORG else f"{caller.directory.people[scope].name} alone"


def attach(change: Change, new: Sequence[tuple[str, Repository]], stored: Sequence[tuple[str, Repository]]) -> None:
    """Link (memory id, repository) pairs. `stored` memories had no repository, and may need to move to its scope."""
    change.do_each(_ATTACH, [(memory_id, repository.id) for memory_id, repository in (*new, *stored)])
    for id in sorted({repository.id for _, repository in stored if repository.scope != ORG}):
        change.do(_START_MOVING, repository=id)
        change.after_commit.append(partial(_start_move, change.caller))


async def _start_move(caller: Caller) -> None:
    with suppress(Unavailable):  # The janitor finishes the move.
        await move_imports(caller)


async def move_imports(caller: Caller) -> None:
    """Give memories their repository's scope, until the time limit. Each batch is atomic, so any worker can go on."""
    deadline = time.monotonic() + _TIME_LIMIT_SECONDS
    while time.monotonic() < deadline and await transact("move imports", caller, _move_batch):
        pass


async def _move_batch(change: Change) -> bool:
    """Move one batch or, when none is left, finish the repository. Returns False if no repository is moving."""
    if not (moving := await change.caller.records(Repository, _MOVING)):
        return False
    repository = moving[0]
    repositories.guard_unchanged(change, [repository])
    if rows := await change.caller.read(_NEXT_TO_MOVE, repository=repository.id, limit=_BATCH_SIZE):
        ids = [row["id"] for row in rows]
        change.require(_UNCHANGED, len(rows), rows=rows)
        await phrasings.change_scope(change, ids, repository.scope)
        for step in _MOVE:
            change.do(step, ids=ids, scope=repository.scope)
    else:
        change.forbid(_ANY_LEFT_BEHIND, repository=repository.id)
        for step in (*_HIDE_MENTIONS, _STOP_MOVING):
            change.do(step, repository=repository.id)
    return True


class RepositoryResolver:
    """Finds the repository of each imported memory, and creates repositories that are named for the first time."""

    def __init__(self, change: Change, found: Sequence[Repository]) -> None:
        self._change = change
        self._by_id = {each.id: each for each in found}
        self._by_key = {key: each for each in found for key in each.keys}

    @classmethod
    async def load(cls, change: Change, projects: Sequence[str | None], ids: Sequence[str | None]) -> Self:
        keys = sorted({project_key(project) for project in projects if project})
        found = {each.id: each for each in await repositories.with_keys(change.caller, keys)}
        found |= await repositories.by_id(change.caller, [id for id in ids if id and id not in found])
        repositories.guard_unchanged(change, list(found.values()), keys)
        return cls(change, list(found.values()))

    def find(self, project: str | None) -> Repository | None:
        return self._by_key.get(project_key(project or ""))

    def for_memory(self, project: str | None, earlier_id: str | None) -> Repository | None:
        """`earlier_id` is the last edition's repository. It wins if `project`'s would expose hidden text to the org."""
        own, earlier = self.find(project), self._by_id.get(earlier_id or "")
        key = project_key(project or "")
        if earlier and (not key or (earlier.scope != ORG and (own is None or own.scope == ORG))):
            return earlier
        if key and own is None:
            own = self._by_key[key] = new_repository(self._change, key)
            self._change.do_each(repositories.SAVE, [own])
        return own
