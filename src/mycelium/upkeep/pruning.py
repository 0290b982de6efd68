"""Deletes data that has expired or is older than the retention period."""

from datetime import datetime, timedelta

from mycelium.core.caller import Caller, Services
from mycelium.gate.receipts import ALWAYS_REPEATABLE
from mycelium.graph import Graph, Step, Unscoped
from mycelium.memory import learned_wordings
from mycelium.org import sign_ins
from mycelium.upkeep import simulations

_BATCH = 2000


class _AgePruner:
    """Deletes one label's nodes by age, in batches so that no write blocks the graph for long."""

    def __init__(
        self, label: str, time: str, deletion: str = "DETACH DELETE n", *, name: str = "", where: str = ""
    ) -> None:
        older = f"MATCH (n:{label}) WHERE n.{time} <= $before" + (where and f" AND {where}")
        self._batch_end = Unscoped(
            f"prune.find_{name or label}",
            f"{older} WITH n.{time} AS at ORDER BY at LIMIT {_BATCH} RETURN max(at) AS at, count(at) AS count",
        )
        self._delete = Step(f"prune.delete_{name or label}", f"{older}\n{deletion}")

    async def prune(self, graph: Graph, before: datetime) -> None:
        while (batch := (await graph.read(self._batch_end, before=before))[0])["count"]:
            await graph.do(self._delete, before=batch["at"])


# Delete only the start of an inbox and record how far in `pruned`, so an old cursor gets an error instead of a gap.
_EVENTS = _AgePruner(
    "Event",
    "stored_at",
    "MATCH (s:Session)-[:RECEIVED]->(n)\n"
    "WITH s, max(n.number) AS last\n"
    "SET s.pruned = last\n"
    "WITH s, last MATCH (s)-[:RECEIVED]->(e:Event) WHERE e.number <= last\n"
    "DETACH DELETE e",
)
_WITH_PARTS = "OPTIONAL MATCH (n)-[:CONTINUED_IN]->(p:ReceiptPart) DETACH DELETE p, n"
_LAPSES = f"(n.repeat_digest IS NULL OR NOT n.mutation IN {list(ALWAYS_REPEATABLE)})"
_RECEIPTS, _ACCESS_RECEIPTS = (
    _AgePruner("Receipt", "created_at", _WITH_PARTS, name=name, where=f"'{tag}' IN n.tags AND {_LAPSES}")
    for name, tag in (("Receipt", "ordinary"), ("access_receipts", "access"))
)
_RETAINED = [_EVENTS, _AgePruner("Activity", "created_at"), _AgePruner("Collision", "ended_at")]
_RETAINED += [_AgePruner("GivenWarning", "created_at")]
_WORDINGS = _AgePruner("Wording", "created_at")
_EXPIRING = [_AgePruner(label, "expires_at") for label in ("Lease", "LoginRequest", "Notification", "WaitingEvent")]
_EXPIRING += [
    _AgePruner(label, "expires_at", "OPTIONAL MATCH (n)<-[:ANCHORS]-(a:Anchor) DETACH DELETE a, n")
    for label in ("FixDraft", "Override")
]


async def prune_receipts(services: Services, graph: Graph) -> None:
    """`graph` is an org's, or the registry, which has the operator's receipts."""
    now, days = services.clock.now(), services.settings.retention_days
    await _RECEIPTS.prune(graph, now - timedelta(days=days))
    await _ACCESS_RECEIPTS.prune(graph, now - timedelta(days=max(days, services.settings.access_retention_days)))


async def prune(janitor: Caller) -> None:
    await prune_receipts(janitor.services, janitor.graph)
    now = janitor.services.clock.now()
    retained_since = now - timedelta(days=janitor.services.settings.retention_days)
    for kind in _RETAINED:
        await kind.prune(janitor.graph, retained_since)
    await _WORDINGS.prune(janitor.graph, now - learned_wordings.KEPT_FOR)
    for kind in _EXPIRING:
        await kind.prune(janitor.graph, now)
    await sign_ins.delete_expired(janitor)
    await simulations.prune(janitor, retained_since)
