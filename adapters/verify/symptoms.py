"""Finds where a run's output reports that it met one of the sandbox's limits.

A failing test echoes its source and its values, which may speak of the same things. So a symptom counts only
in the words of the system or runtime, outside quotes, and on a line that is neither code nor a comparison.
"""

import re

_REPORTED = r"(?:(?<=\d\] )|(?<=[:.] ))"  # As after "[Errno 111] " or "touch: ".

NO_MEMORY = re.compile(
    r"(?:^|(?<=^E)\s+|(?<= - ))[\w.]*MemoryError(?=:|$)|java\.lang\.OutOfMemoryError(?=:)"
    rf"|{_REPORTED}[Cc]annot allocate memory|^memory allocation of \d+ bytes failed"
    r"|^(?i:fatal\b.{0,200}out of memory)|(?<=what\(\):  )std::bad_alloc"
)
NO_NETWORK = re.compile(
    rf"{_REPORTED}(?:Network is unreachable|Temporary failure in name resolution|Connection refused)"
    r"|Could not resolve host(?=:|name )|\b(?:connect|read): (?:connection refused|network is unreachable)"
    r"|(?:\b(?:connect|getaddrinfo) |Errno::|^\s+code: ')(?:ENETUNREACH|EAI_AGAIN|ECONNREFUSED)\b"
    r"|java\.net\.UnknownHostException(?=:)|(?<=kind: )(?:ConnectionRefused|NetworkUnreachable)(?=, message)"
)
NO_WRITING = re.compile(rf"{_REPORTED}[Rr]ead-only file system|(?<=kind: )ReadOnlyFilesystem(?=, message)")

_QUOTED = re.compile(r"""(?<!\w)[bfru]{0,2}(["'`])(?:\\.|(?!\1)[^\\])*(?:\1|$)""")
_ECHOED = re.compile(
    r"^(?:E )?\s*(?:>|\d+ ?\||[-+?] )"  # A marked or numbered line of source, or a line of a diff.
    r"|(?:^|\s)(?:#|//) "
    r"|(?i:\b(?:assert\w*|expect(?:ed)?|want(?:ed)?|received:|actual:)(?![\w./]))"
)


def reported(symptom: re.Pattern[str], output: str) -> str | None:
    """The words of the first real report of it."""
    for line in output.splitlines():
        if (seen := symptom.search(line)) and not _ECHOED.search(_QUOTED.sub("''", line)):
            quoted = any(quote.start() < seen.start() < quote.end() for quote in _QUOTED.finditer(line))
            if not quoted:
                return seen[0].strip()
    return None
