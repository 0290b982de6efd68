"""What must not be on the disk is not: forgotten text, and secrets."""

import json
import logging

import pytest

from mycelium.common.errors import Unavailable
from tests.support.company import events, imported, rejected, run, start

pytestmark = pytest.mark.usefixtures("database_log")

WORD = "xylophonequartz"


async def test_forget_leaves_no_trace_in_the_data_folder(co, server):
    session = await start(co.cy, "use the fix")
    await co.ana.recall(f"The {WORD} job fails", session_id=await start(co.ana, "investigate"))
    alone = await co.ana.record_attempt(WORD, "Unsolved", False, evidence=run(1, output_tail=WORD))
    await co.admin.forget_attempt(alone.id)
    older = await co.ana.remember("An older fix", "x")
    tried = await co.ana.record_attempt(f"Fix {WORD}", WORD, False, error=WORD, evidence=run(1, output_tail=WORD))
    memory = await co.ana.remember(
        f"The {WORD} job fails",
        WORD,
        category=WORD,
        lessons=[{"kind": "TIP", "text": WORD}],
        attempt_ids=[tried.id],
        supersedes=[older.id],
        supersede_reason=WORD,
        idempotency_key=WORD,
    )
    await co.ana.amend(memory.id, solution=f"{WORD} again", reason=WORD)
    await co.cy.report_outcome(memory.id, True, note=WORD, evidence=run(output_tail=WORD), wordings=[f"why {WORD}"])
    await co.cy.recall(f"{WORD} job", session_id=session)
    await co.cy.flag_memory(memory.id, WORD)
    await co.ana.remember("A newer fix", "y", supersedes=[memory.id], supersede_reason=WORD)
    assert server.on_disk(WORD)

    await co.ana.forget(memory.id)

    assert server.on_disk(WORD) == []
    assert server.on_disk("An older fix")
    assert [event.change for event in await events(co.cy, session)] == ["SUPERSEDED", "FORGOTTEN"]


async def test_forgetting_an_answer_takes_its_question_too(co, server):
    expert, asker = await start(co.ana, "tidy", components=["auth"]), await start(co.cy, "build the cart")
    asked = await co.cy.ask(asker, f"Is {WORD} still on?", components=["auth"], skip_memory=True)
    answered = await co.ana.answer(expert, asked.id, f"Yes, {WORD} is.")

    await co.ana.forget(answered.answers[0].memory.id)

    assert server.on_disk(WORD) == []
    assert (await events(co.cy, asker))[0].question.text == "[forgotten]"


async def test_the_janitor_rewrites_the_log_if_forget_could_not_and_the_tombstone_blocks_a_reimport(
    co, server, monkeypatch
):
    async def fail(_):
        raise Unavailable("The disk is full.")

    batch = [imported("ticket-1", f"The {WORD} job fails")]
    await co.admin.import_memories(batch)
    with monkeypatch.context() as patch:
        patch.setattr(server.services.database, "purge", fail)
        await co.admin.forget((await co.admin.memories()).nodes[0].id)
    assert server.on_disk(WORD)

    await server.sweep(co.slug)

    assert (await co.admin.import_memories(batch)).imported == 0
    assert server.on_disk(WORD) == []


async def test_a_secret_reaches_no_node_receipt_trace_or_log_and_a_commit_hash_survives(co, server, caplog):
    caplog.set_level(logging.DEBUG, "mycelium")
    tail, sha = "Zq7" * 12, "9d2c41ab" * 5
    text = f"Deploy of {sha} fails with ghp_{tail}"
    session = await start(co.ana, text, files=[text], project=text)
    await co.ana.recall(text, session_id=session, approach=text)
    await co.ana.ask(session, text)
    await co.ana.announce(session, "auth", text)
    attempt = await co.ana.record_attempt(text, text, False, evidence=run(1, command=text, output_tail=text))
    with rejected("UNKNOWN_NAME components.0", "NOT_FOUND supersedes.0", "INVALID category"):
        await co.ana.remember(
            text, text, components=[text], supersedes=[text], category=f"ghp_{tail}", idempotency_key=text
        )
    with rejected("UNKNOWN_NAME components.0"):  # The message quotes only the start of a long name.
        await co.ana.remember(text, text, components=["x " * 36 + f"ghp_{tail}"])
    document = "mutation($t: String!) { remember(input: {problem: $t, solution: $t}) { memory { problem } } }"
    traced = await co.ana.request(document, {"t": text}, trace=True)

    shown = json.dumps(traced) + (await co.ana.receipts()).model_dump_json() + caplog.text
    assert tail[:12].lower() not in shown.lower()
    assert server.on_disk(tail[:12]) == server.on_disk(tail[:12].lower()) == []
    assert sha in attempt.evidence.output_tail
