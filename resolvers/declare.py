"""How root fields are declared. A mutation hands its input to the gate, and its payload follows the ids that return."""

from functools import cache
from typing import Annotated, Any

import strawberry
from strawberry.utils.str_converters import to_snake_case

from mycelium import gate
from mycelium.schema.context import Fetch, Info
from mycelium.schema.fields import argument, field


def of_caller(description: str) -> Any:
    def resolve(info: Info) -> Any:
        return info.context.caller

    return field(description, resolver=resolve)


def by_id(fetch: Fetch, noun: str) -> Any:
    async def resolve(info: Info, id: Annotated[strawberry.ID, argument(f"The {noun}'s id.")]) -> Any:
        return await info.context.load(fetch, id)

    return field(f"One {noun}; null if there is none that you may see.", resolver=resolve)


def arrives_raw(*input_types: Any) -> None:
    """Have these inputs reach a resolver as the gate takes them.

    Strawberry would build a dataclass for each item first, which takes seconds for a list that is far over its limit.
    """
    for each in input_types:
        each.__strawberry_definition__.from_input = lambda _type, value, _context: _raw(value)


_python_name = cache(to_snake_case)


def _raw(value: Any) -> Any:
    """Dictionaries and lists, where null means left out."""
    if isinstance(value, dict):
        return {_python_name(name): _raw(item) for name, item in value.items() if item is not None}
    return [_raw(item) for item in value] if isinstance(value, list) else value


def write(mutation: gate.Mutation[Any], input_type: type, description: str, *, by_operator: bool = False) -> Any:
    async def resolve(info: Info, input: Any) -> Any:
        context = info.context
        if by_operator:
            return await mutation(await context.connection.registry.operator(context.connection.key), input)
        caller = await context.caller_for_write()
        written = await mutation(caller, input)
        if written.altered_own_scopes:
            await context.authenticate()
        return written

    arrives_raw(input_type)
    resolve.__annotations__["input"] = Annotated[input_type, argument("What to write.")]
    return field(description, name=mutation.name, resolver=resolve)
