"""The fault benchmark, with a few of its faults, and its checker on evidence that was tampered with."""

import asyncio
import io
import json
import pickle
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

import pytest
from rich.console import Console

from mycelium.eval.faults import injection, migration, probes, schedule
from mycelium.eval.faults.checker import Breach, check
from mycelium.eval.faults.clients.fixes import Fix
from mycelium.eval.faults.history import Answer, Evidence, Fact, History, Sighting, Topic, Write
from mycelium.eval.faults.planted_violations import catches_planted
from mycelium.eval.faults.results import Results, keep
from mycelium.eval.faults.trial import Trial
from mycelium.search.terms import terms
from tests.support.generated import ROOT

# The worker is killed last, so that the last negotiations' deadlines run out while it starts again.
FAULTS = [
    *("migration: kill -9 of the database", "disk full", "answers cut", "database connections cut"),
    *("kill -9 in a log rewrite", "kill -9 of a worker"),
]


@pytest.fixture(scope="module")
def trial():
    with tempfile.TemporaryDirectory() as folder:  # Short enough for a unix socket's path.
        trial = Trial(Path(folder), "0", 2, ROOT / "tests/releases/1.0.0")
        asyncio.run(trial.run(FAULTS, lambda: None))
    return trial


@pytest.fixture
def evidence(trial):
    return pickle.loads(pickle.dumps(trial.evidence))


def nodes(evidence, label):
    return [line for line in evidence.exports["north"] if line["type"] == "node" and line["label"] == label]


def breaches(evidence):
    return {breach for breach, _ in check(evidence)}


def test_the_faults_break_nothing(trial, evidence):
    assert list(check(evidence)) == []
    struck = [fault for each in evidence.migrations for fault, _ in each.faults] + [one.fault for one in trial.rounds]
    assert struck == FAULTS
    history = evidence.history
    assert any(write.interrupted and write.accepted for write in history.writes)
    assert {write.mutation for write in history.writes if write.accepted} >= {
        *("remember", "importMemories", "reportOutcome", "announce", "ask", "openNegotiation", "respond", "amend"),
        *("forget", "anchorMemory", "reportWork", "saveDraft", "/sign-in", "/sso/callback", "/sso/login/key"),
    }
    assert history.inherited
    assert len({seen.worker for seen in history.sightings}) == 3, (
        "Two workers, and the one that replaced the killed one."
    )


def test_a_planted_violation_of_each_invariant_is_caught(evidence):
    caught = catches_planted(evidence)
    assert [plant.name for plant in caught if not caught[plant]] == []
    assert {plant.breach for plant in caught} == set(Breach)
    assert list(check(evidence)) == []


def test_a_violation_misses_the_target_and_its_history_is_kept(trial, evidence, tmp_path):
    evidence.exports["north"].remove(nodes(evidence, "Message")[-1])
    results = Results()
    said = keep(tmp_path, trial.rounds, evidence, results.add(trial.rounds, evidence))
    assert "acknowledged write lost: postMessage northw" in said
    assert not results.report(Console(file=io.StringIO())).targets[0].met
    kept = [json.loads(line)["tag"] for line in (tmp_path / "writes.jsonl").read_text().splitlines()]
    assert kept == [write.tag for write in evidence.history.writes]


def test_a_memory_without_its_vector_is_half_applied(evidence):
    evidence.exports["north"] = [line for line in evidence.exports["north"] if line.get("label") != "DESCRIBES"]
    assert breaches(evidence) == {Breach.PARTIAL}


def test_a_second_receipt_shows_a_repeat_that_left_no_second_node(evidence):
    first = next(node for node in nodes(evidence, "Receipt") if node["properties"]["mutation"] == "remember")
    evidence.exports["north"].append(first | {"id": -1, "properties": first["properties"] | {"id": "again"}})
    assert breaches(evidence) == {Breach.DOUBLED}


def test_an_ending_that_a_client_saw_must_stand(evidence):
    negotiation = nodes(evidence, "Negotiation")[0]["properties"]
    [other] = {"AGREED", "NO_DEAL"} - {json.loads(negotiation["standing"])["state"]}
    evidence.history.endings.append((negotiation["id"], other))
    assert breaches(evidence) == {Breach.DECIDED}


def test_a_subscriber_must_not_hear_an_event_twice(evidence):
    streamed = max(evidence.history.streamed.values(), key=len)
    streamed.append(streamed[-1])
    assert breaches(evidence) == {Breach.STREAM}


@pytest.mark.parametrize(
    ("answers", "allowed"), [([True], [()]), ([False], [probes.FOUND]), ([], [(), probes.FOUND])], ids=str
)
def test_a_memory_may_be_either_shown_or_not_only_if_its_forgetting_was_given_up(answers, allowed):
    fact = Fact(Topic.WORDS, "a memory", "ana")
    forget = Write("north", "northw0", "forget", sets={fact: ()}, answers=[Answer("", each) for each in answers])
    for value in ((), probes.FOUND):
        history = History({fact: probes.FOUND}, [forget], [Sighting(fact, value, 1, after=1)])
        assert bool(breaches(Evidence(history, {}, {}))) == (value not in allowed)


def test_a_probe_by_meaning_shares_no_word_with_its_memory():
    for seed in range(100):
        fix = Fix.new(Random(seed), "northw0")
        asked = probes.by_meaning(probes.Viewer("ana", {}), fix.mark, fix.problem).variables["text"]
        assert terms(asked).keys().isdisjoint(terms(fix.problem))


def test_a_long_run_has_every_kind_of_fault_throughout():
    faults = schedule(2000, Random(0), migrating=True)
    for first in range(0, 2000, 200):
        counts = Counter(faults[first : first + 200])
        assert min(counts[kind] for kind in (*injection.FAULTS, *migration.FAULTS)) >= 5
    assert set(schedule(200, Random(0), migrating=False)) == set(injection.FAULTS)
