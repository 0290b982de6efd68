"""What a model receives when the real clients run whole turns against a real server."""

import asyncio
import json
import re
import threading

import pytest

from tests.clients.real import ClaudeCode, Codex

PROBLEM = "Customers are charged twice when a payment is retried"
PROMPT = "Customers get charged twice when their payment is retried. Please fix it."


@pytest.fixture
def claude(tmp_path, server, co):
    return ClaudeCode(tmp_path / "ana", server.url, co.ana.key)


@pytest.fixture
def codex(tmp_path, server, co):
    return Codex(tmp_path / "cy", server.url, co.cy.key)


def test_each_client_lists_the_server(claude, codex):
    for client, line in [(claude, "^mycelium: .* Connected"), (codex, "^mycelium .* enabled")]:
        listing = client.servers()
        assert re.search(line, listing, re.MULTILINE), listing


async def test_a_prompt_brings_the_current_fix_and_its_dead_ends(co, claude, codex):
    old = await co.dee.remember(PROBLEM, "Turn off retries in the gateway.")
    await co.dee.remember(
        PROBLEM,
        "Send an idempotency key with every charge.",
        lessons=[{"kind": "DEAD_END", "text": "A longer timeout only makes it rarer."}],
        supersedes=[old.id],
        supersede_reason="Payments were lost.",
    )
    for client in (claude, codex):
        first, *_ = await client.turn(PROMPT)
        assert first.count("Send an idempotency key with every charge.") == 1
        assert "A longer timeout only makes it rarer." in first
        assert all("no longer holds" in line.lower() for line in first.splitlines() if "Turn off retries" in line)
        assert re.search("^- mycelium(:|$)", first, re.MULTILINE), "The skill is offered."

    untrusted, *_ = await codex.turn(PROMPT, trusted=False)
    assert "idempotency key with every charge" not in untrusted


async def test_tools_and_hooks_share_a_session_after_claude_code_is_cleared(co, claude):
    def script():
        yield "Hello."
        yield "working_on", {"task": "Add refunds"}

    messages = [{"type": "user", "message": {"role": "user", "content": text}} for text in (PROMPT, "/clear", PROMPT)]
    flags = ["--print", "--verbose", "--input-format=stream-json", "--output-format=stream-json"]
    with claude.API(script()) as api:
        typed = "".join(f"{json.dumps(message)}\n" for message in messages)
        await asyncio.to_thread(
            claude.run, *flags, "--allowedTools=mcp__mycelium", input=typed, ANTHROPIC_BASE_URL=api.url
        )
    assert "Hello." not in api.received[-1]
    assert "Add refunds" in api.received[-1]
    assert [session.task for session in (await co.ana.sessions()).nodes] == [], "The hook has ended the tool's session."


def until(pattern, seen):
    """A script's wait: reads the inbox until the conversation holds the pattern, and gives the match."""
    for _ in range(25):
        if found := re.search(pattern, seen):
            return found[0]
        seen = yield "inbox", {"wait_seconds": 2}
    raise AssertionError(f"{pattern} never reached the model.")


async def test_a_question_reaches_the_other_client_and_the_answer_comes_back(claude, codex):
    question, answer = "Which currency unit does billing store amounts in?", "Whole cents, as 64-bit integers."
    both_live = threading.Barrier(2, timeout=60)

    def asking():
        both_live.wait()
        seen = yield "ask", {"text": question, "components": ["billing"]}
        yield from until(answer, seen)

    def answering():
        seen = yield "working_on", {"task": "Store billing amounts in a new currency unit", "components": ["billing"]}
        both_live.wait()
        question_id = yield from until(r"question_[0-9a-f]{20}", seen)
        yield "answer", {"question_id": question_id, "text": answer}

    asker, answerer = await asyncio.gather(
        claude.turn("Show the price on the sign-in page.", asking()),
        codex.turn("Migrate the billing tables.", answering()),
    )
    assert question in answerer[-1]
    assert answer in asker[-1]


async def test_the_two_clients_agree_on_a_plan(co, claude, codex):
    await co.ana.create_room("refunds")
    both_in = threading.Barrier(2, timeout=60)
    issues = [{"name": "storage", "options": ["redis", "postgres"]}, {"name": "rollout", "options": ["fast", "slow"]}]

    def negotiating(wishes, opens):
        seen = yield "room", {"action": "join", "room": "refunds"}
        both_in.wait()
        if opens:
            seen = yield "negotiate", {"action": "open", "room": "refunds", "topic": "Refund queue", "issues": issues}
        yield from until(r"negotiation_[0-9a-f]{20}", seen)
        preferences = [{"issue": issue, "ranking": ranking} for issue, ranking in wishes.items()]
        seen = yield "negotiate", {"action": "prefer", "preferences": preferences}
        proposal_id = yield from until(r"proposal_[0-9a-f]+_\d+", seen)
        seen = yield "negotiate", {"action": "accept", "proposal_id": proposal_id}
        yield from until("is AGREED", seen)
        yield "plan", {"action": "show"}

    # They disagree on both issues, but each cares most about a different one.
    ana = negotiating({"storage": ["postgres", "redis"], "rollout": ["fast", "slow"]}, opens=True)
    cy = negotiating({"rollout": ["slow", "fast"], "storage": ["redis", "postgres"]}, opens=False)
    for *_, last in await asyncio.gather(claude.turn("Plan the refund queue.", ana), codex.turn("Plan refunds.", cy)):
        plan = last.rpartition("Plan: Refund queue")[2]
        assert re.findall(r"(?:storage|rollout)\W+(\w+)", plan)[:2] == ["postgres", "slow"], plan[:2000]
