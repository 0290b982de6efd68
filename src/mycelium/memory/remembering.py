"""`remember`: one agent saves what it learned."""

from pydantic import Field

from mycelium.gate import Change, Result, mutation
from mycelium.gate.fields import Distinct, KnownTeam, OwnSession, chosen_scope
from mycelium.graph import Guard, Read
from mycelium.ids import digest, new_id
from mycelium.memory.reading import KnownMemory
from mycelium.memory.records import Memory
from mycelium.memory.storing import Content, Draft, origin, store
from mycelium.visibility import Visibility

_REPEAT_OF = Read("memory.repeat_of", "MATCH (m:Memory {fingerprint: $fingerprint}) RETURN m.id AS id")
_REPEATED = Guard("memory.repeated", "MATCH (m:Memory {fingerprint: $fingerprint})")


class Remember(Content):
    session: OwnSession | None = Field(None, alias="session_id")
    visibility: Visibility
    team: KnownTeam | None = None
    supersedes: Distinct[KnownMemory]
    builds_on: Distinct[KnownMemory]


@mutation("remember", Remember)
async def remember(change: Change, command: Remember) -> Result:
    caller, session = change.caller, command.session
    components = command.components
    if session and not components:
        components = [caller.directory.components[id] for id in session.component_ids]
    scope = chosen_scope(caller, command.visibility, command.team, components)
    supersedes, builds_on = (sorted(m.id for m in linked) for linked in (command.supersedes, command.builds_on))
    fingerprint = digest(
        caller.person.id,
        scope,
        command.model_dump(include=set(Content.model_fields) - {"components"}),
        sorted(component.id for component in command.components),
        supersedes,
        builds_on,
    )
    for repeat in await caller.read(_REPEAT_OF, fingerprint=fingerprint):
        return {"memory": repeat["id"]}
    change.forbid(_REPEATED, fingerprint=fingerprint)

    memory = Memory(
        **command.facts(new_id("memory"), change.now),
        **origin(caller.person, components, session),
        scope=scope,
        fingerprint=fingerprint,
        supersedes_ids=tuple(supersedes),
        builds_on_ids=tuple(builds_on),
    )
    await store(change, [Draft(memory, supersede_reason=command.supersede_reason)])
    return {"memory": memory.id}
