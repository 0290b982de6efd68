"""The fault benchmark, with one fault of each kind, and its checker on evidence that was tampered with."""

import asyncio
import io
import json
import pickle

import pytest
from rich.console import Console

from mycelium.eval.faults import report_trial
from mycelium.eval.faults.checker import Breach, check
from mycelium.eval.faults.planted_violations import catches_planted
from mycelium.eval.faults.trial import run_trial


@pytest.fixture(scope="module")
def trial():
    """This seed kills the worker last, so the last negotiations' deadlines run out while it starts again."""
    return asyncio.run(run_trial(10, 18, lambda: None))


@pytest.fixture
def evidence(trial):
    return pickle.loads(pickle.dumps(trial[1]))


def nodes(evidence, label):
    return [line for line in evidence.exports["north"] if line["type"] == "node" and line["label"] == label]


def breaches(evidence):
    return {breach for breach, _ in check(evidence)}


def test_one_fault_of_each_kind_breaks_nothing(trial):
    rounds, evidence = trial
    assert check(evidence) == []
    assert len({one.fault for one in rounds}) == 10
    writes = evidence.history.writes
    assert any(write.interrupted and write.accepted for write in writes)
    assert {write.mutation for write in writes if write.accepted} >= {
        *("remember", "importMemories", "reportOutcome", "announce", "ask", "openNegotiation", "respond")
    }


def test_a_planted_violation_of_each_kind_is_caught(evidence):
    assert catches_planted(evidence) == dict.fromkeys(Breach, True)
    assert check(evidence) == []


def test_the_report_names_a_violation_and_misses_its_target(trial, evidence):
    output = io.StringIO()
    assert report_trial(*trial, Console(file=output, width=200)).met
    evidence.exports["north"].remove(nodes(evidence, "Message")[-1])
    assert not report_trial(trial[0], evidence, Console(file=output, width=200)).met
    assert "acknowledged write lost: postMessage northw" in output.getvalue()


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
