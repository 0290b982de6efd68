"""Tracks what one run has changed in a checkout, apart from the changes that were there before it.

A version of a file is the hash of a commit that has it, or the name of a copy in the user's private state folder.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from mycelium.adapters.errors import Refused
from mycelium.adapters.hooks import run_state
from mycelium.adapters.local import folders
from mycelium.adapters.local.checkout import Checkout
from mycelium.adapters.local.files import is_reportable
from mycelium.common.code import diff
from mycelium.common.code.diff import FileDiff, Hunk

Versions = dict[str, str]
"""A version of each of some files, by path."""

_MAX_FILES = 100
_COPY = "copy-"


class RunEdits:
    def __init__(self, run_id: str, checkout: Checkout) -> None:
        self.checkout, self._prefix = checkout, _prefix_of(run_id)
        self._suffix = f"{_digest(str(checkout.repo.root))}.edits"
        self._path = self._file(self._suffix)
        self.before: Versions = {}
        """The files that the run has changed, as they were before it did."""
        self._others: Versions | None = None
        """The files that someone else had changed when the turn began. None if that is not known."""
        self.drafted: Versions = {}
        """The run's files when its last draft was saved."""
        self._stamp = ""
        self._start = ""
        """The commit that was checked out at the run's first edit."""
        self.exists = False
        with suppress(OSError, ValueError):
            self.before, self._others, self.drafted, self._stamp, self._start = json.loads(self._path.read_bytes())
            self.exists = True

    def begin_turn(self) -> None:
        """Note the uncommitted changes that are not the run's own. The user may have made more since the last turn."""
        self._others = None
        with suppress(Refused):
            dirty, self._stamp = self._status()
            if len(dirty) <= _MAX_FILES:
                self._others = self.snapshot(path for path in dirty if path not in self.before)
        self._save()

    def add(self, paths: Iterable[str]) -> None:
        """Note files that a tool has just edited."""
        new = [path for path in paths if path not in self.before][: _MAX_FILES - len(self.before)]
        self.before |= {path: (self._others or {}).get(path) or self.checkout.head for path in new}
        if new and not self._start:
            self._start = self.checkout.head
        self._save()  # Even with nothing new, as other runs go by the time of the file.

    def add_changed_by_command(self) -> bool:
        """Note the files that a shell command has just changed. Returns whether the checkout changed at all."""
        dirty, stamp = self._status()
        if stamp == self._stamp:
            return False
        self._stamp = stamp
        if (others := self._others) is not None:
            known = self.before.keys() | self.edited_by_other_runs()
            unseen = [path for path in dirty if path not in known][: 2 * _MAX_FILES]
            self.add(path for path in unseen if path not in others or self._text(path, others[path]) != self._now(path))
        self._save()
        return True

    def edited_by_other_runs(self) -> set[str]:
        """The files that only other runs in this checkout have edited, and that their last hooks saw as they are."""
        found = set()
        for file in set(folders.runs_dir().glob(f"*.{self._suffix}")) - {self._path}:
            with suppress(OSError, ValueError):
                noted_at = file.stat().st_mtime_ns
                for path in json.loads(file.read_bytes())[0]:
                    with suppress(OSError):
                        if (self.checkout.repo.root / path).lstat().st_mtime_ns <= noted_at:
                            found.add(path)
        return found - self.before.keys()

    def start_afresh(self) -> None:
        """Count only later edits, because the earlier ones now belong to a memory."""
        self.before, self.drafted = self.snapshot(self.before), {}
        self._save()

    def mark_drafted(self) -> None:
        self.drafted = self.snapshot(self.before)
        self._save()

    def snapshot(self, paths: Iterable[str]) -> Versions:
        versions = {}
        for path in paths:
            text = self._now(path)
            versions[path] = _COPY + _digest(text)
            if not self._file(versions[path]).exists():
                folders.write_private(self._file(versions[path]), text)
        return versions

    def changes(self, since: Mapping[str, str] | None = None, until: Mapping[str, str] | None = None) -> list[FileDiff]:
        """The run's edits between two snapshots: by default, from its start until now."""
        found, pulled = [], self._pulled()
        for path, first in self.before.items():
            hunks = [hunk for file in pulled if file.path == path for hunk in file.hunks]
            old = _patched(self._text(path, (since or {}).get(path, first)), hunks)
            if until is None:
                new = _patched(self._now(path), ())
            else:
                new = _patched(self._text(path, until.get(path, first)), hunks)
            if old != new:
                found.append(diff.between(path, old, new))
        return found

    def _pulled(self) -> list[FileDiff]:
        """What other people's commits have done to the run's files since its first edit, as after a pull."""
        with suppress(Refused, diff.BadDiff):
            if self.before and self._start != self.checkout.head:
                return self.checkout.changes_by_others(self._start, list(self.before))
        return []

    def _now(self, path: str) -> str:
        return self.checkout.text(path) or ""

    def _text(self, path: str, version: str) -> str:
        if not version.startswith(_COPY):
            return self.checkout.text_at(version, path) or ""
        with suppress(OSError):
            return self._file(version).read_bytes().decode()
        return ""

    def _status(self) -> tuple[list[str], str]:
        """The paths with uncommitted changes, and a digest that changes whenever one of them or HEAD does."""
        options = "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules"
        dirty = [entry[3:] for entry in self.checkout.git("status", *options).split("\0") if is_reportable(entry[3:])]
        times = []
        for path in dirty:
            with suppress(OSError):
                times.append((self.checkout.repo.root / path).lstat().st_mtime_ns)
        return dirty, _digest(json.dumps([self.checkout.head, dirty, times]))

    def _file(self, suffix: str) -> Path:
        return folders.runs_dir() / f"{self._prefix}.{suffix}"

    def _save(self) -> None:
        folders.write_private(
            self._path, json.dumps([self.before, self._others, self.drafted, self._stamp, self._start])
        )


def delete(run_id: str) -> None:
    """Delete what was tracked for a run that has ended, so that no copies of its files are left."""
    for kind in ("*.edits", f"{_COPY}*"):
        for path in folders.runs_dir().glob(f"{_prefix_of(run_id)}.{kind}"):
            path.unlink(missing_ok=True)


def _prefix_of(run_id: str) -> str:
    """Short enough to leave room for a digest in a file's name."""
    return run_state.file_name(run_id)[:150]


def _patched(text: str, hunks: Iterable[Hunk]) -> str:
    """Apply each hunk that the text has one place for and does not have yet. Line ends become line feeds."""
    text = "\n" + text.replace("\r\n", "\n")
    for hunk in hunks:
        old, new = ("\n" + "".join(f"{line[1:]}\n" for line in hunk.lines if line[0] != sign) for sign in "+-")
        if text.count(old) == 1 and (new in old or new not in text):
            text = text.replace(old, new)
    return text[1:]


def _digest(text: str) -> str:
    return sha256(text.encode(errors="replace")).hexdigest()[:24]
