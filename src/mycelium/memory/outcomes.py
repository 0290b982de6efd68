"""`reportOutcome`: someone used a memory, and says whether it worked, perhaps with a test run to show it."""

from collections.abc import Sequence

from mycelium.common.errors import InputError
from mycelium.common.ids import digest, new_id, only_ids
from mycelium.core.activity import ActivityKind
from mycelium.core.caller import Caller, Role
from mycelium.core.paging import Page, page_by_place
from mycelium.core.visibility import ORG, narrowest
from mycelium.gate import Change, Command, Raw, Result, mutation, optional, optional_list, required
from mycelium.gate.fields import Distinct, LongText, Name, OwnSession, Remark
from mycelium.graph import Read
from mycelium.graph.records import ticks
from mycelium.memory import learned_wordings, queries, succession
from mycelium.memory.evidence import EvidenceInput, Verdict, new_evidence, verdict_mismatch
from mycelium.memory.notifications import MemoryChange, notify_of_change
from mycelium.memory.queries import KnownMemory
from mycelium.memory.records import Memory
from mycelium.memory.reports import Outcome, Reports
from mycelium.memory.storage import add_outcomes, outcome_team
from mycelium.memory.trust import MemoryStatus, status

_FAR_FUTURE = 2**62
_MEMORIES = Read(
    "outcome.memories",
    "MATCH (any o:Outcome) WHERE o.id IN $ids WITH o MATCH (o)-[:OF]->(m:Memory) RETURN DISTINCT m.id AS id",
)


async def by_id(caller: Caller, ids: Sequence[str]) -> dict[str, Outcome]:
    """Read through their memories, which blank the notes that the caller may not see."""
    memories = await queries.by_id(caller, [row["id"] for row in await caller.read(_MEMORIES, ids=only_ids(ids))])
    return {each.id: each for memory in memories.values() for each in memory.outcomes if each.id in ids}


def page(memory: Memory, first: int, after: str | None) -> Page[Outcome]:
    """Newest first. Costs no query, because a memory is loaded with all its outcomes: its status depends on them."""

    def place(outcome: Outcome) -> tuple[int, str]:
        return _FAR_FUTURE - ticks(outcome.created_at), outcome.id

    return page_by_place("memory.outcomes", memory.outcomes, place, first, after)


class ReportOutcome(Command):
    """A report on using a memory. Only each person's latest report counts."""

    memory: KnownMemory = required("The memory that was used.", alias="memory_id")
    worked: bool = required("Whether it worked. If so, and it is someone else's, its author is credited.")
    session: OwnSession | None = optional(
        "The session that used it. It limits who may see the note and the evidence.", alias="session_id"
    )
    note: Remark = optional("What happened.")
    evidence: EvidenceInput | None = optional("A test run that shows it. Only this can make a memory VERIFIED.")
    environment: Distinct[Name] = optional_list('Where it was used, as in "postgres 16".')
    wordings: list[LongText] | None = optional(
        "Up to five searches that should have found it, for recall to learn. By default, the session's related "
        "searches that missed it. Pass an empty list to have nothing learned.",
        max_length=5,
    )

    @classmethod
    async def cross_check(cls, caller: Caller, raw: Raw) -> list[InputError]:
        return verdict_mismatch(raw)


@mutation()
async def report_outcome(change: Change, command: ReportOutcome) -> Result:
    caller, memory, session, run = change.caller, command.memory, command.session, command.evidence
    queries.mark_changed(change, memory)
    if command.worked and not (run and run.verdict is Verdict.INCONCLUSIVE):
        await learned_wordings.learn(change, memory, session, command.wordings)

    content = command.model_dump(include={"worked", "note", "evidence", "environment"})
    fingerprint = digest(content, memory.amended_at)
    own = [outcome.fingerprint for outcome in memory.outcomes if outcome.person_id == caller.person.id]
    # Skip a repeat. A test run repeats any earlier report of it; a claim only the latest, as opinions can change back.
    if fingerprint not in (own if run else own[-1:]):
        component_ids = session.component_ids if session else memory.component_ids
        hidden_in = session.scope if session and session.scope != ORG else None
        scope = narrowest(caller.person, memory.scope, hidden_in or ORG)
        outcome = Outcome(
            id=new_id("outcome"),
            created_at=change.now,
            memory_id=memory.id,
            person_id=caller.person.id,
            team_id=outcome_team(caller.person, [caller.directory.components[id] for id in component_ids]),
            session_id=session.id if session else None,
            owner_id=caller.person.owner_id,
            session_scope=hidden_in,
            worked=command.worked,
            note=command.note,
            environment=tuple(command.environment),
            fingerprint=fingerprint,
            by_ci=caller.role is Role.CI,
        ).with_evidence(new_evidence(change, run, scope, command.environment) if run else None)
        add_outcomes(change, [outcome])
        change.log(ActivityKind.OUTCOME_REPORTED, memory.id, memory.scope)
        await notify_of_outcome(change, memory, outcome)
    return {"memory": memory.id}


async def notify_of_outcome(change: Change, before: Memory, outcome: Outcome) -> None:
    """Notify people if `outcome` makes the memory `before` DISPUTED or FAILED, or puts a proposal into effect."""
    after = before.model_copy(update={"outcomes": Reports([*before.outcomes, outcome])})
    was, now = status(before), status(after)
    if now is not was and now is MemoryStatus.FAILED:
        notify_of_change(change, before, MemoryChange.FAILED)
    elif now is MemoryStatus.DISPUTED and was in (MemoryStatus.CLAIMED, MemoryStatus.VERIFIED):
        notify_of_change(change, before, MemoryChange.DISPUTED)

    # New evidence can put a proposed successor into effect, whether this memory is the older or the newer of the pair.
    caller = change.caller
    rivals = await queries.by_id(caller, [link.successor_id for link in before.proposals])
    older = await queries.by_id(caller, before.supersedes_ids)
    pairs = [*((after, rival) for rival in rivals.values()), *((old, after) for old in older.values())]
    for old, new in pairs:
        for link in old.proposals:
            if link.successor_id == new.id and succession.takes_effect(old, link, new) and succession.is_usable(new):
                notify_of_change(change, old, MemoryChange.SUPERSEDED, new)
