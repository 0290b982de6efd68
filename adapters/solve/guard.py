"""Keeps a model from passing the tests by changing them."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from mycelium.adapters.verify.trial import Place, Run

_TESTS = re.compile(
    r"(^|/)(tests?|specs?|__tests__|__snapshots__|testdata|[^/]*\.Tests?)/"
    r"|(^|/)(test_[^/]*|tests?\.\w+|[^/]*[_.](test|spec)\.\w+|[^/]*Tests?\.(java|kt|cs|php|swift|scala))$"
    r"|(^|/)(conftest\.py|\.?pytest\.(ini|toml)|tox\.ini|(jest|vitest)\.config\.\w+|\.mocharc\.\w+|\.rspec)$"
    r"|(^|/)(pytest|unittest|sitecustomize)(\.py$|/)"  # These would be loaded in place of, or before, the runner.
)


def tests_among(names: Iterable[str], command: Sequence[str], place: Place) -> list[str]:
    """The files that are tests, a runner's settings, or named in the command, as a test script is."""
    typed = {Path(os.path.normpath(place.cwd / word)) for word in command}
    return [name for name in names if _TESTS.search(name) or place.root / name in typed]


def lost_tests(before: Run, after: Run) -> int:
    return max(0, before.evidence["tests_run"] - after.evidence["tests_run"])
