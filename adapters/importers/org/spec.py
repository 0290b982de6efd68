"""Reads Mycelium's own org spec, which has the shape of `createOrg`'s input."""

from collections.abc import Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic.alias_generators import to_camel

from mycelium.adapters.client import InputError
from mycelium.adapters.errors import Unreadable
from mycelium.adapters.importers.org import documents
from mycelium.adapters.importers.org.documents import Fields
from mycelium.adapters.importers.org.findings import (
    Dependency,
    Findings,
    Listed,
    ListedComponent,
    ListedPerson,
    Owner,
    Text,
)
from mycelium.adapters.importers.problems import Problem


def load(path: Path, found: Findings) -> dict[str, Any]:
    """Read a spec that is used whole or not at all. If `found` gains a problem, the result is only fit to check."""
    try:
        parts = documents.parse(path, documents.text_of(path, found), found)
        return read(parts, Text("", documents.label(path)), found, to_check=True)
    except Unreadable as error:
        found.refuse(Text("", documents.label(path), error.line), str(error))
        return {}


def read(parts: Sequence[Any], file: Text, found: Findings, *, to_check: bool = False) -> dict[str, Any]:
    """Validate the documents and return them in the API's shape. A bare name is short for `{name: ...}`.

    With `to_check`, faulty entries stay and a misspelt field is read as the one that it resembles. The server can then
    find the other mistakes, and reports none that only follows from these.
    """

    def fields(value: Any, what: str, near: Text, *known: str) -> Fields:
        given = Fields(value, what, near, found)
        written, given.values = given.values, {to_camel(key): item for key, item in given.values.items()}
        for key, item in written.items():
            if to_camel(key) not in known and key != "$schema":
                meant = get_close_matches(key.lower(), [name for name in known if name not in given.values], n=1)
                hint = f" Did you mean {meant[0]}?" if meant else ""
                found.refuse(key, f"{what} has {key!r}, but may only have {', '.join(known)}.{hint}")
                if meant and to_check:
                    given.values[meant[0]] = item
        return given

    def entries(parent: Fields, key: str, what: str, *lists: str, parts: Sequence[str] = ()) -> list[dict[str, Any]]:
        listed = []
        for item in parent.items(key):
            value = {item.with_text("name"): item} if isinstance(item, Text) else item
            problems = len(found.problems)
            given = fields(value, what, parent.at, "name", "formerName", "aliases", *lists, *parts)
            entry: dict[str, Any] = {"name": given.text("name", required=True), "formerName": given.text("formerName")}
            entry |= {name: given.texts(name) for name in ("aliases", *lists)}
            if parts:
                entry["people"] = entries(given, "people", "A person")
                entry["components"] = entries(given, "components", "A component", "repositories", "paths")
            # Leave out a faulty component: with `paths` misspelt, it would own its whole repository.
            if to_check or (entry["name"] and (not lists or len(found.problems) == problems)):
                listed.append(entry | {"name": entry["name"] or given.at.with_text("")})
        return listed

    teams, people, dependencies = [], [], []
    tops = [fields(part, "A spec", file, "teams", "people", "dependencies") for part in parts]
    if not any(isinstance(top.values.get("teams"), list) for top in tops):
        found.refuse(file, "A spec needs a list of teams.")
    for top in tops:
        if isinstance(top.values.get("teams"), list):
            teams += entries(top, "teams", "A team", parts=("people", "components"))
        people += entries(top, "people", "A person")
        for item in top.items("dependencies"):
            given = fields(item, "A dependency", top.at, "component", "dependsOn")
            ends = {end: given.text(end, required=True) for end in ("component", "dependsOn")}
            dependencies += [ends] if all(ends.values()) else []
    return {"teams": teams, "people": people, "dependencies": dependencies}


def add(spec: dict[str, Any], found: Findings) -> None:
    def names(entry: dict[str, Any]) -> tuple[Text, list[Text], Text | None]:
        return entry["name"], entry["aliases"], entry["formerName"]

    for team in spec["teams"]:
        found.teams.append(Listed(*names(team)))
        found.people += [ListedPerson(*names(person), teams=[team["name"]]) for person in team["people"]]
        found.components += [
            ListedComponent(*names(each), Owner(team["name"]), each["repositories"], each["paths"], exact=True)
            for each in team["components"]
        ]
    found.people += [ListedPerson(*names(person)) for person in spec["people"]]
    found.dependencies += [Dependency(d["component"], d["dependsOn"], required=True) for d in spec["dependencies"]]


def located(spec: dict[str, Any], errors: Sequence[InputError]) -> list[Problem]:
    """Turn the server's errors about a spec into problems that have the file and line of the offending value."""
    problems = []
    for error in errors:
        value: Any = spec
        at = Text("")
        for step in error.path:
            value = value[int(step)] if isinstance(value, list) else value.get(step)
            word = value.get("name") if isinstance(value, dict) else value
            at = word if isinstance(word, Text) else at
            if not isinstance(value, list | dict):
                break
        problems.append(at.problem(error.message))
    return list(dict.fromkeys(problems))
