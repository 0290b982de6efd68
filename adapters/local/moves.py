"""Follows files that were moved, with git or without."""

from collections import defaultdict
from collections.abc import Iterable
from heapq import nlargest
from itertools import islice

from mycelium.common.code import diff
from mycelium.common.code.diff import FileDiff

_CANDIDATES = 10


def last_names(renames: Iterable[tuple[str, str]]) -> dict[str, str]:
    """The last name of each file that these renames, oldest first, have moved. A name that is in use again has none."""
    found, later, reused = dict[str, str](), dict[str, str](), set[str]()
    for old, new in reversed(list(renames)):
        later[old] = later.pop(new, new)
        if old not in reused:
            found.setdefault(old, later[old])
        reused.add(new)
    return found


class Moves:
    """git sees a file that was moved without it as a deleted file and an untracked one."""

    def __init__(self, untracked: dict[str, list[str]]) -> None:
        self._untracked = untracked
        self._names = defaultdict[str, dict[str, None]](dict)
        """The untracked files that have each line, so that moving a whole folder does not compare every pair."""
        for name, lines in untracked.items():
            for line in lines:
                self._names[line][name] = None

    def followed(self, deleted: FileDiff) -> FileDiff:
        """If the file was moved, return it as a rename, and take its new name out of the untracked files."""
        old = deleted.hunks[0].side("-")
        distinct = set(old)
        scored = ((len(distinct.intersection(self._untracked[name])), name) for name in self._candidates(distinct))
        shared, name = max(scored, default=(0, ""))
        if not shared or 2 * shared <= max(len(distinct), len(set(self._untracked[name]))):
            return deleted
        new = self._untracked.pop(name)
        for line in new:
            self._names[line].pop(name, None)
        return diff.between(name, "\n".join(old), "\n".join(new))._replace(former_path=deleted.path)

    def _candidates(self, lines: set[str]) -> list[str]:
        """A line counts for more if few files have it."""
        votes = defaultdict[str, float](float)
        for names in (self._names[line] for line in sorted(lines)):
            for name in islice(names, _CANDIDATES):
                votes[name] += 1 / len(names)
        return nlargest(_CANDIDATES, votes, key=votes.__getitem__)
