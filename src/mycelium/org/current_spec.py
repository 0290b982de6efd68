"""Writes an org as a spec. Applying that spec, unchanged, changes nothing."""

import asyncio
from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import yaml

from mycelium.common import limits
from mycelium.common.errors import Forbidden
from mycelium.common.ids import fold
from mycelium.core.caller import Caller, Role
from mycelium.core.directory import Directory, Named, Person
from mycelium.org.spec import ADMIN_NAME

_NO_BREAK_SPACE = "\xa0"


@dataclass(frozen=True)
class CurrentSpec:
    directory_version: int
    text: str


async def current_spec(caller: Caller) -> CurrentSpec:
    if caller.role is not Role.ADMIN:
        raise Forbidden(f"A key with the role {caller.role} may not call orgSpec. It needs ADMIN.")
    return CurrentSpec(caller.directory.version, await asyncio.to_thread(_as_yaml, caller.directory))


def _entry(entry: Named, **lists: Any) -> dict[str, Any]:
    # A spec only adds aliases, so those that it may not list stay as they are.
    aliases = [alias for alias in entry.aliases if fold(alias) != ADMIN_NAME][: limits.LIST_ITEMS]
    return {"name": entry.name} | {key: list(items) for key, items in {"aliases": aliases, **lists}.items() if items}


def _short(entry: dict[str, Any]) -> Any:
    return entry if len(entry) > 1 else entry["name"]


def _people(people: list[Person]) -> list[Any]:
    return [_short(_entry(person)) for person in people if fold(person.name) != ADMIN_NAME]


def _described(directory: Directory) -> dict[str, Any]:
    """Omits what a spec leaves alone: retired entries, `org-admin`, imported authors and agents on no team."""
    teams = []
    for team in directory.teams:
        if not team.retired:
            owned = [_short(_entry(c, repositories=c.repositories, paths=c.paths)) for c in directory.owned_by(team.id)]
            teams.append(_entry(team, people=_people(directory.members(team.id)), components=owned))
    teamless = [person for person in directory.people if person.active and not (person.team_ids or person.owner_id)]
    dependencies = [
        {"component": component.name, "dependsOn": needed.name}
        for component in directory.components
        for needed in directory.dependencies(component.id)
    ]
    return {"teams": teams, "people": _people(teamless), "dependencies": dependencies}


class _Dumper(yaml.SafeDumper):
    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        """Indent a list under its key, as people write it."""
        super().increase_indent(flow, False)

    def represent_text(self, text: str) -> yaml.ScalarNode:
        return self.represent_scalar("tag:yaml.org,2002:str", text, style='"' if _NO_BREAK_SPACE in text else None)


_Dumper.add_representer(str, _Dumper.represent_text)


@lru_cache(maxsize=4)  # An open editor asks again and again, and an org of thousands takes a second to write.
def _as_yaml(directory: Directory) -> str:
    described = _described(directory)
    text = yaml.dump(described, Dumper=_Dumper, sort_keys=False, allow_unicode=True, default_flow_style=None, width=120)
    # Readers take a literal no-break space for a slip of pasting, and would rename its entry.
    return text.replace(_NO_BREAK_SPACE, "\\u00a0")
