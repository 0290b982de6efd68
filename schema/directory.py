"""People, teams and components."""

from typing import Any

import strawberry

from mycelium.schema.context import TEAMS
from mycelium.schema.fields import derived, field, many, one, optional
from mycelium.visibility import Visibility, visibility_of

strawberry.enum(
    Visibility,
    description="Who may see a thing: the whole org, the team that was pinned when it was written, or its author.",
)


def visibility_field() -> Any:
    return derived(lambda record: visibility_of(record.scope), "Who may see it.")


@strawberry.input
class WithVisibility:
    visibility: Visibility = field("Who may see it.", default=Visibility.ORG)
    team: str | None = optional("With TEAM visibility: which of your teams, if you are on several.")


@strawberry.type(description="A group of people that owns components.")
class Team:
    id: strawberry.ID = field("Never changes.")
    name: str = field("Unique in the org, in any letter case.")


@strawberry.type(description="Whoever holds keys or wrote memories.")
class Person:
    id: strawberry.ID = field("Never changes.")
    name: str = field("Unique in the org, in any letter case.")
    active: bool = field("False for someone known only from imported history. No question is routed to them.")
    teams: list[Team] = many(TEAMS, "team_ids", "The teams that they are on.")


@strawberry.type(description="A service, library or other part of the system that can be worked on.")
class Component:
    id: strawberry.ID = field("Never changes.")
    name: str = field("Unique in the org, in any letter case.")
    team: Team | None = one(TEAMS, "team_id", "Its owner.")
    repositories: list[str] = field("Where its code is, as `host/path`. With none, `paths` apply in any repository.")
    paths: list[str] = field("Its files, as gitignore patterns. With none, all files of its repositories.")
