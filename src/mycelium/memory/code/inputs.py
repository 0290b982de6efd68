"""Footprints as the API takes them."""

import re
from typing import Annotated

from pydantic import AfterValidator, PlainValidator

from mycelium.common import limits
from mycelium.common.code.footprint import FileFootprint, Hashes
from mycelium.common.code.lines import HASH_LENGTH
from mycelium.gate import Command, optional, optional_list, required
from mycelium.gate.command import problem
from mycelium.gate.fields import Distinct, FilePath, Name, Project

_HASHES = re.compile(rf"(?>(?:[0-9a-f]{{{HASH_LENGTH}}}(?: |\Z))*)")


def _hashes(text: str) -> Hashes:
    if len(text) > limits.FOOTPRINT_LINES * (HASH_LENGTH + 1):
        raise problem("LIMIT_EXCEEDED", f"There are too many hashes; the limit is {limits.FOOTPRINT_LINES:,}.")
    if not _HASHES.fullmatch(text):  # Not quoted in the message, because it may be source that was sent by mistake.
        raise problem("INVALID", f"Give hashes of {HASH_LENGTH} lower-case hex digits, with one space between them.")
    return frozenset(text.split())


def _within_stored_limits(files: list["FileFootprintInput"]) -> list["FileFootprintInput"]:
    if len(files) > limits.LIST_ITEMS or sum(file.value.hash_count for file in files) > limits.ANCHOR_LINES:
        message = f"A stored footprint may have {limits.LIST_ITEMS} files and {limits.ANCHOR_LINES:,} hashes."
        raise problem("LIMIT_EXCEEDED", message)
    return files


LineHashes = Annotated[Hashes, PlainValidator(_hashes, json_schema_input_type=str)]


class FileFootprintInput(Command):
    """What a diff does to one file. Lines are given as hashes with spaces between them, never as text."""

    path: FilePath = required("The file's path from the repository's root.")
    added: LineHashes | None = optional("The lines that it adds.")
    removed: LineHashes | None = optional("The lines that it removes.")
    context: LineHashes | None = optional("The unchanged lines next to those.")
    repeated: LineHashes | None = optional("The added and removed lines that the file also has elsewhere.")
    reworded: LineHashes | None = optional("The removed lines whose words mostly recur in the added ones.")
    symbols: Distinct[Name] = optional_list("The functions and types that it changes.")
    aliases: Distinct[FilePath] = optional_list("The paths that the file had before.")

    @property
    def value(self) -> FileFootprint:
        lines = (self.added, self.removed, self.context, self.repeated, self.reworded)
        added, removed, context, repeated, reworded = (each or frozenset() for each in lines)
        return FileFootprint(self.path, added, removed, context, repeated, reworded, (*self.symbols,), (*self.aliases,))


StoredFiles = Annotated[list[FileFootprintInput], AfterValidator(_within_stored_limits)]


def values(files: list[FileFootprintInput]) -> list[FileFootprint]:
    return list({file.path: file.value for file in files}.values())


class FootprintInput(Command):
    """A diff without its text."""

    project: Project = required("The repository's address, in any spelling.")
    files: list[FileFootprintInput] = required("The files that it changes.", max_length=limits.FILES)


class DeadEndInput(Command):
    """A change that was made and taken back."""

    files: StoredFiles = required("What it did, before it was taken back.")


class AnchorsInput(Command):
    """The code that something is about. It gets the visibility of what it belongs to."""

    project: Project = required("The repository's address, in any spelling.")
    files: StoredFiles = optional_list("The footprint of its own change.")
    dead_ends: list[DeadEndInput] = optional_list("Changes that did not work.", max_length=limits.LIST_ITEMS)

    @property
    def changes(self) -> list[list[FileFootprint]]:
        """Its own change, then its dead ends."""
        return [values(self.files), *(values(each.files) for each in self.dead_ends)]
