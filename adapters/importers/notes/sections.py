"""Splits a document into problem, solution and lessons, and reads its category and author."""

import re
from dataclasses import dataclass
from typing import Literal

from mycelium.adapters.client import LessonInput
from mycelium.adapters.importers.notes.fields import is_nothing
from mycelium.adapters.importers.notes.markdown import Document
from mycelium.common import limits
from mycelium.common.scrubbing import fit

_ROLES = {
    role: re.compile(rf"[\W\d]*(?:the )?(?:{headings})\b", re.IGNORECASE)
    for role, headings in {
        "DEAD_END": r"dead[ -]ends?|what did(?:n\Wt| not) work|rejected (?:alternatives|options)|failed attempts",
        "TIP": r"lessons|takeaways|what we learn\w+",
        "problem": r"context|problem|background|motivation|(?:incident |executive )?summary|impact|symptoms?"
        r"|what happened|when to use|alerts?|overview|meaning|trigger|detection|decision drivers",
        "solution": r"decision|resolution|fix|solution|remediation|mitigation|recovery|root causes?|steps|procedure"
        r"|diagnosis|action items|consequences",
        "aside": r"timeline|considered (?:options|alternatives)|(?:options|alternatives) considered"
        r"|alternatives|pros and cons",
    }.items()
}
_CATEGORIES = {
    "postmortem": r"post[ _-]?mortem|incident|outage|root cause",
    "runbook": r"runbook|playbook|symptom",
    "decision": r"(?<![a-z])adrs?(?![a-z])|decision",
}
_PLACEHOLDER = re.compile(r"\{|<[^@]*>$|(?:your )?name$|list everyone", re.IGNORECASE)
_ITEM = re.compile(r"^(?:[-*+]|\d+[.)])[ \t]+", re.MULTILINE)


@dataclass(frozen=True)
class Parts:
    problem: str
    solution: str
    lessons: list[LessonInput]
    structured: bool
    """Whether any heading is a known one for a problem or a solution, such as "Context" or "Decision"."""


def parts(document: Document) -> Parts:
    """Assign each section by its heading, or its parent's. The rest goes to the solution, so that nothing is lost."""
    texts: dict[str, list[str]] = {"problem": [], "solution": [], "aside": []}
    lessons: list[LessonInput] = []
    parents: list[tuple[int, str | None]] = []
    structured = False
    for section in document.sections[1:]:
        parents = [parent for parent in parents if parent[0] < section.level]
        own = next((role for role, heading in _ROLES.items() if heading.match(section.heading)), None)
        role = own or (parents[-1][1] if parents else None)
        parents.append((section.level, role))
        structured |= own in ("problem", "solution")
        if role in ("DEAD_END", "TIP"):
            lead = "" if own else f"{section.heading}: "
            items = (" ".join(item.split()) for item in _ITEM.split(section.text)[: 2 * limits.LIST_ITEMS])
            kind: Literal["TIP", "DEAD_END"] = "TIP" if role == "TIP" else "DEAD_END"
            lessons += [{"kind": kind, "text": fit(f"{lead}{item}", limits.SHORT_TEXT)} for item in items if item]
        elif section.text:
            text = section.text if role == "problem" else f"{section.heading}\n{section.text}"
            texts[role or "solution"].append(text)
    intro = document.sections[0].text
    problem = "\n\n".join([intro, *texts["problem"]]).strip()
    solution = "\n\n".join([*texts["solution"], *texts["aside"]]) or problem
    return Parts(problem, solution, lessons[: limits.LIST_ITEMS], structured)


def category(document: Document, path: str) -> str | None:
    """The nearest folder decides before the file's name: `adr/0005-incident-tooling.md` is a decision."""
    *folders, name = path.split("/")
    headings = "\n".join(section.heading for section in document.sections)
    numbered = "adr" if re.match(r"(?i)\W*adr\W*\d", document.title or name) else ""
    clues = (numbered, *reversed(folders), name, document.title or "", headings)
    found = (name for clue in clues for name, words in _CATEGORIES.items() if re.search(words, clue, re.IGNORECASE))
    return next(found, None)


def author(document: Document) -> str | None:
    """The first author, decider or owner that the document names."""
    facts = ("author", "authors", "deciders", "decisionmakers", "owner", "owners")
    values = (value for fact in facts for value in document.facts.get(fact, ()))
    names = (re.split(r"[,;\n]| and |\]\(", value)[0].strip(" @[]*-") for value in values)
    return next((name for name in names if not (is_nothing(name) or _PLACEHOLDER.match(name))), None)
