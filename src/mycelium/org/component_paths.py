"""Validation of a component's repositories and path patterns."""

import re
from typing import Annotated

from pathspec import GitIgnoreSpec
from pydantic import AfterValidator, Field

from mycelium.common import limits
from mycelium.common.errors import quoted
from mycelium.gate.command import problem
from mycelium.gate.fields import Identifier, Project

_AMBIGUOUS_SET = re.compile(r"\[[^\]]*(\[|--|&&|~~|\|\|)")


def _is_slow(pattern: str) -> bool:
    """Whether a pattern could be slow: matching backtracks at each `**` and each extra `*`, and the costs multiply."""
    names = pattern.removesuffix("/**").split("/")
    further_stars = sum(max(name.count("*") - 1, 0) for name in names if name != "**")
    return further_stars > 1 or further_stars + names.count("**") > 2


def _is_valid(pattern: str) -> bool:
    try:
        return any(parsed.include is not None for parsed in GitIgnoreSpec.from_lines([pattern]).patterns)
    except (ValueError, re.error):
        return False


def _pattern(text: str) -> str:
    unescaped = re.sub(r"\\.", "_", text).removeprefix("!")
    if _is_slow(unescaped):
        raise problem("INVALID", f"The pattern {quoted(text)} has too many wildcards to match quickly. Split it up.")
    if "\n" in text or {".", ".."} & set(unescaped.split("/")) or _AMBIGUOUS_SET.search(unescaped):
        raise problem("INVALID", f"The pattern {quoted(text)} holds a line break, `./`, `../` or a nested `[`.")
    if not _is_valid(text):
        raise problem("INVALID", f"{quoted(text)} is not a gitignore pattern that can match a file.")
    return text


Repositories = Annotated[
    list[Project],
    Field(max_length=limits.LIST_ITEMS),
    AfterValidator(lambda keys: list(dict.fromkeys(keys))),
]
Patterns = Annotated[list[Annotated[Identifier, AfterValidator(_pattern)]], Field(max_length=limits.LIST_ITEMS)]
