"""Parses a Markdown document into a title, metadata ("facts", such as its status) and sections."""

import re
import tomllib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import yaml
from markdown_it import MarkdownIt

from mycelium.adapters.errors import Unreadable
from mycelium.adapters.importers.notes import fields, outline
from mycelium.adapters.importers.notes.outline import Section
from mycelium.common.scrubbing import scrub_query

# Patterns that take more than linear time read only headings and metadata, which are kept within these limits.
_LONGEST_HEADING = 1_000
_LONGEST_FACT = 4_000
_MOST_VALUES = 100
_LONGEST_TOML = 10_000

_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(?P<entries>(?:.*\n)*?)(?:---|\.\.\.)[ \t]*(?:\n|\Z)")
_TOML_FRONT_MATTER = re.compile(r"\s*\+\+\+[ \t]*\n(?P<entries>(?:.*\n)*?)\+\+\+[ \t]*(?:\n|\Z)")
_FACTS = (
    r"status|date|authors?|owners?|deciders|decision[ _-]makers"
    r"|super[sc]edes|replaces|(?:super[sc]eded|replaced)[ _-]?by"
)
_FACT = re.compile(rf"[\s>*_|+-]*(?P<name>{_FACTS})[\s*_]*[:|][\s*_]*(?P<value>.*)", re.IGNORECASE)
_COMMENT = re.compile(r"<!--.*?(?:-->|\Z)", re.DOTALL)
_CODE = re.compile(r"^ {0,3}(`{3,}+|~{3,}+)(?![^\n]*~~).*?(?:^ {0,3}\1|\Z)", re.DOTALL | re.MULTILINE)
_HEADER = re.compile(r"^[ \t]*(?:title|authors?|deciders|created|date):", re.IGNORECASE | re.MULTILINE)
_STATUS_AND_MORE = re.compile(r"[\W\d]*status(?: and | ?[&/,] ?)", re.IGNORECASE)
"""Under "Status and next steps", only the first words may be a status."""
_NUMBERED = re.compile(r"(?:adr|rfc)\W*\d", re.IGNORECASE)
_CONTENTS = re.compile(r"\s*(?:[-*+]|\d+\.) \[.*\]\(#[^()]*\)\s*")
_HIDDEN_HEADER = re.compile(r"\s*+(?:# .*\s*+)?(?:\{\s*+\"(?s:.*?)\n\}|<!--(?s:.*?)-->|```ya?ml(?s:.*?)```)")
_STATUS_ENTRY = re.compile(r"""(?im)^[ \t<!-]{0,6}"?status"? ?[:=] ?["']?([\w ]+?)["',]* ?(?:-->)?$""")
_PARSER = MarkdownIt("commonmark").disable("inline")


@dataclass(frozen=True)
class Document:
    title: str | None
    naming_title: str | None
    """The title that identifies a note outside git. Stored ids hash it, so the rule for it must not change."""
    facts: dict[str, list[str]]
    """Metadata about the document itself, by `fields.key`: from its front matter, its opening and its sections."""
    stray_facts: dict[str, list[str]]
    """Labelled values in other places, where they may be about something else. Those of options are left out."""
    sections: list[Section]
    """The first section has no heading: it is the text before the first one."""
    opening: str
    """The first section, with its metadata and without its code."""


def read(text: str) -> Document:
    text = text.replace("\xa0", " ")  # Wikis paste no-break spaces, which Markdown and YAML don't treat as spaces.
    facts: dict[str, list[str]] = {}
    if front := _FRONT_MATTER.match(text):
        facts = yaml_facts(front["entries"], text.count("\n", 0, front.start("entries")))
        text = text[front.end() :]
    naming_title = next(iter(facts.get("title", ())), None)
    if not front and (front := _TOML_FRONT_MATTER.match(text)):
        facts, text = _toml_facts(front["entries"]), text[front.end() :]
    elif not front:  # JSON front matter, a comment or a block of code at the very top.
        head = _HIDDEN_HEADER.match(text[:_LONGEST_FACT])
        facts = {"state": _STATUS_ENTRY.findall(head[0])} if head else {}
    elif not facts:  # TOML between YAML's dashes.
        facts = {"status": _STATUS_ENTRY.findall(front["entries"])}
    sections = list(_sections("\n".join(line.rstrip(" \t") for line in text.split("\n"))))
    is_title = len(sections) > 1 and (sections[1].level == 1 or not facts.get("title")) and _is_title(sections)
    if is_title:
        naming_title = naming_title or sections[1].heading
    if is_title or any(_NUMBERED.match(each.heading) for each in sections[1:2]):
        facts.setdefault("heading", []).append(sections[1].heading)
        sections[:2] = [Section("", 0, f"{sections[0].text}\n{sections[1].text}")]
    opening = without_comments(sections[0].text)
    stray: dict[str, list[str]] = {}
    _collect(facts, stray, opening)
    _collect(stray, stray, "".join(facts.get("heading", ())))
    prose = (line for line in opening.splitlines() if not (_FACT.fullmatch(line) or _CONTENTS.fullmatch(line)))
    kept = [Section("", 0, "\n".join(prose).strip())]
    kept += _without_facts(sections[1:], facts, stray)
    facts = {name: [value[:_LONGEST_FACT] for value in values[:_MOST_VALUES]] for name, values in facts.items()}
    title = next(iter(facts.get("title") or facts.get("heading", [])), None)
    return Document(title, naming_title, facts, stray, kept, _CODE.sub("", opening))


def without_comments(text: str) -> str:
    return _COMMENT.sub("", text)


def _collect(facts: dict[str, list[str]], stray: dict[str, list[str]], text: str) -> None:
    """Code counts only if it is a header in the style of a PEP. Otherwise `status:` is part of an example."""
    for name, value in fields.find(_CODE.sub(lambda code: code[0] if _HEADER.search(code[0]) else "", text)):
        (stray if name == "outcome" else facts).setdefault(name, []).append(value)


def _without_facts(
    sections: list[Section], facts: dict[str, list[str]], stray: dict[str, list[str]]
) -> Iterator[Section]:
    """Add the sections' metadata to `facts` and `stray`, and yield the sections that say more than that."""
    followers = [*sections[1:], Section("", 0, "")]
    for section, scope, following in zip(sections, outline.scopes(sections), followers, strict=False):
        if _STATUS_AND_MORE.match(section.heading) and not scope.is_nested:
            stray.setdefault("outcome", []).append(without_comments(section.text).strip())
        if scope.is_about_others:
            _collect(stray, stray, without_comments(scope.own_text))
            yield section
            continue
        text, name = without_comments(section.text).strip(), fields.heading_key(section.heading)
        own = stray if scope.is_nested and name in ("status", "state") else facts
        if not text and following.level > section.level:
            text = following.heading
        is_fact = bool(re.fullmatch(_FACTS, section.heading.strip(":*_ "), re.IGNORECASE))
        if name in ("status", "state"):
            own.setdefault(name, []).append(text)
            _collect_beside_status(own, text)
        elif is_fact:
            facts.setdefault(name, []).extend(re.split(r"\n\s*\n", text))
        elif name in ("outcome", "update", "updates", "addendum", "amendment"):
            stray.setdefault("outcome" if name == "outcome" else "update", []).append(text)
        if name not in ("status", "state"):
            if outline.has_field(section.heading):
                _collect(stray if scope.is_nested else facts, stray, section.heading)
            if outline.METADATA.fullmatch(section.heading):
                _collect(facts, stray, text)
            else:
                _collect(stray, stray, without_comments(scope.own_text))
        if not is_fact or own is stray:
            yield section


def _collect_beside_status(facts: dict[str, list[str]], text: str) -> None:
    """A status section may hold a table or a list of fields, of which the status is one."""
    found = list(fields.find(text))
    if any(name == "status" for name, _ in found) and "|" in text:
        facts["status"] = facts.get("status", [])[:-1]
    for name, value in found:
        if name not in fields.RELATIONS or "|" in text:
            facts.setdefault(name, []).append(value)


def _is_title(sections: list[Section]) -> bool:
    """Whether the first heading is the title: it is level 1, or outranks all other headings."""
    return sections[1].level == 1 or all(other.level > sections[1].level for other in sections[2:])


def _sections(text: str) -> Iterator[Section]:
    lines, tokens = text.split("\n"), _PARSER.parse(text)
    heading, level, start = "", 0, 0
    for position, token in enumerate(tokens):
        if token.type == "heading_open" and token.level == 0 and token.map:
            if token.markup == "-" and any(map(_FACT.fullmatch, lines[token.map[0] : token.map[1]])):
                continue  # Metadata with a rule under it, which Markdown takes for a heading.
            if len(tokens[position + 1].content) > _LONGEST_HEADING:
                continue
            yield Section(heading, level, "\n".join(lines[start : token.map[0]]).strip("\n").rstrip())
            heading, level, start = " ".join(tokens[position + 1].content.split()), int(token.tag[1]), token.map[1]
    yield Section(heading, level, "\n".join(lines[start:]).strip("\n").rstrip())


def yaml_facts(source: str, lines_before: int = 0) -> dict[str, list[str]]:
    """Read every value as a string. Invalid YAML, such as a title with a colon, is read as `name: value` lines."""
    try:
        entries: Any = yaml.load(source, yaml.BaseLoader)
    except (yaml.YAMLError, RecursionError, ValueError, OverflowError):  # The last two: an escape such as \UFFFFFFFF.
        entries = {}
        for number, line in enumerate(source.splitlines(), lines_before + 1):
            if pair := re.fullmatch(r"([\w -]+):(.*)", line):
                entries[pair[1]] = [pair[2].strip(" \t\"'")]
            elif entries and (item := re.fullmatch(r"\s*- (.*)", line)):
                entries[next(reversed(entries))].append(item[1])
            elif line.strip() and not line.startswith(("#", " ", "\t")):
                raise Unreadable("This line of the front matter is not `name: value`.", number) from None
    return _as_facts(entries)


def _toml_facts(source: str) -> dict[str, list[str]]:
    if len(source) > _LONGEST_TOML:
        raise Unreadable(f"Its TOML front matter has more than {_LONGEST_TOML:,} characters.")
    try:
        return _as_facts(tomllib.loads(source))
    except (ValueError, RecursionError) as error:
        raise Unreadable(f"Its TOML front matter is not valid: {error}.") from None


def _as_facts(entries: object) -> dict[str, list[str]]:
    """Site generators keep a page's own fields one level down, as in Zola's `[extra]`.

    Values are scrubbed again, because an escape such as `\\x1b` hides a character from the scrubbing of the whole file.
    """
    if not isinstance(entries, dict):
        return {}
    named = {fields.key(str(name)): value for name, value in entries.items()}
    nested = (named.get(name) for name in ("extra", "params", "meta", "metadata", "adr", "taxonomies"))
    inner = {fields.key(str(name)): value for each in nested if isinstance(each, dict) for name, value in each.items()}
    if isinstance(status := named.get("status"), dict):
        named["status"] = list(status.values())
    return {
        name: [
            scrub_query(str(each)[:_LONGEST_FACT])
            for each in (value[:_MOST_VALUES] if isinstance(value, list) else [value])
            if each and not isinstance(each, dict | list)
        ]
        for name, value in (inner | named).items()
    }
