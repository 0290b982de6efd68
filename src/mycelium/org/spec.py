"""An org as its admin describes it: teams, with their people and components, and dependencies."""

from collections.abc import Iterator
from datetime import datetime
from typing import Annotated, TypeVar

from pydantic import Field

from mycelium import limits
from mycelium.directory import Component, Directory, Person, Team, unknown_name
from mycelium.errors import InputError, quoted
from mycelium.gate import Command, Raw
from mycelium.gate.fields import Name
from mycelium.ids import fold, new_id
from mycelium.org.places import Patterns, Repositories

ADMIN_NAME = "org-admin"
"""The person, on no team, to whom a new org's first key belongs."""

T = TypeVar("T")
Many = Annotated[list[T], Field(max_length=limits.ORG_ITEMS, default_factory=list)]


class PersonSpec(Command):
    name: Name


class ComponentSpec(Command):
    name: Name
    repositories: Repositories = Field(default_factory=list)
    paths: Patterns = Field(default_factory=list)


class TeamSpec(Command):
    name: Name
    components: Many[ComponentSpec]
    people: Many[PersonSpec]


class DependencySpec(Command):
    component: Name
    depends_on: Name


class OrgSpec(Command):
    teams: Many[TeamSpec]
    dependencies: Many[DependencySpec]

    def directory(self, now: datetime) -> Directory:
        teams: list[Team] = []
        people: dict[str, str] = {}
        teams_of: dict[str, list[str]] = {}
        components: dict[str, Component] = {}
        for team_spec in self.teams:
            team = Team(id=new_id("team"), created_at=now, name=team_spec.name)
            teams.append(team)
            for person in team_spec.people:
                people.setdefault(fold(person.name), person.name)
                teams_of.setdefault(fold(person.name), []).append(team.id)
            for component in team_spec.components:
                components[fold(component.name)] = Component(
                    id=new_id("component"),
                    created_at=now,
                    name=component.name,
                    team_id=team.id,
                    repositories=tuple(component.repositories),
                    paths=tuple(component.paths),
                )
        needs: dict[str, dict[str, None]] = {name: {} for name in components}
        for dependency in self.dependencies:
            needs[fold(dependency.component)][components[fold(dependency.depends_on)].id] = None
        return Directory.of(
            teams=teams,
            people=[
                Person(id=new_id("person"), created_at=now, name=name, team_ids=tuple(teams_of[handle]))
                for handle, name in people.items()
            ],
            components=[c.model_copy(update={"dependency_ids": tuple(needs[h])}) for h, c in components.items()],
        )


def faults(raw: Raw) -> Iterator[InputError]:
    """What is wrong between the parts of a spec. Dependencies may form cycles, as real ones do."""
    teams: dict[str, str] = {}
    components: dict[str, str] = {}
    for t, team in enumerate(raw["teams"]):
        yield from _claim(teams, "team", team["name"], "teams", t)
        for c, component in enumerate(team.get("components", [])):
            yield from _claim(components, "component", component["name"], "teams", t, "components", c)
        members: dict[str, str] = {}
        for p, person in enumerate(team.get("people", [])):
            yield from _claim(members, "member of this team", person["name"], "teams", t, "people", p)
            if fold(person["name"]) == ADMIN_NAME:
                message = f"The name {ADMIN_NAME!r} is kept for the holder of the org's first key."
                yield InputError.at("teams", t, "people", p, "name", message=message)

    suggestions_left = 50  # Each one compares the name with every component.
    for d, dependency in enumerate(raw.get("dependencies", [])):
        ends = {"component": dependency["component"], "dependsOn": dependency["depends_on"]}
        for end, name in ends.items():
            if fold(name) not in components:
                suggestions_left -= 1
                message = unknown_name("component", name, components.values() if suggestions_left > 0 else ())
                yield InputError.at("dependencies", d, end, code="UNKNOWN_NAME", message=message)
        if fold(ends["component"]) == fold(ends["dependsOn"]):
            yield InputError.at("dependencies", d, "dependsOn", message="A component cannot depend on itself.")


def _claim(taken: dict[str, str], noun: str, name: str, *path: str | int) -> Iterator[InputError]:
    if fold(name) in taken:
        message = f"There is already a {noun} named {quoted(taken[fold(name)])}."
        yield InputError.at(*path, "name", code="DUPLICATE", message=message)
    elif fold(name):
        taken[fold(name)] = name
