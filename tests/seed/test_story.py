import io

import pytest
from rich.console import Console

from mycelium.seed import script
from mycelium.seed.company import console_link, load
from mycelium.seed.fleet import Fleet
from mycelium.seed.story import StoryError, play


async def transcript(demo):
    console = Console(file=io.StringIO(), width=100)
    await play(demo, console)
    return " ".join(console.file.getvalue().split())


async def live_sessions(demo):
    impacts = [impact for name in demo.company.components for impact in await demo.admin.impact(name, depth=1)]
    return {session.id for impact in impacts for session in impact.sessions}


async def test_the_story_plays_twice_with_a_killed_run_between(operator):
    demo = await load(operator)
    first = await transcript(demo)
    assert "fictional" in first
    assert first.index(script.REVERT_REASON) < first.index("2. Recall")
    assert "ingrid's fix: 3 → 4 reuses" in first
    assert "skipping memory" not in first
    assert "nadia: rider-api → trips → device-gateway" in first
    assert "- [ ] Round VAT: per line" in first
    assert "@mateo" in first
    assert "@priya" in first
    assert not await live_sessions(demo)

    for part in script.CAST:
        started = await demo.members[part.person].start_session(
            part.task, components=[part.component], files=part.files, project=script.PROJECT
        )
    await demo.members[part.person].ask(started.session.id, script.QUESTION, skip_memory=True)
    assert len(await live_sessions(demo)) == len(script.CAST)

    second = await transcript(await load(operator))
    assert second.count(f"REPEATS_FAILED: {script.REVERTED_FIX} mateo") == 1
    assert "ingrid's fix: 4 → 4 reuses" in second
    assert "skipping memory" in second
    given = (await demo.admin.warnings(project=script.PROJECT, file=script.FARES)).nodes
    assert [(each.person.name, bool(each.overridden_at)) for each in given] == [
        ("nadia", False),
        ("leilani", False),
        ("amara", True),
    ]
    assert len((await demo.members["leilani"].drafts()).nodes) == 1
    await Fleet(demo.admin, report=lambda _: None, warn=pytest.fail).run(pace=0, rounds=1)
    [of_the_fleet] = (await demo.admin.warnings(project=script.PROJECT, file="billing/refunds.py")).nodes
    assert (of_the_fleet.branch, of_the_fleet.attempt.person.name) == ("partial-refunds", "hana")
    assert not await live_sessions(demo)


async def test_loading_again_changes_nothing(operator):
    demo = await load(operator)
    before = await demo.admin.memories(first=200)
    again = await load(operator)
    assert await again.admin.memories(first=200) == before
    assert {memory.external_id for memory in before.nodes} >= {fix.id for fix in demo.company.history}
    assert [client.key for client in again.members.values()] == [c.key for c in demo.members.values()]


async def test_an_answer_that_does_not_fit_stops_the_story_and_ends_its_sessions(operator, monkeypatch):
    monkeypatch.setattr(script, "ERROR", "How long should sourdough prove?")
    demo = await load(operator)
    with pytest.raises(StoryError, match="expected recall to find a fix"):
        await transcript(demo)
    assert not await live_sessions(demo)


async def test_the_link_carries_an_expiring_admin_key_of_leilanis(operator):
    address, key = (await console_link(await load(operator))).split("#key=")
    assert address == f"{operator.url}/"
    viewer = await operator.with_key(key).viewer()
    assert (viewer.person.name, viewer.role) == ("leilani", "ADMIN")
    assert (await operator.with_key(key).keys(first=1)).nodes[0].expires_at
