"""Estimates a query's cost before it runs: about how many values it would return if every page were full."""

from collections import Counter
from collections.abc import Iterator, Mapping
from functools import lru_cache
from typing import Any

from graphql import (
    DocumentNode,
    FieldNode,
    FragmentDefinitionNode,
    FragmentSpreadNode,
    GraphQLSchema,
    IntValueNode,
    SelectionSetNode,
    VariableNode,
    get_named_type,
    get_nullable_type,
    get_operation_ast,
    is_abstract_type,
    is_list_type,
    is_object_type,
)

from mycelium.common import limits
from mycelium.resolvers.execution.introspection import CHARACTERS_PER_VALUE, ROOTS, Introspection

UNPAGED_ITEMS = 2
"""The assumed length of a list without `first`. `Context.load_all` stops a query whose lists are far longer."""

_PAGES = ("nodes", "edges", "hits")


class Costs:
    """Estimates and caches the cost of each operation in a valid document, given the page sizes in its variables.

    Introspection is measured only up to `limit`, so a cost above that may be an underestimate.
    """

    def __init__(self, schema: GraphQLSchema, document: DocumentNode, limit: int = limits.QUERY_COST) -> None:
        self._schema, self._document, self._limit = schema, document, limit
        declared = (getattr(each, "variable_definitions", None) or () for each in document.definitions)
        self._names = list({variable.variable.name.value for variables in declared for variable in variables})
        self._cached = lru_cache(maxsize=16)(self._estimate)

    def for_operation(self, operation_name: str | None, variables: Mapping[str, Any] | None) -> int:
        given = variables or {}
        numbers = tuple((name, _page(given[name])) for name in self._names if isinstance(given.get(name), int | float))
        return self._cached(operation_name, numbers)

    def _estimate(self, operation_name: str | None, numbers: tuple[tuple[str, float], ...]) -> int:
        operation = get_operation_ast(self._document, operation_name)
        assert operation
        defaults = {
            each.variable.name.value: float(each.default_value.value)
            for each in operation.variable_definitions or ()
            if isinstance(each.default_value, IntValueNode)
        }
        walk = _Walk(self._schema, self._document, defaults | dict(numbers), self._limit)
        return walk.selection(self._schema.get_root_type(operation.operation), operation.selection_set, None)


class _Walk:
    def __init__(self, schema: GraphQLSchema, document: DocumentNode, variables: dict[str, float], limit: int) -> None:
        self._schema, self._variables = schema, variables
        self._fragments = {d.name.value: d for d in document.definitions if isinstance(d, FragmentDefinitionNode)}
        self._introspection = Introspection(schema, self._fragments, limit)
        self._known: dict[tuple[int, int | None], int] = {}
        """Each field's cost, cached because fragments can reach one field by exponentially many paths."""

    def selection(self, kind: Any, selections: SelectionSetNode, page: int | None) -> int:
        costs = Counter[Any]()
        for parent, node in self._fields(kind, selections, set()):
            if (place := (id(node), page)) not in self._known:
                long_alias = len(node.alias.value) // CHARACTERS_PER_VALUE if node.alias else 0
                self._known[place] = self._field(parent, node, page) + long_alias
            costs[parent if is_abstract_type(kind) and is_object_type(parent) else None] += self._known[place]
        return costs.pop(None, 0) + max(costs.values(), default=0)  # An item has one type, so take the costliest.

    def _fields(self, kind: Any, selections: SelectionSetNode, spread: set[str]) -> Iterator[tuple[Any, FieldNode]]:
        node: Any
        for node in selections.selections:
            if isinstance(node, FieldNode):
                yield kind, node
                continue
            if isinstance(node, FragmentSpreadNode):
                if node.name.value in spread:
                    continue
                spread.add(node.name.value)
                node = self._fragments[node.name.value]
            inner = self._schema.get_type(node.type_condition.name.value) if node.type_condition else kind
            yield from self._fields(inner, node.selection_set, spread)

    def _field(self, parent: Any, node: FieldNode, page: int | None) -> int:
        if not node.selection_set:
            return 1
        if node.name.value in ROOTS:
            return self._introspection.cost(node)
        field = self._schema.get_field(parent, node.name.value)
        assert field
        first = self._first(field, node)
        if not is_list_type(get_nullable_type(field.type)):
            return 1 + self.selection(get_named_type(field.type), node.selection_set, first)
        items = first or (page if node.name.value in _PAGES else None) or UNPAGED_ITEMS
        return 1 + items * self.selection(get_named_type(field.type), node.selection_set, None)

    def _first(self, field: Any, node: FieldNode) -> int | None:
        if "ids" in field.args:  # `nodes` returns an item for each id.
            return limits.LIST_ITEMS
        if not (argument := field.args.get("first")):
            return None
        first = argument.default_value if argument.default is None else argument.default.value
        match next((each.value for each in node.arguments or () if each.name.value == "first"), None):
            case IntValueNode(value=digits):
                first = int(digits)
            case VariableNode(name=name):
                first = self._variables.get(name.value, first)
        return _page(first)


def _page(first: float) -> int:
    """Clamp `first` to the allowed page sizes. The field itself then reports a value out of range, more clearly."""
    return int(max(1, min(first, limits.PAGE_SIZE)))
