"""Four times the text takes about four times as long, wherever in a format it stands.

Each regular expression of a parser is searched alone for texts that slow it down. Those texts, and repeated parts of
the samples, are then put in each place of the format. So a pattern may be slow on texts that can never reach it.
"""

import pkgutil
import random
import traceback
from importlib import import_module

import pytest

from mycelium.common.scrubbing import scrub
from tests.fuzz import harness, readers
from tests.fuzz.harness import TooSlow, cpu_seconds
from tests.fuzz.patterns import Pump, patterns_in, slow_pumps
from tests.fuzz.readers import hook_input, read_diff, read_hook_input, read_note, shell_call

pytestmark = harness.MARKS

LENGTH = 8_000
NOTICEABLE = 0.02
"""Seconds. Below this, the ratio of two times says little."""


def within(read, *forms):
    return {form: lambda text, form=form: read(form.replace("§", text)) for form in forms}


def one_line(path):
    return f"--- a/{path}\n+++ b/{path}\n@@ -1 +1 @@\n-total = 1\n+§\n"


def tool(name, **fields):
    return read_hook_input(hook_input("PostToolUse", tool_name=name, **fields))


PLACES = {
    "scrubber": within(scrub, "§", "password=§", 'password: "§"', "token = §;", "`<private>` §", "private key-----§"),
    "diff": within(read_diff, "§\n", "diff --git §\n", *map(one_line, ["§", "a.py", "a.c", "a.sql", "a.xml", "a.md"])),
    "hook": {
        "prompt": lambda text: read_hook_input(hook_input("UserPromptSubmit", prompt=text)),
        "command": lambda text: read_hook_input(shell_call(text, readers.OUTPUT)),
        "arguments": lambda text: read_hook_input(shell_call(f"pytest {text}", "")),
        "output": lambda text: read_hook_input(shell_call("pytest", f"{text}\n1 failed in 1s")),
        "tool": tool,
        "reply": lambda text: tool("mcp__mycelium__inbox", tool_response=text),
        "path": lambda text: tool("Edit", tool_input={"file_path": text}),
    },
    "note": within(
        read_note,
        *(
            "§",
            "# §\nText",
            "# A\n§",
            "# A\n## §\nText",
            "# A\n## Decision\n§",
            "# A\n## Links\n§",
            "---\n§\n---\nText",
        ),
        *("# A\n## Status\n§", "# A\n## Status\nSuperseded by §", "# A\n## Date\n§\n## Author\n§\n## Fix\nText"),
        *("---\ntitle: '§'\n---\nText", "---\nstate: '§'\ntags: '§'\n---\nText", "# A\n| Status | § |"),
    ),
}
MODULES = {
    "scrubber": ["common.scrubbing"],
    "diff": ["common.code"],
    "hook": ["adapters.hooks", "adapters.verify.result_counts", "common.log_lines"],
    "note": ["adapters.importers.notes", "adapters.importers.secrets"],
}
SAMPLES = {
    "scrubber": ['curl -u a:b https://u:p@host "password": "x" <private>`a`</private> token=abc123def\n```\n'],
    "diff": [readers.DIFF],
    "hook": [readers.COMMAND, readers.OUTPUT],
    "note": [readers.NOTE],
}


def patterns(format):
    modules = [import_module(f"mycelium.{name}") for name in MODULES[format]]
    inner = (
        each.name for one in modules for each in pkgutil.iter_modules(getattr(one, "__path__", ()), f"{one.__name__}.")
    )
    return list(
        dict.fromkeys(each for module in [*modules, *map(import_module, inner)] for each in patterns_in(module))
    )


def pumps(format, chance):
    for pattern in chance.sample(found := patterns(format), len(found)):
        for method in ("search", "match", "fullmatch"):
            yield from filter(None, [next(slow_pumps(pattern, chance, 40, method), None)])
        pieces = chance.choice([list, lambda text: text.splitlines(keepends=True)])(chance.choice(SAMPLES[format]))
        first = chance.randrange(len(pieces))
        last = first + chance.randint(1, 6)
        yield Pump(*map("".join, (pieces[:first], pieces[first:last], pieces[last:])))


def slow_line(read, pump):
    """The line of the product that is at work when a text that takes more than linear time is stopped."""
    try:
        long = cpu_seconds(read, pump.text(LENGTH))
        if long > NOTICEABLE and long > 8 * cpu_seconds(read, pump.text(LENGTH // 4)):
            cpu_seconds(read, pump.text(4 * LENGTH), cap=9 * long)  # A second look, which also tells where.
    except TooSlow as error:
        frame = [each for each in traceback.extract_tb(error.__traceback__) if "/mycelium/" in each.filename][-1]
        return f"{frame.filename}:{frame.lineno}"
    return None


@pytest.mark.skipif(not harness.SECONDS, reason="It measures time, so it runs only with FUZZ_SECONDS.")
@pytest.mark.parametrize("format", PLACES)
def test_time_grows_linearly(format):
    read_note(readers.NOTE)  # The secret scanner starts on first use.
    slow, inputs = {}, 0
    with harness.memory_cap():
        for pump, _ in zip(endless_pumps(format), harness.rounds(), strict=False):
            for place, read in PLACES[format].items():
                inputs += 1
                if (line := slow_line(read, pump)) and line not in slow:
                    slow[line] = place, pump
                    print(line, repr(place), [each[-40:] for each in pump], flush=True)
    harness.report(inputs)
    assert not slow


def endless_pumps(format):
    chance = random.Random(harness.SEED)
    while True:
        yield from pumps(format, chance)
