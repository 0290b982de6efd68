"""Named Cypher, and how guards and steps join into one atomic query."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping
from copy import copy
from functools import cache, lru_cache
from operator import attrgetter
from textwrap import dedent, indent
from typing import Any

from mycelium.graph.labels import LABELS
from mycelium.graph.scoping import restrict

CATALOGUE: dict[str, "Cypher"] = {}

_PARAMETER = re.compile(r"\$(\w+)")
_DELETED = re.compile(r"\bDELETE (\w+(?:, \w+)*)")


class Cypher:
    """A named, constant query; values go in parameters. Avoid Cypher comments: one in a subquery crashes FalkorDB."""

    def __init__(self, name: str, text: str) -> None:
        if name in CATALOGUE:
            raise ValueError(f"Two queries are named {name!r}.")
        self.name = name
        self.text = dedent(text).strip()
        self.parameters = frozenset(_PARAMETER.findall(self.text))
        CATALOGUE[name] = self


class Read(Cypher):
    """A read-only query. It returns only what the caller may see: `scoping.restrict` adds the conditions."""

    def __init__(self, name: str, text: str) -> None:
        super().__init__(name, restrict(text))


class AnyOf(tuple[str, ...]):
    """A value for a filter of a `FilteredRead`, whose condition must then hold for one of these."""


class FilteredRead(Read):
    """A `Read` with optional conditions, which take the place of `{filters}` at the end of a WHERE.

    `$x IS NULL OR n.x = $x` cannot use an index, so the conditions that are not wanted are left out of the query. Each
    is named after the parameter that turns it on. The catalogue has the query with all of them.
    """

    def __init__(self, name: str, text: str, filters: Mapping[str, str]) -> None:
        self._template, self._filters = dedent(text).strip(), filters
        self._with = lru_cache(maxsize=256)(self._variant)
        super().__init__(name, self._text(filters.values()))

    def given(self, values: Mapping[str, Any]) -> tuple[Read, dict[str, Any]]:
        """The query with the filters whose values are not None, and its parameters."""
        conditions, parameters = [], dict(values)
        for name, condition in self._filters.items():
            if isinstance(value := values.get(name), AnyOf):
                each = {f"{name}_{n}": one for n, one in enumerate(value)}
                conditions.append(f"({' OR '.join(condition.replace(f'${name}', f'${new}') for new in each)})")
                parameters |= each
            elif value is not None:
                conditions.append(condition)
        return self._with(*conditions), parameters

    def _text(self, conditions: Iterable[str]) -> str:
        return self._template.replace("{filters}", "".join(f"\n  AND {condition}" for condition in conditions))

    def _variant(self, *conditions: str) -> Read:
        variant = copy(self)
        variant.text = restrict(self._text(conditions))
        variant.parameters = frozenset(_PARAMETER.findall(variant.text))
        return variant


class Unscoped(Cypher):
    """A read with no visibility filter, for the server's own decisions. Check access before showing any of its rows."""


class Guard(Cypher):
    """A precondition: a pattern that must match the expected number of rows, or the transaction writes nothing."""


class ScopedGuard(Guard):
    """A guard with a `Read`'s visibility filter, for rechecking a `Read`: hidden rows would make the counts differ."""

    def __init__(self, name: str, text: str) -> None:
        super().__init__(name, restrict(text))


class Unchanged(Guard):
    """An optimistic lock: a guard that nodes still exist, and that `properties` have the values that were read."""

    def __init__(self, name: str, label: str, *properties: str) -> None:
        same = (f"coalesce(n.{each}, '') = coalesce(row[{n}], '')" for n, each in enumerate(properties, 1))
        super().__init__(name, f"UNWIND $rows AS row MATCH (n:{label} {{id: row[0]}})\nWHERE {' AND '.join(same)}")
        self.row_of = attrgetter("id", *properties)


class Step(Cypher):
    """One part of a write. It sees what earlier steps wrote, and shares no variables with them."""


@lru_cache(maxsize=4096)
def _subquery(part: Cypher, prefix: str, ending: str) -> str:
    body = _PARAMETER.sub(rf"${prefix}_\1", part.text) + ending
    return f"CALL {{\n{indent(body, '  ')}\n}}"


@cache
def _labels_deleted_by(step: Step) -> frozenset[str]:
    """A node that is matched without a label may have any."""
    names = re.findall(r"\w+", " ".join(_DELETED.findall(step.text)))
    nodes = [name for name in names if not re.search(rf"\[{name}[:\]]", step.text)]
    return frozenset(label for node in nodes for label in re.findall(rf"\({node}:(\w+)", step.text) or LABELS)


def _scan_of(labels: Iterable[str], prefix: str) -> str:
    """A subquery that reads one node of each label, to precede a step that deletes such nodes.

    FalkorDB resizes a label's matrix only when that is read. If the graph has grown since, a deleted node stays in it,
    and the next node to get its id appears to have that label too: engine fault 11.
    """
    scans = "\n  WITH count(n) AS seen ".join(f"MATCH (n:{label}) WITH n LIMIT 1" for label in sorted(labels))
    return f"CALL {{\n  {scans}\n  RETURN count(n) AS {prefix}_seen\n}}"


class Transaction:
    """Guards, then steps, sent as one query: all the steps happen, or none.

    Each part is its own subquery, so a step that matches nothing does not stop the later ones. A failed guard leaves no
    row for the steps to run on. That avoids a rollback, which can corrupt the replay of FalkorDB's log.
    """

    def __init__(self, name: str, defaults: Mapping[str, Any] | None = None) -> None:
        """`defaults` are parameters that every guard and step may use without being passed them."""
        self.name = name
        self._defaults = defaults or {}
        self._unchanged: dict[Unchanged, dict[tuple[Any, ...], None]] = defaultdict(dict)
        self._guards: list[tuple[Guard, dict[str, Any], int]] = []
        self._steps: list[tuple[Step, dict[str, Any]]] = []

    def require(self, guard: Guard, rows: int = 1, /, **parameters: Any) -> None:
        """Commit only if `guard` matches exactly `rows` rows."""
        self._guards.append((guard, parameters, rows))

    def assume(self, guard: Unchanged, *records: object) -> None:
        """Commit only if the guarded properties of `records` have not changed since they were read."""
        for record in records:
            self._unchanged[guard][guard.row_of(record)] = None

    def forbid(self, guard: Guard, /, **parameters: Any) -> None:
        self.require(guard, 0, **parameters)

    def do(self, step: Step, /, **parameters: Any) -> None:
        self._steps.append((step, parameters))

    def do_each(self, step: Step, rows: list[Any], /, **parameters: Any) -> None:
        """Add a step that unwinds `$rows`, unless there are none."""
        if rows:
            self.do(step, rows=rows, **parameters)

    def rows_of(self, step: Step) -> list[Any]:
        """The rows that `do_each` has given `step` so far."""
        return [row for each, parameters in self._steps if each is step for row in parameters["rows"]]

    @property
    def is_empty(self) -> bool:
        return not self._steps

    def compile(self) -> tuple[str, dict[str, Any]]:
        lines: list[str] = []
        merged: dict[str, Any] = {}

        def add(part: Cypher, parameters: dict[str, Any], prefix: str, ending: str = "") -> None:
            parameters = {name: value for name, value in self._defaults.items() if name in part.parameters} | parameters
            if part.parameters != parameters.keys() or any(value is None for value in parameters.values()):
                # FalkorDB can clear the wrong property when two are set to null at once, so nulls are refused.
                raise TypeError(f"{part.name} takes {sorted(part.parameters)}, none of them null.")
            merged.update({f"{prefix}_{name}": value for name, value in parameters.items()})
            lines.append(_subquery(part, prefix, ending))

        guards = [*((guard, {"rows": [*rows]}, len(rows)) for guard, rows in self._unchanged.items()), *self._guards]
        counts = [f"g{number}" for number in range(len(guards))]
        for count, (guard, parameters, rows) in zip(counts, guards, strict=True):
            add(guard, parameters, count, f"\nRETURN count(*) AS {count}")
            merged[count] = rows
        if counts:
            lines.append(f"WITH {', '.join(counts)} WHERE {' AND '.join(f'{c} = ${c}' for c in counts)}")
        scanned = frozenset[str]()
        for number, (step, parameters) in enumerate(self._steps):
            if unscanned := _labels_deleted_by(step) - scanned:
                lines.append(_scan_of(unscanned, f"s{number}"))
            add(step, parameters, f"s{number}")
            may_grow = "CREATE" in step.text or "MERGE" in step.text
            scanned = frozenset() if may_grow else scanned | unscanned
        lines.append("RETURN true AS committed")
        return "\n".join(lines), merged
