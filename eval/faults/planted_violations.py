"""Plants a violation of each invariant in a copy of a trial's evidence, to show that the checker would see it."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeVar

from mycelium.eval.faults.checker import Breach, check
from mycelium.eval.faults.history import GUEST, ORGS, TAG, Answer, Evidence, History, Line, Topic, Write

T = TypeVar("T")

_ORG, _OTHER = ORGS


class Plant(NamedTuple):
    name: str
    breach: Breach
    tamper: Callable[[Evidence], object]


def _node(evidence: Evidence, label: str, **properties: object) -> Line:
    nodes = (line for line in evidence.exports[_ORG] if line["type"] == "node" and line["label"] == label)
    return next(node for node in nodes if properties.items() <= node["properties"].items())


def _has_tag(line: Line, tag: str) -> bool:
    return any(match[0] == tag for match in TAG.finditer(str(line.get("properties"))))


def _write(evidence: Evidence, mutation: str) -> Write:
    return next(w for w in evidence.history.writes if (w.org, w.mutation, w.accepted) == (_ORG, mutation, True))


def _add(evidence: Evidence, node: Line, org: str = _ORG, **properties: object) -> None:
    evidence.exports[org].append(node | {"id": -1, "properties": node["properties"] | properties})


def _lose(evidence: Evidence) -> None:
    tag = _write(evidence, "postMessage").tag
    evidence.exports[_ORG] = [line for line in evidence.exports[_ORG] if not _has_tag(line, tag)]


def _double(evidence: Evidence) -> None:
    _add(evidence, _node(evidence, "Message"))


def _apply_rejected(evidence: Evidence) -> None:
    rejected = next(write for write in evidence.history.writes if write.org == _ORG and write.valid is False)
    _add(evidence, _node(evidence, "Message"), text=rejected.tag)


def _refuse_valid(evidence: Evidence) -> None:
    refusal = _node(evidence, "Receipt", accepted=False)["properties"]["id"]
    _write(evidence, "postMessage").answers.append(Answer(refusal, accepted=False))


def _swap_events(evidence: Evidence) -> None:
    inbox = max(evidence.inboxes.values(), key=len)
    inbox[:2] = reversed(inbox[:2])


def _skip_streamed(evidence: Evidence) -> None:
    del max(evidence.history.streamed.values(), key=len)[0]


def _decide_again(evidence: Evidence) -> None:
    _add(evidence, _node(evidence, "Activity", kind="NEGOTIATION_ENDED"))


def _leak(evidence: Evidence) -> None:
    _add(evidence, _node(evidence, "Message"), _OTHER)


def _drop(label: str, **properties: object) -> Callable[[Evidence], None]:
    return lambda evidence: evidence.exports[_ORG].remove(_node(evidence, label, **properties))


def _keep_forgotten(evidence: Evidence) -> None:
    _add(evidence, _node(evidence, "Lesson"), text=_write(evidence, "forget").deletes)


def _orphan_anchor(evidence: Evidence) -> None:
    _add(evidence, _node(evidence, "Anchor"))


def _repeat_collision_event(evidence: Evidence) -> None:
    events = [line for line in evidence.exports[_ORG] if line.get("properties", {}).get("kind") == "CollisionFound"]
    _add(evidence, min(events, key=lambda event: event["properties"]["created_at"]))  # A later one may say "worse".


def _use_draft_twice(evidence: Evidence) -> None:
    used = next(each for each in evidence.history.writes if each.mutation.endswith("Draft") and each.deletes)
    evidence.history.writes += [replace(used, valid=None, answers=[Answer("", accepted=True)])] * 2


def _collect_key_twice(evidence: Evidence) -> None:
    _write(evidence, "/sso/login/key").answers.append(Answer("another key", accepted=True))


def _add_unlinked_guest(evidence: Evidence) -> None:
    _add(evidence, _node(evidence, "Person"), id="person_unlinked", name=f"{GUEST}unlinked")


def _misreport(topic: Topic, mutation: str, *, shown: bool) -> Callable[[Evidence], None]:
    """Have one worker hide what a write of `mutation` has `shown`, or else show what it has hidden or ended."""

    def tamper(evidence: Evidence) -> None:
        history = evidence.history
        for number, write in enumerate(history.writes, 1):
            facts = {fact for fact, value in write.sets.items() if fact.topic is topic and bool(value) == shown}
            for n, seen in enumerate(
                history.sightings if facts and write.accepted and mutation in write.mutation else ()
            ):
                if seen.fact in facts and seen.after >= number and bool(seen.value) == shown:
                    history.sightings[n] = replace(seen, value=() if shown else ("planted",))
                    return

    return tamper


def _migration(**changes: Callable[[Counter[str]], Any]) -> Callable[[Evidence], None]:
    def tamper(evidence: Evidence) -> None:
        first = evidence.migrations[0]
        evidence.migrations[0] = replace(first, **{name: change(first.found) for name, change in changes.items()})

    return tamper


def _one(kind: str, found: Counter[str]) -> Counter[str]:
    return Counter([next(line for line in found if line.split()[1] == kind)])


_PLANTS = [
    Plant("a lost message", Breach.LOST, _lose),
    Plant("a memory without a lesson", Breach.PARTIAL, _drop("Lesson")),
    Plant("an anchor without its owner", Breach.PARTIAL, _orphan_anchor),
    Plant("a doubled message", Breach.DOUBLED, _double),
    Plant("two keys for one login code", Breach.DOUBLED, _collect_key_twice),
    Plant("a rejected write's node", Breach.REJECTED, _apply_rejected),
    Plant("a valid write refused", Breach.ANSWER, _refuse_valid),
    Plant("a lost event", Breach.GAP, _drop("Event")),
    Plant("two events swapped", Breach.DISORDER, _swap_events),
    Plant("an event not streamed", Breach.STREAM, _skip_streamed),
    Plant("a second ending", Breach.DECIDED, _decide_again),
    Plant("a message in the other org", Breach.LEAK, _leak),
    Plant("a forgotten memory's lesson", Breach.KEPT, _keep_forgotten),
    *(
        Plant(f"{topic} after {mutation}", breach, _misreport(topic, mutation, shown=shown))
        for topic in (Topic.MEANING, Topic.WORDS)
        for breach, shown, mutations in [
            (Breach.UNRECALLED, True, ("remember", "importMemories", "amend")),
            (Breach.EXPOSED, False, ("remember", "setImportAudience", "forget")),
        ]
        for mutation in mutations
    ),
    Plant("a warning from forgotten anchors", Breach.EXPOSED, _misreport(Topic.ANCHORS, "forget", shown=False)),
    Plant("a colleague's draft shown", Breach.EXPOSED, _misreport(Topic.DRAFT, "saveDraft", shown=False)),
    Plant("lost anchors", Breach.FOOTPRINT, _misreport(Topic.ANCHORS, "remember", shown=True)),
    Plant("lost work", Breach.FOOTPRINT, _misreport(Topic.WORK, "reportWork", shown=True)),
    Plant("work that its session lacks", Breach.FOOTPRINT, _misreport(Topic.TOUCHED, "reportWork", shown=True)),
    Plant("a missed collision", Breach.FOOTPRINT, _misreport(Topic.COLLISIONS, "reportWork", shown=True)),
    Plant("a collision told twice", Breach.FOOTPRINT, _repeat_collision_event),
    Plant("a lost draft", Breach.DRAFT, _misreport(Topic.DRAFT, "saveDraft", shown=True)),
    Plant("a draft used twice", Breach.DRAFT, _use_draft_twice),
    Plant("a lost sign-in", Breach.SIGN_IN, _misreport(Topic.SIGN_IN, "/sign-in", shown=True)),
    Plant("a lost single sign-on", Breach.SIGN_IN, _misreport(Topic.SIGN_IN, "/sso/callback", shown=True)),
    Plant("an ended sign-in that works", Breach.SIGN_IN, _misreport(Topic.SIGN_IN, "", shown=False)),
    Plant("a person without their account", Breach.SIGN_IN, _add_unlinked_guest),
]
_MIGRATION_PLANTS = [
    Plant("a missing index", Breach.MIGRATION, _migration(found=lambda found: found - _one("index", found))),
    Plant("a step done twice", Breach.MIGRATION, _migration(found=lambda found: found + _one("edge", found))),
    Plant("a backup of half-migrated data", Breach.MIGRATION, _migration(backups=lambda _: [True, False])),
    Plant("half-migrated data served", Breach.MIGRATION, _migration(servers=lambda _: ["Serving the console"])),
    Plant("a crash of the command", Breach.ANSWER, _migration(errors=lambda _: ["Traceback"])),
]


def catches_planted(evidence: Evidence) -> dict[Plant, bool]:
    """For each plant, whether the checker reports a violation of its kind. `evidence` must have none of its own."""

    def catches(plant: Plant) -> bool:
        plant.tamper(copy := _copy(evidence))
        return any(breach is plant.breach for breach, _ in check(copy))

    return {plant: catches(plant) for plant in (*_PLANTS, *(_MIGRATION_PLANTS if evidence.migrations else ()))}


def _copy(evidence: Evidence) -> Evidence:
    """Copy the lists that plants change, and not what is in them."""
    old = evidence.history
    writes = [replace(write, answers=list(write.answers)) for write in old.writes]
    history = History(old.inherited, writes, list(old.sightings), _copy_lists(old.streamed), old.endings)
    return Evidence(history, _copy_lists(evidence.exports), _copy_lists(evidence.inboxes), list(evidence.migrations))


def _copy_lists(lists: dict[str, list[T]]) -> dict[str, list[T]]:
    return {name: list(items) for name, items in lists.items()}
