"""Whatever a coding client sends, the hook exits 0, prints nothing or that client's JSON, and has no failure to log."""

import json
import subprocess

from hypothesis import strategies as st

from mycelium.adapters.hooks import events, replies
from tests.fuzz import harness
from tests.fuzz.inputs import ODD, damaged
from tests.fuzz.readers import COMMAND, OUTPUT, read_hook_input
from tests.hooks.laptop import HOOK, Laptop

pytestmark = harness.MARKS

TASK = "Fix the double charge when a payment is retried"
WORDS = [
    "\ud800",
    "<private>",
    "</private>",
    "'",
    "<<",
    "$(",
    "npm run ",
    "python -m ",
    "make ",
    "~/",
    "../",
    "[" * 2_000,
]
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.sampled_from([*ODD, *WORDS, ""]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.sampled_from(["text", "stdout"]), inner),
    max_leaves=3,
)


def like(*samples):
    return st.sampled_from(samples).flatmap(lambda sample: st.just(sample) | damaged(sample, WORDS))


paths = like("pay.py", "src/../pay.py")
commands = like(COMMAND, "pytest -q", "sed -n 1,5p pay.py", "*** Begin Patch\n*** Update File: pay.py\n*** End Patch")
outputs = like(OUTPUT, "=== 3 passed in 0.1s ===", replies.receipt_line({"session_0a": "1"}), "Saved memory_0a as FIX")
results = st.fixed_dictionaries({"stdout": outputs}, optional={"exitCode": st.integers(0, 1) | anything})
arguments = st.fixed_dictionaries(
    {"command": commands, "file_path": paths}, optional={"offset": anything, "limit": anything}
)


@st.composite
def calls(draw):
    client = draw(st.sampled_from(list(events.EVENTS)))
    names = [each.event for each in events.EVENTS[client]]
    fields = {
        "hook_event_name": draw(st.sampled_from(names[:3]) | st.sampled_from(names)),
        "session_id": draw(st.just("run") | st.text().map("run{}".format)),
        "prompt": draw(like(TASK)),
        "tool_name": draw(st.sampled_from(["Bash", "Shell", "Edit", "Read", "apply_patch", "mcp__mycelium__inbox"])),
        "tool_input": draw(arguments),
        draw(st.sampled_from(["tool_response", "tool_output", "error"])): draw(
            outputs | results | results.map(json.dumps)
        ),
    } | {"claude-code": {}, "codex": {"turn_id": "1"}, "cursor": {"cursor_version": "1"}}[client]
    others = [
        *sorted(fields.keys() - {"session_id"}),
        "agent_id",
        "workspace_roots",
        "file_path",
        "transcript_path",
        "source",
        "status",
    ]
    return fields | draw(st.dictionaries(st.sampled_from(others), anything, max_size=2))


def test_any_field_may_hold_anything():
    def check(fields):
        found, (task, error, _), *_ = read_hook_input(json.dumps(fields))
        assert not (found["passed"] and found["failure"])
        assert all(line.replace("\t", "").isprintable() or not line.isascii() for line in (task + error).split("\n"))
        assert len((task + error).encode()) < 20_000

    harness.fuzz(check, calls(), examples=25)


async def test_the_hook_answers_as_its_client_expects(co, server, tmp_path):
    await co.ben.remember("Customers are charged twice when a payment is retried", "Send an idempotency key.")
    laptop = Laptop(tmp_path, server.url, co.ana.key)
    subprocess.run(["git", "init", "--quiet"], cwd=laptop.clone, env=laptop.environment, check=True)
    (laptop.clone / "pay.py").write_text("gateway.charge(card, amount)\n")
    caps = f"ulimit -t {harness.INPUT_SECONDS}; ulimit -v {harness.INPUT_BYTES // 1024}; " * bool(harness.SECONDS)
    logs = tmp_path / "state/mycelium/runs"

    def check(run):
        for log in logs.glob("*.trouble.jsonl"):
            log.unlink()
        for fields in run:
            text = json.dumps({"cwd": str(laptop.clone)} | fields)
            done = laptop.run(text, command=("sh", "-c", f'{caps}exec "$0"', HOOK))
            assert (done.returncode, done.stderr) == (0, "")
            if done.stdout:
                keys = (
                    {"additional_context", "continue", "followup_message"}
                    if "cursor_version" in fields
                    else {"hookSpecificOutput", "decision", "reason"}
                )
                assert json.loads(done.stdout).keys() <= keys
            assert [log.read_text() for log in logs.glob("*.trouble.jsonl")] == []

    harness.fuzz(check, st.lists(calls(), min_size=1, max_size=4), examples=3)
