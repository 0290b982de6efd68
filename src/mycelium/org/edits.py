"""The input of `changeOrg`: individual edits to an org, which leave everything else unchanged."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from typing import Annotated, Any, TypeVar

from pydantic import Field

from mycelium.common import limits
from mycelium.common.errors import Rejected, quoted
from mycelium.core.directory import Directory, retired_name
from mycelium.gate import Command, optional, optional_list, required
from mycelium.gate.fields import Items, Name
from mycelium.org.component_paths import Patterns, Repositories
from mycelium.org.directory_draft import DirectoryDraft, Path, RosterDraft
from mycelium.org.spec import DependencyInput


class Edit(Command):
    name: Name = required("The entry's name, or one of its aliases.")
    add: bool = optional("True creates the entry. Otherwise an unknown name is an error.", default=False)
    rename_to: Name | None = optional("The entry's new name. The old one stays as an alias.")
    retired: bool | None = optional("True retires the entry; false brings it back.")
    add_aliases: Items[Name] = optional_list("Other names to add, such as a person's e-mail address.")
    remove_aliases: Items[Name] = optional_list("Aliases to remove. Another entry can then take them.")


class TeamEditInput(Edit):
    """A change to one team. Omitted fields are unchanged."""


class PersonEditInput(Edit):
    """A change to one person. Omitted fields are unchanged."""

    teams: Annotated[list[Name], Field(max_length=limits.LIST_ITEMS)] | None = optional(
        "Replaces the person's list of teams."
    )
    join_teams: Items[Name] = optional_list("Teams to add the person to. They stay on their other teams.")
    leave_teams: Items[Name] = optional_list("Teams to remove the person from.")


class ComponentEditInput(Edit):
    """A change to one component. Omitted fields are unchanged."""

    team: Name | None = optional("The team that owns the component. Required to add it or bring it back.")
    repositories: Repositories | None = optional("Replaces the component's list of repositories.")
    paths: Patterns | None = optional("Replaces the gitignore patterns that match the component's files.")


E = TypeVar("E", bound=Edit)


class ChangeOrg(Command):
    """Changes that are made together, in the order of these fields, or not at all."""

    teams: Items[TeamEditInput] = optional_list("Teams to add, rename, retire or bring back.")
    people: Items[PersonEditInput] = optional_list("People to add, rename, move, retire or bring back.")
    components: Items[ComponentEditInput] = optional_list("Components to add, rename, move, retire or bring back.")
    add_dependencies: Items[DependencyInput] = optional_list("Dependencies to add.")
    remove_dependencies: Items[DependencyInput] = optional_list("Dependencies to remove.")
    expected_version: int | None = optional("The `directoryVersion` that you read. Rejected if it has changed since.")

    def applied_to(self, directory: Directory, now: datetime) -> Directory:
        draft = DirectoryDraft(directory, now)
        teams = list(_apply_common_edits(draft.teams, self.teams, "teams"))
        for id, person, path in _apply_common_edits(draft.people, self.people, "people"):
            _move_person(draft, id, person, path)
        for id, component, path in _apply_common_edits(draft.components, self.components, "components"):
            _move_component(draft, id, component, path)
        for id, _, path in teams:
            _check_handover(draft, id, path)
        for d, old in enumerate(self.remove_dependencies):
            draft.depend(old.component, old.depends_on, ("removeDependencies", d), needed=False)
        for d, new in enumerate(self.add_dependencies):
            draft.depend(new.component, new.depends_on, ("addDependencies", d))
        if draft.errors:
            raise Rejected(*draft.errors)
        return draft.finished()


def _apply_common_edits(roster: RosterDraft[Any], edits: Sequence[E], field: str) -> Iterator[tuple[str, E, Path]]:
    """Apply the fields that every `Edit` has, and yield the edits whose entry was found or created."""
    for position, edit in enumerate(edits):
        path = (field, position)
        if edit.add and roster.find(edit.name):
            roster.refuse_duplicate(edit.name, (*path, "name"))
        elif id := roster.add(edit.name) if edit.add else roster.require_known(edit.name, (*path, "name")):
            if edit.rename_to:
                roster.rename(id, edit.rename_to, (*path, "renameTo"))
            if edit.retired is not None:
                roster.set_retired(id, edit.retired)
            for a, alias in enumerate(edit.remove_aliases):
                roster.remove_alias(id, alias, (*path, "removeAliases", a))
            for a, alias in enumerate(edit.add_aliases):
                roster.add_alias(id, alias, (*path, "addAliases", a))
            yield id, edit, path


def _move_person(draft: DirectoryDraft, id: str, edit: PersonEditInput, path: Path) -> None:
    person = draft.people.entries[id]
    if (edit.teams or edit.join_teams) and person.retired:
        field = "teams" if edit.teams else "joinTeams"
        draft.refuse((*path, field), retired_name("person", person.name), "RETIRED")
    elif edit.teams is not None or edit.join_teams or edit.leave_teams:

        def require_active(names: Sequence[str], field: str) -> list[str | None]:
            return [draft.teams.require_active(name, (*path, field, n)) for n, name in enumerate(names)]

        before = person.team_ids if edit.teams is None else require_active(edit.teams, "teams")
        left = [draft.teams.require_known(name, (*path, "leaveTeams", n)) for n, name in enumerate(edit.leave_teams)]
        teams = [team for team in (*before, *require_active(edit.join_teams, "joinTeams")) if team and team not in left]
        draft.people.update(id, team_ids=tuple(dict.fromkeys(teams)), active=person.active or bool(teams))


def _move_component(draft: DirectoryDraft, id: str, edit: ComponentEditInput, path: Path) -> None:
    component = draft.components.entries[id]
    if edit.team and component.retired:
        draft.refuse((*path, "team"), retired_name("component", component.name), "RETIRED")
    elif edit.team:
        draft.components.update(id, team_id=draft.teams.require_active(edit.team, (*path, "team")))
    elif not component.team_id and not component.retired:
        draft.refuse((*path, "team"), f"Say in `team` who is to own {quoted(component.name)}.")
    places = edit.model_dump(include={"repositories", "paths"}, exclude_none=True)
    draft.components.update(id, **{field: tuple(values) for field, values in places.items()})


def _check_handover(draft: DirectoryDraft, team_id: str, path: Path) -> None:
    if draft.teams.entries[team_id].retired:
        owned = [c.name for c in draft.components.entries.values() if c.team_id == team_id and not c.retired]
        if owned:
            names = ", ".join(map(quoted, owned[:5])) + (" and more" if owned[5:] else "")
            draft.refuse((*path, "retired"), f"This team still owns {names}. Move or retire them too.", "STILL_OWNS")
