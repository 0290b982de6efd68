"""Reads what a commit's message says about reverting, and which commits and pull requests it names."""

import re
from typing import NamedTuple

_SHA = r"[0-9a-f]{7,64}"
_VERB = r"(?:revert(?:s|ed)?|back(?:s|ed)?[ -]?out|roll(?:s|ed)?[ -]?back|undo(?:es)?|undid)"
_NOUN = r"(?:(?:merge\s+)?commits?|changesets?|changes?(?:\s+(?:from|in|of))?|[PM]Rs?|(?:pull|merge)\s+requests?)"
_NAME = (
    rf"(?:https?://[^/\s]+/(?P<site>[\w./-]{{1,200}}?)/(?:-/)?(?:pull|pull-requests|merge_requests)/"
    r"|(?:(?<![\w./-])(?P<repository>[\w.-]++/[\w./-]++))?[#!]|\b[PM]R\s?)(?P<number>\d{1,9})\b"
    rf"|(?:https?://\S{{1,200}}/commits?/)?\b(?P<sha>{_SHA})\b"
)
_ANY_NAME = re.compile(_NAME, re.IGNORECASE)
_DECLARATION = re.compile(
    rf"(?:^[ \t*\[-]*+|[.:\]][ \t]++)(?P<this>(?:this(?:\s+\w+)?|we|I)\s+)?{_VERB}\b\]?:?\s++"
    rf"(?:of\s+)?(?:the\s+)?(?:following\s+)?(?:{_NOUN}\b:?)??(?=\W*+(?:http|\w*\d|[a-f]{{7}}|[PM]R|[\w.-]+/))",
    re.IGNORECASE | re.MULTILINE,
)
# One name in a list, with its title in brackets or, in a list of several lines, up to the end of its line.
_ITEM = re.compile(
    rf"[\s,*&-]*+(?:and\s+)?(?:{_NOUN}\s+)?[`'\"<]?(?:{_NAME})[`'\">]?(?:\s+\((?>(?:[^()]|\([^()]*+\))*)\))?"
    rf"(?:,\s+reversing\s+changes\s+made\s+to\s+(?P<mainline>{_SHA})|.*(?=\n[ \t*-]*+`?{_SHA}\b))?",
    re.IGNORECASE,
)
_OTHER_STEMS = ("回滚 回滾 回退 撤销 撤銷 撤回 还原 還原 リバート 取り消 差し戻 롤백 되돌 откат rückgängig").split()  # noqa: SIM905
_MENTION = re.compile(
    r"\b(?:revert\w*|(?:back|roll)(?:s|ed|ing)?(?: it| this| that)?[ -]?(?:out|back)|undo\w*|undid"
    r"|(?:go|goes|going|take|takes|taking|switch|put)(?: it| this| that)? back)\b"
    rf"|{'|'.join(_OTHER_STEMS)}|\bannul|\bdesfa[zç]|\bdesha[cz]",
    re.IGNORECASE,
)
_STEMS = ("revert", "back", "roll", "undo", "undid", "annul", "desfa", "desha")
"""Every match of `_MENTION` is within `_NEAR` characters of a stem, which is much quicker to look for."""
_NEAR = 15
_PARTLY = re.compile(r"\b(?:partial(?:ly)?|partly|in part|(?:parts?|some|half|bits?|portions?) of)\b", re.IGNORECASE)
_LEADING = re.compile(
    rf"(?:\[[^\]]*+\]\s*|[\w./()!-]++:\s+)??\[?(?:partial(?:ly)?\s+)?(?P<verb>{_VERB}|reverting)"
    r"(?P<colon>(?:\([^)]*+\))?!?:)?(?![\w-])\]?\s*(?:of\s+)?(?P<rest>.*)",
    re.IGNORECASE,
)
_QUOTED = re.compile(r"[\"“'`](.+)[\"”'`]")
_OWN_NUMBER = re.compile(r"\(#(\d+)\)\Z|\AMerge pull request #(\d+)|\(pull request #(\d+)\)|\AMerged PR (\d+):")
_OWN_MERGE_REQUEST = re.compile(r"^See merge request \S*!(\d+)", re.MULTILINE)
_MAX_BODY = 20_000
_MAX_NAMES = 200


class Name(NamedTuple):
    """A commit's hash, or else a pull request's number."""

    sha: str = ""
    number: str = ""
    repository: str = ""
    """The pull request's, if the message gives it."""
    mainline: str = ""
    """For a merge, the parent that the revert goes back to, if the message gives it."""


class Reverting(NamedTuple):
    """What a message that speaks of reverting says. Only the diff shows whether it is true."""

    declared: list[Name]
    """What it says it reverts, as in "This reverts commit HASH" or "Back out #16"."""
    mentioned: list[Name]
    titles: list[str]
    """What may be the reverted commit's subject."""
    in_subject: bool
    """Whether the subject starts with a word for reverting. It may still be about something else."""
    is_plain: bool
    """Whether the subject starts with "Revert" or "Back out" and a thing, unlike "revert: fix a leak" or "Undo"."""
    is_quoted: bool
    is_partial: bool


def speaks_of_reverting(subject: str, body: str) -> bool:
    text = f"{subject}\n{body[:_MAX_BODY]}".lower()
    for stem in _STEMS if text.isascii() else (*_STEMS, *_OTHER_STEMS):
        at = -1
        while (at := text.find(stem, at + 1)) >= 0:
            if _MENTION.search(text, max(at - _NEAR, 0), at + 2 * _NEAR):
                return True
    return text.startswith("restore")


def parse(subject: str, body: str) -> Reverting | None:
    """`subject` is without its own pull request number. None if the message does not speak of reverting."""
    if not speaks_of_reverting(subject, body):
        return None
    text = f"{subject}\n{body[:_MAX_BODY]}"
    leading, declared = _LEADING.match(subject), list[Name]()
    for found in _DECLARATION.finditer(text):
        position = found.end()
        while item := _ITEM.match(text, position):
            declared.append(_name(item))
            position = item.end()
    rest = leading["rest"] if leading else ""
    quoted = _QUOTED.match(rest)
    sentences = (each for each in re.split(r"\.\s|\n\n", text.replace("\n", "\n\n", 1)) if _MENTION.search(each))
    return Reverting(
        declared=list(dict.fromkeys(declared))[:_MAX_NAMES],
        mentioned=list(dict.fromkeys(map(_name, _ANY_NAME.finditer(text))))[:_MAX_NAMES],
        titles=[title for title in (rest, quoted and quoted[1]) if title],
        in_subject=bool(leading),
        is_plain=bool(
            leading
            and leading["verb"].lower().startswith(("revert", "back"))
            and not (leading["colon"] or re.match(r"(?i)(?:back\s+)?(?:to|on|if|when)\b", rest))
        ),
        is_quoted=bool(quoted),
        is_partial=any(_PARTLY.search(re.sub(r'".*"|\(.*\)', "", each)) for each in sentences),
    )


def own_number(subject: str, body: str) -> str:
    """The number of the pull request that this commit merged or squashed, if its message gives it."""
    found = _OWN_NUMBER.search(subject) or ("See merge request" in body and _OWN_MERGE_REQUEST.search(body))
    return "".join(found.groups("")) if found else ""


def says_more(text: str) -> bool:
    """Whether a part of a revert's message says more than what it reverts."""
    formula = rf"(?i)\A\*\*\* SAY WHY.*|(?<=revert) \".*\"|\b(?:{_VERB}|{_NOUN}|this|and|of)\b"
    return bool(re.search(r"\w", re.sub(formula, "", _ANY_NAME.sub("", text[:_MAX_BODY]))))


def _name(found: re.Match[str]) -> Name:
    parts = found.groupdict("")
    repository = parts["repository"] or parts["site"]
    return Name(parts["sha"].lower(), parts["number"], repository.lower(), parts.get("mainline", "").lower())
