"""Reads a command's nested input from a JSON or YAML file."""

import json
import sys
from collections.abc import Collection
from contextlib import nullcontext
from pathlib import Path
from typing import Any

from mycelium.adapters.errors import Unreadable
from mycelium.cli import remote

_MAX_BYTES = 100_000_000


def document(path: Path, keys: Collection[str], required: Collection[str] = ()) -> dict[str, Any]:
    """Load a mapping that may have only `keys`. Others are refused, so that a misspelt key is not silently ignored."""
    from mycelium.adapters.local.text import decode

    try:
        with nullcontext(sys.stdin.buffer) if str(path) == "-" else path.open("rb") as file:
            content = file.read(_MAX_BYTES + 1)
        if len(content) > _MAX_BYTES:
            raise Unreadable(f"It has more than {_MAX_BYTES:,} bytes.")
        loaded = _parsed(decode(content))
    except OSError as error:
        remote.fail(f"Cannot read {path}: {error.strerror}.")
    except Unreadable as error:
        remote.fail(f"{path}: {error}")
    if not isinstance(loaded, dict):
        remote.fail(f"{path} must be a mapping with {', '.join(keys)}.")
    if unknown := [key for key in loaded if key not in keys]:
        remote.fail(f"{path} has {' and '.join(map(repr, unknown))}, but may only have {', '.join(keys)}.")
    if missing := [key for key in required if not isinstance(loaded.get(key), list)]:
        remote.fail(f"{path} needs a list of {missing[0]}.")
    return loaded


def _parsed(text: str) -> Any:
    """Parse JSON, or else YAML. A duplicate key is refused, because the parsers would keep only its last value."""
    import jiter
    import yaml

    class Loader(yaml.SafeLoader):
        def compose_mapping_node(self, anchor: Any) -> yaml.MappingNode:
            node, seen = super().compose_mapping_node(anchor), set()
            for key in (key for key, _ in node.value if isinstance(key, yaml.ScalarNode)):
                if key.value in seen:
                    raise Unreadable(f"Line {key.start_mark.line + 1} gives {key.value!r} twice. Is a `-` missing?")
                seen.add(key.value)
            return node

    try:
        return jiter.from_json(text.encode(), catch_duplicate_keys=True)
    except ValueError as as_json:
        try:
            return json.loads(json.dumps(yaml.load(text, Loader), default=str))
        except (yaml.YAMLError, ValueError, TypeError, RecursionError) as as_yaml:
            raise Unreadable(f"It is neither JSON ({as_json}) nor YAML: {as_yaml}") from None
