"""Describes a checkout's work as the API's `WorkInput`. It loads tree-sitter, so hooks leave it to their scanner."""

import pickle
from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from itertools import islice
from typing import Any, NamedTuple, TypeVar

from mycelium.adapters.errors import Refused
from mycelium.adapters.local import folders, interfaces, merges, symbols
from mycelium.adapters.local.checkout import Checkout
from mycelium.adapters.local.diff_size import TooLarge
from mycelium.adapters.local.interfaces import Interface
from mycelium.common import limits
from mycelium.common.code import diff, footprint, gaps, paths
from mycelium.common.code.diff import FileDiff
from mycelium.common.scrubbing import scrub

Json = dict[str, Any]
T = TypeVar("T")

_COMMITS_WITH_BLOCKS = 30
_CONTENT, _NAME = "0" * 12, "1" * 12
"""Gaps for what git cannot merge at all: a binary file's content, and a file's name."""
_SNIFFED = 8_000
"""git takes a file for binary if this much of it has a zero byte."""


class _Changed(NamedTuple):
    whole: FileDiff
    """With the entire file as context."""
    after: str | None

    @property
    def before(self) -> str:
        return "".join(f"{line[1:]}\n" for hunk in self.whole.hunks for line in hunk.lines if line[0] != "+")


class _Layer(NamedTuple):
    """One commit's own change to one file."""

    blocks: list[Json]
    added: frozenset[str]


class Description:
    """The work in the working tree or, with `tip`, on a branch that is not checked out. `patch` replaces the diff."""

    def __init__(self, checkout: Checkout, *, tip: str | None = None, patch: Sequence[FileDiff] | None = None) -> None:
        self._checkout, self._tip, self._patch = checkout, tip, patch
        self._base = checkout.base_of(tip) if tip else checkout.base
        self._cache_file = folders.runs_dir() / f"{checkout.id}.cache"
        self._cached: dict[str, Any] = {}
        self._used: dict[str, Any] = {}
        with suppress(Exception):  # A cache that another version wrote can fail to load in any way.
            self._cached = pickle.loads(self._cache_file.read_bytes())

    def as_input(self, branch: str | None) -> Json:
        changed = {each.whole.path: each for each in self._changes()}
        analysed = interfaces.settle(dict(pair for each in changed.values() for pair in self._interfaces(each)))
        commits = self._commits() if changed and self._patch is None else []
        ids = {commit: self._once(f"id {commit}", self._change_id, commit) for commit in commits}
        layers = {
            ids[commit]: self._once(f"layers {commit}", self._layers, commit, ids[commit])
            for commit in commits[:_COMMITS_WITH_BLOCKS]
        }
        if commits and not self._tip:
            uncommitted = self._in_working_tree(self._checkout.changes(self._checkout.head))
            layers["uncommitted"] = {each.whole.path: _layer(each, "uncommitted") for each in uncommitted}
        files = [self._file(each, analysed, layers) for each in changed.values()]
        self._save_cache()
        facts = {
            "project": self._checkout.repo.project,
            "checkout": self._checkout.id,
            "branch": branch and scrub(branch),
        }
        return facts | {"base": self._base, "commits": [*ids.values()], "files": _within_limits(self._unmerged(files))}

    # `paths` and `text` make this an `interfaces.Tree`.
    @cached_property
    def paths(self) -> Collection[str]:
        listed = self._checkout.git("ls-files", "-z", "--cached", "--others", "--exclude-standard")
        for commit in filter(None, [self._base, self._tip]):
            listed += self._checkout.git("ls-tree", "-rz", "--name-only", commit)
        return set(listed.split("\0")) - {""}

    def text(self, path: str) -> str | None:
        return self._checkout.text_at(self._tip, path) if self._tip else self._checkout.text(path)

    def _unmerged(self, files: list[Json]) -> list[Json]:
        if not (files and merges.is_ahead(self._checkout, self._base)):
            return files
        span = self._base, self._checkout.default_tip or ""
        moved = set(self._checkout.git("diff-tree", "-r", "-z", "--name-only", *span, "--").split("\0"))
        found = []
        for file in files:
            if file["path"] not in moved:
                found.append(file)
            elif not (landed := merges.Landed(self._checkout, file["path"], self._base)).has(
                file, is_finished=self._tip is not None
            ):
                found.append(landed.remainder(file))
        return found

    def _changes(self) -> list[_Changed]:
        found: Iterable[_Changed]
        if self._patch is not None:
            found = map(self._applied, self._patch)
        elif self._tip:
            found = (
                each if each.whole.hunks else each._replace(after=self.text(each.whole.path))
                for each in self._between(self._base, self._tip)
            )
        else:
            found = self._in_working_tree(self._checkout.changes(self._base))
        return list(islice((each for each in found if not paths.is_routinely_shared(each.whole.path)), limits.FILES))

    def _in_working_tree(self, files: Sequence[FileDiff]) -> list[_Changed]:
        """A file that has changed again since git read it keeps only its path. The next scan describes it."""
        texts = ((file, self._checkout.text(file.path)) for file in files[: limits.FILES])
        return [
            _Changed(file.with_context(text or "") if file.gives(text or "") else file._replace(hunks=[]), text)
            for file, text in texts
        ]

    def _applied(self, file: FileDiff) -> _Changed:
        """A diff's gaps can be named only if this checkout has the file as it is before or after the diff."""
        for text in self._versions(file):
            if file.reversed().gives(text or "") and not (text and file.gives(text)):
                whole = file.reversed().with_context(text or "").reversed()
            elif file.gives(text or ""):
                whole = file.with_context(text or "")
            else:
                continue
            return _Changed(whole, _after(whole))
        return _Changed(file._replace(hunks=[]), "")

    def _versions(self, file: FileDiff) -> Iterator[str | None]:
        former = file.former_path or file.path
        yield from map(self._checkout.text, dict.fromkeys([file.path, former]))
        yield self._checkout.text_at(self._base, former) if former in self.paths else None

    def _between(self, *commits: str) -> list[_Changed]:
        return [_Changed(whole, _after(whole)) for whole in self._checkout.whole_changes(*commits)]

    def _commits(self) -> list[str]:
        with suppress(Refused):  # Nothing is committed yet.
            span = f"{self._base}..{self._tip or 'HEAD'}"
            return self._checkout.git("rev-list", "--no-merges", f"--max-count={limits.FILES}", span, "--").split()
        return []

    def _change_id(self, commit: str) -> str:
        """Unlike its hash, this stays the same when a commit is reworded, rebased or cherry-picked."""
        try:
            shown = self._checkout.commit_with_author(commit)
        except TooLarge:
            shown = ""
        author, *lines = diff.lines_of(shown) or [commit]
        changed = "\n".join(line for line in lines if line.startswith(("+", "-", "diff ")))
        return _digest(author, scrub(changed))[:40]

    def _layers(self, commit: str, change_id: str) -> dict[str, _Layer]:
        with suppress(TooLarge):  # Its files are still compared as part of the whole work.
            return {each.whole.path: _layer(each, change_id) for each in self._between(commit)[: limits.FILES]}
        return {}

    def _interfaces(self, changed: _Changed) -> Iterator[tuple[str, Interface]]:
        whole, before = changed.whole, changed.before or None
        if not whole.hunks and whole.former_path:
            before = changed.after
        versions = [(whole.former_path, before, None), (whole.path, None, changed.after)] if whole.former_path else []
        for path, old, new in versions or [(whole.path, before, changed.after)] * bool(whole.hunks):
            found = self._once(_digest("interface", path, old, new), interfaces.analyse, path, old, new, self)
            found = self._cached.get(f"last {path}", found) if found.is_half_typed else found
            self._used[f"last {path}"] = found
            yield path, found

    def _file(self, changed: _Changed, analysed: dict[str, Interface], layers: dict[str, dict[str, _Layer]]) -> Json:
        whole, after = changed
        names = [name for name in (whole.former_path, whole.path) if name]
        own = {commit: layer[name] for commit, layer in layers.items() for name in names if name in layer}
        found = [analysed[name] for name in names if name in analysed]
        lines = diff.lines_of(after or "")

        def commit_of(number: int) -> str | None:
            line = "".join(lines[number - 1 : number]).strip()
            return next((commit for commit, layer in reversed(own.items()) if line in layer.added), None)

        file = self._once(_digest("file", whole, after), _described, changed)
        if after == "" and self._patch is None:
            file = file | self._without_text(whole.path)
        if after is None:
            file = file | {"blocks": [*file["blocks"], _file_block("deleted", _CONTENT, _NAME)]}
        elif whole.former_path:
            file = file | {"blocks": [*file["blocks"], _file_block(merges.renaming_digest(whole.path), _NAME)]}
        return file | {
            "aliases": self._checkout.former_paths(whole.path, *names[:-1])[:3],
            "blocks": [*file["blocks"], *(block for layer in own.values() for block in layer.blocks)],
            "broken": [
                {"name": one.name, "line": one.line, "how": one.how, "newName": one.new_name, "keys": one.keys}
                for each in found
                for one in each.broken
            ][: 2 * limits.LIST_ITEMS],
            "used": [one._asdict() | {"commit": commit_of(one.line)} for each in found for one in each.used],
        }

    def _without_text(self, path: str) -> Json:
        """A file that is empty, binary, or too large to compare by lines. git may well merge the last kind."""
        git, file = self._checkout.git, self._checkout.repo.root / path
        with suppress(OSError, Refused):
            if self._tip:
                blob = git("rev-parse", f"{self._tip}:{path}").strip()
                is_binary = "\0" in git("cat-file", "blob", blob, most_bytes=_SNIFFED)
            elif file.is_symlink():
                return {}
            else:
                blob = git("hash-object", "--no-filters", "--", path).strip()
                with file.open("rb") as content:
                    is_binary = b"\0" in content.read(_SNIFFED)
            return {"content": blob[:12]} | ({"blocks": [_file_block(blob[:12], _CONTENT)]} if is_binary else {})
        return {}

    def _once(self, key: str, compute: Callable[..., T], *arguments: object) -> T:
        """Most scans follow the edit of one file, so what was computed for the others is kept between scans."""
        result: T = self._cached[key] if key in self._cached else compute(*arguments)
        self._used[key] = result
        return result

    def _save_cache(self) -> None:
        if self._tip is None and self._patch is None:
            with suppress(OSError):
                self._cache_file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                with folders.replacing(self._cache_file, durable=False) as file:
                    pickle.dump(self._used, file)


def _after(whole: FileDiff) -> str | None:
    """None if the diff deletes the file."""
    lines = [line for hunk in whole.hunks for line in hunk.lines]
    kept = [f"{line[1:]}\n" for line in lines if line[0] != "-"]
    return "".join(kept) if kept or not lines else None


def _described(changed: _Changed) -> Json:
    whole, after = changed
    lines = footprint.of_file(whole, after or "")
    return {
        "path": whole.path,
        "blocks": _blocks(changed, None),
        "added": " ".join(sorted(lines.added - lines.repeated)[: limits.ANCHOR_LINES]),
        "removed": " ".join(sorted(lines.removed - lines.repeated)[: limits.ANCHOR_LINES]),
        "content": None if after is None else gaps.content_digest(after),
    }


def _file_block(digest: str, *gaps: str) -> Json:
    return {"firstLine": 1, "lastLine": 1, "gaps": " ".join(gaps), "digest": digest}


def _layer(changed: _Changed, commit: str) -> _Layer:
    added = frozenset(line.strip() for hunk in changed.whole.hunks for line in hunk.side("+"))
    return _Layer(_blocks(changed, commit), added)


def _blocks(changed: _Changed, commit: str | None) -> list[Json]:
    blocks = gaps.blocks(changed.whole)
    is_private = "<private>" in (changed.after or "").lower()
    defined = symbols.definitions(changed.whole.path, changed.after or "") if blocks and not is_private else []
    innermost = {line: each.name for each in defined for line in range(each.first_line, each.last_line + 1)}

    def symbol_at(line: int) -> str | None:
        name = innermost.get(line, "")
        return name if name.isprintable() and 0 < len(name) <= limits.NAME and scrub(name) == name else None

    return [
        {
            "firstLine": block.first_line,
            "lastLine": block.last_line,
            "gaps": " ".join(sorted(block.gaps)),
            "digest": block.digest,
            "symbol": symbol_at(block.first_line),
            "commit": commit,
        }
        for block in blocks
    ]


def _within_limits(files: list[Json]) -> list[Json]:
    """Keep the blocks that fit, those of the smallest files first. The other files can only be NEARBY."""

    def size(blocks: Sequence[Json]) -> int:
        return sum(block["gaps"].count(" ") + 1 for block in blocks)

    kept, space = list[Json](), limits.WORK_GAPS
    for file in sorted(files, key=lambda file: size(file["blocks"])):
        blocks = file["blocks"][: limits.WORK_BLOCKS]
        kept.append(file | {"blocks": blocks if size(blocks) <= space else []})
        space -= size(kept[-1]["blocks"])
    return kept


def _digest(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()
