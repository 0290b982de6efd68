"""Environments, written as people say them: "postgres 16", "python 3.11.7", "linux"."""

import re
from collections.abc import Sequence

from mycelium.ids import fold

Environment = Sequence[str]

_PART = re.compile(r"(.+?)(?:[\s=@:-]*v?(\d+(?:\.\d+)*)\S*)?")


def _versions(environment: Environment) -> dict[str, list[str]]:
    parts = (_PART.fullmatch(" ".join(fold(part).split())) for part in environment)
    return {part[1]: part[2].split(".") if part[2] else [] for part in parts if part}


def alike(one: Environment, other: Environment) -> bool | None:
    """Whether they agree on everything that both name; None if that is nothing. 16 agrees with 16.2."""
    ours, theirs = _versions(one), _versions(other)
    shared = ours.keys() & theirs.keys()
    if not shared:
        return None
    return all(a == b for name in shared for a, b in zip(ours[name], theirs[name], strict=False))
