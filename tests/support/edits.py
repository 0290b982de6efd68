"""Footprints and work for tests that need no checkout."""

from mycelium.common.code import diff, footprint

PROJECT = "example.com/shop"
_BEFORE = "def charge(card):\n    gateway.charge(card)\n"
_AFTER = _BEFORE.replace("charge(card)\n", "charge(card, key={!r})\n")


def change(path):
    """A change to one line, which differs from file to file."""
    return _between(path, _BEFORE, _AFTER.format(path[:40]))


def undoing(path):
    return _between(path, _AFTER.format(path[:40]), _BEFORE)


def _between(path, before, after):
    file = footprint.of_file(diff.between("any.py", before, after), after)
    return {"project": PROJECT, "files": [file._replace(path=path, symbols=("charge",)).as_input()]}


def work(branch, *paths):
    """Two branches' work conflicts in each file that they share."""
    block = {"first_line": 2, "last_line": 2, "gaps": "0123456789ab", "digest": branch, "symbol": "charge"}
    files = [{"path": path, "content": branch, "blocks": [block]} for path in paths]
    return {"project": PROJECT, "checkout": branch, "branch": branch, "files": files}
