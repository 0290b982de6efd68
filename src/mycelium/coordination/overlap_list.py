"""The list of overlaps. A filter that leaves few sessions follows their edges, and any other searches by time."""

from mycelium.coordination.overlaps import Overlap, by_id
from mycelium.core import filters
from mycelium.core.caller import Caller
from mycelium.core.paging import IndexedListing, Listing, Page
from mycelium.core.session import SessionState
from mycelium.memory.code import file_filter

_WANTED = """s.state IN $states AND other.state IN $states AND ($person IS NULL OR s.person_id = $person)
      AND ($project = '' OR $project IN [s.project_key, other.project_key])
      AND ($component IS NULL OR $component IN s.component_ids OR $component IN other.component_ids)"""


def _of_sessions(name: str, indexed: str) -> Listing[Overlap]:
    pattern = f"""
    MATCH (s:Session) WHERE {indexed}
    WITH s MATCH (s)-[:PART_OF]->(n:Overlap)<-[:PART_OF]-(other:Session)
    WHERE other.id <> s.id AND {_WANTED}
    """
    return Listing(Overlap, f"overlap.{name}", pattern)


_LIVE = _of_sessions("live", "s.state = 'LIVE'")
_OF_PERSON = _of_sessions("of_person", "s.person_id = $person AND s.state IN $states")
_OF_SESSION = _of_sessions("of_session", "s.id = $session")
_ALL = IndexedListing(
    "overlap.list",
    "Overlap",
    {},
    linked=f"""
    MATCH (n)<-[:PART_OF]-(s:Session) WHERE s.id = n.first_id
    WITH n, s MATCH (n)<-[:PART_OF]-(other:Session) WHERE other.id = n.second_id AND {_WANTED}
    """,
)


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
    given = {
        "states": [SessionState.LIVE] if live_only else list(SessionState),
        "person": person_id,
        "session": filters.an_id("sessionId", session_id),
        "component": caller.component_id(component),
        "project": await file_filter.optional_key(caller, project),
    }
    if session_id or person_id or live_only:
        listing = _OF_SESSION if session_id else _OF_PERSON if person_id else _LIVE
        return await listing.page(caller, first, after, **given)
    return await _ALL.page_by_id(caller, by_id, first, after, given)
