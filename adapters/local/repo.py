"""The git repository around a folder, read from its files, because starting git would cost more than a hook does."""

import os
import re
from pathlib import Path
from typing import NamedTuple


class Repo(NamedTuple):
    root: Path
    """The top of this working tree."""
    git_dir: Path
    common_dir: Path
    """What all worktrees of one clone share."""

    @property
    def project(self) -> str:
        """The same for every clone and worktree. With no remote, it is unique to this clone on this machine."""
        from mycelium.projects import project_key

        remotes = _remotes(_read(self.common_dir / "config"))
        address = remotes.get("origin") or next(iter(remotes.values()), None)
        if address is None:
            return project_key(_local_name(self.common_dir))
        if address.startswith("file://") or ":" not in address.partition("/")[0]:
            return project_key(_local_name(_source(self.common_dir.parent / address.removeprefix("file://"))))
        if alias := re.fullmatch(r"([^/:@.]+):(?!//)(.*)", address):  # A host from the user's SSH settings.
            return project_key(f"{alias[1]}/{alias[2]}")
        return project_key(address)

    @property
    def branch(self) -> str | None:
        """None when no branch is checked out."""
        _, found, name = _read(self.git_dir / "HEAD").partition("ref: refs/heads/")
        return name if found and name != ".invalid" else None  # A reftable repository keeps its HEAD elsewhere.

    def relative(self, path: str | os.PathLike[str]) -> str | None:
        """The path from the root of whichever worktree of this clone holds it, or None if none does.

        A relative path is taken to start at this root.
        """
        try:
            real = Path(os.path.realpath(self.root / path))
            trees = (tree for folder in (real, *real.parents) if (tree := find(folder)))
            inside = real.relative_to(next((tree for tree in trees if tree.common_dir == self.common_dir), self).root)
        except (OSError, ValueError):
            return None
        return inside.as_posix() if inside.parts else None


def find(cwd: str | os.PathLike[str]) -> Repo | None:
    try:
        start = Path(os.path.realpath(cwd))
        for root in (start, *start.parents):
            git_dir = root / ".git"
            if git_dir.is_file():
                git_dir = (root / _read(git_dir).removeprefix("gitdir:").strip()).resolve()
            if (git_dir / "HEAD").is_file():
                return Repo(root, git_dir, (git_dir / _read(git_dir / "commondir")).resolve())
    except (OSError, ValueError):
        pass
    return None


def _read(path: Path) -> str:
    try:
        return path.read_text("utf-8", "replace").strip()
    except OSError:
        return ""


def _remotes(config: str) -> dict[str, str]:
    remotes: dict[str, str] = {}
    name = None
    for line in map(str.strip, config.splitlines()):
        if line.startswith("["):
            section = re.match(r'\[remote\s+"(.*)"\]', line, re.IGNORECASE)
            name = section[1] if section else None
        elif name and (url := re.match(r'url\s*=\s*(?:"(.+)"|([^#;]+))', line, re.IGNORECASE)):
            remotes.setdefault(name, (url[1] or url[2]).strip())
    return remotes


def _source(folder: Path) -> Path:
    """The git folder that a clone on the same disk was made from."""
    folder = folder.resolve()
    return folder / ".git" if (folder / ".git").is_dir() else folder


def _local_name(git_dir: Path) -> str:
    """A digest stands for the machine and the path, which are nobody else's business."""
    from hashlib import sha256

    name = git_dir.parent.name if git_dir.name == ".git" else git_dir.stem
    place = sha256(os.fsencode(f"{os.uname().nodename}:{git_dir}")).hexdigest()[:10]
    return f"local/{name}-{place}"
