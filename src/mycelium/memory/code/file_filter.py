"""The `project` and `file` arguments of a list, read by the same rules as the footprints that they select."""

from dataclasses import dataclass, replace
from typing import TypeGuard

from mycelium.common.code.footprint import path_key
from mycelium.common.errors import BadArgument
from mycelium.common.ids import digest
from mycelium.core.caller import Caller
from mycelium.gate import Command
from mycelium.gate.fields import FilePath, Project
from mycelium.org import repositories


class _Project(Command):
    project: Project


class _File(Command):
    file: FilePath


@dataclass(frozen=True)
class FileFilter:
    project: str
    """As a project key."""
    project_digests: list[str]
    path: str = ""

    @property
    def anchored(self) -> dict[str, list[str]]:
        """The parameters of `anchors.IN_FILES`."""
        return {"paths": [path_key(self.path)], "projects": self.project_digests}


def is_given(project: str | None) -> TypeGuard[str]:
    """A list takes a blank `project` as none, which is what an empty field or an unset variable sends."""
    return bool(project and project.strip())


async def optional_key(caller: Caller, project: str | None) -> str:
    """The key of a list's optional `project`, or empty text if none is given."""
    return await key(caller, project) if is_given(project) else ""


async def addresses(caller: Caller, project: str) -> list[str]:
    """The project keys that a `project` argument stands for."""
    return await repositories.visible_addresses(caller, await key(caller, project))


async def path(caller: Caller, file: str) -> str:
    return (await _File.of_argument(caller, "", {"file": file})).file


async def whole(caller: Caller, project: str) -> FileFilter:
    return FileFilter(await key(caller, project), [digest(address) for address in await addresses(caller, project)])


async def one(caller: Caller, project: str | None, file: str) -> FileFilter:
    if not is_given(project):
        raise BadArgument("`file` needs `project`, the repository that it is in.")
    return replace(await whole(caller, project), path=await path(caller, file))


async def key(caller: Caller, project: str) -> str:
    return (await _Project.of_argument(caller, "", {"project": project})).project
