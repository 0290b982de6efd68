"""A memory with many reports: the quick rules agree with the plain ones, and a worker's copy is never stale."""

import random
from datetime import timedelta

from mycelium.graph import wire
from mycelium.graph.records import EPOCH
from mycelium.memory import trust
from mycelium.memory.environments import _versions, versions_match
from mycelium.memory.evidence import Verdict
from mycelium.memory.records import Memory
from mycelium.memory.reports import Outcome
from tests.support.company import run, start

PARTS = ["linux", "Linux 6", "macos", "pg", "pg 16", "PG=16.2", "pg v16.2.1", "pg 16.3", "pg 1", "node 20", "go", " "]


def same_environment(one, other):
    ours, theirs = _versions(one).keys(), _versions(other).keys()
    return (ours <= theirs or theirs <= ours) and versions_match(one, other) is not False


def effective_by_pairs(memory):
    by_person = {}
    for new in memory.outcomes:
        if new.verdict is not Verdict.INCONCLUSIVE:
            weak = new.worked and not memory.proves(new)
            by_person[new.person_id] = [
                old
                for old in by_person.get(new.person_id, ())
                if not same_environment(old.environment, new.environment) or (weak and memory.proves(old))
            ] + [new]
    return sorted((one for own in by_person.values() for one in own), key=lambda one: one.created_at)


def is_decisive_by_pairs(memory, failure, good):
    weighty = [success for success in good if memory.proves(success) or not memory.proves(failure)]
    if not memory.is_about_current_text(failure) or any(each.created_at > failure.created_at for each in weighty):
        return False
    places = [place for place in (memory.environment, *(success.environment for success in good)) if place]
    return not places or any(same_environment(place, failure.environment) for place in places)


def any_memory(chance):
    """Few times and few people, so that ties and repeats are common."""

    def time():
        return EPOCH + timedelta(days=chance.randrange(8))

    def environment():
        return chance.sample(PARTS, chance.randrange(4))

    reports = [
        Outcome(
            id=str(number),
            created_at=time(),
            memory_id="memory",
            person_id=chance.choice("aabbc"),
            worked=(worked := chance.random() < 0.5),
            environment=environment(),
            verdict=chance.choice([None, None, Verdict.INCONCLUSIVE, Verdict.PASSED if worked else Verdict.FAILED]),
            by_ci=chance.random() < 0.3,
        )
        for number in range(chance.randrange(25))
    ]
    plain = {"id": "memory", "created_at": EPOCH, "kind": "FIX", "scope": "org", "problem": "", "solution": ""}
    first = Memory(**plain, author_id="a", environment=environment(), outcomes=reports)
    yield first
    changes = {"ci_only": True, "amended_at": time(), "author_id": "b", "environment": tuple(environment())}
    yield from (first.model_copy(update={name: value}) for name, value in changes.items())


def test_the_index_of_environments_decides_as_comparing_each_pair_would():
    """The copies of a memory share its reports, so this also holds what is derived from those to the right key."""
    chance, statuses = random.Random(0), set()
    for memory in (memory for _ in range(200) for memory in any_memory(chance)):
        fresh = Memory(**memory.model_dump(), outcomes=list(memory.outcomes), ci_only=memory.ci_only)
        good, bad = trust.successes(memory), trust.failures(memory)
        assert memory.effective_reports == effective_by_pairs(memory)
        assert trust._decisive(memory, bad, good) == [each for each in bad if is_decisive_by_pairs(memory, each, good)]
        for derive in (trust.status, trust.confidence, trust.decisive_failure, lambda one: trust.fit(one, ["pg 16"])):
            assert derive(memory) == derive(fresh)
        statuses.add(trust.status(memory))
    assert statuses == set(trust.MemoryStatus)


async def much_used(co):
    memory = await co.ana.remember("The pool is exhausted", "Close the cursor.")
    for minor in range(4):
        await co.ben.report_outcome(memory.id, True, environment=[f"python 3.{minor}"])
    return memory.id


async def test_reports_are_read_again_only_when_they_have_changed(co, monkeypatch):
    id, send, read = await much_used(co), wire.run, []

    async def counted(*arguments, **options):
        rows = await send(*arguments, **options)
        read.extend(report for row in rows for report in row.get("outcomes", ()))
        return rows

    monkeypatch.setattr(wire, "run", counted)
    assert (len((await co.cy.memory(id)).outcomes), read) == (4, [])
    assert (await co.cy.report_outcome(id, True, evidence=run())).status == "VERIFIED"
    assert len(read) == 5
    assert (await co.ana.amend(id, solution="Close the connection.")).status == "CLAIMED"


async def test_a_kept_note_is_shown_only_to_its_audience_and_goes_when_it_is_erased(co):
    id = await much_used(co)
    await co.cy.report_outcome(id, False, note="Shh", session_id=await start(co.cy, "Secret", visibility="PRIVATE"))

    async def last_note(client):
        return (await client.memory(id)).outcomes[-1].note

    assert [await last_note(client) for client in (co.cy, co.dee, co.cy)] == ["Shh", None, "Shh"]
    await co.admin.change_org(people=[{"name": "cy", "retired": True}])
    await co.admin.erase_person("cy")
    await co.admin.change_org(people=[{"name": "cy", "retired": False}])
    assert await last_note(await co.client_for("cy")) is None


async def test_a_memorys_revisions_are_paged_newest_first(co):
    memory = await co.ana.remember("The checklist", "Edit 0", visibility="TEAM")
    for number in range(1, 4):
        await co.ana.amend(memory.id, solution=f"Edit {number}")
    page = await co.ben.revisions(memory.id, first=2)
    rest = await co.ben.revisions(memory.id, after=page.page_info.end_cursor)
    assert [each.solution for each in (*page.nodes, *rest.nodes)] == ["Edit 2", "Edit 1", "Edit 0"]
