"""The JSON objects of a file, a line at a time, and typed access to their fields."""

import codecs
import io
import json
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, TypeVar

from mycelium.adapters.importers.problems import Problem
from mycelium.adapters.local.text import encoding_of

Record = dict[str, Any]
Value = TypeVar("Value")

LONGEST_LINE = 32_000_000
_HOPELESS = 10
_ZSTANDARD = b"\x28\xb5\x2f\xfd"
_UNREADABLE = "mycelium.unreadable"

# JSON holds no bare NUL, so bytes that cannot be decoded spoil their own line and no other.
codecs.register_error(_UNREADABLE, lambda error: ("\0", getattr(error, "end", 0)))


class Damaged(Exception):
    """A line that cannot be used. The message never quotes it, because it has not been scrubbed."""


def records(
    path: Path, report: Callable[[Problem], None], advance: Callable[[int], None]
) -> Iterator[tuple[int, Record]]:
    """With their line numbers. `advance` is told of the bytes read."""
    try:
        with path.open("rb") as raw:
            if raw.peek(4).startswith(_ZSTANDARD):
                report(Problem(str(path), None, "It is compressed. Unpack it with `zstd -d`. Skipped."))
                return
            file = io.TextIOWrapper(raw, encoding_of(raw.peek(512)[:512]), _UNREADABLE)
            number = position = sound = damaged = 0
            while line := file.readline(LONGEST_LINE):
                number += 1
                try:
                    if record := _record(line, file):
                        sound += 1
                        yield number, record
                except Damaged as error:
                    report(Problem(str(path), number, f"{error} Skipped."))
                    damaged += 1
                    if damaged == _HOPELESS and not sound:
                        report(Problem(str(path), None, "It does not have a JSON object on each line. Skipped."))
                        return
                advance(raw.tell() - position)
                position = raw.tell()
    except OSError as error:
        report(Problem(str(path), None, f"Cannot read it: {error.strerror}."))


def _record(line: str, file: io.TextIOWrapper) -> Record | None:
    if len(line) == LONGEST_LINE and not line.endswith("\n"):
        while (rest := file.readline(LONGEST_LINE)) and not rest.endswith("\n"):
            pass
        raise Damaged(f"The line is longer than {LONGEST_LINE:,} characters.")
    if not (line := line.strip().strip("\ufeff\x1a")):
        return None
    if "\0" in line:
        raise Damaged(f"The line is not {file.encoding.upper()} text.")
    try:
        record = json.loads(line, strict=False)
    except (ValueError, RecursionError):
        raise Damaged("The line is not JSON, or is cut short.") from None
    if not isinstance(record, dict):
        raise Damaged("The line is not a JSON object.")
    return record


def field(record: Record, name: str, kind: type[Value]) -> Value:
    """A field that is missing or null is empty."""
    value = record.get(name)
    if value is None:
        return kind()
    if kind is int and isinstance(value, float | str) and re.fullmatch(r"-?\d{1,15}(?:\.0)?", str(value)):
        value = int(float(value))
    if not isinstance(value, kind):
        raise Damaged(f"`{name}` has the wrong type.")
    return value


def objects(record: Record, name: str) -> list[Record]:
    return [each for each in field(record, name, list) if isinstance(each, dict)]


def text_in(content: object) -> str:
    """Content is a string, or a list of strings and of blocks, some of which have text."""
    if isinstance(content, list):
        return "\n".join(filter(None, map(text_in, content)))
    if isinstance(content, dict):
        return field(content, "text", str)
    return content if isinstance(content, str) else ""
