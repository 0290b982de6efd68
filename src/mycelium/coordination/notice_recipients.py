"""The people whom a notice has reached, and their acknowledgements."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from mycelium.common.ids import fold
from mycelium.coordination import notices
from mycelium.coordination.notices import KnownNotice
from mycelium.coordination.notifications import PEOPLE_ROLES
from mycelium.core import notification
from mycelium.core.caller import Caller
from mycelium.core.directory import Person
from mycelium.core.paging import Page, page_by_name
from mycelium.gate import Change, Command, Result, mutation, required
from mycelium.graph import Read, Step

# Only sessions that the caller may see count, or the list would reveal hidden work.
_REACH = Read(
    "notice.reach",
    """
    MATCH (n:Notice) WHERE n.id IN $ids
    RETURN n.id AS id, n.owner_ids AS owners,
      [(n)-[:WARNED]->(s:Session) | [s.person_id, s.id]] AS warned,
      [(n)<-[:ACKNOWLEDGED]-(a:Session) | a.person_id] AS by_agent,
      [(n)<-[:ACKNOWLEDGED]-(p:Person) | p.id] AS in_person
    """,
)
_ACKNOWLEDGE = Step(
    "notice.acknowledge",
    "MATCH (p:Person {id: $viewer}) MATCH (n:Notice {id: $notice}) MERGE (p)-[:ACKNOWLEDGED]->(n)",
)
_CLEAR = Step("notice.clear_notification", "MATCH (n:Notification {id: $id}) SET n.waits_for = null")


@dataclass(frozen=True)
class Recipient:
    person: Person
    acknowledged: bool
    session_ids: Sequence[str]


async def of_notices(caller: Caller, notice_ids: Sequence[str]) -> dict[str, dict[str, Recipient]]:
    """Each notice's recipients, by their person's id."""
    found = {}
    for row in await caller.read(_REACH, ids=list(notice_ids)):
        sessions: dict[str, list[str]] = defaultdict(list, {id: [] for id in row["owners"]})
        for person_id, session_id in row["warned"]:
            sessions[person_id].append(session_id)
        done = {*row["by_agent"], *row["in_person"]}
        people = caller.directory.people  # Someone who joined during this request is left to the next one.
        found[row["id"]] = {id: Recipient(people[id], id in done, ids) for id, ids in sessions.items() if id in people}
    return found


def page(
    caller: Caller, recipients: dict[str, Recipient], first: int, after: str | None, acknowledged: bool | None
) -> Page[Recipient]:
    people = [each.person for each in recipients.values() if acknowledged in (None, each.acknowledged)]
    found = page_by_name(caller.directory.people, sorted(people, key=lambda person: fold(person.name)), first, after)
    nodes = [recipients[person.id] for person in found.nodes]
    return Page(nodes, found.cursors, found.has_next_page, found.after, found.count)


class AcknowledgeNotice(Command):
    """A notice that you have taken in."""

    notice: KnownNotice = required("The notice.", alias="notice_id")


@mutation(roles=PEOPLE_ROLES)
async def acknowledge_notice(change: Change, command: AcknowledgeNotice) -> Result:
    notice, person = command.notice, change.caller.person
    # Stored as cleared even if there is none yet, so that warning a later agent of theirs does not ask them again.
    warning = notices.warning(change, notice.id, [notice.component_id])
    cleared = notification.of_event(person.id, warning, notice.expires_at)
    change.do_each(notification.ADD, [cleared])
    change.do(_CLEAR, id=cleared.id)
    change.do(_ACKNOWLEDGE, notice=notice.id)
    return {"notice": notice.id}
