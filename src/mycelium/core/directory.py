"""The directory: an org's people, teams and components. It is small and seldom changes, so each worker caches it."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from copy import copy
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Generic, TypeVar

from pathspec import GitIgnoreSpec
from pydantic import Field

from mycelium.common import limits
from mycelium.common.errors import BadArgument, quoted
from mycelium.common.ids import fold
from mycelium.common.project_keys import project_key
from mycelium.common.scrubbing import scrub
from mycelium.graph import Graph, Guard, Read, Record, Step, Time

# Returns one row per entry. Chaining collect() calls instead would copy the earlier lists into every later row.
_LOAD = Read(
    "directory.load",
    """
    MATCH (o:Org)
    RETURN 'org' AS kind, {version: o.directory_version} AS node, [] AS teams, [] AS needs
    UNION ALL MATCH (t:Team)
    RETURN 'team' AS kind, properties(t) AS node, [] AS teams, [] AS needs
    UNION ALL MATCH (p:Person)
    RETURN 'person' AS kind, properties(p) AS node, [(p)-[:MEMBER_OF]->(joined:Team) | joined.id] AS teams, [] AS needs
    UNION ALL MATCH (c:Component)
    RETURN 'component' AS kind, properties(c) AS node, [(c)<-[:OWNS]-(owner:Team) | owner.id] AS teams,
           [(c)-[:DEPENDS_ON]->(d:Component) | d.id] AS needs
    """,
)
_CHANGES = Read(
    "directory.changes",
    """
    MATCH (o:Org)
    OPTIONAL MATCH (p:Person) WHERE p.rooms_version > $version
    RETURN o.directory_version AS version, coalesce(o.reload_version, 0) AS reload_version,
           collect(p.id) AS people, collect(p.room_ids) AS room_ids
    """,
)
UNCHANGED = Guard("directory.unchanged", "MATCH (o:Org) WHERE o.directory_version = $version")
MARK_CHANGED = Step(
    "directory.mark_changed",
    """
    MATCH (o:Org) WITH o, o.directory_version + 1 AS version
    SET o.directory_version = version, o.reload_version = version
    """,
)
SET_ROOM_ACCESS = Step(
    "directory.set_room_access",
    """
    MATCH (o:Org) MATCH (p:Person {id: $person})
    SET p.room_ids = [id IN coalesce(p.room_ids, []) WHERE id <> $room] + $granted,
        p.rooms_version = $version + 1, o.directory_version = $version + 1
    """,
)
"""Needs the guard `UNCHANGED`. Private rooms come and go all day, so workers then fetch only this person's rooms."""


class Named(Record):
    name: str
    aliases: tuple[str, ...] = ()
    """Former and alternative names. No other entry of the same kind may use them."""
    retired_at: Time | None = None
    """A retired entry keeps its id and names, and has no team, members or dependencies."""

    @property
    def retired(self) -> bool:
        return self.retired_at is not None

    @property
    def names(self) -> tuple[str, ...]:
        return (self.name, *self.aliases)


class Team(Named):
    pass


class Person(Named):
    active: bool = True
    """False for a person who is retired, or who exists only as the author of imported memories."""
    owner_id: str | None = None
    """Set only for a named agent: the person who is responsible for it."""
    description: str | None = None
    room_ids: tuple[str, ...] = ()
    """The members-only rooms that this person belongs to. Each id is also a visibility scope."""
    team_ids: tuple[str, ...] = Field((), exclude=True)
    erased_at: Time | None = None
    """When an admin last had their private data erased. `erasing` is set until that is complete."""
    erasing: bool = False

    @property
    def is_erased(self) -> bool:
        """Whether they were erased since they were last retired."""
        return bool(self.erased_at and self.retired_at and self.erased_at >= self.retired_at)


class Component(Named):
    repositories: tuple[str, ...] = ()
    """Project keys, normalised by `project_key`."""
    paths: tuple[str, ...] = ()
    team_id: str | None = Field(None, exclude=True)
    dependency_ids: tuple[str, ...] = Field((), exclude=True)


N = TypeVar("N", bound=Named)
T = TypeVar("T")


def unknown_name(noun: str, name: str, known: Iterable[str]) -> str:
    spellings = {fold(spelling): spelling for spelling in known}
    close = get_close_matches(fold(name[:100]), spellings, n=3)
    hint = f" Did you mean {' or '.join(repr(spellings[match]) for match in close)}?" if close else ""
    return f"There is no {noun} named {quoted(name)}.{hint}"


def retired_name(noun: str, name: str) -> str:
    return f"The {noun} {quoted(name)} is retired. An admin can bring it back with `changeOrg`."


class Roster(Generic[N]):
    """All of an org's teams, or people, or components, including retired ones, sorted by name."""

    def __init__(self, noun: str, entries: Iterable[N]) -> None:
        self.noun = noun
        self._by_id = {entry.id: entry for entry in sorted(entries, key=lambda entry: fold(entry.name))}
        self._id_by_name = {fold(name): entry.id for entry in self for name in entry.names}

    def with_updated(self, entries: Iterable[N]) -> "Roster[N]":
        """A copy with new versions of some entries. They must have kept their names, and not been retired."""
        new = copy(self)
        new._by_id = self._by_id | {entry.id: entry for entry in entries}
        return new

    def __getitem__(self, id: str) -> N:
        return self._by_id[id]

    def __contains__(self, id: str) -> bool:
        return id in self._by_id

    def get(self, id: str, default: N) -> N:
        return self._by_id.get(id, default)

    def __iter__(self) -> Iterator[N]:
        return iter(self._by_id.values())

    def ever_named(self, name: str) -> N | None:
        """The entry that has or had this name, retired or not."""
        return self._by_id.get(self._id_by_name.get(fold(name), ""))

    def named(self, name: str) -> N | None:
        """Look up a name for a write. Retired entries are not found, except people, who can still be authors."""
        entry = self.ever_named(name)
        return entry if entry and (isinstance(entry, Person) or not entry.retired) else None

    def resolve_argument(self, name: str) -> N:
        """Look up a name for a query, or raise `BadArgument`. Retired entries are found: their history is readable."""
        if (entry := self.ever_named(name := name[: limits.IDENTIFIER])) is None:
            raise BadArgument(self.unknown(scrub(name)))
        return entry

    def unknown(self, name: str) -> str:
        """The error message for a name that `named` did not find: either retired, or unknown with suggestions."""
        if entry := self.ever_named(name):
            return retired_name(self.noun, entry.name)
        return unknown_name(self.noun, name, (entry.name for entry in self if not entry.retired))

    def mentioned_in(self, text: str) -> list[N]:
        """The entries, except retired ones, that `text` names as whole words. "Token service" matches token-service."""
        pattern, ids = self._mentions
        return [self[id] for id in dict.fromkeys(ids[_spaced(match)] for match in pattern.findall(fold(text)))]

    @cached_property
    def _mentions(self) -> tuple[re.Pattern[str], dict[str, str]]:
        ids = {_spaced(name): id for name, id in self._id_by_name.items() if _spaced(name) and not self[id].retired}
        longest_first = sorted(ids, key=len, reverse=True)
        names = "|".join(r"[\s_-]+".join(map(re.escape, name.split(" "))) for name in longest_first)
        # Only Latin letters and digits block a match, unlike with \b: CJK text has no spaces around a name.
        letter = "[0-9a-zà-ɏ]"
        return re.compile(f"(?<!{letter})(?:{names or '(?!)'})(?!{letter})"), ids


def _spaced(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip()


@dataclass(frozen=True)
class Directory:
    version: int
    teams: Roster[Team]
    people: Roster[Person]
    components: Roster[Component]

    @classmethod
    def from_entries(
        cls,
        version: int = 0,
        teams: Iterable[Team] = (),
        people: Iterable[Person] = (),
        components: Iterable[Component] = (),
    ) -> "Directory":
        return cls(version, Roster("team", teams), Roster("person", people), Roster("component", components))

    @classmethod
    async def load(cls, graph: Graph) -> "Directory":
        rows = defaultdict(list)
        for row in await graph.read(_LOAD):
            rows[row["kind"]].append(row)
        return cls.from_entries(
            rows["org"][0]["node"]["version"],
            [Team(**row["node"]) for row in rows["team"]],
            [Person(**row["node"], team_ids=row["teams"]) for row in rows["person"]],
            [
                Component(**row["node"], team_id=next(iter(row["teams"]), None), dependency_ids=row["needs"])
                for row in rows["component"]
            ],
        )

    async def refreshed(self, graph: Graph) -> "Directory":
        """The current directory. It is loaded anew only if more than people's private rooms have changed."""
        if self.version:
            [row] = await graph.read(_CHANGES, version=self.version)
            if row["version"] == self.version:
                return self
            if row["reload_version"] <= self.version < row["version"]:
                return self._with_rooms(row["version"], zip(row["people"], row["room_ids"], strict=True))
        return await self.load(graph)

    def _with_rooms(self, version: int, rooms: Iterable[tuple[str, Sequence[str]]]) -> "Directory":
        changed = [self.people[id].model_copy(update={"room_ids": tuple(room_ids)}) for id, room_ids in rooms]
        new = copy(self)  # Keeps the cached properties, none of which holds a `Person`.
        vars(new).update(version=version, people=self.people.with_updated(changed))
        return new

    def members(self, team_id: str | None) -> list[Person]:
        return [self.people[id] for id in self._member_ids.get(team_id, ())]

    def owned_by(self, team_id: str) -> list[Component]:
        return list(self._owned.get(team_id, ()))

    def dependencies(self, component_id: str) -> list[Component]:
        needed = self.components[component_id].dependency_ids if component_id in self.components else ()
        return sorted((self.components[id] for id in needed), key=lambda component: fold(component.name))

    def dependents(self, component_id: str) -> list[Component]:
        return self._dependents.get(component_id, [])

    def components_at(self, project: str | None, paths: Sequence[str]) -> list[Component]:
        """The unretired components that these files, relative to the project's root, belong to."""
        repository = project_key(project or "")
        return [
            component
            for component, patterns in self._path_matchers
            if (repository in component.repositories or not component.repositories)
            and any(not component.paths or patterns.match_file(path) for path in paths)
        ]

    @cached_property
    def departed_ids(self) -> list[str]:
        """Retired people, and the named agents that stopped working when their owners were retired."""
        return self.with_agents(person.id for person in self.people if person.retired)

    @cached_property
    def erased_ids(self) -> set[str]:
        """People whose private data has been erased, and their named agents."""
        return set(self.with_agents(person.id for person in self.people if person.is_erased))

    def with_agents(self, person_ids: Iterable[str]) -> list[str]:
        """The ids of these people, and of the named agents that they own."""
        chosen = set(person_ids)
        return [person.id for person in self.people if person.id in chosen or person.owner_id in chosen]

    @cached_property
    def _path_matchers(self) -> list[tuple[Component, GitIgnoreSpec]]:
        placed = (c for c in self.components if (c.repositories or c.paths) and not c.retired)
        return [(component, GitIgnoreSpec.from_lines(component.paths)) for component in placed]

    @cached_property
    def _member_ids(self) -> dict[str | None, list[str]]:
        return _grouped((team_id, person.id) for person in self.people for team_id in person.team_ids)

    @cached_property
    def _owned(self) -> dict[str | None, list[Component]]:
        return _grouped((component.team_id, component) for component in self.components)

    @cached_property
    def _dependents(self) -> dict[str | None, list[Component]]:
        return _grouped((needed, component) for component in self.components for needed in component.dependency_ids)


def _grouped(pairs: Iterable[tuple[str | None, T]]) -> dict[str | None, list[T]]:
    groups = defaultdict(list)
    for id, entry in pairs:
        groups[id].append(entry)
    return groups
