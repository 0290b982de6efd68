"""Comparing environments, which are free text such as "postgres 16", "python 3.11.7" and "linux"."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache

from mycelium.common.ids import fold

Environment = Sequence[str]
_Version = tuple[str, ...]

_SYSTEMS = {"linux", "darwin", "macos", "windows"}
_PART = re.compile(r"(.+?)(?:[\s=@:-]*v?(\d+(?:\.\d+)*)\S*)?")


@lru_cache(maxsize=8192)
def _name_and_version(text: str) -> tuple[str, _Version] | None:
    part = _PART.fullmatch(" ".join(fold(text).split()))
    return (part[1], tuple(part[2].split(".")) if part[2] else ()) if part else None


def _versions(environment: Environment) -> dict[str, _Version]:
    return dict(filter(None, map(_name_and_version, environment)))


def versions_match(one: Environment, other: Environment) -> bool | None:
    """Whether the software that both name has the same versions, where 16 matches 16.2.

    None means unknown: they share nothing, or only an operating system while `one` names more.
    """
    ours, theirs = _versions(one), _versions(other)
    shared = ours.keys() & theirs.keys()
    if any(a != b for name in shared for a, b in zip(ours[name], theirs[name], strict=False)):
        return False
    return True if shared - _SYSTEMS or (shared and shared == ours.keys()) else None


class EnvironmentIndex:
    """Finds the environments that are the same as another, without comparing it with each.

    A set of environments is an integer whose bit `n` stands for the nth, so one operation handles them all.
    """

    def __init__(self, environments: Iterable[Environment]) -> None:
        self._all = 0
        self._of_size = defaultdict[int, int](int)
        self._exactly = defaultdict[tuple[str, _Version], int](int)
        self._starting_with = defaultdict[tuple[str, _Version], int](int)
        for number, versions in enumerate(map(_versions, environments)):
            bit = 1 << number
            self._all |= bit
            self._of_size[len(versions)] |= bit
            for name, version in versions.items():
                self._exactly[name, version] |= bit
                for length in range(len(version) + 1):
                    self._starting_with[name, version[:length]] |= bit

    def same_as(self, environment: Environment) -> int:
        """Those whose reports can overrule one from `environment`: no version differs, and one list covers the other.

        In other words, the two agree on every part of the shorter list.
        """
        agreeing = [self._all]  # At index n, those that agree with at least n of the parts so far.
        for name, version in _versions(environment).items():
            matching = self._starting_with.get((name, version), 0)
            for length in range(len(version)):
                matching |= self._exactly.get((name, version[:length]), 0)
            agreeing.append(0)
            for count in range(len(agreeing) - 1, 0, -1):
                agreeing[count] |= agreeing[count - 1] & matching
        same = agreeing[-1]
        for count, found in enumerate(agreeing):
            same |= found & self._of_size.get(count, 0)
        return same
