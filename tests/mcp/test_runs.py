"""Which run a tool call belongs to, and which repository a file."""

import asyncio
import re
from datetime import timedelta

import pytest

from mycelium.adapters.hooks.replies import TOOLS, handle_in
from tests.hooks import laptop as hooks
from tests.hooks.laptop import Laptop
from tests.mcp.agents import PROJECT, id_of, over_http, over_stdio
from tests.support.company import start

CLAIM = {"action": "claim", "patterns": ["pay.py"]}
TASKS = ["Add refunds", "Translate the error pages"]


async def handle_of(agent, task=TASKS[0], **arguments):
    return re.search(r'run="(\w+)"', await agent.working_on(task=task, **arguments))[1]


async def test_two_agents_with_one_key_have_two_runs_and_a_third_ends_neither(co):
    async with over_http(co.cy, project=None) as agent:
        one, two = await asyncio.gather(*(handle_of(agent, task, project=PROJECT) for task in TASKS))
        assert "Granted" in await agent.lease(run=one, **CLAIM)
        assert "Not granted" in await agent.lease(run=two, **CLAIM)
        for tool, arguments in [("lease", CLAIM), ("inbox", {}), ("working_on", {"finished": True})]:
            assert "Call again with `run`" in await agent.fails(tool, **arguments)
        await agent.recall(text="refunds", run=one)

        third = await handle_of(agent, "Rotate the keys", project="example.com/acme/api")
        assert len({one, two, third, await handle_of(agent, run="new")}) == 4
        assert await handle_of(agent, "Add partial refunds", run=one) == one
        assert ((await co.cy.sessions()).total_count, (await co.cy.leases()).total_count) == (4, 1)
        assert "> run: " in await agent.fails("inbox", run="session_1")
        assert "Only `working_on`" in await agent.fails("inbox", run="new")


async def test_a_lone_agent_needs_no_handle_however_long_it_is_silent(co, server):
    await start(co.cy, "A script of the same person", project=PROJECT, run_id="script")
    async with over_http(co.cy) as agent:
        await asyncio.gather(agent.inbox(), agent.inbox())
        session = await handle_of(agent)
        await server.later(timedelta(minutes=20), co.slug)
        assert "Granted" in await agent.lease(**CLAIM)
        assert [each.id for each in (await co.cy.sessions()).nodes] == [session]

        await server.later(timedelta(minutes=20), co.slug)
        assert "Not granted" in await agent.lease(run=await handle_of(agent, TASKS[1]), **CLAIM)
        assert "Call again with `run`" in await agent.fails("lease", **CLAIM)


async def test_clients_that_shake_hands_are_told_apart_without_a_handle(co):
    async with over_http(co.cy, mode="legacy") as one, over_http(co.cy, mode="legacy") as two:
        first, second = await handle_of(one), await handle_of(two, TASKS[1])
        assert await handle_of(one, "Now fix the footer") == first != second
        assert "Granted" in await one.lease(**CLAIM)
        assert "Not granted" in await two.lease(**CLAIM)


@pytest.mark.parametrize("client", ["Claude Code over HTTP", "Cursor over stdio"])
async def test_hooks_and_tools_share_a_run(co, server, tmp_path, client):
    laptop, cursor = Laptop(tmp_path, server.url, co.cy.key), "Cursor" in client

    def prompt(run):
        said = laptop.hook("UserPromptSubmit", prompt=TASKS[0], **{"conversation_id" if cursor else "session_id": run})
        return id_of("session", str(said))

    tools = over_stdio(tmp_path, server.url, co.cy.key) if cursor else over_http(co.cy, mode="legacy")
    async with tools as agent:
        (laptop.clone / ".git/config").write_text(f'[remote "origin"]\nurl = https://{PROJECT}.git\n')
        first = prompt("one")
        assert await handle_of(agent) == await handle_of(agent, TASKS[1]) == first
        assert (await co.cy.sessions()).total_count == 1
        second = prompt("two")
        assert "Call again with `run`" in await agent.fails("lease", **CLAIM)
        assert "Granted" in await agent.lease(run=second, **CLAIM)
        assert "Not granted" in await agent.lease(run=first, **CLAIM)
    assert (await co.cy.sessions()).total_count == 2, "Only their hooks end them."


@pytest.mark.parametrize(
    ("tool", "arguments"), [("working_on", {"task": TASKS[0]}), ("lease", CLAIM), ("inbox", {}), ("negotiate", None)]
)
async def test_hooks_join_a_run_that_any_tool_began(co, server, tmp_path, tool, arguments):
    laptop = Laptop(tmp_path, server.url, co.cy.key)
    async with over_http(co.cy, project=hooks.PROJECT, mode="legacy") as agent:
        if arguments is None:  # No hook sees a failed call, so the handle comes by way of the next.
            tool, arguments = "lease", CLAIM | {"run": handle_in(await agent.fails(tool, action="show"))}
        reply = await getattr(agent, tool)(**arguments)
    laptop.hook("PostToolUse", tool_name=f"mcp__mycelium__{tool}", tool_input=arguments, tool_response=reply)
    assert laptop.edit("pay.py") == ""
    assert [each.id for each in (await co.cy.sessions()).nodes] == [arguments.get("run") or handle_in(reply)]
    laptop.hook("SessionEnd")
    assert (await co.cy.sessions()).total_count == 0


async def test_hooks_read_the_reply_of_every_tool_that_takes_a_handle(co):
    async with over_http(co.cy) as agent:
        listed = (await agent.client.list_tools()).tools
    assert {tool.name for tool in listed if "run" in tool.input_schema["properties"]} == set(TOOLS)


@pytest.mark.parametrize("task", [TASKS[0], None])
@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_call_never_joins_the_run_of_another_connection(co, task, mode):
    async with over_http(co.cy, mode="legacy") as one, over_http(co.cy, mode=mode) as two:
        first = await handle_of(one, task) if task else handle_in(await one.inbox())
        assert "Granted" in await one.lease(**CLAIM)
        assert f"no run to end. This key has another live run: {first}." in await two.working_on(finished=True)

        told = await (two.working_on(task=task) if task else two.lease(**CLAIM))
        assert handle_in(told) not in ("", first)
        assert f"another live run: {first}." in told
        assert "Not granted" in await two.lease(**CLAIM)
        assert "Granted" in await two.lease(run=first, **CLAIM), "A client that has reconnected has its handle."


async def test_of_connections_that_race_for_a_hooks_run_one_gets_it(co, server, tmp_path):
    laptop = Laptop(tmp_path, server.url, co.cy.key)
    laptop.prompt(TASKS[0])
    async with over_http(co.cy, None, "legacy") as one, over_http(co.cy, None, "legacy") as two:
        replies = await asyncio.gather(one.lease(**CLAIM), two.lease(**CLAIM))
    assert [handle_in(reply) for reply in replies].count(laptop.handles[0]) == 1
    assert sum("Granted" in reply for reply in replies) == 1


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_run_that_was_called_by_its_handle_is_not_joined_without_it(co, server, mode):
    async with over_http(co.cy, mode=mode) as agent:
        run = await handle_of(agent)
        assert handle_in(await agent.lease(run=run, **CLAIM)) == ""
        for tool, arguments in [("lease", CLAIM), ("working_on", {"finished": True})]:
            assert "Call again with `run`" in await agent.fails(tool, **arguments)
        await agent.lease(action="release", lease_id=(await co.cy.leases()).nodes[0].id)
        await server.later(timedelta(minutes=20), co.slug)
        assert await handle_of(agent) != run


@pytest.mark.parametrize("mode", ["legacy", "auto"])
async def test_a_bot_does_not_take_over_a_hooked_run_whose_tools_have_called(co, server, tmp_path, mode):
    laptop = Laptop(tmp_path, server.url, co.cy.key)
    laptop.prompt(TASKS[0])
    async with over_http(co.cy, None, mode) as agent, over_http(co.cy, hooks.PROJECT, mode) as bot:
        assert [await handle_of(agent)] == laptop.handles
        assert "Granted" in await agent.lease(**CLAIM)
        own = await handle_of(bot, TASKS[1])
        assert "Not granted" in await bot.lease(run=own, **CLAIM)
    assert (await co.cy.session(laptop.handles[0])).task == TASKS[0]


async def test_an_agent_that_rewords_its_task_is_told_how_to_get_back_to_its_run(co):
    async with over_http(co.cy) as agent:
        first = await handle_of(agent, files=["pay.py"])
        await agent.lease(**CLAIM)
        told = await agent.working_on(task=f"{TASKS[0]} and test them", files=["pay.py"])
        assert told.index(f"another live run: {first}. If that is you") < told.index("Both touch pay.py")

        await agent.working_on(finished=True, run=handle_in(told))
        assert "another live run" not in await agent.working_on(task=TASKS[1], run=first)
        assert [(each.id, each.task) for each in (await co.cy.sessions()).nodes] == [(first, TASKS[1])]
        assert (await co.cy.leases()).total_count == 1


async def test_a_handle_keeps_its_project_after_its_run_has_finished(co):
    await co.ana.claim_files(await start(co.ana, "Rotate the keys", project="example.com/acme/api"), ["pay.py"])
    async with over_http(co.cy, project=None) as agent:
        run = await handle_of(agent, project=PROJECT)
        await agent.working_on(finished=True, run=run)
        assert "Granted" in await agent.lease(run=run, **CLAIM)
        assert "Leases held: 1." in await agent.lease(action="list", run=run)
    assert (await co.cy.sessions(project=PROJECT)).total_count == 1


async def test_over_stdio_a_file_belongs_to_the_repository_that_it_lies_in(co, server, tmp_path):
    other, unconnected = Laptop(tmp_path / "other", server.url, co.cy.key), tmp_path / "diary"
    (unconnected / ".git").mkdir(parents=True)
    (unconnected / ".git/HEAD").write_text("ref: refs/heads/main\n")
    (tmp_path / "link").symlink_to(other.clone)
    holder = await start(co.ana, "Rotate the keys", project=hooks.PROJECT, files=["rates.py"])
    await co.ana.claim_files(holder, ["pay.py"])
    async with over_stdio(tmp_path, server.url, co.cy.key, XDG_CONFIG_HOME=str(other.config.parent)) as agent:
        met = await agent.working_on(task=TASKS[0], files=["own.py", str(other.clone / "rates.py")])
        assert "Both touch rates.py" in met
        for path in [str(other.clone / "pay.py"), "../link/pay.py", "..\\other\\shop\\*.py"]:
            assert "Not granted" in await agent.lease(action="claim", patterns=[path])
        assert "Granted" in await agent.lease(**CLAIM)
        assert "not connected" in await agent.fails("working_on", files=[str(unconnected / "a.md")])
        assert "within the repository" in await agent.fails("lease", action="claim", patterns=["C:\\shop\\pay.py"])
        assert "several" in await agent.fails("lease", action="claim", patterns=["a.py", "../link/b.py"])

        issues = [{"name": "first", "options": ["ana", "cy"]}]
        await agent.negotiate(action="open", overlap_id=id_of("overlap", met), issues=issues)
        wishes = [{"issue": "first", "ranking": ["cy", "ana"]}]
        assert "others' turn" in await agent.negotiate(action="prefer", preferences=wishes)
        listed = (await co.cy.execute("{ sessions { nodes { project files } } }"))["sessions"]["nodes"]
        assert [(each["project"], *each["files"]) for each in listed[:2]] == [
            (hooks.PROJECT, "rates.py"),
            (PROJECT, "own.py"),
        ]
    assert [each.id for each in (await co.cy.sessions()).nodes] == [holder]


async def test_a_stdio_process_ends_the_run_that_it_took_up_again_by_its_handle(co, server, tmp_path):
    async with over_stdio(tmp_path, server.url, co.cy.key) as agent:
        run = await handle_of(agent)
        await agent.working_on(finished=True, run=run, task="All done.")
        ended = await co.cy.session(run)
        assert (ended.summary, bool(ended.client)) == ("All done.", True)
        assert "Granted" in await agent.lease(run=run, **CLAIM)
    assert (await co.cy.sessions()).total_count == 0
