"""Generates a client method for each root field, named in snake case. A subscription's name starts with `follow_`.

Required arguments are positional, in the SDL's order. The others are keywords, with the SDL's defaults. A mutation
takes its input's fields. It returns its payload's one field, the receipt if there is none, or else a model of them all.
"""

import re
from collections.abc import Iterator, Mapping
from typing import Any

from graphql import (
    GraphQLArgument,
    GraphQLField,
    GraphQLInputField,
    GraphQLSchema,
    get_named_type,
    is_non_null_type,
    value_from_ast_untyped,
)

from tools.client_generator.inputs import Inputs
from tools.client_generator.models import Models
from tools.client_generator.overrides import MethodOverride, Overrides, require_known
from tools.client_generator.source import FOLDER, GeneratorError, block, docstring, not_none, or_none, snake_case

Arguments = Mapping[str, GraphQLArgument | GraphQLInputField]


class Methods:
    def __init__(self, schema: GraphQLSchema, overrides: Overrides, inputs: Inputs, models: Models) -> None:
        self._schema, self._overrides, self._inputs, self._models = schema, overrides, inputs, models
        self.operations: list[str] = []
        paths = self._paths_by_name()
        for path in overrides.skipped:
            self._fields_along(path)  # Raises if there is no such field.
        require_known("[methods]", overrides.methods, paths, "method")
        require_known("[positional]", overrides.positional, paths, "method")
        require_known("[payloads]", overrides.payloads, schema.type_map, "type of the schema")
        methods = [self._method(name, path) for name, path in sorted(paths.items())]
        self.source = block("class Methods(Connection)", docstring("The generated part of `Client`."), *methods)

    def _paths_by_name(self) -> dict[str, str]:
        """Map each method's name to the path of its field, such as `Query.brain.experts`."""
        transport = re.findall(r"(?:def |self\.)(\w+)", (FOLDER.parent / "connection.py").read_text("utf-8"))
        paths: dict[str, str] = {}
        for path in dict.fromkeys([*self._overrides.names, *self._root_paths()]):
            prefix = "follow_" if path.startswith("Subscription.") else ""
            name = self._overrides.names.get(path) or prefix + snake_case(path.rpartition(".")[2])
            if name in paths or name in transport:
                raise GeneratorError(f"{path} and {paths.get(name, 'Connection')} both have `{name}`. Add to [names].")
            paths[name] = path
        return paths

    def _root_paths(self) -> Iterator[str]:
        without_method = {*self._overrides.namespaces, *self._overrides.skipped}
        for parent in ["Query", "Mutation", "Subscription", *self._overrides.namespaces]:
            fields = self._fields_along(parent)
            kind = [*fields.values()][-1].type if fields else self._schema.type_map[parent]
            yield from (path for name in _fields(kind) if (path := f"{parent}.{name}") not in without_method)

    def _fields_along(self, path: str) -> dict[str, GraphQLField]:
        root, *names = path.split(".")
        require_known(path, [root], ["Query", "Mutation", "Subscription"], "root type")
        kind, fields = self._schema.type_map[root], {}
        for name in names:
            require_known(path, [name], _fields(kind), f"field of {kind}")
            fields[name] = _fields(kind)[name]
            kind = get_named_type(fields[name].type)
        return fields

    def _method(self, name: str, path: str) -> str:
        keyword, fields = path.partition(".")[0].lower(), self._fields_along(path)
        override = self._overrides.methods.get(name) or MethodOverride()
        field_name, field = [*fields.items()][-1]
        arguments: Arguments
        notes = [field.description]
        if keyword == "mutation":
            arguments = _input_fields(field_name, field)
            notes.append(get_named_type(field.args["input"].type).description)
            result, returned = self._payload_result(name, field, override)
            operation = f"mutation({field_name!r}, {result}, {returned!r})"
        else:
            arguments = {key: argument for each in fields.values() for key, argument in each.args.items()}
            result = self._models.annotation(field.type, override.model, counted=override.counted)
            if not all(is_non_null_type(each.type) for each in fields.values()):
                result = or_none(result)
            declared = {step: {key: str(arg.type) for key, arg in each.args.items()} for step, each in fields.items()}
            operation = f"Operation({keyword!r}, {declared}, {result})"

        constant = name.strip("_").upper()
        self.operations.append(f"{constant}: Operation[{result}] = {operation}")
        call = ", ".join([f"operations.{constant}", *(f"{snake_case(key)}={snake_case(key)}" for key in arguments)])
        body = f"return await self._run({call})"
        if keyword == "subscription":
            result = f"AsyncGenerator[{result}, None]"
            body = block(
                f"async with self._following({call}) as _stream", block("async for _item in _stream", "yield _item")
            )
            if "after" in arguments:
                require_known(f"Resuming {path}", ["cursor"], _fields(field.type), "field of its result")
                notes.append("It reconnects after an outage of any length, and resumes after the last item yielded.")

        parameters = self._parameters(name, arguments, override)
        described = {snake_case(key): arguments[key].description for key in parameters if key in arguments}
        head = f"async def {name}({', '.join(['self', *parameters.values()])}) -> {result}"
        return block(head, docstring(*notes, heading="Args", items=described), body)

    def _payload_result(self, name: str, field: GraphQLField, override: MethodOverride) -> tuple[str, str | None]:
        """Return the result's annotation and the payload field to return, or None for the whole payload."""
        payload, fields = get_named_type(field.type).name, _fields(field.type)
        returned = override.returns or self._overrides.payloads.get(payload)
        if not returned:
            others = [each for each in fields if each != "receipt"]
            if len(others) > 1:
                return not_none(self._models.annotation(field.type, override.model)), None
            returned = others[0] if others else "receipt"
        require_known(f"The result of {name}", [returned], fields, f"field of {payload}")
        # The field is null only when the write is rejected, and then the method raises.
        result = not_none(self._models.annotation(fields[returned].type, override.model))
        return or_none(result) if override.may_return_none else result, returned

    def _parameters(self, name: str, arguments: Arguments, override: MethodOverride) -> dict[str, str]:
        """Return the source of each parameter in signature order, keyed by GraphQL argument name."""
        defaults = {key: _default(each) for key, each in arguments.items() if not _is_required(each)}
        defaults |= override.defaults
        positional = self._overrides.positional.get(name, [key for key in arguments if key not in defaults])
        require_known(name, [*positional, *override.defaults, *override.accepts_none], arguments, "argument")
        keywords = [key for key in arguments if key not in positional]

        parameters = {}
        for position, key in enumerate([*positional, *keywords]):
            if position == len(positional):
                parameters["*"] = "*"
            hint = self._inputs.annotation(arguments[key].type)
            if key in override.accepts_none or defaults.get(key, ...) is None:
                hint = or_none(hint)
            # Python allows no default before a required positional parameter.
            has_default = all(each in defaults for each in [key, *positional[position:]])
            parameters[key] = f"{snake_case(key)}: {hint}" + (f" = {defaults[key]!r}" if has_default else "")
        return parameters


def _fields(kind: Any) -> dict[str, Any]:
    return getattr(get_named_type(kind), "fields", {})


def _input_fields(name: str, field: GraphQLField) -> Arguments:
    expected = f"{name[0].upper()}{name[1:]}Input!"
    if {key: str(each.type) for key, each in field.args.items()} != {"input": expected}:
        raise GeneratorError(f"The mutation {name} must take one argument, `input: {expected}`.")
    if "receipt" not in _fields(field.type):
        raise GeneratorError(f"The payload of {name} must have a `receipt`.")
    return _fields(field.args["input"].type)


def _is_required(argument: GraphQLArgument | GraphQLInputField) -> bool:
    return is_non_null_type(argument.type) and not (argument.ast_node and argument.ast_node.default_value)


def _default(argument: GraphQLArgument | GraphQLInputField) -> object:
    """The SDL's default if it is a scalar, or else None. The client omits None, so the server applies the default."""
    node = argument.ast_node and argument.ast_node.default_value
    value = value_from_ast_untyped(node) if node and get_named_type(argument.type).name != "DateTime" else None
    return value if isinstance(value, bool | int | float | str) else None
