"""Finds the file that a JavaScript or TypeScript import names: by its path, a tsconfig.json or a workspace package."""

import json
import re
from collections.abc import Iterator
from functools import lru_cache
from posixpath import dirname, join, normpath
from typing import Any

from mycelium.adapters.local.interfaces.source import Files, folders_above

_EXTENSIONS = (".ts", ".tsx", ".js", ".jsx", ".mts", ".mjs", ".cts", ".cjs", ".d.ts")
_MAX_CONFIGS = 8


def locate(files: Files, path: str, module: str) -> str | None:
    if module.startswith("."):
        stem = join(dirname(path), module)
        return _file_at(files, stem) or _in_package(files, normpath(stem), ".")
    if found := next(filter(None, (_file_at(files, stem) for stem in _aliased(files, path, module))), None):
        return found
    for manifest in files.named("package.json"):
        name = _read(files, manifest).get("name")
        if isinstance(name, str) and f"{module}/".startswith(f"{name}/") and "node_modules/" not in manifest:
            return _in_package(files, dirname(manifest), "." + module.removeprefix(name))
    return None


def _file_at(files: Files, stem: str) -> str | None:
    stem = normpath(stem)
    bare = re.sub(r"(\.d)?\.[cm]?[jt]sx?$", "", stem)  # TypeScript imports a file by the name of its output.
    endings = (normpath(bare + index + extension) for index in ("", "/index") for extension in _EXTENSIONS)
    return files.first(([stem] if bare != stem and ".d." not in stem else []) + list(endings))


def _in_package(files: Files, folder: str, entry: str) -> str | None:
    manifest = _read(files, normpath(join(folder, "package.json")))
    if not manifest:
        return None
    exports = manifest.get("exports")
    is_by_entry = isinstance(exports, dict) and any(key.startswith(".") for key in exports)
    targets = list(_mapped(exports if is_by_entry else {".": exports}, entry))
    targets += _strings([manifest.get(key) for key in ("source", "module", "main")]) if entry == "." else []
    for target in (*targets, entry, join("src", entry)):
        # An entry point usually names built output, which is not in the repository.
        for stem in (target, re.sub(r"^(\./)?(dist|build|lib|out)/", "src/", target), join("src", target)):
            if found := _file_at(files, join(folder, stem)):
                return found
    return None


def _aliased(files: Files, path: str, module: str) -> Iterator[str]:
    if module.startswith("#"):
        manifest = files.first(join(folder, "package.json") for folder in folders_above(path)) or ""
        yield from (join(dirname(manifest), each) for each in _mapped(_read(files, manifest).get("imports"), module))
    names = ("tsconfig.json", "jsconfig.json")
    nearest = files.first(join(folder, name) for folder in folders_above(path) for name in names)
    configs, base, aliases = [nearest] if nearest else [], None, None
    for config in configs:
        settings, folder = _read(files, config), dirname(config)
        if isinstance(options := settings.get("compilerOptions"), dict):
            if base is None and isinstance(options.get("baseUrl"), str):
                base = join(folder, options["baseUrl"])
            aliases = aliases or (options.get("paths") and (folder, options["paths"]))
        for other in _strings([settings.get("extends"), settings.get("references")]):
            if len(configs) < _MAX_CONFIGS:
                configs.append(normpath(join(folder, other.removesuffix(".json") + ".json")))
    if aliases:
        yield from (join(aliases[0] if base is None else base, each) for each in _mapped(aliases[1], module))
    if base is not None:
        yield join(base, module)


def _mapped(patterns: object, name: str) -> Iterator[str]:
    """The targets of the most specific pattern that matches. An asterisk stands for any text."""
    if isinstance(patterns, dict):
        for pattern in sorted(patterns, key=lambda each: (each != name, -len(each.partition("*")[0]))):
            start, star, end = pattern.partition("*")
            if pattern == name or (star and name.startswith(start) and name.endswith(end)):
                middle = name.removeprefix(start).removesuffix(end)
                yield from (each.replace("*", middle) for each in _strings(patterns[pattern]))
                return


def _strings(value: object) -> Iterator[str]:
    pending = [value]
    while pending:
        if isinstance(value := pending.pop(), str):
            yield value
        elif isinstance(value, dict | list):
            pending += reversed(value.values() if isinstance(value, dict) else value)


def _read(files: Files, path: str) -> dict[str, Any]:
    return _parse(files.text(path) or "")


@lru_cache(maxsize=1024)
def _parse(text: str) -> dict[str, Any]:
    """A tsconfig.json may have comments and trailing commas."""
    for noise in (r"//[^\n]*|/\*.*?(?:\*/|\Z)", r",(?=\s*[]}])"):
        text = re.sub(rf'(?s)("(?>(?:\\.|[^"\\])*)"?)|{noise}', r"\1", text)
    try:
        value = json.loads(text.removeprefix("\ufeff"))
    except (ValueError, RecursionError):
        return {}
    return value if isinstance(value, dict) else {}
