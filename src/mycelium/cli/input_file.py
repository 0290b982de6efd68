"""A command's nested input, from a JSON or YAML file."""

import json
import sys
from collections import Counter
from collections.abc import Collection, Iterable
from pathlib import Path
from typing import Any

from mycelium.cli import remote


def document(path: Path, keys: Collection[str], required: Collection[str] = ()) -> dict[str, Any]:
    """A mapping with only these keys. A misspelt one must not read as "none of those"."""
    import yaml

    try:
        loaded = _parsed(sys.stdin.buffer.read() if str(path) == "-" else path.read_bytes())
    except OSError as error:
        remote.fail(f"Cannot read {path}: {error.strerror}.")
    except _Repeated as error:
        remote.fail(f"{path} gives {error} twice in one mapping. Is a `-` missing?")
    except (yaml.YAMLError, ValueError, TypeError, RecursionError) as error:
        remote.fail(f"{path} is neither JSON nor YAML: {error}")
    if not isinstance(loaded, dict):
        remote.fail(f"{path} must be a mapping with {', '.join(keys)}.")
    if unknown := [key for key in loaded if key not in keys]:
        remote.fail(f"{path} has {unknown[0]!r}, but may only have {', '.join(keys)}.")
    if missing := [key for key in required if not isinstance(loaded.get(key), list)]:
        remote.fail(f"{path} needs a list of {missing[0]}.")
    return loaded


class _Repeated(Exception):
    """Both parsers would keep only the last value of a key."""


def _refuse_repeats(keys: Iterable[str]) -> None:
    for key, count in Counter(keys).items():
        if count > 1:
            raise _Repeated(repr(key))


def _parsed(source: bytes) -> Any:
    import yaml

    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        _refuse_repeats(key for key, _ in pairs)
        return dict(pairs)

    class Loader(yaml.SafeLoader):
        def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
            node = super().compose_mapping_node(anchor)
            _refuse_repeats(key.value for key, _ in node.value if isinstance(key, yaml.ScalarNode))
            return node

    try:
        return json.loads(source, object_pairs_hook=mapping)
    except ValueError:
        return json.loads(json.dumps(yaml.load(source, Loader), default=str))
