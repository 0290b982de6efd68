"""Works out which ids a change touched, from its input, its result and its writes, so that no mutation lists them."""

import re
from collections.abc import Iterable, Iterator, Mapping

from mycelium.common.ids import is_id
from mycelium.graph import Record
from mycelium.graph.labels import LABELS

# Nodes that exist only as part of another one, which stands for them. One write can make thousands.
_PARTS = {"activity", "anchor", "event", "file", "notification", "phrasing", "revision", "version", "wording"}
# An id starts with its node's label, or a word of it. Stored text that only looks like an id has no such start.
_LABEL_WORDS = {word.lower() for label in LABELS for word in (label, *re.findall("[A-Z][a-z]+", label))}
_KINDS = (_LABEL_WORDS | {"export", "restore"}) - _PARTS


class Targets:
    def __init__(self) -> None:
        self._named: dict[str, None] = {}
        self._in_result: list[str] = []
        self._text: set[str] = set()

    def name(self, ids: Iterable[str]) -> None:
        """Add ids that the caller knows, such as those in the input."""
        self._named.update(dict.fromkeys(id for id in ids if self._counts(id)))

    def add_result(self, result: Mapping[str, object]) -> None:
        """The caller knows a result's single ids. Its lists may have hidden ones, which the payload leaves out."""
        self.name(value for value in result.values() if isinstance(value, str))
        self._in_result = list(ids_in(result))

    def exclude_text(self, text: str) -> None:
        """Ignore an id that is only text in the input, so that nobody can forge a target."""
        if is_id(text):
            self._text.add(text)

    @property
    def named(self) -> list[str]:
        return list(self._named)

    def also_written(self, parameters: Iterable[Mapping[str, object]], caller_id: str) -> list[str]:
        """The other ids in the result and the steps' parameters. The caller's own is left out: most writes have it."""
        found = dict.fromkeys([*self._in_result, *ids_in(list(parameters))])
        return [id for id in found if id not in self._named and id != caller_id and self._counts(id)]

    def _counts(self, id: str) -> bool:
        return is_id(id) and id.partition("_")[0] in _KINDS and id not in self._text


def ids_in(value: object) -> Iterator[str]:
    """The ids in a nested value. A node to store, as a record or a map, gives its own id and not those it refers to."""
    if isinstance(value, str):
        if is_id(value):
            yield value
    elif isinstance(value, Record):
        yield value.id
    elif isinstance(value, Mapping):
        is_node = "id" in value and "created_at" in value
        for item in [value["id"]] if is_node else (item for key, item in value.items() if key != "scope"):
            yield from ids_in(item)
    elif isinstance(value, list | tuple) and value and not isinstance(value[0], int | float):  # Skips vectors.
        for item in value:
            yield from ids_in(item)
