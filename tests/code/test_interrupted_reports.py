"""A report of work is one write, with all that follows from it."""

import pytest

from mycelium.adapters.client import Unavailable
from mycelium.common import errors
from mycelium.graph import Graph
from tests.support.company import start
from tests.support.edits import PROJECT, work


async def test_the_session_has_its_files_though_the_database_fails_after_the_commit(co, monkeypatch):
    session, commit = await start(co.ana, "Simplify"), Graph.commit

    async def lose_reply(graph, transaction):
        committed = await commit(graph, transaction)
        if transaction.name == "reportWork":
            raise errors.Unavailable("The database is not reachable.")
        return committed

    with monkeypatch.context() as patch:
        patch.setattr(Graph, "commit", lose_reply)
        with pytest.raises(Unavailable):
            await co.ana.report_work(session, work("one", "pay.py"))
    await co.ana.report_work(session, work("one", "pay.py"))
    found = await co.ana.execute("query ($id: ID!) { session(id: $id) { files } }", {"id": session})
    assert found["session"]["files"] == ["pay.py"]


async def test_a_collision_under_a_lease_makes_one_overlap(co):
    holder, editor = [
        await start(client, task, project=PROJECT) for client, task in ((co.ana, "Tax"), (co.ben, "Logs"))
    ]
    await co.ana.claim_files(holder, ["pay.py"])
    await co.ana.report_work(holder, work("one", "pay.py"))
    await co.ben.report_work(editor, work("two", "pay.py"))
    assert (await co.ben.collisions()).total_count == (await co.ben.overlaps()).total_count == 1
