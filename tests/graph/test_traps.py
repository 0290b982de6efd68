"""The engine's faults that docs/reference/database.md lists, each held against the design that avoids it."""

import asyncio
import re
import shutil
from contextlib import suppress
from pathlib import Path

import pytest
import redis
from redis.backoff import NoBackoff
from redis.retry import Retry

import mycelium
import mycelium.resolvers.root  # Fills the catalogue.
from mycelium.adapters.client import Client, Rejected
from mycelium.graph import Guard, Step, Transaction, Unscoped, embedded
from mycelium.graph.cypher import CATALOGUE
from mycelium.graph.engine import LOG_STATEMENTS_ONLY
from mycelium.graph.format import _RANGE_INDEXES
from mycelium.graph.wire import literal
from tests.support.company import Company, imported, rejected, start, team
from tests.support.servers import OPERATOR_KEY, OutsideDatabase, eventually, threaded_server

WRITES = {name: part.text for name, part in CATALOGUE.items() if isinstance(part, Guard | Step)}
ODD_STRINGS = ["", " ", "a", " a", "a ", "\x01", "a\x01b", "界" * 1000, "x" * 5000]
PROBLEMS = [
    f"The {thing} {trouble}"
    for thing in ["ledger", "search index", "login page", "mail queue", "image cache", "billing job", "VPN", "printer"]
    for trouble in ["leaks memory", "times out", "shows the wrong date", "crashes on start", "rejects umlauts"]
]


@pytest.fixture(scope="module")
def database(tmp_path_factory):
    with OutsideDatabase(tmp_path_factory.mktemp("traps") / "outside") as outside:
        yield outside


@pytest.fixture(scope="module")
def server(tmp_path_factory, database):
    """On a database that starts with the dangerous defaults."""
    with threaded_server(tmp_path_factory.mktemp("data"), database_url=database.url) as running:
        yield running


def contents(database, slug):
    [graph] = database.command("KEYS", f"mycelium:{slug}:*")
    nodes = "MATCH (n) RETURN labels(n), [key IN keys(n) | [key, n[key]]]"
    edges = "MATCH (a)-[e]->(b) RETURN labels(a), a.id, type(e), properties(e), labels(b), b.id"
    return [sorted(map(repr, database.command("GRAPH.RO_QUERY", graph, query)[1])) for query in (nodes, edges)]


async def test_1_replaying_the_log_after_failed_writes_gives_the_same_graph(database, co):
    async def work(number):
        session = await start(co.ana, f"Task {number}", components=["auth"], files=[f"{number % 3}.py"])
        memory = await co.ana.remember(PROBLEMS[number], "Fixed.", session_id=session, idempotency_key=str(number))
        with rejected("UNKNOWN_NAME components.0"):
            await co.ben.remember("Lost", "Lost", components=["nothing"])
        with suppress(Rejected):  # Several race for each name.
            await co.ben.create_room(f"room {number % 2}")
        await co.cy.report_outcome(memory.id, number % 2 == 0, note="Tried it.")
        await (co.ana.forget(memory.id) if number % 3 == 0 else co.ana.end_session(session))

    # No input makes the product roll a write back, but a bug or a lack of memory could.
    [graph] = database.command("KEYS", f"mycelium:{co.slug}:*")
    for numbers in (range(4), range(4, 9)):
        with pytest.raises(redis.ResponseError, match="Division by zero"):
            database.command(
                "GRAPH.QUERY", graph, "UNWIND [1, 2, 3] AS n CREATE (u:Undone {n: n}) RETURN 1 / (u.n - 3)"
            )
        database.command("GRAPH.QUERY", graph, f"MATCH (o:Org) SET o.unheard_of_{numbers.start} = null")
        await asyncio.gather(*map(work, numbers))
    before = contents(database, co.slug)
    database.kill()
    database.start()
    assert all(before)
    assert contents(database, co.slug) == before


async def test_1_the_threshold_is_set_again_when_an_outside_server_restarts(database, co):
    database.kill()
    database.start()
    await co.ana.viewer()
    assert database.command("GRAPH.CONFIG", "GET", "EFFECTS_THRESHOLD")[1] == LOG_STATEMENTS_ONLY


@pytest.mark.parametrize(
    "forbidden",
    [
        r"\b(timestamp|date|localtime|localdatetime|datetime|time)\s*[(.]",
        r"\b(rand|randomUUID)\s*\(",
        r"\bid\s*\(",
        r"queryNodes|queryRelationships",
        r"//|/\*",
    ],
    ids=["clock", "random", "internal id", "index search", "comment"],
)
def test_1_and_6_no_write_holds(forbidden):
    assert "memory.replace_with_tombstone" in WRITES
    assert [name for name, text in WRITES.items() if re.search(forbidden, text, re.I)] == []


async def test_2_odd_names_and_keys_neither_stop_the_engine_nor_get_confused(database, operator, co):
    engine = database.command("INFO")["run_id"]
    keyed = []
    for number, odd in enumerate(ODD_STRINGS):
        for write in (
            operator.create_org(odd, [team("core")]),
            operator.create_org(f"{co.slug}-{number}", [team(odd, [odd], [odd])]),
            co.ana.create_room(odd),
            co.ana.start_session("Task", files=[odd], project=odd),
            co.admin.import_memories([imported(odd, f"Problem {number}", author=odd)]),
            co.admin.import_memories([imported(odd, f"Problem {number}")]),
        ):
            with suppress(Rejected):
                await write
        with suppress(Rejected):
            first, again = [await co.ana.remember(PROBLEMS[number], "Fixed.", idempotency_key=odd) for _ in range(2)]
            assert first.id == again.id
            keyed.append(odd)
    assert keyed == ODD_STRINGS[1:-1]
    external_ids = [m.external_id for m in (await co.ana.memories()).nodes if m.external_id]
    assert sorted(external_ids) == ["a", "ab", "界" * 1000]
    assert database.command("INFO")["run_id"] == engine
    for graph in database.command("GRAPH.LIST"):
        assert database.command("GRAPH.RO_QUERY", graph, "CALL db.constraints()")[1] == []


def test_3_no_vector_is_indexed_by_the_engine():
    assert [name for name, part in CATALOGUE.items() if re.search(r"VECTOR INDEX|idx\.vector", part.text)] == []


def may_clear_two(text):
    """No parameter is null or holds one, so only a literal null or map, a map's member or REMOVE can clear one."""
    clauses = re.split(r"\bWITH\b", text)
    return "+= {" in text or any(
        "REMOVE" in clause or len(re.findall(r"\w\.\w+ = (?:null\b|\$?\w+\.\w+\s*(?:,|$))", sets, re.I | re.M)) > 1
        for clause in clauses
        for sets in [clause.partition("SET")[2]]
    )


def test_4_no_step_can_clear_two_properties_at_once():
    assert may_clear_two("MATCH (n) SET n.a = null SET n.b = null")
    assert may_clear_two("UNWIND $rows AS row MATCH (n) SET n.a = row.a, n.b = row.b")
    assert may_clear_two("MATCH (n) SET n += {a: n.x, b: n.y}")
    assert [name for name, text in WRITES.items() if may_clear_two(text)] == []


def test_4_no_null_reaches_a_write():
    for part in (CATALOGUE[name] for name in WRITES):
        for missing in part.parameters:
            transaction = Transaction("with a null")
            add = transaction.require if isinstance(part, Guard) else transaction.do
            add(part, **dict.fromkeys(part.parameters, 1) | {missing: None})
            with pytest.raises(TypeError, match="none of them null"):
                transaction.compile()
    assert literal([{"a": None, "b": {"c": None, "d": 1}}]) == "[{`b`:{`d`:1}}]"


def test_5_nothing_restores_a_dump():
    sources = [file for folder in Path(mycelium.__file__).parent.iterdir() for file in [folder, *folder.glob("*.py")]]
    texts = {file: file.read_text() for file in sources if file.suffix == ".py"}
    assert any(file.name == "database.py" for file in texts)
    assert [file for file, text in texts.items() if re.search(r"""redis\.restore\(|["']RESTORE\b""", text)] == []


async def test_5_a_copy_of_a_stopped_data_folder_opens_whole(tmp_path):
    with threaded_server(tmp_path / "original") as server:
        async with Client(server.url, OPERATOR_KEY) as operator:
            co = await Company.onboard(operator)
            await co.admin.import_memories([imported(problem, problem) for problem in PROBLEMS])
            before = await co.ana.memories()
    shutil.copytree(tmp_path / "original", tmp_path / "copy")
    shutil.rmtree(tmp_path / "original")
    with threaded_server(tmp_path / "copy") as server:
        async with Client(server.url, co.ana.key) as ana:
            assert await ana.memories() == before
            assert (await ana.recall(PROBLEMS[7], method="VECTOR_ONLY")).hits[0].memory.problem == PROBLEMS[7]


def test_7_no_write_filters_a_node_straight_after_setting_it():
    assert [name for name, text in WRITES.items() if re.search(r"SET (\w+)\b[^\n]*\s+WITH \1 WHERE", text)] == []


def test_8_no_query_seeks_zero_or_false_in_an_indexed_property():
    indexed = {name for names in _RANGE_INDEXES.values() for name in names}
    sought = re.compile(r"(?:WHERE|AND) \w+\.(\w+) = (?:false|0)\b|MATCH [^)]*\b(\w+): (?:false|0)\b")
    found = {name for part in CATALOGUE.values() for match in sought.findall(part.text) for name in match}
    assert indexed & (found | {"access", "accepted"}) == set()


def test_9_no_index_can_serve_a_comparison_of_ids():
    compared = re.compile(r"(?<!<> \$at OR )\b\w+\.id [<>]=? \$")  # No index serves an OR that has a `<>` in it.
    assert [name for name, part in CATALOGUE.items() if compared.search(part.text)] == []


def start_slow_rewrite(command):
    command("CONFIG", "SET", "rdb-key-save-delay", 1_000_000 // command("DBSIZE"))
    command("BGREWRITEAOF")
    command("CONFIG", "SET", "rdb-key-save-delay", 0)


async def test_10_exports_wait_for_a_rewrite_and_for_each_other(co, database):
    start_slow_rewrite(database.command)
    async with asyncio.timeout(60):
        exports = await asyncio.gather(co.admin.start_export(), co.admin.start_export())
    assert len({each.export_id for each in exports}) == 2


async def test_10_a_deadlocked_embedded_engine_is_restarted(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(embedded, "DEADLOCK_SECONDS", 0.2)
    with (
        embedded.embedded_database(tmp_path) as url,
        redis.Redis.from_url(url, socket_timeout=60, retry=Retry(NoBackoff(), 0)) as engine,
    ):
        engine.execute_command("GRAPH.QUERY", "one", "CREATE (:Tick)")
        start_slow_rewrite(engine.execute_command)
        with pytest.raises(redis.ConnectionError):
            engine.execute_command("GRAPH.COPY", "one", "two")

        async def graphs():
            with suppress(redis.ConnectionError):
                return engine.execute_command("GRAPH.LIST")

        assert await eventually(graphs) == [b"one"]
    assert "deadlocked" in caplog.text


_GROW = Step("test.grow", "UNWIND range(1, 20000) AS n CREATE (:Activity)")
_DOOMED = Step("test.doomed", "MATCH (p:Person) WITH p LIMIT 1 CREATE (p)-[:WROTE]->(:FixDraft {id: 'doomed'})")
_DELETIONS = [
    Step("test.delete_by_index", "MATCH (d:FixDraft {id: 'doomed'}) DETACH DELETE d"),
    Step("test.delete_unlabelled", "MATCH (:Person)-[:WROTE]->(part) DETACH DELETE part"),
]
_DRAFTS = Unscoped("test.drafts", "MATCH (n:FixDraft) RETURN id(n) AS node")


@pytest.mark.parametrize("deletion", _DELETIONS, ids=lambda step: step.name)
@pytest.mark.parametrize("at_once", [False, True], ids=["in an earlier write", "in the same write"])
async def test_11_a_node_deleted_after_the_graph_has_grown_leaves_its_label(server, co, deletion, at_once):
    graph = (await server.run(server.registry.janitor(co.slug))).graph
    await server.run(graph.do(deletion))  # Its plan is then cached from before the label existed.
    await server.run(graph.do(_DOOMED))
    transaction = Transaction("delete")
    if at_once:
        transaction.do(_GROW)
    else:
        await server.run(graph.do(_GROW))
    transaction.do(deletion)

    assert await server.run(graph.commit(transaction))
    assert await server.run(graph.read(_DRAFTS)) == []
