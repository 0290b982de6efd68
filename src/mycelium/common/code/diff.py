"""Parses unified diffs, as git and `diff -u` write them."""

import re
from collections.abc import Iterator
from typing import NamedTuple

MAX_FILE_BYTES = 1_000_000
"""A larger file is not compared by its lines, and neither is a binary one."""

_HUNK = r"@@ -(\d{1,9})(?:,(\d{1,9}))? \+(\d{1,9})(?:,(\d{1,9}))? @@"
_WITHOUT_NAME = ("index", "similarity index", "old mode")
_HEADER = rf"(diff --git|rename from|rename to|copy to|---|\+\+\+|{'|'.join(_WITHOUT_NAME)}) (.+)"
_LONGEST_HEADER = 4_096
_OPPOSITE = {" ": " ", "+": "-", "-": "+"}
_NO_FILE = "/dev/null"


class BadDiff(ValueError):
    """The text is not a whole unified diff. The message says where."""


class Hunk(NamedTuple):
    start: int
    """The number, from 1, that its first line has in the new file."""
    lines: list[str]
    """Each starts with a space, `+` or `-`."""

    def side(self, sign: str) -> list[str]:
        return [line[1:] for line in self.lines if line[0] == sign]


class FileDiff(NamedTuple):
    path: str
    former_path: str | None
    """Set if the file was renamed."""
    hunks: list[Hunk]

    def reversed(self) -> "FileDiff":
        hunks, growth = [], 0
        for hunk in self.hunks:
            hunks.append(Hunk(hunk.start - growth, [_OPPOSITE[line[0]] + line[1:] for line in hunk.lines]))
            growth += len(hunk.side("+")) - len(hunk.side("-"))
        return FileDiff(self.former_path or self.path, self.path if self.former_path else None, hunks)

    def with_context(self, after: str) -> "FileDiff":
        """The same diff as one hunk, with all the other lines of the new file as its context."""
        unchanged, lines, end = [f" {line}" for line in lines_of(after)], list[str](), 0
        for hunk in self.hunks:
            lines += unchanged[end : hunk.start - 1] + hunk.lines
            end = hunk.start - 1 + sum(line[0] != "-" for line in hunk.lines)
        return self._replace(hunks=[Hunk(1, lines + unchanged[end:])])

    def gives(self, text: str) -> bool:
        """Whether `text` can be the file after this diff."""
        lines, end = [line.rstrip() for line in text.split("\n")], 0
        for hunk in self.hunks:
            start, kept = hunk.start - 1, [line[1:].rstrip() for line in hunk.lines if line[0] != "-"]
            if start < end or lines[start : (end := start + len(kept))] != kept:
                return False
        return True

    @property
    def is_text(self) -> bool:
        """False if the hunks show that the file is binary or too large, before the change or after it."""
        sides = ("".join(line for hunk in self.hunks for line in hunk.lines if line[0] != sign) for sign in "+-")
        return all(len(side) <= MAX_FILE_BYTES + 1 and "\0" not in side for side in sides)


def parse(text: str) -> list[FileDiff]:
    """The files of a diff, in order. Text around them is skipped, such as a commit's message."""
    files: list[FileDiff] = []
    header: dict[str, str] = {}
    text = text if "\n" in text else text.replace("\r", "\n")
    lines, hunk_end = enumerate((line.rstrip("\r") for line in lines_of(text)), 1), -1

    def end_header() -> None:
        if "diff --git" in header or "+++" in header:
            files.append(_file(header))
        header.clear()

    for number, line in lines:
        if found := re.match(_HEADER, line[:_LONGEST_HEADER]):
            if found[1] == "diff --git":
                end_header()
            header[found[1]] = found[2]
        elif line.startswith("@@@ "):
            raise BadDiff(f"Line {number} is from a merge's combined diff. Compare with one parent instead.")
        elif found := re.match(_HUNK, line):
            end_header()
            if not files:
                raise BadDiff(f"Line {number} starts a hunk, but no file was named before it.")
            old, new = int(found[2] or 1), int(found[4] or 1)
            body, hunk_end = _hunk_lines(lines, old, new)
            files[-1].hunks.append(Hunk(int(found[3]) + (new == 0), body))
        elif line.startswith("@@ -") and (files or header):
            raise BadDiff(f"Line {number} starts a hunk, but does not say how many lines it has.")
        elif number == hunk_end + 1 and re.match(r"\+|-(?!-)", line):  # Two dashes start a mail's signature.
            raise BadDiff(f"Line {number} does not fit the hunk that it is in.")
    end_header()
    if text.strip() and not files:
        fault = "It is binary data" if "\0" in text else "It names no file"
        raise BadDiff(f"{fault}. Give a unified diff, as `git diff` or `diff -u` prints it.")
    return [file if file.is_text else file._replace(hunks=[]) for file in files]


def lines_of(text: str) -> list[str]:
    """Split as git does, which is only at line feeds."""
    return text.removesuffix("\n").split("\n") if text else []


def between(path: str, before: str, after: str) -> FileDiff:
    """The diff of two versions of a file."""
    from mycelium.common.code.matching import LineMatcher

    old, new = lines_of(before), lines_of(after)
    hunks = []
    for group in LineMatcher(None, old, new).get_grouped_opcodes():
        lines = []
        for kind, old_start, old_end, new_start, new_end in group:
            lines += [(" " if kind == "equal" else "-") + line for line in old[old_start:old_end]]
            lines += ["+" + line for line in new[new_start:new_end] if kind != "equal"]
        hunks.append(Hunk(group[0][3] + 1, lines))
    return FileDiff(path, None, hunks)


def _hunk_lines(lines: Iterator[tuple[int, str]], old: int, new: int) -> tuple[list[str], int]:
    """The lines, and the number of the last. They are counted, as a removed `-- x` would pass for a file's name."""
    body, number = [], -1
    while old or new:
        number, line = next(lines, (0, ""))
        if not number:
            raise BadDiff("It ends in the middle of a hunk.")
        if line.startswith("\\"):  # "\ No newline at end of file"
            continue
        line = line or " "  # Editors strip the space from an empty line of context.
        old, new = old - (line[0] != "+"), new - (line[0] != "-")
        if line[0] not in " +-" or min(old, new) < 0:
            raise BadDiff(f"Line {number} does not fit the hunk that it is in.")
        body.append(line)
    return body, number


def _file(header: dict[str, str]) -> FileDiff:
    # A name may end in a space, but a line without a name does so only if the text was padded, as by a terminal.
    if all(header.get(mark, " ").endswith(" ") for mark in _WITHOUT_NAME):
        header = {mark: value.rstrip(" ") for mark, value in header.items()}
    if target := header.get("rename to") or header.get("copy to"):
        return FileDiff(_unquoted(target), _unquoted(header.get("rename from", "")) or None, [])
    old, new = (_unquoted(header.get(mark, _NO_FILE).partition("\t")[0]) for mark in ("---", "+++"))
    if _NO_FILE in (old, new) and (names := header.get("diff --git")):
        old, new = map(_unquoted, _halves(names))
    if _NO_FILE in (old, new):
        return FileDiff(old.removeprefix("a/") if new == _NO_FILE else new.removeprefix("b/"), None, [])
    # Two names that differ only in their first folder have a prefix each, such as git's `a/` and `b/`.
    (old_top, _, old_rest), (new_top, _, new_rest) = old.partition("/"), new.partition("/")
    prefixed = old_top != new_top and new_rest and (old_rest == new_rest or (old_top, new_top) == ("a", "b"))
    return FileDiff(new_rest if prefixed else new.removeprefix("./"), None, [])


def _halves(names: str) -> tuple[str, str]:
    """Split one file's two names. They may have spaces, and prefixes of different lengths."""
    middle, prefixed = len(names) // 2, re.fullmatch(r'("?[^/ ]+/(.+)) ("?[^/ ]+/\2)', names)
    return (prefixed[1], prefixed[3]) if prefixed else (names[:middle], names[middle + 1 :])


def _unquoted(name: str) -> str:
    """Undo git's quoting of unusual names, which uses C's escapes for the bytes of UTF-8."""
    if not (len(name) > 1 and name[0] == '"' == name[-1]):
        return name
    escapes = dict(zip(b"abtnvfr", b"\a\b\t\n\v\f\r", strict=True))

    def byte(found: re.Match[bytes]) -> bytes:
        return bytes([int(found[1], 8) if found[1] else escapes.get(found[2][0], found[2][0])])

    return re.sub(rb"\\(?:([0-3][0-7]{2})|(.))", byte, name[1:-1].encode(errors="replace")).decode(errors="replace")
