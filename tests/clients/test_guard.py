"""The real clients are warned at a reverted edit, anchor what they save, and are asked to complete a draft."""

import asyncio
import re
import time

import pytest

from mycelium.common.code.lines import hashes
from tests.clients.real import ClaudeCode, Codex
from tests.clients.scripted import Own
from tests.code.shop import BUG, FIX, HASTY, PAYMENTS, SLOW
from tests.connect.laptop import MYCELIUM
from tests.importers.repositories import Repository

WHY = "The gateway took the retries for an attack, and blocked us for an hour."
ERROR = "DuplicateCharge: the card was charged again for reference 8841"
TEST = f"""\
import unittest


class Charges(unittest.TestCase):
    def test_once(self):
        with open("payments.py") as source:
            if "idempotency_key" not in source.read():
                raise RuntimeError("{ERROR}")
"""
SUITE = "python3 -B -m unittest 2>&1 | tail -20"
NOTIFY, CANCELLED = "notify_customer(", '"cancelled"'


def line_with(text, part):
    [line] = [line for line in text.splitlines() if part in line]
    return line


class ClaudeTools:
    KIND, OPTIONS = ClaudeCode, (("tools", ["Bash", "Read", "Edit"]),)

    @staticmethod
    def shell(command):
        return Own("Bash"), {"command": command}

    @staticmethod
    def edit(file, old, new):
        yield Own("Read"), {"file_path": str(file)}
        return (yield Own("Edit"), {"file_path": str(file), "old_string": old, "new_string": new})


class CodexTools:
    # Codex offers `apply_patch` only to a model that it knows.
    KIND, OPTIONS = Codex, (("model", "gpt-5.5"), ("flags", ["--sandbox=danger-full-access"]))

    @staticmethod
    def shell(command):
        return Own("exec_command"), {"cmd": command, "yield_time_ms": 30_000}

    @staticmethod
    def edit(file, old, new):
        line = line_with(file.read_text(), old)
        hunk = f"@@\n-{line}\n+{line.replace(old, new)}"
        return (yield Own("apply_patch"), f"*** Begin Patch\n*** Update File: {file.name}\n{hunk}\n*** End Patch\n")


def once_it_is_up(*call):
    """Claude Code does not wait for its MCP servers, and a scripted model is quicker than they are."""
    for refusals in range(60):
        if (yield call).count("No such tool available") == refusals:
            return
        time.sleep(1)


def clone_with_a_revert(laptop, folder, admin_key, url):
    history = Repository(folder)
    history.commit("Test that a card is charged once", "test_payments.py", TEST)
    history.commit("Take payments", "payments.py", PAYMENTS)
    hasty = history.commit("Retry refunds sooner", "payments.py", PAYMENTS.replace(SLOW, HASTY))
    history.revert(hasty, WHY, by="dee <dee@example.com>")
    laptop.run("git", "pull", history.path, "main").check_returncode()
    words = "import", "git", ".", "--visibility", "org"
    laptop.mycelium(*words, MYCELIUM_URL=url, MYCELIUM_KEY=admin_key).check_returncode()


async def anchored_lines(client, solution):
    query = "{ memories { nodes { solution anchors { path deadEnd added } } } }"
    [memory] = [each for each in (await client.execute(query))["memories"]["nodes"] if each["solution"] == solution]
    return [(anchor["path"], anchor["added"]) for anchor in memory["anchors"] if not anchor["deadEnd"]]


@pytest.mark.parametrize("tools", [ClaudeTools, CodexTools])
async def test_a_reverted_edit_is_warned_of_and_what_the_run_learns_is_anchored(tools, tmp_path, server, co):
    client = tools.KIND(tmp_path / "ana", server.url, co.ana.key)
    await asyncio.to_thread(clone_with_a_revert, client.laptop, tmp_path / "history", co.admin.key, server.url)
    file, seen = client.laptop.clone / "payments.py", {}
    file.write_text(PAYMENTS.replace("audit_log", "ledger"))  # The user's own change, to which nothing is anchored.

    def script():
        seen["before"] = yield from tools.edit(file, NOTIFY, "email_customer(")
        yield from once_it_is_up("remember", {"problem": "Cancellations are never announced", "solution": "By MCP."})
        yield from tools.edit(file, CANCELLED, '"void"')
        yield tools.shell(f"{MYCELIUM} remember 'The ledger rejects a status' 'By the shell.'")
        seen["warned"] = yield from tools.edit(file, SLOW, HASTY)
        yield from tools.edit(file, HASTY, SLOW)
        yield tools.shell(SUITE)
        yield from tools.edit(file, BUG, FIX)
        yield tools.shell(SUITE)
        seen["stopped"] = yield "Fixed."
        [draft] = re.findall(r'draft_id="(\w+)"', seen["stopped"])
        yield "remember", {"draft_id": draft, "solution": "By a draft."}

    *_, last = await client.turn("Tidy up the module", script(), **dict(tools.OPTIONS))

    assert WHY not in seen["before"]
    assert re.search(r'warning="REPEATS_FAILED" id="\w+" path="payments.py" found_by="dee" date="2023-', seen["warned"])
    assert seen["warned"].count(WHY) == last.count(WHY) == 1
    for solution, part in [("By MCP.", "email_customer("), ("By the shell.", '"void"'), ("By a draft.", FIX)]:
        [added] = hashes(file.name, [line_with(file.read_text(), part)])
        assert await anchored_lines(co.cy, solution) == [(file.name, added)], solution
    assert (await co.ana.drafts()).nodes == []
    assert (await co.cy.recall(ERROR)).hits[0].memory.solution == "By a draft."
