"""Which of the org's components a file belongs to."""

from collections.abc import Collection
from typing import Any, Self

from pathspec import GitIgnoreSpec

from mycelium import limits
from mycelium.adapters.client import Client


class Components:
    def __init__(self, components: list[dict[str, Any]]) -> None:
        self._placed = [
            (each["name"], each["repositories"], GitIgnoreSpec.from_lines(each["paths"] or ["*"]))
            for each in components
            if each["repositories"] or each["paths"]
        ]

    @classmethod
    async def of(cls, client: Client) -> Self:
        return cls(await client.directory("components", "name repositories paths"))

    def at(self, files: Collection[tuple[str | None, str]]) -> list[str]:
        """Each file is a project, if that is known, and a path."""
        return [
            name
            for name, repositories, patterns in self._placed
            if any(
                (project in repositories or not repositories) and patterns.match_file(path) for project, path in files
            )
        ][: limits.LIST_ITEMS]
