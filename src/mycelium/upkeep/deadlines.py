"""When an org that nobody writes to next needs the janitor. A chore that must be punctual has its time here.

Deleting old data need not be, since reads leave out what has expired. It waits for the org's hourly sweep.
"""

from datetime import datetime

from mycelium.core.caller import Caller
from mycelium.graph import Unscoped
from mycelium.graph.records import from_ticks
from mycelium.org.schedule import NEVER
from mycelium.slack import connection

# A time that has passed counts too, so an org stays due until the chore has dealt with it. Slack's is the exception:
# a message that is no longer wanted keeps its `retry_at`.
_EARLIEST = Unscoped(
    "janitor.deadlines",
    """
    MATCH (n:Session {state: 'LIVE'}) RETURN min(n.seen_at) + $session_timeout AS at
    UNION MATCH (n:Question {state: 'ROUTED'}) RETURN min(n.deadline) AS at
    UNION MATCH (n:Negotiation) WHERE n.deadline > 0 RETURN min(n.deadline) AS at
    UNION MATCH (n:Identity) RETURN min(n.check_at) AS at
    UNION MATCH (n:SignIn) RETURN min(n.expires_at) AS at
    UNION MATCH (n:FixDraft) RETURN min(n.expires_at) AS at
    UNION MATCH (n:SlackMessage) WHERE n.retry_at > $swept_at RETURN min(n.retry_at) AS at
    """,
)


async def next_deadline(janitor: Caller, swept_at: datetime) -> datetime:
    session_timeout = round(janitor.services.settings.session_timeout * 1e6)
    rows = await janitor.read(_EARLIEST, session_timeout=session_timeout, swept_at=swept_at)
    times = [from_ticks(row["at"]) for row in rows if row["at"] is not None]
    if janitor.org.uses_slack and (slack := await connection.load(janitor)):
        times += [end for end in slack.pauses.values() if end > swept_at]
    return min(times, default=NEVER)
