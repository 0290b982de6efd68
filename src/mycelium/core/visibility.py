"""Who may see what.

Every node that can be hidden has one `scope`: "org", or the id of a team, a members-only room or a person. A viewer
sees the scopes that `scopes_of` lists. `graph/scoping.py` adds that check to every read.
"""

from enum import StrEnum

from mycelium.core.directory import Person

ORG = "org"


class Visibility(StrEnum):
    ORG = "ORG"
    TEAM = "TEAM"
    PRIVATE = "PRIVATE"


def scopes_of(person: Person) -> list[str]:
    return [ORG, *person.team_ids, *person.room_ids, person.id]


def visibility_of(scope: str) -> Visibility:
    if scope == ORG:
        return Visibility.ORG
    return Visibility.TEAM if scope.startswith("team_") else Visibility.PRIVATE


def narrower(one: str, other: str) -> str:
    """Of two scopes, the one that fewer people see: a person's before a team's, and either before the org's."""
    return min({one, other} - {ORG}, default=ORG)  # "person_…" sorts before "team_…".


def narrowest(person: Person, *scopes: str) -> str:
    """The scope for data derived from sources with these scopes. Two different restricted scopes make it private."""
    limited = set(scopes) - {ORG}
    if len(limited) > 1:
        return person.id
    return limited.pop() if limited else ORG
