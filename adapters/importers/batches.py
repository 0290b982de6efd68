"""How much of an import goes into one write."""

from collections.abc import Iterator, Sequence
from typing import Any

from pydantic.alias_generators import to_camel

from mycelium import limits

BATCH_ITEMS = 10
"""Every recall in the org waits while a batch is indexed, which takes about a millisecond for each memory."""

_NAMING = ("externalId", "supersedesExternalIds", "buildsOnExternalIds")


def batches(memories: Sequence[Any]) -> Iterator[Sequence[Any]]:
    """What fits one batch stays one. More is cut small, but never between an item and a later one that it names."""
    if len(memories) > limits.IMPORT_BATCH:
        for start in range(0, len(memories), limits.IMPORT_BATCH):
            yield from _cut(memories[start : start + limits.IMPORT_BATCH])
    elif memories:
        yield memories


def _cut(memories: Sequence[Any]) -> Iterator[Sequence[Any]]:
    last = {id: n for n, memory in enumerate(memories) for id in _ids(memory, _NAMING[:1])}
    start = reach = 0
    for n, memory in enumerate(memories):
        reach = max(reach, n, *(last.get(id, n) for id in _ids(memory, _NAMING)))
        if reach == n and (n + 1 - start >= BATCH_ITEMS or n + 1 == len(memories)):
            yield memories[start : n + 1]
            start = n + 1


def _ids(memory: object, fields: Sequence[str]) -> Iterator[str]:
    """The item may have any shape. It is the server that checks it."""
    for key, value in memory.items() if isinstance(memory, dict) else ():
        if to_camel(key) in fields:
            yield from (str(id).strip() for id in (value if isinstance(value, list) else [value]))
