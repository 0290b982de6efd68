"""The list of overlaps. It starts from the sessions that a filter names, and follows their edges."""

from mycelium.common.ids import is_id
from mycelium.coordination import leases
from mycelium.coordination.overlaps import Overlap
from mycelium.core.caller import Caller
from mycelium.core.paging import Listing, Page
from mycelium.core.session import SessionState


def _listing(name: str, indexed: str) -> Listing[Overlap]:
    pattern = f"""
    MATCH (s:Session) WHERE {indexed}s.state IN $states AND ($person IS NULL OR s.person_id = $person)
    WITH s MATCH (s)-[:PART_OF]->(n:Overlap)<-[:PART_OF]-(other:Session)
    WHERE other.id <> s.id AND other.state IN $states
      AND ($project = '' OR $project IN [s.project_key, other.project_key])
      AND ($component IS NULL OR $component IN s.component_ids OR $component IN other.component_ids)
    """
    return Listing(Overlap, f"overlap.{name}", pattern)


_LIST = _listing("list", "")
_OF_PERSON = _listing("of_person", "s.person_id = $person AND ")
_OF_SESSION = _listing("of_session", "s.id = $session AND ")


async def overlaps(
    caller: Caller,
    first: int,
    after: str | None,
    *,
    live_only: bool,
    person_id: str | None,
    session_id: str | None,
    component: str | None,
    project: str | None,
) -> Page[Overlap]:
    listing = _OF_SESSION if session_id is not None else _OF_PERSON if person_id else _LIST
    return await listing.page(
        caller,
        first,
        after,
        states=[SessionState.LIVE] if live_only else list(SessionState),
        person=person_id,
        session=session_id if session_id and is_id(session_id) else "none",
        component=caller.component_id(component),
        project=leases.project_filter(project),
    )
