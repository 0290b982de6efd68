from tests.support.company import refused, start

ROTATE = "How do I rotate the signing keys?"
REWORDED = "What is the procedure for rotating signing keys in production?"


async def ask(client, text, **session):
    return await client.ask(await start(client, "Look around", **session), text)


async def test_open_questions_are_grouped_by_meaning_and_repeats_count(co):
    assert await co.eli.knowledge_gaps() == []
    for client, text in [(co.ana, ROTATE), (co.cy, ROTATE), (co.dee, REWORDED), (co.ben, "Who prints the invoices?")]:
        await ask(client, text)

    [gap] = await co.eli.knowledge_gaps()

    assert (gap.text, gap.times_asked) == (ROTATE, 3)
    assert sorted(person.name for person in gap.askers) == ["ana", "cy", "dee"]
    assert {question.text for question in gap.questions} <= {ROTATE, REWORDED}
    assert [one.times_asked for one in await co.eli.knowledge_gaps(min_times_asked=1)] == [3, 1]
    with refused("BAD_ARGUMENT"):
        await co.eli.knowledge_gaps(min_times_asked=0)


async def test_an_answer_to_the_latest_asking_closes_the_gap(co):
    await ask(co.ana, ROTATE)
    latest = await ask(co.cy, ROTATE)
    assert len(await co.eli.knowledge_gaps()) == 1

    await co.ben.answer(await start(co.ben, "Help out"), latest.id, "Run the rotation job.")

    assert await co.eli.knowledge_gaps(min_times_asked=1) == []


async def test_hidden_questions_make_no_gap(co):
    for client in (co.ana, co.ben):
        await ask(client, ROTATE, visibility="TEAM")

    assert [len(await client.knowledge_gaps()) for client in (co.ben, co.cy)] == [1, 0]
