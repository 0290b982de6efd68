from datetime import timedelta

import pytest

from tests.support.company import events, rejected, start


def agenda(negotiation):
    return {issue.name: issue.options for issue in negotiation.issues}


async def test_a_mission_asks_each_mentioned_agent_for_issues_then_opens_the_negotiation(co):
    bot = co.ana.with_key((await co.ana.create_agent("planner")).key)
    cy = await start(co.cy, "round invoices")

    await co.ana.create_room("launch", mission="@planner and @cy: agree on the billing launch", visibility="PRIVATE")

    [asked] = await events(co.cy, cy)
    talk = asked.negotiation
    assert (asked.type, talk.state) == ("IssuesRequested", "AGENDA")
    with rejected("OUT_OF_TURN negotiationId"):
        await co.cy.state_preferences(cy, talk.id, [])
    await co.cy.raise_issues(cy, talk.id, [{"name": "date", "options": ["May", "June"]}])
    late = await start(bot, "plan")
    assert [event.type for event in await events(bot, late)] == ["IssuesRequested"]

    talk = await bot.raise_issues(late, talk.id, [{"name": "Date", "options": ["june", "July"]}], position="scope=full")

    assert (talk.state, agenda(talk)) == ("WAITING", {"date": ["May", "June", "July"], "scope": ["full"]})
    assert [session.id for session in talk.awaiting] == [late, cy]
    assert (await events(co.cy, cy))[-1].expects == ["PREFERENCES"]


async def test_positions_give_both_the_issues_and_the_preferences(co):
    await co.ana.create_room("launch")
    ana, cy = await start(co.ana, "a"), await start(co.cy, "poem")
    await co.ana.join_room(ana, "launch", position="budget=high, scope=full, but late")
    await co.cy.join_room(cy, "launch", position="Scope = minimal; budget=low,")

    talk = await co.ana.open_negotiation(ana, room="launch", topic="The launch")

    assert agenda(talk) == {"budget": ["high", "low"], "scope": ["full, but late", "minimal"]}
    assert (talk.state, [choice.option for choice in talk.proposal.choices]) == ("NEGOTIATING", ["high", "minimal"])
    assert (await co.ana.open_negotiation(ana, room="launch", topic="Again")).state == "AGENDA"


async def test_joining_with_a_position_takes_a_seat_while_the_agenda_is_gathered(co):
    await co.ana.create_room("launch")
    talk = await co.ana.start_mission("launch", "@ana @cy decide")
    await co.eli.join_room(await start(co.eli, "help"), "launch", position="theme=dark")
    await co.ana.raise_issues(None, talk.id)

    talk = await co.cy.raise_issues(None, talk.id, position="theme=light")

    assert ([seat.name for seat in talk.bound], [seat.name for seat in talk.awaiting_seats]) == (
        ["ana", "cy", "eli"],
        ["ana"],
    )


@pytest.mark.parametrize("position", ["high", "budget=", "a=1, A=2", " ", "\u200b=x", "a=" + "x" * 1001])
async def test_a_position_that_does_not_parse_is_rejected(co, position):
    await co.ana.create_room("launch")
    with rejected("DUPLICATE position" if "A" in position else "INVALID position"):
        await co.ana.join_room(await start(co.ana, "a"), "launch", position=position)


async def test_whoever_would_break_the_agenda_is_refused_and_a_silent_one_does_not_hold_it_up(co, server):
    await co.ana.create_room("launch", turn_seconds=60)
    with rejected("INVALID text"):
        await co.ana.start_mission("launch", "@ana, do it alone")
    talk, empty = [await co.ana.start_mission("launch", f"@ana @cy decide {n}") for n in range(2)]
    with rejected("LIMIT_EXCEEDED issues"):
        await co.ana.raise_issues(None, talk.id, [{"name": str(n), "options": list("abcd")} for n in range(11)])
    with rejected("CYCLE issues"):
        await co.ana.raise_issues(None, talk.id, [{"name": "a", "options": ["x"], "after": ["a"]}])
    await co.ana.raise_issues(None, talk.id, [{"name": "date", "options": ["May"]}])

    await server.later(timedelta(seconds=90), co.slug)

    assert [(await co.ana.negotiation(one.id)).state for one in (talk, empty)] == ["WAITING", "NO_DEAL"]
    assert "no move from ana, cy" in (await co.ana.negotiation(empty.id)).reason
    await co.ana.state_preferences(None, talk.id, [])
    await server.later(timedelta(seconds=90), co.slug)
    ended = await co.ana.negotiation(talk.id)
    assert (ended.reason, ended.blocking_issues) == ("A deadline passed with no move from cy.", [])


@pytest.mark.parametrize(
    "text",
    [
        "@ana @cy @elli pick a queue",
        "@ana and @cyy: pick a queue",
        "@ana @cy ask @bén.",
        "@ana @cyy/@eli pick a queue",
        "@ana, @cy and @john.doe: pick a queue",
        "@ana @cy pick a queue with @e.li",
        "@ana @cy pick a queue with @zed",
    ],
)
async def test_a_mistyped_mention_in_a_mission_is_refused(co, text):
    await co.ana.create_room("launch")
    with rejected("UNKNOWN_NAME text") as caught:
        await co.ana.start_mission("launch", text)
    assert "There is no person named" in str(caught.value)
    with rejected("UNKNOWN_NAME mission"):
        await co.ana.create_room("other", mission=text)
    assert (await co.ana.negotiations()).nodes == []


@pytest.mark.parametrize(
    "text",
    [
        "@ana @cy. Move @types/node, `@cache` and @retry(3) @9am, and write to ops@acme.example",
        "@ana @cy replace @property with @cached_property, drop @pytest.mark.skip, @Override and the @retry decorator",
        "@ana @cy fix this:\n\n    @frozen\n    class Order: ...",
        "@ana @cy read https://blog.example/@someone and https://blog.example/@eli, and write to josé@acme.example",
    ],
)
async def test_what_only_looks_like_a_mention_is_left_alone(co, text):
    await co.ana.create_room("launch")
    assert [seat.name for seat in (await co.ana.start_mission("launch", text)).seats] == ["ana", "cy"]


async def test_an_overlaps_agenda_covers_duplicate_work_and_stays_within_the_limit_with_twelve_seats(co):
    files = [f"src/{n}.py" for n in range(40)]
    first = await start(co.ana, "Fix the flaky login test", files=files)
    second = await co.cy.start_session("Fix the flaky login test", files=files)
    others = [await start(co.eli, str(n)) for n in range(10)]

    talk = await co.ana.open_negotiation(first, overlap_id=second.overlaps[0].id, participants=others)

    [options] = agenda(talk).values()
    assert options[:4] == [f"{seat} goes first" for seat in ("ana", "cy", "eli", "eli (2)")]
    assert options[-2:] == ["eli (10) does the whole task", "all go on"]


async def test_earlier_plans_and_dead_ends_are_shown_at_the_start(co, pair):
    ana, cy, overlap = pair
    topic = "Move the session store to Redis"
    await co.dee.remember(topic, "x", lessons=[{"kind": "DEAD_END", "text": "Dual writes"}])
    first = await co.ana.open_negotiation(ana, overlap_id=overlap, topic=topic)
    await co.ana.state_preferences(ana, first.id, [], delegate=True)
    await co.cy.state_preferences(cy, first.id, [], delegate=True)
    await co.ana.open_negotiation(ana, overlap_id=overlap, topic=f"{topic}, again")

    document = """query($s: ID!) { inbox(sessionId: $s) { nodes {
      ... on TurnRequested { negotiation { background { plans { title } deadEnds { text } } } }
    } } }"""
    turn = (await co.cy.execute(document, {"s": cy}))["inbox"]["nodes"][-1]

    assert turn["negotiation"]["background"] == {"plans": [{"title": topic}], "deadEnds": [{"text": "Dual writes"}]}


async def test_a_position_does_not_speak_for_other_issues_and_can_be_withdrawn(co):
    await co.ana.create_room("launch")
    ana, cy = await start(co.ana, "a"), await start(co.cy, "poem")
    for client, session in [(co.ana, ana), (co.cy, cy)]:
        await client.join_room(session, "launch", position=", ".join(f"i{n}={session}" for n in range(21)))
    with rejected("LIMIT_EXCEEDED issues") as caught:
        await co.ana.open_negotiation(ana, room="launch", topic="The launch")
    assert "positions" in str(caught.value)
    await co.ana.join_room(ana, "launch")
    await co.cy.join_room(cy, "launch", position="budget=low")

    talk = await co.ana.open_negotiation(ana, room="launch", topic="x", issues=[{"name": "db", "options": ["a", "b"]}])

    assert (agenda(talk), len(talk.awaiting)) == ({"db": ["a", "b"], "budget": ["low"]}, 2)


async def test_an_error_names_the_issue_by_its_place_in_the_input(co):
    await co.ana.create_room("hall")
    talk = await co.ana.start_mission("hall", "@ana @cy pick a store")
    await co.cy.raise_issues(None, talk.id, [{"name": name, "options": ["x"]} for name in ("first", "second")])
    with rejected("INVALID issues.1.options"):
        await co.ana.raise_issues(None, talk.id, [{"name": "First", "options": []}, {"name": "third", "options": []}])
