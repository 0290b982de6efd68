"""The `project` and `file` arguments of a list, read by the same rules as the footprints that they select."""

from dataclasses import dataclass

from mycelium.common.code.footprint import path_key
from mycelium.common.errors import BadArgument
from mycelium.common.ids import digest
from mycelium.core.caller import Caller
from mycelium.gate import Command
from mycelium.gate.fields import FilePath
from mycelium.memory.code.inputs import Project
from mycelium.org import repositories


class _Project(Command):
    project: Project


class _File(_Project):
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


async def whole(caller: Caller, project: str) -> FileFilter:
    key = (await _Project.of_argument(caller, "", {"project": project})).project
    return FileFilter(key, await _digests(caller, key))


async def one(caller: Caller, project: str | None, file: str) -> FileFilter:
    if project is None:
        raise BadArgument("`file` needs `project`, the repository that it is in.")
    given = await _File.of_argument(caller, "", {"project": project, "file": file})
    return FileFilter(given.project, await _digests(caller, given.project), given.file)


async def _digests(caller: Caller, key: str) -> list[str]:
    return [digest(address) for address in await repositories.visible_addresses(caller, key)]
