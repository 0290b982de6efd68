"""Reads a statement of status, such as "~~Proposed~~ **Accepted** on 2024-01-31", as a verdict."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple
from urllib.parse import unquote

from mycelium.adapters.importers.notes import dates
from mycelium.adapters.importers.notes.vocabulary import (
    DOCUMENT,
    FILLER,
    FOR_THE_RECORD,
    PARTLY,
    SYMBOLS,
    TERMS,
    WITHDRAWN,
    Verdict,
    plain,
)

_LONGEST = 4_000
_STRUCK = re.compile(r"~~[^~]*~~|<(s|del|strike)>.*?</\1>", re.IGNORECASE | re.DOTALL)
_IMAGE = re.compile(r"!\[([^\]]*)\](?:\(([^)]*)\)|\[[^\]]*\])|<img\b([^>]*)>", re.IGNORECASE)
_BADGE = re.compile(r"(?:status|adr|decision)(?:-|/|&message=)((?:[^-/&?.\s\"']|--)+)", re.IGNORECASE)
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_MARKUP = re.compile(r"</?[a-z][^<>]*>|(?<!\w):[a-z_]+:(?!\w)|https?://\S+|\{[:.][^{}]*\}", re.IGNORECASE)
_BOX = re.compile(r"(\[[ xX✓✔]?\](?!\()|\([ xX]\)|[☐☑☒⬜])")
_BOLD = re.compile(r"\*\*([^*]+)\*\*")
_ENTRY = re.compile(r"\n(?=[ \t]*[\n\d*+|>-])")
_THEN = re.compile(r"[→⇒➡⟶]|[-=]+>|\b(?:now|then|later)\b(?=\W+\w)")
_CLAUSE = re.compile(r"[,;()\[\]|/·•—\u2013。、]|[.!](?!\w)|\s-+\s|\b(?:and|but)\b|\n")
_OTHER = re.compile(r"\W*(?:\w+ )?(?:options?|alternatives?)\b", re.IGNORECASE)
_PAST = re.compile(r"(?:previously|formerly|originally|initially)\b")
_PARTLY = re.compile(rf"(?:{plain(PARTLY)}) ?")
_ABOUT_ITSELF = re.compile(
    r"$|\d|(?:approval|review|by|on|in|as|at|since|because|due|after|until|following|with|see|it|this"
    r"|for now|durch|par|por)\b"
)
_ANOTHER = re.compile(r"(?:adr|rfc|decision) ?\d+ (?!\d)")
_DENIED = re.compile(r"\b(?:accepted|approved|decided)\W+(?:no|false|for rejection)\W*$", re.IGNORECASE)
_UNSET = re.compile(r"(?im)^[\s*>-]*+\w++(?: by)?[*_]*+(?::|(?<=by) )[ *_]*+(?:none|no|n/a|false|[—-])[. \t]*$")
_ASIDE = re.compile(
    r"(?i)\((?:supersedes|replaces|was)\b[^()]*\)|, which\b[^.;)\n]*"
    rf"|(?:(?<=\()|(?<=\. ))(?!(?:it|this|{DOCUMENT})\b)\w+ (?:was|were)\b[^.;)\n]*"
)
"""A remark on the past or on something else, as in "Accepted. Kafka was considered and rejected."."""
_CONSENT = r"(?:\w+ ){0,3}(?:review|approval|sign ?off|ratification|confirmation|vote)s? "
_AWAITED = re.compile(
    rf"(?:(?:still )?(?:pending|awaiting|subject to|(?:conditional|contingent) (?:up)?on) {_CONSENT}"
    rf"|{_CONSENT}pending )(?:(?:by|from) .*)?"
)
_ONE_PART = re.compile(rf"(?!by |.*(?:{FOR_THE_RECORD}|read only))(?:(?:\w+ ){{1,5}}only |only (?:for|the) .*)")
_COMPONENT = re.compile(
    r"""(?:<badge|\{\{[<%] ?(?:badge|status))\b[^<>{}]*?["']([^"']+)["'][ /]*[>%]\}*""", re.IGNORECASE
)


class _Clause(NamedTuple):
    verdict: Verdict
    rest: str
    """The words after the status."""


def strongest(verdicts: Iterable[Verdict | None]) -> Verdict | None:
    stated = set(verdicts)
    return next((verdict for verdict in Verdict if verdict in stated), None)


def without_struck(text: str) -> str:
    return _STRUCK.sub("", text[:_LONGEST])


def badges(text: str) -> list[str]:
    """What the status badges in the text say."""
    found = (_BADGE.search(unquote(image[2] or image[3] or "")) for image in _IMAGE.finditer(text[:_LONGEST]))
    return [badge[1] for badge in found if badge]


def exact(text: str) -> Verdict | None:
    """The verdict, if the text is a status and nothing else, apart from markup and a date."""
    clause = _clause(text[:_LONGEST])
    return clause.verdict if clause and not re.search(r"[^\W\d]", clause.rest) else None


def opening(text: str) -> Verdict | None:
    """The verdict with which prose begins: "Rejected in May.", but not "Rejected payments are retried."."""
    first = next(_clauses(_UNSET.sub("", _visible(text))), "")
    clause = _clause(first)
    if clause and _lists_others(first):
        return Verdict.UNCLEAR
    return clause.verdict if clause and _is_about_itself(clause, first) else None


def stamps(text: str) -> Iterator[Verdict | None]:
    """The statuses in a line of capitals, such as "EXPERIMENT - DRAFT"."""
    return map(exact, _clauses(text) if text.isupper() and len(text) < 200 else ())


def is_menu(text: str) -> bool:
    """Whether the text offers statuses to choose from, as a template does."""
    for line in text[:_LONGEST].splitlines():
        for separator, fewest in ((r"[|/]|\bor\b", 2), (",", 3)):
            offered = {exact(each) for each in re.split(separator, line) if not re.search(r"\d", each)} - {None}
            if len(offered) >= fewest and Verdict.ACCEPTED in offered and not line.startswith("|"):
                return True
    return False


def read(text: str) -> Verdict:
    """A history ends with its latest date or its last arrow. Without those, the strongest verdict holds."""
    text = _ASIDE.sub("", _UNSET.sub("", _visible(text)))
    if len(boxes := _BOX.split(text)) > 1:
        ticked = (label for box, label in zip(boxes[1::2], boxes[2::2], strict=True) if box.strip("[]() ☐⬜"))
        text = "\n\n".join([boxes[0], *ticked])
    if is_menu(text):
        marked = [each for each in _BOLD.findall(text) if exact(each)]
        return read(marked[0]) if len(marked) == 1 else Verdict.UNCLEAR
    entries = [entry for entry in _ENTRY.split(text) if re.search(r"[^\W\d_]", entry) and not _OTHER.match(entry)]
    if not any(opening(entry) is Verdict.ACCEPTED for entry in entries):  # Then "Rejected: too slow" gives a reason.
        entries = [entry.replace(":", ",", _lists_others(entry)) for entry in entries]
    stated = [(each, dates.find(entry)) for n, entry in enumerate(entries) if (each := _entry(entry, is_first=not n))]
    if stated and all(days for _, days in stated):
        latest = max(max(days) for _, days in stated)
        stated = [(verdict, days) for verdict, days in stated if latest in days]
    drawn = (verdict for verdict, symbols in SYMBOLS.items() if not entries and set(symbols) & set(text))
    return strongest(verdict for verdict, _ in stated) or next(drawn, Verdict.UNCLEAR)


def _visible(text: str) -> str:
    text = _IMAGE.sub(lambda image: next(iter(badges(image[0])), image[1] or ""), without_struck(text))
    text = _COMPONENT.sub(r"\1", text)
    # A link's words are usually another document's title, which may contain anything.
    text = _LINK.sub(lambda link: link[1] if exact(link[1]) else "adr 0", text)
    return _DENIED.sub("rejected", _MARKUP.sub(" ", re.sub(r"(?i)<br ?/?>", "\n\n", text))).strip()


def _entry(text: str, *, is_first: bool) -> Verdict | None:
    verdict = None
    for step in _THEN.split(text):
        verdicts = []
        for words, following in pairwise([*_clauses(step), ""]):
            clause = _clause(words)
            # After the status itself, "rejected" is often about something else: "rejected two other queues".
            if clause and (is_first or _is_about_itself(clause, words)):
                verdicts.append(
                    _qualified(clause.verdict, _words(following if _is_filler(clause.rest) else clause.rest))
                )
            is_first = is_first and not clause and bool(_PAST.match(plain(words).strip()) or _is_filler(words))
        latest = strongest(verdicts)
        # "Accepted, now in review" and "Rejected, then implemented elsewhere" leave the decision as it was.
        verdict = verdict if verdict and latest in (None, Verdict.OPEN) else latest
    return verdict


def _qualified(verdict: Verdict, words: str) -> Verdict:
    """The verdict, given the words after it. After "Rejected" or "Deprecated", "Linux only" may be the reason."""
    if verdict is Verdict.ACCEPTED and _AWAITED.fullmatch(words):
        return Verdict.OPEN
    return (
        Verdict.PARTLY if verdict in (Verdict.ACCEPTED, Verdict.SUPERSEDED) and _ONE_PART.fullmatch(words) else verdict
    )


def _clauses(text: str) -> Iterator[str]:
    return (each for each in _CLAUSE.split(text) if re.search(r"[^\W_]", each))


def _is_about_itself(clause: _Clause, text: str) -> bool:
    is_label = ":" in text and exact(text.partition(":")[0]) is clause.verdict
    return bool(is_label or _ABOUT_ITSELF.match(clause.rest)) and not _lists_others(text)


def _lists_others(clause: str) -> bool:
    """Whether it is like "Rejected: Kafka", which may name an option or give a reason."""
    return bool(re.match(r"(?i)[\W_]*(?:rejected|discarded|declined|not chosen)[*_]*:[\W_]*[^\W\d_]", clause))


def _words(text: str) -> str:
    return "".join(f"{word} " for word in re.findall(r"[^\W_]+", plain(text.replace("§", " section "))))


def _is_filler(text: str) -> bool:
    return all(FILLER.match(f"{word} ") for word in _words(text).split())


def names_a_part(subject: str) -> bool:
    """Whether the words before a verb name something other than the document, as in "the job runner is replaced"."""
    last = re.split(_CLAUSE, subject)[-1]
    return not _is_filler(last) and not _clause(last)


def _clause(text: str) -> _Clause | None:
    words, position, is_partial, weak = _words(text), 0, False, None
    while position < len(words):
        if partly := _PARTLY.match(words, position):
            position, is_partial = partly.end(), True
            continue
        if _ANOTHER.match(words, position):
            return None
        filler = FILLER.match(words, position)
        for verdict, term in TERMS:
            if found := term.match(words, position):
                rest = words[found.end() :].strip()
                if filler and filler.end() > found.end():  # "Proposal" is a status, but not in "Proposal rejected".
                    weak = None if position else _Clause(verdict, rest)
                    break
                if verdict is Verdict.ACCEPTED and len(rest) < 40 and (result := exact(rest)) in WITHDRAWN:
                    return _Clause(result or verdict, "")  # "Decided: rejected".
                is_partial = is_partial or bool(_PARTLY.match(rest))
                is_open = verdict in (Verdict.DRAFT, Verdict.OPEN, Verdict.ON_HOLD)
                return _Clause(Verdict.PARTLY if is_partial and not is_open else verdict, rest)
        if not filler:
            break
        position = filler.end()
    return weak
