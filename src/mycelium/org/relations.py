"""The sessions and memories of people, teams and components."""

from mycelium.core.paging import NestedListing

_SESSION = "WHERE NOT $live_only OR n.state = 'LIVE'"


def _from(label: str, path: str) -> str:
    """Match `path` from the owner. Without the WITH, FalkorDB would scan every `n` once for each owner."""
    return f"MATCH (o:{label} {{id: owner}}) WITH owner, o\nMATCH (o){path}"


SESSIONS_OF_PERSON = NestedListing("person.sessions", _from("Person", f"-[:RAN]->(n:Session) {_SESSION}"))
SESSIONS_OF_TEAM = NestedListing(
    "team.sessions", _from("Team", f"<-[:MEMBER_OF]-(:Person)-[:RAN]->(n:Session) {_SESSION}")
)
SESSIONS_OF_COMPONENT = NestedListing("component.sessions", _from("Component", f"<-[:TOUCHES]-(n:Session) {_SESSION}"))

MEMORIES_OF_PERSON = NestedListing(
    "person.memories", _from("Person", "-[:WROTE]->(n:Memory)"), ("Memory", "n.author_id = $owner")
)
CONFIRMED_BY_PERSON = NestedListing(
    "person.confirmed_memories",
    _from("Person", "-[:REPORTED]->(r:Outcome)-[:OF]->(n:Memory) WHERE r.worked AND n.author_id <> owner"),
)
MEMORIES_OF_TEAM = NestedListing("team.memories", "MATCH (n:Memory {team_id: owner})", ("Memory", "n.team_id = $owner"))
MEMORIES_OF_COMPONENT = NestedListing(
    "component.memories", _from("Component", "<-[:ABOUT]-(n:Memory)"), ("Memory", "$owner IN n.component_ids")
)
