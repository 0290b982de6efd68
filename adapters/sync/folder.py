"""The only code that touches the folder. It descends one name at a time and follows no link, so nothing leaves it."""

import fcntl
import os
import secrets
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from mycelium.adapters.errors import Refused
from mycelium.adapters.sync.reports import Skipped

_MOST_BYTES = 16 * 1024 * 1024
_CHANGED = "It changed while it was being synced. The next sync takes it up."


class Folder:
    """Paths are relative, with `/` between names. With no descriptor it stands for a folder that is not there yet."""

    def __init__(self, path: Path, descriptor: int | None) -> None:
        self.path = path
        self._root = descriptor

    def require_in_place(self) -> None:
        if self._root is not None and not (
            self.path.is_dir() and os.path.samestat(self.path.stat(), os.fstat(self._root))
        ):
            raise Refused(f"{self.path} was moved or deleted. The room is unchanged; sync again to fetch it.")

    def markdown_files(self) -> list[str]:
        """Hidden files and folders, where git and editors keep theirs, are left out."""
        found: list[str] = []
        for parent, folders, files, _ in os.fwalk(dir_fd=self._root) if self._root is not None else ():
            folders[:] = [name for name in folders if not name.startswith(".")]
            names = [name for name in files if name.lower().endswith(".md") and not name.startswith(".")]
            found += [Path(parent, name).as_posix() for name in names]
        return sorted(found)

    def read(self, path: str) -> bytes | None:
        """None only if the file is certainly not there, because that passes for its deletion."""
        try:
            with self._parent(path) as (parent, name), _opened(parent, name) as file:
                return _content(file)
        except FileNotFoundError:
            return None

    def write(self, path: str, content: bytes, *, over: bytes | None, mode: int = 0o666) -> None:
        """Atomic, and only if the file still holds `over`; with None, only if there is no file."""
        with self._parent(path, create=True) as (parent, name), _draft(parent, content, mode) as draft:
            if over is None:
                try:
                    os.link(draft, name, src_dir_fd=parent, dst_dir_fd=parent)
                except FileExistsError as error:
                    raise Skipped(_CHANGED) from error
                return
            with _unchanged(parent, name, over) as old:
                os.chmod(draft, stat.S_IMODE(os.fstat(old.fileno()).st_mode), dir_fd=parent)
                os.replace(draft, name, src_dir_fd=parent, dst_dir_fd=parent)

    def delete(self, path: str, *, holding: bytes) -> None:
        with self._parent(path) as (parent, name), _unchanged(parent, name, holding):
            os.unlink(name, dir_fd=parent)

    @contextmanager
    def _parent(self, path: str, *, create: bool = False) -> Iterator[tuple[int, str]]:
        *folders, name = parts = path.split("/")
        if {"", ".", ".."} & set(parts):
            raise Skipped("This path would leave the folder.")
        if (parent := self._root) is None:
            raise FileNotFoundError(path)
        with ExitStack() as opened:
            for folder in folders:
                if create:
                    with suppress(FileExistsError):
                        os.mkdir(folder, dir_fd=parent)
                _refuse_link(parent, folder)
                parent = os.open(folder, os.O_RDONLY | os.O_DIRECTORY | os.O_NOFOLLOW, dir_fd=parent)
                opened.callback(os.close, parent)
            yield parent, name


@contextmanager
def locked(path: Path, *, create: bool) -> Iterator[Folder]:
    """The lock is on the folder itself, so emptying it does not lift the lock, and a crash does."""
    if not create and not path.exists():
        yield Folder(path, None)
        return
    with ExitStack() as opened:
        try:
            with suppress(FileExistsError):
                path.mkdir(parents=True)
            descriptor = os.open(path, os.O_RDONLY | os.O_DIRECTORY)
            opened.callback(os.close, descriptor)
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError as error:
            raise Refused(f"Another sync is running on {path}.") from error
        except OSError as error:
            raise Refused(f"{path} cannot be used as a folder: {error.strerror}.") from error
        yield Folder(path, descriptor)


def _refuse_link(parent: int, name: str) -> os.stat_result:
    """For a clear message. O_NOFOLLOW is what keeps a link from being followed."""
    status = os.lstat(name, dir_fd=parent)
    if stat.S_ISLNK(status.st_mode):
        raise Skipped(f"{name!r} is a symbolic link, which a sync never follows.")
    return status


def _opened(parent: int, name: str) -> BinaryIO:
    if not stat.S_ISREG(_refuse_link(parent, name).st_mode):
        raise Skipped("It is not a regular file.")
    return os.fdopen(os.open(name, os.O_RDONLY | os.O_NOFOLLOW | os.O_NONBLOCK, dir_fd=parent), "rb", buffering=0)


def _content(file: BinaryIO) -> bytes:
    if os.fstat(file.fileno()).st_size > _MOST_BYTES:
        raise Skipped("It is too large for a note.")
    file.seek(0)
    return file.read()


@contextmanager
def _draft(parent: int, content: bytes, mode: int = 0o666) -> Iterator[str]:
    """The name of a hidden file that holds the content, on the disk."""
    name = f".mycelium-{secrets.token_hex(8)}"
    try:
        with open(name, "xb", opener=partial(os.open, mode=mode, dir_fd=parent)) as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        yield name
    finally:
        with suppress(FileNotFoundError):
            os.unlink(name, dir_fd=parent)


@contextmanager
def _unchanged(parent: int, name: str, expected: bytes) -> Iterator[BinaryIO]:
    """Around the step that replaces a file. Editors take no locks, so an edit that lands within it is put back."""
    with _opened(parent, name) as old:
        if _content(old) != expected or not os.path.samestat(os.fstat(old.fileno()), os.lstat(name, dir_fd=parent)):
            raise Skipped(_CHANGED)
        yield old
        if (edited := _content(old)) != expected:
            with _draft(parent, edited) as draft:
                os.replace(draft, name, src_dir_fd=parent, dst_dir_fd=parent)
            raise Skipped(_CHANGED)
