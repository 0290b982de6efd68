"""The jobs of the benchmark of growth. Each but the chain returns as much at one size as at the other."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass
from functools import partial
from typing import Literal

from mycelium.adapters.client import Client
from mycelium.core.caller import Caller
from mycelium.eval.speed import growth_data as data

GROWTH = 10
TEAMS = 20

Variables = dict[str, str]


@dataclass(frozen=True)
class Job:
    document: str
    flat_in: Literal["CPU time", "queries"] = "CPU time"


@dataclass(frozen=True)
class Case:
    size: int
    unit: str
    fill: Callable[[Client, Caller, int], Awaitable[Variables]]
    """Stores that many, and returns the variables of the jobs."""
    jobs: Mapping[str, Job]


def _recall(selected: str, arguments: str = "") -> str:
    return f"query ($text: String!) {{ recall(text: $text, first: 1, minRelevance: 0.8 {arguments}) {{ {selected} }} }}"


def _room(selected: str) -> Job:
    return Job(f"query ($room: String!) {{ room(name: $room) {{ {selected} }} }}")


_RECALL = {"recall": Job(_recall("brief hits { score memory { title status reuseCount confidence { explanation } } }"))}
_PRIVATE_ROOM = "mutation ($new: String!) { createRoom(input: {name: $new, visibility: PRIVATE}) { room { id } } }"
_ASK = "mutation ($new: String!) { ask(input: {text: $new}) { question { state } } }"
_EXPERTS = f'{{ brain {{ experts(topic: "Slow queries", components: ["{data.COMPONENT}"], first: 3) {{ score }} }} }}'

CASES = [
    Case(TEAMS, "teams", data.nothing, {"A private room": Job(_PRIVATE_ROOM)}),
    Case(6, "outcomes", partial(data.outcomes, "The import of invoices stops halfway"), _RECALL),
    Case(60, "outcomes", partial(data.outcomes, "The TLS handshake times out"), _RECALL),
    Case(
        30,
        "amendments",
        data.amendments,
        {"revisions": Job("query ($id: ID!) { memory(id: $id) { revisions(first: 20) { nodes { solution } } } }")},
    ),
    Case(
        400,
        "messages and notes",
        data.room,
        {
            "catchUp": _room("catchUp { decisions { key text } openQuestions { text } }"),
            "messages": _room("messages { nodes { text } }"),
        },
    ),
    Case(400, "questions", data.questions, {"ask": Job(_ASK)}),
    Case(400, "failed attempts", data.attempts, {"brief": Job(_recall("brief"))}),
    Case(
        400,
        "hard fixes",
        data.fixes,
        {
            "knowledgeAtRisk": Job("{ brain { knowledgeAtRisk { memory { title } holder { name } } } }"),
            "experts": Job(_EXPERTS),
            "files": Job(f'{{ files(project: "{data.PROJECT}") {{ nodes {{ path }} }} }}'),
        },
    ),
    # Last, because any later search that loosely matched a link would pay for the whole chain.
    Case(30, "links", data.chain, {"recall": Job(_recall("hits { memory { id } skipped { reason } }"), "queries")}),
]
