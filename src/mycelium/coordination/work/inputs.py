"""A checkout's work as the API takes it: hashes, paths and names of symbols, and no source."""

from enum import StrEnum
from typing import Annotated

from pydantic import AfterValidator, Field

from mycelium.common import limits
from mycelium.gate import Command, optional, optional_list, required
from mycelium.gate.command import problem
from mycelium.gate.fields import Count, FilePath, Identifier, Name, Project
from mycelium.memory.code.inputs import LineHashes

Keys = Annotated[list[Identifier], Field(min_length=1, max_length=2 * limits.LIST_ITEMS)]


class BreakKind(StrEnum):
    REMOVED = "REMOVED"
    RENAMED = "RENAMED"
    SIGNATURE = "SIGNATURE"


class BlockInput(Command):
    """A run of changed lines."""

    first_line: Count = required("Its first line in the changed file, from 1.")
    last_line: Count = required("Its last line.")
    gaps: LineHashes = required("Hashes of the gaps between the old lines that it touches, with spaces between.")
    digest: Name = required("Equal for two blocks that make the same change.")
    symbol: Name | None = optional("The function or type that it is in.")
    commit: Name | None = optional(
        'For a block of one commit\'s own diff: that commit, or "uncommitted". Without it, the block is of the whole '
        "work. Works that share commits are compared by their other commits' blocks."
    )


class BrokenSymbolInput(Command):
    """A definition that callers can no longer use as they did."""

    name: Name = required("Its name before the change.")
    line: Count = required("Where it is, or was.")
    how: BreakKind = required("What happened to it.")
    new_name: Name | None = optional("What it was renamed to.")
    keys: Keys = required("What identifies it in the repository, such as `src/tax.py:rate`.")


class UsedSymbolInput(Command):
    """A new use of a definition in the repository."""

    name: Name = required("Its name.")
    line: Count = required("Where it is used.")
    keys: Keys = required("It is linked to a broken symbol that has one of these keys.")
    commit: Name | None = optional("The commit that added the line, if it is committed.")


class WorkFileInput(Command):
    """What a piece of work does to one file."""

    path: FilePath = required("The file's path from the repository's root.")
    aliases: list[FilePath] = optional_list("The paths that it had before.", max_length=3)
    blocks: list[BlockInput] = optional_list("Its changes.", max_length=limits.WORK_BLOCKS)
    broken: list[BrokenSymbolInput] = optional_list("What it breaks for callers.", max_length=2 * limits.LIST_ITEMS)
    used: list[UsedSymbolInput] = optional_list("What it newly uses.", max_length=2 * limits.LIST_ITEMS)
    added: LineHashes | None = optional("The lines that it adds and has nowhere else, to tell when it is merged.")
    removed: LineHashes | None = optional("The lines that it removes and has nowhere else.")
    content: Name | None = optional("A digest of the changed file. Leave it out if the file is deleted.")


def _within_limits(files: list[WorkFileInput]) -> list[WorkFileInput]:
    if sum(len(block.gaps) for file in files for block in file.blocks) > limits.WORK_GAPS:
        raise problem("LIMIT_EXCEEDED", f"A piece of work may touch {limits.WORK_GAPS:,} gaps.")
    return list({file.path: file for file in files}.values())


class ChangesInput(Command):
    """All that a branch has changed since it left the default branch."""

    project: Project = required("The repository's address, in any spelling.")
    branch: Identifier | None = optional("The branch, as a label.")
    base: Name | None = optional("The commit at which it left the default branch.")
    commits: list[Name] = optional_list(
        "Its commits that the default branch lacks, each by its hash or by an id that also survives a rebase.",
        max_length=limits.FILES,
    )
    files: Annotated[list[WorkFileInput], Field(max_length=limits.FILES), AfterValidator(_within_limits)] = required(
        "The changed files. With none, the work is over."
    )


class WorkInput(ChangesInput):
    """All that a checkout has changed since it left the default branch. It has one piece of work for each branch."""

    checkout: Name = required("Any text that is the same for all sessions in this checkout, and hard to guess.")
