"""An org's people, teams and components. Small and seldom changed, so each worker keeps a copy."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cached_property
from typing import Generic, TypeVar

from pydantic import Field

from mycelium.errors import quoted
from mycelium.graph import Graph, Guard, Read, Record, Step
from mycelium.ids import fold

_LOAD = Read(
    "directory.load",
    """
    MATCH (o:Org)
    OPTIONAL MATCH (t:Team)
    WITH o, collect(properties(t)) AS teams
    OPTIONAL MATCH (p:Person)
    WITH o, teams, collect([properties(p), [(p)-[:MEMBER_OF]->(joined) | joined.id]]) AS people
    OPTIONAL MATCH (c:Component)
    RETURN o.directory_version AS version, teams, people,
           collect([properties(c), [(c)<-[:OWNS]-(owner) | owner.id], [(c)-[:DEPENDS_ON]->(d) | d.id]]) AS components
    """,
)
UNCHANGED = Guard("directory.unchanged", "MATCH (o:Org) WHERE o.directory_version = $version")
MARK_CHANGED = Step("directory.mark_changed", "MATCH (o:Org) SET o.directory_version = o.directory_version + 1")


class Named(Record):
    name: str


class Team(Named):
    pass


class Person(Named):
    active: bool = True
    """False for someone known only as the author of imported history."""
    team_ids: tuple[str, ...] = Field((), exclude=True)


class Component(Named):
    team_id: str | None = Field(None, exclude=True)
    dependency_ids: tuple[str, ...] = Field((), exclude=True)


N = TypeVar("N", bound=Named)


def unknown_name(noun: str, name: str, known: Iterable[str]) -> str:
    spellings = {fold(spelling): spelling for spelling in known}
    close = get_close_matches(fold(name[:100]), spellings, n=3)
    hint = f" Did you mean {' or '.join(repr(spellings[match]) for match in close)}?" if close else ""
    return f"There is no {noun} named {quoted(name)}.{hint}"


class Roster(Generic[N]):
    """The entries of one kind, in order of name."""

    def __init__(self, noun: str, entries: Iterable[N]) -> None:
        self.noun = noun
        self._by_id = {entry.id: entry for entry in sorted(entries, key=lambda entry: fold(entry.name))}
        self._by_name = {fold(entry.name): entry for entry in self._by_id.values()}

    def __getitem__(self, id: str) -> N:
        return self._by_id[id]

    def __contains__(self, id: str) -> bool:
        return id in self._by_id

    def __iter__(self) -> Iterator[N]:
        return iter(self._by_id.values())

    def named(self, name: str) -> N | None:
        return self._by_name.get(fold(name))

    def unknown(self, name: str) -> str:
        return unknown_name(self.noun, name, (entry.name for entry in self))

    def mentioned_in(self, text: str) -> list[N]:
        """Those named in the text as whole words. "Token service" names token-service."""
        pattern, entries = self._mentions
        found = (entries[_spaced(match)] for match in pattern.findall(fold(text)))
        return list({entry.id: entry for entry in found}.values())

    @cached_property
    def _mentions(self) -> tuple[re.Pattern[str], dict[str, N]]:
        entries = {_spaced(name): entry for name, entry in self._by_name.items() if _spaced(name)}
        longest_first = sorted(entries, key=len, reverse=True)
        names = "|".join(r"[\s_-]+".join(map(re.escape, name.split(" "))) for name in longest_first)
        # Only Latin neighbours join a word: CJK text has no spaces around a name.
        letter = "[0-9a-zà-ɏ]"
        return re.compile(f"(?<!{letter})(?:{names or '(?!)'})(?!{letter})"), entries


def _spaced(name: str) -> str:
    return re.sub(r"[\s_-]+", " ", name).strip()


@dataclass(frozen=True)
class Directory:
    version: int
    teams: Roster[Team]
    people: Roster[Person]
    components: Roster[Component]

    @classmethod
    def of(
        cls,
        version: int = 0,
        teams: Iterable[Team] = (),
        people: Iterable[Person] = (),
        components: Iterable[Component] = (),
    ) -> "Directory":
        return cls(version, Roster("team", teams), Roster("person", people), Roster("component", components))

    @classmethod
    async def load(cls, graph: Graph) -> "Directory":
        [row] = await graph.read(_LOAD)
        return cls.of(
            row["version"],
            [Team(**team) for team in row["teams"]],
            [Person(**person, team_ids=teams) for person, teams in row["people"] if person],
            [
                Component(**component, team_id=next(iter(owners), None), dependency_ids=dependencies)
                for component, owners, dependencies in row["components"]
                if component
            ],
        )

    def members(self, team_id: str | None) -> list[Person]:
        return [person for person in self.people if team_id in person.team_ids]

    def dependents(self, component_id: str) -> list[Component]:
        return self._dependents.get(component_id, [])

    @cached_property
    def _dependents(self) -> dict[str, list[Component]]:
        dependents = defaultdict(list)
        for component in self.components:
            for dependency_id in component.dependency_ids:
                dependents[dependency_id].append(component)
        return dependents
