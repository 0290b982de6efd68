"""Detects a text file's encoding, and decodes it."""

import sys
from collections.abc import Callable, Sequence

import chardet

from mycelium.adapters.errors import Unreadable
from mycelium.common.scrubbing import without_escapes

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
# Only Windows code pages are candidates: with every encoding, short Western text is often taken for a rarer one.
# Names are too short to tell even those apart: the "ñ" of "Peña" passes for Polish, Greek or Russian.
PAGES_FOR_NAMES = ("ascii", "cp1252")
PAGES_FOR_PROSE = ("ascii", *(f"cp{page}" for page in (*range(1250, 1257), 932, 949)), "gb18030", "big5")


def encoding_of(content: bytes, code_pages: Sequence[str] = ()) -> str:
    """Detect the encoding, defaulting to UTF-8. A code page is a guess, so only those in `code_pages` are tried."""
    candidates = _UNICODE if _is_mostly_utf8(content) else [*_UNICODE, *code_pages]
    found = chardet.detect(content, max_bytes=sys.maxsize, include_encodings=candidates, no_match_encoding=None)
    return (found["encoding"] or "utf-8").upper().removesuffix("-SIG")


def _is_mostly_utf8(content: bytes) -> bool:
    """Damaged UTF-8 has at least as many valid multi-byte characters as errors. A code page forms few, by chance."""
    valid = len(content.decode(errors="ignore"))
    return valid - len(content.decode("ascii", "ignore")) >= len(content.decode(errors="replace")) - valid


def decode(
    content: bytes, on_guess: Callable[[str], object] | None = None, code_pages: Sequence[str] = PAGES_FOR_PROSE
) -> str:
    """Decode a file, drop its byte order mark, and turn every line end into LF.

    Text in a code page is refused, unless the caller passes `on_guess`, which gets a warning to show the user.
    """
    encoding = encoding_of(content, code_pages if on_guess else ())
    try:
        text = content.decode(encoding)
    except UnicodeDecodeError as error:
        line = content[: error.start].decode(encoding, "replace").count("\n") + 1
        raise Unreadable(f"Line {line} is not {encoding}. Save the file as UTF-8.", line) from error
    if "\0" in text:
        raise Unreadable("It holds NUL bytes, so it is not text. Save the file as UTF-8.")
    if on_guess and not text.isascii() and not encoding.startswith("UTF"):
        on_guess(f"It is not UTF-8, so it was read as {encoding.title()}. If that is wrong, save it as UTF-8.")
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")


def decode_diff(content: bytes) -> str:
    """A diff holds its files' bytes as they are, so invalid UTF-8 is replaced just as it is for the working tree."""
    return without_escapes(content.decode(encoding_of(content[:4096]), "replace").lstrip("\ufeff"))
