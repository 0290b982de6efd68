"""Finds what a piece of work breaks for callers, and what it newly uses. Hooks must not import it, as it loads slowly.

The server links a use to a break when they share a key, so both sides must compute keys alike from their own
checkouts. A key names a definition by its module or package, as in `src/shop/tax.py:rate`.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple, TypeVar
from zlib import crc32

from tree_sitter import Node

from mycelium.adapters.local.interfaces.breaks import Broken, breaks, offered
from mycelium.adapters.local.interfaces.lookup import INDIRECT, Lookup, Use, language_of, outline
from mycelium.adapters.local.interfaces.references import Reference, references
from mycelium.adapters.local.interfaces.signatures import Signature, lost
from mycelium.adapters.local.interfaces.source import Files, Language, Tree
from mycelium.adapters.local.symbols import parse
from mycelium.common.scrubbing import scrub

__all__ = ["Broken", "Interface", "Tree", "Used", "analyse", "settle"]

_MAX_NAME = 100
_MAX_KEY = 300
_MAX_KEYS = 200
"""For a file's breaks, and again for its uses. Each has a key, so this limits their number too."""


class Used(NamedTuple):
    name: str
    line: int
    keys: tuple[str, ...]


class Moves(NamedTuple):
    """What `settle` needs to recognise code that went from one file to another. It stays on this machine."""

    relied_on: Mapping[str, tuple[Signature, ...]]
    """By a broken key."""
    arrived: Mapping[str, tuple[Signature, ...]]
    """By the key of a definition or re-export that is new in the file."""
    added_lines: Mapping[Used, list[int]]
    removed_lines: list[int]
    """Both hold a hash for each use and its line."""


class Interface(NamedTuple):
    broken: list[Broken]
    used: list[Used]
    moves: Moves = Moves({}, {}, {}, [])
    is_half_typed: bool = False
    """The new text does not parse, so the lists are empty, and an earlier result is the better guess."""


class _Version(NamedTuple):
    text: str
    root: Node | None
    lookup: Lookup


_Item = TypeVar("_Item", Broken, Used)


def analyse(path: str, before: str | None, after: str | None, tree: Tree) -> Interface:
    """`before` and `after` are the file at the work's base and now, or None where it does not exist."""
    if before == after or not (language := language_of(path)):
        return Interface([], [])
    files = Files(tree)
    old, new = (_version(language, files, path, text) for text in (before, after))
    if (before and not old.root) or (after and not new.root):
        return Interface([], [])
    # Errors that the work did not touch are the grammar's, which may not know the newest syntax.
    if (errors := _errors(language, new.root)) != (old_errors := _errors(language, old.root)):
        return Interface([], [], is_half_typed=bool(errors - old_errors))
    new.lookup.module.package = new.lookup.module.package or old.lookup.module.package

    found = list(breaks(old.lookup, new.lookup))
    if new.root and new.root.has_error and found:
        # The parser may have missed a definition, so its name must be gone too.
        present = set(re.findall(r"\w+", re.sub(r"(?ms)^[ \t]*/\*.*?(?:\*/|\Z)", "", new.text)))
        found = [each for each in found if each[0].how == "SIGNATURE" or each[0].name.rpartition(".")[2] not in present]
    was = offered(old.lookup)
    arrived = {
        new.lookup.key(new.lookup.module, name): each.signatures
        for name, each in offered(new.lookup).items()
        if name not in was or (name not in new.lookup.module.definitions and each.code != was[name].code)
    }
    own = {new.lookup.key(new.lookup.module, name) for name in new.lookup.module.definitions if name not in was}
    added, removed = _changed_uses(language, old, new, own)

    texts = f"{old.text}\n{new.text}"
    hidden = _private_words(old.text) | _private_words(new.text) if "<private>" in texts.lower() else set()
    relied_on = {key: signatures for each, signatures in found for key in each.keys}
    broken = _sendable(_merged(each for each, _ in found), hidden)
    return Interface(broken, _sendable(added, hidden), Moves(relied_on, arrived, added, removed))


def settle(interfaces: Mapping[str, Interface]) -> dict[str, Interface]:
    """Take out what only moved between files. `interfaces` holds every file that the work changes, by its path."""
    arrived = defaultdict[tuple[Language | None, str], list[tuple[Signature, ...]]](list)
    removed_lines = Counter[int]()
    for path, interface in interfaces.items():
        removed_lines.update(interface.moves.removed_lines)
        for key, signatures in interface.moves.arrived.items():
            arrived[language_of(path), key].append(signatures)
            if not path.endswith(".c"):  # Only a header offers its names to other files.
                arrived[language_of(path), _name_in(key)].append(signatures)

    def remainder(path: str, broken: Broken, moves: Moves) -> Broken:
        language, keys, how = language_of(path), list[str](), broken.how
        for key in broken.keys if how != "SIGNATURE" else ():
            # A re-export can follow a definition anywhere. In Rust, a type's methods can be in any file.
            is_anywhere = key.endswith(INDIRECT) or (path.endswith(".rs") and "." in broken.name)
            successors = arrived.get((language, _name_in(key) if is_anywhere else key), [])
            if all(lost(moves.relied_on.get(key, ()), each) for each in successors):
                keys.append(key)
                how = "SIGNATURE" if successors and not is_anywhere else how
        if how != broken.how:
            return broken._replace(how=how, new_name=None, keys=tuple(keys))
        return broken if how == "SIGNATURE" else broken._replace(keys=tuple(keys))

    def is_new(used: Used, moves: Moves) -> bool:
        lines = Counter(moves.added_lines.get(used, ()))
        is_moved = lines and all(removed_lines[line] >= count for line, count in lines.items())
        removed_lines.subtract(lines if is_moved else ())
        return not is_moved

    return {
        path: each._replace(
            broken=[rest for broken in each.broken if (rest := remainder(path, broken, each.moves)).keys],
            used=[used for used in each.used if is_new(used, each.moves)],
        )
        for path, each in interfaces.items()
    }


def _name_in(key: str) -> str:
    return key.removesuffix(INDIRECT).rpartition(":")[2]


def _version(language: Language, files: Files, path: str, text: str | None) -> _Version:
    root = parse(path, text) if text else None
    return _Version(text or "", root, Lookup(language, files, outline(language, path, root)))


def _errors(language: Language, root: Node | None) -> set[bytes | None]:
    """The top-level statements that do not parse. Among macros, only brackets that do not pair are a sure sign."""
    if not root or not root.has_error:
        return set()
    if not language.has_macros:
        statements = {each.text for each in root.children if each.has_error}
        return statements if statements and not root.is_error else {root.text}
    code = re.sub(
        rb"(?s)/\*.*?(?:\*/|\Z)|//[^\n]*|\"(?>(?:\\.|[^\"\n])*)\"|'(?:\\.|[^'\n]){1,4}'", b"", root.text or b""
    )
    surplus = {left: code.count(left) - code.count(right) for left, right in ((b"{", b"}"), (b"(", b")"))}
    return {b"%b%d" % each for each in surplus.items() if each[1]}


def _changed_uses(
    language: Language, old: _Version, new: _Version, own: set[str]
) -> tuple[dict[Used, list[int]], list[int]]:
    """The new uses, other than of `own` keys, and the dropped ones, each with the hashes of their lines."""
    before, after = _changed_references(language, old, new), _changed_references(language, new, old)
    dropped = defaultdict[tuple[str, bytes | None, bool], list[int]](list)
    for reference, line in _except(before, after):
        for use in old.lookup.uses(reference):
            dropped[use.key, reference.arguments, reference.is_import].append(_hash(use, line))
    added: dict[str, tuple[Used, list[int]]] = {}
    # A call says more than its import, so it gives the line.
    for reference, line in sorted(_except(after, before), key=lambda each: (each[0].is_import, each[0].line)):
        for use in new.lookup.uses(reference):
            if same := dropped.get((use.key, reference.arguments, reference.is_import)):
                same.pop()
            elif use.key not in own:
                used, lines = added.get(use.key) or (Used(use.name, reference.line, ()), [])
                lines.append(_hash(use, line))
                added[use.key] = used._replace(keys=tuple(dict.fromkeys(used.keys + use.keys))), lines
    return dict(added.values()), [line for lines in dropped.values() for line in lines]


def _changed_references(language: Language, version: _Version, other: _Version) -> list[tuple[Reference, int]]:
    """The references in top-level statements that the other version lacks, each with a hash of its line."""
    if not version.root:
        return []
    shared = Counter(each.text for each in other.root.named_children) if other.root else Counter()
    changed = []
    for statement in version.root.named_children:
        shared[statement.text] -= 1
        if shared[statement.text] < 0:
            changed.append(statement)
    source = version.text.encode(errors="replace")
    lines = [crc32(b"".join(line.split())) for line in source.split(b"\n")]
    return [(each, lines[each.line - 1]) for each in references(language, source, changed)]


def _except(these: list[tuple[Reference, int]], those: list[tuple[Reference, int]]) -> list[tuple[Reference, int]]:
    """Leave out the references whose line the other version has too."""

    def identity(reference: Reference, line: int) -> object:
        return reference.names[-1:], reference.origin and reference.origin[:2], line

    shared, rest = Counter(identity(*each) for each in those), []
    for each in these:
        shared[identity(*each)] -= 1
        if shared[identity(*each)] < 0:
            rest.append(each)
    return rest


def _hash(use: Use, line: int) -> int:
    return crc32(use.key.encode(errors="replace"), line)


def _merged(found: Iterable[Broken]) -> Iterable[Broken]:
    """One break for a definition, though it may have both a local and an exported name."""
    merged: dict[tuple[str, str], Broken] = {}
    for each in found:
        first = merged.get((each.name, each.how))
        merged[each.name, each.how] = first._replace(keys=first.keys + each.keys) if first else each
    return merged.values()


def _private_words(text: str) -> set[str]:
    return set(re.findall(r"\w+", text)) - set(re.findall(r"\w+", scrub(text)))


def _sendable(items: Iterable[_Item], hidden: set[str]) -> list[_Item]:
    def is_safe(text: str, limit: int) -> bool:
        is_public = hidden.isdisjoint(re.findall(r"\w+", text))
        return len(text) <= limit and text.isprintable() and is_public and scrub(text) == text

    kept, room = list[_Item](), _MAX_KEYS
    for item in items:
        if room and is_safe(item.name, _MAX_NAME):
            if isinstance(item, Broken) and item.new_name and not is_safe(item.new_name, _MAX_NAME):
                item = item._replace(how="REMOVED", new_name=None)
            if keys := tuple(key for key in item.keys if is_safe(key, _MAX_KEY))[:room]:
                kept.append(item._replace(keys=keys))
                room -= len(keys)
    return kept
