"""Parses YAML, JSON and TOML with every scalar kept as `Text`, because a team may be named `no` or `007`."""

import json
import re
import sys
import tomllib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from mycelium.adapters.errors import Unreadable
from mycelium.adapters.importers.org.findings import Findings, Text
from mycelium.adapters.local.text import PAGES_FOR_NAMES, decode

FILE_BYTES = 5 * 1024 * 1024
MAX_DEPTH = 50
ALIASED_VALUES = 200_000

_LOADER = getattr(yaml, "CSafeLoader", yaml.SafeLoader)
_LOOKS_LIKE_TOML = re.compile(r"""^[ \t]*(\[\[ *["']?teams|["']?teams["']? *=)""", re.MULTILINE)
_TOKEN = re.compile(
    r"""^[ \t]*\[\[.*\]\][ \t]*$|\#.*|\"{3}(?s:.*?)\"{3,5}|'{3}(?s:.*?)'{3,5}"""
    r"""|(?P<string>"(?>(?:[^"\\\n]|\\.)*)"|'[^'\n]*')|\n""",
    re.MULTILINE,
)
_FENCED = re.compile(r"\A```\w*\n(.*\n)```\s*\Z", re.DOTALL)
# How another script, or a few UTF-8 rows among many, look when read as Windows-1252. Both would give garbled names.
_GARBLED = re.compile(r"[^\0-\x7f]{3}|[ÂÃ][^\0-\x7f]")
_DOCUMENT_START = re.compile(r"^(?=---(?:\s|$))", re.MULTILINE)
_STARTS_AN_ENTRY = ("name", "apiVersion", "component")
_LINE_MARKER = re.compile("\ue000(\\d+)\ue001")


def label(path: Path) -> str:
    return "standard input" if str(path) == "-" else str(path).encode(errors="replace").decode()


def bytes_of(path: Path) -> bytes:
    try:
        if str(path) == "-":
            content = sys.stdin.buffer.read(FILE_BYTES + 1)
        else:
            with path.open("rb") as file:
                content = file.read(FILE_BYTES + 1)
    except OSError as error:
        raise Unreadable(f"Cannot read it: {error.strerror}.") from None
    if len(content) > FILE_BYTES:
        raise Unreadable(f"It is larger than the limit of {FILE_BYTES >> 20} MiB.")
    return content


def text_of(path: Path, found: Findings) -> str:
    content = bytes_of(path)
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise Unreadable("It is a workbook. Save it as CSV.")
    guesses: list[str] = []
    text = decode(content, guesses.append, PAGES_FOR_NAMES)
    for guess in guesses:
        if _GARBLED.search(text):
            raise Unreadable("It is neither UTF-8 nor Windows-1252. Save the file as UTF-8.")
        found.skip(Text("", label(path)), guess)
    return text.rstrip("\x1a")


def clean_pasted(text: str) -> str:
    """Remove the code fence and no-break spaces that pasting from a web page adds, keeping the line numbers."""
    return _FENCED.sub(r"\n\1", text.replace("\xa0", " "))


def parse(path: Path, text: str, found: Findings) -> list[Any]:
    """Return the file's non-empty documents. Of several YAML documents, each faulty one is reported and left out."""
    text = clean_pasted(text)
    parts = _DOCUMENT_START.split(text)
    if len(parts) < 3 - bool(re.search(r"^[^#%\s]", parts[0], re.MULTILINE)) or path.suffix.lower() == ".toml":
        return _parse(path, text, found, 0)
    documents, lines_before = [], 0
    for part in parts:
        try:
            documents += _parse(path, re.sub(r"(?m)^%.*", "", part), found, lines_before)
        except Unreadable as error:
            found.refuse(Text("", label(path), error.line or lines_before + 1), str(error))
        lines_before += part.count("\n")
    return documents


def _parse(path: Path, text: str, found: Findings, lines_before: int) -> list[Any]:
    suffix = path.suffix.lower()
    try:
        if suffix == ".toml" or (suffix not in (".json", ".yaml", ".yml") and _LOOKS_LIKE_TOML.search(text)):
            tomllib.loads(text)  # Validate first: the line markers would shift an error's column.
            return [_to_texts(tomllib.loads(_with_line_markers(text)), path, found)]
        try:
            json.loads(text)
        except json.JSONDecodeError as error:
            if suffix == ".json":
                raise Unreadable(f"It is not JSON: {error.msg}.", error.lineno) from None
            return _yaml(path, text, found, lines_before)
        return [_to_texts(json.loads(_with_line_markers(text), parse_int=str, parse_float=str), path, found)]
    except tomllib.TOMLDecodeError as error:
        line = re.search(r"at line (\d+)", str(error))
        raise Unreadable(f"It is not TOML: {error}.", int(line[1]) if line else text.count("\n")) from None
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        cause = " ".join(filter(None, [error.problem, error.context]))
        if mark and "\t" in "".join(text.split("\n")[mark.line : mark.line + 1]):
            cause += ". YAML is indented with spaces, not tabs"
        raise Unreadable(
            f"It is neither JSON nor YAML: {cause}.", lines_before + mark.line + 1 if mark else None
        ) from None
    except (yaml.YAMLError, ValueError) as error:
        raise Unreadable(f"It is neither JSON nor YAML: {error}") from None
    except RecursionError:
        raise Unreadable(f"It nests deeper than the limit of {MAX_DEPTH} levels.") from None


def _with_line_markers(text: str) -> str:
    """Embed a line marker in each string literal, because the JSON and TOML parsers report no positions."""
    line = 1

    def mark(token: re.Match[str]) -> str:
        nonlocal line
        line += token[0].count("\n")
        return f"{token[0][0]}\ue000{line}\ue001{token[0][1:]}" if token["string"] else token[0]

    return _TOKEN.sub(mark, text)


def _to_texts(value: Any, path: Path, found: Findings) -> Any:
    if isinstance(value, list):
        return [_to_texts(item, path, found) for item in value]
    if isinstance(value, dict):
        return _mapping([_to_texts(item, path, found) for pair in value.items() for item in pair], found)
    if value is None:
        return None
    text = str(value).lower() if isinstance(value, bool) else str(value).encode(errors="replace").decode()
    mark = _LINE_MARKER.match(text)
    return Text(text[mark.end() :], label(path), int(mark[1])) if mark else Text(text, label(path))


def _mapping(items: list[Any], found: Findings) -> dict[Text, Any]:
    own: dict[Text, Any] = {}
    merged: dict[Text, Any] = {}
    for key, value in zip(items[::2], items[1::2], strict=True):
        if key == "<<":
            for other in value if isinstance(value, list) else [value]:
                merged = other | merged if isinstance(other, dict) else merged
        elif isinstance(key, Text):
            key.line = key.line or origin(value, key).line
            if key in own:
                found.refuse(key, f"{key!r} is given twice. Is a `-` or a `---` missing?")
                if key in _STARTS_AN_ENTRY:  # The rest belongs to another entry.
                    break
            own.setdefault(key, value)
    return own | {key: value for key, value in merged.items() if key not in own}


@dataclass
class _OpenCollection:
    anchor: str | None
    size_before: int
    items: list[Any] = field(default_factory=list)


def _yaml(path: Path, text: str, found: Findings, lines_before: int) -> list[Any]:
    """Build from parser events, so that alias expansion can be limited and tags such as `!override` are ignored."""
    stack, size, aliased, where = [_OpenCollection(None, 0)], 0, 0, label(path)
    anchors: dict[str | None, tuple[Any, int]] = {}
    for event in yaml.parse(text, _LOADER):
        line = lines_before + event.start_mark.line + 1 if event.start_mark else None
        value: Any = None
        if isinstance(event, yaml.CollectionStartEvent):
            stack.append(_OpenCollection(event.anchor, size))
            size += 1
            if len(stack) > MAX_DEPTH:
                raise Unreadable(f"It nests deeper than the limit of {MAX_DEPTH} levels.", line)
            continue
        if isinstance(event, yaml.CollectionEndEvent):
            done = stack.pop()
            value = _mapping(done.items, found) if isinstance(event, yaml.MappingEndEvent) else done.items
            anchors[done.anchor] = value, size - done.size_before
        elif isinstance(event, yaml.ScalarEvent):
            if event.style or event.value not in ("", "~", "null", "Null", "NULL"):
                value = Text(event.value, where, line)
            size += (weight := 1 + len(event.value) // 100)
            anchors[event.anchor] = value, weight
        elif isinstance(event, yaml.AliasEvent):
            if event.anchor not in anchors:
                raise Unreadable(f"The alias *{event.anchor} refers to nothing that ends before it.", line)
            value, weight = anchors[event.anchor]
            size, aliased = size + weight, aliased + weight
            if aliased > ALIASED_VALUES:
                raise Unreadable(f"Its aliases stand for more than the limit of {ALIASED_VALUES:,} values.", line)
        else:
            continue
        stack[-1].items.append(value)
    return [document for document in stack[0].items if document is not None]


def origin(value: Any, otherwise: Text) -> Text:
    """The first `Text` in a value, whose file and line locate the value in messages."""
    while value and isinstance(value, list | dict):
        value = next(iter(value))
    return value if isinstance(value, Text) and value.line else otherwise


class Fields:
    """Typed access to a mapping. A value of the wrong type is reported as a problem, and reads as missing."""

    def __init__(self, value: Any, what: str, near: Text, found: Findings) -> None:
        self.at, self._found = origin(value, near), found
        self.values: dict[Any, Any] = value if isinstance(value, dict) else {}
        self._faulty = not isinstance(value, dict | None)
        if self._faulty:
            found.refuse(self.at, f"{what} must be a mapping.")

    def within(self, key: str) -> "Fields":
        return Fields(self.values.get(key), f"`{key}`", self.at, self._found)

    def items(self, key: str) -> list[Any]:
        """The list under `key`. A single value counts as a list of one."""
        value = self.values.get(key)
        return [item for item in (value if isinstance(value, list) else [value]) if item is not None]

    def texts(self, key: str) -> list[Text]:
        return [text for item in self.items(key) if (text := self._text(item, f"Each of `{key}`"))]

    def text(self, key: str, *, required: bool = False) -> Text | None:
        value = self.values.get(key)
        text = None if value is None else self._text(value, f"`{key}`")
        if required and not text and not self._faulty and not isinstance(value, list | dict):
            self._found.refuse(self.at, f"`{key}` is missing.")
        return text or None

    def _text(self, value: Any, what: str) -> Text | None:
        if isinstance(value, Text):
            return origin(value, self.at).with_text(value.strip())
        self._found.refuse(origin(value, self.at), f"{what} must be text.")
        return None
