"""Finds a folder's git repository by reading `.git`, because starting git takes longer than the rest of a hook."""

import os
import re
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from mycelium.adapters.local.git_config import GitConfig

USUAL_BRANCHES = ("main", "master", "trunk", "develop")

_MAX_LOCAL_CLONES = 8


class Repo(NamedTuple):
    root: Path
    """The top of this working tree."""
    git_dir: Path
    common_dir: Path
    """The git directory that all worktrees of the clone share."""

    @property
    def project(self) -> str:
        """The project key, shared by all clones and worktrees. Without a remote, it is unique to this clone."""
        from mycelium.common.project_keys import project_key

        return project_key(self.address)

    @property
    def address(self) -> str:
        """The remote's address, with local aliases resolved. A remote that is a local path is followed to its own."""
        from mycelium.adapters.local import addresses

        clone = self
        for _ in range(_MAX_LOCAL_CLONES):
            config = clone._config()
            if (written := _remote(config)) is None:
                break
            if not addresses.is_path(address := addresses.resolved(written, config)):
                return address
            clone = clone._cloned_from(address)
        return _local_name(clone.common_dir)

    @property
    def former_projects(self) -> list[str]:
        """Other keys that this clone's imports may be stored under: its unresolved remote, and its `local/` key."""
        from mycelium.adapters.local import addresses
        from mycelium.common.project_keys import written_key

        names = [_local_name(self.common_dir)]
        if (written := _remote(self._config())) and addresses.is_path(written):
            names.append(_local_name(self._cloned_from(written).common_dir))
        elif written:
            names.append(re.sub(r"\A([^/:@.]+):(?!//)", r"\1/", written))
        return [key for key in dict.fromkeys(map(written_key, names)) if key != self.project]

    def _config(self) -> "GitConfig":
        from mycelium.adapters.local.git_config import GitConfig

        return GitConfig(self.git_dir, self.common_dir, self.branch)

    def _cloned_from(self, address: str) -> "Repo":
        """The repository, possibly bare, that a remote with a local path points at."""
        folder = Path(os.path.realpath(self.common_dir.parent / address.removeprefix("file://")))
        git_dir = folder / ".git" if _read(folder / ".git/HEAD") else folder
        return Repo(folder, git_dir, git_dir)

    @property
    def branch(self) -> str | None:
        """None when no branch is checked out."""
        _, found, name = _read(self.git_dir / "HEAD").partition("ref: refs/heads/")
        return name if found and name != ".invalid" else None  # `.invalid` is a reftable repository's placeholder.

    def relative(self, path: str | os.PathLike[str]) -> str | None:
        """The path relative to the worktree of this clone that contains it, or None. `path` may start at `root`."""
        try:
            real = Path(os.path.realpath(self.root / path))
            trees = (tree for folder in (real, *real.parents) if (tree := find(folder)))
            inside = real.relative_to(next((tree for tree in trees if tree.common_dir == self.common_dir), self).root)
        except (OSError, ValueError):
            return None
        return inside.as_posix() if inside.parts else None


def git_environment() -> dict[str, str]:
    """Without the variables that git sets inside its own hooks, which would point it at another folder."""
    return {name: value for name, value in os.environ.items() if name not in ("GIT_DIR", "GIT_WORK_TREE")}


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


def _remote(config: "GitConfig") -> str | None:
    """The first address of `origin`, or else of the first remote."""
    urls = [(name, url) for name, url in config.all("remote", "url") if url and "\0" not in url]
    return next((url for name, url in urls if name == "origin"), urls[0][1] if urls else None)


def project_of(address: str) -> str:
    """The project key of a remote's address, after resolving this machine's git and SSH aliases."""
    from mycelium.adapters.local import addresses
    from mycelium.adapters.local.git_config import GitConfig
    from mycelium.common.project_keys import project_key

    return project_key(addresses.resolved(address, GitConfig()))


def local_key(folder: Path) -> str:
    """The project key of a folder outside git. Running `git init` in the folder does not change the key."""
    from mycelium.common.project_keys import project_key

    return project_key(_local_name(folder / ".git"))


def _local_name(git_dir: Path) -> str:
    """The key of a clone with no remote. The host name and the path are hashed, to keep them private."""
    from hashlib import sha256

    name = git_dir.parent.name if git_dir.name == ".git" else git_dir.stem
    place = sha256(os.fsencode(f"{os.uname().nodename}:{git_dir}")).hexdigest()[:10]
    return f"local/{name}-{place}"
