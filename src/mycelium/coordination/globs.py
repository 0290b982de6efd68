"""Whether two file patterns can name the same file.

`*` and `?` stay within a folder, and `**` spans any number. A pattern with no wildcard is a file, or a folder with all
that is in it. Brackets are literal, as in `app/[id]/page.tsx`.
"""

from collections.abc import Callable, Sequence


def collide(one: str, other: str) -> bool:
    a, b = one.split("/"), other.split("/")
    if (_is_plain(one) and b[: len(a)] == a) or (_is_plain(other) and a[: len(b)] == b):
        return True
    return _meet(a, b, "**", _names_meet)


def covers(outer: str, inner: str) -> bool:
    """Whether all that `inner` names is surely named by `outer` too."""
    folder = outer.removesuffix("/**")
    if outer in (inner, "**") or (_is_plain(folder) and inner.startswith(f"{folder}/")):
        return True
    return _is_plain(inner) and _meet(outer.split("/"), inner.split("/"), "**", _names_meet)


def _is_plain(pattern: str) -> bool:
    return "*" not in pattern and "?" not in pattern


def _names_meet(a: str, b: str) -> bool:
    if _is_plain(a) and _is_plain(b):
        return a == b
    return _meet(a, b, "*", lambda x, y: x == y or "?" in (x, y))


def _meet(a: Sequence[str], b: Sequence[str], star: str, alike: Callable[[str, str], bool]) -> bool:
    """Walk both patterns at once. A star matches nothing, or swallows the other side's next item."""
    seen = {(0, 0)}
    pending = [(0, 0)]
    while pending:
        i, j = pending.pop()
        x, y = a[i] if i < len(a) else None, b[j] if j < len(b) else None
        if x is None and y is None:
            return True
        if star in (x, y):
            onward = [(i + 1, j)] * (x is not None) + [(i, j + 1)] * (y is not None)
        else:
            onward = [(i + 1, j + 1)] if x is not None and y is not None and alike(x, y) else []
        pending += set(onward) - seen
        seen.update(onward)
    return False
