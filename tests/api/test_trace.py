from mycelium.graph.cypher import CATALOGUE
from tests.support.company import imported

RECALL = """{ recall(text: "pool exhausted", first: 20) { hits { memory {
  author { name teams { name } } components { name } supersedes { author { name } } } } } }"""


async def test_a_response_carries_its_cypher_only_on_request(co):
    assert "trace" not in (await co.ana.request(RECALL)).extensions

    trace = (await co.ana.request(RECALL, trace=True)).extensions["trace"]

    assert [query["name"] for query in trace["queries"]] == ["key.authenticate", "memory.search_words", "memory.search"]
    for query in trace["queries"]:
        assert query["cypher"] == CATALOGUE[query["name"]].text
        assert 0 < query["databaseMs"] <= query["ms"] <= trace["totalMs"]


async def test_a_mutation_is_one_write_and_its_trace_holds_none_of_its_text(co):
    document = 'mutation { remember(input: {problem: "ZEBRA", solution: "ZEBRA"}) { memory { id } } }'
    trace = (await co.ana.request(document, trace=True)).extensions["trace"]

    [write] = [query for query in trace["queries"] if "CREATE" in query["cypher"]]
    assert ":Memory" in write["cypher"]
    assert ":Receipt" in write["cypher"]
    assert "ZEBRA" not in str(trace)


async def test_more_hits_take_no_more_queries(co):
    async def queries_with(count):
        old = [imported(f"old {n}", f"zq{n}") for n in range(count)]
        new = [imported(f"new {n}", "pool exhausted", supersedes_external_ids=[f"old {n}"]) for n in range(count)]
        await co.admin.import_memories(old + new)
        response = await co.ana.request(RECALL, trace=True)
        assert len(response.data["recall"]["hits"]) == count
        return len(response.extensions["trace"]["queries"])

    assert await queries_with(2) == await queries_with(20)
