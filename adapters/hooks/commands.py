"""What a shell command line does: whether it only shows text, which checks it runs, and what it hides of them."""

import re

from mycelium.adapters.hooks import checks
from mycelium.adapters.hooks.shell import Program, programs

_SHOWS_NO_FILE = r"cd|echo|export|ls|printf|pwd|true"
_READERS = (
    rf"{_SHOWS_NO_FILE}|ack|ag|awk|bat|cat|column|cut|diff|[ef]?grep|fd|find|head|journalctl|jq|less|more|nl|rg"
    r"|sed|sort|strings|tac|tail|tee|tr|tree|uniq|wc|yq|zcat|zgrep"
    r"|git(?>(?: -[Cc] \S+| -[\w=-]+)*) (?:blame|diff|grep|log|ls-files|reflog|show|status)"
    r"|(?:docker(?: compose)?|kubectl) logs|gh \w+ (?:diff|list|view)"
)


def only_reads(command: str) -> bool:
    """Whether every part of the command only displays text: true of `cat log | grep Error`, not of `pytest | tail`."""
    parts = programs(command)
    return bool(parts) and all(_is(_READERS, part) for part in parts)


def shows_files(command: str) -> bool:
    """Whether some of the output is stored text, as in `git pull && cat log`. An error there is not the command's."""
    return any(_is(_READERS, part) and not (part.piped or _is(_SHOWS_NO_FILE, part)) for part in programs(command))


def hides_exit_code(command: str) -> bool:
    """Whether the line can exit 0 after a failure, as `pytest | tail`, `make || true` and `make; echo done` do."""
    parts = programs(command)
    start = min(_main_places(parts), default=len(parts))
    return any(part.then != "&&" for part in parts[start:-1]) or any(part.then == "&" for part in parts[start:])


def hides_the_end(command: str) -> bool:
    """Whether a failure might leave no trace in the output, as with `| head`, `| grep`, `> file` or `&`."""
    parts = programs(command)
    places = _main_places(parts)
    filters = (part for part in parts[min(places, default=0) :] if part.piped and not _is("cat|tail|tee", part))
    return any(filters) or any(parts[place].may_be_cut or parts[place].then == "&" for place in places)


def check_name(command: str) -> str:
    """A name for the tests and builds that the line runs, the same however they are shown. Empty if it runs none."""
    return " && ".join(dict.fromkeys(check.name for check in _checks(command)))


def covers(passing_name: str, failed_name: str) -> bool:
    """Whether the passing checks include the failed ones: the same, or the same runner over more."""
    passing, failed = _checks(passing_name), _checks(failed_name)
    return bool(failed) and all(any(one.includes(other) for one in passing) for other in failed)


def _checks(command: str) -> list[checks.Check]:
    return [check for part in programs(command) if (check := checks.parse(part.words))]


def _main_places(parts: list[Program]) -> list[int]:
    """The positions of the checks or, without any, of the programs that do more than show text."""
    places = [place for place, part in enumerate(parts) if checks.parse(part.words)]
    return places or [place for place, part in enumerate(parts) if not _is(_READERS, part)]


def _is(names: str, part: Program) -> bool:
    return re.match(rf"(?:\S*/)?(?:{names})(?!\S)", " ".join(part.words)) is not None
