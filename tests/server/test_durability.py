"""Whatever dies, and however suddenly, what was acknowledged is still there."""

import asyncio
import itertools
import signal
from contextlib import aclosing, asynccontextmanager

import httpx
import psutil
import pytest

from mycelium.adapters.client import Client, Rejected, Unavailable
from tests.support.company import Company, events, refused, start, take
from tests.support.servers import OPERATOR_KEY, OutsideDatabase, ServerProcess, eventually, survivors, threaded_server

INBOX = "subscription ($id: ID!) { inbox(sessionId: $id) { ... on ChangeAnnounced { notice { text } } } }"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    # With no recheck to fall back on, only a wake-up can deliver an event.
    with ServerProcess(tmp_path_factory.mktemp("durable") / "data", inbox_recheck=3600) as process:
        yield process


def kill_server(server):
    server.stop(signal.SIGKILL)
    server.start()


def kill_engine(server):
    engine = psutil.Process(server.engine_pid)
    engine.kill()
    assert survivors([engine]) == []
    server.wait_for_health()


class Traffic:
    """Valid and invalid writes from several agents at once, and a record of those that were acknowledged."""

    def __init__(self, co, session):
        self.co, self.session = co, session
        self.memories, self.notices, self.rejections = {}, [], []
        self._numbers = itertools.count()

    @asynccontextmanager
    async def flowing(self):
        self._open = True
        async with asyncio.TaskGroup() as writers:
            for write in [self._remember, self._announce, self._blunder] * 2:
                writers.create_task(self._repeat(write))
            yield
            self._open = False

    async def progress(self):
        records = (self.memories, self.notices, self.rejections)
        goals = [len(record) + 8 for record in records]
        while any(len(record) < goal for record, goal in zip(records, goals, strict=True)):
            await asyncio.sleep(0.01)

    async def _repeat(self, write):
        while self._open:
            try:
                await write(next(self._numbers))
            except Unavailable:
                await asyncio.sleep(0.1)

    async def _remember(self, number):
        problem = f"Worker {number} crashes with error E{number}X"
        self.memories[(await self.co.ana.remember(problem, "Restart it.", components=["auth"])).id] = problem

    async def _announce(self, number):
        self.notices.append((await self.co.ana.announce(self.session, "auth", f"Change {number}")).id)

    async def _blunder(self, number):
        try:
            await self.co.ben.remember(f"Blunder {number}", "None.", components=["no-such-component"])
        except Rejected as rejected:
            self.rejections.append(rejected.receipt_id)


@pytest.mark.parametrize("kill", [kill_server, kill_engine])
async def test_a_kill_under_load_loses_no_acknowledged_write(server, co, kill):
    speaker, listener = await start(co.ana, "Rotate keys"), await start(co.cy, "Fix invoices", components=["billing"])
    known = await co.dee.remember("The ledger rounds half cents the wrong way", "Use banker's rounding.")
    revoked = await co.admin.create_key("eli")
    await co.admin.revoke_key(revoked.key_id)

    traffic = Traffic(co, speaker)
    async with traffic.flowing():
        await traffic.progress()
        await asyncio.to_thread(kill, server)
        await traffic.progress()

    stored = (await co.eli.memories(first=500)).nodes
    assert traffic.memories.items() <= {memory.id: memory.problem for memory in stored}.items()
    assert {tuple(c.name for c in memory.components) for memory in stored if memory.id != known.id} == {("auth",)}
    delivered = [event.notice.id for event in await events(co.cy, listener)]
    assert set(traffic.notices) <= set(delivered)
    assert len(delivered) == len(set(delivered))
    assert set(traffic.rejections) <= {r.id for r in (await co.ben.receipts(first=500, accepted=False)).nodes}
    assert (await co.cy.session(listener)).live
    for method in ("FUSED", "VECTOR_ONLY"):
        assert (await co.eli.recall("half cents are rounded wrongly", method=method)).hits[0].memory.id == known.id
    with refused("UNAUTHENTICATED"):
        await co.admin.with_key(revoked.key).viewer()


async def test_one_websocket_outlives_a_restart_of_the_engine(server, co):
    speaker, listener = await start(co.ana, "Rotate keys"), await start(co.cy, "Fix invoices", components=["billing"])
    async with aclosing(co.cy.subscribe(INBOX, {"id": listener})) as stream:
        await co.ana.announce(speaker, "auth", "before")
        heard = await take(stream, 1)
        await asyncio.to_thread(kill_engine, server)
        for text in ("just after", "later"):
            await co.ana.announce(speaker, "auth", text)
            heard += await take(stream, 1)
    assert [frame["inbox"]["notice"]["text"] for frame in heard] == ["before", "just after", "later"]


async def test_without_its_outside_database_the_server_answers_503_and_then_recovers(tmp_path):
    with (
        OutsideDatabase(tmp_path / "outside") as database,
        threaded_server(tmp_path / "data", database_url=database.url, janitor_interval=0.05) as server,
    ):
        async with Client(server.url, OPERATOR_KEY) as operator, httpx.AsyncClient(base_url=server.url) as http:
            co = await Company.onboard(operator)
            known = await co.ana.remember("The ledger rounds half cents the wrong way", "Use banker's rounding.")
            database.kill()

            assert (await http.get("/health")).status_code == 503
            for key, query in [
                (co.ana.key, '{ recall(text: "cents") { hits { score } } }'),
                (co.ana.key, 'mutation { remember(input: {problem: "p", solution: "s"}) { receipt { id } } }'),
                (OPERATOR_KEY, 'mutation { createOrg(input: {slug: "late", teams: [{name: "t"}]}) { adminKey } }'),
            ]:
                reply = await http.post("/graphql", json={"query": query}, headers={"authorization": f"Bearer {key}"})
                assert (reply.status_code, reply.headers.get("retry-after")) == (503, "1")
                assert reply.json()["errors"][0]["extensions"]["code"] == "UNAVAILABLE"

            database.start()
            assert (await http.get("/health")).status_code == 200
            assert (await co.ben.recall("half cents are rounded wrongly")).hits[0].memory.id == known.id
            assert (await co.ben.report_outcome(known.id, True)).reuse_count == 1


async def test_the_janitor_times_a_silent_session_out_unprompted(tmp_path):
    with threaded_server(tmp_path / "data", janitor_interval=0.05, session_timeout=0.2) as server:
        async with Client(server.url, OPERATOR_KEY) as operator:
            co = await Company.onboard(operator)
            session = await start(co.ana, "Rotate keys")
            graph = (await server.run(server.registry.janitor(co.slug))).graph

            # The API works `live` out from the clock, so only the stored state shows that the janitor came.
            async def stored_state():
                query = graph.database.redis.execute_command(
                    "GRAPH.RO_QUERY", graph.name, "MATCH (s:Session) WHERE s.state <> 'LIVE' RETURN s.state"
                )
                return (await server.run(query))[1]

            assert await eventually(stored_state) == [["TIMED_OUT"]]
            assert not (await co.ana.session(session)).live
