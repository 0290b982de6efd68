"""The `project` and `file` arguments of a list, read by the same rules as the footprints that they select."""

from dataclasses import dataclass, replace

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


async def addresses(caller: Caller, project: str) -> list[str]:
    """The project keys that a `project` argument stands for."""
    return await repositories.visible_addresses(caller, await _key(caller, project))


async def path(caller: Caller, file: str) -> str:
    return (await _File.of_argument(caller, "", {"file": file})).file


async def whole(caller: Caller, project: str) -> FileFilter:
    return FileFilter(await _key(caller, project), [digest(address) for address in await addresses(caller, project)])


async def one(caller: Caller, project: str | None, file: str) -> FileFilter:
    if project is None:
        raise BadArgument("`file` needs `project`, the repository that it is in.")
    return replace(await whole(caller, project), path=await path(caller, file))


async def _key(caller: Caller, project: str) -> str:
    return (await _Project.of_argument(caller, "", {"project": project})).project
