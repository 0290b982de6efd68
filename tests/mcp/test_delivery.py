"""Every event reaches an agent at least once, and counts as acknowledged only after that."""

import asyncio
import json
import re
import threading
from contextlib import asynccontextmanager

import httpx
import pytest

from mycelium.adapters.client import Client
from mycelium.subscriptions import streams
from tests.hooks.laptop import Laptop
from tests.mcp.agents import id_of, over_http, over_stdio
from tests.support.company import Company, start
from tests.support.servers import OPERATOR_KEY, ServerProcess, eventually

CHANGE = "The totals column is renamed."


async def announce(co):
    return await co.ana.announce(await start(co.ana, "Rename the columns"), "billing", CHANGE, severity="BREAKING")


async def acknowledged(co, notice):
    return bool((await co.ana.notice(notice.id)).acknowledged)


async def seen_at(co):
    return await co.cy.execute("{ sessions { nodes { seenAt } } }")


@pytest.fixture
def waiting(monkeypatch):
    """Starts a call, and returns its task once the server, which is in this process, is waiting for news."""
    began, looks = threading.Event(), streams.watch_for_changes
    monkeypatch.setattr(streams, "watch_for_changes", lambda *arguments: began.set() or looks(*arguments))

    async def started(call):
        began.clear()
        task = asyncio.create_task(call)
        assert await asyncio.to_thread(began.wait, 60)
        return task

    return started


@pytest.fixture(params=["stdio", "http", "http with a handshake"])
def connect(request, co, tmp_path):
    @asynccontextmanager
    async def connected():
        mode = "auto" if request.param == "http" else "legacy"
        stdio = request.param == "stdio"
        async with over_stdio(tmp_path, co.cy.url, co.cy.key) if stdio else over_http(co.cy, mode=mode) as agent:
            await agent.working_on(task="Add refunds", components=["billing"])
            yield agent

    return connected


async def test_a_cancelled_wait_takes_nothing_and_only_the_next_call_acknowledges(co, connect, waiting):
    async with connect() as agent:
        for call in (agent.inbox(wait_seconds=9), agent.ask(text="Which font?", components=["web"], wait_seconds=9)):
            (await waiting(call)).cancel()
        notice = await announce(co)
        assert CHANGE in await agent.working_on(task="Add refunds")
        assert not await acknowledged(co, notice)
        assert "Nothing new" in await agent.inbox()
        assert await acknowledged(co, notice)


async def test_a_reply_after_a_wait_counts_only_with_its_receipt(co, connect, waiting):
    """The server cannot tell the first round from a client that timed out and said nothing."""
    async with connect() as agent:
        for with_receipt in (False, True):
            wait = await waiting(agent.inbox(wait_seconds=50))
            notice = await announce(co)
            receipt = re.search(r'seen="(.+?)"', await wait)[1]
            if not with_receipt:
                assert CHANGE in await agent.inbox(wait_seconds=50)
            assert not await acknowledged(co, notice)
            assert "Nothing new" in await agent.inbox(seen=receipt if with_receipt else None)
            assert await acknowledged(co, notice)
        notice = await announce(co)
        await agent.inbox()
        assert CHANGE in await agent.inbox(seen=receipt), "An older receipt says that the last reply was lost."
        assert "`seen`" in await agent.fails("inbox", seen="yes")


async def test_a_caller_that_only_asks_is_not_shown_its_old_answers(co):
    expert = await start(co.dee, "Tidy up", components=["web"])
    async with over_http(co.cy) as agent:
        for text, answer in [("Which font?", "Garamond"), ("How wide is the footer?", "Two columns")]:
            asking = asyncio.create_task(agent.ask(text=text, components=["web"], wait_seconds=50))
            page = await co.dee.inbox(expert, wait_seconds=50)
            await co.dee.acknowledge(expert, page.page_info.end_cursor)
            await co.dee.answer(expert, page.nodes[-1].question.id, answer)
            assert re.findall(r"Answer: (.*)", await asking) == [answer]


async def test_a_client_that_hangs_up_on_one_worker_gets_the_event_from_another(tmp_path):
    with ServerProcess(tmp_path, "--workers", "2") as server:
        async with Client(server.url, OPERATOR_KEY) as operator:
            co = await Company.onboard(operator)
            headers = {"authorization": f"Bearer {co.cy.key}", "accept": "application/json, text/event-stream"}

            async def call(name, **arguments):
                body = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
                async with httpx.AsyncClient(headers=headers, trust_env=False, timeout=60) as http:
                    params = {"name": name, "arguments": arguments}
                    return (await http.post(f"{server.url}/mcp", json=body | {"params": params})).text

            await call("working_on", task="Add refunds", components=["billing"])
            before, wait = await seen_at(co), asyncio.create_task(call("inbox", wait_seconds=50))

            async def arrived():
                return await seen_at(co) != before

            await eventually(arrived)
            await asyncio.sleep(0.5)
            wait.cancel()
            notice = await announce(co)
            await asyncio.sleep(0.5)  # For the abandoned wait to end.
            assert not await acknowledged(co, notice)
            assert [CHANGE in await call("inbox") for _ in range(4)] == [True, False, False, False]
            assert await acknowledged(co, notice)


async def test_a_reply_to_a_client_that_has_hung_up_counts_for_nothing(co, server, monkeypatch):
    arrived, gone, embed = threading.Event(), threading.Event(), server.services.embedder.one

    async def slowly(text):
        arrived.set()
        await asyncio.to_thread(gone.wait, 60)
        return await embed(text)

    async with over_http(co.cy) as agent:
        await agent.working_on(task="Add refunds", components=["billing"])
        notice = await announce(co)
        params = {"name": "working_on", "arguments": {"task": "Add refunds", "files": ["pay.py"]}}
        body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": params})
        head = f"POST /mcp HTTP/1.1\r\nhost: localhost\r\nauthorization: Bearer {co.cy.key}\r\n"
        head += "accept: application/json, text/event-stream\r\ncontent-type: application/json\r\n"
        monkeypatch.setattr(server.services.embedder, "one", slowly)
        address = httpx.URL(server.url)
        _, writer = await asyncio.open_connection(address.host, address.port)
        writer.write(f"{head}content-length: {len(body)}\r\n\r\n{body}".encode())
        assert await asyncio.to_thread(arrived.wait, 60)
        writer.close()
        await writer.wait_closed()
        gone.set()
        await asyncio.sleep(0.5)  # For the call to end.
        assert CHANGE in await agent.inbox()
        assert not await acknowledged(co, notice)


@pytest.mark.parametrize("shape", ["blocks", "json", "none"])
async def test_a_hook_confirms_what_a_tool_showed_and_does_not_repeat_it(co, server, tmp_path, shape, waiting):
    laptop = Laptop(tmp_path, server.url, co.cy.key)
    laptop.prompt("Add refunds to the invoices")
    async with over_http(co.cy, project=None) as agent:
        await agent.working_on(components=["billing"])
        wait = None if shape == "none" else await waiting(agent.inbox(wait_seconds=50))
        notice = await announce(co)
        reply = await (wait or agent.inbox())
    assert CHANGE in reply
    blocks = [{"type": "text", "text": reply}]
    if shape != "none":
        response = blocks if shape == "blocks" else json.dumps({"content": blocks})
        assert laptop.context("PostToolUse", tool_name="mcp__mycelium__inbox", tool_response=response) == ""
        assert await acknowledged(co, notice)
    assert laptop.prompt("go on") == ""
    assert await acknowledged(co, notice)


async def test_what_was_shown_to_a_client_that_then_quit_waits_for_its_person(co, tmp_path):
    await co.ana.create_room("hall")
    async with over_stdio(tmp_path, co.cy.url, co.cy.key) as agent:
        session = id_of("session", await agent.working_on(task="Add refunds"))
        await co.ana.add_room_member("hall", "cy")
        assert "hall" in await agent.inbox()
    assert not (await co.cy.session(session)).live
    assert [event.type for event in await co.cy.waiting()] == ["AddedToRoom"]
