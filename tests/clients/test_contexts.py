"""What reaches the model in the real clients after a piped failure, in a subagent, after a compaction and at a stop."""

import json
import re

from mycelium.adapters.hooks.handler import NUDGE
from tests.clients.real import ClaudeCode, Codex
from tests.clients.scripted import Overflowing, Own

PROBLEM = "Customers are charged twice when a payment is retried"
PROMPT = "Customers get charged twice when their payment is retried. Please fix it."
ERROR = "PoolTimeoutError: connection pool exhausted after 30 seconds"
FOR_TASK, FOR_ERROR = "Send an idempotency key.", "Close the cursor."
CHECK = "sh check.sh 2>&1 | tail -5"


async def prepared(kind, tmp_path, server, co):
    await co.dee.remember(PROBLEM, FOR_TASK)
    await co.dee.remember(ERROR, FOR_ERROR)
    client = kind(tmp_path, server.url, co.ana.key)
    (client.laptop.clone / "check.sh").write_text(f"echo '{ERROR}'; exit 1")
    return client


def told(request):
    return request.count(FOR_TASK), request.count(FOR_ERROR)


def fails_twice(seen, who, first, call):
    """Runs the failing check before and after a compaction, and notes what the model had at each moment."""
    seen[who] = [first, (yield call)]
    request = yield Overflowing(call)
    if "Do NOT call any tools" in request:  # Claude Code asks for its summary. Codex does so in a side request.
        request = yield "<summary>Nothing yet.</summary>"
    seen[who] += [request, (yield call)]


async def test_claude_code_tells_each_agent_once_and_again_after_a_compaction(tmp_path, server, co):
    claude, seen = await prepared(ClaudeCode, tmp_path, server, co), {}
    call = Own("Bash"), {"command": CHECK}

    def script():
        yield from fails_twice(seen, "main", (yield Own("Bash"), {"command": "true"}), call)
        first = yield Own("Agent"), {"description": "Look", "prompt": "Look.", "run_in_background": False}
        yield from fails_twice(seen, "subagent", first, call)
        yield "Looked."
        seen["main at the end"] = [(yield call)]

    await claude.turn(PROMPT, script(), tools=["Bash", "Agent"])
    for requests in (seen["main"], seen["subagent"]):
        assert [told(request) for request in requests] == [(1, 0), (1, 1), (1, 0), (1, 1)]
        assert [request.count('Pass run="session_') for request in requests] == [1] * 4
    assert told(*seen["main at the end"]) == (1, 1), "A subagent's compaction is not the main agent's."


async def test_codex_tells_each_agent_once_and_again_after_a_compaction(tmp_path, server, co):
    codex, seen, handles = await prepared(Codex, tmp_path, server, co), {}, []
    call = Own("exec_command"), {"cmd": CHECK}

    def works(who, first):
        yield from fails_twice(seen, who, first, call)
        handles.extend(re.findall(r'Pass run="(\w+)"', (yield "working_on", {"task": "Fix the retries"})))

    def main():
        yield from works("main", (yield Own("exec_command"), {"cmd": "true"}))
        started = yield Own("multi_agent_v1.spawn_agent"), {"message": "Look around."}
        yield Own("multi_agent_v1.wait_agent"), {"targets": re.findall(r'"agent_id":"([\w-]+)', started)}

    def subagent():
        yield from works("subagent", (yield))

    def script():
        """The two agents run at once, so each request goes to the script of the agent that sent it."""
        parent, child = main(), subagent()
        next(child)
        request = yield next(parent)
        while True:
            try:
                reply = (parent if PROMPT in request else child).send(request)
            except StopIteration:
                reply = "Done."
            request = yield reply

    await codex.turn(PROMPT, script(), flags=["--sandbox=danger-full-access"])
    assert [told(request) for request in seen["main"]] == [(1, 0), (1, 1), (1, 0), (1, 1)]
    assert [told(request) for request in seen["subagent"]] == [(1, 0), (1, 1), (0, 0), (0, 1)]
    assert handles == handles[:1] * 2, "A subagent's tools act as the run, with no handle."


async def test_claude_code_is_nudged_without_an_error_once_its_background_task_has_ended(tmp_path, server, co):
    claude = await prepared(ClaudeCode, tmp_path, server, co)
    file, flag = claude.laptop.clone / "pay.py", claude.laptop.clone / "go"

    def script():
        yield Own("Write"), {"file_path": str(file), "content": "retries = 1\n"}
        yield Own("Bash"), {"command": "sh wait.sh", "run_in_background": True}
        yield "Waiting."

    # Another Stop hook lets the task end, so the first stop always finds it running.
    (claude.laptop.clone / "wait.sh").write_text(f"for n in $(seq 300); do test -e {flag} || sleep 0.1; done")
    settings = claude.laptop.json(".claude/settings.json")
    settings["hooks"]["Stop"].append({"hooks": [{"type": "command", "command": f"touch {flag}"}]})
    claude.laptop.write(".claude/settings.json", json.dumps(settings))
    received = await claude.turn(PROMPT, script(), tools=["Bash", "Write"])
    assert [(NUDGE in request, "<task-notification>" in request) for request in received[3:]] == [
        (False, True),
        (True, True),
    ]
    [transcript] = claude.laptop.home.glob(".claude/projects/*/*.jsonl")
    assert "hook_blocking_error" not in transcript.read_text()
