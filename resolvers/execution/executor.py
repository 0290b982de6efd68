"""A graphql-core executor that fills in plain fields by itself.

Most of a response is attributes of records, nulls and empty lists, and the general path costs each of them some twenty
function calls. Here a selection is planned once for its document. Whatever is not plain, and every error, takes the
general path, so the result is the same. `tests/api/test_executor.py` compares the two.
"""

import math
import weakref
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from operator import attrgetter
from typing import Any

from graphql import (
    GraphQLBoolean,
    GraphQLField,
    GraphQLFloat,
    GraphQLID,
    GraphQLList,
    GraphQLNonNull,
    GraphQLObjectType,
    GraphQLSchema,
    GraphQLString,
    OperationDefinitionNode,
    Undefined,
    get_named_type,
    is_leaf_type,
)
from graphql.execution.collect_fields import FieldDetailsList, GroupedFieldSet
from graphql.pyutils import Path
from strawberry.schema.schema import StrawberryGraphQLCoreExecutionContext

from mycelium.schema.fields import SHORTCUT, Shortcut

_CHARACTERS_PER_FIELD = 3
"""Bounds the plans that are kept by the document's length, because fragments can multiply its fields."""
_GENERAL: Any = object()
"""Stands for a value that takes the general path."""

_Convert = Callable[[Any], Any]


@dataclass(frozen=True, slots=True)
class _Plan:
    """How to answer one selection on one type."""

    blank: dict[str, Any]
    """Every key of the response, in order."""
    plain: list[tuple[str, _Convert, _Convert]]
    """For each key that may be plain: how to read its value from the record, and how to convert that."""
    fields: GroupedFieldSet


@dataclass(slots=True)
class _Kept:
    """The plans of one document."""

    plans: dict[Any, _Plan]
    room: int
    """For how many more fields."""


_kept: dict[int, _Kept] = {}
"""By the `id` of a document's source, for as long as that document is cached."""


class Executor(StrawberryGraphQLCoreExecutionContext):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self._kept = _kept_for(self.operation)
        self._plans = self._kept.plans.copy()

    def collect_and_execute_subfields(
        self, return_type: GraphQLObjectType, field_details_list: FieldDetailsList, path: Path, result: Any, _: Any
    ) -> Any:
        plan = self._plan(return_type, field_details_list)
        values = plan.blank.copy()
        for key, read, convert in plan.plain:
            try:
                values[key] = convert(read(result))
            except Exception:
                continue  # The general path meets the same error, and reports it.
        if not (others := {key: plan.fields[key] for key, value in values.items() if value is _GENERAL}):
            return values
        resolved: Any = self.execute_fields(return_type, result, path, others, None)
        return values | resolved if isinstance(resolved, dict) else self._merged(values, resolved)

    def _plan(self, parent: GraphQLObjectType, details: FieldDetailsList) -> _Plan:
        place = (parent, *[id(each.node) for each in details])
        if (plan := self._plans.get(place)) is None:
            plan = self._plans[place] = _make_plan(parent, self.collect_subfields(parent, details).grouped_field_set)
            if (size := sum(map(len, plan.fields.values())) + len(details)) <= self._kept.room:
                self._kept.plans[place], self._kept.room = plan, self._kept.room - size
        return plan

    @staticmethod
    async def _merged(values: dict[str, Any], resolving: Awaitable[dict[str, Any]]) -> dict[str, Any]:
        return values | await resolving


def _kept_for(operation: OperationDefinitionNode) -> _Kept:
    """Nothing is kept if variables can choose fields, with `@skip` or `@include`."""
    if not operation.loc or "@" in operation.loc.source.body:
        return _Kept({}, room=0)
    if (key := id(source := operation.loc.source)) not in _kept:
        _kept[key] = _Kept({}, room=len(source.body) // _CHARACTERS_PER_FIELD)
        weakref.finalize(operation, _kept.pop, key)  # Not on the source, which the plans keep alive.
    return _kept[key]


def _make_plan(parent: GraphQLObjectType, fields: GroupedFieldSet) -> _Plan:
    blank = dict.fromkeys(fields, _GENERAL)
    plain: list[Any] = []
    for key, details in fields.items():
        if (name := details[0].node.name.value) == "__typename":
            blank[key] = parent.name
        elif reader := parent.fields[name].extensions.get(SHORTCUT) if name in parent.fields else None:
            plain.append((key, *reader))
    return _Plan(blank, plain, fields)


def add_shortcuts(schema: GraphQLSchema) -> None:
    """Mark the fields that may be plain, and have those from `schema/fields.py` skip Strawberry's wrappers."""
    for kind in schema.type_map.values():
        for field in kind.fields.values() if isinstance(kind, GraphQLObjectType) else ():
            if declared := field.extensions.get("strawberry-definition"):
                _add_shortcut(field, declared)


def _add_shortcut(field: GraphQLField, declared: Any) -> None:
    shortcut: Shortcut | None = declared.metadata.get(SHORTCUT)
    if shortcut:
        field.resolve = shortcut.resolve
    # An object's getter would run here and again on the general path, so only the cheap ones are tried.
    if shortcut and (shortcut.reads_ids or is_leaf_type(get_named_type(field.type))):
        field.extensions[SHORTCUT] = (shortcut.read, _converter(field.type, of_ids=shortcut.reads_ids))
    elif declared.is_basic_field and not field.subscribe:
        field.extensions[SHORTCUT] = (attrgetter(declared.python_name), _converter(field.type, of_ids=False))


def _converter(kind: Any, *, of_ids: bool) -> _Convert:
    """A function that gives a value's form in the response, or `_GENERAL`. Of ids, only their absence is plain."""
    if not isinstance(kind, GraphQLNonNull):
        present = _converter(GraphQLNonNull(kind), of_ids=of_ids)
        return lambda value: None if value is None else present(value)
    kind = kind.of_type
    if isinstance(kind, GraphQLList):
        return _list_converter(_converter(kind.of_type, of_ids=of_ids))
    if of_ids or not is_leaf_type(kind):
        return lambda _: _GENERAL
    if kind in (GraphQLString, GraphQLID):
        return lambda value: value if type(value) is str else _GENERAL
    if kind is GraphQLBoolean:
        return lambda value: value if type(value) is bool else _GENERAL
    if kind is GraphQLFloat:
        return lambda value: value if type(value) is float and math.isfinite(value) else _coerced(kind, value)
    return lambda value: _coerced(kind, value)


def _list_converter(convert: _Convert) -> _Convert:
    def convert_all(values: Any) -> Any:
        if type(values) not in (list, tuple):
            return _GENERAL
        converted = list(map(convert, values))
        return _GENERAL if _GENERAL in converted else converted

    return convert_all


def _coerced(kind: Any, value: Any) -> Any:
    if value is None or isinstance(value, Exception):
        return _GENERAL
    coerced = kind.coerce_output_value(value)
    return _GENERAL if coerced is None or coerced is Undefined else coerced
