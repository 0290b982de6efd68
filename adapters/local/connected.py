"""The clones in which the user has let hooks act. A clone's worktrees are connected with it."""

import json
from pathlib import Path

from mycelium.adapters.local import folders
from mycelium.adapters.local.repo import Repo


def path() -> Path:
    return folders.config_dir() / "connected.json"


def add(repo: Repo, wake: bool = False) -> None:
    _save(_load() | {str(repo.common_dir): {"wake": wake}})


def remove(repo: Repo) -> None:
    clones = _load()
    if clones.pop(str(repo.common_dir), None) is not None:
        _save(clones)


def has(repo: Repo) -> bool:
    return str(repo.common_dir) in _load()


def wakes(repo: Repo) -> bool:
    """Whether an idle agent there may be woken."""
    return _load().get(str(repo.common_dir), {}).get("wake") is True


def _load() -> dict[str, dict[str, bool]]:
    """A damaged file connects nothing."""
    try:
        clones = json.loads(path().read_bytes())
    except (OSError, ValueError):
        return {}
    return {name: how for name, how in clones.items() if isinstance(how, dict)} if isinstance(clones, dict) else {}


def _save(clones: dict[str, dict[str, bool]]) -> None:
    if clones:
        folders.write_private(path(), json.dumps(clones, indent=2) + "\n")
    else:
        path().unlink(missing_ok=True)
