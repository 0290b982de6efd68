"""Keeps the stored work of a branch true after its checkout has switched to another, or has been removed.

Each branch is reported again through the session that reported it before, so that it keeps that session's visibility.
"""

import json
import os
import time
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any, TypedDict

from mycelium.adapters import work_reports
from mycelium.adapters.errors import AdapterError, Refused
from mycelium.adapters.local import folders
from mycelium.adapters.local.checkout import Checkout
from mycelium.adapters.local.work_description import Description

_IDLE_SECONDS = 14 * 86_400
"""The server has dropped a work by then, and another report would bring it back."""
_TIPS = "--format=%(refname:lstrip=2) %(objectname)"


class _Reported(TypedDict):
    root: str
    checkout: str
    branch: str | None
    session: str
    at: float
    tips: list[str | None] | None
    """The branch's commit and the default branch's when it was last reported as left. None until then."""


def note(checkout: Checkout, session_id: str, *, is_hidden: bool) -> None:
    """Record that a session has reported the branch that is checked out."""
    repo = checkout.repo
    reported = _Reported(
        root=str(repo.root), checkout=checkout.id, branch=repo.branch, session=session_id, at=time.time(), tips=None
    )
    name = f"{_prefix(checkout)}.{_digest(checkout.id, repo.branch, is_hidden)}.branch"
    with suppress(OSError):
        folders.write_private(folders.runs_dir() / name, json.dumps(reported))


def report(request: work_reports.Request, checkout: Checkout) -> None:
    """Report each branch of this clone that was left, or has since moved, been deleted or perhaps been merged."""
    left = {path: each for path, each in _noted(checkout).items() if _is_left(checkout, each)}
    listed = checkout.git("for-each-ref", _TIPS, "refs/heads").splitlines() if left else []
    branch_tips = dict(line.split(" ") for line in listed)
    for path, reported in left.items():
        branch, session_id = reported["branch"], reported["session"]
        tips = [branch_tips.get(branch or ""), checkout.default_tip]
        if tips == reported["tips"]:
            continue
        with suppress(AdapterError, OSError):  # The session may be another login's. The note stays for that one.
            work = _committed(checkout, branch, tips[0]) | {"checkout": reported["checkout"]}
            work_reports.compare(request, checkout, work, session_id, with_nearby=False)
            work_reports.report(request, work, session_id, checked_out=False)
            if work["files"]:
                folders.write_private(path, json.dumps(reported | {"tips": tips}))
            else:
                path.unlink()


def _noted(checkout: Checkout) -> dict[Path, _Reported]:
    found = {}
    for path in folders.runs_dir().glob(f"{_prefix(checkout)}.*.branch"):
        with suppress(OSError, ValueError):
            if time.time() - (reported := json.loads(path.read_bytes()))["at"] < _IDLE_SECONDS:
                found[path] = reported
            else:
                path.unlink()
    return found


def _is_left(checkout: Checkout, reported: _Reported) -> bool:
    if reported["checkout"] == checkout.id:
        return reported["branch"] != checkout.repo.branch
    return reported["root"] == str(checkout.repo.root) or not os.path.lexists(Path(reported["root"], ".git"))


def _committed(checkout: Checkout, branch: str | None, tip: str | None) -> dict[str, Any]:
    """Uncommitted changes move with the checkout, so a branch that it has left keeps only its commits."""
    with suppress(Refused):
        if tip:
            return Description(checkout, tip=tip).as_input(branch)
    return Description(checkout, patch=[]).as_input(branch)


def _prefix(checkout: Checkout) -> str:
    return _digest(str(checkout.repo.common_dir))


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()[:16]
