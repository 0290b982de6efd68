"""What an importer could not use, and where it stands."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Problem:
    where: str
    """A file, or a commit."""
    line: int | None
    message: str

    def __str__(self) -> str:
        return f"{self.where}{f':{self.line}' if self.line else ''}: {self.message}"
