"""Named Cypher, and how guards and steps join into one atomic query."""

import re
from functools import lru_cache
from textwrap import dedent, indent
from typing import Any

CATALOGUE: dict[str, "Cypher"] = {}

_PARAMETER = re.compile(r"\$(\w+)")


class Cypher:
    """A constant. Whatever varies is a parameter. It holds no comments: one in a subquery crashes the engine."""

    def __init__(self, name: str, text: str) -> None:
        if name in CATALOGUE:
            raise ValueError(f"Two queries are named {name!r}.")
        self.name = name
        self.text = dedent(text).strip()
        self.parameters = frozenset(_PARAMETER.findall(self.text))
        CATALOGUE[name] = self


class Read(Cypher):
    """A whole read-only query. If what it matches can be hidden, it keeps to `$scopes` or to the `$viewer`'s own."""


class Unscoped(Read):
    """A read that sees past every scope, so that the server can decide. Check who may see a row before you show it."""


class Guard(Cypher):
    """A pattern. A transaction goes ahead only if it matches as many rows as the decision assumed."""


class Step(Cypher):
    """One part of a write. It sees what earlier steps wrote, and shares no variables with them."""


@lru_cache(maxsize=4096)
def _subquery(part: Cypher, prefix: str, ending: str) -> str:
    body = _PARAMETER.sub(rf"${prefix}_\1", part.text) + ending
    return f"CALL {{\n{indent(body, '  ')}\n}}"


class Transaction:
    """Guards, then steps, sent as one query: all the steps happen, or none.

    Each part is a subquery of its own, so a step that matches nothing cannot cut off those after it.
    A failed guard leaves no row for the steps to run on; nothing is ever refused by a rollback.
    """

    def __init__(self, name: str) -> None:
        self.name = name
        self._guards: list[tuple[Guard, dict[str, Any], int]] = []
        self._steps: list[tuple[Step, dict[str, Any]]] = []

    def require(self, guard: Guard, rows: int = 1, /, **parameters: Any) -> None:
        self._guards.append((guard, parameters, rows))

    def forbid(self, guard: Guard, /, **parameters: Any) -> None:
        self.require(guard, 0, **parameters)

    def do(self, step: Step, /, **parameters: Any) -> None:
        self._steps.append((step, parameters))

    def do_each(self, step: Step, rows: list[Any], /, **parameters: Any) -> None:
        """Add a step that unwinds `$rows`, unless there are none."""
        if rows:
            self.do(step, rows=rows, **parameters)

    @property
    def is_empty(self) -> bool:
        return not self._steps

    def compile(self) -> tuple[str, dict[str, Any]]:
        lines: list[str] = []
        merged: dict[str, Any] = {}

        def add(part: Cypher, parameters: dict[str, Any], prefix: str, ending: str = "") -> None:
            if part.parameters != parameters.keys() or any(value is None for value in parameters.values()):
                # Writing two nulls at once can clear the wrong property, so a write takes none.
                raise TypeError(f"{part.name} takes {sorted(part.parameters)}, none of them null.")
            merged.update({f"{prefix}_{name}": value for name, value in parameters.items()})
            lines.append(_subquery(part, prefix, ending))

        counts = [f"g{number}" for number in range(len(self._guards))]
        for count, (guard, parameters, rows) in zip(counts, self._guards, strict=True):
            add(guard, parameters, count, f"\nRETURN count(*) AS {count}")
            merged[count] = rows
        if counts:
            lines.append(f"WITH {', '.join(counts)} WHERE {' AND '.join(f'{c} = ${c}' for c in counts)}")
        for number, (step, parameters) in enumerate(self._steps):
            add(step, parameters, f"s{number}")
        lines.append("RETURN true AS committed")
        return "\n".join(lines), merged
