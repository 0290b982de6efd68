"""Refuses a diff that is too large to check in a few seconds. Checking only a part of it could miss a mistake."""

from mycelium.adapters.errors import Refused
from mycelium.common.code import diff
from mycelium.common.code.diff import FileDiff

MAX_BYTES = 25_000_000
MAX_LINES = 500_000
MAX_FILES = 10_000


class TooLarge(Refused):
    def __init__(self, limit: int, unit: str) -> None:
        super().__init__(
            f"The diff is too large to check: it has more than {limit:,} {unit}. Have git ignore generated files, or "
            "leave them out of a diff that you pass: git diff -- . ':!vendor' | mycelium check --diff -"
        )


def check(*, size: int = 0, lines: int = 0, files: int = 0) -> None:
    for count, limit, unit in ((size, MAX_BYTES, "bytes"), (lines, MAX_LINES, "lines"), (files, MAX_FILES, "files")):
        if count > limit:
            raise TooLarge(limit, unit)


def parse(patch: str) -> list[FileDiff]:
    check(size=len(patch), lines=patch.count("\n") or patch.count("\r"))
    files = diff.parse(patch)
    check(files=len(files))
    return files
