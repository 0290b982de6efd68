"""Recognises a template, or a copy of one that nobody filled in."""

import re
from pathlib import PurePath

from mycelium.adapters.importers.notes import dates, status
from mycelium.adapters.importers.notes.markdown import Document, without_comments

_WORD = r"(?:templates?|tmpl|skeleton|boilerplate|vorlage|mod[eè]le|plantilla|шаблон|テンプレート|模板)"
_KIND = (
    r"adrs?|madr|rfcs?|kep|post ?mortems?|run ?books?|play ?books?|incidents?|decisions?|records?|rca|reports?|reviews?"
    r"|architectur(?:e|al)|reference|design|docs?|documents?|proposals?|notes?|short|long|full|minimal|bare|blank|basic"
    r"|simple|light(?:weight)?|default|new|blameless|response|for|an?|the|of|v|[nx]{2,}|(?=\w*yyyy)\w++|mm|dd"
)
_NAME = re.compile(rf"(?:(?:{_KIND}) )*{_WORD}(?: (?:{_KIND}))*")
_FOLDER = re.compile(rf"[\W_]*(?:{_WORD}|archetypes)", re.IGNORECASE)
_TITLE = re.compile(
    rf"(?:(?:{_KIND}|number) )*(?:(?:(?:your|insert) )?(?:title|name)(?: (?:of|goes|here)\b.*)?|short title.*)"
)
_PLACEHOLDER = re.compile(r"\{[^{}]*\}+|\[[^\[\]]*\](?![(\[:])|<[^<>/= ]*+ [^<>/=]*+>|\b(?:TODO|TBD)\b|…|\.\.\.")
_PROMPT = re.compile(
    r"(?im)^(?>(?:[^\w\n]|\d)*)(?:(?:briefly )?(?:describe|explain|summari[sz]e|outline)\b.*|.*\?[*_ ]*)$"
)
"""A line that tells the author what to write."""
_UNDATED = re.compile(r"(?i)yyyy|\bxx\b|^[^\w{<\[]*+(?:\{.*\}|<.*>|\[[^\d]*\])\W*$")


def _words(text: str) -> str:
    return " ".join(re.findall(r"[^\W\d_]+", text.lower()))


def _letters(text: str) -> int:
    return len(re.findall(r"[^\W_]", text))


def is_template(document: Document, path: PurePath) -> bool:
    """One sign is enough only if it is a sure one, because a real note may be about templates."""
    title, written = document.title or "", document.facts.get("date", ())
    body = without_comments("\n".join(section.text for section in document.sections))
    name = _words(re.sub(r"(?<=[a-z])(?=[A-Z][a-z])", " ", path.stem))
    is_dated = any(map(dates.find, (*written, path.name)))
    is_numbered = bool(re.match(r"(?i)(?:adr\W?)?0*[1-9]", path.name))
    has_menu = any(map(status.is_menu, document.facts.get("status", ())))
    if _NAME.fullmatch(name) and not is_numbered:
        return True
    if not _letters(_PLACEHOLDER.sub("", body)):
        return True
    is_filed = any(map(_FOLDER.fullmatch, path.parent.parts[-2:]))
    if is_filed and not (is_dated or is_numbered):
        return True
    is_named = is_filed or bool(re.search(rf"(?:^| ){_WORD}$|^{_WORD} ", name))
    is_unfilled = 2 * _letters(_PROMPT.sub("", _PLACEHOLDER.sub("", body))) < _letters(body) and "```" not in body
    is_zero = bool(re.search(r"(?<!\d)0{3,}(?!\d)", path.stem))
    signs = sum([is_named, is_named and is_zero, _is_placeholder(title), is_unfilled])
    return signs > 0 and signs + has_menu + any(map(_UNDATED.search, written)) > 1


def _is_placeholder(title: str) -> bool:
    if _TITLE.fullmatch(_words(title)) or _NAME.fullmatch(_words(title)):
        return True
    rest = re.sub(rf"\b(?:{_KIND})\b", "", _words(_PLACEHOLDER.sub("", title)))
    return bool(_PLACEHOLDER.search(title)) and not rest.strip()
