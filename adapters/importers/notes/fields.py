"""Finds a document's labelled values, such as its status and date, in lines, lists and tables."""

import re
from collections.abc import Iterator
from itertools import groupby, takewhile

from mycelium.adapters.importers.notes import status
from mycelium.adapters.importers.notes.vocabulary import STATUS_LABELS, plain

_LONGEST_LINE = 2_000
_SYNONYMS = {
    "status": f"{STATUS_LABELS} adrstatus decisionstatus currentstatus documentstatus rfcstatus proposalstatus "
    "reviewstatus statusofthedecision statushistory statusanddate statusdate statusofthisdocument decisionstate",
    "state": "state stage lifecycle état zustand",
    "outcome": "outcome decision decisionoutcome resolution verdict result disposition",
    "date": "date datum fecha",
    "created": "created creationdate decisiondate",
    "author": "author autor auteur",
}
_KEYS = {plain(label): key for key, labels in _SYNONYMS.items() for label in labels.split()}
RELATIONS = {
    f"{how}{verb.replace(' ', '')}": f"{how} {verb}".strip()
    for how in ("", "partially", "partly")
    for verb in ("superseded by", "replaced by", "obsoleted by", "amended by", "supersedes", "replaces", "amends")
}
"""For each key that names other documents, its words."""
_KNOWN = {*_SYNONYMS, *RELATIONS, "authors", "owner", "owners", "deciders", "decisionmakers"}
_COLUMNS = {*_KNOWN, "title", "version", "id", "meaning", "description", "notes", "comment", "reviewers", "updated"}
_ABOUT_OTHERS = {"option", "options", "alternative", "approach", "action", "task", "item"}
_INDEX = {"title", "id", "adr", "name", "number", "no", "outcome"}

_SEPARATOR = re.compile(
    r"(?:\s[|·•—\u2013-]\s+|[,;]\s+|\s(?=\*\*))(?=[*_]*[A-Z][\w -]{1,24}[*_]*:)"
    r"|(?:\s[|·•]\s+|(?<=\d)\s+)(?=[Ss]tatus:)|<br ?/?>(?=[*_]*\w+[*_]*:)"
)
_LABELLED = re.compile(
    r"(?>(?:(?!\[)[\W\d_])*)(?P<label>[^\W\d_][\w ()&/-]{0,30}?)"
    r"(?:[*_`\s]*(?:[:\uff1a=|]|\s[-\u2013—]\s)(?:[*_]+(?=\s|$))?|\*\*(?=\s)|[*_]*\s*$)(?P<value>.*)"
)
_RULE = re.compile(r"[\s|:+=-]+")
_HTML_ROW = re.compile(r"<tr\b[^<>]*>((?:(?!<tr\b).){0,2000}?)</tr>\s*", re.IGNORECASE | re.DOTALL)
_DECORATED = re.compile(r"(?i)\[?\b(status)(?:\](?:\([^()\n]*\))?| \([^()\n]{1,30}\))(?=[*_]*:)")
_NOTHING = re.compile(r"\W*+(?:none|n/?a|null|nothing|tbd)?\W*", re.IGNORECASE)


def key(label: str) -> str:
    """The label's letters in lower case. Synonyms, such as "Decision status" and "Statut", have one key."""
    letters = re.sub(r"[\W\d_]", "", plain(re.sub(r"\{#.*\}|:\w+:(?=\s)", "", label))).replace("superced", "supersed")
    return _KEYS.get(letters, letters)


def heading_key(heading: str) -> str:
    """Like `key`, but a heading may also have a number in letters, or a translation: "II. Estado (Status)"."""
    parts = [key(part) for part in re.split(r"[/()]", re.sub(r"^(?:[IVX]+|[A-Za-z])[.)] ", "", heading))]
    return "status" if set(parts) - {""} == {"status"} else key(heading)


def is_label(heading: str) -> bool:
    return heading_key(heading) in _KNOWN


def is_nothing(value: str) -> bool:
    return bool(_NOTHING.fullmatch(value))


def find(text: str) -> Iterator[tuple[str, str]]:
    """Yield the key and the value of each known field."""
    text = _DECORATED.sub(r"\1", text)
    text = _HTML_ROW.sub(lambda row: "\n|" + re.sub(r"(?i)</t[dh]>", "|", " ".join(row[1].split())) + "\n", text)
    text = re.sub(r"(?i)</?(?:b|strong)>", "**", re.sub(r"(?i)</?(?:t[dh]|p|li|dt|dd|span)\b[^<>]*>", "", text))
    lines = [line[:_LONGEST_LINE] for line in text.replace("|\n\n|", "|\n|").split("\n")]
    for in_table, group in groupby(enumerate(lines), lambda each: _is_row(lines, each[0])):
        block = [line for _, line in group]
        found = _in_table(block) if in_table else _in_lines(block)
        yield from ((name, value.strip()) for name, value in found if name in _KNOWN)


def _is_row(lines: list[str], position: int) -> bool:
    """A row starts with a bar, or is next to the rule under a table's header."""
    near = lines[max(position - 1, 0) : position + 2]
    has_rule = any("|" in line and "-" in line and _RULE.fullmatch(line) for line in near)
    return lines[position].lstrip(" >").startswith("|") or ("|" in lines[position] and has_rule)


def _in_table(lines: list[str]) -> Iterator[tuple[str, str]]:
    """Read a table whose labels run down a column, or across its header."""
    rows = [re.split(r"(?<!\\)\|", line.strip(" >").strip("|")) for line in lines if not _RULE.fullmatch(line)]
    header = list(map(key, rows[0])) if rows else []
    if "status" in header:
        beside = rows[0][header.index("status") + 1 :][:1]
        is_across = len(rows) > 1 and not any(map(status.opening, beside))
        is_across &= len(header) != 2 or not (header[0] == "status" and key(rows[-1][0]) in _COLUMNS)
    else:
        is_across = len(rows) == 2 and len(header) > 1 and header[1] in _COLUMNS
    if not is_across:
        for row in rows:
            yield from zip(map(key, row[::2]), row[1::2], strict=False)
    elif len(rows) == 2 and _ABOUT_OTHERS.isdisjoint(header):
        yield from zip(header, rows[1], strict=False)
    elif "date" in header and (_ABOUT_OTHERS | _INDEX).isdisjoint(header):
        history = (dict(zip(header, row, strict=False)) for row in rows[1:])
        yield "status", "\n\n".join(f"{row.get('status', '')}, {row.get('date', '')}" for row in history)


def _in_lines(lines: list[str]) -> Iterator[tuple[str, str]]:
    for position, line in enumerate(lines):
        *earlier, last = _SEPARATOR.split(line)
        for part in (*earlier, last):
            if (field := _LABELLED.match(part)) and (name := key(field["label"])) in _KNOWN:
                value = field["value"]
                if part is last and (name == "status" or name in RELATIONS or not value.strip()):
                    value += _continuation(lines[position + 1 : position + 12], is_empty=not value.strip(" *_"))
                    if name in RELATIONS and not field["value"].strip(" *_") and not re.search(r"\d|\]\(", value):
                        continue  # An unfilled field, and then some prose.
                yield name, value if name == "status" else value.strip(" \t\n*_|")


def _continuation(lines: list[str], *, is_empty: bool) -> str:
    """The rest of a wrapped value. After a bare label, the value is the next paragraph or list."""

    def continues(line: str) -> bool:
        field = re.match(r"(?>(?:\W|_)*)([\w ()-]{1,30}?)[*_]*:(?!//)", line)
        return bool(line.strip(" >")) and not field and (is_empty or not re.match(r"[\s>]*(?:[-*+] |[`~]{3})", line))

    rest = [line for line in lines if not (line.strip() and _RULE.fullmatch(line))]
    start = is_empty and bool(rest) and not rest[0].strip()
    return "".join(f"\n{line.lstrip('> ')}" for line in takewhile(continues, rest[start:]))
