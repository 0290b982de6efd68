"""Checks what each worker showed after each fault against the writes that came before."""

from collections import defaultdict
from collections.abc import Iterator

from mycelium.eval.faults.checker.breaches import Breach, Violation
from mycelium.eval.faults.history import Fact, History, Topic, Value

_BREACHES = {
    Topic.MEANING: Breach.UNRECALLED,
    Topic.WORDS: Breach.UNRECALLED,
    Topic.ANCHORS: Breach.FOOTPRINT,
    Topic.WORK: Breach.FOOTPRINT,
    Topic.TOUCHED: Breach.FOOTPRINT,
    Topic.COLLISIONS: Breach.FOOTPRINT,
    Topic.DRAFT: Breach.DRAFT,
    Topic.SIGN_IN: Breach.SIGN_IN,
}
_CAN_BE_HIDDEN = {Topic.MEANING, Topic.WORDS, Topic.ANCHORS, Topic.DRAFT}


def check_sightings(history: History) -> Iterator[Violation]:
    """A fact has the value of its last accepted write, or that of a later one which its client gave up."""
    possible = defaultdict[Fact, set[Value]](lambda: {()}, {fact: {value} for fact, value in history.inherited.items()})
    replayed = 0
    for sighting in history.sightings:
        for write in history.writes[replayed : sighting.after]:
            for fact, value in write.sets.items():
                if write.accepted:
                    possible[fact] = {value}
                elif not write.answers:
                    possible[fact].add(value)
        fact, replayed = sighting.fact, sighting.after
        if sighting.value not in possible[fact]:
            is_exposed = possible[fact] == {()} and fact.topic in _CAN_BE_HIDDEN
            wanted = " or ".join(str(list(value)) for value in sorted(possible[fact]))
            yield (
                Breach.EXPOSED if is_exposed else _BREACHES[fact.topic],
                f"{fact.topic} of {fact.subject}: after {sighting.after} writes, worker {sighting.worker} showed "
                f"{fact.viewer} {list(sighting.value)}, not {wanted}",
            )
