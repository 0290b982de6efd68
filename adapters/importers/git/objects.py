"""Reads diffs and files from a clone's objects, through two git processes that answer one request after another."""

import os
import subprocess
import tempfile
import weakref
from contextlib import suppress
from typing import IO, cast

from mycelium.adapters.importers.git.log import SMALL_CACHES, History
from mycelium.common.code import diff
from mycelium.common.code.diff import MAX_FILE_BYTES, FileDiff

_MAX_DIFF_BYTES = 4_000_000
"""The files after so much of a commit's diff are given without their lines."""
_REQUESTS_PER_PROCESS = 1_000
"""git keeps the trees that it has parsed, so a new process takes over to keep memory bounded."""
_DIFF = (
    f"-c core.bigFileThreshold={MAX_FILE_BYTES} diff-tree --stdin --no-commit-id --root --patch --ignore-submodules "
    "--find-renames -l2000"
)
_END = b"end\n"
"""`git diff-tree --stdin` echoes a line that is no hash, and no line of a diff looks like this one."""


class Objects:
    """git runs in an empty repository that borrows the clone's objects.

    It has no remote there, so it cannot fetch what a partial clone lacks, and no setting changes its diffs.
    """

    def __init__(self, history: History) -> None:
        folder = tempfile.TemporaryDirectory(prefix="mycelium-")
        environment = {"PATH": os.environ.get("PATH", os.defpath), "HOME": folder.name, "GIT_DIR": folder.name}
        environment |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
        create = [
            "git",
            "init",
            "--quiet",
            "--bare",
            "--template=",
            *["--object-format=sha256"] * (len(history.tip) > 40),
        ]
        subprocess.run(create, env=environment, check=True, capture_output=True)
        objects = history.folder / history.git("rev-parse", "--git-path", "objects").removesuffix("\n")
        environment["GIT_OBJECT_DIRECTORY"] = str(objects.resolve())
        self._diffs, self._files = _Git(_DIFF, environment), _Git("cat-file --batch", environment)
        weakref.finalize(self, _close, folder, self._diffs, self._files)

    def diff(self, sha: str, parent: str = "") -> list[FileDiff] | None:
        """A commit's diff, or None if the clone lacks a part of it. A merge needs `parent`."""
        output = self._diffs.ask(f"{sha} {parent}".strip().encode() + b"\n" + _END)
        files: list[list[bytes]] = []
        size, in_hunks, cut = 0, False, set[int]()
        for line in output:
            if line == _END:
                texts = (b"".join(_header(each) if n in cut else each) for n, each in enumerate(files))
                return [file for text in texts for file in diff.parse(text.decode(errors="replace"))]
            if line.startswith(b"diff --git "):
                files.append([])
                in_hunks = False
            in_hunks, size = in_hunks or line.startswith(b"@@ "), size + len(line)
            if in_hunks and size > _MAX_DIFF_BYTES:
                cut.add(len(files) - 1)
            elif files:
                files[-1].append(line)
        self._diffs.close()
        return None

    def text(self, sha: str, path: str) -> str | None:
        """A file at a commit. None if it is missing, binary or huge."""
        if not path.isprintable():
            return None
        output = self._files.ask(f"{sha}:{path}\n".encode())
        *facts, size = output.readline().split() or [b""]
        if not size.isdigit():
            if not facts:
                self._files.close()
            return None
        if int(size) > MAX_FILE_BYTES:
            self._files.close()
            return None
        content = output.read(int(size) + 1)[:-1]
        return content.decode(errors="replace") if facts[-1] == b"blob" and b"\0" not in content else None


class _Git:
    """A git process that starts on first use, and again after it has ended, as it does at a missing object."""

    def __init__(self, arguments: str, environment: dict[str, str]) -> None:
        self._command, self._environment = f"git {SMALL_CACHES} {arguments}".split(), environment
        self._process: subprocess.Popen[bytes] | None = None
        self._requests = 0

    def ask(self, request: bytes) -> IO[bytes]:
        self._requests += 1
        if self._requests % _REQUESTS_PER_PROCESS == 0:
            self.close()
        pipe = subprocess.PIPE
        self._process = self._process or subprocess.Popen(
            self._command, env=self._environment, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL
        )
        with suppress(BrokenPipeError):
            os.write(cast(IO[bytes], self._process.stdin).fileno(), request)
        return cast(IO[bytes], self._process.stdout)

    def close(self) -> None:
        if process := self._process:
            self._process = None
            with process:
                process.kill()


def _close(folder: tempfile.TemporaryDirectory[str], *processes: _Git) -> None:
    for process in processes:
        process.close()
    folder.cleanup()


def _header(lines: list[bytes]) -> list[bytes]:
    return lines[: next((n for n, line in enumerate(lines) if line.startswith(b"@@ ")), len(lines))]
