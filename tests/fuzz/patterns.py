"""Finds the regular expressions in a module, and texts on which each takes more than linear time."""

import ast
import inspect
import random
import re
import warnings
from contextlib import suppress
from re import _parser
from typing import NamedTuple

from tests.fuzz.harness import TooSlow, cpu_seconds

_CHARACTERS = "aZ1 \t\n_-*.:/#>|[]()<{\"'`\\é"
_CATEGORIES = {"DIGIT": r"\d", "NOT_DIGIT": r"\D", "SPACE": r"\s", "NOT_SPACE": r"\S", "WORD": r"\w", "NOT_WORD": r"\W"}
_LENGTH = 2_000
_NOTICEABLE = 0.001
"""Seconds. A pattern that reads each of `_LENGTH` characters only a few times takes less."""


class Pump(NamedTuple):
    """A text of any length, made by repeating its middle."""

    start: str
    unit: str
    end: str

    def text(self, length):
        return self.start + self.unit * (length // len(self.unit)) + self.end


def patterns_in(module):
    """Those among its constants, and those that it passes to `re`."""
    tree = ast.parse(inspect.getsource(module))
    targets = (target for node in tree.body if isinstance(node, ast.Assign) for target in node.targets)
    values = [eval(ast.unparse(target), vars(module)) for target in targets]
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and ast.unparse(node.func).startswith("re.") and node.args:
            with suppress(NameError):  # It is put together from local variables, whose parts are constants.
                values.append(eval(ast.unparse(node.args[0]), vars(module)))
    return list(dict.fromkeys(_compiled(values)))


def _compiled(value):
    if isinstance(value, dict):
        yield from _compiled(list(value.values()))
    elif isinstance(value, list | tuple):
        yield from (pattern for each in value for pattern in _compiled(each))
    elif isinstance(value, re.Pattern) and isinstance(value.pattern, str):
        yield value
    elif isinstance(value, str) and re.search(r"[*+]|,}", value):
        with suppress(re.error), warnings.catch_warnings(action="ignore"):
            yield re.compile(value)


def slow_pumps(pattern, chance: random.Random, tries, method="search"):
    """Each try takes a text that matches, repeats a part of it, and spoils the end."""
    tree, run = _parser.parse(pattern.pattern, pattern.flags), getattr(pattern, method)
    for _ in range(tries):
        text = _example(tree, chance) or " "
        first = chance.choice([0, chance.randrange(len(text)), chance.randrange(len(text))])
        last = first + chance.choice([1, 1, 2, chance.randint(1, len(text))])
        pump = Pump(text[:first], text[first:last], chance.choice(["", "!", "x", "\n!x", "=x!"]))
        try:
            long = cpu_seconds(run, pump.text(_LENGTH), cap=0.05)
            if long > _NOTICEABLE and long > 10 * cpu_seconds(run, pump.text(_LENGTH // 4), cap=0.05):
                yield pump
        except TooSlow:
            yield pump


def _example(tree, chance):
    """A text that matches, if what the pattern looks ahead or back for is left aside."""
    text = ""
    for kind, value in tree:
        match kind.name:
            case "LITERAL":
                text += chr(value)
            case "ANY" | "NOT_LITERAL":
                text += chance.choice(_CHARACTERS)
            case "IN":
                text += chance.choice(_members(value) or " ")
            case "BRANCH":
                text += _example(chance.choice(value[1]), chance)
            case "SUBPATTERN":
                text += _example(value[3], chance)
            case "GROUPREF_EXISTS":
                text += _example(chance.choice(value[1:]) or (), chance)
            case "ATOMIC_GROUP":
                text += _example(value, chance)
            case "ASSERT" | "ASSERT_NOT" if chance.random() < 0.5:
                text += _example(value[1], chance)
            case "MAX_REPEAT" | "MIN_REPEAT" | "POSSESSIVE_REPEAT":
                least, most, body = value
                text += "".join(_example(body, chance) for _ in range(chance.randint(least, min(most, least + 2))))
    return text


def _members(items):
    found = []
    for kind, value in items:
        if kind.name == "CATEGORY":
            found += re.findall(_CATEGORIES[value.name.removeprefix("CATEGORY_")], _CHARACTERS)
        elif kind.name != "NEGATE":
            found += map(chr, value if kind.name == "RANGE" else [value])
    return [each for each in _CHARACTERS if each not in found] if items[0][0].name == "NEGATE" else found
