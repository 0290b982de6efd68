"""Postpones deadlines by the length of each outage, since nobody could reply or send a heartbeat during it.

Every worker regularly writes the time to the registry. A gap in those writes is an outage, whether the servers or the
database were down. Gaps are measured on the system clock, not on `Clock`, which tests advance.
"""

import asyncio
import logging
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from mycelium.common import limits
from mycelium.common.errors import Unavailable
from mycelium.core.caller import Caller, Services
from mycelium.graph import Guard, Step, Transaction, Unscoped
from mycelium.graph.records import from_ticks, ticks
from mycelium.org import schedule
from mycelium.org.drafts import registry_graph

log = logging.getLogger(__name__)

HEARTBEAT = timedelta(seconds=5)
_LATE = timedelta(seconds=3)
"""How late a heartbeat may be on a busy machine before the gap counts as an outage."""
_KEPT_FOR = timedelta(seconds=limits.WAIT_SECONDS)

_STATE = Unscoped(
    "registry.uptime",
    "MATCH (r:Registry) RETURN coalesce(r.served_at, 0) AS served_at, coalesce(r.outages, []) AS outages",
)
_AS_READ = Guard("registry.uptime_as_read", "MATCH (r:Registry) WHERE coalesce(r.served_at, 0) = $served_at")
_RECORD = Step("registry.record_uptime", "MATCH (r:Registry) SET r.served_at = $now, r.outages = $outages")

_NOT_APPLIED = Guard("outage.not_applied", "MATCH (o:Org) WHERE coalesce(o.resumed_at, 0) < $end")
_MARK_APPLIED = Step("outage.mark_applied", "MATCH (o:Org) SET o.resumed_at = $end")
# Extend each deadline by the part of its wait that overlapped the outage. Times are in microseconds.
_POSTPONE = [
    Step(
        f"outage.postpone_{label.lower()}s",
        f"""
        MATCH (n:{label}) WHERE {is_open} AND n.deadline > $start AND n.deadline - n.{seconds} * 1000000 < $end
        WITH n, n.deadline - n.{seconds} * 1000000 AS began
        SET n.deadline = n.deadline + $end - CASE WHEN began > $start THEN began ELSE $start END,
            n.version = n.version + 1
        """,
    )
    for label, is_open, seconds in [
        ("Negotiation", "n.deadline IS NOT NULL", "turn_seconds"),
        ("Question", "n.state = 'ROUTED'", "reply_seconds"),
    ]
]
# Extend live sessions too. Otherwise they would time out at once, and lose the questions routed to them.
_POSTPONE.append(
    Step(
        "outage.postpone_sessions",
        """
        MATCH (s:Session {state: 'LIVE'}) WHERE s.seen_at < $end
        SET s.seen_at = s.seen_at + $end - CASE WHEN s.seen_at > $start THEN s.seen_at ELSE $start END
        """,
    )
)


@dataclass(frozen=True)
class Outage:
    start: datetime
    end: datetime


async def record_uptime(services: Services, *, starting: bool = False) -> list[Outage]:
    """Write a heartbeat if one is due, recording any gap before it. Returns the recent outages, oldest first."""
    registry = registry_graph(services)
    while True:
        [state] = await registry.read(_STATE)
        now, last = datetime.now(UTC), from_ticks(state["served_at"])
        outages = [Outage(from_ticks(start), from_ticks(end)) for start, end in state["outages"]]
        if not starting and now - last < HEARTBEAT:
            return outages
        if state["served_at"] and now - last > (timedelta() if starting else HEARTBEAT + _LATE):
            outages = [*(each for each in outages if each.end > last - _KEPT_FOR), Outage(last, now)]
        transaction = Transaction("record uptime")
        transaction.require(_AS_READ, served_at=state["served_at"])
        transaction.do(_RECORD, now=now, outages=[[ticks(each.start), ticks(each.end)] for each in outages])
        if await registry.commit(transaction):
            return outages


async def write_heartbeats(services: Services) -> None:
    """Write heartbeats for ever. A separate task, so that a slow janitor round does not look like an outage."""
    starting = True
    while True:
        try:
            await record_uptime(services, starting=starting)
            starting = False
        except Unavailable:
            log.debug("The database is unreachable. The next heartbeat will record the outage.")
        except Exception:
            log.exception("Could not record that the server is up.")
        await asyncio.sleep(1)


async def postpone_deadlines(janitor: Caller) -> None:
    """Postpone the org's deadlines for each outage that has not been applied to it yet."""
    for outage in await record_uptime(janitor.services):
        if outage.end > (janitor.org.resumed_at or janitor.org.created_at):
            transaction = Transaction("make up for an outage")
            transaction.require(_NOT_APPLIED, end=outage.end)
            for step in _POSTPONE:
                transaction.do(step, start=outage.start, end=outage.end)
            transaction.do(_MARK_APPLIED, end=outage.end)
            await schedule.unannounced(janitor.graph).commit(transaction)
