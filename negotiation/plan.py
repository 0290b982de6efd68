"""Compiles an agreement to tasks, and tasks to a Markdown checklist."""

import re
from collections.abc import Sequence

from mycelium.negotiation.model import Choice, Frozen

_BREAKS = re.compile(r"[\s\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]+")
"""Whitespace, control characters and the marks that reorder text."""

_MARKUP = re.compile(r"[\\`*~\[\]<]|&(?=#?\w+;)|(?<![^\W_])[_@]|_(?![^\W_])")
"""Inline Markdown and mentions. `_` and `@` mean nothing inside a word, so file names stay readable."""


class Task(Frozen):
    text: str
    owner: str | None


class CompiledPlan(Frozen):
    topic: str
    tasks: tuple[Task, ...]


def compile_plan(topic: str, agreement: Sequence[Choice], people: Sequence[str]) -> CompiledPlan:
    """One task per issue, owned by the one person whom its option names, or else its issue."""
    tasks = (
        Task(
            text=f"{choice.issue}: {choice.option}",
            owner=_named(choice.option, people) or _named(choice.issue, people),
        )
        for choice in agreement
    )
    return CompiledPlan(topic=topic, tasks=tuple(tasks))


def checklist(topic: str, tasks: Sequence[tuple[str, str | None, bool]]) -> str:
    """Markdown with exactly one line for each (text, owner, done), whatever the text holds."""
    lines = [f"# {_inline(topic)}", ""]
    for text, owner, done in tasks:
        mention = f" @{_inline(owner)}" if owner else ""
        lines.append(f"- [{'x' if done else ' '}] {_inline(text)}{mention}")
    return "\n".join(lines) + "\n"


def _named(text: str, people: Sequence[str]) -> str | None:
    """The person whom the text names as a whole word, in any letter case, unless it names several."""
    if text in people:
        return text
    # Longest first, so that "ana-maria" is not also read as "ana".
    names = sorted({name.casefold() for name in people if name}, key=len, reverse=True)
    found = re.findall(rf"(?<!\w)(?:{'|'.join(map(re.escape, names))})(?!\w)", text.casefold())
    named = {name for name in people if name and name.casefold() in found}
    return named.pop() if len(named) == 1 else None


def _inline(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", _BREAKS.sub(" ", text).strip())
