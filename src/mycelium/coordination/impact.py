"""What a change to a component reaches."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from mycelium import limits
from mycelium.caller import Caller
from mycelium.directory import Directory
from mycelium.graph import Read
from mycelium.session import AS_NODE, Session

LIVE_ON_COMPONENTS = "MATCH (n:Session {state: 'LIVE'}) WHERE any(id IN n.component_ids WHERE id IN $components)"
_VISIBLE = Read(
    "session.live_on_components",
    f"{LIVE_ON_COMPONENTS} AND n.scope IN $scopes\nRETURN {AS_NODE} ORDER BY n.seen_at DESC",
)


@dataclass(frozen=True)
class Impact:
    chain_ids: Sequence[str]
    sessions: Sequence[Session]

    @property
    def component_id(self) -> str:
        return self.chain_ids[0]

    @property
    def depth(self) -> int:
        return len(self.chain_ids) - 1


def chains(directory: Directory, component_id: str, depth: int) -> dict[str, tuple[str, ...]]:
    """The component and its dependents, nearest first, each with a shortest chain down to the component.

    A breadth-first search here is linear; asking the engine for paths is exponential on a dense graph.
    """
    found: dict[str, tuple[str, ...]] = {component_id: (component_id,)}
    pending = [component_id]
    for id in pending:
        if len(found[id]) <= depth:
            for dependent in directory.dependents(id):
                if dependent.id not in found:
                    found[dependent.id] = (dependent.id, *found[id])
                    pending.append(dependent.id)
    return found


async def live_sessions_on(caller: Caller, component_ids: Collection[str]) -> list[Session]:
    return await caller.records(Session, _VISIBLE, components=list(component_ids)) if component_ids else []


async def impact(caller: Caller, component: str, depth: int) -> list[Impact]:
    limits.within("depth", depth, 0, limits.IMPACT_DEPTH)
    [changed] = caller.components_named([component])
    reached = chains(caller.directory, changed.id, depth)
    del reached[changed.id]
    sessions = await live_sessions_on(caller, reached)
    return [Impact(chain, [s for s in sessions if id in s.component_ids]) for id, chain in reached.items()]
