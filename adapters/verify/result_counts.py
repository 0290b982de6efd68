"""How many tests a run executed, read from what its runner printed or from its JUnit reports.

An exit code alone proves nothing. Skipped tests, and files that failed to load, were not executed.
"""

import glob
import re
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import NamedTuple
from xml.etree import ElementTree


class Count(NamedTuple):
    run: int = 0
    failed: int = 0


class _Summary(NamedTuple):
    """A regex for a test runner's summary line, and the words in it whose numbers count as run, failed and skipped."""

    line: str
    run: str
    failed: str
    skipped: str = ""


_SUMMARIES = {
    "pytest": _Summary(r"^=* ?((?:\d+ [a-z ]+, )*\d+ [a-z ]+) in [\d.]+ ?s", "passed failed xpassed", "failed"),
    "cargo": _Summary(r"^test result: \w+\. (.*)", "passed failed", "failed"),
    "nextest": _Summary(r"^ *Summary \[.{1,20}\] [\d/]+ tests? run: (.*)", "passed failed", "failed"),
    "jest": _Summary(r"^Tests: ++(.*\d total)$", "passed failed", "failed"),
    "vitest": _Summary(r"^ +Tests  +(\d.*) \(\d+\)$", "passed failed", "failed"),
    "mocha": _Summary(r"^ +(\d+ passing \(\w+\)(?:\n +\d+ (?:pending|failing))*)$", "passing failing", "failing"),
    "deno": _Summary(r"^(?:ok|FAILED) \| (\d+ passed.*)", "passed failed", "failed"),
    "gradle": _Summary(r"^(\d+ tests? completed.*)", "test tests", "failed", "skipped"),
    "rspec": _Summary(r"^(\d+ examples?, \d+ failures?.*)", "example examples", "failure failures", "pending"),
    "minitest": _Summary(r"^(\d+ runs, \d+ assertions, .*)", "runs", "failures errors", "skips"),
    "exunit": _Summary(
        r"^((?:\d+ doctests?, )?\d+ tests?, \d+ failures?.*)",
        "test tests doctest doctests",
        "failure failures",
        "skipped excluded",
    ),
    # Maven prints such a line for each class too; only a module's total ends without a time.
    "maven": _Summary(
        r"^(?:\[\w+\] )?(Tests run: \d+, Failures: \d+, Errors: \d+, Skipped: \d+)(?:, Flakes: \d+)?$",
        "run",
        "failures errors",
        "skipped",
    ),
    "dotnet": _Summary(r"^(?:Passed|Failed)! +- (Failed: .*)", "passed failed", "failed"),
    "dotnet terminal logger": _Summary(r"^Test summary: (total: .*)", "succeeded failed", "failed"),
    "phpunit passing": _Summary(r"^OK \((\d+ tests?), \d+ assertions?\)", "test tests", ""),
    "phpunit": _Summary(r"^(Tests: \d+, Assertions: .*)", "tests", "failures errors", "skipped incomplete"),
}
_NEVER_STARTED = ("collection failure", "failed on setup")

_Stamp = tuple[int, int, int]


def count_output(output: str) -> Count:
    """Count the tests of every runner found in `output`, since one command may start several."""
    return _total([*_summaries(output), *_unittest(output), _go(output), _node(output), _ctest(output)])


class Reports:
    """The JUnit reports at a file, folder or glob. Create it before the run, so that it can ignore older reports."""

    def __init__(self, place: Path) -> None:
        self._place = place
        self._before = self._stamps()

    def count(self) -> Count | None:
        """Count the tests in the reports that the run wrote. None if it wrote none, or one cannot be parsed."""
        fresh = [path for path, stamp in self._stamps().items() if self._before.get(path) != stamp]
        try:
            cases = [case for path in fresh for case in ElementTree.parse(path).iterfind(".//{*}testcase")]
        except (ElementTree.ParseError, OSError, LookupError, ValueError):
            return None
        return _total(map(_case, cases)) if fresh else None

    def _stamps(self) -> dict[Path, _Stamp]:
        matches = glob.glob(str(self._place), recursive=True)  # noqa: PTH207 - Path.glob takes no absolute pattern.
        places = {self._place, *map(Path, matches)}
        files = (file for place in places for file in (place.rglob("*.xml") if place.is_dir() else [place]))
        stats = {file: file.stat() for file in files if file.is_file()}
        return {file: (stat.st_ino, stat.st_mtime_ns, stat.st_size) for file, stat in stats.items()}


def _case(case: ElementTree.Element) -> Count:
    error = case.find("{*}error")
    unstarted = error is not None and error.get("message", "").startswith(_NEVER_STARTED)
    if unstarted or case.find("{*}skipped") is not None or case.get("status") in ("notrun", "disabled"):
        return Count()
    return Count(1, int(error is not None or case.find("{*}failure") is not None))


def _total(counts: Iterable[Count]) -> Count:
    """Add up the counts. `failed` is first clamped to `run`, because failed subtests can outnumber the tests."""
    clamped = [Count(run, max(0, min(run, failed))) for run, failed in counts if run > 0]
    return Count(sum(count.run for count in clamped), sum(count.failed for count in clamped))


def _summaries(output: str) -> Iterator[Count]:
    for summary in _SUMMARIES.values():
        for line in re.findall(summary.line, output, re.MULTILINE):
            yield Count(_sum(line, summary.run) - _sum(line, summary.skipped), _sum(line, summary.failed))


def _sum(line: str, words: str) -> int:
    """Add up the numbers next to `words`, in a line of the form "2 passed" or "Passed: 2"."""
    shape = r"\b(\d{{1,9}}) {}\b" if line[0].isdigit() else r"\b{}: +(\d{{1,9}})\b"
    return sum(int(number) for word in words.split() for number in re.findall(shape.format(word), line, re.I))


def _count_lines(pattern: str, output: str) -> int:
    return len(re.findall(pattern, output, re.MULTILINE))


def _unittest(output: str) -> Iterator[Count]:
    start = 0
    for summary in re.finditer(r"^Ran (\d{1,9}) tests? in [\d.]+s\n+(?:OK|FAILED)(?: \((.*)\))?", output, re.M):
        report, start = output[start : summary.start()], summary.end()
        tally = {word: int(number) for word, number in re.findall(r"([a-z][a-z ]{1,30})=(\d{1,9})", summary[2] or "")}
        # unittest counts a module that fails to import as a test, and a failed class or module fixture as an error.
        unloaded = _count_lines(r"^ERROR: \S+ \(unittest\.loader\._FailedTest", report)
        fixtures = _count_lines(r"^ERROR: (?:setUp|tearDown)(?:Class|Module) ", report)
        yield Count(
            int(summary[1]) - tally.get("skipped", 0) - tally.get("expected failures", 0) - unloaded,
            tally.get("failures", 0) + tally.get("errors", 0) - unloaded - fixtures,
        )


def _go(output: str) -> Count:
    """Count per-test lines only. Go also prints "ok" for a package whose tests were all skipped."""
    results = re.findall(r"^--- (PASS|FAIL): ", output, re.MULTILINE)
    results += re.findall(r'^\{.{0,80}"Action":"(pass|fail)","Package":"[^"]*","Test":"[^"/]*"', output, re.MULTILINE)
    return Count(len(results), sum(result.lower() == "fail" for result in results))


def _node(output: str) -> Count:
    """node:test reports a file that has no tests, or does not load, as a test named after the file."""
    totals = re.findall(r"^[#\u2139] pass (\d{1,9})\n[#\u2139] fail (\d{1,9})$", output, re.MULTILINE)
    file = r" (/.*\.[cm]?[jt]s|\S+\.[cm]?[jt]s)(?: \([\d.]+ms\))?$"
    empty = set(re.findall(rf"^(?:ok \d+ -|✔){file}", output, re.MULTILINE))
    broken = set(re.findall(rf"^(?:not ok \d+ -|✖){file}", output, re.MULTILINE))
    failed = sum(int(number) for _, number in totals) - len(broken)
    return Count(sum(int(number) for number, _ in totals) - len(empty) + failed, failed)


def _ctest(output: str) -> Count:
    results = re.findall(r"^ *\d+/\d+ Test +#\d+: \S+ \.* *(Passed|\*\*\*(?:Failed|Exception))", output, re.MULTILINE)
    return Count(len(results), len(results) - results.count("Passed"))
