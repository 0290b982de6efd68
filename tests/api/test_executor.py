"""The executor's shortcuts change no response."""

import gc
import json

import httpx
from graphql import parse
from strawberry import Schema

from mycelium.resolvers.execution import executor
from mycelium.resolvers.execution.extensions import Documents, Errors, Operation
from mycelium.resolvers.root import Mutation, Query, schema
from mycelium.schema.context import Connection
from mycelium.schema.events import InboxEvent
from tests.support.company import imported
from tests.support.world import World, document


async def test_every_response_is_the_one_that_the_stock_executor_gives(server):
    stock = Schema(Query, Mutation, types=InboxEvent.__subclasses__(), extensions=[Operation, Documents, Errors])
    with httpx.Client(base_url=server.url, trust_env=False) as http:
        world = World(http)
        asked = [(name, {"id": id}) for name, id in world.one_of_each().items() if name != "room"]
        asked += [(name, world.valid(name)) for name in ("recall", "room", "inbox", "memories", "activity", "receipts")]

    async def answer(by, name, variables):
        connection = Connection(server.registry, None, world.key, traced=False)
        result = await server.run(by.execute(document(name), variables, connection))
        assert (result.errors, bool(result.data[name])) == (None, True), name
        return json.dumps(result.data)

    for name, variables in asked:
        assert await answer(schema, name, variables) == await answer(stock, name, variables)


async def test_plain_fields_skip_the_general_path(co, monkeypatch):
    await co.admin.import_memories([imported("one", "The pool is exhausted")])
    general, execute_field = [], executor.Executor.execute_field

    def noted(self, parent, source, details, *rest):
        general.append(details[0].node.name.value)
        return execute_field(self, parent, source, details, *rest)

    monkeypatch.setattr(executor.Executor, "execute_field", noted)
    fields = "__typename id title status createdAt expired environment session { id } supersedes { id } author { name }"
    await co.admin.execute(f"{{ memories {{ nodes {{ {fields} }} }} }}")
    assert general == ["memories", "nodes", "author"]


async def test_a_repeated_request_makes_no_plan(co, monkeypatch):
    await co.admin.import_memories([imported("one", "The pool is exhausted")])
    first = await co.ana.recall("pool exhausted")
    monkeypatch.delattr(executor, "_make_plan")
    assert (await co.ana.recall("pool exhausted")).hits == first.hits != []


async def test_variables_choose_the_fields_of_each_request(co):
    query = "query ($named: Boolean!) { viewer { person { id name @include(if: $named) } } }"
    for named in (True, False, True):
        assert ("name" in (await co.ana.execute(query, {"named": named}))["viewer"]["person"]) is named


def test_plans_are_freed_with_their_document():
    [operation] = parse("{ viewer { role } }").definitions
    assert executor._kept_for(operation) is executor._kept[key := id(operation.loc.source)]
    del operation
    gc.collect()
    assert key not in executor._kept
