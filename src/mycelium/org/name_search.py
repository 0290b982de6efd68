"""Finds teams, people and components by part of a name, in the worker's cached directory."""

from collections.abc import Iterable

from mycelium.common import limits
from mycelium.common.ids import fold
from mycelium.core.caller import Caller
from mycelium.core.directory import Component, N, Named, Person


def containing(entries: Iterable[N], part: str | None) -> list[N]:
    """The entries with a name or an alias that contains `part`, in any letter case."""
    limits.check_length("nameContains", part or "")
    if not (wanted := fold(part or "")):
        return list(entries)
    return [entry for entry in entries if any(wanted in fold(name) for name in entry.names)]


def people_ids(caller: Caller, part: str | None) -> list[str] | None:
    """A query parameter that narrows a list to the people whom `part` finds. None if it narrows nothing."""
    return [person.id for person in containing(caller.directory.people, part)] if part else None


def belongs_to(entry: Named, team_id: str) -> bool:
    """Whether a person is on the team, or a component is owned by it."""
    if isinstance(entry, Person):
        return team_id in entry.team_ids
    return isinstance(entry, Component) and entry.team_id == team_id
