"""Splits a shell command line into the programs that it runs."""

import re
import shlex
from typing import NamedTuple

_MAX_CHARACTERS = 20_000
_SEPARATORS = "();|&\n"
_HERE_DOCUMENT = r"(?<!<)<<-? ?\\?(['\"]?)(?P<end>[A-Za-z_]\w*+)\1"
_SHELL = r"(?:\S*/)?(?:ba|da|z)?sh"
_WRAPPER = (
    r"(?:\w+=\S*|[!{]|if|then|else|do|command|exec|sudo|time|nice|nohup|env(?: -u \S+| -i)*|xargs(?: -\S+)*"
    r"|timeout(?>(?: -[ks] \S+| -\S+)*) \d\S*|npx(?: -\S+)*|bunx|uvx|xvfb-run(?: -\S+)*|(?:bundle|npm|pnpm|yarn) exec"
    r"|(?:uv|poetry|pipenv|pdm|hatch|conda) run(?: (?:-[np]|--(?:with|extra|group|python|project)) \S+| -\S+)*) "
)


class Program(NamedTuple):
    words: list[str]
    """The program and its arguments, without redirections, variables and wrappers such as `sudo` or `uv run`."""
    then: str
    """The separator that follows, such as `|` or `&&`."""
    piped: bool
    """Whether it reads the output of the program before it."""
    may_be_cut: bool
    """Whether its output goes to a file, or `timeout` may end it without a word."""


def programs(command: str) -> list[Program]:
    """The programs in order, also those inside `sh -c`. Empty if the quotes are unbalanced."""
    text = _without_here_documents(command) if "<<" in command else command
    text = re.sub(r"(?m)^[ \t]*#.*", "", text[:_MAX_CHARACTERS].replace("\\\n", " "))
    text = re.sub(r"(?<!\S)\d(?=[<>])", "", text)  # The lexer would take the 2 of `2>&1` for an argument.
    lexer = shlex.shlex(f"{text}\n", posix=True, punctuation_chars=f"{_SEPARATORS}<>")
    lexer.whitespace, lexer.whitespace_split, lexer.commenters = " \t\r", True, ""
    found: list[Program] = []
    words: list[str] = []
    to_file = False
    try:
        for word in lexer:
            if not word or word.strip(f"{_SEPARATORS}<>"):
                words.append(word)
            elif word.strip(_SEPARATORS):
                next(lexer, "")
                to_file |= word.endswith(">")
            else:
                then = word.strip("()\n") or ";"
                if words:
                    found += _unwrapped(Program(words, then, bool(found) and found[-1].then in ("|", "|&"), to_file))
                elif found and then != ";":
                    found[-1] = found[-1]._replace(then=then)
                words, to_file = [], False
    except ValueError:
        return []
    return found


def _without_here_documents(command: str) -> str:
    lines, kept, end = command.split("\n"), [], ""
    last_place = {line.lstrip(" \t"): place for place, line in enumerate(lines)}
    for place, line in enumerate(lines):
        if end:
            end = "" if line.lstrip(" \t") == end else end
        elif start := next(
            (one for one in re.finditer(_HERE_DOCUMENT, line) if last_place.get(one["end"], 0) > place), None
        ):
            kept.append(line[: start.start()] + line[start.end() :])
            end = start["end"]
        else:
            kept.append(line)
    return "\n".join(kept)


def _unwrapped(program: Program) -> list[Program]:
    line = "".join(re.sub(r"\s", "_", word) + " " for word in program.words)
    wrappers = re.match(f"(?:{_WRAPPER})*", line)
    skipped = wrappers[0].split() if wrappers else []
    words, may_be_cut = program.words[len(skipped) :], program.may_be_cut or "timeout" in skipped
    if len(words) == 3 and re.fullmatch(rf"{_SHELL} -[a-z]*c", " ".join(words[:2])) and (inner := programs(words[2])):
        inner[-1] = inner[-1]._replace(then=program.then)
        return [one._replace(may_be_cut=one.may_be_cut or may_be_cut) for one in inner]
    return [program._replace(words=words, may_be_cut=may_be_cut)] if words else []
