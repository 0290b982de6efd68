"""What the docs print and promise about agents in Python."""

import asyncio
import re
import subprocess
import sys
from typing import get_args

import pytest

from mycelium.adapters.client import Event, InboxEvent, UnknownEvent
from tests.cli.shell import bare, examples, running
from tests.support.company import events, rejected, start
from tests.support.generated import ROOT
from tests.support.servers import eventually, mycelium

PROBLEM = "Customers are charged twice when a payment is retried"
[AGENT] = examples("docs/guide/write-an-agent.md", "python")


async def agent(co, name):
    return co.ana.with_key((await co.ana.create_agent(name)).key)


async def check_two_copies(co, home, *command):
    """One copy calls on the other, whose reply quotes both their names and that of an outsider."""
    await co.ben.remember(PROBLEM, "Ask @lib1 or @lib2.\nAsk @ben to rotate it.")
    await co.ana.create_room("secret", visibility="PRIVATE")
    one, two = bots = [await agent(co, name) for name in ("lib1", "lib2")]
    for name in ("lib1", "lib2"):
        await co.ana.add_room_member("secret", name)

    async def replies():
        said = [each.message for each in reversed((await co.ana.activity()).nodes) if each.message]
        return [(each.reply_to_id, each.text) for each in said if each.reply_to_id]

    async def at_rest():
        before = await replies()
        unread = [
            event for bot in bots for session in await sessions_of(bot) for event in await events(bot, session.id)
        ]
        return before and not unread and not await one.waiting() and await replies() == before

    async def sessions_of(bot):
        me = (await bot.viewer()).person
        return [session for session in (await bot.sessions()).nodes if session.person == me]

    async with (
        running(*command, env=bare(home, one.url, key=one.key), cwd=home),
        running(*command, env=bare(home, two.url, key=two.key), cwd=home),
    ):
        asked = await one.post_message("secret", f"@lib2 {PROBLEM}")
        await eventually(at_rest)
        assert await replies() == [(asked.id, "> Ask @lib1 or @lib2.\n> Ask @ben to rotate it.")]


async def test_two_copies_do_not_answer_each_other(co, tmp_path):
    await check_two_copies(co, tmp_path, sys.executable, "-Pc", AGENT)


async def test_the_agent_passes_over_a_reply_that_it_has_sent_but_no_other_rejection(co):
    names = {}
    exec(AGENT.replace("asyncio.run(main())", ""), names)
    bot = await agent(co, "librarian")
    await co.ana.create_room("help")
    first, second = [await co.ana.post_message("help", "@librarian Hello") for _ in range(2)]
    await bot.post_message("help", "An earlier reply", reply_to_id=first.id, idempotency_key=first.id)
    await names["answer"](bot, first)
    await co.ana.create_room("other")
    with rejected("INVALID replyToId"):
        await names["answer"](bot, second.model_copy(update={"room": await bot.room("other")}))


def test_the_examples_pass_a_type_check(tmp_path):
    for number, example in enumerate([AGENT, *examples("docs/reference/client-libraries.md", "python")]):
        (tmp_path / f"example{number}.py").write_text(example)
    command = [sys.executable, "-m", "mypy", tmp_path]  # With the options of `make lint`, whose cache then serves.
    checked = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert "no issues found in 2 source files" in checked.stdout


def test_the_table_has_every_event_and_field():
    section = (ROOT / "docs/reference/api.md").read_text("utf-8").partition("### Events")[2].partition("\n#")[0]
    rows = re.findall(r"(?m)^\| `(\w+)` \|([^|]*)\|", section)
    assert {name: set(re.findall(r"\w+", fields)) for name, fields in rows} == {
        kind.__name__: kind.model_fields.keys() - InboxEvent.model_fields.keys()
        for kind in get_args(get_args(Event)[0])
        if kind is not UnknownEvent
    }


async def test_an_event_says_whether_it_names_you(co):
    await co.ana.create_room("help")
    session = await start(co.ana, "Ask around")
    asked = await co.ana.post_message("help", "Anyone?")
    for text in ("Yes.", "Yes, @ana.", "Ask @cy."):
        await co.ben.post_message("help", text, reply_to_id=asked.id)
    told = [(event.named, "got a reply" in event.brief) for event in await events(co.ana, session)]
    assert told == [(False, True), (True, False), (False, True)]


async def test_a_name_in_a_quote_or_in_code_is_no_mention(co):
    await co.ana.create_room("help")
    for text in [
        "> Ask @ben\n  >> or @dee\n@cy",
        "`@ben` and ``a ` @dee``, @cy",
        "```py\n@ben\n```\n@cy `x`",
        "@cy\n````\n```\n@ben",
        "```@ben``` 2 > 1 @cy",
        "a stray ` @cy\nand another `",
        "> @ben\n" * 1000 + "@cy",
    ]:
        assert [person.name for person in (await co.ana.post_message("help", text)).mentions] == ["cy"], text


@pytest.mark.parametrize(("flags", "kept"), [([], 0), (["--no-receives-for-person"], 1)])
async def test_a_second_session_takes_the_mentions_unless_it_declines(co, flags, kept):
    bot = await agent(co, "librarian")
    await co.ana.create_room("help")
    first = await start(bot, "Answer from memory")
    started = await asyncio.to_thread(mycelium, "session", "start", "Paint a shed", *flags, url=bot.url, key=bot.key)
    assert started.returncode == 0
    await co.ana.post_message("help", "@librarian Hello")
    assert len(await events(bot, first)) == kept


async def test_following_an_ended_session_on_the_command_line_stops(co):
    session = (await co.ana.end_session(await start(co.ana, "Paint a shed"))).id
    ran = await asyncio.to_thread(mycelium, "inbox", "--follow", "--session", session, url=co.ana.url, key=co.ana.key)
    assert (ran.returncode, ran.stderr.strip()) == (0, "mycelium: The session has ended.")


async def test_an_agent_joins_a_team_room_only_once_it_is_on_the_team(co):
    bot = await agent(co, "librarian")
    team = (await co.ana.execute("{ viewer { person { teams { name } } } }"))["viewer"]["person"]["teams"][0]["name"]
    await co.ana.create_room("ours", visibility="TEAM")
    session = await start(bot, "Answer from memory")
    with rejected("UNKNOWN_NAME room"):
        await bot.join_room(session, "ours")
    await co.admin.change_org(people=[{"name": "librarian", "teams": [team]}])
    assert "librarian" in [member.person.name for member in (await bot.join_room(session, "ours")).members]


async def test_catching_up_on_a_room(co):
    await co.ben.remember(PROBLEM, "Send a key.", lessons=[{"kind": "DEAD_END", "text": "A longer timeout"}])
    await co.ana.create_room("help", mission=PROBLEM)
    await co.ana.write_note("help", "decisions/keys", "Use the order's id.")
    asked = await co.ana.post_message("help", "Who takes it?")
    found = await co.cy.catch_up("help")
    assert ([note.key for note in found.decisions], found.open_questions) == (["decisions/keys"], [asked])
    assert [lesson.text for lesson in found.background.dead_ends] == ["A longer timeout"]
    assert await co.cy.catch_up("nowhere") is None


async def test_a_routed_question_has_its_asker_and_components(co):
    session = await start(co.cy, "Round the totals", components=["billing"])
    await co.ana.ask(await start(co.ana, "Paint a shed"), "Which day do invoices go out?", components=["billing"])
    [event] = await events(co.cy, session)
    assert (event.question.asker.name, [each.name for each in event.question.components]) == ("ana", ["billing"])
