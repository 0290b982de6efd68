"""`remember`: one agent saves what it learned."""

from collections.abc import Sequence

from mycelium.common.errors import Forbidden, InputError, Rejected
from mycelium.common.ids import digest, new_id
from mycelium.core.activity import ActivityKind
from mycelium.core.visibility import ORG, Visibility
from mycelium.gate import Change, Result, mutation, optional, optional_list
from mycelium.gate.fields import Distinct, Future, Identifier, KnownTeam, OwnSession, command_components, derived_scope
from mycelium.graph import Guard, Unscoped
from mycelium.memory import attempts, evidence, sources
from mycelium.memory.attempts import Attempt, AttemptResult, KnownAttempt
from mycelium.memory.code import anchors
from mycelium.memory.code.inputs import AnchorsInput
from mycelium.memory.queries import KnownMemory
from mycelium.memory.records import Memory
from mycelium.memory.reports import Outcome
from mycelium.memory.storage import Content, NewMemory, origin_fields, store

_REPEAT_OF = Unscoped("memory.repeat_of", "MATCH (m:Memory {fingerprint: $fingerprint}) RETURN m.id AS id")
_REPEATED = Guard("memory.repeated", "MATCH (m:Memory {fingerprint: $fingerprint})")


class Remember(Content):
    """A memory to save. Two may share a problem; only an author's exact repeat is merged."""

    session: OwnSession | None = optional(
        "The session that solved it, whose components are the default.", alias="session_id"
    )
    visibility: Visibility | None = optional(
        "Who may see it. By default, the narrowest audience among its session, its attempts and the memories that"
        " it supersedes or builds on; with none of these, ORG."
    )
    team: KnownTeam | None = optional("Which of your teams may see it. It implies TEAM visibility.")
    supersedes: Distinct[KnownMemory] = optional_list("The memories that it replaces.")
    builds_on: Distinct[KnownMemory] = optional_list("The memories that it extends.")
    tried: Distinct[KnownAttempt] = optional_list(
        "Your attempts that led to it. A passed one verifies it.", alias="attempt_ids"
    )
    expires_at: Future | None = optional("When recall should stop offering it.")
    external_id: Identifier | None = optional("Its id in its source. Reusing an id returns the earlier memory.")
    anchors: AnchorsInput | None = optional("The change that solved it. Whoever undoes that is warned.")


@mutation()
async def remember(change: Change, command: Remember) -> Result:
    caller, session = change.caller, command.session
    external_digest = command.external_id and sources.digest_of(command.external_id, caller.person.id)
    if command.external_id:
        for known in (await sources.find_imports(caller, [command.external_id], caller.person.id)).values():
            if known.memory_id is None:
                raise Rejected.at("externalId", code="FORGOTTEN", message="This id's memory was forgotten for good.")
            return {"memory": known.memory_id, "already_saved": True}
        change.forbid(sources.EDITIONS, digests=[external_digest])
    named = command.all_components(caller.directory)
    components = command_components(caller, named, session)
    origins = [memory.scope for memory in (*command.supersedes, *command.builds_on)]
    origins += [*(attempt.scope for attempt in command.tried), *([session.scope] if session else [])]
    scope = derived_scope(caller, command.visibility, command.team, components, origins)
    if session and session.scope not in (ORG, scope):  # Do not leak a hidden session's components to more people.
        components = named
    supersedes, builds_on, tried = (
        sorted(one.id for one in linked) for linked in (command.supersedes, command.builds_on, command.tried)
    )
    fingerprint = digest(
        caller.person.id,
        scope,
        command.model_dump(include=set(Content.model_fields) - {"components"} | {"expires_at", "external_id"}),
        sorted(component.id for component in command.components),
        [supersedes, builds_on, tried],
    )
    for repeat in await caller.read(_REPEAT_OF, fingerprint=fingerprint):
        return {"memory": repeat["id"], "already_saved": True}
    change.forbid(_REPEATED, fingerprint=fingerprint)

    id, project = new_id("memory"), command.project or (command.anchors.project if command.anchors else None)
    fields = command.memory_fields(id, change.now)
    memory = Memory(
        **fields | ({"attempts": len(tried)} if tried and command.attempts is None else {}),
        **origin_fields(caller.person, scope, components, session, project),
        fingerprint=fingerprint,
        external_id=command.external_id,
        external_digest=external_digest,
        expires_at=command.expires_at,
        supersedes_ids=tuple(supersedes),
        builds_on_ids=tuple(builds_on),
        outcomes=await _proofs(change, id, scope, command.tried),
        ci_only=caller.org.require_ci_evidence,
    )
    await store(change, [NewMemory(memory, supersede_reason=command.supersede_reason)])
    if command.anchors:
        anchors.add(change, memory.id, command.anchors.project, command.anchors.changes)
    change.log(ActivityKind.MEMORY_SAVED, memory.id, scope)
    change.do_each(attempts.LEAD_TO, tried, memory=memory.id)
    return {"memory": memory.id}


async def _proofs(change: Change, memory_id: str, scope: str, tried: Sequence[Attempt]) -> tuple[Outcome, ...]:
    """Check the attempts, and copy their passed test runs into outcomes of the new memory."""
    errors = []
    for n, attempt in enumerate(tried):
        if attempt.person_id != change.caller.person.id:
            raise Forbidden("A memory can come only from your own attempts.")
        if attempt.memory_id:
            errors.append(InputError.at("attemptIds", n, code="DUPLICATE", message="Another memory uses this attempt."))
        elif attempt.result is AttemptResult.SUCCEEDED and attempt.scope not in (ORG, scope):
            errors.append(InputError.at("attemptIds", n, message="The memory would be more visible than this proof."))
    if errors:
        raise Rejected(*errors)
    passed = [one.evidence_id for one in tried if one.evidence_id and one.result is AttemptResult.SUCCEEDED]
    return tuple(
        Outcome(
            id=new_id("outcome"),
            created_at=run.created_at,
            memory_id=memory_id,
            person_id=run.person_id,
            worked=True,
            environment=run.environment,
        ).with_evidence(run.model_copy(update={"id": new_id("evidence"), "scope": scope}))
        for run in (await evidence.by_id(change.caller, passed)).values()
    )
