import pytest

from mycelium.rooms import topics


@pytest.mark.parametrize(
    ("mission", "topic"),
    [
        ("@ana @ben decide VAT rounding", "decide VAT rounding"),
        ("@Ana, @ana maria and @ben: pick a queue", "pick a queue"),
        ("@ana, @ben - pick a queue", "pick a queue"),
        ("@ana @ben\nPick a queue", "Pick a queue"),
        ("Move the store. @ana @ben ", "Move the store."),
        ("Which queue? @ana and @ben", "Which queue?"),
        ("Pick a queue, @ana @ben", "Pick a queue"),
        ("@ana and @ben pick a queue", "ana and ben pick a queue"),
        ("@ana, @ana maria and @ben pick a queue", "ana, ana maria and ben pick a queue"),
        ("Split the work between @ana and @ben", "Split the work between ana and ben"),
        ("@ana @ben upgrade @types/node, @ben/ui and tell x@ana", "upgrade @types/node, @ben/ui and tell x@ana"),
        ("@ana @ben", "ana ben"),
    ],
)
def test_a_mission_reads_as_a_title(mission, topic):
    assert topics.of_mission(mission, ["ana", "ben", "ana maria"]) == topic


async def test_a_missions_plan_is_titled_without_its_mentions(co):
    await co.ana.create_room("billing")
    talk = await co.ana.start_mission("billing", "@ana @cy decide VAT rounding")
    for client in (co.ana, co.cy):
        talk = await client.raise_issues(None, talk.id, position="round=per line")
    for client in (co.ana, co.cy):
        talk = await client.respond(None, talk.id, talk.proposal.id, "ACCEPT")
    assert talk.plan.memory.title == "decide VAT rounding"
    assert talk.plan.memory.solution.startswith("# decide VAT rounding\n")
