"""Turns the working folder, `--diff` and `--file` into the footprints that commands send."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from mycelium.cli import remote
from mycelium.cli.options import opt

if TYPE_CHECKING:
    from mycelium.adapters.client import AnchorsInput, FootprintInput
    from mycelium.adapters.local.checkout import Checkout

Anchored = Annotated[
    bool, opt("Tie it to the changes in this checkout, by hashes of their lines.", "--anchor/--no-anchor")
]

_RUN_IDS = ("CLAUDE_CODE_SESSION_ID", "CODEX_THREAD_ID")
"""The variables in which coding clients tell their shell commands the id that their hooks get."""


def checkout() -> "Checkout":
    from mycelium.adapters.local import repo
    from mycelium.adapters.local.checkout import Checkout

    if (here := repo.find(Path.cwd())) is None:
        remote.fail("This folder is not in a git repository. Run the command in the one that the code belongs to.")
    return Checkout(here, may_fetch=True)


def path_in(here: "Checkout", text: str) -> str:
    """A path as the user typed it, from the repository's root."""
    from mycelium.adapters.local import files

    [file, *_] = files.interpret_path(text, Path.cwd())
    if file.repo and file.repo.common_dir != here.repo.common_dir:
        remote.fail(f"{text} is in another repository. Run the command there.")
    return file.path


def read_diff(source: str | None) -> str | None:
    from mycelium.adapters.local import diff_size
    from mycelium.adapters.local.text import decode_diff

    if source is None:
        return None
    try:
        with sys.stdin.buffer if source == "-" else Path(source).open("rb") as file:
            content = file.read(diff_size.MAX_BYTES + 1)
    except OSError as error:
        remote.fail(f"Cannot read {source}: {error.strerror}.")
    diff_size.check(size=len(content))
    return decode_diff(content)


def footprint_for_recall(diff: str | None, paths: Sequence[str]) -> "FootprintInput":
    from mycelium.adapters import work
    from mycelium.adapters.local.checkout import footprint_input
    from mycelium.common.code.footprint import FileFootprint

    here = checkout()
    found = {
        file.path: file
        for file in work.for_recall(here, [] if diff is None else work.changes_in(here, read_diff(diff)))
    }
    for path in (path_in(here, text) for text in paths):
        found.setdefault(path, FileFootprint(path, aliases=here.former_paths(path)))
    given: FootprintInput = footprint_input(here.repo, list(found.values()))
    return given


def anchors() -> "AnchorsInput | None":
    from mycelium.adapters import work
    from mycelium.adapters.local import repo

    return work.anchors_of_work(repo.find(Path.cwd()), next(filter(None, map(os.environ.get, _RUN_IDS)), None))
