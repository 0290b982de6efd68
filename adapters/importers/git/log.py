"""Streams a repository's commits from `git log`, oldest first."""

import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property, lru_cache
from io import BufferedIOBase
from itertools import islice, takewhile
from pathlib import Path
from typing import IO, cast

from mycelium.adapters.errors import Refused
from mycelium.adapters.local.repo import Repo, git_environment
from mycelium.adapters.local.text import PAGES_FOR_NAMES, PAGES_FOR_PROSE, encoding_of

# Each record starts with an empty field, which is unambiguous: no file name is empty, and no field contains a NUL.
_FORMAT = "--format=%x00%H%x00%P%x00%aN%x00%aE%x00%ae%x00%at%x00%B"
_FIELDS = _FORMAT.count("%x00")
# These flags override any git settings of the user's that would change the output.
_PLAIN = (
    f"{_FORMAT} -z --name-only --root --no-renames --no-relative --no-follow --no-show-signature --no-notes "
    "--encoding=UTF-8"
)
SMALL_CACHES = "-c core.deltaBaseCacheLimit=16m -c core.packedGitWindowSize=4m -c core.packedGitLimit=16m"
# An older git ignores the first variable, but cannot fetch when no protocol is allowed.
_NO_FETCH = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none"}
_MAX_FIELD_BYTES = 200_000
_CHUNK = 65_536
_ANSWERS_KEPT = 5_000

UNSHALLOW = "Run `git fetch --unshallow` (in GitHub Actions, check out with `fetch-depth: 0`) and import again."


@dataclass(frozen=True)
class Commit:
    sha: str
    parents: int
    author: str
    email: str
    at: datetime | None
    """The author date. None if it is malformed or in the future."""
    stamp: str
    """The author's address (ignoring `.mailmap`) and the author date, which survive a cherry-pick or rebase."""
    subject: str
    subject_for_id: str
    body: str
    files: list[str]


class History:
    def __init__(self, folder: Path, revision: str = "HEAD", *, may_fetch: bool = True) -> None:
        """Unless `may_fetch` is turned off, git downloads what a partial clone lacks."""
        self.folder, self._environment = folder, _environment() | ({} if may_fetch else _NO_FETCH)
        self.is_ancestor = lru_cache(_ANSWERS_KEPT)(self._is_ancestor)
        if not folder.is_dir():
            raise Refused(f"{folder} is not a folder. Give the path of a clone.")
        asked = "--absolute-git-dir", "--git-common-dir", "--is-shallow-repository", "--show-cdup"
        git_dir, common_dir, shallow, *up = self.git("rev-parse", *asked).splitlines()
        self.clone = Repo(folder.joinpath(*up).resolve(), Path(git_dir), (folder / common_dir).resolve())
        self.project, self.address = self.clone.project, self.clone.address
        try:
            self._tips = [self.git("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}").strip()]
        except Refused:
            if revision != "HEAD":
                raise Refused(f"{folder} has no branch, tag or commit named {revision!r}.") from None
            self._tips = []  # Nothing is committed yet.
        self.boundary = self._boundary() if self._tips and shallow == "true" else set()
        """The commits whose parents a shallow clone lacks. git shows each of them as adding every file."""
        self._boundary_time = max((int(self._log("%ct", "-1", sha) or 0) for sha in self.boundary), default=0)

    @property
    def tip(self) -> str:
        """The hash of the commit being imported. Empty in a repository with no commits."""
        return self._tips[0] if self._tips else ""

    @cached_property
    def committed_at(self) -> datetime:
        """When the tip was committed, or now if its date is in the future."""
        seconds = int(self._log("%ct", "-1", self.tip) or 0)
        return datetime.fromtimestamp(min(seconds, datetime.now(UTC).timestamp()), UTC)

    def _boundary(self) -> set[str]:
        roots = self.git("rev-list", "--max-parents=0", *self._tips, "--").split()
        return {sha for sha in roots if "\nparent " in self.git("cat-file", "commit", sha).partition("\n\n")[0]}

    def predates_boundary(self, commit: Commit) -> bool:
        """Whether the commit was authored early enough to have landed before, in history that a shallow clone lacks."""
        return bool(commit.at and commit.at.timestamp() <= self._boundary_time)

    def ancestors_with_stamp(self, commit: Commit) -> list[Commit]:
        """Latest first. The search stops at the author date, since nothing is committed before it is authored."""
        if not commit.at:
            return []
        lines = self._log("%H %ae %at", "--date-order", f"--max-age={commit.at.timestamp():.0f}", commit.sha)
        stamps = (line.partition(" ") for line in lines.split("\n")[1:])
        return [found for sha, _, stamp in stamps if stamp == commit.stamp and (found := self.commit(sha))]

    def stamps(self) -> Iterator[tuple[str, int, str]]:
        """Yield (hash, commit time, stamp) for each non-merge commit on any branch."""
        for line in self._log("%H %ct %ae %at", "--all", "--no-merges", *self._tips).split("\n"):
            if len(fields := line.split(" ", 2)) == 3 and fields[1].isdecimal():
                yield fields[0], int(fields[1]), fields[2]

    @cached_property
    def is_partial(self) -> bool:
        return bool(
            re.search(r"(?m)^(?:extensions\.partialclone=|remote\..*\.promisor=true)", self.git("config", "-l"))
        )

    def _log(self, format: str, *args: str) -> str:
        return self.git("log", f"--format={format}", "--no-show-signature", *args, "--").strip()

    def _is_ancestor(self, sha: str, of: str) -> bool:
        return not self.git("rev-list", "--max-count=1", sha, f"^{of}", "--")

    def merged_by(self, merge: str, mainline: str = "") -> tuple[str, list[str]]:
        """The merge's parent that `mainline` abbreviates, or else its first, and the commits that it brought in."""
        parents = self._log("%P", "-1", merge).split()
        parent = next((each for each in parents if each.startswith(mainline)), parents[0])
        return parent, self.git("rev-list", "--no-merges", f"{parent}..{merge}", "--").split()

    def commits_outside(self, other: str) -> Iterator[str]:
        """The hashes of this history's commits that `other` does not descend from."""
        listed = self.stream("log", "-z", "--format=%H", "--no-show-signature", self.tip, f"^{other}", "--")
        return map(bytes.decode, listed)

    def commit(self, sha: str) -> Commit | None:
        """Look up a commit on any branch. Returns None if this clone lacks it."""
        try:
            shown = self.git("log", "--max-count=1", *_PLAIN.split(), f"{sha}^{{commit}}", "--", GIT_NO_LAZY_FETCH="1")
        except Refused:
            return None
        return next(_commits(map(os.fsencode, shown.split("\0"))))

    def commits(self, *paths: str) -> Iterator[Commit]:
        """Yield the commits, parents before children, with `.mailmap` applied to the authors."""
        if self._tips:
            yield from _commits(
                self.stream("log", "--reverse", "--date-order", *_PLAIN.split(), self.tip, "--", *paths)
            )

    def commits_named(self, shas: Iterable[str]) -> Iterator[Commit]:
        """Yield these commits, in the order given."""
        if listed := "".join(f"{sha}\n" for sha in shas):
            yield from _commits(self.stream("log", "--no-walk=unsorted", "--stdin", *_PLAIN.split(), input=listed))

    def outline(self, *options: str) -> Iterator[tuple[str, bool, str, str, str]]:
        """Yield (hash, is a merge, stamp, subject, body), newest first. It is quick, as git compares no files."""
        format = ["--format=%H %P%n%ae %at%n%B", "-z", "--no-show-signature", "--no-notes", "--encoding=UTF-8"]
        for record in self.stream("log", "--date-order", *format, *options, self.tip, "--"):
            shas, stamp, message = record.split(b"\n", 2)
            sha, *parents = shas.decode().split()
            yield sha, len(parents) > 1, _decode_for_id(stamp), *_subject_and_body(_decode(message))

    @contextmanager
    def files(self, *, ahead: bool) -> Iterator[Iterator[tuple[str, list[str]]]]:
        """Each commit's hash and the paths that it changes. This is slow, so `ahead` starts git in the background."""
        args = "log", "--no-merges", *_PLAIN.split(), "--format=%x00%H", self.tip, "--"
        if not ahead:
            yield _files(self.stream(*args))
            return
        with tempfile.TemporaryFile() as listing, self._running(args, "", listing) as (_, wait):

            def fields() -> Iterator[bytes]:
                wait()
                listing.seek(0)
                yield from _fields(listing)

            yield _files(fields())

    def stream(self, *args: str, input: str = "") -> Iterator[bytes]:
        """Yield the NUL-terminated fields of a listing of commits and their files."""
        with self._running(args, input, subprocess.PIPE) as (output, wait):
            yield from _fields(cast(BufferedIOBase, output))
            wait()

    @contextmanager
    def _running(
        self, args: Sequence[str], input: str, output: int | IO[bytes]
    ) -> Iterator[tuple[IO[bytes] | None, Callable[[], None]]]:
        """Yields git's pipe, if it has one, and a function that waits for git and raises if it failed.

        This always lets git fetch. A clone without trees lacks the file names, which identify a commit.
        """
        command = ["git", *SMALL_CACHES.split(), *args]
        with tempfile.TemporaryFile() as given, tempfile.TemporaryFile() as errors:
            given.write(input.encode())
            given.seek(0)
            git = subprocess.Popen(
                command, cwd=self.folder, env=_environment(), stdin=given, stdout=output, stderr=errors
            )

            def wait() -> None:
                if git.wait():
                    errors.seek(0)
                    raise Refused(f"git could not read all of the history: {_decode(errors.read(2000)).strip()}")

            with git:
                try:
                    yield git.stdout, wait
                finally:
                    git.terminate()

    def git(self, *args: str, input: str = "", **variables: str) -> str:
        try:
            ran = subprocess.run(
                ["git", *args],
                cwd=self.folder,
                env=self._environment | variables,
                input=os.fsencode(input),
                capture_output=True,
            )
        except OSError as error:
            raise Refused(f"Cannot run git: {error.strerror}.") from error
        if ran.returncode:
            raise Refused(f"git cannot read {self.folder}: {_decode(ran.stderr).strip().removeprefix('fatal: ')}")
        return os.fsdecode(ran.stdout)


def _environment() -> dict[str, str]:
    return git_environment() | {"GIT_FLUSH": "0"}  # Otherwise git writes to a pipe once for each commit.


def _fields(stream: BufferedIOBase) -> Iterator[bytes]:
    pending = b""
    while chunk := stream.read1(_CHUNK):
        *whole, pending = (pending[:_MAX_FIELD_BYTES] + chunk).split(b"\0")
        yield from whole


def _decode(content: bytes, code_pages: Sequence[str] = PAGES_FOR_PROSE) -> str:
    """Decode git's output. Old commits are often in a Windows code page without declaring it."""
    try:
        return content.decode()
    except UnicodeDecodeError:
        return content.decode(encoding_of(content, code_pages), "replace")


def _decode_for_id(content: bytes) -> str:
    """Decode by a fixed rule. Stored external ids hash this text, so it must not depend on a library's guess."""
    try:
        return content.decode()
    except UnicodeDecodeError:
        return content.decode("cp1252", "replace")


def _commits(fields: Iterator[bytes]) -> Iterator[Commit]:
    next(fields, None)
    while len(head := list(islice(fields, _FIELDS))) == _FIELDS:
        yield _commit(head, _paths(fields))


def _files(fields: Iterator[bytes]) -> Iterator[tuple[str, list[str]]]:
    next(fields, None)
    for sha in fields:
        yield sha.decode(), _paths(fields)


def _paths(fields: Iterator[bytes]) -> list[str]:
    return [_decode_for_id(name).removeprefix("\n") for name in takewhile(bool, fields)]


def _subject_and_body(message: str) -> tuple[str, str]:
    subject, _, body = message.replace("\r\n", "\n").replace("\r", "\n").strip("\ufeff \t\n").partition("\n")
    return subject.strip(), body.strip()


def _commit(head: list[bytes], files: list[str]) -> Commit:
    sha, parents, _, email, own_email, seconds, message_for_id = map(_decode_for_id, head)
    author, (subject, body) = _decode(head[2], PAGES_FOR_NAMES), _subject_and_body(_decode(head[6]))
    sane = seconds.isdigit() and int(seconds) <= datetime.now(UTC).timestamp() + 3600
    at = datetime.fromtimestamp(int(seconds), UTC) if sane else None
    stamp = f"{own_email} {seconds}" if sane else sha
    subject_for_id = _subject_and_body(message_for_id)[0]
    return Commit(sha, len(parents.split()), author, email, at, stamp, subject, subject_for_id, body, files)
