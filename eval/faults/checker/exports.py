"""Checks the orgs' exports and inboxes against the clients' writes."""

import json
from collections import Counter, defaultdict
from collections.abc import Iterator
from itertools import cycle

from mycelium.eval.faults.checker.breaches import Breach, Violation
from mycelium.eval.faults.history import GUEST, TAG, Evidence, History, Line, Write

_REQUIRED_EDGES = {
    "Memory": {"WROTE", "DESCRIBES", "ABOUT"},
    "Anchor": {"ANCHORS"},
    "FixDraft": {"WROTE", "ANCHORS"},
    "Work": {"WORKS_IN", "CHANGED_IN"},
    "WorkFile": {"CHANGED_IN"},
    "Key": {"HOLDS"},
    "Lesson": {"TAUGHT"},
    "Outcome": {"REPORTED", "OF"},
    "Notice": {"ANNOUNCED", "AFFECTS", "WARNED"},
    "Question": {"ASKED", "ROUTED_TO"},
    "Negotiation": {"HELD"},
    "Move": {"LOGGED"},
    "Message": {"HEARD"},
    "Plan": {"AGREED", "BECAME", "HAS_TASK"},
    "Event": {"RECEIVED"},
}
"""The edge types that a node of each label must have. A missing one means that a write was half-applied."""


class _Graph:
    def __init__(self, lines: list[Line]) -> None:
        self.nodes = {line["id"]: line for line in lines if line["type"] == "node"}
        self.edges: dict[int, list[tuple[str, int]]] = defaultdict(list)
        self.tagged: dict[str, list[Line]] = defaultdict(list)
        self.events: dict[str, list[Line]] = defaultdict(list)
        for line in lines:
            if line["type"] == "edge":
                self.edges[line["from"]].append((line["label"], line["to"]))
                self.edges[line["to"]].append((line["label"], line["from"]))
        for node in self.nodes.values():
            texts = " ".join(str(value) for value in node["properties"].values())
            for tag in {match[0] for match in TAG.finditer(texts)}:
                self.tagged[tag].append(node)
        for event in self.all("Event"):
            self.events[event["subject_id"]].append(event)
        self.receipts = {receipt["id"]: receipt for receipt in self.all("Receipt")}

    def labelled(self, label: str) -> list[Line]:
        return [node for node in self.nodes.values() if node["label"] == label]

    def all(self, label: str) -> list[Line]:
        return [node["properties"] for node in self.labelled(label)]

    def linked(self, node: Line, by: str) -> list[Line]:
        others = (self.nodes.get(other) for label, other in self.edges[node["id"]] if label == by)
        return [other["properties"] for other in others if other]

    def has_applied(self, write: Write) -> bool:
        """For a write that its client gave up, the graph decides."""
        if write.answers:
            return write.accepted
        return write.deletes not in self.tagged if write.deletes and not write.creates else write.tag in self.tagged


def check_exports(evidence: Evidence) -> Iterator[Violation]:
    for org, lines in evidence.exports.items():
        graph, writes = _Graph(lines), [write for write in evidence.history.writes if write.org == org]
        deleted = {write.deletes for write in writes if graph.has_applied(write)}
        for write in writes:
            yield from _check_answers(write, graph)
            yield from _check_deleted(write, graph) if write.tag in deleted else _check_effects(write, graph)
        yield from _check_receipts(writes, graph)
        yield from _check_drafts(writes)
        yield from _check_edges(graph)
        yield from _check_inboxes(evidence, graph)
        yield from _check_negotiations(evidence.history, graph)
        yield from _check_collision_events(graph)
        yield from _check_guests(graph)
        yield from ((Breach.LEAK, f"{tag} is in {org}") for tag in graph.tagged if not tag.startswith(org))


def _check_answers(write: Write, graph: _Graph) -> Iterator[Violation]:
    name = f"{write.mutation} {write.tag}"
    for error in write.errors:
        yield Breach.ANSWER, f"{name} got {error}"
    for answer in write.answers:
        if write.valid not in (None, answer.accepted):
            yield Breach.ANSWER, f"{name} was {'accepted' if answer.accepted else 'rejected'}"
        if write.is_mutation and graph.receipts.get(answer.id, {}).get("accepted") != answer.accepted:
            yield Breach.LOST, f"{name} has lost its receipt"
    if len({answer.id for answer in write.answers if answer.accepted}) > 1:
        yield Breach.DOUBLED, f"{name} was accepted twice"


def _check_deleted(write: Write, graph: _Graph) -> Iterator[Violation]:
    if nodes := graph.tagged.get(write.tag):
        yield Breach.KEPT, f"{write.mutation} {write.tag} still has a {nodes[0]['label']}"


def _check_effects(write: Write, graph: _Graph) -> Iterator[Violation]:
    name, nodes = f"{write.mutation} {write.tag}", graph.tagged.get(write.tag, [])
    if write.valid is False or (write.answers and not write.accepted):
        if nodes:
            yield Breach.REJECTED, f"{name} left a {nodes[0]['label']}"
        return
    if not nodes:
        if write.accepted and write.creates:
            yield Breach.LOST, f"{name} left nothing"
        return
    stored = Counter(node["label"] for node in nodes)
    counts = [(label, stored[label], wanted) for label, wanted in write.creates.items()]
    for node in nodes:
        if node["label"] in ("Notice", "Question"):
            got = Counter(event["session_id"] for event in graph.events[node["properties"]["id"]])
            counts += [(f"event for {session}", got[session], 1) for session in write.notified or got or ["anyone"]]
    for part, count, wanted in counts:
        if count != wanted:
            yield Breach.PARTIAL if count < wanted else Breach.DOUBLED, f"{name} has {count} of {wanted}: {part}"


def _check_receipts(writes: list[Write], graph: _Graph) -> Iterator[Violation]:
    """Compare accepted receipts with applied writes. This finds a repeat even if the server merged the two writes."""
    repeatable = (receipt for receipt in graph.receipts.values() if "repeat_digest" in receipt)  # Not the set-up's.
    stored = Counter(receipt["mutation"] for receipt in repeatable if receipt["accepted"])
    applied = Counter(write.mutation for write in writes if graph.has_applied(write))
    for mutation in {write.mutation for write in writes if write.is_mutation}:
        if stored[mutation] != applied[mutation]:
            breach = Breach.DOUBLED if stored[mutation] > applied[mutation] else Breach.PARTIAL
            yield breach, f"{applied[mutation]} writes of {mutation} have {stored[mutation]} receipts"


def _check_drafts(writes: list[Write]) -> Iterator[Violation]:
    """Of the writes that race to complete or discard a draft, exactly one wins."""
    rivals = [write for write in writes if write.deletes and write.valid is None]
    winners = Counter(write.deletes for write in rivals if write.accepted)
    for draft in {write.deletes for write in rivals}:
        if winners[draft] != 1:
            yield Breach.DRAFT, f"{draft} was completed or discarded {winners[draft]} times"


def _check_edges(graph: _Graph) -> Iterator[Violation]:
    for id, node in graph.nodes.items():
        required = set() if "forgotten_at" in node["properties"] else _REQUIRED_EDGES.get(node["label"], set())
        if missing := required - {label for label, _ in graph.edges[id]}:
            yield Breach.PARTIAL, f"{node['label']} {node['properties'].get('id', id)} lacks {sorted(missing)}"


def _check_inboxes(evidence: Evidence, graph: _Graph) -> Iterator[Violation]:
    for node in graph.labelled("Session"):
        session = node["properties"]["id"]
        events = sorted(graph.linked(node, "RECEIVED"), key=lambda event: event["number"])
        stored, paged = [event["id"] for event in events], evidence.inboxes[session]
        numbers = [event["number"] for event in events]
        if numbers != list(range(1, node["properties"]["last_event"] + 1)) or set(stored) - set(paged):
            yield Breach.GAP, f"{session} lacks an event or a number"
        elif paged != stored:
            yield Breach.DISORDER, f"{session} is not read in the order of its numbers"
        if (streamed := evidence.history.streamed[session]) != paged:
            yield Breach.STREAM, f"the {len(streamed)} streamed events are not the {len(paged)} of {session}, in order"
        if set(streamed + paged) - set(stored):
            yield Breach.LOST, f"{session} was shown an event that its org does not hold"


def _check_negotiations(history: History, graph: _Graph) -> Iterator[Violation]:
    endings = Counter(one["subject_id"] for one in graph.all("Activity") if one["kind"] == "NEGOTIATION_ENDED")
    for node in graph.labelled("Negotiation"):
        negotiation = node["properties"]
        id, state = negotiation["id"], json.loads(negotiation["standing"])["state"]
        received = Counter(event["session_id"] for event in graph.events[id] if event["kind"] == "NegotiationEnded")
        counts = [("endings", endings[id], 1), ("plans", len(graph.linked(node, "AGREED")), int(state == "AGREED"))]
        counts += [("ending events", received[seat["session_id"]], 1) for seat in json.loads(negotiation["seats"])]
        for part, count, wanted in counts:
            if count != wanted:
                yield Breach.PARTIAL if count < wanted else Breach.DECIDED, f"{id} is {state} with {count} {part}"
        for seen in {seen for about, seen in history.endings if about == id} - {state}:
            yield Breach.DECIDED, f"{id} was {seen} and is {state}"
        log = graph.linked(node, "LOGGED")
        moves = [json.loads(entry["move"]) for entry in log]
        responses = [(move["seat"], move["proposal"]) for move in moves if move["kind"] == "respond"]
        if len(set(responses)) < len(responses):
            yield Breach.DECIDED, f"a seat of {id} answered one proposal twice"
        if sorted(entry["number"] for entry in log) != list(range(1, negotiation["logged"] + 1)):
            yield Breach.PARTIAL, f"the moves of {id} are not numbered from 1 to {negotiation['logged']}"


def _check_collision_events(graph: _Graph) -> Iterator[Violation]:
    """Each of a collision's two sessions hears by turns that it began and that it ended, and last how it stands."""
    sessions = {work["id"]: work["session_id"] for work in graph.all("Work")}
    for collision in graph.all("Collision"):
        events = sorted(graph.events[collision["id"]], key=lambda event: event["number"])
        news = [event for event in events if not json.loads(event["detail"]).get("worse")]
        for session in map(sessions.get, collision["work_ids"]):
            heard = [event["kind"] for event in news if event["session_id"] == session]
            by_turns = all(map(str.__eq__, heard, cycle(("CollisionFound", "CollisionEnded"))))
            if not (heard and by_turns and len(heard) % 2 == collision["open"]):
                yield Breach.FOOTPRINT, f"{collision['id']} has open={collision['open']}, but {session} heard {heard}"


def _check_guests(graph: _Graph) -> Iterator[Violation]:
    """An account's first sign-in adds one person and one link to them, however often it is tried."""
    guests = {person["id"]: person["name"] for person in graph.all("Person") if person["name"].startswith(GUEST)}
    people = sorted((name, id) for id, name in guests.items())
    links = sorted((identity["subject"], identity["person_id"]) for identity in graph.all("Identity"))
    if people != links:
        yield Breach.SIGN_IN, f"accounts and people do not pair up: {sorted(set(people) ^ set(links)) or links}"
