"""The sessions and memories of people, teams and components."""

from mycelium.paging import Branches

_SESSION = "WHERE n.scope IN $scopes AND (NOT $live_only OR n.state = 'LIVE')"
_MEMORY = "WHERE n.scope IN $scopes"

SESSIONS_OF_PERSON = Branches("person.sessions", f"MATCH (:Person {{id: owner}})-[:RAN]->(n:Session) {_SESSION}")
SESSIONS_OF_TEAM = Branches(
    "team.sessions", f"MATCH (:Team {{id: owner}})<-[:MEMBER_OF]-(:Person)-[:RAN]->(n:Session) {_SESSION}"
)
SESSIONS_OF_COMPONENT = Branches(
    "component.sessions", f"MATCH (:Component {{id: owner}})<-[:TOUCHES]-(n:Session) {_SESSION}"
)

MEMORIES_OF_PERSON = Branches("person.memories", f"MATCH (:Person {{id: owner}})-[:WROTE]->(n:Memory) {_MEMORY}")
MEMORIES_OF_TEAM = Branches("team.memories", f"MATCH (n:Memory {{team_id: owner}}) {_MEMORY}")
MEMORIES_OF_COMPONENT = Branches(
    "component.memories", f"MATCH (:Component {{id: owner}})<-[:ABOUT]-(n:Memory) {_MEMORY}"
)
