"""The cost limit lets every operation of our own clients through, and nothing gets round it."""

import ast
import gc
import importlib
import re
from contextlib import aclosing, suppress

import pytest
from graphql import FragmentDefinitionNode, GraphQLSyntaxError, Source, get_introspection_query, parse, print_ast

from mycelium.adapters.client.generated import operations as generated
from mycelium.adapters.client.operation import Operation
from mycelium.common import limits
from mycelium.resolvers.execution.cost import Costs
from mycelium.resolvers.root import schema
from tests.support.company import take
from tests.support.generated import ROOT


def of_the_client():
    return {each.document for each in vars(generated).values() if isinstance(each, Operation)}


def written_in_python():
    """The documents that the CLI, the hooks, MCP, the importers and the fleet spell out."""
    for file in (file for folder in ("src/mycelium/cli", "adapters", "seed") for file in (ROOT / folder).rglob("*.py")):
        if not re.search(r"query ?\w*[ ({]|execute\(", source := file.read_text()):
            continue
        name = ".".join(file.relative_to(ROOT).with_suffix("").parts).removeprefix("src.mycelium.")
        composed = vars(importlib.import_module(f"mycelium.{name}".removesuffix(".__init__"))).values()
        literal = (node.value for node in ast.walk(ast.parse(source)) if isinstance(node, ast.Constant))
        for text in {each for each in (*composed, *literal) if isinstance(each, str)}:
            with suppress(GraphQLSyntaxError):
                if re.match(r"\s*(query|mutation|subscription|\{ )", text) and parse(text):
                    yield text


def of_the_console():
    source = "".join(f.read_text() for f in (ROOT / "console/src").rglob("*.ts*") if "generated" not in f.parts)
    parts = [part for text in re.findall(r"graphql\(\s*`(.*?)`", source, re.S) for part in parse(text).definitions]
    fragments = "".join(print_ast(part) for part in parts if isinstance(part, FragmentDefinitionNode))
    return [print_ast(part) + fragments for part in parts if not isinstance(part, FragmentDefinitionNode)]


def cost(text, **variables):
    document = parse(text)
    operations = [each for each in document.definitions if not isinstance(each, FragmentDefinitionNode)]
    return max(
        Costs(schema._schema, document).for_operation(each.name and each.name.value, variables) for each in operations
    )


@pytest.mark.parametrize(("documents", "least"), [(of_the_client, 80), (written_in_python, 15), (of_the_console, 50)])
def test_our_own_operations_pass_with_their_largest_pages(documents, least):
    def largest(text):
        return limits.RECALL_HITS if re.search(r"\b(recall|experts|searchNotes)\(", text) else limits.PAGE_SIZE

    costs = {text: cost(text, first=largest(text)) for text in documents()}
    assert len(costs) >= least
    assert {text: each for text, each in costs.items() if each > limits.QUERY_COST} == {}


def test_a_field_counts_once_for_each_item_around_it():
    assert cost("{ memories(first: 10) { totalCount nodes { id buildsOn { id } } } }") == 3 + 10 * (2 + 2)
    assert cost("{ memories { nodes { id } } }") == 2 + 50
    assert cost("{ memories(first: 10) { edges { cursor node { id } } } }") == 2 + 10 * 3
    assert cost("{ nodes(ids: []) { id ... on Memory { title status } ... on Room { name } } }") == 1 + 100 * 3
    assert cost('{ recall(text: "x", first: 7) { hits { score } } }') == 2 + 7
    assert cost(get_introspection_query()) < limits.QUERY_COST


def fanning(levels):
    """No aliases, and one line for each level."""
    steps = "".join(
        f"fragment f{n} on Memory {{ supersedes {{ ...f{n + 1} }} buildsOn {{ ...f{n + 1} }} }}" for n in range(levels)
    )
    return f"{{ memories {{ nodes {{ ...f0 }} }} }} {steps} fragment f{levels} on Memory {{ id }}"


WIDE = "id problem solution status kind title project"
PAGES = f"memories(first: $n) {{ nodes {{ author {{ memories(first: $n) {{ nodes {{ {WIDE} }} }} }} }} }}"
TOO_COSTLY = {
    "a cycle": ("{ memories(first: 500) { nodes { " + "buildsOn { " * 12 + "id" + " }" * 15, {}),
    "fragments that fan out": (fanning(12), {}),
    "a variable": (f"query ($n: Int!) {{ {PAGES} }}", {"n": 500}),
    "edges": (f"query ($n: Int!) {{ {PAGES.replace('nodes {', 'edges { node {')} }} }} }}", {"n": 500}),
    "a variable as a float": (f"query ($n: Int!) {{ {PAGES} }}", {"n": 500.0}),
    "a variable's default": (f"query ($n: Int! = 500) {{ {PAGES} }}", {}),
    "an inline fragment": (f"query ($n: Int!) {{ ... {{ ... on Query {{ {PAGES} }} }} }}", {"n": 500}),
}


@pytest.mark.parametrize("way", TOO_COSTLY)
async def test_a_costly_query_is_refused_before_it_runs(co, way):
    refused = await co.ana.request(*TOO_COSTLY[way], trace=True)
    [error] = refused.errors
    assert error["extensions"]["code"] == "LIMIT_EXCEEDED"
    assert re.match(rf"The query costs [\d,]+; the limit is {limits.QUERY_COST:,}", error["message"])
    only_the_key = await co.ana.request("{ __typename }", trace=True)
    ran, least = ([query["name"] for query in each.extensions["trace"]["queries"]] for each in (refused, only_the_key))
    assert ran == least


async def test_one_document_is_priced_by_each_calls_variables(co):
    document = f"query ($n: Int!) {{ {PAGES} }}"
    assert [bool((await co.ana.request(document, {"n": n})).errors) for n in (5, 500, 5)] == [False, True, False]


async def test_lists_far_longer_than_the_estimate_stop_the_query(co, monkeypatch):
    monkeypatch.setattr(limits, "LINKED_ITEMS", 100)
    ids = []
    for number in range(10):
        ids.append((await co.ana.remember(f"Problem {number}", "Fix", builds_on=list(ids))).id)

    def nested(depth):
        return f'{{ memory(id: "{ids[-1]}") {{ {"buildsOn { " * depth} id {"}" * depth} }} }}'

    assert (await co.ana.request(nested(2))).errors == []
    errors = (await co.ana.request(nested(5))).errors
    assert {(e["extensions"]["code"], e["message"][:32]) for e in errors} == {
        ("LIMIT_EXCEEDED", "The query follows too many links")
    }


async def test_each_response_of_a_subscription_may_walk_as_far_as_a_query(co, say, monkeypatch):
    monkeypatch.setattr(limits, "WALKED_ITEMS", 3)
    after = (await co.ana.activity()).nodes[0].cursor
    for number in range(3):
        await say(number)
    follow = "subscription ($at: String) { activity(after: $at) { person { teams { people { nodes { id } } } } } }"
    async with aclosing(co.ana.subscribe(follow, {"at": after})) as stream:
        heard = await take(stream, 3)
    assert [len(each["activity"]["person"]["teams"][0]["people"]["nodes"]) for each in heard] == [2, 2, 2]


async def test_long_queries_do_not_pile_up_in_memory(co):
    def parsed_characters():
        gc.collect()
        return sum(len(each.body) for each in gc.get_objects() if type(each) is Source)

    before = parsed_characters()
    for number in range(50):
        assert await co.admin.execute(f"{{ __typename }} # {number} {'x' * 19_000}")
    assert parsed_characters() - before < 300_000


def values_in(data):
    """As the cost of introspection is defined: fields, and one more for each object and list."""
    if isinstance(data, list):
        return 1 + sum(map(values_in, data))
    if not isinstance(data, dict):
        return 0
    lengths = (len(name) + (len(value) if isinstance(value, str) else 0) for name, value in data.items())
    return 1 + sum(1 + length // 32 for length in lengths) + sum(map(values_in, data.values()))


@pytest.mark.parametrize(
    "query",
    [
        get_introspection_query(input_value_deprecation=True),
        '{ __type(name: "Memory") { fields(includeDeprecated: true) { type { ofType { fields { description } } } } } }',
        f"{{ __schema {{ types {{ {'n' * 500}: name possibleTypes {{ ... on __Type {{ name }} }} }} }} }}",
    ],
    ids=["standard", "one type", "a long alias"],
)
async def test_introspection_costs_what_it_returns(co, query):
    assert cost(query) == pytest.approx(values_in(await co.ana.execute(query)), rel=0.02)


async def test_a_valid_keys_introspection_is_held_to_the_cost_limit(co):
    aliases = " ".join(f"a{n}: fields {{ ...F }}" for n in range(25))
    fan = "fragment F on __Field { type { ...T ofType { ...T ofType { ...T ofType { ...T } } } } }"
    fan += "fragment T on __Type { fields { ...N } }"
    leaf = "fragment N on __Field { description args { name description type { ...R } } type { ...R } }"
    leaf += "fragment R on __Type { kind name description enumValues { name } ofType { kind name description } }"
    for query in (
        f"{{ __schema {{ types {{ {aliases} }} }} }} {fan} {leaf}",
        f"{{ __schema {{ types {{ fields {{ {'n' * 100_000}: name }} }} }} }}",
    ):
        [error] = (await co.ana.request(query)).errors
        assert error["extensions"]["code"] == "LIMIT_EXCEEDED"


def test_a_long_alias_counts_for_each_item():
    assert cost(f"{{ memories(first: 10) {{ nodes {{ {'n' * 320}: id }} }} }}") == 2 + 10 * 11
