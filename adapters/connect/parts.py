"""The three things that a client is given. Each can be added to a file's content and taken out of it."""

import os
import shlex
import shutil
import sysconfig
from collections.abc import Mapping, MutableMapping, Sequence
from dataclasses import dataclass, field
from importlib import resources
from pathlib import Path
from typing import Any, Protocol

from mycelium.adapters.connect.formats import Json, Table, Toml
from mycelium.adapters.errors import Refused
from mycelium.adapters.hooks import events

NAME = "mycelium"
_SKILL_MARK = b"<!-- Written by `mycelium connect`"


class Part(Protocol):
    @property
    def path(self) -> Path: ...

    def added(self, content: bytes) -> bytes:
        """The same bytes if there is nothing to add."""

    def removed(self, content: bytes) -> bytes:
        """The same bytes if there is nothing to remove."""


@dataclass(frozen=True)
class Server:
    """The MCP server's entry, in the table at `keys`. Whatever the user has added to the entry stays."""

    path: Path
    format: Json | Toml
    keys: Sequence[str]
    defaults: Mapping[str, object] = field(default_factory=dict)

    def installed(self, content: bytes) -> Table | None:
        entry: Table | None = _table(self.format.read(content), self.keys).get(NAME)
        return entry if _is_our_server(entry) else None

    def added(self, content: bytes) -> bytes:
        settings = self.format.read(content)
        servers = _table(settings, self.keys)
        command = executable(NAME)
        if NAME not in servers:
            *parents, last = self.keys
            entry = {"command": command, "args": ["mcp"], **self.defaults}
            if servers:
                servers[NAME] = entry
            else:
                _table(settings, parents)[last] = {NAME: entry}
        elif not _is_our_server(servers[NAME]):
            raise Refused(f"it already has another MCP server named {NAME}; rename or remove that one")
        elif servers[NAME]["command"] == command:
            return content
        else:
            servers[NAME]["command"] = command
        return self.format.write(settings, content)

    def removed(self, content: bytes) -> bytes:
        if self.installed(content) is None:
            return content
        settings = self.format.read(content)
        del _table(settings, self.keys)[NAME]
        _prune(settings, self.keys)
        return self.format.write(settings, content)


@dataclass(frozen=True)
class Hooks:
    """Claude Code and Codex group an event's hooks by matcher. Cursor lists them `flat`."""

    path: Path
    registrations: Sequence[events.Registration]
    flat: bool = False
    wake: bool = False

    def installed(self, content: bytes) -> list[str]:
        """Our distinct command lines."""
        ours = _take_ours(_table(Json().read(content), ["hooks"]))
        return sorted({hook["command"] for _, hook in ours})

    def added(self, content: bytes) -> bytes:
        settings = Json().read(content)
        hooks = _table(settings, ["hooks"])
        present = _take_ours(hooks)
        # Another repository may have asked for waking, so a waking hook stays once it is there.
        wanted = self._wanted(self.wake or any(hook.get("asyncRewake") for _, hook in present))
        if len(present) == len(wanted) and all((where.event, hook) in present for where, hook in wanted):
            return content
        if self.flat:
            settings.setdefault("version", 1)
        for (event, matcher, _), hook in wanted:
            entries = hooks.setdefault(event, [])
            if not isinstance(entries, list):
                raise Refused(f"hooks.{event} should be a list")
            entries.append(({"matcher": matcher} if matcher else {}) | (hook if self.flat else {"hooks": [hook]}))
        return Json().write(settings, content)

    def removed(self, content: bytes) -> bytes:
        settings = Json().read(content)
        if not _take_ours(_table(settings, ["hooks"])):
            return content
        _prune(settings, ["hooks"])
        return Json().write(settings, content)

    def _wanted(self, wake: bool) -> list[tuple[events.Registration, dict[str, Any]]]:
        command = shlex.quote(executable(events.COMMAND))
        hook = ({} if self.flat else {"type": "command"}) | {"command": command}
        wanted = [(registration, hook | {"timeout": registration.seconds}) for registration in self.registrations]
        if wake:
            waiting = {"timeout": events.WAKE_SECONDS + events.TIMEOUT_SECONDS, "asyncRewake": True}
            wanted.append((events.Registration("Stop"), hook | {"command": f"{command} {events.WAKE_FLAG}"} | waiting))
        return wanted


@dataclass(frozen=True)
class Skill:
    path: Path

    def added(self, content: bytes) -> bytes:
        if self.removed(content):
            raise Refused(f"it is another skill named {NAME}; rename or remove that one")
        return resources.files("mycelium.adapters.connect").joinpath("skill.md").read_bytes()

    def removed(self, content: bytes) -> bytes:
        return b"" if _SKILL_MARK in content else content


def executable(name: str) -> str:
    """An absolute path, because a client that starts from a desktop has no virtual environment on its PATH."""
    folders = [sysconfig.get_path("scripts"), *os.get_exec_path()]
    if found := shutil.which(name, path=os.pathsep.join(folders)):
        return str(Path(found).absolute())
    raise Refused(f"the command {name} is not installed; install Mycelium again")


def _is_our_server(entry: object) -> bool:
    return isinstance(entry, Mapping) and Path(str(entry.get("command"))).name == NAME and entry.get("args") == ["mcp"]


def _is_our_hook(hook: object) -> bool:
    """A command line that only mentions ours, such as a user's wrapper, is the user's."""
    try:
        program, *arguments = shlex.split(str(hook.get("command")) if isinstance(hook, dict) else "")
    except ValueError:
        return False
    return Path(program).name == events.COMMAND and arguments in ([], [events.WAKE_FLAG])


def _take_ours(hooks: Table) -> list[tuple[str, dict[str, Any]]]:
    """Removes our hooks, with the groups and events that held nothing else, and returns them with their events."""
    taken = []
    for event, entries in list(hooks.items()):
        if isinstance(entries, list) and (ours := _take_from(entries)):
            taken += [(event, hook) for hook in ours]
            if not entries:
                del hooks[event]
    return taken


def _take_from(entries: list[Any]) -> list[dict[str, Any]]:
    taken = []
    for entry in list(entries):
        if _is_our_hook(entry):
            taken.append(entry)
            entries.remove(entry)
        elif isinstance(entry, dict) and isinstance(group := entry.get("hooks"), list) and (ours := _take_from(group)):
            taken += ours
            if not group:
                entries[:] = [other for other in entries if other is not entry]
    return taken


def _table(settings: Table, keys: Sequence[str]) -> Table:
    """The nested table, made if it is missing."""
    for key in keys:
        if key not in settings:
            settings[key] = {}
        if not isinstance(settings[key], MutableMapping):
            raise Refused(f"{key} should be a table of names and values")
        settings = settings[key]
    return settings


def _prune(settings: Table, keys: Sequence[str]) -> None:
    for depth in reversed(range(len(keys))):
        parent = _table(settings, keys[:depth])
        if not parent.get(keys[depth], True):
            del parent[keys[depth]]
