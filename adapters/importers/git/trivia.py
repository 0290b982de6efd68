"""Tells the fixes that would teach a later reader nothing, by their messages and the files that they change."""

import re
from collections.abc import Sequence
from datetime import timedelta

from mycelium.adapters.importers.entries import LeftOut
from mycelium.adapters.importers.git import messages, vocabulary
from mycelium.adapters.importers.git.messages import Message
from mycelium.adapters.importers.git.vocabulary import FAULT, REPAIR, Words
from mycelium.common.code import lines, paths
from mycelium.common.code.diff import FileDiff

_TOLD = 20
"""Words. A body that describes a fault at this length is kept, even if it looks like housekeeping or is sweeping."""
_SWEEPING = 20
"""Files."""
_OLD = timedelta(days=5 * 365)
"""After this long, nobody recalls what a bare subject was about, unless it names a fault and its repair."""

# Deeper in the tree, such a folder may be the product's own, as Java's `com/example` is.
_SUPPORTING_FILE = re.compile(
    r"^(?:(?!(?:src|app|lib|pkg|com|org|internal)/)[^/]+/)?"
    r"(?:docs?|documentation|examples?|samples?|demos?|bench\w*|vendor|third[-_]party|locales?|translations)/"
    r"|(?:^|/)\.(?!env)[^/]+(?:/|$)|\.(?:png|jpe?g|gif|svg|ico|css|scss|less|test-d\.ts)$"
    r"|(?:^|/)mkdocs\.yml$|(?-i:[a-z]Test/)|testing-\w+/",
    re.IGNORECASE,
)
_MANIFEST = re.compile(
    r"(?:^|/)(?:Cargo\.toml|deny\.toml|package\.json|pom\.xml|pyproject\.toml|go\.mod|[^/]*\.gradle(?:\.kts)?"
    r"|Gemfile[^/]*|[^/]*\.gemspec|Rakefile|Makefile|setup\.(?:py|cfg)|tox\.ini|MANIFEST\.in)$"
)
_WEAK = re.compile(
    r"(?i)\b(?:breaks|no\s+longer|used\s+to|did(?:\s+not|n.t)|(?:was|were)\s+not|duplicated|fails|failing|fixed)\b"
)
"""Words for a fault that the story of any change may have."""
_PREFIX = re.compile(r"(?>(?:\[[^\]]*\]:?\s*|[\w/.,*-]+(?:\([^)]*\))?!?:\s+)*)")
_HOUSEKEEPING_PREFIX = re.compile(
    r"\[?(?:tests?|testing|ci|refactor|perf|cleanup|测试|重构|テスト|테스트)\s*(?:\(.*?\))?\s*[:\]]|\w+\((?:tests?|ci|docs?|deps)\):",
    re.IGNORECASE,
)
_UPKEPT = (
    "tests?|testcases?|specs?|ci|warnings?|comments?|docs?|documentation|javadocs?|godocs?|imports?|style|wording"
    "|spells?|naming|examples?|coverage|benchmarks?"
)
_LIKE_HOUSEKEEPING = Words(
    rf"(?:fix\w*|correct\w*|repair\w*|resolve\w*|avoid|silence)~(?:\S+~){{0,2}}(?:{_UPKEPT})"
    r"(?=\W*\Z|,|~(?:in|on|for|of|after|and|from|with|that|failures?)\b)"
)
"""A product has imports, warnings and comments too, so this counts only where the body does not explain."""
_HOUSEKEEPING = Words(
    r"""(?:test|ci|doc|build|style|warning)~fix(?:es)? flak(?:y|e|es|[iy]ness) clippy eslint pylint mypy ruff golint
    staticcheck checkstyle spotless shellcheck codespell error\W?prone placate appease cosmetic \Aclean\s?up
    code~clean\W?up (?:compil\w+|build|deprecation|type|new)~warnings? type~(?:hints?|annotations?) typing
    unused~(?:imports?|variables?|code) (?:after|bad)~(?:the~)?rebase (?:code|pr)~review
    avoid~(?:\S+~){0,2}(?:clon\w+|\w*allocat\w*) doc~links? (?:not|don\Wt)~alloc\w*"""
)
_LOOKS = Words(
    r"(?:fav)?icons? logo tooltips? (?:dark|light)~(?:mode|theme) colou?rs? fonts? margins? spacing styling snippets?"
)
_ASSORTED = Words(
    r"(?:misc\w*|various|several|some|few|more|minor|small|other|assorted|couple~of)~(?:\S+~){0,2}"
    r"""(?:fixes|bugs|bugfixes|issues|things|updates|improvements|tweaks) and~(?:bug\s?)?fixes
    \A(?:upd\w*|upgrad\w+|bump\w*)~(?:\S+~){0,3}(?:deps|dependencies|crates|packages|libraries)"""
)
_INTERMITTENT = Words(
    r"flak\w+ races? racy intermittent\w* sporadic\w* random\w* sometimes hang\w* time\s?outs? leak\w* parallel",
    "",
    "偶发 偶现 まれに 간헐",
)
_NEW_WORK = re.compile(
    r"(?:add|implement|introduc|support|allow|enabl|show|new\b|initial|creat|updat|upgrad|migrat|refactor|rework|rewrit"
    r"|renam|mov|unif|simplif|extract|split|improv|optimi[sz]|port\b|convert|switch|deprecat|prepar|document|merg"
    r"|tidy|reorgani[sz]|restructur|break ?up|remove (?:unused|dead|`)|replace)",
    re.IGNORECASE,
)
_NOT_PROSE = re.compile(
    r"(?m)^\* .*|^-{3,}$|https?://\S+|(?i:\b(?:fix(?:e[sd])?|close[sd]?|resolve[sd]?|refs?):? \S*\d+)"
)


def why_not(message: Message, files: Sequence[str], age: timedelta = timedelta()) -> LeftOut | None:
    """The reason to leave out a commit that reads as a fix, or None if it is worth keeping."""
    subject = messages.plain(message.subject)
    headline = _PREFIX.sub("", subject, count=1)
    # A squash lists its branch's subjects, and nearly every branch has fixed something of its own.
    prose = _NOT_PROSE.sub("", message.explanation)
    is_new_work = _NEW_WORK.match(headline) or vocabulary.FEATURE.match(vocabulary.normalised(subject))
    # New work closes issues too, with "Fixes #12".
    claim = _WEAK.sub("", _NOT_PROSE.sub("", subject)) if is_new_work else subject
    claims_repair = REPAIR.search(claim) or _names_a_fault(subject)
    explains_a_fault = messages.is_enough(prose) and FAULT.search(prose) and not message.may_be_squashed
    is_told = claims_repair and explains_a_fault and vocabulary.count(prose) >= _TOLD
    own = [path for path in files if not _is_supporting(path)]
    if _names_a_fault(subject):
        own += filter(_MANIFEST.search, files)
    if _ASSORTED.search(headline) or (len(own) > _SWEEPING and not is_told):
        return LeftOut.TRIVIAL
    # A test's own faults teach something only where they come and go.
    is_about_tests = files and all(paths.is_test(path) or paths.is_prose(path) for path in files)
    if is_about_tests and not _INTERMITTENT.search(f"{subject}\n{prose}"):
        return LeftOut.TRIVIAL
    is_housekeeping = _HOUSEKEEPING_PREFIX.match(vocabulary.normalised(subject)) or _HOUSEKEEPING.search(headline)
    if (is_housekeeping and not is_told) or (files and not own and not explains_a_fault):
        return LeftOut.TRIVIAL
    is_explained = messages.is_enough(prose) or any(map(messages.is_enough, _listed_faults(message)))
    is_about_looks = _LOOKS.search(headline) and not _names_a_fault(subject)
    if (is_about_looks or _LIKE_HOUSEKEEPING.search(headline)) and not messages.is_enough(prose):
        return LeftOut.TRIVIAL
    if not claims_repair:
        has_fault = _names_a_fault(prose) or FAULT.search(subject) or message.closes_bug
        # A short body that speaks of a failure is about one. A long one may only pass it by.
        has_fault = has_fault or (vocabulary.count(prose) < _TOLD and FAULT.search(prose))
        # "Switch to a monotonic clock" is a repair if the reason that it gives first is a fault.
        if not (_names_a_fault(_first_sentence(prose)) if is_new_work else has_fault):
            return LeftOut.NOT_FIXES
    stands_alone = messages.is_enough(subject) and (age < _OLD or (REPAIR.search(subject) and _names_a_fault(subject)))
    return None if is_explained or stands_alone else LeftOut.UNEXPLAINED


def changes_only_comments(diff: Sequence[FileDiff]) -> bool:
    """Whether the product's own files differ, but only in their comments. Indentation may be code, so it counts."""
    own = [file for file in diff if not _is_supporting(file.path)]
    for file in own:
        code_of = lines.code_reader(file.path)
        old, new = (
            [
                code
                for hunk in file.hunks
                for line in hunk.lines
                if line[0] != other and (code := code_of(line[1:]).rstrip())
            ]
            for other in "+-"
        )
        if old != new or not file.hunks:
            return False
    return bool(own)


def _names_a_fault(text: str) -> bool:
    return FAULT.search(_WEAK.sub("", text))


def _first_sentence(text: str) -> str:
    return re.split(r"[.!?]\s|\n\n|。", text.strip(), maxsplit=1)[0]


def _listed_faults(message: Message) -> list[str]:
    return [line[2:] for line in message.explanation.splitlines() if line.startswith("* ") and FAULT.search(line)]


def _is_supporting(path: str) -> bool:
    """Whether the file only supports the product, as tests, documents, pictures and tools' settings do."""
    tests = paths.is_test, paths.is_prose, paths.is_generated, _SUPPORTING_FILE.search, _MANIFEST.search
    return any(test(path) for test in tests)
