"""Parses a commit message: whether it explains a fix, and which commits it reverts, relands, fixes or copies."""

import re
from dataclasses import dataclass
from functools import lru_cache

from mycelium.adapters.importers.entries import CommitFacts
from mycelium.adapters.importers.git import revert_messages, vocabulary
from mycelium.adapters.importers.git.log import Commit
from mycelium.adapters.importers.git.revert_messages import Reverting
from mycelium.adapters.importers.git.vocabulary import CHORE, FAULT, FEATURE, MINOR, REPAIR

_PROSE_FILE = re.compile(r"\.(?:md|rst|adoc)\Z|(?:\A|/)(?:LICENSE|AUTHORS|CHANGES|NEWS)[^/]*\Z")
_BOT = re.compile(
    r"\[bot\]|(?:\A|[\s_.+-])(?:ro)?bot(?:\Z|[\s@_.+-])|dependabot|renovate|greenkeeper|github-actions|\Ajenkins(?:\Z|@)",
    re.IGNORECASE,
)

_SHA = r"[0-9a-f]{7,64}"
_REVERT = re.compile(r"revert(?:s|ed|ing)?(?:\(.*?\))?\b:?\s*(.*)", re.IGNORECASE)
_RELAND = re.compile(r"\[?re-?(?:land|apply)(?:s|ed)?\b\]?:?\s*(?:of\s+)?(.*)", re.IGNORECASE)
_REVERTS = re.compile(
    rf"^[ \t]*This reverts\s+(?:commit\s+)?`?{_SHA}\b`?(?: \(.*\))?"
    rf"(?:,\s+reversing\s+changes made to {_SHA}(?: \(.*\))?)?\.?",
    re.IGNORECASE | re.MULTILINE,
)
_RELANDS = re.compile(rf"This (?:is a re-?land of|re-?(?:lands|applies))\s+(?:commit\s+)?({_SHA})\b\.?", re.IGNORECASE)
_FIXES = re.compile(rf"^[ \t]*Fixes:[ \t]*(?:commit )?({_SHA})\b.*", re.IGNORECASE | re.MULTILINE)
_PICKED = re.compile(
    rf"^[ \t(\[]*+(?:(?:cherry.picked from|backport of) (?:commit )?({_SHA})\b"
    rf"|upstream (?:commit )?({_SHA})\b(?! \w)|commit ({_SHA}) upstream)",
    re.IGNORECASE | re.MULTILINE,
)
_SQUASHED = re.compile(r"^(?:\* |Squashed commit of)", re.MULTILINE)
_CLOSES = re.compile(r"^[ \t]*(?:Fixes|Bug):|\bfix(?:e[sd])? (?:[\w./-]*#|[A-Z]+-)\d", re.IGNORECASE | re.MULTILINE)
_BOILERPLATE = re.compile(
    r"^[ \t]*+(?:[\w-]+-by:|Change-Id:|Cc:|Reviewed-on:|\(cherry picked from|Reverts [\w./-]*#\d"
    r"|[^\w\n]*Generated with).*",
    re.IGNORECASE | re.MULTILINE,
)
_PULL_NUMBER = re.compile(r"(?:\s?\(#\d+\))+\Z")

_MAX_SUBJECT = 1_000
_ENOUGH_WORDS = 6


@dataclass(frozen=True)
class Message:
    subject: str
    explanation: str
    """The body without trailers, such as sign-offs, and without the lines that git generates."""
    is_revert: bool
    """Whether it has git's own words for a revert. `Reverts.find` decides whether it is one."""
    is_reland: bool
    about: str
    """The subject of the commit that this one reverts or relands. Otherwise its own subject."""
    reverting: Reverting | None
    number: str
    """The number of the pull request that the commit merged or squashed. Empty if its message gives none."""
    relands: list[str]
    fixes: list[str]
    picked: list[str]
    """The hashes in "cherry picked from" and similar lines. In a chain of copies, the original comes first."""
    may_be_squashed: bool
    closes_bug: bool

    @classmethod
    def parse(cls, commit: Commit | CommitFacts) -> "Message":
        return cls._parse(commit.subject[:_MAX_SUBJECT], commit.body)

    @classmethod
    @lru_cache(maxsize=vocabulary.TEXTS_KEPT)
    def _parse(cls, subject: str, body: str) -> "Message":
        revert, reland = _REVERT.match(subject), _RELAND.match(subject)
        rest = _BOILERPLATE.sub("", _FIXES.sub("", _RELANDS.sub("", _REVERTS.sub("", body))))
        return cls(
            subject=subject,
            explanation=re.sub(r"\n\s*\n", "\n\n", rest).strip(),
            is_revert=bool(revert or _REVERTS.search(body)),
            is_reland=bool(reland or _RELANDS.search(body)),
            about=plain(prefixed[1] if (prefixed := revert or reland) else subject),
            reverting=revert_messages.parse(_PULL_NUMBER.sub("", subject), body),
            number=revert_messages.own_number(subject, body),
            relands=[sha.lower() for sha in _RELANDS.findall(body)],
            fixes=[sha.lower() for sha in _FIXES.findall(body)],
            picked=picked(body),
            may_be_squashed=bool(_SQUASHED.search(f"{subject}\n{body}")),
            closes_bug=bool(_CLOSES.search(body)),
        )

    @property
    def brings_back(self) -> bool:
        """Whether the subject is a reland's, or reverts a revert."""
        reverts = re.match(r'(?i)(?>(?:revert ")*)', self.subject)
        return self.is_reland or bool(reverts and reverts[0] and reverts[0].count('"') % 2 == 0)

    @property
    def is_explained(self) -> bool:
        return is_enough(self.explanation)


def plain(subject: str) -> str:
    """The subject without the quotes and pull request numbers that reverting and merging add."""
    if (subject := subject[:_MAX_SUBJECT].strip()).endswith(")"):
        subject = _PULL_NUMBER.sub("", subject)
    return _PULL_NUMBER.sub("", subject[1:-1]) if subject[:1] == '"' == subject[-1:] else subject


def picked(body: str) -> list[str]:
    lower = body.lower()
    if "picked" not in lower and "backport" not in lower and "upstream" not in lower:
        return []
    return list(dict.fromkeys(map("".join, _PICKED.findall(lower))))


def is_bot(commit: Commit) -> bool:
    return bool(_BOT.search(commit.author) or _BOT.search(commit.email.partition("@")[0] + "@"))


def is_trivial(commit: Commit, message: Message) -> bool:
    only_prose = all(map(_PROSE_FILE.search, commit.files))
    minor = CHORE.match(vocabulary.normalised(message.subject)) or MINOR.search(message.subject)
    return only_prose or bool(minor and not (message.is_explained and FAULT.search(message.explanation)))


def is_fix(message: Message) -> bool:
    """Judge by keywords. A feature's message often mentions failures too, so it needs an explicit repair."""
    if message.closes_bug or REPAIR.search(message.subject):
        return True
    is_feature = FEATURE.match(vocabulary.normalised(message.subject))
    return not is_feature and FAULT.search(f"{message.subject}\n{message.explanation}")


def says_enough(message: Message) -> bool:
    return message.is_explained or is_enough(message.subject)


def is_enough(text: str) -> bool:
    return vocabulary.count(text) >= _ENOUGH_WORDS
