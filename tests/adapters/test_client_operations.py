"""Every method of the client, called with every argument, against the committed schema."""

import inspect
import json
from collections.abc import Iterable, Sequence
from contextlib import aclosing
from datetime import UTC, datetime
from functools import cache
from pathlib import Path
from types import UnionType
from typing import Literal, Union, get_args, get_origin, get_type_hints, is_typeddict

import graphql
import pytest

from mycelium.adapters import client as api
from mycelium.adapters.client.connection import Connection
from mycelium.adapters.client.generated.operations import REMEMBER

SCHEMA = graphql.build_schema((Path(__file__).parents[2] / "schema/schema.graphql").read_text("utf-8"))
LATER_SCHEMA = graphql.extend_schema(
    SCHEMA,
    graphql.parse(
        "type Novel implements InboxEvent & Node { id: ID! cursor: String! at: DateTime! brief: String! news: Int }"
        + "".join(
            f" extend enum {name} {{ NOVEL }}"
            for name, kind in SCHEMA.type_map.items()
            if graphql.is_enum_type(kind) and not name.startswith("__")
        )
    ),
)
METHODS = sorted(set(dir(api.Client)) - set(dir(Connection)) - {"directory"})  # It takes GraphQL, as `execute` does.
NOW = datetime(2026, 1, 2, tzinfo=UTC)
SCALARS = {"Int": 1, "Float": 0.5, "Boolean": True, "DateTime": NOW.isoformat()}


def argument(name, annotation):
    if get_origin(annotation) is Literal:
        return get_args(annotation)[0]
    if get_origin(annotation) in (UnionType, Union):
        return argument(name, get_args(annotation)[0])
    if get_origin(annotation) in (Sequence, Iterable):
        return [argument(name, get_args(annotation)[0])]
    if is_typeddict(annotation):
        return {key: argument(key, hint) for key, hint in get_type_hints(annotation).items()}
    return {str: name, int: 1, float: 0.5, bool: True, datetime: NOW}[annotation]


def value_of(kind, *, nulls):
    """A value of a GraphQL type. With `nulls`, every scalar that may be null is."""
    if nulls and graphql.is_leaf_type(kind):
        return None
    kind = graphql.get_nullable_type(kind)
    if graphql.is_list_type(kind):
        return [value_of(kind.of_type, nulls=nulls)]
    if graphql.is_enum_type(kind):
        return list(kind.values)[-1]
    return SCALARS.get(kind.name, "text") if graphql.is_scalar_type(kind) else {}


@cache
def validated(schema, document):
    parsed = graphql.parse(document)
    assert graphql.validate(schema, parsed) == []
    return parsed


class SchemaClient(api.Client):
    """Validates what it would send, and answers with values that the schema allows."""

    schema = SCHEMA
    event_type = "ChangeAnnounced"
    nulls = False

    async def execute(self, document, variables=None):
        self.document = validated(self.schema, document)
        self.variables = json.dumps(variables, default=datetime.isoformat)
        result = graphql.execute_sync(
            self.schema,
            self.document,
            variable_values=json.loads(self.variables),
            field_resolver=self.resolve,
            type_resolver=lambda *_: self.event_type,
        )
        assert result.errors is None
        return result.data

    async def subscribe(self, document, variables=None):
        yield await self.execute(document, variables)

    def resolve(self, _, info, **arguments):
        # An accepted write fills all of its payload.
        return value_of(info.return_type, nulls=self.nulls and not info.parent_type.name.endswith("Payload"))

    async def call(self, name, *, optional=True):
        method = getattr(self, name)
        self.arguments = {
            parameter.name: argument(parameter.name, parameter.annotation)
            for parameter in inspect.signature(method).parameters.values()
            if optional or parameter.default is parameter.empty
        }
        if inspect.isasyncgenfunction(method):
            async with aclosing(method(**self.arguments)) as stream:
                return await anext(stream)
        return await method(**self.arguments)


@pytest.fixture
async def offline():
    async with SchemaClient("http://localhost", "") as client:
        yield client


@pytest.mark.parametrize("name", METHODS)
async def test_every_argument_is_sent_and_valid(offline, name):
    assert await offline.call(name) is not None
    sent = json.loads(offline.variables)
    assert {key.lower() for key in sent.get("input", sent)} == {key.replace("_", "") for key in offline.arguments}


@pytest.mark.parametrize("name", METHODS)
async def test_required_arguments_suffice_and_nulls_parse(offline, name):
    offline.nulls = True
    assert await offline.call(name, optional=False) is not None
    assert "null" not in offline.variables


@pytest.mark.parametrize("name", METHODS)
async def test_a_write_that_takes_an_idempotency_key_can_be_given_one(offline, name):
    await offline.call(name)
    field = SCHEMA.mutation_type.fields.get(offline.document.definitions[0].selection_set.selections[0].name.value)
    takes = field is not None and "idempotencyKey" in graphql.get_named_type(field.args["input"].type).fields
    assert ("idempotency_key" in offline.arguments) == takes


def test_every_type_that_a_method_takes_or_returns_is_exported():
    methods = [method for name, method in inspect.getmembers(api.Client, inspect.isfunction) if name[0] != "_"]
    pending, found = [hint for method in methods for hint in get_type_hints(method).values()], set()
    while pending:
        kind = pending.pop()
        pending += get_args(kind)
        if inspect.isclass(kind) and kind.__module__.startswith("mycelium") and kind not in found:
            found.add(kind)
            if fields := getattr(kind, "model_fields", None):
                pending += [field.annotation for field in fields.values()]
            else:
                pending += get_type_hints(kind).values()
    assert api.Mentioned in found
    assert {kind.__name__.partition("[")[0] for kind in found} - set(api.__all__) == set()


def test_the_literals_have_the_schemas_values():
    literals = {name: set(get_args(kind)) for name, kind in vars(api).items() if get_origin(kind) is Literal}
    assert "Visibility" in literals
    assert literals == {name: set(SCHEMA.type_map[name].values) for name in literals if name in api.__all__}


async def test_every_root_field_has_a_method(offline):
    covered = set()
    for name in METHODS:
        await offline.call(name)
        operation = offline.document.definitions[0]
        covered.add((operation.operation.value, operation.selection_set.selections[0].name.value))
    roots = (SCHEMA.query_type, SCHEMA.mutation_type, SCHEMA.subscription_type)
    skipped = {("query", "node"), ("query", "nodes")}
    assert covered == {(root.name.lower(), field) for root in roots for field in root.fields} - skipped


@pytest.mark.parametrize("name", [kind.name for kind in SCHEMA.get_possible_types(SCHEMA.type_map["InboxEvent"])])
async def test_every_event_type_has_its_class(offline, name):
    offline.event_type = name
    assert type((await offline.inbox("s")).nodes[0]) is getattr(api, name)
    assert type(await offline.call("follow_inbox")) is getattr(api, name)
    offline.schema = LATER_SCHEMA
    assert type(await offline.call("follow_inbox")) is getattr(api, name)


async def test_a_later_servers_enum_values_and_event_types_pass_through_every_method(offline):
    offline.schema, offline.event_type = LATER_SCHEMA, "Novel"
    results = {name: await offline.call(name) for name in METHODS}
    assert results["memory"].status == results["viewer"].role == results["follow_activity"].kind == "NOVEL"
    for event in (results["follow_inbox"], *results["inbox"].nodes, *results["waiting"]):
        assert (type(event), event.type, event.cursor) == (api.UnknownEvent, "Novel", "text")


def test_a_rejected_receipt_raises_with_every_error():
    errors = [
        {"code": "EMPTY", "path": ["problem"], "message": "Say something."},
        {"code": "NOVEL", "path": ["components", "0"], "message": "No such name."},
    ]
    receipt = {"id": "r1", "mutation": "remember", "at": NOW.isoformat(), "accepted": False, "errors": errors}
    with pytest.raises(api.Rejected, match=r"problem: Say something.*components\.0: No such name") as caught:
        REMEMBER.parse({"remember": {"receipt": receipt, "memory": None}})
    assert caught.value.receipt_id == "r1"
    assert [error.code for error in caught.value.errors] == ["EMPTY", "NOVEL"]
