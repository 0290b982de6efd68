"""Finds where a document says that it replaces another or is replaced, wholly or in part."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from mycelium.adapters.importers.notes import fields, status
from mycelium.adapters.importers.notes.markdown import Document, without_comments
from mycelium.adapters.importers.notes.vocabulary import DOCUMENT, FOR_THE_RECORD, PARTLY

_VERB = re.compile(
    r"\b(?:(?P<by>(?:super[sc]eded|replaced|obsoleted|(?P<amended>amended)|ersetzt|abgelöst|remplacée?|reemplazad[oa]"
    rf"|sub?stitu[ií]d[oa]|vervangen)(?:[\s_*(),-]|\d|\bon\b|{PARTLY}|(?<=\()[^\W\d_][^()]*only\))+?"
    r"(?:by|durch|par|por|door))"
    r"|super[sc]edes|replaces|(?P<amends>amends))(?![^\W_])[\s*_:]*",
    re.IGNORECASE,
)
_ITEM = re.compile(r"\n(?=[\s>]*(?:\n|[-*+] |\||\*\*))")
_LINK = re.compile(r"\[[^\[\]]*\](?:\([^()]*\))?")
_PARTLY = re.compile(rf"\b(?:{PARTLY})\b", re.IGNORECASE)
_LIMITED = re.compile(
    rf"(?<!-)\bonly\b[\s*_]*(?:[().;]|$)|\(only\b|\bonly (?:for|the)\b|\b(?:{PARTLY})[\s*_]*(?:[).;:,]|$)"
    r"|^\S+\s+(?:(?:decision|section|point) [#§]?|§)\d"
    r"|\b(?:rest|remainder|other \w+|otherwise)\b.{0,30}\b(?:stands?|appl(?:y|ies)|holds?|valid|in force|unchanged)",
    re.IGNORECASE,
)
_DECIDING = (
    r"use|adopt|allow|accept|choose|prefer|require|keep|serve|send|run|write|expose|publish|deploy|render|store|support"
    r"|move|switch|migrate|replace|remove|drop|enable|disable|restrict|limit|make|provide|offer|target|retry|standardi.e"
)
_TITLE = re.compile(
    rf"^((?:[A-Za-z]+ )?[^\s:]+[\s:(\"“*_—\u2013-]+)(?:(?<![(\u2013—-])(?<![\u2013—-] )|(?=(?i:{_DECIDING})\b))"
    r"(?!(?:Only|For|The|Its|But)\b)"
    r"(?![^().;\n]*\b(?i:sections?|parts?|points?|decisions?|choices?)\b)[A-Z][\w-]* [^().;\n]+ (?i:only)\b"
)
"""The successor's title after its number, as in "ADR 9: Redis only" or "ADR 9 (Use Redis only)".

In brackets or after a dash, words that do not start with a verb are a limit, as in "ADR 9 (Job runner only)".
"""
_FOR_THE_RECORD = re.compile(FOR_THE_RECORD, re.IGNORECASE)
_SCOPED = re.compile(r"(?i)(?:adr )?[^\s:]+ \(?(?:for the|regarding|with (?:respect|regard) to|except)\b")
_PART_OF = re.compile(
    rf"(?!(?:the|all of)\W+(?:\w+ )?(?:{DOCUMENT})s? (?:in|of|from)\b)(?:the|some|sections?|parts?|points?|its)\b"
    r"[^\[\]\n]{1,80}?\b(?:of|in|from)\s+(?=[*_]*(?:\[|adr|rfc|\d))",
    re.IGNORECASE,
)
_LEAD = re.compile(
    rf"(?>(?:[\W_]|(?:note|warning|important|caution|deprecated|update|{PARTLY}|\d+)\b)*)"
    r"(?:this \w+ (?:\w+ ){0,3})?[*_]*",
    re.IGNORECASE,
)
_LINKS_HEADING = re.compile(r"[\W\d]*(?:links|related\b.*|relationships|more information)\W*", re.IGNORECASE)


@dataclass(frozen=True)
class Relation:
    reference: str
    """The words that name the other document."""
    is_successor: bool
    """Whether the other document is the newer one."""
    partly: bool
    amends: bool
    sentence: str


def find(document: Document, *, is_accepted: bool) -> list[Relation]:
    """Search the metadata, the opening and a list of links. Elsewhere, "replaces" is usually about something else.

    In a status that also says accepted, "the job runner is replaced by" is about a part.
    """
    stated = [item for text in document.facts.get("status", ()) for item in _ITEM.split(status.without_struck(text))]
    for name, words in fields.RELATIONS.items():
        stated += [f"{words} {status.without_struck(value)}" for value in document.facts.get(name, ())]
    found = [each for item in stated for each in _in(item, is_accepted)]
    links = [without_comments(each.text) for each in document.sections if _LINKS_HEADING.fullmatch(each.heading)]
    for text in (document.sections[0].text, *links):
        for line in re.finditer(r"(?m)^(?=(.+(?:\n(?![ \t>]*[-*+|]).+)?))", text):
            item = status.without_struck(line[1])
            verb = _VERB.search(item.partition("\n")[0])
            if verb and _LEAD.fullmatch(item[: verb.start()]) and _is_about_documents(verb, item):
                found += list(_in(item, is_accepted))[:1]
    return list({(each.reference.strip(), each.is_successor): each for each in found}.values())


def _is_about_documents(verb: re.Match[str], item: str) -> bool:
    """A line of prose may start with "Replaces the cron job"."""
    return not verb[0].lower().startswith(("replaces", "amend")) or bool(re.search(r"(?i)\.md\b|\badr\W*\d", item))


def _in(item: str, is_accepted: bool) -> Iterator[Relation]:
    masked = _LINK.sub(lambda link: link[0] if _VERB.match(link[0], 1) else "0" * len(link[0]), item)
    verbs = list(_VERB.finditer(masked))
    for position, verb in enumerate(verbs):
        start = verbs[position - 1].end() if position else 0
        end = verbs[position + 1].start() if position + 1 < len(verbs) else len(item)
        before, reference, after = masked[start : verb.start()], item[verb.end() : end], masked[verb.end() : end]
        if fields.is_nothing(re.split(r"\s[—\u2013(-]|[.;\n]\s", reference)[0]) and "[" not in reference:
            continue
        amends, is_successor = bool(verb["amended"] or verb["amends"]), bool(verb["by"])
        partly = amends or bool(_PARTLY.search(re.split(r"[,;.]\s", before)[-1] + verb[0]))
        if not _FOR_THE_RECORD.search(after):
            remark = _TITLE.sub(r"\1", after)
            partly |= bool(_LIMITED.search(remark) or (is_successor and is_accepted and _SCOPED.match(remark)))
        if is_successor:
            partly |= is_accepted and status.names_a_part(before)
        elif part := _PART_OF.match(reference):
            partly, reference = True, reference[part.end() :]
        sentence = " ".join(re.sub(r"(?m)^[\s>]*(?:[-*+] )?", "", item).split())
        yield Relation(reference, is_successor, partly, amends, sentence[:1].upper() + sentence[1:])
