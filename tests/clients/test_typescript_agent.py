"""The TypeScript agent in docs/reference/client-libraries.md, as printed, against a real server."""

import asyncio
import shutil
import signal
import subprocess
from contextlib import AsyncExitStack
from pathlib import Path

import pytest

from mycelium.adapters.client import Client
from tests.cli.shell import bare, examples, running
from tests.clients.test_python_agent import check_two_copies
from tests.support.company import Company
from tests.support.servers import OPERATOR_KEY, eventually, free_port, threaded_server

MENTION = "@librarian Why is a retried payment charged twice?"
SOLUTION = "Send an idempotency key."
PACKAGES = ["graphql@16.15.0", "graphql-ws@6.4.3", "tsx@4.23.16", "ws@8.23.4"]
# Git ignores it by its name, and npm leaves alone what starts with a dot.
INSTALLED = Path(__file__).parent / "node_modules/.typescript-agent"


def installed():
    marker = INSTALLED / "installed"
    if not marker.exists() or marker.read_text().split() != PACKAGES:
        INSTALLED.mkdir(parents=True, exist_ok=True)
        quiet = ["--no-save", "--no-package-lock", "--no-audit", "--no-fund", "--ignore-scripts"]
        subprocess.run(["npm", "install", "--prefix", INSTALLED, *quiet, *PACKAGES], check=True)
        marker.write_text(" ".join(PACKAGES))
    return INSTALLED / "node_modules"


@pytest.fixture
def librarian(tmp_path):
    [example] = examples("docs/reference/client-libraries.md", "typescript")
    (tmp_path / "node_modules").symlink_to(installed())
    (tmp_path / "librarian.mts").write_text(example)
    return shutil.which("node"), "--import", "tsx", "librarian.mts"


async def test_the_typescript_agent_answers_each_mention_once_across_a_restart(librarian, tmp_path):
    async def answered(*mentions):
        async def replies():
            said = [each.message for each in (await co.ana.activity()).nodes if each.message]
            found = [(each.reply_to_id, each.text) for each in reversed(said) if each.reply_to_id]
            return len(found) >= len(mentions) and found

        async def acknowledged():
            return not (await bot.inbox((await bot.sessions()).nodes[0].id)).nodes

        assert await eventually(replies) == [(mention.id, f"> {SOLUTION}") for mention in mentions]
        await eventually(acknowledged)

    port = free_port()
    async with AsyncExitStack() as stack:
        with threaded_server(tmp_path / "data", port=port) as server:
            co = await Company.onboard(await stack.enter_async_context(Client(server.url, OPERATOR_KEY)))
            await co.ben.remember("Customers are charged twice when a payment is retried", SOLUTION)
            await co.ana.create_room("help")
            bot = co.ana.with_key((await co.ana.create_agent("librarian")).key)
            options = {"cwd": tmp_path, "stderr": subprocess.PIPE}
            agent = await stack.enter_async_context(
                running(*librarian, env=bare(tmp_path, bot.url, key=bot.key), **options)
            )
            before = await co.ana.post_message("help", MENTION)
            await answered(before)
            async with running(*librarian, env=bare(tmp_path, bot.url, key="wrong"), **options) as stranger:
                assert await asyncio.wait_for(stranger.wait(), 60) == 1
                assert b"refused the key" in await stranger.stderr.read()
        await asyncio.wait_for(agent.stderr.readuntil(b"ECONNREFUSED"), 60)

        agent.send_signal(signal.SIGSTOP)  # So that the next mention comes before it has reconnected.
        stack.callback(agent.kill)
        with threaded_server(tmp_path / "data", port=port):
            meanwhile = await co.ana.post_message("help", MENTION)
            agent.send_signal(signal.SIGCONT)
            await answered(before, meanwhile)


async def test_two_copies_do_not_answer_each_other(co, librarian, tmp_path):
    await check_two_copies(co, tmp_path, *librarian)
