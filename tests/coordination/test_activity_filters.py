"""The filters of `activity`."""

from mycelium.core.activity import ActivityKind
from mycelium.gate import Change
from tests.support.company import refused


async def test_activity_is_filtered_by_kind_person_room_subject_and_time(co):
    fix = await co.ana.remember("Totals are off", "Round once")
    await co.ben.report_outcome(fix.id, True)
    await co.ben.remember("Carts vanish", "Keep them")
    await co.cy.create_room("hall")
    await co.cy.post_message(room="hall", text="Hello")

    async def found(**given):
        return [(item.person.name, item.kind) for item in (await co.dee.activity(**given)).nodes]

    saved, reported = ("ana", "MEMORY_SAVED"), ("ben", "OUTCOME_REPORTED")
    assert await found(kinds=["MEMORY_SAVED"]) == [("ben", "MEMORY_SAVED"), saved]
    assert await found(kinds=["OUTCOME_REPORTED", "MESSAGE_POSTED"], person="Ben") == [reported]
    assert await found(subject_id=fix.id, order="OLDEST_FIRST") == [saved, reported]
    assert {name for name, _ in await found(room="hall")} == {"cy"}
    _, second, third = (await co.dee.activity(first=3, order="OLDEST_FIRST")).nodes
    assert await found(since=second.at, until=third.at) == [reported]
    assert await found(after=second.cursor) == [saved]
    assert await co.dee.execute('{ activity(person: "ben") { totalCount } }') == {"activity": {"totalCount": 2}}

    for given in ({"kinds": []}, {"person": "benn"}, {"subject_id": "Totals are off"}):
        with refused("BAD_ARGUMENT"):
            await co.dee.activity(**given)


async def test_polling_misses_no_write_that_began_early_and_ended_late(co, server):
    slow = Change("a slow write", await server.run(server.registry.caller(co.ana.key)))
    slow.log(ActivityKind.MEMORY_SAVED, f"memory_{'0' * 20}", "org")
    await co.ben.remember("Carts vanish", "Keep them")
    seen = await co.cy.activity(order="OLDEST_FIRST")
    await server.run(slow.commit())
    [late] = (await co.cy.activity(order="OLDEST_FIRST", after=seen.page_info.end_cursor)).nodes
    assert (late.person.name, late.at) == ("ana", slow.now)
