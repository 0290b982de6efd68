import pytest
from graphql import GraphQLObjectType, build_schema, get_named_type, get_nullable_type, is_leaf_type, is_list_type

from tests.support.generated import GENERATED, ROOT

SDL = build_schema((ROOT / "schema/schema.graphql").read_text())


@pytest.mark.parametrize("path", GENERATED)
def test_generated_files_are_current(path):
    assert (ROOT / path).read_text() == GENERATED[path](), "Run `make generate`."


def test_everything_is_described():
    types = [kind for name, kind in SDL.type_map.items() if not name.startswith("__")]
    fields = {f"{kind}.{name}": field for kind in types for name, field in getattr(kind, "fields", {}).items()}
    arguments = {
        f"{at}({name})": arg for at, field in fields.items() for name, arg in getattr(field, "args", {}).items()
    }
    everything = {kind.name: kind for kind in types} | fields | arguments
    assert [name for name, part in everything.items() if not part.description] == []


def least(kind):
    """The smallest literal of an input type."""
    kind = get_nullable_type(kind)
    if is_list_type(kind):
        return "[]"
    if hasattr(kind, "fields"):
        return "{" + required(kind.fields) + "}"
    if hasattr(kind, "values"):
        return next(iter(kind.values))
    return {"Int": "1", "Float": "1", "Boolean": "true"}.get(kind.name, '"x"')


def required(fields):
    return ", ".join(f"{name}: {least(f.type)}" for name, f in fields.items() if str(f.type).endswith("!"))


def calls(root: GraphQLObjectType):
    for name, field in root.fields.items():
        arguments = required(field.args)
        selection = "" if is_leaf_type(get_named_type(field.type)) else "{ __typename }"
        yield f"{root.name.lower()} {{ {name}{arguments and f'({arguments})'} {selection} }}"


async def test_no_field_answers_without_a_key(operator):
    for document in [*calls(SDL.query_type), *calls(SDL.mutation_type)]:
        errors = (await operator.with_key("").request(document)).errors
        assert [error["extensions"]["code"] for error in errors] == ["UNAUTHENTICATED"], document
