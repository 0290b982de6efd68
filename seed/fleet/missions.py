"""Reading a mission's choices from its own words, with no model."""

import re

from mycelium.adapters.client import IssueInput

_MOST_ISSUES, _MOST_OPTIONS, _LONGEST_OPTION = 3, 5, 4
_MENTION = re.compile(r"(?<!\w)@[\w-]+,?")
_CLAUSE_END = re.compile(r"[.?!;:](?:\s|$)|[\n()]|,?\s+and\s+", re.I)
_OR = re.compile(r",?\s+(?:or|vs|versus)\s+", re.I)
_BETWEEN = re.compile(r"\bbetween\s+(.{1,80}?)\s+and\s+", re.I)
# Words that stand beside an option and are no part of it.
_EDGES = frozenset(
    """
    about after agree as at be because before by choose decide do either for from go goes if in into is of on over
    pick please settle should so that to use using via we whether which with
    """.split()  # noqa: SIM905
)
_ARTICLES = frozenset(["a", "an", "the", "our"])


def without_mentions(text: str) -> str:
    return " ".join(_MENTION.sub(" ", text).split())


def alternatives(mission: str) -> list[IssueInput]:
    """An issue for each "A, B or C", "A vs B" and "between A and B"."""
    text = _BETWEEN.sub(r"on \1 or ", re.sub(r"\bvs\.", "vs", _MENTION.sub(" ", mission)))
    issues: dict[str, IssueInput] = {}
    for clause in _CLAUSE_END.split(text):
        *before, last = _OR.split(clause)
        if not before:
            continue
        final = _leading(last.split(",")[0].split())
        options = [final]
        for part in reversed(",".join(before).split(",")):
            words = part.split()
            option = _leading(words[::-1])[::-1]
            if len(option) > len(final) + 1:  # "Cache sessions Postgres or Redis": options are alike in length.
                option = option[-len(final) :]
            options.insert(0, option)
            if len(option) < len(words) - 1:
                break
        distinct = {" ".join(words).casefold(): " ".join(words)[:100] for words in options if words}
        if len(names := list(distinct.values())[-_MOST_OPTIONS:]) > 1:
            name = f"{', '.join(names[:-1])} or {names[-1]}"
            issues[name.casefold()] = {"name": name[0].upper() + name[1:], "options": names}
    return list(issues.values())[:_MOST_ISSUES]


def _leading(words: list[str]) -> list[str]:
    """The words up to the first that is no part of an option."""
    kept: list[str] = []
    for word in words:
        if word.lower() not in _EDGES | _ARTICLES:
            kept.append(word.strip("\"'“”`"))
        elif kept:
            break
    return [word for word in kept[:_LONGEST_OPTION] if any(map(str.isalnum, word))]
