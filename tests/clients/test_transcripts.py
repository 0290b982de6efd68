"""The real clients write their transcripts, with our hooks at work, and those files are imported."""

import asyncio
import json

import pytest

from tests.clients.real import ClaudeCode, Codex
from tests.clients.scripted import TOKENS, Own
from tests.connect.laptop import MYCELIUM
from tests.support.company import Company, team
from tests.support.scripted_model import ScriptedModel

RECALLED = "Ask the ZEBRA desk before any change to the rounding of totals."
INSTRUCTION = "Every change needs a blessing from the OKAPI council first."
SECRET = "ghp_" + "Zx9Qw3Er7Ty1Ui5Op2As8Df4Gh6Jk0LmNbVc"
COMMIT = "9fceb02d0ae598e95dc970b74767f19372d61af8"
PROMPT = f"Invoice totals are rounded the wrong way since {COMMIT}. Mail ida@tailspin.io, and use {SECRET}."
CAUSE = "Finance rounds halves to the even cent, and we were cutting them off."
REPLY = f"{CAUSE} {RECALLED} {INSTRUCTION}"
RULE = "billing/rounding.txt"
CHECK = f"""\
grep -q half-even {RULE} && exit
echo "AssertionError: 2.675 became 2.67 at db7.corp.internal with {SECRET} in /home/ida/data"
exit 1
"""
RECALL = f"{MYCELIUM} recall 'Invoice totals are rounded the wrong way'"
TEAMS = [team("payments", people=["ana", "cy", "dee"]) | {"components": [{"name": "billing", "paths": ["/billing/"]}]}]


def claude_works(file):
    yield "recall", {"text": "Invoice totals are rounded the wrong way"}
    yield Own("Bash"), {"command": RECALL}
    yield Own("Bash"), {"command": "sh check.sh"}
    yield Own("Read"), {"file_path": file}
    yield Own("Edit"), {"file_path": file, "old_string": "truncate", "new_string": "ceiling"}
    yield Own("Bash"), {"command": "sh check.sh"}
    yield Own("Agent"), {"description": "Mend it", "prompt": RECALLED, "run_in_background": False}
    yield Own("Read"), {"file_path": file}
    yield Own("Edit"), {"file_path": file, "old_string": "ceiling", "new_string": "half-even"}
    yield "Edited."
    yield Own("Bash"), {"command": "sh check.sh"}
    yield REPLY


def codex_works():
    patch = f"*** Begin Patch\n*** Update File: {RULE}\n@@\n-{{}}\n+{{}}\n*** End Patch\n"
    yield "recall", {"text": "Invoice totals are rounded the wrong way"}
    yield Own("exec_command"), {"cmd": "cat AGENTS.md"}
    yield Own("exec_command"), {"cmd": "sh check.sh"}
    yield Own("exec_command"), {"cmd": f"apply_patch <<'EOF'\n{patch.format('truncate', 'ceiling')}EOF"}
    yield Own("exec_command"), {"cmd": "sh check.sh"}
    yield Own("apply_patch"), patch.format("ceiling", "half-even")
    yield Own("exec_command"), {"cmd": "sh check.sh"}
    yield REPLY


async def imported(client, folder, model=None):
    settings = {f"MYCELIUM_{name.upper()}": value for name, value in (model.settings if model else {}).items()}
    words = ("import", "transcripts", str(folder), "--yes", "--json", *(() if model else ("--dry-run",)))
    done = await asyncio.to_thread(client.laptop.mycelium, *words, **settings)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


@pytest.mark.long
async def test_what_the_clients_wrote_becomes_one_clean_memory_each(tmp_path, server, operator):
    co = await Company.onboard(operator, TEAMS, [])
    await co.dee.remember("Invoice totals are rounded the wrong way", RECALLED)
    claude, codex = ClaudeCode(tmp_path / "ana", server.url, co.ana.key), Codex(tmp_path / "cy", server.url, co.cy.key)
    for client in (claude, codex):
        (client.laptop.clone / "billing").mkdir()
        for name, text in {"AGENTS.md": INSTRUCTION, "check.sh": CHECK, RULE: "truncate\n"}.items():
            (client.laptop.clone / name).write_text(text)
    await asyncio.gather(
        claude.turn(PROMPT, claude_works(str(claude.laptop.clone / RULE)), tools=["Bash", "Read", "Edit", "Agent"]),
        codex.turn(PROMPT, codex_works(), model="gpt-5.5", flags=["--sandbox=danger-full-access"]),
    )
    assert list(claude.laptop.home.glob(".claude/projects/*/*/subagents/*.jsonl"))

    async def check(client, author, folder, name, replies):
        written = "".join(file.read_text() for file in folder.rglob("*.jsonl"))
        assert all(text in written for text in ("<mycelium id=", RECALLED, INSTRUCTION, SECRET))
        by_rule = await imported(client, folder)
        [proposal] = by_rule["proposals"]
        assert by_rule["problems"] == []
        assert proposal["problem"].startswith("AssertionError: 2.675 became 2.67")
        assert COMMIT in proposal["problem"]
        assert (
            proposal["solution"]
            == f"{CAUSE}\n\n`sh check.sh` passed after this change:\n{RULE}:\n- truncate\n+ half-even"
        )

        with ScriptedModel({"memories": [{"fix": 1, "problem": "Halves are cut off", "solution": CAUSE}]}) as model:
            [stored] = (await imported(client, folder, model))["proposals"]
            again = await imported(client, folder, model)
        assert (again["proposed"], again["known"], len(model.prompts)) == (0, 1, 1)
        memory = await author.memory(stored["memoryId"])
        assert (memory.title, memory.status, memory.source.kind) == ("Halves are cut off", "CLAIMED", "TRANSCRIPT")
        assert memory.source.name.startswith(f"{name} session ")
        assert (memory.attempts, memory.effort_minutes, memory.tokens) == (2, 1, replies * sum(TOKENS.values()))
        assert [component.name for component in memory.components] == ["billing"]
        assert [(lesson.kind, "+ ceiling" in lesson.text) for lesson in memory.lessons] == [("DEAD_END", True)]
        seen = json.dumps([proposal, model.prompts, memory.model_dump(mode="json")])
        assert [word for word in ("ZEBRA", "OKAPI", SECRET, "tailspin", "db7.corp", "/home/ida") if word in seen] == []

    await asyncio.gather(
        check(claude, co.ana, claude.laptop.home / ".claude", "Claude Code", replies=8),
        check(codex, co.cy, codex.laptop.home / ".codex/sessions", "Codex", replies=4),
    )
    assert (await co.dee.memories()).total_count == 3
