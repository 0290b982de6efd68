"""Matches the lines of two versions of a file, with a limit on the effort."""

from difflib import Match, SequenceMatcher

_MOST_STEPS = 1_000_000


class LineMatcher(SequenceMatcher[str]):
    """`difflib` takes quadratic time if a long file has many changes. Past a limit, what is left counts as replaced.

    The diff is then longer, but has the same footprint lines: one that is both removed and added is in neither.
    """

    a: list[str]
    b2j: dict[str, list[int]]
    _steps = 0

    def find_longest_match(self, alo: int = 0, ahi: int | None = None, blo: int = 0, bhi: int | None = None) -> Match:
        if self._steps <= _MOST_STEPS:
            self._steps += sum(1 + len(self.b2j.get(line, ())) for line in self.a[alo:ahi])
        return super().find_longest_match(alo, ahi, blo, bhi) if self._steps <= _MOST_STEPS else Match(alo, blo, 0)
