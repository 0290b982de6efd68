"""Fills an org for the benchmark of lists. A common value has the same share at any size, a rare one the same count.

The memories are written by the server's own steps, but get no vectors or search terms, which no list reads.
"""

import random
from datetime import UTC, datetime, timedelta

from rich.progress import Progress

from mycelium.adapters.client import TeamInput
from mycelium.common.code.footprint import FileFootprint
from mycelium.common.code.freshness import Freshness
from mycelium.common.ids import new_id
from mycelium.core import activity
from mycelium.core.activity import Activity, ActivityKind
from mycelium.core.caller import Caller
from mycelium.core.visibility import ORG
from mycelium.eval.corpus import SOLUTION
from mycelium.gate import Change
from mycelium.memory.code import anchors
from mycelium.memory.code.anchors import Anchor
from mycelium.memory.evidence import Verdict
from mycelium.memory.records import Memory, MemoryKind
from mycelium.memory.reports import Outcome
from mycelium.memory.storage import add_memories, origin_fields

START = datetime(2020, 1, 1, tzinfo=UTC)
BURST = START + timedelta(days=1000)
"""When a tenth of the memories were imported without dates, so that each batch of them shares one instant."""
RARE_COUNT = 60

_YEARS, _BATCH = timedelta(days=5 * 365), 500
_FEED = timedelta(days=20)  # The janitor would delete activity that is older than the retention.
_VALUES = {
    "author": [f"person-{n}" for n in range(10)],
    "component": [f"component-{n}" for n in range(5)],
    "project": [f"example.com/shop/service-{n}" for n in range(3)],
    "file": [f"src/module_{n}.py" for n in range(10)],
}
COMMON = {name: values[0] for name, values in _VALUES.items()}
RARE = {"author": "visitor", "component": "attic", "project": "example.com/shop/attic", "file": "src/attic.py"}
TEAMS: list[TeamInput] = [
    {
        "name": "benchmark",
        "people": [{"name": name} for name in (*_VALUES["author"], RARE["author"])],
        "components": [{"name": name} for name in (*_VALUES["component"], RARE["component"])],
    }
]


async def fill(caller: Caller, size: int, progress: Progress) -> None:
    chance = random.Random(0)
    rare = {name: set(chance.sample(range(size), RARE_COUNT)) for name in (*RARE, "kind", "failed", "gone")}
    for start in progress.track(range(0, size, _BATCH), description=f"Storing {size:,} memories"):
        change = Change("load the benchmark", caller)
        made = [
            _memory(change, chance, _time(n, size, chance), {name for name, chosen in rare.items() if n in chosen})
            for n in range(start, min(size, start + _BATCH))
        ]
        add_memories(change, [memory for memory, _ in made])
        anchors.store(change, [anchor for _, own in made for anchor in own])
        feed = [_activity(memory, change.now - _FEED * (1 - n / size)) for n, (memory, _) in enumerate(made, start)]
        change.do_each(activity.APPEND, feed)
        await change.commit()


def _time(number: int, size: int, chance: random.Random) -> datetime:
    """The order of the dates is not that of the writes, as when several repositories are imported."""
    return BURST + timedelta(seconds=number // _BATCH) if number < size // 10 else START + chance.random() * _YEARS


def _memory(change: Change, chance: random.Random, at: datetime, rare: set[str]) -> tuple[Memory, list[Anchor]]:
    """`rare` names the ways in which this one is rare. Of the others, a tenth are private to their authors."""
    directory, id = change.caller.directory, new_id("memory")
    value = {name: RARE[name] if name in rare else chance.choice(common) for name, common in _VALUES.items()}
    author, component = directory.people.resolve_argument, directory.components.resolve_argument
    person, colleague = author(value["author"]), author(_VALUES["author"][value["author"] == COMMON["author"]])

    def report(person_id: str, worked: bool, verdict: Verdict | None = None) -> list[Outcome]:
        facts = {"memory_id": id, "person_id": person_id, "worked": worked, "verdict": verdict}
        return [Outcome(id=new_id("outcome"), created_at=at, **facts)]

    reports = [report(colleague.id, True, Verdict.PASSED), report(colleague.id, False), []]
    anchored = bool(rare & {"file", "gone"}) or chance.random() < 0.4
    kind = MemoryKind.FIX if anchored or chance.random() < 0.7 else MemoryKind.NOTE
    scope = ORG if rare or chance.random() < 0.9 else person.id
    memory = Memory(
        id=id,
        created_at=at,
        kind=MemoryKind.PLAN if "kind" in rare else kind,
        problem=f"Problem {id}\n" + "What went wrong, at the length of a short report. " * 8,
        solution=SOLUTION,
        outcomes=report(person.id, False) if "failed" in rare else chance.choices(reports, [20, 2, 78])[0],
        **origin_fields(person, scope, [component(value["component"])], None, value["project"]),
    )
    footprint = [FileFootprint(value["file"], frozenset(["0123456789ab"]))] if anchored else []
    own = anchors.build(change, id, value["project"], [footprint], landed=True)
    return memory, [anchor.model_copy(update={"state": Freshness.GONE}) if "gone" in rare else anchor for anchor in own]


def _activity(memory: Memory, at: datetime) -> Activity:
    return Activity(
        id=new_id("activity"),
        created_at=at,
        kind=ActivityKind.OUTCOME_REPORTED if memory.outcomes else ActivityKind.MEMORY_SAVED,
        subject_id=memory.id,
        person_id=memory.author_id,
        scope=memory.scope,
    )
