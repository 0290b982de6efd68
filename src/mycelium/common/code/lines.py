"""Hashes lines of code. Stored anchors hold these hashes, so every rule here is part of the data format."""

import re
from collections.abc import Callable, Sequence
from functools import lru_cache
from hashlib import blake2b

from mycelium.common.code import paths
from mycelium.common.scrubbing import scrub

HASH_LENGTH = 12

_SHORTEST = 5
"""Characters, without whitespace. `x=10` and `});` are shorter."""
_LONGEST = 1_000
_KEYWORDS = r"(?>(?:\W|_|else|endif|end|break|continue|return|pass|done|esac|then|try|finally|default|begin)*)"
_C_STYLE = (
    "c|h|cc|cpp|cxx|hpp|hh|hxx|inl|cu|cuh|m|mm|cs|go|rs|zig|java|kt|kts|scala|swift|dart|groovy|gradle|proto|sol"
    "|php|css|scss|less|js|jsx|mjs|cjs|ts|tsx|mts|cts|vue|svelte|jsonc"
)
# A comment that fills its line, or that follows code and a space. With a quote after it, it may be inside a string.
# `#!` and Go's `//go:` directives are code.
_COMMENTS = {
    _C_STYLE: r"^\s*+(?://(?!go:)|/\*(?!.*\*/\s*\S)|\*(?:\s|/|$)).*|\s//[^\"'`]*$|\s/\*[^\"'`*]*\*/\s*$",
    "sql|lua|hs": r"^\s*+--.*|\s--\s[^\"']*$",
    "html|xml|csproj|plist": r"^\s*+<!--(?!.*-->\s*\S).*",
    ".*": r"^\s*+#(?!!).*|\s#\s[^\"'`]*$",
}


def code_reader(path: str) -> Callable[[str], str]:
    """A function that gives a line of this file without its comment."""
    if paths.is_prose(path):
        return str
    extension = path.rpartition(".")[2].lower()
    comment = re.compile(next(rule for kinds, rule in _COMMENTS.items() if re.fullmatch(kinds, extension)))
    return lambda line: comment.sub("", line[:_LONGEST])


def hashes(path: str, lines: Sequence[str], *, scrubbed: bool = True) -> list[str]:
    """The hash of each line's code, without whitespace. It is empty for a trivial line, such as a brace or a comment.

    It is also empty for a line that the scrubber would alter, as the hash would let others test guesses at a secret.
    Turn `scrubbed` off only for hashes that never leave this process.
    """
    code_of, only_keywords = code_reader(path), re.compile(_KEYWORDS).fullmatch
    secret = secret_lines(lines) if scrubbed else ()
    result = []
    for line in lines:
        code = "" if line in secret else "".join(code_of(line.lstrip("\ufeff")).split())
        code = code.lstrip("}").rstrip("{")  # Giving an `if` braces, or moving one to its own line, changes no line.
        trivial = len(code) < _SHORTEST or only_keywords(code)
        result.append(
            "" if trivial else blake2b(code.encode(errors="replace"), digest_size=HASH_LENGTH // 2).hexdigest()
        )
    return result


def hashes_in(path: str, text: str, *, scrubbed: bool = True) -> frozenset[str]:
    return frozenset(filter(None, hashes(path, text.split("\n"), scrubbed=scrubbed)))


def secret_lines(lines: Sequence[str]) -> set[str]:
    """The lines are scrubbed as one text, because a private key or a `<private>` span covers several."""
    altered = _altered_lines("\n".join(line.rstrip() for line in lines))
    return {line for line in lines if line.rstrip() in altered} if altered else set()


@lru_cache(maxsize=8)
def _altered_lines(text: str) -> frozenset[str]:
    """Cached, because describing one change scrubs the same file several times."""
    return frozenset(text.split("\n")).difference(scrub(text).split("\n"))
