"""From the bytes of a text file, however an editor saved them, to its text."""

import codecs

from mycelium.adapters.errors import Unreadable

_MARKS = {  # The mark of UTF-32 starts with that of UTF-16.
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


class NotText(Unreadable):
    def __init__(self, message: str, line: int | None = None) -> None:
        super().__init__(f"{message} Save the file as UTF-8.", line)


def encoding_of(start: bytes) -> str:
    """Judged from a file's first bytes."""
    for mark, name in _MARKS.items():
        if start.startswith(mark):
            return name
    if 4 * start.count(0) > len(start):  # UTF-16 with no mark, of mostly Latin letters.
        halves = start[0::2].count(0), start[1::2].count(0)
        if min(halves) * 4 < max(halves):
            return "utf-16-be" if halves[0] > halves[1] else "utf-16-le"
    return "utf-8"


def decode(content: bytes) -> str:
    """With no byte order mark, and LF for every line end."""
    encoding = encoding_of(content)
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content[: error.start].count(b"\n") + 1
        raise NotText(f"Line {line} is not {encoding.upper()}.", line) from error
    if "\0" in text:
        raise NotText("It holds NUL bytes, so it is not text.")
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
