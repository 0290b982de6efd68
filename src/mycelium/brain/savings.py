"""What reuse has saved each team, as an estimate."""

from dataclasses import dataclass

from mycelium.caller import Caller
from mycelium.graph import Read
from mycelium.memory.records import Memory
from mycelium.memory.worth import saving

_REUSED = Read(
    "savings.reused",
    """
    MATCH (o:Outcome)-[:OF]->(m:Memory) WHERE m.scope IN $scopes
    WITH m, collect(properties(o)) AS outcomes
    RETURN properties(m) AS node, outcomes
    """,
)


@dataclass
class TeamSavings:
    team_id: str
    reuses: int = 0
    tokens_saved: float = 0


async def savings(caller: Caller) -> list[TeamSavings]:
    teams = {team.id: TeamSavings(team.id) for team in caller.directory.teams}
    for memory in await caller.records(Memory, _REUSED):
        for reuse in memory.reuses:
            if team := teams.get(reuse.team_id or ""):
                team.reuses += 1
                team.tokens_saved += saving(memory).tokens
    return sorted(teams.values(), key=lambda team: (-team.tokens_saved, -team.reuses))
