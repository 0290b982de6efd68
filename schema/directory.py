"""People, teams and components."""

from datetime import datetime
from typing import TYPE_CHECKING, Annotated, Any

import strawberry

from mycelium.core.directory import Directory
from mycelium.core.visibility import Visibility, visibility_of
from mycelium.org import relations
from mycelium.schema.context import COMPONENTS, PEOPLE, TEAMS
from mycelium.schema.fields import derived, enum, field, many, one
from mycelium.schema.node import Node
from mycelium.schema.paging import Connection
from mycelium.schema.relations import memories, related, sessions

if TYPE_CHECKING:
    from mycelium.schema.memory import Memory
    from mycelium.schema.sessions import Session

LazyPerson = Annotated["Person", strawberry.lazy("mycelium.schema.directory")]
LazyComponent = Annotated["Component", strawberry.lazy("mycelium.schema.directory")]
LazySession = Annotated["Session", strawberry.lazy("mycelium.schema.sessions")]
LazyMemory = Annotated["Memory", strawberry.lazy("mycelium.schema.memory")]

enum(
    Visibility,
    "Who may see a memory, session, room or other record.",
    ORG="Everyone with a key of the org.",
    TEAM="The members of the team that was chosen when it was written.",
    PRIVATE="Only its author or, for a room, its members.",
)


def visibility_field() -> Any:
    return derived(lambda record: visibility_of(record.scope), "Who may see it.")


def visible_to_team_field() -> Any:
    def team_id(record: Any) -> str | None:
        return record.scope if visibility_of(record.scope) is Visibility.TEAM else None

    return one(TEAMS, team_id, "With TEAM visibility: the team that may see it.")


@strawberry.type
class Entry(Node):
    id: strawberry.ID = field("A stable id.")
    name: str = field("Unique in the org, in any letter case.")
    aliases: list[str] = field("Its former and other names, which work wherever a name does.")
    retired_at: datetime | None = field("When it was retired, if it is.")


@strawberry.type(description="A group of people that owns components.")
class Team(Entry, prefix="team", fetch=TEAMS):
    people: Connection[LazyPerson] = related(PEOPLE.roster, Directory.members, "Its members.")
    components: Connection[LazyComponent] = related(COMPONENTS.roster, Directory.owned_by, "What it owns.")
    sessions: Connection[LazySession] = sessions(relations.SESSIONS_OF_TEAM, "Its current members' sessions.")
    memories: Connection[LazyMemory] = memories(relations.MEMORIES_OF_TEAM, "What people learned while working for it.")


@strawberry.type(description="A person or a named agent.")
class Person(Entry, prefix="person", fetch=PEOPLE):
    active: bool = field("False if retired, or known only from imported history. No question is routed to them.")
    owner: "Person | None" = one(PEOPLE, "owner_id", "Set for a named agent: the person who owns it.")
    description: str | None = field("What a named agent is for.")
    erased_at: datetime | None = field("When an admin last had their private data erased, if ever.")
    erasing: bool = field("Whether that erasure is still under way.")
    teams: list[Team] = many(TEAMS, "team_ids", "The teams that they are on.")
    sessions: Connection[LazySession] = sessions(relations.SESSIONS_OF_PERSON, "Their agents' sessions.")
    confirmed_memories: Connection[LazyMemory] = memories(
        relations.CONFIRMED_BY_PERSON, "Other people's memories of which they have ever reported that they worked."
    )
    memories: Connection[LazyMemory] = memories(relations.MEMORIES_OF_PERSON, "What they wrote.")


@strawberry.type(description="A service, library or other part of the system that can be worked on.")
class Component(Entry, prefix="component", fetch=COMPONENTS):
    team: Team | None = one(TEAMS, "team_id", "Its owner; null once it is retired.")
    repositories: list[str] = field("Where its code is, as `host/path`. With none, `paths` apply in any repository.")
    paths: list[str] = field("Its files, as gitignore patterns. With none, all files of its repositories.")
    dependencies: Connection[LazyComponent] = related(COMPONENTS.roster, Directory.dependencies, "What it needs.")
    dependents: Connection[LazyComponent] = related(COMPONENTS.roster, Directory.dependents, "What needs it directly.")
    sessions: Connection[LazySession] = sessions(relations.SESSIONS_OF_COMPONENT, "The sessions that touched it.")
    memories: Connection[LazyMemory] = memories(relations.MEMORIES_OF_COMPONENT, "What is known about it.")
