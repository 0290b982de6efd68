"""Deletes simulated sessions and what they created after the retention period, unless a real person has used it."""

from collections.abc import Sequence
from datetime import datetime
from functools import partial
from typing import Any

from mycelium.coordination.work import reporting
from mycelium.coordination.work.records import Work
from mycelium.core.caller import Caller
from mycelium.gate import Change, transact
from mycelium.graph import Guard, Step, Unscoped
from mycelium.memory import phrasings

_BATCH = 200


def _expired(session: str) -> str:
    return f"({session}.simulated = true AND {session}.state <> 'LIVE' AND {session}.seen_at <= $before)"


def _only_expired(edge: str) -> str:
    """A Cypher filter that keeps each `n` that has sessions along `edge`, all of them simulated and expired."""
    return f"""
    MATCH (n){edge}(s:Session)
    WITH n, count(s) AS sessions, sum(CASE WHEN {_expired("s")} THEN 1 ELSE 0 END) AS spent WHERE sessions = spent"""


def _without(pattern: str, condition: str = "true") -> str:
    """A Cypher filter that keeps each `n` for which no `x` matches `pattern` and `condition`."""
    return f"\n    OPTIONAL MATCH {pattern} WHERE {condition}\n    WITH n, count(x) AS found WHERE found = 0"


def _unused(memory: str) -> str:
    return _without(f"{memory}<-[:OF|FLAGS|BUILDS_ON|SUPERSEDES|LED_TO]-(x)") + _without(f"{memory}-[:WAS]->(x)")


class _Leftover:
    """Prunes one kind of node. The search is repeated as a guard, so a node that was just used is not deleted."""

    def __init__(self, name: str, match: str, deletion: str, memories: str | None = None) -> None:
        self._name = f"prune simulated {name}"
        self._find = Unscoped(f"simulated.find_{name}", f"{match}\n    RETURN DISTINCT n.id AS id LIMIT {_BATCH}")
        self._as_found = Guard(f"simulated.{name}_as_found", f"{match}\n    WITH DISTINCT n WHERE n.id IN $ids")
        self._delete = Step(f"simulated.delete_{name}", deletion)
        self._memories = memories and Unscoped(f"simulated.memories_of_{name}", f"{memories} RETURN m.id AS id")

    async def prune(self, janitor: Caller, before: datetime, subjects: Sequence[str]) -> None:
        given: dict[str, Any] = {"before": before}
        if "subjects" in self._as_found.parameters:
            given["subjects"] = subjects
        if await janitor.read(self._find, **given):
            await transact(self._name, janitor, partial(self._remove, given))

    async def _remove(self, given: dict[str, Any], change: Change) -> None:
        caller = change.caller
        ids = [row["id"] for row in await caller.read(self._find, **given)]
        change.require(self._as_found, len(ids), ids=ids, **given)
        if self._memories and (memories := [row["id"] for row in await caller.read(self._memories, ids=ids)]):
            await phrasings.erase(change, memories)
            change.do(_DELETE_MEMORIES, ids=memories)
        change.do(self._delete, ids=ids)


_ANY = Unscoped("simulated.any_spent", f"MATCH (s:Session) WHERE {_expired('s')} RETURN s.id AS id LIMIT 1")
# The ids that inbox events refer to. These nodes are kept, because an event cannot be shown without its subject.
_SUBJECTS = Unscoped(
    "simulated.subjects",
    "MATCH (e:Event) RETURN DISTINCT e.subject_id AS id\n"
    "UNION MATCH (e:WaitingEvent) RETURN DISTINCT e.subject_id AS id\n"
    "UNION MATCH (e:Notification) WHERE e.waits_for IS NOT NULL RETURN DISTINCT e.subject_id AS id",
)
_DELETE_MEMORIES = Step(
    "simulated.delete_memories",
    """
    MATCH (m:Memory) WHERE m.id IN $ids
    OPTIONAL MATCH (m)-[:TAUGHT|ANCHORS|CITES]-(part)
    DETACH DELETE part, m
    """,
)
_NOT_IN_EVENTS = "NOT n.id IN $subjects"
_OF_EXPIRED = f"MATCH (s:Session) WHERE {_expired('s')}\n    WITH s"
_WORKS = Unscoped(
    "simulated.works",
    "MATCH (n:Work) WHERE $id IS NULL OR n.id = $id\n"
    f"    MATCH (s:Session {{id: n.session_id}}) WHERE {_expired('s')}\n    WITH n"
    + _without("(n)<-[:WORKS_IN]-(x:Session)", f"NOT coalesce({_expired('x')}, false)")
    + f"\n    RETURN properties(n) AS node LIMIT {_BATCH}",
)
_PLANS = "(n)-[:HELD]->()-[:AGREED]->()-[:BECAME]->"

_LEFTOVERS = [
    _Leftover(
        "outcomes",
        f"{_OF_EXPIRED} MATCH (:Person {{id: s.person_id}})-[:REPORTED]->(n:Outcome)\n"
        "    WHERE n.session_id = s.id AND n.worked AND n.evidence_id IS NULL",
        "MATCH (n:Outcome) WHERE n.id IN $ids DETACH DELETE n",
    ),
    _Leftover(
        "questions",
        f"{_OF_EXPIRED} MATCH (s)-[:ASKED]->(n:Question) WHERE n.state <> 'ROUTED' AND {_NOT_IN_EVENTS}\n"
        "    WITH DISTINCT n"
        + _only_expired("<-[:ASKED]-")
        + _without("(n)<-[:ASKED]-(x:Person)")
        + _without("(n)<-[:ANSWERS]-(x:Answer)", "x.known AND x.session_id IS NULL")
        + _without("(n)<-[:ANSWERS]-()-[:BECAME]->()<-[:PRODUCED]-(x:Session)", f"NOT coalesce({_expired('x')}, false)")
        + _unused("(n)<-[:ANSWERS]-()-[:BECAME]->()"),
        "MATCH (n:Question) WHERE n.id IN $ids OPTIONAL MATCH (n)<-[:ANSWERS]-(a:Answer) DETACH DELETE a, n",
        "MATCH (n:Question)<-[:ANSWERS]-()-[:BECAME]->(m:Memory) WHERE n.id IN $ids",
    ),
    _Leftover(
        "fixes",
        f"{_OF_EXPIRED} MATCH (s)-[:PRODUCED]->(n:Memory) WHERE n.kind = 'FIX' AND n.external_id IS NULL\n    WITH n"
        + _without("(n)-[:SUPERSEDES]->(x)")
        + _unused("(n)"),
        "MATCH (n:Memory) WHERE n.id IN $ids DETACH DELETE n",
        "MATCH (m:Memory) WHERE m.id IN $ids",
    ),
    _Leftover(
        "notices",
        f"{_OF_EXPIRED} MATCH (s)-[:ANNOUNCED]->(n:Notice) WHERE n.expires_at <= $before AND {_NOT_IN_EVENTS}",
        "MATCH (n:Notice) WHERE n.id IN $ids DETACH DELETE n",
    ),
    _Leftover(
        "rooms",
        f"{_OF_EXPIRED} MATCH (s)-[:JOINED]->(n:Room) WHERE n.person_id = s.person_id AND n.scope = 'org'\n"
        f"      AND {_NOT_IN_EVENTS}\n    WITH DISTINCT n"
        + _only_expired("<-[:JOINED]-")
        + "\n    MATCH (n)<-[:JOINED]-(joined:Session) WITH n, collect(joined.person_id) AS people"
        + _without("(n)<-[:IN_ROOM]-(x:Person)", "NOT x.id IN people")
        + _without("(n)-[:HOLDS]->(x)")
        + _without("(n)-[:HEARD]->(x:Message)", "x.session_id IS NULL OR x.id IN $subjects")
        + _without("(n)-[:HELD]->(x:Negotiation)", "x.deadline IS NOT NULL OR x.id IN $subjects")
        + _unused(f"{_PLANS}()"),
        """
    MATCH (n:Room) WHERE n.id IN $ids
    OPTIONAL MATCH (n)-[:HEARD|HELD]->(a)
    OPTIONAL MATCH (a)-[:LOGGED|AGREED]->(b)
    OPTIONAL MATCH (b)-[:HAS_TASK]->(c)
    DETACH DELETE c, b, a, n
    """,
        f"MATCH (n:Room) WHERE n.id IN $ids MATCH {_PLANS}(m:Memory)",
    ),
    _Leftover(
        "overlaps",
        f"{_OF_EXPIRED} MATCH (s)-[:PART_OF]->(n:Overlap) WHERE {_NOT_IN_EVENTS}\n    WITH DISTINCT n"
        + _without("(n)<-[:SETTLES]-(x)"),
        "MATCH (n:Overlap) WHERE n.id IN $ids DETACH DELETE n",
    ),
    _Leftover(
        "sessions",
        f"MATCH (n:Session) WHERE {_expired('n')}\n    WITH n"
        + _without("(n)-[:ASKED|ANNOUNCED|PART_OF|PRODUCED|HOLDS|HANDED_OFF|TOOK_OVER]->(x)")
        + _without("(n)-[:JOINED]->(x:Room)")
        + _without("(x:Negotiation)", "x.deadline > 0 AND x.seats CONTAINS n.id")
        + _without("(x:Work)", "x.session_id = n.id")
        + _without("(x:Task)", "x.claimant_session_id = n.id AND NOT x.done"),
        "MATCH (n:Session) WHERE n.id IN $ids OPTIONAL MATCH (n)-[:RECEIVED|SEARCHED]->(own) DETACH DELETE own, n",
    ),
]


async def prune(janitor: Caller, before: datetime) -> None:
    """Delete one batch of each kind. Sessions come last, because the other kinds keep them from being deleted."""
    if await janitor.read(_ANY, before=before):
        for work in await janitor.records(Work, _WORKS, before=before, id=None):
            await transact("prune simulated work", janitor, partial(_drop_work, work.id, before))
        subjects = [row["id"] for row in await janitor.read(_SUBJECTS)]
        for kind in _LEFTOVERS:
            await kind.prune(janitor, before, subjects)


async def _drop_work(id: str, before: datetime, change: Change) -> None:
    """This ends any collision that is still open, so that a real session on the other side is told."""
    for work in await change.caller.records(Work, _WORKS, before=before, id=id):
        await reporting.drop(change, work)
