from tests.support.company import events, imported, rejected, start

QUESTION = "How long do refresh tokens live in the token service?"


def routed(question):
    return [route.person.name for route in question.routes]


async def test_a_question_reaches_the_live_agent_and_its_answer_becomes_memory(co):
    expert = await start(co.dee, "tidy the logging", components=["token-service"])
    bystander, asker = await start(co.ana, "paint the shed"), await start(co.eli, "build the cart")

    asked = await co.eli.ask(asker, QUESTION)

    [route] = asked.routes
    assert (asked.state, route.session.id) == ("ROUTED", expert)
    assert route.path == ["question", "component token-service", "live session", "dee"]
    assert [event.question.text for event in await events(co.dee, expert)] == [QUESTION]
    assert await events(co.ana, bystander) == []

    await co.dee.answer(expert, asked.id, "Thirty days.")

    [event] = await events(co.eli, asker)
    memory = event.answer.memory
    assert (event.question.state, event.answer.text) == ("ANSWERED", "Thirty days.")
    assert (memory.kind, memory.problem, memory.author.name) == ("ANSWER", QUESTION, "dee")

    again = await co.ana.ask(bystander, "How long does a refresh token live in the token service?")
    assert (again.state, again.routes, again.hits[0].memory.id) == ("ANSWERED_FROM_MEMORY", [], memory.id)
    assert (await co.ana.ask(bystander, QUESTION, skip_memory=True)).state == "ROUTED"


async def test_a_live_session_on_a_similar_task_is_asked(co):
    await start(co.dee, "Upgrade the Kafka consumers to the new rebalance protocol")
    asked = await co.eli.ask(await start(co.eli, "build the cart"), "Is anyone changing how we consume from Kafka?")
    assert routed(asked) == ["dee"]


async def test_with_nobody_live_the_question_waits_for_the_owners_next_sessions(co):
    asked = await co.eli.ask(await start(co.eli, "build the cart"), "Which currency?", components=["ledger"])

    assert [(route.person.name, route.session) for route in asked.routes] == [("cy", None), ("dee", None)]
    assert asked.routes[0].path == ["question", "component ledger", "team payments", "cy"]
    session = await start(co.cy, "paint the shed")
    assert [event.question.id for event in await events(co.cy, session)] == [asked.id]
    assert await events(co.cy, await start(co.cy, "upgrade the compiler")) == []

    await co.cy.answer(session, asked.id, "Euro.")
    assert await events(co.dee, await start(co.dee, "write a poem")) == []


async def test_i_dont_know_is_delivered_not_stored_and_moves_on_to_owners_then_past_solvers(co):
    await co.dee.remember("Refresh tokens expire too early", "Fix the clock", components=["token-service"])
    live = await start(co.cy, "tidy the logging", components=["token-service"])
    ana, ben = await start(co.ana, "paint the shed"), await start(co.ben, "upgrade the compiler")
    dee, asker = await start(co.dee, "write a poem"), await start(co.eli, "build the cart")
    asked = await co.eli.ask(asker, QUESTION)

    assert routed(await co.cy.answer(live, asked.id, known=False)) == ["cy", "ana", "ben"]
    assert routed(await co.ana.answer(ana, asked.id, known=False)) == ["cy", "ana", "ben"]
    solver = (await co.ben.answer(ben, asked.id, known=False)).routes[-1]
    assert solver.path == ["question", "past work", "Refresh tokens expire too early", "dee"]
    assert (await co.dee.answer(dee, asked.id, "Sorry", known=False)).state == "UNANSWERED"

    replies = [event.answer for event in await events(co.eli, asker, "QuestionAnswered")]
    assert [(reply.known, reply.memory) for reply in replies] == [(False, None)] * 4
    assert (await co.eli.memories()).total_count == 1


async def test_a_question_that_fits_nobody_is_unanswered(co):
    await co.admin.import_memories([imported("1", "Sourdough bread does not rise", "someone who left")])
    await co.ana.remember("Kafka consumer lags", "Add partitions")
    await start(co.dee, "Round invoice totals")

    asked = await co.eli.ask(await start(co.eli, "build the cart"), "Why does my sourdough bread not rise?")

    assert (asked.state, asked.routes, len(asked.hits)) == ("UNANSWERED", [], 1)


async def test_an_answer_needs_text_and_a_repeat_adds_nothing(co):
    expert = await start(co.dee, "tidy", components=["token-service"])
    asked = await co.eli.ask(await start(co.eli, "build the cart"), QUESTION)
    with rejected("EMPTY text"):
        await co.dee.answer(expert, asked.id)

    await co.dee.answer(expert, asked.id, "Thirty days.")
    [answer] = (await co.dee.answer(expert, asked.id, "Thirty days.")).answers

    await co.dee.forget(answer.memory.id)
    assert (await co.eli.question(asked.id)).answers[0].text is None


async def test_the_askers_own_other_session_does_not_keep_the_question_from_the_owners(co):
    await start(co.eli, "an earlier run", components=["ledger"])
    assert routed(await co.eli.ask(await start(co.eli, "build the cart"), "How does ledger round?")) == [
        "eli",
        "cy",
        "dee",
    ]


async def test_an_answer_outlives_the_session_that_asked(co):
    expert, asker = await start(co.dee, "tidy", components=["token-service"]), await start(co.eli, "build the cart")
    asked = await co.eli.ask(asker, QUESTION)
    await co.eli.end_session(asker)

    await co.dee.answer(expert, asked.id, "Thirty days.")

    assert [event.answer.text for event in await events(co.eli, await start(co.eli, "carry on"))] == ["Thirty days."]
