"""Shortcuts through GraphQL execution. A recall with its full detail has some 300 fields, nearly all of them plain.

The library builds arguments and an `Info` for each field, and walks its type. Most fields need none of that.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from typing import Any

from graphql import GraphQLField, GraphQLLeafType, GraphQLList, GraphQLNonNull, GraphQLObjectType, get_nullable_type
from strawberry.schema.schema_converter import GraphQLCoreConverter

from mycelium.resolvers.execution.closing import ClosingExecutor
from mycelium.schema.fields import DIRECT, Answer


@dataclass(frozen=True, slots=True)
class _Shortcut:
    answer: Answer
    serialise: Callable[[Any], Any] | None
    nullable: bool
    is_list: bool


@dataclass(slots=True)
class _Answered:
    """Takes the parent's place when the library has to finish a field. An exception is reported as if raised."""

    value: Any


@cache
def _shortcuts(kind: GraphQLObjectType) -> dict[str, _Shortcut]:
    return {name: shortcut for name, field in kind.fields.items() if (shortcut := _shortcut(field))}


def _shortcut(field: GraphQLField) -> _Shortcut | None:
    declared = field.extensions.get(GraphQLCoreConverter.DEFINITION_BACKREF)
    if not declared or not (declared.is_basic_field or DIRECT in declared.metadata):
        return None
    name, inner, resolve = declared.python_name, get_nullable_type(field.type), field.resolve
    assert resolve
    field.resolve = lambda parent, info: parent.value if type(parent) is _Answered else resolve(parent, info)
    return _Shortcut(
        declared.metadata.get(DIRECT) or (lambda parent, _: getattr(parent, name)),
        inner.coerce_output_value if isinstance(inner, GraphQLLeafType) else None,
        nullable=not isinstance(field.type, GraphQLNonNull),
        is_list=isinstance(inner, GraphQLList),
    )


class Executor(ClosingExecutor):
    def execute_fields(self, parent_type: GraphQLObjectType, parent: Any, path: Any, fields: Any, position: Any) -> Any:
        """Leaves, nulls and empty lists are done here, and the library does the rest."""
        shortcuts, context = _shortcuts(parent_type), self.context_value
        results: dict[str, Any] = dict.fromkeys(fields)
        rest = {}
        answered: dict[str, _Answered] = {}
        for key, details in fields.items():
            if shortcut := shortcuts.get(details[0].node.name.value):
                try:
                    value = shortcut.answer(parent, context)
                    if value is None:
                        if shortcut.nullable:
                            continue
                    elif self.is_awaitable(value):
                        pass
                    elif shortcut.serialise:
                        results[key] = shortcut.serialise(value)
                        continue
                    elif shortcut.is_list and value in ((), []):
                        results[key] = []
                        continue
                except Exception as error:
                    value = error
                answered[key] = _Answered(value)
            rest[key] = details
        if not rest:
            return results
        done = super().execute_fields(parent_type, _Partly(parent, answered), path, rest, position)
        return _joined(results, done) if self.is_awaitable(done) else results | done  # type: ignore[operator]

    def execute_field(self, parent_type: GraphQLObjectType, parent: Any, details: Any, path: Any, position: Any) -> Any:
        if type(parent) is _Partly:
            parent = parent.answered.get(path.key, parent.parent)
        return super().execute_field(parent_type, parent, details, path, position)


@dataclass(slots=True)
class _Partly:
    parent: Any
    answered: dict[str, _Answered]


async def _joined(results: dict[str, Any], pending: Any) -> Any:
    return results | await pending
